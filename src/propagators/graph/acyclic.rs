//! The selected edges are a forest: an edge within one of its trees is excluded. That is domain consistent if no
//! variable is there twice. Joining two trees relabels the smaller, so a branch of the search takes O(m log n).
//!
//! ```text
//! memory:  the selection | for each node: its tree's label, the next node of that tree, the label's size
//! ```

use std::sync::Arc;

use super::reasons::Reasons;
use super::{selection, summary};
use crate::ir::Subgraph;
use crate::propagator::{Explanation, Filter, Schedule, Summary, View, WipeOut};
use crate::util::sorting::CompactSort;

const LABEL: usize = 0;
const NEXT: usize = 1;
const SIZE: usize = 2;

/// The graph has no self-loop.
pub struct Acyclic(pub Arc<Subgraph>);

impl Acyclic {
    /// A field's word, and its value while that word is zero.
    #[inline(always)]
    fn locate(&self, node: usize, field: usize) -> (usize, usize) {
        (selection::count_words(&self.0) + 3 * node + field, if field == SIZE { 1 } else { node })
    }

    #[inline(always)]
    fn read(&self, view: &View, node: usize, field: usize) -> usize {
        let (word, initial) = self.locate(node, field);
        view.recall(word) as usize ^ initial
    }

    #[inline(always)]
    fn write(&self, view: &mut View, node: usize, field: usize, value: usize) {
        let (word, initial) = self.locate(node, field);
        view.remember(word, (value ^ initial) as u64);
    }

    /// An edge within one tree has been excluded, so the ends of a selected one are in different trees.
    fn join_trees(&self, view: &mut View, edge: usize) -> Result<(), WipeOut> {
        let graph = &*self.0;
        let mut trees = graph.ends_of(edge).map(|node| self.read(view, node, LABEL));
        trees.compact_sort_by_key(|&label| self.read(view, label, SIZE));
        let ([small, large], sizes) = (trees, trees.map(|label| self.read(view, label, SIZE)));
        let mut node = small;
        for _ in 0..sizes[0] {
            view.spend(20 + 4 * graph.incidences.range(node).len())?;
            for other in graph.incidences.get(node).iter().filter(|it| it.edge as usize != edge) {
                if self.read(view, other.neighbour as usize, LABEL) == large {
                    selection::decide(graph, view, other.edge as usize, false, 0)?;
                }
            }
            node = self.read(view, node, NEXT);
        }
        for _ in 0..sizes[0] {
            self.write(view, node, LABEL, large);
            node = self.read(view, node, NEXT);
        }
        // Swapping two successors joins the circular lists.
        let successors = trees.map(|label| self.read(view, label, NEXT));
        self.write(view, small, NEXT, successors[1]);
        self.write(view, large, NEXT, successors[0]);
        self.write(view, large, SIZE, sizes[0] + sizes[1]);
        Ok(())
    }
}

impl Filter for Acyclic {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        selection::update(
            &self.0,
            view,
            |view, edge, is_selected| {
                if is_selected { self.join_trees(view, edge) } else { Ok(()) }
            },
        )
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().listing_changes().idempotent().exact()
    }

    fn explain(&self, explanation: &mut Explanation) {
        let mut reasons = Reasons::new(&self.0, explanation);
        reasons.require_path(reasons.concluded.expect("it fails only by excluding an edge"));
    }

    fn memory_words(&self) -> usize {
        self.locate(self.0.node_count, LABEL).0
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(summary::build(&self.0, order, view))
    }
}
