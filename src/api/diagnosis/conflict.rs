//! Constraints and givens that cannot hold together.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::named::ConstraintScopes;
use super::{GivenSet, NamedConstraint};
use crate::api::catalog::Catalog;
use crate::api::solver::Solver;
use crate::diagnose::CoreCandidates;
use crate::ir::Problem;
use crate::search::Assumption;
use crate::util::ids::ConstraintId;

/// Constraints and givens that cannot hold together: the answer of [`Solver::conflict`] and
/// [`Solver::why_not`]. It prints as a line for each.
///
/// It is empty when the declarations alone are to blame, as with a variable that has no values, and then
/// prints as one line that says so.
#[doc(alias("unsat core", "MUS", "minimal unsatisfiable subset"))]
#[derive(Clone)]
pub struct Conflict {
    catalog: Arc<Catalog>,
    problem: Arc<Problem>,
    ids: Vec<ConstraintId>,
    /// Put into words only when read, since a query that is out of time may leave very many.
    constraints: OnceLock<Vec<NamedConstraint>>,
    givens: GivenSet,
    assumption: Option<Assumption>,
    minimal: bool,
}

impl Conflict {
    pub(super) fn new(
        solver: &Solver,
        candidates: CoreCandidates,
        assumption: Option<Assumption>,
        minimal: bool,
    ) -> Self {
        let (ids, givens) = candidates.into_remaining();
        let (catalog, problem) = (solver.catalog().clone(), solver.problem().clone());
        let givens = GivenSet::new(catalog.clone(), givens);
        Self { catalog, problem, ids, constraints: OnceLock::new(), givens, assumption, minimal }
    }

    /// The [names](NamedConstraint::name) of the constraints, then of the givens, which read like `x = 3`.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.constraints().iter().map(NamedConstraint::name).chain(self.givens.names())
    }

    /// The constraints, in the order of posting.
    pub fn constraints(&self) -> &[NamedConstraint] {
        self.constraints.get_or_init(|| {
            let scopes = ConstraintScopes::new(&self.problem, &self.catalog);
            self.ids.iter().map(|&id| scopes.describe(&self.catalog, id)).collect()
        })
    }

    /// The givens.
    pub fn givens(&self) -> &GivenSet {
        &self.givens
    }

    /// The number of constraints and givens.
    pub fn len(&self) -> usize {
        self.ids.len() + self.givens.len()
    }

    /// Whether no constraint or given is to blame.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it is known that without any one of them, the rest can hold. That is so except in the
    /// [conflict of a stopped query](crate::Stopped::conflict).
    pub fn is_minimal(&self) -> bool {
        self.minimal
    }

    fn blame_declarations(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let catalog = &self.catalog;
        match (catalog.visible_vars().find(|&var| self.problem.size(var) == 0), &self.assumption) {
            (Some(empty), _) => write!(f, "{} has no values", catalog.var_name(empty)),
            (None, Some(it)) => write!(f, "{} is ruled out by the declared values", catalog.show_given(it)),
            (None, None) => f.write_str("the declared values leave no solution"),
        }
    }
}

impl fmt::Debug for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.names().collect();
        f.debug_struct("Conflict").field("names", &names).field("minimal", &self.minimal).finish()
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return self.blame_declarations(f);
        }
        let caveat = (!self.minimal).then_some("(not minimal: some of these may play no part)");
        f.write_str(&self.names().chain(caveat).collect::<Vec<_>>().join("\n"))
    }
}
