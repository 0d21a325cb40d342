//! The result equals the entry that a selector picks. Domain consistent if no variable is there twice.
//!
//! ```text
//! scope:    entries ... | selector | result
//! scratch:  where the last search for the result's values ended | those not found yet ...
//! ```

mod bounds;
mod entry;
mod summary;

pub use bounds::ElementBounds;

use crate::ir::Translation;
use crate::propagator::{Filter, Schedule, Summary, View, WipeOut};
use crate::util::bits::{Ones, is_single, low_bits};

/// Listing a change costs more than looking at an entry, so up to this many are all looked at in each run.
const MAX_SCANNED: usize = 256;

pub struct Element {
    /// For each entry. There is at least one.
    pub translations: Vec<Translation>,
    /// The selector's indices from this one up pick the entries in turn. A unary part removes its others.
    pub first_key: usize,
    pub result_size: usize,
    /// Whether the selector and the result have at most 64 values each.
    pub is_narrow: bool,
}

impl Element {
    fn selector(&self) -> usize {
        self.translations.len()
    }

    fn result(&self) -> usize {
        self.translations.len() + 1
    }

    #[inline(always)]
    fn entry_with(&self, key: usize) -> Option<usize> {
        Some(key.wrapping_sub(self.first_key)).filter(|&position| position < self.translations.len())
    }

    /// One pass over the entries that can be picked prunes both the selector and the result.
    #[inline(always)]
    fn prune_narrow(&self, view: &mut View) -> Result<(), WipeOut> {
        let (candidates, mut keys, mut values) = (view.bits_at(self.result()), 0, 0);
        for position in Ones(view.bits_at(self.selector()) >> self.first_key & low_bits(self.selector())) {
            let held = self.translations[position].held(view, position, 0, candidates);
            (keys, values) = (keys | u64::from(held != 0) << position, values | held);
        }
        view.keep_bits_at(self.selector(), keys << self.first_key)?;
        view.keep_bits_at(self.result(), values)?;
        if is_single(keys) { self.confine_to_result(view, keys.trailing_zeros() as usize) } else { Ok(()) }
    }

    #[inline(always)]
    fn meets_result(&self, view: &View, position: usize) -> bool {
        let (translation, result) = (&self.translations[position], self.result());
        (translation.overlap(view, position, view.words_at(result)))
            .any(|word| translation.held(view, position, word, view.word_at(result, word)) != 0)
    }

    /// Drops the keys of the entries that cannot equal the result, and says whether the changes matter at all.
    fn prune_selector(&self, view: &mut View) -> Result<bool, WipeOut> {
        if view.changed().any(|position| position == self.result()) {
            let (value, words) = (view.first_at(self.result()), view.words_at(self.result()).len());
            let is_only_value = view.fixed_at(self.result()).is_some();
            for word in view.words_at(self.selector()) {
                view.spend(8 * words)?;
                let mut kept = 0;
                for bit in Ones(view.word_at(self.selector(), word)) {
                    let Some(at) = self.entry_with(64 * word + bit) else { continue };
                    // One value of the result is quick to look up, and usually settles it.
                    let fits = self.translations[at].holds(view, at, value)
                        || (!is_only_value && self.meets_result(view, at));
                    kept |= u64::from(fits) << bit;
                }
                view.keep_words_at(self.selector(), word..word + 1, |_| kept)?;
            }
            return Ok(true);
        }
        let mut matters = false;
        for position in view.changed() {
            let is_pickable =
                position < self.selector() && view.contains_at(self.selector(), self.first_key + position);
            matters |= is_pickable || position == self.selector();
            view.spend(view.words_at(self.result()).len())?;
            if is_pickable && !self.meets_result(view, position) {
                view.remove_at(self.selector(), self.first_key + position)?;
            }
        }
        Ok(matters)
    }

    /// For the entry that is picked.
    fn confine_to_result(&self, view: &mut View, position: usize) -> Result<(), WipeOut> {
        let (translation, result) = (&self.translations[position], self.result());
        for word in view.words_at(position) {
            let fits = |&bit: &usize| {
                translation.as_result(64 * word + bit).is_some_and(|it| view.contains_at(result, it))
            };
            let kept = match translation {
                Translation::Shifted(shift) => entry::bits_from(view, result, 64 * word as isize + shift),
                _ => Ones(view.word_at(position, word)).filter(fits).fold(0, |kept, bit| kept | 1 << bit),
            };
            view.keep_words_at(position, word..word + 1, |_| kept)?;
        }
        if view.fixed_at(result).is_some() {
            view.retire();
        }
        Ok(())
    }

    /// Removes the result's values that no entry which can be picked has.
    fn prune_result(&self, view: &mut View, scratch: &mut [u64]) -> Result<(), WipeOut> {
        let ((cursor, doubted), words) = (scratch.split_at_mut(1), view.words_at(self.result()));
        words.clone().for_each(|word| doubted[word] = view.word_at(self.result(), word));
        let mut doubted_words = doubted[words.clone()].iter().filter(|&&word| word != 0).count();
        // Going round from where the last search ended keeps a branch linear in the entries.
        let keys = view.words_at(self.selector());
        let start = (cursor[0] as usize).clamp(keys.start, keys.end);
        for key_word in (start..keys.end).chain(keys.start..start) {
            view.spend(8 * words.len())?;
            for bit in Ones(view.word_at(self.selector(), key_word)) {
                let Some(position) = self.entry_with(64 * key_word + bit) else { continue };
                let translation = &self.translations[position];
                for word in translation.overlap(view, position, words.clone()) {
                    let held = translation.held(view, position, word, doubted[word]);
                    doubted[word] ^= held;
                    doubted_words -= usize::from(held != 0 && doubted[word] == 0);
                }
                if doubted_words == 0 {
                    cursor[0] = key_word as u64;
                    return Ok(());
                }
            }
        }
        view.keep_words_at(self.result(), words, |word| !doubted[word])
    }
}

impl Filter for Element {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        if self.is_narrow {
            return self.prune_narrow(view);
        } else if !self.prune_selector(view)? {
            return Ok(());
        }
        if view.fixed_at(self.result()).is_none() {
            view.with_scratch(|view, scratch| self.prune_result(view, scratch))?;
        }
        match view.fixed_at(self.selector()) {
            Some(key) => self.confine_to_result(view, self.entry_with(key).ok_or(WipeOut)?),
            None => Ok(()),
        }
    }

    fn schedule(&self) -> Schedule {
        let schedule = Schedule::default().idempotent().exact();
        if self.translations.len() > MAX_SCANNED { schedule.listing_changes() } else { schedule }
    }

    fn scratch_words(&self) -> usize {
        1 + self.result_size.div_ceil(64)
    }

    fn summary(&self, order: &[usize], _: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(Box::new(summary::Lookup::new(self, order)?))
    }
}
