//! Puzzle generation: a minimal set of clues under which a known solution is the only one.
//!
//! The clues are tried in turn. One is needed if, without it and those already dropped, another solution appears,
//! which has to break it. A clue that is needed stays so as others go, so one pass is enough. Each check is exact,
//! so the result depends only on the order of the clues.
//!
//! Backtracking answers the easy checks at once, and clause learning keeps what it learns from one hard check to
//! the next. They take turns within a check, in shares that follow which has been answering.

mod learning;

use fixedbitset::FixedBitSet;

use self::learning::LearningChecker;
use crate::diagnose::{Dropping, leave_each_out};
use crate::engine::Assignment;
use crate::learning::PropagationError;
use crate::search::{Assumption, Event, Goal, QueryContext, Search, SearchMethod};
use crate::store::Literal;
use crate::util::budget::StopReason;
use crate::util::ids::VarId;

/// The nodes of one turn of backtracking.
const NODES_PER_TURN: u64 = 32;
/// The effort of building the learning search, and more for each unit of the problem's extent.
const SETUP_EFFORT: f64 = 1e6;
const SETUP_EFFORT_PER_EXTENT: f64 = 1000.0;
/// The bounds on the effort that learning gets for each unit of backtracking. With less, backtracking would answer
/// even the checks that it is far slower at, and so keep its share.
const MIN_RATIO: f64 = 0.5;
const MAX_RATIO: f64 = 16.0;

/// What both searches know.
struct Puzzle<'a> {
    context: &'a QueryContext,
    solution: &'a [u64],
    /// The variables that tell solutions apart, in ascending order.
    distinguishing: Vec<VarId>,
    clues: &'a [Assumption],
    /// For each clue that has been checked, whether it is needed.
    are_needed: Vec<bool>,
}

/// Which of `clues` are not needed, or `None` if even all of them allow another solution. They must hold in
/// `solution`, and so must the query's assumptions, which always stay.
pub fn find_spare_clues(
    context: &QueryContext,
    solution: &Assignment,
    clues: &[Assumption],
) -> Result<Option<FixedBitSet>, StopReason> {
    let (mut context, problem) = (context.clone(), context.problem());
    let strategy = std::sync::Arc::make_mut(&mut context.query.strategy);
    // Another solution is likeliest near the known one.
    strategy.preferred = problem.vars().zip(solution.iter().copied()).collect();
    let mut distinguishing = strategy.projection.clone().unwrap_or_else(|| problem.vars().collect());
    distinguishing.sort_unstable();
    distinguishing.dedup();
    let puzzle = Puzzle { context: &context, solution, distinguishing, clues, are_needed: Vec::new() };
    let debt = SETUP_EFFORT + SETUP_EFFORT_PER_EXTENT * problem.extent() as f64;
    let may_learn = context.query.strategy.method != Some(SearchMethod::Backtracking);
    let mut race = Race { puzzle, learning: None, may_learn, won_effort: [debt; 2], credit: -debt };

    let Some(mut search) = context.lease()? else { return Ok(None) };
    if race.has_other_solution(&mut search, clues.iter().map(|clue| clue.literal), None)? {
        return Ok(None);
    }
    let spare = leave_each_out(&mut search, clues, Dropping::Together, &mut |search, clue| {
        let is_needed = race.has_other_solution(search, [!clue.literal], Some(clue.literal))?;
        race.puzzle.are_needed.push(is_needed);
        context.budget.add_progress(1.0 / clues.len() as f64);
        Ok(!is_needed)
    })?;
    Ok(Some(spare))
}

struct Race<'a> {
    puzzle: Puzzle<'a>,
    learning: Option<LearningChecker>,
    may_learn: bool,
    /// The effort of the checks that backtracking has answered, and of those that learning has. It sets their shares.
    won_effort: [f64; 2],
    /// The effort that learning is owed.
    credit: f64,
}

impl Race<'_> {
    /// Whether there is another solution under the present clues, of which `broken` is negated. With `assumptions`,
    /// the engine has all that.
    fn has_other_solution(
        &mut self,
        search: &mut Search,
        assumptions: impl IntoIterator<Item = Literal>,
        broken: Option<Literal>,
    ) -> Result<bool, StopReason> {
        let depth = search.engine.store().depth();
        search.engine.push();
        let answer = search.engine.assume(assumptions)? && self.take_turns(search, broken)?;
        search.engine.pop_to(depth);
        Ok(answer)
    }

    fn take_turns(&mut self, search: &mut Search, broken: Option<Literal>) -> Result<bool, StopReason> {
        let Puzzle { context, solution, ref distinguishing, .. } = self.puzzle;
        // A list has each solution once, so at most one that is not another.
        let is_any_other = broken.is_some_and(|it| distinguishing.binary_search(&it.var).is_ok());
        search.begin(if is_any_other { &Goal::One } else { &Goal::List }, false);
        let (is_forced, mut spent) =
            (context.query.strategy.method == Some(SearchMethod::ClauseLearning), 0.0);
        loop {
            if !is_forced || !self.may_learn {
                let start = search.engine.effort();
                search.engine.meter().grant_nodes(NODES_PER_TURN)?;
                let event = search.advance()?;
                // The other search may need the nodes that this one was granted.
                search.engine.meter().flush();
                let differs = |var: &VarId| {
                    search.engine.store().min(search.engine.slot(*var)) != solution[var.index()]
                };
                if event == Event::Exhausted
                    || (event == Event::Solution && self.puzzle.distinguishing.iter().any(differs))
                {
                    self.won_effort[0] += spent;
                    return Ok(event == Event::Solution);
                }
                let effort = (search.engine.effort() - start) as f64;
                self.credit += effort * (self.won_effort[1] / self.won_effort[0]).clamp(MIN_RATIO, MAX_RATIO);
                spent += effort;
            }
            if self.may_learn && (is_forced || self.credit > 0.0) {
                let credit = self.credit;
                let answer = self.run_learning(broken, if is_forced { i64::MAX } else { self.credit as i64 });
                spent += credit - self.credit;
                match answer {
                    Ok(None) => {}
                    Ok(Some(answer)) => {
                        self.won_effort[1] += spent;
                        return Ok(answer);
                    }
                    Err(PropagationError::Stopped(reason)) => return Err(reason),
                    Err(_) => (self.learning, self.may_learn) = (None, false),
                }
            }
        }
    }

    fn run_learning(
        &mut self,
        broken: Option<Literal>,
        effort: i64,
    ) -> Result<Option<bool>, PropagationError> {
        if self.learning.is_none() {
            self.learning = LearningChecker::new(&self.puzzle)?;
        }
        let Some(learning) = &mut self.learning else { return Ok(Some(false)) };
        let start = learning.effort();
        let answer = learning.run(&self.puzzle, broken, start.saturating_add(effort));
        self.credit -= (learning.effort() - start) as f64;
        answer
    }
}
