//! Reading and narrowing one domain, in either representation. The cases of one and two words are tested first.
//!
//! A narrowing method returns whether it removed a value, or [`WipeOut`] if it would remove them all.

use std::ops::Range;

use super::layout::Storage;
use super::ranges::Ranges;
use super::{Atom, Slot, Store, Undo};
use crate::util::bits::{BLOCK_WORDS, Ones, is_single, words, words_mut};

/// A variable has no value left, so there is no solution from here. Pass it on with `?`.
#[doc(alias = "inconsistency")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WipeOut;

/// The value indices left in a domain, in ascending order.
#[derive(Clone, Debug)]
pub struct Indices<'a> {
    bitset: BitsetIndices<'a>,
    /// For a range, which is read a word at a time.
    range: Option<(&'a Ranges, Slot)>,
}

impl Iterator for Indices<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        loop {
            if let Some(index) = self.bitset.next() {
                return Some(index);
            }
            let (ranges, slot) = self.range?;
            self.bitset.start =
                self.bitset.start.checked_add(64).filter(|&it| it as u64 <= ranges.max(slot))?;
            self.bitset.bits = Ones(ranges.word(slot, self.bitset.start as u64 / 64));
        }
    }
}

/// [`Indices`] of a bitset. It makes no call, so a vector loop over it keeps its registers.
#[derive(Clone, Debug)]
pub struct BitsetIndices<'a> {
    bits: Ones,
    /// The index of bit 0.
    start: usize,
    rest: &'a [u64],
}

impl Iterator for BitsetIndices<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        loop {
            if let Some(bit) = self.bits.next() {
                return Some(self.start + bit);
            }
            self.bits = Ones(*self.rest.split_off_first()?);
            self.start += 64;
        }
    }
}

impl Store {
    #[inline(always)]
    pub fn ranges(&self) -> &Ranges {
        &self.ranges
    }

    #[inline(always)]
    pub fn ranges_mut(&mut self) -> &mut Ranges {
        &mut self.ranges
    }

    /// The words outside which a domain has no value.
    #[inline(always)]
    pub fn window(&self, slot: Slot) -> Range<usize> {
        if slot.is_range() {
            (self.ranges.min(slot) / 64) as usize..(self.ranges.max(slot) / 64) as usize + 1
        } else {
            0..slot.word_count()
        }
    }

    /// The words of a bitset of more than 64 values.
    #[inline(always)]
    pub fn bitset_words(&self, slot: Slot) -> &[u64] {
        &words(&self.current)[slot.first_word()..][..slot.word_count()]
    }

    /// The whole of a bitset of one word.
    #[inline(always)]
    pub fn bits(&self, slot: Slot) -> u64 {
        words(&self.current)[slot.first_word()] >> slot.shift() & slot.mask()
    }

    /// The whole of a bitset of one or two words.
    #[inline(always)]
    pub fn double_word(&self, slot: Slot) -> u128 {
        let high = if slot.is_one_word() { 0 } else { words(&self.current)[slot.first_word() + 1] };
        u128::from(self.bits(slot)) | u128::from(high) << 64
    }

    /// The indices from `64 * word` up; zero past the end.
    #[inline(always)]
    pub fn word(&self, slot: Slot, word: usize) -> u64 {
        self.wide_word(slot, word as u64)
    }

    /// [`word`](Self::word) for a domain of any width on any target.
    #[inline(always)]
    pub fn wide_word(&self, slot: Slot, word: u64) -> u64 {
        if slot.is_range() {
            self.ranges.word(slot, word)
        } else if word < slot.word_count() as u64 {
            words(&self.current)[slot.first_word() + word as usize] >> slot.shift() & slot.mask()
        } else {
            0
        }
    }

    #[inline(always)]
    pub fn contains(&self, slot: Slot, index: u64) -> bool {
        if slot.is_one_word() {
            return index < 64 && self.bits(slot) >> index & 1 != 0;
        }
        self.contains_in_words(slot, index)
    }

    #[inline(never)]
    fn contains_in_words(&self, slot: Slot, index: u64) -> bool {
        if slot.is_range() {
            return self.ranges.contains(slot, index);
        }
        index < slot.size().into() && self.word(slot, index as usize / 64) >> (index % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn indices(&self, slot: Slot) -> Indices<'_> {
        if !slot.is_range() {
            return Indices { bitset: self.bitset_indices(slot), range: None };
        }
        let word = self.ranges.min(slot) / 64;
        let bitset =
            BitsetIndices { bits: Ones(self.ranges.word(slot, word)), start: 64 * word as usize, rest: &[] };
        Indices { bitset, range: Some((&self.ranges, slot)) }
    }

    #[inline(always)]
    pub fn bitset_indices(&self, slot: Slot) -> BitsetIndices<'_> {
        let rest = if slot.is_one_word() { &[] } else { &self.bitset_words(slot)[1..] };
        BitsetIndices { bits: Ones(self.bits(slot)), start: 0, rest }
    }

