//! Conditions, and the Boolean operators on everything that converts into one.

use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::sync::Arc;

use super::{Choice, Comparison, Node, Sum};
use crate::api::values::Value;
use crate::limits::MAX_LIST_LENGTH;
use crate::util::ids::Var;

/// Something that is true or false in each solution: a [`Choice`], a [`Comparison`], a `Var<bool>`, or
/// those combined with `!`, `&`, `|`, `^`, [`implies`](Self::implies) and [`iff`](Self::iff).
///
/// ```
/// let mut model = arcwise::Model::new();
/// let (hour, room) = (model.var(9..17), model.var(["hall", "lab", "yard"]));
/// model.add(hour.at_least(12).implies(room.is_in(["hall", "lab"])));
/// model.add(hour.is(9) ^ room.is("lab"));
/// assert_eq!(model.solver()?.count()?, 9u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias("reification", "Boolean expression"))]
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Condition {
    pub(crate) form: Form,
    pub(crate) is_negated: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Choice(Choice),
    Node(Arc<Node>),
}

/// Whatever converts into a [`Condition`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition",
    label = "expected a choice, a comparison or a `Var<bool>`",
    note = "write `x.is(value)`, `x.at_least(5)`, `x.equals(y)` or `x.is_in(values)`"
)]
pub trait IntoCondition {
    /// The conversion.
    fn into_condition(self) -> Condition;
}

#[diagnostic::do_not_recommend]
impl<C: Into<Condition>> IntoCondition for C {
    fn into_condition(self) -> Condition {
        self.into()
    }
}

impl Condition {
    fn of_node(node: Node) -> Self {
        Self { form: Form::Node(Arc::new(node)), is_negated: false }
    }

    pub(crate) fn node(&self) -> Option<&Arc<Node>> {
        if let Form::Node(node) = &self.form { Some(node) } else { None }
    }

    /// At least one of the conditions holds. With none, it is false.
    pub fn any(conditions: impl IntoIterator<Item: IntoCondition>) -> Self {
        let conditions = conditions.into_iter().take(MAX_LIST_LENGTH + 1);
        Self::of_node(Node::Or(conditions.map(IntoCondition::into_condition).collect()))
    }

    /// All the conditions hold. With none, it is true.
    pub fn all(conditions: impl IntoIterator<Item: IntoCondition>) -> Self {
        !Self::any(conditions.into_iter().map(|condition| !condition.into_condition()))
    }

    /// Extends a disjunction in place where it can, so that a long chain of operators stays flat.
    fn or(mut self, other: Self) -> Self {
        if let (Form::Node(node), false) = (&mut self.form, self.is_negated)
            && let Some(Node::Or(conditions)) = Arc::get_mut(node)
        {
            conditions.push(other);
            return self;
        }
        Self::any([self, other])
    }
}

impl<T: Value> Var<T> {
    /// The condition that this variable takes one of `values`.
    pub fn is_in(self, values: impl IntoIterator<Item = T>) -> Condition {
        Condition::any(values.into_iter().map(|value| self.is(value)))
    }
}

impl From<Choice> for Condition {
    fn from(choice: Choice) -> Self {
        Self { form: Form::Choice(choice), is_negated: false }
    }
}

impl From<Comparison> for Condition {
    fn from(comparison: Comparison) -> Self {
        Self::of_node(Node::Comparison(comparison))
    }
}

impl From<Var<bool>> for Condition {
    fn from(var: Var<bool>) -> Self {
        var.is(true).into()
    }
}

/// A `bool` is not a condition by itself, or `x == y` would compile and compare two handles.
impl Condition {
    /// The condition that always holds, or that never does.
    pub fn constant(value: bool) -> Self {
        Self { is_negated: value, ..Self::of_node(Node::Or(Vec::new())) }
    }
}

/// 1 where the condition holds, and 0 where it does not.
impl From<Condition> for Sum {
    fn from(condition: Condition) -> Self {
        Self::of_node(Node::Indicator(vec![condition]))
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

impl Not for Comparison {
    type Output = Condition;

    fn not(self) -> Condition {
        !Condition::from(self)
    }
}

impl Not for Var<bool> {
    type Output = Condition;

    fn not(self) -> Condition {
        !Condition::from(self)
    }
}

macro_rules! operators {
    ($($operand:ty),*) => {$(
        impl From<&$operand> for Condition {
            fn from(operand: &$operand) -> Self {
                <$operand>::clone(operand).into()
            }
        }

        impl $operand {
            /// The condition that `other` holds wherever this does.
            pub fn implies(self, other: impl IntoCondition) -> Condition {
                !self.into_condition() | other
            }

            /// The condition that this and `other` both hold or both do not.
            pub fn iff(self, other: impl IntoCondition) -> Condition {
                !(self ^ other)
            }
        }

        impl<R: IntoCondition> BitOr<R> for $operand {
            type Output = Condition;

            fn bitor(self, other: R) -> Condition {
                self.into_condition().or(other.into_condition())
            }
        }

        impl<R: IntoCondition> BitAnd<R> for $operand {
            type Output = Condition;

            fn bitand(self, other: R) -> Condition {
                !(!self.into_condition()).or(!other.into_condition())
            }
        }

        impl<R: IntoCondition> BitXor<R> for $operand {
            type Output = Condition;

            fn bitxor(self, other: R) -> Condition {
                Condition::of_node(Node::Xor(vec![self.into_condition(), other.into_condition()]))
            }
        }
    )*};
}

operators!(Condition, Choice, Comparison, Var<bool>);
