//! The revision of one arc, which is the step of AC-3 (Mackworth), on support masks.

use std::sync::Arc;

use crate::ir::{End, Relation, Supports};
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};
use crate::store::{Atom, Slot, Storage, Store};
use crate::util::bits::Ones;

impl Supports {
    /// The union and the intersection of the rows of `sources`, which is not empty. Each row must be one word.
    #[inline(always)]
    pub fn combine_rows(&self, sources: u64) -> (u64, u64) {
        let rows = self.words();
        if self.is_ordering() {
            let (first, last) =
                (rows[sources.trailing_zeros() as usize], rows[(sources | 1).ilog2() as usize]);
            return (first | last, first & last);
        }
        Ones(sources).fold((0, u64::MAX), |(some, all), source| (some | rows[source], all & rows[source]))
    }

    /// Removes the values of `target` that no value of `source` supports. Returns whether there were any.
    #[inline(always)]
    pub fn revise(&self, store: &mut Store, source: Slot, target: Slot) -> Result<bool, WipeOut> {
        if let Some(end) = self.widest {
            let row = self.row(match end {
                End::First => store.min(source),
                End::Last => store.max(source),
            } as usize);
            return match target.storage() {
                Storage::OneWord => store.narrow_bits(target, row[0]),
                Storage::TwoWords => {
                    store.narrow_double_word(target, u128::from(row[0]) | u128::from(row[1]) << 64)
                }
                _ => store.narrow_words(target, 0..row.len(), |_, word| row[word]),
            };
        }
        if !matches!(source.storage(), Storage::ManyWords)
            && store.size_up_to(source, self.wake_size as u64) > self.wake_size as u64
        {
            return Ok(false);
        }
        if target.is_one_word() && source.is_one_word() {
            let supported =
                store.bitset_indices(source).fold(0, |supported, value| supported | self.words()[value]);
            return store.narrow_bits(target, supported);
        }
        if target.is_one_word() {
            let mut unsupported = store.bits(target);
            let all_supported = store.indices(source).any(|value| {
                unsupported &= !self.words()[value];
                unsupported == 0
            });
            return if all_supported { Ok(false) } else { store.narrow_bits(target, !unsupported) };
        }
        if target.storage() == Storage::TwoWords && !source.is_range() {
            let (rows, mut unsupported) = (self.words().as_chunks::<2>().0, store.double_word(target));
            let all_supported = store.bitset_indices(source).any(|value| {
                unsupported &= !(u128::from(rows[value][0]) | u128::from(rows[value][1]) << 64);
                unsupported == 0
            });
            return if all_supported { Ok(false) } else { store.narrow_double_word(target, !unsupported) };
        }
        self.revise_wide(store, source, target)
    }

    /// Takes the target a cache line at a time, and leaves each as soon as all of it has support.
    fn revise_wide(&self, store: &mut Store, source: Slot, target: Slot) -> Result<bool, WipeOut> {
        let (window, mut changed) = (store.window(target), false);
        for start in window.clone().step_by(8) {
            let chunk = start..window.end.min(start + 8);
            let mut unsupported = [0; 8];
            if target.is_range() {
                chunk.clone().for_each(|word| unsupported[word - start] = store.word(target, word));
            } else if let Some(words) = store.bitset_words(target)[start..].first_chunk() {
                unsupported = *words;
            } else {
                unsupported[..chunk.len()].copy_from_slice(&store.bitset_words(target)[start..]);
            }
            let all_supported = unsupported.iter().fold(0, |any, word| any | word) == 0
                || store.indices(source).any(|value| {
                    let mut left = 0;
                    for (unsupported, row) in unsupported.iter_mut().zip(&self.row(value)[chunk.clone()]) {
                        *unsupported &= !row;
                        left |= *unsupported;
                    }
                    left == 0
                });
            if !all_supported {
                changed |= store.narrow_words(target, chunk, |_, word| !unsupported[word - start])?;
            }
        }
        Ok(changed)
    }
}

/// With more supports than this, a fixed variable's value explains a removal.
const MAX_LISTED_SUPPORTS: u32 = 2;

/// A binary constraint outside the kernel.
pub struct BinaryFilter(pub Arc<Relation>);

impl Filter for BinaryFilter {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        for (side, supports) in self.0.supports.iter().enumerate() {
            let (source, target) = (view.slots[side], view.slots[1 - side]);
            view.note_position(1 - side);
            view.notifier.record(target, supports.revise(view.store, source, target))?;
        }
        Ok(())
    }

    /// A value goes when all its supports have gone.
    fn explain(&self, why: &mut Explanation) {
        let Some((side, Atom::NotEqual(index))) = why.conclusion() else { return why.require_scope() };
        if let Some(fixed) = why.fixed_at(1 - side) {
            let supports = self.0.supports[side].row(index as usize);
            if supports.iter().map(|word| word.count_ones()).sum::<u32>() > MAX_LISTED_SUPPORTS {
                return why.require_at(1 - side, Atom::Equal(fixed));
            }
        }
        for (&supports, word) in self.0.supports[side].row(index as usize).iter().zip(0..) {
            why.require_removed_at(1 - side, word, supports);
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent().exact()
    }
}
