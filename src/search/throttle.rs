//! When to run the optional propagators, or the linear relaxation: as often as they can pay for.
//!
//! They earn a small share of all the effort spent, and a bonus for each node that they refute. Where that
//! covers their cost they run at every node. Elsewhere they run now and then, and once they refute a node
//! they go on to the next for free, so they climb to where the trouble began.
//!
//! What a refutation saves is measured by *trials*: now and then one is ignored, to see how long the search
//! takes to find the same out by itself.

use crate::engine::{Engine, Halt, is_consistent};
use crate::util::budget::EffortShare;

/// They earn one part in this of the effort spent elsewhere.
const STEADY_SHARE: i64 = 24;
/// The nodes that a refutation is taken to save, until trials tell.
const INITIAL_SAVED_NODES: i64 = 12;
/// A trial ends after this many nodes, since the subtree may be endless. For a costly run it goes on for as
/// many nodes, of this effort each, as one run costs.
const MAX_TRIAL_NODES: u64 = 64;
const TRIAL_NODE_EFFORT: u64 = 32;
/// In the long run, one refutation in this many is a trial.
const REFUTATIONS_PER_TRIAL: u64 = 64;
/// Runs that only prune save nodes too, which no trial sees, so a refutation is paid this many times over.
const SAVED_BY_PRUNING: i64 = 2;
/// Savings are capped at this many refutations, so that they stop soon after they stop paying.
const MAX_SAVED: i64 = 16;

#[derive(Clone, Default)]
pub struct PropagationThrottle {
    share: EffortShare,
    /// The effort when the tree began, plus that spent on runs since.
    non_search_effort: i64,
    /// A running mean of the nodes that trials took, in sixteenths.
    saved: i64,
    refutations: u64,
    next_trial: u64,
    max_trial_nodes: u64,
    trial: Option<Trial>,
}

#[derive(Clone, Copy)]
struct Trial {
    depth: usize,
    first_node: u64,
}

impl PropagationThrottle {
    pub fn for_optional_propagators(engine: &Engine) -> Self {
        let registry = &engine.network.registry;
        let optional = registry.optional[..registry.in_search_count].iter();
        Self::new(engine, optional.map(|&index| i64::from(registry.entries[index].effort)).sum())
    }

    /// For a run that takes about this effort. With none, it is never due.
    pub fn new(engine: &Engine, cost: i64) -> Self {
        let effort = engine.effort();
        Self {
            share: if cost == 0 {
                EffortShare::NEVER
            } else {
                EffortShare::due_at(effort + STEADY_SHARE * cost)
            },
            non_search_effort: effort,
            saved: 16 * INITIAL_SAVED_NODES,
            next_trial: 4,
            max_trial_nodes: MAX_TRIAL_NODES.max(cost as u64 / TRIAL_NODE_EFFORT),
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn is_due(&self, engine: &Engine) -> bool {
        self.share.is_due(engine.effort())
    }

    /// `nodes` is the number of nodes so far.
    pub fn run(
        &mut self,
        engine: &mut Engine,
        nodes: u64,
        mut prune: impl FnMut(&mut Engine) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (before, depth) = (engine.effort(), engine.store().depth());
        if let Some(trial) = self.trial {
            if depth >= trial.depth && nodes - trial.first_node < self.max_trial_nodes {
                return Ok(());
            }
            self.saved += (16 * (nodes - trial.first_node - 1) as i64 - self.saved) / 8;
            (self.trial, self.share) = (None, EffortShare::due_at(before));
        }
        if self.refutations >= self.next_trial {
            engine.push();
            let consistent = is_consistent(prune(engine));
            engine.pop();
            if !consistent? {
                self.trial = Some(Trial { depth, first_node: nodes });
                self.next_trial += (self.refutations / 4).min(REFUTATIONS_PER_TRIAL);
                return Ok(());
            }
        }
        let outcome = prune(engine);
        let (now, cost) = (engine.effort(), engine.effort() - before);
        self.non_search_effort += cost;
        self.share.charge(cost + STEADY_SHARE * cost);
        if outcome.is_err() {
            self.refutations += 1;
            let bonus = STEADY_SHARE * SAVED_BY_PRUNING * self.saved / 16
                * ((now - self.non_search_effort) / nodes.max(1) as i64);
            self.share.reward(now, bonus, MAX_SAVED * bonus);
        }
        outcome
    }
}
