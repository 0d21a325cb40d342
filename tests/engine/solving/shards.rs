//! Shards are disjoint, cover the problem, share the work evenly, and are the same everywhere.

use std::collections::BTreeSet;

use arcwise::constraints::linear;
use arcwise::{BigUint, Model, Solver, Var};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::mirrored::MIRRORED;
use crate::support::puzzles::{QUEENS, golomb, queens};
use crate::support::{cases_of, config, levels, mixed_cases, project, read, rules};

fn listed<T: arcwise::Value + Ord>(solver: &Solver, xs: &[Var<T>]) -> BTreeSet<Vec<T>> {
    solver.solutions().map(|solution| solution.unwrap().values(xs)).collect()
}

proptest! {
    #![proptest_config(config(200))]

    /// Each shard runs as another machine might: with its own instruction set, threads, seed and hints.
    #[test]
    fn shards_partition_the_solutions_of_brute_force(case in prop_oneof![3 => mixed_cases(), 1 => cases_of(MIRRORED)]) {
        let (random, (model, xs), mut solutions) = (&mut case.rng(), case.model(), case.solutions());
        let vars = |numbers: &[usize]| numbers.iter().map(|&at| xs[at]).collect::<Vec<_>>();
        let mut givens = Vec::new();
        for at in case.some_variables(0..2, random) {
            let value = rules::some_value(&case.domains()[at], random);
            givens.push((xs[at], value));
            solutions.retain(|solution| solution[at] == value);
        }
        let projection = random.random_bool(0.5).then(|| case.some_variables(0..5, random));
        let kept = projection.clone().unwrap_or_else(|| (0..xs.len()).collect());
        let weights: Vec<i64> = xs.iter().map(|_| random.random_range(-4..=4)).collect();
        let objective = linear(weights.iter().copied().zip(xs.iter().copied()));

        let (of, mut seen, mut optima) = (random.random_range(1..=5), Vec::new(), Vec::new());
        for index in 0..of {
            let solver = (model.solver_on(*levels().choose(random).unwrap()).unwrap().shard(index, of))
                .given_all(givens.clone())
                .threads(random.random_range(1..=3))
                .seed(random.random())
                .branch_on(vars(&case.some_variables(0..3, random)))
                .branch_in_order(vars(&case.some_variables(0..2, random)));
            let solver = projection.as_ref().map_or(solver.clone(), |kept| solver.project(vars(kept)));
            let part: Vec<_> = solver.solutions().map(|solution| read(&solution.unwrap(), &xs)).collect();
            prop_assert!(part.iter().all(|solution| solutions.binary_search(solution).is_ok()));
            prop_assert_eq!(solver.count().unwrap(), part.len().into());
            prop_assert_eq!(solver.solve().unwrap().is_some(), !part.is_empty());
            optima.extend(solver.minimize(&objective).unwrap().map(|optimum| optimum.value()));
            seen.extend(part);
        }
        let expected = project(&solutions, &kept);
        prop_assert_eq!((seen.len(), project(&seen, &kept)), (expected.len(), expected));
        let cost = |values: &Vec<i64>| values.iter().zip(&weights).map(|(value, weight)| value * weight).sum();
        prop_assert_eq!(optima.into_iter().min(), solutions.iter().map(cost).min());
    }
}

#[test]
fn no_shard_does_twice_the_mean_work() {
    let solver = queens(12).0.solver().unwrap();
    let (mut total, mut nodes) = (0, Vec::new());
    for index in 0..16 {
        let (count, statistics) = solver.shard(index, 16).measure(|shard| shard.count_up_to(u64::MAX));
        total += count.unwrap();
        nodes.push(statistics.nodes);
    }
    assert_eq!(total, QUEENS[12]);
    let (_, whole) = solver.measure(|solver| solver.count_up_to(u64::MAX));
    assert!(nodes.iter().all(|&nodes| nodes < 2 * whole.nodes / 16), "{nodes:?} of {}", whole.nodes);
}

#[test]
fn variables_with_two_values_fill_the_shards_evenly() {
    let mut model = Model::new();
    model.vars(16, [false, true]);
    let solver = model.solver().unwrap();
    for of in [2, 3, 8, 16] {
        let counts: Vec<_> =
            (0..of).map(|index| solver.shard(index, of).count_up_to(u64::MAX).unwrap()).collect();
        assert_eq!(counts.iter().sum::<u64>(), 1 << 16);
        assert!(counts.iter().all(|&count| 2 * count * of as u64 <= 3 << 16), "{counts:?}");
    }
}

#[test]
fn a_shard_is_the_same_on_every_instruction_set_and_after_other_questions() {
    let (model, rows) = queens(9);
    let expected = listed(&model.solver().unwrap().shard(2, 7), &rows);
    assert!(!expected.is_empty());
    for level in levels() {
        let solver = model.solver_on(level).unwrap();
        assert_eq!(solver.given(rows[0], 1).count_up_to(5).unwrap(), 5);
        assert_eq!(listed(&solver.threads(3).shard(2, 7), &rows), expected);
    }
}

#[test]
fn a_shard_can_be_split_again() {
    let (model, rows) = queens(9);
    let shard = model.solver().unwrap().shard(1, 3);
    let parts = [0, 1].map(|index| listed(&shard.shard(index, 2), &rows));
    assert!(parts[0].is_disjoint(&parts[1]) && parts.iter().all(|part| !part.is_empty()));
    assert_eq!(&parts[0] | &parts[1], listed(&shard, &rows));
}

#[test]
fn the_best_of_the_optima_is_the_optimum() {
    let (model, marks) = golomb(7);
    let solver = model.solver().unwrap().branch_on(&marks);
    let optima = (0..5).filter_map(|index| solver.shard(index, 5).minimize(marks[6]).unwrap());
    assert_eq!(optima.map(|optimum| optimum.value()).min(), Some(25));
}

#[test]
fn a_wide_domain_and_more_shards_than_solutions_still_add_up() {
    for (size, of) in [(100_000, 3), (3, 40), (1, 2)] {
        let mut model = Model::new();
        model.var(0..size);
        let solver = model.solver().unwrap();
        let total: BigUint = (0..of).map(|index| solver.shard(index, of).count().unwrap()).sum();
        assert_eq!(total, BigUint::from(size as u32));
    }
}

#[test]
fn a_shard_that_does_not_exist_is_a_mistake() {
    let solver = queens(4).0.solver().unwrap();
    for (index, of) in [(4, 4), (0, 0)] {
        let message = solver.shard(index, of).count().unwrap_err().to_string();
        assert!(message.contains(&format!("no shard {index} of {of}")), "{message}");
    }
    assert!(solver.shard(usize::MAX - 1, usize::MAX).count().is_ok());
}