    /// [`indices`](Self::indices) for a domain of any width on any target.
    pub fn wide_indices(&self, slot: Slot) -> impl Iterator<Item = u64> + Clone {
        let list = move |word| Ones(self.wide_word(slot, word)).map(move |bit| 64 * word + bit as u64);
        (self.min(slot) / 64..=self.max(slot) / 64).flat_map(list)
    }

    #[inline(always)]
    pub fn size(&self, slot: Slot) -> u64 {
        self.size_up_to(slot, u64::MAX)
    }

    /// The number of values if it is at most `limit`, and otherwise some number above `limit`.
    #[inline(always)]
    pub fn size_up_to(&self, slot: Slot, limit: u64) -> u64 {
        match slot.storage() {
            Storage::OneWord => self.bits(slot).count_ones().into(),
            Storage::TwoWords => self.double_word(slot).count_ones().into(),
            Storage::ManyWords => self.bitset_words(slot).iter().map(|it| u64::from(it.count_ones())).sum(),
            _ => self.ranges.size_up_to(slot, limit),
        }
    }

    /// The index with `rank` others below it, which must be fewer than the size.
    pub fn find_nth(&self, slot: Slot, mut rank: u64) -> u64 {
        let (min, max) = (self.min(slot), self.max(slot));
        for word in self.ranges.words_with_holes(slot, min / 64..=max / 64) {
            let holes = !self.wide_word(slot, word) & Atom::AtLeast(min).mask(word);
            for hole in Ones(holes).map(|bit| 64 * word + bit as u64) {
                if hole > min + rank {
                    return min + rank;
                }
                rank += 1;
            }
        }
        min + rank
    }

    /// The lowest index left.
    #[inline(always)]
    pub fn min(&self, slot: Slot) -> u64 {
        if slot.is_one_word() {
            u64::from(self.bits(slot).trailing_zeros() % 64)
        } else if slot.is_range() {
            self.ranges.min(slot)
        } else {
            self.min_in_words(slot)
        }
    }

    fn min_in_words(&self, slot: Slot) -> u64 {
        let words = self.bitset_words(slot);
        let first = words.iter().position(|&word| word != 0);
        first.map_or(0, |word| 64 * word as u64 + u64::from(words[word].trailing_zeros()))
    }

    /// The highest index left.
    #[inline(always)]
    pub fn max(&self, slot: Slot) -> u64 {
        if slot.is_one_word() {
            (self.bits(slot) | 1).ilog2().into()
        } else if slot.is_range() {
            self.ranges.max(slot)
        } else {
            self.max_in_words(slot)
        }
    }

    fn max_in_words(&self, slot: Slot) -> u64 {
        let words = self.bitset_words(slot);
        let last = words.iter().rposition(|&word| word != 0);
        last.map_or(0, |word| 64 * word as u64 + u64::from(words[word].ilog2()))
    }

    /// The lowest and the highest index left.
    #[inline(always)]
    pub fn bounds(&self, slot: Slot) -> (u64, u64) {
        if slot.is_range() { self.ranges.bounds(slot) } else { (self.min(slot), self.max(slot)) }
    }

    /// The one index left, if there is just one.
    #[inline(always)]
    pub fn fixed(&self, slot: Slot) -> Option<u64> {
        if slot.is_one_word() {
            let bits = self.bits(slot);
            return is_single(bits).then(|| u64::from(bits.trailing_zeros() % 64));
        }
        let min = self.min(slot);
        (min == self.max(slot)).then_some(min)
    }

    /// Whether every value left satisfies the atom.
    #[inline(always)]
    pub fn entails(&self, slot: Slot, atom: Atom) -> bool {
        match atom {
            Atom::Equal(index) => self.fixed(slot) == Some(index),
            Atom::NotEqual(index) => !self.contains(slot, index),
            Atom::AtLeast(index) => self.min(slot) >= index,
            Atom::AtMost(index) => self.max(slot) <= index,
        }
    }

    /// Keeps the values of a bitset of one word that are in `keep`.
    #[inline(always)]
    pub fn narrow_bits(&mut self, slot: Slot, keep: u64) -> Result<bool, WipeOut> {
        let old = self.bits(slot);
        if old & keep == 0 {
            return Err(WipeOut);
        }
        // Whether anything is dropped is unpredictable, so it is not branched on.
        self.clear_bits(slot.first_word(), (old & !keep) << slot.shift());
        Ok(old & !keep != 0)
    }

