//! The decisions of a learning search: the most active atom, else the user's phases, else a fixed order.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::ir::{Problem, Term};
use crate::learning::{Learner, Lit};
use crate::search::branching::select_entry;
use crate::search::{Strategy, VariableOrder};
use crate::store::{Atom, Literal};
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

/// In place of a value index.
pub const NO_TARGET: u64 = u64::MAX;
/// A variable that is decided this many times in a row is bisected, since refuting it by values would be slow.
const MAX_REPEATS: u32 = 16;
const MAX_ASSIGNED_SIZE: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Activity,
    /// The user's phases come first, with their own value orders.
    Phases,
    /// The user's phases come first, with the values of the target.
    GuidedPhases,
}

/// How many variables of the phases, and of the fixed order, are known to be fixed.
type Cursors = [u32; 2];

#[derive(Clone)]
pub struct Brancher {
    pub mode: Mode,
    /// Whether to head for the target where no order says otherwise.
    pub is_guided: bool,
    /// Whether values lean the way that the objective prefers.
    pub follows_objective: bool,
    /// By variable, its value in a solution to stay close to.
    pub target: Vec<u64>,
    pub random: Xoshiro256PlusPlus,
    strategy: Arc<Strategy>,
    order: Arc<[VarId]>,
    prefers_max: Arc<[bool]>,
    /// By variable, the learnt clauses that it has been in, if a phase needs that.
    conflict_counts: Vec<f32>,
    /// By level.
    cursors: Vec<Cursors>,
    last_decided: (VarId, u32),
}

impl Brancher {
    /// The first `decided_count` variables of the learner must be fixed in a solution. Those of `problem` come first.
    pub fn new(
        problem: &Problem,
        decided_count: usize,
        strategy: &Arc<Strategy>,
        objective: &[Term],
    ) -> Self {
        let (mut tiers, mut prefers_max, mut target) =
            (vec![4u8; decided_count], vec![false; decided_count], vec![NO_TARGET; decided_count]);
        tiers[..problem.var_count()].fill(1);
        problem.derived.iter().for_each(|derived| tiers[derived.var.index()] = 3);
        if let [total] = objective {
            tiers[total.var.index()] = 2;
        }
        strategy.first.iter().for_each(|var| tiers[var.index()] = 0);
        let mut order: Vec<_> = (0..decided_count as u32).map(VarId).collect();
        order.compact_sort_by_key(|var| tiers[var.index()]);
        for term in problem.expand_objective(objective).0.iter().chain(objective) {
            prefers_max[term.var.index()] = term.coefficient < 0;
        }
        if let Some(weights) = &strategy.weights {
            problem
                .vars()
                .for_each(|var| target[var.index()] = weights.draw_index(problem, var, strategy.seed));
        }
        strategy.preferred.iter().for_each(|&(var, index)| target[var.index()] = index);
        let is_weighted = strategy.in_order.iter().any(|it| it.variable_order == VariableOrder::Weighted);
        Self {
            mode: Mode::Phases,
            is_guided: true,
            follows_objective: true,
            target,
            random: Xoshiro256PlusPlus::seed_from_u64(strategy.seed),
            strategy: strategy.clone(),
            order: order.into(),
            prefers_max: prefers_max.into(),
            conflict_counts: vec![1.0; if is_weighted { problem.var_count() } else { 0 }],
            cursors: Vec::new(),
            last_decided: (VarId(0), 0),
        }
    }

    /// Makes its choices differ from those of other searches with other numbers.
    pub fn diversify(&mut self, number: u32) {
        self.random = Xoshiro256PlusPlus::seed_from_u64(self.strategy.seed.wrapping_add(number.into()));
        if number % 2 == 1 {
            (self.strategy, self.mode) = (
                Arc::new(Strategy { in_order: Vec::new(), ..Strategy::clone(&self.strategy) }),
                Mode::Activity,
            );
        }
        let mut order = self.order.to_vec();
        order.chunks_mut(64).for_each(|chunk| chunk.shuffle(&mut self.random));
        self.order = order.into();
    }

    pub fn has_phases(&self) -> bool {
        !self.strategy.in_order.is_empty()
    }

    /// Whether it has to follow the phases at all times.
    pub fn is_strict(&self) -> bool {
        self.has_phases() && !self.strategy.is_advice
    }

