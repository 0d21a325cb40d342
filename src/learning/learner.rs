//! An engine with clauses and linear rows: propagation to their common fixpoint, decisions, and learning.

use std::mem::take;
use std::sync::Arc;

use super::activity::Activity;
use super::analysis::Analysis;
use super::atoms::{Atoms, Lit};
use super::clauses::Clauses;
use super::encode::{EncodedRow, Encoding};
use super::explain::{Premises, estimate_explanation_cost};
use super::linear::{LinearSystem, Target};
use crate::compile::Network;
use crate::engine::{Engine, Halt};
use crate::store::history::Cause;
use crate::store::ranges::{CELLS_PER_RANGE, FIXED, HOLES};
use crate::store::{Atom, Literal};
use crate::util::bits::Ones;
use crate::util::budget::{Meter, StopReason};
use crate::util::ids::VarId;

/// Propagation that converges slowly would otherwise fill the memory with history: this is about 400 MiB.
const MAX_EVENTS: usize = 1 << 23;
const MIN_BACKGROUND_DROP_SIZE: usize = 1 << 15;

/// Premises, each with whether it held in time, and what they are to imply: `None` for a conflict.
pub type Implication = (Vec<(Literal, bool)>, Option<Literal>);

/// Why propagation did not reach a fixpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropagationError {
    /// Only [`Learner::learn`] or [`Learner::backjump`] may be called next.
    Conflict,
    Stopped(StopReason),
    /// The history has grown too long, so the learner is of no more use.
    Overflow,
}

impl From<StopReason> for PropagationError {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

impl From<Halt> for PropagationError {
    fn from(halt: Halt) -> Self {
        if let Halt::Stopped(reason) = halt { Self::Stopped(reason) } else { Self::Conflict }
    }
}

#[derive(Clone)]
pub struct Learner {
    pub engine: Engine,
    pub(super) atoms: Atoms,
    pub(super) clauses: Clauses,
    pub(super) linear: LinearSystem,
    pub(super) activity: Activity,
    analysis: Option<Box<Analysis>>,
    /// What holds at this level is taken for granted. Above 0, learnt clauses are only temporary.
    pub(super) root_level: usize,
    permanent_counts: PermanentCounts,
    /// The level of each temporary row. Those are the last rows.
    temporary_levels: Vec<usize>,
    /// By propagator, about how many steps it takes to explain a change.
    pub(super) explanation_costs: Arc<[u32]>,
    /// For each level, the length of the trail of literals when it was opened.
    literal_counts: Vec<usize>,
    /// By atom and by variable, the value that it last had.
    phases: Vec<bool>,
    last_values: Vec<u64>,
    pub conflict_count: u64,
    /// The latest learnt clause.
    pub learnt: Vec<Lit>,
}

/// The learnt clauses, the rows and the atoms that outlive a subproblem.
#[derive(Clone, Copy, Default)]
struct PermanentCounts {
    clause_count: usize,
    row_count: usize,
    atom_count: usize,
}

impl Drop for Learner {
    /// Freeing the watch lists of a large search takes longer than a limit may be overrun.
    fn drop(&mut self) {
        let network = self.engine.network.clone();
        let is_large = self.measure_size() >= MIN_BACKGROUND_DROP_SIZE;
        if let Some(budget) = self.engine.meter().budget().filter(|_| is_large).cloned() {
            let linear = std::mem::replace(&mut self.linear, LinearSystem::new(0));
            let ranges = take(self.engine.ranges_mut().0);
            budget.drop_in_background((
                take(&mut self.clauses),
                take(&mut self.atoms),
                linear,
                ranges,
                network,
            ));
        }
    }
}

impl Learner {
    /// `None` if the root is plainly inconsistent. It has yet to [reach the fixpoint](Self::reach_fixpoint).
    pub fn new(encoding: Encoding, network: Network, meter: Meter) -> Result<Option<Self>, PropagationError> {
        let Encoding { atoms, facts, clauses, rows, row_terms, .. } = encoding;
        let var_count = network.problem.var_count();
        let explanation_costs =
            (0..network.registry.entries.len()).map(|it| estimate_explanation_cost(&network, it)).collect();
        let mut engine = Engine::new(Arc::new(network));
        *engine.meter() = meter;
        let mut learner = Self {
            engine,
            atoms,
            clauses: Clauses::default(),
            linear: LinearSystem::new(var_count),
            activity: Activity::default(),
            analysis: None,
            root_level: 0,
            permanent_counts: PermanentCounts::default(),
            temporary_levels: Vec::new(),
            explanation_costs,
            literal_counts: Vec::new(),
            phases: Vec::new(),
            last_values: vec![u64::MAX; var_count],
            conflict_count: 0,
            learnt: Vec::new(),
        };
        learner.reserve_atoms();
        let load = || {
            learner.engine.start_learning(facts)?;
            for atom in 1..learner.atoms.len() {
                learner.engine.meter().poll_after(16)?;
                let slot = learner.engine.slot(learner.atoms.definitions[atom].var);
                learner.atoms.initialize(atom, learner.engine.store().ranges(), slot);
            }
            for clause in clauses.split_inclusive(|&lit| lit == Lit::TRUE) {
                learner.engine.meter().spend(30 + 10 * clause.len())?;
                learner.add_clause(&clause[..clause.len() - 1])?;
            }
            learner.linear.dispatch(learner.engine.store().ranges());
            for EncodedRow { terms, bound, guard } in rows {
                learner.engine.meter().spend(60 + 40 * terms.len())?;
                learner.add_row(&row_terms[terms], bound, guard);
            }
            Ok(())
        };
        match { load }() {
            Err(PropagationError::Conflict) => Ok(None),
            outcome => outcome.map(|()| Some(learner)),
        }
    }

