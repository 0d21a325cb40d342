//! The operations of `simd.rs` on eight plain words, for a build with no optimisation. There, each SIMD intrinsic
//! is several nested calls, which are slow to compile and to run, and too large for a WebAssembly function.
//!
//! Invariant: every result is that of `simd.rs`, so a search takes the same path in both builds.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not, SubAssign};

use fearless_simd::Simd;

use super::lanes::Lanes;
use super::rank::Ranking;
use super::swar::Swar;
use crate::util::bits::{BLOCK_WORDS, Block, Ones};
use crate::util::lane::Lane;

#[derive(Clone, Copy)]
pub struct Vector<S, L>([u64; BLOCK_WORDS], PhantomData<(S, L)>);

/// A vector with a value for each word. It is unrolled, since an unoptimised loop costs more than its body.
macro_rules! map_words {
    ($word:ident => $value:expr) => { map_words!($word => $value; 0 1 2 3 4 5 6 7) };
    ($word:ident => $value:expr; $($index:literal)*) => {
        Vector([$({ let $word: usize = $index; $value }),*], PhantomData)
    };
}

/// The mask of the lanes that pass a test, which is run only on the words for which the condition holds.
macro_rules! test_lanes {
    ($word:ident if $condition:expr => $test:expr) => {{
        let (mut mask, mut $word) = (0, 0);
        while $word < BLOCK_WORDS {
            if $condition {
                mask |= Swar::<L>::gather($test) << ($word * Swar::<L>::LANES_PER_WORD);
            }
            $word += 1;
        }
        mask
    }};
}

macro_rules! bitwise_operator {
    ($trait:ident::$method:ident, $assign_trait:ident::$assign_method:ident, $operator:tt) => {
        impl<S, L> $trait for Vector<S, L> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                map_words!(word => self.0[word] $operator other.0[word])
            }
        }

        impl<S, L> $assign_trait for Vector<S, L> {
            fn $assign_method(&mut self, other: Self) {
                *self = map_words!(word => self.0[word] $operator other.0[word]);
            }
        }
    };
}

bitwise_operator!(BitAnd::bitand, BitAndAssign::bitand_assign, &);
bitwise_operator!(BitOr::bitor, BitOrAssign::bitor_assign, |);

impl<S, L> Not for Vector<S, L> {
    type Output = Self;

    fn not(self) -> Self {
        map_words!(word => !self.0[word])
    }
}

impl<S, L: Lane> SubAssign for Vector<S, L> {
    fn sub_assign(&mut self, other: Self) {
        *self = map_words!(word => Swar::<L>::subtract(self.0[word], other.0[word]));
    }
}

impl<S: Simd, L: Lane> Lanes<S, L> {
    #[inline(always)]
    pub fn load(self, block: &Block) -> Vector<S, L> {
        Vector(block.0, PhantomData)
    }

    #[inline(always)]
    pub fn block(self, vector: Vector<S, L>) -> Block {
        Block(vector.0)
    }

    #[inline(always)]
    pub fn zero(self) -> Vector<S, L> {
        const { Vector([0; BLOCK_WORDS], PhantomData) }
    }

    pub fn splat(self, value: L) -> Vector<S, L> {
        let word = value.into() * Swar::<L>::LOW;
        Vector([word, word, word, word, word, word, word, word], PhantomData)
    }

    pub fn read(self, blocks: &[Block], lane: usize) -> L {
        let word = blocks[lane / L::COUNT].0[lane % L::COUNT / Swar::<L>::LANES_PER_WORD];
        L::truncate(word >> (lane * L::BITS % 64))
    }

    pub fn in_word(self, index: u64, bits: u64) -> Vector<S, L> {
        map_words!(word => if word as u64 == index { bits } else { 0 })
    }

    pub fn differing(self, a: Vector<S, L>, b: Vector<S, L>) -> u64 {
        test_lanes!(word if a.0[word] != b.0[word] => Swar::<L>::test_nonzero(a.0[word] ^ b.0[word]))
    }

    pub fn empty(self, domains: Vector<S, L>) -> u64 {
        self.complement(self.differing(domains, self.zero()))
    }

    pub fn within_size(self, domains: Vector<S, L>, limits: Vector<S, L>) -> u64 {
        self.complement(test_lanes!(word if domains.0[word] != 0 => {
            Swar::<L>::test_less(limits.0[word], Swar::<L>::count_ones(domains.0[word]))
        }))
    }

    pub fn below_size(self, domains: Vector<S, L>, limits: Vector<S, L>) -> u64 {
        test_lanes!(word if limits.0[word] != 0 => {
            Swar::<L>::test_less(Swar::<L>::count_ones(domains.0[word]), limits.0[word])
        })
    }

    pub fn without_lowest(self, domains: Vector<S, L>) -> Vector<S, L> {
        map_words!(word => domains.0[word] & Swar::<L>::subtract(domains.0[word], Swar::<L>::LOW))
    }

    pub fn select(self, test: Vector<S, L>, if_zero: Vector<S, L>, other: Vector<S, L>) -> Vector<S, L> {
        let mask = map_words!(word => Swar::<L>::test_nonzero(test.0[word]) * Swar::<L>::LANE_MASK);
        other & mask | if_zero & !mask
    }

    pub fn start_min_key(self) -> MinKey {
        MinKey(Ranking::NONE)
    }

    pub fn lower_min_key(self, min: &mut MinKey, block: &Block, skipped: Option<u64>, entries: &[u32]) {
        for lane in Ones(self.open(self.load(block)) & !skipped.unwrap_or(0)) {
            let size = self.read(std::slice::from_ref(block), lane).into().count_ones();
            min.0 = min.0.min(Ranking::key(entries[lane], size.into()));
        }
    }

    fn complement(self, mask: u64) -> u64 {
        !mask & u64::MAX >> (64 - L::COUNT)
    }
}

pub struct MinKey(u32);

impl MinKey {
    pub fn finish(self) -> u32 {
        self.0
    }
}
