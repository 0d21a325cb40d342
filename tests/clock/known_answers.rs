//! Published answers, and long logs whose answer is known because they were made from it.

use arcwise::models::clock::{Clock, Face, Faults, Order, Reading, Rule, Seen, Shapes};
use arcwise::{Cancel, Error};

use crate::example::public_data;
use crate::{COMMON, strings};

const PLAIN_NINE: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x67];

fn digit_clock() -> Clock {
    Clock::new(Face::DIGIT).shapes(Shapes::table(PLAIN_NINE))
}

/// A counter's readings, with these segments of each digit working and the others dead.
fn counter_log(start: usize, count: usize, working: &[u8]) -> Vec<Reading> {
    let reading = |value: usize| {
        let digit = |at: usize| value / 10usize.pow((working.len() - 1 - at) as u32) % 10;
        let digits: Vec<_> =
            (0..working.len()).map(|at| Seen::exactly(COMMON[digit(at)] & working[at])).collect();
        Reading::new(&digits).unwrap()
    };
    (start..start + count).map(reading).collect()
}

#[test]
fn the_worked_example_has_three_stages() {
    let read = |bits| Reading::parse(bits, Face::DIGIT, "afbgecd".parse().unwrap()).unwrap();
    let readings = ["0100010", "0100010", "0000010", "0100010"].map(read);
    let row = |stage: &[Vec<u32>]| strings(stage.iter().map(|digits| strings(digits).concat())).join(" ");
    let stages = digit_clock().stages(&readings, Rule::Basic).unwrap();
    assert_eq!(row(&stages.unary), "045689 045689 013456789 045689");
    assert_eq!(row(&stages.forward), "045689 0569 0167 8");
    assert_eq!(row(&stages.backward), "5 6 7 8");
    assert_eq!(digit_clock().stages(&readings, Rule::Strong).unwrap().unary[2], [1, 3, 7]);
}

/// The worst case and the sum, over every start and every set of working segments.
fn readings_needed(faults: Faults, rule: Rule) -> (usize, usize) {
    let clock = digit_clock().faults(faults);
    let needed = |(working, start): (u8, usize)| {
        let in_view = if faults == Faults::None { working } else { 0x7f };
        let seen = |presses| Seen::exactly(PLAIN_NINE[(start + presses) % 10] & working).only(in_view);
        let readings: Vec<_> = (0..10).map(|presses| Reading::new(&[seen(presses)]).unwrap()).collect();
        (1..=10)
            .find(|&count| strings(clock.starts(&readings[..count], rule).unwrap()) == [start.to_string()])
            .unwrap()
    };
    let cases = (1..128).flat_map(|working| (0..10).map(move |start| (working, start)));
    cases.map(needed).fold((0, 0), |(worst, sum), needed| (worst.max(needed), sum + needed))
}

#[test]
fn the_table_of_readings_needed() {
    assert_eq!(readings_needed(Faults::Dead, Rule::Basic), (10, 5017));
    assert_eq!(readings_needed(Faults::Dead, Rule::Strong), (9, 3272));
    assert_eq!(readings_needed(Faults::None, Rule::Strong), (9, 2711));
    assert_eq!(readings_needed(Faults::Stuck, Rule::Strong), (10, 3849));
}

#[test]
fn a_tens_of_minutes_with_only_a_and_d_never_settles() {
    for working in 1..128u8 {
        // The hour is out of sight, or its turning would give the minutes away.
        let reading = |minutes: usize| {
            let digits = [1, 2, minutes / 10, minutes % 10].map(|digit| Seen::exactly(COMMON[digit]));
            Reading::new(&[
                Seen::default(),
                Seen::default(),
                Seen::exactly(digits[2].lit & working),
                digits[3],
            ])
            .unwrap()
        };
        let readings: Vec<_> = (0..60).map(reading).collect();
        let diagnosis = Clock::new(Face::HOURS_24).diagnose(&readings).unwrap().unwrap();
        let minutes_settle = diagnosis.starts().iter().all(|start| start.to_string().ends_with(":00"));
        assert_eq!(minutes_settle, ![0x01, 0x08, 0x09].contains(&working), "{working:#x}");
        assert_eq!(diagnosis.presses_until_certain(), None);
    }
}

#[test]
fn a_long_log_of_six_digits() {
    let readings = counter_log(912_345, 120_000, &[0x35, 0x5a, 0x47, 0x2d, 0x71, 0x1e]);
    let clock = Clock::new(Face::counter(6).unwrap());
    let diagnosis = clock.diagnose(&readings).unwrap().unwrap();
    // On the top digit's working segments, 5 and 6 look like 9 and 0.
    assert_eq!(strings(diagnosis.starts()), ["512345", "912345"]);
    assert_eq!(strings(diagnosis.present()), ["032344", "632344"]);

    // Only the top digit shows anything, so the start is known from when that changes.
    let readings = counter_log(199_000, 1001, &[0x7f, 0, 0, 0, 0, 0]);
    assert_eq!(strings(clock.diagnose(&readings).unwrap().unwrap().starts()), ["199000"]);
}

#[test]
fn one_misreading_in_a_long_log_is_named() {
    let mut readings = counter_log(0, 5000, &[0x7f; 3]);
    readings[4321] = readings[4322];
    let mismatch = Clock::new(Face::counter(3).unwrap()).mismatch(&readings).unwrap().unwrap();
    assert!(mismatch.readings.contains(&4321) && mismatch.readings.len() <= 3, "{mismatch:?}");
}

#[test]
fn a_cancelled_diagnosis_has_passed_on_its_starts() {
    let (cancel, face, mut found) = (Cancel::new(), Face::counter(5).unwrap(), 0);
    let handle = cancel.clone();
    let clock = Clock::new(face).with_settings(move |solver| solver.cancel_with(&handle));
    let outcome = clock.diagnose_reporting(&[Reading::unseen(face)], |_| {
        found += 1;
        cancel.cancel();
    });
    assert!(matches!(outcome, Err(Error::Stopped(_))) && (1..100_000).contains(&found));
}

#[test]
fn readings_of_the_wrong_length_or_none_at_all() {
    let error = Clock::new(Face::HOURS_24).diagnose(&counter_log(0, 2, &[0x7f])).unwrap_err();
    assert_eq!(error.to_string(), "reading 1: the face `24h` has 4 digits, but this reading has 1");
    assert_eq!(digit_clock().diagnose(&[]).unwrap().unwrap().starts().len(), 10);
    assert!(digit_clock().stages(&[], Rule::Basic).unwrap().unary.is_empty());
}

/// Google Kick Start 2014, Round A, "Seven-segment Display".
#[test]
#[ignore = "needs ../shared/data"]
fn kick_start() {
    let clock = Clock::new(Face::DIGIT).step(-1).shapes(Shapes::common());
    let answer = |(case, number): (&str, usize)| {
        let read = |bits| Reading::parse(bits, Face::DIGIT, Order::default()).unwrap();
        let readings: Vec<_> = case.split_whitespace().skip(1).map(read).collect();
        let next = clock.diagnose(&readings).unwrap().map(|diagnosis| diagnosis.next_reading().to_string());
        format!("Case #{number}: {}", next.filter(|next| !next.contains('?')).unwrap_or("ERROR!".into()))
    };
    for (name, count) in [("small", 100), ("large", 2000)] {
        let [cases, expected] =
            ["in", "ans"].map(|end| public_data(&format!("clock/kickstart-{name}.{end}")));
        let answers: Vec<_> = cases.lines().skip(1).zip(1..).map(answer).collect();
        assert_eq!((answers.len(), answers), (count, strings(expected.lines())));
    }
}
