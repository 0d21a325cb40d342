//! A linear program in integers. The first row is the objective.

use std::sync::Arc;

use super::subtours::Circuit;
use crate::ir::Term;
use crate::store::Literal;
use crate::util::csr::CsrLists;
use crate::util::ids::VarId;
use crate::util::integers::Integers;
use crate::util::sorting::CompactSort;

/// A sum that can pass this is left out, since floats could not hold it exactly.
const MAX_REACH: i128 = 1 << 52;

#[derive(Clone, Copy)]
pub struct Row {
    /// The sum must lie between these.
    pub bounds: [i64; 2],
    /// The most that its terms add up to, whatever their signs.
    pub reach: i64,
}

/// A constant plus coefficients times columns, which may repeat.
#[derive(Clone, Default)]
pub struct Expression {
    pub entries: Vec<(u32, i128)>,
    pub constant: i128,
}

#[derive(Clone, Default)]
pub struct Program {
    /// A term of coefficient 1 for each column.
    pub columns: Vec<Term>,
    /// The columns that are 1 where a literal holds, and otherwise 0. Their terms name no variable.
    pub indicators: Vec<(Literal, u32)>,
    pub rows: Vec<Row>,
    /// For each row, its columns and their coefficients.
    pub entries: CsrLists<(u32, i64)>,
    /// The objective less the first row. It is 0 unless there are indicators.
    pub objective_offset: i128,
    pub circuits: Vec<Arc<Circuit>>,
}

impl Program {
    pub fn add_column(&mut self, var: VarId, integers: Integers) -> u32 {
        self.columns.push(Term { var, coefficient: 1, integers });
        self.columns.len() as u32 - 1
    }

    /// The least and the greatest value, unless the expression is too large for a row.
    pub fn find_bounds(&self, expression: &Expression) -> Option<[i128; 2]> {
        let narrow = |number: i128| Some(number).filter(|it| it.unsigned_abs() <= MAX_REACH as u128);
        let constant = narrow(expression.constant)?;
        expression.entries.iter().try_fold([constant; 2], |[min, max], &(column, coefficient)| {
            let (coefficient, (first, last)) =
                (narrow(coefficient)?, self.columns[column as usize].declared_bounds());
            let [first, last] = [narrow(narrow(first)? * coefficient)?, narrow(narrow(last)? * coefficient)?];
            Some([min + first.min(last), max + first.max(last)])
        })
    }

    /// Leaves out a row that is too large, or that always holds, unless it is the first.
    pub fn add_row(&mut self, mut expression: Expression, bounds: [i128; 2]) {
        let entries = &mut expression.entries;
        entries.compact_sort_by_key(|it| it.0);
        entries.dedup_by(|next, kept| {
            (next.0 == kept.0).then(|| kept.1 = kept.1.saturating_add(next.1)).is_some()
        });
        entries.retain(|it| it.1 != 0);
        let Some([min, max]) = self.find_bounds(&expression) else { return };
        let measure = |&(column, coefficient): &(u32, i128)| {
            let (first, last) = self.columns[column as usize].declared_bounds();
            coefficient.abs() * first.abs().max(last.abs()).max(1)
        };
        let reach = 1 + expression.entries.iter().map(measure).sum::<i128>();
        let is_needed = self.rows.is_empty() || min < bounds[0] || max > bounds[1];
        if reach <= MAX_REACH && is_needed && !expression.entries.is_empty() {
            expression
                .entries
                .iter()
                .for_each(|&(column, it)| self.entries.push(self.rows.len(), (column, it as i64)));
            let bounds = bounds.map(|bound| (bound.clamp(min, max) - expression.constant) as i64);
            self.rows.push(Row { bounds, reach: reach as i64 });
        }
    }
}
