//! Where each domain is stored: as a bitset in the packed blocks, or as a range.
//!
//! ```text
//!  lanes of 16 bits   | x0 | x1 | pad | pad |    x2 (100 values, two words)    | x3 | ...
//! ```
//!
//! A *narrow* bitset fits one lane. A *wide* one spans several: an aligned part of a word, or whole words.
//! Invariant: a lane that belongs to no variable holds one bit, so it looks fixed and never empty.

use crate::util::bits::{BLOCK_BITS, BLOCK_WORDS, Block, range_in_word, words_mut};
use crate::util::ids::VarId;

/// A domain with more values than this is usually stored as a range.
pub const MAX_BITSET_SIZE: u64 = BLOCK_BITS as u64;

/// How a domain is to be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Representation {
    Bitset,
    /// Bounds, and a bitset of holes that is allocated whole at the first hole.
    DenseRange,
    /// Bounds, and only those words of the bitset that have a hole.
    SparseRange,
    /// A variable with one value. All such variables share one lane.
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    OneWord,
    TwoWords,
    ManyWords,
    DenseRange,
    SparseRange,
}

/// The address of one domain.
///
/// It is packed into two words because those are passed in registers. A struct of more fields is copied through
/// memory, where a wide load of narrow stores stalls.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// The variable, and above it the size.
    identity: u64,
    /// The first word of a bitset or the number of a range, in 32 bits. Then a byte each for the shift, the bits of
    /// a word that lie beyond the domain, and the storage.
    address: u64,
}

impl Slot {
    fn new(var: VarId, size: u32, start: usize, shift: usize, storage: Storage) -> Self {
        let spare_bits = u64::from(64 - size.clamp(1, 64));
        Self {
            identity: u64::from(var.0) | u64::from(size) << 32,
            address: start as u64 | (shift as u64) << 32 | spare_bits << 40 | (storage as u64) << 48,
        }
    }

    #[inline(always)]
    pub fn var(self) -> VarId {
        VarId(self.identity as u32)
    }

    /// The number of declared values, saturating.
    #[inline(always)]
    pub fn size(self) -> u32 {
        (self.identity >> 32) as u32
    }

    #[inline(always)]
    pub fn storage(self) -> Storage {
        match self.address >> 48 {
            0 => Storage::OneWord,
            1 => Storage::TwoWords,
            2 => Storage::ManyWords,
            3 => Storage::DenseRange,
            _ => Storage::SparseRange,
        }
    }

    #[inline(always)]
    pub fn is_one_word(self) -> bool {
        self.address >> 48 == Storage::OneWord as u64
    }

    #[inline(always)]
    pub fn is_range(self) -> bool {
        self.address >> 48 >= Storage::DenseRange as u64
    }

    #[inline(always)]
    pub fn range_index(self) -> usize {
        self.address as u32 as usize
    }

    #[inline(always)]
    pub fn first_word(self) -> usize {
        self.address as u32 as usize
    }

    #[inline(always)]
    pub fn word_count(self) -> usize {
        (self.size() as usize).div_ceil(64)
    }

    #[inline(always)]
    pub fn shift(self) -> u32 {
        (self.address >> 32) as u32 % 64
    }

    /// The bits of a word, once shifted down, that belong to this domain.
    #[inline(always)]
    pub fn mask(self) -> u64 {
        u64::MAX >> ((self.address >> 40) % 64)
    }

    /// The blocks that hold some of a bitset.
    pub fn blocks(self) -> std::ops::RangeInclusive<usize> {
        self.first_word() / BLOCK_WORDS..=(self.first_word() + self.word_count().max(1) - 1) / BLOCK_WORDS
    }
}

#[derive(Debug)]
pub struct Layout {
    /// 8, 16, 32 or 64.
    pub lane_bits: usize,
    pub block_count: usize,
    pub slots: Vec<Slot>,
    /// The variable in each lane; meaningless for padding.
    pub owners: Vec<VarId>,
    /// The variable and the size of each range.
    pub ranges: Vec<(VarId, u64)>,
    pub has_wide: bool,
}

/// The bits reserved for a bitset, and their alignment.
fn measure_field(size: u32, lane_bits: usize) -> (usize, usize) {
    let size = size as usize;
    let bits = if size > 64 { size.next_multiple_of(64) } else { size.next_power_of_two().max(lane_bits) };
    (bits, bits.min(64))
}

/// The narrowest lane that holds nearly all the bitsets: a few wide ones do not justify widening the rest.
fn choose_lane_bits(sizes: impl Iterator<Item = u64> + Clone) -> usize {
    // Lanes are numbered from the low end of a word, which is their order in memory only on little-endian.
    if cfg!(target_endian = "big") {
        return 64;
    }
    let (count, total) = sizes.clone().fold((0, 0), |(count, total), size| (count + 1, total + size));
    let count_wider = |bits: u64| sizes.clone().filter(|&size| size > bits).count() as u64;
    // Tables are kept for each lane, so there must not be many more lanes than variables.
    [8, 16, 32]
        .into_iter()
        .find(|&bits| count_wider(bits) <= count / 8 && total / bits <= 4 * count)
        .unwrap_or(64) as usize
}

