//! Counts, marginals and samples of random models against brute force, by every way of counting.

use std::collections::BTreeSet;

use arcwise::constraints::sum;
use arcwise::{BigUint, CountingMethod, Model, Solver, Var};
use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::{Case, Random, cases_of, config, mixed_cases, project, read, rules};

/// Samples cover every solution of a question with this few, but for a chance below 10^-9.
const COVERED: usize = 6;
const DRAWS: usize = 130;

const MOST_LISTED: usize = 500;

/// What brute force says of a question. `kept` are the variables that tell solutions apart.
struct Truth<'a> {
    xs: &'a [Var<i64>],
    domains: Vec<Vec<i64>>,
    solutions: Vec<Vec<i64>>,
    kept: Vec<usize>,
}

impl Truth<'_> {
    fn check(&self, solver: &Solver) {
        let distinct = project(&self.solutions, &self.kept);
        assert_eq!(solver.count().unwrap(), distinct.len().into());
        for limit in [1, 5, u64::MAX] {
            assert_eq!(solver.count_up_to(limit).unwrap(), limit.min(distinct.len() as u64));
        }

        let marginals = solver.marginals().unwrap();
        assert_eq!(marginals.total(), distinct.len().into());
        for (column, &var) in self.kept.iter().enumerate() {
            let mut expected = vec![BigUint::ZERO; self.domains[var].len()];
            distinct
                .iter()
                .for_each(|row| expected[self.domains[var].binary_search(&row[column]).unwrap()] += 1u8);
            let found: Vec<_> =
                self.domains[var].iter().map(|value| marginals.count(self.xs[var], value)).collect();
            assert_eq!(found, expected, "marginals of v{var}");
        }

        let draws = if distinct.len() <= COVERED { DRAWS } else { 5 };
        let samples: Vec<_> = solver.samples().take(draws).map(|it| read(&it.unwrap(), self.xs)).collect();
        assert_eq!(samples.len(), if distinct.is_empty() { 0 } else { draws });
        assert!(samples.iter().all(|sample| self.solutions.binary_search(sample).is_ok()));
        assert!(distinct.len() > COVERED || project(&samples, &self.kept) == distinct);
    }

    fn check_every_way(&self, solver: &Solver, small_budget: usize) {
        self.check(solver);
        self.check(&solver.count_by(CountingMethod::Search));
        let decomposing = solver.count_by(CountingMethod::Decomposition);
        self.check(&decomposing);
        // Without room for a graph, marginals take a count for each value.
        if self.kept.iter().map(|&var| self.domains[var].len()).sum::<usize>() < 100
            && self.solutions.len() < 2000
        {
            self.check(&decomposing.memory_budget(small_budget));
        }
    }
}

fn check_case(case: &Case) {
    let (random, (model, xs)) = (&mut case.rng(), case.model());
    let mut truth = Truth {
        xs: &xs,
        domains: case.domains(),
        solutions: case.solutions(),
        kept: (0..xs.len()).collect(),
    };
    let (mut solver, small_budget) = (model.solver().unwrap(), *[0, 300, 1000, 3000].choose(random).unwrap());
    truth.check_every_way(&solver, small_budget);

    for at in case.some_variables(0..2, random) {
        let value = rules::some_value(&truth.domains[at], random);
        solver = solver.given(xs[at], value);
        truth.solutions.retain(|solution| solution[at] == value);
    }
    truth.kept = case.some_variables(0..6, random);
    let kept: Vec<_> = truth.kept.iter().map(|&at| xs[at]).collect();
    truth.check_every_way(&solver.project(kept).threads(random.random_range(1..=2)), small_budget);
}

/// A model too large for brute force, with forks, long keys and long scopes. Listing is its oracle.
fn check_larger_model(seed: u64) {
    let random = &mut Random::seed_from_u64(seed);
    let shapes = [(26, 2, 26), (50, 3, 3), (20, 5, 4), (16, 6, 16), (5, 70, 5)];
    let (len, size, reach) = *shapes.choose(random).unwrap();
    let domains = vec![(0..size).collect::<Vec<i64>>(); len];
    let mut model = Model::new();
    let xs = model.vars(len, 0..size);
    // Every rule allows one planted solution. Rules are added until few others are left.
    let planted: Vec<i64> = (0..len).map(|_| random.random_range(0..size)).collect();
    while model.solver().unwrap().solutions().nth(MOST_LISTED).is_some() {
        for _ in 0..len / 4 {
            let first = random.random_range(1..len);
            let second = if random.random_bool(0.3) {
                first / 4
            } else {
                first - random.random_range(1..=reach.min(first))
            };
            let (salt, kept) = (random.random(), [planted[first], planted[second]]);
            let percent = if size > 9 { 20 } else { 65 };
            model.binary_fn(xs[first], xs[second], |&a, &b| {
                [a, b] == kept || crate::support::definitions::scatter(salt, percent, &[a, b])
            });
        }
        let rule = rules::ALL.choose(random).unwrap()(&domains, random);
        if random.random_bool(0.3) && rule.holds(&planted) {
            rule.post(&mut model, &xs);
        }
    }
    if random.random_bool(0.3) {
        model.add(sum(&xs).at_most(planted.iter().sum::<i64>()));
    }
    let solver = model.solver().unwrap();
    let mut solutions: Vec<_> = solver.solutions().map(|solution| read(&solution.unwrap(), &xs)).collect();
    solutions.sort();
    let mut truth = Truth { xs: &xs, domains, solutions, kept: (0..len).collect() };
    let solver = solver.count_by(CountingMethod::Decomposition);
    truth.check(&solver);
    truth.kept.retain(|_| random.random_bool(0.7));
    truth.check(&solver.project(truth.kept.iter().map(|&at| xs[at]).collect::<Vec<_>>()));
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn larger_models_agree_with_listing(seed in any::<u64>()) {
        check_larger_model(seed);
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn mixed_models_agree_with_brute_force(case in mixed_cases()) {
        check_case(&case);
    }

    #[test]
    fn graph_models_agree_with_brute_force(case in cases_of(rules::GRAPHS)) {
        check_case(&case);
    }

    #[test]
    fn binary_models_agree_with_brute_force(case in cases_of(rules::BINARY)) {
        check_case(&case);
    }

    #[test]
    fn models_of_differences_agree_with_brute_force(case in cases_of(rules::DIFFERENCES)) {
        check_case(&case);
    }

    #[test]
    fn the_shards_of_a_count_add_up(case in mixed_cases()) {
        let solver = case.model().0.solver().unwrap().count_by(CountingMethod::Decomposition);
        let total: BigUint = (0..3).map(|index| solver.shard(index, 3).count().unwrap()).sum();
        prop_assert_eq!(total, BTreeSet::from_iter(case.solutions()).len().into());
    }
}
