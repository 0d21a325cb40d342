//! A simple cycle has no bridge and lies within one biconnected component, a *block*. So bridges are excluded, and
//! once an edge is selected, so is every edge outside its block. This only strengthens [`Cycle`](super::Cycle).

use std::sync::Arc;

use super::low_link::{LowLink, NO_EDGE, estimate_effort, limit_local_effort};
use super::reasons::{Reasons, encode_hint};
use super::selection::{self, Selection};
use super::separators::{Outcome, Separators, list_pairs};
use crate::ir::{Incidence, Subgraph};
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};
use crate::util::bits::has;

/// The concluded edge is a bridge.
const BRIDGE: u32 = 0;
/// The subject is a node without which the concluded edge cannot reach a selected one.
const OTHER_BLOCK: u32 = 1;

const IN_BLOCK: u32 = u32::MAX;

/// Changes that touch more nodes than this have too many pairs of them to follow locally.
const MAX_TOUCHED: usize = 8;

pub struct Blocks(pub Arc<Subgraph>);

#[derive(Default)]
struct Buffers {
    search: LowLink,
    local: Separators,
    /// The ends of the edges that have been excluded since the last run.
    touched: Vec<u32>,
    /// The subtrees that an articulation point cuts off, none within another: their numbers, and that point.
    subtrees: Vec<(std::ops::Range<u32>, u32)>,
    /// By number, the articulation point that cuts the node off, or [`IN_BLOCK`].
    separators: Vec<u32>,
    /// Edges to exclude, each with its hint.
    exclusions: Vec<(usize, u32)>,
}

impl Blocks {
    /// Any new separator lies between two touched nodes. `None` if the whole graph has to be searched.
    fn follow_changes(&self, state: Selection, buffers: &mut Buffers) -> Option<()> {
        let (graph, Buffers { local, touched, exclusions, .. }) = (&*self.0, buffers);
        let list_edges = |node: u32| {
            graph
                .incidences
                .get(node as usize)
                .iter()
                .map(|it| it.edge as usize)
                .filter(|&it| !has(state.excluded, it))
        };
        touched.retain(|&node| list_edges(node).next().is_some());
        touched.sort_unstable();
        touched.dedup();
        let anchor = state.first_selected.map(|edge| graph.edges[edge]);
        (touched.len() <= MAX_TOUCHED && anchor.is_none_or(|[u, v]| u != v)).then_some(())?;
        list_pairs(touched).try_for_each(|pair| {
            let mut has_anchor = false;
            let outcome =
                local.find(graph, state.excluded, pair, anchor.is_some(), |separator| match anchor {
                    None => exclusions.push((separator.element, BRIDGE)),
                    Some(anchor) => {
                        has_anchor |= separator.nodes.iter().any(|node| anchor.contains(node));
                        let hint = encode_hint(OTHER_BLOCK, separator.element);
                        exclusions.extend(
                            separator.nodes.iter().flat_map(|&it| list_edges(it)).map(|it| (it, hint)),
                        );
                    }
                });
            (matches!(outcome, Outcome::Connected) && !has_anchor).then_some(())
        })
    }

    fn find_bridges(&self, state: Selection, Buffers { search, exclusions, .. }: &mut Buffers) {
        for root in 0..self.0.node_count as u32 {
            if search.numbers[root as usize] == 0 {
                let start = Incidence { neighbour: root, edge: NO_EDGE };
                search.search(&self.0, state.excluded, start, |child, parent, _| {
                    exclusions.extend((child.low > parent.number).then_some((child.edge as usize, BRIDGE)));
                });
            }
        }
    }

