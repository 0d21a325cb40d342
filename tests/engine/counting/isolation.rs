//! Counts by search that multiply by the sizes of isolated variables, against brute force.

use arcwise::constraints::sum;
use arcwise::{CountingMethod, Model};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::support::{Random, config};

/// The indices of two variables, and the remainder of their weighted sum that is ruled out.
type Rule = (usize, usize, i64);

fn allows(first: i64, second: i64, remainder: i64) -> bool {
    (first + 2 * second) % 7 != remainder
}

fn count_completions(values: &mut Vec<i64>, sizes: &[i64], rules: &[Rule], max_total: i64) -> u64 {
    let Some(&size) = sizes.get(values.len()) else {
        return (values[1] + values[2] + values[3] <= max_total).into();
    };
    let mut count = 0;
    for value in 0..size {
        let mut due = rules.iter().filter(|rule| rule.1 == values.len());
        if due.all(|&(other, _, remainder)| allows(values[other], value, remainder)) {
            values.push(value);
            count += count_completions(values, sizes, rules, max_total);
            values.pop();
        }
    }
    count
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn sparse_networks_agree_with_brute_force(seed: u64, has_wide: bool, max_total in 4..12i64) {
        let (random, mut model) = (&mut Random::seed_from_u64(seed), Model::new());
        let mut sizes: Vec<i64> = (0..if has_wide { 6 } else { 9 }).map(|_| random.random_range(3..=5)).collect();
        sizes[0] = if has_wide { 600 } else { sizes[0] };
        let xs: Vec<_> = sizes.iter().map(|&size| model.var(0..size)).collect();
        let draw_rule = |_| {
            let second = random.random_range(1..xs.len());
            (random.random_range(0..second), second, random.random_range(0..7))
        };
        let rules: Vec<Rule> = (0..xs.len() + 2).map(draw_rule).collect();
        for &(first, second, remainder) in &rules {
            model.binary_fn(xs[first], xs[second], move |&a, &b| allows(a, b, remainder));
        }
        model.add(sum(&xs[1..4]).at_most(max_total));
        let expected = count_completions(&mut Vec::new(), &sizes, &rules, max_total);
        let solver = model.solver().unwrap().count_by(CountingMethod::Search);
        prop_assert_eq!(solver.count().unwrap(), expected.into());
        prop_assert_eq!(solver.threads(2).count().unwrap(), expected.into());
        prop_assert_eq!(solver.count_up_to(expected / 2).unwrap(), expected / 2);
    }
}

#[test]
fn the_leaves_of_a_star_are_not_enumerated() {
    let (mut model, rules) = (Model::new(), Vec::from_iter((1..=12).map(|leaf| (0, leaf, leaf as i64 % 7))));
    let xs = model.vars(13, 0..7i64);
    for &(hub, leaf, remainder) in &rules {
        model.binary_fn(xs[hub], xs[leaf], move |&a, &b| allows(a, b, remainder));
    }
    let solver = model.solver().unwrap().count_by(CountingMethod::Search).node_limit(10_000);
    // Each value of the hub rules out one value of each leaf.
    assert_eq!(solver.count().unwrap(), (7 * 6u64.pow(12)).into());
}
