//! Partitions the assignments of some variables into classes, by a hash, and allows one class.

use crate::ir::ShardHashConstraint;
use crate::propagator::{Filter, Schedule, Summary, View, Wake, WipeOut};

/// The class of an assignment follows from the sum of its values' hashes.
///
/// Reversing all the domains negates the sum and keeps the class, so a mirror of the problem survives.
pub struct ShardHash {
    pub constraint: ShardHashConstraint,
    /// The number of values at each position.
    pub sizes: Vec<u64>,
}

impl ShardHash {
    /// A class holds both signs, and both parities, since variables with two values cannot change the parity.
    fn modulus(&self) -> u128 {
        4 * u128::from(self.constraint.count)
    }

    /// The hash is SplitMix64's, spelt out because machines must agree on it whatever crates they resolve.
    fn add(&self, sum: u128, position: usize, index: u64) -> u128 {
        let image = self.sizes[position] - 1 - index;
        let key = self.constraint.salt << 56 ^ (position as u64) << 32 ^ index.min(image);
        let mut hash = key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        let signed = i128::from(hash ^ hash >> 31) * image.cmp(&index) as i128;
        (sum as i128 + signed).rem_euclid(self.modulus() as i128) as u128
    }

    fn allows(&self, sum: u128) -> bool {
        sum.min(self.modulus() - sum) / 2 % u128::from(self.constraint.count)
            == u128::from(self.constraint.index)
    }
}

impl Filter for ShardHash {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let mut open = (0..view.arity()).filter(|&position| view.fixed_at(position).is_none());
        let (last, None) = (open.next(), open.next()) else { return Ok(()) };
        let sum = (0..view.arity())
            .filter(|&position| Some(position) != last)
            .fold(0, |sum, position| self.add(sum, position, view.min_at(position)));
        view.retire();
        match last {
            Some(last) => view.retain_at(last, |index| self.allows(self.add(sum, last, index as u64))),
            None if self.allows(sum) => Ok(()),
            None => Err(WipeOut),
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::on(Wake::OnFixed)
    }

    fn summary(&self, order: &[usize], _: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(Box::new(PartialHash { filter: self, order: order.to_vec() }))
    }
}

struct PartialHash<'a> {
    filter: &'a ShardHash,
    order: Vec<usize>,
}

impl Summary for PartialHash<'_> {
    fn start(&self) -> Vec<u64> {
        vec![0; 2]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        let sum = self.filter.add(
            u128::from(state[1]) << 64 | u128::from(state[0]),
            self.order[step],
            index as u64,
        );
        state.copy_from_slice(&[sum as u64, (sum >> 64) as u64]);
        step + 1 < self.order.len() || self.filter.allows(sum)
    }
}
