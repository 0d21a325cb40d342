//! Whether some of the candidates can hold together.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::CoreCandidates;
use super::selectors::Selectors;
use crate::compile::Form;
use crate::diagnose::bounded::Verdict;
use crate::diagnose::leave_out::{Dropping, leave_each_out};
use crate::engine::{Engine, is_consistent};
use crate::search::{Assumption, Pool, Query, QueryContext, Search, SearchMethod};
use crate::util::budget::StopReason;
use crate::util::csr::CsrLists;
use crate::util::ids::{ConstraintId, VarId};

const MIN_FAILURE_LIMIT: u64 = 256;
/// Where backtracking is preferred, learning gets one conflict for this many of its failures, once that is
/// at least the minimum.
const FAILURES_PER_CONFLICT: u64 = 16;

pub struct Trials<'a> {
    unmerged: &'a QueryContext,
    /// By constraint, the numbers of its propagators in the unmerged network.
    parts: CsrLists<u32>,
    /// The failures after which a trial is put off. Dropping a constraint can make a refutation far harder,
    /// and by the next pass, another candidate may have been cleared and the trial have an easy solution.
    failure_limit: u64,
    selectors: Option<Selectors>,
}

impl<'a> Trials<'a> {
    pub fn new(unmerged: &'a QueryContext, constraints: usize) -> Self {
        let network = unmerged.network();
        let owners = (0..network.registry.entries.len()).map(|index| network.primitive_of(index).id).zip(0..);
        let parts = owners
            .filter(|&(constraint, _)| constraint != ConstraintId::DEFINITION)
            .map(|(constraint, index)| (constraint.index(), index));
        let failure_limit = MIN_FAILURE_LIMIT + 4 * unmerged.budget.statistics().failures;
        Self { unmerged, parts: CsrLists::group(constraints, parts), failure_limit, selectors: None }
    }

    /// Empty for a given.
    pub fn parts_of(&self, candidate: usize) -> &[u32] {
        self.parts.get(candidate)
    }

    /// Puts in force those of `held` that are not cleared, and returns whether the engine is consistent.
    pub fn impose(
        &self,
        engine: &mut Engine,
        candidates: &CoreCandidates,
        held: &[usize],
    ) -> Result<bool, StopReason> {
        let held = held.iter().copied().filter(|&candidate| !candidates.cleared[candidate]);
        engine.meter().spend(16)?;
        if engine.network.form == Form::Unmerged {
            for &number in held.clone().flat_map(|candidate| self.parts_of(candidate)) {
                engine.meter().spend(8)?;
                engine.enable(number as usize);
            }
        }
        engine.assume(held.filter_map(|candidate| Some(candidates.given(candidate)?.literal)))
    }

    /// Whether learning suits the problem, and finding that it has no solution took some search.
    pub fn prefers_learning(&self) -> bool {
        let is_hard = self.failure_limit >= 2 * MIN_FAILURE_LIMIT;
        let method = self.unmerged.query.strategy.method;
        method.map_or(self.unmerged.pool.prefers_learning && is_hard, |it| it == SearchMethod::ClauseLearning)
    }

    fn get_selectors(&mut self, candidates: &CoreCandidates) -> Result<&mut Selectors, StopReason> {
        let selectors = self
            .selectors
            .take()
            .map_or_else(|| Selectors::new(self.unmerged, candidates.constraints), Ok)?;
        Ok(self.selectors.insert(selectors))
    }

    /// Clears the candidates that are not among the failed assumptions of a refutation, for as long as there are any.
    pub fn keep_core(&mut self, candidates: &mut CoreCandidates) -> Result<(), StopReason> {
        let conflict_limit = self.failure_limit;
        let selectors = self.get_selectors(candidates)?;
        while let Verdict::Refuted = selectors.search(candidates, &[], conflict_limit)?
            && let unused @ [_, ..] = &selectors.list_unused()?[..]
        {
            candidates.clear(unused);
        }
        Ok(())
    }

    /// A search for about as long as it would take to compile the merged form.
    pub fn search_briefly(&self, search: &mut Search) -> Result<Verdict, StopReason> {
        search.find_one_within(search.engine.network.problem.var_count() as u64 / 2)
    }

