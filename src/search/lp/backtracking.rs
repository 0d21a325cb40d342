//! The relaxation of the sums under backtracking. It leads the search where it closes much of the gap at the root.

use std::sync::Arc;

use super::linearize::{MAX_ENTRIES, linearize};
use super::{INTEGER_TOLERANCE, Solver};
use crate::engine::{Engine, Halt};
use crate::ir::{Problem, Term};
use crate::propagator::Context;
use crate::propagators::linear::keep_at_most;
use crate::search::Objective;
use crate::search::dfs::Branch;
use crate::search::throttle::PropagationThrottle;
use crate::store::{Atom, Slot};
use crate::util::ids::VarId;

/// A larger program is left to clause learning.
const MAX_CELLS: usize = 1 << 20;
/// Where the relaxation closes this much of the gap at the root, the problem is linear at heart.
const SHARE_TO_LEAD: f64 = 0.25;
/// It has to close more once it has led, since the solution that it is measured against is then a good one.
const SHARE_TO_GO_ON: f64 = 0.7;
/// Until that is known, a run may take one part in this of the effort so far.
const TRIAL_SHARE: i64 = 16;

#[derive(Clone)]
pub struct Relaxation {
    objective: Arc<Objective>,
    /// Built at the first turn, which a short search never reaches.
    solver: Option<Pruner>,
    /// Whether it runs at every node and chooses the branches; `None` until the root has been solved.
    leads: Option<bool>,
    /// Otherwise it runs as often as it can pay for.
    throttle: PropagationThrottle,
    /// The engine's effort when the tree began.
    began_at: i64,
}

#[derive(Clone)]
struct Pruner {
    solver: Solver,
    context: Context,
    /// The inequality that the rows add up to.
    terms: Vec<Term>,
}

/// The rows times the columns of the objective and the sums, at most; `None` if they are too many.
fn count_cells(objective: &[Term], problem: &Problem) -> Option<usize> {
    let sums = problem.primitives().filter(|it| it.as_linear().is_some());
    let (rows, terms) =
        sums.fold((1, objective.len()), |(rows, terms), sum| (rows + 1, terms + sum.scope.len()));
    Some(usize::saturating_mul(rows, terms.min(problem.var_count())))
        .filter(|&cells| cells <= MAX_CELLS && terms <= MAX_ENTRIES)
}

impl Relaxation {
    pub fn new(objective: &Arc<Objective>, engine: &Engine) -> Option<Box<Self>> {
        let cost = 500 + 2 * count_cells(&objective.terms, &engine.network.problem)? as i64;
        let throttle = PropagationThrottle::new(engine, cost);
        let (objective, began_at) = (objective.clone(), engine.effort());
        Some(Box::new(Self { objective, solver: None, leads: None, throttle, began_at }))
    }

    #[inline(always)]
    pub fn leads(&self) -> bool {
        self.leads == Some(true)
    }

    #[inline(always)]
    pub fn is_due(&self, engine: &Engine) -> bool {
        self.leads() || self.throttle.is_due(engine)
    }

    /// The effort since the tree began.
    pub fn measure_effort(&self, engine: &Engine) -> i64 {
        engine.effort() - self.began_at
    }

    fn allowance(&self, engine: &Engine) -> i64 {
        if self.leads() { i64::MAX } else { self.measure_effort(engine) / TRIAL_SHARE }
    }

    /// Removes values that cannot lead below `bound`, and propagates.
    pub fn prune(&mut self, bound: Option<i128>, engine: &mut Engine, node: u64) -> Result<(), Halt> {
        if self.solver.is_none() {
            let network = engine.network.clone();
            self.solver =
                linearize(&network.problem, &self.objective.terms, false, engine.meter())?.map(|program| {
                    Pruner {
                        context: Context::new(
                            program.columns.iter().map(|term| network.layout.slot(term.var)),
                        ),
                        terms: program.columns.clone(),
                        solver: Solver::new(program),
                    }
                });
        }
        let (allowance, leads) = (self.allowance(engine), self.leads());
        let Some(solver) = &mut self.solver else {
            self.throttle = PropagationThrottle::new(engine, 0);
            return Ok(());
        };
        let mut prune = |engine: &mut Engine| solver.prune(bound, allowance, engine);
        if leads { prune(engine) } else { self.throttle.run(engine, node, prune) }
    }