    pub fn record_conflict(&mut self, learner: &Learner) {
        // A random target is no guide to a solution, so phase saving takes over where it has failed.
        for &lit in learner.learnt.iter().take(if self.strategy.weights.is_some() { usize::MAX } else { 0 }) {
            self.target.get_mut(learner.literal(lit).var.index()).into_iter().for_each(|it| *it = NO_TARGET);
        }
        for &lit in learner.learnt.iter().take(if self.conflict_counts.is_empty() { 0 } else { usize::MAX }) {
            self.conflict_counts
                .get_mut(learner.literal(lit).var.index())
                .into_iter()
                .for_each(|count| *count += 1.0);
        }
    }

    /// Forgets what was known of the levels from `level` up.
    pub fn forget_from(&mut self, level: usize) {
        self.cursors.truncate(level);
    }

    /// `None` at a solution.
    #[inline]
    pub fn select(&mut self, learner: &mut Learner) -> Option<Lit> {
        self.cursors.resize(
            learner.level() + 1,
            self.cursors.get(learner.level()).or(self.cursors.last()).copied().unwrap_or_default(),
        );
        let is_active_first = self.mode == Mode::Activity;
        if is_active_first && let Some(lit) = self.select_active(learner) {
            return Some(lit);
        }
        let (cursors, counts) = (self.cursors.last_mut()?, &self.conflict_counts);
        if let Some(entry) =
            select_entry(&mut learner.engine, &self.strategy.in_order, &mut cursors[0], |slot| {
                counts[slot.var().index()]
            })
        {
            let (engine, slot) = (&learner.engine, learner.engine.slot(entry.var));
            let is_guided = self.mode != Mode::Phases
                && self.is_guided
                && engine.store().contains(slot, self.target[entry.var.index()]);
            let prescribed = entry
                .value_order
                .select(&engine.network.problem, engine.store(), slot, &mut self.random)
                .filter(|_| !is_guided);
            let atom = prescribed.unwrap_or_else(|| self.select_value(learner, entry.var, false));
            return Some(self.intern(learner, entry.var, atom));
        } else if !is_active_first && let Some(lit) = self.select_active(learner) {
            return Some(lit);
        }
        let cursor = &mut self.cursors.last_mut()?[1];
        let skipped_count = self.order[*cursor as usize..]
            .iter()
            .take_while(|&&var| learner.bounds(var).0 == learner.bounds(var).1)
            .count();
        *cursor += skipped_count as u32;
        learner.engine.meter().add_effort(2 * skipped_count);
        let var = *self.order.get(*cursor as usize)?;
        let atom = self.select_value(learner, var, true);
        Some(self.intern(learner, var, atom))
    }

    #[inline]
    fn select_active(&mut self, learner: &mut Learner) -> Option<Lit> {
        let lit = learner.select_active()?;
        let Literal { var, atom } = learner.literal(lit);
        let target = self.target.get(var.index()).filter(|&&it| self.is_guided && it != NO_TARGET);
        Some(if target.is_none_or(|&index| atom.holds_for(index)) { lit } else { !lit })
    }

    fn select_value(&self, learner: &Learner, var: VarId, uses_last_value: bool) -> Atom {
        let ((min, max), slot) = (learner.bounds(var), learner.engine.slot(var));
        let target = Some(self.target[var.index()]).filter(|&it| self.is_guided && it != NO_TARGET);
        let last = (uses_last_value && self.is_guided).then(|| learner.find_last_value(var)).flatten();
        match target.or(last) {
            Some(index) if max - min < MAX_ASSIGNED_SIZE && learner.engine.store().contains(slot, index) => {
                Atom::Equal(index)
            }
            Some(index) if (min..max).contains(&index) => Atom::AtMost(index),
            Some(index) if index == max || (index > max && !self.is_strict()) => Atom::AtLeast(max),
            _ if self.follows_objective && self.prefers_max[var.index()] => Atom::AtLeast(max),
            _ => Atom::AtMost(min),
        }
    }

    /// Widens a branch on one end of a wide domain to half of it, once such branches keep failing.
    fn intern(&mut self, learner: &mut Learner, var: VarId, mut atom: Atom) -> Lit {
        let (min, max) = learner.bounds(var);
        if max - min >= MAX_ASSIGNED_SIZE {
            self.last_decided = (var, if self.last_decided.0 == var { self.last_decided.1 + 1 } else { 0 });
            atom = match atom {
                _ if self.last_decided.1 < MAX_REPEATS => atom,
                Atom::AtMost(index) if index == min => Atom::AtMost(min.midpoint(max)),
                Atom::AtLeast(index) if index == max => !Atom::AtMost(min.midpoint(max)),
                _ => atom,
            };
        }
        learner.engine.meter().add_effort(40);
        learner.intern(Literal { var, atom })
    }
}
