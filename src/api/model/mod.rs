//! Stating a problem.

mod derive;
mod footprint;
mod intern;
mod lowering;
mod post;
mod tabulate;
mod traits;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

pub(crate) use lowering::{Affine, Lowerer, Truth};
pub use post::Posted;
pub(crate) use tabulate::Distinct;
pub use traits::{BinaryConstraint, Constraint, UnaryConstraint};

use self::footprint::Footprint;
use self::intern::Interner;
use super::catalog::Catalog;
use super::error::{Error, Mistake, Result};
use super::solver::Solver;
use super::values::{AnyValues, List, Value, Values, collect_distinct};
use crate::ir::{Domain, Problem};
use crate::limits::{MAX_BOUND, MAX_DOMAIN_SIZE, MAX_TOTAL_VALUES, MAX_VARIABLES};
use crate::util::ids::{AnyVar, ConstraintId, Var, VarId};
use crate::util::integers::Integers;

/// Variables and the constraints on them.
///
/// Declaring and posting never fail, so a model reads as a list of facts. The first mistake is kept, and
/// [`solver`](Self::solver) returns it.
///
/// ```
/// let mut model = arcwise::Model::new();
/// let day = model.var(["Mon", "Tue", "Wed"]);
/// let hour = model.var(9..17);
/// model.binary_fn(day, hour, |&day, &hour| day != "Wed" || hour < 12).named("half day");
/// assert_eq!(model.solver()?.count()?, 19u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias("constraint satisfaction problem", "CSP"))]
pub struct Model {
    pub(crate) problem: Problem,
    pub(crate) catalog: Catalog,
    pub(crate) interner: Interner,
    /// The constraint that posting calls join, while a constraint is posting its parts.
    open_constraint: Option<ConstraintId>,
    mistake: Option<PendingError>,
    /// A variable whose values were requested, and too many to list.
    unlisted: OnceLock<Error>,
    total_values: u64,
    footprint: Footprint,
}

/// A constraint may still be named after its mistake, so that is put into words later.
#[derive(Clone)]
enum PendingError {
    InConstraint(ConstraintId, Mistake),
    Elsewhere(Error),
}

/// A range up to this size may take memory for each value.
const MAX_DENSE_RANGE_SIZE: u64 = 1 << 16;

fn create_identity() -> u32 {
    static NEXT_IDENTITY: AtomicU32 = AtomicU32::new(0);
    NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed)
}

/// The variables so far belong to both models. Each later one belongs only to the model that declares it.
impl Clone for Model {
    fn clone(&self) -> Self {
        let mut catalog = Catalog { model: create_identity(), ..self.catalog.clone() };
        catalog.ancestors.push((self.catalog.model, self.problem.var_count() as u32));
        let (problem, interner, footprint) =
            (self.problem.clone(), self.interner.clone(), self.footprint.clone());
        Self {
            problem,
            catalog,
            interner,
            footprint,
            mistake: self.mistake.clone(),
            unlisted: self.unlisted.clone(),
            ..*self
        }
    }
}

impl Default for Model {
    fn default() -> Self {
        Self::new()
    }
}

impl Model {
    /// A model with no variables. It has one solution, the empty one.
    pub fn new() -> Self {
        Self {
            problem: Problem::default(),
            catalog: Catalog { model: create_identity(), ..Catalog::default() },
            interner: Interner::default(),
            open_constraint: None,
            mistake: None,
            unlisted: OnceLock::new(),
            total_values: 0,
            footprint: Footprint::default(),
        }
    }

    /// Declares a variable. Its values are a set: repeats do not count, and with none there is no solution.
    #[track_caller]
    pub fn var<T: Value>(&mut self, values: impl IntoIterator<Item = T>) -> Var<T> {
        let (domain, size) = self.domain(values);
        Var::new(self.declare(domain, size))
    }

    /// Declares `count` variables with the same values.
    #[track_caller]
    pub fn vars<T: Value>(&mut self, count: usize, values: impl IntoIterator<Item = T>) -> Vec<Var<T>> {
        if !self.validate_count(count, MAX_VARIABLES, "variables") {
            return Vec::new();
        }
        let (domain, size) = self.domain(values);
        let mut vars = Vec::with_capacity(count);
        for _ in 0..count {
            vars.push(Var::new(self.declare(domain, size)));
        }
        vars
    }

