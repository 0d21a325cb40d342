//! Every built-in constraint against its plain definition, through the public harness.

use arcwise::constraints::{
    all_different, circuit, clause, element, linear, occurrences, predicate, regular, regular_fn, table,
};
use arcwise::testing::Harness;
use arcwise::{Model, Var};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::Random;
use crate::support::definitions::{Way, are_distinct, is_circuit, looks_up, scatter, states_after, times_in};
use crate::support::rules::some_value;

type Domains = Vec<Vec<i64>>;

fn ranges(sizes: &[i64]) -> Domains {
    sizes.iter().map(|&size| (0..size).collect()).collect()
}

/// Small and alike; with holes and negatives; with a fixed variable; past one word; past one block.
fn shapes() -> Vec<Domains> {
    vec![
        ranges(&[]),
        ranges(&[4]),
        ranges(&[3, 4]),
        ranges(&[3, 3, 3]),
        ranges(&[2; 7]),
        vec![vec![-3, 0, 1, 7], vec![-1, 1, 2], vec![1], vec![0, 1, 2, 3, 1_000_000], vec![-2, 2, 3]],
        vec![(-3..67).collect(), vec![0, 1, 2, 65], vec![1, 2, 64], (0..3).collect()],
        vec![vec![1, 2, 550], (-20..580).collect(), vec![0, 1, 3]],
        vec![vec![0, 1], vec![], vec![1, 2]],
    ]
}

/// A list of variables, by number.
struct Scope {
    numbers: Vec<usize>,
    has_repeats: bool,
}

impl Scope {
    fn of<T: Copy>(&self, all: &[T]) -> Vec<T> {
        self.numbers.iter().map(|&number| all[number]).collect()
    }
}

/// Calls `test` on each shape: once with every variable in order, and once with two of them repeated.
fn for_each_shape(test: impl Fn(&Domains, &Scope, &mut Random)) {
    for (seed, domains) in (0..).zip(shapes()) {
        let (random, count) = (&mut Random::seed_from_u64(seed), domains.len());
        test(&domains, &Scope { numbers: (0..count).collect(), has_repeats: false }, random);
        if count > 0 {
            let numbers = [count - 1].into_iter().chain(0..count).chain([0]).collect();
            test(&domains, &Scope { numbers, has_repeats: true }, random);
        }
    }
}

#[track_caller]
fn check(
    domains: &Domains,
    domain_consistent: bool,
    post: impl Fn(&mut Model, &[Var<i64>]),
    holds: impl Fn(&[i64]) -> bool,
) {
    let harness = Harness::new(domains.clone()).rounds(48);
    let harness = if domain_consistent { harness.domain_consistent() } else { harness };
    harness.check(post, holds).unwrap();
}

#[test]
fn all_different_values() {
    for_each_shape(|domains, scope, _| {
        check(
            domains,
            false,
            |model, xs| _ = model.add(all_different(scope.of(xs))),
            |v| are_distinct(&scope.of(v)),
        );
    });
    check(&ranges(&[5; 5]), false, |model, xs| _ = model.add(all_different(xs)), are_distinct);
}

#[test]
fn pairs() {
    let relations: [fn(i64, i64) -> bool; 4] =
        [|a, b| a + 2 <= b, |a, b| a > b, |a, b| a != b, |a, b| scatter(1, 20, &[a, b])];
    for (sizes, allows) in
        [[4, 5], [70, 9], [3, 600]].into_iter().flat_map(|it| relations.map(|allows| (it, allows)))
    {
        let post = |model: &mut Model, xs: &[_]| _ = model.binary_fn(xs[0], xs[1], |&a, &b| allows(a, b));
        check(&ranges(&sizes), true, post, |v| allows(v[0], v[1]));
    }
}

#[test]
fn pairs_under_a_guard() {
    let relations: [fn(i64, i64) -> bool; 3] =
        [|a, b| a + 2 <= b, |a, b| a > b, |a, b| scatter(1, 9, &[a, b])];
    for (sizes, allows) in
        [[4, 5, 2], [9, 70, 2], [70, 9, 2]].into_iter().flat_map(|it| relations.map(|allows| (it, allows)))
    {
        let post = |model: &mut Model, xs: &[Var<i64>]| {
            model.binary_fn(xs[0], xs[1], |&a, &b| allows(a, b)).only_if(xs[2].is(1));
        };
        check(&ranges(&sizes), true, post, |v| v[2] != 1 || allows(v[0], v[1]));
    }
}

