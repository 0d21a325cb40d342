//! The selected edges are one simple cycle. Every degree is 0 or 2, and a *segment*, a maximal path of selected
//! edges, may close only if it is the only one. A decided edge takes constant time, unless it decides others.
//!
//! ```text
//! memory:  the selection | the number of segments | an end of the last to change | a word for each node
//! ```

use std::sync::Arc;

use super::reasons::{Reasons, encode_hint};
use super::selection::{self, Selection};
use super::summary;
use crate::ir::Subgraph;
use crate::propagator::{Explanation, Filter, Schedule, Summary, View, WipeOut};

const SEGMENT_COUNT: usize = 0;
const LAST_END: usize = 1;
const NODES: usize = 2;

/// The subject is a node with two selected edges besides any concluded one.
const SATURATED: u32 = 0;
/// The subject is a node whose other edges are all decided.
const LAST_EDGE: u32 = 1;
/// The concluded edge would close a segment and leave a selected edge out, which may be the subject.
const SUBTOUR: u32 = 2;
/// The subject is the edge that closed the cycle.
const CLOSED: u32 = 3;
/// Every edge is excluded.
const EMPTY: u32 = 4;

pub struct Cycle(pub Arc<Subgraph>);

#[derive(Clone, Copy)]
struct Node {
    /// With one selected edge, the other end of its segment.
    mate: usize,
    selected_count: usize,
    excluded_count: usize,
}

impl Cycle {
    #[inline(always)]
    fn locate(&self, word: usize) -> usize {
        selection::count_words(&self.0) + word
    }

    #[inline(always)]
    fn read_node(&self, view: &View, node: usize) -> Node {
        let word = view.recall(self.locate(NODES + node));
        let (selected_count, excluded_count) = (word as usize & 3, word as u32 as usize >> 2);
        Node { mate: (word >> 32) as usize ^ node, selected_count, excluded_count }
    }

    #[inline(always)]
    fn write_node(&self, view: &mut View, node: usize, Node { mate, selected_count, excluded_count }: Node) {
        let word = ((mate ^ node) as u64) << 32 | (excluded_count << 2 | selected_count) as u64;
        view.remember(self.locate(NODES + node), word);
    }

    /// Counts a decided edge at one of its ends.
    #[inline(always)]
    fn enforce_degree(&self, view: &mut View, node: usize, is_selected: bool) -> Result<(), WipeOut> {
        let (graph, mut counts) = (&*self.0, self.read_node(view, node));
        counts.selected_count += usize::from(is_selected);
        counts.excluded_count += usize::from(!is_selected);
        self.write_node(view, node, counts);
        let incidences = graph.incidences.get(node);
        let (selects, rule) =
            match (counts.selected_count, incidences.len() - counts.selected_count - counts.excluded_count) {
                (2, 1..) if is_selected => (false, SATURATED),
                (selected_count @ ..2, 1) => (selected_count == 1, LAST_EDGE),
                (1, 0) => {
                    view.set_hint(encode_hint(LAST_EDGE, node));
                    return Err(WipeOut);
                }
                _ => return Ok(()),
            };
        view.add_effort(8 * incidences.len());
        for edge in incidences.iter().map(|it| it.edge as usize) {
            if Selection::read(graph, view).is_open(edge) {
                selection::decide(graph, view, edge, selects, encode_hint(rule, node))?;
            }
        }
        Ok(())
    }

    fn exclude_subtour(&self, view: &mut View, edge: usize) -> Result<(), WipeOut> {
        let hint = encode_hint(SUBTOUR, Selection::read(&self.0, view).first_selected.unwrap_or(0));
        selection::decide(&self.0, view, edge, false, hint)
    }

