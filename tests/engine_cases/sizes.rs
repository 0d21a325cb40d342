//! Huge counts, huge domains, the edges of words, and deep search.

use arcwise::constraints::{all_different, clause, sum, table};
use arcwise::{BigUint, Mistake};

use crate::{Case, MAX, MIN, alike, mistake, on_small_stack, over};

#[test]
fn e26_counts_past_64_bits() {
    assert_eq!(alike(64, 0..=1).solver().count().unwrap().to_string(), "18446744073709551616");
    let some = alike(130, 0..=1).with(|v| clause(v.iter().map(|x| x.is(1))));
    assert_eq!(some.solver().count().unwrap().to_string(), "1361129467683753853853498429727072845823");
}

#[test]
fn e27_unrelated_pairs() {
    let mut case =
        (0..45).fold(alike(90, 1..=5), |case, at| case.with_pair(2 * at, 2 * at + 1, |a, b| a < b));
    assert_eq!(case.solver().count().unwrap(), BigUint::from(10u8).pow(45));
    case.xs.extend(case.model.vars(3, 0..=1));
    let case =
        [(90, 91), (91, 92), (90, 92)].iter().fold(case, |case, &(a, b)| case.with_pair(a, b, |a, b| a != b));
    assert_eq!(case.solver().count().unwrap(), BigUint::ZERO);
    assert!(case.solver().solve().unwrap().is_none());
}

#[test]
fn e28_values_far_apart() {
    const FAR: i64 = 10i64.pow(15);
    let xyz = || alike(3, [-FAR, 7, FAR]);
    assert_eq!(xyz().with(|v| all_different(v)).count(), 6);
    assert_eq!(xyz().with(|v| sum(v).equals(7)).count(), 6);
    assert_eq!(xyz().with(|v| table([v[0], v[1]], [[FAR, -FAR], [7, 7]])).count(), 6);
}

#[test]
fn e29_domains_too_large() {
    for case in [alike(2, 0..=10i64.pow(12)).with(|v| sum(v).equals(3)), alike(1, MIN..=MAX)] {
        assert_eq!(mistake(case.model.solver()), Mistake::DomainTooLarge);
    }
}

const EDGES: [i64; 6] = [63, 64, 65, 127, 128, 129];

#[test]
fn e32_pairs_at_word_edges() {
    let counts = EDGES.map(|n| alike(2, 0..n).with_pair(0, 1, |a, b| a < b).count());
    assert_eq!(counts, [1953, 2016, 2080, 8001, 8128, 8256]);
    assert_eq!(EDGES.map(|n| alike(2, 0..n).with(|v| sum(v).at_least(2 * n - 3)).count()), [3; 6]);
}

#[test]
fn e33_rows_and_variables_at_word_edges() {
    for n in EDGES {
        let successor = alike(2, 0..n).with(|v| table([v[0], v[1]], (0..n).map(|i| [i, (i + 1) % n])));
        assert_eq!(successor.with(|v| v[0].at_least(n - 2)).solutions(), [[n - 2, n - 1], [n - 1, 0]]);
        let staircase = over((0..n).map(|i| i..n)).with(|v| all_different(v));
        assert_eq!(staircase.solutions(), [Vec::from_iter(0..n)]);
    }
}

fn chain(length: usize, values: i64, allows: fn(i64, i64) -> bool) -> Case {
    (1..length).fold(alike(length, 0..values), |case, at| case.with_pair(at - 1, at, allows))
}

#[test]
fn e36_deep_search() {
    on_small_stack(|| {
        let case = chain(100_000, 3, |a, b| a != b);
        let values = case.solver().solve().unwrap().unwrap().values(&case.xs);
        assert!(values.windows(2).all(|pair| pair[0] != pair[1]));
        assert_eq!(chain(20_000, 2, |a, b| a <= b).solver().count().unwrap(), 20_001u32.into());
    });
}
