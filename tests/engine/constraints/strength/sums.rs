//! Sums against the textbook pruning of bounds, and short equations against their solutions.

use std::collections::BTreeSet;

use arcwise::constraints::linear;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{Domains, Random, at_each_stage, fixpoint, is_within};

/// Keeps the values with which the sum can be at most `target`.
fn prune_bounds(domains: &mut Domains, weights: &[i128], target: i128) {
    let least = |(domain, weight): (&Vec<i64>, &i128)| domain.iter().map(|&it| weight * i128::from(it)).min();
    let leasts: Vec<i128> = domains.iter().zip(weights).map(|term| least(term).unwrap_or(0)).collect();
    let slack = target - leasts.iter().sum::<i128>();
    for ((domain, weight), least) in domains.iter_mut().zip(weights).zip(leasts) {
        domain.retain(|&value| weight * i128::from(value) - least <= slack);
    }
}

fn sums_of<'a>(terms: impl Iterator<Item = (&'a Vec<i64>, &'a i128)>) -> BTreeSet<i128> {
    terms.fold(BTreeSet::from([0]), |sums, (domain, weight)| {
        sums.iter()
            .flat_map(|sum| domain.iter().map(move |&value| sum + weight * i128::from(value)))
            .collect()
    })
}

fn values_in_solutions(domains: &Domains, weights: &[i128], target: i128) -> Option<Domains> {
    let kept = |var: usize| {
        let others = sums_of(domains.iter().zip(weights).enumerate().filter(|it| it.0 != var).map(|it| it.1));
        let completes = |value: &i64| others.contains(&(target - weights[var] * i128::from(*value)));
        Some(Vec::from_iter(domains[var].iter().copied().filter(completes))).filter(|kept| !kept.is_empty())
    };
    (0..domains.len()).map(kept).collect()
}

/// Most variables are fixed to the planted values. The rest keep a range, or a scattering, that mostly has theirs.
fn near(declared: &Domains, planted: &[i64], random: &mut Random) -> Domains {
    let open = (*[2.0, 4.0, 8.0].choose(random).unwrap() / declared.len() as f64).min(1.0);
    let mut narrow = |(domain, &own): (&Vec<i64>, &i64)| {
        if !random.random_bool(open) {
            return vec![own];
        }
        let [a, b, c] = [(); 3].map(|()| *domain.choose(random).unwrap());
        let (own, share) =
            (if random.random_bool(0.9) { own } else { c }, *[1.0, 0.5].choose(random).unwrap());
        let range = own.min(a).min(b)..=own.max(a);
        domain
            .iter()
            .copied()
            .filter(|it| *it == own || (range.contains(it) && random.random_bool(share)))
            .collect()
    };
    declared.iter().zip(planted).map(&mut narrow).collect()
}

/// Posts the sum as an inequality and as an equation. `is_short` says that the equation is domain consistent.
fn check(declared: &Domains, weights: &[i64], is_short: bool, random: &mut Random) {
    let planted: Vec<i64> = declared.iter().map(|domain| *domain.choose(random).unwrap()).collect();
    let wide: Vec<i128> = weights.iter().map(|&weight| weight.into()).collect();
    let negated: Vec<i128> = wide.iter().map(|weight| -weight).collect();
    let target: i128 = wide.iter().zip(&planted).map(|(weight, &value)| weight * i128::from(value)).sum();
    let excess = |xs: &[_]| {
        let sum = linear(weights.iter().copied().zip(xs.iter().copied()));
        weights
            .iter()
            .zip(&planted)
            .fold(sum, |sum, (&weight, &value)| sum - arcwise::Sum::from(value) * weight)
    };
    let stages: Vec<_> = (0..16).map(|_| near(declared, &planted, random)).collect();
    at_each_stage(
        declared,
        &stages,
        |model, xs| _ = model.add(excess(xs).at_most(0)),
        |stage, left| {
            assert_eq!(left.in_search, fixpoint(stage.clone(), |it| prune_bounds(it, &wide, target)));
        },
    );
    at_each_stage(
        declared,
        &stages,
        |model, xs| _ = model.add(excess(xs).equals(0)),
        |stage, left| {
            let bounded = fixpoint(stage.clone(), |domains| {
                prune_bounds(domains, &wide, target);
                prune_bounds(domains, &negated, -target);
            });
            assert!(is_within(&left.in_search, &bounded), "{weights:?} from {stage:?}");
            let is_planted = stage.iter().zip(&planted).all(|(domain, value)| domain.contains(value));
            let mut solutions = is_planted.then(|| planted.iter().map(|&value| vec![value]).collect());
            if is_short {
                solutions = values_in_solutions(stage, &wide, target);
            }
            assert!(is_within(&solutions, &left.in_search), "{weights:?} from {stage:?}");
            assert!(!is_short || left.by_propagate == solutions, "{weights:?} from {stage:?}");
        },
    );
}

#[test]
fn long_sums_prune_their_bounds() {
    let random = &mut Random::seed_from_u64(1);
    for terms in [3, 6, 7, 20, 64, 65, 200] {
        for choices in [&[1, -1][..], &[1, 2, -3, 70], &[5, -1 << 62, 1 << 61, 1 << 40]] {
            let mut domain = |_| {
                let (least, size) =
                    (random.random_range(-9..9), *[2, 3, 10, 70, 200].choose(random).unwrap());
                let share = *[1.0, 1.0, 0.5].choose(random).unwrap();
                (least..least + size).filter(|&it| it == least || random.random_bool(share)).collect()
            };
            let declared: Domains = (0..terms).map(&mut domain).collect();
            let weights: Vec<i64> = (0..terms).map(|_| *choices.choose(random).unwrap()).collect();
            check(&declared, &weights, false, random);
        }
    }
}

#[test]
fn sums_of_booleans_prune_their_bounds() {
    let random = &mut Random::seed_from_u64(1);
    for terms in [3, 5, 8, 20, 32, 33] {
        for choices in [&[1, -1][..], &[1, 2, -3, 70], &[41, 57, 80, 99, -64]] {
            let declared: Domains = (0..terms).map(|_| vec![-1, random.random_range(0..3)]).collect();
            let weights: Vec<i64> = (0..terms).map(|_| *choices.choose(random).unwrap()).collect();
            check(&declared, &weights, false, random);
        }
    }
}

#[test]
fn short_equations_leave_only_values_in_solutions() {
    let random = &mut Random::seed_from_u64(1);
    for round in 0..40 {
        let terms = 3 + round % 6;
        let weights: Vec<i64> = (0..terms).map(|_| *[1, 1, -1, -1, 2].choose(random).unwrap()).collect();
        let size = *[30, 100].choose(random).unwrap() / weights.iter().map(|it| it.abs()).sum::<i64>();
        let declared = (0..terms).map(|_| (random.random_range(-5..5)..).take(size as usize + 1).collect());
        check(&declared.collect(), &weights, true, random);
    }
}

#[test]
fn differences_over_two_words_prune_their_bounds() {
    let random = &mut Random::seed_from_u64(1);
    for round in 0..60 {
        let mut domain =
            || (random.random_range(-70..70)..).take(*[40, 64, 65, 128].choose(random).unwrap()).collect();
        let declared = vec![domain(), domain(), domain()];
        check(&declared, &[[1, 1, -1], [-1, 1, -1]][round % 2], false, random);
    }
}
