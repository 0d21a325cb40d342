//! Constraints that are given as their values: masks, relations, functions, tables and automata.

use std::sync::Arc;

use smallvec::smallvec;

use super::Encoding;
use crate::ir::{Automaton, End, Kind, Operator, Relation, Rows};
use crate::learning::atoms::Lit;
use crate::store::{Atom, Literal};
use crate::util::bits::{has, ones};
use crate::util::csr::CsrLists;
use crate::util::ids::{ConstraintId, VarId};

/// A longer run of removed values is excluded by its ends only.
const MAX_VALUE_ENCODED_RUN: usize = 64;
const MAX_SUPPORTS: usize = 16;
/// A table with more cells keeps its propagator.
const MAX_ENCODED_CELLS: usize = 120;

impl Encoding {
    pub(super) fn add_mask(&mut self, guard: Lit, var: VarId, allows: &dyn Fn(usize) -> bool) {
        let (size, mut start) = (self.problem.size(var), 0);
        while let Some(first) = (start..size).find(|&index| !allows(index)) {
            start = (first..size).find(|&index| allows(index)).unwrap_or(size);
            let outside = [Atom::below(first as u64), Atom::AtLeast(start as u64)];
            if first == 0 || start == size || (start - first > MAX_VALUE_ENCODED_RUN && guard != Lit::TRUE) {
                let outside = outside.map(|atom| self.lit(var, atom));
                self.add_clause(outside.into_iter().chain([!guard]));
            } else if guard == Lit::TRUE {
                self.facts
                    .extend((first..start).map(|index| Literal { var, atom: Atom::NotEqual(index as u64) }));
            } else {
                for index in first..start {
                    let value = self.equal(var, index);
                    self.add_clause([!guard, !value]);
                }
            }
        }
        let allowed: Vec<_> = (0..size).filter(|&index| allows(index)).take(MAX_SUPPORTS + 1).collect();
        if guard != Lit::TRUE && allowed.len() <= MAX_SUPPORTS.min(size / 2) {
            self.add_supports(guard, var, allowed);
        }
    }

    fn add_supports(&mut self, supported: Lit, var: VarId, indices: impl IntoIterator<Item = usize>) {
        let supports: smallvec::SmallVec<[_; 8]> =
            indices.into_iter().map(|index| self.equal(var, index)).collect();
        self.add_clause(supports.into_iter().chain([!supported]));
    }

    pub(super) fn add_relation(&mut self, guard: Lit, vars: [VarId; 2], relation: &Relation) -> bool {
        let (sizes, supports) = (relation.sizes, &relation.supports);
        if self.options.keeps_propagators {
            return false;
        } else if let Some(side) = (0..2).find(|&side| sizes[side] <= 2 && guard == Lit::TRUE) {
            for index in 0..sizes[side] {
                let value = self.equal(vars[side], index);
                self.add_mask(value, vars[1 - side], &|other| supports[side].allows(index, other));
            }
            return true;
        } else if let [Some(end), Some(other_end)] = [supports[0].widest, supports[1].widest] {
            self.add_ordering(guard, vars, relation, [end, other_end]);
            return true;
        }
        let allowed_count: usize = supports[0].words().iter().map(|word| word.count_ones() as usize).sum();
        let (forbidden_count, value_count) = (sizes[0] * sizes[1] - allowed_count, sizes[0] + sizes[1]);
        if forbidden_count <= value_count.min(allowed_count) && self.has_room_for(3 * forbidden_count) {
            for first in 0..sizes[0] {
                for second in (0..sizes[1]).filter(|&second| !supports[0].allows(first, second)) {
                    let pair = [!self.equal(vars[0], first), !self.equal(vars[1], second)];
                    self.add_clause(pair.into_iter().chain([!guard]));
                }
            }
        } else if allowed_count <= 2 * value_count && self.has_room_for(4 * allowed_count) {
            for (side, index) in (0..2).flat_map(|side| (0..sizes[side]).map(move |index| (side, index))) {
                let others: Vec<_> =
                    ones(supports[side].row(index)).map(|other| self.equal(vars[1 - side], other)).collect();
                let value = self.equal(vars[side], index);
                self.add_clause(others.into_iter().chain([!value, !guard]));
            }
        } else {
            return false;
        }
        true
    }

