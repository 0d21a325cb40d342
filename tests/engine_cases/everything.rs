//! Every constraint with its definition, and every question with a check of its answer.

use std::collections::BTreeSet;

use arcwise::constraints::{
    all_different, circuit, clause, element, linear, occurrences, predicate, regular, regular_fn, sum, table,
};
use arcwise::{Model, Posted, Result, Solution, Solver, Uniqueness};

use crate::definitions::{are_distinct, is_circuit, looks_up, times_in};
use crate::{X, list};

/// A constraint on a list of variables of any length from `fewest` up.
pub struct Kind {
    pub name: &'static str,
    pub fewest: usize,
    pub post: for<'m> fn(&'m mut Model, &[X]) -> Posted<'m>,
    pub holds: fn(&[i64]) -> bool,
}

const fn kind(
    name: &'static str,
    fewest: usize,
    post: for<'m> fn(&'m mut Model, &[X]) -> Posted<'m>,
    holds: fn(&[i64]) -> bool,
) -> Kind {
    Kind { name, fewest, post, holds }
}

fn total(values: &[i64]) -> i128 {
    values.iter().map(|&value| i128::from(value)).sum()
}

fn rows(length: usize) -> impl Iterator<Item = Vec<i64>> {
    [(1, 0), (1, 1), (0, 1), (2, 2), (1, 1)]
        .into_iter()
        .map(move |(even, odd)| (0..length).map(|at| if at % 2 == 0 { even } else { odd }).collect())
}

fn no_ones_meet(values: &[i64]) -> bool {
    values.windows(2).all(|pair| pair != [1, 1])
}

pub const KINDS: &[Kind] = &[
    kind("unary", 1, |m, xs| m.unary_fn(xs[0], |&a| a != 1), |v| v[0] != 1),
    kind("binary", 2, |m, xs| m.binary_fn(xs[0], xs[1], |a, b| a < b), |v| v[0] < v[1]),
    kind("all_different", 0, |m, xs| m.add(all_different(xs)), are_distinct),
    kind("sum equals", 0, |m, xs| m.add(sum(xs).equals(3)), |v| total(v) == 3),
    kind("sum differs", 0, |m, xs| m.add(sum(xs).differs_from(3)), |v| total(v) != 3),
    kind("sum at most", 0, |m, xs| m.add(linear(xs.iter().map(|&x| (-3, x))).at_most(-4)), |v| total(v) >= 2),
    kind("table", 0, |m, xs| m.add(table(xs, rows(xs.len()))), |v| rows(v.len()).any(|row| row == v)),
    kind("predicate", 0, |m, xs| m.add(predicate(xs, |v| total(v) % 2 == 0)), |v| total(v) % 2 == 0),
    kind("clause", 0, |m, xs| m.add(clause(xs.iter().map(|x| x.is(1)))), |v| v.contains(&1)),
    kind("element", 2, |m, xs| m.add(element(&xs[2..], xs[0], xs[1])), |v| looks_up(&v[2..], v[0], v[1])),
    kind(
        "constants",
        2,
        |m, xs| m.add(element([1, 1, 0], xs[0], xs[1])),
        |v| looks_up(&[1, 1, 0], v[0], v[1]),
    ),
    kind("circuit", 0, |m, xs| m.add(circuit(xs)), is_circuit),
    kind("occurrences", 0, |m, xs| m.add(occurrences(xs, 1).at_most(1)), |v| times_in(v, 1) <= 1),
    kind("tally", 1, |m, xs| m.add(occurrences(&xs[1..], 1).equals(xs[0])), |v| times_in(&v[1..], 1) == v[0]),
    kind(
        "regular",
        0,
        |m, xs| m.add(regular(xs, 0, [(0, 0, 0), (0, 1, 1), (1, 0, 0)], [0, 1])),
        |v| no_ones_meet(v) && v.iter().all(|value| [0, 1].contains(value)),
    ),
    kind(
        "regular_fn",
        0,
        |m, xs| m.add(regular_fn(xs, false, |&was, &now| (!was || now != 1).then_some(now == 1), |_| true)),
        no_ones_meet,
    ),
    kind(
        "only_if",
        1,
        |m, xs| m.add(sum(&xs[1..]).at_least(2)).only_if(xs[0].is_not(0)),
        |v| v[0] == 0 || total(&v[1..]) >= 2,
    ),
    kind(
        "map",
        2,
        |m, xs| {
            let [a, b] = [xs[0], xs[1]].map(|x| m.map(x, |value| value % 2 == 0));
            m.add(all_different([a, b]))
        },
        |v| (v[0] % 2 == 0) != (v[1] % 2 == 0),
    ),
    kind(
        "map2",
        2,
        |m, xs| {
            let larger = m.map2(xs[0], xs[1], |a, b| *a.max(b));
            m.add(larger.at_most(1))
        },
        |v| v[0].max(v[1]) <= 1,
    ),
    kind(
        "indicator",
        0,
        |m, xs| {
            let ones: Vec<_> = xs.iter().map(|x| m.indicator(x.is(1))).collect();
            m.add(sum(ones).at_most(2))
        },
        |v| times_in(v, 1) <= 2,
    ),
];