    /// A number that grows as the time to copy or free it does.
    pub fn measure_size(&self) -> usize {
        self.atoms.len()
            + self.engine.network.problem.extent()
            + self.engine.store().ranges().cells().len() / 16
    }

    fn reserve_atoms(&mut self) {
        self.clauses.reserve_atoms(self.atoms.len());
        self.activity.reserve_atoms(self.atoms.len());
        self.phases.resize(self.atoms.len(), false);
    }

    #[inline(always)]
    pub fn level(&self) -> usize {
        self.literal_counts.len()
    }

    pub fn root_level(&self) -> usize {
        self.root_level
    }

    #[inline(always)]
    pub fn truth(&self, lit: Lit) -> Option<bool> {
        let sign = self.atoms.values.sign(lit);
        (sign != 0).then_some(sign > 0)
    }

    pub fn literal(&self, lit: Lit) -> Literal {
        self.atoms.literal(lit)
    }

    #[inline(always)]
    pub fn bounds(&self, var: VarId) -> (u64, u64) {
        let cells = &self.engine.store().ranges().cells()[CELLS_PER_RANGE * var.index()..][..2];
        (cells[0], !cells[1])
    }

    pub fn intern(&mut self, literal: Literal) -> Lit {
        let (slot, ranges, known_count) =
            (self.engine.slot(literal.var), self.engine.store().ranges(), self.atoms.len());
        self.atoms.channel(ranges);
        let lit = self.atoms.intern(literal, ranges.declared_size(slot));
        if self.atoms.len() > known_count {
            self.atoms.initialize(lit.atom(), ranges, slot);
            self.reserve_atoms();
        }
        lit
    }

    #[inline(always)]
    fn assign(&mut self, lit: Lit, cause: Cause) {
        let (ranges, slots) = self.engine.ranges_mut();
        self.atoms.assign(lit, cause, ranges, slots);
    }

    /// Adds a clause at the root level, without propagating. Above level 0, it must be a unit.
    pub fn add_clause(&mut self, clause: &[Lit]) -> Result<(), PropagationError> {
        if clause.iter().any(|&lit| self.truth(lit) == Some(true)) {
            return Ok(());
        }
        self.learnt.clear();
        self.learnt.extend(clause.iter().filter(|&&lit| self.atoms.values.sign(lit) == 0));
        match self.learnt[..] {
            [] => return Err(PropagationError::Conflict),
            [unit] => self.assign(unit, Cause::new(Cause::DECISION, unit.0, 0)),
            _ => _ = self.clauses.add_permanent(&self.learnt),
        }
        Ok(())
    }

