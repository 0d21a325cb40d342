//! Orders for boards and meshes: find one side, and sweep across from it, row by row.
//!
//! Breadth-first search from a corner would go by diagonals, whose variables do not restrict each other.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::Rng;
use rand::seq::SliceRandom;

use super::graph::ConstraintGraph;
use crate::count::scheduler::{CountResult, CountScheduler};
use crate::util::sorting::CompactSort;

/// A corner is among the variables with the fewest ties, but not every corner has the very fewest.
const CORNER_SLACK: usize = 4;

pub fn order(
    graph: &ConstraintGraph,
    random: &mut impl Rng,
    scheduler: &mut CountScheduler,
) -> CountResult<Vec<u32>> {
    let degrees: Vec<usize> = (0..graph.len() as u32).map(|var| graph.degree(var)).collect();
    let mut corners: Vec<u32> = (0..graph.len() as u32).collect();
    scheduler.spend(40 * graph.len())?;
    corners.shuffle(random);
    corners.compact_sort_by_key(|&var| degrees[var as usize]);
    let (mut along, mut across) = (Walk::new(graph), Walk::new(graph));
    let (mut order, mut came_from) = (Vec::with_capacity(graph.len()), vec![0; graph.len()]);
    for corner in corners {
        if across.reached[corner as usize] {
            continue;
        }
        // The side is the path to the nearest other corner, by way of variables with few ties.
        let mut queue = BinaryHeap::from([Reverse((0, corner))]);
        along.reached[corner as usize] = true;
        let (mut end, least) = (corner, degrees[corner as usize]);
        while let Some(Reverse((distance, var))) = queue.pop() {
            scheduler.spend(40 + 3 * graph.extent(var))?;
            if var != corner
                && came_from[var as usize] != corner
                && degrees[var as usize] <= least + least / CORNER_SLACK
            {
                end = var;
                break;
            }
            along.spread(var, |other| {
                came_from[other as usize] = var;
                queue.push(Reverse((
                    distance + degrees[other as usize].saturating_pow(2).min(1 << 30),
                    other,
                )));
            });
        }
        let mut next = order.len();
        order.extend(std::iter::successors(Some(end), |&var| {
            (var != corner).then(|| came_from[var as usize])
        }));
        order[next..].iter().for_each(|&var| across.reached[var as usize] = true);
        while let Some(&var) = order.get(next) {
            scheduler.spend(20 + 3 * graph.extent(var))?;
            let found = order.len();
            across.spread(var, |other| order.push(other));
            // Of those found together, the ones that touch the row so far come first.
            let unreached =
                |&var: &u32| graph.neighbours(var).iter().filter(|&&it| !across.reached[it as usize]).count();
            order[found..].sort_by_cached_key(unreached);
            next += 1;
        }
    }
    Ok(order)
}

/// What a walk over the graph has reached.
struct Walk<'a> {
    graph: &'a ConstraintGraph<'a>,
    reached: Vec<bool>,
    scopes_reached: Vec<bool>,
}

impl<'a> Walk<'a> {
    fn new(graph: &'a ConstraintGraph) -> Self {
        Self { graph, reached: vec![false; graph.len()], scopes_reached: vec![false; graph.scope_count()] }
    }

    /// Reaches everything that is tied to `var`, and shows `visit` what is new.
    fn spread(&mut self, var: u32, visit: impl FnMut(u32)) {
        let is_new = |reached: &mut [bool], at: usize| !std::mem::replace(&mut reached[at], true);
        let scopes =
            self.graph.long_scopes(var).filter(|&(scope, _)| is_new(&mut self.scopes_reached, scope));
        let tied = self.graph.neighbours(var).iter().chain(scopes.flat_map(|(_, members)| members));
        tied.copied().filter(|&other| is_new(&mut self.reached, other as usize)).for_each(visit);
    }
}
