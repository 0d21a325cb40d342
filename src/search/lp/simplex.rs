//! The revised dual simplex method in floating point, with Devex pricing and a bound-flipping ratio test.
//!
//! The *variables* are the program's columns, then the activities of its rows. A row that is not basic is *tight*,
//! and there are as many tight rows as basic columns. Every variable has two bounds, so any basis is dual feasible
//! at any node, and nothing is ever undone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::inverse::{Inverse, SparseVector, add_multiple};
use super::program::Program;
use crate::util::budget::{Meter, StopReason};
use crate::util::csr::CsrLists;
use crate::util::simd::with_tuned_instructions;

/// A bound that is missed by less than this is met, and a smaller entry is no pivot.
const TOLERANCE: f64 = 1e-7;
const NEGLIGIBLE: f64 = 1e-12;
/// The inverse then takes at most 72 MiB.
const MAX_TIGHT_ROWS: usize = 2000;
/// Rounding errors accumulate, so values and reduced costs are recomputed after this many pivots.
const PIVOTS_PER_REFRESH: usize = 500;
/// With this few columns, visiting them all costs less than listing those that a pivot row has.
const MAX_DENSE_COLUMNS: usize = 256;
const NONE: u32 = u32::MAX;

/// The scaled matrix, whose entries name variables.
#[derive(Default)]
struct Matrix {
    /// By variable: a column's rows, or a row's columns.
    lines: CsrLists<(u32, f64)>,
    /// By variable, what its scaled value is multiplied by.
    scales: Vec<f64>,
    /// By column, perturbed so that ties cannot make it cycle.
    costs: Vec<f64>,
}

#[derive(Clone, Default)]
pub struct Simplex {
    /// Whether the last run ended with every row holding.
    pub is_solved: bool,
    pub pivot_count: usize,
    matrix: Arc<Matrix>,
    column_count: usize,
    unscaled_bounds: Vec<[f64; 2]>,
    /// These five are by variable. `slots` has its index in `basic_columns` or `tight_rows`.
    bounds: Vec<[f64; 2]>,
    values: Vec<f64>,
    reduced_costs: Vec<f64>,
    slots: Vec<u32>,
    weights: Vec<f32>,
    basic_columns: Vec<u32>,
    tight_rows: Vec<u32>,
    inverse: Inverse,
    /// Includes every variable that is outside its bounds.
    suspects: Vec<u32>,
    is_suspect: FixedBitSet,
    /// How the leaving variable changes with each tight row, by slot, and with each nonbasic variable.
    row_factors: Vec<f64>,
    pivot_row: SparseVector,
    /// The pending changes of variables, and by slot what the basic columns have to make up for.
    direction: SparseVector,
    residuals: SparseVector,
    candidates: Vec<Reverse<(u64, u32)>>,
    /// A variable that cannot meet its bound, with 1 if it is too high and -1 if too low.
    infeasible: Option<(usize, f64)>,
    next_refresh: usize,
    work: usize,
}

impl Matrix {
    fn new(program: &Program) -> Self {
        let (column_count, row_count) = (program.columns.len(), program.rows.len());
        let widths = program.columns.iter().map(|it| it.declared_width().max(1) as f64);
        let mut scales: Vec<_> = widths.clone().map(f64::sqrt).collect();
        for entries in (0..row_count).map(|row| program.entries.get(row)) {
            scales
                .push(entries.iter().map(|it| it.1.abs() as f64 * scales[it.0 as usize]).fold(1.0, f64::max));
        }
        let scale = |column: usize, row: usize, it: f64| it * scales[column] / scales[column_count + row];
        let entries = (0..row_count)
            .flat_map(|row| program.entries.get(row).iter().map(move |it| (it.0 as usize, row, it.1)));
        let pairs = entries.flat_map(|(column, row, coefficient)| {
            let (variable, entry) = (column_count + row, scale(column, row, coefficient as f64));
            [(column, (variable as u32, entry)), (variable, (column as u32, entry))]
        });
        let mut costs = vec![0.0; column_count];
        program.entries.get(0).iter().for_each(|&(column, cost)| costs[column as usize] = cost as f64);
        for (column, (cost, width)) in costs.iter_mut().zip(widths).enumerate() {
            let noise = (1.0 + (column as f64 * 0.618_034).fract())
                * (1e-8 * cost.abs() + 0.01 / width / column_count as f64);
            *cost = scale(column, 0, *cost + noise.copysign(*cost));
        }
        Self { lines: CsrLists::group(scales.len(), pairs), scales, costs }
    }
}

