//! The state that a search changes and undoes: domains over value indices, and the trailed words of propagators.
//!
//! Small domains are bitsets, packed into 512-bit blocks. Writers change the *current* blocks, and the kernel
//! *commits* each once it has propagated the difference. Large domains are [`ranges`].
//!
//! Invariant: a level is opened only when every block is committed. Undo is by copying or by trailing.

mod atom;
mod domain;
pub mod history;
mod layout;
pub mod ranges;
mod snapshot;
#[cfg(test)]
mod tests;

pub use atom::{Atom, Literal};
pub use domain::{Indices, WipeOut};
pub use layout::{Layout, MAX_BITSET_SIZE, Representation, Slot, Storage};
pub use snapshot::DomainSnapshot;

use self::ranges::Ranges;
use crate::util::bits::{Block, words, words_mut};
use crate::util::worklist::Worklist;
use crate::util::workspace::Workspace;

/// How blocks are restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undo {
    /// All the blocks are copied at each level.
    Copy,
    /// A block is saved the first time that it is committed in a level.
    Trail,
}

/// The lengths of the trails when a level was opened, and the serial of the level outside it.
#[derive(Clone, Copy, Debug)]
struct Level {
    block_count: usize,
    word_count: usize,
    event_count: usize,
    serial: u64,
}

#[derive(Clone, Debug)]
pub struct Store {
    current: Vec<Block>,
    committed: Vec<Block>,
    /// Blocks that may differ from their committed contents. Kept only under a trail.
    uncommitted: Worklist,
    undo: Undo,
    /// Old contents of blocks: whole states, or single blocks with their indices in `saved_indices`.
    saved_blocks: Vec<Block>,
    saved_indices: Vec<u32>,
    /// For each block, the serial of the level that last saved it.
    stamps: Vec<u64>,
    ranges: Ranges,
    memory: Vec<u64>,
    saved_words: Vec<(u32, u64)>,
    levels: Vec<Level>,
    /// Distinguishes the open level from every earlier one; 0 at the root, where nothing is saved.
    serial: u64,
    last_serial: u64,
    probe_buffer: Vec<u64>,
    pub workspace: Workspace,
}

impl Store {
    /// The declared domains, and `memory_words` zeroed words.
    pub fn new(layout: &Layout, undo: Undo, memory_words: usize) -> Self {
        let current = layout.build_declared_blocks();
        let trailed_count = if undo == Undo::Trail { layout.block_count } else { 0 };
        let mut uncommitted = Worklist::new(trailed_count);
        (0..trailed_count).for_each(|block| uncommitted.push(block));
        Self {
            committed: current.clone(),
            current,
            uncommitted,
            undo,
            saved_blocks: Vec::new(),
            saved_indices: Vec::new(),
            stamps: vec![0; trailed_count],
            ranges: Ranges::new(layout.ranges.iter().map(|&(_, size)| size)),
            memory: vec![0; memory_words],
            saved_words: Vec::new(),
            levels: Vec::new(),
            serial: 0,
            last_serial: 0,
            probe_buffer: Vec::new(),
            workspace: Workspace::default(),
        }
    }

    /// The number of open levels.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// Opens a level. Under copying undo, `block_count` must be the number of blocks, and otherwise 0.
    #[inline(always)]
    pub fn push_blocks(&mut self, block_count: usize) {
        self.levels.push(Level {
            block_count: self.saved_blocks.len(),
            word_count: self.saved_words.len(),
            event_count: self.ranges.trail().len(),
            serial: self.serial,
        });
        self.last_serial += 1;
        self.serial = self.last_serial;
        self.saved_blocks.extend_from_slice(&self.committed[..block_count]);
    }

    pub fn push(&mut self) {
        self.ranges.history.level = self.levels.len() as u32 + 1;
        self.push_blocks(if self.undo == Undo::Copy { self.committed.len() } else { 0 });
    }

    /// Undoes everything since the matching `push`. Under a trail, `on_restore` gets the index of each block
    /// that is restored, and of each range, which are numbered after the blocks.
    pub fn pop(&mut self, mut on_restore: impl FnMut(usize)) {
        let level = self.close_level();
        let saved = &self.saved_blocks[level.block_count..];
        if self.undo == Undo::Copy {
            self.current.copy_from_slice(saved);
            self.committed.copy_from_slice(saved);
        } else {
            while let Some(block) = self.uncommitted.pop() {
                self.current[block] = self.committed[block];
                on_restore(block);
            }
            for (block, old) in self.saved_indices.drain(level.block_count..).zip(saved).rev() {
                (self.current[block as usize], self.committed[block as usize]) = (*old, *old);
                on_restore(block as usize);
            }
            self.ranges.history.level = self.levels.len() as u32;
            self.ranges.undo(level.event_count, |range| on_restore(self.current.len() + range));
        }
        self.saved_blocks.truncate(level.block_count);
    }

