//! Reading the lists that global constraints take.

use std::borrow::Borrow;

use super::{max, min};
use crate::limits::MAX_LIST_LENGTH;
use crate::{IntoSum, Sum, Var};

/// Keeps one item past the limit, which posting then refuses, so that an endless iterator is an error.
pub fn collect_list<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().take(MAX_LIST_LENGTH + 1).collect()
}

pub fn collect_vars<T>(vars: impl IntoIterator<Item: Borrow<Var<T>>>) -> Vec<Var<T>> {
    collect_list(vars.into_iter().map(|var| *var.borrow()))
}

pub fn collect_sums(items: impl IntoIterator<Item: IntoSum>) -> Vec<Sum> {
    collect_list(items.into_iter().map(IntoSum::into_sum))
}

/// An index into a list, with one value on each side for all that lie outside it.
pub fn clamp_index(index: Sum, first: i64, length: usize) -> Sum {
    max([min([index, Sum::from(first) + length as i64]), Sum::from(first) - 1])
}

/// Implements [`Constraint`](crate::Constraint) through a method `lower` that takes a `Lowerer`.
macro_rules! impl_constraint {
    ($name:ident $(<$value:ident: $bound:ident>)?, $kind:expr) => {
        impl$(<$value: $bound>)? crate::Constraint for $name$(<$value>)? {
            fn kind(&self) -> &'static str {
                $kind
            }

            fn post(self, model: &mut crate::Model) {
                self.lower(&mut model.lowerer());
            }
        }
    };
}

pub(super) use impl_constraint;
