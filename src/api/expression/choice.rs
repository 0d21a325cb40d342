//! "This variable takes this value", for clauses and conditions.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::api::model::Model;
use crate::api::values::Value;
use crate::store::{Atom, Literal};
use crate::util::ids::{AnyVar, Var};

trait AnyValue: Any + fmt::Debug + Send + Sync {}

impl<T: Value> AnyValue for T {}

/// That a variable takes a value, or that it does not. Made by [`Var::is`] and [`Var::is_not`]; `!` flips it.
#[doc(alias = "literal")]
#[derive(Clone)]
pub struct Choice {
    pub(crate) var: AnyVar,
    value: Arc<dyn AnyValue>,
    negated: bool,
}

impl<T: Value> Var<T> {
    /// The choice that this variable takes `value`. It is never made if that is not one of its values.
    pub fn is(self, value: T) -> Choice {
        Choice { var: self.any, value: Arc::new(value), negated: false }
    }

    /// The choice that this variable takes anything but `value`.
    pub fn is_not(self, value: T) -> Choice {
        !self.is(value)
    }
}

impl std::ops::Not for Choice {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

impl fmt::Debug for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} {:?}", self.var, if self.negated { "≠" } else { "=" }, self.value)
    }
}

impl Model {
    /// The choice in indices, if the model [validates](Self::validate_scope) its variable.
    #[track_caller]
    pub(crate) fn literal(&mut self, choice: &Choice) -> Option<Literal> {
        self.validate_scope([choice.var]).then(|| {
            let index = self.catalog.domain(choice.var.id).index_of_any(&*choice.value as &dyn Any);
            let atom = index.map_or(Atom::FALSE, Atom::Equal);
            Literal { var: choice.var.id, atom: if choice.negated { !atom } else { atom } }
        })
    }
}
