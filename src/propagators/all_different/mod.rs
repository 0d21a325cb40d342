//! All-different in four strengths: value propagation, hidden singles, Hall intervals and Régin's matching algorithm.
//!
//! The kernel does the work of the first two itself where the domains fit its lanes.

mod bounds;
mod hall;
mod hidden_singles;
mod summary;
mod value;

pub use bounds::{DistinctBounds, DistinctValues};
pub use hall::Hall;
pub use hidden_singles::HiddenSingles;
pub use value::AllDifferentValue;

use crate::ir::{Group, KeyMap};
use crate::propagator::{View, WipeOut};
use crate::util::bits::{Ones, insert, low_bits};

impl Group {
    /// A member's keys, where the group has at most 64.
    #[inline(always)]
    fn key_bits(&self, view: &View, position: usize) -> u64 {
        let bits = view.bits_at(position);
        if self.is_aligned {
            return bits;
        }
        match &self.key_maps[position] {
            KeyMap::Shifted(shift) => bits << shift,
            listed => Ones(bits).fold(0, |keys, index| keys | 1 << listed.key(index)),
        }
    }

    /// Writes a member's keys over `keys`.
    #[inline(always)]
    fn read_keys(&self, view: &View, position: usize, keys: &mut [u64]) {
        if let [only] = keys {
            *only = self.key_bits(view, position);
            return;
        }
        keys.fill(0);
        match &self.key_maps[position] {
            &KeyMap::Shifted(shift) if keys.len() == 2 => {
                let spread = view.double_word_at(position) << shift;
                keys.copy_from_slice(&[spread as u64, (spread >> 64) as u64]);
            }
            &KeyMap::Shifted(shift) => {
                for word in view.words_at(position) {
                    let spread = u128::from(view.word_at(position, word)) << (shift % 64);
                    let halves = [spread as u64, (spread >> 64) as u64];
                    keys[word + shift / 64..].iter_mut().zip(halves).for_each(|(keys, half)| *keys |= half);
                }
            }
            listed => view.indices_at(position).for_each(|index| insert(keys, listed.key(index))),
        }
    }

    /// Removes from a member the keys in word `word` of a set of keys.
    fn remove_keys(&self, view: &mut View, position: usize, word: usize, keys: u64) -> Result<(), WipeOut> {
        if self.is_aligned {
            return view.keep_words_at(position, word..word + 1, |_| !keys);
        }
        if self.fits_double_word {
            return view.keep_double_word_at(
                position,
                !(u128::from(keys) << (64 * word) >> self.key_maps[position].key(0)),
            );
        }
        Ones(keys)
            .try_for_each(|bit| view.remove_at(position, self.key_maps[position].index(64 * word + bit)))
    }

    fn all_keys(&self) -> u64 {
        low_bits(self.key_count)
    }
}
