//! Compact-Table: the live rows are an undoable bitset, of which only the words that are not zero are visited.
//!
//! A column of few values has a bitset of rows for each. For a column of many those would take memory
//! quadratic in the table, so it reads the cells of the live rows instead.
//!
//! ```text
//! memory:   started | spent words | dead rows ... | what each column is known to have lost ...
//! scratch:  order of words ... | live rows, in that order ... | residues ... | reached values ...
//! ```

use super::{Algorithm, Rows};
use crate::propagator::{View, WipeOut};
use crate::propagators::permutation::Permutation;
use crate::util::bits::{Ones, insert, low_bits, range_in_word};

const STARTED: usize = 0;
const SPENT_WORDS: usize = 1;
const DEAD_ROWS: usize = 2;

struct Column {
    /// The rows that hold each value. Empty for a column that reads cells.
    supports: Box<[u64]>,
    /// Where in memory it keeps the mask of the values lost, or without supports their number.
    lost_at: usize,
    /// Where its residues start: for each value, the word where it last had a live row.
    residues_at: usize,
}

pub struct Compact {
    columns: Vec<Column>,
    words: usize,
    memory_words: usize,
    residues: usize,
    value_words: usize,
}

fn has_supports(size: usize, words: usize) -> bool {
    size <= 64 || (size <= 512 && size * words <= 1 << 20)
}

impl Compact {
    /// What [`new`](Self::new) will allocate.
    pub fn bytes(rows: &Rows) -> usize {
        let words = rows.count().div_ceil(64);
        rows.sizes.iter().filter(|&&size| has_supports(size, words)).map(|size| 8 * size * words).sum()
    }

    /// There must be at least one row.
    pub fn new(rows: &Rows) -> Self {
        let words = rows.count().div_ceil(64);
        let (mut memory_words, mut residues) = (DEAD_ROWS + words, 0);
        let mut columns = Vec::with_capacity(rows.sizes.len());
        for (position, &size) in rows.sizes.iter().enumerate() {
            let size = if has_supports(size, words) { size } else { 0 };
            let mut supports: Box<[u64]> = vec![0; size * words].into();
            for row in 0..if size == 0 { 0 } else { rows.count() } {
                insert(&mut supports[rows.cell(row, position) * words..], row);
            }
            columns.push(Column { supports, lost_at: memory_words, residues_at: residues });
            memory_words += size.div_ceil(64).max(1);
            residues += size;
        }
        Self { columns, words, memory_words, residues, value_words: rows.widest().div_ceil(64) }
    }
}

impl Algorithm for Compact {
    fn filter(&self, rows: &Rows, view: &mut View) -> Result<(), WipeOut> {
        view.with_scratch(|view, scratch| {
            let (order, scratch) = scratch.split_at_mut(self.words);
            let (live, scratch) = scratch.split_at_mut(self.words);
            let (residues, reached) = scratch.split_at_mut(self.residues);
            let live = &mut live[..self.words - view.recall(SPENT_WORDS) as usize];
            Run { table: self, rows, order: Permutation(order), live }.filter(view, residues, reached)
        })
    }

    fn memory_words(&self) -> usize {
        self.memory_words
    }

    fn scratch_words(&self) -> usize {
        2 * self.words + self.residues + self.value_words
    }
}

/// A working copy of the live rows, so that memory is written once however many columns changed.
struct Run<'a> {
    table: &'a Compact,
    rows: &'a Rows,
    order: Permutation<'a>,
    /// At each place, the word that `order` has there.
    live: &'a mut [u64],
}

impl<'a> Run<'a> {
    #[inline(always)]
    fn filter(mut self, view: &mut View, residues: &mut [u64], reached: &mut [u64]) -> Result<(), WipeOut> {
        let started = view.recall(STARTED) != 0;
        if !started {
            view.remember(STARTED, 1);
            let last = self.table.words - 1;
            view.remember(DEAD_ROWS + last, !range_in_word(0, self.rows.count(), last));
        }
        for (place, word) in self.live.iter_mut().enumerate() {
            *word = !view.recall(DEAD_ROWS + self.order.get(place));
        }
        let (mut changes, mut last_changed) = (0, 0);
        for position in 0..view.arity() {
            view.spend(self.live.len())?;
            if self.drop_rows(view, position) {
                (changes, last_changed) = (changes + 1, position);
            }
        }
        if !self.commit(view)? && started {
            return Ok(());
        }
        let mut open = 0;
        for position in 0..view.arity() {
            // The values left in the only column that changed have lost none of their rows.
            if view.fixed_at(position).is_none() && !(started && changes == 1 && position == last_changed) {
                view.spend(self.live.len())?;
                if self.table.columns[position].supports.is_empty() {
                    self.prune_by_cells(view, position, reached)?;
                } else {
                    self.prune_by_supports(view, position, residues)?;
                }
                self.record_losses(view, position);
            }
            open += usize::from(view.fixed_at(position).is_none());
        }
        if open <= 1 {
            view.retire();
        }
        Ok(())
    }

