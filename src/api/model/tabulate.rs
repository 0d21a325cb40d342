//! Posting a constraint as its allowed rows, in the form that suits their shape.

use std::sync::Arc;

use super::Model;
use crate::ir::{Kind, Rows};
use crate::limits::{MAX_MODEL_BYTES, MAX_PAIRS};
use crate::propagators::table;
use crate::util::IndexSet;
use crate::util::bits::insert;
use crate::util::ids::{AnyVar, VarId};

/// Up to this many pairs, a constraint on two variables is always a relation in the kernel.
const MAX_PAIRS_IN_KERNEL: u64 = 1 << 16;
/// The cells of one table, which leaves room to sort them and to index them.
const MAX_CELLS: usize = MAX_MODEL_BYTES as usize / 16;

/// A list of variables, with each counted once.
pub(crate) struct Distinct {
    /// In order of first appearance.
    pub vars: Vec<AnyVar>,
    /// For each column of the list, its variable's position in `vars`.
    pub positions: Vec<usize>,
}

impl Distinct {
    pub fn new(columns: &[AnyVar]) -> Self {
        let mut vars = IndexSet::default();
        Self {
            positions: columns.iter().map(|&var| vars.insert_full(var).0).collect(),
            vars: Vec::from_iter(vars),
        }
    }

    /// Drops the rows that give one variable two values, and then the repeated columns.
    fn merge_columns(&self, cells: Vec<u32>) -> Vec<u32> {
        if self.vars.len() == self.positions.len() {
            return cells;
        }
        let mut merged = Vec::new();
        for row in cells.chunks(self.positions.len()) {
            let start = merged.len();
            let agrees = row.iter().zip(&self.positions).all(|(&index, position)| {
                if start + position == merged.len() {
                    merged.push(index);
                }
                merged[start + position] == index
            });
            if !agrees {
                merged.truncate(start);
            }
        }
        merged
    }
}

impl Model {
    /// Whether one table may have this many rows. If not, that is recorded as a mistake.
    #[track_caller]
    #[inline]
    pub(crate) fn validate_cell_count(&mut self, rows: usize, arity: usize) -> bool {
        self.validate_count(rows.saturating_mul(arity.max(1)), MAX_CELLS, "cells in one table")
    }

    /// A table of value indices, one row after another, on one or more validated variables that may repeat.
    pub(crate) fn post_rows(&mut self, columns: &[AnyVar], cells: Vec<u32>) {
        let distinct = Distinct::new(columns);
        let (cells, vars) =
            (distinct.merge_columns(cells), Vec::from_iter(distinct.vars.iter().map(|var| var.id)));
        let sizes: Vec<usize> = vars.iter().map(|&var| self.problem.size(var)).collect();
        // A relation takes a bit for every pair, so a large one pays only where the rows are dense.
        let max_pairs = (16 * cells.len() as u64).clamp(MAX_PAIRS_IN_KERNEL, MAX_PAIRS);
        match vars[..] {
            [var, ..] if vars.len() == 1 || cells.is_empty() => {
                let mut allowed = vec![false; sizes[0]];
                cells.iter().for_each(|&index| allowed[index as usize] = true);
                self.post_mask(var, &mut |index| allowed[index]);
            }
            [a, b] if self.problem.count_assignments(&vars) <= max_pairs => {
                let (row_words, masks) = (sizes[1].div_ceil(64), &mut self.interner.relations.rows);
                masks.clear();
                masks.resize(sizes[0] * row_words, 0);
                cells
                    .chunks(2)
                    .for_each(|row| insert(&mut masks[row[0] as usize * row_words..], row[1] as usize));
                self.post_tabulated([a, b]);
            }
            _ => self.post_table(&vars, Rows::new(sizes, cells)),
        }
    }

    fn post_table(&mut self, vars: &[VarId], rows: Rows) {
        if self.interner.tables.contains(&rows) || self.reserve_bytes(table::estimate_bytes(&rows) as u64) {
            let rows = self.interner.tables.get_or_insert(Arc::new(rows)).clone();
            self.post_primitive(vars, Kind::Table(rows));
        }
    }
}
