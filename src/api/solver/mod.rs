//! Asking queries. Settings are in one file, and each family of queries in another.

mod clues;
mod optimising;
mod random;
mod settings;
mod solving;

pub use random::RandomSolutions;

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::answers::Solution;
use super::catalog::Catalog;
use super::error::{Error, Found, Result, Stopped};
use crate::compile::Form;
use crate::engine::Assignment;
use crate::ir::{Problem, presolve};
use crate::search::{Lease, Pool, Query, QueryContext, Shard, ShardCache, Strategy};
use crate::util::budget::{BackgroundWorker, Budget, Limits, StopReason};
use crate::util::ids::VarId;

const MIN_DEFERRED_EXTENT: usize = 1 << 10;

/// A compiled [`Model`](crate::Model), with settings. It is immutable, cheap to clone, and can be shared
/// between threads. Each setting returns a new solver, and no query leaves anything behind for the next.
///
/// ```
/// use arcwise::{Model, constraints};
///
/// let mut model = Model::new();
/// let xs = model.vars(3, ['a', 'b', 'c']);
/// model.add(constraints::all_different(&xs));
/// let solver = model.solver()?;
/// assert_eq!(solver.count()?, 6u8.into());
/// assert_eq!(solver.given(xs[0], 'b').count()?, 2u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[derive(Clone)]
pub struct Solver {
    compiled: Arc<Compiled>,
    pub(crate) query: Query,
    pub(crate) settings: Arc<Settings>,
}

struct Compiled {
    catalog: Arc<Catalog>,
    merged: Arc<Pool>,
    /// The same without the variables that can be [substituted](presolve::substitute), if any can.
    substituted: Option<Arc<Pool>>,
    /// Built when a query first needs it.
    unmerged: OnceLock<Arc<Pool>>,
}

#[derive(Clone, Default)]
pub(crate) struct Settings {
    limits: Limits,
    /// Each is a part of the one before.
    shards: Vec<(Shard, Arc<ShardCache>)>,
    pub counting: crate::count::CountOptions,
    /// The first mistake made in a setting, which every query returns.
    mistake: Option<Error>,
}

impl Solver {
    pub(crate) fn new(problem: &Problem, catalog: Catalog, level: fearless_simd::Level) -> Self {
        let merged = Pool::new(Arc::new(problem.clone()), Form::Merged, level, BackgroundWorker::default());
        // A large model that clause learning starts on may never need the network.
        let network =
            (!merged.prefers_learning || problem.extent() < MIN_DEFERRED_EXTENT).then(|| merged.network());
        let substituted = network
            .and_then(|it| presolve::substitute(&it.problem))
            .map(|it| merged.compile(it, Form::Merged));
        let compiled =
            Arc::new(Compiled { catalog: Arc::new(catalog), merged, substituted, unmerged: OnceLock::new() });
        Self { compiled, query: Query::default(), settings: Arc::default() }
    }

    pub(crate) fn catalog(&self) -> &Arc<Catalog> {
        &self.compiled.catalog
    }

    pub(crate) fn problem(&self) -> &Arc<Problem> {
        &self.merged_pool().problem
    }

    pub(crate) fn merged_pool(&self) -> &Arc<Pool> {
        &self.compiled.merged
    }

    pub(crate) fn unmerged_pool(&self) -> &Arc<Pool> {
        self.compiled
            .unmerged
            .get_or_init(|| self.merged_pool().compile(self.problem().clone(), Form::Unmerged))
    }

    /// Starts a query that ignores shards, and with it the clock.
    pub(crate) fn start_query_on(&self, pool: &Arc<Pool>) -> Result<RunningQuery> {
        if let Some(mistake) = &self.settings.mistake {
            return Err(mistake.clone());
        }
        let context = QueryContext {
            pool: pool.clone(),
            query: self.query.clone(),
            budget: Budget::new(&self.settings.limits),
        };
        Ok(RunningQuery { context, catalog: self.catalog().clone() })
    }

    pub(crate) fn start_query(&self) -> Result<RunningQuery> {
        let mut running = self.start_query_on(self.merged_pool())?;
        for (shard, cache) in &self.settings.shards {
            let narrowed = running.context.clone().narrow_to(*shard, cache);
            running.context = narrowed.map_err(|reason| running.stopped(reason, Found::Nothing))?;
        }
        Ok(running)
    }

    /// Starts a query that reads only whole solutions, through [`RunningQuery::solution`], and `other_vars`.
    pub(crate) fn start_solution_query(
        &self,
        other_vars: impl IntoIterator<Item = VarId>,
    ) -> Result<RunningQuery> {
        // Every query must cut the same shards, so they are always cut from the whole problem.
        let Some(pool) = self.compiled.substituted.as_ref().filter(|_| self.settings.shards.is_empty())
        else {
            return self.start_query();
        };
        let Strategy { projection, first, in_order, preferred, .. } = &*self.query.strategy;
        let mut mentioned =
            (projection.iter().flatten().chain(first).copied().chain(in_order.iter().map(|it| it.var)))
                .chain(preferred.iter().map(|&(var, _)| var))
                .chain(self.query.assumptions.iter().map(|it| it.literal.var))
                .chain(other_vars);
        if mentioned.all(|var| pool.problem.find_substitution(var).is_none()) {
            self.start_query_on(pool)
        } else {
            self.start_query()
        }
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let catalog = self.catalog();
        let mut givens: Vec<String> =
            self.query.assumptions.iter().map(|given| catalog.show_given(given)).collect();
        givens.reverse();
        f.debug_struct("Solver")
            .field("variables", &catalog.visible_vars().count())
            .field("constraints", &catalog.constraints.len())
            .field("givens", &givens)
            .finish_non_exhaustive()
    }
}

/// A query under way, with the means to put its answer into the user's terms.
pub(crate) struct RunningQuery {
    pub context: QueryContext,
    pub catalog: Arc<Catalog>,
}

impl RunningQuery {
    /// A search at the fixpoint with the givens, or `None` if that is a wipe-out.
    pub fn lease(&self) -> Result<Option<Lease>> {
        self.context.lease().map_err(|reason| self.stopped(reason, Found::Nothing))
    }

    pub fn solution(&self, mut indices: Assignment) -> Solution {
        self.context.problem().complete(&mut indices);
        indices.truncate(self.catalog.domain_of.len());
        Solution::new(self.catalog.clone(), indices)
    }

    /// Drop the query's searches first, or their latest work is missing from the statistics.
    pub fn stopped(&self, reason: StopReason, found: Found) -> Error {
        if let Some(var) = self.context.budget.oversized_var() {
            return Error::Mistake { place: "query".into(), mistake: self.catalog.refuse_listing(var) };
        }
        Error::Stopped(Box::new(Stopped {
            reason,
            statistics: self.context.budget.statistics(),
            found,
            bound: self.context.budget.objective_bound(),
        }))
    }
}