    /// Keeps the values of a bitset of one or two words that are in `keep`.
    #[inline(always)]
    pub fn narrow_double_word(&mut self, slot: Slot, keep: u128) -> Result<bool, WipeOut> {
        let old = self.double_word(slot);
        let dropped = old & !keep;
        if dropped == old {
            return Err(WipeOut);
        }
        self.clear_bits(slot.first_word(), (dropped as u64) << slot.shift());
        if !slot.is_one_word() {
            self.clear_bits(slot.first_word() + 1, (dropped >> 64) as u64);
        }
        Ok(dropped != 0)
    }

    /// Of the values in each of `word_range` that has any, keeps those in `keep(store, word)`.
    #[inline(always)]
    pub fn narrow_words(
        &mut self,
        slot: Slot,
        word_range: Range<usize>,
        mut keep: impl FnMut(&Self, usize) -> u64,
    ) -> Result<bool, WipeOut> {
        let (window, mut changed) = (self.window(slot), false);
        if matches!(slot.storage(), Storage::TwoWords | Storage::ManyWords) {
            let mut has_values = false;
            for word in word_range.start..word_range.end.min(window.end) {
                let old = words(&self.current)[slot.first_word() + word];
                let kept = if old == 0 { 0 } else { old & keep(self, word) };
                self.clear_bits(slot.first_word() + word, old & !kept);
                (changed, has_values) = (changed | (kept != old), has_values | (kept != 0));
            }
            return if has_values || self.bitset_words(slot).iter().any(|&it| it != 0) {
                Ok(changed)
            } else {
                Err(WipeOut)
            };
        }
        for word in word_range.start.max(window.start)..word_range.end.min(window.end) {
            let old = self.word(slot, word);
            let kept = if old == 0 { 0 } else { old & keep(self, word) };
            changed |= kept != old && self.narrow_word(slot, word as u64, kept)?;
        }
        Ok(changed)
    }

    /// Of the indices from `64 * word` up, keeps those in `keep`.
    pub fn narrow_word(&mut self, slot: Slot, word: u64, keep: u64) -> Result<bool, WipeOut> {
        if slot.is_range() {
            return self.ranges.narrow_word(slot, word, keep);
        }
        let (old, word) = (self.wide_word(slot, word), word as usize);
        if old & !keep == 0 {
            return Ok(false);
        } else if old & keep == 0
            && (0..slot.word_count()).all(|other| other == word || self.word(slot, other) == 0)
        {
            return Err(WipeOut);
        }
        self.clear_bits(slot.first_word() + word, (old & !keep) << slot.shift());
        Ok(true)
    }

    /// Keeps the indices for which `keep` is true.
    #[inline]
    pub fn retain(&mut self, slot: Slot, mut keep: impl FnMut(usize) -> bool) -> Result<bool, WipeOut> {
        self.narrow_words(slot, 0..usize::MAX, |store, word| {
            Ones(store.word(slot, word)).fold(0, |kept, bit| kept | u64::from(keep(64 * word + bit)) << bit)
        })
    }

    /// Keeps the values that satisfy the atom.
    #[inline(always)]
    pub fn apply(&mut self, slot: Slot, atom: Atom) -> Result<bool, WipeOut> {
        if slot.is_one_word() {
            self.narrow_bits(slot, atom.mask(0))
        } else {
            self.apply_to_words(slot, atom)
        }
    }

    #[inline(never)]
    fn apply_to_words(&mut self, slot: Slot, atom: Atom) -> Result<bool, WipeOut> {
        match (slot.storage(), atom) {
            (Storage::TwoWords, _) => {
                self.narrow_double_word(slot, u128::from(atom.mask(0)) | u128::from(atom.mask(1)) << 64)
            }
            (Storage::ManyWords, Atom::NotEqual(index)) => {
                self.narrow_word(slot, index / 64, !(1 << (index % 64)))
            }
            (Storage::ManyWords, _) => {
                let words = match atom {
                    Atom::AtLeast(index) => 0..index.min(slot.size().into()) as usize / 64 + 1,
                    Atom::AtMost(index) => index.min(slot.size().into()) as usize / 64..usize::MAX,
                    _ => 0..usize::MAX,
                };
                self.narrow_words(slot, words, |_, word| atom.mask(word as u64))
            }
            _ => self.ranges.apply(slot, atom),
        }
    }

    #[inline(always)]
    fn clear_bits(&mut self, word: usize, bits: u64) {
        words_mut(&mut self.current)[word] &= !bits;
        if self.undo == Undo::Trail {
            self.uncommitted.push_if(bits != 0, word / BLOCK_WORDS);
        }
    }
}
