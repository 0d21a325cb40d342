//! The *terminals* are connected: the selected nodes, or all nodes where edges are selected.
//!
//! A node that no terminal reaches is excluded, and an articulation point or bridge with terminals on both sides
//! is selected. That is domain consistent if no variable is there twice. Changes are followed locally while that
//! is cheap, and otherwise by one search of the whole graph.

use std::sync::Arc;

use smallvec::SmallVec;

use super::low_link::{LowLink, NO_EDGE, estimate_effort, limit_local_effort};
use super::reasons::{Reasons, encode_hint};
use super::selection::{self, Selection};
use super::separators::{Outcome, Separators, list_pairs};
use super::summary;
use crate::ir::{Incidence, Subgraph};
use crate::propagator::{Explanation, Filter, Schedule, Summary, View, WipeOut};
use crate::util::bits::has;

/// The subject is a terminal that the concluded element separates from another.
const SEPARATOR: u32 = 0;
/// The subject is a terminal that the concluded node cannot reach.
const UNREACHABLE: u32 = 1;
/// The subject is a terminal that cannot reach another.
const DISCONNECTED: u32 = 2;

/// An excluded node with more neighbours than this has too many pairs of them to follow locally.
const MAX_NEIGHBOURS: usize = 8;

pub struct Connectivity(pub Arc<Subgraph>);

#[derive(Default)]
struct Buffers {
    search: LowLink,
    separators: Separators,
    /// Elements to decide, with whether to select each, and the hint.
    decisions: Vec<(usize, bool, u32)>,
}

impl Connectivity {
    /// Searches the whole graph from the terminal `root`. The error is a terminal that it does not reach.
    fn find_decisions(&self, state: Selection, root: usize, buffers: &mut Buffers) -> Result<(), usize> {
        let (graph, Buffers { search, decisions, .. }) = (&*self.0, buffers);
        let is_terminal = |node: usize| !graph.selects_nodes() || has(state.selected, node);
        // The terminal with the highest number so far is in every finished subtree that has any.
        let mut last_terminal = (0, root);
        search.reset(graph);
        let start = Incidence { neighbour: root as u32, edge: NO_EDGE };
        search.search(graph, state.excluded, start, |child, parent, _| {
            if is_terminal(child.node as usize) {
                last_terminal = last_terminal.max((child.number, child.node as usize));
            }
            let (element, is_separator) = if graph.selects_nodes() {
                (parent.node as usize, child.low >= parent.number)
            } else {
                (child.edge as usize, child.low > parent.number)
            };
            if is_separator && last_terminal.0 >= child.number && state.is_open(element) {
                decisions.push((element, true, encode_hint(SEPARATOR, last_terminal.1)));
            }
        });
        let excluded_count = if graph.selects_nodes() { state.excluded_count } else { 0 };
        if search.preorder.len() + excluded_count < graph.node_count {
            for node in (0..graph.node_count).filter(|&node| search.numbers[node] == 0) {
                if is_terminal(node) {
                    return Err(node);
                } else if state.is_open(node) {
                    decisions.push((node, false, encode_hint(UNREACHABLE, root)));
                }
            }
        }
        Ok(())
    }

    /// Follows the decision of one element, which `state` has. `None` if the whole graph has to be searched.
    fn follow_change(&self, state: Selection, element: usize, buffers: &mut Buffers) -> Option<()> {
        let graph = &*self.0;
        match (graph.selects_nodes(), has(state.selected, element)) {
            // Selecting an edge changes no cut.
            (false, true) => Some(()),
            (false, false) => self.follow_pair(state, graph.edges[element], buffers),
            (true, true) => {
                // What separates a new terminal from one of the others separates it from all, or is selected.
                let nearest =
                    buffers.separators.find_nearest(graph, state.excluded, element as u32, state.selected)?;
                self.follow_pair(state, [element as u32, nearest], buffers)
            }
            (true, false) if state.selected_count == 0 => Some(()),
            (true, false) => {
                let incidences =
                    Some(graph.incidences.get(element)).filter(|it| it.len() <= MAX_NEIGHBOURS)?;
                let neighbours =
                    incidences.iter().map(|it| it.neighbour).filter(|&it| !has(state.excluded, it as usize));
                let neighbours: SmallVec<[_; MAX_NEIGHBOURS]> = neighbours.collect();
                list_pairs(&neighbours)
                    .filter(|it| it[0] != it[1])
                    .try_for_each(|pair| self.follow_pair(state, pair, buffers))
            }
        }
    }

