//! Words of bits, and the 64-byte blocks that the kernel works on.

use bytemuck::{Pod, Zeroable};

pub const BLOCK_WORDS: usize = 8;
pub const BLOCK_BITS: usize = 64 * BLOCK_WORDS;

/// One cache line: the unit of SIMD work and of undo.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [u64; BLOCK_WORDS]);

impl Block {
    pub const EMPTY: Self = Self([0; BLOCK_WORDS]);
    pub const FULL: Self = Self([u64::MAX; BLOCK_WORDS]);
}

#[inline(always)]
pub fn words(blocks: &[Block]) -> &[u64] {
    bytemuck::cast_slice(blocks)
}

#[inline(always)]
pub fn words_mut(blocks: &mut [Block]) -> &mut [u64] {
    bytemuck::cast_slice_mut(blocks)
}

/// The positions of the set bits of a word, lowest first.
#[derive(Clone, Copy, Debug)]
pub struct Ones(pub u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let position = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(position as usize)
    }
}

impl DoubleEndedIterator for Ones {
    fn next_back(&mut self) -> Option<usize> {
        let position = self.0.checked_ilog2()?;
        self.0 ^= 1 << position;
        Some(position as usize)
    }
}

/// The positions of the set bits of several words, lowest first.
#[inline]
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> + Clone + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| Ones(word).map(move |bit| 64 * index + bit))
}

/// A word whose lowest `count` bits are set; all of them from 64 up.
#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The part of the bit range `start..end` that lies in word `index`.
#[inline(always)]
pub fn range_in_word(start: usize, end: usize, index: usize) -> u64 {
    low_bits(end.saturating_sub(64 * index)) & !low_bits(start.saturating_sub(64 * index))
}

#[inline(always)]
pub fn has(words: &[u64], bit: usize) -> bool {
    words[bit / 64] >> (bit % 64) & 1 != 0
}

#[inline(always)]
pub fn insert(words: &mut [u64], bit: usize) {
    words[bit / 64] |= 1 << (bit % 64);
}

#[inline(always)]
pub fn remove(words: &mut [u64], bit: usize) {
    words[bit / 64] &= !(1 << (bit % 64));
}

/// Whether at most one bit is set.
#[inline(always)]
pub fn is_single(word: u64) -> bool {
    word & word.wrapping_sub(1) == 0
}