impl Simplex {
    pub fn new(program: &Program) -> Self {
        let column_count = program.columns.len();
        let mut simplex = Self {
            column_count,
            unscaled_bounds: vec![[0.0; 2]; column_count],
            bounds: vec![[0.0; 2]; column_count],
            next_refresh: PIVOTS_PER_REFRESH,
            ..Self::default()
        };
        simplex.add_rows(program);
        simplex.bounds[column_count] = [f64::NEG_INFINITY, f64::INFINITY];
        simplex.reduced_costs[..column_count].copy_from_slice(&simplex.matrix.costs);
        simplex
    }

    /// Takes in the rows of the program that are new, as basic variables. No move may be pending.
    pub fn add_rows(&mut self, program: &Program) {
        self.matrix = Arc::new(Matrix::new(program));
        let (first, count) = (self.bounds.len(), self.matrix.scales.len());
        self.values.resize(count, 0.0);
        self.reduced_costs.resize(count, 0.0);
        self.slots.resize(count, NONE);
        self.weights.resize(count, 1.0);
        self.is_suspect.grow(count);
        (self.pivot_row, self.direction) = (SparseVector::new(count), SparseVector::new(count));
        self.residuals = SparseVector::new(count.min(MAX_TIGHT_ROWS + 1));
        for (variable, row) in (first..count).zip(&program.rows[first - self.column_count..]) {
            self.bounds.push(row.bounds.map(|bound| bound as f64 / self.matrix.scales[variable]));
            self.values[variable] = self.compute_activity(variable);
            self.check_bounds(variable);
        }
    }

    fn compute_activity(&self, row: usize) -> f64 {
        self.matrix.lines.get(row).iter().map(|&(column, entry)| entry * self.values[column as usize]).sum()
    }

    #[inline(always)]
    fn is_basic(&self, variable: usize) -> bool {
        (self.slots[variable] == NONE) != (variable < self.column_count)
    }

    /// How far a variable is above its bounds, or negated below them.
    #[inline(always)]
    fn find_excess(&self, variable: usize) -> f64 {
        let (value, [min, max]) = (self.values[variable], self.bounds[variable]);
        if value < min { value - min } else { (value - max).max(0.0) }
    }

    #[inline(always)]
    fn check_bounds(&mut self, variable: usize) {
        if self.find_excess(variable).abs() > TOLERANCE && !self.is_suspect.put(variable) {
            self.suspects.push(variable as u32);
        }
    }

    /// From a nonbasic variable to its other bound.
    #[inline(always)]
    fn find_span(&self, variable: usize) -> f64 {
        let (value, [min, max]) = (self.values[variable], self.bounds[variable]);
        if value - min < max - value { max - min } else { min - max }
    }

    /// Call it at most once for each column between runs.
    #[inline(always)]
    pub fn set_bounds(&mut self, column: usize, bounds: [f64; 2]) {
        if std::mem::replace(&mut self.unscaled_bounds[column], bounds) != bounds {
            self.bounds[column] = bounds.map(|bound| bound / self.matrix.scales[column]);
            if self.is_basic(column) { self.check_bounds(column) } else { self.move_to_cheaper_bound(column) }
        }
    }

    fn move_to_cheaper_bound(&mut self, variable: usize) {
        let distance =
            self.bounds[variable][usize::from(self.reduced_costs[variable] < 0.0)] - self.values[variable];
        if distance != 0.0 {
            self.add_move(variable, distance);
        }
    }

