//! Conflict-driven search: decide, propagate, learn, restart. It can be left after any conflict and resumed.

mod brancher;
mod cores;
mod proof;

use std::sync::Arc;

use self::brancher::Brancher;
pub use self::brancher::{Mode, NO_TARGET};
pub use self::cores::CoreSearch;
pub use self::proof::ProofSearch;
use super::lp::LearningRelaxation;
use super::{QueryContext, SharedClause};
use crate::engine::Assignment;
use crate::ir::{Kind, Primitive, Problem, Term};
use crate::learning::{Encoding, EncodingOptions, Learner, Lit, PropagationError};
use crate::store::{Atom, Literal};
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::VarId;

/// The learnt clauses that are kept at first. Each reduction keeps more.
const FIRST_CLAUSE_LIMIT: usize = 10_000;
/// The conflicts of the shortest run between two restarts.
const RESTART_UNIT: u64 = 50;
/// With advice, one run in this many follows its phases. At the start, and after they have led to a solution, every
/// other run does, for the second number of restarts.
const PHASES_PERIOD: u64 = 6;
const PHASES_CREDIT: u64 = 12;
const OBJECTIVE_LED_RESTARTS: u64 = 9;
/// Other threads get the learnt clauses within both of these.
const MAX_SHARED_LENGTH: usize = 8;
const MAX_SHARED_LBD: u32 = 3;
/// Learnt clauses never take more words than this: 256 MiB.
const MAX_CLAUSE_WORDS: usize = 1 << 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every variable is fixed.
    Solution,
    /// The root level is inconsistent.
    Exhausted,
    /// This assumption is false, given the others.
    Refuted(Lit),
    Paused,
}

/// What a search gets besides the encoding of its problem.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    Nothing,
    /// Variables that no constraint is on.
    SpareVars(usize),
    Relaxation,
}

/// The sum to minimise, and a variable whose index plus `offset` is at least that.
#[derive(Clone)]
pub struct Total {
    pub terms: Arc<[Term]>,
    pub var: VarId,
    pub offset: i128,
}

/// How well learning is doing, as sums over its conflicts.
#[derive(Clone, Copy, Default)]
pub struct Measures {
    pub conflict_count: u64,
    pub level_sum: u64,
    pub lbd_sum: u64,
}

#[derive(Clone)]
pub struct Cdcl {
    pub learner: Learner,
    pub brancher: Brancher,
    pub total: Option<Total>,
    pub relaxation: Option<Box<LearningRelaxation>>,
    /// Decided before all else, in this order.
    pub assumptions: Vec<Lit>,
    pub measures: Measures,
    /// Short clauses that others may use, if they are collected.
    pub exports: Option<Vec<SharedClause>>,
    /// The variables of the query's problem, and those that must be fixed in a solution.
    var_count: usize,
    decided_count: usize,
    pub restart_unit: u64,
    restart_count: u64,
    next_restart: u64,
    clause_limit: usize,
    /// Until this restart, every other run follows the phases.
    phases_end: u64,
    has_solution: bool,
    /// For tests, a solution that every learnt clause must allow.
    witness: Option<Assignment>,
}

/// The sequence 1, 1, 2, 1, 1, 2, 4, ... of Luby, Sinclair and Zuckerman, from index 1.
fn find_luby_term(mut index: u64) -> u64 {
    while !(index + 1).is_power_of_two() {
        index -= (1 << index.ilog2()) - 1;
    }
    index.div_ceil(2)
}

/// Roughly the most variables, values, rows or moves that encoding takes in at one step.
fn measure_largest_primitive(problem: &Problem) -> usize {
    let count_values = |&var: &VarId| if problem.domain(var).is_listed { problem.size(var) } else { 0 };
    let measure = |Primitive { scope, kind, .. }| match kind {
        Kind::Table(rows) => rows.count() / 16,
        Kind::Regular(automaton) => {
            automaton.moves.iter().map(|moves| moves.items().len()).sum::<usize>() / 2
        }
        _ => scope.len() + scope.iter().map(count_values).sum::<usize>() / 16,
    };
    problem.primitives().map(measure).max().unwrap_or(0)
}

