//! An equation whose partial sums fit the bits of a word. It is domain consistent (Trick's knapsack graph).
//!
//! Each term is counted up from its least value, so it is a set of small numbers. A pass forwards finds the
//! partial sums that can be reached, and a pass backwards those from which the target can be.

use std::marker::PhantomData;

use super::summary::summarize;
use super::word::{Word, match_sums};
use crate::ir::{Operator, Term};
use crate::propagator::{Filter, Schedule, Summary, View, WipeOut};

pub(super) const MAX_TERMS: usize = 12;

/// How a term's value indices map to its numbers.
#[derive(Clone)]
pub(super) enum Scale {
    Same,
    /// The number is this less the index.
    Reversed(u32),
    /// By index; `None` for a number past the word, which is past the target too.
    Listed(Box<[Option<u8>]>),
}

pub struct LinearDomain<W> {
    pub terms: Vec<Term>,
    target: i128,
    pub(super) scales: Vec<Scale>,
    /// What the terms' numbers add up to.
    pub(super) total: u32,
    optional: bool,
    word: PhantomData<W>,
}

impl<W: Word> LinearDomain<W> {
    /// `None` unless the equation is small enough.
    pub fn new(terms: &[Term], target: i128, optional: bool) -> Option<Self> {
        if terms.len() > MAX_TERMS || terms.iter().any(|term| term.integers.len() > W::BITS.into()) {
            return None;
        }
        // Counting down from the greatest values may give the smaller total.
        let total = |sign: i128| {
            terms
                .iter()
                .map(|term| term.times(sign).declared_bounds().0)
                .fold(sign * target, |left, least| left - least)
        };
        let sign = if total(1) <= total(-1) { 1 } else { -1 };
        let total = u32::try_from(total(sign)).ok().filter(|&total| total < W::BITS)?;
        let terms: Vec<Term> = terms.iter().map(|term| term.times(sign)).collect();
        let scale = |term: &Term| match term.coefficient {
            1 if !term.integers.has_gaps() => Scale::Same,
            -1 if !term.integers.has_gaps() => Scale::Reversed(term.integers.len() as u32 - 1),
            _ => {
                let number = |index| u8::try_from(term.value(index) - term.declared_bounds().0).ok();
                Scale::Listed(
                    (0..term.integers.len())
                        .map(|at| number(at).filter(|&it| u32::from(it) <= total))
                        .collect(),
                )
            }
        };
        Some(Self {
            scales: terms.iter().map(scale).collect(),
            terms,
            target: sign * target,
            total,
            optional,
            word: PhantomData,
        })
    }
}

impl<W: Word> LinearDomain<W> {
    pub fn arity(&self) -> usize {
        self.terms.len()
    }

    /// The bits that its domains and its sums need.
    pub fn width(&self) -> usize {
        self.terms.iter().map(|term| term.integers.len() as usize).fold(self.total as usize + 1, usize::max)
    }

    #[inline(always)]
    fn keep(&self, view: &mut View, position: usize, numbers: W) -> Result<(), WipeOut> {
        self.scales[position].keep(numbers, view, position)
    }
}

impl Scale {
    #[inline(always)]
    pub(super) fn numbers<W: Word>(&self, indices: W) -> W {
        match self {
            Self::Same => indices,
            Self::Reversed(top) => indices.taken_from(*top),
            Self::Listed(listed) => {
                let mut numbers = W::EMPTY;
                indices.for_each(|index| {
                    numbers |= listed[index as usize].map_or(W::EMPTY, |it| W::ONE << it.into())
                });
                numbers
            }
        }
    }

    #[inline(always)]
    pub(super) fn keep<W: Word>(&self, numbers: W, view: &mut View, position: usize) -> Result<(), WipeOut> {
        match self {
            Self::Listed(listed) => view.retain_at(position, |index| {
                listed[index].is_some_and(|it| numbers >> it.into() & W::ONE == W::ONE)
            }),
            _ => self.numbers(numbers).write(view, position),
        }
    }
}

impl<W: Word> Filter for LinearDomain<W> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let (mut sets, mut positions, mut open) = ([W::EMPTY; MAX_TERMS], [0u8; MAX_TERMS], 0);
        let mut left = self.total as i32;
        for (position, scale) in self.scales.iter().enumerate() {
            let numbers = scale.numbers(W::read(view, position));
            if numbers == W::EMPTY {
                return Err(WipeOut);
            }
            // A listed term may look fixed only because its other values are too large, and those must go.
            let fixed = numbers.is_single() && !matches!(scale, Scale::Listed(_));
            (sets[open], positions[open]) = (numbers, position as u8);
            left -= if fixed { numbers.lowest() as i32 } else { 0 };
            open += usize::from(!fixed);
        }
        let Ok(left) = u32::try_from(left) else { return Err(WipeOut) };
        let place = |at: usize| usize::from(positions[at]);
        let Some(last) = open.checked_sub(1) else { return if left == 0 { Ok(()) } else { Err(WipeOut) } };
        if last == 0 {
            return self.keep(view, place(0), W::ONE << left);
        }

        // `reached[i]` has the sums of the open terms up to `i`, and `wanted` those that lead on to the target.
        let mut reached = sets;
        for at in 1..last.saturating_sub(1) {
            let mut sums = W::EMPTY;
            sets[at].for_each(|number| sums |= reached[at - 1] << number);
            reached[at] = sums;
        }
        let mut wanted = sets[last].taken_from(left);
        if last == 1 {
            wanted &= sets[0];
            self.keep(view, place(last), wanted.taken_from(left))?;
        }
        for at in (1..last).rev() {
            let [numbers, before, sums] = match_sums(sets[at], reached[at - 1], wanted);
            self.keep(view, place(at), numbers)?;
            if at + 1 == last {
                self.keep(view, place(last), sums.taken_from(left))?;
            }
            wanted = before;
        }
        self.keep(view, place(0), wanted)
    }

    fn schedule(&self) -> Schedule {
        Schedule {
            optional: self.optional,
            outside_search: self.optional,
            ..Schedule::default().idempotent()
        }
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(summarize(&self.terms, self.target, Operator::Equal, order, view))
    }
}
