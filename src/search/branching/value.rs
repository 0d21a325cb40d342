//! Value selection: a hint or the incumbent's value (solution-guided phase saving), else the end of the domain
//! that suits the objective, else the lowest value. A large range is bisected.

use crate::engine::Engine;
use crate::ir::{Operator, Term};
use crate::search::dfs::Branch;
use crate::search::{Objective, Strategy};
use crate::store::{Atom, Slot, Store};

/// A range at least this wide is bisected, since refuting it value by value would take linear time.
pub const MIN_BISECTED_WIDTH: u64 = 64;

#[derive(Clone, Default)]
pub struct ValueSelector {
    /// By variable; empty while all are the default.
    phases: Vec<Phase>,
}

#[derive(Clone, Copy, Default)]
struct Phase {
    saved_phase: Option<u64>,
    /// Whether to try the highest value when the saved one is gone.
    prefers_max: bool,
    /// Whether to try the end of the domain, whatever earlier solutions had.
    is_greedy: bool,
}

impl ValueSelector {
    pub fn reset(&mut self, engine: &Engine, strategy: &Strategy, objective: Option<&Objective>) {
        let problem = &*engine.network.problem;
        self.phases.clear();
        if !strategy.preferred.is_empty() || objective.is_some() {
            self.phases.resize(problem.var_count(), Phase::default());
        }
        let terms = objective.map_or(&[][..], |objective| &objective.terms);
        if let [total] = terms {
            // A variable that stands for a sum is minimised through the terms of that sum.
            for primitive in problem.primitives() {
                let Some(linear) = primitive.as_linear().filter(|it| it.operator == Operator::Equal) else {
                    continue;
                };
                let Some(position) = primitive.scope.iter().position(|&var| var == total.var) else {
                    continue;
                };
                let sign = -linear.coefficients[position].signum() * total.coefficient.signum();
                problem.terms(primitive.scope, linear).for_each(|term| self.prefer_min(&term, sign));
            }
        }
        terms.iter().for_each(|term| self.prefer_min(term, 1));
        strategy
            .preferred
            .iter()
            .for_each(|&(var, index)| self.phases[var.index()].saved_phase = Some(index));
    }

    fn prefer_min(&mut self, term: &Term, sign: i128) {
        let (prefers_max, is_greedy) = (term.coefficient.signum() != sign, term.integers.len() > 2);
        self.phases[term.var.index()] = Phase { saved_phase: None, prefers_max, is_greedy };
    }

    /// Better solutions tend to lie near the incumbent, which the engine holds.
    pub fn save_phases(&mut self, engine: &Engine) {
        for (phase, &slot) in self.phases.iter_mut().zip(&engine.network.layout.slots) {
            phase.saved_phase = (!phase.is_greedy).then(|| engine.store().min(slot));
        }
    }

    /// The index to try first, if there is one and it is left.
    pub fn find_preferred(&self, store: &Store, slot: Slot) -> Option<u64> {
        self.phases.get(slot.var().index())?.saved_phase.filter(|&index| store.contains(slot, index))
    }

    #[inline(always)]
    pub fn select(&self, store: &Store, slot: Slot) -> Branch {
        if self.phases.is_empty() && slot.is_one_word() {
            return Branch::new(slot, Atom::Equal(store.bits(slot).trailing_zeros().into()));
        }
        let phase = self.phases.get(slot.var().index()).copied().unwrap_or_default();
        let (min, max) = (store.min(slot), store.max(slot));
        let atom = match self.find_preferred(store, slot) {
            Some(index) => Atom::Equal(index),
            None if slot.is_range() && max - min >= MIN_BISECTED_WIDTH => {
                if phase.prefers_max {
                    Atom::AtLeast(min.midpoint(max) + 1)
                } else {
                    Atom::AtMost(min.midpoint(max))
                }
            }
            None => Atom::Equal(if phase.prefers_max { max } else { min }),
        };
        Branch::new(slot, atom)
    }
}
