//! Bounds propagation for arithmetic. Each filter decides its constraint once its arguments are fixed.

mod maximum;
mod product;
mod quotient;
mod tracked;

pub use maximum::{Absolute, Maximum};
pub use product::{Product, Square};
pub use quotient::Quotient;

/// `dividend / divisor` rounded down, for a positive divisor. A 128-bit division is several times slower.
#[inline(always)]
fn floor_div(dividend: i128, divisor: i128) -> i128 {
    match (i64::try_from(dividend), i64::try_from(divisor)) {
        (Ok(dividend), Ok(divisor)) => dividend.div_euclid(divisor).into(),
        _ => dividend.div_euclid(divisor),
    }
}

#[inline(always)]
fn ceil_div(dividend: i128, divisor: i128) -> i128 {
    -floor_div(-dividend, divisor)
}

/// The positive and the negative part of an interval, each as a sign and the bounds of its absolute value.
fn split_by_sign((min, max): (i128, i128)) -> impl Iterator<Item = (i128, i128, i128)> {
    [(1, min.max(1), max), (-1, (-max).max(1), -min)].into_iter().filter(|&(_, min, max)| min <= max)
}

/// The least interval that holds all the others, or an empty one.
fn find_hull(intervals: impl Iterator<Item = (i128, i128)>) -> (i128, i128) {
    intervals.filter(|(min, max)| min <= max).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((1, 0))
}

fn multiply_interval(sign: i128, (min, max): (i128, i128)) -> (i128, i128) {
    if sign > 0 { (min, max) } else { (-max, -min) }
}