    /// Excludes the open edges between `end` and its mate.
    fn keep_segment_open(&self, view: &mut View, end: usize) -> Result<(), WipeOut> {
        let (graph, mate) = (&*self.0, self.read_node(view, end).mate);
        view.add_effort(graph.incidences.range(end).len());
        for incidence in graph.incidences.get(end).iter().filter(|it| it.neighbour as usize == mate) {
            if Selection::read(graph, view).is_open(incidence.edge as usize) {
                self.exclude_subtour(view, incidence.edge as usize)?;
            }
        }
        Ok(())
    }

    /// Neither end is saturated, or `edge` would have been excluded.
    fn extend_segments(&self, view: &mut View, edge: usize) -> Result<(), WipeOut> {
        let (graph, ends) = (&*self.0, self.0.ends_of(edge));
        let nodes = ends.map(|node| self.read_node(view, node));
        let old_count = view.recall(self.locate(SEGMENT_COUNT)) as usize;
        if ends[0] == ends[1] || nodes[0].mate == ends[1] {
            if old_count > usize::from(ends[0] != ends[1]) {
                return self.exclude_subtour(view, edge);
            }
            view.spend(4 * graph.edges.len())?;
            view.retire();
            return (0..graph.edges.len()).try_for_each(|other| {
                match Selection::read(graph, view).is_open(other) {
                    true => selection::decide(graph, view, other, false, encode_hint(CLOSED, edge)),
                    false => Ok(()),
                }
            });
        }
        let segment_count = old_count + 1 - nodes[0].selected_count - nodes[1].selected_count;
        for (end, mate) in [(nodes[0].mate, nodes[1].mate), (nodes[1].mate, nodes[0].mate)] {
            self.write_node(view, end, Node { mate, ..self.read_node(view, end) });
        }
        if (old_count, segment_count) == (1, 2) {
            self.keep_segment_open(view, view.recall(self.locate(LAST_END)) as usize)?;
        }
        view.remember(self.locate(SEGMENT_COUNT), segment_count as u64);
        if segment_count > 1 {
            return self.keep_segment_open(view, nodes[0].mate);
        }
        view.remember(self.locate(LAST_END), nodes[0].mate as u64);
        Ok(())
    }
}

impl Filter for Cycle {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let graph = &*self.0;
        selection::update(graph, view, |view, edge, is_selected| {
            view.add_effort(25);
            if is_selected {
                self.extend_segments(view, edge)?;
            }
            match graph.ends_of(edge) {
                [u, v] if u == v || view.retired => Ok(()),
                ends => ends.into_iter().try_for_each(|node| self.enforce_degree(view, node, is_selected)),
            }
        })?;
        view.set_hint(EMPTY);
        if Selection::read(graph, view).excluded_count == graph.edges.len() { Err(WipeOut) } else { Ok(()) }
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().listing_changes()
    }

    fn explain(&self, explanation: &mut Explanation) {
        let (graph, mut reasons) = (&*self.0, Reasons::new(&self.0, explanation));
        let subject = reasons.subject;
        let edges_at = |node| graph.incidences.get(node).iter().map(|it| it.edge as usize);
        match (reasons.rule, reasons.concluded) {
            (SATURATED, _) => {
                let mut selected = edges_at(subject).filter(|&edge| reasons.is_selected(edge));
                [selected.next(), selected.next()]
                    .into_iter()
                    .flatten()
                    .for_each(|edge| reasons.require(edge));
            }
            (LAST_EDGE, _) => edges_at(subject).for_each(|edge| reasons.require(edge)),
            (SUBTOUR, Some(edge)) => {
                let mut path = reasons.require_path(edge);
                path.sort_unstable();
                reasons.require(
                    reasons.find_selected(Some(subject), |it| path.binary_search(&(it as u32)).is_err()),
                );
            }
            (CLOSED, _) => {
                reasons.require_path(subject);
                reasons.require(subject);
            }
            _ => (0..graph.edges.len()).for_each(|edge| reasons.require(edge)),
        }
    }

    fn memory_words(&self) -> usize {
        self.locate(NODES + self.0.node_count)
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(summary::build(&self.0, order, view))
    }
}
