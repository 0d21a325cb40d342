//! The open variables must make up the *deficit*: what all the keys together still lack of their minimums. No one
//! counter sees that, and the flow is too costly to run at every node of a long list.
//!
//! ```text
//! memory:  surplus | keys at their minimum | the same at the last pruning, plus 1 | each key's count | marks ...
//! ```

use std::sync::Arc;

use crate::ir::Cardinality;
use crate::propagator::{Filter, Schedule, View, Wake, WipeOut};
use crate::propagators::marks::Marks;
use crate::store::{Atom, Storage};

/// The fixed variables that did not reduce the deficit.
const SURPLUS: usize = 0;
const SATISFIED: usize = 1;
const PRUNED: usize = 2;
const COUNTS: usize = 3;

pub struct CardinalityDeficit {
    cardinality: Arc<Cardinality>,
    max_surplus: u64,
}

impl CardinalityDeficit {
    /// `None` where the counters prune as much.
    pub fn new(cardinality: &Arc<Cardinality>) -> Option<Self> {
        let (var_count, bounds) = (cardinality.members.len() as u64, &cardinality.bounds);
        let max_surplus = var_count.checked_sub(bounds.iter().map(|&(min, _)| u64::from(min)).sum())?;
        let is_useful = bounds.iter().filter(|&&(min, _)| min > 0).count() > 1
            && (max_surplus > 0 || bounds.iter().any(|(min, max)| min < max));
        is_useful.then(|| Self { cardinality: cardinality.clone(), max_surplus })
    }

    /// Marks the variables that have been counted.
    fn get_marks(&self) -> Marks {
        Marks::new(COUNTS + self.cardinality.bounds.len(), self.cardinality.members.len())
    }

    fn find_key(&self, position: usize, index: u64) -> Option<usize> {
        let members = &self.cardinality.members[position];
        members.binary_search_by_key(&index, |it| it.0).ok().map(|rank| members[rank].1 as usize)
    }

    fn get_deficit(&self, view: &View, key: usize) -> u64 {
        u64::from(self.cardinality.bounds[key].0) - view.recall(COUNTS + key)
    }

    fn remove_surplus_values(&self, view: &mut View, position: usize) -> Result<(), WipeOut> {
        let members = &self.cardinality.members[position];
        view.spend(4 * members.len())?;
        for &(index, key) in members.iter() {
            if self.get_deficit(view, key as usize) == 0 {
                view.apply_at(position, Atom::NotEqual(index))?;
            }
        }
        let slot = view.slots[position];
        if slot.size() as usize > members.len() && slot.storage() != Storage::SparseRange {
            view.retain_at(position, |index| self.find_key(position, index as u64).is_some())?;
        }
        Ok(())
    }
}

impl Filter for CardinalityDeficit {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let (marks, increment) =
            (self.get_marks(), |view: &mut View, word| view.remember(word, view.recall(word) + 1));
        for position in view.changed() {
            let (index, max) = view.bounds_at(position);
            if index < max || marks.has(view, position) {
                continue;
            }
            marks.add_if(view, position, true);
            match self.find_key(position, index).filter(|&key| self.get_deficit(view, key) > 0) {
                Some(key) => {
                    increment(view, COUNTS + key);
                    if self.get_deficit(view, key) == 0 {
                        increment(view, SATISFIED);
                    }
                }
                None => increment(view, SURPLUS),
            }
        }
        if view.recall(SURPLUS) > self.max_surplus {
            return Err(WipeOut);
        } else if view.recall(SURPLUS) == self.max_surplus && view.recall(PRUNED) <= view.recall(SATISFIED) {
            view.remember(PRUNED, view.recall(SATISFIED) + 1);
            let mut start = 0;
            while let Some(position) = marks.next_unmarked(view, start) {
                self.remove_surplus_values(view, position)?;
                start = position + 1;
            }
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule::on(Wake::OnFixed).listing_changes()
    }

    fn memory_words(&self) -> usize {
        self.get_marks().end()
    }
}
