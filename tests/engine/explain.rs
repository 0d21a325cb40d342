//! Conflicts, possible values, droppable givens and traces, against brute force.

#[path = "../../examples/explain.rs"]
#[expect(dead_code, reason = "only the example's test runs here")]
mod example;

use std::collections::BTreeSet;

use arcwise::constraints::{all_different, linear};
use arcwise::{Cancel, Conflict, Deduction, Domains, Error, Mistake, Model, Solver, StopReason, Var};
use proptest::prelude::*;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::support::rules::{self, some_value};
use crate::support::{Case, Random, cases_of, config, mixed_cases, project};

/// A variable's number and a value.
type Pin = (usize, i64);

fn some_pins(case: &Case, most: usize, random: &mut Random) -> Vec<Pin> {
    let domains = case.domains();
    let pin = |random: &mut Random| {
        let at = random.random_range(0..domains.len());
        (at, some_value(&domains[at], random))
    };
    (0..random.random_range(0..=most)).map(|_| pin(random)).collect()
}

fn pinned(case: &Case, pins: &[Pin]) -> (Solver, Vec<Var<i64>>) {
    let (model, xs) = case.model();
    let solver = model.solver().unwrap();
    let solver = if case.seed.is_multiple_of(2) {
        solver.search_by(arcwise::SearchMethod::ClauseLearning)
    } else {
        solver
    };
    (solver.given_all(pins.iter().map(|&(at, value)| (xs[at], value))), xs)
}

fn pin_name(&(at, value): &Pin) -> String {
    format!("v{at} = {value}")
}

fn fitting(mut solutions: Vec<Vec<i64>>, pins: &[Pin]) -> Vec<Vec<i64>> {
    solutions.retain(|solution| pins.iter().all(|&(at, value)| solution[at] == value));
    solutions
}

fn sets(domains: &Domains, xs: &[Var<i64>]) -> Vec<BTreeSet<i64>> {
    xs.iter().map(|&x| domains.values(x).copied().collect()).collect()
}

/// A conflict is real if every assignment breaks a member, and minimal if each member is once broken alone.
fn check_conflict(case: &Case, pins: &[Pin], assumed: &[Pin], conflict: Option<Conflict>) {
    let solutions = fitting(fitting(case.solutions(), pins), assumed);
    assert_eq!(conflict.is_none(), !solutions.is_empty());
    let Some(conflict) = conflict else { return };
    let names: Vec<&str> = conflict.names().collect();
    let holds = |name: &str, assignment: &[i64]| match name.strip_prefix('r') {
        Some(number) => case.rules[number.parse::<usize>().unwrap()].holds(assignment),
        None => {
            pins.iter().find(|pin| pin_name(pin) == name).map(|&(at, value)| assignment[at] == value).unwrap()
        }
    };
    let mut broken_alone = BTreeSet::new();
    for assignment in fitting(Case { rules: Vec::new(), ..case.clone() }.solutions(), assumed) {
        let broken: Vec<usize> = (0..names.len()).filter(|&at| !holds(names[at], &assignment)).collect();
        assert!(!broken.is_empty(), "{assignment:?} satisfies {conflict:?}");
        broken_alone.extend(broken.first().filter(|_| broken.len() == 1).copied());
    }
    assert_eq!(broken_alone.len(), names.len(), "{conflict:?} is not minimal");
    assert!(conflict.is_minimal() && conflict.len() == names.len());
}

