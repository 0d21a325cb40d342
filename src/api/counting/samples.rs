//! The endless list of random solutions.

use std::fmt;

use crate::api::answers::Solution;
use crate::api::error::{Error, Found, Result};
use crate::api::solver::{RunningQuery, Solver};
use crate::count::Sampler;

/// Uniformly random solutions, drawn as they are asked for. Made by [`Solver::samples`].
///
/// It is empty if there is no solution, and otherwise ends only with an error. Limits count from the first
/// sample, and cover them all.
pub struct Samples {
    stage: Stage,
}

enum Stage {
    Unstarted(Solver),
    Running(RunningQuery, Box<Sampler>),
    /// A call of `next` has not returned.
    Panicked,
    Ended,
}

impl Samples {
    pub(super) fn new(solver: Solver) -> Self {
        Self { stage: Stage::Unstarted(solver) }
    }

    fn advance(&mut self) -> Result<Option<Solution>> {
        let drawn = Self::draw(std::mem::replace(&mut self.stage, Stage::Panicked));
        self.stage = Stage::Ended;
        Ok(drawn?.map(|(stage, solution)| {
            self.stage = stage;
            solution
        }))
    }

    fn draw(stage: Stage) -> Result<Option<(Stage, Solution)>> {
        let (running, mut sampler) = match stage {
            Stage::Unstarted(solver) => {
                let running = solver.start_query()?;
                let sampler = Box::new(Sampler::new(&running.context, solver.settings.counting));
                (running, sampler)
            }
            Stage::Running(running, sampler) => (running, sampler),
            Stage::Panicked => return Err(Error::after_panic("samples")),
            Stage::Ended => return Ok(None),
        };
        let sample = running.context.budget.check().and_then(|()| sampler.next());
        let solution =
            sample.map_err(|reason| running.stopped(reason, Found::Nothing))?.map(|it| running.solution(it));
        Ok(solution.map(|solution| (Stage::Running(running, sampler), solution)))
    }
}

impl Iterator for Samples {
    type Item = Result<Solution>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

impl std::iter::FusedIterator for Samples {}

impl fmt::Debug for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Samples").finish_non_exhaustive()
    }
}
