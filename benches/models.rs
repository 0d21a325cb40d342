//! The clock and Sudoku, from a library call to its answer: `cargo bench --bench models`.

use std::time::Duration;

use divan::Bencher;
use divan::counter::ItemsCount;

fn main() {
    divan::Divan::default().max_time(Duration::from_secs(1)).config_with_args().main();
}

mod clock {
    use arcwise::models::clock::{Clock, Face, Order, Reading, Seen, read_readings};

    use super::*;

    const SHAPES: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];
    /// Four of the seven segments of each digit.
    const WORKING: [u8; 6] = [0x35, 0x5a, 0x47, 0x2d, 0x71, 0x1e];
    const LENGTHS: [usize; 3] = [100, 100_000, 1_000_000];

    fn log(face: Face, length: usize) -> Vec<Reading> {
        let reading = |value: String| {
            let digits = value.chars().filter_map(|c| c.to_digit(10)).zip(WORKING);
            let seen: Vec<_> =
                digits.map(|(digit, working)| Seen::exactly(SHAPES[digit as usize] & working)).collect();
            Reading::new(&seen).unwrap()
        };
        let turn: Vec<_> = face.values().map(|value| reading(value.to_string())).collect();
        turn.into_iter().cycle().skip(1234).take(length).collect()
    }

    fn answer_everything(bencher: Bencher, face: Face, length: usize) {
        let (clock, readings) = (Clock::new(face), log(face, length));
        bencher.bench(|| {
            let diagnosis = clock.diagnose(&readings).unwrap().unwrap();
            (
                diagnosis.starts(),
                diagnosis.health(),
                diagnosis.next_reading(),
                diagnosis.presses_until_certain(),
            )
        });
    }

    #[divan::bench(args = LENGTHS)]
    fn one_digit(bencher: Bencher, readings: usize) {
        answer_everything(bencher, Face::DIGIT, readings);
    }

    #[divan::bench(args = LENGTHS)]
    fn hours_24(bencher: Bencher, readings: usize) {
        answer_everything(bencher, Face::HOURS_24, readings);
    }

    #[divan::bench(args = LENGTHS)]
    fn six_digits(bencher: Bencher, readings: usize) {
        answer_everything(bencher, Face::counter(6).unwrap(), readings);
    }

    #[divan::bench]
    fn explain_a_wrong_step(bencher: Bencher) {
        let (clock, readings) = (Clock::new(Face::HOURS_24).step(2), log(Face::HOURS_24, 100));
        bencher.bench(|| clock.mismatch(&readings).unwrap().unwrap());
    }

    #[divan::bench]
    fn read(bencher: Bencher) {
        let text: String = log(Face::HOURS_24, 10_000).iter().map(|reading| format!("{reading}\n")).collect();
        bencher
            .counter(ItemsCount::new(10_000usize))
            .bench(|| read_readings(text.as_bytes(), Face::HOURS_24, Order::default()).unwrap());
    }
}

mod sudoku {
    use arcwise::models::sudoku::{BoxShape, Grid, ReadOptions, Sudoku, read_puzzles};

    use super::*;

    /// Each sample asks about the next of a hundred generated 9x9 puzzles.
    fn ask<R>(bencher: Bencher, question: impl Fn(&Sudoku, &Grid) -> R) {
        let sudoku = Sudoku::new(BoxShape::NINE).unwrap();
        let puzzles: Vec<_> = (0..100).map(|seed| sudoku.generate(seed).unwrap()).collect();
        let mut turns = puzzles.iter().cycle();
        bencher.with_inputs(|| turns.next().unwrap()).bench_local_values(|puzzle| question(&sudoku, puzzle));
    }

    #[divan::bench]
    fn uniqueness(bencher: Bencher) {
        ask(bencher, Sudoku::uniqueness);
    }

    #[divan::bench]
    fn hint(bencher: Bencher) {
        ask(bencher, Sudoku::hint);
    }

    #[divan::bench(args = ["2x2", "2x3", "3x3"])]
    fn generate(bencher: Bencher, shape: &str) {
        let (sudoku, mut seeds) = (Sudoku::new(shape.parse().unwrap()).unwrap(), 0..);
        bencher.bench_local(|| sudoku.generate(seeds.next().unwrap()).unwrap());
    }

    #[divan::bench(args = ["3x3", "4x4", "5x5"])]
    fn compile_and_fill(bencher: Bencher, shape: &str) {
        let empty = Grid::empty(shape.parse().unwrap());
        bencher.bench(|| Sudoku::new(empty.shape()).unwrap().solve(&empty).unwrap());
    }

    #[divan::bench(args = ["lines", "csv"])]
    fn read(bencher: Bencher, form: &str) {
        let sudoku = Sudoku::new(BoxShape::NINE).unwrap();
        let puzzle = sudoku.generate(0).unwrap();
        let text = match form {
            "csv" => format!("{puzzle},{}\n", sudoku.solve(&puzzle).unwrap().unwrap()).repeat(1000),
            _ => format!("{puzzle}\n").repeat(1000),
        };
        bencher
            .counter(ItemsCount::new(1000usize))
            .bench(|| read_puzzles(text.as_bytes(), ReadOptions::default()).map(Result::unwrap).count());
    }
}
