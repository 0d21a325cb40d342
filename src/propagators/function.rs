//! `derived = f(source)` for domains too large for a table of pairs. Memory is linear in the source.

use std::sync::Arc;

use crate::propagator::{Filter, Schedule, View, WipeOut};
use crate::util::bits::{BLOCK_BITS, Ones, insert};
use crate::util::csr::CsrLists;

const SOURCE: usize = 0;
const DERIVED: usize = 1;

pub struct Function {
    /// The derived index for each source index.
    image: Arc<[u32]>,
    derived_size: usize,
    /// For each derived index, its source values as `(word, mask)`. Only where the derived values are few.
    preimages: Option<CsrLists<(u32, u64)>>,
}

impl Function {
    pub fn new(image: Arc<[u32]>, derived_size: usize) -> Self {
        let preimages = (derived_size <= BLOCK_BITS).then(|| {
            let sources =
                CsrLists::group(derived_size, image.iter().map(|&derived| derived as usize).zip(0u32..));
            let mut preimages = CsrLists::default();
            for derived in 0..derived_size {
                for run in sources.get(derived).chunk_by(|a, b| a / 64 == b / 64) {
                    let mask = run.iter().fold(0, |mask, source| mask | 1 << (source % 64));
                    preimages.push(derived, (run[0] / 64, mask));
                }
            }
            preimages
        });
        Self { image, derived_size, preimages }
    }

    /// Works a word of source values at a time. Memory holds the derived values known to be gone, and
    /// scratch the place where each last had support.
    fn by_preimages(
        &self,
        preimages: &CsrLists<(u32, u64)>,
        view: &mut View,
        hints: &mut [u64],
    ) -> Result<(), WipeOut> {
        for word in 0..self.derived_size.div_ceil(64) {
            let left = view.word_at(DERIVED, word);
            for bit in Ones(!left & !view.recall(word)) {
                let sources = preimages.get(64 * word + bit);
                let live = view.words_at(SOURCE);
                let sources = &sources[sources.partition_point(|&(at, _)| (at as usize) < live.start)..];
                for &(at, mask) in sources.iter().take_while(|&&(at, _)| (at as usize) < live.end) {
                    view.keep_words_at(SOURCE, at as usize..at as usize + 1, |_| !mask)?;
                }
            }
        }
        let live = view.words_at(SOURCE);
        for word in 0..self.derived_size.div_ceil(64) {
            for derived in Ones(view.word_at(DERIVED, word)).map(|bit| 64 * word + bit) {
                let sources = preimages.get(derived);
                let supports =
                    |at: &usize| view.word_at(SOURCE, sources[*at].0 as usize) & sources[*at].1 != 0;
                if supports(&(hints[derived] as usize)) {
                    continue;
                }
                let place = |word: usize| sources.partition_point(|&(at, _)| (at as usize) < word);
                match (place(live.start)..place(live.end)).find(supports) {
                    Some(at) => hints[derived] = at as u64,
                    None => view.remove_at(DERIVED, derived)?,
                }
            }
            view.remember(word, !view.word_at(DERIVED, word));
        }
        Ok(())
    }

    /// Visits each source value that is left. `reached` is all zero before and after.
    fn by_values(&self, view: &mut View, reached: &mut [u64]) -> Result<(), WipeOut> {
        for word in view.words_at(SOURCE) {
            let has_image = |&bit: &usize| view.contains_at(DERIVED, self.image[64 * word + bit] as usize);
            let kept =
                Ones(view.word_at(SOURCE, word)).filter(has_image).fold(0, |kept, bit| kept | 1 << bit);
            view.keep_words_at(SOURCE, word..word + 1, |_| kept)?;
        }
        let (mut lowest, mut highest) = (usize::MAX, 0);
        for derived in view.indices_at(SOURCE).map(|source| self.image[source] as usize) {
            insert(reached, derived);
            (lowest, highest) = (lowest.min(derived), highest.max(derived));
        }
        view.keep_range_at(DERIVED, lowest..highest + 1)?;
        view.keep_words_at(DERIVED, 0..usize::MAX, |word| std::mem::take(&mut reached[word]))
    }
}

impl Filter for Function {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        if let Some(source) = view.fixed_at(SOURCE) {
            return view.assign_at(DERIVED, self.image[source] as usize);
        }
        view.with_scratch(|view, scratch| match &self.preimages {
            Some(preimages) => self.by_preimages(preimages, view, scratch),
            None => self.by_values(view, scratch),
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent().exact()
    }

    fn memory_words(&self) -> usize {
        if self.preimages.is_some() { self.derived_size.div_ceil(64) } else { 0 }
    }

    fn scratch_words(&self) -> usize {
        if self.preimages.is_some() { self.derived_size } else { self.derived_size.div_ceil(64) }
    }
}
