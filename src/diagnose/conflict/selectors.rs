//! Trials by clause learning. Each constraint is guarded by a *selector*, so that a trial is a set of assumptions,
//! and a refutation names those that it needs.

use super::CoreCandidates;
use crate::compile::Form;
use crate::diagnose::bounded::Verdict;
use crate::diagnose::incremental::Incremental;
use crate::ir::{Domain, Kind, Primitive, Problem};
use crate::search::QueryContext;
use crate::store::{Atom, Literal};
use crate::util::budget::StopReason;
use crate::util::ids::{ConstraintId, VarId};

pub struct Selectors {
    search: Incremental,
    /// The selectors come after this many variables, in the order of their constraints.
    var_count: usize,
    /// The candidates of the last trial.
    held: Vec<usize>,
}

fn to_literal(var: usize) -> Literal {
    Literal { var: VarId(var as u32), atom: Atom::AtLeast(1) }
}

fn add_selectors(whole: &Problem, constraint_count: usize) -> Problem {
    let (mut problem, domain) = (whole.clone_variables(), whole.domains.len() as u32);
    problem.domains.push(Domain { size: 2, integers: None, is_listed: true });
    problem.domain_of.resize(whole.var_count() + constraint_count, domain);
    for primitive in whole.primitives() {
        let selector = (primitive.id != ConstraintId::DEFINITION)
            .then(|| to_literal(whole.var_count() + primitive.id.index()));
        let mut guard = selector.or(primitive.guard);
        if let Some((selector, own)) = selector.zip(primitive.guard) {
            let both = *guard.insert(to_literal(problem.var_count()));
            problem.domain_of.push(domain);
            let atoms = [!own.atom, !selector.atom, both.atom].into();
            problem.push(primitive.id, None, [own.var, selector.var, both.var], Kind::Clause(atoms));
        }
        problem.push_copy(Primitive { guard, ..primitive });
    }
    problem
}

impl Selectors {
    pub fn new(context: &QueryContext, constraint_count: usize) -> Result<Self, StopReason> {
        let (whole, var_count) = (context.pool.clone(), context.problem().var_count());
        let pool = context.run_in_background(move || {
            whole.compile(add_selectors(&whole.problem, constraint_count), Form::Merged)
        })?;
        Ok(Self {
            search: Incremental::new(QueryContext { pool, ..context.clone() }),
            var_count,
            held: Vec::new(),
        })
    }

    /// Whether the candidates that are neither cleared nor `left_out`, which is sorted, can hold together.
    pub fn search(
        &mut self,
        candidates: &CoreCandidates,
        left_out: &[usize],
        conflict_limit: u64,
    ) -> Result<Verdict, StopReason> {
        self.held = candidates.cleared.zeroes().filter(|it| left_out.binary_search(it).is_err()).collect();
        let to_assumption =
            |&it: &usize| candidates.given(it).map_or(to_literal(self.var_count + it), |given| given.literal);
        self.search.assume(self.held.iter().map(to_assumption))?;
        let mut verdict = self.search.run(i64::MAX, conflict_limit)?;
        if let Verdict::Solved(solution) = &mut verdict {
            solution.truncate(self.var_count);
        }
        Ok(verdict)
    }

    /// After a refutation, the candidates of its trial that it does not need.
    pub fn list_unused(&mut self) -> Result<Vec<usize>, StopReason> {
        let is_needed = self.search.find_core()?.into_iter().chain(std::iter::repeat(false));
        Ok(self.held.iter().zip(is_needed).filter(|it| !it.1).map(|it| *it.0).collect())
    }
}