    fn follow_pair(&self, state: Selection, ends: [u32; 2], buffers: &mut Buffers) -> Option<()> {
        let (graph, Buffers { separators, decisions, .. }) = (&*self.0, buffers);
        let is_terminal = |&&node: &&u32| !graph.selects_nodes() || has(state.selected, node as usize);
        // For each end, the number of terminals on its side and one of them.
        let mut sides = [(0, 0); 2];
        let outcome = separators.find(graph, state.excluded, ends, graph.selects_nodes(), |separator| {
            let (count, terminal) = &mut sides[separator.end];
            separator.nodes.iter().filter(is_terminal).for_each(|&it| (*count, *terminal) = (*count + 1, it));
            if state.is_open(separator.element)
                && (!graph.selects_nodes() || (1..state.selected_count).contains(count))
            {
                decisions.push((separator.element, true, encode_hint(SEPARATOR, *terminal as usize)));
            }
        });
        match outcome {
            Outcome::Connected => Some(()),
            Outcome::Disconnected(nodes) if !nodes.iter().any(|it| is_terminal(&it)) => {
                let hint = encode_hint(UNREACHABLE, state.first_selected?);
                decisions.extend(nodes.iter().map(|&node| (node as usize, false, hint)));
                Some(())
            }
            _ => None,
        }
    }
}

impl Filter for Connectivity {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let graph = &*self.0;
        let mut is_stale = view.recall(selection::count_words(graph)) == 0;
        view.remember(selection::count_words(graph), 1);
        view.with_workspace(|view, buffers: &mut Buffers| {
            buffers.decisions.clear();
            buffers.separators.effort_left = limit_local_effort(graph);
            selection::update(graph, view, |view, element, _| {
                is_stale =
                    is_stale || self.follow_change(Selection::read(graph, view), element, buffers).is_none();
                Ok(())
            })?;
            view.spend(limit_local_effort(graph) - buffers.separators.effort_left)?;
            let root =
                if graph.selects_nodes() { Selection::read(graph, view).first_selected } else { Some(0) };
            if let Some(root) = root.filter(|_| is_stale) {
                view.spend(estimate_effort(graph))?;
                buffers.decisions.clear();
                if let Err(terminal) = self.find_decisions(Selection::read(graph, view), root, buffers) {
                    view.set_hint(encode_hint(DISCONNECTED, terminal));
                    return Err(WipeOut);
                }
            }
            let mut decisions = buffers.decisions.iter();
            decisions.try_for_each(|&(it, is_selected, hint)| {
                selection::decide(graph, view, it, is_selected, hint)
            })
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().listing_changes().low_priority().exact()
    }

    fn explain(&self, explanation: &mut Explanation) {
        let (graph, mut reasons) = (&*self.0, Reasons::new(&self.0, explanation));
        let (terminal, concluded) = (reasons.subject, reasons.concluded);
        let start = concluded.filter(|_| reasons.rule == UNREACHABLE).unwrap_or(terminal);
        let is_blocked = |incidence| Some(graph.element_of(incidence)) == concluded;
        let side = reasons.find_side(start, is_blocked);
        let outside = if graph.selects_nodes() {
            let outside = reasons.find_selected(Some(terminal), |node| !side.contains[node]);
            [start, outside].into_iter().for_each(|node| reasons.require(node));
            outside
        } else {
            side.contains.zeroes().next().expect("the cut has two sides")
        };
        reasons.require_cut(&side, outside, is_blocked);
    }

    fn memory_words(&self) -> usize {
        selection::count_words(&self.0) + 1
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        Some(summary::build(&self.0, order, view))
    }
}
