//! Keeping an order in scratch space, where it is nearly right from one run to the next.

use crate::util::sorting::CompactSort;

/// Sorts a permutation by `key`. One that is all zero, as scratch space starts, stands for the identity.
#[inline]
pub fn sort_again<K: Ord + Copy>(order: &mut [u32], key: impl Fn(usize) -> K) {
    if order.len() > 1 && order[0] == order[1] {
        order.iter_mut().zip(0..).for_each(|(item, index)| *item = index);
    }
    let mut moves_left = 16 * order.len();
    for end in 1..order.len() {
        let (item, item_key, mut index) = (order[end], key(order[end] as usize), end);
        while index > 0 && key(order[index - 1] as usize) > item_key {
            order[index] = order[index - 1];
            index -= 1;
        }
        order[index] = item;
        let Some(left) = moves_left.checked_sub(end - index) else {
            return order.compact_sort_by_key(|&item| key(item as usize));
        };
        moves_left = left;
    }
}
