//! Columns of big counts in one allocation.
//!
//! ```text
//! | count 0          | count 1          | ...      every count has `stride` limbs, lowest first
//! | low   ...   high | low   ...   high |
//! ```
//!
//! Each operation picks a stride that its result cannot overflow.

use num_bigint::BigUint;
use rand::Rng;

use super::scheduler::{CHUNK, CountResult, CountScheduler};
use crate::util::budget::deferred_drop::impl_release;

/// From this many limbs in both factors, `BigUint` multiplies faster than the schoolbook does.
const LONG_FACTOR: usize = 48;

#[derive(Clone, Default)]
pub struct Counts {
    limbs: Vec<u64>,
    stride: usize,
}

impl_release!(Counts: limbs);

impl Counts {
    pub fn ones(len: usize) -> Self {
        Self { limbs: vec![1; len], stride: 1 }
    }

    /// Zeros, with room for counts of up to `bits` bits.
    pub fn zeros(len: usize, bits: usize, scheduler: &CountScheduler) -> CountResult<Self> {
        let stride = bits.div_ceil(64).max(1);
        scheduler.make_room(8 * len * stride)?;
        Ok(Self { limbs: vec![0; len * stride], stride })
    }

    pub fn len(&self) -> usize {
        self.limbs.len() / self.stride
    }

    pub fn bytes(&self) -> usize {
        8 * self.limbs.len()
    }

    pub fn get(&self, at: usize) -> BigUint {
        to_big(self.row(at))
    }

    /// The length in bits of the largest count.
    pub fn bits(&self) -> usize {
        let highest = |limb: usize| {
            let any = self.limbs.iter().skip(limb).step_by(self.stride).fold(0, |any, limb| any | limb);
            any.checked_ilog2().map(|bit| 64 * limb + bit as usize + 1)
        };
        (0..self.stride).rev().find_map(highest).unwrap_or(0)
    }

    /// One for every count that is not zero.
    pub fn signs(&self) -> Self {
        let limbs = self.limbs.chunks(self.stride).map(|row| u64::from(!trimmed(row).is_empty())).collect();
        Self { limbs, stride: 1 }
    }

    /// The counts at these positions.
    pub fn pick(&self, positions: &[u32], scheduler: &mut CountScheduler) -> CountResult<Self> {
        let mut picked = Self::zeros(positions.len(), self.bits(), scheduler)?;
        let stride = picked.stride;
        for (row, &place) in picked.limbs.chunks_mut(stride).zip(positions) {
            scheduler.spend(2 + stride)?;
            row.copy_from_slice(&self.row(place as usize)[..stride]);
        }
        Ok(picked)
    }

    /// `len` sums, to which each pair of `from` and `to` adds the count at `from` into the sum at `to`.
    pub fn send(
        &self,
        from: &[u32],
        to: &[u32],
        len: usize,
        scheduler: &mut CountScheduler,
    ) -> CountResult<Self> {
        let mut sums = Self::zeros(len, self.bits() + bit_length(from.len()), scheduler)?;
        let chunk = CHUNK.div_ceil(sums.stride);
        for (from, to) in from.chunks(chunk).zip(to.chunks(chunk)) {
            scheduler.spend(from.len() * sums.stride)?;
            match (self.stride, sums.stride) {
                (1, 1) => add_rows::<1>(&mut sums.limbs, &self.limbs, from, to),
                (2, 2) => add_rows::<2>(&mut sums.limbs, &self.limbs, from, to),
                (3, 3) => add_rows::<3>(&mut sums.limbs, &self.limbs, from, to),
                (4, 4) => add_rows::<4>(&mut sums.limbs, &self.limbs, from, to),
                (ours, theirs) => {
                    for (&from, &to) in from.iter().zip(to) {
                        add(sums.row_mut(to as usize), &self.row(from as usize)[..ours.min(theirs)]);
                    }
                }
            }
        }
        Ok(sums)
    }

    /// `len` sums, to which each `[ours, theirs, sum]` adds the product of a count of each column.
    pub fn send_products(
        &self,
        other: &Self,
        terms: impl ExactSizeIterator<Item = [usize; 3]>,
        len: usize,
        scheduler: &mut CountScheduler,
    ) -> CountResult<Self> {
        let mut sums = Self::zeros(len, self.bits() + other.bits() + bit_length(terms.len()), scheduler)?;
        for [ours, theirs, sum] in terms {
            scheduler.spend(4 + self.stride * other.stride)?;
            add_product(sums.row_mut(sum), trimmed(self.row(ours)), trimmed(other.row(theirs)));
        }
        Ok(sums)
    }