/// Follows a trace on plain sets, checking that each removal is justified by the reason it gives.
fn replay(
    case: &Case,
    xs: &[Var<i64>],
    mut domains: Vec<BTreeSet<i64>>,
    trace: &[Deduction],
) -> Vec<BTreeSet<i64>> {
    let mut assignments = Case { rules: Vec::new(), ..case.clone() }.solutions();
    for step in trace.iter().filter(|step| step.reason() != "padding") {
        assignments
            .retain(|assignment| assignment.iter().zip(&domains).all(|(value, set)| set.contains(value)));
        let rules = step.constraints().iter().map(|it| &case.rules[it.name()[1..].parse::<usize>().unwrap()]);
        let mut allowed = assignments.iter().filter(|it| rules.clone().all(|rule| rule.holds(it)));
        let Some(at) = xs.iter().position(|x| Some(x.any()) == step.variable()) else {
            assert!(step.is_wipe_out() && allowed.next().is_none(), "{step}");
            continue;
        };
        let removed: BTreeSet<i64> = step.removed(xs[at]).copied().collect();
        assert!(allowed.all(|assignment| !removed.contains(&assignment[at])), "{step}");
        assert!(!removed.is_empty() && removed.iter().all(|value| domains[at].remove(value)), "{step}");
        assert_eq!(step.fixed(xs[at]), domains[at].first().filter(|_| domains[at].len() == 1));
    }
    domains
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn conflicts_are_real_and_minimal(case in prop_oneof![3 => mixed_cases(), 1 => cases_of(rules::DIFFERENCES)]) {
        let pins = some_pins(&case, 4, &mut case.rng());
        check_conflict(&case, &pins, &[], pinned(&case, &pins).0.conflict().unwrap());
    }

    #[test]
    fn why_not_is_real_and_minimal(case in mixed_cases()) {
        let random = &mut case.rng();
        let pins = some_pins(&case, 2, random);
        let (solver, xs) = pinned(&case, &pins);
        for (at, value) in some_pins(&case, 2, random) {
            check_conflict(&case, &pins, &[(at, value)], solver.why_not(xs[at], &value).unwrap());
        }
    }

    #[test]
    fn possible_values_are_exact(case in mixed_cases()) {
        let pins = some_pins(&case, 1, &mut case.rng());
        let ((solver, xs), solutions) = (pinned(&case, &pins), fitting(case.solutions(), &pins));
        let expected: Vec<BTreeSet<i64>> = (0..xs.len()).map(|at| solutions.iter().map(|it| it[at]).collect()).collect();
        let possible = solver.possible_values().unwrap().map(|domains| sets(&domains, &xs));
        prop_assert_eq!(possible, (!solutions.is_empty()).then_some(expected));
    }

    #[test]
    fn droppable_givens_keep_the_solution_unique(case in mixed_cases()) {
        let (random, solutions, vars) = (&mut case.rng(), case.solutions(), case.variables.len());
        let Some(chosen) = solutions.choose(random) else { return Ok(()) };
        let mut pins: Vec<Pin> = (0..vars).chain(0..1).filter(|_| random.random_bool(0.85)).map(|at| (at, chosen[at])).collect();
        pins.shuffle(random);
        let (mut solver, xs) = pinned(&case, &pins);
        let mut kept: Vec<usize> = (0..vars).collect();
        if random.random_bool(0.5) {
            kept = case.some_variables(0..vars + 1, random);
            solver = solver.project(kept.iter().map(|&at| xs[at]).collect::<Vec<_>>());
        }
        let is_unique_without = |dropped: &[usize]| {
            let rest: Vec<Pin> = (0..pins.len()).filter(|at| !dropped.contains(at)).map(|at| pins[at]).collect();
            project(&fitting(solutions.clone(), &rest), &kept).len() == 1
        };
        let singly = (0..pins.len()).filter(|&at| is_unique_without(&[at])).collect();
        let together = (0..pins.len()).fold(Vec::new(), |dropped, at| {
            Some([&dropped[..], &[at]].concat()).filter(|more| is_unique_without(more)).unwrap_or(dropped)
        });
        for (found, expected) in [(solver.droppable_givens(), singly), (solver.droppable_givens_together(), together)] {
            let found: Option<Vec<_>> = found.unwrap().map(|givens| givens.names().map(String::from).collect());
            let expected = expected.iter().map(|&at| pin_name(&pins[at])).collect();
            prop_assert_eq!(found, is_unique_without(&[]).then_some(expected));
        }
    }

    #[test]
    fn a_trace_is_justified_and_reaches_the_fixpoint(case in mixed_cases()) {
        let (solver, xs) = pinned(&case, &some_pins(&case, 2, &mut case.rng()));
        let mut stepper = solver.stepper().unwrap();
        let start = sets(&stepper.domains(), &xs);
        let trace = stepper.trace().unwrap();
        let end = replay(&case, &xs, start, &trace);
        prop_assert_eq!(&end, &sets(&stepper.domains(), &xs));
        if !stepper.is_wiped_out() {
            let fixpoint = sets(&solver.propagate().unwrap().unwrap(), &xs);
            // Constraints on one pair are always taken together here, and by `propagate` where that is free.
            if trace.iter().any(|step| step.reason().contains(" and ")) {
                prop_assert!(end.iter().zip(&fixpoint).all(|(end, fixpoint)| end.is_subset(fixpoint)));
            } else {
                prop_assert_eq!(end, fixpoint);
            }
        } else if !trace.iter().any(|step| step.reason().contains(" and ")) {
            prop_assert!(solver.propagate().unwrap().is_none());
        }
    }

    #[test]
    fn revising_removes_just_the_unsupported_values(case in cases_of(rules::BINARY)) {
        let (random, (solver, xs)) = (&mut case.rng(), pinned(&case, &[]));
        let (mut stepper, mut untouched) = (solver.stepper().unwrap(), solver.stepper().unwrap());
        for _ in 0..8 {
            if random.random_bool(0.3) {
                stepper.next_deduction().unwrap();
            }
            let &[x, y] = &case.some_variables(2..3, random)[..] else { break };
            if stepper.is_wiped_out() {
                break;
            }
            let mut expected = sets(&stepper.domains(), &xs);
            let (supports, before) = (expected[y].clone(), expected[x].len());
            let rules = case.rules.iter().filter(|rule| rule.scope == [x, y] || rule.scope == [y, x]);
            let mut values = vec![0; xs.len()];
            expected[x].retain(|&a| supports.iter().any(|&b| {
                (values[x], values[y]) = (a, b);
                rules.clone().all(|rule| rule.holds(&values))
            }));
            prop_assert_eq!(stepper.revise(xs[x], xs[y]).unwrap(), expected[x].len() < before);
            prop_assert_eq!(sets(&stepper.domains(), &xs), expected);
        }
        let [stepped, traced] = [&mut stepper, &mut untouched].map(|stepper| {
            stepper.trace().unwrap();
            (!stepper.is_wiped_out()).then(|| stepper.domains())
        });
        prop_assert_eq!(stepped, traced);
    }
}

