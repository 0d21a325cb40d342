//! Searches kept between queries with their root fixpoint, so that a query pays only for what it adds.
//!
//! Invariant: a leased search behaves as a new one would, whatever earlier queries did with it.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, OnceLock};

use fearless_simd::Level;

use super::{Assumption, Query, Search, Strategy};
use crate::compile::{Form, Network};
use crate::engine::{Engine, is_consistent};
use crate::ir::{Kind, Primitive, Problem, presolve};
use crate::util::budget::{BackgroundWorker, Budget, Meter, StopReason, lock};
use crate::util::ids::VarId;

/// More would only be used by more threads than most machines have.
const MAX_IDLE: usize = 64;
/// A search whose trail is larger is dropped, since undoing it would delay the next query.
const MAX_IDLE_TRAIL_BYTES: usize = 1 << 25;

struct Pooled {
    search: Search,
    /// Whether it has reached the root fixpoint.
    is_started: bool,
}

pub struct Pool {
    pub problem: Arc<Problem>,
    pub level: Level,
    pub prefers_learning: bool,
    form: Form,
    /// Its problem has the same variables, and small constraints tabulated.
    network: OnceLock<Arc<Network>>,
    /// The pool of the [simplified](presolve::simplify) problem, if that differs.
    simplified: OnceLock<Option<Arc<Pool>>>,
    /// Shared by all the pools of one solver.
    pub worker: BackgroundWorker,
    #[expect(clippy::vec_box, reason = "a search is large, and moves in and out at every query")]
    idle: Mutex<Vec<Box<Pooled>>>,
}

impl Pool {
    /// The network is compiled at first use.
    pub fn new(problem: Arc<Problem>, form: Form, level: Level, worker: BackgroundWorker) -> Arc<Self> {
        let prefers_learning = prefers_learning(&problem);
        Arc::new(Self {
            problem,
            level,
            prefers_learning,
            form,
            network: OnceLock::new(),
            simplified: OnceLock::new(),
            worker,
            idle: Mutex::default(),
        })
    }

    pub fn network(&self) -> &Arc<Network> {
        self.network.get_or_init(|| {
            let problem = presolve::tabulate(&self.problem).map_or_else(|| self.problem.clone(), Arc::new);
            Arc::new(Network::new(problem, self.form, self.level))
        })
    }

    /// A pool for another problem or form, on the same instruction set.
    pub fn compile(&self, problem: impl Into<Arc<Problem>>, form: Form) -> Arc<Self> {
        Self::new(problem.into(), form, self.level, self.worker.clone())
    }
}

/// One query on one network.
#[derive(Clone)]
pub struct QueryContext {
    pub pool: Arc<Pool>,
    pub query: Query,
    pub budget: Arc<Budget>,
}

impl QueryContext {
    pub fn network(&self) -> &Arc<Network> {
        self.pool.network()
    }

    pub fn problem(&self) -> &Arc<Problem> {
        &self.pool.problem
    }

    pub fn refuse_listing(&self, var: VarId) -> StopReason {
        self.budget.refuse_listing(self.problem().origin(var))
    }

    pub fn with_assumptions(&self, more: impl IntoIterator<Item = Assumption>) -> Self {
        Self { query: self.query.with_assumptions(more), ..self.clone() }
    }

    /// The same query on the [simplified](presolve::simplify) problem, unless nothing would be gained.
    pub fn simplify(&self) -> Result<Option<Self>, StopReason> {
        // A hint for an alias would be lost, since no search branches on one.
        let Strategy { weights, preferred, .. } = &*self.query.strategy;
        if weights.is_some() {
            return Ok(None);
        } else if self.pool.simplified.get().is_none() {
            let pool = self.pool.clone();
            self.run_in_background(move || {
                pool.simplified.get_or_init(|| {
                    let simplified = pool.compile(presolve::simplify(&pool.problem)?, pool.form);
                    simplified.simplified.get_or_init(|| None);
                    Some(simplified)
                });
            })?;
        }
        let keeps_hints = |pool: &Arc<Pool>| {
            let is_alias =
                |var| pool.problem.find_derived(var).is_some() && self.problem().find_derived(var).is_none();
            !preferred.iter().any(|&(var, _)| is_alias(var))
        };
        let pool = self.pool.simplified.get().cloned().flatten().filter(keeps_hints);
        Ok(pool.map(|pool| Self { pool, ..self.clone() }))
    }

