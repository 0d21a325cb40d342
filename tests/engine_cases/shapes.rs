//! Empty things, repeated and fixed variables, duplicate solutions, and several constraints on one pair.

use arcwise::constraints::{all_different, circuit, clause, element, occurrences, sum, table};

use crate::{alike, list, over};

#[test]
fn e1_no_variables() {
    assert_eq!(alike(0, []).solutions(), [[0i64; 0]]);
}

#[test]
fn e2_an_empty_domain() {
    let (from, to) = (5, 2);
    for case in [over([vec![1, 2, 3], vec![]]), over([1..=3, from..=to])] {
        assert_eq!(case.count(), 0);
        assert_eq!(case.solver().project(&case.xs[..1]).count().unwrap(), 0u8.into());
    }
}

#[test]
fn e3_empty_lists() {
    let x = || over([1..=3]);
    assert_eq!(x().with(|xs| all_different(&xs[..0])).count(), 3);
    assert_eq!(x().with(|xs| sum(&xs[..0]).equals(0)).count(), 3);
    assert_eq!(x().with(|xs| sum(&xs[..0]).at_least(1)).count(), 0);
    assert_eq!(x().with(|_| clause([] as [arcwise::Choice; 0])).count(), 0);
    assert_eq!(x().with(|xs| occurrences(&xs[..0], 2).equals(0)).count(), 3);
}

#[test]
fn e4_a_variable_twice() {
    let xy = || alike(2, 0..=5);
    assert_eq!(xy().with(|v| all_different([v[1], v[0], v[1]])).count(), 0);
    assert_eq!(xy().with_pair(0, 0, |a, b| a < b).count(), 0);
    assert_eq!(xy().with_pair(0, 0, |a, b| a + b == 6).solutions(), [0, 1, 2, 3, 4, 5].map(|y| [3, y]));
    let twice = xy().with(|v| occurrences([v[0], v[1], v[0]], 4).equals(2));
    assert_eq!(twice.solutions(), [0, 1, 2, 3, 5].map(|y| [4, y]));
    assert_eq!(xy().with(|v| clause([v[0].is(1), v[0].is_not(1)])).count(), 36);
}

#[test]
fn e5_a_variable_twice_in_a_sum() {
    let merged = alike(2, -4..=4).with(|v| (3 * v[0] + v[1] - v[0]).equals(5));
    assert_eq!(merged.solutions(), [[1, 3], [2, 1], [3, -1], [4, -3]]);
    assert_eq!(alike(2, -4..=4).with(|v| (v[0] - v[0]).at_least(1)).count(), 0);
}

#[test]
fn e6_a_variable_twice_in_a_table() {
    let rows = [[0, 1, 2], [2, 1, 0], [1, 3, 1], [3, 0, 2], [2, 2, 2]];
    assert_eq!(alike(2, 0..=3).with(|v| table([v[0], v[1], v[0]], rows)).solutions(), [[1, 3], [2, 2]]);
}

#[test]
fn e16_repeated_values_and_rows() {
    let rows = [[4, 1], [1, 2], [4, 1], [2, 2]];
    let case = over([vec![4, 1, 4, 2, 1], vec![1, 2]]).with(|v| table([v[0], v[1]], rows));
    assert_eq!(case.solutions(), [[1, 2], [2, 2], [4, 1]]);
}

#[test]
fn e17_several_true_literals() {
    assert_eq!(
        alike(3, 0..=2).with(|v| clause([v[0].is(0), v[1].is(0), v[0].is(0), v[2].is_not(1)])).count(),
        23
    );
}

#[test]
fn e18_projections() {
    let case = alike(3, 0..=3).with(|v| all_different(v)).with(|v| sum(v).at_most(4));
    assert_eq!(case.count(), 12);
    for (kept, expected) in [(2, 10), (1, 4), (0, 1)] {
        let solver = case.solver().project(&case.xs[..kept]);
        assert_eq!(list(&solver, &case.xs[..kept]).unwrap().len(), expected);
        assert_eq!(solver.count().unwrap(), expected.into());
    }
}

#[test]
fn e21_fixed_variables() {
    let xyz = || over([1..=1, 1..=1, 0..=2]);
    let impossible = [
        xyz().with(|v| all_different(v)),
        xyz().with_pair(0, 1, |a, b| a < b),
        xyz().with(|v| (v[0] + v[1]).equals(3)),
        xyz().with(|v| table([v[0], v[1]], [[1, 0], [0, 1]])),
        xyz().with(|v| element([5, 6], v[0], v[1])),
        xyz().with(|v| occurrences(&v[..2], 1).equals(1)),
        xyz().with(|v| circuit(&v[..2])),
        xyz().with(|v| clause([v[0].is(0), v[1].is(0)])),
    ];
    assert_eq!(impossible.map(|case| case.count()), [0; 8]);
    assert_eq!(xyz().with(|v| (v[0] - 2 * v[1]).at_most(-1)).count(), 3);
}

#[test]
fn e22_variables_fixed_in_one_step() {
    let xyz = || alike(3, 1..=6);
    assert_eq!(xyz().with(|v| all_different(v)).with(|v| (v[0] + v[1]).at_least(12)).count(), 0);
    assert_eq!(xyz().with(|v| (v[0] + v[1]).at_least(12)).with(|v| all_different(v)).count(), 0);
}

#[test]
fn e25_unconstrained_variables() {
    let case =
        alike(4, 1..=3).with(|v| v[0].is(2)).with(|v| all_different([v[1]])).with(|v| v[2].at_most(50));
    assert_eq!(case.count(), 27);
}

#[test]
fn e30_three_predicates_on_one_pair() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let case = order.iter().fold(alike(2, 0..=5), |case, rule| match rule {
            0 => case.with_pair(0, 1, |a, b| a < b),
            1 => case.with_pair(0, 1, |a, b| a + b == 5),
            _ => case.with_pair(1, 0, |a, b| a - b != 3),
        });
        assert_eq!(case.solutions(), [[0, 5], [2, 3]]);
    }
}

#[test]
fn e31_two_tables_on_one_pair() {
    let case = alike(2, 0..=9)
        .with(|v| table([v[0], v[1]], [[2, 7], [3, 8], [5, 6]]))
        .with(|v| table([v[1], v[0]], [[8, 2], [7, 3], [6, 5]]));
    assert_eq!(case.solutions(), [[5, 6]]);
}
