//! Clauses, and conditions as constraints.

use super::list::collect_list;
use crate::api::model::Truth;
use crate::{Choice, Condition, Constraint, IntoCondition, Model, Var};

/// At least one of the conditions holds. With none, there is no solution.
///
/// ```
/// use arcwise::{Model, constraints::clause};
///
/// let mut model = Model::new();
/// let (dish, guests) = (model.var(["soup", "fish"]), model.var(1..=3));
/// model.add(clause([dish.is("soup"), guests.is_not(3)]));
/// assert_eq!(model.solver()?.count()?, 5u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn clause(conditions: impl IntoIterator<Item: IntoCondition>) -> Clause {
    Clause(collect_conditions(conditions))
}

pub(super) fn collect_conditions(conditions: impl IntoIterator<Item: IntoCondition>) -> Vec<Condition> {
    collect_list(conditions.into_iter().map(IntoCondition::into_condition))
}

/// The constraint that [`clause`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Clause(Vec<Condition>);

impl Constraint for Clause {
    fn kind(&self) -> &'static str {
        "clause"
    }

    fn post(self, model: &mut Model) {
        let mut lowerer = model.lowerer();
        if let Some(Some(last)) = lowerer.post_disjunction(&self.0, Truth::TRUE) {
            lowerer.post_condition(last.0, last.1);
        }
    }
}

/// A choice can be posted by itself, as in `model.add(x.is(1)).only_if(y.is(2))`.
impl Constraint for Choice {
    fn kind(&self) -> &'static str {
        "choice"
    }

    fn post(self, model: &mut Model) {
        if let Some(literal) = model.literal(&self) {
            model.post_clause([literal]);
        }
    }
}

/// The variable is `true`.
impl Constraint for Var<bool> {
    fn kind(&self) -> &'static str {
        "choice"
    }

    fn post(self, model: &mut Model) {
        self.is(true).post(model);
    }
}

impl Constraint for Condition {
    fn kind(&self) -> &'static str {
        "condition"
    }

    fn post(self, model: &mut Model) {
        model.lowerer().post_condition(self, Truth::TRUE);
    }
}
