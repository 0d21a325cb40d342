//! Adaptive large neighbourhood search (after Shaw, and Ropke and Pisinger): fixes most variables as they are in a
//! good solution, and searches the rest briefly by clause learning.
//!
//! An *arm* is a group of variables and a way to free some. Its size grows while its neighbourhoods are exhausted
//! and shrinks while they are not, and its share of the turns follows its gains for its effort. At a local
//! optimum, a few random moves perturb the current solution, as in iterated local search.

mod neighbourhood;
mod structure;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use self::neighbourhood::{Chooser, Neighbourhood};
pub use self::structure::Structure;
use super::cdcl::{Cdcl, Mode, Outcome};
use super::exchange::{Exchange, Worker};
use crate::engine::Assignment;
use crate::ir::{Operand, Problem};
use crate::learning::{Lit, PropagationError};
use crate::store::ranges::CELLS_PER_RANGE;
use crate::store::{Atom, Literal};
use crate::util::ids::VarId;
use crate::util::sorting::CompactSort;

const FIRST_FREED_COUNT: f64 = 20.0;
const MAX_RESTART_UNIT: u64 = 20;
const REWARD_DECAY: f64 = 0.9;
/// After this many turns without a gain, some turns look for another solution of the same value.
const MIN_PLATEAU_STALENESS: u64 = 10;
const MIN_PERTURBATION_STALENESS: u64 = 100;
/// The conflicts of one turn. They increase by as many again while the incumbent does not improve.
const FIRST_CONFLICT_LIMIT: u64 = 40;
const IDLE_TURNS_PER_INCREASE: u64 = 500;

#[derive(Clone, Copy)]
struct Arm {
    group: usize,
    neighbourhood: Neighbourhood,
    /// The share of the group that it frees.
    size: f64,
    turn_count: f64,
    /// Decaying sums of its gains, each relative to the recent ones, and of its effort.
    reward: f64,
    effort: f64,
    success_count: f64,
}

/// A neighbourhood that is being searched.
struct Turn {
    arm: usize,
    start_effort: i64,
    start_value: i128,
    conflict_limit: u64,
}

pub struct Lns {
    search: Cdcl,
    problem: Arc<Problem>,
    structure: Arc<Structure>,
    arms: Vec<Arm>,
    /// The solution that neighbourhoods are around. It may be worse than the incumbent.
    current: (i128, Arc<Assignment>),
    /// The incumbent's value when it last became the current solution.
    adopted_value: i128,
    turn: Option<Turn>,
    /// The turns since the incumbent improved.
    idle_count: u64,
    /// The turns since the current solution improved.
    stale_count: u64,
    /// The turns that are left of a perturbation, which takes any solution that differs from the current one.
    perturbation_count: u32,
    mean_gain: f64,
}

impl Lns {
    /// The root of `search` must allow every solution. `None` if there are too few variables.
    pub fn new(
        mut search: Cdcl,
        problem: Arc<Problem>,
        structure: Arc<Structure>,
        seed: u64,
    ) -> Option<Self> {
        use Neighbourhood::*;
        search.brancher.random = SeedableRng::seed_from_u64(seed);
        search.restart_unit = search.restart_unit.min(MAX_RESTART_UNIT);
        let mut arms = Vec::new();
        for (index, group) in structure.groups.iter().enumerate() {
            let max_size = group.vars.iter().map(|&var| problem.size(var)).max().unwrap_or(0);
            let is_applicable = |neighbourhood: &Neighbourhood| match neighbourhood {
                Costly => structure.costs.len() > 1,
                SameValue => max_size > 2 && max_size < group.vars.len() && !group.keeps_order,
                Window => max_size > 4,
                Paths => max_size.abs_diff(group.vars.len()) <= 2 && !group.keeps_order,
                _ => true,
            };
            let size = (FIRST_FREED_COUNT / group.vars.len() as f64).clamp(0.05, 0.5);
            let to_arm = |neighbourhood| Arm {
                group: index,
                neighbourhood,
                size,
                turn_count: 0.0,
                reward: 0.0,
                effort: 0.0,
                success_count: 0.0,
            };
            arms.extend(
                [Random, Segments, Graph, Costly, SameValue, Window, Paths]
                    .into_iter()
                    .filter(is_applicable)
                    .map(to_arm),
            );
        }
        let current = (i128::MAX, Arc::default());
        (!arms.is_empty()).then_some(Self {
            search,
            problem,
            structure,
            arms,
            current,
            adopted_value: i128::MAX,
            turn: None,
            idle_count: 0,
            stale_count: 0,
            perturbation_count: 0,
            mean_gain: 0.0,
        })
    }

