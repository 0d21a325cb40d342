//! The relaxation under clause learning. The sum of the rows becomes a temporary row of the learner, which prunes
//! by it and explains that as for any other. Branching is by pseudo-costs (Bénichou et al.).

use super::linearize::{MAX_ENTRIES, linearize};
use super::{INTEGER_TOLERANCE, Solver};
use crate::ir::{Problem, Term};
use crate::learning::{Encoding, Learner};
use crate::store::ranges::CELLS_PER_RANGE;
use crate::store::{Atom, Literal};
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::VarId;

/// The effort for one node below the root, for each entry of the program.
const NODE_EFFORT_PER_ENTRY: i64 = 100;
/// Bounds that creep would otherwise fill one node with rows.
const MAX_ROUNDS: u32 = 4;
const ROOT_SLICE_EFFORT: i64 = 1 << 18;
/// After this much effort the search goes on without a solved root.
const MAX_ROOT_EFFORT: i64 = 1 << 31;

/// A column is `offset` plus `step` times the value index of `var`.
#[derive(Clone, Copy)]
struct Column {
    var: VarId,
    step: i64,
    offset: i64,
}

/// A decision whose effect on the bound is yet to be seen.
#[derive(Clone, Copy)]
struct Trial {
    column: usize,
    is_up: bool,
    distance: f64,
    objective: f64,
}

#[derive(Clone)]
pub struct LearningRelaxation {
    solver: Solver,
    columns: Vec<Column>,
    /// The objective less the first row.
    constant: i128,
    /// The least objective value that the root allows.
    pub root_bound: Option<i128>,
    root_effort: i64,
    has_branched: bool,
    /// By column and direction, and then for all columns: the total gain per unit, and its number of samples.
    pseudo_costs: Vec<[(f64, f64); 2]>,
    trial: Option<Trial>,
    /// The pivots, the level and the objective when the rows were last added up.
    combined_at: (usize, usize, f64),
    round_count: u32,
    terms: Vec<(i64, u32)>,
}

impl LearningRelaxation {
    /// Gives the encoding a variable for each column that it lacks.
    pub fn new(
        problem: &Problem,
        objective: &[Term],
        encoding: &mut Encoding,
        meter: &mut Meter,
    ) -> Result<Option<Self>, StopReason> {
        let (terms, constant) = problem.expand_objective(objective);
        let program =
            if problem.extent() <= 2 * MAX_ENTRIES { linearize(problem, &terms, true, meter)? } else { None };
        let Some(program) = program else { return Ok(None) };
        let mut literals = vec![None; program.columns.len()];
        program.indicators.iter().for_each(|&(literal, column)| literals[column as usize] = Some(literal));
        let bind = |(term, literal): (&Term, Option<Literal>)| {
            let (term, offset) = match literal {
                Some(literal) => encoding.express_literal(literal),
                None => encoding.remove_gaps(term),
            };
            // A column that is too wide is in no row, so its numbers do not matter.
            (!term.integers.has_gaps()).then_some(Column {
                var: term.var,
                step: term.coefficient as i64,
                offset: offset as i64,
            })
        };
        Ok(program.columns.iter().zip(literals).map(bind).collect::<Option<Vec<_>>>().map(|columns| Self {
            constant: constant + program.objective_offset,
            solver: Solver::new(program),
            pseudo_costs: vec![[(0.0, 0.0); 2]; columns.len() + 1],
            columns,
            root_bound: None,
            root_effort: 0,
            has_branched: false,
            trial: None,
            combined_at: (0, usize::MAX, 0.0),
            round_count: 0,
            terms: Vec::new(),
        }))
    }

