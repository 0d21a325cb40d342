//! A copy of one domain, in memory proportional to its holes.

use smallvec::SmallVec;

use super::{Atom, Slot, Store, WipeOut};
use crate::util::bits::Ones;

/// Invariant: both bounds are in the domain, and `holes` has only bits between them, so equal sets are equal values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DomainSnapshot {
    min: u64,
    max: u64,
    /// Each word that has holes, in ascending order, with the mask of its holes.
    holes: SmallVec<[(u64, u64); 1]>,
}

impl DomainSnapshot {
    pub const EMPTY: Self = Self { min: 1, max: 0, holes: SmallVec::new_const() };

    pub fn bounds(&self) -> Option<(u64, u64)> {
        (self.min <= self.max).then_some((self.min, self.max))
    }

    pub fn size(&self) -> u64 {
        self.holes
            .iter()
            .fold(self.max + 1 - self.min, |size, (_, holes)| size - u64::from(holes.count_ones()))
    }

    fn word(&self, word: u64) -> u64 {
        let holes = self.holes.binary_search_by_key(&word, |it| it.0).map_or(0, |rank| self.holes[rank].1);
        Atom::AtLeast(self.min).mask(word) & Atom::AtMost(self.max).mask(word) & !holes
    }

    pub fn contains(&self, index: u64) -> bool {
        self.word(index / 64) >> (index % 64) & 1 != 0
    }

    /// The indices that it has and `subset` does not, in ascending order.
    pub fn difference<'a>(&'a self, subset: &'a Self) -> impl DoubleEndedIterator<Item = u64> + Clone + 'a {
        let (first, last) = (self.min / 64, self.max / 64);
        let (low, high) = subset.bounds().map_or((last, last), |(min, max)| (min / 64, max / 64));
        let inner = subset.holes.iter().map(|it| it.0).filter(move |&word| low < word && word < high);
        let words = (first..=low).chain(inner).chain(high.max(low + 1)..=last);
        words.flat_map(|word| {
            Ones(self.word(word) & !subset.word(word)).map(move |bit| 64 * word + bit as u64)
        })
    }

    pub fn indices(&self) -> impl DoubleEndedIterator<Item = u64> + Clone {
        static EMPTY: DomainSnapshot = DomainSnapshot::EMPTY;
        self.difference(&EMPTY)
    }
}

impl Store {
    pub fn snapshot(&self, slot: Slot) -> DomainSnapshot {
        let (min, max) = (self.min(slot), self.max(slot));
        let find_holes = |word| {
            (word, Atom::AtLeast(min).mask(word) & Atom::AtMost(max).mask(word) & !self.wide_word(slot, word))
        };
        let holes =
            self.ranges.words_with_holes(slot, min / 64..=max / 64).map(find_holes).filter(|it| it.1 != 0);
        DomainSnapshot { min, max, holes: holes.collect() }
    }

    /// Keeps the values that are in `kept`. Returns whether any was removed.
    pub fn restrict_to(&mut self, slot: Slot, kept: &DomainSnapshot) -> Result<bool, WipeOut> {
        let changed =
            self.apply(slot, Atom::AtLeast(kept.min))? | self.apply(slot, Atom::AtMost(kept.max))?;
        kept.holes
            .iter()
            .try_fold(changed, |changed, &(word, holes)| Ok(self.narrow_word(slot, word, !holes)? | changed))
    }
}
