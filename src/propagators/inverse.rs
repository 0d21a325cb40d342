//! Channelling between two permutations: `first[i] = j` exactly where `second[j] = i`.

use crate::ir::Operand;
use crate::propagator::{Filter, Schedule, View, WipeOut};
use crate::util::bits::{Ones, range_in_word};

/// Operand `i` is at position `i`. Memory has, for each, the values whose removal has been passed on.
pub struct Inverse(pub Vec<Operand>);

impl Inverse {
    fn word_count(&self) -> usize {
        (self.0.len() / 2).div_ceil(64)
    }
}

impl Filter for Inverse {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let size = self.0.len() / 2;
        for position in view.changed() {
            let (operand, word_count) = (self.0[position], self.word_count());
            let (own, others) = match position.checked_sub(size) {
                None => (position as i128, &self.0[size..]),
                Some(own) => (own as i128, &self.0[..size]),
            };
            view.spend(8 * word_count)?;
            operand.raise(view, 0, |_| {})?;
            operand.lower(view, size as i128 - 1, |_| {})?;
            for word in 0..word_count {
                let removed = !operand.word(view, word) & range_in_word(0, size, word);
                let known = view.recall(position * word_count + word);
                view.remember(position * word_count + word, removed);
                for value in Ones(removed & !known).map(|bit| 64 * word + bit) {
                    others[value].remove(view, own, |why| why.require_not_equal(operand, value as i128))?;
                }
            }
            if let Some(value) = operand.fixed(view) {
                let other = others[value as usize];
                other.apply(view, other.equal_to(own), |why| why.require_equal(operand, value))?;
            }
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().listing_changes()
    }

    fn memory_words(&self) -> usize {
        self.0.len() * self.word_count()
    }
}
