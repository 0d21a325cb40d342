//! A value for every variable, and the answers made of those.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::Arc;

use crate::api::catalog::Catalog;
use crate::api::error::{Error, Result};
use crate::api::values::{Value, Values};
use crate::util::ids::{Var, VarId};

/// A value for every variable. Read it with `solution[x]`.
///
/// Indexing with a variable of another model panics; [`get`](Self::get) is the checked form.
#[derive(Clone)]
pub struct Solution {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) indices: Vec<u64>,
    /// By variable, the values of wide ones, which have no list. Empty if there are none.
    integers: Box<[i64]>,
}

impl Solution {
    pub(crate) fn new(catalog: Arc<Catalog>, indices: Vec<u64>) -> Self {
        let read =
            |(&index, var)| catalog.domain(VarId(var)).integers().map_or(0, |it| it.value(index) as i64);
        let integers =
            if catalog.has_wide { indices.iter().zip(0..).map(read).collect() } else { Box::default() };
        Self { catalog, indices, integers }
    }

    #[inline(always)]
    fn read<'a, T: Value>(&'a self, values: &'a Values<T>, var: VarId) -> &'a T {
        values.borrow_with(self.indices[var.index()], |_| &self.integers[var.index()])
    }

    /// Every variable's [name](crate::Model::name) and value, in the order of declaration.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// model.named_var("day", ["Mon"]);
    /// model.named_var("hour", [9]);
    /// let solution = model.solver()?.solve()?.unwrap();
    /// assert!(solution.iter().map(|(name, value)| format!("{name} {value:?}")).eq(["day \"Mon\"", "hour 9"]));
    /// assert_eq!(solution.iter_of::<i32>().collect::<Vec<_>>(), [("hour".to_string(), &9)]);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = (String, impl fmt::Debug)> {
        let catalog = &*self.catalog;
        catalog.visible_vars().map(|var| {
            (catalog.var_name(var).to_string(), catalog.domain(var).show(self.indices[var.index()]))
        })
    }

    /// [`iter`](Self::iter) for the variables of one type, with typed values.
    pub fn iter_of<T: Value>(&self) -> impl Iterator<Item = (String, &T)> {
        let catalog = &*self.catalog;
        catalog.visible_vars().filter_map(|var| {
            let value = self.get(Var::new(catalog.handle(var)))?;
            Some((catalog.var_name(var).to_string(), value))
        })
    }

    /// The variable's value, or `None` if it belongs to another model.
    pub fn get<T: Value>(&self, var: Var<T>) -> Option<&T> {
        self.catalog.values(var).map(|values| self.read(values, var.any.id))
    }

    /// The values of several variables, in their order.
    ///
    /// # Panics
    ///
    /// If a variable belongs to another model.
    pub fn values<T: Value>(&self, vars: impl AsRef<[Var<T>]>) -> Vec<T> {
        vars.as_ref().iter().map(|&var| self[var].clone()).collect()
    }

    fn entries(&self) -> impl Iterator<Item = (impl fmt::Debug, impl fmt::Debug)> {
        let catalog = &*self.catalog;
        catalog
            .visible_vars()
            .map(|var| (catalog.var_name(var), catalog.domain(var).show(self.indices[var.index()])))
    }
}

impl<T: Value> Index<Var<T>> for Solution {
    type Output = T;

    #[track_caller]
    #[inline]
    fn index(&self, var: Var<T>) -> &T {
        self.read(self.catalog.expect_values(var), var.any.id)
    }
}

impl Eq for Solution {}

impl PartialEq for Solution {
    fn eq(&self, other: &Self) -> bool {
        self.catalog.model == other.catalog.model && self.indices == other.indices
    }
}

impl Hash for Solution {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.indices.hash(state);
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.entries()).finish()
    }
}

/// `name = value` for each variable, with commas between.
impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries().enumerate().try_for_each(|(index, (name, value))| {
            write!(f, "{}{name:?} = {value:?}", if index == 0 { "" } else { ", " })
        })
    }
}

/// The answer of [`Solver::uniqueness`](crate::Solver::uniqueness).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Uniqueness {
    /// There is no solution.
    None,
    /// There is this solution and no other.
    One(Solution),
    /// There are these two, and perhaps more.
    Several(Solution, Solution),
}

impl Uniqueness {
    /// Whether there is exactly one solution.
    pub fn is_unique(&self) -> bool {
        matches!(self, Self::One(_))
    }
}

/// A solution and the value of the objective there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Optimum {
    pub(crate) value: i64,
    pub(crate) solution: Solution,
}

impl Optimum {
    /// The value of the objective.
    pub fn value(&self) -> i64 {
        self.value
    }

    /// A solution that has that value.
    pub fn solution(&self) -> &Solution {
        &self.solution
    }
}

/// The best solution that optimising found, whether or not a limit stopped it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Incumbent {
    /// The solution and its value.
    pub best: Optimum,
    /// Whether no solution is better.
    pub is_optimal: bool,
    /// A value that no solution is better than.
    pub bound: Option<i64>,
}

/// Takes the [`Incumbent`] from the result of [`minimize`](crate::Solver::minimize) or its siblings.
pub trait IntoIncumbent {
    /// `None` if there is no solution. A stop is an error only if it came before the first solution.
    ///
    /// ```
    /// use arcwise::IntoIncumbent;
    ///
    /// let mut model = arcwise::Model::new();
    /// let x = model.var(3..10);
    /// let solver = model.solver()?.time_limit(std::time::Duration::from_secs(5));
    /// let incumbent = solver.minimize(x).into_incumbent()?.unwrap();
    /// assert_eq!((incumbent.best.value(), incumbent.is_optimal), (3, true));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    fn into_incumbent(self) -> Result<Option<Incumbent>>;
}

impl IntoIncumbent for Result<Option<Optimum>> {
    fn into_incumbent(self) -> Result<Option<Incumbent>> {
        match self {
            Ok(best) => Ok(best.map(|best| Incumbent { bound: Some(best.value), best, is_optimal: true })),
            Err(Error::Stopped(stopped)) => match stopped.best().cloned() {
                Some(best) => Ok(Some(Incumbent {
                    is_optimal: stopped.bound() == Some(best.value),
                    best,
                    bound: stopped.bound(),
                })),
                None => Err(Error::Stopped(stopped)),
            },
            Err(error) => Err(error),
        }
    }
}

impl fmt::Display for Optimum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.value, self.solution)
    }
}
