//! Reading, narrowing and explaining an [`Operand`] by value. Each narrowing method takes its own reason, which
//! is evaluated only if there is a change and clauses are being learnt.

use crate::ir::Operand;
use crate::propagator::{Explanation, View, WipeOut};
use crate::store::Atom;

/// Domains as they are, or as they were before a change.
pub trait IndexBounds {
    fn min_index(&self, position: usize) -> u64;

    fn max_index(&self, position: usize) -> u64;

    #[inline(always)]
    fn index_bounds(&self, position: usize) -> (u64, u64) {
        (self.min_index(position), self.max_index(position))
    }
}

impl IndexBounds for View<'_> {
    #[inline(always)]
    fn min_index(&self, position: usize) -> u64 {
        self.min_at(position)
    }

    #[inline(always)]
    fn max_index(&self, position: usize) -> u64 {
        self.max_at(position)
    }

    #[inline(always)]
    fn index_bounds(&self, position: usize) -> (u64, u64) {
        self.bounds_at(position)
    }
}

impl IndexBounds for Explanation<'_> {
    #[inline(always)]
    fn min_index(&self, position: usize) -> u64 {
        self.min_at(position)
    }

    #[inline(always)]
    fn max_index(&self, position: usize) -> u64 {
        self.max_at(position)
    }
}

impl Operand {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn min(self, domains: &impl IndexBounds) -> i128 {
        match self.position {
            None => self.offset,
            Some(position) if self.is_negated => {
                self.offset - i128::from(domains.max_index(position as usize))
            }
            Some(position) => self.offset + i128::from(domains.min_index(position as usize)),
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn max(self, domains: &impl IndexBounds) -> i128 {
        -(-self).min(domains)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn bounds(self, domains: &impl IndexBounds) -> (i128, i128) {
        let (first, last) =
            if let Some(position) = self.position { domains.index_bounds(position as usize) } else { (0, 0) };
        let (first, last) = (i128::from(first), i128::from(last));
        if self.is_negated {
            (self.offset - last, self.offset - first)
        } else {
            (self.offset + first, self.offset + last)
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn fixed(self, domains: &impl IndexBounds) -> Option<i128> {
        let (min, max) = self.bounds(domains);
        (min == max).then_some(min)
    }

    #[inline(always)]
    pub fn contains(self, view: &View, value: i128) -> bool {
        self.position.map_or(value == self.offset, |it| !view.entails_at(it as usize, !self.equal_to(value)))
    }

    /// The values from `64 * word` up, as a mask. The operand must not be negated.
    #[inline(always)]
    pub fn word(self, view: &View, word: usize) -> u64 {
        match self.position {
            Some(position) if self.offset == 0 => view.word_at(position as usize, word),
            _ => self.read_shifted_word(view, word),
        }
    }

    #[inline(never)]
    fn read_shifted_word(self, view: &View, word: usize) -> u64 {
        let start = 64 * word as i128 - self.offset;
        let read = |word: i128| match (self.position, u64::try_from(word)) {
            (Some(position), Ok(word)) => u128::from(view.wide_word_at(position as usize, word)),
            _ => u128::from(word == 0),
        };
        let high = if start & 63 == 0 { 0 } else { read((start >> 6) + 1) << 64 };
        ((read(start >> 6) | high) >> (start & 63)) as u64
    }

    /// Makes an atom hold. A constant counts as a variable with the one index 0.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn apply(
        self,
        view: &mut View,
        atom: Atom,
        reason: impl FnOnce(&mut Explanation),
    ) -> Result<(), WipeOut> {
        if self.position.map_or(atom.holds_for(0), |position| view.entails_at(position as usize, atom)) {
            return Ok(());
        }
        view.store_reason(reason);
        self.narrow(view, atom)
    }

    #[inline(never)]
    fn narrow(self, view: &mut View, atom: Atom) -> Result<(), WipeOut> {
        view.apply_at(self.position.ok_or(WipeOut)? as usize, atom)
    }

    #[inline(never)]
    pub fn narrow_to_at_least(self, view: &mut View, min: i128) -> Result<(), WipeOut> {
        view.apply_at(self.position.ok_or(WipeOut)? as usize, self.at_least(min))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn raise(
        self,
        view: &mut View,
        min: i128,
        reason: impl FnOnce(&mut Explanation),
    ) -> Result<(), WipeOut> {
        if min <= self.min(view) {
            return Ok(());
        }
        view.store_reason(reason);
        self.narrow_to_at_least(view, min)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn lower(
        self,
        view: &mut View,
        max: i128,
        reason: impl FnOnce(&mut Explanation),
    ) -> Result<(), WipeOut> {
        (-self).raise(view, -max, reason)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn remove(
        self,
        view: &mut View,
        value: i128,
        reason: impl FnOnce(&mut Explanation),
    ) -> Result<(), WipeOut> {
        self.apply(view, !self.equal_to(value), reason)
    }
}

impl Explanation<'_> {
    #[inline(always)]
    pub(crate) fn require(&mut self, operand: Operand, atom: Atom) {
        operand.position.into_iter().for_each(|position| self.require_at(position as usize, atom));
    }

    #[inline(never)]
    pub(crate) fn require_min(&mut self, operand: Operand, min: i128) {
        self.require(operand, operand.at_least(min));
    }

    #[inline(always)]
    pub(crate) fn require_max(&mut self, operand: Operand, max: i128) {
        self.require_min(-operand, -max);
    }

    #[inline(never)]
    pub(crate) fn require_equal(&mut self, operand: Operand, value: i128) {
        self.require(operand, operand.equal_to(value));
    }

    #[inline(never)]
    pub(crate) fn require_not_equal(&mut self, operand: Operand, value: i128) {
        self.require(operand, !operand.equal_to(value));
    }

    pub(crate) fn require_bounds_of(&mut self, operands: &[Operand]) {
        operands.iter().filter_map(|it| it.position).for_each(|it| self.require_bounds_at(it as usize));
    }
}

/// Fails, for this reason.
#[inline(always)]
pub fn fail(view: &mut View, reason: impl FnOnce(&mut Explanation)) -> Result<(), WipeOut> {
    view.store_reason(reason);
    Err(WipeOut)
}