/// Variables with `colours` values each, and a `≠` for each edge, named by its number.
fn colouring(
    vars: usize,
    colours: u8,
    edges: impl IntoIterator<Item = (usize, usize)>,
) -> (Model, Vec<Var<u8>>) {
    let mut model = Model::new();
    let xs = model.vars(vars, 0..colours);
    for (number, (a, b)) in edges.into_iter().enumerate() {
        model.binary_fn(xs[a], xs[b], |a, b| a != b).named(number.to_string());
    }
    (model, xs)
}

fn clique(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|a| (0..a).map(move |b| (a, b)))
}

#[test]
fn the_clock_is_stepped_as_in_its_worked_example() -> arcwise::Result<()> {
    const SHAPES: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x67];
    let (c, f) = (1 << 2, 1 << 5);
    let mut model = Model::new();
    let digits = model.vars(4, 0..10usize);
    for (&digit, lit) in digits.iter().zip([c | f, c | f, c, c | f]) {
        model.unary_fn(digit, |&digit| SHAPES[digit] & lit == lit);
    }
    for pair in digits.windows(2) {
        model.binary_fn(pair[0], pair[1], |before, after| (before + 1) % 10 == *after);
    }
    let row = |domains: Domains| -> Vec<String> {
        digits.iter().map(|&digit| domains.values(digit).map(usize::to_string).collect()).collect()
    };
    let mut stepper = model.solver()?.stepper()?;
    assert_eq!(row(stepper.domains()), ["0123456789"; 4]);
    assert!(stepper.apply_unary() && !stepper.apply_unary());
    assert_eq!(row(stepper.domains()), ["045689", "045689", "013456789", "045689"]);
    for pair in digits.windows(2) {
        stepper.revise(pair[1], pair[0])?;
    }
    assert_eq!(row(stepper.domains()), ["045689", "0569", "0167", "8"]);
    for pair in digits.windows(2).rev() {
        stepper.revise(pair[0], pair[1])?;
    }
    assert_eq!(row(stepper.domains()), ["5", "6", "7", "8"]);
    assert!(stepper.next_deduction()?.is_none());
    Ok(())
}

#[test]
fn revising_uses_all_different_and_sums_of_two() -> arcwise::Result<()> {
    let mut model = Model::new();
    let (a, b, c) = (model.var(1..=4), model.var(2..=6), model.var(1..=9));
    model.add(all_different([a, b, c]));
    model.add(linear([(1, b), (1, c)]).at_most(6));
    let mut stepper = model.solver()?.given(a, 3).stepper()?;
    assert!(stepper.revise(b, a)? && stepper.revise(c, b)? && !stepper.revise(c, c)?);
    assert!(stepper.domains().values(b).eq(&[2, 4, 5, 6]));
    assert!(stepper.domains().values(c).eq(&[1, 2, 3, 4]));
    Ok(())
}

