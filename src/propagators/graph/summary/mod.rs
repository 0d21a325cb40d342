//! Counting states by the frontier method (Knuth's Simpath; Sekine, Imai and Tani).
//!
//! The *frontier* is the nodes that both earlier and later steps touch. Each has a *slot* in the state for as long
//! as that lasts. Elements that the domains have already decided are contracted or deleted first, so the order in
//! which the counter reads them does not widen the frontier.

mod mates;
mod partition;
mod slots;

use self::mates::Mates;
use self::partition::Partition;
use self::slots::Lanes;
use crate::ir::{Property, Subgraph};
use crate::propagator::{Summary, View};

/// The first word of a state in which the subgraph is complete, so that nothing more can be selected.
const COMPLETE: u64 = u64::MAX;

pub fn build(graph: &Subgraph, order: &[usize], view: &View) -> Box<dyn Summary> {
    let truths: Vec<_> = graph.atoms.iter().enumerate().map(|(it, &atom)| view.truth_at(it, atom)).collect();
    let summary: Option<Box<dyn Summary>> = match graph.property {
        Property::Cycle => Mates::build_summary(graph, order, &truths).map(|it| Box::new(it) as _),
        _ => Partition::build_summary(graph, order, &truths).map(|it| Box::new(it) as _),
    };
    summary.unwrap_or_else(|| Box::new(Violated))
}

/// How reading one element changes a state.
trait Transition: Send + Sync {
    /// As [`Summary::absorb`], for a state that is laid out as `lanes`.
    fn advance(&self, lanes: Lanes, state: &mut [u64], step: usize, index: usize) -> bool;
}

pub struct Frontier<T> {
    transition: T,
    starts_complete: bool,
    lanes: Lanes,
}

impl<T: Transition> Summary for Frontier<T> {
    fn start(&self) -> Vec<u64> {
        let mut state = vec![0; self.lanes.count_words()];
        if self.starts_complete {
            mark_complete(&mut state);
        }
        state
    }

    #[inline(always)]
    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        match state {
            [word] => self.transition.advance(Lanes::NIBBLES, std::slice::from_mut(word), step, index),
            _ => self.transition.advance(self.lanes, state, step, index),
        }
    }
}

/// For domains whose decided elements already violate the constraint.
struct Violated;

impl Summary for Violated {
    fn start(&self) -> Vec<u64> {
        vec![0]
    }

    fn absorb(&self, _: &mut [u64], _: usize, _: usize) -> bool {
        false
    }
}

#[inline(always)]
fn mark_complete(state: &mut [u64]) {
    state.fill(0);
    state[0] = COMPLETE;
}
