//! The `≠` part of all-different, with no table: a fixed member's value leaves the others.

use std::sync::Arc;

use super::summary::UsedKeys;
use crate::ir::Group;
use crate::propagator::{Explanation, Filter, Schedule, Summary, View, Wake, WipeOut};
use crate::store::Atom;
use crate::util::bits::{Ones, range_in_word};

const POSITIONS_PER_POLL: usize = 512;

/// For a loop that makes holes. The first in a wide domain allocates its whole bitset, which effort does not show.
#[inline(always)]
pub fn poll_periodically(view: &View, position: usize) -> Result<(), WipeOut> {
    if (position + 1).is_multiple_of(POSITIONS_PER_POLL) { view.check_limits() } else { Ok(()) }
}

/// Its memory marks the members whose value has been taken from the rest.
pub struct AllDifferentValue(pub Arc<Group>);

impl AllDifferentValue {
    /// Takes all the newly fixed values from the open members in one pass.
    fn propagate_together(&self, view: &mut View) -> Result<(), WipeOut> {
        let (key_maps, mut taken) = (&self.0.key_maps, 0u128);
        let mut done = u128::from(view.recall(0)) | u128::from(view.recall(1)) << 64;
        for position in view.changed() {
            let keys = view.double_word_at(position) << key_maps[position].key(0);
            if done >> position & 1 == 0 && keys & (keys - 1) == 0 {
                if taken & keys != 0 {
                    return Err(WipeOut);
                }
                (taken, done) = (taken | keys, done | 1 << position);
            }
        }
        for (word, done) in [done as u64, (done >> 64) as u64].into_iter().enumerate().filter(|_| taken != 0)
        {
            view.remember(word, done);
            for position in Ones(!done & range_in_word(0, key_maps.len(), word)).map(|bit| 64 * word + bit) {
                view.keep_double_word_at(position, !(taken >> key_maps[position].key(0)))?;
            }
        }
        Ok(())
    }
}

impl Filter for AllDifferentValue {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let key_maps = &self.0.key_maps;
        if self.0.key_count < key_maps.len() {
            return Err(WipeOut);
        }
        if self.0.fits_double_word {
            return self.propagate_together(view);
        }
        for position in view.changed() {
            let (done, bit) = (view.recall(position / 64), 1 << (position % 64));
            let Some(index) = view.fixed_at(position).filter(|_| done & bit == 0) else { continue };
            view.spend(key_maps.len())?;
            view.remember(position / 64, done | bit);
            let key = key_maps[position].key(index);
            for (other, key_map) in key_maps.iter().enumerate().filter(|&(other, _)| other != position) {
                view.remove_at(other, key_map.index(key))?;
                poll_periodically(view, other)?;
            }
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule::on(Wake::OnFixed).listing_changes()
    }

    fn explain(&self, why: &mut Explanation) {
        let Some((position, Atom::NotEqual(index))) = why.conclusion() else { return why.require_scope() };
        let key = self.0.key_maps[position].key(index as usize);
        let has_key = |&other: &usize| {
            other != position && why.entails_at(other, Atom::Equal(self.0.key_maps[other].index(key) as u64))
        };
        match (0..self.0.len()).find(has_key) {
            Some(other) => why.require_domain_at(other),
            None => why.require_scope(),
        }
    }

    fn memory_words(&self) -> usize {
        self.0.len().div_ceil(64).max(2)
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(Box::new(UsedKeys::new(&self.0, order, view)))
    }
}