    /// Declares an integer variable by its bounds, which must be within ±2^62. Time and memory are the same for
    /// any width.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let (x, y) = (model.int_var(2..=1_000_000_000_000), model.int_var(2..=1_000_000_000_000));
    /// model.add((x * y).equals(1_000_003 * 1009));
    /// assert_eq!(model.solver()?.minimize(x)?.unwrap().solution()[y], 1_000_003);
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    pub fn int_var(&mut self, bounds: RangeInclusive<i64>) -> Var<i64> {
        if bounds.is_empty() {
            return self.var([]);
        } else if *bounds.start() < -MAX_BOUND || *bounds.end() > MAX_BOUND {
            self.mistake(Mistake::Overflow("the bounds of an `int_var` must be within ±2^62"));
            return self.var([]);
        }
        Var::new(self.declare_range(*bounds.start(), *bounds.end()))
    }

    /// Declares `count` integer variables with the same bounds. See [`int_var`](Self::int_var).
    #[track_caller]
    pub fn int_vars(&mut self, count: usize, bounds: RangeInclusive<i64>) -> Vec<Var<i64>> {
        let mut vars = Vec::new();
        for _ in 0..if self.validate_count(count, MAX_VARIABLES, "variables") { count } else { 0 } {
            vars.push(self.int_var(bounds.clone()));
        }
        vars
    }

    /// Declares as many variables as the pattern that takes them has, with the same values.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let [width, height] = model.var_array(1..=12);
    /// model.binary_fn(width, height, |width, height| width * height == 12);
    /// assert_eq!(model.solver()?.count()?, 6u8.into());
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    #[track_caller]
    pub fn var_array<T: Value, const N: usize>(
        &mut self,
        values: impl IntoIterator<Item = T>,
    ) -> [Var<T>; N] {
        let vars = self.vars(N, values);
        std::array::from_fn(|index| vars[index])
    }

    /// Declares a variable and [names](Self::name) it.
    #[track_caller]
    pub fn named_var<T: Value>(
        &mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = T>,
    ) -> Var<T> {
        let var = self.var(values);
        self.name(var, name)
    }

    /// Sets the name by which output shows a variable, and returns the variable.
    #[track_caller]
    pub fn name<T>(&mut self, var: Var<T>, name: impl Into<String>) -> Var<T> {
        if self.check(var.any) {
            self.catalog.var_names.insert(var.any.id, name.into());
        }
        var
    }

    /// A variable's declared values, in the order of their indices: ascending for integers, and otherwise as
    /// they were listed. Empty for a variable of another model, and for one with too many values to list, which
    /// is a mistake that [`solver`](Self::solver) returns.
    #[track_caller]
    pub fn values<T: Value>(&self, var: Var<T>) -> &[T] {
        let Some(values) = self.catalog.values(var) else { return &[] };
        if self.size(var.any) > MAX_DOMAIN_SIZE {
            _ = self.unlisted.set(Error::in_call("values", self.catalog.refuse_listing(var.any.id)));
        }
        values.list()
    }

    /// Compiles the model as it stands, or returns the first mistake made in it.
    pub fn solver(&self) -> Result<Solver> {
        self.solver_on(fearless_simd::Level::new())
    }

    /// [`solver`](Self::solver) on a chosen instruction set, for tests and benchmarks.
    #[doc(hidden)]
    pub fn solver_on(&self, level: fearless_simd::Level) -> Result<Solver> {
        self.validate().map(|()| Solver::new(&self.problem, self.catalog.clone(), level))
    }

