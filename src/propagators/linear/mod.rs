//! Filters for linear constraints. The terms of each are in the order of its positions.

mod batch;
mod bounds;
mod domain;
mod not_equal;
mod summary;
mod ternary;
mod word;

pub use batch::Batch;
pub use bounds::{LinearBounds, keep_at_most};
pub use domain::LinearDomain;
pub use not_equal::LinearNotEqual;
pub use summary::reduce_remainder;
pub use ternary::TernarySum;

use crate::ir::Term;
use crate::propagator::View;

impl Term {
    #[inline(always)]
    pub fn bounds(&self, view: &View, position: usize) -> (i128, i128) {
        self.bounds_between(view.min_at(position), view.max_at(position))
    }
}
