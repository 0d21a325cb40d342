//! All-different on numbers of any width: value elimination, and bounds consistency by Hall intervals (after
//! López-Ortiz, Quimper, Tromp and van Beek), in O(n log n).

use super::value::poll_periodically;
use crate::ir::Operand;
use crate::propagator::{Explanation, Filter, Schedule, View, Wake, WipeOut};
use crate::propagators::operand::fail;
use crate::propagators::sorting::sort_again;
use crate::util::sorting::CompactSort;

/// A fixed operand's value leaves the others. Operand `i` is at position `i`.
pub struct DistinctValues(pub Vec<Operand>);

impl Filter for DistinctValues {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        for position in view.changed() {
            let Some(value) = self.0[position].fixed(view) else { continue };
            view.set_hint(position as u32);
            for (other, operand) in self.0.iter().enumerate().filter(|it| it.0 != position) {
                view.apply_at(other, !operand.equal_to(value))?;
                poll_periodically(view, other)?;
            }
            view.spend(self.0.len())?;
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule::on(Wake::OnFixed).listing_changes()
    }

    fn explain(&self, why: &mut Explanation) {
        why.require_domain_at(why.hint() as usize);
    }
}

pub struct DistinctBounds(pub Vec<Operand>);

#[derive(Default)]
struct Buffers {
    /// Each operand's minimum, and one more than its maximum.
    intervals: Vec<[i128; 2]>,
    /// The distinct ends in ascending order, between two sentinels.
    ends: Vec<i128>,
    /// Each operand's ends, as indices into `ends`.
    ranks: Vec<[u32; 2]>,
    /// By end: the free values just below it, and two forests over the ends, of full gaps and of Hall intervals.
    capacities: Vec<i128>,
    full: Vec<u32>,
    hall: Vec<u32>,
}

fn find_root(forest: &[u32], mut node: u32) -> u32 {
    while forest[node as usize] > node {
        node = forest[node as usize];
    }
    node
}

fn compress_path(forest: &mut [u32], mut node: u32, end: u32, root: u32) {
    while node != end {
        node = std::mem::replace(&mut forest[node as usize], root);
    }
}

impl Buffers {
    /// `orders` has the operands by minimum, and by maximum.
    fn rank(&mut self, [by_min, by_max]: [&[u32]; 2]) {
        let Self { intervals, ends, ranks, .. } = self;
        ends.clear();
        ends.push(intervals[by_min[0] as usize][0] - 2);
        ranks.resize(intervals.len(), [0; 2]);
        let mut minimums = by_min.iter().peekable();
        let mut add = |operand: u32, side: usize| {
            let end = intervals[operand as usize][side];
            if ends.last() != Some(&end) {
                ends.push(end);
            }
            ranks[operand as usize][side] = ends.len() as u32 - 1;
        };
        for &operand in by_max {
            let end = intervals[operand as usize][1];
            while let Some(&other) = minimums.next_if(|&&other| intervals[other as usize][0] < end) {
                add(other, 0);
            }
            add(operand, 1);
        }
        ends.push(ends[ends.len() - 1] + 2);
    }

    /// Negates every number, so that the same pass lowers maximums.
    fn mirror(&mut self) {
        let last = self.ends.len() as u32 - 1;
        self.ends.reverse();
        self.ends.iter_mut().for_each(|end| *end = 1 - *end);
        self.ranks.iter_mut().for_each(|ranks| *ranks = [last - ranks[1], last - ranks[0]]);
        self.intervals.iter_mut().for_each(|ends| *ends = [1 - ends[1], 1 - ends[0]]);
    }
}

impl DistinctBounds {
    fn raise_minimums(
        &self,
        view: &mut View,
        buffers: &mut Buffers,
        by_max: impl Iterator<Item = u32>,
        is_mirrored: bool,
    ) -> Result<(), WipeOut> {
        let Buffers { intervals, ends, ranks, capacities, full, hall } = buffers;
        let orient = |index: usize| if is_mirrored { -self.0[index] } else { self.0[index] };
        for forest in [&mut *full, &mut *hall] {
            forest.clear();
            forest.extend((0..ends.len() as u32).map(|node| node.saturating_sub(1)));
        }
        capacities.clear();
        capacities.extend([0].into_iter().chain(ends.windows(2).map(|pair| pair[1] - pair[0])));
        // Finds the shortest interval from `start` or below to `end` that holds `excess` more operands than values.
        let explain = |why: &mut Explanation, start: i128, end: i128, excess: i128| {
            let mut inside: Vec<_> = (0..intervals.len()).filter(|&it| intervals[it][1] <= end).collect();
            inside.compact_sort_by_key(|&it| -intervals[it][0]);
            let is_full = |count: usize| {
                let min = intervals[inside[count - 1]][0];
                min <= start && count as i128 >= end - min + excess
            };
            let count = (1..inside.len()).find(|&count| is_full(count)).unwrap_or(inside.len());
            let min = intervals[inside[count - 1]][0];
            for operand in inside[..count].iter().map(|&it| orient(it)) {
                why.require_min(operand, min);
                why.require_max(operand, end - 1);
            }
            min
        };
        for operand in by_max.map(|it| it as usize) {
            let [low, high] = ranks[operand];
            let mut gap = find_root(full, low + 1);
            let before = full[gap as usize];
            capacities[gap as usize] -= 1;
            if capacities[gap as usize] == 0 {
                full[gap as usize] = gap + 1;
                gap = find_root(full, gap + 1);
                full[gap as usize] = before;
            }
            compress_path(full, low + 1, gap, gap);
            let spare = capacities[gap as usize] - (ends[gap as usize] - ends[high as usize]);
            if spare < 0 {
                return fail(view, |why| _ = explain(why, ends[low as usize], ends[high as usize], 1));
            }
            if hall[low as usize] > low {
                let root = find_root(hall, hall[low as usize]);
                orient(operand).raise(view, ends[root as usize], |why| {
                    let min = explain(why, ends[low as usize], ends[root as usize], 0);
                    why.require_min(orient(operand), min);
                })?;
                compress_path(hall, low, root, root);
            }
            if spare == 0 {
                let start = hall[high as usize];
                compress_path(hall, start, before - 1, high);
                hall[high as usize] = before - 1;
            }
        }
        Ok(())
    }
}

impl Filter for DistinctBounds {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        view.spend(30 * self.0.len())?;
        view.with_scratch(|view, scratch| {
            view.with_workspace(|view, buffers: &mut Buffers| {
                buffers.intervals.clear();
                buffers.intervals.extend(self.0.iter().map(|it| [it.min(view), it.max(view) + 1]));
                let (by_min, by_max) = bytemuck::cast_slice_mut(scratch).split_at_mut(self.0.len());
                sort_again(by_min, |operand| buffers.intervals[operand][0]);
                sort_again(by_max, |operand| buffers.intervals[operand][1]);
                buffers.rank([by_min, by_max]);
                self.raise_minimums(view, buffers, by_max.iter().copied(), false)?;
                buffers.mirror();
                self.raise_minimums(view, buffers, by_min.iter().rev().copied(), true)
            })
        })
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().low_priority()
    }

    fn scratch_words(&self) -> usize {
        self.0.len()
    }
}
