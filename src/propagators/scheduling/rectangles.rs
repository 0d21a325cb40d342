//! Rectangles that may not overlap, pair by pair: one is left of, right of, below or above the other.

use std::marker::PhantomData;

use super::span::Span;
use crate::ir::Task;
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};
use crate::propagators::amount::Amount;
use crate::propagators::operand::fail;

/// Tasks `2 * i` and `2 * i + 1` are the sides of rectangle `i`.
pub struct Rectangles<A> {
    tasks: Vec<Task>,
    /// For each position, its rectangle.
    owners: Vec<u32>,
    amount: PhantomData<A>,
}

type Rectangle<A> = [Span<A>; 2];

#[derive(Default)]
struct Buffers<A> {
    sides: Vec<Span<A>>,
    /// By rectangle, whether it has changed since the last run.
    is_changed: Vec<bool>,
    /// Those that may be present.
    rectangles: Vec<Rectangle<A>>,
}

/// Whether their bounding boxes overlap.
#[inline(always)]
fn can_overlap<A: Amount>(a: &Rectangle<A>, b: &Rectangle<A>) -> bool {
    let overlaps = |axis: usize| {
        (a[axis].earliest_start < b[axis].latest_end()) & (b[axis].earliest_start < a[axis].latest_end())
    };
    overlaps(0) & overlaps(1)
}

impl<A: Amount> Rectangles<A> {
    pub fn new(tasks: Vec<Task>, arity: usize) -> Self {
        let mut owners = vec![0; arity];
        for (index, task) in tasks.iter().enumerate() {
            let positions =
                [task.start, task.duration, task.presence].into_iter().filter_map(|it| it.position);
            positions.for_each(|position| owners[position as usize] = index as u32 / 2);
        }
        Self { tasks, owners, amount: PhantomData }
    }

    #[inline(never)]
    fn separate(&self, view: &mut View, a: &Rectangle<A>, b: &Rectangle<A>) -> Result<(), WipeOut> {
        let orders = [(&a[0], &b[0]), (&b[0], &a[0]), (&a[1], &b[1]), (&b[1], &a[1])];
        let is_possible =
            |(first, second): &(&Span<A>, &Span<A>)| first.earliest_end() <= second.latest_start;
        let mut possible = orders.into_iter().filter(is_possible);
        let (only, None) = (possible.next(), possible.next()) else { return Ok(()) };
        let explain = |why: &mut Explanation| {
            for (first, second) in orders.into_iter().filter(|order| !is_possible(order)) {
                why.require_min(first.start(&self.tasks), (second.latest_start - first.duration).into() + 1);
                why.require_max(second.start(&self.tasks), second.latest_start.into());
            }
            a.iter().chain(b).for_each(|side| side.require_size(why, &self.tasks));
        };
        match (only, a[0].is_present, b[0].is_present) {
            (None, true, true) => fail(view, explain),
            (None, true, false) => self.tasks[b[0].task as usize].presence.lower(view, 0, explain),
            (None, false, true) => self.tasks[a[0].task as usize].presence.lower(view, 0, explain),
            (Some((first, second)), true, true) => [(*first, *second), (second.mirror(), first.mirror())]
                .into_iter()
                .try_for_each(|(first, second)| {
                    second.delay(view, &self.tasks, first.earliest_end(), |why| {
                        explain(why);
                        why.require_min(first.start(&self.tasks), first.earliest_start.into());
                    })
                }),
            _ => Ok(()),
        }
    }

    fn run(
        &self,
        view: &mut View,
        Buffers { sides, is_changed, rectangles }: &mut Buffers<A>,
    ) -> Result<(), WipeOut> {
        is_changed.clear();
        is_changed.resize(self.tasks.len() / 2, view.recall(0) == 0);
        view.remember(0, 1);
        view.changed().for_each(|position| is_changed[self.owners[position] as usize] = true);
        Span::read_all(&self.tasks, view, sides);
        rectangles.clear();
        for pair in sides.windows(2).filter(|pair| pair[0].task ^ pair[1].task == 1) {
            rectangles.push([pair[0], pair[1]]);
        }
        for (index, rectangle) in
            rectangles.iter().enumerate().filter(|it| is_changed[it.1[0].task as usize / 2])
        {
            view.spend(4 * rectangles.len())?;
            for (other_index, other) in rectangles.iter().enumerate() {
                let count_orders = |axis: usize| {
                    let (a, b) = (&rectangle[axis], &other[axis]);
                    u8::from(a.earliest_end() <= b.latest_start)
                        + u8::from(b.earliest_end() <= a.latest_start)
                };
                if (count_orders(0) + count_orders(1) < 2)
                    & can_overlap(rectangle, other)
                    & (other_index != index)
                {
                    self.separate(view, rectangle, other)?;
                }
            }
        }
        Ok(())
    }
}

impl<A: Amount> Filter for Rectangles<A> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.with_workspace(|view, buffers| self.run(view, buffers))
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().listing_changes().low_priority()
    }

    fn memory_words(&self) -> usize {
        1
    }
}
