//! Predicates: a table when the assignments are few, and otherwise a test that the search calls.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::sync::Arc;

use super::scope::{Row, Scope};
use crate::api::model::Distinct;
use crate::propagators::predicate::{self, Evaluator, count_up};
use crate::util::csr::CsrLists;
use crate::{AnyVar, Constraint, Model};

/// The most assignments that are tried when posting, for one or two variables and for more.
const MAX_TABULATED: [u64; 2] = [1 << 22, 1 << 16];

/// `allows` is true of the variables' values: a slice for a list of variables, and a tuple for a tuple.
///
/// Up to 65,536 assignments are all tried at once and become a [`table`](super::table). With more, `allows`
/// is asked during the search, once one variable or at most 256 assignments are left. It must always give the
/// same answer for the same values.
///
/// ```
/// use arcwise::{Model, constraints::predicate};
///
/// let mut model = Model::new();
/// let sides = model.vars(3, 1..=13);
/// model.add(predicate(&sides, |s| s[0] < s[1] && s[0] * s[0] + s[1] * s[1] == s[2] * s[2]));
/// let large = model.var([false, true]);
/// model.add(predicate((large, sides[0], sides[1]), |&(large, a, b)| large == (a * b > 20)));
/// assert_eq!(model.solver()?.given(large, true).count()?, 2u8.into());
/// # Ok::<(), arcwise::Error>(())
/// ```
pub fn predicate<R, F>(vars: impl Scope<R>, allows: F) -> Predicate<R, F>
where
    R: Row + ?Sized,
    F: Fn(&R) -> bool + Send + Sync + 'static,
{
    Predicate { vars: vars.vars(), allows, row: PhantomData }
}

/// The constraint that [`predicate()`] makes.
#[must_use = "a constraint does nothing until it is added to a model"]
pub struct Predicate<R: ?Sized, F> {
    vars: Vec<AnyVar>,
    allows: F,
    row: PhantomData<fn(&R)>,
}

impl<R: Row + ?Sized, F: Fn(&R) -> bool + Send + Sync + 'static> Constraint for Predicate<R, F> {
    fn kind(&self) -> &'static str {
        "predicate"
    }

    fn post(self, model: &mut Model) {
        if !model.validate_listed_scope(self.vars.iter().copied()) {
            return;
        }
        let Distinct { vars, positions } = Distinct::new(&self.vars);
        let evaluator = TypedEvaluator::<R, F> {
            domains: R::domains(model, &self.vars),
            columns: CsrLists::group(vars.len(), positions.iter().copied().zip(0..)),
            allows: self.allows,
        };
        let assignments = model.problem.count_assignments(&Vec::from_iter(vars.iter().map(|var| var.id)));
        // Variables with one value add cells but no assignments.
        let cells = assignments.saturating_mul(vars.len() as u64);
        if vars.is_empty() || assignments > MAX_TABULATED[usize::from(vars.len() > 2)] || cells > 1 << 23 {
            model.post_opaque(&vars, Arc::new(predicate::Predicate::new(vars.len(), evaluator)), None);
        } else {
            let sizes: Vec<usize> = vars.iter().map(|&var| model.size(var)).collect();
            model.post_rows(&vars, allowed_cells(&evaluator, &sizes));
        }
    }
}

fn allowed_cells(evaluator: &impl Evaluator, sizes: &[usize]) -> Vec<u32> {
    let (mut row, mut indices, mut cells) = (evaluator.new_row(), vec![0; sizes.len()], Vec::new());
    let mut changed = Some(0);
    while let Some(first) = changed {
        (first..sizes.len()).for_each(|position| evaluator.set(&mut row, position, indices[position]));
        if evaluator.allows(&row) {
            cells.extend(indices.iter().map(|&index| index as u32));
        }
        changed = count_up(&mut indices, sizes);
    }
    cells
}

struct TypedEvaluator<R: Row + ?Sized, F> {
    domains: R::Domains,
    /// Where in the row each distinct variable stands.
    columns: CsrLists<usize>,
    allows: F,
}

impl<R: Row + ?Sized, F: Fn(&R) -> bool + Send + Sync + 'static> Evaluator for TypedEvaluator<R, F> {
    type Row = R::Owned;

    fn new_row(&self) -> R::Owned {
        R::first(&self.domains)
    }

    fn set(&self, row: &mut R::Owned, position: usize, index: usize) {
        self.columns.get(position).iter().for_each(|&column| R::set(row, &self.domains, column, index));
    }

    fn allows(&self, row: &R::Owned) -> bool {
        (self.allows)(row.borrow())
    }
}
