//! Lexicographic order, as in a dictionary: a list that is a prefix of another comes before it.

use super::list::{collect_sums, impl_constraint};
use crate::api::model::Lowerer;
use crate::ir::Operation;
use crate::{IntoSum, Sum};

/// The first list of integers or Booleans comes strictly before the second. It is the usual way to break the
/// symmetry between interchangeable rows.
///
/// ```
/// use arcwise::{Model, constraints::lex_less};
///
/// let mut model = Model::new();
/// let (first, second) = (model.vars(2, 0..2), model.vars(2, 0..2));
/// model.add(lex_less(&first, &second));
/// assert_eq!(model.solver()?.count()?, 6u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias = "symmetry breaking")]
pub fn lex_less(
    first: impl IntoIterator<Item: IntoSum>,
    second: impl IntoIterator<Item: IntoSum>,
) -> Lexicographic {
    Lexicographic { lists: [collect_sums(first), collect_sums(second)], is_strict: true }
}

/// As [`lex_less`], but the lists may be equal.
pub fn lex_less_or_equal(
    first: impl IntoIterator<Item: IntoSum>,
    second: impl IntoIterator<Item: IntoSum>,
) -> Lexicographic {
    Lexicographic { is_strict: false, ..lex_less(first, second) }
}

/// The constraint that [`lex_less`] and [`lex_less_or_equal`] make.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Lexicographic {
    lists: [Vec<Sum>; 2],
    is_strict: bool,
}

impl Lexicographic {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        let [first, second] = self.lists;
        lowerer.validate_length(first.len().max(second.len()))?;
        let is_strict = if first.len() == second.len() { self.is_strict } else { first.len() > second.len() };
        let (first, second) = (lowerer.lower_operands(first)?, lowerer.lower_operands(second)?);
        let pairs = first.into_iter().zip(second).filter(|(a, b)| a != b);
        lowerer.model.post_numeric(Operation::Lexicographic { is_strict }, pairs.flat_map(<[_; 2]>::from));
        Some(())
    }
}

impl_constraint!(Lexicographic, "lex_less");
