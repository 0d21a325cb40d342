//! Exactly uniform samples.
//!
//! A sample is a random walk in the count's graph, or one sample of each independent component. Where there is no
//! graph it is drawn from a list of the solutions. Where they are too many to list, one variable gets a value, with
//! probability in proportion to the counts, and the rest is sampled in the same way. All of it is cached.

use std::sync::Arc;

use hashbrown::HashMap;
use num_bigint::BigUint;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::divide::Division;
use super::graph::Graph;
use super::limbs::sample_below;
use super::options::CountOptions;
use super::race::{MAX_SOLUTIONS_WITH_OVERSIZED, Verdict, run_race};
use super::residual::find_visible_variables;
use super::total::{count, finish_count};
use crate::engine::Assignment;
use crate::limits::MAX_DOMAIN_SIZE;
use crate::parallel::Listing;
use crate::search::{Assumption, Component, Components, QueryContext};
use crate::store::Slot;
use crate::util::budget::deferred_drop::DeferredDrop;
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::VarId;

/// This many solutions are worth listing even if they were counted at once.
const ALWAYS_LISTED: u64 = 1 << 10;

/// Where the samples of a query come from. An assignment has the values of the fixed variables.
enum Source {
    Graph(Graph, Assignment),
    /// The samplers come first, so that the components are the last to drop their networks.
    Components(Vec<Sampler>, Components, Assignment),
    List(Vec<Assignment>),
    /// A variable's values, each with the number of solutions that have it or an earlier one.
    Cases(VarId, Vec<(u64, BigUint)>),
}

pub struct Sampler {
    /// On one thread, so that what it finds depends on the seed alone.
    context: QueryContext,
    helper_count: usize,
    options: CountOptions,
    random: Xoshiro256PlusPlus,
    /// By the values that lead to them.
    sources: HashMap<Vec<u64>, Source>,
    bytes: usize,
}

fn with_helpers(mut context: QueryContext, helper_count: usize) -> QueryContext {
    Arc::make_mut(&mut context.query.strategy).helper_count = helper_count;
    context
}

impl Sampler {
    pub fn new(context: &QueryContext, options: CountOptions) -> Self {
        let strategy = &context.query.strategy;
        let (helper_count, random) =
            (strategy.helper_count, Xoshiro256PlusPlus::seed_from_u64(strategy.seed));
        Self {
            context: with_helpers(context.clone(), 0),
            helper_count,
            options,
            random,
            sources: HashMap::new(),
            bytes: 0,
        }
    }

    /// `None` if there is no solution.
    pub fn next(&mut self) -> Result<Option<Assignment>, StopReason> {
        let (mut assumptions, mut values) = (Vec::new(), Vec::new());
        loop {
            let meter = &mut Meter::new(&self.context.budget);
            meter.enter_nodes(1)?;
            meter.flush();
            if !self.sources.contains_key(&values) {
                if self.bytes > self.options.memory / 4 {
                    self.sources.retain(|path, _| values.starts_with(path));
                    self.bytes = 0;
                }
                let source = self.prepare(&self.context.with_assumptions(assumptions.clone()))?;
                self.bytes += 8 * values.len() + source.bytes();
                self.sources.insert(values.clone(), source);
            }
            match self.sources.get_mut(&values).expect("the source has been prepared") {
                Source::Graph(graph, fixed) => {
                    let mut sample = fixed.clone();
                    return graph.sample(&mut self.random, &mut sample, meter).map(|()| Some(sample));
                }
                Source::Components(samplers, components, fixed) => {
                    let mut sample = fixed.clone();
                    for (component, sampler) in components.iter().zip(samplers) {
                        sampler.random = Xoshiro256PlusPlus::seed_from_u64(self.random.next_u64());
                        sampler.next()?.iter().for_each(|part| component.write_solution(part, &mut sample));
                    }
                    return Ok(Some(sample));
                }
                Source::List(solutions) => return Ok(solutions.choose(&mut self.random).cloned()),
                Source::Cases(var, cases) => {
                    let rank = sample_below(&cases[cases.len() - 1].1, &mut self.random);
                    let index = cases[cases.partition_point(|(_, cumulative)| *cumulative <= rank)].0;
                    assumptions.push(Assumption::equal(*var, index));
                    values.push(index);
                }
            }
        }
    }

