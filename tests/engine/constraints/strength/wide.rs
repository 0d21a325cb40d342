//! Maps, guards and automata over more values or states than fit a word.

use std::collections::BTreeSet;

use arcwise::constraints::regular_fn;
use arcwise::{Model, Var};
use rand::{RngExt, SeedableRng};

use super::{Domains, Random, at_each_stage};

/// Each variable keeps a range of its values, or a scattering of them.
fn thinned(declared: &Domains, shares: [f64; 2], random: &mut Random) -> Domains {
    let mut thin = |domain: &Vec<i64>| {
        let [a, b] = [(); 2].map(|()| random.random_range(0..domain.len()));
        let share = shares[random.random_range(0..2)];
        let kept = domain[a.min(b)..=a.max(b)].iter().copied();
        kept.filter(|&value| value == domain[a] || random.random_bool(share)).collect()
    };
    declared.iter().map(&mut thin).collect()
}

/// Both have too many pairs for a table: one onto few values, and one onto many.
#[test]
fn maps() {
    let random = &mut Random::seed_from_u64(1);
    for (size, image) in [(30_000, (|x| x / 150) as fn(i64) -> i64), (6000, |x| x * x % 2999 / 2)] {
        let declared =
            vec![(0..size).collect(), (0..1500).take_while(|&it| size == 6000 || it < 200).collect()];
        let stages: Vec<_> = (0..16).map(|_| thinned(&declared, [1.0, 0.01], random)).collect();
        let post = |model: &mut Model, xs: &[Var<i64>]| {
            let mapped = model.map(xs[0], |&x| image(x));
            model.binary_fn(mapped, xs[1], |a, b| a == b);
            // A sum keeps the map from being folded into its source.
            model.add((mapped + xs[0] + xs[1]).at_least(0));
        };
        at_each_stage(&declared, &stages, post, |stage, left| {
            let sources = Vec::from_iter(stage[0].iter().copied().filter(|&x| stage[1].contains(&image(x))));
            let images = BTreeSet::from_iter(sources.iter().map(|&x| image(x))).into_iter().collect();
            assert!(left.in_search == (!sources.is_empty()).then_some(vec![sources, images]));
        });
    }
}

#[test]
fn a_guard_is_false_once_its_pair_cannot_hold() {
    let (random, declared) =
        (&mut Random::seed_from_u64(1), vec![(0..200).collect(), (0..150).collect(), vec![0, 1]]);
    let allows = |a: i64, b: i64| (a * a + b) % 61 == 0;
    let stage = |number: usize| {
        let mut stage = thinned(&declared, [1.0, 0.1], random);
        stage[number % 2].truncate(1 + number % 3 / 2);
        stage[2] = vec![0, 1];
        stage
    };
    let stages: Vec<_> = (0..60).map(stage).collect();
    let post = |model: &mut Model, xs: &[Var<i64>]| {
        model.binary_fn(xs[0], xs[1], |&a, &b| allows(a, b)).only_if(xs[2].is(1));
    };
    at_each_stage(&declared, &stages, post, |stage, left| {
        let can_hold = stage[0].iter().any(|&a| stage[1].iter().any(|&b| allows(a, b)));
        assert_eq!(left.in_search.unwrap()[2].contains(&1), can_hold);
    });
}

/// The guard comes true without its variable being fixed, which the sum by itself would not wake for.
#[test]
fn a_sum_that_must_miss_its_target_wakes_with_its_guard() {
    let declared = vec![vec![1], vec![2], (0..100).collect(), (0..3).collect()];
    let mut stage = declared.clone();
    stage[3] = vec![1, 2];
    let post = |model: &mut Model, xs: &[Var<i64>]| {
        model.add((xs[0] + xs[1] + 3 * xs[2]).differs_from(30)).only_if(xs[3].is_not(0));
    };
    at_each_stage(&declared, &[stage], post, |_, left| assert!(!left.in_search.unwrap()[2].contains(&9)));
}

#[test]
fn automata() {
    let (random, declared) = (&mut Random::seed_from_u64(1), vec![(0..6).collect(); 8]);
    let step = |remainder: i64, digit: i64| (6 * remainder + digit) % 151;
    let stages: Vec<_> = (0..30).map(|_| thinned(&declared, [1.0, 0.5], random)).collect();
    let post = |model: &mut Model, xs: &[Var<i64>]| {
        model.add(regular_fn(xs, 0, |&left, &digit| Some(step(left, digit)), |&left| left == 70));
    };
    at_each_stage(&declared, &stages, post, |stage, left| {
        let accepts = |at: usize, value: i64| {
            let digits = stage
                .iter()
                .enumerate()
                .map(|(place, all)| if place == at { vec![value] } else { all.clone() });
            let after = |states: BTreeSet<i64>, digits: Vec<i64>| {
                states.iter().flat_map(|&state| digits.iter().map(move |&digit| step(state, digit))).collect()
            };
            digits.fold(BTreeSet::from([0]), after).contains(&70)
        };
        let kept = |at: usize| Vec::from_iter(stage[at].iter().copied().filter(|&value| accepts(at, value)));
        let expected = (0..stage.len()).map(|at| Some(kept(at)).filter(|kept| !kept.is_empty())).collect();
        assert_eq!(left.in_search, expected);
    });
}