/// The guard can come true without its variable being fixed, which the sum by itself would not wake for.
#[test]
fn a_sum_that_must_miss_its_target_under_a_guard() {
    let post = |model: &mut Model, xs: &[Var<i64>]| {
        model.add((2 * xs[0] - 3 * xs[1] + 2 * xs[2]).differs_from(2)).only_if(xs[3].is_not(0));
    };
    Harness::new(ranges(&[4, 3, 3, 3]))
        .domain_consistent()
        .check(post, |v| v[3] == 0 || 2 * v[0] - 3 * v[1] + 2 * v[2] != 2)
        .unwrap();
}

#[test]
fn differences_over_two_words() {
    for domains in
        [[0..128, 0..3, -1..127], [0..100, -64..64, 63..66], [0..3, 0..66, 62..130], [0..70, 0..2, -63..2]]
    {
        let post = |model: &mut Model, xs: &[Var<i64>]| _ = model.add((xs[0] + xs[1]).equals(xs[2]));
        check(&domains.map(Vec::from_iter).into(), false, post, |v| v[0] + v[1] == v[2]);
    }
}

#[test]
fn sums() {
    for_each_shape(|domains, scope, random| {
        for way in Way::ALL {
            let choices: &[i64] = if random.random() { &[1, -1] } else { &[-70, -2, -1, 0, 1, 3] };
            let weights: Vec<i64> = scope.numbers.iter().map(|_| *choices.choose(random).unwrap()).collect();
            let total =
                |values: &[i64]| scope.of(values).iter().zip(&weights).map(|(a, b)| a * b).sum::<i64>();
            let target = total(&domains.iter().map(|domain| some_value(domain, random)).collect::<Vec<_>>());
            let sum = |xs: &[Var<i64>]| linear(weights.iter().copied().zip(scope.of(xs)));
            let post = |model: &mut Model, xs: &[_]| _ = model.add(way.of_sum(sum(xs), target));
            check(domains, false, post, |values| way.holds(total(values), target));
        }
    });
}

#[test]
fn clauses() {
    for_each_shape(|domains, scope, random| {
        for share_negated in [0.0, 0.3, 1.0] {
            let literal =
                |&at: &usize| (at, some_value(&domains[at], random), !random.random_bool(share_negated));
            let literals: Vec<_> = scope.numbers.iter().map(literal).collect();
            let post = |model: &mut Model, xs: &[Var<i64>]| {
                let choice = |&(at, value, is): &(usize, _, _)| {
                    if is { xs[at].is(value) } else { xs[at].is_not(value) }
                };
                model.add(clause(literals.iter().map(choice)));
            };
            check(domains, true, post, |values| {
                literals.iter().any(|&(at, value, is)| (values[at] == value) == is)
            });
        }
    });
}

fn check_table(domains: &Domains, scope: &Scope, count: usize, random: &mut Random) {
    let row = |_| {
        let mut row = scope.of(&domains.iter().map(|domain| some_value(domain, random)).collect::<Vec<_>>());
        if let Some(first) = row.first_mut().filter(|_| random.random_bool(0.1)) {
            *first += 1;
        }
        row
    };
    let rows: Vec<Vec<i64>> = (0..count).map(row).collect();
    let set: std::collections::HashSet<_> = rows.iter().collect();
    check(
        domains,
        true,
        |model, xs| _ = model.add(table(scope.of(xs), &rows)),
        |v| set.contains(&scope.of(v)),
    );
}

#[test]
fn tables() {
    for_each_shape(|domains, scope, random| {
        [0, 1, 12, 300].into_iter().for_each(|count| check_table(domains, scope, count, random));
    });
}

#[test]
fn tables_of_every_form() {
    let forms: [(&[i64], &[usize]); 9] = [
        (&[8, 8, 8], &[20, 500]),
        (&[8, 5, 8, 8], &[40, 1500]),
        (&[64, 9, 10], &[50, 120, 1500]),
        (&[4, 5, 4, 5, 6], &[70, 150, 300, 600, 1200, 4000]),
        (&[30, 3, 20, 5], &[2500]),
        (&[130, 3, 9], &[30, 2000]),
        (&[600, 3, 4], &[70, 2000]),
        (&[70, 130], &[200]),
        (&[130, 520], &[700]),
    ];
    let random = &mut Random::seed_from_u64(1);
    for (sizes, counts) in forms {
        let scope = Scope { numbers: (0..sizes.len()).collect(), has_repeats: false };
        counts.iter().for_each(|&count| check_table(&ranges(sizes), &scope, count, random));
    }
}

