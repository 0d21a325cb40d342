//! Weighted sums of integer variables, and the operators that build them.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};
use std::sync::Arc;

use super::Node;
use crate::api::catalog::Catalog;
use crate::api::error::Mistake;
use crate::api::values::{Integer, Value};
use crate::ir::Term;
use crate::util::ids::{AnyVar, Var};
use crate::util::sorting::CompactSort;

/// With every partial sum within this, the few more additions that propagators make cannot overflow.
const MAX_MAGNITUDE: i128 = 1 << 124;

/// An integer expression, such as `2 * x - y + 1` or `abs(x - y) * z`: a constant plus terms times coefficients.
///
/// Compare it to make a constraint, or pass it to [`minimize`](crate::Solver::minimize) or
/// [`maximize`](crate::Solver::maximize). Arithmetic is exact.
#[derive(Clone, Debug, Default)]
pub struct Sum {
    pub(crate) terms: Vec<(i128, AnyVar)>,
    /// The terms that are not variables.
    pub(crate) nodes: Vec<(i128, Arc<Node>)>,
    pub(crate) constant: i128,
}

/// The types of variables that can be added up: the [`Integer`]s, and `bool` as 0 or 1.
pub trait Summand: Value {}

impl<T: Integer> Summand for T {}

impl Summand for bool {}

/// Whatever converts into a [`Sum`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer expression",
    label = "expected an `i64`, an integer variable or a `Sum`",
    note = "numbers in expressions are `i64`s: write `xs.len() as i64` or `i64::from(number)`"
)]
pub trait IntoSum {
    /// The conversion.
    fn into_sum(self) -> Sum;
}

#[diagnostic::do_not_recommend]
impl<S: Into<Sum>> IntoSum for S {
    fn into_sum(self) -> Sum {
        self.into()
    }
}

