//! The traits through which users state constraints.

use super::Model;
use crate::propagator::Propagator;

/// A condition on one variable. Post it with [`Model::unary`].
pub trait UnaryConstraint<T> {
    /// Whether the variable may take this value. It is asked once for each value, when posted.
    fn allows(&self, value: &T) -> bool;
}

/// A condition on two variables. Post it with [`Model::binary`].
pub trait BinaryConstraint<A, B = A> {
    /// Whether the variables may take these values together. It is asked once for each pair, when posted.
    fn allows(&self, first: &A, second: &B) -> bool;
}

impl<T, C: UnaryConstraint<T> + ?Sized> UnaryConstraint<T> for &C {
    fn allows(&self, value: &T) -> bool {
        (**self).allows(value)
    }
}

impl<A, B, C: BinaryConstraint<A, B> + ?Sized> BinaryConstraint<A, B> for &C {
    fn allows(&self, first: &A, second: &B) -> bool {
        (**self).allows(first, second)
    }
}

/// Anything that [`Model::add`] takes: the built-in [`constraints`](crate::constraints), every
/// [`Propagator`], and your own combinations of parts.
///
/// ```
/// use arcwise::{Constraint, Model, Var};
///
/// struct Increasing<'a>(&'a [Var<u8>]);
///
/// impl Constraint for Increasing<'_> {
///     fn post(self, model: &mut Model) {
///         for pair in self.0.windows(2) {
///             model.binary_fn(pair[0], pair[1], |a, b| a < b);
///         }
///     }
/// }
///
/// let mut model = Model::new();
/// let xs = model.vars(3, 0..5);
/// model.add(Increasing(&xs)).named("in order");
/// assert_eq!(model.solver()?.count()?, 10u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a constraint",
    label = "expected a comparison, a condition, a built-in constraint or a `Propagator`",
    note = "`==`, `<` and `&&` cannot be overloaded: write `x.equals(y)`, `x.at_most(y - 1)` or `a & b`",
    note = "for variables that are not integers, write `x.is(value)` or `model.binary_fn(x, y, |a, b| a == b)`"
)]
pub trait Constraint {
    /// Posts the parts. Together they are one constraint, to be named, guarded and blamed as a whole.
    ///
    /// A variable declared here is part of each solution like any other, so use [`Model::map`] for helpers
    /// that must not change a count.
    fn post(self, model: &mut Model);

    /// What to call it in errors and explanations when it has no name. The default is the type's name.
    fn kind(&self) -> &'static str {
        std::any::type_name::<Self>()
    }
}

#[diagnostic::do_not_recommend]
impl<P: Propagator> Constraint for P {
    fn post(self, model: &mut Model) {
        model.post_propagator(self);
    }
}
