//! The engine's interface to a filtering algorithm. It is [`Propagator`] without a scope: a filter refers to
//! variables by position only, so one filter serves any renumbering of the variables.

use super::{Explanation, Propagator, Schedule, Summary, Trigger, View, WipeOut};

/// The methods and their contracts are those of [`Propagator`].
pub trait Filter: Send + Sync + 'static {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut>;

    fn schedule(&self) -> Schedule {
        Schedule::default()
    }

    /// A narrower trigger than the schedule's, for one position.
    fn trigger_at(&self, _position: usize) -> Option<Trigger> {
        None
    }

    fn explain(&self, explanation: &mut Explanation) {
        explanation.require_scope();
    }

    fn memory_words(&self) -> usize {
        0
    }

    fn scratch_words(&self) -> usize {
        0
    }

    fn summary(&self, _order: &[usize], _: &mut View) -> Option<Box<dyn Summary + '_>> {
        None
    }
}

/// A user's propagator as a filter.
pub struct Custom<P>(pub P);

impl<P: Propagator> Filter for Custom<P> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.with_value_cache(|view| self.0.propagate(view))
    }

    fn explain(&self, explanation: &mut Explanation) {
        explanation.checking(|explanation| self.0.explain(explanation));
    }

    fn schedule(&self) -> Schedule {
        Schedule { runs_user_code: true, ..self.0.schedule() }
    }

    fn memory_words(&self) -> usize {
        self.0.memory_words()
    }

    fn scratch_words(&self) -> usize {
        self.0.scratch_words()
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        view.with_value_cache(|view| self.0.summary(order, view))
    }
}
