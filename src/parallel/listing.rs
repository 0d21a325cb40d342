//! Every solution, found only as it is asked for.

use super::{ParallelSearch, Quota};
use crate::engine::Assignment;
use crate::search::{Goal, Lease, QueryContext};
use crate::util::budget::StopReason;

/// The most value indices that are buffered between threads.
const MAX_BUFFERED_INDICES: usize = 1 << 17;

pub struct Listing {
    pub search: ParallelSearch,
    /// How many solutions the next slice collects. It grows with the number asked for so far.
    batch_size: usize,
    ending: Result<bool, StopReason>,
}

impl Listing {
    pub fn new(context: &QueryContext, search: Lease) -> Self {
        Self {
            search: ParallelSearch::new(context, search, &Goal::List, true),
            batch_size: 1,
            ending: Ok(false),
        }
    }

    /// Spends up to about `effort`, and returns whether [`next`](Self::next) has its answer.
    pub fn seek_first(&mut self, context: &QueryContext, effort: i64) -> bool {
        self.ending =
            self.search.run(&context.budget, Quota { effort, solution_count: 1, count_limit: None });
        self.ending != Ok(false) || !self.search.findings.solutions.is_empty()
    }

    pub fn next(&mut self, context: &QueryContext) -> Result<Option<Assignment>, StopReason> {
        // The caller may have spent any time since the last solution.
        context.budget.check()?;
        while self.search.findings.solutions.is_empty() && self.ending == Ok(false) {
            self.ending = self
                .search
                .run(&context.budget, Quota { solution_count: self.batch_size, ..Quota::UNLIMITED });
            if context.query.strategy.helper_count > 0 {
                self.batch_size =
                    (2 * self.batch_size).min(MAX_BUFFERED_INDICES / (context.problem().var_count() + 4) + 1);
            }
        }
        self.search.findings.solutions.pop().map_or(self.ending.map(|_| None), |solution| Ok(Some(solution)))
    }
}