    /// Adds the change of a variable to the direction, for a column with that of its rows.
    #[inline(always)]
    fn add_move(&mut self, variable: usize, distance: f64) {
        self.direction.add(variable, distance);
        if variable >= self.column_count {
            return self.residuals.add(self.slots[variable] as usize, distance);
        }
        for &(row, entry) in self.matrix.lines.get(variable) {
            match self.slots[row as usize] {
                NONE => self.direction.add(row as usize, entry * distance),
                slot => self.residuals.add(slot as usize, -entry * distance),
            }
        }
        self.work += 4 * self.matrix.lines.get(variable).len();
    }

    /// Adds the changes of the basic columns that keep the tight rows at their values.
    #[inline(always)]
    fn complete_direction(&mut self) {
        let (size, count) = (self.basic_columns.len(), self.residuals.iter().len());
        self.work += size * count * 2;
        for (slot, &column) in self.basic_columns.iter().enumerate().take_while(|_| count > 0) {
            let factors = self.inverse.row(slot, size);
            let distance: f64 = self.residuals.iter().map(|(slot, residual)| factors[slot] * residual).sum();
            if distance.abs() > NEGLIGIBLE {
                self.direction.add(column as usize, distance);
                let rows = self.matrix.lines.get(column as usize);
                for &(row, entry) in rows.iter().filter(|it| self.slots[it.0 as usize] == NONE) {
                    self.direction.add(row as usize, entry * distance);
                }
                self.work += 4 * rows.len();
            }
        }
        self.residuals.clear();
    }

    #[inline(always)]
    fn follow_direction(&mut self, step: f64) {
        let mut direction = std::mem::take(&mut self.direction);
        for (variable, distance) in direction.iter() {
            self.values[variable] += step * distance;
            self.check_bounds(variable);
        }
        self.work += 6 * direction.iter().len();
        direction.clear();
        self.direction = direction;
    }

    /// Raises the objective until the rows hold, it passes `cutoff`, or they are found unable to hold. It
    /// gives up after about `allowance` of effort, and the next run goes on from there.
    pub fn run(&mut self, cutoff: f64, allowance: i64, meter: &mut Meter) -> Result<(), StopReason> {
        let deadline = meter.effort().saturating_add(allowance);
        (self.is_solved, self.infeasible) = (false, None);
        let mut remaining_pivots = 100 + 10 * self.values.len();
        with_tuned_instructions(
            #[inline(always)]
            || {
                loop {
                    self.complete_direction();
                    self.follow_direction(1.0);
                    meter.spend(40 + std::mem::take(&mut self.work))?;
                    if self.pivot_count >= self.next_refresh {
                        self.refresh();
                        continue;
                    } else if self.objective() > cutoff || meter.effort() > deadline || remaining_pivots == 0
                    {
                        return Ok(());
                    }
                    let Some(leaving) = self.select_leaving() else {
                        self.is_solved = true;
                        return Ok(());
                    };
                    let excess = self.find_excess(leaving);
                    self.compute_pivot_row(leaving);
                    let Some(entering) = self.select_entering(excess) else {
                        self.infeasible = Some((leaving, excess.signum()));
                        return Ok(());
                    };
                    if self.tight_rows.len() == MAX_TIGHT_ROWS && entering < self.column_count {
                        return Ok(());
                    }
                    self.pivot(leaving, entering, self.bounds[leaving][usize::from(excess > 0.0)]);
                    remaining_pivots -= 1;
                }
            },
        )
    }

    #[inline(always)]
    pub fn objective(&self) -> f64 {
        self.get_value(self.column_count)
    }

    #[inline(always)]
    pub fn get_value(&self, variable: usize) -> f64 {
        self.values[variable] * self.matrix.scales[variable]
    }

    /// The columns that are basic, which alone can lie between their bounds, with their values.
    pub fn list_basic_columns(&self) -> impl Iterator<Item = (usize, f64)> {
        self.basic_columns.iter().map(|&column| (column as usize, self.get_value(column as usize)))
    }

