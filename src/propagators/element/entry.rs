//! Reading an entry's domain in the indices of the result, whose declared values may be different ones.

use std::ops::Range;

use crate::ir::{Listing, Translation};
use crate::propagator::View;
use crate::util::bits::Ones;

impl Translation {
    /// Those of the result's `words` in which the entry at `position` may have a value.
    #[inline(always)]
    pub fn overlap(&self, view: &View, position: usize, words: Range<usize>) -> Range<usize> {
        let Self::Shifted(shift) = self else { return words };
        let own = view.words_at(position);
        let [start, end] = [own.start, own.end].map(|word| (64 * word).saturating_add_signed(*shift));
        words.start.max(start / 64)..words.end.min(end.div_ceil(64))
    }

    /// Whether the entry at `position` has the value with this index of the result.
    #[inline(always)]
    pub fn holds(&self, view: &View, position: usize, value: usize) -> bool {
        match self {
            Self::Shifted(shift) => view.contains_at(position, value.wrapping_add_signed(-shift)),
            Self::Listed(listing) => listing.held(view, position, value / 64, 1 << (value % 64)) != 0,
        }
    }

    /// Those of the values `candidates`, in one word of the result, that the entry at `position` has left.
    #[inline(always)]
    pub fn held(&self, view: &View, position: usize, word: usize, candidates: u64) -> u64 {
        match self {
            Self::Shifted(0) => view.word_at(position, word) & candidates,
            Self::Shifted(shift) => bits_from(view, position, 64 * word as isize - shift) & candidates,
            Self::Listed(listing) => listing.held(view, position, word, candidates),
        }
    }
}

impl Listing {
    fn held(&self, view: &View, position: usize, word: usize, candidates: u64) -> u64 {
        let mask = self.mask[word];
        if candidates & mask == 0 {
            return 0;
        }
        let shared = &self.shared[self.shared.partition_point(|it| (it.0 as usize) < 64 * word)..];
        Ones(candidates & mask).fold(0, |held, bit| {
            let (_, index) = shared[(mask & ((1 << bit) - 1)).count_ones() as usize];
            held | u64::from(view.contains_at(position, index as usize)) << bit
        })
    }
}

/// The 64 indices from `start` up, as a mask. Those outside the domain are zero.
#[inline(always)]
pub fn bits_from(view: &View, position: usize, start: isize) -> u64 {
    let word_at = |word: isize| u128::from(view.word_at(position, word as usize));
    ((word_at(start >> 6) | word_at((start >> 6) + 1) << 64) >> (start & 63)) as u64
}
