//! Backtracking as one member of the portfolio.

use std::sync::Arc;

use crate::ir::Term;
use crate::parallel::{ParallelSearch, Quota};
use crate::search::{Exchange, Goal, Objective, QueryContext};
use crate::util::budget::StopReason;

pub struct Backtracking {
    search: ParallelSearch,
    objective: Option<Arc<[Term]>>,
    /// A search that ignores the objective, which may lead the other to where there is no solution. It runs in
    /// most turns after the first, until there is one.
    feasibility: Option<ParallelSearch>,
    turn_count: u64,
}

impl Backtracking {
    /// `None` if the root is inconsistent.
    pub fn new(
        context: &QueryContext,
        objective: Option<&Arc<[Term]>>,
        reports_progress: bool,
    ) -> Result<Option<Self>, StopReason> {
        let Some(search) = context.lease()? else { return Ok(None) };
        let to_goal = |terms: &Arc<[Term]>| {
            Goal::Minimize(Arc::new(Objective::new(terms.clone(), &search.engine.network)))
        };
        let goal = objective.map_or(Goal::One, to_goal);
        let search = ParallelSearch::new(context, search, &goal, reports_progress);
        Ok(Some(Self { search, objective: objective.cloned(), feasibility: None, turn_count: 0 }))
    }

    pub fn estimate_remaining_effort(&self) -> f64 {
        self.feasibility.as_ref().unwrap_or(&self.search).estimate_remaining_effort()
    }

    /// Runs until it has improved the incumbent, or finished, or spent `effort`. Returns the effort spent.
    pub fn run(
        &mut self,
        context: &QueryContext,
        exchange: &mut Exchange,
        effort: i64,
    ) -> Result<i64, StopReason> {
        let ignores_objective =
            self.objective.is_some() && exchange.best.is_none() && !self.turn_count.is_multiple_of(3);
        self.turn_count += 1;
        if exchange.best.is_some() {
            self.feasibility = None;
        } else if ignores_objective && self.feasibility.is_none() {
            self.feasibility =
                context.lease()?.map(|search| ParallelSearch::new(context, search, &Goal::One, false));
        }
        let (search, is_minimizing) = match &mut self.feasibility {
            Some(search) if ignores_objective => (search, false),
            _ => (&mut self.search, self.objective.is_some()),
        };
        let start = search.effort();
        search.findings.best_value = exchange.best_value();
        let quota = Quota { effort, solution_count: 1, count_limit: (!is_minimizing).then_some(1) };
        let outcome = search.run(&context.budget, quota);
        if let Some(solution) = search.findings.solutions.drain(..).next_back() {
            let terms = self.objective.iter().flat_map(|terms| terms.iter());
            exchange.offer(terms.map(|term| term.value(solution[term.var.index()])).sum(), solution);
        }
        search.flush_meters();
        if outcome? && (is_minimizing || exchange.best.is_none()) {
            exchange.raise_bound(i128::MAX);
        }
        Ok((search.effort() - start).max(0))
    }
}
