//! How the value indices of an element constraint's entry map to those of its result.

use std::sync::Arc;

use crate::util::bits::insert;
use crate::util::sorting::CompactSort;

/// How the indices of an entry map to those of the result.
#[derive(Clone)]
pub enum Translation {
    /// The result's index is the entry's plus this, wherever both exist.
    Shifted(isize),
    Listed(Arc<Listing>),
}

pub struct Listing {
    /// For each index of the entry.
    pub as_result: Vec<Option<u32>>,
    /// The result's index and the entry's, for each value that both have, in ascending order.
    pub shared: Vec<(u32, u32)>,
    /// The first of each of those pairs, as bits.
    pub mask: Vec<u64>,
}

impl Translation {
    /// `as_result` has the result's index, if any, for each of the entry's.
    pub fn new(as_result: Vec<Option<u32>>, result_size: usize) -> Self {
        let mut shared: Vec<_> =
            as_result.iter().zip(0..).filter_map(|(&it, index)| Some((it?, index))).collect();
        let shift =
            shared.first().map_or(result_size as isize, |&(result, index)| result as isize - index as isize);
        let shifted =
            |index: usize| index.checked_add_signed(shift).filter(|&it| it < result_size).map(|it| it as u32);
        if as_result.iter().enumerate().all(|(index, &result)| result == shifted(index)) {
            return Self::Shifted(shift);
        }
        shared.compact_sort();
        let mut mask = vec![0; result_size.div_ceil(64)];
        shared.iter().for_each(|&(result, _)| insert(&mut mask, result as usize));
        Self::Listed(Arc::new(Listing { as_result, shared, mask }))
    }

    /// The result's index for one of the entry's. It may be past the end of the result's domain.
    #[inline(always)]
    pub fn as_result(&self, index: usize) -> Option<usize> {
        match self {
            Self::Shifted(shift) => index.checked_add_signed(*shift),
            Self::Listed(listing) => listing.as_result[index].map(|index| index as usize),
        }
    }
}
