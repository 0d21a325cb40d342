//! Many short lists in one allocation: the compressed sparse row (CSR) format.

use std::ops::Range;

/// A list of items for each key from 0 up.
#[derive(Clone, Debug)]
pub struct CsrLists<T> {
    /// Left empty while there are no items, so that an unused table costs nothing.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for CsrLists<T> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy + Default> CsrLists<T> {
    /// Groups `(key, item)` pairs by key, keeping their order. The pairs are read twice.
    pub fn group(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut lists = Self::default();
        lists.regroup(keys, pairs);
        lists
    }

    /// [`group`](Self::group) into the same allocations.
    pub fn regroup(&mut self, keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) {
        self.clear();
        if pairs.clone().next().is_none() {
            return;
        }
        let Self { starts, items } = self;
        starts.resize(keys + 2, 0);
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        items.resize(starts[keys + 1] as usize, T::default());
        pairs.for_each(|(key, item)| {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        });
        starts.pop();
    }
}

impl<T> CsrLists<T> {
    pub fn clear(&mut self) {
        self.starts.clear();
        self.items.clear();
    }

    pub fn reserve(&mut self, keys: usize, items: usize) {
        self.starts.reserve(keys + 1);
        self.items.reserve(items);
    }

    /// Appends to the list of `key`, which must be the highest key so far.
    pub fn push(&mut self, key: usize, item: T) {
        debug_assert!(key + 2 >= self.starts.len());
        self.starts.resize(key + 2, self.items.len() as u32);
        self.items.push(item);
        self.starts[key + 1] += 1;
    }

    /// Where the list of `key` lies among all the items.
    #[inline(always)]
    pub fn range(&self, key: usize) -> Range<usize> {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    #[inline(always)]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.range(key)]
    }

    /// The items of every list, in order of key.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn grouping_is_stable_and_missing_keys_are_empty() {
        let mut lists = super::CsrLists::group(3, [(2, 'a'), (0, 'b'), (2, 'c')].into_iter());
        lists.push(4, 'd');
        let expected: [&[char]; 6] = [&['b'], &[], &['a', 'c'], &[], &['d'], &[]];
        assert_eq!([0, 1, 2, 3, 4, 5].map(|key| lists.get(key)), expected);
    }
}
