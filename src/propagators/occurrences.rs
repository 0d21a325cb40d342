//! The number of members that take a value, compared with a target. Domain consistent if no variable is
//! there twice. A run costs only the members that changed or are open, until it decides all the rest at once.
//!
//! ```text
//! scope:   members ... | the target, if it is a variable
//! memory:  members sure to count | members sure not to | marks on those of either kind ...
//! ```

use std::ops::Range;

use super::linear::reduce_remainder;
use super::marks::Marks;
use crate::ir::Operator;
use crate::propagator::{Filter, Schedule, Summary, Trigger, View, WipeOut};
use crate::store::Atom;
use crate::util::bits::{Ones, range_in_word};
use crate::util::integers::Integers;

const COUNTED: usize = 0;
const EXCLUDED: usize = 1;
const DECIDED: usize = 2;

pub struct Occurrences {
    /// For each member, the index that counts.
    pub members: Vec<u64>,
    /// The size of the largest domain.
    pub widest: usize,
    pub operator: Operator,
    /// The target's values: just one unless it is a variable.
    pub targets: Integers,
    pub has_target_var: bool,
}

impl Occurrences {
    #[inline(always)]
    fn decided(&self) -> Marks {
        Marks::new(DECIDED, self.members.len())
    }

    /// The min and the most that the count can be.
    #[inline(always)]
    fn update(&self, view: &mut View) -> (i128, i128) {
        let (mut counted, mut excluded) = (view.recall(COUNTED), view.recall(EXCLUDED));
        let mut take_in = |view: &mut View, word: usize, positions: u64| {
            let mut decided = 0;
            for bit in Ones(positions & !self.decided().word(view, word)) {
                let (position, index) = (64 * word + bit, self.members[64 * word + bit]);
                let is_out = view.entails_at(position, Atom::NotEqual(index));
                let is_in = !is_out && view.fixed_at(position).is_some();
                (counted, excluded) = (counted + u64::from(is_in), excluded + u64::from(is_out));
                decided |= u64::from(is_in || is_out) << bit;
            }
            self.decided().add_word(view, word, decided);
        };
        if view.changed().size_hint().0 < view.arity() {
            let members = view.changed().filter(|&position| position < self.members.len());
            members.for_each(|position| take_in(view, position / 64, 1 << (position % 64)));
        } else {
            let words = 0..self.members.len().div_ceil(64);
            words.for_each(|word| take_in(view, word, range_in_word(0, self.members.len(), word)));
        }
        view.remember(COUNTED, counted);
        view.remember(EXCLUDED, excluded);
        (counted.into(), (self.members.len() as u64 - excluded).into())
    }

    fn keep_targets(&self, view: &mut View, indices: Range<u64>) -> Result<(), WipeOut> {
        match self.has_target_var {
            true => view.keep_between_at(self.members.len(), indices),
            false if indices.is_empty() => Err(WipeOut),
            false => Ok(()),
        }
    }

    fn remove_target(&self, view: &mut View, value: i128) -> Result<(), WipeOut> {
        match (self.targets.index_of(value), self.has_target_var) {
            (None, _) => Ok(()),
            (Some(index), true) => view.apply_at(self.members.len(), Atom::NotEqual(index)),
            (Some(_), false) => Err(WipeOut),
        }
    }

    fn target_bounds(&self, view: &View) -> (i128, i128) {
        let position = self.members.len();
        let (first, last) =
            if self.has_target_var { (view.min_at(position), view.max_at(position)) } else { (0, 0) };
        (self.targets.value(first), self.targets.value(last))
    }

    /// A target that compares with every count as this one does.
    fn clamp(&self, target: i128) -> i64 {
        target.clamp(-1, self.members.len() as i128 + 1) as i64
    }

