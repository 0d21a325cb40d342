//! How the members of a portfolio share the effort. It follows what they are measured to achieve.

use crate::search::{Exchange, Measures, QueryContext, SearchMethod};

/// A problem of less extent always starts with backtracking, which may answer before learning could be set up.
const MIN_LEARNING_FIRST_EXTENT: f64 = 1000.0;
/// The least effort that backtracking gets before learning starts, where it goes first: about 10 ms.
const MIN_BACKTRACKING_EFFORT: f64 = 8e6;
/// The bounds of [`Weights::advantage`].
const MIN_ADVANTAGE: f64 = -5.0;
const MAX_ADVANTAGE: f64 = 4.0;
/// Backtracking is left to finish if that is estimated to take at most this many times the effort so far. Early
/// estimates are far too high.
const MAX_REMAINING_FACTOR: f64 = 500.0;
/// Closing the whole gap from below counts as this many improved solutions.
const BOUND_GAIN: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Backtracking,
    /// Complete search by clause learning. Those after the first differ in their settings.
    Proof(u32),
    Lns(u32),
    Cores,
    /// Complete search by clause learning with the linear relaxation.
    Relaxation,
}

impl Role {
    /// Until there is a solution, all the effort goes into finding one.
    pub fn is_ready(self, has_solution: bool) -> bool {
        has_solution || matches!(self, Self::Backtracking | Self::Proof(_) | Self::Relaxation)
    }
}

pub struct Record {
    pub role: Role,
    /// See [`Worker::estimate_promise`](crate::search::Worker::estimate_promise).
    pub promise: f64,
    /// Its recent results, as a sum that decays with its own effort.
    gains: f64,
}

impl Record {
    pub fn new(role: Role) -> Self {
        Self { role, promise: 1.0, gains: 0.0 }
    }
}

pub struct Weights {
    has_objective: bool,
    /// Whether there is a solution that is to be improved.
    has_incumbent: bool,
    /// For tests, every member starts at once.
    pub is_stressed: bool,
    extent: f64,
    prefers_learning: bool,
    /// The failures and the effort of backtracking.
    failures: (f64, f64),
    /// The binary logarithm of how much faster backtracking is expected to be than learning.
    advantage: f64,
    is_backtracking_near_end: bool,
    total_effort: f64,
    /// The effort since the incumbent improved.
    idle_effort: f64,
}

impl Weights {
    pub fn new(context: &QueryContext, has_objective: bool) -> Self {
        let prefers_learning = context.pool.prefers_learning;
        Self {
            has_objective,
            has_incumbent: false,
            is_stressed: context.query.strategy.stress.is_some(),
            extent: context.problem().extent() as f64,
            prefers_learning,
            failures: (0.0, 0.0),
            advantage: if prefers_learning { -4.0 } else { 1.0 },
            is_backtracking_near_end: false,
            total_effort: 0.0,
            idle_effort: 0.0,
        }
    }

    pub fn list_roles(&self, context: &QueryContext, thread_count: usize) -> Vec<Role> {
        let (strategy, mut roles) = (&context.query.strategy, Vec::new());
        roles.extend((strategy.method != Some(SearchMethod::ClauseLearning)).then_some(Role::Backtracking));
        if strategy.method != Some(SearchMethod::Backtracking) {
            let is_free = strategy.prescribed().is_empty();
            let lns_count = if self.has_objective && is_free { thread_count.div_ceil(2) } else { 0 };
            // Until there is a solution, these alone have to keep every thread busy.
            let proof_count = if is_free { thread_count } else { 1 };
            roles
                .extend((0..proof_count as u32).map(Role::Proof).chain((0..lns_count as u32).map(Role::Lns)));
            roles.extend([Role::Cores, Role::Relaxation].into_iter().filter(|_| lns_count > 0));
        }
        roles
    }

    /// The clock at which a member starts, so that building it stays a small part of the effort.
    pub fn find_delay(&self, role: Role) -> f64 {
        let build_effort = 100_000.0 + 500.0 * self.extent;
        let learns_first = self.prefers_learning && self.extent >= MIN_LEARNING_FIRST_EXTENT;
        let initial_effort = MIN_BACKTRACKING_EFFORT / if self.prefers_learning { 8.0 } else { 1.0 };
        let learning_start = if learns_first { 0.0 } else { initial_effort + 3.0 * build_effort };
        match role {
            _ if self.is_stressed => 0.0,
            Role::Backtracking if learns_first => 10.0 * build_effort,
            Role::Backtracking => 0.0,
            Role::Proof(_) => learning_start,
            Role::Lns(_) => learning_start + 0.5 * build_effort,
            Role::Cores => learning_start + 4.0 * build_effort,
            Role::Relaxation => learning_start + 6.0 * build_effort,
        }
    }

    pub fn observe_backtracking(&mut self, failure_count: u64, effort: i64, remaining_effort: f64) {
        self.failures = (self.failures.0 + failure_count as f64, self.failures.1 + effort as f64);
        self.is_backtracking_near_end = remaining_effort < MAX_REMAINING_FACTOR * self.total_effort;
    }

    /// A clause that skips decisions stands for several failures of a search that would have repeated them.
    pub fn observe_learning(
        &mut self,
        Measures { conflict_count, level_sum, lbd_sum }: Measures,
        effort: i64,
    ) {
        if (conflict_count >= 100 || effort > 20_000_000) && self.failures.0 > 0.0 {
            let conflict_count = conflict_count.max(1) as f64;
            let speedup = (self.failures.0 / self.failures.1) / (conflict_count / effort as f64);
            let skipped_levels = level_sum.saturating_sub(lbd_sum) as f64 / conflict_count;
            self.advantage = (speedup.log2() - skipped_levels / 2.0).clamp(MIN_ADVANTAGE, MAX_ADVANTAGE);
        }
    }

    pub fn observe_turn(&mut self, record: &mut Record, effort: i64, before: &Exchange, after: &Exchange) {
        let gap = before.best_value().map(|best| (best - before.lower_bound) as f64);
        let has_improved = before.best.is_some() && after.best_value() < before.best_value();
        let closed = gap.map_or(0.0, |gap| after.lower_bound.saturating_sub(before.lower_bound) as f64 / gap);
        self.has_incumbent = after.best.is_some();
        self.idle_effort = if has_improved { 0.0 } else { self.idle_effort + effort as f64 };
        self.total_effort += effort as f64;
        // A member forgets over a fixed share of all the effort so far.
        let decay = (-effort as f64 / (1e6 + 0.05 * self.total_effort)).exp();
        record.gains =
            decay * record.gains + f64::from(u8::from(has_improved)) + BOUND_GAIN * closed.min(1.0);
    }

    pub fn find_weight(&self, record: &Record) -> f64 {
        let advantage = if self.is_backtracking_near_end && !self.prefers_learning {
            MAX_ADVANTAGE + 1.0
        } else if self.has_incumbent {
            // However fast backtracking is, it seldom improves a solution as neighbourhoods do.
            self.advantage.min(0.0)
        } else {
            self.advantage
        };
        let learning = (-advantage).exp2().min(1.0);
        let base = match record.role {
            Role::Backtracking => advantage.exp2().min(1.0),
            Role::Proof(1..) if self.has_incumbent => learning * 0.3,
            Role::Proof(_) | Role::Relaxation => learning * record.promise,
            Role::Lns(_) => learning * (1.0 - 0.6 * self.idle_effort / self.total_effort.max(1.0)),
            Role::Cores => learning * 0.2,
        };
        base * (1.0 + 2.0 * record.gains.min(2.0))
    }
}
