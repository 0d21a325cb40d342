//! A tournament tree: the minimum of many entries, updated in logarithmic time as they change.

/// A binary tree with the entries at its leaves, and at each node the minimum below it. The root is node 1.
#[derive(Clone)]
pub struct Tournament<T>(Vec<T>);

impl<T: Copy + Ord> Tournament<T> {
    pub fn new(entries: usize, each: T) -> Self {
        Self(vec![each; 2 * entries])
    }

    #[inline(always)]
    pub fn set(&mut self, number: usize, mut entry: T) {
        let mut node = self.0.len() / 2 + number;
        while std::mem::replace(&mut self.0[node], entry) != entry && node > 1 {
            entry = entry.min(self.0[node ^ 1]);
            node /= 2;
        }
    }

    #[inline(always)]
    pub fn min(&self) -> T {
        self.0[1]
    }

    /// The numbers of the entries that are less than `bound`.
    pub fn below(&self, bound: T) -> impl Iterator<Item = usize> {
        let mut node = 1usize;
        std::iter::from_fn(move || {
            while node > 0 {
                let (is_below, number) = (self.0[node] < bound, node.checked_sub(self.0.len() / 2));
                if is_below && number.is_none() {
                    node *= 2;
                    continue;
                }
                // Up past the right children, and on to the next subtree; from the last one, that is no node.
                node >>= node.trailing_ones();
                node += usize::from(node > 0);
                if is_below {
                    return number;
                }
            }
            None
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_minimum_follows_updates() {
        let mut tree = super::Tournament::new(5, 9);
        [(1, 4), (4, 2), (3, 7), (4, 8)].into_iter().for_each(|(index, entry)| tree.set(index, entry));
        let mut below: Vec<_> = tree.below(8).collect();
        below.sort_unstable();
        assert_eq!((tree.min(), below), (4, vec![1, 3]));
    }
}
