//! The inverse of the *kernel* of a basis, as a dense matrix: the part of the basis that is no slack variable.
//!
//! Entry `(i, j)` is how the `i`th basic column changes with the activity of the `j`th tight row. Its size is the
//! number of tight rows, so rows that are never violated cost nothing here.

#[derive(Clone, Default)]
pub struct Inverse {
    entries: Vec<f64>,
    stride: usize,
}

impl Inverse {
    /// Makes room for `size` rows and columns.
    pub fn reserve(&mut self, size: usize) {
        if size > self.stride {
            // A stride that is no multiple of 16 keeps a column from falling into a few cache sets.
            let stride = (size + size / 2).next_multiple_of(16) + 8;
            let mut entries = vec![0.0; stride * stride];
            for (old, new) in self.entries.chunks(self.stride.max(1)).zip(entries.chunks_mut(stride)) {
                new[..old.len()].copy_from_slice(old);
            }
            *self = Self { entries, stride };
        }
    }

    #[inline(always)]
    pub fn row(&self, index: usize, size: usize) -> &[f64] {
        &self.entries[index * self.stride..][..size]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize, size: usize) -> &mut [f64] {
        &mut self.entries[index * self.stride..][..size]
    }

    pub fn copy_row(&mut self, source: usize, target: usize, size: usize) {
        self.entries.copy_within(source * self.stride..source * self.stride + size, target * self.stride);
    }

    /// Overwrites one column of the first `size` rows with another, or with zeros.
    pub fn copy_column(&mut self, source: Option<usize>, target: usize, size: usize) {
        for row in self.entries.chunks_mut(self.stride).take(size) {
            row[target] = source.map_or(0.0, |source| row[source]);
        }
    }
}

#[inline(always)]
pub fn add_multiple(target: &mut [f64], factor: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
}

const NEAR_ZERO: f64 = 1e-100;

/// A vector that lists the indices of its nonzero entries.
#[derive(Clone, Default)]
pub struct SparseVector {
    values: Vec<f64>,
    indices: Vec<u32>,
    count: usize,
}

impl SparseVector {
    pub fn new(length: usize) -> Self {
        Self { values: vec![0.0; length], indices: vec![0; length + 1], count: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, index: usize, amount: f64) {
        let value = &mut self.values[index];
        self.indices[self.count] = index as u32;
        self.count += usize::from(*value == 0.0);
        // An entry that cancels stays nonzero, so that it is not listed twice.
        let sum = *value + amount;
        *value = if sum == 0.0 { NEAR_ZERO } else { sum };
    }

    /// Lists the first `count` entries of an empty vector, which can then be added to by [`Self::add_listed`].
    #[inline(always)]
    pub fn list_first(&mut self, count: usize) {
        self.values[..count].fill(NEAR_ZERO);
        self.indices[..count].iter_mut().zip(0..).for_each(|(entry, index)| *entry = index);
        self.count = count;
    }

    /// It is about twice as fast as [`Self::add`]. An entry that cancels must not be added to by that afterwards.
    #[inline(always)]
    pub fn add_listed(&mut self, factor: f64, entries: &[(u32, f64)]) {
        let values = &mut self.values[..];
        entries.iter().for_each(|&(index, entry)| values[index as usize] += factor * entry);
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> f64 {
        self.values[index]
    }

    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone {
        self.indices[..self.count].iter().map(|&index| (index as usize, self.values[index as usize]))
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.indices[..std::mem::take(&mut self.count)]
            .iter()
            .for_each(|&index| self.values[index as usize] = 0.0);
    }
}