    fn prepare(&self, context: &QueryContext) -> Result<Source, StopReason> {
        let reports_progress = self.options.reports_progress && self.sources.is_empty();
        let options = CountOptions { keeps_graph: true, reports_progress, ..self.options };
        let start_nodes = context.budget.statistics().nodes;
        let total = match run_race(context, options).map_err(|stop| stop.reason)? {
            Verdict::Divide(Division::Components(components, solution)) => {
                // One component at a time is counted, but all keep what they have cached.
                let options = CountOptions {
                    memory: (options.memory / components.len()).max(options.memory.min(1 << 20)),
                    ..options.for_part()
                };
                let to_sampler =
                    |it: &Component| Self::new(&with_helpers(it.context.clone(), self.helper_count), options);
                return Ok(Source::Components(
                    components.iter().map(to_sampler).collect(),
                    components,
                    solution,
                ));
            }
            Verdict::Graph(graph) if graph.total() != BigUint::ZERO => {
                let graph = DeferredDrop::new(graph, &context.budget);
                let fixed = context.lease()?.map(|search| search.engine.assignment()).unwrap_or_default();
                return Ok(Source::Graph(graph.into_inner(), fixed));
            }
            verdict => finish_count(context, verdict, options).map_err(|stop| stop.reason)?,
        };
        let node_count = context.budget.statistics().nodes - start_nodes;
        let search = if total == BigUint::ZERO { None } else { context.lease()? };
        let Some(search) = search else { return Ok(Source::List(Vec::new())) };

        let (store, visible) = (search.engine.store(), find_visible_variables(context));
        let capacity = options.memory / 4 / (size_of::<Assignment>() + 8 * visible.len());
        let slots = visible.ones().map(|var| search.engine.slot(VarId(var as u32)));
        let smallest = slots.filter(|&slot| store.size(slot) > 1).min_by_key(|&slot| store.size(slot));
        let is_sparse = |slot: &Slot| {
            total <= store.size(*slot).min(MAX_SOLUTIONS_WITH_OVERSIZED).into()
                && !context.problem().domain(slot.var()).is_listed
        };
        let smallest = smallest.filter(|slot| !is_sparse(slot));
        if let Some(slot) =
            smallest.filter(|&slot| store.max(slot) - store.min(slot) >= MAX_DOMAIN_SIZE as u64)
        {
            return Err(context.refuse_listing(slot.var()));
        }
        let Some(slot) =
            smallest.filter(|_| total > node_count.max(ALWAYS_LISTED).min(capacity as u64).max(1).into())
        else {
            let mut listing = Listing::new(context, search);
            return std::iter::from_fn(|| listing.next(context).transpose())
                .collect::<Result<_, _>>()
                .map(Source::List);
        };
        let (mut cases, mut cumulative) = (Vec::new(), BigUint::ZERO);
        for index in store.wide_indices(slot).take_while(|&index| index < store.max(slot)) {
            context.budget.check()?;
            let case = with_helpers(
                context.with_assumptions([Assumption::equal(slot.var(), index)]),
                self.helper_count,
            );
            cumulative += count(&case, options.for_part()).map_err(|stop| stop.reason)?;
            cases.push((index, cumulative.clone()));
        }
        cases.push((store.max(slot), total));
        Ok(Source::Cases(slot.var(), cases))
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        for (_, source) in self.sources.drain() {
            // Components hold the budget, and their own samplers defer what is large.
            if !matches!(source, Source::Components(..)) {
                self.context.budget.defer_drop(source);
            }
        }
    }
}

impl Source {
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Graph(graph, fixed) => graph.bytes + 8 * fixed.len(),
                Self::Components(samplers, _, fixed) => {
                    samplers.iter().map(|it| it.options.memory / 4).sum::<usize>() + 8 * fixed.len()
                }
                Self::List(solutions) => solutions.iter().map(|it| size_of_val(it) + 8 * it.len()).sum(),
                Self::Cases(_, cases) => {
                    cases.iter().map(|it| size_of_val(it) + it.1.bits() as usize / 8).sum()
                }
            }
    }
}
