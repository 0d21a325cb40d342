//! Each kind of fault, tried on every constraint and every question.

use std::time::Duration;

use arcwise::constraints::all_different;
use arcwise::{Cancel, Mistake};

use crate::everything::{KINDS, Kind, QUESTIONS};
use crate::{Case, MAX, MIN, alike, mistake, on_small_stack, over, unless_stopped};

/// Calls `test` with each constraint posted on the variables numbered `scope`, and its solutions by brute force.
fn for_each_kind(domains: &[Vec<i64>], scope: &[usize], test: impl Fn(&Case, &[Vec<i64>])) {
    let assignments = domains.iter().fold(vec![Vec::new()], |starts: Vec<Vec<i64>>, values| {
        starts
            .iter()
            .flat_map(|start| values.iter().map(move |&value| [start, &[value][..]].concat()))
            .collect()
    });
    let within = |all: &[i64]| scope.iter().map(|&at| all[at]).collect::<Vec<_>>();
    for Kind { name, post, holds, .. } in KINDS.iter().filter(|kind| kind.fewest <= scope.len()) {
        println!("{name} on {scope:?}");
        let mut case = over(domains.to_vec());
        post(&mut case.model, &scope.iter().map(|&at| case.xs[at]).collect::<Vec<_>>());
        test(&case, &assignments.iter().filter(|it| holds(&within(it))).cloned().collect::<Vec<_>>());
    }
}

fn check(domains: &[Vec<i64>], scope: &[usize]) {
    for_each_kind(domains, scope, |case, truth| assert_eq!(case.solutions(), truth));
}

fn small(count: usize) -> Vec<Vec<i64>> {
    vec![vec![0, 1, 2, 3]; count]
}

#[test]
fn short_lists_and_unconstrained_variables() {
    (0..=3).for_each(|length| check(&small(4), &[3, 1, 0][..length]));
}

#[test]
fn empty_domains() {
    for empty in 0..4 {
        let mut domains = small(4);
        domains[empty].clear();
        check(&domains, &[0, 1, 2]);
    }
}

#[test]
fn repeated_variables() {
    for scope in [&[0, 0][..], &[0, 0, 0], &[0, 1, 0], &[0, 1, 1], &[0, 1, 2, 0, 1], &[0, 0, 1, 2]] {
        check(&small(3), scope);
    }
}

#[test]
fn fixed_variables() {
    for values in [[1, 1, 1, 1], [1, 0, 1, 0], [0, 2, 2, 0], [1, 2, 3, 0], [1, 0, 3, 2], [2, 0, 1, 1]] {
        check(&values.map(|value| vec![value]), &[0, 1, 2, 3]);
    }
}

#[test]
fn negative_and_extreme_values() {
    check(&vec![vec![-2, -1, 0, 1, 2]; 4], &[0, 1, 2, 3]);
    check(&vec![vec![MIN, -1, 0, 1, 2, MAX]; 3], &[0, 1, 2]);
}

#[test]
fn counts_past_64_bits() {
    for Kind { name, post, .. } in KINDS {
        let [once, many] = [1, 70].map(|copies| {
            let Case { mut model, xs } = alike(4 * copies, 0..=3);
            xs.chunks(4).for_each(|scope| _ = post(&mut model, scope));
            model.solver().unwrap().count().unwrap()
        });
        assert_eq!(many, once.pow(70), "{name}");
    }
}

#[test]
fn word_edges() {
    for (turn, size) in [63, 64, 65, 128, 129, 513].into_iter().enumerate() {
        // The values that matter to the constraints are the last of the domain.
        let mut domains = vec![vec![0, 1, 2]; 3];
        domains[turn % 3] = (3 - size..3).collect();
        check(&domains, &[0, 1, 2]);
    }
}

#[test]
fn limits_stop_a_question_or_leave_it_right_and_then_leave_no_trace() {
    let cancel = Cancel::default();
    cancel.cancel();
    for_each_kind(&small(4), &[0, 1, 2, 3], |case, truth| {
        let solver = case.solver();
        let mut limited = Vec::from([0, 1, 2, 3, 5, 8, 20, 50].map(|nodes| solver.node_limit(nodes)));
        limited.extend([solver.time_limit(Duration::ZERO), solver.cancel_with(&cancel)]);
        for question in QUESTIONS {
            limited.iter().for_each(|limited| _ = unless_stopped(question(limited, &case.xs, truth)));
            question(&solver, &case.xs, truth).unwrap();
        }
    });
}

#[test]
fn a_time_limit_ends_a_question_that_would_never_end() {
    // Pigeons in too few holes, stated so that neither counting nor symmetry sees through it.
    let pairs = (0..30).flat_map(|j| (0..j).map(move |i| (i, j)));
    let pigeons = pairs.fold(over((0..30).map(|i| i..i + 29)), |case, (i, j)| {
        case.with_pair(i, j, |a, b| (a * 7 + i as i64) % 29 != (b * 7 + j as i64) % 29)
    });
    for threads in [1, 3] {
        let solver = pigeons.solver().threads(threads).time_limit(Duration::from_millis(10));
        let finished = QUESTIONS.iter().filter_map(|ask| unless_stopped(ask(&solver, &pigeons.xs, &[])));
        assert!(finished.count() <= 1, "only `propagate` can finish");
    }
}

#[test]
fn threads() {
    for_each_kind(&small(5), &[0, 1, 2, 3], |case, truth| {
        for solver in [2, 8].map(|threads| case.solver().threads(threads)) {
            QUESTIONS.iter().for_each(|question| question(&solver, &case.xs, truth).unwrap());
        }
    });
}

#[test]
fn foreign_variables() {
    let other = alike(9, 0..=3);
    for foreign in [other.xs[0], other.xs[8]] {
        let expected = Mistake::ForeignVariable(foreign.any());
        for Kind { name, fewest, post, .. } in KINDS {
            let length =
                if ["element", "only_if", "tally"].contains(name) || *fewest == 0 { 4 } else { *fewest };
            for at in 0..length {
                let Case { mut model, mut xs } = alike(length, 0..=3);
                xs[at] = foreign;
                post(&mut model, &xs);
                assert_eq!(mistake(model.solver()), expected, "{name} at {at}");
            }
        }
        let case = alike(3, 0..=3).with(|v| all_different(v));
        let solver = case.solver();
        let misled = [
            solver.given(foreign, 1),
            solver.project([foreign]),
            solver.branch_on([foreign]),
            solver.branch_in_order([foreign]),
            solver.prefer([(foreign, 1)]),
        ];
        for question in QUESTIONS {
            misled.iter().for_each(|solver| assert_eq!(mistake(question(solver, &case.xs, &[])), expected));
        }
        assert_eq!(mistake(solver.maximize(case.xs[0] + foreign)), expected);
        assert_eq!(mistake(solver.why_not(foreign, &1)), expected);
    }
}

#[test]
fn long_scopes() {
    const LENGTH: i64 = 10_000;
    on_small_stack(|| {
        for Kind { name, post, holds, .. } in KINDS {
            println!("{name}");
            let mut case = match *name {
                "all_different" | "circuit" => {
                    over((0..LENGTH).map(|at| [1, 2].map(|step| (at + step) % LENGTH)))
                }
                _ => alike(LENGTH as usize, 0..=1),
            };
            post(&mut case.model, &case.xs);
            assert!(holds(&case.solver().solve().unwrap().unwrap().values(&case.xs)));
        }
    });
}
