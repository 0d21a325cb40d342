//! A set of values for every variable.

use std::fmt;
use std::sync::Arc;

use crate::api::catalog::Catalog;
use crate::api::values::{Integer, Value};
use crate::api::view::find_bounds;
use crate::engine::Engine;
use crate::store::DomainSnapshot;
use crate::util::ids::{Var, VarId};
use crate::util::value_cache::ValueCache;

/// The values that each variable has left.
///
/// Reading it with a variable of another model panics; [`get`](Self::get) is the checked form.
#[derive(Clone)]
pub struct Domains {
    catalog: Arc<Catalog>,
    /// By variable.
    snapshots: Vec<DomainSnapshot>,
    cache: ValueCache,
}

impl Domains {
    pub(crate) fn new(catalog: Arc<Catalog>, snapshots: Vec<DomainSnapshot>) -> Self {
        Self { catalog, snapshots, cache: ValueCache::default() }
    }

    pub(crate) fn of_engine(catalog: Arc<Catalog>, engine: &Engine) -> Self {
        Self::new(
            catalog,
            engine.network.layout.slots.iter().map(|&slot| engine.store().snapshot(slot)).collect(),
        )
    }

    /// The variable's values, in the order of [`Model::values`](crate::Model::values).
    #[track_caller]
    pub fn values<T: Value>(&self, var: Var<T>) -> impl Iterator<Item = &T> + Clone {
        let values = self.catalog.expect_values(var);
        self.snapshots[var.any.id.index()].indices().map(|index| values.borrow(index, &self.cache))
    }

    /// [`values`](Self::values), or `None` if the variable belongs to another model.
    pub fn get<T: Value>(&self, var: Var<T>) -> Option<impl Iterator<Item = &T> + Clone> {
        self.catalog.owns(var.any).then(|| self.values(var))
    }

    /// The variable's value, if it has exactly one.
    #[track_caller]
    pub fn value<T: Value>(&self, var: Var<T>) -> Option<&T> {
        let mut values = self.values(var);
        values.next().filter(|_| values.next().is_none())
    }

    /// The least and the greatest value of an integer variable, at a cost that is the same for any width.
    ///
    /// # Panics
    ///
    /// If it has no value, which happens only in a [`Stepper`](crate::Stepper) after a wipe-out.
    #[track_caller]
    pub fn bounds<T: Integer>(&self, var: Var<T>) -> (T, T) {
        let (values, snapshot) = (self.catalog.expect_values(var), &self.snapshots[var.any.id.index()]);
        let (first, last) = snapshot.bounds().expect("a domain with no value has no bounds");
        find_bounds(values, first, last, snapshot.indices())
    }

    /// The number of values that the variable has.
    #[track_caller]
    pub fn size<T: Value>(&self, var: Var<T>) -> usize {
        self.catalog.expect_values(var);
        self.snapshots[var.any.id.index()].size().try_into().unwrap_or(usize::MAX)
    }

    /// Whether the variable has this value.
    #[track_caller]
    pub fn contains<T: Value>(&self, var: Var<T>, value: &T) -> bool {
        let index = self.catalog.expect_values(var).index_of(value);
        index.is_some_and(|index| self.snapshots[var.any.id.index()].contains(index))
    }

    fn entries(&self) -> impl Iterator<Item = (impl fmt::Debug, impl fmt::Debug)> {
        let catalog = &*self.catalog;
        catalog.visible_vars().map(|var| {
            let snapshot = &self.snapshots[var.index()];
            (catalog.var_name(var), catalog.show_set(var, snapshot.indices(), snapshot.size()))
        })
    }
}

impl Eq for Domains {}

impl PartialEq for Domains {
    fn eq(&self, other: &Self) -> bool {
        let is_equal = |var: VarId| self.snapshots[var.index()] == other.snapshots[var.index()];
        self.catalog.model == other.catalog.model
            && self.snapshots.len() == other.snapshots.len()
            && self.catalog.visible_vars().all(is_equal)
    }
}

impl fmt::Debug for Domains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.entries()).finish()
    }
}

/// A line for each variable.
impl fmt::Display for Domains {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries().try_for_each(|(name, values)| writeln!(f, "{name:?} in {values:?}"))
    }
}
