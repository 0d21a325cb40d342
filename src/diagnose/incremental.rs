//! One learning search for all the solves of a query, which differ only in their assumptions. It keeps its
//! clauses between them, and is not built unless backtracking runs into difficulty.

use super::bounded::Verdict;
use crate::engine::Assignment;
use crate::learning::{Lit, PropagationError};
use crate::search::{Cdcl, Event, Extra, Goal, Outcome, QueryContext, Search, SearchMethod};
use crate::store::Literal;
use crate::util::budget::StopReason;

/// The effort of backtracking before learning starts, and more for each unit of the problem's extent.
const INITIAL_EFFORT: i64 = 1_000_000;
const INITIAL_EFFORT_PER_EXTENT: i64 = 1000;
/// Neither search gets more than this many times the effort of the other.
const MAX_RATIO: f64 = 16.0;

enum State {
    Unbuilt,
    Ready(Box<Cdcl>),
    Inconsistent,
    Failed,
}

pub struct Incremental {
    context: QueryContext,
    state: State,
    /// The assumption that the last run found false.
    refuted: Option<Lit>,
    /// The effort that learning may spend, and how much it gets for each unit that backtracking spends.
    credit: i64,
    ratio: f64,
}

impl Incremental {
    pub fn new(context: QueryContext) -> Self {
        let ratio = if context.pool.prefers_learning { 1.0 } else { 0.25 };
        let initial_effort = INITIAL_EFFORT + INITIAL_EFFORT_PER_EXTENT * context.problem().extent() as i64;
        Self {
            context,
            state: State::Unbuilt,
            refuted: None,
            credit: -(ratio * initial_effort as f64) as i64,
            ratio,
        }
    }

    fn record_error(&mut self, error: PropagationError) -> Result<(), StopReason> {
        self.state = State::Failed;
        if let PropagationError::Stopped(reason) = error { Err(reason) } else { Ok(()) }
    }

    /// Replaces the assumptions.
    pub fn assume(&mut self, literals: impl Iterator<Item = Literal>) -> Result<(), StopReason> {
        if let State::Unbuilt = self.state {
            match Cdcl::new(&self.context, None, Extra::Nothing) {
                Ok(search) => {
                    self.state = search.map_or(State::Inconsistent, |it| State::Ready(Box::new(it)))
                }
                Err(error) => self.record_error(error)?,
            }
        }
        if let State::Ready(search) = &mut self.state {
            search.return_to_root();
            search.assumptions = literals.map(|literal| search.learner.intern(literal)).collect();
            search.reset_restarts();
        }
        Ok(())
    }

    /// Goes on under the present assumptions, for about this much effort or this many conflicts.
    pub fn run(&mut self, effort: i64, conflict_count: u64) -> Result<Verdict, StopReason> {
        let State::Ready(search) = &mut self.state else {
            return Ok(if let State::Inconsistent = self.state {
                Verdict::Refuted
            } else {
                Verdict::Unknown
            });
        };
        let start = search.effort();
        let outcome = search
            .run(start.saturating_add(effort), search.learner.conflict_count.saturating_add(conflict_count));
        search.learner.engine.meter().flush();
        self.credit -= search.effort() - start;
        match outcome {
            Ok(Outcome::Solution) => return Ok(Verdict::Solved(search.read_solution())),
            Ok(Outcome::Paused) => return Ok(Verdict::Unknown),
            Ok(Outcome::Refuted(lit)) => self.refuted = Some(lit),
            Ok(Outcome::Exhausted) => self.state = State::Inconsistent,
            Err(error) => return self.record_error(error).map(|()| Verdict::Unknown),
        }
        Ok(Verdict::Refuted)
    }

    /// After a refutation, whether it needs each assumption.
    pub fn find_core(&mut self) -> Result<Vec<bool>, StopReason> {
        let (State::Ready(search), Some(refuted)) = (&mut self.state, self.refuted) else {
            return Ok(Vec::new());
        };
        let core: hashbrown::HashSet<_> =
            search.learner.find_decisions(!refuted)?.into_iter().chain([refuted]).collect();
        Ok(search.assumptions.iter().map(|lit| core.contains(lit)).collect())
    }

    /// One solution below the fixpoint of `search`, which has `assumptions` on top of the context's own. Whichever
    /// search answers gets more of the effort from then on.
    pub fn find_one(
        &mut self,
        search: &mut Search,
        assumptions: impl Iterator<Item = Literal>,
    ) -> Result<Option<Assignment>, StopReason> {
        let (method, mut assumptions) = (self.context.query.strategy.method, Some(assumptions));
        let is_forced = method == Some(SearchMethod::ClauseLearning);
        search.begin(&Goal::One, false);
        let (solution, factor) = loop {
            if is_forced || (self.credit > 0 && method.is_none()) {
                search.engine.meter().flush();
                assumptions.take().map_or(Ok(()), |literals| self.assume(literals))?;
                match self.run(if is_forced { i64::MAX } else { self.credit }, u64::MAX)? {
                    Verdict::Solved(solution) => break (Some(solution), 2.0),
                    Verdict::Refuted => break (None, 2.0),
                    Verdict::Unknown => {}
                }
            }
            let (start, factor) = (search.engine.effort(), if assumptions.is_some() { 1.0 } else { 0.7 });
            match search.advance()? {
                Event::Solution => break (Some(search.engine.assignment()), factor),
                Event::Exhausted => break (None, factor),
                Event::Pause => self.credit += (self.ratio * (search.engine.effort() - start) as f64) as i64,
            }
        };
        search.end();
        self.ratio = (self.ratio * factor).clamp(1.0 / MAX_RATIO, MAX_RATIO);
        Ok(solution)
    }
}
