//! Timetabling for a cumulative resource: no task overlaps a time at which the compulsory parts of the others
//! leave it too little. Explanations are pointwise where they can be (after Schutt, Feydy, Stuckey and Wallace).

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::span::Span;
use crate::ir::{Operand, Task};
use crate::propagator::{Explanation, Filter, Schedule, View, WipeOut};
use crate::propagators::amount::Amount;
use crate::store::Atom;
use crate::util::sorting::CompactSort;

pub struct Timetable<A> {
    pub tasks: Vec<Task>,
    pub capacity: Operand,
    pub amount: PhantomData<A>,
}

/// A period over which the same compulsory parts add up to `height`.
#[derive(Clone, Copy)]
struct Segment<A> {
    start: A,
    end: A,
    height: A,
}

#[derive(Default)]
struct Buffers<A> {
    spans: Vec<Span<A>>,
    /// Each is a time and a change of height.
    changes: Vec<(A, A)>,
    profile: Vec<Segment<A>>,
}

impl<A: Amount> Timetable<A> {
    /// Few tasks other than `skipped` whose compulsory parts cover `first..=last` and need more than `room`.
    fn find_cover(
        &self,
        why: &Explanation,
        skipped: u32,
        is_mirrored: bool,
        [first, last]: [A; 2],
        room: A,
    ) -> SmallVec<[Span<A>; 8]> {
        let spans = (0..self.tasks.len()).filter_map(|index| Span::read(&self.tasks, index, why));
        let mut cover: SmallVec<[Span<A>; 8]> = spans
            .map(|span| if is_mirrored { span.mirror() } else { span })
            .filter(|it| {
                it.latest_start <= first && it.earliest_end() > last && it.is_present && it.task != skipped
            })
            .collect();
        cover.compact_sort_by_key(|span| span.demand);
        let mut surplus = cover.iter().fold(-room, |total, span| total + span.demand);
        cover.retain(|span| {
            let is_needed = span.demand >= surplus;
            surplus = if is_needed { surplus } else { surplus - span.demand };
            is_needed
        });
        cover
    }

    fn require_cover(&self, why: &mut Explanation, cover: &[Span<A>], [first, last]: [A; 2]) {
        cover
            .iter()
            .for_each(|it| it.require_start_within(why, &self.tasks, last + A::of(1) - it.duration, first));
    }

    /// Why the task cannot start before `min`, given a segment that it overlaps and that ends at `end`.
    fn explain_delay(&self, why: &mut Explanation, span: &Span<A>, end: A, min: A) {
        let (one, capacity) = (A::of(1), self.capacity.max(why));
        let period = [end.min(span.earliest_end()) - one, end - one];
        let cover = self.find_cover(why, span.task, span.is_mirrored, period, A::of(capacity) - span.demand);
        let last = cover.iter().map(|other| other.latest_start).fold(min - one, A::max);
        let first = last.min(span.earliest_end() - one);
        self.require_cover(why, &cover, [first, last]);
        why.require_min(span.start(&self.tasks), (first + one - span.duration).into());
        why.require_max(self.capacity, capacity);
    }

    #[inline(always)]
    fn sweep(
        &self,
        view: &mut View,
        mut span: Span<A>,
        room: A,
        segments: impl Iterator<Item = Segment<A>>,
    ) -> Result<(), WipeOut> {
        let own = if span.is_present { span.latest_start..span.earliest_end() } else { A::ZERO..A::ZERO };
        for Segment { start, end, height } in segments {
            if start >= span.earliest_end() {
                break;
            } else if height <= room || end <= span.earliest_start || own.contains(&start) {
                continue;
            }
            let (operand, Task { duration, .. }) = (span.start(&self.tasks), self.tasks[span.task as usize]);
            match operand.position {
                // A later explanation could not tell which duration the mirror image had.
                Some(position)
                    if span.is_present && duration.position.is_none() && end <= span.latest_start =>
                {
                    view.set_hint(2 * span.task + u32::from(span.is_mirrored));
                    view.apply_at(position as usize, operand.at_least(end.into()))?;
                }
                _ => {
                    let min = end.min(span.latest_start + A::of(1));
                    span.delay(view, &self.tasks, min, |why| self.explain_delay(why, &span, end, min))?;
                }
            }
            span.earliest_start = if span.is_present { end } else { span.earliest_start };
        }
        Ok(())
    }

    fn run(
        &self,
        view: &mut View,
        Buffers { spans, changes, profile }: &mut Buffers<A>,
    ) -> Result<(), WipeOut> {
        view.spend(12 * self.tasks.len())?;
        self.capacity.raise(view, 0, |_| {})?;
        Span::read_all(&self.tasks, view, spans);
        changes.clear();
        for span in spans.iter() {
            if span.is_present {
                self.capacity.raise(view, span.demand.into(), |why| span.require_size(why, &self.tasks))?;
            }
            if span.is_present && span.latest_start < span.earliest_end() {
                changes.extend([(span.latest_start, span.demand), (span.earliest_end(), -span.demand)]);
            }
        }
        changes.sort_unstable_by_key(|it| it.0);
        profile.clear();
        let (mut height, mut peak) = (A::ZERO, (A::ZERO, A::ZERO));
        for pair in changes.windows(2) {
            height = height + pair[0].1;
            if pair[0].0 < pair[1].0 && height > A::ZERO {
                profile.push(Segment { start: pair[0].0, end: pair[1].0, height });
                peak = if height > peak.0 {
                    (height, pair[0].0 + (pair[1].0 - pair[0].0) / A::of(2))
                } else {
                    peak
                };
            }
        }
        let capacity = A::of(self.capacity.max(view));
        let needed = peak.0.min(capacity + A::of(1));
        self.capacity.raise(view, needed.into(), |why| {
            let cover = self.find_cover(why, u32::MAX, false, [peak.1; 2], needed - A::of(1));
            self.require_cover(why, &cover, [peak.1; 2]);
        })?;
        for span in spans.iter() {
            let room = capacity - span.demand;
            if room < A::ZERO {
                self.tasks[span.task as usize].presence.lower(view, 0, |why| {
                    Span { is_present: false, ..*span }.require_size(why, &self.tasks);
                    why.require_max(self.capacity, span.demand.into() - 1);
                })?;
            } else if peak.0 > room && (span.earliest_start < span.latest_start || !span.is_present) {
                let first = profile.partition_point(|segment| segment.end <= span.earliest_start);
                self.sweep(view, *span, room, profile[first..].iter().copied())?;
                let earlier = profile[first..].partition_point(|segment| segment.start < span.latest_end());
                let mirror = |it: &Segment<A>| Segment { start: -it.end, end: -it.start, height: it.height };
                self.sweep(view, span.mirror(), room, profile[first..][..earlier].iter().rev().map(mirror))?;
            }
        }
        Ok(())
    }
}

impl<A: Amount> Filter for Timetable<A> {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.with_workspace(|view, buffers| self.run(view, buffers))
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().low_priority()
    }

    fn explain(&self, why: &mut Explanation) {
        let span = Span::<A>::read(&self.tasks, why.hint() as usize / 2, why).expect("it was delayed");
        let span = if why.hint() % 2 == 1 { span.mirror() } else { span };
        let start = span.start(&self.tasks);
        let to_value = |atom| match atom {
            Atom::AtLeast(index) | Atom::AtMost(index) => A::of(start.value(index)),
            _ => unreachable!("a delay is a bound"),
        };
        let (_, conclusion) = why.conclusion().expect("failures have stored reasons");
        self.explain_delay(why, &span, to_value(why.requested), to_value(conclusion));
        span.require_size(why, &self.tasks);
    }
}
