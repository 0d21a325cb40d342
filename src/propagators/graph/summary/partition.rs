//! The state of connectivity and acyclicity: the partition of the frontier into components.
//!
//! A slot holds 0 for a node that is not selected, and otherwise one more than the lowest slot of its component.

use super::slots::{Lanes, SlotAllocator};
use super::{COMPLETE, Frontier, Transition, mark_complete};
use crate::ir::{Property, Subgraph};
use crate::store::Atom;
use crate::util::csr::CsrLists;
use crate::util::disjoint_sets::DisjointSets;

pub struct Partition {
    is_acyclic: bool,
    is_connected: bool,
    steps: Vec<Step>,
    /// By step: the slots of terminals that enter, those that selecting joins, and those that leave.
    entering: CsrLists<u32>,
    joined: CsrLists<u32>,
    leaving: CsrLists<u32>,
}

#[derive(Clone, Copy)]
struct Step {
    /// Where it holds, the element is selected. It never does for one that changes nothing.
    atom: Atom,
    /// The slot that `joined` is joined to: the node's own, or that of one end of the edge.
    pivot: u32,
    /// Whether every terminal has entered.
    can_complete: bool,
}

/// The graph with its decided elements contracted or deleted. A *terminal* is a component of those selected.
struct Minor {
    /// By open element, the nodes that it touches, with the pivot first.
    touched: CsrLists<u32>,
    terminals: Vec<bool>,
}

impl Minor {
    /// `None` if selected edges form a cycle that is not allowed.
    fn new(graph: &Subgraph, truths: &[Option<bool>], ranks: &[usize], is_acyclic: bool) -> Option<Self> {
        let (mut sets, is_selected) =
            (DisjointSets::new(graph.node_count), |it: usize| truths[it] == Some(true));
        for edge in 0..graph.edges.len() {
            let [u, v] = graph.ends_of(edge);
            let is_contracted =
                if graph.selects_nodes() { is_selected(u) && is_selected(v) } else { is_selected(edge) };
            if is_contracted && !sets.union(u, v) && is_acyclic {
                return None;
            }
        }
        let is_terminal = |node| sets.find(node) == node && (!graph.selects_nodes() || is_selected(node));
        let (terminals, mut touched) =
            ((0..graph.node_count).map(is_terminal).collect(), CsrLists::default());
        for element in (0..truths.len()).filter(|&it| truths[it].is_none()) {
            if !graph.selects_nodes() {
                graph
                    .ends_of(element)
                    .into_iter()
                    .for_each(|node| touched.push(element, sets.find(node) as u32));
                continue;
            }
            touched.push(element, element as u32);
            for node in graph.incidences.get(element).iter().map(|it| it.neighbour as usize) {
                if truths[node].unwrap_or(ranks[node] < ranks[element]) {
                    touched.push(element, sets.find(node) as u32);
                }
            }
        }
        Some(Self { touched, terminals })
    }
}

impl Partition {
    /// `None` if the decided elements violate the constraint.
    pub fn build_summary(
        graph: &Subgraph,
        order: &[usize],
        truths: &[Option<bool>],
    ) -> Option<Frontier<Self>> {
        let (is_acyclic, is_connected) =
            (graph.property == Property::Acyclic, graph.property != Property::Acyclic);
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &element)| ranks[element] = rank);
        let Minor { touched, terminals } = Minor::new(graph, truths, &ranks, is_acyclic)?;
        let mut last_steps = vec![None; graph.node_count];
        for (step, &element) in order.iter().enumerate() {
            touched.get(element).iter().for_each(|&node| last_steps[node as usize] = Some(step));
        }
        let mut waiting_count = terminals.iter().filter(|&&it| it).count();
        let starts_complete =
            is_connected && terminals.iter().zip(&last_steps).any(|it| matches!(it, (true, None)));
        if starts_complete && waiting_count > 1 {
            return None;
        }
        let (mut slots, mut steps) = (SlotAllocator::new(graph.node_count), Vec::with_capacity(order.len()));
        let [mut entering, mut joined, mut leaving] = [(); 3].map(|()| CsrLists::default());
        for (step, &element) in order.iter().enumerate() {
            let (nodes, mut pivot) = (touched.get(element), None);
            for &node in nodes {
                let (slot, is_new) = slots.acquire(node as usize);
                if is_new && terminals[node as usize] {
                    entering.push(step, slot);
                    waiting_count -= 1;
                }
                if pivot.is_some() {
                    joined.push(step, slot);
                }
                pivot = pivot.or(Some(slot));
            }
            for node in nodes.iter().map(|&it| it as usize).filter(|&it| last_steps[it] == Some(step)) {
                slots.find_slot(node).into_iter().for_each(|slot| leaving.push(step, slot));
                slots.release(node);
            }
            let atom = if nodes.is_empty() { Atom::FALSE } else { graph.atoms[element] };
            steps.push(Step { atom, pivot: pivot.unwrap_or(0), can_complete: waiting_count == 0 });
        }
        let transition = Self { is_acyclic, is_connected, steps, entering, joined, leaving };
        Some(Frontier { transition, starts_complete, lanes: slots.into_lanes() })
    }
}

impl Transition for Partition {
    #[inline(always)]
    fn advance(&self, lanes: Lanes, state: &mut [u64], step: usize, index: usize) -> bool {
        let Step { atom, pivot, can_complete } = self.steps[step];
        let is_selected = atom.holds_for(index as u64);
        if state[0] == COMPLETE {
            return !is_selected;
        }
        self.entering.get(step).iter().for_each(|&slot| lanes.write(state, slot, slot + 1));
        if is_selected {
            let mut label = lanes.read(state, pivot);
            if label == 0 {
                label = pivot + 1;
                lanes.write(state, pivot, label);
            }
            for &slot in self.joined.get(step) {
                let other = lanes.read(state, slot);
                if other == label && self.is_acyclic {
                    return false;
                } else if other != 0 {
                    lanes.replace(state, other.max(label), other.min(label));
                    label = other.min(label);
                }
            }
        }
        for &slot in self.leaving.get(step) {
            let label = lanes.read(state, slot);
            lanes.write(state, slot, 0);
            if label != slot + 1 {
                continue;
            } else if let Some(lowest) = lanes.find(state, label) {
                lanes.replace(state, label, lowest + 1);
            } else if self.is_connected {
                // The component can grow no more, so it has to be the only one.
                let is_alone = can_complete && state.iter().all(|&word| word == 0);
                mark_complete(state);
                return is_alone;
            }
        }
        true
    }
}
