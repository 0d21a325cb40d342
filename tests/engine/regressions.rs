//! Small cases for faults that once got past the other tests.

use arcwise::Model;
use arcwise::constraints::predicate;

use crate::support::levels;

/// Settling these one value at a time would take a search for each of the 20,000. The redundant constraints close
/// cycles, without which propagation alone would settle them.
#[test]
fn possible_values_of_a_rising_chain_take_a_few_solutions() {
    let mut model = Model::new();
    let xs = model.vars(2_000, 0..10);
    model.binary_fn_all(
        xs.windows(3).flat_map(|it| [(it[0], it[1]), (it[0], it[2]), (it[1], it[2])]),
        |a, b| a <= b,
    );
    let (possible, statistics) = model.solver().unwrap().measure(|solver| solver.possible_values());
    let possible = possible.unwrap().unwrap();
    assert!(xs.iter().all(|&x| possible.values(x).count() == 10));
    assert!((2..100).contains(&statistics.solutions), "{}", statistics.solutions);
}

/// The domains are too large to tabulate, and the unary constraints leave few assignments to try.
#[test]
fn a_predicate_prunes_while_several_variables_are_open() -> arcwise::Result<()> {
    let mut model = Model::new();
    let xs = model.vars(3, 0..100);
    xs.iter().for_each(|&x| _ = model.unary_fn(x, |&x| x < 4));
    model.add(predicate(&xs, |row: &[i32]| row[0] < row[1] && row[1] < row[2]));
    let domains = model.solver()?.propagate()?.unwrap();
    let left: Vec<Vec<i32>> = xs.iter().map(|&x| domains.values(x).copied().collect()).collect();
    assert_eq!(left, [[0, 1], [1, 2], [2, 3]]);
    Ok(())
}

#[test]
fn a_domain_that_fills_its_lanes_is_seen_to_empty_at_the_root() {
    for size in [8, 16, 32, 64, 128, 512] {
        for (before, between) in [(0, 0), (0, 600), (3, 600)] {
            let mut model = Model::new();
            model.vars(before, 0..size.min(64));
            let first = model.var(0..2);
            model.vars(between, 0..size.min(64));
            let last = model.var(0..size);
            for third in 0..3 {
                model.binary_fn(first, last, |_, value| value % 3 != third);
            }
            for level in levels() {
                let solver = model.solver_on(level).unwrap();
                assert!(solver.propagate().unwrap().is_none(), "{size} {before} {between}");
                assert!(solver.solve().unwrap().is_none());
                assert_eq!(solver.count().unwrap(), 0u8.into());
            }
        }
    }
}
