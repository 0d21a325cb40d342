//! Half-reification of any filter: the constraint has to hold only if its guard does.
//!
//! Invariant: the inner filter sees exactly the view that it would see without the guard.

use std::sync::Arc;

use crate::propagator::{Explanation, Filter, Schedule, Summary, Trigger, View, WipeOut};
use crate::store::Atom;

/// While the guard is open, each change pays for this many positions of a probe. So a short constraint
/// is tried after every change, and a long one not so often that a branch of the search takes quadratic time.
pub const POSITIONS_PER_CHANGE: usize = 128;

/// Its scope is that of `inner`, followed by the variable of the guard.
pub struct HalfReified {
    inner: Arc<dyn Filter>,
    guard: Atom,
    /// For a long scope, the word of memory that counts the changes since the last probe.
    changes_at: Option<usize>,
    inner_lists_changes: bool,
    arity: usize,
}

impl HalfReified {
    pub fn new(inner: Arc<dyn Filter>, arity: usize, guard: Atom) -> Self {
        let changes_at = (arity > POSITIONS_PER_CHANGE).then(|| inner.memory_words());
        Self { changes_at, inner_lists_changes: inner.schedule().lists_changes, inner, guard, arity }
    }

    fn is_probe_due(&self, view: &mut View) -> bool {
        let Some(at) = self.changes_at else { return true };
        let changes = view.recall(at) as usize + view.changed().count();
        let is_due = changes * POSITIONS_PER_CHANGE >= view.arity();
        view.remember(at, if is_due { 0 } else { changes as u64 });
        is_due
    }
}

impl Filter for HalfReified {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let guard_position = view.arity() - 1;
        let truth = view.truth_at(guard_position, self.guard);
        if truth.is_none() && !self.is_probe_due(view) {
            return Ok(());
        }
        // The inner propagator has missed every change from before the guard's own.
        let changed = (view.changed)
            .filter(|changed| self.inner_lists_changes && !changed.contains(&(guard_position as u32)));
        let mut inner_view = view.prefix(guard_position);
        match truth {
            Some(true) => {
                inner_view.changed = changed;
                self.inner.propagate(&mut inner_view)?;
                (view.retired, view.needs_rerun) = (inner_view.retired, inner_view.needs_rerun);
            }
            Some(false) => view.retire(),
            None if inner_view.probe(|probe| self.inner.propagate(probe)).is_err() => {
                // A probe that a limit stopped has refuted nothing.
                view.spend(0)?;
                view.retire();
                view.set_hint(0);
                view.apply_at(guard_position, !self.guard)?;
            }
            None => {}
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        let (lists_changes, inner) = (self.changes_at.is_some(), self.inner.schedule());
        let trigger = if inner.trigger == Trigger::Fixed { Trigger::Change } else { inner.trigger };
        Schedule { trigger, lists_changes, exact: false, ..inner }
    }

    fn trigger_at(&self, position: usize) -> Option<Trigger> {
        if position == self.arity { Some(Trigger::Change) } else { self.inner.trigger_at(position) }
    }

    fn explain(&self, explanation: &mut Explanation) {
        explanation.under_guard(self.guard, Explanation::require_scope, |inner| self.inner.explain(inner));
    }

    fn memory_words(&self) -> usize {
        self.inner.memory_words().saturating_add(self.changes_at.is_some().into())
    }

    fn scratch_words(&self) -> usize {
        self.inner.scratch_words()
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        let guard_step = order.iter().position(|&position| position + 1 == order.len())?;
        let inner_order = [&order[..guard_step], &order[guard_step + 1..]].concat();
        let inner = self
            .inner
            .summary(&inner_order, &mut view.prefix(inner_order.len()))
            .filter(|_| !inner_order.is_empty())?;
        Some(Box::new(HalfReifiedSummary { inner, guard: self.guard, guard_step }))
    }
}

/// The state is one of the three words below, then the inner state while that still matters.
struct HalfReifiedSummary<'a> {
    inner: Box<dyn Summary + 'a>,
    guard: Atom,
    guard_step: usize,
}

const PENDING: u64 = 0;
const VIOLATED: u64 = 1;
const DISABLED: u64 = 2;

impl Summary for HalfReifiedSummary<'_> {
    fn start(&self) -> Vec<u64> {
        [PENDING].into_iter().chain(self.inner.start()).collect()
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        let (status, inner) = state.split_at_mut(1);
        let status = &mut status[0];
        if step == self.guard_step {
            *status = if self.guard.holds_for(index as u64) { *status } else { DISABLED };
        } else if *status == PENDING
            && !self.inner.absorb(inner, step - usize::from(step > self.guard_step), index)
        {
            *status = VIOLATED;
        }
        if *status != PENDING {
            inner.fill(0);
        }
        *status != VIOLATED || step < self.guard_step
    }
}