    #[inline(always)]
    fn supports(&self, position: usize, index: usize) -> &'a [u64] {
        &self.table.columns[position].supports[index * self.table.words..][..self.table.words]
    }

    #[inline(always)]
    fn record_losses(&self, view: &mut View, position: usize) {
        let (column, size) = (&self.table.columns[position], view.declared_size_at(position));
        if column.supports.is_empty() {
            return view.remember(column.lost_at, (size - view.size_at(position)) as u64);
        }
        for word in 0..size.div_ceil(64) {
            view.remember(column.lost_at + word, low_bits(size - 64 * word) & !view.word_at(position, word));
        }
    }

    /// Drops the rows of the values that a column has lost since the last run, and says whether it lost any.
    #[inline(always)]
    fn drop_rows(&mut self, view: &mut View, position: usize) -> bool {
        let (column, size) = (&self.table.columns[position], view.declared_size_at(position));
        if column.supports.is_empty() {
            if view.recall(column.lost_at) as usize == size - view.size_at(position) {
                return false;
            }
            for (place, word) in self.live.iter_mut().enumerate() {
                let first_row = 64 * self.order.get(place);
                for bit in Ones(*word) {
                    *word ^=
                        u64::from(!view.contains_at(position, self.rows.cell(first_row + bit, position)))
                            << bit;
                }
            }
        } else {
            let newly_lost = |word: usize| {
                low_bits(size - 64 * word)
                    & !view.word_at(position, word)
                    & !view.recall(column.lost_at + word)
            };
            let lost_count: u32 = (0..size.div_ceil(64)).map(|word| newly_lost(word).count_ones()).sum();
            if lost_count == 0 {
                return false;
            } else if let Some(index) = view.fixed_at(position) {
                self.intersect(self.supports(position, index), 0);
            } else if lost_count as usize <= 2 * view.size_at(position) {
                for word in 0..size.div_ceil(64) {
                    for bit in Ones(newly_lost(word)) {
                        self.intersect(self.supports(position, 64 * word + bit), u64::MAX);
                    }
                }
            } else {
                for place in 0..self.live.len() {
                    let word = self.order.get(place);
                    let rows = view.indices_at(position).map(|index| self.supports(position, index)[word]);
                    self.live[place] &= rows.fold(0, |all, rows| all | rows);
                }
            }
        }
        self.record_losses(view, position);
        true
    }

    /// Keeps the live rows that are in `rows` XOR `flip`.
    #[inline(always)]
    fn intersect(&mut self, rows: &[u64], flip: u64) {
        for (place, word) in self.live.iter_mut().enumerate() {
            *word &= rows[self.order.get(place)] ^ flip;
        }
    }

    /// Writes the live rows back, and says whether any has died.
    #[inline(always)]
    fn commit(&mut self, view: &mut View) -> Result<bool, WipeOut> {
        let (mut count, mut changed) = (self.live.len(), false);
        for place in (0..count).rev() {
            let at = DEAD_ROWS + self.order.get(place);
            changed |= view.recall(at) != !self.live[place];
            view.remember(at, !self.live[place]);
            if self.live[place] == 0 {
                count -= 1;
                self.order.swap(place, count);
                self.live[place] = self.live[count];
            }
        }
        view.remember(SPENT_WORDS, (self.table.words - count) as u64);
        self.live = &mut std::mem::take(&mut self.live)[..count];
        if count == 0 { Err(WipeOut) } else { Ok(changed) }
    }

    #[inline(always)]
    fn prune_by_supports(
        &self,
        view: &mut View,
        position: usize,
        residues: &mut [u64],
    ) -> Result<(), WipeOut> {
        let residues = &mut residues[self.table.columns[position].residues_at..];
        for word in view.words_at(position) {
            let mut unsupported = 0;
            for bit in Ones(view.word_at(position, word)) {
                let (rows, residue) =
                    (self.supports(position, 64 * word + bit), &mut residues[64 * word + bit]);
                if rows[*residue as usize] & !view.recall(DEAD_ROWS + *residue as usize) == 0 {
                    match (0..self.live.len())
                        .find(|&place| rows[self.order.get(place)] & self.live[place] != 0)
                    {
                        Some(place) => *residue = self.order.get(place) as u64,
                        None => unsupported |= 1 << bit,
                    }
                }
            }
            view.keep_words_at(position, word..word + 1, |_| !unsupported)?;
        }
        Ok(())
    }

    /// `reached` is all zero before and after.
    fn prune_by_cells(&self, view: &mut View, position: usize, reached: &mut [u64]) -> Result<(), WipeOut> {
        let (mut lowest, mut highest) = (usize::MAX, 0);
        for (place, &word) in self.live.iter().enumerate() {
            for index in Ones(word).map(|bit| self.rows.cell(64 * self.order.get(place) + bit, position)) {
                insert(reached, index);
                (lowest, highest) = (lowest.min(index), highest.max(index));
            }
        }
        view.keep_range_at(position, lowest..highest + 1)?;
        view.keep_words_at(position, 0..usize::MAX, |word| std::mem::take(&mut reached[word]))
    }
}
