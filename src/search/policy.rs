//! The policy of the main search, which only connects its parts.
//!
//! Under a projection, the projected variables are decided first, and the other branches *only complete* a
//! solution: one solution below them is enough.

use std::sync::Arc;

use rand::SeedableRng;

use super::branching::{
    Beliefs, CoverSelector, Selection, ValueOrder, ValueSelector, VariableSelector, draw_weighted, seed_for,
};
use super::dfs::{Branch, Policy};
use super::isolation::Isolation;
use super::lp::Relaxation;
use super::objective::ObjectiveBound;
use super::restarts::Restarts;
use super::symmetry::Symmetry;
use super::throttle::PropagationThrottle;
use super::{Goal, Strategy, progress};
use crate::compile::{Cover, Form};
use crate::engine::{Engine, Halt};
use crate::store::{Atom, Slot};
use crate::util::tally::Tally;

/// Shares cost a division at each node, which a search that ends in its first runs would not repay.
const MIN_ESTIMATED_RUN: u64 = 5;
const MAX_NODES_PER_SOLUTION: u64 = 8;
const MAX_TRUSTED_EFFORT: i64 = 100_000_000;

/// What describes a node besides its domains.
#[derive(Clone, Copy)]
pub struct NodeState {
    /// How many solutions each one below stands for, times the first `spilled_count` spilled factors.
    multiplicity: u64,
    spilled_count: u32,
    /// A bit for each symmetry that no decision above has broken.
    unbroken_symmetries: u64,
    /// The estimated share of the whole tree that is below. Kept only once an estimate is of use.
    pub share: f64,
    /// How many of the variables to be decided in order are known to be fixed.
    ordered_count: u32,
}

const ROOT: NodeState =
    NodeState { multiplicity: 1, spilled_count: 0, unbroken_symmetries: 0, share: 1.0, ordered_count: 0 };

#[derive(Clone, Copy)]
pub struct Saved {
    pub right: NodeState,
    /// The branch's index on the path that restarts record.
    step: u32,
    pub only_completes: bool,
}

#[derive(Clone)]
pub struct SearchPolicy {
    pub node: NodeState,
    pub projects: bool,
    pub restarts: Restarts,
    pub objective: Option<ObjectiveBound>,
    needs_one_solution: bool,
    tracks_shares: bool,
    /// The share of the tree that was left when this run began.
    run_share: f64,
    node_count: u64,
    solution_count: u64,
    /// Whether this is a count that has yet to look for isolated variables.
    may_isolate: bool,
    isolation: Option<Arc<Isolation>>,
    /// Multiplicities on the path that would have overflowed.
    spilled_factors: Vec<u64>,
    strategy: Arc<Strategy>,
    pub variables: VariableSelector,
    values: ValueSelector,
    relaxation: Option<Box<Relaxation>>,
    symmetry: Symmetry,
    throttle: PropagationThrottle,
    beliefs: Option<Box<Beliefs>>,
    cover: Option<Arc<Cover>>,
    cover_selector: CoverSelector,
}

impl SearchPolicy {
    pub fn new(engine: &mut Engine) -> Self {
        Self {
            node: ROOT,
            projects: false,
            restarts: Restarts::default(),
            objective: None,
            needs_one_solution: false,
            tracks_shares: false,
            run_share: 1.0,
            node_count: 0,
            solution_count: 0,
            may_isolate: false,
            isolation: None,
            spilled_factors: Vec::new(),
            strategy: Arc::default(),
            variables: VariableSelector::new(engine),
            values: ValueSelector::default(),
            relaxation: None,
            symmetry: Symmetry::new(&engine.network),
            throttle: PropagationThrottle::default(),
            beliefs: None,
            cover: None,
            cover_selector: CoverSelector::default(),
        }
    }

    pub fn set_strategy(&mut self, engine: &mut Engine, strategy: &Arc<Strategy>) {
        self.strategy = strategy.clone();
        self.variables.reset(engine, strategy);
    }