    /// Runs work that cannot be interrupted and takes time in proportion to the problem. See [`BackgroundWorker`].
    pub fn run_in_background<R: Send + 'static>(
        &self,
        job: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, StopReason> {
        self.pool.worker.run(&self.budget, self.problem().extent(), job)
    }

    /// A search at the fixpoint with the assumptions, or `None` if that is a wipe-out.
    pub fn lease(&self) -> Result<Option<Lease>, StopReason> {
        let Some(mut search) = self.lease_without_assumptions()? else { return Ok(None) };
        Ok(search.engine.assume(self.query.assumptions.iter().map(|it| it.literal))?.then_some(search))
    }

    /// A search at the root fixpoint with one level open, or `None` if that is a wipe-out.
    pub fn lease_without_assumptions(&self) -> Result<Option<Lease>, StopReason> {
        let mut lease = Lease { pooled: Some(self.take_search()?), pool: self.pool.clone() };
        let Pooled { search, is_started } = lease.pooled_mut();
        let engine = &mut search.engine;
        *engine.meter() = Meter::new(&self.budget);
        if !*is_started {
            if !is_consistent(engine.start().and_then(|()| engine.propagate_optional()))? {
                lease.pooled = None;
                return Ok(None);
            }
            engine.mark_root();
            *is_started = true;
        }
        // Undoing is left to the next query, which can be stopped in the middle of it.
        engine.reset()?;
        engine.push();
        search.pause_count = 0;
        search.set_strategy(&self.query.strategy);
        // What earlier queries left to rank must not count as this one's effort.
        search.policy.variables.refresh(&mut search.engine);
        Ok(Some(lease))
    }

    fn take_search(&self) -> Result<Box<Pooled>, StopReason> {
        loop {
            if let Some(pooled) = lock(&self.pool.idle).pop() {
                return Ok(pooled);
            }
            let pool = self.pool.clone();
            self.run_in_background(move || {
                if lock(&pool.idle).is_empty() {
                    let search = Search::new(Engine::new(pool.network().clone()));
                    lock(&pool.idle).push(Box::new(Pooled { search, is_started: false }));
                }
            })?;
        }
    }
}

/// A search that returns to its pool when dropped, from whatever state it is in.
pub struct Lease {
    pooled: Option<Box<Pooled>>,
    pool: Arc<Pool>,
}

impl Lease {
    #[inline(always)]
    fn pooled_mut(&mut self) -> &mut Pooled {
        self.pooled.as_mut().expect("a lease holds its search until it is dropped")
    }

    /// Moves the shallowest untried branch to a new search.
    pub fn split(&mut self) -> Self {
        let mut search = Search::clone(self);
        self.split_into(&mut search);
        Self { pooled: Some(Box::new(Pooled { search, is_started: true })), pool: self.pool.clone() }
    }
}

impl Deref for Lease {
    type Target = Search;

    #[inline(always)]
    fn deref(&self) -> &Search {
        &self.pooled.as_ref().expect("a lease holds its search until it is dropped").search
    }
}

impl DerefMut for Lease {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Search {
        &mut self.pooled_mut().search
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A propagator that panicked may have left anything half done.
        let Some(mut pooled) = self.pooled.take().filter(|_| !std::thread::panicking()) else { return };
        let meter = std::mem::take(pooled.search.engine.meter());
        if pooled.search.engine.store().trail_bytes() > MAX_IDLE_TRAIL_BYTES {
            return meter.budget().map_or((), |budget| budget.defer_drop(pooled));
        }
        let mut idle = lock(&self.pool.idle);
        if idle.len() < MAX_IDLE {
            idle.push(pooled);
        }
    }
}

/// Whether a problem is mostly logic and wide sums, which the SIMD kernel does little for.
fn prefers_learning(problem: &Problem) -> bool {
    let is_wide = |scope: &[_]| scope.iter().any(|&var| problem.domain(var).size > 128);
    let is_logical = |it: &Primitive| match it.kind {
        _ if it.guard.is_some() => true,
        Kind::Clause(_) => it.scope.first() != it.scope.last(),
        Kind::Linear(_) | Kind::Element(_) => is_wide(it.scope),
        Kind::Numeric(_) => true,
        _ => false,
    };
    4 * problem.primitives().filter(is_logical).map(|it| it.scope.len()).sum::<usize>()
        > problem.extent() - problem.var_count()
}
