//! One attempt at a count: search and decomposition take turns, and the first to finish has the answer.
//!
//! The search starts alone, so a small query never pays for more. After that, independent components are counted
//! separately, and within one, whichever method is expected to win gets nearly all the effort.

use num_bigint::BigUint;

use super::divide::{Division, divide_to_fit};
use super::graph::Graph;
use super::layers::Frontier;
use super::options::{CountOptions, Method};
use super::plan::Plan;
use super::residual::Residual;
use super::scheduler::{CountResult, CountScheduler, DfsCounter, Interrupt, NODE_WORK};
use super::tree_size::estimate_search_work;
use super::{reader, stream};
use crate::ir::Kind;
use crate::search::{Lease, QueryContext, find_components};
use crate::solve::group_components;
use crate::util::budget::StopReason;
use crate::util::ids::VarId;

/// The effort that the search spends alone, even on the smallest model.
const INITIAL_EFFORT: i64 = 40_000;
/// The effort, for each variable and scope entry, of getting as far as a plan.
const PLANNING_WORK: usize = 60;
/// Estimates of the search are far too low where most dives end in a short cycle or a small component, so a problem
/// with a graph constraint stakes this much on decomposition.
const GRAPH_STAKE: f64 = 1e6;
pub const MAX_SOLUTIONS_WITH_OVERSIZED: u64 = 1 << 18;

pub enum Verdict {
    Count(BigUint),
    Graph(Graph),
    /// It has to be counted in pieces.
    Divide(Division),
}

/// A count that a limit cut short.
pub struct Unfinished {
    pub reason: StopReason,
    pub lower_bound: BigUint,
}

impl From<StopReason> for Unfinished {
    fn from(reason: StopReason) -> Self {
        Self { reason, lower_bound: BigUint::ZERO }
    }
}

#[inline]
pub fn run_race(context: &QueryContext, options: CountOptions) -> Result<Verdict, Unfinished> {
    let Some(search) = context.lease()? else { return Ok(Verdict::Count(BigUint::ZERO)) };
    let is_listed = |var: VarId| {
        context.problem().find_derived(var).is_none()
            && context.query.strategy.projection.as_ref().is_none_or(|it| it.contains(&var))
    };
    let oversized = search.engine.list_oversized().find(|&var| is_listed(var));
    if let Some(var) = oversized {
        return count_with_oversized(context, search, var, options);
    }
    let depth = search.engine.store().depth();
    let mut counter = DfsCounter::new(context, search, options);
    let mut ending = match options.method {
        Method::Search => counter.run(&context.budget, i64::MAX),
        Method::Decomposition => Ok(false),
        // Even the shortest run of the search takes as long as counting a small graph.
        Method::Race if options.limit.is_none() && has_graph(context) => Ok(false),
        Method::Race => {
            counter.run(&context.budget, INITIAL_EFFORT + 100 * context.problem().var_count() as i64)
        }
    };
    if ending == Ok(false) {
        // Every open branch has an untried sibling, which gives a first estimate of the tree.
        let search_work = NODE_WORK * (counter.search.depth().saturating_sub(depth) as f64).exp2();
        ending = match decompose(
            context,
            options,
            (options.method == Method::Race).then_some(&mut counter),
            search_work,
        ) {
            Ok(verdict) => return Ok(verdict),
            Err(Interrupt::Overtaken) => Ok(true),
            Err(Interrupt::Full) => counter.run(&context.budget, i64::MAX),
            Err(Interrupt::Stopped(reason)) => Err(reason),
        };
    }
    let count = counter.search.findings.count.total();
    match ending {
        Ok(_) => Ok(Verdict::Count(count)),
        Err(reason) => Err(Unfinished { reason, lower_bound: count }),
    }
}

fn has_graph(context: &QueryContext) -> bool {
    context.problem().primitives().any(|primitive| matches!(primitive.kind, Kind::Subgraph(_)))
}

/// Where a variable has too many values to list, only few solutions can be counted, unless it is unconstrained.
#[cold]
fn count_with_oversized(
    context: &QueryContext,
    mut search: Lease,
    var: VarId,
    options: CountOptions,
) -> Result<Verdict, Unfinished> {
    if search.engine.is_entailed() {
        return Ok(Verdict::Count(search.engine.store().size(search.engine.slot(var)).into()));
    }
    let components = find_components(&mut search.engine)?;
    if components.len() > 1 {
        return Ok(Verdict::Divide(Division::by_components(context, &mut search.engine, &components)?));
    }
    let limit = options.limit.unwrap_or(MAX_SOLUTIONS_WITH_OVERSIZED + 1);
    let mut counter = DfsCounter::new(context, search, CountOptions { limit: Some(limit), ..options });
    let (ending, lower_bound) =
        (counter.run(&context.budget, i64::MAX), counter.search.findings.count.total());
    match ending {
        Ok(_) if options.limit.is_some() || lower_bound < limit.into() => Ok(Verdict::Count(lower_bound)),
        _ => Err(Unfinished {
            reason: ending.err().unwrap_or_else(|| context.refuse_listing(var)),
            lower_bound,
        }),
    }
}

/// Tries to finish before the search does. `Full` leaves the query to the search.
#[inline(never)]
fn decompose(
    context: &QueryContext,
    options: CountOptions,
    counter: Option<&mut DfsCounter>,
    first_estimate: f64,
) -> CountResult<Verdict> {
    let (problem, is_forced) = (context.problem(), counter.is_none());
    let scheduler = &mut CountScheduler::new(context, options, counter);
    // A search that may stop early needs about one path for each solution, if it finds them easily.
    let max_work =
        options.limit.map_or(f64::INFINITY, |limit| NODE_WORK * limit as f64 * problem.var_count() as f64);
    scheduler.search_work = first_estimate.min(max_work);
    if has_graph(context) {
        scheduler.min_stake = GRAPH_STAKE;
    }
    scheduler.spend(PLANNING_WORK * problem.extent() / 4)?;

    let Some(mut search) = context.lease()? else { return Ok(Verdict::Count(BigUint::ZERO)) };
    let groups = if is_forced { Vec::new() } else { group_components(&mut search.engine, &[])? };
    if groups.len() > 1 {
        return Ok(Verdict::Divide(Division::by_components(context, &mut search.engine, &groups)?));
    }
    scheduler.spend(PLANNING_WORK * problem.extent())?;
    let residual = &mut Residual::new(context, search, scheduler)?;
    reader::add_scopes(residual, scheduler)?;
    scheduler.search_work =
        estimate_search_work(residual, &context.query.strategy, scheduler)?.max(first_estimate).min(max_work);
    let plan = &Plan::new(residual, scheduler)?;
    scheduler.own_work = plan.total_work;
    if options.keeps_graph {
        match Graph::new(&mut Frontier::new(residual, plan), scheduler) {
            Err(Interrupt::Full) => scheduler.start_over(),
            graph => return graph.map(Verdict::Graph),
        }
    }
    match stream::count(&mut Frontier::new(residual, plan), scheduler) {
        Err(Interrupt::Full) => scheduler.start_over(),
        count => return count.map(Verdict::Count),
    }
    if !is_forced && !scheduler.expects_to_win() {
        return Err(Interrupt::Full);
    }
    divide_to_fit(context, residual, plan, scheduler)?.map(Verdict::Divide).ok_or(Interrupt::Full)
}
