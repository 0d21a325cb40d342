//! The propagators' scratch space. Backtracking leaves it alone, but each query starts from its contents at the
//! root, so that no query influences the next.

use std::ops::Range;

#[derive(Clone)]
pub struct Scratch {
    words: Vec<u64>,
    /// For each propagator, whether it needs no saving before its next run.
    is_saved: Vec<bool>,
    saved_ranges: Vec<(usize, Range<usize>)>,
    saved_words: Vec<u64>,
}

impl Scratch {
    pub fn new(word_count: usize, propagator_count: usize) -> Self {
        let (words, is_saved) = (vec![0; word_count], vec![true; propagator_count]);
        Self { words, is_saved, saved_ranges: Vec::new(), saved_words: Vec::new() }
    }

    /// Makes the present contents those that [`restore`](Self::restore) returns to.
    pub fn mark_root(&mut self) {
        self.is_saved.fill(false);
    }

    #[inline(always)]
    pub fn borrow(&mut self, propagator: usize, range: Range<usize>) -> &mut [u64] {
        if range.start < range.end && !self.is_saved[propagator] {
            self.save(propagator, range.clone());
        }
        &mut self.words[range]
    }

    #[cold]
    fn save(&mut self, propagator: usize, range: Range<usize>) {
        self.is_saved[propagator] = true;
        self.saved_words.extend_from_slice(&self.words[range.clone()]);
        self.saved_ranges.push((propagator, range));
    }

    pub fn restore(&mut self) {
        while let Some((propagator, range)) = self.saved_ranges.pop() {
            let start = self.saved_words.len() - range.len();
            self.words[range].copy_from_slice(&self.saved_words[start..]);
            self.saved_words.truncate(start);
            self.is_saved[propagator] = false;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_writes_after_the_root_are_undone() {
        let mut scratch = super::Scratch::new(3, 2);
        scratch.borrow(0, 0..2)[1] = 7;
        scratch.mark_root();
        scratch.borrow(1, 2..3)[0] = 1;
        (0..2).for_each(|_| scratch.borrow(0, 0..2)[1] += 1);
        scratch.restore();
        assert_eq!(scratch.words, [0, 7, 0]);
    }
}
