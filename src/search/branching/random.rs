//! Randomised value selection, in proportion to the user's weights.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::value::MIN_BISECTED_WIDTH;
use crate::ir::Problem;
use crate::store::{Atom, Slot, Store};
use crate::util::ids::VarId;

/// In a strategy, it makes the search random. A variable without weights has the same for every value.
#[derive(Clone, Default)]
pub struct ValueWeights {
    /// By variable of the whole problem: a weight from 0 to 1 for each value index.
    tables: Vec<Option<Arc<[f64]>>>,
}

/// A generator for one use, which `salt` tells from others. Independent parts of a problem get different ones.
pub fn seed_for(seed: u64, problem: &Problem, var: VarId, salt: u64) -> Xoshiro256PlusPlus {
    let mixed: u64 = Xoshiro256PlusPlus::seed_from_u64(seed ^ u64::from(problem.origin(var).0)).random();
    Xoshiro256PlusPlus::seed_from_u64(mixed ^ salt)
}

/// One of `items` in proportion to its weight, or `None` if all the weights are 0.
pub fn draw_weighted<T>(
    items: impl Iterator<Item = (T, f64)> + Clone,
    random: &mut Xoshiro256PlusPlus,
) -> Option<T> {
    let mut remainder = random.random::<f64>() * items.clone().map(|it| it.1).sum::<f64>();
    // Rounding can leave a remainder, which goes to the last item.
    let mut last = None;
    for (item, weight) in items.filter(|it| it.1 > 0.0) {
        (last, remainder) = (Some(item), remainder - weight);
        if remainder < 0.0 {
            break;
        }
    }
    last
}

impl ValueWeights {
    pub fn set(&mut self, var: VarId, weights: Arc<[f64]>) {
        self.tables.resize(self.tables.len().max(var.index() + 1), None);
        self.tables[var.index()] = Some(weights);
    }

    fn find_table(&self, problem: &Problem, var: VarId) -> Option<&[f64]> {
        self.tables.get(problem.origin(var).index())?.as_deref()
    }

    /// The first branch on an open variable.
    pub fn draw_atom(
        &self,
        problem: &Problem,
        store: &Store,
        slot: Slot,
        random: &mut Xoshiro256PlusPlus,
    ) -> Atom {
        let weighted = self.find_table(problem, slot.var()).and_then(|table| {
            draw_weighted(store.indices(slot).map(|index| (index as u64, table[index])), random)
        });
        let (min, max) = (store.min(slot), store.max(slot));
        match weighted {
            Some(index) => Atom::Equal(index),
            None if slot.is_range() && max - min >= MIN_BISECTED_WIDTH => {
                let lower_half = Atom::AtMost(min.midpoint(max));
                if random.random() { lower_half } else { !lower_half }
            }
            None => Atom::Equal(store.find_nth(slot, random.random_range(0..store.size(slot)))),
        }
    }

    /// One of the declared value indices of a variable.
    pub fn draw_index(&self, problem: &Problem, var: VarId, seed: u64) -> u64 {
        let random = &mut seed_for(seed, problem, var, 0);
        let weighted =
            self.find_table(problem, var).and_then(|it| draw_weighted((0..).zip(it.iter().copied()), random));
        weighted.unwrap_or_else(|| random.random_range(0..problem.domain(var).size))
    }

    /// The weight of a value over the mean of the variable's other weights. It is positive and finite.
    pub fn find_odds(&self, problem: &Problem, var: VarId, index: u64) -> f64 {
        let Some(table) = self.find_table(problem, var) else { return 1.0 };
        let weight = table[index as usize];
        let others = (table.iter().sum::<f64>() - weight) / (table.len() - 1) as f64;
        (weight + 1e-100) / (others + 1e-100)
    }
}
