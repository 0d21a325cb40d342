//! A counter that is exact at any size, and allocates only for terms past 2^64.

use num_bigint::BigUint;

#[derive(Clone, Default)]
pub struct Tally {
    small: u128,
    large: BigUint,
}

impl Tally {
    /// Adds `factor` times the product of `more_factors`.
    #[inline(always)]
    pub fn add_product(&mut self, factor: u64, more_factors: &[u64]) {
        if more_factors.is_empty() {
            self.small += u128::from(factor);
        } else {
            self.large += more_factors.iter().product::<BigUint>() * factor;
        }
    }

    /// Adds `other`, and leaves it zero.
    pub fn take_from(&mut self, other: &mut Self) {
        let Self { small, large } = std::mem::take(other);
        self.small += small;
        self.large += large;
    }

    /// `None` is a limit that is never reached.
    #[inline(always)]
    pub fn reaches(&self, limit: Option<u64>) -> bool {
        limit.is_some_and(|limit| {
            self.small >= limit.into() || self.large != BigUint::ZERO && self.total() >= limit.into()
        })
    }

    pub fn total(&self) -> BigUint {
        BigUint::from(self.small) + &self.large
    }
}
