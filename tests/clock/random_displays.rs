//! Every answer for random displays, against brute force.

use std::collections::BTreeSet;

use arcwise::models::clock::{Clock, Diagnosis, Face, Faults, Reading, Seen, Shapes};
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::brute_force::{Display, Explanation, lights, usual_fonts, values_of};
use crate::support::config;
use crate::{COMMON, strings};

/// Comparing futures pair by pair is slow, so it is done only up to this many explanations.
const MOST_COMPARED: usize = 100;

struct Case {
    clock: Clock,
    display: Display,
    readings: Vec<Reading>,
}

fn random_case(name: &str, seed: u64) -> Case {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let (face, values): (Face, _) = (name.parse().unwrap(), values_of(name));
    let size = values.len();
    let anything = random.random_range(-2 * size as i64..2 * size as i64);
    let step = *[1, 1, 1, -1, 3, 7, 60, 0, anything, anything, i64::MIN].choose(random).unwrap();
    let own = std::array::from_fn(|_| random.random_range(0..128));
    let (shapes, fonts) = match random.random_range(0..if size > 2000 { 2 } else { 4 }) {
        0 => (Shapes::table(own), vec![(own, own[0])]),
        1 => (Shapes::common(), vec![(COMMON, COMMON[0])]),
        _ => (Shapes::any(), usual_fonts()),
    };
    let (shapes, fonts) = match random.random_bool(0.2) {
        true => {
            (shapes.with_blank_leading_zero(), fonts.into_iter().map(|(digits, _)| (digits, 0)).collect())
        }
        false => (shapes, fonts),
    };
    let kinds = [(Faults::None, "w"), (Faults::Dead, "wd"), (Faults::Dead, "wd"), (Faults::Stuck, "wds")];
    let (faults, states) = *kinds.choose(random).unwrap();
    let display = Display { values, step, fonts, states };

    let (start, font) = (random.random_range(0..size), *display.fonts.choose(random).unwrap());
    let mut rate = |rates: &[f64]| *rates.choose(random).unwrap();
    let (broken, hidden, misread) =
        (rate(&[0.1, 0.5, 0.9]), rate(&[0.0, 0.0, 0.2, 0.95]), rate(&[0.0, 0.0, 0.0, 0.03]));
    let health: Vec<char> = (0..7 * face.digits())
        .map(|_| {
            if random.random_bool(broken) {
                *states.as_bytes()[1..].choose(random).unwrap_or(&b'w') as char
            } else {
                'w'
            }
        })
        .collect();
    // Brute force tries every start and font on every reading.
    let longest = (*[3, 12, 150].choose(random).unwrap()).min(500_000 / size / display.fonts.len());
    let readings = (0..random.random_range(1..=longest)).map(|presses| {
        let mut digits = vec![Seen::default(); face.digits()];
        for (segment, &state) in health.iter().enumerate() {
            let is_lit =
                lights(state, display.should(start, &font, presses, segment)) != random.random_bool(misread);
            let Seen { lit, dark } = &mut digits[segment / 7];
            *(if is_lit { lit } else { dark }) |= u8::from(!random.random_bool(hidden)) << (segment % 7);
        }
        Reading::new(&digits).unwrap()
    });
    Case {
        readings: readings.collect(),
        clock: Clock::new(face).step(step).faults(faults).shapes(shapes),
        display,
    }
}

/// For each segment, what all the explanations agree on, or else `?`.
fn agreed(explanations: &[Explanation], mark: impl Fn(&Explanation, usize, char) -> char) -> String {
    let agreed = |segment: usize| {
        let states =
            explanations.iter().flat_map(|it| it.states[segment].iter().map(move |&state| (it, state)));
        let marks: BTreeSet<char> = states.map(|(it, state)| mark(it, segment, state)).collect();
        if marks.len() == 1 { *marks.first().unwrap() } else { '?' }
    };
    (0..explanations[0].states.len()).map(agreed).collect()
}

