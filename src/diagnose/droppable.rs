//! The givens that a unique solution can do without.

use fixedbitset::FixedBitSet;

use super::bounded::Verdict;
use super::incremental::Incremental;
use super::leave_out::{Dropping, leave_each_out};
use super::repair::Repair;
use crate::engine::Assignment;
use crate::search::{Assumption, Goal, Query, QueryContext, Search};
use crate::solve::find_two_solutions;
use crate::store::Literal;
use crate::util::budget::StopReason;

/// Which of `givens`, the query's own, can go; `None` unless there is exactly one solution.
pub fn find_droppable(
    context: &QueryContext,
    givens: &[Assumption],
    dropping: Dropping,
) -> Result<Option<FixedBitSet>, StopReason> {
    let Some(solution) = find_only_solution(context)? else { return Ok(None) };
    let Some(mut search) = context.lease_without_assumptions()? else { return Ok(None) };
    let mut projected = FixedBitSet::with_capacity(solution.len());
    match &context.query.strategy.projection {
        Some(vars) => projected.extend(vars.iter().map(|var| var.index())),
        None => projected.insert_range(..),
    }
    let query = Query { strategy: context.query.strategy.clone(), ..Query::default() };
    let (repair, incremental) =
        (Repair::new(context.network()), Incremental::new(QueryContext { query, ..context.clone() }));
    let mut alternatives = Alternatives { repair, incremental, givens, solution, projected };
    leave_each_out(&mut search, givens, dropping, &mut |search, given| {
        Ok(!alternatives.appear_without(search, given)?)
    })
    .map(Some)
}

fn find_only_solution(context: &QueryContext) -> Result<Option<Assignment>, StopReason> {
    let mut found = Vec::new();
    find_two_solutions(context, &mut found)?;
    Ok(found.pop().filter(|_| found.is_empty()))
}

/// Looks for solutions other than the one that is known.
struct Alternatives<'a> {
    repair: Option<Repair>,
    incremental: Incremental,
    givens: &'a [Assumption],
    solution: Assignment,
    projected: FixedBitSet,
}

impl Alternatives<'_> {
    /// Whether a second solution appears without `given`. It would have to break it, or it was there before.
    fn appear_without(&mut self, search: &mut Search, given: &Assumption) -> Result<bool, StopReason> {
        let engine = &mut search.engine;
        engine.push();
        let found = engine.assume([!given.literal])? && self.find(search, !given.literal)?;
        search.engine.pop();
        Ok(found)
    }

    fn find(&mut self, search: &mut Search, broken: Literal) -> Result<bool, StopReason> {
        let Self { solution, projected, .. } = self;
        let var = broken.var;
        // A repair reads every variable of a long constraint, even where the givens have fixed them all.
        if self.repair.is_some() && projected[var.index()] && search.is_nearly_solved()? {
            return Ok(true);
        }
        match self.repair.as_mut().map(|repair| repair.run(&mut search.engine, solution, var)).transpose()? {
            Some(Verdict::Refuted) => return Ok(false),
            Some(Verdict::Solved(changes)) if changes.iter().any(|(var, _)| projected[var.index()]) => {
                return Ok(true);
            }
            _ => {}
        }
        if projected[var.index()] {
            let is_held = |it: &Literal| search.engine.store().entails(search.engine.slot(it.var), it.atom);
            let held: Vec<_> =
                self.givens.iter().map(|it| it.literal).filter(is_held).chain([broken]).collect();
            return Ok(self.incremental.find_one(search, held.into_iter())?.is_some());
        }
        // A list has each projected solution once, so this looks at two at most.
        search.begin(&Goal::List, false);
        let mut found = false;
        while !found && search.next_solution()? {
            let other = search.engine.assignment();
            found = projected.ones().any(|var| other[var] != solution[var]);
        }
        search.end();
        Ok(found)
    }
}
