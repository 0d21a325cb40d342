//! Depth-first search with low links (Hopcroft and Tarjan), over the elements that are not excluded.

use crate::ir::{Incidence, Subgraph};
use crate::util::bits::has;

/// In place of an edge.
pub const NO_EDGE: u32 = u32::MAX;

/// A node on the path from the root.
#[derive(Clone, Copy)]
pub struct Frame {
    pub node: u32,
    /// The tree edge that led here.
    pub edge: u32,
    /// Its index in preorder, from 1.
    pub number: u32,
    /// The least number that its subtree has an edge to, other than `edge`.
    pub low: u32,
    /// Its incidences that are yet to be followed, as indices among all.
    next: u32,
    end: u32,
}

#[derive(Default)]
pub struct LowLink {
    /// By node; 0 unless it has been reached.
    pub numbers: Vec<u32>,
    /// The nodes that have been reached.
    pub preorder: Vec<u32>,
    stack: Vec<Frame>,
}

impl LowLink {
    pub fn reset(&mut self, graph: &Subgraph) {
        self.numbers.clear();
        self.numbers.resize(graph.node_count, 0);
        self.preorder.clear();
    }

    /// Numbers a node without following its edges.
    #[inline(always)]
    pub fn enter(&mut self, graph: &Subgraph, Incidence { neighbour: node, edge }: Incidence) -> Frame {
        self.preorder.push(node);
        let (number, range) = (self.preorder.len() as u32, graph.incidences.range(node as usize));
        self.numbers[node as usize] = number;
        Frame { node, edge, number, low: number, next: range.start as u32, end: range.end as u32 }
    }

    /// Searches from the neighbour in `start`, and returns its frame. As each other node is finished, `on_finish`
    /// gets its frame, its parent's, and the preorder so far, which ends with its subtree.
    #[inline(always)]
    pub fn search(
        &mut self,
        graph: &Subgraph,
        excluded: &[u64],
        start: Incidence,
        mut on_finish: impl FnMut(&Frame, &Frame, &[u32]),
    ) -> Frame {
        let (incidences, mut frame) = (graph.incidences.items(), self.enter(graph, start));
        loop {
            while frame.next < frame.end {
                let incidence = incidences[frame.next as usize];
                frame.next += 1;
                if has(excluded, graph.element_of(incidence)) || incidence.edge == frame.edge {
                    continue;
                }
                match self.numbers[incidence.neighbour as usize] {
                    0 => {
                        self.stack.push(frame);
                        frame = self.enter(graph, incidence);
                    }
                    number => frame.low = frame.low.min(number),
                }
            }
            let Some(mut parent) = self.stack.pop() else { return frame };
            on_finish(&frame, &parent, &self.preorder);
            parent.low = parent.low.min(frame.low);
            frame = parent;
        }
    }
}

/// The effort of one search of the whole graph.
pub fn estimate_effort(graph: &Subgraph) -> usize {
    6 * graph.node_count + 4 * graph.edges.len()
}

/// The effort that local searches may take in one run, before one of the whole graph takes over.
pub fn limit_local_effort(graph: &Subgraph) -> usize {
    400 + estimate_effort(graph) / 2
}
