//! Solving and counting.

use super::{Grid, Sudoku};
use crate::{Error, Result, StopReason, Uniqueness};

/// The answer of [`Sudoku::uniqueness`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// There is no solution. [`Sudoku::clash`] says why.
    None,
    /// There is this solution and no other.
    One(Grid),
    /// There are these two, and perhaps more.
    Several(Grid, Grid),
}

/// The answer of [`Sudoku::count`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// The number of solutions, or how many there are at least if it is not exact.
    pub count: u64,
    /// Whether there are no more than that.
    pub exact: bool,
    /// The first two of them, or as many as were counted.
    pub solutions: Vec<Grid>,
    /// What cut it short, if that was one of the solver's settings.
    pub stopped: Option<StopReason>,
}

impl Sudoku {
    /// One solution, or `None` if there is none.
    pub fn solve(&self, puzzle: &Grid) -> Result<Option<Grid>> {
        Ok(self.given(puzzle)?.solve()?.map(|solution| self.grid(&solution)))
    }

    /// Whether there is no solution, exactly one or several.
    pub fn uniqueness(&self, puzzle: &Grid) -> Result<Verdict> {
        Ok(match self.given(puzzle)?.uniqueness()? {
            Uniqueness::None => Verdict::None,
            Uniqueness::One(only) => Verdict::One(self.grid(&only)),
            Uniqueness::Several(first, second) => Verdict::Several(self.grid(&first), self.grid(&second)),
        })
    }

    /// Counts the solutions up to `limit`. If a time limit or a cancel handle stops it sooner, the answer is
    /// what it had found by then, marked as not exact.
    pub fn count(&self, puzzle: &Grid, limit: u64) -> Result<Count> {
        let solver = self.given(puzzle)?;
        let mut solutions = Vec::new();
        let listed = solver
            .solutions()
            .take(2)
            .try_for_each(|found| found.map(|found| solutions.push(self.grid(&found))));
        // One past the limit tells a count that ends there from one that was cut short.
        let counted = listed.and_then(|()| match solutions.len() {
            2 => solver.count_up_to(limit.saturating_add(1)),
            few => Ok(few as u64),
        });
        let (found, stopped) = match counted {
            Ok(found) => (found, None),
            Err(Error::Stopped(stop)) => {
                let so_far = u64::try_from(stop.count_so_far()).unwrap_or(u64::MAX);
                (so_far.max(solutions.len() as u64), Some(stop.reason()))
            }
            Err(error) => return Err(error),
        };
        solutions.truncate(limit.min(2) as usize);
        let exact = stopped.is_none() && found <= limit && found < u64::MAX;
        Ok(Count { count: found.min(limit), exact, solutions, stopped })
    }
}