    /// Adds `Σ coefficient × cell ≤ bound` at a fixpoint of the root level, without propagating.
    pub fn add_row(&mut self, terms: &[(i64, u32)], mut bound: i64, guard: Lit) {
        let ranges = self.engine.store().ranges();
        let read = |cell: u32| ranges.cells()[cell as usize] as i64;
        let is_open = |&&(_, cell): &&(i64, u32)| read(cell) < !read(cell ^ 1);
        if self.atoms.values.sign(guard) < 0
            || terms.iter().map(|&(it, cell)| it * !read(cell ^ 1)).sum::<i64>() <= bound
        {
            return;
        }
        bound -= terms.iter().filter(|term| !is_open(term)).map(|&(it, cell)| it * read(cell)).sum::<i64>();
        let row = self.linear.add(terms.iter().filter(is_open).copied(), bound, guard, ranges);
        if self.atoms.values.sign(guard) == 0 {
            self.clauses.watch_guard(guard, row);
        }
    }

    /// At a fixpoint, adds a row as for [`add_row`](Self::add_row), to be propagated once. It stays, as a reason,
    /// until this level is closed. No other row may be added afterwards.
    pub fn add_temporary_row(&mut self, terms: &[(i64, u32)], bound: i64) {
        while self.temporary_levels.pop_if(|level| *level == 0 && self.literal_counts.is_empty()).is_some() {
            self.linear.pop_unwatched();
        }
        let (ranges, slots) = (self.engine.store().ranges(), &self.engine.network.layout.slots);
        let find_width = |cell: u32| ranges.declared_size(slots[cell as usize / CELLS_PER_RANGE]) as i64 - 1;
        self.linear.add_unwatched(terms, bound, ranges, find_width);
        self.temporary_levels.push(self.level());
        self.engine.meter().add_effort(30 * terms.len());
    }

    pub fn propagate(&mut self) -> Result<(), PropagationError> {
        self.engine.begin_fixpoint();
        loop {
            let (ranges, slots) = self.engine.ranges_mut();
            let first_event = self.linear.dispatched_count;
            self.atoms.channel(ranges);
            let (mut work, mut conflict) = self.clauses.propagate(&mut self.atoms, ranges, slots);
            let event_count = ranges.trail().len();
            if conflict.is_none() {
                while let Some(row) = self.clauses.enabled_rows.pop() {
                    self.linear.enqueue(row);
                }
                work += self.linear.dispatch(ranges);
                conflict =
                    self.linear.step(Target { atoms: &mut self.atoms, ranges, slots }, &mut work).err();
            }
            let has_new_events = ranges.trail().len() > event_count;
            if let Some(cause) = conflict {
                (ranges.history.cause, ranges.history.failure) = (cause, None);
            }
            self.engine.meter().spend(10 + 3 * work + 25 * (event_count - first_event))?;
            if conflict.is_some() {
                return Err(PropagationError::Conflict);
            } else if !self.engine.step(has_new_events)? && !has_new_events {
                self.forget_root_events();
                return Ok(());
            } else if event_count > MAX_EVENTS {
                return Err(PropagationError::Overflow);
            }
        }
    }