#[test]
fn predicates_that_are_tabulated() {
    for_each_shape(|domains, scope, _| {
        let post =
            |model: &mut Model, xs: &[_]| _ = model.add(predicate(scope.of(xs), |v| scatter(1, 33, v)));
        check(domains, true, post, |values| scatter(1, 33, &scope.of(values)));
    });
}

#[test]
fn predicates_that_are_asked_during_search() {
    for (sizes, numbers) in [(&[5; 7][..], vec![0, 1, 2, 3, 4, 5, 6]), (&[600, 12, 10], vec![2, 0, 1, 0])] {
        let scope = Scope { numbers, has_repeats: true };
        let post =
            |model: &mut Model, xs: &[_]| _ = model.add(predicate(scope.of(xs), |v| scatter(1, 11, v)));
        check(&ranges(sizes), false, post, |values| scatter(1, 11, &scope.of(values)));
    }
}

#[test]
fn elements_of_variables() {
    for_each_shape(|domains, scope, _| {
        // Each variable takes a turn as the index, with the next as the result.
        for turn in (0..scope.numbers.len().min(3)).filter(|_| scope.numbers.len() >= 2) {
            let mut turned = Scope { numbers: scope.numbers.clone(), ..*scope };
            turned.numbers.rotate_left(turn);
            let post = |model: &mut Model, xs: &[_]| {
                let xs = turned.of(xs);
                model.add(element(&xs[2..], xs[0], xs[1]));
            };
            let holds = |values: &[i64]| {
                let values = turned.of(values);
                looks_up(&values[2..], values[0], values[1])
            };
            check(domains, !scope.has_repeats, post, holds);
        }
    });
    let post = |model: &mut Model, xs: &[_]| _ = model.add(element(&xs[2..], xs[0], xs[1]));
    check(&ranges(&[2, 66, 66, 3]), true, post, |v| looks_up(&v[2..], v[0], v[1]));
    let offset = vec![(0..2).collect(), (-70..70).collect(), (60..130).collect(), vec![-70, -1, 66, 99]];
    check(
        &offset,
        true,
        |model, xs| _ = model.add(element(&xs[2..], xs[0], xs[1])),
        |v| looks_up(&v[2..], v[0], v[1]),
    );
    let scattered = |step: i64| (0..130).map(|at| at * step % 199).collect();
    let listed = vec![(0..2).collect(), scattered(3), scattered(5), vec![0, 15, 150, 197]];
    check(&listed, true, post, |v| looks_up(&v[2..], v[0], v[1]));
    // So many entries that their changes are listed.
    let spread = Scope { numbers: (0..300).map(|at| 2 + at % 3).collect(), has_repeats: true };
    let post = |model: &mut Model, xs: &[_]| _ = model.add(element(spread.of(xs), xs[0], xs[1]));
    check(&ranges(&[310, 3, 2, 3, 2]), false, post, |v| looks_up(&spread.of(v), v[0], v[1]));
}

#[test]
fn elements_of_constants() {
    for (length, domains) in [(0, [-1..2, 0..2]), (5, [-2..7, -1..4]), (520, [-5..530, 0..130])] {
        let array: Vec<i64> = (0..length).map(|at| at * at % 131 % (length + 1)).collect();
        let domains = domains.map(Vec::from_iter).into();
        for result in [0, 1] {
            let post = |model: &mut Model, xs: &[Var<i64>]| _ = model.add(element(&array, xs[0], xs[result]));
            check(&domains, true, post, |v| looks_up(&array, v[0], v[result]));
        }
    }
}

#[test]
fn occurrences_against_a_number() {
    for_each_shape(|domains, scope, random| {
        for way in Way::ALL {
            for target in
                [random.random_range(1..=2), *[-1, 0, 3, 7, i64::MAX, i64::MIN].choose(random).unwrap()]
            {
                let post = |model: &mut Model, xs: &[_]| {
                    _ = model.add(way.of_occurrences(occurrences(scope.of(xs), 1), target))
                };
                check(domains, !scope.has_repeats, post, |values| {
                    way.holds(times_in(&scope.of(values), 1), target)
                });
            }
        }
    });
}

