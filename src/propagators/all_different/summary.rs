//! What counting needs to know of all-different: the keys that are taken, of those that a later member has.

use crate::ir::Group;
use crate::propagator::{Summary, View};
use crate::util::bits::{has, insert, ones, remove};
use crate::util::csr::CsrLists;

/// Up to this many keys, the state has a bit for each. Beyond, only for those that some member has left.
const MAX_UNRANKED_KEYS: usize = 256;

pub struct UsedKeys<'a> {
    group: &'a Group,
    order: Vec<usize>,
    /// The keys that have a bit, in ascending order; `None` for all.
    live_keys: Option<Vec<u32>>,
    /// For each step, the bits of the keys that it is the last to have.
    expiring: CsrLists<u32>,
    /// For each step, how many more keys the later members have than they need.
    spare: Vec<isize>,
}

impl<'a> UsedKeys<'a> {
    pub fn new(group: &'a Group, order: &[usize], view: &View) -> Self {
        let (mut seen, mut expiring, mut spare) =
            (vec![0; group.key_count.div_ceil(64)], Vec::new(), vec![0; order.len()]);
        for (later, (step, &position)) in order.iter().enumerate().rev().enumerate() {
            spare[step] = expiring.len() as isize - later as isize;
            // After a stop the summary is discarded.
            for index in view.indices_at(position).take_while(|_| view.spend(2).is_ok()) {
                let key = group.key_maps[position].key(index);
                expiring.extend((!has(&seen, key)).then_some((step, key)));
                insert(&mut seen, key);
            }
        }
        let live_keys =
            (group.key_count > MAX_UNRANKED_KEYS).then(|| ones(&seen).map(|key| key as u32).collect());
        let mut summary =
            Self { group, order: order.to_vec(), live_keys, expiring: CsrLists::default(), spare };
        summary.expiring = CsrLists::group(
            order.len(),
            expiring.iter().map(|&(step, key)| (step, summary.bit_of(key) as u32)),
        );
        summary
    }

    #[inline(always)]
    fn bit_of(&self, key: usize) -> usize {
        self.live_keys.as_ref().map_or(key, |keys| keys.partition_point(|&other| (other as usize) < key))
    }
}

impl Summary for UsedKeys<'_> {
    fn start(&self) -> Vec<u64> {
        vec![0; self.live_keys.as_ref().map_or(self.group.key_count, Vec::len).div_ceil(64)]
    }

    fn absorb(&self, used: &mut [u64], step: usize, index: usize) -> bool {
        let key = self.bit_of(self.group.key_maps[self.order[step]].key(index));
        let unused = !has(used, key);
        insert(used, key);
        self.expiring.get(step).iter().for_each(|&key| remove(used, key as usize));
        unused && used.iter().map(|word| word.count_ones() as isize).sum::<isize>() <= self.spare[step]
    }
}
