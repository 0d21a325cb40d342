//! An operand with a copy of its bounds, so that a filter can iterate to its fixpoint in registers.
//!
//! Invariant: the copy contains the domain. It is exact unless the variable is in the scope twice.

use std::ops::Neg;

use crate::ir::Operand;
use crate::propagator::{Explanation, View, WipeOut};

/// After this many rounds a run ends, so that the engine can look for slow convergence and check the limits.
pub const MAX_ROUNDS: usize = 16;

#[derive(Clone, Copy)]
pub struct Tracked {
    pub operand: Operand,
    pub min: i64,
    pub max: i64,
}

impl Tracked {
    /// Every value of an arithmetic operand fits an `i64`, so wrapping sums of its offset and an index are exact.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn read(operand: Operand, view: &View) -> Self {
        let (first, last) =
            if let Some(position) = operand.position { view.bounds_at(position as usize) } else { (0, 0) };
        let offset = operand.offset as i64;
        let (min, max) = if operand.is_negated {
            (offset.wrapping_sub_unsigned(last), offset.wrapping_sub_unsigned(first))
        } else {
            (offset.wrapping_add_unsigned(first), offset.wrapping_add_unsigned(last))
        };
        Self { operand, min, max }
    }

    /// In 128 bits, in which products are exact.
    #[inline(always)]
    pub fn bounds(&self) -> (i128, i128) {
        (self.min.into(), self.max.into())
    }

    #[inline(always)]
    pub fn width(&self) -> u64 {
        self.max.abs_diff(self.min)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn raise(
        &mut self,
        view: &mut View,
        min: i128,
        reason: impl FnOnce(&mut Explanation),
    ) -> Result<(), WipeOut> {
        if min <= self.min.into() {
            return Ok(());
        }
        view.store_reason(reason);
        let Operand { offset, position, is_negated } = self.operand;
        let Some(position) = position.filter(|_| min <= self.max.into()) else {
            return self.operand.narrow_to_at_least(view, min).and(Err(WipeOut));
        };
        let (offset, index) = (offset as i64, (min as i64).abs_diff(offset as i64));
        self.min = if is_negated {
            offset.wrapping_sub_unsigned(view.lower_max_at(position as usize, index)?)
        } else {
            offset.wrapping_add_unsigned(view.raise_min_at(position as usize, index)?)
        };
        Ok(())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn lower(
        &mut self,
        view: &mut View,
        max: i128,
        reason: impl FnOnce(&mut Explanation),
    ) -> Result<(), WipeOut> {
        let mut negated = -*self;
        negated.raise(view, -max, reason)?;
        self.max = -negated.min;
        Ok(())
    }
}

impl Neg for Tracked {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { operand: -self.operand, min: -self.max, max: -self.min }
    }
}

/// Negates each of `x` and `y` that is negative, and `z` along with it. `None` if either can have both signs.
#[inline(always)]
pub fn normalize_signs([x, y, z]: [Operand; 3], view: &View) -> Option<[Tracked; 3]> {
    let (mut x, mut y, mut z) = (Tracked::read(x, view), Tracked::read(y, view), Tracked::read(z, view));
    if x.min < 0 {
        (x, z) = (-x, -z);
    }
    if y.min < 0 {
        (y, z) = (-y, -z);
    }
    (x.min >= 0 && y.min >= 0).then_some([x, y, z])
}
