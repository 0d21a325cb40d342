//! Some of a solver's givens.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::api::catalog::Catalog;
use crate::api::values::Value;
use crate::search::Assumption;
use crate::store::Atom;
use crate::util::ids::{AnyVar, Var};
use crate::util::sorting::CompactSort;
use crate::util::value_cache::ValueCache;

/// Some of a solver's givens, in the order in which they were given. It prints as `x = 3, y = 5`.
///
/// Reading it with a variable of another model panics; [`get`](Self::get) is the checked form.
#[derive(Clone)]
pub struct GivenSet {
    catalog: Arc<Catalog>,
    givens: Vec<Assumption>,
    names: OnceLock<Vec<String>>,
    /// The indices in `givens`, in order of variable.
    by_var: OnceLock<Vec<usize>>,
    cache: ValueCache,
}

impl GivenSet {
    pub(super) fn new(catalog: Arc<Catalog>, givens: Vec<Assumption>) -> Self {
        Self {
            catalog,
            givens,
            names: OnceLock::new(),
            by_var: OnceLock::new(),
            cache: ValueCache::default(),
        }
    }

    /// The number of givens.
    pub fn len(&self) -> usize {
        self.givens.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.givens.is_empty()
    }

    /// Each given as text, such as `x = 3`.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let show = || self.givens.iter().map(|given| self.catalog.show_given(given)).collect();
        self.names.get_or_init(show).iter().map(String::as_str)
    }

    /// The variable of each given.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = AnyVar> + Clone {
        self.givens.iter().map(|given| self.catalog.handle(given.literal.var))
    }

    /// Whether any of the givens is on this variable.
    #[track_caller]
    pub fn contains<T: Value>(&self, var: Var<T>) -> bool {
        self.catalog.expect_values(var);
        self.on(var.any).next().is_some()
    }

    /// The values given to this variable. One that it was not declared with, or is held from, shows
    /// only in [`names`](Self::names).
    #[track_caller]
    pub fn values<T: Value>(&self, var: Var<T>) -> impl Iterator<Item = &T> + Clone {
        let values = self.catalog.expect_values(var);
        self.on(var.any).filter_map(|given| match given.literal.atom {
            Atom::Equal(index) if given.undeclared_value.is_none() => Some(values.borrow(index, &self.cache)),
            _ => None,
        })
    }

    /// [`values`](Self::values), or `None` if the variable belongs to another model.
    pub fn get<T: Value>(&self, var: Var<T>) -> Option<impl Iterator<Item = &T> + Clone> {
        self.catalog.owns(var.any).then(|| self.values(var))
    }

    fn on(&self, var: AnyVar) -> impl Iterator<Item = &Assumption> + Clone {
        let indices = self.by_var.get_or_init(|| {
            let mut indices: Vec<usize> = (0..self.len()).collect();
            indices.compact_sort_by_key(|&index| self.givens[index].literal.var);
            indices
        });
        let first = indices.partition_point(|&index| self.givens[index].literal.var < var.id);
        indices[first..]
            .iter()
            .map(|&index| &self.givens[index])
            .take_while(move |given| given.literal.var == var.id)
    }
}

impl fmt::Debug for GivenSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

impl fmt::Display for GivenSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names().collect::<Vec<_>>().join(", "))
    }
}
