//! `x × y = z` and `x² = z`. Where the signs are known, the operands are negated to make them all positive.

use super::tracked::{Tracked, normalize_signs};
use super::{ceil_div, find_hull, floor_div, multiply_interval, split_by_sign};
use crate::ir::{MAX_OPERAND, Operand};
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};

/// Above every product of two operands.
const INFINITY: i128 = 1 << 126;
/// Rounds of bounds propagation before trial division, which changes each domain only once.
const MAX_ROUNDS: usize = 3;
/// A run stops dividing after this many steps, and its own pruning schedules the next.
const MAX_DIVISION_STEPS: usize = 1 << 12;

/// The bounds of the exact product, of which `z` may be the clamped value.
#[inline(always)]
fn extend_product((min, max): (i128, i128), saturates: bool) -> (i128, i128) {
    let extend = |bound: i128| if saturates && bound == MAX_OPERAND { INFINITY } else { bound };
    (-extend(-min), extend(max))
}

#[inline(always)]
fn clamp_product(product: i128, saturates: bool) -> i128 {
    if saturates { product.clamp(-MAX_OPERAND, MAX_OPERAND) } else { product }
}

pub struct Product {
    pub operands: [Operand; 3],
    pub saturates: bool,
}

impl Product {
    #[inline(always)]
    fn prune_product(&self, view: &mut View, x: Tracked, y: Tracked, z: &mut Tracked) -> Result<(), WipeOut> {
        let ((x_min, x_max), (y_min, y_max), (x, y)) = (x.bounds(), y.bounds(), (x.operand, y.operand));
        z.raise(view, clamp_product(x_min * y_min, self.saturates), move |why| {
            why.require_min(x, x_min);
            why.require_min(y, y_min);
        })?;
        z.lower(view, clamp_product(x_max * y_max, self.saturates), move |why| {
            for (factor, max, other_max) in [(x, x_max, y_max), (y, y_max, x_max)] {
                why.require_min(factor, 0);
                if other_max > 0 || max == 0 {
                    why.require_max(factor, max);
                }
            }
        })
    }

