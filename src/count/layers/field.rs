//! One part of a state: its place in the key, and what each number there stands for.

use crate::count::reader::Reader;
use crate::count::scheduler::bytes_of;
use crate::util::bits::low_bits;

/// Keys of up to this many words are searched from the start for a gap.
const SEARCHED_WORDS: usize = 4;

/// A run of bits within one word of a key. A field with one content needs none.
#[derive(Clone, Copy, Default)]
pub struct BitField {
    pub word: usize,
    pub shift: u32,
    /// The run, where it lies in its word.
    pub mask: u64,
}

impl BitField {
    /// Claims the first gap that is wide enough. `from` is the word of the previous claim, which keeps a step
    /// that positions very many fields from being quadratic.
    pub fn claim(used: &mut Vec<u64>, bits: usize, from: usize) -> Self {
        if bits == 0 {
            return Self::default();
        }
        let gap_in = |word: usize| {
            let starts = (0..bits).fold(u64::MAX, |starts, bit| starts & !used[word] >> bit);
            (starts != 0).then(|| (word, starts.trailing_zeros()))
        };
        let first = if used.len() <= SEARCHED_WORDS { 0 } else { from };
        let (word, shift) = (first..used.len()).find_map(gap_in).unwrap_or((used.len(), 0));
        used.resize(used.len().max(word + 1), 0);
        let mask = low_bits(bits) << shift;
        used[word] |= mask;
        Self { word, shift, mask }
    }

    #[inline(always)]
    pub fn read(self, key: &[u64]) -> usize {
        ((key[self.word] & self.mask) >> self.shift) as usize
    }
}

#[derive(Default)]
pub struct Field<'a> {
    pub place: BitField,
    /// End to end: domains as words of bits, or states of the reader.
    pub contents: Vec<u64>,
    /// The length of each content, and how many there are.
    pub words: usize,
    pub len: usize,
    /// Whether its content is in the key, from the word of `place` on, and not in `contents`.
    pub is_inline: bool,
    /// The automaton, in the field of a constraint.
    pub reader: Option<Reader<'a>>,
}

impl Field<'_> {
    #[inline(always)]
    pub fn content(&self, number: usize) -> &[u64] {
        &self.contents[number * self.words..][..self.words]
    }

    /// The words of a key that it has bits in.
    pub fn list_words(&self) -> std::ops::Range<usize> {
        let count = if self.is_inline { self.words } else { usize::from(self.place.mask != 0) };
        self.place.word..self.place.word + count
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.contents)
    }
}
