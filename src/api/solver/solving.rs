//! Finding solutions, and propagating without search.

use super::Solver;
use crate::api::answers::{Domains, Solution, Solutions, Uniqueness};
use crate::api::error::{Found, Result};
use crate::engine::is_consistent;
use crate::solve::{find_solution, find_two_solutions};

impl Solver {
    /// One solution, or `None` if there is none.
    pub fn solve(&self) -> Result<Option<Solution>> {
        let running = self.start_solution_query([])?;
        let found =
            find_solution(&running.context).map_err(|reason| running.stopped(reason, Found::Nothing))?;
        Ok(found.map(|indices| running.solution(indices)))
    }

    /// Every solution, lazily. A time limit counts from the first item requested.
    pub fn solutions(&self) -> Solutions {
        Solutions::new(self.clone())
    }

    /// Whether there is no solution, exactly one or several, with the one or two of them.
    pub fn uniqueness(&self) -> Result<Uniqueness> {
        let (running, mut found) = (self.start_solution_query([])?, Vec::new());
        let outcome = find_two_solutions(&running.context, &mut found);
        let mut solutions = found.into_iter().map(|indices| running.solution(indices));
        match (outcome, solutions.next(), solutions.next()) {
            (Err(reason), first, _) => {
                Err(running.stopped(reason, first.map_or(Found::Nothing, Found::Solution)))
            }
            (_, Some(first), Some(second)) => Ok(Uniqueness::Several(first, second)),
            (_, first, _) => Ok(first.map_or(Uniqueness::None, Uniqueness::One)),
        }
    }

    /// The domains once no constraint can prune any more, with no search; `None` if one is wiped out.
    ///
    /// No value of any solution is missing, and binary constraints are at least arc consistent. A value that
    /// is left need not be in any solution.
    pub fn propagate(&self) -> Result<Option<Domains>> {
        let running = self.start_query()?;
        let Some(mut search) = running.lease()? else { return Ok(None) };
        let outcome = is_consistent(search.engine.propagate_optional());
        let domains =
            (outcome == Ok(true)).then(|| Domains::of_engine(running.catalog.clone(), &search.engine));
        drop(search);
        outcome.map(|_| domains).map_err(|reason| running.stopped(reason, Found::Nothing))
    }
}
