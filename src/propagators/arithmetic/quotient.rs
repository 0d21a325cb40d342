//! `dividend / divisor = quotient`, truncated, and 0 for a zero divisor.

use super::tracked::{MAX_ROUNDS, Tracked, normalize_signs};
use super::{ceil_div, find_hull, floor_div, multiply_interval, split_by_sign};
use crate::ir::Operand;
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};

pub struct Quotient(pub [Operand; 3]);

/// For a dividend that is not negative and a positive divisor. Multiplications tell whether a rule can prune, since
/// they are far cheaper than its division.
#[inline(always)]
fn prune_positive(view: &mut View, [mut x, mut y, mut z]: [Tracked; 3]) -> Result<(), WipeOut> {
    let (dividend, divisor, quotient) = (x.operand, y.operand, z.operand);
    // The premises of each rule are a maximum or a minimum of the divisor, and one bound of another operand.
    let explain_by_max = |other, min, max| {
        move |why: &mut Explanation| {
            why.require_min(other, min);
            why.require_min(divisor, 1);
            why.require_max(divisor, max);
        }
    };
    let explain_by_min = |other, other_min, min| {
        move |why: &mut Explanation| {
            why.require_min(other, other_min);
            why.require_min(divisor, min);
        }
    };
    for _ in 0..MAX_ROUNDS {
        let ((x_min, x_max), (y_min, y_max)) = (x.bounds(), y.bounds());
        if (i128::from(z.min) + 1) * y_max <= x_min {
            z.raise(view, (x.min / y.max).into(), explain_by_max(dividend, x_min, y_max))?;
        }
        if i128::from(z.max) * y_min > x_max {
            z.lower(view, (x.max / y.min).into(), explain_by_min(-dividend, -x_max, y_min))?;
        }
        let ((z_min, z_max), widths) = (z.bounds(), (x.width(), y.width()));
        x.raise(view, z_min * y_min, explain_by_min(quotient, z_min, y_min))?;
        x.lower(view, (z_max + 1) * y_max - 1, explain_by_max(-quotient, -z_max, y_max))?;
        if z_min * y_max > x.max.into() {
            y.lower(view, (x.max / z.min).into(), move |why| why.require_bounds_of(&[dividend, quotient]))?;
        }
        if (z_max + 1) * y_min <= x.min.into() {
            let reason = move |why: &mut Explanation| why.require_bounds_of(&[dividend, divisor, quotient]);
            y.raise(view, (x.min / (z.max + 1) + 1).into(), reason)?;
        }
        if widths == (x.width(), y.width()) {
            return Ok(());
        }
    }
    view.needs_rerun = true;
    Ok(())
}

impl Quotient {
    #[inline(never)]
    fn prune_any_signs(&self, view: &mut View) -> Result<(), WipeOut> {
        view.needs_rerun = true;
        let [dividend, mut divisor, mut quotient] = self.0;
        let ((min, max), divisors) = (dividend.bounds(view), divisor.bounds(view));
        let divide = |(sign, least, greatest)| {
            let low = if min < 0 { ceil_div(min, least) } else { floor_div(min, greatest) };
            multiply_interval(
                sign,
                (low, if max < 0 { ceil_div(max, greatest) } else { floor_div(max, least) }),
            )
        };
        let zero = (divisors.0 <= 0 && 0 <= divisors.1).then_some((0, 0));
        let (min, max) = find_hull(split_by_sign(divisors).map(divide).chain(zero));
        quotient.raise(view, min, |why| why.require_bounds_of(&[dividend, divisor]))?;
        quotient.lower(view, max, |why| why.require_bounds_of(&[dividend, divisor]))?;

        if divisors.1 <= 0 {
            (divisor, quotient) = (-divisor, -quotient);
        }
        for [dividend, quotient] in [[dividend, quotient], [-dividend, -quotient]] {
            let ((least, greatest), min) = (divisor.bounds(view), quotient.min(view));
            if min > 0 && least == 0 {
                divisor.raise(view, 1, |why| why.require_bounds_of(&[divisor, quotient]))?;
            } else if least > 0 {
                let bound = if min > 0 { min * least } else { (min - 1) * greatest + 1 };
                dividend.raise(view, bound, |why| why.require_bounds_of(&[divisor, quotient]))?;
                let max = dividend.max(view);
                if min > 0 {
                    divisor.lower(view, floor_div(max, min), |why| why.require_bounds_of(&self.0))?;
                } else if max < 0 {
                    divisor
                        .raise(view, floor_div(-max, 1 - min) + 1, |why| why.require_bounds_of(&self.0))?;
                }
            }
        }
        Ok(())
    }
}

impl Filter for Quotient {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        match normalize_signs(self.0, view) {
            Some(operands) if operands[1].min > 0 => prune_positive(view, operands),
            _ => self.prune_any_signs(view),
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().idempotent()
    }
}