    fn find_other_blocks(&self, state: Selection, selected: usize, buffers: &mut Buffers) {
        let (graph, Buffers { search, subtrees, separators, exclusions, .. }) = (&*self.0, buffers);
        let [root, child] = graph.edges[selected];
        if root == child {
            return;
        }
        subtrees.clear();
        search.enter(graph, Incidence { neighbour: root, edge: NO_EDGE });
        let start = Incidence { neighbour: child, edge: selected as u32 };
        let top = search.search(graph, state.excluded, start, |child, parent, preorder| {
            if child.low >= parent.number {
                while subtrees.pop_if(|inner| inner.0.start > child.number).is_some() {}
                subtrees.push((child.number..preorder.len() as u32 + 1, parent.node));
            }
        });
        if top.low > 1 {
            return exclusions.push((selected, BRIDGE));
        }
        separators.clear();
        separators.resize(search.preorder.len() + 1, IN_BLOCK);
        // The root cuts off the nodes that were not reached.
        separators[0] = root;
        for (numbers, separator) in subtrees.iter() {
            separators[numbers.start as usize..numbers.end as usize].fill(*separator);
        }
        for edge in state.list_remaining(graph) {
            let ends = graph.edges[edge];
            let [first, second] = ends.map(|node| separators[search.numbers[node as usize] as usize]);
            let separator = if ends[0] == ends[1] { ends[0] } else { first.min(second) };
            if separator != IN_BLOCK {
                exclusions.push((edge, encode_hint(OTHER_BLOCK, separator as usize)));
            }
        }
    }
}

impl Filter for Blocks {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let graph = &*self.0;
        let had_selected = Selection::read(graph, view).first_selected.is_some();
        let mut is_stale = view.recall(selection::count_words(graph)) == 0;
        view.remember(selection::count_words(graph), 1);
        view.with_workspace(|view, buffers: &mut Buffers| {
            buffers.touched.clear();
            buffers.exclusions.clear();
            selection::update(graph, view, |_, edge, is_selected| {
                is_stale |= is_selected && !had_selected;
                buffers.touched.extend_from_slice(if is_selected { &[] } else { &graph.edges[edge] });
                Ok(())
            })?;
            let state = Selection::read(graph, view);
            buffers.local.effort_left = limit_local_effort(graph);
            is_stale = is_stale || self.follow_changes(state, buffers).is_none();
            view.spend(limit_local_effort(graph) - buffers.local.effort_left)?;
            if is_stale {
                view.spend(estimate_effort(graph))?;
                buffers.search.reset(graph);
                buffers.exclusions.clear();
                match state.first_selected {
                    Some(selected) => self.find_other_blocks(state, selected, buffers),
                    None => self.find_bridges(state, buffers),
                }
            }
            buffers
                .exclusions
                .iter()
                .try_for_each(|&(edge, hint)| selection::decide(graph, view, edge, false, hint))
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::default().listing_changes().low_priority()
    }

    fn explain(&self, explanation: &mut Explanation) {
        let (graph, mut reasons) = (&*self.0, Reasons::new(&self.0, explanation));
        let (edge, separator) =
            (reasons.concluded.expect("it fails only by excluding an edge"), reasons.subject);
        let ends = graph.ends_of(edge);
        if reasons.rule == BRIDGE {
            let is_blocked = |incidence: Incidence| incidence.edge as usize == edge;
            let side = reasons.find_side(ends[0], is_blocked);
            return reasons.require_cut(&side, ends[1], is_blocked);
        } else if ends[0] == ends[1] {
            return reasons.require(reasons.find_selected(None, |_| true));
        }
        let find_other_end =
            |edge: usize| graph.ends_of(edge)[usize::from(graph.ends_of(edge)[0] == separator)];
        let is_blocked = |incidence: Incidence| incidence.neighbour as usize == separator;
        let side = reasons.find_side(find_other_end(edge), is_blocked);
        let selected = reasons.find_selected(None, |it| !side.contains[find_other_end(it)]);
        reasons.require(selected);
        reasons.require_cut(&side, find_other_end(selected), is_blocked);
    }

    fn memory_words(&self) -> usize {
        selection::count_words(&self.0) + 1
    }
}