impl Cdcl {
    /// A search at the root fixpoint with the query's assumptions, or `None` if that is a conflict.
    pub fn new(
        context: &QueryContext,
        objective: Option<&Arc<[Term]>>,
        extra: Extra,
    ) -> Result<Option<Self>, PropagationError> {
        let (pool, query, terms) = (context.pool.clone(), context.query.clone(), objective.cloned());
        let size = measure_largest_primitive(context.problem()).max(objective.map_or(0, |terms| terms.len()));
        let load = move |budget| Self::load(&QueryContext { pool, query, budget }, terms.as_ref(), extra);
        let Some(mut search) = context.pool.worker.run_with_budget(&context.budget, size, load)?? else {
            return Ok(None);
        };
        search.learner.engine.meter().rebind(&context.budget);
        // Propagators may call the user's code, so they run on this thread.
        if !search.learner.reach_fixpoint()? {
            return Ok(None);
        } else if let Some(solution) =
            context.query.strategy.stress.as_ref().and_then(|it| it.witness.as_ref())
        {
            search.witness = Some(search.clone().complete_witness(solution)?);
        }
        Ok(Some(search))
    }

    /// It polls the limits only between one primitive and the next.
    fn load(
        context: &QueryContext,
        objective: Option<&Arc<[Term]>>,
        extra: Extra,
    ) -> Result<Option<Self>, PropagationError> {
        let (problem, strategy, mut meter) =
            (context.problem(), &context.query.strategy, Meter::new(&context.budget));
        if problem.vars().any(|var| problem.size(var) == 0) {
            return Ok(None);
        }
        let options = EncodingOptions {
            keeps_propagators: strategy.stress.as_ref().is_some_and(|it| it.keeps_propagators),
        };
        let mut encoding = Encoding::new(
            problem,
            context.query.assumptions.iter().map(|it| it.literal),
            options,
            &mut meter,
        )?;
        let total = match objective {
            Some(terms) => encoding
                .add_objective(terms)
                .map(|(var, offset)| Some(Total { terms: terms.clone(), var, offset }))
                .ok_or(PropagationError::Overflow)?,
            None => None,
        };
        let relaxation = match objective.filter(|_| extra == Extra::Relaxation) {
            Some(terms) => Some(Box::new(
                LearningRelaxation::new(problem, terms, &mut encoding, &mut meter)?
                    .ok_or(PropagationError::Overflow)?,
            )),
            None => None,
        };
        let (decided_count, spare_count) =
            (encoding.var_count(), if let Extra::SpareVars(count) = extra { count } else { 0 });
        (0..spare_count).for_each(|_| _ = encoding.add_var(cores::SPARE_SIZE));
        let inputs = (problem.clone(), strategy.clone(), objective.cloned().unwrap_or_default());
        let brancher = context
            .run_in_background(move || Brancher::new(&inputs.0, decided_count, &inputs.1, &inputs.2))?;
        let network = context.run_in_background(encoding.take_network_builder(context.pool.level))?;
        let Some(learner) = Learner::new(encoding, network, meter)? else { return Ok(None) };
        let mut search = Self {
            learner,
            brancher,
            total,
            relaxation,
            assumptions: Vec::new(),
            measures: Measures::default(),
            exports: None,
            var_count: problem.var_count(),
            decided_count,
            restart_unit: if strategy.stress.is_some() { 1 } else { RESTART_UNIT },
            restart_count: 0,
            next_restart: 0,
            clause_limit: if strategy.stress.is_some() { 4 } else { FIRST_CLAUSE_LIMIT },
            witness: None,
            phases_end: PHASES_CREDIT,
            has_solution: false,
        };
        search.next_restart = search.restart_unit;
        Ok(Some(search))
    }

    /// Itself and a copy, which for a large problem takes longer to make than a limit may be overrun.
    pub fn duplicate(mut self, context: &QueryContext) -> Result<[Self; 2], StopReason> {
        // A job that outlives the query must not hold its budget.
        let meter = std::mem::take(self.learner.engine.meter());
        let size = self.learner.measure_size() / 2;
        let mut pair = context.pool.worker.run(&context.budget, size, move || [self.clone(), self])?;
        pair.iter_mut().for_each(|search| *search.learner.engine.meter() = meter.clone());
        Ok(pair)
    }

    /// Gives the encoding's own variables their values in a solution of the problem.
    fn complete_witness(mut self, solution: &[u64]) -> Result<Assignment, PropagationError> {
        let open: Vec<_> =
            (0..).map(VarId).zip(solution).filter(|it| self.learner.engine.slot(it.0).size() > 1).collect();
        self.assumptions = open
            .into_iter()
            .map(|(var, &index)| self.learner.intern(Literal { var, atom: Atom::Equal(index) }))
            .collect();
        assert_eq!(self.run(i64::MAX, u64::MAX)?, Outcome::Solution, "the encoding rules out a solution");
        Ok(self.learner.engine.assignment())
    }