    #[inline(always)]
    fn select_leaving(&mut self) -> Option<usize> {
        let (mut suspects, mut worst) = (std::mem::take(&mut self.suspects), (0.0, None));
        self.work += 5 * suspects.len();
        suspects.retain(|&variable| {
            let (variable, excess) = (variable as usize, self.find_excess(variable as usize));
            let is_violated = excess.abs() > TOLERANCE && self.is_basic(variable);
            let score = excess * excess / f64::from(self.weights[variable]);
            worst = if is_violated && score > worst.0 { (score, Some(variable)) } else { worst };
            self.is_suspect.set(variable, is_violated);
            is_violated
        });
        self.suspects = suspects;
        worst.1
    }

    /// Expresses a sum of columns by the nonbasic variables.
    #[inline(always)]
    fn express(&mut self, terms: impl Iterator<Item = (u32, f64)>) {
        let size = self.tight_rows.len();
        self.pivot_row.clear();
        let is_dense = self.column_count <= MAX_DENSE_COLUMNS;
        self.pivot_row.list_first(if is_dense { self.column_count } else { 0 });
        self.row_factors.clear();
        self.row_factors.resize(size, 0.0);
        for (column, entry) in terms {
            self.pivot_row.add(column as usize, entry);
            if self.slots[column as usize] != NONE {
                add_multiple(
                    &mut self.row_factors,
                    entry,
                    self.inverse.row(self.slots[column as usize] as usize, size),
                );
                self.work += size / 2;
            }
        }
        for (factor, &row) in self.row_factors.iter_mut().zip(&self.tight_rows) {
            if factor.abs() <= NEGLIGIBLE {
                *factor = 0.0;
                continue;
            }
            let columns = self.matrix.lines.get(row as usize);
            if is_dense {
                self.pivot_row.add_listed(-*factor, columns);
            } else {
                columns
                    .iter()
                    .for_each(|&(column, entry)| self.pivot_row.add(column as usize, -*factor * entry));
            }
            self.pivot_row.add(row as usize, *factor);
            self.work += 8 + 3 * columns.len();
        }
        self.work += size + 8 * self.pivot_row.iter().len();
    }

    #[inline(always)]
    fn compute_pivot_row(&mut self, variable: usize) {
        let (matrix, own) = (self.matrix.clone(), [(variable as u32, 1.0)]);
        self.express(
            if variable < self.column_count { &own } else { matrix.lines.get(variable) }.iter().copied(),
        );
    }

    /// Flips variables to their other bounds, the cheapest way to remove the excess first, until one is enough.
    #[inline(always)]
    fn select_entering(&mut self, excess: f64) -> Option<usize> {
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.clear();
        for (variable, entry) in
            self.pivot_row.iter().filter(|it| self.bounds[it.0][0] != self.bounds[it.0][1])
        {
            if (entry * self.find_span(variable) * excess < 0.0)
                & (entry.abs() > TOLERANCE)
                & !self.is_basic(variable)
            {
                // Floats that are not negative are in the order of their bits. Ties go to the greater pivot.
                let ratio = (self.reduced_costs[variable].abs() + NEGLIGIBLE) / entry.abs();
                candidates.push(Reverse((ratio.to_bits(), variable as u32)));
            }
        }
        let (mut heap, mut flips, mut rest, mut entering) =
            (BinaryHeap::from(candidates), Vec::new(), excess.abs(), None);
        while let Some(Reverse((_, variable))) = heap.pop().filter(|_| entering.is_none()) {
            let (variable, span) = (variable as usize, self.find_span(variable as usize));
            rest -= (self.pivot_row.get(variable) * span).abs();
            if rest <= TOLERANCE { entering = Some(variable) } else { flips.push((variable, span)) }
        }
        self.candidates = heap.into_vec();
        flips
            .into_iter()
            .filter(|_| entering.is_some())
            .for_each(|(variable, span)| self.add_move(variable, span));
        entering
    }

