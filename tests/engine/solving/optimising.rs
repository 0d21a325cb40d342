//! Optima of linear models that are hard enough to call on the linear relaxation.

use arcwise::constraints::{linear, sum};
use arcwise::{Model, Sum, Var};
use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::{Random, config};

fn weigh(weights: &[i64], xs: &[Var<i64>]) -> Sum {
    linear(weights.iter().copied().zip(xs.iter().copied()))
}

fn total(weights: &[i64], values: &[i64]) -> i64 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

/// Calls `visit` with every assignment.
fn each_assignment(domains: &[Vec<i64>], values: &mut Vec<i64>, visit: &mut impl FnMut(&[i64])) {
    let Some(domain) = domains.get(values.len()) else { return visit(values) };
    for &value in domain {
        values.push(value);
        each_assignment(domains, values, visit);
        values.pop();
    }
}

proptest! {
    #![proptest_config(config(100))]

    /// The costs follow the first row closely, so that bounds by themselves prove little.
    #[test]
    fn optima_agree_with_brute_force(seed: u64) {
        let random = &mut Random::seed_from_u64(seed);
        let shapes: [&[i64]; 8] = [&[0, 1], &[0, 1], &[0, 1], &[0, 1], &[4, 5], &[-1, 0, 1], &[-3, 2], &[0, 1, 5]];
        let mut domains: Vec<Vec<i64>> = Vec::new();
        while domains.iter().map(Vec::len).product::<usize>() < 60_000 {
            domains.push(shapes.choose(random).unwrap().to_vec());
        }
        let planted: Vec<i64> = domains.iter().map(|domain| *domain.choose(random).unwrap()).collect();
        let mut rows = Vec::new();
        for number in 0..random.random_range(1..5) {
            let largest = *[3, 50, 1000, 1 << 30, 1 << 44, 1 << 54].choose(random).unwrap();
            let least = *[1, 1, -largest].choose(random).unwrap();
            let weights: Vec<i64> = domains.iter().map(|_| random.random_range(least..=largest)).collect();
            let equal = number > 0 && largest == 3;
            rows.push((total(&weights, &planted), equal, weights));
        }
        let costs: Vec<i64> = rows[0].2.iter().map(|&it| random.random_range(0..=1 + it.abs() / 8) - it).collect();
        let mut pick = || [(); 2].map(|()| random.random_range(0..domains.len()));
        let bans: Vec<_> = (0..seed % 5).map(|_| pick()).map(|[a, b]| (a, b, domains[a][1], domains[b][seed as usize % 2])).collect();

        let holds = |values: &[i64]| {
            let meets = |(target, equal, weights): &(i64, bool, Vec<i64>)| {
                total(weights, values) == *target || (!equal && total(weights, values) < *target)
            };
            rows.iter().all(meets) && bans.iter().all(|&(a, b, first, second)| (values[a], values[b]) != (first, second))
        };
        let mut least: Option<i64> = None;
        each_assignment(&domains, &mut Vec::new(), &mut |values| {
            if least.is_none_or(|least| total(&costs, values) < least) && holds(values) {
                least = Some(total(&costs, values));
            }
        });

        let mut model = Model::new();
        let xs: Vec<Var<i64>> = domains.iter().map(|domain| model.var(domain.clone())).collect();
        for (target, equal, weights) in &rows {
            model.add(if *equal { weigh(weights, &xs).equals(*target) } else { weigh(weights, &xs).at_most(*target) });
        }
        for &(a, b, first, second) in &bans {
            model.binary_fn(xs[a], xs[b], |&a, &b| (a, b) != (first, second));
        }
        let solver = model.solver().unwrap();
        for solver in [solver.threads(2), solver.branch_in_order(&xs), solver.branch_on(&xs[3..]), solver] {
            let optimum = solver.minimize(weigh(&costs, &xs)).unwrap();
            prop_assert_eq!(optimum.as_ref().map(|optimum| optimum.value()), least);
            prop_assert!(optimum.is_none_or(|optimum| holds(&optimum.solution().values(&xs))));
        }
    }
}