#[test]
fn the_simplest_reasons_come_first() -> arcwise::Result<()> {
    let mut model = Model::new();
    let [a, b, c] = ["a", "b", "c"].map(|name| model.named_var(name, 1..=3));
    model.add(all_different([a, b, c])).named("distinct");
    model.binary_fn(a, b, |a, b| a < b).named("a < b");
    model.unary_fn(a, |&a| a != 1).named("late");
    let trace: Vec<String> = model.solver()?.stepper()?.trace()?.iter().map(Deduction::to_string).collect();
    let expected = [
        "late: a cannot be 1",
        "a < b: a cannot be 3, so it is 2",
        "a < b: b cannot be 1 or 2, so it is 3",
        "distinct: c cannot be 2 or 3, so it is 1",
    ];
    assert_eq!(trace, expected);
    Ok(())
}

#[test]
fn a_conflict_reads_in_the_users_words() -> arcwise::Result<()> {
    let mut model = Model::new();
    let [a, b] = ["a", "b"].map(|name| model.named_var(name, ['x', 'y']));
    let upper = model.map(b, char::to_ascii_uppercase);
    let (line, _) = (line!(), model.add(all_different([a, b])));
    let solver = model.solver()?;
    let conflict = solver.given(a, 'x').given(upper, 'X').conflict()?.unwrap();
    assert_eq!(conflict.to_string(), format!("all_different(a, b) at {}:{line}\na = 'x'\nx2 = 'X'", file!()));
    assert_eq!(conflict.constraints()[0].variables(), [a.any(), b.any()]);
    assert!(conflict.givens().values(upper).eq(&['X']) && !conflict.givens().contains(b));

    assert_eq!(solver.given(a, 'z').conflict()?.unwrap().to_string(), "a = 'z'");
    assert_eq!(solver.why_not(a, &'z')?.unwrap().to_string(), "a = 'z' is ruled out by the declared values");
    model.named_var("nothing", 0..0);
    assert_eq!(model.solver()?.conflict()?.unwrap().to_string(), "nothing has no values");
    Ok(())
}

#[test]
fn foreign_variables_are_errors() -> arcwise::Result<()> {
    let ((model, xs), (_, foreign)) = (colouring(1, 2, []), colouring(1, 2, []));
    let solver = model.solver()?;
    let mistaken = solver.given(foreign[0], 0);
    for error in [
        solver.why_not(foreign[0], &0).err(),
        solver.stepper()?.revise(xs[0], foreign[0]).err(),
        solver.stepper()?.revise(foreign[0], xs[0]).err(),
        mistaken.stepper().err(),
        mistaken.conflict().err(),
        mistaken.why_not(xs[0], &0).err(),
        mistaken.possible_values().err(),
        mistaken.droppable_givens().err(),
    ] {
        assert!(matches!(error, Some(Error::Mistake { mistake: Mistake::ForeignVariable(_), .. })));
    }
    Ok(())
}

#[test]
fn a_stopped_question_keeps_a_real_conflict() -> arcwise::Result<()> {
    let edges: Vec<_> = clique(7).collect();
    let solver = colouring(7, 4, edges.clone()).0.solver()?;
    let mut sizes = BTreeSet::new();
    for limit in 0.. {
        let Err(Error::Stopped(stopped)) = solver.node_limit(limit).conflict() else { break };
        assert!(stopped.reason() == StopReason::NodeLimit && stopped.statistics().nodes <= limit);
        let Some(conflict) = stopped.conflict() else { continue };
        let kept = conflict.constraints().iter().map(|it| edges[it.number()]);
        assert!(!conflict.is_minimal() && colouring(7, 4, kept).0.solver()?.solve()?.is_none());
        sizes.insert(conflict.len());
    }
    assert!(sizes.len() > 1, "{sizes:?}");
    Ok(())
}

#[test]
fn a_stopped_trace_loses_nothing() -> arcwise::Result<()> {
    let ((model, xs), cancel) = (colouring(50, 2, (1..50).map(|at| (at - 1, at))), Cancel::new());
    let mut stepper = model.solver()?.given(xs[0], 0).cancel_with(&cancel).stepper()?;
    let before = stepper.domains();
    cancel.cancel();
    assert!(matches!(stepper.trace(), Err(Error::Stopped(_))));
    assert_eq!(stepper.domains(), before);
    Ok(())
}

