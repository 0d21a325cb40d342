//! The primitive operations on a vector, as SIMD instructions.
//!
//! Everything here must be inlined into a function compiled for the instruction set, so there are no closures.

use fearless_simd::{Simd, f32x16, i32x16, prelude::*, u32x16, u64x8};

use super::lanes::Lanes;
use super::rank::Ranking;
use crate::util::bits::Block;
use crate::util::lane::Lane;
pub use crate::util::lane::Vector;

impl<S: Simd, L: Lane> Lanes<S, L> {
    #[inline(always)]
    pub fn load(self, block: &Block) -> Vector<S, L> {
        L::load(self.simd, block)
    }

    #[inline(always)]
    pub fn block(self, vector: Vector<S, L>) -> Block {
        L::block::<S>(vector)
    }

    #[inline(always)]
    pub fn zero(self) -> Vector<S, L> {
        self.splat(L::from(false))
    }

    #[inline(always)]
    pub fn splat(self, value: L) -> Vector<S, L> {
        Vector::<S, L>::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn read(self, blocks: &[Block], lane: usize) -> L {
        bytemuck::cast_slice(blocks)[lane]
    }

    /// `bits` in word `word`, counted from the start of this block, and zero elsewhere.
    #[inline(always)]
    pub fn in_word(self, word: u64, bits: u64) -> Vector<S, L> {
        let numbers = u64x8::load_array(self.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        numbers.simd_eq(word).select(u64x8::splat(self.simd, bits), u64x8::splat(self.simd, 0)).bitcast()
    }

    #[inline(always)]
    pub fn differing(self, a: Vector<S, L>, b: Vector<S, L>) -> u64 {
        a.simd_ne(b).to_bitmask()
    }

    /// The lanes with no bit.
    #[inline(always)]
    pub fn empty(self, domains: Vector<S, L>) -> u64 {
        domains.simd_eq(self.zero()).to_bitmask()
    }

    /// The lanes with no more bits than their limit.
    #[inline(always)]
    pub fn within_size(self, domains: Vector<S, L>, limits: Vector<S, L>) -> u64 {
        domains.count_ones().simd_le(limits).to_bitmask()
    }

    /// The lanes with fewer bits than their limit.
    #[inline(always)]
    pub fn below_size(self, domains: Vector<S, L>, limits: Vector<S, L>) -> u64 {
        domains.count_ones().simd_lt(limits).to_bitmask()
    }

    /// Each lane without its lowest bit.
    #[inline(always)]
    pub fn without_lowest(self, domains: Vector<S, L>) -> Vector<S, L> {
        domains & (domains - self.splat(L::from(true)))
    }

    /// In each lane, `if_zero` where `test` is zero and otherwise `other`.
    #[inline(always)]
    pub fn select(self, test: Vector<S, L>, if_zero: Vector<S, L>, other: Vector<S, L>) -> Vector<S, L> {
        test.simd_eq(self.zero()).select(if_zero, other)
    }

    /// [`MinKey`] before any block.
    #[inline(always)]
    pub fn start_min_key(self) -> MinKey<S> {
        MinKey(u32x16::splat(self.simd, Ranking::NONE))
    }

    /// Takes in the keys of the open lanes of a block, other than those in the mask `skipped`.
    #[inline(always)]
    pub fn lower_min_key(self, min: &mut MinKey<S>, block: &Block, skipped: Option<u64>, entries: &[u32]) {
        let (simd, mut domains) = (self.simd, self.load(block));
        if let Some(skipped) = skipped {
            let skipped = <<L::Vector<S> as SimdBase<S>>::Mask>::from_bitmask(simd, skipped);
            domains = skipped.select(self.zero(), domains);
        }
        let (sizes, none) = (domains.count_ones(), u32x16::splat(simd, Ranking::NONE));
        for start in (0..L::COUNT).step_by(16) {
            let (mut some_sizes, mut some_entries) = ([0; 16], [0; 16]);
            for index in 0..L::COUNT.min(16) {
                (some_sizes[index], some_entries[index]) =
                    (sizes.as_slice()[start + index].into() as i32, entries[start + index]);
            }
            let sizes = i32x16::load_array(simd, some_sizes);
            // The same as in `Ranking::key`, since so small a number has no low bits as a float.
            let logs = sizes.to_float::<f32x16<S>>().bitcast::<u32x16<S>>() >> 2;
            min.0 = min.0.min(sizes.simd_gt(1).select(logs + u32x16::load_array(simd, some_entries), none));
        }
    }
}

/// The minimum of some keys of a [`Ranking`].
pub struct MinKey<S: Simd>(u32x16<S>);

impl<S: Simd> MinKey<S> {
    #[inline(always)]
    pub fn finish(self) -> u32 {
        self.0.reduce_min()
    }
}
