//! What a query adds to a network: assumptions, a projection and hints.

use std::sync::Arc;

use super::branching::{PhaseEntry, ValueWeights};
use crate::engine::Assignment;
use crate::store::{Atom, Literal};
use crate::util::ids::VarId;

/// A variable held to a value, or held to any other: a *given* in the public API.
#[derive(Clone, Debug)]
pub struct Assumption {
    pub literal: Literal,
    /// How to show a value that is not in the domain.
    pub undeclared_value: Option<Arc<str>>,
}

impl From<Literal> for Assumption {
    fn from(literal: Literal) -> Self {
        Self { literal, undeclared_value: None }
    }
}

impl Assumption {
    pub fn equal(var: VarId, index: u64) -> Self {
        Literal { var, atom: Atom::Equal(index) }.into()
    }
}

/// A persistent list, so that adding to it costs the same however long it is.
#[derive(Clone, Default)]
pub struct Assumptions(Option<Arc<(Vec<Assumption>, Assumptions)>>);

impl Assumptions {
    pub fn with(&self, more: impl IntoIterator<Item = Assumption>) -> Self {
        Self(Some(Arc::new((Vec::from_iter(more), self.clone()))))
    }

    /// The newest first.
    pub fn iter(&self) -> impl Iterator<Item = &Assumption> {
        std::iter::successors(self.0.as_deref(), |(_, older)| older.0.as_deref())
            .flat_map(|(run, _)| run.iter().rev())
    }
}

/// A loop in place of the recursion that a long list would overflow the stack with.
impl Drop for Assumptions {
    fn drop(&mut self) {
        while let Some((_, mut older)) = self.0.take().and_then(Arc::into_inner) {
            self.0 = older.0.take();
        }
    }
}

/// One way to search. Tests and benchmarks force one, to check it by itself.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchMethod {
    Backtracking,
    ClauseLearning,
}

/// Settings for tests, under which clause learning restarts and forgets as often as it can.
#[derive(Clone)]
pub struct Stress {
    /// A solution to check every learnt clause against.
    pub witness: Option<Assignment>,
    pub keeps_propagators: bool,
}

/// How to run a query. Of these, only the projection changes an answer.
#[derive(Clone, Default)]
pub struct Strategy {
    /// The variables by which solutions are distinguished, perhaps with repeats; `None` for all.
    pub projection: Option<Vec<VarId>>,
    /// The variables that tell shards apart, which are decided before all others.
    pub sharding: Vec<VarId>,
    /// Variables to decide before others.
    pub first: Vec<VarId>,
    /// Variables to decide before `first`, in this order.
    pub in_order: Vec<PhaseEntry>,
    /// Whether the search may depart from `in_order`.
    pub is_advice: bool,
    /// The value index to try first for a variable.
    pub preferred: Vec<(VarId, u64)>,
    /// If set, decisions are random.
    pub weights: Option<Arc<ValueWeights>>,
    /// The most threads besides the caller's.
    pub helper_count: usize,
    pub seed: u64,
    pub method: Option<SearchMethod>,
    pub stress: Option<Stress>,
}

impl Strategy {
    /// Whether it leaves the order of variables and values to the search.
    pub fn is_free(&self) -> bool {
        let has_order = !self.sharding.is_empty() || !self.first.is_empty() || !self.in_order.is_empty();
        !has_order && self.projection.is_none() && self.preferred.is_empty() && self.weights.is_none()
    }

    /// The phases that must be followed.
    #[inline(always)]
    pub fn prescribed(&self) -> &[PhaseEntry] {
        if self.is_advice { &[] } else { &self.in_order }
    }
}

#[derive(Clone, Default)]
pub struct Query {
    pub assumptions: Assumptions,
    pub strategy: Arc<Strategy>,
}

impl Query {
    pub fn with_assumptions(&self, more: impl IntoIterator<Item = Assumption>) -> Self {
        Self { assumptions: self.assumptions.with(more), strategy: self.strategy.clone() }
    }
}
