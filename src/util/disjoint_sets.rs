//! Union-find with path halving. Invariant: the root of a set is its greatest member.

#[derive(Clone)]
pub struct DisjointSets(Vec<u32>);

impl DisjointSets {
    /// The singletons of `0..item_count`.
    pub fn new(item_count: usize) -> Self {
        Self((0..item_count as u32).collect())
    }

    pub fn find(&mut self, mut item: usize) -> usize {
        while self.0[item] as usize != item {
            self.0[item] = self.0[self.0[item] as usize];
            item = self.0[item] as usize;
        }
        item
    }

    /// Returns whether the two were in different sets.
    pub fn union(&mut self, first: usize, second: usize) -> bool {
        let (first, second) = (self.find(first), self.find(second));
        self.0[first.min(second)] = first.max(second) as u32;
        first != second
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_root_is_the_greatest_member() {
        let mut sets = super::DisjointSets::new(5);
        assert_eq!([(0, 3), (1, 0), (3, 1)].map(|(a, b)| sets.union(a, b)), [true, true, false]);
        assert_eq!([0, 1, 2, 3, 4].map(|item| sets.find(item)), [3, 3, 2, 3, 4]);
    }
}
