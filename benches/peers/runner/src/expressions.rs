//! The statements that build expressions, conditions and intervals, and the constraints on those.

use arcwise::constraints::{
    Interval, abs, at_most_one, cumulative, exactly_one, max, min, no_overlap, no_overlap_2d,
};
use arcwise::{Condition, Model, Sum, Var};

/// Each kind is numbered from 0 in order of appearance.
#[derive(Default)]
pub struct Expressions {
    sums: Vec<Sum>,
    conditions: Vec<Condition>,
    intervals: Vec<Interval>,
}

impl Expressions {
    /// Records or posts a statement, and returns whether it is one of these.
    pub fn post(&mut self, model: &mut Model, xs: &mut Vec<Var<i64>>, word: &str, numbers: &[i64]) -> bool {
        let get_condition = |&number: &i64| self.conditions[number as usize].clone();
        let get_interval = |&number: &i64| &self.intervals[number as usize];
        match (word, numbers) {
            ("range", &[min, max]) => xs.push(model.int_var(min..=max)),
            ("require", [condition]) => _ = model.add(get_condition(condition)),
            ("exactly_one", _) => _ = model.add(exactly_one(numbers.iter().map(get_condition))),
            ("at_most_one", _) => _ = model.add(at_most_one(numbers.iter().map(get_condition))),
            ("interval", &[start, duration, duration_var, presence]) => {
                let duration = usize::try_from(duration_var).map_or(Sum::from(duration), |it| xs[it].into());
                let interval = Interval::new(xs[start as usize], duration);
                let presence = (presence >= 0).then(|| get_condition(&presence));
                self.intervals.push(presence.into_iter().fold(interval, Interval::present_if));
            }
            ("no_overlap", _) => _ = model.add(no_overlap(numbers.iter().map(get_interval))),
            ("cumulative", [capacity, tasks @ ..]) => {
                model.add(cumulative(tasks.chunks(2).map(|it| (get_interval(&it[0]), it[1])), capacity));
            }
            ("no_overlap_2d", _) => {
                let sides = numbers.chunks(2).map(|it| (get_interval(&it[0]), get_interval(&it[1])));
                model.add(no_overlap_2d(sides));
            }
            _ => match (self.build_sum(xs, word, numbers), self.build_condition(xs, word, numbers)) {
                (Some(sum), _) => self.sums.push(sum),
                (_, Some(condition)) => self.conditions.push(condition),
                _ => return false,
            },
        }
        true
    }

    fn build_sum(&self, xs: &[Var<i64>], word: &str, numbers: &[i64]) -> Option<Sum> {
        let get = |&number: &i64| self.sums[number as usize].clone();
        Some(match (word, numbers) {
            ("variable", &[x]) => xs[x as usize].into(),
            ("constant", &[value]) => value.into(),
            ("add", [a, b]) => get(a) + get(b),
            ("subtract", [a, b]) => get(a) - get(b),
            ("multiply", [a, b]) => get(a) * get(b),
            ("divide", [a, b]) => get(a) / get(b),
            ("remainder", [a, b]) => get(a) % get(b),
            ("absolute", [a]) => abs(get(a)),
            ("minimum", _) => min(numbers.iter().map(get)),
            ("maximum", _) => max(numbers.iter().map(get)),
            ("indicator", &[condition]) => self.conditions[condition as usize].clone().into(),
            _ => return None,
        })
    }

    fn build_condition(&self, xs: &[Var<i64>], word: &str, numbers: &[i64]) -> Option<Condition> {
        let get = |&number: &i64| self.conditions[number as usize].clone();
        let get_sum = |&number: &i64| self.sums[number as usize].clone();
        Some(match (word, numbers) {
            ("equal", [a, b]) => get_sum(a).equals(get_sum(b)).into(),
            ("at_most", [a, b]) => get_sum(a).at_most(get_sum(b)).into(),
            ("member", [x, values @ ..]) => xs[*x as usize].is_in(values.iter().copied()),
            ("not", [a]) => !get(a),
            ("and", [a, b]) => get(a) & get(b),
            ("or", [a, b]) => get(a) | get(b),
            ("xor", [a, b]) => get(a) ^ get(b),
            ("implies", [a, b]) => get(a).implies(get(b)),
            ("iff", [a, b]) => get(a).iff(get(b)),
            _ => return None,
        })
    }
}