    /// Propagates, and returns whether that ends without a conflict.
    pub fn reach_fixpoint(&mut self) -> Result<bool, PropagationError> {
        match self.propagate() {
            Err(PropagationError::Conflict) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    fn forget_root_events(&mut self) {
        if self.level() == 0 {
            self.engine.forget_events();
            self.atoms.forget_events();
            (self.clauses.propagated_count, self.linear.dispatched_count) = (0, 0);
        }
    }

    fn open_level(&mut self) {
        self.engine.push();
        self.literal_counts.push(self.atoms.values.trail.len());
    }

    /// Opens a level in which an open literal is true, without propagating.
    pub fn decide(&mut self, lit: Lit) {
        self.open_level();
        self.assign(lit, Cause::new(Cause::DECISION, lit.0, 0));
    }

    /// Opens a level with no decision.
    pub fn skip_level(&mut self) {
        self.open_level();
    }

    pub fn backjump(&mut self, level: usize) {
        let Some(&literal_count) = self.literal_counts.get(level) else { return };
        let (ranges, event_count) = (self.engine.store().ranges(), self.engine.store().event_count_at(level));
        self.linear.undo(ranges, event_count);
        while self.temporary_levels.pop_if(|it| *it > level).is_some() {
            self.linear.pop_unwatched();
        }
        for (event, record) in
            ranges.trail()[event_count..].iter().zip(&ranges.history.records[event_count..])
        {
            match ranges.describe(event.cell) {
                (var, FIXED) => self.last_values[var] = record.new - 1,
                (var, side) if self.engine.network.layout.ranges[var].1 == 2 => {
                    self.last_values[var] = 1 - side as u64
                }
                _ => {}
            }
        }
        self.atoms.undo(literal_count, event_count, |lit| {
            self.phases[lit.atom()] = !lit.is_negative();
            self.activity.insert(lit.atom());
        });
        self.clauses.propagated_count = self.atoms.values.trail.len();
        self.clauses.enabled_rows.clear();
        self.literal_counts.truncate(level);
        self.engine.pop_to(level);
    }

    /// After a conflict, learns a clause, backjumps and makes its first literal true, without propagating. Returns
    /// its LBD, or `None` if the root level is inconsistent.
    pub fn learn(&mut self) -> Result<Option<u32>, PropagationError> {
        self.conflict_count += 1;
        self.engine.meter().statistics.failures += 1;
        if self.level() == self.root_level {
            return Ok(None);
        }
        let mut analysis = self.analysis.take().unwrap_or_default();
        let (lbd, mut learnt) = (analysis.analyze(self)?, take(&mut self.learnt));
        learnt.clear();
        let mut deepest = (0, 0);
        for index in 0..analysis.nogood.len() {
            let (literal, event) = analysis.nogood[index];
            let lit = !self.intern(literal);
            if analysis.is_first_bump(lit.atom()) {
                self.activity.bump(lit.atom());
            }
            deepest = if index > 0 { deepest.max((event, index)) } else { deepest };
            learnt.push(lit);
        }
        self.engine.meter().add_effort(200 + 20 * analysis.work);
        (self.analysis, self.learnt) = (Some(analysis), learnt);
        self.activity.decay();
        let Some(&asserted) = self.learnt.first() else { return Ok(None) };
        let mut cause = Cause::new(Cause::DECISION, asserted.0, 0);
        if self.learnt.len() == 1 {
            self.backjump(self.root_level);
        } else {
            self.learnt.swap(1, deepest.1);
            self.backjump(self.engine.store().ranges().history.records[deepest.0 as usize].level as usize);
            cause = match self.learnt.len() {
                2 if self.root_level == 0 => self.clauses.add_permanent(&self.learnt),
                _ => self.clauses.add_learnt(&self.learnt, lbd, self.conflict_count as u32),
            };
        }
        self.assign(asserted, cause);
        Ok(Some(lbd))
    }

    pub(super) fn touch_clause(&mut self, clause: u32) {
        if let Some(lbd) = self.clauses.touch(clause, self.conflict_count as u32) {
            let records = &self.engine.store().ranges().history.records;
            let find_level =
                |lit: &Lit| records.get(self.atoms.values.events[lit.atom()] as usize).map(|it| it.level);
            let levels = self
                .clauses
                .literals(clause)
                .iter()
                .filter_map(find_level)
                .fold(0u128, |all, level| all | 1 << (level % 128));
            self.clauses.set_lbd(clause, lbd.min(levels.count_ones()));
        }
    }

    /// The decisions above the root level that make a literal true.
    pub fn find_decisions(&mut self, lit: Lit) -> Result<Vec<Lit>, StopReason> {
        let mut analysis = self.analysis.take().unwrap_or_default();
        let decisions = analysis.find_decisions(self, lit);
        self.engine.meter().add_effort(20 * analysis.work);
        self.analysis = Some(analysis);
        decisions
    }

    /// The open atom of highest activity, with the value that it last had.
    #[inline]
    pub fn select_active(&mut self) -> Option<Lit> {
        loop {
            let atom = self.activity.peek()?;
            let lit = Lit::of_atom(atom, self.phases[atom]);
            if self.truth(lit).is_none() {
                return Some(lit);
            }
            self.engine.meter().add_effort(30);
            self.activity.pop();
        }
    }

    /// The index that a variable had when it was last fixed.
    pub fn find_last_value(&self, var: VarId) -> Option<u64> {
        Some(self.last_values[var.index()]).filter(|&index| index != u64::MAX)
    }

    pub fn clear_phases(&mut self) {
        self.phases.fill(false);
        self.last_values.fill(u64::MAX);
    }

    pub fn clear_activity(&mut self) {
        self.activity.clear();
    }

    /// The number of learnt clauses, and the words that they take.
    pub fn measure_database(&self) -> (usize, usize) {
        (self.clauses.learnt_count(), self.clauses.learnt_size())
    }

    /// Keeps about `kept_count` learnt clauses. The learner must be at level 0.
    pub fn reduce(&mut self, kept_count: usize) {
        self.engine.meter().add_effort(8 * self.clauses.learnt_size());
        let is_satisfied = |clause: &[Lit]| clause.iter().any(|&lit| self.atoms.values.sign(lit) > 0);
        self.clauses.reduce(kept_count, self.conflict_count as u32, is_satisfied);
    }

    /// From level 0, takes `fixings` for granted until [`leave_subproblem`](Self::leave_subproblem). Returns whether
    /// they are consistent.
    pub fn enter_subproblem(&mut self, fixings: &[Literal]) -> Result<bool, PropagationError> {
        self.open_level();
        self.root_level = 1;
        self.permanent_counts = PermanentCounts {
            clause_count: self.clauses.learnt_count(),
            row_count: self.linear.rows.len(),
            atom_count: self.atoms.len(),
        };
        let (ranges, slots) = self.engine.ranges_mut();
        ranges.history.cause = Cause::new(Cause::DECISION, 0, 0);
        Ok(fixings.iter().all(|it| ranges.apply(slots[it.var.index()], it.atom).is_ok())
            && self.reach_fixpoint()?)
    }

    /// Discards its clauses, rows, atoms and activities. Atoms that were kept would slow every later change of a bound.
    pub fn leave_subproblem(&mut self) {
        let PermanentCounts { clause_count, row_count, atom_count } = self.permanent_counts;
        self.linear.truncate(row_count);
        self.backjump(0);
        self.root_level = 0;
        self.clauses.keep_only(clause_count, &[]);
        self.activity.clear();
        self.atoms.truncate(atom_count);
        self.clauses.propagated_count = self.atoms.values.trail.len();
        self.reserve_atoms();
    }

    /// For each event from `first_event` on, and then for a conflict.
    pub fn list_implications(&self, first_event: usize, has_conflict: bool) -> Vec<Implication> {
        let ranges = self.engine.store().ranges();
        let to_literals = |event: u32, need: u64| {
            let cell = ranges.trail()[event as usize].cell;
            let (var, side) = ranges.describe(cell);
            let removals = Ones(if side == HOLES { need } else { 0 })
                .map(move |bit| Atom::NotEqual(64 * ranges.hole_word(cell) + bit as u64));
            removals
                .chain((side != HOLES).then(|| Self::to_atom(side, need)))
                .map(move |atom| Literal { var: VarId(var as u32), atom })
        };
        let describe = |premises: Premises, time: usize| {
            let literals = premises.list.into_iter().flat_map(|it| {
                let is_timely = (it.event as usize) < time;
                let narrow = move |literal: Literal| {
                    if it.removal < 64 {
                        Literal { atom: Atom::NotEqual(it.removal.into()), ..literal }
                    } else {
                        literal
                    }
                };
                to_literals(it.event, it.need).map(move |literal| (narrow(literal), is_timely))
            });
            literals.collect()
        };
        let mut implications = Vec::new();
        for event in first_event..ranges.trail().len() {
            let (old, record) = (ranges.trail()[event].old, ranges.history.records[event]);
            let needs: Vec<u64> = match ranges.describe(ranges.trail()[event].cell).1 {
                _ if record.cause.source == Cause::DECISION => continue,
                HOLES => Ones(record.new & !old).map(|bit| 1 << bit).collect(),
                FIXED => vec![record.new],
                _ => vec![old + 1, record.new],
            };
            for need in needs {
                let mut premises = Premises::default();
                self.explain(event as u32, need, &mut premises, |_| false);
                implications.push((describe(premises, event), to_literals(event as u32, need).next()));
            }
        }
        if has_conflict {
            let mut premises = Premises::default();
            self.explain_conflict(&mut premises);
            implications.push((describe(premises, usize::MAX), None));
        }
        implications
    }
}
