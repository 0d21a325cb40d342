//! The example, run as a program.

use std::io::{BufRead, BufReader, Write};
use std::sync::LazyLock;

use serde_json::json;

use crate::example::{Example, Run};
use crate::{HARD, NINE, NINE_SOLVED};

static SUDOKU: LazyLock<Example> = LazyLock::new(|| Example::build("sudoku"));

#[test]
fn with_no_arguments_it_counts_solves_and_shows_two() {
    SUDOKU
        .run("", "")
        .assert_says(0, &["288", "| 1 2 | 4 3 |", "3*4*", "4*3*", "3 solutions; two differ at"]);
}

#[test]
fn json_has_a_line_for_each_puzzle_in_order() {
    let round = format!("{NINE}\n1234............\n11..............\n................\n");
    let answers = SUDOKU.run("--json --limit 12 --file -", round.repeat(300)).objects();
    assert_eq!(answers.len(), 1200);
    for round in answers.chunks(4) {
        assert_eq!(round[0], json!({ "count": "1", "exact": true, "solutions": [NINE_SOLVED] }));
        assert_eq!(round[2], json!({ "count": "0", "exact": true, "solutions": [] }));
        for (answer, exact) in [(&round[1], true), (&round[3], false)] {
            assert_eq!((&answer["count"], &answer["exact"]), (&json!("12"), &json!(exact)));
            assert_eq!(answer["solutions"].as_array().unwrap().len(), 2);
        }
    }
}

#[test]
fn text_explains() {
    SUDOKU.run("1... .1.. .... ....", "").assert_says(0, &["the clues r1c1=1 and r2c2=1 clash"]);
    SUDOKU.run("--limit 5 1234............", "").assert_says(0, &["more than 5 solutions", "cut short"]);
    SUDOKU.run("--hint 123.............", "").assert_says(0, &["r1c4 is 4: its row, column and box leave"]);
    SUDOKU.run(&format!("--hint {HARD}"), "").assert_says(0, &["leads to a dead end"]);
    SUDOKU.run("--symbols WORD w.....o..r.....d", "").assert_says(0, &["| W O | D R |"]);
    SUDOKU
        .run("--file -", format!("{HARD}\n{NINE}"))
        .assert_says(0, &[&format!("line 2: 1 solution: {NINE_SOLVED}")]);
}

#[test]
fn new_puzzles_repeat_by_seed_and_can_be_read_back() {
    let made = SUDOKU.run("--generate 20 --seed 5 --box 2x3", "").out;
    assert_eq!(made.lines().nth(7), SUDOKU.run("--generate --seed 12 --box 2x3", "").out.lines().next());
    let counts: Vec<_> =
        SUDOKU.run("--json --file -", made).objects().iter().map(|it| it["count"].clone()).collect();
    assert_eq!(counts, ["1"; 20]);
}

#[test]
fn a_generated_16x16_puzzle_can_be_read_back() {
    let generated = SUDOKU.run("--generate --box 4x4 --seed 3", "").out;
    let answer = &SUDOKU.run("--json --file -", generated).objects()[0];
    assert_eq!((&answer["count"], answer["solutions"][0].as_str().unwrap().len()), (&json!("1"), 256));
}

#[test]
fn a_puzzle_argument_may_start_with_a_dash() {
    let answer = &SUDOKU.run("---4 -3-- --2- 1--- --json", "").objects()[0];
    assert_eq!(answer, &SUDOKU.run("...4.3....2.1... --json", "").objects()[0]);
}

#[test]
fn bad_input_exits_with_2_after_the_puzzles_before_it() {
    let run = SUDOKU.run("--json --file -", format!("{NINE}\n{HARD}\n{}\n{NINE}\n", &NINE[1..]));
    run.assert_says(2, &["line 3"]);
    assert_eq!(run.objects().len(), 2);
    for (arguments, cause) in [
        ("12345", "5 cells"),
        ("--box 9x9 1", "a 9x9 grid has boxes of 3x3"),
        ("--box 2x2 --symbols ABC 1", "need 4 symbols"),
        ("--generate --box 5x5", "not 25x25"),
        ("--file no-such-file", "cannot open no-such-file"),
        ("Cargo.toml", "--file"),
        ("--json", "give a puzzle"),
    ] {
        SUDOKU.run(arguments, "").assert_says(2, &[cause]);
    }
}

#[test]
fn colour_gives_way_to_no_color() {
    let has_colour = |environment| Run::finish(SUDOKU.start(&[], environment)).out.contains('\u{1b}');
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]) && !has_colour(&[]));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for arguments in [["--json", "--file", "-"], ["--dimacs", "--file", "-"]] {
        let mut child = SUDOKU.start(&arguments, &[]);
        drop(child.stdout.take());
        writeln!(child.stdin.take().unwrap(), "{NINE}").unwrap();
        let run = Run::finish(child);
        assert_eq!((run.status, run.err.as_str()), (Some(0), ""));
    }
}

#[test]
#[cfg(unix)]
fn answers_come_before_the_input_ends_and_ctrl_c_stops_the_wait() {
    let mut child = SUDOKU.start(&["--json", "--file", "-"], &[]);
    let (mut input, mut answer) = (child.stdin.take().unwrap(), String::new());
    writeln!(input, "{NINE}").unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
    assert!(answer.contains(NINE_SOLVED));
    std::process::Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    assert_eq!(Run::finish(child).status, Some(130));
}
