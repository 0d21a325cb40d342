//! Products, quotients, remainders, absolute values and extremes.

use std::ops::{Div, Mul, Rem};

use super::{Function, IntoSum, Node, Sum, Summand};
use crate::limits::MAX_LIST_LENGTH;
use crate::util::ids::Var;

fn apply(function: Function, arguments: Vec<Sum>) -> Sum {
    Sum::of_node(Node::Arithmetic(function, arguments))
}

/// The absolute value of a number, an integer variable or an expression.
///
/// ```
/// use arcwise::{Model, constraints::abs};
///
/// let mut model = Model::new();
/// let [x, y] = model.var_array(0..10);
/// model.add(abs(x - y).at_least(8));
/// assert_eq!(model.solver()?.count()?, 6u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn abs(operand: impl IntoSum) -> Sum {
    apply(Function::Absolute, vec![operand.into_sum()])
}

/// The greatest of some numbers, integer variables or expressions. An empty list is a mistake.
///
/// ```
/// use arcwise::{Model, constraints::{max, min}};
///
/// let mut model = Model::new();
/// let dice = model.vars(3, 1..=6);
/// model.add((max(&dice) - min(&dice)).equals(5));
/// assert_eq!(model.solver()?.count()?, 30u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn max(operands: impl IntoIterator<Item: IntoSum>) -> Sum {
    apply(Function::Maximum, operands.into_iter().take(MAX_LIST_LENGTH + 1).map(IntoSum::into_sum).collect())
}

/// The least of some numbers, integer variables or expressions. See [`max`].
pub fn min(operands: impl IntoIterator<Item: IntoSum>) -> Sum {
    -max(operands.into_iter().map(|operand| -operand.into_sum()))
}

impl<R: IntoSum> Mul<R> for Sum {
    type Output = Self;

    fn mul(self, other: R) -> Self {
        let other = other.into_sum();
        match (self.as_constant(), other.as_constant()) {
            (_, Some(factor)) => self.scale(factor),
            (Some(factor), _) => other.scale(factor),
            _ => apply(Function::Product, vec![self, other]),
        }
    }
}

impl<T: Summand, R: IntoSum> Mul<R> for Var<T> {
    type Output = Sum;

    fn mul(self, other: R) -> Sum {
        Sum::from(self) * other
    }
}

macro_rules! divisions {
    ($trait:ident, $method:ident, $function:ident) => {
        /// It truncates as Rust's does. A comparison that divides by zero is false.
        impl<R: IntoSum> $trait<R> for Sum {
            type Output = Sum;

            fn $method(self, divisor: R) -> Sum {
                apply(Function::$function, vec![self, divisor.into_sum()])
            }
        }

        impl<T: Summand, R: IntoSum> $trait<R> for Var<T> {
            type Output = Sum;

            fn $method(self, divisor: R) -> Sum {
                Sum::from(self).$method(divisor)
            }
        }

        impl $trait<Sum> for i64 {
            type Output = Sum;

            fn $method(self, divisor: Sum) -> Sum {
                Sum::from(self).$method(divisor)
            }
        }

        impl<T: Summand> $trait<Var<T>> for i64 {
            type Output = Sum;

            fn $method(self, divisor: Var<T>) -> Sum {
                Sum::from(self).$method(divisor)
            }
        }
    };
}

divisions!(Div, div, Quotient);
divisions!(Rem, rem, Remainder);
