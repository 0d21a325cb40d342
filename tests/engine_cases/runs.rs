//! Limits, state left between runs, threads, and variables of another model.

use std::collections::BTreeSet;
use std::time::Duration;

use arcwise::constraints::{all_different, linear, sum};
use arcwise::{Error, Mistake, Solution, Sum};

use crate::{X, alike, list, mistake, unless_stopped};

fn weighted(weights: [i64; 6], xs: &[X]) -> Sum {
    linear(weights.into_iter().zip(xs.iter().copied()))
}

#[test]
fn e7_node_limits() {
    let pairs = (0..7).flat_map(|j| (0..j).map(move |i| (i, j)));
    let queens = pairs.fold(alike(7, 0..=6).with(|v| all_different(v)), |case, (i, j)| {
        case.with_pair(i, j, |a, b| a.abs_diff(b) != (j - i) as u64)
    });
    let solutions = queens.solutions();
    assert_eq!(solutions.len(), 40);
    for solver in (0..=50).map(|limit| queens.solver().node_limit(limit)) {
        let solved = unless_stopped(solver.solve());
        assert!(solved.is_none_or(|solution| solutions.contains(&solution.unwrap().values(&queens.xs))));
        assert!(unless_stopped(solver.count()).is_none_or(|count| count == 40u8.into()));
    }
    assert!(queens.solver().node_limit(0).solve().is_err());
}

#[test]
fn e8_work_before_the_first_branch() {
    let creeping =
        alike(2, 0..=999_999).with(|v| (v[0] - v[1]).at_most(-1)).with(|v| (v[1] - v[0]).at_most(-1));
    assert!(
        unless_stopped(creeping.solver().time_limit(Duration::from_millis(50)).solve()).flatten().is_none()
    );
    assert!(creeping.solver().time_limit(Duration::ZERO).solve().is_err());
    let vast = alike(2, 0..=99_999).with_pair(0, 1, |a, b| a + b == 199_998);
    assert_eq!(mistake(vast.model.solver()), Mistake::TooManyPairs(10u64.pow(10)));
}

#[test]
fn e9_solution_limits() {
    let case = alike(3, 1..=4).with(|v| all_different(v));
    for (limit, expected) in [(0, 0), (1, 1), (23, 23), (24, 24), (25, 24)] {
        let mut solutions = case.solver().solutions();
        let taken: BTreeSet<_> =
            solutions.by_ref().take(limit).map(|it| it.unwrap().values(&case.xs)).collect();
        assert_eq!((taken.len(), solutions.next().is_some()), (expected, limit < 24));
        assert_eq!(case.solver().count_up_to(limit as u64).unwrap(), expected as u64);
    }
}

#[test]
fn e10_a_stopped_optimisation() {
    const COSTS: [i64; 6] = [6, 8, 5, 9, 8, 2];
    let case = alike(6, 0..=1).with(|v| weighted([5, 7, 4, 9, 6, 3], v).at_least(17));
    let (solutions, mut endings) = (case.solutions(), BTreeSet::new());
    for limit in 0..=50 {
        endings.insert(match case.solver().node_limit(limit).minimize(weighted(COSTS, &case.xs)) {
            Ok(best) => {
                let best = best.unwrap();
                assert_eq!((best.value(), best.solution().values(&case.xs)), (17, vec![1, 0, 0, 1, 0, 1]));
                "optimal"
            }
            Err(Error::Stopped(stopped)) => stopped.best().map_or("nothing yet", |best| {
                let values = best.solution().values(&case.xs);
                assert!(solutions.contains(&values));
                assert_eq!(best.value(), values.iter().zip(COSTS).map(|(a, b)| a * b).sum::<i64>());
                "best so far"
            }),
            Err(error) => panic!("{error}"),
        });
    }
    assert_eq!(endings.len(), 3);
}

#[test]
fn e19_no_bound_outlives_its_run() {
    let case = alike(2, 1..=5).with(|v| sum(v).at_least(7));
    let (solver, cost) = (case.solver(), 2 * case.xs[0] + case.xs[1]);
    let least = |objective: Sum| solver.minimize(objective).unwrap().unwrap().value();
    assert_eq!(least(cost.clone()), 9);
    assert_eq!(solver.count().unwrap(), 10u8.into());
    assert_eq!([least(-cost.clone()), least(cost)], [-15, 9]);
}

#[test]
fn e20_no_stop_outlives_its_run() {
    let case = alike(3, 0..=4).with(|v| all_different(v));
    let solver = case.solver();
    assert_eq!(solver.solutions().take(2).count(), 2);
    assert!(unless_stopped(solver.node_limit(1).count()).is_none_or(|count| count == 60u8.into()));
    assert_eq!(solver.count().unwrap(), 60u8.into());
    assert_eq!(case.with(|v| sum(v).equals(6)).count(), 12);
}

#[test]
fn e23_threads_agree() {
    let distinct = alike(6, 0..=5).with(|v| all_different(v));
    let case = (1..6).fold(distinct, |case, at| case.with_pair(at - 1, at, |a, b| a.abs_diff(b) != 1));
    let solutions = case.solutions();
    assert_eq!(solutions.len(), 90);
    for solver in [1, 2, 3, 8].repeat(20).into_iter().map(|threads| case.solver().threads(threads)) {
        assert_eq!(solver.count().unwrap(), 90u8.into());
        assert_eq!(list(&solver, &case.xs).unwrap(), solutions);
        let some: BTreeSet<_> = solver.solutions().take(7).map(|it| it.unwrap().values(&case.xs)).collect();
        assert_eq!((some.len(), solver.count_up_to(7).unwrap()), (7, 7));
        assert_eq!(solver.minimize(weighted([1, 2, 3, 4, 5, 6], &case.xs)).unwrap().unwrap().value(), 40);
    }
}

#[test]
fn e24_threads_with_no_work() {
    for (case, count) in
        [(alike(0, []), 1), (alike(1, 0..=1), 2), (alike(3, 0..=1).with(|v| all_different(v)), 0)]
    {
        let solver = case.solver().threads(8);
        assert_eq!((solver.count().unwrap(), list(&solver, &case.xs).unwrap().len()), (count.into(), count));
    }
}

#[test]
fn e37_a_variable_of_another_model() {
    let other = alike(3, 0..=1);
    for foreign in [other.xs[0], other.xs[2]] {
        let (case, expected) = (alike(2, 5..=6), Mistake::ForeignVariable(foreign.any()));
        let solver = case.solver();
        assert_eq!(mistake(case.with(|v| all_different([v[0], foreign])).model.solver()), expected);
        assert_eq!(mistake(solver.minimize(foreign)), expected);
        assert_eq!(mistake(solver.project([foreign]).count()), expected);
        let solution: Solution = solver.solve().unwrap().unwrap();
        assert_eq!(solution.get(foreign), None);
        let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| solution[foreign])).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("another model"));
    }
}
