//! Counting the variables that take a value.

use std::sync::Arc;

use crate::ir::{self, Kind, Operator};
use crate::{AnyVar, Constraint, Integer, Model, Value, Var, VarList};

/// The number of positions in the list that hold `value`. Compare it with [`equals`](Occurrences::equals) or
/// one of its siblings.
///
/// ```
/// use arcwise::{Model, constraints::occurrences};
///
/// let mut model = Model::new();
/// let (week, nights) = (model.vars(7, ["day", "night", "off"]), model.var(0..=1));
/// model.add(occurrences(&week, "off").equals(2));
/// model.add(occurrences(&week, "night").equals(nights));
/// assert_eq!(model.solver()?.count()?, (21u8 * 6).into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias = "count")]
pub fn occurrences<T: Value>(vars: impl VarList<T>, value: T) -> Occurrences<T> {
    Occurrences { vars: vars.as_vars().to_vec(), value }
}

/// The number that [`occurrences()`] stands for.
#[derive(Clone, Debug)]
#[must_use = "compare the number with something to make a constraint"]
pub struct Occurrences<T> {
    vars: Vec<Var<T>>,
    value: T,
}

/// What [`Occurrences`] are compared with: an `i64` or an integer variable.
#[derive(Clone, Copy, Debug)]
pub struct Target(Number);

#[derive(Clone, Copy, Debug)]
enum Number {
    Constant(i64),
    Variable(AnyVar),
}

impl From<i64> for Target {
    fn from(constant: i64) -> Self {
        Self(Number::Constant(constant))
    }
}

impl<T: Integer> From<Var<T>> for Target {
    fn from(var: Var<T>) -> Self {
        Self(Number::Variable(var.any()))
    }
}

impl<T: Integer> From<&Var<T>> for Target {
    fn from(var: &Var<T>) -> Self {
        Self::from(*var)
    }
}

impl<T> Occurrences<T> {
    /// The constraint that there are exactly `target`: a number or an integer variable.
    pub fn equals(self, target: impl Into<Target>) -> Quota<T> {
        Quota { counted: self, operator: Operator::Equal, target: target.into() }
    }

    /// The constraint that there are not exactly `target`.
    pub fn differs_from(self, target: impl Into<Target>) -> Quota<T> {
        Quota { counted: self, operator: Operator::NotEqual, target: target.into() }
    }

    /// The constraint that there are `target` or fewer.
    pub fn at_most(self, target: impl Into<Target>) -> Quota<T> {
        Quota { counted: self, operator: Operator::AtMost, target: target.into() }
    }

    /// The constraint that there are `target` or more.
    pub fn at_least(self, target: impl Into<Target>) -> Quota<T> {
        Quota { counted: self, operator: Operator::AtLeast, target: target.into() }
    }
}

/// The constraint that comparing [`Occurrences`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Quota<T> {
    counted: Occurrences<T>,
    operator: Operator,
    target: Target,
}

impl<T: Value> Constraint for Quota<T> {
    fn kind(&self) -> &'static str {
        "occurrences"
    }

    fn post(self, model: &mut Model) {
        let Self { counted: Occurrences { vars, value }, operator, target } = self;
        let (constant, target_var) = match target.0 {
            Number::Constant(constant) => (Some(constant), None),
            Number::Variable(var) => (None, Some(var)),
        };
        let has_valid_target = target_var.is_none_or(|var| model.integers(var).is_some());
        if model.validate_scope(vars.iter().map(|var| var.any())) && has_valid_target {
            let member =
                |&var: &Var<T>| Some((var.any.id, model.catalog.expect_values(var).index_of(&value)?));
            let (mut scope, indices): (Vec<_>, Vec<_>) = vars.iter().filter_map(member).unzip();
            scope.extend(target_var.map(|var| var.id));
            model.post_primitive(
                &scope,
                Kind::Occurrences(Arc::new(ir::Occurrences { indices, operator, constant })),
            );
        }
    }
}