    pub fn begin(&mut self, engine: &mut Engine, goal: &Goal, tracks_shares: bool) {
        let objective = if let Goal::Minimize(objective) = goal { Some(objective) } else { None };
        let (needs_one, needs_all) = (matches!(goal, Goal::One), matches!(goal, Goal::Count | Goal::List));
        let unbroken_symmetries =
            if matches!(goal, Goal::One | Goal::Count) { self.symmetry.find(engine) } else { 0 };
        (self.node, self.run_share) = (NodeState { unbroken_symmetries, ..ROOT }, 1.0);
        self.projects = self.strategy.projection.is_some() && needs_all;
        self.may_isolate =
            matches!(goal, Goal::Count) && !self.projects && engine.network.form != Form::Unmerged;
        (self.solution_count, self.isolation) = (0, None);
        self.restarts.reset(
            self.strategy.prescribed().is_empty() && !self.projects,
            needs_all,
            engine.effort(),
        );
        self.values.reset(engine, &self.strategy, objective.map(Arc::as_ref));
        self.variables.refreshed = None;
        self.objective = objective.map(ObjectiveBound::new);
        self.relaxation = objective.and_then(|objective| Relaxation::new(objective, engine));
        if objective.is_some() {
            self.variables.bias_towards_order(engine, &self.strategy.first);
        } else if self.strategy.weights.is_some() {
            self.variables.shuffle_booleans(engine, self.strategy.seed);
        }
        let may_cover = objective.is_none() && self.strategy.prescribed().is_empty();
        self.cover = may_cover.then(|| engine.network.cover().cloned()).flatten();
        self.throttle = PropagationThrottle::for_optional_propagators(engine);
        (self.needs_one_solution, self.tracks_shares, self.node_count, self.beliefs) =
            (needs_one, tracks_shares, 0, None);
    }

    /// The matrix, if searching it alone is as good as following this policy.
    pub fn find_complete_cover(&self, engine: &Engine) -> Option<&Arc<Cover>> {
        self.cover
            .as_ref()
            .filter(|cover| self.strategy.is_free() && cover.is_complete(|var| engine.is_fixed(var)))
    }

    /// Adds the number of solutions that this one stands for to `count`.
    #[inline(always)]
    pub fn record_solution(&mut self, engine: &mut Engine, count: &mut Tally) {
        engine.meter().statistics.solutions += 1;
        self.solution_count += 1;
        if let Some(bound) = &mut self.objective {
            bound.lower_to(bound.objective.min_value(engine));
            self.values.save_phases(engine);
        } else if self.restarts.is_enabled {
            // Until now the nogoods have cut off no solution. A later restart could find this one again.
            (self.restarts.is_enabled, self.restarts.follows_beliefs) = (false, false);
            self.variables.set_full_conflict_weight(engine, false);
        }
        count.add_product(self.node.multiplicity, &self.spilled_factors[..self.node.spilled_count as usize]);
    }

    /// Looking for isolated variables pays only where the tree has many solutions.
    pub fn review_isolation(&mut self, engine: &mut Engine) {
        if self.may_isolate && MAX_NODES_PER_SOLUTION * self.solution_count > self.node_count {
            (self.may_isolate, self.isolation) = (false, Isolation::new(&engine.network).map(Arc::new));
        }
    }

    /// Extrapolates the present run, which has `share_left` of the tree before it.
    pub fn estimate_remaining_effort(&self, engine: &Engine, share_left: f64) -> f64 {
        // A tree that the relaxation prunes is far smaller than its shares say, unless it has already taken long.
        let is_led = self
            .relaxation
            .as_ref()
            .is_some_and(|it| it.leads() && it.measure_effort(engine) < MAX_TRUSTED_EFFORT);
        if is_led {
            return 0.0;
        }
        let explored = if self.tracks_shares { (self.run_share - share_left).max(0.0) } else { 0.0 };
        (engine.effort() - self.restarts.run_start) as f64 * share_left / explored
    }