    /// The first mistake so far, which [`solver`](Self::solver) would return too. It takes constant time, so a
    /// program that reads a model from a file can ask after each line.
    ///
    /// ```
    /// let mut model = arcwise::Model::new();
    /// let pair = model.vars(2, 0..3);
    /// model.validate()?;
    /// model.add(arcwise::constraints::table(&pair, [[0, 1, 2]])).named("line 7");
    /// assert!(model.validate().unwrap_err().to_string().contains("line 7"));
    /// # Ok::<(), arcwise::Error>(())
    /// ```
    pub fn validate(&self) -> Result<()> {
        match &self.mistake {
            None => self.unlisted.get().cloned().map_or(Ok(()), Err),
            Some(PendingError::Elsewhere(error)) => Err(error.clone()),
            Some(PendingError::InConstraint(id, mistake)) => {
                Err(Error::Mistake { place: self.catalog.describe_constraint(*id), mistake: mistake.clone() })
            }
        }
    }

    /// For a [`Constraint`] that finds its input wrong: makes [`solver`](Self::solver) fail with this message.
    #[track_caller]
    pub fn reject(&mut self, message: impl Into<String>) {
        self.mistake(Mistake::Invalid(message.into()));
    }

    #[track_caller]
    #[cold]
    pub(crate) fn mistake(&mut self, mistake: Mistake) {
        if self.mistake.is_none() {
            self.mistake = Some(match self.open_constraint.filter(|&id| id != ConstraintId::DEFINITION) {
                Some(id) => PendingError::InConstraint(id, mistake),
                None => PendingError::Elsewhere(Error::in_call("variable", mistake)),
            });
        }
    }

    /// Whether the variable is this model's. If not, that is recorded as a mistake.
    #[track_caller]
    #[inline]
    pub(crate) fn check(&mut self, var: AnyVar) -> bool {
        if !self.catalog.owns(var) {
            self.mistake(Mistake::ForeignVariable(var));
        }
        self.catalog.owns(var)
    }

    /// Checks every variable, and says whether a constraint on them is worth posting. It is not after a
    /// mistake, nor if one has no values, since then there is no solution anyway.
    #[track_caller]
    #[inline]
    pub(crate) fn validate_scope(&mut self, vars: impl IntoIterator<Item = AnyVar>) -> bool {
        let mut all_have_values = true;
        for var in vars {
            all_have_values &= self.check(var) && self.size(var) > 0;
        }
        all_have_values && self.mistake.is_none()
    }

    /// [`validate_scope`](Self::validate_scope) for a call that has to list the values.
    #[track_caller]
    #[inline]
    pub(crate) fn validate_listed_scope(
        &mut self,
        vars: impl IntoIterator<Item = AnyVar, IntoIter: Clone>,
    ) -> bool {
        let mut vars = vars.into_iter();
        let is_valid = self.validate_scope(vars.clone());
        let oversized = if is_valid && self.catalog.has_wide {
            vars.find(|&var| self.size(var) > MAX_DOMAIN_SIZE)
        } else {
            None
        };
        if let Some(var) = oversized {
            self.mistake(self.catalog.refuse_listing(var.id));
        }
        is_valid && oversized.is_none()
    }

    /// Whether a variable is to be constrained by its bounds, and not value by value.
    pub(crate) fn is_wide(&self, var: AnyVar) -> bool {
        self.catalog.has_wide && self.catalog.domain(var.id).is_wide()
    }

    /// A model with the variables and constraints of a compiled one.
    pub(crate) fn reopen(problem: Problem, catalog: Catalog) -> Self {
        Self { problem, catalog, ..Self::new() }
    }

    pub(crate) fn into_parts(self) -> Result<(Problem, Catalog), Mistake> {
        match self.mistake {
            Some(
                PendingError::InConstraint(_, mistake)
                | PendingError::Elsewhere(Error::Mistake { mistake, .. }),
            ) => Err(mistake),
            _ => Ok((self.problem, self.catalog)),
        }
    }

    /// Whether there are at most `limit` of `what`. If not, that is recorded as a mistake.
    #[track_caller]
    #[inline]
    pub(crate) fn validate_count(&mut self, count: usize, limit: usize, what: &'static str) -> bool {
        if count > limit {
            self.mistake(Mistake::ModelTooLarge { what, limit: limit as u64 });
        }
        count <= limit
    }

    /// The number of values of one of this model's variables.
    #[inline]
    pub(crate) fn size(&self, var: AnyVar) -> usize {
        self.problem.size(var.id)
    }

