//! Sums compared with a number, a variable or another sum.

use super::Comparison;
use crate::{Constraint, Model, Sum, Summand, Var, VarList};

/// The sum of integer variables, or the number of Booleans that are true. Compare it with [`equals`](Sum::equals) or one of its siblings.
///
/// ```
/// use arcwise::{Model, constraints::sum};
///
/// let mut model = Model::new();
/// let dice = model.vars(3, 1..=6u8);
/// model.add(sum(&dice).equals(10));
/// assert_eq!(model.solver()?.count()?, 27u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn sum<T: Summand>(vars: impl VarList<T>) -> Sum {
    linear(vars.as_vars().iter().map(|&var| (1, var)))
}

/// The sum of integer variables times coefficients. `2 * x - y` builds the same, and can mix integer types.
///
/// ```
/// use arcwise::{Model, constraints::linear};
///
/// let mut model = Model::new();
/// let (x, y) = (model.var(0..10), model.var(0..10));
/// model.add(linear([(2, x), (-3, y)]).at_least(15));
/// model.add((x + y).differs_from(9));
/// assert_eq!(model.solver()?.count()?, 2u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn linear<T: Summand>(terms: impl IntoIterator<Item = (i64, Var<T>)>) -> Sum {
    Sum {
        terms: terms.into_iter().map(|(coefficient, var)| (coefficient.into(), var.any)).collect(),
        ..Sum::default()
    }
}

impl Constraint for Comparison {
    fn kind(&self) -> &'static str {
        "sum"
    }

    fn post(self, model: &mut Model) {
        let mut lowerer = model.lowerer();
        if self.difference.nodes.is_empty() {
            lowerer.post_linear(self.difference, self.operator);
        } else {
            lowerer.post_comparison(&self);
        }
    }
}
