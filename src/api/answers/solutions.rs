//! The lazy list of solutions.

use std::fmt;

use super::Solution;
use crate::api::error::{Error, Found, Result};
use crate::api::solver::{RunningQuery, Solver};
use crate::parallel::Listing;
use crate::solve::start_listing;
use crate::util::budget::Statistics;

/// Every solution, once each, found as they are asked for. Made by [`Solver::solutions`].
///
/// If a limit cuts the list short, the last item is an error. So a list that ends without one is complete.
pub struct Solutions {
    solver: Solver,
    stage: Stage,
    yielded: u64,
}

enum Stage {
    Unstarted,
    Running(Box<(RunningQuery, Listing)>),
    /// A call of `next` has not returned.
    Panicked,
    Ended(Statistics),
}

impl Solutions {
    pub(crate) fn new(solver: Solver) -> Self {
        Self { solver, stage: Stage::Unstarted, yielded: 0 }
    }

    /// The work done so far.
    pub fn statistics(&mut self) -> Statistics {
        match &mut self.stage {
            Stage::Unstarted | Stage::Panicked => Statistics::default(),
            Stage::Running(state) => {
                let (running, listing) = &mut **state;
                listing.search.flush_meters();
                running.context.budget.statistics()
            }
            Stage::Ended(statistics) => *statistics,
        }
    }

    fn advance(&mut self) -> Result<Option<Solution>> {
        let stage = std::mem::replace(&mut self.stage, Stage::Panicked);
        let (stage, item) = self.advance_from(stage);
        self.stage = stage;
        item
    }

    fn advance_from(&mut self, stage: Stage) -> (Stage, Result<Option<Solution>>) {
        let start = || {
            let running = self.solver.start_solution_query([])?;
            let listing = start_listing(&running.context)
                .map_err(|reason| running.stopped(reason, Found::Count(0u8.into())))?;
            Ok(listing.map(|listing| Box::new((running, listing))))
        };
        let started = match stage {
            Stage::Unstarted => start(),
            Stage::Running(state) => Ok(Some(state)),
            Stage::Panicked => Err(Error::after_panic("solutions")),
            Stage::Ended(_) => return (stage, Ok(None)),
        };
        let Ok(Some(mut state)) = started else {
            return (Stage::Ended(Statistics::default()), started.map(|_| None));
        };
        let (running, listing) = &mut *state;
        let ending = match listing.next(&running.context) {
            Ok(Some(indices)) => {
                self.yielded += 1;
                let solution = running.solution(indices);
                return (Stage::Running(state), Ok(Some(solution)));
            }
            ending => ending.map(|_| None),
        };
        listing.search.flush_meters();
        let ending = ending.map_err(|reason| running.stopped(reason, Found::Count(self.yielded.into())));
        (Stage::Ended(running.context.budget.statistics()), ending)
    }
}

impl Iterator for Solutions {
    type Item = Result<Solution>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

impl std::iter::FusedIterator for Solutions {}

impl fmt::Debug for Solutions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solutions").field("yielded", &self.yielded).finish_non_exhaustive()
    }
}