    #[inline(always)]
    fn pivot(&mut self, leaving: usize, entering: usize, target: f64) {
        self.complete_direction();
        self.follow_direction(1.0);
        self.add_move(entering, 1.0);
        self.complete_direction();
        let entry = self.pivot_row.get(entering);
        self.pivot_count += 1;
        if (self.direction.get(leaving) - entry).abs() > 1e-4 * entry.abs() {
            self.direction.clear();
            return self.reset_basis();
        }
        let ratio = self.reduced_costs[entering] / entry;
        self.pivot_row.iter().for_each(|(variable, it)| self.reduced_costs[variable] -= ratio * it);
        self.reduced_costs[leaving] = ratio;
        let norm = self.row_factors.iter().map(|it| it * it).sum::<f64>()
            + f64::from(u8::from(leaving >= self.column_count));
        self.weights[entering] = 1e-4;
        for (variable, distance) in self.direction.iter() {
            self.weights[variable] =
                self.weights[variable].max((norm * (distance / entry).powi(2)).min(1e12) as f32);
        }
        self.exchange(leaving, entering, entry);
        self.follow_direction((target - self.values[leaving]) / entry);
        self.values[leaving] = target;
    }

    /// Updates the inverse and the slots, by the direction of the entering variable.
    #[inline(always)]
    fn exchange(&mut self, leaving: usize, entering: usize, entry: f64) {
        let size = self.basic_columns.len();
        let [leaving_slot, entering_slot] =
            [leaving, entering].map(|it| std::mem::replace(&mut self.slots[it], NONE) as usize);
        let (leaves_row, enters_column) = (leaving >= self.column_count, entering < self.column_count);
        self.inverse.reserve(size + 1);
        // The activity of a leaving row takes the slot of an entering row, or a new one.
        if leaves_row && enters_column {
            self.inverse.copy_column(None, size, size);
            self.row_factors.push(-1.0);
            self.tight_rows.push(leaving as u32);
            self.slots[leaving] = size as u32;
        } else if leaves_row {
            self.row_factors[entering_slot] -= 1.0;
            (self.tight_rows[entering_slot], self.slots[leaving]) = (leaving as u32, entering_slot as u32);
        }
        let width = self.row_factors.len();
        for (slot, &column) in self.basic_columns.iter().enumerate() {
            let distance = self.direction.get(column as usize);
            if distance != 0.0 {
                add_multiple(self.inverse.row_mut(slot, width), -distance / entry, &self.row_factors);
                self.work += width / 2;
            }
        }
        self.work += 4 * size;
        if enters_column {
            let slot = if leaves_row { size } else { leaving_slot };
            self.basic_columns.resize(width, 0);
            (self.basic_columns[slot], self.slots[entering]) = (entering as u32, slot as u32);
            self.inverse
                .row_mut(slot, width)
                .iter_mut()
                .zip(&self.row_factors)
                .for_each(|(it, factor)| *it = -factor / entry);
        } else if !leaves_row {
            self.inverse.copy_row(size - 1, leaving_slot, size);
            self.inverse.copy_column(Some(size - 1), entering_slot, size - 1);
            for (list, slot) in
                [(&mut self.basic_columns, leaving_slot), (&mut self.tight_rows, entering_slot)]
            {
                list.swap_remove(slot);
                list.get(slot).into_iter().for_each(|&moved| self.slots[moved as usize] = slot as u32);
            }
        }
    }

    /// Returns to the basis of all the rows, after the inverse has become inaccurate.
    #[cold]
    fn reset_basis(&mut self) {
        self.basic_columns
            .drain(..)
            .chain(self.tight_rows.drain(..))
            .for_each(|it| self.slots[it as usize] = NONE);
        self.weights.fill(1.0);
        self.next_refresh = 0;
    }

