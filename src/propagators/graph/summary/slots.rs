//! The slots of a state: lanes of equal width, each with 0 or one more than the index of a slot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::util::bits::low_bits;

/// Gives each node the lowest free slot when it enters the frontier.
pub struct SlotAllocator {
    /// By node.
    slots: Vec<Option<u32>>,
    free: BinaryHeap<Reverse<u32>>,
    slot_count: u32,
}

impl SlotAllocator {
    pub fn new(node_count: usize) -> Self {
        Self { slots: vec![None; node_count], free: BinaryHeap::new(), slot_count: 0 }
    }

    pub fn find_slot(&self, node: usize) -> Option<u32> {
        self.slots[node]
    }

    /// The node's slot, and whether it has only now been given one.
    pub fn acquire(&mut self, node: usize) -> (u32, bool) {
        let is_new = self.slots[node].is_none();
        let slot =
            *self.slots[node].get_or_insert_with(|| self.free.pop().map_or(self.slot_count, |it| it.0));
        self.slot_count = self.slot_count.max(slot + 1);
        (slot, is_new)
    }

    pub fn release(&mut self, node: usize) {
        self.free.extend(self.slots[node].take().map(Reverse));
    }

    pub fn into_lanes(self) -> Lanes {
        Lanes::new(self.slot_count)
    }
}

#[derive(Clone, Copy)]
pub struct Lanes {
    /// The binary logarithm of the bits in a lane.
    width_log: u32,
    pub slot_count: u32,
}

impl Lanes {
    /// What up to 15 slots are laid out as. As a constant it lets the compiler specialise a step for one word.
    pub const NIBBLES: Self = Self { width_log: 2, slot_count: 15 };

    /// Some bits of the first word are never all set, so no state is taken for a complete one.
    pub fn new(slot_count: u32) -> Self {
        let width_log =
            [2, 3, 4].into_iter().find(|&log| slot_count < (1 << (1 << log)) - u32::from(log > 2));
        Self { width_log: width_log.unwrap_or(5), slot_count }
    }

    pub fn count_words(self) -> usize {
        ((self.slot_count as usize) << self.width_log).div_ceil(64).max(1)
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        low_bits(1 << self.width_log)
    }

    /// The word and the shift. The word is 0 without a test where the state's length is known to be 1.
    #[inline(always)]
    fn locate(self, state: &[u64], slot: u32) -> (usize, u32) {
        let bit = slot << self.width_log;
        (if state.len() == 1 { 0 } else { bit as usize / 64 }, bit % 64)
    }

    #[inline(always)]
    pub fn read(self, state: &[u64], slot: u32) -> u32 {
        let (word, shift) = self.locate(state, slot);
        (state[word] >> shift & self.mask()) as u32
    }

    #[inline(always)]
    pub fn write(self, state: &mut [u64], slot: u32, value: u32) {
        let (word, shift) = self.locate(state, slot);
        state[word] = state[word] & !(self.mask() << shift) | u64::from(value) << shift;
    }

    /// The lowest bit of each lane of `word` that holds `value`.
    #[inline(always)]
    fn match_lanes(self, word: u64, value: u32) -> u64 {
        let lowest = [0x1111_1111_1111_1111, 0x0101_0101_0101_0101, 0x0001_0001_0001_0001, 1 << 32 | 1];
        let lowest: u64 = lowest[self.width_log as usize - 2];
        let (difference, below_top) = (word ^ (lowest * u64::from(value)), lowest * (self.mask() >> 1));
        !(((difference & below_top) + below_top) | difference | below_top) >> ((1 << self.width_log) - 1)
    }

    /// The lowest slot that holds `value`, which is not 0.
    #[inline(always)]
    pub fn find(self, state: &[u64], value: u32) -> Option<u32> {
        let matches = state.iter().map(|&word| self.match_lanes(word, value));
        let (index, lanes) = (0..).zip(matches).find(|it| it.1 != 0)?;
        Some((64 * index + lanes.trailing_zeros()) >> self.width_log)
    }

    /// `old` is not 0.
    #[inline(always)]
    pub fn replace(self, state: &mut [u64], old: u32, new: u32) {
        state.iter_mut().for_each(|word| *word ^= self.match_lanes(*word, old) * u64::from(old ^ new));
    }
}
