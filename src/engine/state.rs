//! Everything that propagation changes, and one run of one propagator on it.

use super::queue::PropagationQueue;
use super::scratch::Scratch;
use super::{ConflictSource, Halt, convergence};
use crate::compile::{CELL_TRIGGERS, DirectWatchers, Network};
use crate::propagator::{Notifier, Trigger, View};
use crate::store::{Store, Undo};
use crate::util::bits::{BLOCK_BITS, Ones, low_bits};
use crate::util::budget::Meter;
use crate::util::ids::VarId;
use crate::util::worklist::Worklist;

/// User code may take any time, so each run of it brings the next poll of the limits forward by this much.
const USER_CODE_EFFORT: i64 = 1 << 11;
/// Slow convergence can append events without end, so the range trail is compacted after this many.
const EVENTS_PER_COMPACTION: usize = 1 << 18;
const FIRST_EVENTS_PER_CHECK: i64 = 256;

#[derive(Clone)]
pub struct State {
    pub store: Store,
    pub notifier: Notifier,
    pub meter: Meter,
    pub conflict_source: ConflictSource,
    pub queue: PropagationQueue,
    pub scratch: Scratch,
    /// Under a trail: the blocks, and after them the ranges, that changed since the variable selector ranked them.
    pub touched: Worklist,
    /// Under a trail: by uncommitted block, the lanes that the kernel has narrowed or has yet to examine.
    pub pending_lanes: Vec<u64>,
    /// Under a trail: wide bitsets that changed and are yet to be examined as a whole.
    pub changed_wide: Worklist,
    /// The events of the range trail whose propagators have been woken.
    pub handled_events: usize,
    /// The events handled since the trail was compacted or the level changed.
    pub recent_events: usize,
    /// The range events until this fixpoint is checked for slow convergence, and between two such checks.
    pub events_to_check: i64,
    events_per_check: i64,
    pub uses_nibbles: bool,
}

impl State {
    pub fn new(Network { layout, registry, undo, .. }: &Network) -> Self {
        let block_count = if *undo == Undo::Trail { layout.block_count } else { 0 };
        Self {
            store: Store::new(layout, *undo, registry.memory_words),
            notifier: Notifier::new(registry.listeners.clone()),
            meter: Meter::default(),
            conflict_source: ConflictSource::Var(VarId(0)),
            queue: PropagationQueue::new(registry),
            scratch: Scratch::new(registry.scratch_words, registry.entries.len()),
            touched: Worklist::new(block_count + layout.ranges.len()),
            pending_lanes: vec![low_bits(BLOCK_BITS / layout.lane_bits); block_count],
            changed_wide: Worklist::new(if layout.has_wide { layout.slots.len() } else { 0 }),
            handled_events: 0,
            recent_events: 0,
            events_to_check: 0,
            events_per_check: 0,
            uses_nibbles: false,
        }
    }

    pub fn is_retired(&self, index: usize) -> bool {
        self.store.read_word(index / 64) >> (index % 64) & 1 != 0
    }

    pub fn set_retired(&mut self, index: usize, is_retired: bool) {
        let others = self.store.read_word(index / 64) & !(1 << (index % 64));
        self.store.write_word(index / 64, others | u64::from(is_retired) << (index % 64));
    }

    #[inline(always)]
    pub fn retire_word(&mut self, word: usize, propagators: u64) {
        self.store.write_word(word, self.store.read_word(word) | propagators);
    }

    /// Queues the propagators of every change so far.
    #[inline(always)]
    pub fn wake_all(&mut self, network: &Network) {
        for (word, propagators) in std::mem::take(&mut self.notifier.woken).into_iter().enumerate() {
            if propagators != 0 {
                self.queue.wake_word(word, propagators);
            }
        }
        self.wake_by_variable(network);
    }

    /// Returns whether there was any change to follow.
    #[inline(always)]
    fn wake_by_variable(&mut self, network: &Network) -> bool {
        let (has_bitsets, has_ranges) =
            (!self.notifier.narrowed.is_empty(), self.handled_events < self.store.ranges().trail().len());
        if has_bitsets {
            for &var in &self.notifier.narrowed {
                self.queue.wake(&network.registry, var, Trigger::Change);
            }
            self.notifier.narrowed.clear();
        }
        if has_ranges {
            self.handle_range_events(network);
        }
        has_bitsets | has_ranges
    }

    fn handle_range_events(&mut self, network: &Network) {
        let (ranges, mut last_changed) = (self.store.ranges(), usize::MAX);
        let (registry, mut pending) = (&network.registry, DirectWatchers::default());
        for event in &ranges.trail()[self.handled_events..] {
            let (range, cell) = ranges.describe(event.cell);
            let is_first = std::mem::replace(&mut last_changed, range) != range;
            if !ranges.history.is_enabled {
                self.touched.push(network.layout.block_count + range);
            }
            let direct = registry.direct_watchers[range][cell];
            if direct.word == DirectWatchers::NONE {
                let var = network.layout.ranges[range].0;
                if is_first {
                    self.queue.wake(registry, var, Trigger::Change);
                }
                if CELL_TRIGGERS[cell] != Trigger::Change {
                    self.queue.wake(registry, var, CELL_TRIGGERS[cell]);
                }
            } else if (direct.word == pending.word) | (direct.propagators == 0) {
                pending.propagators |= direct.propagators;
            } else {
                self.queue.wake_directly(std::mem::replace(&mut pending, direct));
            }
        }
        self.queue.wake_directly(pending);
        self.events_to_check -= (ranges.trail().len() - self.handled_events) as i64;
        self.meter.add_effort(8 * (ranges.trail().len() - self.handled_events));
        self.recent_events += ranges.trail().len() - self.handled_events;
        if self.recent_events > EVENTS_PER_COMPACTION + 16 * network.layout.ranges.len()
            && !ranges.history.is_enabled
        {
            self.store.compact_range_trail();
            self.recent_events = 0;
        }
        self.handled_events = self.store.ranges().trail().len();
    }