    /// The engine is back at the node whose left child has `root`. Restarts alternate between full and damped
    /// conflict weights, and belief-guided branching where it applies, unless the user has said how to branch.
    pub fn restart(&mut self, engine: &mut Engine, root: Saved, share: f64) {
        self.node = NodeState { share, ..root.right };
        self.run_share = share;
        let is_long = self.restarts.run_count >= MIN_ESTIMATED_RUN;
        self.tracks_shares |= (is_long && self.needs_one_solution) || self.objective.is_some();
        self.restarts.restart(root.step as usize, engine.effort());
        engine.meter().statistics.restarts += 1;
        let Strategy { first, preferred, weights, seed, .. } = &*self.strategy;
        let has_hints = !first.is_empty() || !preferred.is_empty() || weights.is_some();
        if self.restarts.run_count == 1 && self.needs_one_solution && !has_hints {
            self.beliefs = Beliefs::new(engine, *seed).map(Box::new);
        }
        self.restarts.follows_beliefs =
            self.beliefs.as_ref().is_some_and(|it| self.restarts.has_credit(it.effort()));
        self.beliefs.iter_mut().for_each(|beliefs| beliefs.begin_run());
        if !self.restarts.follows_beliefs && first.is_empty() {
            self.variables.set_full_conflict_weight(engine, !self.variables.has_full_conflict_weight());
        }
    }

    pub fn strengthen_root(&mut self, engine: &mut Engine) -> Result<(), Halt> {
        self.apply_learned(engine)?;
        let Some(relaxation) = &mut self.relaxation else { return Ok(()) };
        relaxation.prune_root(self.objective.as_ref().and_then(|it| it.incumbent), engine)?;
        self.apply_learned(engine)
    }

    /// Brings the objective bound and the nogoods to a fixpoint with the constraints.
    fn apply_learned(&mut self, engine: &mut Engine) -> Result<(), Halt> {
        loop {
            if let Some(bound) = &mut self.objective {
                bound.prune(&mut self.variables, engine)?;
            }
            self.restarts.prune(engine)?;
            if !engine.has_changes() {
                return Ok(());
            }
            engine.propagate()?;
        }
    }

    #[inline(never)]
    fn run_relaxation(&mut self, engine: &mut Engine) -> Result<(), Halt> {
        let Some(relaxation) = &mut self.relaxation else { return Ok(()) };
        relaxation.prune(self.objective.as_ref().and_then(|it| it.incumbent), engine, self.node_count)?;
        self.apply_learned(engine)
    }

    #[inline(never)]
    fn run_optional_propagators(&mut self, engine: &mut Engine) -> Result<(), Halt> {
        let count = engine.network.registry.in_search_count;
        self.throttle.run(engine, self.node_count, |engine| engine.propagate_first_optional(count))?;
        self.apply_learned(engine)
    }

    #[inline(never)]
    fn follow_order(&mut self, engine: &Engine, slot: Slot, order: ValueOrder) -> Option<Branch> {
        // Symmetry breaking needs every branch to be an assignment.
        self.node.unbroken_symmetries = 0;
        let random = &mut SeedableRng::seed_from_u64(self.strategy.seed.rotate_left(32) ^ self.node_count);
        order
            .select(&engine.network.problem, engine.store(), slot, random)
            .map(|atom| Branch::new(slot, atom))
    }

    /// A candidate of the tightest exactly-one constraint, among the variables that are as urgent as `selected`.
    fn suggest_row(&mut self, engine: &mut Engine, selected: Slot) -> Option<Branch> {
        // Runs at full conflict weight look for a hard core, wherever it is.
        let cover = self.cover.as_deref().filter(|_| !self.variables.has_full_conflict_weight())?;
        let rows = self.cover_selector.select(cover, engine).map(|row| cover.rows[row]);
        let (tier, problem) = (self.variables.tier(engine, selected), &*engine.network.problem);
        let mut rows = rows.filter(|it| self.variables.tier(engine, engine.slot(it.0)) == tier);
        let is_preferred =
            |&(var, index): &_| self.values.find_preferred(engine.store(), engine.slot(var)) == Some(index);
        let (var, index) = rows.clone().find(is_preferred).or_else(|| {
            let Some(weights) = &self.strategy.weights else { return rows.next() };
            let random = &mut seed_for(self.strategy.seed, problem, selected.var(), self.node_count);
            draw_weighted(rows.map(|it| (it, weights.find_odds(problem, it.0, it.1))), random)
        })?;
        Some(Branch::new(engine.slot(var), Atom::Equal(index)))
    }

