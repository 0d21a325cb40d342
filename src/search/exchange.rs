//! What the searches of one query tell each other.

use std::sync::Arc;

use crate::engine::Assignment;
use crate::learning::PropagationError;
use crate::store::Literal;

pub type SharedClause = Arc<[Literal]>;

/// Each search works on a copy, and the copies are merged between turns.
#[derive(Clone)]
pub struct Exchange {
    /// The incumbent's objective value, which is 0 without an objective, and the incumbent.
    pub best: Option<(i128, Arc<Assignment>)>,
    /// No solution is better than this, unless the incumbent is. It is `i128::MAX` once that is all proved.
    pub lower_bound: i128,
    /// Short clauses that every better solution satisfies.
    pub clauses: Vec<SharedClause>,
}

impl Exchange {
    pub fn best_value(&self) -> Option<i128> {
        self.best.as_ref().map(|best| best.0)
    }

    /// Returns whether it is an improvement.
    pub fn offer(&mut self, value: i128, solution: impl Into<Arc<Assignment>>) -> bool {
        let is_better = self.best_value().is_none_or(|best| value < best);
        if is_better {
            self.best = Some((value, solution.into()));
        }
        is_better
    }

    pub fn raise_bound(&mut self, bound: i128) {
        self.lower_bound = self.lower_bound.max(bound);
    }

    pub fn is_finished(&self) -> bool {
        self.lower_bound >= self.best_value().unwrap_or(i128::MAX)
    }
}

/// A search by clause learning that takes turns with others.
pub trait Worker: Send {
    fn search(&mut self) -> &mut super::cdcl::Cdcl;

    /// From 0 to 1, how much of its usual share of the effort it deserves on this problem.
    fn estimate_promise(&self, _: &Exchange) -> f64 {
        1.0
    }

    /// Runs until it has improved the incumbent, or finished, or its effort has reached `max_effort`.
    fn run(&mut self, exchange: &mut Exchange, max_effort: i64) -> Result<(), PropagationError>;
}
