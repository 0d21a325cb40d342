//! The engine as a learner drives it: one propagator at a time, with a history, between steps of the learner's own.

use super::{Engine, Halt};
use crate::store::history::Cause;
use crate::store::ranges::Ranges;
use crate::store::{Literal, Slot};

impl Engine {
    /// Takes the place of [`start`](Self::start) for the learning form. It queues every propagator, but runs none.
    pub fn start_learning(&mut self, facts: Vec<Literal>) -> Result<(), Halt> {
        if self.network.layout.slots.iter().any(|slot| slot.size() == 0) {
            return Err(Halt::WipeOut);
        }
        for Literal { var, atom } in facts {
            self.state.meter.spend(8)?;
            self.apply(self.slot(var), atom)?;
        }
        self.forget_events();
        self.state.store.ranges_mut().enable_history();
        (0..self.network.registry.entries.len()).for_each(|index| self.enable(index));
        Ok(())
    }

    /// Discards the events of level 0.
    pub fn forget_events(&mut self) {
        self.state.store.compact_range_trail();
        self.state.handled_events = 0;
    }

    #[inline(always)]
    pub fn ranges_mut(&mut self) -> (&mut Ranges, &[Slot]) {
        (self.state.store.ranges_mut(), &self.network.layout.slots)
    }

    #[inline(always)]
    pub fn begin_fixpoint(&mut self) {
        self.state.begin_fixpoint();
    }

    /// Takes note of the new events. Then, unless the learner `is_busy`, runs propagators until one makes an event.
    /// Returns whether there is one.
    #[inline(always)]
    pub fn step(&mut self, is_busy: bool) -> Result<bool, Halt> {
        let Self { network, state, .. } = self;
        let event_count = state.store.ranges().trail().len();
        state.wake_all(network);
        if state.events_to_check < 0 {
            state.accelerate(network)?;
        }
        while state.store.ranges().trail().len() == event_count {
            let Some(index) = (!is_busy).then(|| state.next_waiting()).flatten() else { return Ok(false) };
            let history = &mut state.store.ranges_mut().history;
            (history.running, history.cause, history.failure) =
                (index as u32, Cause::new(index as u32, 0, 0), None);
            state.run_and_retire(network, index)?;
        }
        Ok(true)
    }
}