    pub fn times(&self, other: &Self, scheduler: &mut CountScheduler) -> CountResult<Self> {
        self.send_products(other, (0..self.len()).map(|at| [at; 3]), self.len(), scheduler)
    }
}

/// The product of any number of columns, taken in pairs of like weight so that many factors stay cheap.
#[derive(Default)]
pub struct Product {
    /// Partial products, each with the number of its factors, which falls along the list.
    partial: Vec<(Counts, usize)>,
}

impl Product {
    pub fn include(&mut self, mut factor: Counts, scheduler: &mut CountScheduler) -> CountResult<()> {
        let mut factors = 1;
        while let Some((last, _)) = self.partial.pop_if(|(_, last)| *last == factors) {
            (factor, factors) = (factor.times(&last, scheduler)?, 2 * factors);
        }
        self.partial.push((factor, factors));
        Ok(())
    }

    /// `len` is the length of every factor.
    pub fn finish(mut self, len: usize, scheduler: &mut CountScheduler) -> CountResult<Counts> {
        let last = self.partial.pop().map_or_else(|| Counts::ones(len), |(last, _)| last);
        self.partial.iter().rev().try_fold(last, |product, (factor, _)| product.times(factor, scheduler))
    }
}

impl Counts {
    #[inline(always)]
    fn row(&self, at: usize) -> &[u64] {
        &self.limbs[at * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn row_mut(&mut self, at: usize) -> &mut [u64] {
        &mut self.limbs[at * self.stride..][..self.stride]
    }
}

/// The bits that it takes to write the number.
pub fn bit_length(number: usize) -> usize {
    (usize::BITS - number.leading_zeros()) as usize
}

fn to_big(limbs: &[u64]) -> BigUint {
    match *trimmed(limbs) {
        [only] => only.into(),
        ref limbs => {
            BigUint::new(limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect())
        }
    }
}

#[inline(always)]
fn trimmed(limbs: &[u64]) -> &[u64] {
    &limbs[..limbs.iter().rposition(|&limb| limb != 0).map_or(0, |last| last + 1)]
}

fn add_rows<const STRIDE: usize>(sums: &mut [u64], terms: &[u64], from: &[u32], to: &[u32]) {
    let (sums, terms) = (sums.as_chunks_mut::<STRIDE>().0, terms.as_chunks::<STRIDE>().0);
    for (&from, &to) in from.iter().zip(to) {
        add(&mut sums[to as usize], &terms[from as usize]);
    }
}

#[inline(always)]
fn add(sum: &mut [u64], term: &[u64]) {
    add_multiple(sum, term, 1);
}

/// `sum += term * factor`, which must fit.
#[inline(always)]
fn add_multiple(sum: &mut [u64], term: &[u64], factor: u64) {
    let (low, high) = sum.split_at_mut(term.len());
    let mut carry = 0;
    for (sum, &term) in low.iter_mut().zip(term) {
        carry += u128::from(*sum) + u128::from(term) * u128::from(factor);
        (*sum, carry) = (carry as u64, carry >> 64);
    }
    for sum in high {
        if carry == 0 {
            break;
        }
        carry += u128::from(*sum);
        (*sum, carry) = (carry as u64, carry >> 64);
    }
    debug_assert_eq!(carry, 0, "the stride was chosen to hold the result");
}

/// The factors must have no leading zeros.
#[inline(always)]
fn add_product(sum: &mut [u64], first: &[u64], second: &[u64]) {
    let (short, long) = if first.len() < second.len() { (first, second) } else { (second, first) };
    if short.len() >= LONG_FACTOR {
        return add(sum, &(to_big(short) * to_big(long)).to_u64_digits());
    }
    for (shift, &factor) in short.iter().enumerate() {
        add_multiple(&mut sum[shift..], long, factor);
    }
}

/// A uniform number below `bound`, which is not zero, by rejection sampling.
pub fn sample_below(bound: &BigUint, random: &mut impl Rng) -> BigUint {
    let digits = bound.bits().div_ceil(32);
    loop {
        let draw =
            BigUint::new((0..digits).map(|_| random.next_u32()).collect()) >> (32 * digits - bound.bits());
        if draw < *bound {
            return draw;
        }
    }
}
