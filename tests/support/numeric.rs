//! Random conditions, resources and global constraints, as rules of the mixed models.

use arcwise::constraints::{Interval, all_different_except, cardinality, cumulative, lex_less, no_overlap};
use rand::RngExt;

use super::definitions::{are_distinct, times_in};
use super::expressions::Formula;
use super::rules::{some_scope, some_value};
use super::{Random, Rule};

pub fn generate_condition(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = Vec::from_iter((0..3).map(|_| random.random_range(0..domains.len())));
    let formula = Formula::generate(2, scope.len(), random);
    let posted = formula.clone();
    Rule::new(
        format!("{formula:?}"),
        scope,
        move |values| formula.holds(values),
        move |model, xs| model.add(posted.build(xs)),
    )
}

/// The variables are starts. A task is absent where the next start has a certain value.
pub fn generate_resource(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let (scope, capacity) = (some_scope(domains, 4, random), random.random_range(0..=3i64).max(1));
    let generate_task = |index: usize| {
        let switch = (index + 1) % scope.len();
        let absence = random.random_bool(0.4).then(|| (switch, some_value(&domains[scope[switch]], random)));
        (random.random_range(0..=3i64), random.random_range(1..=capacity), absence)
    };
    let tasks = Vec::from_iter((0..scope.len()).map(generate_task));
    let (description, posted) = (format!("capacity {capacity} for {tasks:?}"), tasks.clone());
    let holds = move |starts: &[i64]| {
        let present =
            tasks.iter().zip(starts).filter(|(task, _)| task.2.is_none_or(|it| starts[it.0] != it.1));
        let find_load = |time: &i64| {
            let running = present.clone().filter(|&(task, &start)| (start..start + task.0).contains(time));
            running.map(|(task, _)| task.1).sum::<i64>()
        };
        starts.iter().all(|time| find_load(time) <= capacity)
    };
    Rule::new(description, scope, holds, move |model, xs| {
        let tasks = posted.iter().zip(xs).map(|(&(duration, demand, absence), start)| {
            let presence = absence.map(|(switch, value)| xs[switch].is_not(value));
            (presence.into_iter().fold(Interval::new(start, duration), Interval::present_if), demand)
        });
        if capacity == 1 {
            model.add(no_overlap(tasks.map(|it| it.0)))
        } else {
            model.add(cumulative(tasks, capacity))
        }
    })
}

pub fn generate_global(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = some_scope(domains, 5, random);
    let (value, half) =
        (scope.first().map_or(0, |&first| some_value(&domains[first], random)), scope.len() / 2);
    match random.random_range(0..3) {
        0 => Rule::new(
            format!("all different except {value}"),
            scope,
            move |values| are_distinct(&Vec::from_iter(values.iter().copied().filter(|&it| it != value))),
            move |model, xs| model.add(all_different_except(xs, value)),
        ),
        1 => Rule::new(
            format!("{value} once or twice, and the next at most once"),
            scope,
            move |values| (1..=2).contains(&times_in(values, value)) && times_in(values, value + 1) <= 1,
            move |model, xs| model.add(cardinality(xs, [(value, 1..=2), (value + 1, 0..=1)])),
        ),
        _ => Rule::new(
            "lex_less".into(),
            scope,
            move |values| values[..half] < values[half..],
            move |model, xs| model.add(lex_less(&xs[..half], &xs[half..])),
        ),
    }
}
