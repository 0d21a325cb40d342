//! The number of solutions with each value of each variable.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::divide::Division;
use super::options::CountOptions;
use super::race::{MAX_SOLUTIONS_WITH_OVERSIZED, Unfinished, Verdict, run_race};
use super::residual::find_visible_variables;
use super::scheduler::{CountScheduler, Interrupt};
use super::total::{count, finish_count};
use crate::parallel::Listing;
use crate::search::{Assumption, Component, Lease, QueryContext};
use crate::util::budget::deferred_drop::DeferredDrop;
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::VarId;

/// Listing is faster than a count for each value up to this many solutions for each node of the count.
const LISTED_PER_NODE: u64 = 8;
/// Tallies of up to this many bytes are made whatever the memory budget, since they are the answer itself.
const MAX_UNBUDGETED_BYTES: u64 = 4 << 30;

/// The value indices that propagation leaves a variable, in ascending order, each with its number of solutions.
type Tally = Vec<(u64, BigUint)>;
/// `None` for a variable that is hidden or projected away.
pub type Tallies = Vec<Option<Tally>>;

pub enum MarginalsError {
    Unfinished(Unfinished),
    /// They could take this many bytes.
    TooLarge(u64),
}

impl<E: Into<Unfinished>> From<E> for MarginalsError {
    fn from(error: E) -> Self {
        Self::Unfinished(error.into())
    }
}

/// The count, and the tallies.
pub fn compute_marginals(
    context: &QueryContext,
    options: CountOptions,
) -> Result<(BigUint, Tallies), MarginalsError> {
    let (start_nodes, mut graph) =
        (context.budget.statistics().nodes, DeferredDrop::new(None, &context.budget));
    let total = match run_race(context, CountOptions { keeps_graph: true, ..options })? {
        Verdict::Divide(Division::Components(components, solution)) => {
            return combine_components(context, &components, &solution, options);
        }
        Verdict::Graph(built) => graph.insert(built).total(),
        verdict => finish_count(context, verdict, options)?,
    };
    let node_count = context.budget.statistics().nodes - start_nodes;
    let stopped = |reason| MarginalsError::Unfinished(Unfinished { reason, lower_bound: total.clone() });
    let mut tallies = DeferredDrop::new(create_empty_tallies(context), &context.budget);
    let search = if total == BigUint::ZERO { None } else { context.lease().map_err(stopped)? };
    let Some(search) = search else { return Ok((total, tallies.into_inner())) };

    let (engine, mut meter, mut open) = (&search.engine, Meter::new(&context.budget), Vec::new());
    let slots = || engine.network.layout.slots.iter().copied();
    // An oversized variable gets an entry only for each value that occurs.
    let oversized: Vec<_> = engine.list_oversized().filter(|var| tallies[var.index()].is_some()).collect();
    if let Some(&var) = oversized.first().filter(|_| total > MAX_SOLUTIONS_WITH_OVERSIZED.into()) {
        return Err(stopped(context.refuse_listing(var)));
    }
    let is_prefilled = |var: VarId| oversized.binary_search(&var).is_err();
    let value_count = slots()
        .filter(|it| tallies[it.var().index()].is_some() && is_prefilled(it.var()))
        .map(|slot| engine.store().size(slot));
    check_size(value_count.fold(0, u64::saturating_add), &total, options)?;
    for (slot, tally) in slots().zip(&mut *tallies).filter_map(|(slot, tally)| Some((slot, tally.as_mut()?)))
    {
        if !is_prefilled(slot.var()) {
            continue;
        }
        tally.reserve_exact(engine.store().size(slot) as usize);
        for index in engine.store().wide_indices(slot) {
            meter.spend(8).map_err(stopped)?;
            tally.push((index, BigUint::ZERO));
        }
        match &mut tally[..] {
            [(_, count)] => count.clone_from(&total),
            _ => open.push(slot.var()),
        }
    }
    if let Some(graph) = &*graph {
        match graph.tally(&mut tallies, &mut CountScheduler::new(context, options.for_part(), None)) {
            Ok(()) => return Ok((total, tallies.into_inner())),
            Err(Interrupt::Stopped(reason)) => return Err(stopped(reason)),
            Err(Interrupt::Full | Interrupt::Overtaken) => {}
        }
    }
    drop(graph);
    let ending = if !oversized.is_empty() || total <= BigUint::from(node_count + 1) * LISTED_PER_NODE {
        tally_by_listing(context, search, &open, &oversized, &mut tallies)
    } else {
        tally_by_counting(context, options.for_part(), &total, &open, &mut tallies)
    };
    ending.map_err(stopped)?;
    Ok((total, tallies.into_inner()))
}

