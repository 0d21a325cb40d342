//! The grammar, its errors, and damaged files.

use std::time::Duration;

use proptest::prelude::*;

use super::{build_solver, list_solutions, load_text};

const SAMPLE: &str = include_str!("../../../tests/fuzz/seeds/flatzinc/globals");

fn find_error(text: &str) -> String {
    load_text(text).err().unwrap_or_else(|| panic!("no error in\n{text}"))
}

#[test]
fn layout_and_notation_do_not_change_the_solutions() {
    let expected = list_solutions(SAMPLE);
    assert_eq!(expected, ["x = 2;\nu = 4;\nxs = array1d(1..3, [2, 3, 1]);\n----------\n"]);
    for variant in [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace(",", " % a \"comment\n\t, ").replace("(", " ( "),
        format!("\u{feff}{}{SAMPLE}\n\n% the end", "%\n".repeat(100_000)),
        SAMPLE.replace("20", "0x14").replace("12", "0o14"),
    ] {
        assert_eq!(list_solutions(&variant), expected);
    }
}

#[test]
fn arrays_and_aliases_print_in_the_standard_format() {
    let text = "var 1..1: a; var bool: b :: output_var = true; var 0..9: c :: output_var = a;
        array [1..4] of var int: m :: output_array([0..1, 2..3]) = [a, -2, c, 4];
        array [1..0] of var bool: e :: output_array([1..0]) = []; solve satisfy;";
    let expected =
        "b = true;\nc = 1;\nm = array2d(0..1, 2..3, [1, -2, 1, 4]);\ne = array1d(1..0, []);\n----------\n";
    assert_eq!(list_solutions(text), [expected]);
}

#[test]
fn errors_name_their_line_and_cause() {
    for (item, expected) in [
        ("var float: f;", "float variables are not supported"),
        ("var 0.5..1.5: f;", "float variables are not supported"),
        ("var set of 1..3: s;", "set variables are not supported"),
        ("var set of int: s;", "set variables are not supported"),
        ("constraint frobnicate(x);", "frobnicate: unknown predicate with 1 arguments"),
        ("constraint int_eq(x);", "int_eq: unknown predicate with 1 arguments"),
        ("constraint int_eq(x, y);", "`y` is not declared"),
        ("constraint bool_clause([x], []);", "bool_clause: expected a Boolean, found an integer in 1..3"),
        ("constraint int_lin_le([1, 2, 3], [x], 4);", "int_lin_le: the arrays must have one length"),
        ("constraint int_le(x, 9223372036854775808);", "the integer 9223372036854775808 does not fit"),
        ("var 0..9223372036854775807: y;", "the bounds 0..9223372036854775807 are outside"),
        ("array [1..2] of int: a = [1];", "the array is declared with 2 elements, but has 1"),
        ("array [1..99999999999] of var int: a;", "an array with no values makes more than"),
        ("var bool: x;", "`x` is declared twice"),
        ("var bool: y", "expected `;`, found `solve"),
        (
            &format!("constraint int_eq(x, x) :: {};", "a([".repeat(100_000)),
            "expressions are nested more than 500 deep",
        ),
    ] {
        let message = find_error(&format!("% a comment\nvar 1..3: x;\n{item}\nsolve satisfy;\n"));
        assert!(message.starts_with(&format!("line 3: {expected}")), "{message}");
    }
}

#[test]
fn every_truncation_is_an_error() {
    for end in 0..SAMPLE.trim_end().len() {
        assert!(find_error(&SAMPLE[..end]).starts_with("line "));
    }
}

const TOKENS: [&str; 20] = [
    "0",
    "-1",
    "1",
    "4611686018427387904",
    "-4611686018427387904",
    "9223372036854775807",
    "-9223372036854775808",
    "x",
    "b",
    "u",
    "xs",
    "[]",
    "{}",
    "1..0",
    "{1,9}",
    "[x,x,x]",
    "[0,-1,9223372036854775807]",
    "1.5",
    "\"é",
    "",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_gives_an_answer_or_an_error(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..TOKENS.len()), 1..3)) {
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let mut pieces: Vec<_> = SAMPLE.split_inclusive(|it| !is_word(it)).map(String::from).collect();
        for (index, token) in edits {
            let piece = index.get_mut(&mut pieces);
            *piece = TOKENS[token].to_string() + piece.trim_start_matches(is_word);
        }
        match load_text(&pieces.concat()) {
            Err(message) => prop_assert!(message.starts_with("line ")),
            Ok(translation) => {
                let outcome = build_solver(&translation).time_limit(Duration::from_millis(50)).solve();
                prop_assert!(matches!(outcome, Ok(_) | Err(arcwise::Error::Stopped(_))), "{outcome:?}");
            }
        }
    }
}
