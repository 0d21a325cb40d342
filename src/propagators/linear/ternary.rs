//! `a + b = c`, give or take a constant, over ranges of up to 128 values: the commonest equation of all.
//!
//! Once one of the three is fixed, the other two are shifts of each other, and that costs a few instructions.
//! Until then only the bounds are pruned, and [`LinearDomain`](super::LinearDomain) does the rest where it is worth it.

use super::summary::summarize;
use super::word::Word;
use crate::ir::{Operator, Term};
use crate::propagator::{Filter, Schedule, Summary, View, WipeOut};
use crate::util::sorting::CompactSort;

pub struct TernarySum {
    /// `a`, `b` and `c`.
    pub terms: Vec<Term>,
    target: i128,
    /// In value indices, `c = a + b + offset`.
    offset: i32,
}

impl TernarySum {
    /// `None` unless the equation has this form.
    pub fn new(terms: &[Term], target: i128) -> Option<Self> {
        let fits = |term: &Term| {
            term.coefficient.abs() == 1 && !term.integers.has_gaps() && term.integers.len() <= 128
        };
        let sign = terms.iter().map(|term| term.coefficient).sum::<i128>();
        if terms.len() != 3 || !terms.iter().all(fits) || sign.abs() != 1 {
            return None;
        }
        let mut terms: Vec<Term> = terms.iter().map(|term| term.times(sign)).collect();
        terms.compact_sort_by_key(|term| -term.coefficient);
        let offset = terms.iter().map(|term| term.value(0)).sum::<i128>() - sign * target;
        let offset = i16::try_from(offset).ok()?.into();
        Some(Self { terms, target: sign * target, offset })
    }

    #[inline(always)]
    fn prune<W: Word>(&self, view: &mut View, [mut a, mut b, mut c]: [W; 3]) -> Result<(), WipeOut> {
        let top = W::BITS as i32 - 1;

        loop {
            if a.is_single() | b.is_single() {
                let (fixed, other, position) = if a.is_single() { (a, b, 1) } else { (b, a, 0) };
                let by = fixed.lowest() as i32 + self.offset;
                let sums = if by.abs() > top { W::EMPTY } else { shifted(other, by) & c };
                if sums == W::EMPTY {
                    return Err(WipeOut);
                }
                return narrow(view, [(2, c, sums), (position, other, shifted(sums, -by))]);
            }
            if c.is_single() {
                // Reversing a word takes each number from `top`.
                let by = c.lowest() as i32 - self.offset - top;
                let kept = if by.abs() > top { W::EMPTY } else { shifted(b.reversed(), by) & a };
                if kept == W::EMPTY {
                    return Err(WipeOut);
                }
                return narrow(view, [(0, a, kept), (1, b, shifted(kept.reversed(), by))]);
            }
            let bounds = |set: W| (set.lowest() as i32, set.highest() as i32);
            let (ab, bb, cb) = (bounds(a), bounds(b), bounds(c));
            // How far `a + b` can go below the top of `c`, and above its bottom.
            let (up, down) = (cb.1 - ab.0 - bb.0 - self.offset, ab.1 + bb.1 + self.offset - cb.0);
            if up.min(down) >= (ab.1 - ab.0).max(bb.1 - bb.0).max(cb.1 - cb.0) {
                return Ok(());
            }
            if up.min(down) < 0 {
                return Err(WipeOut);
            }
            a &= W::range(ab.1 - down, ab.0 + up);
            b &= W::range(bb.1 - down, bb.0 + up);
            c &= W::range(cb.1 - up, cb.0 + down);
            a.write(view, 0)?;
            b.write(view, 1)?;
            c.write(view, 2)?;
        }
    }
}

/// Writes the second set of each pair over the first. Most runs prune nothing, and then skip the writing.
#[inline(always)]
fn narrow<W: Word>(view: &mut View, changes: [(usize, W, W); 2]) -> Result<(), WipeOut> {
    if (changes[0].1 == changes[0].2) & (changes[1].1 == changes[1].2) {
        return Ok(());
    }
    changes[0].2.write(view, changes[0].0)?;
    changes[1].2.write(view, changes[1].0)
}

/// Adds `by`, which is less than a word's bits either way, to each number.
#[inline(always)]
fn shifted<W: Word>(set: W, by: i32) -> W {
    set << by.max(0) as u32 >> (-by).max(0) as u32
}

impl Filter for TernarySum {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let sets = [u128::read(view, 0), u128::read(view, 1), u128::read(view, 2)];
        if (sets[0] | sets[1] | sets[2]) >> 64 == 0 {
            self.prune(view, [sets[0] as u64, sets[1] as u64, sets[2] as u64])
        } else {
            self.prune(view, sets)
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent()
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(summarize(&self.terms, self.target, Operator::Equal, order, view))
    }
}
