//! Why a table has no row left for a value: a greedy cover of those rows by removed values.

use smallvec::{SmallVec, smallvec};

use crate::ir::Rows;
use crate::propagator::Explanation;
use crate::store::Atom;
use crate::util::bits::{has, insert};
use crate::util::csr::CsrLists;
use crate::util::sorting::CompactSort;

/// For each column, the rows that have each value.
pub struct RowIndex(Vec<CsrLists<u32>>);

impl RowIndex {
    pub fn new(rows: &Rows) -> Self {
        let group = |(column, &size)| {
            CsrLists::group(size, (0..rows.count()).map(|row| (rows.cell(row, column), row as u32)))
        };
        Self(rows.sizes.iter().enumerate().map(group).collect())
    }

    pub fn explain(&self, rows: &Rows, why: &mut Explanation) {
        let (skipped, dead_rows) = match why.conclusion() {
            Some((column, Atom::NotEqual(index))) => (column, self.0[column].get(index as usize)),
            None => (usize::MAX, self.0[0].items()),
            _ => return why.require_scope(),
        };
        // For each other column, in words: the values that were left, and the removed ones that are in the cover.
        let stride = rows.widest().div_ceil(64);
        let mut masks: SmallVec<[u64; 32]> = smallvec![0; 2 * stride * rows.sizes.len()];
        let (live, chosen) = masks.split_at_mut(stride * rows.sizes.len());
        let mut columns: SmallVec<[usize; 8]> =
            (0..rows.sizes.len()).filter(|&column| column != skipped).collect();
        for (&column, word) in columns.iter().flat_map(|column| (0..stride).map(move |word| (column, word))) {
            live[column * stride + word] = why.word_at(column, word as u64);
        }
        // A fixed variable covers most rows with one premise, so those go first.
        let count_ones = |words: &[u64]| words.iter().map(|word| word.count_ones()).sum();
        let live_counts: SmallVec<[u32; 8]> = live.chunks(stride).map(count_ones).collect();
        let mut chosen_counts: SmallVec<[u32; 8]> = smallvec![0; live_counts.len()];
        columns.compact_sort_by_key(|&column| live_counts[column]);
        for &row in dead_rows {
            let bits = columns.iter().map(|&column| 64 * column * stride + rows.cell(row as usize, column));
            if !bits.clone().any(|bit| has(chosen, bit)) {
                let Some(bit) = bits.clone().find(|&bit| !has(live, bit)) else { return why.require_scope() };
                insert(chosen, bit);
                let column = bit / (64 * stride);
                chosen_counts[column] += 1;
                if live_counts[column] == 1 && chosen_counts[column] > 2 {
                    (column * stride..(column + 1) * stride).for_each(|word| chosen[word] = !live[word]);
                }
            }
        }
        for &column in &columns {
            let removed = &chosen[column * stride..][..stride];
            if live_counts[column] == 1 && chosen_counts[column] > 2 {
                why.require_domain_at(column);
            } else {
                removed.iter().zip(0..).for_each(|(&mask, word)| why.require_removed_at(column, word, mask));
            }
        }
    }
}
