//! Tasks that may not overlap: overload checking, detectable precedences and edge finding, each in O(n log n)
//! (after Vilím).

use std::marker::PhantomData;

use super::span::{Span, list_in_order, sort_by_start};
use super::theta_tree::ThetaTree;
use crate::ir::Task;
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};
use crate::propagators::amount::Amount;
use crate::propagators::operand::fail;

pub struct Disjunctive<A> {
    pub tasks: Vec<Task>,
    pub amount: PhantomData<A>,
}

/// Splits off the first group of `spans`, which are in order of earliest start. `extend` takes the group's end so
/// far to its end with one more span, and the group is complete when the next span cannot start before that.
#[inline(always)]
fn split_group<'a, A: Amount>(
    spans: &mut &'a mut [Span<A>],
    extend: impl Fn(A, &Span<A>) -> A,
) -> Option<&'a mut [Span<A>]> {
    let mut end = spans.first()?.earliest_start;
    let is_last = |pair: &[Span<A>]| {
        end = extend(end, &pair[0]);
        end <= pair[1].earliest_start
    };
    let length = spans.windows(2).position(is_last).map_or(spans.len(), |last| last + 1);
    spans.split_off_mut(..length)
}

#[derive(Default)]
struct Buffers<A> {
    /// In order of earliest start, which is that of the leaves.
    spans: Vec<Span<A>>,
    orders: [Vec<(A, u32)>; 2],
    tree: ThetaTree<A>,
}

/// The shortest suffix of the `members` that cannot all end before `end`: its first leaf, and the earliest start
/// that is enough for that.
fn find_critical<A: Amount>(spans: &[Span<A>], members: impl Fn(usize) -> bool, end: A) -> (usize, A) {
    let mut start = end;
    let is_critical = |&leaf: &usize| {
        start = start - spans[leaf].duration;
        spans[leaf].earliest_start >= start
    };
    ((0..spans.len()).rev().filter(|&leaf| members(leaf)).find(is_critical).unwrap_or(0), start)
}

impl<A: Amount> Disjunctive<A> {
    /// A task that cannot end before another's latest start comes after it.
    fn detect_precedences(
        &self,
        view: &mut View,
        spans: &[Span<A>],
        orders: &mut [Vec<(A, u32)>; 2],
        tree: &mut ThetaTree<A>,
    ) -> Result<(), WipeOut> {
        let [by_end, by_start] = orders;
        list_in_order(by_end, spans, Span::earliest_end);
        list_in_order(by_start, spans, |span| span.latest_start);
        tree.reset(spans.len());
        let mut candidates = by_start.iter().filter(|it| spans[it.1 as usize].is_present).peekable();
        for &(end, leaf) in by_end.iter() {
            while let Some(&(_, other)) = candidates.next_if(|it| it.0 < end) {
                tree.insert(
                    other as usize,
                    spans[other as usize].earliest_start,
                    spans[other as usize].duration,
                );
            }
            let (leaf, span) = (leaf as usize, &spans[leaf as usize]);
            if tree.envelope() <= span.earliest_start {
                continue;
            }
            let min = tree.envelope_without(leaf).min(span.latest_start + A::of(1));
            span.delay(view, &self.tasks, min, |why| {
                let precedes = |other: usize| {
                    other != leaf && spans[other].is_present && spans[other].latest_start < end
                };
                let (first, start) = find_critical(spans, precedes, min);
                let others = (first..spans.len()).filter(|&it| precedes(it)).map(|it| &spans[it]);
                let latest = others.clone().map(|it| it.latest_start).max().unwrap_or_default();
                others.for_each(|other| other.require_start_within(why, &self.tasks, start, latest));
                why.require_min(span.start(&self.tasks), (latest - span.duration).into() + 1);
            })?;
        }
        Ok(())
    }

    /// A task that does not fit before the latest end of a set comes after all of it.
    fn find_edges(
        &self,
        view: &mut View,
        spans: &[Span<A>],
        by_end: &mut Vec<(A, u32)>,
        tree: &mut ThetaTree<A>,
    ) -> Result<(), WipeOut> {
        list_in_order(by_end, spans, Span::latest_end);
        tree.fill(spans.iter().map(|span| (span.earliest_start, span.duration, span.is_present)));
        for (rank, &(end, last)) in
            by_end.iter().enumerate().rev().filter(|it| spans[it.1.1 as usize].is_present)
        {
            // Requires the tasks of Θ that, with any `extra` one, cannot end before `min_end`.
            let explain = |why: &mut Explanation, extra: Option<usize>, min_end: A| {
                let mut members = vec![false; spans.len()];
                by_end[..=rank]
                    .iter()
                    .for_each(|it| members[it.1 as usize] = spans[it.1 as usize].is_present);
                let (first, start) =
                    find_critical(spans, |leaf| members[leaf] || Some(leaf) == extra, min_end);
                for span in (first..spans.len()).filter(|&leaf| members[leaf]).map(|leaf| &spans[leaf]) {
                    span.require_start_within(why, &self.tasks, start, end - span.duration);
                }
                extra
                    .into_iter()
                    .for_each(|leaf| why.require_min(spans[leaf].start(&self.tasks), start.into()));
            };
            if tree.envelope() > end {
                return fail(view, |why| explain(why, None, end + A::of(1)));
            }
            while tree.optional_envelope() > end {
                let leaf = tree.find_responsible();
                let min = tree.envelope().min(spans[leaf].latest_start + A::of(1));
                spans[leaf].delay(view, &self.tasks, min, |why| {
                    explain(why, Some(leaf), end + A::of(1));
                    explain(why, None, min);
                })?;
                tree.remove(leaf);
            }
            tree.move_to_lambda(
                last as usize,
                spans[last as usize].earliest_start,
                spans[last as usize].duration,
            );
        }
        Ok(())
    }

    fn prune_group(
        &self,
        view: &mut View,
        spans: &mut [Span<A>],
        orders: &mut [Vec<(A, u32)>; 2],
        tree: &mut ThetaTree<A>,
    ) -> Result<(), WipeOut> {
        for is_mirrored in [false, true] {
            if is_mirrored {
                spans.reverse();
                spans.iter_mut().for_each(|span| *span = span.mirror());
                sort_by_start(spans);
            }
            // Edge finding needs only tasks that would collide if each started as early as it can.
            let mut rest = &mut *spans;
            while let Some(group) =
                split_group(&mut rest, |end, span| end.max(span.earliest_start) + span.duration)
            {
                if group.len() > 1 {
                    view.spend(60 * group.len())?;
                    self.find_edges(view, group, &mut orders[0], tree)?;
                }
            }
            view.spend(40 * spans.len())?;
            self.detect_precedences(view, spans, orders, tree)?;
        }
        Ok(())
    }

    /// Runs the rules on each group of tasks whose time windows overlap.
    fn run(&self, view: &mut View, Buffers { spans, orders, tree }: &mut Buffers<A>) -> Result<(), WipeOut> {
        view.spend(10 * self.tasks.len())?;
        Span::read_all(&self.tasks, view, spans);
        sort_by_start(spans);
        let (mut rest, mut has_overlap) = (&mut spans[..], false);
        while let Some(group) = split_group(&mut rest, |end, span| end.max(span.latest_end())) {
            if group.len() > 1 {
                has_overlap = true;
                self.prune_group(view, group, orders, tree)?;
            }
        }
        view.retired = !has_overlap && self.tasks.iter().all(|task| task.duration.fixed(view).is_some());
        Ok(())
    }
}

impl<A: Amount> Filter for Disjunctive<A> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.with_workspace(|view, buffers| self.run(view, buffers))
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().low_priority()
    }
}
