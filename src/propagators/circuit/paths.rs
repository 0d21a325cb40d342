//! The fixed successors form paths, and no path may close before it holds every node.
//!
//! ```text
//! memory:  arcs taken in | for each node: its links, and the other end of its path if it is an end
//! ```

use std::sync::Arc;

use super::Graph;
use crate::propagator::{Explanation, Filter, Schedule, Summary, View, Wake, WipeOut};
use crate::propagators::operand::fail;
use crate::store::Atom;

const ARCS: usize = 0;
const NODES: usize = 1;
const HAS_SUCCESSOR: u64 = 1 << 32;
const HAS_PREDECESSOR: u64 = 1 << 33;
/// A summary has a word for every four nodes, which pays only for small graphs.
const MAX_SUMMARISED: usize = 1024;

pub struct Paths(pub Arc<Graph>);

/// It is stored XOR the node, so that at first each node is a path by itself.
fn other_end(view: &View, node: usize) -> usize {
    view.recall(NODES + node) as u32 as usize ^ node
}

fn set_other_end(view: &mut View, node: usize, end: usize) {
    view.remember(NODES + node, view.recall(NODES + node) >> 32 << 32 | (end ^ node) as u64);
}

/// Sets a link, and says whether it is new.
fn link(view: &mut View, node: usize, link: u64) -> bool {
    let old = view.recall(NODES + node);
    view.remember(NODES + node, old | link);
    old & link == 0
}

impl Paths {
    fn join(&self, view: &mut View, node: usize, target: usize) -> Result<(), WipeOut> {
        let (start, end) = (other_end(view, node), other_end(view, target));
        let missing = self.0.nodes() - view.recall(ARCS) as usize - 1;
        if !link(view, target, HAS_PREDECESSOR) {
            return fail(view, |why| {
                let enters_target = |why: &Explanation, other| {
                    why.fixed_at(other).and_then(|it| self.0.target(other, it as usize)) == Some(target)
                };
                (0..self.0.nodes()).for_each(|other| {
                    if enters_target(why, other) {
                        why.require_domain_at(other)
                    }
                });
            });
        } else if start == target && missing > 0 {
            return fail(view, |why| {
                self.require_path(why, start, node);
                why.require_domain_at(node);
            });
        }
        view.remember(ARCS, view.recall(ARCS) + 1);
        set_other_end(view, start, end);
        set_other_end(view, end, start);
        match self.0.targets[end].index_of(start as i128) {
            Some(closing) if missing > 1 => view.remove_at(end, closing as usize),
            _ => Ok(()),
        }
    }

    fn require_path(&self, why: &mut Explanation, mut node: usize, end: usize) {
        while let Some(index) = why.fixed_at(node).filter(|_| node != end) {
            why.require_at(node, Atom::Equal(index));
            node = self.0.target(node, index as usize).unwrap_or(end);
        }
    }
}

impl Filter for Paths {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        for node in view.changed() {
            if let Some(index) = view.fixed_at(node)
                && link(view, node, HAS_SUCCESSOR)
            {
                self.join(view, node, self.0.target(node, index).ok_or(WipeOut)?)?;
            }
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule::on(Wake::OnFixed).listing_changes()
    }

    fn explain(&self, why: &mut Explanation) {
        match why.conclusion() {
            Some((end, Atom::NotEqual(index))) => {
                self.require_path(why, self.0.target(end, index as usize).unwrap_or(end), end)
            }
            _ => why.require_scope(),
        }
    }

    fn memory_words(&self) -> usize {
        NODES + self.0.nodes()
    }

    fn summary(&self, order: &[usize], _: &mut View) -> Option<Box<dyn Summary + '_>> {
        (order.len() <= MAX_SUMMARISED)
            .then(|| Box::new(Starts { graph: &self.0, order: order.to_vec() }) as _)
    }
}

/// The state has 16 bits for each node: where the path that ends there starts, from 1, or 0 if none does.
struct Starts<'a> {
    graph: &'a Graph,
    order: Vec<usize>,
}

impl Summary for Starts<'_> {
    fn start(&self) -> Vec<u64> {
        let mut state = vec![0; self.order.len().div_ceil(4)];
        let starts: &mut [u16] = bytemuck::cast_slice_mut(&mut state);
        starts[..self.order.len()].iter_mut().zip(1..).for_each(|(start, node)| *start = node);
        state
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        let (starts, node): (&mut [u16], _) = (bytemuck::cast_slice_mut(state), self.order[step]);
        let Some(target) = self.graph.target(node, index) else { return false };
        let Some(end) = starts.iter().position(|&start| usize::from(start) == target + 1) else {
            return false;
        };
        starts[end] = starts[node];
        starts[node] = 0;
        end != node || step + 1 == self.order.len()
    }
}
