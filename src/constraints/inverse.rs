//! Two permutations that undo each other.

use super::list::{collect_sums, impl_constraint};
use crate::api::model::Lowerer;
use crate::ir::Operation;
use crate::{IntoSum, Sum};

/// `first[i] == j` exactly where `second[j] == i`, counting from 0. Lists of different lengths have no solution.
///
/// ```
/// use arcwise::{Model, constraints::inverse};
///
/// let mut model = Model::new();
/// let (seat_of, guest_at) = (model.vars(3, 0..3), model.vars(3, 0..3));
/// model.add(inverse(&seat_of, &guest_at));
/// let seating = model.solver()?.given(seat_of[0], 1).given(guest_at[0], 2).solve()?.unwrap();
/// assert_eq!(seating.values(&seat_of), [1, 2, 0]);
/// # Ok::<(), arcwise::Error>(())
/// ```
#[doc(alias = "channel")]
pub fn inverse(first: impl IntoIterator<Item: IntoSum>, second: impl IntoIterator<Item: IntoSum>) -> Inverse {
    Inverse(collect_sums(first), collect_sums(second))
}

/// The constraint that [`inverse()`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Inverse(Vec<Sum>, Vec<Sum>);

impl Inverse {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        let (size, other_size) = (self.0.len(), self.1.len());
        lowerer.validate_length(size.max(other_size))?;
        let operands = lowerer.lower_operands(self.0.into_iter().chain(self.1))?;
        if size != other_size {
            lowerer.model.post_clause([]);
        } else if size > 0 && lowerer.model.reserve_bytes((size * size / 4) as u64) {
            lowerer.model.post_numeric(Operation::Inverse, operands);
        }
        Some(())
    }
}

impl_constraint!(Inverse, "inverse");