    /// Each row allows a run at one end of the other domain, and the runs shrink from one end of its own.
    fn add_ordering(&mut self, guard: Lit, vars: [VarId; 2], relation: &Relation, ends: [End; 2]) {
        let sizes = relation.sizes.map(|size| size as i128);
        let orient = |side: usize, rank: i128| {
            if matches!(ends[side], End::First) { rank } else { sizes[side] - 1 - rank }
        };
        let count_allowed = |rank| {
            relation.supports[0]
                .row(orient(0, rank) as usize)
                .iter()
                .map(|it| i128::from(it.count_ones()))
                .sum()
        };
        let counts: Vec<i128> = (0..sizes[0]).map(count_allowed).collect();
        // Ranks count from the widest ends. A difference is `rank + other rank < limit`.
        let limit =
            (0..).zip(&counts).filter(|it| *it.1 > 0).map(|(rank, count)| rank + count).max().unwrap_or(0);
        if (0..).zip(&counts).all(|(rank, &count)| count == (limit - rank).clamp(0, sizes[1])) {
            let terms = smallvec![
                self.problem.index_term(vars[0], orient(0, 1) - orient(0, 0)),
                self.problem.index_term(vars[1], orient(1, 1) - orient(1, 0))
            ];
            self.add_linear(guard, terms, Operator::AtMost, limit - 1 - orient(0, 0) - orient(1, 0));
            return;
        }
        for (rank, &count) in
            (0..).zip(&counts).filter(|&(rank, &count)| rank == 0 || count != counts[rank as usize - 1])
        {
            let pair = [(0, rank), (1, count)].map(|(side, rank)| {
                let is_first = matches!(ends[side], End::First);
                self.lit(
                    vars[side],
                    if is_first {
                        Atom::below(rank as u64)
                    } else {
                        Atom::AtLeast((sizes[side] - rank) as u64)
                    },
                )
            });
            self.add_clause(pair.into_iter().chain([!guard]));
        }
    }

    pub(super) fn add_function(&mut self, [source, derived]: [VarId; 2], image: &[u32]) -> bool {
        let size = self.problem.size(derived);
        if image.len() > 1 << 16 || !self.has_room_for(5 * image.len()) {
            return false;
        } else if size <= 2 {
            for index in 0..size {
                let value = self.equal(derived, index);
                self.add_mask(value, source, &|other| image[other] as usize == index);
            }
        } else {
            let cells: Vec<u32> = (0..).zip(image).flat_map(|(index, &result)| [index, result]).collect();
            let selectors = (0..image.len()).map(|index| self.equal(source, index)).collect::<Vec<_>>();
            self.add_selected_rows(&[source, derived], &cells, &selectors);
        }
        true
    }

    /// A true selector makes its row's values hold, and each value needs a row with a true selector.
    fn add_selected_rows(&mut self, scope: &[VarId], cells: &[u32], selectors: &[Lit]) {
        for (column, &var) in scope.iter().enumerate() {
            let pairs = cells
                .chunks(scope.len())
                .zip(selectors)
                .map(|(row, &selector)| (row[column] as usize, selector));
            let supports = CsrLists::group(self.problem.size(var), pairs);
            for index in 0..self.problem.size(var) {
                if supports.get(index).is_empty() {
                    self.facts.push(Literal { var, atom: Atom::NotEqual(index as u64) });
                    continue;
                }
                let value = self.equal(var, index);
                supports.get(index).iter().for_each(|&selector| self.add_clause([!selector, value]));
                self.add_clause(supports.get(index).iter().copied().chain([!value]));
            }
        }
    }

