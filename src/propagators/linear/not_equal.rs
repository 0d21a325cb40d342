//! A sum that must miss a target. Nothing can be pruned until one term is left open.

use super::summary::summarize;
use crate::ir::{Operator, Term};
use crate::propagator::{Filter, Schedule, Summary, View, Wake, WipeOut};
use crate::propagators::amount::Amount;
use crate::propagators::marks::Marks;
use crate::store::Atom;

/// Words of memory: the total of the terms known to be fixed, and which those are.
const TOTAL: usize = 0;
const ADDED: usize = 2;

pub struct LinearNotEqual {
    terms: Vec<Term>,
    target: i128,
}

impl LinearNotEqual {
    pub fn new(terms: Vec<Term>, target: i128) -> Self {
        Self { terms, target }
    }

    fn added(&self) -> Marks {
        Marks::new(ADDED, self.terms.len())
    }
}

impl Filter for LinearNotEqual {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let mut total = i128::recall(view, TOTAL);
        for position in view.changed() {
            if view.fixed_at(position).is_some() && !self.added().has(view, position) {
                total += self.terms[position].value(view.min_at(position));
                self.added().add_if(view, position, true);
            }
        }
        total.remember(view, TOTAL);
        let first = self.added().next_unmarked(view, 0);
        if first.is_some_and(|first| self.added().next_unmarked(view, first + 1).is_some()) {
            return Ok(());
        }
        view.retire();
        let left = self.target - total;
        match first {
            Some(last) => self.terms[last]
                .index_of(left)
                .map_or(Ok(()), |index| view.apply_at(last, Atom::NotEqual(index))),
            None if left == 0 => Err(WipeOut),
            None => Ok(()),
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::on(Wake::OnFixed).listing_changes().exact()
    }

    fn memory_words(&self) -> usize {
        self.added().end()
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(summarize(&self.terms, self.target, Operator::NotEqual, order, view))
    }
}
