//! The integers that a filter computes in: 64 bits where those are enough, and otherwise 128.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::propagator::View;

pub trait Amount:
    Copy
    + Default
    + Ord
    + Send
    + Sync
    + 'static
    + Into<i128>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    const ZERO: Self;
    /// Below every number in use, even after any sum of them is added.
    const NEGATIVE_INFINITY: Self;

    /// For a number that fits.
    fn of(number: i128) -> Self;

    /// These two may use the word of memory after `word` too.
    fn recall(view: &View, word: usize) -> Self;

    fn remember(self, view: &mut View, word: usize);
}

impl Amount for i64 {
    const ZERO: Self = 0;
    const NEGATIVE_INFINITY: Self = Self::MIN / 2;

    #[inline(always)]
    fn of(number: i128) -> Self {
        number as Self
    }

    #[inline(always)]
    fn recall(view: &View, word: usize) -> Self {
        view.recall(word) as Self
    }

    #[inline(always)]
    fn remember(self, view: &mut View, word: usize) {
        view.remember(word, self as u64);
    }
}

impl Amount for i128 {
    const ZERO: Self = 0;
    const NEGATIVE_INFINITY: Self = Self::MIN / 2;

    fn of(number: i128) -> Self {
        number
    }

    fn recall(view: &View, word: usize) -> Self {
        from_words([view.recall(word), view.recall(word + 1)])
    }

    fn remember(self, view: &mut View, word: usize) {
        to_words(self).into_iter().zip(word..).for_each(|(half, word)| view.remember(word, half));
    }
}

pub fn to_words(number: i128) -> [u64; 2] {
    [number as u64, (number >> 64) as u64]
}

pub fn from_words([low, high]: [u64; 2]) -> i128 {
    i128::from(high as i64) << 64 | i128::from(low)
}
