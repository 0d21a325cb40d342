//! An undoable set of positions in a propagator's memory, for passing over those that it is done with.
//!
//! ```text
//! memory:  a bit for each position ... | a bit for each of those words that is full ...
//! ```

use crate::propagator::View;
use crate::util::bits::Ones;

#[derive(Clone, Copy)]
pub struct Marks {
    /// Its first word of memory.
    start: usize,
    len: usize,
}

impl Marks {
    #[inline(always)]
    pub fn new(start: usize, len: usize) -> Self {
        Self { start, len }
    }

    #[inline(always)]
    fn words(self) -> usize {
        self.len.div_ceil(64)
    }

    /// The first word of memory after it.
    pub fn end(self) -> usize {
        self.start + self.words() + self.words().div_ceil(64)
    }

    /// The marks from position `64 * word` up.
    #[inline(always)]
    pub fn word(self, view: &View, word: usize) -> u64 {
        view.recall(self.start + word)
    }

    #[inline(always)]
    pub fn has(self, view: &View, position: usize) -> bool {
        self.word(view, position / 64) >> (position % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn add_word(self, view: &mut View, word: usize, more: u64) {
        let marks = self.word(view, word) | more;
        view.remember(self.start + word, marks);
        if marks == u64::MAX {
            let index = self.start + self.words() + word / 64;
            view.remember(index, view.recall(index) | 1 << (word % 64));
        }
    }

    #[inline(always)]
    pub fn add_if(self, view: &mut View, position: usize, is_marked: bool) {
        self.add_word(view, position / 64, u64::from(is_marked) << (position % 64));
    }

    /// The first position from `from` on that is not marked.
    #[inline(always)]
    pub fn next_unmarked(self, view: &View, mut from: usize) -> Option<usize> {
        while from < self.len {
            if let Some(ahead) = Ones(!self.word(view, from / 64) >> (from % 64)).next() {
                return Some(from + ahead).filter(|&position| position < self.len);
            }
            let word = from / 64;
            let full_ahead = view.recall(self.start + self.words() + word / 64) >> (word % 64) >> 1;
            from = 64 * (word + 1 + full_ahead.trailing_ones() as usize);
        }
        None
    }

    /// The positions from `from` on that are not marked.
    #[inline(always)]
    pub fn unmarked(self, view: &View, from: usize) -> impl Iterator<Item = usize> {
        let mut from = from;
        std::iter::from_fn(move || self.next_unmarked(view, from).inspect(|position| from = position + 1))
    }
}
