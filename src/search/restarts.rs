//! Geometric restarts, with nogoods that keep later runs from repeating earlier ones (Lecoutre's reduced
//! nld-nogoods). Invariant: a nogood cuts off only subtrees that were searched to the end.

use std::collections::VecDeque;

use super::dfs::Branch;
use crate::engine::Engine;
use crate::store::WipeOut;
use crate::util::budget::EffortShare;

const FIRST_FAILURE_LIMIT: u64 = 128;
/// Where every solution is needed, most of the tree has to be searched anyway.
const FIRST_FAILURE_LIMIT_FOR_ALL: u64 = 256;
/// Runs grow geometrically, so the last few hold nearly all the work.
const MAX_NOGOOD_PATHS: usize = 6;
/// Steps further down a path prune too little to be worth checking.
const MAX_NOGOOD_STEPS: usize = 256;

/// A branch on the path from the root: taken, or else searched to the end and refuted.
#[derive(Clone, Copy)]
struct Step {
    branch: Branch,
    is_taken: bool,
}

#[derive(Clone, Default)]
pub struct Restarts {
    pub is_enabled: bool,
    /// Whether this run branches by beliefs rather than by the selectors.
    pub follows_beliefs: bool,
    /// The runs that have ended.
    pub run_count: u64,
    path: Vec<Step>,
    /// The paths at which earlier runs ended. Wherever the taken branches before a refuted one all hold, it is
    /// refuted too.
    nogoods: VecDeque<Vec<Step>>,
    failure_count: u64,
    failure_limit: u64,
    /// Belief-guided runs get twice the effort of the others, which is `ordinary_effort`.
    belief_share: EffortShare,
    ordinary_effort: i64,
    pub run_start: i64,
}

impl Restarts {
    pub fn reset(&mut self, is_enabled: bool, needs_all_solutions: bool, effort: i64) {
        self.path.clear();
        self.nogoods.clear();
        let failure_limit =
            if needs_all_solutions { FIRST_FAILURE_LIMIT_FOR_ALL } else { FIRST_FAILURE_LIMIT };
        let (path, nogoods) = (std::mem::take(&mut self.path), std::mem::take(&mut self.nogoods));
        *self = Self { is_enabled, path, nogoods, failure_limit, run_start: effort, ..Self::default() };
    }

    /// Returns the decision's index on the path.
    #[inline(always)]
    pub fn record_decision(&mut self, branch: Branch) -> u32 {
        let index = self.path.len() as u32;
        if self.is_enabled {
            self.path.push(Step { branch, is_taken: true });
        }
        index
    }

    #[inline(always)]
    pub fn record_refutation(&mut self, index: usize) {
        if self.is_enabled {
            self.path.truncate(index + 1);
            self.path[index].is_taken = false;
            self.failure_count += 1;
        }
    }

    /// Descending again costs `depth` nodes, so a run gets at least that many failures.
    pub fn is_due(&self, depth: usize) -> bool {
        let limit = if self.follows_beliefs { FIRST_FAILURE_LIMIT } else { self.failure_limit };
        self.is_enabled && self.failure_count >= depth as u64 + limit
    }

    /// Whether there is credit for a belief-guided run whose decisions each take this effort.
    pub fn has_credit(&self, decision_effort: i64) -> bool {
        2 * self.belief_share.credit(self.ordinary_effort) > FIRST_FAILURE_LIMIT as i64 * decision_effort
    }

    /// Records the path from `index` on, and leaves it.
    pub fn restart(&mut self, index: usize, effort: i64) {
        let spent = effort - std::mem::replace(&mut self.run_start, effort);
        (self.failure_count, self.run_count) = (0, self.run_count + 1);
        // A belief-guided run is short, so its nogoods are not worth displacing others.
        if self.follows_beliefs {
            self.belief_share.charge(spent / 2);
            return self.path.truncate(index);
        }
        let is_full = self.nogoods.len() == MAX_NOGOOD_PATHS;
        let mut steps = if is_full { self.nogoods.pop_front() } else { None }.unwrap_or_default();
        steps.clear();
        steps.extend(self.path.drain(index..).take(MAX_NOGOOD_STEPS));
        self.nogoods.push_back(steps);
        self.ordinary_effort += spent;
        self.failure_limit += self.failure_limit / 2;
    }

    #[inline(always)]
    pub fn prune(&self, engine: &mut Engine) -> Result<(), WipeOut> {
        for steps in &self.nogoods {
            for &Step { branch: Branch { slot, atom, symmetric_values }, is_taken } in steps {
                engine.meter().add_effort(4);
                if is_taken && !engine.store().entails(slot, atom) {
                    break;
                } else if !is_taken && symmetric_values != 0 {
                    engine.narrow(slot, |store| store.narrow_bits(slot, !symmetric_values))?;
                } else if !is_taken {
                    engine.apply(slot, !atom)?;
                }
            }
        }
        Ok(())
    }
}