    /// The engine has every candidate in force but those `left_out`.
    pub fn search(
        &mut self,
        search: &mut Search,
        candidates: &CoreCandidates,
        left_out: &[usize],
    ) -> Result<Verdict, StopReason> {
        let prefers_learning = self.prefers_learning();
        let mut verdict = match search.engine.network.form {
            Form::Merged | Form::Portable | Form::Learning => search.find_one_within(self.failure_limit)?,
            Form::Unmerged => match self.search_briefly(search)? {
                Verdict::Unknown if !prefers_learning => self.search_merged(candidates, left_out)?,
                verdict => verdict,
            },
        };
        let conflict_limit = self.failure_limit / if prefers_learning { 1 } else { FAILURES_PER_CONFLICT };
        if matches!(verdict, Verdict::Unknown) && conflict_limit >= MIN_FAILURE_LIMIT {
            verdict = self.get_selectors(candidates)?.search(candidates, left_out, conflict_limit)?;
        }
        if matches!(verdict, Verdict::Unknown) && prefers_learning {
            verdict = self.search_merged(candidates, left_out)?;
        }
        // Growing by a factor bounds all the work thrown away by a multiple of the last trial's.
        if matches!(verdict, Verdict::Unknown) {
            self.failure_limit = self.failure_limit.saturating_add(self.failure_limit / 4);
        }
        Ok(verdict)
    }

    /// Marks the givens as needed without which there is a solution that agrees with `solution` on all the
    /// variables that have no given. Holding those still makes each trial cheap, however large the model is.
    pub fn try_givens_near(
        &self,
        candidates: &mut CoreCandidates,
        solution: &[u64],
    ) -> Result<(), StopReason> {
        let Some(mut search) = self.unmerged.lease()? else { return Ok(()) };
        let is_tried =
            |&candidate: &usize| candidate >= candidates.constraints && !candidates.needed[candidate];
        let (tried, held): (Vec<_>, Vec<_>) = candidates.cleared.zeroes().partition(is_tried);
        let givens: Vec<_> =
            tried.iter().filter_map(|&candidate| candidates.given(candidate).cloned()).collect();

        let problem = &self.unmerged.network().problem;
        let mut loose = FixedBitSet::with_capacity(solution.len());
        let all_givens = candidates.cleared.zeroes().filter_map(|candidate| candidates.given(candidate));
        loose.extend(all_givens.map(|given| given.literal.var.index()));
        loose.extend(problem.derived.iter().map(|derived| derived.var.index()));
        let still = loose.zeroes().map(|var| Assumption::equal(VarId(var as u32), solution[var]).literal);
        if search.engine.assume(still)? && self.impose(&mut search.engine, candidates, &held)? {
            let test = &mut |search: &mut Search, _: &Assumption| search.is_nearly_solved();
            let needed = leave_each_out(&mut search, &givens, Dropping::OneAtATime, test)?;
            candidates.needed.extend(needed.ones().map(|index| tried[index]));
        }
        Ok(())
    }

    /// A hard trial repays a merged network of its own, which is faster and knows interchangeable values.
    fn search_merged(&self, candidates: &CoreCandidates, left_out: &[usize]) -> Result<Verdict, StopReason> {
        let mut absent = candidates.cleared.clone();
        absent.extend(left_out.iter().copied());
        let givens = absent.zeroes().filter_map(|candidate| candidates.given(candidate));
        let query = Query::default().with_assumptions(givens.chain(&candidates.assumption).cloned());
        let whole = self.unmerged.pool.clone();
        let pool = self.unmerged.run_in_background(move || compile_without(&whole, &absent))?;
        let context = QueryContext { pool, query, ..self.unmerged.clone() };
        let Some(mut search) = context.lease()? else { return Ok(Verdict::Refuted) };
        if !is_consistent(search.engine.propagate_optional())? {
            return Ok(Verdict::Refuted);
        }
        search.find_one_within(self.failure_limit)
    }
}

fn compile_without(whole: &Pool, absent: &FixedBitSet) -> Arc<Pool> {
    let mut problem = whole.problem.clone_variables();
    let primitives =
        whole.problem.primitives().filter(|it| it.id == ConstraintId::DEFINITION || !absent[it.id.index()]);
    primitives.for_each(|primitive| problem.push_copy(primitive));
    whole.compile(problem, Form::Merged)
}
