//! Exactly one arc enters each node. In a large sparse graph this stands in for all-different, which would
//! look at every node whenever one is fixed.

use std::sync::Arc;

use super::Graph;
use crate::propagator::{Filter, Schedule, Summary, View, WipeOut};
use crate::util::bits::{has, insert};
use crate::util::csr::CsrLists;

const MAX_LEFT_TO_ALL_DIFFERENT: usize = 64;
/// A change costs the square of the degree.
const MAX_DEGREE: u64 = 16;

pub struct Predecessors {
    graph: Arc<Graph>,
    /// For each node, the arcs into it: where each starts, and its index there.
    arcs_into: CsrLists<(u32, u32)>,
}

impl Predecessors {
    pub fn is_applicable(mut degrees: impl ExactSizeIterator<Item = u64>) -> bool {
        degrees.len() > MAX_LEFT_TO_ALL_DIFFERENT && degrees.all(|degree| degree <= MAX_DEGREE)
    }

    pub fn new(graph: Arc<Graph>) -> Self {
        let arcs = (0..graph.nodes())
            .flat_map(|node| (0..graph.targets[node].len() as usize).map(move |index| (node, index)));
        let arcs =
            arcs.filter_map(|(node, index)| Some((graph.target(node, index)?, (node as u32, index as u32))));
        Self { arcs_into: CsrLists::group(graph.nodes(), arcs), graph }
    }

    fn enter(&self, view: &mut View, node: usize) -> Result<(), WipeOut> {
        let arcs = self.arcs_into.get(node).iter().map(|&(from, index)| (from as usize, index as usize));
        let mut left = arcs.clone().filter(|&(from, index)| view.contains_at(from, index));
        let taken = left.clone().find(|&(from, _)| view.fixed_at(from).is_some());
        match (left.next().ok_or(WipeOut)?, left.next(), taken) {
            ((from, index), None, _) => view.assign_at(from, index),
            (_, _, Some(taken)) => {
                arcs.filter(|&arc| arc != taken).try_for_each(|(from, index)| view.remove_at(from, index))
            }
            _ => Ok(()),
        }
    }
}

impl Filter for Predecessors {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        for node in view.changed() {
            // On the first run, this finds the nodes that no arc was ever declared to enter.
            if self.arcs_into.get(node).is_empty() {
                return Err(WipeOut);
            }
            for index in 0..view.declared_size_at(node) {
                self.graph.target(node, index).map_or(Ok(()), |target| self.enter(view, target))?;
            }
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().listing_changes()
    }

    fn summary(&self, order: &[usize], _: &mut View) -> Option<Box<dyn Summary + '_>> {
        let mut steps = vec![0; order.len()];
        order.iter().enumerate().for_each(|(step, &node)| steps[node] = step);
        let last_chance = |node: u32| {
            let arcs = self.arcs_into.get(node as usize).iter();
            (arcs.map(|&(from, _)| steps[from as usize]).max().unwrap_or(0), node)
        };
        let due = CsrLists::group(order.len(), (0..order.len() as u32).map(last_chance));
        Some(Box::new(Entered { graph: &self.graph, order: order.to_vec(), due }))
    }
}

/// The state is the set of nodes that have been entered.
struct Entered<'a> {
    graph: &'a Graph,
    order: Vec<usize>,
    /// For each step, the nodes that no later one can enter.
    due: CsrLists<u32>,
}

impl Summary for Entered<'_> {
    fn start(&self) -> Vec<u64> {
        vec![0; self.order.len().div_ceil(64)]
    }

    fn absorb(&self, entered: &mut [u64], step: usize, index: usize) -> bool {
        let target = self.graph.target(self.order[step], index).filter(|&target| !has(entered, target));
        target.inspect(|&target| insert(entered, target)).is_some()
            && self.due.get(step).iter().all(|&node| has(entered, node as usize))
    }
}