fn check_diagnosis(
    Case { clock, display, readings }: &Case,
    diagnosis: &Diagnosis,
    explanations: &[Explanation],
) {
    let (count, size) = (readings.len(), display.values.len());
    let indices =
        |presses| explanations.iter().map(|it| display.after(it.start, presses)).collect::<BTreeSet<_>>();
    let values = |presses| strings(indices(presses).into_iter().map(|index| &display.values[index]));
    assert_eq!(strings(diagnosis.starts()), values(0));
    assert_eq!(strings(diagnosis.present()), values(count - 1));
    assert_eq!(strings(diagnosis.health()).concat(), agreed(explanations, |_, _, state| state));
    let next = |it: &Explanation, segment, state| {
        if lights(state, display.should(it.start, &it.font, count, segment)) { '1' } else { '0' }
    };
    assert_eq!(strings(diagnosis.next_reading().digits()).concat(), agreed(explanations, next));

    let target = count * 7919 % size;
    let ways = diagnosis.presses_to(clock.face().value(&display.values[target]).unwrap());
    for ((_, presses), now) in ways.into_iter().zip(indices(count - 1)).take(3) {
        assert_eq!(presses, (0..size as u32).find(|&presses| display.after(now, presses as usize) == target));
    }

    if explanations.len() <= if size > 2000 { 12 } else { MOST_COMPARED } {
        let pairs = explanations.iter().flat_map(|a| explanations.iter().map(move |b| [a, b]));
        let worst = pairs.filter(|[a, b]| a.start < b.start).map(|pair| display.alike_for(pair, count)).max();
        assert_eq!(
            diagnosis.presses_until_certain(),
            worst.map_or(Some(0), |it| (it < size).then_some(it + 1))
        );
    }
}

fn check_mismatch(Case { clock, display, readings }: &mut Case) {
    let mismatch = clock.mismatch(readings).unwrap().expect("nothing fits");
    let fit_without = |spared: Option<usize>| {
        let is_kept = |at| mismatch.readings.contains(&at) && Some(at) != spared;
        let kept = |at| if is_kept(at) { readings[at] } else { Reading::unseen(clock.face()) };
        !display.explanations(&(0..readings.len()).map(kept).collect::<Vec<_>>()).is_empty()
    };
    assert!(!fit_without(None));
    assert!(mismatch.readings.iter().all(|&spared| fit_without(Some(spared))));

    let (step, size) = (display.step, display.values.len() as i64);
    let mut fits_with = |&step: &i64| {
        display.step = step;
        !display.explanations(readings).is_empty()
    };
    let mut steps: Vec<i64> = (1 - size / 2..=size / 2).filter(&mut fits_with).collect();
    steps.sort_by_key(|&step| (step.abs(), step < 0));
    steps.truncate(5);
    assert_eq!(mismatch.other_steps, steps);
    (display.step, display.states) = (step, "wds");
    assert_eq!(mismatch.if_stuck.is_some(), !display.explanations(readings).is_empty());
}

fn check(face: &str, seed: u64) {
    let mut case = random_case(face, seed);
    let explanations = case.display.explanations(&case.readings);
    let diagnosis = case.clock.diagnose(&case.readings).unwrap();
    assert_eq!(diagnosis.is_some(), !explanations.is_empty());
    match diagnosis {
        Some(diagnosis) => check_diagnosis(&case, &diagnosis, &explanations),
        None if case.display.values.len() <= 100 => check_mismatch(&mut case),
        None => {}
    }
}

#[test]
fn short_counters() {
    proptest!(config(300), |(face in "counter:[12]", seed: u64)| check(&face, seed));
}

#[test]
fn clocks() {
    proptest!(config(60), |(face in "24h|12h|counter:3", seed: u64)| check(&face, seed));
}

#[test]
fn faces_of_five_and_six_digits() {
    proptest!(config(6), |(face in "24h:s|12h:s|counter:5", seed: u64)| check(&face, seed));
}