#[test]
fn occurrences_among_many() {
    let domains = (0..70).map(|at| if at % 10 == 5 { vec![0, 1] } else { vec![at % 2] }).collect();
    for way in Way::ALL {
        let post = |model: &mut Model, xs: &[_]| _ = model.add(way.of_occurrences(occurrences(xs, 1), 31));
        check(&domains, true, post, |values| way.holds(times_in(values, 1), 31));
    }
}

#[test]
fn occurrences_against_a_variable() {
    for_each_shape(|domains, scope, _| {
        for way in Way::ALL.into_iter().filter(|_| !domains.is_empty()) {
            let post = |model: &mut Model, xs: &[_]| {
                let xs = scope.of(xs);
                model.add(way.of_occurrences(occurrences(&xs[1..], 1), xs[0]));
            };
            let holds = |values: &[i64]| way.holds(times_in(&scope.of(values)[1..], 1), scope.of(values)[0]);
            check(domains, !scope.has_repeats, post, holds);
        }
    });
}

#[test]
fn nondeterministic_automata() {
    for_each_shape(|domains, scope, random| {
        let symbols = [-3, 0, 1, 2, 3, 65, 550];
        for (states, count) in [(3, 16), (6, 50), (140, 1500)] {
            let mut moves = vec![(0, 1, 1)];
            moves.extend((0..count).map(|_| {
                (
                    random.random_range(0..states),
                    *symbols.choose(random).unwrap(),
                    random.random_range(0..states),
                )
            }));
            let accepts = |state: &u8| state % 3 == 1;
            let holds = |values: &[i64]| states_after(&moves, &scope.of(values)).iter().any(accepts);
            let post = |model: &mut Model, xs: &[_]| {
                model.add(regular(scope.of(xs), 0, moves.iter().copied(), (0..states).filter(accepts)));
            };
            check(domains, !scope.has_repeats, post, holds);
        }
    });
}

#[test]
fn automata_as_functions() {
    let step = |state: &i64, value: &i64| Some((3 * state + value).rem_euclid(11)).filter(|&next| next != 4);
    for_each_shape(|domains, scope, _| {
        let post =
            |model: &mut Model, xs: &[_]| _ = model.add(regular_fn(scope.of(xs), 0, step, |&it| it < 3));
        let end = |values: &[i64]| scope.of(values).iter().try_fold(0, |state, value| step(&state, value));
        check(domains, !scope.has_repeats, post, |values| end(values).is_some_and(|state| state < 3));
    });
}

#[test]
fn circuits() {
    for_each_shape(|domains, scope, _| {
        check(domains, false, |model, xs| _ = model.add(circuit(scope.of(xs))), |v| is_circuit(&scope.of(v)));
    });
    let sparse = (0..8).map(|node| [1, 3, 6].map(|step| (node + step) % 8).into()).collect();
    let wide = vec![(-600..4).collect(), vec![0, 2, 3], vec![0, 1, 3], vec![-1, 0, 1, 2, 4]];
    // A long ring, on which some nodes may jump.
    let jumps = |node: i64| if (30..35).contains(&node) { vec![1, 2, -1, 3] } else { vec![1] };
    let long = (0..70).map(|node| jumps(node).iter().map(|jump| (node + jump) % 70).collect()).collect();
    for domains in [ranges(&[4; 4]), ranges(&[5; 5]), sparse, wide, long] {
        check(&domains, false, |model, xs| _ = model.add(circuit(xs)), is_circuit);
    }
}

#[test]
fn derived_variables() {
    for sizes in [[4, 5, 3], [70, 9, 5], [600, 3, 7]] {
        for second in [0, 1] {
            let post = |model: &mut Model, xs: &[Var<i64>]| {
                let product = model.map2(xs[0], xs[second], |a, b| (a * b).to_string());
                let length = model.map(product, |digits| digits.len() as i64);
                model.add(length.equals(xs[2]));
            };
            check(&ranges(&sizes), true, post, |v| (v[0] * v[second]).to_string().len() as i64 == v[2]);
        }
    }
}
