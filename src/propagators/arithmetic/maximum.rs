//! Bounds consistency for a maximum, which by negated operands also serves a minimum, and for an absolute value.

use super::tracked::{MAX_ROUNDS, Tracked};
use crate::ir::Operand;
use crate::propagator::{Filter, Schedule, View, WipeOut};
use crate::util::sorting::CompactSort;

/// With more arguments, it waits for the cheaper propagators, and reads only those that changed where it can.
const MAX_PROMPT_ARGUMENTS: usize = 32;

/// The memory of a long one: the result's maximum at the last full run, which no argument exceeds. Then two
/// arguments that had the greatest maximums, each counted from 1.
const LIMIT: usize = 0;
const SUPPORTS: usize = 1;

pub struct Maximum {
    /// Those that are variables come first, so that each is at its own position.
    arguments: Vec<Operand>,
    result: Operand,
}

impl Maximum {
    pub fn new(arguments: &[Operand], result: Operand) -> Self {
        let mut arguments = arguments.to_vec();
        arguments.compact_sort_by_key(|argument| argument.position.is_none());
        Self { arguments, result }
    }

    fn is_long(&self) -> bool {
        self.arguments.len() > MAX_PROMPT_ARGUMENTS
    }

    /// Passes on the minimums that changed. Returns whether that is all there is to do.
    #[inline(never)]
    fn prune_incrementally(&self, view: &mut View) -> Result<bool, WipeOut> {
        let read_support =
            |view: &View, rank| Some(self.arguments[view.recall(SUPPORTS + rank).checked_sub(1)? as usize]);
        let (Some(first), Some(second)) = (read_support(view, 0), read_support(view, 1)) else {
            return Ok(false);
        };
        for &argument in view.changed().filter_map(|position| self.arguments.get(position)) {
            let min = argument.min(view);
            self.result.raise(view, min, |why| why.require_min(argument, min))?;
        }
        let ((min, max), supports) = (self.result.bounds(view), [first.max(view), second.max(view)]);
        Ok(max as u64 == view.recall(LIMIT)
            && supports[0].max(supports[1]) >= max
            && supports[0].min(supports[1]) >= min)
    }

    /// Of equal arguments it takes the last, which a search tends to decide last.
    #[inline(never)]
    fn remember_supports(&self, view: &mut View, limit: i128) {
        let mut best = [(i128::MIN, 0); 2];
        for (argument, number) in self.arguments.iter().zip(1..) {
            let candidate = (argument.max(view), number);
            best = [best[0].max(candidate), best[1].max(best[0].min(candidate))];
        }
        view.remember(LIMIT, limit as u64);
        (0..2).for_each(|rank| view.remember(SUPPORTS + rank, best[rank].1));
    }
}

impl Filter for Maximum {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        if self.is_long() {
            if self.prune_incrementally(view)? {
                return Ok(());
            }
            view.spend(4 * self.arguments.len())?;
        }
        let (z, mut result) = (self.result, Tracked::read(self.result, view));
        let limit = result.max.into();
        // The greatest minimum with its argument, and the two greatest maximums with the first one's argument.
        let (mut floor, mut ceiling, mut runner_up) = ((i64::MIN, 0), (i64::MIN, 0), i64::MIN);
        for (index, &argument) in self.arguments.iter().enumerate() {
            let mut argument = Tracked::read(argument, view);
            argument.lower(view, limit, |why| why.require_max(z, limit))?;
            runner_up = runner_up.max(argument.max.min(ceiling.0));
            floor = if argument.min > floor.0 { (argument.min, index) } else { floor };
            ceiling = if argument.max > ceiling.0 { (argument.max, index) } else { ceiling };
        }
        result.raise(view, floor.0.into(), |why| why.require_min(self.arguments[floor.1], floor.0.into()))?;
        let max = ceiling.0.max(result.min - 1).into();
        result.lower(view, max, |why| self.arguments.iter().for_each(|&it| why.require_max(it, max)))?;
        view.needs_rerun = result.max < ceiling.0;
        if runner_up < result.min && floor.0 < result.min {
            let (min, mut only) = (result.min.into(), Tracked::read(self.arguments[ceiling.1], view));
            only.raise(view, min, |why| {
                why.require_min(z, min);
                let others = self.arguments.iter().enumerate().filter(|it| it.0 != ceiling.1);
                others.for_each(|(_, &other)| why.require_max(other, min - 1));
            })?;
            view.needs_rerun |= only.min > result.min;
        }
        view.retired = i128::from(floor.0) == limit;
        if self.is_long() {
            self.remember_supports(view, limit);
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule {
            low_priority: self.is_long(),
            lists_changes: self.is_long(),
            ..Schedule::on_bounds().idempotent()
        }
    }

    fn memory_words(&self) -> usize {
        if self.is_long() { SUPPORTS + 2 } else { 0 }
    }
}

/// The argument, and the result.
pub struct Absolute(pub [Operand; 2]);

impl Absolute {
    /// The rules on the minimum of `x`, which for its negation are those on its maximum.
    #[inline(always)]
    fn prune_side(view: &mut View, x: &mut Tracked, z: &mut Tracked) -> Result<(), WipeOut> {
        let (argument, result, (min, max)) = (x.operand, z.operand, z.bounds());
        x.raise(view, -max, |why| why.require_max(result, max))?;
        if i128::from(x.min) > -min {
            x.raise(view, min, |why| {
                why.require_min(argument, 1 - min);
                why.require_min(result, min);
            })?;
        }
        let min = x.min.into();
        z.raise(view, min, |why| why.require_min(argument, min))
    }
}

impl Filter for Absolute {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let (argument, mut x, mut z) =
            (self.0[0], Tracked::read(self.0[0], view), Tracked::read(self.0[1], view));
        z.raise(view, 0, |_| {})?;
        for _ in 0..MAX_ROUNDS {
            for _ in 0..2 {
                Self::prune_side(view, &mut x, &mut z)?;
                x = -x;
            }
            let max = x.max.max(-x.min).into();
            z.lower(view, max, |why| {
                [argument, -argument].into_iter().for_each(|it| why.require_max(it, max))
            })?;
            // Unless a bound has landed on a hole, the two ranges now match.
            let (near, far) = (x.min.abs().min(x.max.abs()), x.min.abs().max(x.max.abs()));
            if far == z.max && near >= z.min && x.min.max(-x.max) <= z.min {
                return Ok(());
            }
        }
        view.needs_rerun = true;
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        Schedule::on_bounds().idempotent()
    }
}
