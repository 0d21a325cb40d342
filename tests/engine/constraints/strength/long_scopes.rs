//! Constraints on thousands of variables, of which a stage leaves a few open.

use arcwise::constraints::{clause, occurrences, sum};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{Domains, Random, at_each_stage};

/// For a constraint that holds when the number of ones is one that `allows` accepts.
fn check(post: impl Fn(&mut arcwise::Model, &[arcwise::Var<i64>]), allows: impl Fn(usize) -> bool) {
    let random = &mut Random::seed_from_u64(1);
    for length in [20, 64, 257, 4200] {
        let mut stage = |_| {
            let mut domains: Domains = vec![vec![0]; length];
            for kept in [vec![1], vec![0, 1]] {
                for _ in 0..random.random_range(0..3) {
                    let places = [0, 63, 64, 4095, 4096, length - 1, random.random_range(0..length)];
                    domains[places.choose(random).unwrap() % length] = kept.clone();
                }
            }
            domains
        };
        let stages: Vec<_> = (0..16).map(&mut stage).collect();
        at_each_stage(&vec![vec![0, 1]; length], &stages, &post, |stage, left| {
            let ones =
                |end: fn(&[i64]) -> Option<&i64>| stage.iter().filter(|it| end(it) == Some(&1)).count();
            let (least, most) = (ones(<[i64]>::first), ones(<[i64]>::last));
            let kept = |domain: &Vec<i64>| {
                let others = least - domain[0] as usize..=most - domain[domain.len() - 1] as usize;
                let fits = |value: &i64| others.clone().any(|others| allows(others + *value as usize));
                Some(Vec::from_iter(domain.iter().copied().filter(fits))).filter(|kept| !kept.is_empty())
            };
            assert!(
                left.in_search == stage.iter().map(kept).collect(),
                "{length} with {least} to {most} ones"
            );
        });
    }
}

#[test]
fn clauses() {
    check(|model, xs| _ = model.add(clause(xs.iter().map(|x| x.is(1)))), |ones| ones > 0);
}

#[test]
fn sums() {
    check(|model, xs| _ = model.add(sum(xs).equals(2)), |ones| ones == 2);
    check(|model, xs| _ = model.add(sum(xs).differs_from(1)), |ones| ones != 1);
}

#[test]
fn occurrences_of_a_value() {
    check(|model, xs| _ = model.add(occurrences(xs, 1).at_most(1)), |ones| ones <= 1);
    check(|model, xs| _ = model.add(occurrences(xs, 1).at_least(2)), |ones| ones >= 2);
}
