//! Tables: turns rows of values into rows of indices.

use std::marker::PhantomData;

use super::scope::{AsRow, Row, Scope};
use crate::util::IndexSet;
use crate::{AnyVar, Constraint, Model};

/// The variables take the values of one of the rows.
///
/// Rows may repeat, and those with a value outside its domain are ignored. A row of the wrong length is a
/// mistake. Variables of different types go in a tuple, and their rows are tuples too.
///
/// ```
/// use arcwise::{Model, constraints::table};
///
/// let mut model = Model::new();
/// let sides = model.vars(3, 1..=15);
/// model.add(table(&sides, [[3, 4, 5], [5, 12, 13], [8, 15, 17]]));
/// let name = model.var(["small", "large"]);
/// model.add(table((name, sides[2]), [("small", 5), ("large", 13)]));
/// assert_eq!(model.solver()?.count()?, 2u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn table<R, I>(vars: impl Scope<R>, rows: I) -> Table<R, I>
where
    R: Row + ?Sized,
    I: IntoIterator<Item: AsRow<R>>,
{
    Table { vars: vars.vars(), rows, row: PhantomData }
}

/// The constraint that [`table`] makes.
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Table<R: ?Sized, I> {
    vars: Vec<AnyVar>,
    rows: I,
    row: PhantomData<fn(&R)>,
}

impl<R: Row + ?Sized, I: IntoIterator<Item: AsRow<R>>> Constraint for Table<R, I> {
    fn kind(&self) -> &'static str {
        "table"
    }

    fn post(self, model: &mut Model) {
        let Self { vars, rows, .. } = self;
        if !vars.iter().all(|&var| model.check(var)) {
            return;
        }
        let (domains, arity) = (R::domains(model, &vars), vars.len());
        let (mut cells, mut has_rows) = (Vec::new(), false);
        // The cells of a wide column number the indices that occur in it.
        let mut occurring: Vec<_> =
            vars.iter().map(|&var| model.is_wide(var).then(IndexSet::default)).collect();
        for (number, row) in rows.into_iter().enumerate() {
            let row = row.as_row();
            if row.width() != arity {
                return model.reject(format!(
                    "ragged table: row {number} (counting from 0) has length {}, but there are {arity} variables",
                    row.width()
                ));
            } else if !model.validate_cell_count(number + 1, arity) {
                return;
            }
            let start = cells.len();
            for (column, occurring) in occurring.iter_mut().enumerate() {
                let Some(index) = row.index_of(&domains, column) else { break };
                cells.push(occurring.as_mut().map_or(index as u32, |it| it.insert_full(index).0 as u32));
            }
            if cells.len() < start + arity {
                cells.truncate(start);
            }
            has_rows = true;
        }
        if !has_rows && arity == 0 {
            model.post_clause([]);
        } else if arity > 0 && model.validate_scope(vars.iter().copied()) {
            let replace = |(var, occurring): (AnyVar, Option<IndexSet<u64>>)| {
                occurring
                    .map_or(var, |indices| model.lowerer().select_among(var.id, &Vec::from_iter(indices)))
            };
            let vars: Vec<_> = vars.into_iter().zip(occurring).map(replace).collect();
            model.post_rows(&vars, cells);
        }
    }
}