    fn choose_arm(&mut self) -> usize {
        if let Some(untried) = self.arms.iter().position(|arm| arm.turn_count == 0.0) {
            return untried;
        }
        let mean = |read: fn(&Arm) -> f64| self.arms.iter().map(read).sum::<f64>() / self.arms.len() as f64;
        let (mean_reward, mean_successes) = (mean(|arm| arm.reward), mean(|arm| arm.success_count));
        // Once no arm has recent gains, those that ever had some are still the likeliest.
        let find_prior =
            |arm: &Arm| 0.1 * mean_reward + 0.02 * (arm.success_count / (mean_successes + 1.0) + 0.1);
        let weights: Vec<_> =
            self.arms.iter().map(|arm| (arm.reward + find_prior(arm)) / arm.effort.max(1.0)).collect();
        let mut point = self.search.brancher.random.random::<f64>() * weights.iter().sum::<f64>();
        weights
            .iter()
            .position(|weight| {
                point -= weight;
                point <= 0.0
            })
            .unwrap_or(0)
    }

    /// Enters a neighbourhood. Returns whether it is consistent so far.
    fn begin_turn(&mut self) -> Result<bool, PropagationError> {
        let (arm, start_effort) = (self.choose_arm(), self.search.effort());
        let Self { search, problem, structure, current, .. } = self;
        let (Arm { group, neighbourhood, size, .. }, solution) = (self.arms[arm], &**current.1);
        let (group, random) = (&structure.groups[group], &mut search.brancher.random);
        let missing_count = ((size * group.vars.len() as f64 + random.random::<f64>()) as usize).max(2);
        let freed = FixedBitSet::with_capacity(solution.len());
        let mut chooser = Chooser {
            problem,
            structure,
            vars: &group.vars,
            solution,
            random,
            freed,
            missing_count,
            work: 0,
        };
        chooser.choose(neighbourhood);
        let Chooser { freed, work, random, .. } = chooser;

        let accepts_ties = self.perturbation_count > 0
            || (self.stale_count > MIN_PLATEAU_STALENESS && random.random_bool(0.4));
        let to_fixing = |&var: &VarId| Literal { var, atom: Atom::Equal(solution[var.index()]) };
        let mut fixings: Vec<_> = if group.keeps_order {
            let holds = |&(guard, vars): &(Literal, [VarId; 2])| {
                guard.atom.holds_for(solution[guard.var.index()])
                    && vars.iter().all(|var| !freed[var.index()])
            };
            structure.precedences.iter().filter(|it| holds(it)).map(|it| it.0).collect()
        } else {
            group.vars.iter().filter(|var| !freed[var.index()]).map(to_fixing).collect()
        };
        let limit = if self.perturbation_count > 0 {
            current.0.saturating_add(1 << 100)
        } else {
            current.0 - i128::from(!accepts_ties)
        };
        let is_guided = !accepts_ties && random.random_bool(0.5);
        let mode = if random.random_bool(0.75) { Mode::Activity } else { Mode::GuidedPhases };
        (search.brancher.is_guided, search.brancher.mode) = (is_guided, mode);
        search.learner.engine.meter().add_effort(work + 5 * fixings.len());
        let orders = if group.keeps_order {
            list_orders(problem, structure, solution, &freed, &mut fixings)
        } else {
            Vec::new()
        };
        search.reset_restarts();
        let bound = search.intern_bound(limit);
        let conflict_limit = search.learner.conflict_count
            + FIRST_CONFLICT_LIMIT * (1 + self.idle_count / IDLE_TURNS_PER_INCREASE);
        self.turn = Some(Turn { arm, start_effort, start_value: current.0, conflict_limit });
        if !search.learner.enter_subproblem(&fixings)? {
            return Ok(false);
        }
        orders.iter().for_each(|(terms, bound)| search.learner.add_row(terms, *bound, Lit::TRUE));
        if !search.add_clause(&[bound]) || !search.learner.reach_fixpoint()? {
            return Ok(false);
        }
        let open: Vec<_> = group
            .vars
            .iter()
            .filter(|var| accepts_ties && freed[var.index()] && !search.learner.engine.is_fixed(**var))
            .collect();
        let change =
            open.choose(&mut search.brancher.random).map(|var| !search.learner.intern(to_fixing(var)));
        Ok(if accepts_ties { change.is_some_and(|lit| search.add_clause(&[lit])) } else { true })
    }

    fn end_turn(&mut self, is_exhausted: bool) {
        let Some(Turn { arm, start_effort, start_value, .. }) = self.turn.take() else { return };
        self.search.learner.leave_subproblem();
        let (arm, gain) = (&mut self.arms[arm], (start_value - self.current.0).max(0) as f64);
        let rate = 1.0 + (1.0 / (arm.turn_count + 2.0).sqrt()).max(0.05);
        let odds = arm.size / (1.0 - arm.size) * if is_exhausted { rate } else { 1.0 / rate };
        (arm.size, arm.turn_count) = ((odds / (1.0 + odds)).clamp(1e-4, 0.98), arm.turn_count + 1.0);
        if gain > 0.0 {
            self.mean_gain += (gain - self.mean_gain) * if self.mean_gain == 0.0 { 1.0 } else { 0.2 };
        }
        arm.reward = REWARD_DECAY * arm.reward + if gain > 0.0 { 0.5 + gain / self.mean_gain } else { 0.0 };
        arm.effort += ((self.search.effort() - start_effort) as f64 - arm.effort) / arm.turn_count.min(10.0);
        arm.success_count += f64::from(u8::from(gain > 0.0));
        (self.idle_count, self.stale_count) =
            (self.idle_count + 1, if gain > 0.0 { 0 } else { self.stale_count + 1 });
    }
}

