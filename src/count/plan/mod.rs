//! The order in which a count takes the variables.
//!
//! Any order makes a forest: when the variables still to come fall into parts that no constraint joins, each
//! part is a subtree. Several heuristics propose orders, an estimate judges them, and each connected part of
//! the problem keeps the best. Planning goes on for as long as it is cheap beside the count that it plans.

mod eliminate;
mod estimate;
mod forest;
mod graph;
mod greedy;
mod sweep;

use std::ops::Range;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use self::graph::{ConstraintGraph, SHORT_SCOPE};
use super::residual::Residual;
use super::scheduler::{CountResult, CountScheduler};
use crate::util::sorting::CompactSort;

/// The part of a count's expected work that may go into looking for a better order.
const PLANNING_SHARE: f64 = 1.0 / 8.0;
const MAX_ROUNDS: usize = 60;

/// A count that is expected to take this much work is past saving by trying the same heuristics again.
const HOPELESS: f64 = 1e14;

#[derive(Clone, Copy, Debug)]
enum Heuristic {
    Eliminate { by_fill: bool },
    Sweep,
    Greedy { reversed: bool },
}

const HEURISTICS: [Heuristic; 5] = [
    Heuristic::Eliminate { by_fill: false },
    Heuristic::Sweep,
    Heuristic::Greedy { reversed: false },
    Heuristic::Eliminate { by_fill: true },
    Heuristic::Greedy { reversed: true },
];

/// The variables in an order in which every subtree is a run of positions, root first.
pub struct Plan {
    pub order: Vec<u32>,
    /// The position of each variable.
    pub positions: Vec<u32>,
    /// For each position, where its subtree ends.
    ends: Vec<u32>,
    /// For each position, the expected work of its step, and of its subtree.
    works: Vec<(f64, f64)>,
    pub total_work: f64,
}

impl Plan {
    pub fn new(residual: &Residual, scheduler: &mut CountScheduler) -> CountResult<Self> {
        let local = ConstraintGraph::local(residual, scheduler)?;
        let declared = Self::judge(&local, (0..residual.len() as u32).collect(), scheduler)?;
        // The trees of any forest are the connected parts.
        let mut part_of = vec![0; residual.len()];
        let mut best = Vec::new();
        for tree in declared.trees(0..residual.len()) {
            declared.order[tree.clone()].iter().for_each(|&var| part_of[var as usize] = best.len());
            best.push((declared.work(tree.clone()), tree));
        }
        let (mut order, start) = (declared.order.clone(), scheduler.work());
        let (random, mut leader) = (&mut Xoshiro256PlusPlus::seed_from_u64(0), None);
        for round in 0..MAX_ROUNDS {
            let work: f64 = best.iter().map(|(work, _)| work).sum();
            scheduler.own_work = work;
            // No order saves the work that every step has, whatever its layer.
            let repays = PLANNING_SHARE * (work - estimate::least_work(residual)) > scheduler.work() - start;
            if !repays || (round >= HEURISTICS.len() && work > HOPELESS) {
                break;
            }
            // After a turn each, every other round goes to the heuristic that last found an improvement.
            let turn = if round < HEURISTICS.len() { round } else { round / 2 };
            let repeats = round >= HEURISTICS.len() && round % 2 == 1;
            let heuristic = leader.filter(|_| repeats).unwrap_or(HEURISTICS[turn % HEURISTICS.len()]);
            let proposal = match heuristic {
                Heuristic::Eliminate { by_fill } => eliminate::order(&local, by_fill, random, scheduler)?,
                Heuristic::Sweep => sweep::order(&local, random, scheduler)?,
                Heuristic::Greedy { reversed } => greedy::order(&local, reversed, random, scheduler)?,
            };
            let plan = Self::judge(&local, proposal, scheduler)?;
            for tree in plan.trees(0..residual.len()) {
                let (work, span) = &mut best[part_of[plan.order[tree.start] as usize]];
                if plan.work(tree.clone()) < *work {
                    (*work, leader) = (plan.work(tree.clone()), Some(heuristic));
                    order[span.clone()].copy_from_slice(&plan.order[tree]);
                }
            }
        }
        if local.is_complete() {
            return if leader.is_some() { Self::judge(&local, order, scheduler) } else { Ok(declared) };
        }
        let all = local.completed();
        let found = Self::judge(&all, order, scheduler)?;
        let declared = Self::judge(&all, (0..residual.len() as u32).collect(), scheduler)?;
        Ok(if declared.total_work <= found.total_work { declared } else { found })
    }

    /// The plan that follows `order`, but with the hidden variables last: each assignment of the others must
    /// be complete before asking whether those can follow.
    fn judge(
        graph: &ConstraintGraph,
        mut order: Vec<u32>,
        scheduler: &mut CountScheduler,
    ) -> CountResult<Self> {
        put_leaders_first(graph.residual, &mut order);
        let hidden = &graph.residual.hidden;
        if !hidden.is_clear() {
            order.compact_sort_by_key(|&var| hidden[var as usize]);
        }
        let mut plan = forest::of(graph, &order, scheduler)?;
        plan.works = estimate::works(graph, &plan, scheduler)?;
        plan.total_work = plan.trees(0..order.len()).map(|tree| plan.work(tree)).sum();
        Ok(plan)
    }

    /// The trees that make up a run of positions.
    pub fn trees(&self, span: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
        let tree_at = move |start: usize| (start < span.end).then(|| start..self.ends[start] as usize);
        std::iter::successors(tree_at(span.start), move |tree| tree_at(tree.end))
    }

    pub fn is_one_tree(&self, span: &Range<usize>) -> bool {
        !span.is_empty() && self.ends[span.start] as usize == span.end
    }

    /// The expected work of a tree.
    pub fn work(&self, tree: Range<usize>) -> f64 {
        self.works[tree.start].1
    }

    /// The expected share of one step in all the work.
    pub fn share(&self, position: usize) -> f64 {
        self.works[position].0 / self.total_work
    }
}

/// Moves the leader of each long scope to just before the first of its members.
fn put_leaders_first(residual: &Residual, order: &mut [u32]) {
    let long = residual.scopes.iter().filter(|scope| scope.members.len() > SHORT_SCOPE);
    let mut led = long.filter_map(|scope| Some((scope.leader?, &scope.members))).peekable();
    if led.peek().is_none() {
        return;
    }
    let mut keys = vec![0; order.len()];
    order.iter().zip(0u32..).for_each(|(&var, place)| keys[var as usize] = 2 * place + 1);
    for (leader, members) in led {
        keys[leader as usize] = members.iter().map(|&var| keys[var as usize] & !1).min().unwrap_or(0);
    }
    order.compact_sort_by_key(|&var| keys[var as usize]);
}