impl Layout {
    /// Lays the domains out in order, so that variables declared together share blocks.
    pub fn new(domains: impl ExactSizeIterator<Item = (u64, Representation)> + Clone) -> Self {
        let bitsets = domains.clone().filter(|it| it.1 == Representation::Bitset);
        let lane_bits = choose_lane_bits(bitsets.map(|(size, _)| size));
        let (slots, owners) = (Vec::with_capacity(domains.len()), Vec::new());
        let mut layout =
            Self { lane_bits, block_count: 0, slots, owners, ranges: Vec::new(), has_wide: false };
        let mut constant = None;
        for ((size, representation), var) in domains.zip((0..).map(VarId)) {
            let slot = match representation {
                Representation::Bitset => layout.add_bitset(var, size as u32),
                Representation::Constant => {
                    let shared: Slot = *constant.get_or_insert_with(|| layout.add_bitset(var, 1));
                    Slot::new(var, 1, shared.first_word(), shared.shift() as usize, Storage::OneWord)
                }
                Representation::DenseRange => layout.add_range(var, size, Storage::DenseRange),
                Representation::SparseRange => layout.add_range(var, size, Storage::SparseRange),
            };
            layout.slots.push(slot);
        }
        layout.block_count = (layout.owners.len() * lane_bits).div_ceil(BLOCK_BITS).max(1);
        layout.owners.resize(layout.block_count * BLOCK_BITS / lane_bits, VarId(0));
        layout
    }

    fn add_bitset(&mut self, var: VarId, size: u32) -> Slot {
        let (bits, alignment) = measure_field(size, self.lane_bits);
        let start = (self.owners.len() * self.lane_bits + alignment - 1) & !(alignment - 1);
        self.owners.resize((start + bits) >> self.lane_bits.trailing_zeros(), var);
        self.has_wide |= bits > self.lane_bits;
        let storage = match size {
            ..=64 => Storage::OneWord,
            65..=128 => Storage::TwoWords,
            _ => Storage::ManyWords,
        };
        Slot::new(var, size, start / 64, start % 64, storage)
    }

    fn add_range(&mut self, var: VarId, size: u64, storage: Storage) -> Slot {
        self.ranges.push((var, size));
        Slot::new(var, size.min(u32::MAX.into()) as u32, self.ranges.len() - 1, 0, storage)
    }

    #[inline(always)]
    pub fn slot(&self, var: VarId) -> Slot {
        self.slots[var.index()]
    }

    pub fn bitset_slots(&self) -> impl DoubleEndedIterator<Item = Slot> + Clone {
        self.slots.iter().copied().filter(|slot| !slot.is_range())
    }

    /// The blocks of a bitset. A range is one *unit* of its own, numbered after the blocks.
    #[inline(always)]
    pub fn units_of(&self, slot: Slot) -> std::ops::RangeInclusive<usize> {
        let unit = self.block_count + slot.range_index();
        if slot.is_range() { unit..=unit } else { slot.blocks() }
    }

    pub fn lane_count(&self) -> usize {
        self.owners.len()
    }

    /// The block that a lane is in, and its index there.
    #[inline(always)]
    pub fn locate(&self, lane: usize) -> (usize, usize) {
        let shift = BLOCK_BITS.ilog2() - self.lane_bits.trailing_zeros();
        (lane >> shift, lane & ((1 << shift) - 1))
    }

    /// The lane in which a bitset starts.
    #[inline(always)]
    pub fn first_lane(&self, slot: Slot) -> usize {
        (slot.first_word() * 64 + slot.shift() as usize) >> self.lane_bits.trailing_zeros()
    }

    pub fn lanes_of(&self, slot: Slot) -> std::ops::Range<usize> {
        let first = self.first_lane(slot);
        first..first + (measure_field(slot.size(), self.lane_bits).0 >> self.lane_bits.trailing_zeros())
    }

    #[inline(always)]
    pub fn is_narrow(&self, slot: Slot) -> bool {
        slot.size() as usize <= self.lane_bits
    }

    /// The blocks with every declared value present.
    pub fn build_declared_blocks(&self) -> Vec<Block> {
        let padding = u64::MAX / range_in_word(0, self.lane_bits, 0);
        let mut blocks = vec![Block([padding; BLOCK_WORDS]); self.block_count];
        let words = words_mut(&mut blocks);
        for slot in self.bitset_slots() {
            let (bits, _) = measure_field(slot.size(), self.lane_bits);
            for index in 0..bits.div_ceil(64) {
                let word = &mut words[slot.first_word() + index];
                *word &= !(range_in_word(0, bits, index) << slot.shift());
                *word |= range_in_word(0, slot.size() as usize, index) << slot.shift();
            }
        }
        blocks
    }
}
