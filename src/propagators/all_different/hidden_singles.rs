//! For a group that needs every one of its at most 64 values: a value that only one member has is assigned to it.

use std::sync::Arc;

use crate::ir::Group;
use crate::propagator::{Filter, View, WipeOut};
use crate::util::bits::{Ones, is_single, low_bits};

/// Words of memory: the members known to be fixed, and their values.
const FIXED_MEMBERS: usize = 0;
const USED_KEYS: usize = 1;

pub struct HiddenSingles(Arc<Group>);

impl HiddenSingles {
    pub fn is_applicable(group: &Group) -> bool {
        group.is_tight() && (3..=64).contains(&group.len())
    }

    pub fn new(group: Arc<Group>) -> Self {
        Self(group)
    }
}

impl Filter for HiddenSingles {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let group = &*self.0;
        let (mut fixed, mut used) = (view.recall(FIXED_MEMBERS), view.recall(USED_KEYS));
        let (mut once, mut twice, members) = (used, 0, low_bits(view.arity()));
        for position in Ones(members & !fixed) {
            let keys = group.key_bits(view, position);
            twice |= once & keys;
            once |= keys;
            used |= if is_single(keys) { keys } else { 0 };
            fixed |= u64::from(is_single(keys)) << position;
        }
        if once != group.all_keys() {
            return Err(WipeOut);
        }
        view.remember(FIXED_MEMBERS, fixed);
        view.remember(USED_KEYS, used);
        let singles = once & !twice & !used;
        for position in Ones(if singles == 0 { 0 } else { members & !fixed }) {
            let keys = group.key_bits(view, position) & singles;
            if !is_single(keys) {
                return Err(WipeOut);
            }
            if keys != 0 {
                view.assign_at(position, group.key_maps[position].index(keys.trailing_zeros() as usize))?;
            }
        }
        Ok(())
    }

    fn memory_words(&self) -> usize {
        2
    }
}
