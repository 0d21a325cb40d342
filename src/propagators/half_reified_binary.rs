//! A binary constraint that holds only if its guard does, as in "one of two tasks comes first". Its masks say
//! whether it can still hold and whether it must, so it needs no probe.

use super::binary::BinaryFilter;
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};
use crate::store::Atom;

const GUARD: usize = 2;

pub struct HalfReifiedBinary {
    pub inner: BinaryFilter,
    pub guard: Atom,
}

impl HalfReifiedBinary {
    /// Whether one index at position `side` goes with some of the other's values, and whether with all.
    #[inline(always)]
    fn fit(&self, view: &View, side: usize, index: usize) -> (bool, bool) {
        let row = self.inner.0.supports[side].row(index);
        view.words_at(1 - side).fold((false, true), |(some, all), word| {
            let others = view.word_at(1 - side, word);
            (some | (others & row[word] != 0), all & (others & !row[word] == 0))
        })
    }

    /// Whether the pair can hold and whether it must, where one or two rows tell.
    #[inline(always)]
    fn find_status(&self, view: &View) -> Option<(bool, bool)> {
        if self.inner.0.supports[0].is_ordering() {
            let (first, last) = (self.fit(view, 0, view.first_at(0)), self.fit(view, 0, view.last_at(0)));
            return Some((first.0 | last.0, first.1 & last.1));
        }
        (0..2).find_map(|side| Some(self.fit(view, side, view.fixed_at(side)?)))
    }

    /// Where all three variables are bitsets of one word.
    #[inline(always)]
    fn propagate_words(&self, view: &mut View, [first, second, guard]: [u64; 3]) -> Result<(), WipeOut> {
        let ([forward, back], enabling) = (&self.inner.0.supports, self.guard.mask(0));
        if guard & enabling == 0 {
            view.retire();
            return Ok(());
        }
        let (some, all) = forward.combine_rows(first);
        view.retired = second & some == 0 || second & !all == 0;
        if second & some == 0 {
            view.keep_bits_at(GUARD, !enabling)
        } else if guard & !enabling == 0 && !view.retired {
            view.keep_bits_at(1, some)?;
            view.keep_bits_at(0, back.combine_rows(second & some).0)
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn propagate_any(&self, view: &mut View) -> Result<(), WipeOut> {
        match view.truth_at(GUARD, self.guard) {
            Some(false) => view.retire(),
            Some(true) => {
                self.inner.propagate(view)?;
                view.retired = self.find_status(view).is_some_and(|(_, must)| must);
            }
            None => {
                view.spend(self.inner.0.supports[0].work() / 8)?;
                let scan = || (view.indices_at(0).any(|index| self.fit(view, 0, index).0), false);
                let (can, must) = self.find_status(view).unwrap_or_else(scan);
                view.retired = must | !can;
                if !can {
                    view.apply_at(GUARD, !self.guard)?;
                }
            }
        }
        Ok(())
    }
}

impl Filter for HalfReifiedBinary {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        match *view.slots {
            [a, b, guard] if a.is_one_word() & b.is_one_word() & guard.is_one_word() => {
                self.propagate_words(view, [view.store.bits(a), view.store.bits(b), view.store.bits(guard)])
            }
            _ => self.propagate_any(view),
        }
    }

    fn explain(&self, why: &mut Explanation) {
        why.under_guard(self.guard, Explanation::require_scope, |why| self.inner.explain(why));
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent()
    }
}
