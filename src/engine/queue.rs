//! The propagators that are waiting to run: a bitset, with a FIFO queue of its non-zero words.

use crate::compile::{DirectWatchers, PropagatorEntry, PropagatorRegistry, Watcher};
use crate::propagator::{Schedule, Trigger};
use crate::util::bits::Ones;
use crate::util::ids::VarId;
use crate::util::worklist::Worklist;

#[derive(Clone)]
pub struct PropagationQueue {
    /// A bit for each propagator.
    pub waiting: Vec<u64>,
    /// Holds every word of `waiting` that is not zero, except those in `deferred` and one that is being processed.
    pub words: Worklist,
    /// For each propagator that lists changes, the positions that woke it.
    pub changes: Vec<Vec<u32>>,
    /// A bit for each propagator that lists changes.
    listing: Vec<u64>,
    /// A bit for each propagator of low priority, and the words in which only such propagators may be waiting.
    pub low_priority: Vec<u64>,
    pub deferred: Worklist,
}

impl PropagationQueue {
    pub fn new(registry: &PropagatorRegistry) -> Self {
        let collect_bits = |has_bit: fn(&Schedule) -> bool| -> Vec<u64> {
            let mask = |chunk: &[PropagatorEntry]| {
                chunk.iter().rfold(0, |mask, it| mask << 1 | u64::from(has_bit(&it.schedule)))
            };
            registry.entries.chunks(64).map(mask).collect()
        };
        let (listing, low_priority) =
            (collect_bits(|it| it.lists_changes), collect_bits(|it| it.low_priority));
        let words = Worklist::new(listing.len());
        let changes = vec![Vec::new(); registry.entries.len()];
        Self {
            waiting: vec![0; listing.len()],
            deferred: words.clone(),
            words,
            changes,
            listing,
            low_priority,
        }
    }

    #[inline(always)]
    pub fn wake(&mut self, registry: &PropagatorRegistry, var: VarId, trigger: Trigger) {
        for &Watcher { propagators, word, position } in registry.watchers(var, trigger) {
            self.wake_word(word as usize, propagators);
            if let Some(position) = position {
                self.changes[64 * word as usize + propagators.trailing_zeros() as usize].push(position);
            }
        }
    }

    #[inline(always)]
    pub fn wake_word(&mut self, word: usize, propagators: u64) {
        self.waiting[word] |= propagators;
        self.words.push(word);
    }

    #[inline(always)]
    pub fn wake_directly(&mut self, DirectWatchers { propagators, word }: DirectWatchers) {
        if propagators != 0 {
            self.wake_word(word as usize, propagators);
        }
    }

    /// Wakes a propagator as though all its variables had changed.
    pub fn wake_fully(&mut self, registry: &PropagatorRegistry, index: usize) {
        self.wake_word(index / 64, 1 << (index % 64));
        if registry.entries[index].schedule.lists_changes {
            self.changes[index].clear();
            self.changes[index].extend(0..registry.entries[index].context.slots.len() as u32);
        }
    }

    /// Dequeues some of the propagators of one word.
    #[inline(always)]
    pub fn remove(&mut self, word: usize, propagators: u64) {
        Ones(self.waiting[word] & propagators & self.listing[word])
            .for_each(|bit| self.changes[64 * word + bit].clear());
        self.waiting[word] &= !propagators;
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        while let Some(word) = self.words.pop().or_else(|| self.deferred.pop()) {
            self.remove(word, u64::MAX);
        }
    }
}