    pub fn effort(&self) -> i64 {
        self.learner.engine.effort()
    }

    /// At a solution, the values of the problem's variables.
    pub fn read_solution(&self) -> Assignment {
        (0..self.var_count as u32).map(|var| self.learner.bounds(VarId(var)).0).collect()
    }

    /// At a solution, makes it the target, and returns it with its objective value.
    pub fn adopt_solution(&mut self) -> (i128, Assignment) {
        self.learner.engine.meter().statistics.solutions += 1;
        self.learner.engine.meter().add_effort(5 * self.decided_count);
        (self.has_solution, self.brancher.follows_objective) = (true, true);
        if self.brancher.mode != Mode::Activity {
            self.phases_end = self.restart_count + PHASES_CREDIT;
            self.next_restart = self.next_restart.max(self.learner.conflict_count + self.restart_unit);
        }
        self.brancher
            .target
            .iter_mut()
            .zip(0..)
            .for_each(|(target, var)| *target = self.learner.bounds(VarId(var)).0);
        let solution = self.read_solution();
        let terms = self.total.iter().flat_map(|total| total.terms.iter());
        (terms.map(|term| term.value(solution[term.var.index()])).sum(), solution)
    }

    /// Makes another search's solution the target.
    pub fn set_target(&mut self, solution: &[u64]) {
        (self.has_solution, self.brancher.follows_objective) = (true, true);
        self.brancher.target.fill(NO_TARGET);
        self.brancher.target[..solution.len()].copy_from_slice(solution);
        self.learner.engine.meter().add_effort(self.decided_count);
    }

    /// The literal that the objective is at most `value`.
    pub fn intern_bound(&mut self, value: i128) -> Lit {
        let Some(Total { var, offset, .. }) = self.total else { return Lit::FALSE };
        let end = (value - offset + 1).clamp(0, u64::MAX.into()) as u64;
        self.learner.intern(Literal { var, atom: Atom::below(end) })
    }

    /// The least objective value that the root level allows.
    pub fn find_lower_bound(&self) -> i128 {
        let (store, level) = (self.learner.engine.store(), self.learner.root_level());
        let find_min = |var| {
            store.ranges().min_before(self.learner.engine.slot(var), store.event_count_at(level) as u32)
        };
        let relaxed = self.relaxation.as_ref().and_then(|it| it.root_bound).unwrap_or(i128::MIN);
        self.total.as_ref().map_or(0, |total| relaxed.max(total.offset + i128::from(find_min(total.var))))
    }

    /// Returns whether it has to be called again, after propagating.
    fn run_relaxation(&mut self) -> Result<bool, PropagationError> {
        let (Some(relaxation), Some(total)) = (&mut self.relaxation, &self.total) else { return Ok(false) };
        let (store, slot) = (self.learner.engine.store(), self.learner.engine.slot(total.var));
        let max_objective = total.offset + i128::from(store.ranges().max_before(slot, 0));
        Ok(relaxation.prune(&mut self.learner, max_objective)?)
    }

    fn select_decision(&mut self) -> Option<Lit> {
        if let Some(relaxation) = &mut self.relaxation {
            // Runs take turns: a dive, pseudo-costs, activity, and pseudo-costs again.
            let cycle = self.restart_count % 4;
            let branch =
                (cycle != 2).then(|| relaxation.select_branch(&mut self.learner, cycle == 0)).flatten();
            if let Some(literal) = branch {
                return Some(self.learner.intern(literal));
            }
            relaxation.write_target(&mut self.brancher.target);
        }
        self.brancher.select(&mut self.learner)
    }

    pub fn return_to_root(&mut self) {
        self.learner.backjump(self.learner.root_level());
    }

    /// Returns to the root level and adds a clause there. Returns whether that is consistent so far.
    pub fn add_clause(&mut self, clause: &[Lit]) -> bool {
        self.return_to_root();
        self.witness.take_if(|witness| !allows(&self.learner, clause, witness));
        self.learner.add_clause(clause).is_ok()
    }

    /// Starts the restart sequence anew, as for a different problem.
    pub fn reset_restarts(&mut self) {
        (self.restart_count, self.next_restart) = (0, self.learner.conflict_count + self.restart_unit);
        self.brancher.forget_from(0);
    }

