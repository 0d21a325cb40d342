//! Orders for irregular problems: grow a region, always by the variable that widens its border least.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::graph::ConstraintGraph;
use crate::count::scheduler::{CountResult, CountScheduler};
use crate::util::sorting::CompactSort;

/// What opening a field costs. Closing one gains as much, shared among the variables that it still waits for.
const FIELD: i64 = 840;

/// A scope that waits for more variables than this does not yet draw them in.
const NEAR_CLOSING: usize = 8;

struct Growth<'a> {
    graph: &'a ConstraintGraph<'a>,
    /// How much each variable would widen the border.
    scores: Vec<i64>,
    placed: Vec<bool>,
    /// Whether each variable has a neighbour in the region, or is in it.
    bordering: Vec<bool>,
    /// For each scope, the members outside the region.
    waiting: Vec<usize>,
    /// The border: scores as they were, with a number that breaks ties.
    queue: BinaryHeap<Reverse<(i64, u32, u32)>>,
    arrivals: Vec<Option<u32>>,
    clock: u32,
    /// Scrambles the order of arrival, which otherwise breaks ties for the oldest.
    scramble: u32,
}

/// The border is the fields of the variables just outside the region. With `reversed` the region is what
/// comes last, so that the same border is the context.
pub fn order(
    graph: &ConstraintGraph,
    reversed: bool,
    random: &mut impl Rng,
    scheduler: &mut CountScheduler,
) -> CountResult<Vec<u32>> {
    let (residual, len) = (graph.residual, graph.len());
    scheduler.spend(30 * len + 2 * residual.extent())?;
    let opened = |var: u32| linked(graph, var).count() + graph.scopes(var).count();
    let mut growth = Growth {
        graph,
        scores: (0..len as u32).map(|var| FIELD * opened(var) as i64).collect(),
        placed: vec![false; len],
        bordering: vec![false; len],
        waiting: (0..graph.scope_count()).map(|scope| graph.members(scope).len()).collect(),
        queue: BinaryHeap::new(),
        arrivals: vec![None; len],
        clock: 0,
        scramble: if random.random_bool(0.5) { 1 } else { random.random::<u32>() | 1 },
    };
    let mut seeds: Vec<u32> = (0..len as u32).collect();
    seeds.shuffle(random);
    seeds.compact_sort_by_key(|&var| graph.degree(var));
    let mut order = Vec::with_capacity(len);
    for seed in seeds {
        growth.rescore(seed, 0);
        while let Some(Reverse((score, _, var))) = growth.queue.pop() {
            scheduler.spend(50)?;
            if !growth.placed[var as usize] && score == growth.scores[var as usize] {
                growth.place(var, scheduler)?;
                order.push(var);
            }
        }
    }
    if reversed {
        order.reverse();
    }
    Ok(order)
}

fn linked<'a>(graph: &ConstraintGraph<'a>, var: u32) -> impl Iterator<Item = u32> + use<'a> {
    graph.residual.links.get(var as usize).chunk_by(|a, b| a.other == b.other).map(|links| links[0].other)
}

impl Growth<'_> {
    /// Changes a score, and puts the variable on the border.
    fn rescore(&mut self, var: u32, change: i64) {
        if !self.placed[var as usize] {
            self.clock = self.clock.wrapping_add(self.scramble);
            self.scores[var as usize] += change;
            let arrival = *self.arrivals[var as usize].get_or_insert(self.clock);
            self.queue.push(Reverse((self.scores[var as usize], arrival, var)));
        }
    }

    fn place(&mut self, var: u32, scheduler: &mut CountScheduler) -> CountResult<()> {
        let graph = self.graph;
        self.placed[var as usize] = true;
        for opened in std::iter::once(var).chain(linked(graph, var)) {
            if !std::mem::replace(&mut self.bordering[opened as usize], true) {
                scheduler.spend(20 * graph.extent(opened))?;
                // The field is now the variable's to close, and nobody's to open.
                std::iter::once(opened)
                    .chain(linked(graph, opened))
                    .for_each(|other| self.rescore(other, -FIELD));
            }
        }
        for (scope, members) in graph.scopes(var) {
            let cost = |waiting: usize| match waiting {
                _ if waiting == members.len() => FIELD,
                1..=NEAR_CLOSING => -FIELD / waiting as i64,
                _ => 0,
            };
            self.waiting[scope] -= 1;
            let change = cost(self.waiting[scope]) - cost(self.waiting[scope] + 1);
            if change != 0 {
                scheduler.spend(20 * members.len())?;
                members.iter().for_each(|&member| self.rescore(member, change));
            }
        }
        Ok(())
    }
}