    /// [`prune`](Self::prune) after a restart, which is where it shows whether it should lead.
    pub fn prune_root(&mut self, bound: Option<i128>, engine: &mut Engine) -> Result<(), Halt> {
        let (allowance, least) = (self.allowance(engine), self.objective.min_value(engine) as f64);
        let Some(solver) = self.solver.as_mut().filter(|_| self.leads != Some(false)) else { return Ok(()) };
        solver.prune(bound, allowance, engine)?;
        let solver = &solver.solver;
        let gap = bound.map_or(solver.program.rows[0].reach as f64, |bound| bound as f64) - least;
        let share = if self.leads.is_none() { SHARE_TO_LEAD } else { SHARE_TO_GO_ON };
        let is_telling = solver.simplex.objective() - least > share * gap;
        if is_telling || (solver.simplex.is_solved && bound.is_some()) {
            self.leads = Some(is_telling);
        }
        Ok(())
    }

    /// A branch that rules out the relaxed solution, on a variable that is `eligible`, or else one on `selected`
    /// that agrees with it.
    pub fn suggest_branch(
        &self,
        engine: &Engine,
        selected: VarId,
        eligible: impl Fn(Slot) -> bool,
    ) -> Option<Branch> {
        let Pruner { solver: Solver { program, simplex, .. }, context, .. } = self.solver.as_ref()?;
        let store = engine.store();
        let split = |(column, value): (usize, f64)| {
            let (integers, slot) = (&program.columns[column].integers, context.slots[column]);
            let cut = integers.count_below(value.ceil() as i128);
            let divides = (store.min(slot) + 1..=store.max(slot)).contains(&cut) && eligible(slot);
            let [below, above] = divides.then(|| [cut - 1, cut].map(|index| integers.value(index) as f64))?;
            let share = (value - below) / (above - below);
            let atom = if share < 0.5 { Atom::AtMost(cut - 1) } else { Atom::AtLeast(cut) };
            Some((share.min(1.0 - share), Branch::new(slot, atom))).filter(|it| it.0 > INTEGER_TOLERANCE)
        };
        let most_fractional =
            simplex.list_basic_columns().filter_map(split).max_by(|a, b| a.0.total_cmp(&b.0));
        most_fractional.map(|(_, branch)| branch).or_else(|| {
            let column = context.slots.iter().position(|slot| slot.var() == selected)?;
            let index =
                program.columns[column].integers.index_of(simplex.get_value(column).round() as i128)?;
            let slot = context.slots[column];
            store.contains(slot, index).then(|| Branch::new(slot, Atom::Equal(index)))
        })
    }
}

impl Pruner {
    fn prune(&mut self, bound: Option<i128>, allowance: i64, engine: &mut Engine) -> Result<(), Halt> {
        let (solver, store) = (&mut self.solver, engine.store());
        for (column, &slot) in self.context.slots.iter().enumerate() {
            solver.set_bounds(column, [store.min(slot), store.max(slot)]);
        }
        let max_objective = bound.map_or(solver.program.rows[0].reach, |bound| bound as i64 - 1);
        solver.run(max_objective, allowance, engine.meter())?;
        engine.meter().add_effort(14 * self.terms.len());
        let Some(combination) = solver.combine_rows(max_objective, engine.meter()) else { return Ok(()) };
        self.terms.iter_mut().zip(&solver.coefficients).for_each(|(term, &it)| term.coefficient = it.into());
        keep_at_most(&self.terms, &mut engine.view(&self.context), combination.limit.into())?;
        if engine.has_changes() { engine.propagate() } else { Ok(()) }
    }
}
