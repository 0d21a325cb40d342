//! Every question that search answers, on random models, against brute force; and the fixpoint against AC-3.

use std::collections::BTreeSet;

use arcwise::constraints::{all_different, linear, sum};
use arcwise::{CountingMethod, Model, SearchMethod, Solver, Uniqueness, Var};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::mirrored::MIRRORED;
use crate::support::{Case, cases_of, config, derived_cases_of, levels, mixed_cases, project, read, rules};

/// `kept` are the variables that tell solutions apart.
fn check_questions(solver: &Solver, xs: &[Var<i64>], solutions: &[Vec<i64>], kept: &[usize]) {
    let is_solution = |solution| solutions.binary_search(&read(solution, xs)).is_ok();
    let expected = project(solutions, kept);
    let listed: Vec<_> = solver.solutions().collect::<Result<_, _>>().unwrap();
    assert!(listed.iter().all(is_solution));
    let listed: Vec<_> = listed.iter().map(|solution| read(solution, xs)).collect();
    assert_eq!((listed.len(), project(&listed, kept)), (expected.len(), expected.clone()));

    assert_eq!(solver.count().unwrap(), expected.len().into());
    assert_eq!(solver.count_by(CountingMethod::Search).count().unwrap(), expected.len().into());
    for limit in [0, 1, 2, 7, u64::MAX] {
        assert_eq!(solver.count_up_to(limit).unwrap(), limit.min(expected.len() as u64));
    }
    check_decisions(solver, xs, solutions, kept);
    match solver.propagate().unwrap() {
        None => assert!(solutions.is_empty()),
        Some(domains) => {
            assert!(
                solutions
                    .iter()
                    .all(|values| xs.iter().zip(values).all(|(&x, value)| domains.contains(x, value)))
            );
        }
    }
}

fn check_decisions(solver: &Solver, xs: &[Var<i64>], solutions: &[Vec<i64>], kept: &[usize]) {
    let is_solution = |solution| solutions.binary_search(&read(solution, xs)).is_ok();
    let expected = project(solutions, kept);
    let solved = solver.solve().unwrap();
    assert_eq!(solved.as_ref().map(is_solution), solutions.first().map(|_| true));
    match &solver.uniqueness().unwrap() {
        Uniqueness::None => assert!(expected.is_empty()),
        Uniqueness::One(only) => assert!(expected.len() == 1 && is_solution(only)),
        Uniqueness::Several(a, b) => {
            assert!(is_solution(a) && is_solution(b));
            assert_eq!(project(&[read(a, xs), read(b, xs)], kept).len(), 2);
        }
    }
}

fn check_optimum(solver: &Solver, xs: &[Var<i64>], solutions: &[Vec<i64>], weights: &[i64]) {
    let cost =
        |values: &[i64]| values.iter().zip(weights).map(|(value, weight)| value * weight).sum::<i64>() + 3;
    let objective = linear(weights.iter().copied().zip(xs.iter().copied())) + 3;
    let costs = || solutions.iter().map(|solution| cost(solution));
    let mut seen = Vec::new();
    let least = solver.minimize_with(&objective, |better| seen.push(better.value())).unwrap();
    assert!(seen.is_sorted_by(|a, b| a > b));
    assert_eq!(seen.last().copied(), costs().min());
    for (optimum, expected) in [(least, costs().min()), (solver.maximize(&objective).unwrap(), costs().max())]
    {
        assert_eq!(optimum.as_ref().map(|optimum| optimum.value()), expected);
        let values = optimum.map(|optimum| read(optimum.solution(), xs));
        assert!(values.is_none_or(|values| solutions.contains(&values) && Some(cost(&values)) == expected));
    }
}

