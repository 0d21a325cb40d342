//! The state of a single cycle: which frontier nodes are the two ends of one segment (Knuth's mates).
//!
//! A slot holds 0 for a node with no selected edge. Otherwise it holds one more than its mate's slot, or than its
//! own if the node is *saturated*, which means that no further edge may touch it.

use smallvec::SmallVec;

use super::slots::{Lanes, SlotAllocator};
use super::{COMPLETE, Frontier, Transition, mark_complete};
use crate::ir::Subgraph;
use crate::store::Atom;

pub struct Mates {
    /// `None` for an edge that the domains have decided.
    steps: Vec<Option<Step>>,
}

struct Step {
    atom: Atom,
    /// The slots of the edge's ends, each with the number of later open edges there.
    ends: [(u32, u32); 2],
    /// The slots that decided edges give a value as they enter, with that value.
    entering: SmallVec<[(u32, u32); 4]>,
    /// Whether every segment of decided edges has entered.
    can_complete: bool,
    is_last: bool,
}

#[derive(PartialEq, Eq)]
enum Outcome {
    Extended,
    Closed,
    Refused,
}

/// Selects the edge between two slots.
#[inline(always)]
fn select_edge(lanes: Lanes, state: &mut [u64], [u, v]: [u32; 2]) -> Outcome {
    let values = [lanes.read(state, u), lanes.read(state, v)];
    if values[0] == u + 1 || values[1] == v + 1 || (u == v && values[0] != 0) {
        return Outcome::Refused;
    }
    let mates = [values[0].checked_sub(1).unwrap_or(u), values[1].checked_sub(1).unwrap_or(v)];
    lanes.write(state, u, u + 1);
    lanes.write(state, v, v + 1);
    if mates[0] == v {
        let has_no_end = (0..lanes.slot_count).all(|slot| [0, slot + 1].contains(&lanes.read(state, slot)));
        return if has_no_end { Outcome::Closed } else { Outcome::Refused };
    }
    lanes.write(state, mates[0], mates[1] + 1);
    lanes.write(state, mates[1], mates[0] + 1);
    Outcome::Extended
}

impl Mates {
    /// `None` if the decided edges violate the constraint.
    pub fn build_summary(
        graph: &Subgraph,
        order: &[usize],
        truths: &[Option<bool>],
    ) -> Option<Frontier<Self>> {
        // The decided edges make a state in which every node is its own slot.
        let wide = Lanes::new(graph.node_count as u32);
        let (mut decided, mut starts_complete) = (vec![0; wide.count_words()], false);
        let mut open_counts = vec![0u32; graph.node_count];
        for (&ends, truth) in graph.edges.iter().zip(truths) {
            match truth {
                Some(true) if starts_complete => return None,
                Some(true) => match select_edge(wide, &mut decided, ends) {
                    Outcome::Refused => return None,
                    outcome => starts_complete = outcome == Outcome::Closed,
                },
                Some(false) => {}
                None => ends.into_iter().for_each(|node| open_counts[node as usize] += 1),
            }
        }
        let find_mate = |node: usize| wide.read(&decided, node as u32).checked_sub(1).map(|it| it as usize);
        let segment_ends = (0..graph.node_count).filter(|&node| find_mate(node).is_some_and(|it| it != node));
        let last_step = order.iter().rposition(|&edge| truths[edge].is_none());
        if segment_ends.clone().any(|node| open_counts[node] == 0)
            || (last_step.is_none() && !starts_complete)
        {
            return None;
        }
        let (mut slots, mut waiting_count) = (SlotAllocator::new(graph.node_count), segment_ends.count());
        let build_step = |(step, &edge): (usize, &usize)| {
            truths[edge].is_none().then_some(())?;
            let (nodes, mut entering) = (graph.ends_of(edge), SmallVec::new());
            nodes.into_iter().for_each(|node| open_counts[node] -= 1);
            let ends = nodes.map(|node| {
                let (slot, is_new) = slots.acquire(node);
                if let Some(mate) = find_mate(node).filter(|_| is_new) {
                    let mate_slot = slots.acquire(mate).0;
                    entering.extend([(slot, mate_slot + 1), (mate_slot, slot + 1)]);
                    waiting_count -= 2 * usize::from(mate != node);
                }
                (slot, open_counts[node])
            });
            nodes.into_iter().filter(|&node| open_counts[node] == 0).for_each(|node| slots.release(node));
            let (can_complete, is_last) = (waiting_count == 0, Some(step) == last_step);
            Some(Step { atom: graph.atoms[edge], ends, entering, can_complete, is_last })
        };
        let steps = order.iter().enumerate().map(build_step).collect();
        Some(Frontier { transition: Self { steps }, starts_complete, lanes: slots.into_lanes() })
    }
}

impl Transition for Mates {
    #[inline(always)]
    fn advance(&self, lanes: Lanes, state: &mut [u64], step: usize, index: usize) -> bool {
        let Some(step) = &self.steps[step] else { return true };
        let is_selected = step.atom.holds_for(index as u64);
        if state[0] == COMPLETE {
            return !is_selected;
        }
        step.entering.iter().for_each(|&(slot, value)| lanes.write(state, slot, value));
        if is_selected {
            let outcome = select_edge(lanes, state, [step.ends[0].0, step.ends[1].0]);
            if outcome != Outcome::Extended {
                mark_complete(state);
                return outcome == Outcome::Closed && step.can_complete;
            }
        }
        let mut is_viable = !step.is_last;
        for (slot, later_count) in step.ends {
            let value = lanes.read(state, slot);
            if later_count == 0 {
                is_viable &= value == 0 || value == slot + 1;
                lanes.write(state, slot, 0);
            } else if later_count == 1 && value == 0 {
                // A cycle cannot pass through one edge, so this merges with the state in which it is saturated.
                lanes.write(state, slot, slot + 1);
            }
        }
        is_viable
    }
}
