//! What counting needs to know of a sum: how much is still to be made up.

use crate::ir::{Operator, Term};
use crate::propagator::{Summary, View};
use crate::propagators::amount::{from_words, to_words};

struct Remainder<'a> {
    /// Each term, with the minimum and the maximum that those after it add up to.
    steps: Vec<(&'a Term, i128, i128)>,
    target: i128,
    operator: Operator,
}

pub fn summarize<'a>(
    terms: &'a [Term],
    target: i128,
    operator: Operator,
    order: &[usize],
    view: &View,
) -> Box<dyn Summary + 'a> {
    let mut steps = Vec::with_capacity(order.len());
    let (mut min, mut max) = (0, 0);
    for &position in order.iter().rev() {
        steps.push((&terms[position], min, max));
        let bounds = terms[position].bounds(view, position);
        (min, max) = (min + bounds.0, max + bounds.1);
    }
    steps.reverse();
    Box::new(Remainder { steps, target, operator })
}

impl Summary for Remainder<'_> {
    fn start(&self) -> Vec<u64> {
        to_words(self.target).into()
    }

    fn absorb(&self, state: &mut [u64], step: usize, index: usize) -> bool {
        let (term, min, max) = self.steps[step];
        let remainder = from_words([state[0], state[1]]) - term.value(index as u64);
        let (remainder, is_viable) = reduce_remainder(self.operator, remainder, min, max);
        state.copy_from_slice(&to_words(remainder));
        is_viable
    }
}

/// Whether later terms that add up to `min..=max` can still meet `remainder`, and an equivalent remainder that
/// is the same wherever they are sure to.
#[inline(always)]
pub fn reduce_remainder(operator: Operator, remainder: i128, min: i128, max: i128) -> (i128, bool) {
    let is_reachable = (min..=max).contains(&remainder);
    match operator {
        Operator::Equal => (remainder, is_reachable),
        Operator::NotEqual => (if is_reachable { remainder } else { max + 1 }, !is_reachable || min < max),
        Operator::AtMost => (remainder.min(max), remainder >= min),
        Operator::AtLeast => (remainder.max(min), remainder <= max),
    }
}