    /// A `pop` under copying undo that returns the `N` saved blocks, which the caller must write back.
    #[inline(always)]
    pub fn pop_blocks<const N: usize>(&mut self) -> [Block; N] {
        let start = self.close_level().block_count;
        let saved = *self.saved_blocks[start..].first_chunk().expect("a level saves every block");
        self.saved_blocks.truncate(start);
        saved
    }

    #[inline(always)]
    fn close_level(&mut self) -> Level {
        let level = self.levels.pop().expect("a level is open");
        self.undo_memory(level.word_count);
        self.serial = level.serial;
        level
    }

    /// The length of the range trail when the level after the first `depth` was opened.
    #[inline(always)]
    pub fn event_count_at(&self, depth: usize) -> usize {
        self.levels.get(depth).map_or(self.ranges.trail().len(), |level| level.event_count)
    }

    /// Shortens the range trail of the open level, all of whose events must have been handled.
    pub fn compact_range_trail(&mut self) {
        self.ranges.compact(self.levels.last().map(|level| level.event_count));
    }

    /// The bytes that the trails hold.
    pub fn trail_bytes(&self) -> usize {
        size_of_val(&self.saved_blocks[..]) + size_of_val(self.ranges.trail())
    }

    #[inline(always)]
    pub fn blocks(&self) -> &[Block] {
        &self.current
    }

    #[inline(always)]
    pub fn committed_blocks(&self) -> &[Block] {
        &self.committed
    }

    /// The current and the committed blocks, under copying undo.
    #[inline(always)]
    pub fn blocks_mut(&mut self) -> [&mut [Block]; 2] {
        [&mut self.current, &mut self.committed]
    }

    /// Overwrites a current block under a trail.
    #[inline(always)]
    pub fn write_block(&mut self, index: usize, block: Block, is_changed: bool) {
        self.current[index] = block;
        self.uncommitted.push_if(is_changed, index);
    }

    /// The oldest block that may differ from its committed contents.
    #[inline(always)]
    pub fn first_uncommitted(&self) -> Option<usize> {
        self.uncommitted.first()
    }

    /// Notes that [`first_uncommitted`](Self::first_uncommitted) equals its committed contents.
    #[inline(always)]
    pub fn skip_uncommitted(&mut self) {
        self.uncommitted.pop();
    }

    /// Saves a block's committed contents, if this level has not, and then overwrites them.
    #[inline(always)]
    pub fn commit_block(&mut self, index: usize) {
        if self.stamps[index] != self.serial && self.serial != 0 {
            self.stamps[index] = self.serial;
            self.saved_indices.push(index as u32);
            self.saved_blocks.push(self.committed[index]);
        }
        self.committed[index] = self.current[index];
    }

    #[inline(always)]
    pub fn memory(&self) -> &[u64] {
        &self.memory
    }

    #[inline(always)]
    pub fn read_word(&self, index: usize) -> u64 {
        self.memory[index]
    }

    #[inline(always)]
    pub fn write_word(&mut self, index: usize, word: u64) {
        let old = std::mem::replace(&mut self.memory[index], word);
        if old != word && self.serial != 0 {
            self.saved_words.push((index as u32, old));
        }
    }

    #[inline(always)]
    fn undo_memory(&mut self, word_count: usize) {
        while self.saved_words.len() > word_count
            && let Some((index, old)) = self.saved_words.pop()
        {
            self.memory[index as usize] = old;
        }
    }

    /// Runs `trial`, which may narrow only `slots`, and undoes all that it did. Blocks need not be committed.
    pub fn probe<R>(&mut self, slots: &[Slot], trial: impl FnOnce(&mut Self) -> R) -> R {
        let bitsets = slots.iter().filter(|slot| !slot.is_range());
        let addresses = bitsets.flat_map(|slot| slot.first_word()..slot.first_word() + slot.word_count());
        let mut buffer = std::mem::take(&mut self.probe_buffer);
        buffer.clear();
        buffer.extend(addresses.clone().map(|address| words(&self.current)[address]));
        let (word_count, event_count) = (self.saved_words.len(), self.ranges.trail().len());
        // At the root nothing is saved unless a level seems open.
        let serial = std::mem::replace(&mut self.serial, u64::MAX);
        let result = trial(self);
        self.serial = serial;
        self.undo_memory(word_count);
        self.ranges.undo(event_count, |_| {});
        self.ranges.history.failure = None;
        addresses.zip(&buffer).for_each(|(address, &old)| words_mut(&mut self.current)[address] = old);
        self.probe_buffer = buffer;
        result
    }
}
