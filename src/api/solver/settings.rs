//! Settings: each takes `&self` and returns a new solver. A mistake in one is returned by every query.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Settings, Solver};
use crate::api::answers::Solution;
use crate::api::error::{Error, Mistake};
use crate::api::values::{Value, VarList};
use crate::search::{
    Assumption, PhaseEntry, SearchMethod, Shard, Strategy, Stress, ValueOrder, VariableOrder,
};
use crate::store::{Atom, Literal};
use crate::util::budget::{Cancel, Progress, Statistics, lock};
use crate::util::ids::{Var, VarId};

impl Solver {
    /// Holds a variable to a value. With a value that it does not have, there is no solution.
    #[track_caller]
    #[must_use]
    #[doc(alias = "assumption")]
    pub fn given<T: Value>(&self, var: Var<T>, value: T) -> Self {
        self.given_all([(var, value)])
    }

    /// [`given`](Self::given) for many variables at once. Repeated calls add up.
    #[track_caller]
    #[must_use]
    pub fn given_all<T: Value>(&self, pairs: impl IntoIterator<Item = (Var<T>, T)>) -> Self {
        self.assume(pairs, false)
    }

    /// Keeps a variable from a value. It is a given like any other, in conflicts too.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let day = model.var(["Mon", "Tue", "Wed"]);
    /// assert_eq!(model.solver()?.given_not(day, "Tue").count()?, 2u8.into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn given_not<T: Value>(&self, var: Var<T>, value: T) -> Self {
        self.assume([(var, value)], true)
    }

    #[track_caller]
    fn assume<T: Value>(&self, pairs: impl IntoIterator<Item = (Var<T>, T)>, is_negated: bool) -> Self {
        let pairs = pairs.into_iter();
        let mut givens = Vec::with_capacity(pairs.size_hint().1.unwrap_or(0).min(128));
        for (var, value) in pairs {
            let Some(values) = self.catalog().values(var) else {
                return self.with_mistake("given", Mistake::ForeignVariable(var.any));
            };
            let index = values.index_of(&value);
            let literal = Literal { var: var.any.id, atom: index.map_or(Atom::FALSE, Atom::Equal) };
            givens.push(Assumption {
                literal: if is_negated { !literal } else { literal },
                undeclared_value: index.is_none().then(|| format!("{value:?}").into()),
            });
        }
        Self { query: self.query.with_assumptions(givens), ..self.clone() }.without_shard_caches()
    }

    /// Tells solutions apart by these variables alone, in counts, lists, uniqueness, marginals and samples.
    /// Repeated calls add up. A solution still gives the other variables values that fit.
    #[track_caller]
    #[must_use]
    pub fn project<T>(&self, vars: impl VarList<T>) -> Self {
        self.with_vars("project", vars.as_vars(), |strategy| strategy.projection.get_or_insert_default())
            .without_shard_caches()
    }

    /// A hint: decides these variables before the others, in whatever order works best. Repeated calls add up.
    #[track_caller]
    #[must_use]
    pub fn branch_on<T>(&self, vars: impl VarList<T>) -> Self {
        self.with_vars("branch_on", vars.as_vars(), |strategy| &mut strategy.first)
    }

    /// A hint: decides these variables first, in exactly this order, and never restarts.
    #[track_caller]
    #[must_use]
    pub fn branch_in_order<T>(&self, vars: impl VarList<T>) -> Self {
        self.branch_by(vars, VariableOrder::Input, ValueOrder::Automatic)
    }

    /// A hint: decides these variables first, choosing among them and their values as prescribed. Repeated calls
    /// are phases that follow each other.
    ///
    /// ```
    /// use arcwise::{ValueOrder, VariableOrder};
    ///
    /// let mut model = arcwise::Model::new();
    /// let xs = [model.var(0..9), model.var(0..5)];
    /// model.add((xs[0] + xs[1]).at_most(9));
    /// let solver = model.solver()?.branch_by(xs, VariableOrder::FirstFail, ValueOrder::Max);
    /// assert_eq!(solver.solve()?.unwrap().values(xs), [5, 4]);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    #[doc(alias("search annotation", "int_search", "seq_search"))]
    pub fn branch_by<T>(
        &self,
        vars: impl VarList<T>,
        variable_order: VariableOrder,
        value_order: ValueOrder,
    ) -> Self {
        self.branch_by_phases([(vars, variable_order, value_order)])
    }

    /// [`branch_by`](Self::branch_by) for many phases at once.
    #[track_caller]
    #[must_use]
    pub fn branch_by_phases<T>(
        &self,
        phases: impl IntoIterator<Item = (impl VarList<T>, VariableOrder, ValueOrder)>,
    ) -> Self {
        let mut entries = self.query.strategy.in_order.clone();
        for (vars, variable_order, value_order) in phases {
            if let Some(foreign) = vars.as_vars().iter().find(|var| !self.catalog().owns(var.any)) {
                return self.with_mistake("branch_by", Mistake::ForeignVariable(foreign.any));
            }
            let number = entries.len() as u32;
            entries.extend(vars.as_vars().iter().map(|var| PhaseEntry {
                var: var.any.id,
                number,
                variable_order,
                value_order,
            }));
        }
        self.with_strategy(|strategy| strategy.in_order = entries)
    }

    /// Makes what [`branch_by`](Self::branch_by) says advice: the search starts with it, and goes back to it now
    /// and then, but restarts and learns its own order too. That is usually faster.
    #[must_use]
    pub fn free_search(&self) -> Self {
        self.with_strategy(|strategy| strategy.is_advice = true)
    }

    /// Forces one way of searching, for tests and benchmarks.
    #[doc(hidden)]
    #[must_use]
    pub fn search_by(&self, method: SearchMethod) -> Self {
        self.with_strategy(|strategy| strategy.method = Some(method))
    }

    /// For tests: forces clause learning under tiny limits, and panics if a learnt clause rules out `witness`.
    #[doc(hidden)]
    #[must_use]
    pub fn stress_learning(&self, witness: Option<&Solution>, keeps_propagators: bool) -> Self {
        let stress = Stress { witness: witness.map(|solution| solution.indices.clone()), keeps_propagators };
        self.search_by(SearchMethod::ClauseLearning).with_strategy(|strategy| strategy.stress = Some(stress))
    }

    /// A hint: tries these values first, such as those of a solution to a similar problem.
    #[track_caller]
    #[must_use]
    #[doc(alias("value hint", "warm start"))]
    pub fn prefer<T: Value>(&self, pairs: impl IntoIterator<Item = (Var<T>, T)>) -> Self {
        let mut preferred = Vec::new();
        for (var, value) in pairs {
            let Some(values) = self.catalog().values(var) else {
                return self.with_mistake("prefer", Mistake::ForeignVariable(var.any));
            };
            preferred.extend(values.index_of(&value).map(|index| (var.any.id, index)));
        }
        self.with_strategy(|strategy| strategy.preferred.extend(preferred))
    }

    /// Lets a query use up to this many threads of rayon's pool; 1 unless set, and 0 means all of them.
    /// Counts, sets of solutions and optima are the same for any number; the order of solutions is not.
    #[must_use]
    pub fn threads(&self, threads: usize) -> Self {
        self.with_strategy(|strategy| strategy.helper_count = threads.wrapping_sub(1))
    }

    /// Keeps part `index`, from 0, of `of` disjoint parts that together cover the problem.
    ///
    /// The split depends only on the model, the givens, the projection and the version of this crate, so
    /// machines need no coordinator. Counts add up, and the best of the optima is the optimum. A repeated call
    /// splits the part again. Conflicts, the stepper and droppable givens are about the whole problem.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let xs = model.vars(6, 0..6);
    /// model.add(arcwise::constraints::all_different(&xs));
    /// let solver = model.solver()?;
    /// let counts = (0..4).map(|index| solver.shard(index, 4).count());
    /// assert_eq!(counts.sum::<arcwise::Result<arcwise::BigUint>>()?, 720u16.into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn shard(&self, index: usize, of: usize) -> Self {
        if index >= of {
            let problem = format!(
                "there is no shard {index} of {of}: an index counts from 0, and is below the number of shards"
            );
            return self.with_mistake("shard", Mistake::Invalid(problem));
        }
        let shard = (of > 1).then_some((Shard { index: index as u64, count: of as u64 }, Arc::default()));
        self.with_settings(|settings| settings.shards.extend(shard))
    }

    /// Sets the seed of everything random. It is 0 unless set.
    #[must_use]
    pub fn seed(&self, seed: u64) -> Self {
        self.with_strategy(|strategy| strategy.seed = seed)
    }

    /// Stops each query once it has taken this long on the wall clock.
    #[must_use]
    pub fn time_limit(&self, limit: Duration) -> Self {
        self.with_settings(|settings| settings.limits.time = Some(limit))
    }

    /// Stops each query before it enters more than this many [nodes](Statistics::nodes).
    #[must_use]
    pub fn node_limit(&self, limit: u64) -> Self {
        self.with_settings(|settings| settings.limits.nodes = Some(limit))
    }

    /// Stops each query when the handle is [cancelled](Cancel::cancel), from any thread.
    #[must_use]
    pub fn cancel_with(&self, handle: &Cancel) -> Self {
        self.with_settings(|settings| settings.limits.cancel = Some(handle.clone()))
    }

    /// Calls back during long queries, at most 20 times a second and one call at a time, from any thread.
    #[must_use]
    pub fn on_progress(&self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.with_settings(|settings| settings.limits.progress = Some(Arc::new(callback)))
    }

    /// Asks queries, and also returns the work that they did together.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let xs = model.vars(2, 0..3);
    /// model.binary_fn(xs[0], xs[1], |a, b| a < b);
    /// let (solution, statistics) = model.solver()?.measure(|solver| solver.solve());
    /// assert!(solution?.is_some());
    /// assert_eq!((statistics.solutions, statistics.failures), (1, 0));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn measure<R>(&self, queries: impl FnOnce(&Self) -> R) -> (R, Statistics) {
        let recorder = Arc::new(Mutex::default());
        let answer =
            queries(&self.with_settings(|settings| settings.limits.recorder = Some(recorder.clone())));
        (answer, *lock(&recorder))
    }

    /// How shards are cut depends on the givens and the projection.
    fn without_shard_caches(mut self) -> Self {
        if !self.settings.shards.is_empty() {
            Arc::make_mut(&mut self.settings)
                .shards
                .iter_mut()
                .for_each(|(_, cache)| *cache = Arc::default());
        }
        self
    }

    pub(crate) fn with_settings(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut solver = self.clone();
        change(Arc::make_mut(&mut solver.settings));
        solver
    }

    pub(crate) fn with_strategy(&self, change: impl FnOnce(&mut Strategy)) -> Self {
        let mut solver = self.clone();
        change(Arc::make_mut(&mut solver.query.strategy));
        solver
    }

    #[track_caller]
    pub(crate) fn with_mistake(&self, call: &str, mistake: Mistake) -> Self {
        let error = Error::in_call(call, mistake);
        self.with_settings(|settings| _ = settings.mistake.get_or_insert(error))
    }

    #[track_caller]
    fn with_vars<T>(
        &self,
        call: &str,
        vars: &[Var<T>],
        list: impl FnOnce(&mut Strategy) -> &mut Vec<VarId>,
    ) -> Self {
        match vars.iter().find(|var| !self.catalog().owns(var.any)) {
            Some(foreign) => self.with_mistake(call, Mistake::ForeignVariable(foreign.any)),
            None => self.with_strategy(|strategy| list(strategy).extend(vars.iter().map(|var| var.any.id))),
        }
    }
}
