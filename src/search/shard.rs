//! Splits a query into disjoint parts, in a way that depends on nothing but the query (as in embarrassingly
//! parallel search, by Régin, Rezgui and Malapert).
//!
//! A few variables are chosen that together have many more consistent assignments than there are shards, and a
//! hash distributes those assignments. A shard is the problem with that one more constraint, so every algorithm
//! honours it without knowing.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::branching::VariableSelector;
use super::dfs::{Branch, DepthFirst, Event, Policy};
use super::{Pool, Query, QueryContext, Strategy};
use crate::compile::Form;
use crate::engine::Engine;
use crate::ir::{Kind, Problem, ShardHashConstraint};
use crate::search::branching::ValueSelector;
use crate::store::Slot;
use crate::util::budget::{StopReason, lock};
use crate::util::ids::{ConstraintId, VarId};

/// With this many subtrees each, shards differ by about a tenth of what subtrees do.
const PREFIXES_PER_SHARD: u64 = 128;
/// Every shard enumerates all the prefixes, so their number is capped.
const MAX_PREFIXES: u64 = 1 << 22;
/// A tree that has not widened by this depth is too thin to be worth sharing.
const MAX_VARS: usize = 64;

/// Part `index` of `count`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

/// The preparation of one shard, kept for later queries with the same assumptions and projection.
#[derive(Default)]
pub struct ShardCache {
    portable: Mutex<Option<Arc<Pool>>>,
    /// The variables that stopped queries had chosen, and the prefixes that they had visited.
    partial: Mutex<Option<(Vec<VarId>, u64)>>,
    vars: OnceLock<Vec<VarId>>,
    pool: OnceLock<Arc<Pool>>,
}

impl QueryContext {
    /// The part of this query that `shard` names.
    pub fn narrow_to(mut self, shard: Shard, cache: &Arc<ShardCache>) -> Result<Self, StopReason> {
        let vars = match cache.vars.get() {
            Some(vars) => vars.clone(),
            None => {
                self.choose_vars(shard.count.saturating_mul(PREFIXES_PER_SHARD).min(MAX_PREFIXES), cache)?
            }
        };
        cache.vars.get_or_init(|| vars.clone());
        lock(&cache.portable).take();
        Arc::make_mut(&mut self.query.strategy).sharding = vars.clone();
        let (whole, target) = (self.pool.clone(), cache.clone());
        let compile = move || {
            let mut problem = Problem::clone(&whole.problem);
            let hash = ShardHashConstraint {
                index: shard.index,
                count: shard.count,
                salt: problem.primitive_count() as u64,
            };
            problem.push(ConstraintId::DEFINITION, None, vars, Kind::ShardHash(Arc::new(hash)));
            whole.compile(problem, Form::Merged)
        };
        self.pool = match cache.pool.get() {
            Some(pool) => pool.clone(),
            None => self.run_in_background(move || target.pool.get_or_init(compile).clone())?,
        };
        Ok(self)
    }

    /// Variables that have about `prefix_count` consistent assignments, or more. All are projected, if any is.
    fn choose_vars(&self, prefix_count: u64, cache: &Arc<ShardCache>) -> Result<Vec<VarId>, StopReason> {
        // Hints and the instruction set may differ between machines.
        let Strategy { projection, sharding, .. } = &*self.query.strategy;
        let (chosen, mut visited_count) = lock(&cache.partial).clone().unwrap_or((sharding.clone(), 0));
        let mut strategy =
            Strategy { projection: projection.clone(), sharding: chosen, ..Strategy::default() };
        let (whole, target, known) = (self.pool.clone(), cache.clone(), lock(&cache.portable).clone());
        let compile = move || {
            let known = lock(&target.portable).clone();
            let pool = known.unwrap_or_else(|| whole.compile(whole.problem.clone(), Form::Portable));
            lock(&target.portable).insert(pool).clone()
        };
        let pool = known.map_or_else(|| self.run_in_background(compile), Ok)?;
        let query = Query { assumptions: self.query.assumptions.clone(), strategy: Arc::default() };
        let Some(mut search) = Self { pool, query, budget: self.budget.clone() }.lease()? else {
            return Ok(Vec::new());
        };
        let search = &mut *search;
        search.engine.meter().ignore_nodes();
        while strategy.sharding.len() < sharding.len() + MAX_VARS && visited_count < 8 * prefix_count {
            search.policy.variables.reset(&mut search.engine, &strategy);
            let mut walk = PrefixWalk {
                selector: &mut search.policy.variables,
                needs_projected: projection.is_some(),
                votes: BTreeMap::new(),
            };
            let count = walk.count_prefixes(&mut search.engine, prefix_count)?;
            match walk.votes.into_iter().max_by_key(|&(var, votes)| (votes, !var.0)) {
                Some((var, _)) if count < prefix_count => strategy.sharding.push(var),
                _ => break,
            }
            visited_count += count;
            *lock(&cache.partial) = Some((strategy.sharding.clone(), visited_count));
        }
        Ok(strategy.sharding)
    }
}

/// Enumerates the consistent assignments of the sharding variables. Each votes for the variable to decide next.
struct PrefixWalk<'a> {
    selector: &'a mut VariableSelector,
    needs_projected: bool,
    votes: BTreeMap<VarId, u64>,
}

impl PrefixWalk<'_> {
    fn count_prefixes(&mut self, engine: &mut Engine, limit: u64) -> Result<u64, StopReason> {
        let (mut tree, mut count) = (DepthFirst::new(), 0);
        tree.begin(engine);
        while count < limit {
            match tree.advance(engine, self)? {
                Event::Solution => count += 1,
                Event::Pause => {}
                Event::Exhausted => break,
            }
        }
        tree.end(engine);
        Ok(count)
    }
}

impl Policy for PrefixWalk<'_> {
    type Selection = Slot;
    type Saved = ();

    fn select(&mut self, engine: &mut Engine) -> Option<Slot> {
        let selection = self.selector.select(engine)?;
        // The hash is tested value by value, so an unlisted domain cannot take part.
        let is_listed = engine.network.problem.domain(selection.slot.var()).is_listed;
        if !selection.is_sharding() && (selection.is_projected() || !self.needs_projected) && is_listed {
            *self.votes.entry(selection.slot.var()).or_insert(0) += 1;
        }
        selection.is_sharding().then_some(selection.slot)
    }

    fn enter_left(&mut self, engine: &mut Engine, slot: Slot) -> (Branch, ()) {
        (ValueSelector::default().select(engine.store(), slot), ())
    }
}
