//! Orders for trees and tree-like problems: take away the least entangled variable, again and again, and tie
//! its neighbours together. What is taken away last comes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::{Rng, RngExt};
use smallvec::SmallVec;

use super::graph::ConstraintGraph;
use crate::count::scheduler::{CountResult, CountScheduler};
use crate::util::sorting::CompactSort;

/// No layer over more variables than this fits in memory, so they are not worth tying together.
const MAX_NEIGHBOURS: usize = 40;

/// A variable with more neighbours than this is taken to be tied to any other, rather than looked through.
const HUB: usize = 256;

struct Graph {
    /// May list variables that are gone.
    neighbours: Vec<SmallVec<[u32; 4]>>,
    degrees: Vec<usize>,
    gone: Vec<bool>,
    /// All false between uses.
    marked: Vec<bool>,
}

/// `by_fill` ranks variables by the ties that they would add, which is slower than by degree and often better.
pub fn order(
    ties: &ConstraintGraph,
    by_fill: bool,
    random: &mut impl Rng,
    scheduler: &mut CountScheduler,
) -> CountResult<Vec<u32>> {
    let len = ties.len() as u32;
    let mut graph = Graph {
        neighbours: Vec::new(),
        degrees: Vec::new(),
        gone: vec![false; ties.len()],
        marked: vec![false; ties.len()],
    };
    for var in 0..len {
        scheduler.spend(20 + ties.extent(var))?;
        graph.neighbours.push(ties.neighbours(var).into());
        graph.degrees.push(ties.neighbours(var).len());
    }
    // A long scope is not spelt out as ties, but its members must not pass for loose ends.
    let burdens: Vec<usize> = (0..len).map(|var| ties.degree(var) - ties.neighbours(var).len()).collect();
    let lots: Vec<u32> = (0..len).map(|_| random.random()).collect();
    let entry = |graph: &mut Graph, var: u32, scheduler: &mut CountScheduler| -> CountResult<_> {
        let degree = graph.degrees[var as usize];
        scheduler.spend(60)?;
        let score = match degree {
            ..=MAX_NEIGHBOURS if by_fill => graph.fill(var, scheduler)?,
            _ if by_fill => degree * degree,
            _ => degree,
        };
        let visible = !ties.residual.hidden[var as usize];
        Ok(Reverse((
            visible,
            (score + burdens[var as usize]).min(u32::MAX as usize) as u32,
            lots[var as usize],
            var,
        )))
    };
    let mut latest =
        (0..len).map(|var| entry(&mut graph, var, scheduler)).collect::<CountResult<Vec<_>>>()?;
    let mut queue = BinaryHeap::from(latest.clone());
    let mut order = Vec::with_capacity(ties.len());
    while let Some(popped @ Reverse((.., var))) = queue.pop() {
        scheduler.spend(50)?;
        if graph.gone[var as usize] || popped != latest[var as usize] {
            continue;
        }
        order.push(var);
        for other in graph.remove(var, scheduler)? {
            latest[other as usize] = entry(&mut graph, other, scheduler)?;
            queue.push(latest[other as usize]);
        }
    }
    order.reverse();
    Ok(order)
}

impl Graph {
    /// How many pairs of the variable's neighbours are not tied.
    fn fill(&mut self, var: u32, scheduler: &mut CountScheduler) -> CountResult<usize> {
        let Self { neighbours, gone, marked, .. } = self;
        neighbours[var as usize].retain(|other| !gone[*other as usize]);
        let around = neighbours[var as usize].iter().map(|&other| other as usize);
        let around: SmallVec<[usize; 32]> = around.filter(|&other| neighbours[other].len() <= HUB).collect();
        scheduler.spend(around.iter().map(|&other| 4 + neighbours[other].len()).sum())?;
        around.iter().for_each(|&other| marked[other] = true);
        let ends =
            around.iter().flat_map(|&other| &neighbours[other]).filter(|&&end| marked[end as usize]).count();
        around.iter().for_each(|&other| marked[other] = false);
        Ok((around.len() * around.len().saturating_sub(1) - ends) / 2)
    }

    /// Ties two variables, unless they are tied.
    fn tie(&mut self, mut pair: [usize; 2], scheduler: &mut CountScheduler) -> CountResult<()> {
        pair.compact_sort_by_key(|&var| self.neighbours[var].len());
        scheduler.spend(6 + self.neighbours[pair[0]].len() / 4)?;
        if !self.neighbours[pair[0]].contains(&(pair[1] as u32)) {
            for [from, to] in [pair, [pair[1], pair[0]]] {
                self.neighbours[from].push(to as u32);
                self.degrees[from] += 1;
            }
        }
        Ok(())
    }

    /// Returns the neighbours that it had.
    fn remove(&mut self, var: u32, scheduler: &mut CountScheduler) -> CountResult<SmallVec<[u32; 4]>> {
        self.gone[var as usize] = true;
        let mut around = std::mem::take(&mut self.neighbours[var as usize]);
        around.retain(|other| !self.gone[*other as usize]);
        around.iter().for_each(|&other| self.degrees[other as usize] -= 1);
        for (at, &first) in around.iter().enumerate().filter(|_| around.len() <= MAX_NEIGHBOURS) {
            around[..at]
                .iter()
                .try_for_each(|&second| self.tie([first as usize, second as usize], scheduler))?;
        }
        Ok(around)
    }
}
