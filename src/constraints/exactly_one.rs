//! At most one, or exactly one, of several conditions.

use std::sync::Arc;

use super::clause::collect_conditions;
use crate::api::model::{Lowerer, Truth};
use crate::ir::{Kind, Occurrences, Operator};
use crate::store::{Atom, Literal};
use crate::{Condition, Constraint, IntoCondition, Model};

/// Exactly one of the conditions holds.
///
/// ```
/// use arcwise::{Model, constraints::exactly_one};
///
/// let mut model = Model::new();
/// let dice = model.vars(3, 1..=6);
/// model.add(exactly_one(dice.iter().map(|die| die.at_least(5))));
/// assert_eq!(model.solver()?.count()?, (3u8 * 2 * 4 * 4).into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn exactly_one(conditions: impl IntoIterator<Item: IntoCondition>) -> AtMostOne {
    AtMostOne { conditions: collect_conditions(conditions), operator: Operator::Equal }
}

/// No two of the conditions hold.
///
/// ```
/// use arcwise::{Model, constraints::at_most_one};
///
/// let mut model = Model::new();
/// let switches = model.vars(4, [false, true]);
/// model.add(at_most_one(&switches));
/// assert_eq!(model.solver()?.count()?, 5u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn at_most_one(conditions: impl IntoIterator<Item: IntoCondition>) -> AtMostOne {
    AtMostOne { conditions: collect_conditions(conditions), operator: Operator::AtMost }
}

/// The constraint that [`at_most_one`] and [`exactly_one`] make.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct AtMostOne {
    conditions: Vec<Condition>,
    operator: Operator,
}

impl AtMostOne {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        lowerer.validate_length(self.conditions.len())?;
        let (mut scope, mut indices, mut target) = (Vec::new(), Vec::new(), 1);
        for condition in &self.conditions {
            let truth = lowerer.lower_condition(condition)?;
            let Truth::Literal(Literal { var, atom }) = truth else {
                target -= i64::from(truth == Truth::TRUE);
                continue;
            };
            let (var, index) = match atom {
                Atom::Equal(index) | Atom::AtMost(index @ 0) => (var, index),
                Atom::AtLeast(index) if index + 1 == lowerer.model.problem.domain(var).size => (var, index),
                _ => lowerer
                    .define_presence(truth)
                    .and_then(|it| Some((it.var?, u64::from(!it.is_negated))))?,
            };
            scope.push(var);
            indices.push(index);
        }
        let occurrences = Occurrences { indices, operator: self.operator, constant: Some(target) };
        lowerer.model.post_primitive(&scope, Kind::Occurrences(Arc::new(occurrences)));
        Some(())
    }
}

impl Constraint for AtMostOne {
    fn kind(&self) -> &'static str {
        if self.operator == Operator::Equal { "exactly_one" } else { "at_most_one" }
    }

    fn post(self, model: &mut Model) {
        self.lower(&mut model.lowerer());
    }
}