    /// Makes all the undecided members count, or none of them.
    fn decide_rest(&self, view: &mut View, counting: bool) -> Result<(), WipeOut> {
        view.retire();
        let mut from = 0;
        while let Some(position) = self.decided().next_unmarked(view, from) {
            let atom = Atom::Equal(self.members[position]);
            view.apply_at(position, if counting { atom } else { !atom })?;
            from = position + 1;
        }
        Ok(())
    }
}

impl Filter for Occurrences {
    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let (min, max) = self.update(view);
        let reachable = self.targets.count_below(min)..self.targets.count_below(max + 1);
        match self.operator {
            Operator::Equal => self.keep_targets(view, reachable)?,
            Operator::AtMost => self.keep_targets(view, reachable.start..self.targets.len())?,
            Operator::AtLeast => self.keep_targets(view, 0..reachable.end)?,
            Operator::NotEqual if min == max => self.remove_target(view, min)?,
            Operator::NotEqual => {}
        }
        let (low, high) = self.target_bounds(view);
        match self.operator {
            Operator::Equal | Operator::AtMost if high == min => return self.decide_rest(view, false),
            Operator::Equal | Operator::AtLeast if low == max => return self.decide_rest(view, true),
            Operator::AtMost if max <= low => view.retire(),
            Operator::AtLeast if min >= high => view.retire(),
            Operator::NotEqual if min == max || high < min || low > max => view.retire(),
            Operator::NotEqual if low == high && min + 1 == max => return self.decide_rest(view, low == min),
            _ => {}
        }
        Ok(())
    }

    fn schedule(&self) -> Schedule {
        // Most changes to a wide domain decide nothing, and listing them all costs more than a scan.
        let schedule = Schedule::default().idempotent().exact();
        // An upper limit that is a constant prunes only when a member becomes fixed.
        let is_limit = self.operator == Operator::AtMost && !self.has_target_var && self.widest > 2;
        let schedule = if is_limit { Schedule { trigger: Trigger::Fixed, ..schedule } } else { schedule };
        if self.members.len() > 32 && (is_limit || self.members.len() > 2 * self.widest) {
            schedule.listing_changes()
        } else {
            schedule
        }
    }

    fn memory_words(&self) -> usize {
        self.decided().end()
    }

    fn summary(&self, order: &[usize], view: &mut View) -> Option<Box<dyn Summary + '_>> {
        let (low, high) = self.target_bounds(view);
        let mut steps = Vec::with_capacity(order.len());
        let (mut min, mut max) = (0, 0);
        for &position in order.iter().rev() {
            steps.push((position, min, max));
            (min, max) =
                match self.members.get(position).map(|&index| view.truth_at(position, Atom::Equal(index))) {
                    Some(truth) => {
                        (min + i64::from(truth == Some(true)), max + i64::from(truth != Some(false)))
                    }
                    None => (min - self.clamp(high), max - self.clamp(low)),
                };
        }
        steps.reverse();
        Some(Box::new(Shortfall { occurrences: self, steps }))
    }
}

/// The state is the target less the count, as far as either is known.
struct Shortfall<'a> {
    occurrences: &'a Occurrences,
    /// Each position, with the least and the most that those after it can make up.
    steps: Vec<(usize, i64, i64)>,
}

impl Summary for Shortfall<'_> {
    fn start(&self) -> Vec<u64> {
        let Occurrences { targets, has_target_var, .. } = self.occurrences;
        vec![if *has_target_var { 0 } else { self.occurrences.clamp(targets.value(0)) as u64 }]
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        let (Occurrences { members, operator, targets, .. }, (position, min, max)) =
            (self.occurrences, self.steps[step]);
        let short = match members.get(position) {
            Some(&counted) => state[0] as i64 - i64::from(counted == index as u64),
            None => state[0] as i64 + self.occurrences.clamp(targets.value(index as u64)),
        };
        let (short, viable) = reduce_remainder(*operator, short.into(), min.into(), max.into());
        state[0] = short as u64;
        viable
    }
}
