//! The corner cases of element, circuit, regular, table and occurrences.

use arcwise::constraints::{circuit, element, occurrences, regular, table};

use crate::{alike, mistake, over};

#[test]
fn e34_an_index_out_of_range() {
    let lookup = |array: &[i64]| over([-3..=6, 0..=9]).with(|v| element(array, v[0], v[1]));
    assert_eq!(lookup(&[8, 2, 8, 11]).solutions(), [[0, 8], [1, 2], [2, 8]]);
    assert_eq!(lookup(&[]).count(), 0);
}

#[test]
fn e35_an_index_that_is_also_the_result_or_an_entry() {
    assert_eq!(over([-1..=5]).with(|v| element([2, 1, 0, 3, 5], v[0], v[0])).solutions(), [[1], [3]]);
    let case = over([-1..=5, 0..=2, 2..=2]).with(|v| element([v[1], v[0], v[1]], v[0], v[2]));
    assert_eq!(case.solutions(), [[0, 2, 2], [2, 2, 2]]);
}

#[test]
fn e40_small_circuits() {
    let counts = [1, 2, 3, 4, 5].map(|n| alike(n, -1..=n as i64).with(|v| circuit(v)).count());
    assert_eq!(counts, [1, 1, 2, 6, 24]);
    assert_eq!(over([1..=3]).with(|v| circuit(&v[..0])).count(), 3);
}

#[test]
fn e41_no_circuit() {
    assert_eq!(over([0..=1, 0..=1, 2..=4, 2..=4, 2..=4]).with(|v| circuit(v)).count(), 0);
    assert_eq!(alike(2, 0..=2).with(|v| circuit([v[0], v[1], v[0]])).count(), 0);
}

const MOVES: [(char, i64, char); 3] = [('A', 0, 'A'), ('A', 1, 'B'), ('B', 0, 'A')];

#[test]
fn e42_short_words() {
    for (accepting, expected) in [("AB", [1, 2, 8]), ("B", [0, 1, 3]), ("", [0, 0, 0])] {
        let words = |length| alike(length, -1..=2).with(|v| regular(v, 'A', MOVES, accepting.chars()));
        assert_eq!([0, 1, 4].map(|length| words(length).count()), expected);
    }
}

#[test]
fn e43_odd_automata() {
    let lost = alike(3, 0..=1).with(|v| regular(v, 'C', MOVES, ['A', 'B']));
    assert!(mistake(lost.model.solver()).to_string().contains("start state 'C'"));
    let moves = MOVES.into_iter().chain([('A', 0, 'B')]);
    assert_eq!(alike(3, 0..=1).with(|v| regular(v, 'A', moves, ['A', 'B'])).count(), 5);
}

#[test]
fn e44_odd_tables() {
    let with_rows = |rows: &[&[i64]]| alike(2, 0..=2).with(|v| table(v.to_vec(), rows));
    assert_eq!(with_rows(&[]).count(), 0);
    assert_eq!(with_rows(&[&[0, 7], &[-1, 1], &[2, 2]]).solutions(), [[2, 2]]);
    let message = mistake(with_rows(&[&[0, 1], &[1, 2, 0]]).model.solver()).to_string();
    assert!(message.contains("row 1 (counting from 0) has length 3, but there are 2 variables"), "{message}");
}

#[test]
fn e45_odd_occurrences() {
    let times = |value, count: i64| alike(3, 0..=2).with(|v| occurrences(v, value).equals(count));
    assert_eq!([times(9, 0).count(), times(9, 1).count(), times(1, 4).count()], [27, 0, 0]);
    assert_eq!(times(1, 2).with(|v| occurrences(v, 1).equals(2)).count(), 6);
    assert_eq!(alike(3, 0..=2).with(|v| occurrences(v, 1).equals(v[0])).count(), 9);
}