    /// At a fixpoint, where no solution of interest is above `max_objective`. Returns whether to propagate and
    /// call again, because it has pruned or has not finished.
    pub fn prune(&mut self, learner: &mut Learner, max_objective: i128) -> Result<bool, StopReason> {
        let Self { solver, columns, .. } = self;
        self.has_branched |= learner.level() > 0;
        self.round_count = if self.combined_at.1 == learner.level() { self.round_count + 1 } else { 0 };
        if self.round_count > MAX_ROUNDS && learner.level() > 0 {
            return Ok(false);
        }
        for (index, &Column { var, step, offset }) in columns.iter().enumerate() {
            let [first, last] =
                <[_; 2]>::from(learner.bounds(var)).map(|it| offset as f64 + step as f64 * it as f64);
            solver.simplex.set_bounds(index, if step < 0 { [last, first] } else { [first, last] });
        }
        let (level, reach, start) =
            (learner.level(), i128::from(solver.program.rows[0].reach), learner.engine.effort());
        let (limit, meter) =
            ((max_objective - self.constant).clamp(-reach, reach) as i64, learner.engine.meter());
        let allowance = if level == 0 {
            ROOT_SLICE_EFFORT
        } else {
            NODE_EFFORT_PER_ENTRY * solver.program.entries.items().len() as i64
        };
        meter.add_effort(6 * columns.len());
        solver.run(limit, allowance, meter)?;
        let (objective, spent) = (solver.simplex.objective(), meter.effort() - start);
        self.root_effort += if level == 0 { spent } else { 0 };
        let is_unfinished = level == 0 && spent > allowance && self.root_effort < MAX_ROOT_EFFORT;
        if let Some(trial) = self.trial.take() {
            let gain = (objective.min(limit as f64) - trial.objective).max(0.0) / trial.distance;
            for column in [trial.column, columns.len()] {
                let sample = &mut self.pseudo_costs[column][usize::from(trial.is_up)];
                *sample = (sample.0 + gain, sample.1 + 1.0);
            }
        }
        let last = std::mem::replace(&mut self.combined_at, (solver.simplex.pivot_count, level, objective));
        let is_repeated =
            solver.simplex.is_solved && last.0 == self.combined_at.0 && last.1 < level && last.2 == objective;
        let Some(combination) = (!is_repeated).then(|| solver.combine_rows(limit, meter)).flatten() else {
            return Ok(is_unfinished);
        };
        meter.add_effort(8 * columns.len());
        let (mut bound, mut min_sum, mut max_width) = (combination.limit, 0, 0);
        self.terms.clear();
        for (&Column { var, step, offset }, &factor) in
            columns.iter().zip(&solver.coefficients).filter(|it| *it.1 != 0)
        {
            let ((min, max), coefficient) = (learner.bounds(var), factor * step);
            // A maximum is stored as its complement, which is one less than its negation.
            let is_max = coefficient < 0;
            bound -= factor * offset + if is_max { -coefficient } else { 0 };
            min_sum += coefficient.abs() * if is_max { !max } else { min } as i64;
            max_width = max_width.max(coefficient.abs() * (max - min) as i64);
            self.terms.push((coefficient.abs(), (CELLS_PER_RANGE * var.index()) as u32 + u32::from(is_max)));
        }
        let slack = bound - min_sum;
        if level == 0 && combination.objective_multiplier > 0 && (!is_unfinished || self.root_bound.is_some())
        {
            let min_objective =
                i128::from(limit) - i128::from(slack.div_euclid(combination.objective_multiplier));
            self.root_bound = self.root_bound.max(Some(self.constant + min_objective));
        }
        if slack < max_width {
            learner.add_temporary_row(&self.terms, bound);
        }
        let has_cuts = slack >= 0 && self.solver.add_cuts(learner.engine.meter());
        Ok(slack < max_width || is_unfinished || has_cuts)
    }

    /// Whether cuts are likely to raise the root's bound. Where a circuit is most of the program, they often close
    /// nearly all of the gap.
    pub fn expects_cuts(&self) -> bool {
        let arc_count: usize = self.solver.program.circuits.iter().map(|circuit| circuit.arcs.len()).sum();
        !self.has_branched && 4 * arc_count > 3 * self.columns.len()
    }

    pub fn record_conflict(&mut self) {
        (self.trial, self.combined_at.1) = (None, usize::MAX);
    }

    /// The value index of a column's variable in the relaxed solution.
    fn find_index(&self, column: usize, value: f64) -> f64 {
        (value - self.columns[column].offset as f64) / self.columns[column].step as f64
    }

    /// Makes the relaxed solution the target, rounded.
    pub fn write_target(&self, target: &mut [u64]) {
        for (index, column) in self.columns.iter().enumerate() {
            target[column.var.index()] =
                (self.find_index(index, self.solver.simplex.get_value(index)) + 0.5) as u64;
        }
    }

    /// A branch that rules out the relaxed solution: that of the best pseudo-costs, or in a dive the nearest.
    pub fn select_branch(&mut self, learner: &mut Learner, is_dive: bool) -> Option<Literal> {
        let (mut best, overall) = (None::<(f64, usize, f64)>, self.pseudo_costs[self.columns.len()]);
        for (column, value) in self.solver.simplex.list_basic_columns() {
            let (index, (min, max)) =
                (self.find_index(column, value), learner.bounds(self.columns[column].var));
            let fraction = index.fract();
            if fraction.min(1.0 - fraction) < INTEGER_TOLERANCE
                || !(min..max).contains(&(index as u64))
                || index < 0.0
            {
                continue;
            }
            let [down, up] = [0, 1].map(|side| {
                let ((total, count), mean) =
                    (self.pseudo_costs[column][side], (overall[side].0 + 1e-6) / (overall[side].1 + 1.0));
                (total + mean) / (count + 1.0)
            });
            let score =
                if is_dive { fraction / (max - min) as f64 } else { down * fraction * up * (1.0 - fraction) };
            best = best.filter(|it| it.0 >= score).or(Some((score, column, index)));
        }
        learner.engine.meter().add_effort(15 * self.solver.simplex.list_basic_columns().count());
        let (_, column, index) = best?;
        let is_up = is_dive || index.fract() > 0.3;
        let distance = if is_up { 1.0 - index.fract() } else { index.fract() };
        self.trial = Some(Trial { column, is_up, distance, objective: self.solver.simplex.objective() });
        let below = Literal { var: self.columns[column].var, atom: Atom::AtMost(index as u64) };
        Some(if is_up { !below } else { below })
    }
}