    /// Runs until the effort or the number of conflicts reaches its limit. After an error it cannot go on.
    pub fn run(&mut self, max_effort: i64, max_conflict_count: u64) -> Result<Outcome, PropagationError> {
        loop {
            match self.learner.propagate() {
                Ok(()) => {}
                Err(PropagationError::Conflict) => {
                    let level = self.learner.level() - self.learner.root_level();
                    let Some(lbd) = self.learner.learn()? else { return Ok(Outcome::Exhausted) };
                    self.record_conflict(level, lbd);
                    continue;
                }
                Err(error) => return Err(error),
            }
            if self.effort() >= max_effort || self.learner.conflict_count >= max_conflict_count {
                return Ok(Outcome::Paused);
            } else if self.learner.conflict_count >= self.next_restart {
                self.restart();
            }
            if self.relaxation.is_some() && self.run_relaxation()? {
                continue;
            }
            let decision = match self.assumptions.get(self.learner.level() - self.learner.root_level()) {
                Some(&lit) if self.learner.truth(lit) == Some(false) => return Ok(Outcome::Refuted(lit)),
                Some(&lit) if self.learner.truth(lit) == Some(true) => {
                    self.learner.skip_level();
                    continue;
                }
                Some(&lit) => Some(lit),
                None => self.select_decision(),
            };
            let Some(decision) = decision else { return Ok(Outcome::Solution) };
            self.learner.engine.meter().enter_nodes(1)?;
            self.brancher.forget_from(self.learner.level() + 1);
            self.learner.decide(decision);
        }
    }

    fn record_conflict(&mut self, level: usize, lbd: u32) {
        let Self { learner, measures, .. } = self;
        measures.conflict_count += 1;
        measures.level_sum += level as u64;
        measures.lbd_sum += u64::from(lbd);
        self.brancher.record_conflict(learner);
        self.relaxation.iter_mut().for_each(|relaxation| relaxation.record_conflict());
        self.brancher.forget_from(learner.level() + 1);
        if learner.root_level() > 0 {
            return;
        }
        if let Some(witness) = &self.witness {
            assert!(allows(learner, &learner.learnt, witness), "a learnt clause rules out a solution");
        }
        if let Some(exports) = &mut self.exports
            && learner.learnt.len() <= MAX_SHARED_LENGTH
            && lbd <= MAX_SHARED_LBD
        {
            let clause: SharedClause = learner.learnt.iter().map(|&lit| learner.literal(lit)).collect();
            exports.extend(clause.iter().all(|it| it.var.index() < self.decided_count).then_some(clause));
        }
    }

    fn restart(&mut self) {
        self.restart_count += 1;
        self.learner.engine.meter().statistics.restarts += 1;
        // The values that the objective prefers may be just those that have no solution.
        if self.restart_count == OBJECTIVE_LED_RESTARTS
            && self.total.is_some()
            && !self.has_solution
            && !self.brancher.is_strict()
        {
            self.return_to_root();
            self.learner.clear_phases();
            self.learner.clear_activity();
            self.brancher.follows_objective = false;
        }
        let (clause_count, word_count) = self.learner.measure_database();
        let reduces = self.learner.root_level() == 0
            && (clause_count > self.clause_limit || word_count > MAX_CLAUSE_WORDS);
        let brancher = &mut self.brancher;
        if !brancher.is_strict() {
            let period = if self.restart_count < self.phases_end { 2 } else { PHASES_PERIOD };
            brancher.mode = match self.restart_count % (2 * period) {
                _ if !brancher.has_phases() => Mode::Activity,
                0 => Mode::Phases,
                phase if phase == period => Mode::GuidedPhases,
                _ => Mode::Activity,
            };
        }
        let index = if brancher.has_phases() { self.restart_count / 4 + 1 } else { self.restart_count };
        self.next_restart = self.learner.conflict_count + self.restart_unit * find_luby_term(index);
        if reduces {
            self.return_to_root();
            self.learner.reduce(clause_count / 2);
            self.clause_limit += 1 + self.clause_limit.isqrt() * 5;
        } else if !brancher.is_strict() {
            self.learner.backjump(self.learner.root_level() + self.assumptions.len());
        }
        self.brancher.forget_from(self.learner.level() + 1);
    }
}

/// A literal on a spare variable is taken to hold.
fn allows(learner: &Learner, clause: &[Lit], solution: &[u64]) -> bool {
    let holds = |Literal { var, atom }| {
        learner.engine.network.problem.domain(var).size == cores::SPARE_SIZE
            || atom.holds_for(solution[var.index()])
    };
    clause.iter().any(|&lit| if lit.atom() == 0 { lit == Lit::TRUE } else { holds(learner.literal(lit)) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_luby_sequence_starts_as_published() {
        assert!((1..=15).map(super::find_luby_term).eq([1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8]));
    }
}
