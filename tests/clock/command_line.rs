//! The example, run as a program.

use std::sync::LazyLock;

use serde_json::json;

use crate::example::{Example, Run};

static CLOCK: LazyLock<Example> = LazyLock::new(|| Example::build("clock"));

/// The arguments, then `starts`, `segments` and `next`.
const ANSWERS: &str = "
0010010 0010010 0010000 0010010 | 5 | ddwddwd | 0010010
--order afbgecd 0100010 0100010 0000010 | 5 9 | ddwddwd | 00?00?0
--face 24h --step=3 --faults stuck --shapes any 0101001:1111001:1011010:1111111 0000000:1111110:1111110:0110001 \
  | 23:58 | dw?wd?w ????www ?w??w?d w??wwws | 0000000 1111110 1111110 0110011
--face 24h --shapes common 1101001:0110000:1011011:1111101 1101001:0110000:1011011:1111001 \
  1111000:0110110:1111110:1111100 | 23:58 | wwwwddw dwwdwwd wwwwwww wwwwwdw | 1111000 0110110 1111110 0110000
--faults stuck 1111001 0110011 1111011 1111111 1110010 | 3 | ws?wwww | 1111111
--step=3 --shapes common 0100010 0100000 0100010 0100000 0100010 | 8 | dwdddwd | 0100000
--faults stuck 1111101 1111001 | 0 2 6 8 | ????w?? | ?1?????
--faults stuck --shapes common 1111110 1111111 1111110 0110100 | | |
--shapes common 0111100 | 0 8 | dwwwwd? | 011?000
--face counter:3 --faults stuck --shapes common 1011011:1101000:1111101 1011011:1101000:1111001 \
  1011111:1101100:1111100 | 198 598 798 998 | ????w?? ??d?wdd ????wdw | 1011111 1101100 ?11?000
--face counter:3 --step=3 --shapes common 0110001:1010000:1100101 0110100:1010000:0100000 \
  | 998 | dwwdwdw wdwdddd wwddwdw | 0110100 1010000 0100001";

#[test]
fn known_answers_as_json() {
    for row in ANSWERS.trim().lines() {
        let fields: Vec<&str> = row.split('|').collect();
        let run = CLOCK.run(&format!("--json {}", fields[0]), "");
        for (key, expected) in ["starts", "segments", "next"].into_iter().zip(&fields[1..]) {
            assert_eq!(
                run.objects()[0][key],
                json!(expected.split_whitespace().collect::<Vec<_>>()),
                "{row}"
            );
        }
        assert_eq!(run.status, Some(fields[1].trim().is_empty().into()));
    }
}

/// From "Clock Breaking", ICPC World Finals 2016: segment f is part of no blank, 1 or 2.
#[test]
fn a_blank_leading_zero_shows_that_segment_f_is_stuck() {
    for (options, expected) in [
        ("--shapes common --blank-leading-zero", "?????s?"),
        ("--shapes any --blank-leading-zero", "?????s?"),
        ("--shapes common", "???????"),
    ] {
        let arguments = format!("--json --face 24h --faults stuck {options} 1111111:1111111:1111111:1111111");
        assert_eq!(CLOCK.run(&arguments, "").objects()[0]["segments"][0], expected, "{options}");
    }
}

#[test]
fn with_no_arguments_it_shows_the_worked_example() {
    let run = CLOCK.run("", "");
    let picture = " x      x      x      x      x\n|xx    |xx     xx    |xx    |xx\n";
    run.assert_says(
        0,
        &[picture, "013456789", "045689     0569       0167       8", "5          6          7          8"],
    );
    assert!(!run.out.contains('\u{1b}'));
    assert!(Run::finish(CLOCK.start(&[], &[("CLICOLOR_FORCE", "1")])).out.contains('\u{1b}'));
}

#[test]
fn it_says_when_the_value_will_be_certain_and_how_far_a_target_is() {
    CLOCK
        .run("--target 0 cf cf c", "")
        .assert_says(0, &["within 1 more press", "9 presses from 1 or 3 presses from 7"]);
    let blind_hour = "--face 24h --step -1 --target midnight -:-:abcdef:bc";
    CLOCK.run(blind_hour, "").assert_says(0, &["never, at worst", "1 press from 00:01"]);
}

#[test]
fn when_nothing_fits_it_says_why() {
    CLOCK.run("0x5b 0x66 0x7d 0x7f", "").assert_says(1, &["Readings 1 and 2 disagree", "--step=2"]);
    CLOCK.run("0x7f 0x4e 0x5b 0x4f 0x6e", "").assert_says(1, &["A stuck-on segment (dg)", "--faults stuck"]);
}

#[test]
fn files_may_be_utf_16() {
    let bytes: Vec<u8> = "\u{feff}cf\r\ncf\r\nc\r\ncf".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(CLOCK.run("--json --file -", bytes).objects()[0]["starts"], json!(["5"]));
}

#[test]
fn a_conversation_survives_slips() {
    let run = CLOCK.run("--interactive --json", "cf\n\noops\ncf\nabdeg\nundo\nc\ncf\nquit\ncf\n");
    let counts: Vec<_> =
        run.objects().iter().map(|answer| answer["starts"].as_array().unwrap().len()).collect();
    assert_eq!((run.status, counts), (Some(0), vec![7, 6, 0, 6, 2, 1]));
    assert!(run.err.contains("\"oops\" is not a digit"));
}

#[test]
fn bad_input_exits_with_2() {
    for (arguments, cause) in [
        ("cf 0102", "reading 2: column 1"),
        ("--face 25h cf", "the faces are"),
        ("--face counter:7 cf", "1 to 6 digits"),
        ("--order abcdeff cf", "each of the letters"),
        ("--shapes 3f,06 cf", "ten hex bytes"),
        ("--blank-leading-zero cf", "the face `digit` has none"),
        ("--target noon cf", "runs from 0 to 9"),
        ("--file no-such-file", "cannot open no-such-file"),
        ("--file -", "there are no readings"),
        ("--json", "give some readings"),
    ] {
        CLOCK.run(arguments, "").assert_says(2, &[cause]);
    }
}