    /// A number that variables share exactly when they were declared with the same values.
    pub(crate) fn domain_number(&self, var: AnyVar) -> u32 {
        self.catalog.domain_of[var.id.index()]
    }

    /// The numbers behind an integer variable, if the model [validates](Self::validate_scope) it.
    pub(crate) fn integers(&mut self, var: AnyVar) -> Option<Integers> {
        let integers = self.validate_scope([var]).then(|| self.catalog.domain(var.id).integers().cloned())?;
        if integers.is_none() {
            self.mistake(Mistake::Overflow("a variable has a value of 2^127 or more"));
        }
        integers
    }

    /// The values of one of this model's variables, free of any borrow of the model.
    pub(crate) fn shared_values<T: Value>(&self, var: Var<T>) -> Arc<Values<T>> {
        let values: Arc<dyn std::any::Any + Send + Sync> = self.catalog.domain(var.any.id).clone();
        values.downcast().expect("a variable's type is that of its values")
    }

    /// The number and size of the domain with these values. After a mistake it is empty, to save the work.
    #[track_caller]
    #[inline]
    fn domain<T: Value>(&mut self, values: impl IntoIterator<Item = T>) -> (u32, usize) {
        let list = if self.mistake.is_some() { Some(List::new()) } else { collect_distinct(values) };
        if list.is_none() {
            self.mistake(Mistake::DomainTooLarge);
        }
        let list = list.unwrap_or_default();
        let (size, known) = (list.len(), self.catalog.domains.len());
        let domain = self.interner.intern_domain(&mut self.catalog.domains, list);
        if domain as usize == known {
            self.reserve_bytes((size * size_of::<T>()) as u64);
            let integers = self.catalog.domains[known].integers().cloned();
            self.problem.domains.push(Domain { size: size as u64, integers, is_listed: true });
        }
        (domain, size)
    }

    #[track_caller]
    fn declare_boolean(&mut self) -> VarId {
        let domain = self.interner.booleans.unwrap_or_else(|| self.domain([false, true]).0);
        self.interner.booleans = Some(domain);
        self.declare(domain, 2).id
    }

    #[track_caller]
    fn declare_range(&mut self, min: i64, max: i64) -> AnyVar {
        let size = max.abs_diff(min) + 1;
        let domain = *self.interner.ranges.entry((min, max)).or_insert_with(|| {
            let values = Values::range(min, max);
            self.problem.domains.push(Domain {
                size,
                integers: values.integers().cloned(),
                is_listed: size <= MAX_DENSE_RANGE_SIZE,
            });
            self.catalog.has_wide |= values.is_wide();
            self.catalog.domains.push(Arc::new(values));
            self.catalog.domains.len() as u32 - 1
        });
        self.declare(domain, size.min(64) as usize)
    }

    #[track_caller]
    #[inline]
    fn declare(&mut self, domain: u32, size: usize) -> AnyVar {
        let id = VarId(self.problem.var_count() as u32);
        self.total_values += size as u64;
        if self.total_values > MAX_TOTAL_VALUES {
            self.mistake(Mistake::ModelTooLarge {
                what: "values in all its domains",
                limit: MAX_TOTAL_VALUES,
            });
        } else if id.index() >= MAX_VARIABLES {
            self.mistake(Mistake::ModelTooLarge { what: "variables", limit: MAX_VARIABLES as u64 });
        }
        self.reserve_bytes(footprint::of_variable(size));
        self.problem.domain_of.push(domain);
        self.catalog.domain_of.push(domain);
        AnyVar { model: self.catalog.model, id }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let catalog = &self.catalog;
        let domains = catalog.visible_vars().map(|var| {
            (
                catalog.var_name(var),
                catalog.show_set(var, 0..self.problem.domain(var).size, self.problem.domain(var).size),
            )
        });
        f.write_str("Model ")?;
        f.debug_map().entries(domains).finish()?;
        f.write_str(" with ")?;
        f.debug_list()
            .entries(
                (0..catalog.constraints.len() as u32).map(|id| catalog.describe_constraint(ConstraintId(id))),
            )
            .finish()
    }
}