#[test]
fn knapsacks_with_two_limits_agree_with_dynamic_programming() -> arcwise::Result<()> {
    const ROOM: usize = 150;
    for seed in 0..12 {
        let random = &mut Random::seed_from_u64(seed);
        let (items, copies) = *[(80, 1), (40, 3), (300, 1)].choose(random).unwrap();
        let [weights, volumes, prices] =
            [20, 20, 100].map(|most| Vec::from_iter((0..items).map(|_| random.random_range(1..most))));
        let mut best = vec![[0; ROOM + 1]; ROOM + 1];
        for item in (0..copies).flat_map(|_| 0..items) {
            let (own_weight, own_volume) = (weights[item] as usize, volumes[item] as usize);
            for weight in (own_weight..=ROOM).rev() {
                for volume in (own_volume..=ROOM).rev() {
                    let with_it = best[weight - own_weight][volume - own_volume] + prices[item];
                    best[weight][volume] = best[weight][volume].max(with_it);
                }
            }
        }
        let mut model = Model::new();
        let xs = model.vars(items, 0..=copies);
        model.add(weigh(&weights, &xs).at_most(ROOM as i64));
        model.add(weigh(&volumes, &xs).at_most(ROOM as i64));
        let optimum = model.solver()?.node_limit(20_000).maximize(weigh(&prices, &xs))?;
        assert_eq!(optimum.map(|optimum| optimum.value()), Some(best[ROOM][ROOM]));
    }
    Ok(())
}

#[test]
fn an_assignment_agrees_with_dynamic_programming() -> arcwise::Result<()> {
    const SIZE: usize = 16;
    let random = &mut Random::seed_from_u64(1);
    // A high price for some jobs, whoever does them, hides the optimum from a bound that takes a row at a time.
    let costs =
        Vec::from_iter((0..SIZE * SIZE).map(|at| random.random_range(0..30) + 40 * (at % SIZE) as i64));
    let mut least = vec![0; 1 << SIZE];
    for jobs in 1..least.len() {
        let row = &costs[SIZE * (jobs.count_ones() as usize - 1)..];
        let ways = (0..SIZE).filter(|job| jobs >> job & 1 == 1).map(|job| least[jobs ^ 1 << job] + row[job]);
        least[jobs] = ways.min().unwrap();
    }
    let mut model = Model::new();
    let xs = model.vars(SIZE * SIZE, 0..2);
    for at in 0..SIZE {
        model.add(sum(&xs[at * SIZE..][..SIZE]).equals(1));
        model.add(xs[at..].iter().step_by(SIZE).sum::<Sum>().equals(1));
    }
    let optimum = model.solver()?.node_limit(20_000).minimize(weigh(&costs, &xs))?;
    assert_eq!(optimum.map(|optimum| optimum.value()), least.last().copied());
    Ok(())
}

/// On a cycle of odd length, whose relaxation is all halves, with a rung across from each vertex to a pendant one.
#[test]
fn relations_on_two_values_count_as_rows() -> arcwise::Result<()> {
    const LENGTH: usize = 61;
    let mut model = Model::new();
    let xs = model.vars(2 * LENGTH, 0..2);
    for at in 0..LENGTH {
        model.binary_fn(xs[at], xs[(at + 1) % LENGTH], |a, b| a + b < 2);
        model.binary_fn(xs[at], xs[LENGTH + at], |a, b| a + b < 2);
    }
    let optimum =
        model.solver()?.node_limit(20_000).maximize(3 * sum(&xs[..LENGTH]) + 2 * sum(&xs[LENGTH..]))?;
    assert_eq!(optimum.map(|optimum| optimum.value()), Some(2 * LENGTH as i64 + LENGTH as i64 / 2));
    Ok(())
}

/// With the prize, fourteen pigeons must have different holes of thirteen.
#[test]
fn an_objective_that_leads_into_a_hard_dead_end_still_gets_a_solution() {
    let mut model = arcwise::Model::new();
    let (prize, pigeons) = (model.var(0..=1i64), model.vars(14, 0..13i64));
    for (first, second) in (0..14).flat_map(|second| (0..second).map(move |first| (first, second))) {
        let differs = move |a: &i64, b: &i64| (a + first as i64) % 13 != (b + second as i64) % 13;
        model.binary_fn(pigeons[first], pigeons[second], differs).only_if(prize.is(1));
    }
    for method in [arcwise::SearchMethod::Backtracking, arcwise::SearchMethod::ClauseLearning] {
        let outcome = model.solver().unwrap().search_by(method).node_limit(20_000).maximize(prize);
        let Err(arcwise::Error::Stopped(stopped)) = outcome else { panic!("the proof is too long") };
        assert_eq!(stopped.best().map(|best| best.value()), Some(0));
    }
}
