//! The variables of a [`table`](super::table) or a [`predicate`](super::predicate): a list of one type, or a
//! tuple of several.

use std::borrow::Borrow;
use std::sync::Arc;

use crate::api::values::Values;
use crate::{AnyVar, Model, Value, Var};

/// Variables whose values together are an `R`.
///
/// A slice, array or vector of `Var<T>` has rows `[T]`. A tuple of two to six variables, such as
/// `(Var<A>, Var<B>, Var<C>)`, has rows `(A, B, C)`.
pub trait Scope<R: Row + ?Sized> {
    /// The variables, in order.
    fn vars(&self) -> Vec<AnyVar>;
}

/// What a [`table`](super::table) takes as a row `R`: any `AsRef<[T]>` for a list of variables, and a tuple
/// or a reference to one for a tuple of variables.
pub trait AsRow<R: Row + ?Sized> {
    /// The values.
    fn as_row(&self) -> &R;
}

/// The values of a [`Scope`]: a slice or a tuple.
pub trait Row: sealed::Columns {}

impl<R: sealed::Columns + ?Sized> Row for R {}

pub(super) mod sealed {
    use super::{AnyVar, Borrow, Model};

    /// Turns rows into value indices and back.
    pub trait Columns: 'static {
        type Domains: Send + Sync + 'static;
        type Owned: Borrow<Self> + Send + 'static;

        /// The variables must be the model's.
        fn domains(model: &Model, vars: &[AnyVar]) -> Self::Domains;

        fn width(&self) -> usize;

        fn index_of(&self, domains: &Self::Domains, column: usize) -> Option<u64>;

        /// The row of each column's first value. No domain may be empty.
        fn first(domains: &Self::Domains) -> Self::Owned;

        fn set(row: &mut Self::Owned, domains: &Self::Domains, column: usize, index: usize);
    }
}

impl<T: Value, L: AsRef<[Var<T>]>> Scope<[T]> for L {
    fn vars(&self) -> Vec<AnyVar> {
        self.as_ref().iter().map(|var| var.any()).collect()
    }
}

impl<T: Value, L: AsRef<[T]>> AsRow<[T]> for L {
    fn as_row(&self) -> &[T] {
        self.as_ref()
    }
}

impl<T: Value> sealed::Columns for [T] {
    type Domains = Vec<Arc<Values<T>>>;
    type Owned = Vec<T>;

    fn domains(model: &Model, vars: &[AnyVar]) -> Self::Domains {
        vars.iter().map(|&var| model.shared_values(Var::new(var))).collect()
    }

    fn width(&self) -> usize {
        self.len()
    }

    fn index_of(&self, domains: &Self::Domains, column: usize) -> Option<u64> {
        domains[column].index_of(&self[column])
    }

    fn first(domains: &Self::Domains) -> Vec<T> {
        domains.iter().map(|values| values.list()[0].clone()).collect()
    }

    fn set(row: &mut Vec<T>, domains: &Self::Domains, column: usize, index: usize) {
        row[column].clone_from(&domains[column].list()[index]);
    }
}

macro_rules! tuple {
    ($($value:ident $column:tt),*) => {
        impl<$($value: Value),*> Scope<($($value,)*)> for ($(Var<$value>,)*) {
            fn vars(&self) -> Vec<AnyVar> {
                vec![$(self.$column.any()),*]
            }
        }

        impl<$($value: Value),*> AsRow<($($value,)*)> for ($($value,)*) {
            fn as_row(&self) -> &Self {
                self
            }
        }

        impl<$($value: Value),*> AsRow<($($value,)*)> for &($($value,)*) {
            fn as_row(&self) -> &($($value,)*) {
                self
            }
        }

        impl<$($value: Value),*> sealed::Columns for ($($value,)*) {
            type Domains = ($(Arc<Values<$value>>,)*);
            type Owned = Self;

            fn domains(model: &Model, vars: &[AnyVar]) -> Self::Domains {
                ($(model.shared_values(Var::new(vars[$column])),)*)
            }

            fn width(&self) -> usize {
                [$($column),*].len()
            }

            fn index_of(&self, domains: &Self::Domains, column: usize) -> Option<u64> {
                match column {
                    $($column => domains.$column.index_of(&self.$column),)*
                    _ => None,
                }
            }

            fn first(domains: &Self::Domains) -> Self {
                ($(domains.$column.list()[0].clone(),)*)
            }

            fn set(row: &mut Self, domains: &Self::Domains, column: usize, index: usize) {
                $(if column == $column {
                    row.$column.clone_from(&domains.$column.list()[index]);
                })*
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
