//! Dividing a count into smaller ones: by cases, or by independent components.

use super::plan::Plan;
use super::residual::Residual;
use super::scheduler::{CountResult, CountScheduler};
use crate::engine::{Assignment, Engine};
use crate::search::{Assumption, Component, Components, QueryContext, find_components};
use crate::solve::{Incumbent, solve_components};
use crate::util::budget::StopReason;
use crate::util::ids::VarId;

pub enum Division {
    /// The count is the sum over these values of a variable. With none, it is zero.
    Cases(VarId, Vec<u64>),
    /// The count is the product over the components, each of which has a solution. The assignment is a solution
    /// of the whole.
    Components(Components, Assignment),
}

impl Division {
    pub fn by_components(
        whole: &QueryContext,
        engine: &mut Engine,
        groups: &[Vec<VarId>],
    ) -> Result<Self, StopReason> {
        let (components, mut incumbent) =
            (Component::extract_all(whole, engine, groups)?, Incumbent::default());
        solve_components(&components, &[], engine.assignment(), &mut incumbent)?;
        Ok(incumbent
            .into_solution()
            .map_or(Self::Cases(VarId(0), Vec::new()), |solution| Self::Components(components, solution)))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Cases(_, values) => values.len(),
            Self::Components(components, _) => components.len(),
        }
    }

    pub fn piece(&self, whole: &QueryContext, index: usize) -> QueryContext {
        match self {
            Self::Cases(var, values) => whole.with_assumptions([Assumption::equal(*var, values[index])]),
            Self::Components(components, _) => components[index].context.clone(),
        }
    }
}

/// Pieces that need less memory than the whole, if there are any.
pub fn divide_to_fit(
    context: &QueryContext,
    residual: &Residual,
    plan: &Plan,
    scheduler: &mut CountScheduler,
) -> CountResult<Option<Division>> {
    let engine = &mut residual.search.borrow_mut().engine;
    let components = find_components(engine)?;
    if components.len() > 1 {
        let halves: Vec<_> = components.chunks(components.len().div_ceil(2)).map(<[_]>::concat).collect();
        return Ok(Some(Division::by_components(context, engine, &halves)?));
    }
    // Fixing a variable shrinks the layers from its position to that of its last neighbour.
    let mut share_before = vec![0.0];
    (0..residual.len()).for_each(|position| share_before.push(share_before[position] + plan.share(position)));
    let find_last =
        |vars: &mut dyn Iterator<Item = u32>| vars.map(|var| plan.positions[var as usize]).max().unwrap_or(0);
    let scope_ends: Vec<u32> =
        residual.scopes.iter().map(|scope| find_last(&mut scope.members.iter().copied())).collect();
    scheduler.spend(10 * residual.extent())?;
    let estimate_saving = |var: usize| {
        let linked =
            find_last(&mut residual.links.get(var).iter().map(|link| link.other)).max(plan.positions[var]);
        let last = residual
            .scopes_of
            .get(var)
            .iter()
            .map(|&scope| scope_ends[scope as usize])
            .fold(linked, u32::max);
        (share_before[last as usize + 1] - share_before[plan.positions[var] as usize], var)
    };
    let best = residual.hidden.zeroes().map(estimate_saving).max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.map(|(_, var)| Division::Cases(residual.vars[var], residual.values.get(var).to_vec())))
}
