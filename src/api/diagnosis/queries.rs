//! Conflicts, possible values and droppable givens.

use super::{Conflict, GivenSet};
use crate::api::answers::Domains;
use crate::api::error::{Error, Found, Mistake, Result};
use crate::api::solver::Solver;
use crate::api::values::Value;
use crate::diagnose::{CoreCandidates, Dropping, find_droppable, keep_possible};
use crate::search::Assumption;
use crate::solve::find_solution;
use crate::util::budget::StopReason;
use crate::util::ids::Var;

impl Solver {
    /// Exactly the values that occur in some solution, or `None` if there is no solution.
    /// [`propagate`](Self::propagate) is cheaper, but may leave more.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let (a, b, c) = (model.var(1..=2), model.var(1..=2), model.var(1..=3));
    /// for (x, y) in [(a, b), (b, c), (a, c)] {
    ///     model.binary_fn(x, y, |x, y| x != y);
    /// }
    /// let possible = model.solver()?.possible_values()?.unwrap();
    /// assert!(possible.values(a).eq(&[1, 2]));
    /// assert!(possible.values(c).eq(&[3]));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[doc(alias = "backbone")]
    pub fn possible_values(&self) -> Result<Option<Domains>> {
        let running = self.start_query()?;
        let context = &running.context;
        let survey = || -> Result<Option<Domains>, StopReason> {
            let Some(solution) = find_solution(context)? else { return Ok(None) };
            let Some(mut search) = context.lease()? else { return Ok(None) };
            keep_possible(context, &mut search, solution)?;
            Ok(Some(Domains::of_engine(running.catalog.clone(), &search.engine)))
        };
        survey().map_err(|reason| running.stopped(reason, Found::Nothing))
    }

    /// Why there is no solution: constraints and givens that cannot hold together, though without any one of
    /// them the rest can. `None` if there is a solution.
    ///
    /// A model may have several such sets. This finds one, which need not be the smallest. If a limit stops
    /// it, [`Stopped::conflict`](crate::Stopped::conflict) has the smallest found so far.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let [a, b, c] = ["a", "b", "c"].map(|name| model.named_var(name, 1..=3));
    /// model.binary_fn(a, b, |a, b| a < b).named("a before b");
    /// model.binary_fn(a, c, |a, c| a != c).named("a apart from c");
    /// let conflict = model.solver()?.given(b, 1).given(c, 2).conflict()?.unwrap();
    /// assert!(conflict.names().eq(["a before b", "b = 1"]));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn conflict(&self) -> Result<Option<Conflict>> {
        self.conflict_assuming(None)
    }

    /// Why `var` cannot take `value`: a minimal set of constraints and givens that rule it out, or `None` if
    /// some solution has it. The assumption itself is not listed. See [`conflict`](Self::conflict).
    #[track_caller]
    pub fn why_not<T: Value>(&self, var: Var<T>, value: &T) -> Result<Option<Conflict>> {
        if !self.catalog().owns(var.any) {
            return Err(Error::in_call("why_not", Mistake::ForeignVariable(var.any)));
        }
        self.conflict_assuming(self.given(var, value.clone()).query.assumptions.iter().next().cloned())
    }

    /// The givens of which any one can be dropped with the solution still unique, or `None` if it is not
    /// unique to begin with. Solutions are told apart as [`project`](Self::project) says.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let [a, b, c] = ["a", "b", "c"].map(|name| model.named_var(name, 1..=3));
    /// model.binary_fn(a, b, |a, b| a == b);
    /// let puzzle = model.solver()?.given_all([(a, 2), (b, 2), (c, 1)]);
    /// assert_eq!(puzzle.droppable_givens()?.unwrap().to_string(), "a = 2, b = 2");
    /// assert_eq!(puzzle.droppable_givens_together()?.unwrap().to_string(), "a = 2");
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn droppable_givens(&self) -> Result<Option<GivenSet>> {
        self.find_droppable(Dropping::OneAtATime)
    }

    /// Givens that can all be dropped at once with the solution still unique, after which no other can.
    /// Earlier givens are dropped first. See [`droppable_givens`](Self::droppable_givens).
    pub fn droppable_givens_together(&self) -> Result<Option<GivenSet>> {
        self.find_droppable(Dropping::Together)
    }

    fn conflict_assuming(&self, assumption: Option<Assumption>) -> Result<Option<Conflict>> {
        let running = self.start_query_on(self.merged_pool())?;
        let (constraint_count, givens) = (self.catalog().constraints.len(), self.givens_in_order());
        let gathered = CoreCandidates::gather(&running.context, constraint_count, givens, assumption.clone());
        let Some(mut candidates) = gathered.map_err(|reason| running.stopped(reason, Found::Nothing))? else {
            return Ok(None);
        };
        let solver = self.clone();
        let ending = candidates.minimise(&running.context, move || solver.unmerged_pool().clone());
        let conflict = Conflict::new(self, candidates, assumption, ending.is_ok());
        match ending {
            Ok(()) => Ok(Some(conflict)),
            Err(reason) => Err(running.stopped(reason, Found::Conflict(conflict))),
        }
    }

    fn find_droppable(&self, dropping: Dropping) -> Result<Option<GivenSet>> {
        let running = self.start_query_on(self.merged_pool())?;
        let givens = self.givens_in_order();
        let found = find_droppable(&running.context, &givens, dropping)
            .map_err(|reason| running.stopped(reason, Found::Nothing))?;
        let chosen = found.map(|chosen| chosen.ones().map(|index| givens[index].clone()).collect());
        Ok(chosen.map(|chosen| GivenSet::new(self.catalog().clone(), chosen)))
    }

    pub(super) fn givens_in_order(&self) -> Vec<Assumption> {
        let mut givens: Vec<Assumption> = self.query.assumptions.iter().cloned().collect();
        givens.reverse();
        givens
    }
}
