//! A graph constraint as the planner sees it: not one long scope, but a small one around each node.
//!
//! A node is on the frontier, and so adds to the constraint's state, while its *star* has been read in part.

use smallvec::SmallVec;

use crate::ir::{Property, Subgraph};
use crate::util::sorting::CompactSort;

/// The open variables of a node's edges, or of the node and its neighbours.
pub struct Star {
    /// In ascending order, and at least two.
    pub members: SmallVec<[u32; 4]>,
    /// The node's own variable, before which the node is not on the frontier.
    pub centre: Option<u32>,
    property: Property,
}

/// What the domains say of a node or an edge.
#[derive(Clone, Copy)]
pub enum ElementState {
    Excluded,
    Selected,
    /// With the number of its variable.
    Open(u32),
}

impl ElementState {
    fn var(self) -> Option<u32> {
        if let Self::Open(var) = self { Some(var) } else { None }
    }
}

pub fn list_stars(graph: &Subgraph, states: &[ElementState]) -> impl Iterator<Item = Star> {
    (0..graph.node_count).filter_map(move |node| {
        let own = if graph.selects_nodes() { states[node] } else { ElementState::Selected };
        let around = graph.incidences.get(node).iter().filter_map(|&it| states[graph.element_of(it)].var());
        let mut members: SmallVec<_> = around.chain(own.var()).collect();
        members.compact_sort();
        members.dedup();
        let is_needed = members.len() > 1 && !matches!(own, ElementState::Excluded);
        is_needed.then_some(Star { members, centre: own.var(), property: graph.property })
    })
}

impl Star {
    /// The logarithm of the factor by which the node multiplies the states of a planar graph, once `read_count`
    /// members have been read. Those are the growth rates of the Motzkin and Catalan numbers, and of the latter's
    /// binomial transform.
    pub fn estimate_bits(&self, read_count: usize) -> f32 {
        let growth: f32 = match (self.property, read_count, self.members.len() - read_count) {
            (_, _, 0) => 1.0,
            (Property::Cycle, 1, _) | (Property::Cycle | Property::Connected, _, 1) => 3.0,
            (Property::Connected, ..) => 5.0,
            _ => 4.0,
        };
        growth.log2()
    }
}

/// The logarithm of the number of states of a frontier, from the sum of its nodes' [bits](Star::estimate_bits).
/// Each of those sequences is below its exponential by about the length to the power 3/2.
pub fn correct_bits(bits: f64) -> f64 {
    bits - 1.5 * (1.0 + bits.max(0.0) / 3.0).log2()
}