/// Asks everything plainly, and again under random givens, hints and a projection.
fn check_case(case: &Case) {
    let (random, (model, xs), mut solutions) = (&mut case.rng(), case.model(), case.solutions());
    let solver = model.solver_on(*levels().choose(random).unwrap()).unwrap();
    check_questions(&solver, &xs, &solutions, &(0..xs.len()).collect::<Vec<_>>());

    let (mut solver, domains) = (solver, case.domains());
    for at in case.some_variables(0..2, random) {
        let value = rules::some_value(&domains[at], random);
        solver = solver.given(xs[at], value);
        solutions.retain(|solution| solution[at] == value);
    }
    let vars = |numbers: &[usize]| numbers.iter().map(|&at| xs[at]).collect::<Vec<_>>();
    let preferred = case.some_variables(0..3, random);
    let kept = case.some_variables(0..6, random);
    let solver = solver
        .branch_on(vars(&case.some_variables(0..3, random)))
        .branch_in_order(vars(&case.some_variables(0..2, random)))
        .prefer(preferred.iter().map(|&at| (xs[at], rules::some_value(&domains[at], random))))
        .threads(random.random_range(1..=3))
        .project(vars(&kept));
    check_questions(&solver, &xs, &solutions, &kept);
    let weights: Vec<i64> = xs.iter().map(|_| random.random_range(-4..=4)).collect();
    check_optimum(&solver, &xs, &solutions, &weights);

    // Every learnt clause is checked against this solution, while it remains one.
    let witness = solver.search_by(SearchMethod::Backtracking).solve().unwrap();
    let learning = solver.stress_learning(witness.as_ref(), random.random());
    check_decisions(&learning, &xs, &solutions, &kept);
    check_optimum(&learning, &xs, &solutions, &weights);
    check_optimum(&learning.free_search(), &xs, &solutions, &weights);
}

