//! Estimates the fraction of a tree that is done (Kilby's weighted backtrack estimator).
//!
//! Invariant: the shares of the untried branches and of the present node add up to the share that is left.

use super::dfs::{Branch, Frame};
use super::policy::Saved;
use crate::engine::Engine;
use crate::store::{Atom, Store};

/// The share that was left at the last report; `None` when progress is not reported.
#[derive(Clone, Default)]
pub struct ProgressTracker(Option<f64>);

impl ProgressTracker {
    pub fn new(engine: &mut Engine, is_whole_query: bool) -> Self {
        Self(
            (is_whole_query && engine.meter().budget().is_some_and(|it| it.reports_progress()))
                .then_some(1.0),
        )
    }

    pub fn is_enabled(&self) -> bool {
        self.0.is_some()
    }

    pub fn report(&mut self, engine: &mut Engine, share_left: f64) {
        if let (Some(reported), Some(budget)) = (&mut self.0, engine.meter().budget()) {
            budget.add_progress(std::mem::replace(reported, share_left) - share_left);
        }
    }

    /// Moves `share` to a tracker of its own.
    pub fn split_off(&mut self, share: f64) -> Self {
        self.0 = self.0.map(|left| left - share);
        Self(self.0.map(|_| share))
    }
}

pub fn sum_untried(frames: &[Frame<Saved>]) -> f64 {
    frames.iter().filter(|frame| !frame.saved.only_completes).map(|frame| frame.saved.right.share).sum()
}

/// The estimated share of a node's work that is in its left child.
pub fn estimate_left_share(branch: &Branch, store: &Store) -> f64 {
    match branch.atom {
        Atom::Equal(_) => {
            f64::from(branch.symmetric_values.count_ones().max(1)) / store.size(branch.slot) as f64
        }
        _ => 0.5,
    }
}