fn create_empty_tallies(context: &QueryContext) -> Tallies {
    let (problem, visible) = (context.problem(), find_visible_variables(context));
    problem.vars().map(|var| (visible[var.index()] && !problem.is_hidden(var)).then(Vec::new)).collect()
}

fn check_size(value_count: u64, total: &BigUint, options: CountOptions) -> Result<(), MarginalsError> {
    let bytes = value_count.saturating_mul(size_of::<(u64, BigUint)>() as u64 + total.bits() / 8);
    if bytes > MAX_UNBUDGETED_BYTES.max(options.memory as u64) {
        Err(MarginalsError::TooLarge(bytes))
    } else {
        Ok(())
    }
}

/// A component's counts are multiplied by the totals of all the others.
fn combine_components(
    context: &QueryContext,
    components: &[Component],
    solution: &[u64],
    options: CountOptions,
) -> Result<(BigUint, Tallies), MarginalsError> {
    let mut parts = DeferredDrop::new(Vec::new(), &context.budget);
    let (mut total, mut value_count) = (BigUint::from(1u8), solution.len() as u64);
    for component in components {
        let (count, tallies) = compute_marginals(&component.context, options.for_part())?;
        value_count += tallies.iter().flatten().map(|tally| tally.len() as u64).sum::<u64>();
        total *= &count;
        check_size(value_count, &total, options)?;
        parts.push((count, tallies));
        context.budget.add_progress(f64::from(u8::from(options.reports_progress)) / components.len() as f64);
    }
    let (mut tallies, mut meter) =
        (DeferredDrop::new(create_empty_tallies(context), &context.budget), Meter::new(&context.budget));
    for (component, (count, part)) in components.iter().zip(&mut *parts) {
        let factor = &total / &*count;
        for (var, local) in &component.vars {
            let (Some(target), Some(tally)) = (&mut tallies[var.index()], part[local.index()].take()) else {
                continue;
            };
            *target = tally;
            for (_, count) in target {
                meter.spend(16 + total.bits() as usize / 16)?;
                *count *= &factor;
            }
        }
    }
    for (tally, &index) in tallies.iter_mut().zip(solution) {
        meter.spend(16 + total.bits() as usize / 64)?;
        tally
            .iter_mut()
            .filter(|tally| tally.is_empty())
            .for_each(|tally| tally.push((index, total.clone())));
    }
    Ok((total, tallies.into_inner()))
}

fn tally_by_listing(
    context: &QueryContext,
    search: Lease,
    open: &[VarId],
    oversized: &[VarId],
    tallies: &mut Tallies,
) -> Result<(), StopReason> {
    let (mut listing, mut sparse) = (Listing::new(context, search), BTreeMap::new());
    while let Some(solution) = listing.next(context)? {
        oversized.iter().for_each(|&var| *sparse.entry((var, solution[var.index()])).or_insert(0u64) += 1);
        for var in open {
            let (tally, index) =
                (tallies[var.index()].as_deref_mut().unwrap_or_default(), solution[var.index()]);
            tally[tally.partition_point(|entry| entry.0 < index)].1 += 1u8;
        }
    }
    for ((var, index), count) in sparse {
        tallies[var.index()].get_or_insert_default().push((index, count.into()));
    }
    Ok(())
}

/// Counts with each value assumed, except the last of each variable, which has the remainder.
fn tally_by_counting(
    context: &QueryContext,
    options: CountOptions,
    total: &BigUint,
    open: &[VarId],
    tallies: &mut Tallies,
) -> Result<(), StopReason> {
    for &var in open {
        let Some([others @ .., (_, remainder)]) = tallies[var.index()].as_deref_mut() else { continue };
        remainder.clone_from(total);
        for (index, tally) in others {
            context.budget.check()?;
            *tally = count(&context.with_assumptions([Assumption::equal(var, *index)]), options)
                .map_err(|stop| stop.reason)?;
            *remainder -= &*tally;
        }
    }
    Ok(())
}