/// Asks a question, and checks any answer against all the solutions, which are in ascending order.
pub type Question = fn(&Solver, &[X], &[Vec<i64>]) -> Result<()>;

pub const QUESTIONS: &[Question] = &[
    solve,
    solutions,
    count,
    marginals,
    samples,
    uniqueness,
    propagate,
    possible_values,
    optima,
    conflict,
    why_not,
];

fn is_among(solutions: &[Vec<i64>], solution: &Solution, xs: &[X]) -> bool {
    solutions.binary_search(&solution.values(xs)).is_ok()
}

fn column(solutions: &[Vec<i64>], at: usize) -> BTreeSet<&i64> {
    solutions.iter().map(|solution| &solution[at]).collect()
}

fn solve(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    assert_eq!(solver.solve()?.map(|it| is_among(truth, &it, xs)), truth.first().map(|_| true));
    Ok(())
}

fn solutions(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    assert_eq!(list(solver, xs)?, truth);
    Ok(())
}

fn count(solver: &Solver, _: &[X], truth: &[Vec<i64>]) -> Result<()> {
    assert_eq!(solver.count_up_to(3)?, truth.len().min(3) as u64);
    assert_eq!(solver.count()?, truth.len().into());
    Ok(())
}

fn marginals(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    let marginals = solver.marginals()?;
    for (at, &x) in xs.iter().enumerate() {
        for (value, count) in marginals.counts(x) {
            assert_eq!(*count, truth.iter().filter(|solution| solution[at] == *value).count().into());
        }
    }
    Ok(())
}

fn samples(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    let drawn = solver.samples().take(3).collect::<Result<Vec<_>>>()?;
    assert_eq!(drawn.len(), if truth.is_empty() { 0 } else { 3 });
    assert!(drawn.iter().all(|sample| is_among(truth, sample, xs)));
    Ok(())
}

fn uniqueness(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    let shown = match solver.uniqueness()? {
        Uniqueness::None => vec![],
        Uniqueness::One(only) => vec![only],
        Uniqueness::Several(first, second) => vec![first, second],
    };
    let distinct: BTreeSet<_> =
        shown.iter().filter(|it| is_among(truth, it, xs)).map(|it| it.values(xs)).collect();
    assert_eq!([shown.len(), distinct.len()], [truth.len().min(2); 2]);
    Ok(())
}

fn propagate(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    let domains = solver.propagate()?;
    for solution in truth {
        assert!(xs.iter().zip(solution).all(|(&x, value)| domains.as_ref().unwrap().contains(x, value)));
    }
    Ok(())
}

fn possible_values(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    let domains = solver.possible_values()?;
    assert_eq!(domains.is_none(), truth.is_empty());
    for domains in domains.iter() {
        (0..xs.len()).for_each(|at| assert!(domains.values(xs[at]).eq(column(truth, at))));
    }
    Ok(())
}

fn optima(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    let Some(&last) = xs.last() else { return Ok(()) };
    let values = column(truth, xs.len() - 1);
    for (best, expected) in
        [(solver.minimize(last)?, values.first()), (solver.maximize(last)?, values.last())]
    {
        assert_eq!(best.as_ref().map(|best| best.value()), expected.map(|&&value| value));
        assert!(
            best.is_none_or(|it| is_among(truth, it.solution(), xs) && it.solution()[last] == it.value())
        );
    }
    Ok(())
}

fn conflict(solver: &Solver, _: &[X], truth: &[Vec<i64>]) -> Result<()> {
    assert_eq!(solver.conflict()?.is_some(), truth.is_empty());
    Ok(())
}

fn why_not(solver: &Solver, xs: &[X], truth: &[Vec<i64>]) -> Result<()> {
    let Some(&first) = xs.first() else { return Ok(()) };
    assert_eq!(solver.why_not(first, &1)?.is_none(), column(truth, 0).contains(&1));
    Ok(())
}