/// AC-3 as the textbooks have it, less the queue: revise every arc until nothing changes.
fn arc_consistent_domains(case: &Case) -> Option<Vec<Vec<i64>>> {
    let mut domains = case.domains();
    let mut assignment = vec![0; domains.len()];
    loop {
        let before = domains.clone();
        for rule in &case.rules {
            let (first, last) = (rule.scope[0], rule.scope[rule.scope.len() - 1]);
            for (x, y) in [(first, last), (last, first)] {
                let others = domains[y].clone();
                domains[x].retain(|&value| {
                    others.iter().any(|&other| {
                        (assignment[y], assignment[x]) = (other, value);
                        rule.holds(&assignment)
                    })
                });
            }
        }
        if domains == before {
            return domains.iter().all(|domain| !domain.is_empty()).then_some(domains);
        }
    }
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn mixed_models_agree_with_brute_force(case in mixed_cases()) {
        check_case(&case);
    }

    #[test]
    fn models_with_aliases_and_repeats_agree_with_brute_force(cases in [mixed_cases(), mixed_cases()]) {
        for mut case in cases {
            let (random, domains) = (&mut case.rng(), case.domains());
            case.rules.truncate(3);
            case.rules.extend((0..random.random_range(1..=3)).map(|_| rules::generate_alias(&domains, random)));
            case.rules.push(case.rules[0].clone());
            let ((model, xs), solutions) = (case.model(), case.solutions());
            let (solver, weights) = (model.solver().unwrap(), Vec::from_iter(xs.iter().map(|_| random.random_range(-4..=4))));
            // Under stress a query is presolved at once, whichever search follows.
            let learning = solver.stress_learning(None, random.random());
            for solver in [learning.search_by(SearchMethod::Backtracking), learning] {
                check_decisions(&solver, &xs, &solutions, &Vec::from_iter(0..xs.len()));
                check_optimum(&solver, &xs, &solutions, &weights);
            }
        }
    }

    #[test]
    fn binary_models_with_derived_variables_agree_with_brute_force(case in derived_cases_of(rules::KERNEL)) {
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
    fn models_with_interchangeable_values_agree_with_brute_force(case in cases_of(rules::DIFFERENCES)) {
        check_case(&case);
    }

    #[test]
    fn models_with_mirror_images_agree_with_brute_force(cases in [cases_of(MIRRORED), cases_of(MIRRORED)]) {
        cases.iter().for_each(check_case);
    }

    #[test]
    fn the_fixpoint_is_that_of_textbook_ac3(case in cases_of(rules::BINARY)) {
        let (model, xs) = case.model();
        let expected = arc_consistent_domains(&case);
        let pairs = case.rules.iter().map(|rule| BTreeSet::from_iter(&rule.scope)).filter(|pair| pair.len() == 2);
        let one_to_a_pair = pairs.clone().count() == BTreeSet::from_iter(pairs).len();
        for level in levels() {
            let found = model.solver_on(level).unwrap().propagate().unwrap();
            let found = found.map(|domains| xs.iter().map(|&x| domains.values(x).copied().collect()).collect::<Vec<Vec<_>>>());
            if one_to_a_pair {
                prop_assert_eq!(&found, &expected);
            } else if let Some(found) = found {
                let expected = expected.as_ref().expect("no weaker than AC-3");
                prop_assert!(found.iter().zip(expected).all(|(ours, theirs)| ours.iter().all(|value| theirs.contains(value))));
            }
        }
    }
}

/// The kernel keeps its queue in four words, and two of them may hold the same bits.
#[test]
fn the_same_change_in_two_blocks_is_followed_in_both() {
    let mut model = Model::new();
    let xs = model.vars(256, 0..4);
    for chain in xs.chunks(64) {
        chain.windows(2).for_each(|pair| _ = model.binary_fn(pair[0], pair[1], |a, b| a <= b));
    }
    for solver in levels().into_iter().map(|level| model.solver_on(level).unwrap()) {
        for blocks in 1..16 {
            let is_given = |at: usize| blocks >> (at / 64) & 1 == 1;
            let givens = (0..256).step_by(64).filter(|&at| is_given(at)).map(|at| (xs[at], 1));
            let domains = solver.given_all(givens).propagate().unwrap().unwrap();
            assert!((0..256).all(|at| domains.contains(xs[at], &0) != is_given(at)));
        }
    }
}

/// In none of these does propagation make a domain lopsided, so only a look at the constraint can tell.
#[test]
fn what_is_nearly_its_own_mirror_image_is_counted_in_full() {
    fn check(values: &[i64], holds: fn(&[i64]) -> bool, post: fn(&mut Model, &[Var<i64>])) {
        let mut model = Model::new();
        let xs = model.vars(6, values.iter().copied());
        post(&mut model, &xs);
        let size = values.len();
        let assignment = |code: usize| Vec::from_iter((0..6).map(|at| values[code / size.pow(at) % size]));
        let expected = (0..size.pow(6)).filter(|&code| holds(&assignment(code))).count();
        let solver = model.solver().unwrap().count_by(CountingMethod::Search);
        assert_eq!(solver.count().unwrap(), expected.into(), "{values:?}");
    }
    check(&[0, 1, 2], |v| v.iter().sum::<i64>() <= 6, |model, xs| _ = model.add(sum(xs).at_most(6)));
    check(&[0, 1, 2], |v| v.iter().sum::<i64>() == 7, |model, xs| _ = model.add(sum(xs).equals(7)));
    check(&[0, 1, 4], |v| v.iter().sum::<i64>() == 12, |model, xs| _ = model.add(sum(xs).equals(12)));
    check(&[0, 1, 3, 4], |v| v.iter().sum::<i64>() == 12, |model, xs| _ = model.add(sum(xs).equals(12)));
    check(
        &[0, 1, 2],
        |v| v[..2] != [1, 0],
        |model, xs| _ = model.binary_fn(xs[0], xs[1], |&a, &b| [a, b] != [1, 0]),
    );
    // Queens that attack along one diagonal only.
    check(
        &[0, 1, 2, 3, 4, 5],
        |v| (0..6).all(|a| (0..a).all(|b| v[a] != v[b] && v[a] + a as i64 != v[b] + b as i64)),
        |model, xs| {
            let diagonals: Vec<_> = (0..).zip(xs).map(|(at, &x)| model.map(x, |x| x + at)).collect();
            model.add(all_different(xs));
            model.add(all_different(diagonals));
        },
    );
}
