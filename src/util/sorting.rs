//! A stable sort that compiles to little code, for callers that sort once or sort short lists.
//!
//! The standard sorts are instantiated for each element type and closure, at about 7 kB of machine code each. This
//! one sorts indices through a single instantiation.

use std::cmp::Ordering;

const MAX_INSERTION_SORT_LENGTH: usize = 16;

pub trait CompactSort<T> {
    fn compact_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    #[inline]
    fn compact_sort_by_key<K: Ord>(&mut self, mut get_key: impl FnMut(&T) -> K) {
        self.compact_sort_by(|a, b| get_key(a).cmp(&get_key(b)));
    }

    #[inline]
    fn compact_sort(&mut self)
    where
        T: Ord,
    {
        self.compact_sort_by(T::cmp);
    }
}

impl<T> CompactSort<T> for [T] {
    #[inline]
    fn compact_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        sort_slice(self, &mut compare);
    }
}

#[inline(never)]
fn sort_slice<T>(items: &mut [T], compare: &mut dyn FnMut(&T, &T) -> Ordering) {
    if items.len() > MAX_INSERTION_SORT_LENGTH {
        let swaps = list_swaps(items.len(), &mut |a, b| compare(&items[a], &items[b]));
        return swaps.into_iter().for_each(|(a, b)| items.swap(a, b));
    }
    for mut index in 1..items.len() {
        while index > 0 && compare(&items[index - 1], &items[index]).is_gt() {
            items.swap(index - 1, index);
            index -= 1;
        }
    }
}

/// The exchanges that put the items in order.
fn list_swaps(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    if (1..length).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let (mut sources, mut swaps) = (Vec::from_iter(0..length), Vec::with_capacity(length));
    sources.sort_by(|&a, &b| compare(a, b));
    for start in 0..length {
        let mut index = start;
        while sources[index] != start && sources[index] != index {
            let source = std::mem::replace(&mut sources[index], index);
            swaps.push((index, source));
            index = source;
        }
        sources[index] = index;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::CompactSort;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for length in 0..100 {
            let mut items = Vec::from_iter((0..length).map(|index| (index * index * length % 23, index)));
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.compact_sort_by_key(|item| item.0);
            assert_eq!(items, expected);
        }
    }
}
