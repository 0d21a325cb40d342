//! Cuts and paths as explanations.
//!
//! The domains at the time of a change can be tighter than the selection that the filter acted on. So each function
//! searches for its own cut or path, which further decisions cannot destroy.

use fixedbitset::FixedBitSet;

use crate::ir::{Incidence, Subgraph};
use crate::propagator::Explanation;

const RULE_BITS: u32 = 3;

/// A hint that names one of a filter's rules, and the node or edge that it was applied to.
#[inline(always)]
pub fn encode_hint(rule: u32, subject: usize) -> u32 {
    (subject as u32) << RULE_BITS | rule
}

pub struct Reasons<'a, 'b> {
    graph: &'a Subgraph,
    explanation: &'a mut Explanation<'b>,
    pub rule: u32,
    pub subject: usize,
    /// The element that changed, which is never a premise.
    pub concluded: Option<usize>,
}

/// The nodes that one node can reach.
pub struct Side {
    nodes: Vec<u32>,
    pub contains: FixedBitSet,
}

impl<'a, 'b> Reasons<'a, 'b> {
    pub fn new(graph: &'a Subgraph, explanation: &'a mut Explanation<'b>) -> Self {
        let (hint, concluded) = (explanation.hint(), explanation.conclusion().map(|it| it.0));
        let (rule, subject) = (hint % (1 << RULE_BITS), (hint >> RULE_BITS) as usize);
        Self { graph, explanation, rule, subject, concluded }
    }

    pub fn is_selected(&self, element: usize) -> bool {
        Some(element) != self.concluded && self.explanation.entails_at(element, self.graph.atoms[element])
    }

    fn is_excluded(&self, element: usize) -> bool {
        self.explanation.entails_at(element, !self.graph.atoms[element])
    }

    /// Adds as a premise that a decided element was selected, or excluded.
    pub fn require(&mut self, element: usize) {
        if Some(element) != self.concluded {
            let atom = self.graph.atoms[element];
            self.explanation.require_at(element, if self.is_selected(element) { atom } else { !atom });
        }
    }

    /// A selected element for which `is_eligible` holds: `preferred` if possible. The filter has seen one.
    pub fn find_selected(&self, preferred: Option<usize>, is_eligible: impl Fn(usize) -> bool) -> usize {
        let mut elements = preferred.into_iter().chain((0..self.graph.atoms.len()).rev());
        elements.find(|&it| is_eligible(it) && self.is_selected(it)).expect("the rule had a selected element")
    }

    fn flood(&self, start: usize, mut can_follow: impl FnMut(Incidence) -> bool) -> Side {
        let (mut nodes, mut contains) =
            (vec![start as u32], FixedBitSet::with_capacity(self.graph.node_count));
        contains.insert(start);
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            for &incidence in self.graph.incidences.get(node as usize) {
                if !contains[incidence.neighbour as usize] && can_follow(incidence) {
                    contains.insert(incidence.neighbour as usize);
                    nodes.push(incidence.neighbour);
                }
            }
            next += 1;
        }
        Side { nodes, contains }
    }

    /// What `start` reaches through elements that are not excluded, and incidences that are not blocked.
    pub fn find_side(&self, start: usize, is_blocked: impl Fn(Incidence) -> bool) -> Side {
        self.flood(start, |it| !is_blocked(it) && !self.is_excluded(self.graph.element_of(it)))
    }

    /// Adds as premises the excluded elements that separate `side` from the node `outside`.
    pub fn require_cut(&mut self, side: &Side, outside: usize, is_blocked: impl Fn(Incidence) -> bool) {
        let graph = self.graph;
        let mut boundary = FixedBitSet::with_capacity(graph.atoms.len());
        for &incidence in side.nodes.iter().flat_map(|&node| graph.incidences.get(node as usize)) {
            if !side.contains[incidence.neighbour as usize] && !is_blocked(incidence) {
                boundary.insert(graph.element_of(incidence));
            }
        }
        // Much of a large side's boundary is around its holes, which `outside` cannot reach.
        if 16 * side.nodes.len() >= graph.node_count {
            let mut reachable = FixedBitSet::with_capacity(graph.atoms.len());
            self.flood(outside, |incidence| {
                let is_boundary = boundary[graph.element_of(incidence)];
                reachable.set(graph.element_of(incidence), is_boundary);
                !is_boundary && !is_blocked(incidence)
            });
            boundary = reachable;
        }
        boundary.ones().for_each(|element| self.require(element));
    }

    /// Adds as premises the selected edges of a path between the ends of `edge`, other than that. Returns them.
    pub fn require_path(&mut self, edge: usize) -> Vec<u32> {
        let (graph, [start, end]) = (self.graph, self.graph.ends_of(edge));
        let mut tree_edges = Vec::new();
        self.flood(start, |incidence| {
            let has_arrived = tree_edges.last().map_or(start, |it: &Incidence| it.neighbour as usize) == end;
            let can_follow =
                !has_arrived && incidence.edge as usize != edge && self.is_selected(incidence.edge as usize);
            tree_edges.extend(can_follow.then_some(incidence));
            can_follow
        });
        let (mut node, mut path) = (end as u32, Vec::new());
        for &Incidence { neighbour, edge } in tree_edges.iter().rev() {
            if neighbour == node {
                node ^= graph.edges[edge as usize][0] ^ graph.edges[edge as usize][1];
                self.require(edge as usize);
                path.push(edge);
            }
        }
        debug_assert_eq!(node as usize, start, "selected edges join the ends");
        path
    }
}