    #[inline(always)]
    fn prune_factor(&self, view: &mut View, x: &mut Tracked, y: Tracked, z: Tracked) -> Result<(), WipeOut> {
        let ((y_min, y_max), (z_min, z_max)) = (y.bounds(), extend_product(z.bounds(), self.saturates));
        let (y, z) = (y.operand, z.operand);
        if y_min > 0 && z_max < i128::from(x.max) * y_min {
            x.lower(view, floor_div(z_max, y_min), move |why| {
                why.require_min(y, y_min);
                why.require_max(z, z_max);
            })?;
        }
        if y_max > 0 && z_min > i128::from(x.min) * y_max {
            x.raise(view, ceil_div(z_min, y_max), move |why| {
                why.require_min(y, 0);
                why.require_max(y, y_max);
                why.require_min(z, z_min);
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn prune_non_negative(
        &self,
        view: &mut View,
        [mut x, mut y, mut z]: [Tracked; 3],
    ) -> Result<(), WipeOut> {
        for _ in 0..MAX_ROUNDS {
            self.prune_product(view, x, y, &mut z)?;
            let widths = (x.width(), y.width());
            self.prune_factor(view, &mut x, y, z)?;
            self.prune_factor(view, &mut y, x, z)?;
            if widths == (x.width(), y.width()) {
                return Ok(());
            }
        }
        view.needs_rerun = true;
        self.divide_by_trial(view, [x, y], z)
    }

    /// Where the product is nearly fixed, the factors would otherwise converge one value at a time.
    #[inline(never)]
    fn divide_by_trial(&self, view: &mut View, factors: [Tracked; 2], z: Tracked) -> Result<(), WipeOut> {
        let (z_min, z_max) = extend_product(z.bounds(), self.saturates);
        for [x, y] in [factors, [factors[1], factors[0]]] {
            if z_min > 0 && x.min > 0 && z_max - z_min < x.min.min(y.max).into() {
                let (factor, step_count) = find_least_factor(x, z);
                view.spend(8 * step_count)?;
                x.operand.raise(view, factor.into(), |why| why.require_bounds_of(&[x.operand, z.operand]))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn prune_any_signs(&self, view: &mut View) -> Result<(), WipeOut> {
        view.needs_rerun = true;
        let [x, y, z] = self.operands;
        let ((x_min, x_max), (y_min, y_max)) = (x.bounds(view), y.bounds(view));
        let corners = [x_min * y_min, x_min * y_max, x_max * y_min, x_max * y_max];
        let (min, max) =
            find_hull(corners.into_iter().map(|it| clamp_product(it, self.saturates)).map(|it| (it, it)));
        z.raise(view, min, |why| why.require_bounds_of(&[x, y]))?;
        z.lower(view, max, |why| why.require_bounds_of(&[x, y]))?;
        for [x, y] in [[x, y], [y, x]] {
            let (product, factor, (x_min, x_max)) =
                (extend_product(z.bounds(view), self.saturates), y.bounds(view), x.bounds(view));
            if [product, factor].iter().all(|&(min, max)| min <= 0 && 0 <= max) {
                continue;
            }
            let divide = |(sign, y_min, y_max)| {
                let (min, max) = multiply_interval(sign, product);
                let low = ceil_div(min, if min > 0 { y_max } else { y_min });
                (low.max(x_min), floor_div(max, if max > 0 { y_min } else { y_max }).min(x_max))
            };
            let (min, max) = find_hull(split_by_sign(factor).map(divide));
            let reason = |why: &mut Explanation| why.require_bounds_of(&self.operands);
            x.raise(view, min, reason)?;
            x.lower(view, max, reason)?;
        }
        Ok(())
    }
}

/// Trial division: a lower bound on the values of `x` that have a multiple in `z`, and the steps that it took.
/// Both must be positive.
fn find_least_factor(x: Tracked, z: Tracked) -> (u64, usize) {
    let [mut factor, limit, min, max] = [x.min, x.max, z.min, z.max].map(i64::unsigned_abs);
    for step_count in 0..MAX_DIVISION_STEPS {
        let cofactor = max / factor;
        if factor > limit || cofactor == 0 || factor * cofactor >= min {
            return (factor, step_count);
        }
        factor = if cofactor > factor { factor + 1 } else { min.div_ceil(cofactor) };
    }
    (factor, MAX_DIVISION_STEPS)
}

impl Filter for Product {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        match normalize_signs(self.operands, view) {
            Some(operands) => self.prune_non_negative(view, operands),
            None => self.prune_any_signs(view),
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().idempotent()
    }
}

/// Rounded down. Below 2^52 the floating-point root is exact, and several times faster.
#[inline(always)]
fn find_square_root(number: i64) -> i128 {
    if number < 1 << 52 { ((number as f64).sqrt() as i64).into() } else { number.isqrt().into() }
}

pub struct Square {
    pub operands: [Operand; 2],
    pub saturates: bool,
}

impl Filter for Square {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let [root, square] = self.operands;
        let (mut x, mut z) = (Tracked::read(root, view), Tracked::read(square, view));
        x.raise(view, 0, |_| {})?;
        let ((min, max), (z_min, z_max)) = (x.bounds(), extend_product(z.bounds(), self.saturates));
        if z_min > min * min {
            x.raise(view, find_square_root(z.min - 1) + 1, move |why| why.require_min(square, z_min))?;
        }
        if (0..max * max).contains(&z_max) {
            x.lower(view, find_square_root(z.max), move |why| why.require_max(square, z_max))?;
        }
        let (min, max) = x.bounds();
        let squares = (clamp_product(min * min, self.saturates), clamp_product(max * max, self.saturates));
        z.raise(view, squares.0, move |why| why.require_min(root, min))?;
        z.lower(view, squares.1, move |why| why.require_max(root, max))?;
        view.needs_rerun = z.bounds() != squares;
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().idempotent()
    }
}
