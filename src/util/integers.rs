//! The numbers behind the value indices of an integer variable.

use std::sync::Arc;

/// Distinct integers in ascending order. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Integers {
    first: i128,
    len: u64,
    /// `None` when there are no gaps.
    listed: Option<Arc<[i128]>>,
}

impl Integers {
    pub fn new(len: usize, value: impl Fn(usize) -> i128) -> Self {
        let has_gaps = value(len - 1).checked_sub(value(0)) != Some(len as i128 - 1);
        Self { first: value(0), len: len as u64, listed: has_gaps.then(|| (0..len).map(value).collect()) }
    }

    /// `min..=max`, which has fewer than 2^64 values and at least one.
    pub fn range(min: i128, max: i128) -> Self {
        Self { first: min, len: (max - min + 1) as u64, listed: None }
    }

    /// Each less `amount`. One that would overflow is far from any index, so it saturates.
    pub fn minus(&self, amount: i64) -> Self {
        let shift = |value: i128| value.saturating_sub(amount.into());
        let listed = self
            .listed
            .as_ref()
            .map(|all| if amount == 0 { all.clone() } else { all.iter().copied().map(shift).collect() });
        Self { first: shift(self.first), len: self.len, listed }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn has_gaps(&self) -> bool {
        self.listed.is_some()
    }

    #[inline(always)]
    pub fn value(&self, index: u64) -> i128 {
        self.listed.as_ref().map_or(self.first + i128::from(index), |listed| listed[index as usize])
    }

    /// How many of them are below `bound`.
    #[inline]
    pub fn count_below(&self, bound: i128) -> u64 {
        match &self.listed {
            None => bound.saturating_sub(self.first).clamp(0, self.len.into()) as u64,
            Some(listed) => listed.partition_point(|&value| value < bound) as u64,
        }
    }

    #[inline]
    pub fn index_of(&self, value: i128) -> Option<u64> {
        Some(self.count_below(value)).filter(|&index| index < self.len && self.value(index) == value)
    }
}
