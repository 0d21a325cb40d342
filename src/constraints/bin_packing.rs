//! Bin packing, as a sum for each bin and one for all the bins together.

use std::borrow::Borrow;

use super::list::{collect_list, collect_sums, impl_constraint};
use crate::api::model::Lowerer;
use crate::{Condition, IntoSum, Sum};

/// Item `i` goes into bin `bins[i]`, counting from 0, and each of `loads` is the total size in its bin.
///
/// ```
/// use arcwise::{Model, constraints::bin_packing};
///
/// let mut model = Model::new();
/// let (bins, loads) = (model.vars(4, 0..2), model.vars(2, 0..=7));
/// model.add(bin_packing(&bins, [5, 4, 3, 2], &loads));
/// assert_eq!(model.solver()?.count()?, 2u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn bin_packing(
    bins: impl IntoIterator<Item: IntoSum>,
    sizes: impl IntoIterator<Item: Borrow<i64>>,
    loads: impl IntoIterator<Item: IntoSum>,
) -> BinPacking {
    let sizes = collect_list(sizes.into_iter().map(|size| *size.borrow()));
    BinPacking { bins: collect_sums(bins), sizes, loads: collect_sums(loads) }
}

/// The constraint that [`bin_packing()`] makes.
#[derive(Clone, Debug)]
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct BinPacking {
    bins: Vec<Sum>,
    sizes: Vec<i64>,
    loads: Vec<Sum>,
}

impl BinPacking {
    fn lower(self, lowerer: &mut Lowerer) -> Option<()> {
        let Self { bins, sizes, loads } = self;
        lowerer.validate_length(bins.len().max(loads.len()))?;
        if bins.len() != sizes.len() {
            lowerer.model.reject(format!(
                "there are {} items in `bins` and {} in `sizes`",
                bins.len(),
                sizes.len()
            ));
            return None;
        }
        for bin in &bins {
            lowerer.post_comparison(&bin.clone().at_least(0))?;
            lowerer.post_comparison(&bin.clone().at_most(loads.len() as i64 - 1))?;
        }
        for (load, number) in loads.iter().zip(0i64..) {
            let weigh =
                |(bin, &size): (&Sum, _)| Sum::from(Condition::from(bin.clone().equals(number))) * size;
            lowerer.post_comparison(&bins.iter().zip(&sizes).map(weigh).sum::<Sum>().equals(load))?;
        }
        lowerer.post_comparison(&loads.iter().sum::<Sum>().equals(sizes.iter().sum::<Sum>()))
    }
}

impl_constraint!(BinPacking, "bin_packing");
