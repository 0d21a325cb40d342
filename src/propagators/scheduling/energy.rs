//! Overload checking for a cumulative resource: the tasks within a window need no more energy than it has. It
//! takes O(n log n) (after Wolf and Schrader).

use std::marker::PhantomData;

use super::span::{Span, list_in_order, sort_by_start};
use super::theta_tree::ThetaTree;
use crate::ir::{Operand, Task};
use crate::propagator::{Filter, Schedule, View, WipeOut};
use crate::propagators::amount::Amount;
use crate::propagators::operand::fail;

pub struct EnergyOverload<A> {
    pub tasks: Vec<Task>,
    pub capacity: Operand,
    pub amount: PhantomData<A>,
}

#[derive(Default)]
struct Buffers<A> {
    spans: Vec<Span<A>>,
    by_end: Vec<(A, u32)>,
    tree: ThetaTree<A>,
}

impl<A: Amount> EnergyOverload<A> {
    fn run(&self, view: &mut View, Buffers { spans, by_end, tree }: &mut Buffers<A>) -> Result<(), WipeOut> {
        view.spend(50 * self.tasks.len())?;
        let capacity = A::of(self.capacity.max(view).max(0));
        Span::read_all(&self.tasks, view, spans);
        spans.retain(|span| span.is_present);
        sort_by_start(spans);
        list_in_order(by_end, spans, Span::latest_end);
        tree.reset(spans.len());
        for &(end, leaf) in by_end.iter() {
            let span = &spans[leaf as usize];
            tree.insert(leaf as usize, capacity * span.earliest_start, span.duration * span.demand);
            if tree.envelope() > capacity * end {
                return fail(view, |why| {
                    let (inside, mut energy) =
                        (spans.iter().rev().filter(|it| it.latest_end() <= end), A::ZERO);
                    let is_overloaded = |(_, span): &(usize, &Span<A>)| {
                        energy = energy + span.duration * span.demand;
                        energy > capacity * (end - span.earliest_start)
                    };
                    let (last, first) =
                        inside.clone().enumerate().find(is_overloaded).expect("the tree found one");
                    for span in inside.take(last + 1) {
                        span.require_start_within(
                            why,
                            &self.tasks,
                            first.earliest_start,
                            end - span.duration,
                        );
                    }
                    why.require_max(self.capacity, capacity.into());
                });
            }
        }
        Ok(())
    }
}

impl<A: Amount> Filter for EnergyOverload<A> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.with_workspace(|view, buffers| self.run(view, buffers))
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().optional()
    }
}
