//! One step of propagation, in the user's terms.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use hashbrown::HashMap;

use super::NamedConstraint;
use super::named::ConstraintScopes;
use crate::api::catalog::Catalog;
use crate::api::values::Value;
use crate::diagnose::{Cause, Step};
use crate::ir::Problem;
use crate::util::budget::lock;
use crate::util::ids::{AnyVar, ConstraintId, Var, VarId};
use crate::util::value_cache::ValueCache;

/// One step of propagation: a constraint removed some values from a variable, or found that it cannot hold.
///
/// It prints as a sentence, such as `row 1: r1c2 cannot be 3 or 4, so it is 1`.
#[derive(Clone)]
pub struct Deduction {
    wording: Arc<Wording>,
    /// Put into words only when read, so that a long trace is quick to make and to drop.
    grounds: OnceLock<Arc<Grounds>>,
    step: Step,
}

/// What a step follows from. Steps with the same cause share it.
struct Grounds {
    name: String,
    constraints: Vec<NamedConstraint>,
}

/// Puts causes into words, each once.
pub(super) struct Wording {
    catalog: Arc<Catalog>,
    scopes: ConstraintScopes,
    known: Mutex<HashMap<Cause, Arc<Grounds>>>,
    cache: ValueCache,
}

impl Wording {
    pub fn new(problem: &Problem, catalog: Arc<Catalog>) -> Self {
        Self {
            scopes: ConstraintScopes::new(problem, &catalog),
            catalog,
            known: Mutex::default(),
            cache: ValueCache::default(),
        }
    }

    fn describe(&self, cause: &Cause) -> Arc<Grounds> {
        let Self { catalog, scopes, known, .. } = self;
        let describe = || {
            // A hidden variable's definition is part of what it was made for.
            let owner = cause.definition.and_then(|var| catalog.find_owner(var));
            let mut ids = cause.constraints.clone();
            ids.extend(
                owner
                    .filter(|owner| *owner != ConstraintId::DEFINITION && !cause.constraints.contains(owner)),
            );
            let constraints: Vec<_> = ids.iter().map(|&id| scopes.describe(catalog, id)).collect();
            let defined =
                cause.definition.filter(|_| owner.is_none_or(|owner| owner == ConstraintId::DEFINITION));
            let defined =
                defined.and_then(|var| (var.0..).map(VarId).find(|&var| catalog.find_owner(var).is_none()));
            let definition = defined.map(|var| format!("the definition of {}", catalog.var_name(var)));
            let names: Vec<_> = constraints.iter().map(|it| it.name()).chain(definition.as_deref()).collect();
            Arc::new(Grounds { name: names.join(" and "), constraints })
        };
        lock(known).entry(cause.clone()).or_insert_with(describe).clone()
    }
}

impl Deduction {
    pub(super) fn new(wording: Arc<Wording>, step: Step) -> Self {
        Self { wording, grounds: OnceLock::new(), step }
    }

    fn grounds(&self) -> &Grounds {
        self.grounds.get_or_init(|| self.wording.describe(&self.step.cause))
    }

    /// The [name](NamedConstraint::name) of the constraint that it follows from. Between a derived variable
    /// and its source that is `the definition of x`, and several constraints are joined by `and`.
    pub fn reason(&self) -> &str {
        &self.grounds().name
    }

    /// The constraints that it follows from. That is one, except that a definition is no constraint, and that
    /// constraints on the same pair of variables can together remove what none does alone.
    pub fn constraints(&self) -> &[NamedConstraint] {
        &self.grounds().constraints
    }

    /// The variable that lost values; `None` when a constraint on several variables cannot hold at all.
    pub fn variable(&self) -> Option<AnyVar> {
        self.step.var.map(|id| self.wording.catalog.handle(id))
    }

    /// The values that `var` lost: none unless it is [`variable`](Self::variable).
    ///
    /// # Panics
    ///
    /// If the variable belongs to another model.
    #[track_caller]
    pub fn removed<T: Value>(&self, var: Var<T>) -> impl ExactSizeIterator<Item = &T> + Clone {
        let values = self.wording.catalog.expect_values(var);
        let count = if self.variable() == Some(var.any) { self.count_removed() } else { 0 };
        let mut indices = self.removed_indices();
        (0..count.try_into().unwrap_or(usize::MAX))
            .map(move |_| values.borrow(indices.next().unwrap_or(0), &self.wording.cache))
    }

    fn count_removed(&self) -> u64 {
        self.step.before.size() - self.step.after.size()
    }

    fn removed_indices(&self) -> impl DoubleEndedIterator<Item = u64> + Clone {
        self.step.before.difference(&self.step.after)
    }

    fn fixed_index(&self) -> Option<u64> {
        self.step.after.bounds().and_then(|(min, max)| (min == max).then_some(min))
    }

    /// The value of `var`, if this step left it with just one.
    pub fn fixed<T: Value>(&self, var: Var<T>) -> Option<&T> {
        let index = self.fixed_index().filter(|_| self.variable() == Some(var.any))?;
        self.wording.catalog.values(var).map(|values| values.borrow(index, &self.wording.cache))
    }

    /// Whether it shows that there is no solution. Nothing follows such a step.
    pub fn is_wipe_out(&self) -> bool {
        self.step.wipes_out
    }
}

impl fmt::Display for Deduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(var) = self.step.var else { return write!(f, "{}: cannot hold", self.reason()) };
        let show = |index| self.wording.catalog.domain(var).show(index);
        write!(f, "{}: {} cannot be ", self.reason(), self.wording.catalog.var_name(var))?;
        match Vec::from_iter(self.removed_indices().take(3))[..] {
            [only] => write!(f, "{:?}", show(only))?,
            [first, second] => write!(f, "{:?} or {:?}", show(first), show(second))?,
            _ => write!(
                f,
                "any of {:?}",
                self.wording.catalog.show_set(var, self.removed_indices(), self.count_removed())
            )?,
        }
        match self.fixed_index() {
            Some(index) => write!(f, ", so it is {:?}", show(index)),
            None if self.step.wipes_out => f.write_str(", which leaves it no value"),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Deduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Deduction").field(&format_args!("{self}")).finish()
    }
}
