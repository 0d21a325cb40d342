//! A constraint known only by a test of full assignments. It waits until few of those are left, and then
//! tries them.
//!
//! Memory holds how many variables are known to be fixed; they come first in the permutation in scratch.

use std::sync::Mutex;

use smallvec::SmallVec;

use super::permutation::Permutation;
use crate::propagator::{Filter, Schedule, View, WipeOut};
use crate::util::bits::Ones;
use crate::util::budget::lock;

/// With several variables open, the most assignments that a run tries.
const MAX_TRIED: usize = 256;
/// Each open variable at least doubles the assignments.
const MAX_OPEN: usize = MAX_TRIED.ilog2() as usize + 1;
/// A user's test may take any time at all, so the clock is read every 128 of them.
const WORK_PER_TEST: usize = 128;

/// Tests assignments, which it builds in a row of its own type.
pub trait Evaluator: Send + Sync + 'static {
    type Row: Send;

    fn new_row(&self) -> Self::Row;

    fn set(&self, row: &mut Self::Row, position: usize, index: usize);

    fn allows(&self, row: &Self::Row) -> bool;
}

/// Counts up through the assignments of some variables, the last one fastest. Returns the first place whose
/// digit changed, or `None` after the last assignment.
pub fn count_up(digits: &mut [usize], sizes: &[usize]) -> Option<usize> {
    let place = (0..digits.len()).rfind(|&place| digits[place] + 1 < sizes[place])?;
    digits[place] += 1;
    digits[place + 1..].fill(0);
    Some(place)
}

pub struct Predicate<E: Evaluator> {
    /// No variable is in the scope twice.
    arity: usize,
    evaluator: E,
    /// Rows not in use, so that each thread allocates just one.
    rows: Mutex<Vec<E::Row>>,
}

impl<E: Evaluator> Predicate<E> {
    pub fn new(arity: usize, evaluator: E) -> Self {
        Self { arity, evaluator, rows: Mutex::default() }
    }

    /// The open positions, unless they have too many assignments.
    fn few_open(view: &mut View, mut order: Permutation) -> Option<SmallVec<[usize; MAX_OPEN]>> {
        let (mut open, mut assignments) = (SmallVec::new(), 1usize);
        for place in view.recall(0) as usize..view.arity() {
            let position = order.get(place);
            if view.fixed_at(position).is_some() {
                order.swap(place, view.recall(0) as usize);
                view.remember(0, view.recall(0) + 1);
                continue;
            }
            open.push(position);
            assignments = assignments.saturating_mul(view.size_at(position));
            if open.len() > 1 && assignments > MAX_TRIED {
                return None;
            }
        }
        Some(open)
    }

    fn prune(&self, view: &mut View, open: &[usize], row: &mut E::Row) -> Result<(), WipeOut> {
        (0..view.arity()).for_each(|position| self.evaluator.set(row, position, view.first_at(position)));
        match *open {
            [] if self.evaluator.allows(row) => {}
            [] => return Err(WipeOut),
            [last] => self.prune_last(view, last, row)?,
            _ => return self.prune_several(view, open, row),
        }
        view.retire();
        Ok(())
    }

    fn prune_last(&self, view: &mut View, last: usize, row: &mut E::Row) -> Result<(), WipeOut> {
        for word in view.words_at(last) {
            let mut kept = 0;
            for bit in Ones(view.word_at(last, word)) {
                view.spend(WORK_PER_TEST)?;
                self.evaluator.set(row, last, 64 * word + bit);
                kept |= u64::from(self.evaluator.allows(row)) << bit;
            }
            view.keep_words_at(last, word..word + 1, |_| kept)?;
        }
        Ok(())
    }

    fn prune_several(&self, view: &mut View, open: &[usize], row: &mut E::Row) -> Result<(), WipeOut> {
        // Numbers whose product is bounded, and which are all at least 2, add up to no more than that.
        let (mut indices, mut supported) = (SmallVec::<[u32; MAX_TRIED]>::new(), [false; MAX_TRIED]);
        let ([mut starts, mut sizes, mut digits], count) = ([[0; MAX_OPEN]; 3], open.len());
        for (place, &position) in open.iter().enumerate() {
            (starts[place], sizes[place]) = (indices.len(), view.size_at(position));
            indices.extend(view.indices_at(position).map(|index| index as u32));
        }
        let (mut in_doubt, mut stale) = (indices.len(), 0);
        loop {
            let chosen = |place: usize| starts[place] + digits[place];
            if (0..count).any(|place| !supported[chosen(place)]) {
                for place in std::mem::replace(&mut stale, count)..count {
                    self.evaluator.set(row, open[place], indices[chosen(place)] as usize);
                }
                view.spend(WORK_PER_TEST)?;
                if self.evaluator.allows(row) {
                    for place in 0..count {
                        in_doubt -= usize::from(!std::mem::replace(&mut supported[chosen(place)], true));
                    }
                }
            }
            match count_up(&mut digits[..count], &sizes) {
                Some(changed) if in_doubt > 0 => stale = stale.min(changed),
                _ => break,
            }
        }
        for (place, &position) in open.iter().enumerate() {
            for at in (starts[place]..starts[place] + sizes[place]).filter(|&at| !supported[at]) {
                view.remove_at(position, indices[at] as usize)?;
            }
        }
        Ok(())
    }
}

impl<E: Evaluator> Filter for Predicate<E> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let Some(open) = view.with_scratch(|view, order| Self::few_open(view, Permutation(order))) else {
            return Ok(());
        };
        let idle = lock(&self.rows).pop();
        let mut row = idle.unwrap_or_else(|| self.evaluator.new_row());
        let outcome = self.prune(view, &open, &mut row);
        lock(&self.rows).push(row);
        outcome
    }

    fn schedule(&self) -> Schedule {
        Schedule { runs_user_code: true, ..Schedule::default().idempotent() }
    }

    fn memory_words(&self) -> usize {
        1
    }

    fn scratch_words(&self) -> usize {
        self.arity
    }
}
