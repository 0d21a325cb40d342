//! A unary constraint as a filter, for where it has a guard or has to be enabled by itself.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::propagator::{Filter, Schedule, View, WipeOut};

pub struct Mask(pub Arc<FixedBitSet>);

impl Filter for Mask {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.retire();
        view.retain_at(0, |index| self.0[index])
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().idempotent().exact()
    }
}
