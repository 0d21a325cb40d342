//! What the constraints mean, written as plainly as possible.

use std::collections::BTreeSet;

use arcwise::Sum;
use arcwise::constraints::{Comparison, Occurrences, Quota, Target};

pub fn are_distinct(values: &[i64]) -> bool {
    (0..values.len()).all(|at| !values[..at].contains(&values[at]))
}

pub fn looks_up(array: &[i64], index: i64, result: i64) -> bool {
    usize::try_from(index).is_ok_and(|index| array.get(index) == Some(&result))
}

pub fn times_in(values: &[i64], wanted: i64) -> i64 {
    values.iter().filter(|&&value| value == wanted).count() as i64
}

pub fn is_circuit(successors: &[i64]) -> bool {
    let next = |&node: &i64| usize::try_from(node).ok().and_then(|node| successors.get(node)).copied();
    let tour: Vec<i64> = std::iter::successors(Some(0), next).take(successors.len() + 1).collect();
    tour.get(successors.len()) == Some(&0) && are_distinct(&tour[1..])
}

/// The states that a word can lead to from state 0.
pub fn states_after(moves: &[(u8, i64, u8)], word: &[i64]) -> BTreeSet<u8> {
    word.iter().fold(BTreeSet::from([0]), |from, &value| {
        moves.iter().filter(|it| it.1 == value && from.contains(&it.0)).map(|it| it.2).collect()
    })
}

/// A fixed but patternless set of tuples, holding about `percent` of them.
pub fn scatter(salt: u64, percent: u64, values: &[i64]) -> bool {
    let mix =
        |hash: u64, &value: &i64| (hash ^ hash >> 29 ^ value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(values.iter().fold(salt, mix), &0) >> 32) % 100 < percent
}

/// The four comparisons.
#[derive(Clone, Copy, Debug)]
pub enum Way {
    Equals,
    DiffersFrom,
    AtMost,
    AtLeast,
}

impl Way {
    pub const ALL: [Self; 4] = [Self::Equals, Self::DiffersFrom, Self::AtMost, Self::AtLeast];

    pub fn holds(self, a: i64, b: i64) -> bool {
        [a == b, a != b, a <= b, a >= b][self as usize]
    }

    pub fn of_sum(self, sum: Sum, target: i64) -> Comparison {
        [Sum::equals, Sum::differs_from, Sum::at_most, Sum::at_least][self as usize](sum, target)
    }

    pub fn of_occurrences(self, counted: Occurrences<i64>, target: impl Into<Target>) -> Quota<i64> {
        let ways =
            [Occurrences::equals, Occurrences::differs_from, Occurrences::at_most, Occurrences::at_least];
        ways[self as usize](counted, target)
    }
}