#[test]
fn a_few_among_many_constraints_take_few_solves() -> arcwise::Result<()> {
    let ring = [(1000, 3000), (3000, 5000), (5000, 7000), (7000, 9000), (9000, 1000)];
    let mut edges: Vec<_> = (0..9995).map(|at| (10_000 + at, 10_001 + at)).chain(ring).collect();
    edges.shuffle(&mut Random::seed_from_u64(1));
    let (conflict, statistics) = colouring(20_000, 2, edges.clone()).0.solver()?.measure(Solver::conflict);
    let blamed: BTreeSet<_> = conflict?.unwrap().constraints().iter().map(|it| edges[it.number()]).collect();
    assert_eq!(blamed, ring.into());
    assert!(statistics.solutions < 100, "{statistics:?}");
    Ok(())
}

#[test]
fn a_long_conflict_takes_few_solves() -> arcwise::Result<()> {
    const LENGTH: usize = 2001;
    let (ring, _) = colouring(LENGTH, 2, (0..LENGTH).map(|at| (at, (at + 1) % LENGTH)));
    let (path, xs) = colouring(LENGTH, 2, (1..LENGTH).map(|at| (at - 1, at)));
    let ends = [(xs[0], 0), (xs[LENGTH - 1], 1)];
    for (solver, members) in [(ring.solver()?, LENGTH), (path.solver()?.given_all(ends), LENGTH + 1)] {
        let (conflict, statistics) = solver.measure(Solver::conflict);
        assert_eq!(conflict?.unwrap().len(), members);
        assert!(statistics.solutions < 50, "{statistics:?}");
    }
    Ok(())
}

/// Without interchangeable values, refuting this clique would take 12! nodes.
#[test]
fn hard_trials_are_as_strong_as_solving() -> arcwise::Result<()> {
    let solver = colouring(14, 12, clique(13).chain([(0, 13), (5, 13)])).0.solver()?;
    assert_eq!(solver.node_limit(1_000_000).conflict()?.unwrap().len(), 13 * 12 / 2);
    Ok(())
}

/// These are too large for brute force, so each value and each member is put to a search of its own.
#[test]
fn large_sparse_models_agree_with_single_solves() -> arcwise::Result<()> {
    for seed in 0..12 {
        let random = &mut Random::seed_from_u64(seed);
        let near = |_| {
            let at = random.random_range(0..295);
            (at, at + random.random_range(1..5))
        };
        let edges: Vec<_> = (0..420).map(near).collect();
        let (model, xs) = colouring(300, 3, edges.clone());
        let pins: Vec<_> = (0..300).step_by(17).map(|at| (at, random.random_range(0..3))).collect();
        let solver = model.solver()?.given_all(pins.iter().map(|&(at, value)| (xs[at], value)));
        if let Some(possible) = solver.possible_values()? {
            for (&x, value) in xs.iter().flat_map(|x| (0..3).map(move |value| (x, value))) {
                assert_eq!(possible.contains(x, &value), solver.given(x, value).solve()?.is_some());
            }
        } else {
            let conflict = solver.conflict()?.unwrap();
            for dropped in conflict.constraints().iter().map(Some).chain([None]) {
                let kept = conflict.constraints().iter().filter(|&it| Some(it) != dropped);
                let (model, ys) = colouring(300, 3, kept.map(|it| edges[it.number()]));
                let pins = pins.iter().filter(|&&(at, _)| conflict.givens().contains(xs[at]));
                let rest = model.solver()?.given_all(pins.map(|&(at, value)| (ys[at], value)));
                assert_eq!(rest.solve()?.is_some(), dropped.is_some());
            }
        }
    }
    Ok(())
}

#[test]
fn possible_values_stay_linear_where_each_part_needs_a_search() -> arcwise::Result<()> {
    const PARTS: usize = 2000;
    let mut model = Model::new();
    let mut lasts = Vec::new();
    for _ in 0..PARTS {
        let xs = [model.var(0..2), model.var(0..2), model.var(0..4)];
        clique(3).for_each(|(a, b)| _ = model.binary_fn(xs[a], xs[b], |a, b| a != b));
        lasts.push(xs[2]);
    }
    let possible = model.solver()?.node_limit(50 * PARTS as u64).possible_values()?.unwrap();
    assert!(lasts.iter().all(|&last| possible.values(last).eq(&[2, 3])));
    Ok(())
}
