//! Comparing two expressions.

use super::{IntoSum, Sum};
use crate::api::values::Integer;
use crate::ir::Operator;
use crate::util::ids::Var;

/// The constraint that comparing a [`Sum`] makes. It is also a [`Condition`](crate::Condition).
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Comparison {
    pub(crate) difference: Sum,
    /// Never `AtLeast`.
    pub(crate) operator: Operator,
}

/// The right-hand side of each is an `i64`, an integer variable or a [`Sum`].
macro_rules! comparisons {
    () => {
        /// The constraint that this is `other`: a number, an integer variable or an expression.
        pub fn equals(self, other: impl IntoSum) -> Comparison {
            Comparison { difference: self - other, operator: Operator::Equal }
        }

        /// The constraint that this is not `other`.
        pub fn differs_from(self, other: impl IntoSum) -> Comparison {
            Comparison { difference: self - other, operator: Operator::NotEqual }
        }

        /// The constraint that this is `other` or less.
        pub fn at_most(self, other: impl IntoSum) -> Comparison {
            Comparison { difference: self - other, operator: Operator::AtMost }
        }

        /// The constraint that this is `other` or more.
        pub fn at_least(self, other: impl IntoSum) -> Comparison {
            other.into_sum().at_most(self)
        }
    };
}

impl Sum {
    comparisons!();
}

impl<T: Integer> Var<T> {
    comparisons!();
}
