//! Finding one solution, or the best: a short search, presolve, and then a search of each independent component.

mod backtracking;
mod decompose;
mod listing;
mod portfolio;
mod round;
mod uniqueness;
mod weights;

pub use decompose::{group_components, solve_components};

use std::sync::Arc;

pub use listing::start_listing;
pub use uniqueness::find_two_solutions;

use self::portfolio::Portfolio;
use crate::engine::Assignment;
use crate::ir::Term;
use crate::search::{Component, QueryContext, is_connected};
use crate::util::budget::{Budget, StopReason};

/// The effort that the whole problem gets before it is split into components, and more for each unit of its extent.
const INITIAL_EFFORT: i64 = 100_000;
const INITIAL_EFFORT_PER_EXTENT: i64 = 500;

type Observer<'a> = dyn FnMut(i128, &Assignment) + 'a;

/// The best solution so far, with its objective value.
#[derive(Default)]
pub struct Incumbent<'a> {
    pub best: Option<(i128, Arc<Assignment>)>,
    /// No solution is better than this, once anything is known.
    pub bound: Option<i128>,
    /// Sees each improvement.
    pub observer: Option<&'a mut Observer<'a>>,
}

impl Incumbent<'_> {
    fn value(&self) -> Option<i128> {
        self.best.as_ref().map(|&(value, _)| value)
    }

    fn offer(&mut self, value: i128, solution: impl Into<Arc<Assignment>>) {
        if self.value().is_none_or(|best| value < best) {
            let (_, solution) = self.best.insert((value, solution.into()));
            self.observer.iter_mut().for_each(|observe| observe(value, solution));
        }
    }

    fn raise_bound(&mut self, bound: i128) {
        self.bound = self.bound.max(Some(bound.min(self.value().unwrap_or(i128::MAX))));
    }

    fn report(&self, budget: &Budget) {
        budget.report_objective(self.value(), self.bound);
    }

    pub fn into_solution(self) -> Option<Assignment> {
        self.best.map(|(_, solution)| Arc::unwrap_or_clone(solution))
    }
}

pub fn find_solution(context: &QueryContext) -> Result<Option<Assignment>, StopReason> {
    let mut incumbent = Incumbent::default();
    minimize(context, None, &mut incumbent).map(|()| incumbent.into_solution())
}

/// Leaves an optimal solution in `incumbent`, or after a stop the best that was found. With no objective, every
/// solution is optimal.
pub fn minimize(
    context: &QueryContext,
    objective: Option<Arc<[Term]>>,
    incumbent: &mut Incumbent,
) -> Result<(), StopReason> {
    let initial_effort = INITIAL_EFFORT + INITIAL_EFFORT_PER_EXTENT * context.problem().extent() as i64;
    // Backtracking answers most queries sooner than presolve could. Learning has to encode the problem anyway.
    let simplifies_first = context.pool.prefers_learning || context.query.strategy.stress.is_some();
    let mut portfolio = Portfolio::new(context, objective.clone(), true);
    if !simplifies_first && portfolio.run(context, initial_effort, incumbent)? {
        return Ok(());
    } else if let Some(simplified) = context.simplify()? {
        drop(portfolio);
        return minimize(&simplified, objective, incumbent);
    } else if simplifies_first && portfolio.run(context, initial_effort, incumbent)? {
        return Ok(());
    }
    let terms = objective.as_deref().unwrap_or_default();
    // Learning keeps the components of a satisfaction problem apart by itself.
    if context.pool.prefers_learning && is_connected(context.problem(), terms) {
        return portfolio.run(context, i64::MAX, incumbent).map(drop);
    }
    let Some(mut search) = context.lease()? else { return Ok(()) };
    let groups = group_components(&mut search.engine, terms)?;
    if groups.len() < 2 {
        drop(search);
        return portfolio.run(context, i64::MAX, incumbent).map(drop);
    }
    drop(portfolio);
    let components = Component::extract_all(context, &mut search.engine, &groups)?;
    let fixed_values = search.engine.assignment();
    drop(search);
    solve_components(&components, terms, fixed_values, incumbent)
}
