//! A bound on the objective from all the constraints at once: their linear relaxation.
//!
//! The simplex method only suggests a multiplier for each row. Those are rounded to integers and the rows
//! are added up exactly, into one inequality that every better solution meets. Only that prunes, so an error
//! in floating point can cost time, but never a solution.
//!
//! | module | job |
//! |---|---|
//! | `program`, `linearize` | the rows, and how each kind of primitive gives them |
//! | `simplex`, `inverse` | the dual simplex method, and the inverse of its basis |
//! | `subtours` | the cuts of a circuit |
//! | `backtracking`, `learning` | pruning and branching for each search driver |

mod backtracking;
mod inverse;
mod learning;
mod linearize;
mod program;
mod simplex;
mod subtours;

use std::sync::Arc;

pub use self::backtracking::Relaxation;
pub use self::learning::LearningRelaxation;
use self::linearize::{AT_MOST_ZERO, MAX_ENTRIES};
use self::program::Program;
use self::simplex::Simplex;
use crate::util::budget::{Meter, StopReason};

/// The integer multipliers are scaled to keep every partial sum within this, so that it fits 64 bits.
const MAX_COMBINED: f64 = (1u64 << 58) as f64;
/// A value this near to an integer is one.
const INTEGER_TOLERANCE: f64 = 1e-5;

const MAX_CUTS: usize = 1000;

#[derive(Clone)]
struct Solver {
    program: Arc<Program>,
    simplex: Simplex,
    /// By column, the left side of the inequality that the rows add up to.
    coefficients: Vec<i64>,
    cut_count: usize,
}

struct Combination {
    limit: i64,
    /// 0 if the rows cannot hold, whatever the objective.
    objective_multiplier: i64,
}

impl Solver {
    fn new(program: Program) -> Self {
        let (simplex, coefficients) = (Simplex::new(&program), vec![0; program.columns.len()]);
        Self { simplex, coefficients, program: Arc::new(program), cut_count: 0 }
    }

    /// Takes the index bounds of a column's variable.
    #[inline(always)]
    fn set_bounds(&mut self, column: usize, indices: [u64; 2]) {
        let integers = &self.program.columns[column].integers;
        self.simplex.set_bounds(column, indices.map(|index| integers.value(index) as i64 as f64));
    }

    fn run(&mut self, max_objective: i64, allowance: i64, meter: &mut Meter) -> Result<(), StopReason> {
        self.simplex.run(max_objective as f64 + 0.01, allowance, meter)
    }

    /// Adds rows that hold in every solution, but not in the relaxed one. Returns whether it finds any.
    fn add_cuts(&mut self, meter: &mut Meter) -> bool {
        let (row_count, entry_count) = (self.program.rows.len(), self.program.entries.items().len());
        if !self.simplex.is_solved || self.cut_count >= MAX_CUTS || entry_count > MAX_ENTRIES {
            return false;
        }
        for circuit in self.program.circuits.clone() {
            let cuts = circuit.find_cuts(|column| self.simplex.get_value(column));
            meter.add_effort((4 + cuts.len()) * circuit.arcs.len());
            self.cut_count += cuts.len();
            cuts.into_iter().for_each(|cut| Arc::make_mut(&mut self.program).add_row(cut, AT_MOST_ZERO));
        }
        let has_grown = self.program.rows.len() > row_count;
        if has_grown {
            meter.add_effort(30 * entry_count);
            self.simplex.add_rows(&self.program);
        }
        has_grown
    }

    /// Adds up the rows as the last run suggests.
    fn combine_rows(&mut self, max_objective: i64, meter: &mut Meter) -> Option<Combination> {
        let (program, multipliers) = (&*self.program, self.simplex.list_multipliers());
        let reach: f64 = multipliers.clone().map(|(row, it)| it.abs() * program.rows[row].reach as f64).sum();
        let (scale, mut limit, mut objective_multiplier) =
            (MAX_COMBINED / reach.is_normal().then_some(reach)?, 0, 0);
        self.coefficients.fill(0);
        for (row, multiplier) in
            multipliers.map(|(row, it)| (row, (it * scale) as i64)).filter(|it| it.1 != 0)
        {
            if row == 0 {
                (limit, objective_multiplier) = (limit + multiplier * max_objective, multiplier);
            } else {
                limit += multiplier * program.rows[row].bounds[usize::from(multiplier > 0)];
            }
            meter.add_effort(5 + program.entries.get(row).len());
            for &(column, coefficient) in program.entries.get(row) {
                self.coefficients[column as usize] += multiplier * coefficient;
            }
        }
        Some(Combination { limit, objective_multiplier })
    }
}