/// Rows that keep the tasks that are not freed in their order on each resource. Adds their presences to `fixings`.
fn list_orders(
    problem: &Problem,
    structure: &Structure,
    solution: &[u64],
    freed: &FixedBitSet,
    fixings: &mut Vec<Literal>,
) -> Vec<([(i64, u32); 2], i64)> {
    let mut rows = Vec::new();
    for (index, tasks) in &structure.resources {
        let find_var =
            |operand: Operand| operand.position.map(|it| problem.primitive(*index).scope[it as usize]);
        let read = |operand: Operand| operand.value(find_var(operand).map_or(0, |var| solution[var.index()]));
        let mut kept = Vec::new();
        for (task, var) in tasks
            .iter()
            .filter_map(|task| Some((task, find_var(task.start).filter(|var| !freed[var.index()])?)))
        {
            let is_present = read(task.presence) > 0;
            fixings.extend(
                find_var(task.presence)
                    .filter(|_| is_present)
                    .map(|var| Literal { var, atom: Atom::Equal(solution[var.index()]) }),
            );
            let duration = problem.operand_bounds(problem.primitive(*index).scope, task.duration).0.max(1);
            let occupies = is_present && read(task.demand) > 0 && read(task.duration) > 0;
            kept.extend(occupies.then(|| {
                (read(task.start), read(task.start) + read(task.duration), var, task.start.offset, duration)
            }));
        }
        kept.compact_sort_by_key(|task| task.1);
        for &(start, _, var, offset, _) in &kept {
            // Whatever ends before another predecessor starts is ordered through that one.
            let mut latest_start = i128::MIN;
            for &(other_start, end, other, other_offset, duration) in
                kept[..kept.partition_point(|it| it.1 <= start)].iter().rev()
            {
                if end <= latest_start {
                    break;
                }
                latest_start = latest_start.max(other_start);
                let cells = [CELLS_PER_RANGE * other.index(), CELLS_PER_RANGE * var.index() + 1]
                    .map(|cell| (1, cell as u32));
                let is_narrow = [var, other].iter().all(|&it| problem.domain(it).size < 1 << 58);
                rows.extend(
                    i64::try_from(offset - other_offset - duration - 1)
                        .ok()
                        .filter(|it| is_narrow && other != var && it.abs() < 1 << 60)
                        .map(|bound| (cells, bound)),
                );
            }
        }
    }
    rows
}

impl Worker for Lns {
    fn search(&mut self) -> &mut Cdcl {
        &mut self.search
    }

    fn run(&mut self, exchange: &mut Exchange, max_effort: i64) -> Result<(), PropagationError> {
        exchange.clauses.clear();
        let Some(best) = exchange.best.clone() else { return Ok(()) };
        if best.0 < self.adopted_value {
            self.turn.iter_mut().for_each(|turn| turn.start_value = best.0);
            self.search.set_target(&best.1);
            (self.adopted_value, self.current, self.idle_count) = (best.0, best.clone(), 0);
            (self.stale_count, self.perturbation_count) = (0, 0);
            self.end_turn(false);
        }
        while self.search.effort() < max_effort {
            let Some(turn) = &self.turn else {
                if self.stale_count > MIN_PERTURBATION_STALENESS + self.idle_count / 16 {
                    let random = &mut self.search.brancher.random;
                    (self.perturbation_count, self.stale_count) = (1 << random.random_range(0..3), 0);
                    if random.random_bool(0.2) {
                        self.search.set_target(&best.1);
                        self.current = best.clone();
                    }
                }
                if !self.begin_turn()? {
                    self.end_turn(true);
                }
                continue;
            };
            let conflict_limit = turn.conflict_limit;
            match self.search.run(max_effort, conflict_limit)? {
                Outcome::Solution => {
                    let (value, solution) = self.search.adopt_solution();
                    let gain = (self.current.0 - value).max(0);
                    self.current = (value, Arc::new(solution));
                    self.search.brancher.is_guided = true;
                    let turn_gain = self.turn.as_ref().map_or(0, |turn| turn.start_value - value);
                    // Asking for ever more keeps a wide objective from being descended one step at a time.
                    let bound = self.search.intern_bound(value - 1 - turn_gain.max(gain) / 4);
                    if self.perturbation_count > 0 || !self.search.add_clause(&[bound]) {
                        self.perturbation_count = self.perturbation_count.saturating_sub(1);
                        self.end_turn(true);
                    }
                    if exchange.offer(value, self.current.1.clone()) {
                        (self.adopted_value, self.idle_count, self.perturbation_count) = (value, 0, 0);
                        break;
                    }
                }
                Outcome::Paused if self.search.learner.conflict_count < conflict_limit => {}
                outcome => self.end_turn(outcome == Outcome::Exhausted),
            }
        }
        Ok(())
    }
}
