//! A task's bounds as a filter reads them at the start of a run, in one direction of time.

use crate::ir::{Operand, Task};
use crate::propagator::{Explanation, View, WipeOut};
use crate::propagators::amount::Amount;
use crate::propagators::operand::IndexBounds;

#[derive(Clone, Copy, Default)]
pub struct Span<A> {
    pub earliest_start: A,
    pub latest_start: A,
    pub duration: A,
    pub demand: A,
    pub task: u32,
    /// Otherwise it may yet be absent.
    pub is_present: bool,
    pub is_mirrored: bool,
}

impl<A: Amount> Span<A> {
    /// `None` if the task is absent or may occupy nothing.
    #[inline(always)]
    pub fn read(tasks: &[Task], index: usize, domains: &impl IndexBounds) -> Option<Self> {
        let Task { start, duration, demand, presence } = &tasks[index];
        let (duration, demand) = (A::of(duration.min(domains)), A::of(demand.min(domains)));
        let (is_required, is_possible) = presence.bounds(domains);
        if duration <= A::ZERO || demand <= A::ZERO || is_possible <= 0 {
            return None;
        }
        let (min, max) = start.bounds(domains);
        let (earliest_start, latest_start, task) = (A::of(min), A::of(max), index as u32);
        Some(Self {
            earliest_start,
            latest_start,
            duration,
            demand,
            task,
            is_present: is_required > 0,
            is_mirrored: false,
        })
    }

    #[inline(never)]
    pub fn read_all(tasks: &[Task], view: &View, spans: &mut Vec<Self>) {
        spans.clear();
        for index in 0..tasks.len() {
            if let Some(span) = Self::read(tasks, index, view) {
                spans.push(span);
            }
        }
    }

    #[inline(always)]
    pub fn earliest_end(&self) -> A {
        self.earliest_start + self.duration
    }

    #[inline(always)]
    pub fn latest_end(&self) -> A {
        self.latest_start + self.duration
    }

    #[inline(always)]
    pub fn mirror(self) -> Self {
        let (earliest_start, latest_start) = (-self.latest_end(), -self.earliest_end());
        Self { earliest_start, latest_start, is_mirrored: !self.is_mirrored, ..self }
    }

    /// The start in this direction of time.
    #[inline(always)]
    pub fn start(&self, tasks: &[Task]) -> Operand {
        let start = tasks[self.task as usize].start;
        if self.is_mirrored {
            -Operand { offset: start.offset + self.duration.into(), ..start }
        } else {
            start
        }
    }

    /// Requires its duration and demand, and its presence if that is known.
    pub fn require_size(&self, why: &mut Explanation, tasks: &[Task]) {
        let Task { duration, demand, presence, .. } = tasks[self.task as usize];
        why.require_min(duration, self.duration.into());
        why.require_min(demand, self.demand.into());
        why.require_min(presence, self.is_present.into());
    }

    /// Requires that it starts within `min..=max`, at its size.
    pub fn require_start_within(&self, why: &mut Explanation, tasks: &[Task], min: A, max: A) {
        why.require_min(self.start(tasks), min.into());
        why.require_max(self.start(tasks), max.into());
        self.require_size(why, tasks);
    }

    /// Enforces that the task, if present, starts at `min` or later.
    #[inline(always)]
    pub fn delay(
        &self,
        view: &mut View,
        tasks: &[Task],
        min: A,
        reason: impl FnOnce(&mut Explanation),
    ) -> Result<(), WipeOut> {
        let start = self.start(tasks);
        let reason = |why: &mut Explanation| {
            reason(why);
            self.require_size(why, tasks);
            if !self.is_present {
                why.require_max(start, min.into() - 1);
            }
        };
        if self.is_present {
            start.raise(view, min.into(), reason)
        } else if min > self.latest_start {
            tasks[self.task as usize].presence.lower(view, 0, reason)
        } else {
            Ok(())
        }
    }
}

/// The filters share these sorts, since each instantiation of one is large.
#[inline(never)]
pub fn sort_by_start<A: Amount>(spans: &mut [Span<A>]) {
    spans.sort_unstable_by_key(|span| span.earliest_start);
}

#[inline(never)]
fn sort_by_time<A: Amount>(order: &mut [(A, u32)]) {
    order.sort_unstable_by_key(|it| it.0);
}

/// Replaces `order` with a time of each span and the span's index, earliest first.
#[inline(always)]
pub fn list_in_order<A: Amount>(
    order: &mut Vec<(A, u32)>,
    spans: &[Span<A>],
    get_time: impl Fn(&Span<A>) -> A,
) {
    order.clear();
    order.extend(spans.iter().enumerate().map(|(index, span)| (get_time(span), index as u32)));
    sort_by_time(order);
}