    #[inline(always)]
    pub fn begin_fixpoint(&mut self) {
        // In a large model, many events are no sign that any one bound is creeping.
        let count = FIRST_EVENTS_PER_CHECK + self.store.ranges().cells().len().min(1 << 13) as i64;
        (self.events_to_check, self.events_per_check) = (count, count);
    }

    /// The checks grow rarer, so that they stay a small part of the effort.
    #[cold]
    pub fn accelerate(&mut self, network: &Network) -> Result<(), Halt> {
        let event_count = self.store.ranges().trail().len();
        let first_event = event_count.saturating_sub((self.events_per_check - self.events_to_check) as usize);
        let start = self.meter.effort();
        convergence::accelerate(network, &mut self.store, &mut self.meter, first_event)?;
        self.events_per_check = (2 * self.events_per_check).max((self.meter.effort() - start) / 8);
        self.events_to_check = self.events_per_check;
        Ok(())
    }

    /// The next waiting propagator, of low priority only if there is no other.
    #[inline(always)]
    pub fn next_waiting(&mut self) -> Option<usize> {
        while let Some(word) = self.queue.words.first() {
            self.queue.remove(word, self.store.read_word(word));
            if let Some(bit) = Ones(self.queue.waiting[word] & !self.queue.low_priority[word]).next() {
                return Some(64 * word + bit);
            }
            self.queue.words.pop();
            self.queue.deferred.push_if(self.queue.waiting[word] != 0, word);
        }
        self.next_deferred()
    }

    /// The next waiting propagator of low priority.
    #[inline(always)]
    pub fn next_deferred(&mut self) -> Option<usize> {
        loop {
            let word = self.queue.deferred.first()?;
            self.queue.remove(word, self.store.read_word(word));
            if let Some(bit) = Ones(self.queue.waiting[word]).next() {
                return Some(64 * word + bit);
            }
            self.queue.deferred.pop();
        }
    }

    pub fn run_and_retire(&mut self, network: &Network, index: usize) -> Result<(), Halt> {
        self.run(network, index).map(|retiring| self.retire_word(index / 64, retiring))
    }

    /// Returns the propagator's bit if it retires. That is unpredictable, so it is not branched on.
    #[inline(always)]
    pub fn run(&mut self, network: &Network, index: usize) -> Result<u64, Halt> {
        let entry = &network.registry.entries[index];
        let (word, bit) = (index / 64, 1 << (index % 64));
        let listener_bit = if word < 2 { bit } else { 0 };
        self.meter.advance_poll(USER_CODE_EFFORT * i64::from(entry.schedule.runs_user_code));
        self.meter.spend(entry.effort as usize)?;
        self.meter.statistics.propagations += 1;
        self.notifier.woken[word % 2] &= !listener_bit;

        let mut view = View::new(&mut self.store, &mut self.notifier, &mut self.meter, &entry.context);
        view.scratch = self.scratch.borrow(index, entry.scratch.clone());
        view.changed = entry.schedule.lists_changes.then(|| &self.queue.changes[index][..]);
        let outcome = entry.filter.propagate(&mut view);
        let (retiring, blamed) = (u64::from(view.retired) << (index % 64), view.blamed);
        let is_at_fixpoint = entry.schedule.idempotent && !view.needs_rerun;
        if let Err(reason) = self.meter.check_stop() {
            self.reset_propagator(network, index);
            return Err(reason.into());
        } else if outcome.is_err() {
            self.conflict_source =
                ConflictSource::Propagator(index as u32, blamed.start as u32, blamed.len() as u32);
            return Err(Halt::WipeOut);
        }
        self.queue.waiting[word] &= !bit;
        if entry.schedule.lists_changes {
            self.queue.changes[index].clear();
        }
        if is_at_fixpoint {
            self.notifier.woken[word % 2] &= !listener_bit;
        }
        if self.wake_by_variable(network) && is_at_fixpoint && entry.schedule.trigger != Trigger::Fixed {
            self.queue.remove(word, bit);
        }
        Ok(retiring)
    }

    /// After an interrupted run, makes the next start as the first did, so that propagation can be resumed.
    #[cold]
    fn reset_propagator(&mut self, network: &Network, index: usize) {
        let entry = &network.registry.entries[index];
        entry.context.memory.clone().for_each(|word| self.store.write_word(word as usize, 0));
        self.scratch.borrow(index, entry.scratch.clone()).fill(0);
        if !entry.schedule.optional {
            self.queue.wake_fully(&network.registry, index);
        }
    }
}