    #[inline(never)]
    fn refresh(&mut self) {
        let matrix = self.matrix.clone();
        self.next_refresh = self.pivot_count + PIVOTS_PER_REFRESH;
        self.express((0..).zip(matrix.costs.iter().copied()));
        for variable in 0..self.values.len() {
            self.reduced_costs[variable] = self.pivot_row.get(variable);
            if variable >= self.column_count {
                let activity = self.compute_activity(variable);
                match self.slots[variable] {
                    NONE => self.values[variable] = activity,
                    slot => self.residuals.add(slot as usize, self.values[variable] - activity),
                }
            }
            let is_misplaced = || {
                self.reduced_costs[variable] * self.find_span(variable) < -1e-9 || self.tight_rows.is_empty()
            };
            if self.is_basic(variable) {
                self.check_bounds(variable);
            } else if is_misplaced() {
                self.move_to_cheaper_bound(variable);
            }
        }
        self.work += 2 * matrix.lines.items().len() + 10 * self.values.len();
    }

    /// The rows, with their multipliers, whose sum shows how the last run ended. Row 0 is the objective.
    pub fn list_multipliers(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        let (own, sign) = self.infeasible.unwrap_or((self.column_count, 1.0));
        let tight = self.tight_rows.iter().map(|&row| {
            let row = row as usize;
            (row, -if self.infeasible.is_some() { self.pivot_row.get(row) } else { self.reduced_costs[row] })
        });
        tight.chain([(own, 1.0)]).filter_map(move |(variable, multiplier)| {
            Some((variable.checked_sub(self.column_count)?, sign * multiplier / self.matrix.scales[variable]))
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::super::Solver;
    use super::super::program::{Expression, Program};
    use crate::util::budget::Meter;
    use crate::util::ids::VarId;
    use crate::util::integers::Integers;

    /// A feasible point and an exact combination of the rows with the same value prove each other optimal.
    #[test]
    fn every_run_ends_with_a_certificate() {
        let (random, meter) = (&mut Xoshiro256PlusPlus::seed_from_u64(1), &mut Meter::default());
        let mut outcome_counts = [0, 0];
        for _ in 0..40 {
            let mut program = Program::default();
            (0..30).for_each(|var| _ = program.add_column(VarId(var), Integers::range(-2, 7)));
            for row in 0..25 {
                let entries = (0..if row == 0 { 30 } else { 5 })
                    .map(|_| (random.random_range(0..30), random.random_range(-9..=9)));
                let expression = Expression { entries: entries.collect(), constant: 0 };
                program.add_row(expression, [if row % 5 == 1 { 3 } else { i128::MIN }, 3]);
            }
            let mut solver = Solver::new(program);
            for _ in 0..60 {
                let bounds: Vec<_> =
                    (0..30).map(|_| [random.random_range(0..4), random.random_range(3..10)]).collect();
                bounds.iter().enumerate().for_each(|(column, &it)| solver.set_bounds(column, it));
                solver.run(10_000, i64::MAX, meter).unwrap();
                let combination = solver.combine_rows(10_000, meter).unwrap();
                let terms = solver.coefficients.iter().zip(&bounds);
                let slack = combination.limit
                    - terms.map(|(&it, ends)| it * (ends[usize::from(it < 0)] as i64 - 2)).sum::<i64>();
                outcome_counts[usize::from(solver.simplex.is_solved)] += 1;
                if !solver.simplex.is_solved {
                    assert!(slack < 0 && combination.objective_multiplier == 0);
                    continue;
                }
                let evaluate = |row| -> f64 {
                    solver
                        .program
                        .entries
                        .get(row)
                        .iter()
                        .map(|it| it.1 as f64 * solver.simplex.get_value(it.0 as usize))
                        .sum()
                };
                let is_within = |value: f64, [min, max]: [i64; 2]| {
                    (min as f64 - 1e-4..max as f64 + 1e-4).contains(&value)
                };
                assert!(
                    (0..30).all(|it| is_within(
                        solver.simplex.get_value(it) + 2.0,
                        bounds[it].map(|it| it as i64)
                    ))
                );
                assert!(
                    (1..solver.program.rows.len())
                        .all(|row| is_within(evaluate(row), solver.program.rows[row].bounds))
                );
                assert!(
                    (10_000.0 - slack as f64 / combination.objective_multiplier as f64 - evaluate(0)).abs()
                        < 0.1
                );
            }
        }
        assert!(outcome_counts.iter().all(|&count| count > 100), "{outcome_counts:?}");
    }
}
