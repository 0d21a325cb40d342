//! A table of at most `64 * WORDS` rows over one-word domains. Finding the live rows afresh at each run
//! costs less than keeping and undoing them.

use super::{Algorithm, Rows};
use crate::propagator::{View, WipeOut};
use crate::util::bits::{Ones, insert, is_single};

pub struct Small<const WORDS: usize> {
    /// The rows that hold each value, with `stride` entries for each column.
    supports: Box<[[u64; WORDS]]>,
    stride: usize,
}

impl<const WORDS: usize> Small<WORDS> {
    pub fn is_applicable(rows: &Rows) -> bool {
        rows.widest() <= 64 && rows.count() <= 64 * WORDS
    }

    pub fn new(rows: &Rows) -> Self {
        let stride = rows.widest();
        let mut supports: Box<[_]> = vec![[0; WORDS]; stride * rows.sizes.len()].into();
        for (number, row) in rows.iter().enumerate() {
            for (column, &index) in row.iter().enumerate() {
                insert(&mut supports[column * stride + index as usize], number);
            }
        }
        Self { supports, stride }
    }
}

impl<const WORDS: usize> Algorithm for Small<WORDS> {
    fn filter(&self, _: &Rows, view: &mut View) -> Result<(), WipeOut> {
        let supports = |column: usize, index: usize| &self.supports[column * self.stride + index];
        let mut live = [u64::MAX; WORDS];
        for column in 0..view.arity() {
            let mut allowed = [0; WORDS];
            for index in Ones(view.bits_at(column)) {
                allowed.iter_mut().zip(supports(column, index)).for_each(|(word, more)| *word |= more);
            }
            live.iter_mut().zip(allowed).for_each(|(word, allowed)| *word &= allowed);
        }
        let meets_live = |rows: &[u64; WORDS]| rows.iter().zip(&live).fold(0, |any, (a, b)| any | a & b) != 0;
        if !meets_live(&live) {
            return Err(WipeOut);
        }
        let mut open = 0;
        for column in 0..view.arity() {
            let old = view.bits_at(column);
            if !is_single(old) {
                let kept = Ones(old)
                    .fold(0, |kept, index| kept | u64::from(meets_live(supports(column, index))) << index);
                view.keep_bits_at(column, kept)?;
                open += usize::from(!is_single(kept));
            }
        }
        if open <= 1 {
            view.retire();
        }
        Ok(())
    }
}