    /// A random branch, unless the user prefers a value.
    fn draw_branch(&mut self, engine: &mut Engine, slot: Slot) -> Option<Branch> {
        let (weights, problem) = (self.strategy.weights.as_ref()?, &*engine.network.problem);
        self.values.find_preferred(engine.store(), slot).is_none().then_some(())?;
        let random = &mut seed_for(self.strategy.seed, problem, slot.var(), self.node_count);
        let atom = weights.draw_atom(problem, engine.store(), slot, random);
        Some(Branch::new(slot, atom))
    }

    /// The branch that the beliefs, the cover, the weights or the relaxation suggest, where that respects the user's hints.
    #[inline(never)]
    fn suggest_branch(&mut self, engine: &mut Engine, selected: Slot) -> Option<Branch> {
        if self.restarts.follows_beliefs {
            return self.beliefs.as_mut()?.find_likeliest(engine);
        } else if self.cover.is_some() || self.strategy.weights.is_some() {
            return self.suggest_row(engine, selected).or_else(|| self.draw_branch(engine, selected));
        }
        let has_no_hints = self.strategy.prescribed().is_empty() && self.strategy.preferred.is_empty();
        let is_eligible = |slot| self.variables.tier(engine, slot) == self.variables.tier(engine, selected);
        self.relaxation.as_ref().filter(|it| it.leads() && has_no_hints)?.suggest_branch(
            engine,
            selected.var(),
            is_eligible,
        )
    }
}

impl Policy for SearchPolicy {
    type Selection = Selection;
    type Saved = Saved;

    #[inline(always)]
    fn select(&mut self, engine: &mut Engine) -> Option<Selection> {
        self.variables.select_in_order(engine, self.strategy.prescribed(), &mut self.node.ordered_count)
    }

    #[inline(always)]
    fn enter_left(&mut self, engine: &mut Engine, selection: Selection) -> (Branch, Saved) {
        self.node_count += 1;
        let may_suggest = self.restarts.follows_beliefs
            || self.relaxation.is_some()
            || self.cover.is_some()
            || self.strategy.weights.is_some();
        let suggestion = match selection.value_order {
            ValueOrder::Automatic if may_suggest => self.suggest_branch(engine, selection.slot),
            ValueOrder::Automatic => None,
            order => self.follow_order(engine, selection.slot, order),
        };
        let mut branch = suggestion.unwrap_or_else(|| self.values.select(engine.store(), selection.slot));
        let (node, only_completes) = (&mut self.node, self.projects && !selection.is_projected());
        let mut right = *node;
        let class = if node.unbroken_symmetries != 0 {
            self.symmetry.decide(engine.store(), &branch, &mut node.unbroken_symmetries)
        } else if self.isolation.as_ref().is_some_and(|it| it.is_isolated(engine, branch.slot))
            && matches!(branch.atom, Atom::Equal(_))
        {
            engine.store().bits(branch.slot)
        } else {
            0
        };
        if class != 0 {
            let image_count =
                if only_completes || self.needs_one_solution { 1 } else { class.count_ones().max(1) };
            if node.multiplicity > u64::MAX / 64 {
                self.spilled_factors.truncate(node.spilled_count as usize);
                self.spilled_factors.push(std::mem::replace(&mut node.multiplicity, 1));
                node.spilled_count += 1;
            }
            (node.multiplicity, branch.symmetric_values) =
                (node.multiplicity * u64::from(image_count), class);
        }
        if self.tracks_shares && !only_completes {
            node.share *= progress::estimate_left_share(&branch, engine.store());
            right.share -= node.share;
        }
        (branch, Saved { right, step: self.restarts.record_decision(branch), only_completes })
    }

    #[inline(always)]
    fn enter_right(&mut self, saved: Saved) {
        (self.node, self.node_count) = (saved.right, self.node_count + 1);
        self.restarts.record_refutation(saved.step as usize);
    }

    #[inline(always)]
    fn strengthen(&mut self, engine: &mut Engine) -> Result<(), Halt> {
        if self.restarts.is_enabled || self.objective.is_some() {
            self.apply_learned(engine)?;
            if self.relaxation.as_ref().is_some_and(|it| it.is_due(engine)) {
                self.run_relaxation(engine)?;
            }
        }
        if self.throttle.is_due(engine) { self.run_optional_propagators(engine) } else { Ok(()) }
    }

    #[inline(always)]
    fn record_failure(&mut self, engine: &mut Engine, decided: Slot) {
        self.variables.record_failure(engine, decided);
    }
}
