//! The rows of a table, in value indices.

/// Distinct rows in ascending order, which keeps those that share a value in few words of a bitset.
#[derive(PartialEq, Eq, Hash)]
pub struct Rows {
    /// The declared size of each column's variable. There is at least one column.
    pub sizes: Vec<usize>,
    cells: Vec<u32>,
}

impl Rows {
    /// `cells` holds one row after another, in any order and perhaps with repeats.
    pub fn new(sizes: Vec<usize>, mut cells: Vec<u32>) -> Self {
        if !cells.chunks(sizes.len()).is_sorted_by(|a, b| a < b) {
            let row = |&number: &u32| &cells[number as usize * sizes.len()..][..sizes.len()];
            let mut order: Vec<u32> = (0..(cells.len() / sizes.len()) as u32).collect();
            order.sort_unstable_by_key(row);
            order.dedup_by_key(|number| row(number));
            cells = order.iter().flat_map(row).copied().collect();
        }
        cells.shrink_to_fit();
        Self { sizes, cells }
    }

    pub fn count(&self) -> usize {
        self.cells.len() / self.sizes.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }

    /// The size of the largest domain.
    pub fn widest(&self) -> usize {
        self.sizes.iter().copied().max().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.cells.chunks(self.sizes.len())
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> usize {
        self.cells[row * self.sizes.len() + column] as usize
    }
}
