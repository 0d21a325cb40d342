//! Whether a second solution exists: by listing while that is quick, and then by solving with the first blocked.

use super::find_solution;
use super::listing::find_listing_effort;
use crate::compile::Form;
use crate::engine::Assignment;
use crate::ir::{Kind, Problem};
use crate::parallel::{ParallelSearch, Quota};
use crate::search::{Goal, QueryContext, SearchMethod};
use crate::store::Atom;
use crate::util::budget::StopReason;
use crate::util::ids::ConstraintId;

/// Appends solutions to `found` until there are two, or no more.
pub fn find_two_solutions(context: &QueryContext, found: &mut Vec<Assignment>) -> Result<(), StopReason> {
    let (problem, strategy) = (context.problem(), &context.query.strategy);
    if strategy.method != Some(SearchMethod::ClauseLearning) {
        let Some(search) = context.lease()? else { return Ok(()) };
        let mut search = ParallelSearch::new(context, search, &Goal::List, true);
        let effort = if strategy.method.is_some() { i64::MAX } else { find_listing_effort(context) };
        let deadline = search.effort().saturating_add(effort);
        while search.effort() < deadline {
            let outcome = search.run(
                &context.budget,
                Quota { effort: deadline - search.effort(), solution_count: 1, count_limit: None },
            );
            found.append(&mut search.findings.solutions);
            if found.len() >= 2 || outcome? {
                return Ok(());
            }
        }
    }
    if found.is_empty() {
        found.extend(find_solution(context)?);
    }
    let Some(first) = found.first() else { return Ok(()) };
    let stated = || problem.vars().filter(|&var| problem.find_derived(var).is_none()).collect();
    let mut vars: Vec<_> = strategy.projection.clone().unwrap_or_else(stated);
    vars.sort_unstable();
    vars.dedup();
    let (atoms, pool) =
        (vars.iter().map(|var| Atom::NotEqual(first[var.index()])).collect(), context.pool.clone());
    let pool = context.run_in_background(move || {
        let mut blocked = Problem::clone(&pool.problem);
        blocked.push(ConstraintId::DEFINITION, None, vars, Kind::Clause(atoms));
        pool.compile(blocked, Form::Merged)
    })?;
    let mut blocked = QueryContext { pool, ..context.clone() };
    std::sync::Arc::make_mut(&mut blocked.query.strategy)
        .stress
        .iter_mut()
        .for_each(|stress| stress.witness = None);
    found.extend(find_solution(&blocked)?);
    Ok(())
}