impl Sum {
    pub(crate) fn of_constant(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    pub(crate) fn of_term(coefficient: i128, var: AnyVar, constant: i128) -> Self {
        Self { terms: vec![(coefficient, var)], nodes: Vec::new(), constant }
    }

    pub(super) fn of_node(node: Node) -> Self {
        Self { nodes: vec![(1, Arc::new(node))], ..Self::default() }
    }

    pub(super) fn as_constant(&self) -> Option<i128> {
        (self.terms.is_empty() && self.nodes.is_empty()).then_some(self.constant)
    }

    /// Whether it has at most one variable, which it does not scale.
    pub(crate) fn is_unit(&self) -> bool {
        matches!(self.terms[..], [] | [(1 | -1, _)])
    }

    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = &Arc<Node>> {
        self.nodes.iter().map(|(_, node)| node)
    }

    pub(crate) fn linear_part(&self) -> Self {
        Self { terms: self.terms.clone(), nodes: Vec::new(), constant: self.constant }
    }

    pub(crate) fn scale(mut self, factor: i128) -> Self {
        let coefficients =
            self.terms.iter_mut().map(|it| &mut it.0).chain(self.nodes.iter_mut().map(|it| &mut it.0));
        coefficients.chain([&mut self.constant]).for_each(|number| *number = number.saturating_mul(factor));
        self
    }

    pub(crate) fn merge_terms(&mut self) {
        self.terms.compact_sort_by_key(|&(_, var)| var.id);
        self.terms.dedup_by(|next, kept| {
            next.1 == kept.1 && {
                kept.0 = add_stickily(kept.0, next.0);
                true
            }
        });
    }

    /// Converts between a sum over Booleans and one over their indices, which differ where `true` is listed first.
    pub(crate) fn in_indices(mut self, catalog: &Catalog) -> Self {
        for (coefficient, _) in self.terms.iter_mut().filter(|it| catalog.domain(it.1.id).is_reversed()) {
            self.constant = add_stickily(self.constant, *coefficient);
            *coefficient = coefficient.saturating_neg();
        }
        self
    }

    /// The variables of its linear part.
    pub(crate) fn vars(&self) -> impl Iterator<Item = AnyVar> {
        self.terms.iter().map(|&(_, var)| var)
    }

    /// The terms of a linear sum, with each variable once, and the constant. Every variable must be the catalog's and have values.
    pub(crate) fn resolve(mut self, catalog: &Catalog) -> Result<(Vec<Term>, i128), Mistake> {
        let overflow = || Mistake::Overflow("the sum or one of its coefficients can pass 2^124");
        let add = |total: i128, more: Option<i128>| {
            more.and_then(i128::checked_abs)
                .and_then(|more| total.checked_add(more))
                .filter(|&sum| sum <= MAX_MAGNITUDE)
        };
        self = self.in_indices(catalog);
        self.terms.compact_sort_by_key(|&(_, var)| var.id);
        let mut terms = Vec::with_capacity(self.terms.len());
        let mut reach = add(0, Some(self.constant)).ok_or_else(overflow)?;
        for run in self.terms.chunk_by(|a, b| a.1 == b.1) {
            run.iter()
                .try_fold(0, |total, &(coefficient, _)| add(total, Some(coefficient)))
                .ok_or_else(overflow)?;
            let (coefficient, var) =
                (run.iter().map(|&(coefficient, _)| coefficient).sum::<i128>(), run[0].1);
            if coefficient != 0 {
                let integers = catalog.domain(var.id).integers().ok_or_else(overflow)?.clone();
                let largest = integers
                    .value(0)
                    .saturating_abs()
                    .max(integers.value(integers.len() - 1).saturating_abs());
                reach = add(reach, coefficient.checked_mul(largest)).ok_or_else(overflow)?;
                terms.push(Term { var: var.id, coefficient, integers });
            }
        }
        Ok((terms, self.constant))
    }
}

/// Adds, but once a number is out of range it stays so, for [`Sum::resolve`] to refuse.
fn add_stickily(a: i128, b: i128) -> i128 {
    if a.saturating_abs().max(b.saturating_abs()) > MAX_MAGNITUDE { i128::MAX } else { a + b }
}

impl<T: Summand> From<Var<T>> for Sum {
    fn from(var: Var<T>) -> Self {
        Self::of_term(1, var.any, 0)
    }
}

impl<T: Summand> From<&Var<T>> for Sum {
    fn from(var: &Var<T>) -> Self {
        Self::from(*var)
    }
}

impl From<&Sum> for Sum {
    fn from(sum: &Self) -> Self {
        sum.clone()
    }
}

impl From<&i64> for Sum {
    fn from(constant: &i64) -> Self {
        Self::from(*constant)
    }
}

impl From<i64> for Sum {
    fn from(constant: i64) -> Self {
        Self::of_constant(constant.into())
    }
}

impl<R: IntoSum> AddAssign<R> for Sum {
    fn add_assign(&mut self, other: R) {
        let other = other.into_sum();
        self.terms.extend(other.terms);
        self.nodes.extend(other.nodes);
        self.constant = add_stickily(self.constant, other.constant);
    }
}

impl<R: IntoSum> SubAssign<R> for Sum {
    fn sub_assign(&mut self, other: R) {
        *self += -other.into_sum();
    }
}

impl<R: IntoSum> std::iter::Sum<R> for Sum {
    fn sum<I: Iterator<Item = R>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| sum + part)
    }
}

/// The operators that a sum and a variable have alike.
macro_rules! operators {
    ($operand:ty $(, $integer:ident)?) => {
        impl<R: IntoSum $(, $integer: Summand)?> Add<R> for $operand {
            type Output = Sum;

            fn add(self, other: R) -> Sum {
                let mut sum = Sum::from(self);
                sum += other;
                sum
            }
        }

        impl<R: IntoSum $(, $integer: Summand)?> Sub<R> for $operand {
            type Output = Sum;

            fn sub(self, other: R) -> Sum {
                self + other.into_sum().scale(-1)
            }
        }

        impl$(<$integer: Summand>)? Neg for $operand {
            type Output = Sum;

            fn neg(self) -> Sum {
                Sum::from(self).scale(-1)
            }
        }

        impl$(<$integer: Summand>)? Add<$operand> for i64 {
            type Output = Sum;

            fn add(self, other: $operand) -> Sum {
                other + self
            }
        }

        impl$(<$integer: Summand>)? Sub<$operand> for i64 {
            type Output = Sum;

            fn sub(self, other: $operand) -> Sum {
                Sum::from(self) - other
            }
        }

        impl$(<$integer: Summand>)? Mul<$operand> for i64 {
            type Output = Sum;

            fn mul(self, other: $operand) -> Sum {
                Sum::from(other).scale(self.into())
            }
        }
    };
}

operators!(Sum);
operators!(Var<T>, T);