    fn add_cells(&mut self, scope: &[VarId], cells: &[u32]) {
        // A row that is the only one with some value needs no variable of its own.
        let counts: Vec<_> = (0..scope.len())
            .map(|column| {
                CsrLists::group(
                    self.problem.size(scope[column]),
                    cells.chunks(scope.len()).map(|row| (row[column] as usize, ())),
                )
            })
            .collect();
        let to_selector = |row: &[u32]| match (0..scope.len())
            .find(|&column| counts[column].get(row[column] as usize).len() == 1)
        {
            Some(column) => self.equal(scope[column], row[column] as usize),
            None => self.add_boolean(),
        };
        let selectors: Vec<_> = cells.chunks(scope.len()).map(to_selector).collect();
        self.add_selected_rows(scope, cells, &selectors);
    }

    pub(super) fn add_table(&mut self, scope: &[VarId], rows: &Rows) -> bool {
        let cell_count = rows.count() * scope.len();
        let is_encoded = cell_count <= MAX_ENCODED_CELLS && self.has_room_for(4 * cell_count + rows.widest());
        if is_encoded {
            self.add_cells(scope, &Vec::from_iter(rows.iter().flatten().copied()));
        }
        is_encoded || self.add_reified_relation(scope, rows)
    }

    /// A table of three columns whose last has two values, as `map2` makes of a comparison, is two guarded relations.
    fn add_reified_relation(&mut self, scope: &[VarId], rows: &Rows) -> bool {
        let &[first_size @ ..=64, second_size @ ..=64, 2] = &rows.sizes[..] else { return false };
        let mut masks = [vec![0; first_size], vec![0; first_size]];
        for row in rows.iter() {
            masks[row[2] as usize][row[0] as usize] |= 1 << row[1];
        }
        (0..2).all(|truth| {
            let guard = self.equal(scope[2], truth);
            self.add_relation(
                guard,
                [scope[0], scope[1]],
                &Relation::new([first_size, second_size], &masks[truth]),
            )
        })
    }

    /// A variable for the state between each two symbols, and a table of the moves that lie on an accepted word.
    pub(super) fn add_regular(&mut self, scope: &[VarId], automaton: &Automaton) -> bool {
        let move_count: usize =
            automaton.moves.iter().map(|moves| moves.items().len() + automaton.state_count).sum();
        if self.options.keeps_propagators || move_count > 1 << 24 {
            return false;
        }
        let mut layers = vec![vec![0u32]];
        for moves in &automaton.moves {
            let mut next: Vec<_> = layers[layers.len() - 1]
                .iter()
                .flat_map(|&state| moves.get(state as usize))
                .map(|it| it.1)
                .collect();
            next.sort_unstable();
            next.dedup();
            layers.push(next);
        }
        let mut after = layers.pop().unwrap_or_default();
        after.retain(|&state| has(&automaton.accepting, state as usize));
        let mut after_var = self.add_var(after.len().max(1) as u64);
        for ((&symbol, moves), mut before) in scope.iter().zip(&automaton.moves).zip(layers).rev() {
            let (mut cells, mut rank) = (Vec::new(), 0);
            before.retain(|&state| {
                let start = cells.len();
                let find_row = |&(index, next): &(u32, u32)| {
                    Some([rank, index, after.binary_search(&next).ok()? as u32])
                };
                cells.extend(moves.get(state as usize).iter().filter_map(find_row).flatten());
                rank += u32::from(cells.len() > start);
                cells.len() > start
            });
            let vars = [self.add_var(before.len().max(1) as u64), symbol, after_var];
            if cells.is_empty() || (cells.len() <= MAX_ENCODED_CELLS && self.has_room_for(4 * cells.len())) {
                self.add_cells(&vars, &cells);
            } else {
                let rows = Rows::new(vars.map(|var| self.problem.size(var)).into(), cells);
                self.problem.push(ConstraintId::DEFINITION, None, vars, Kind::Table(Arc::new(rows)));
            }
            (after, after_var) = (before, vars[0]);
        }
        true
    }
}
