//! Finds a minimal unsatisfiable subset (MUS) of the constraints and givens, by deletion.
//!
//! Every constraint and given starts as a *candidate*. One is *cleared* when the rest are refuted without it, and is
//! *needed* when the rest have a solution. The candidates that are not cleared are a real conflict throughout.

mod rotation;
mod selectors;
mod shrink;
mod trial;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use self::shrink::Shrinker;
use crate::search::{Assumption, Pool, Query, QueryContext, Strategy};
use crate::solve::find_solution;
use crate::util::budget::StopReason;
use crate::util::ids::ConstraintId;

/// The constraints by their numbers, then the givens.
pub struct CoreCandidates {
    constraints: usize,
    givens: Vec<Assumption>,
    /// What is taken for granted and never blamed.
    assumption: Option<Assumption>,
    cleared: FixedBitSet,
    needed: FixedBitSet,
}

impl CoreCandidates {
    /// All of the merged query's constraints and givens, or `None` if they have a solution.
    pub fn gather(
        merged: &QueryContext,
        constraints: usize,
        givens: Vec<Assumption>,
        assumption: Option<Assumption>,
    ) -> Result<Option<Self>, StopReason> {
        if find_solution(&merged.with_assumptions(assumption.clone()))?.is_some() {
            return Ok(None);
        }
        let none = FixedBitSet::with_capacity(constraints + givens.len());
        Ok(Some(Self { constraints, givens, assumption, cleared: none.clone(), needed: none }))
    }

    /// Clears candidates until all the rest are needed. `unmerged` gives the unmerged form of the query's problem.
    pub fn minimise(
        &mut self,
        merged: &QueryContext,
        unmerged: impl FnOnce() -> Arc<Pool> + Clone + Send + 'static,
    ) -> Result<(), StopReason> {
        merged.budget.check()?;
        let strategy = Arc::new(Strategy { method: merged.query.strategy.method, ..Strategy::default() });
        let query = Query { strategy, ..Query::default() }.with_assumptions(self.assumption.clone());
        let merged = QueryContext { query, ..merged.clone() };
        let pool = merged.run_in_background(move || {
            let pool = unmerged();
            pool.network();
            pool
        })?;
        let unmerged = QueryContext { pool, ..merged.clone() };
        Shrinker::new(self, &unmerged).run(&merged)
    }

    /// The constraints and the givens that have not been cleared.
    pub fn into_remaining(self) -> (Vec<ConstraintId>, Vec<Assumption>) {
        let constraints = self.cleared.zeroes().take_while(|&candidate| candidate < self.constraints);
        let givens = self
            .givens
            .into_iter()
            .zip(self.constraints..)
            .filter(|&(_, candidate)| !self.cleared[candidate]);
        (
            constraints.map(|constraint| ConstraintId(constraint as u32)).collect(),
            givens.map(|(given, _)| given).collect(),
        )
    }

    fn given(&self, candidate: usize) -> Option<&Assumption> {
        candidate.checked_sub(self.constraints).map(|index| &self.givens[index])
    }

    fn undecided(&self) -> impl Iterator<Item = usize> {
        self.cleared.zeroes().filter(|&candidate| !self.needed[candidate])
    }

    fn clear(&mut self, candidates: &[usize]) {
        self.cleared.extend(candidates.iter().copied());
    }
}
