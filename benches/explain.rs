//! What explanations cost: `cargo bench --bench explain`.

use std::time::Duration;

use arcwise::constraints::all_different;
use arcwise::{Model, Solver, Var};
use divan::Bencher;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

fn main() {
    divan::Divan::default().max_time(Duration::from_secs(1)).config_with_args().main();
}

fn random() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

fn compile(model: &Model) -> Solver {
    model.solver().expect("the model has no mistake")
}

/// Each sample asks the next of the solvers, so that the slowest sample shows the tail.
fn ask_in_turn<R>(bencher: Bencher, solvers: &[Solver], question: impl Fn(&Solver) -> R) {
    let mut turns = solvers.iter().cycle();
    bencher.with_inputs(|| turns.next().expect("there are solvers")).bench_local_values(question);
}

fn chain(length: usize, values: u16, link: impl Fn(&u16, &u16) -> bool) -> (Model, Vec<Var<u16>>) {
    let mut model = Model::new();
    let xs = model.vars(length, 0..values);
    xs.windows(2).for_each(|pair| _ = model.binary_fn(pair[0], pair[1], &link));
    (model, xs)
}

#[divan::bench_group(sample_size = 1, sample_count = 200)]
mod sudoku {
    use super::*;

    #[derive(Clone, Copy, Debug)]
    enum Clue {
        /// No clue is wrong.
        Right,
        /// One is added that propagation refutes.
        Wrong,
        /// One is added that clashes with nothing, and takes a search to refute.
        Subtle,
        /// One is changed to a digit that clashes with nothing.
        Changed,
    }

    /// Random puzzles with no clue to spare.
    fn puzzles(clue: Clue) -> Vec<Solver> {
        let (mut model, random) = (Model::new(), &mut random());
        let cells = model.vars(81, 1..=9u8);
        for unit in 0..9 {
            model.add(all_different(&cells[9 * unit..][..9]));
            model.add(all_different((0..9).map(|at| cells[9 * at + unit]).collect::<Vec<_>>()));
            let corner = unit / 3 * 27 + unit % 3 * 3;
            model
                .add(all_different((0..9).map(|at| cells[corner + at / 3 * 9 + at % 3]).collect::<Vec<_>>()));
        }
        let blank = compile(&model);
        let puzzle = || {
            let grid =
                blank.prefer(cells.iter().map(|&cell| (cell, random.random_range(1..=9)))).solve().ok()??;
            let mut clues: Vec<_> = cells.iter().map(|&cell| (cell, grid[cell])).collect();
            clues.shuffle(random);
            let spare = blank.given_all(clues.clone()).droppable_givens_together().ok()??;
            clues.retain(|&(cell, _)| !spare.contains(cell));
            let changed = matches!(clue, Clue::Changed).then(|| clues.pop()).flatten();
            let solver = blank.given_all(clues);
            let open = solver.propagate().ok()??;
            let cell = changed.map_or(*cells.choose(random)?, |(cell, _)| cell);
            let wrong = |digit: &u8| {
                *digit != grid[cell] && open.contains(cell, digit) != matches!(clue, Clue::Wrong)
            };
            let spoilt = solver.given(cell, (1..=9).find(wrong)?);
            match clue {
                Clue::Right => Some(solver),
                Clue::Subtle => spoilt.propagate().ok()?.map(|_| spoilt),
                _ => spoilt.solve().ok()?.is_none().then_some(spoilt),
            }
        };
        std::iter::repeat_with(puzzle).flatten().take(200).collect()
    }

    #[divan::bench(args = [Clue::Wrong, Clue::Subtle, Clue::Changed])]
    fn conflict(bencher: Bencher, clue: Clue) {
        ask_in_turn(bencher, &puzzles(clue), Solver::conflict);
    }

    #[divan::bench(args = [Clue::Right, Clue::Subtle])]
    fn possible_values(bencher: Bencher, clue: Clue) {
        ask_in_turn(bencher, &puzzles(clue), Solver::possible_values);
    }

    #[divan::bench]
    fn droppable_givens(bencher: Bencher) {
        ask_in_turn(bencher, &puzzles(Clue::Right), Solver::droppable_givens);
    }

    #[divan::bench]
    fn trace(bencher: Bencher) {
        ask_in_turn(bencher, &puzzles(Clue::Right), |solver| solver.stepper()?.trace());
    }
}

#[divan::bench_group(sample_size = 1, sample_count = 5)]
mod five_among_ten_thousand {
    use super::*;

    /// A colouring that has a solution, with a ring of five that propagation or only a search refutes.
    fn solver(ring: fn(&u8, &u8) -> bool, closed: bool) -> Solver {
        let (mut model, random) = (Model::new(), &mut random());
        let xs = model.vars(4000, 0..6u8);
        for number in 0..10_000 {
            let (a, b) = (random.random_range(0..2000), random.random_range(2000..4000));
            if number % 2000 != 700 {
                model.binary_fn(xs[a], xs[b], |a, b| a != b);
            } else if closed || number > 2000 {
                model.binary_fn(xs[number / 2000 * 400], xs[(number / 2000 + 1) % 5 * 400], ring);
            }
        }
        compile(&model)
    }

    fn other_parity(a: &u8, b: &u8) -> bool {
        a % 2 != b % 2
    }

    /// The yardstick: the same model with the ring left open.
    #[divan::bench]
    fn one_solve(bencher: Bencher) {
        ask_in_turn(bencher, &[solver(other_parity, false)], Solver::solve);
    }

    #[divan::bench]
    fn refuted_by_propagation(bencher: Bencher) {
        ask_in_turn(bencher, &[solver(|a, b| a < b, true)], Solver::conflict);
    }

    #[divan::bench]
    fn refuted_by_search(bencher: Bencher) {
        ask_in_turn(bencher, &[solver(other_parity, true)], Solver::conflict);
    }
}

#[divan::bench_group(sample_size = 1, sample_count = 3)]
mod large {
    use super::*;

    const LENGTHS: [usize; 2] = [10_000, 100_000];

    fn counting(length: usize) -> (Model, Vec<Var<u16>>) {
        chain(length, 10, |before, after| (before + 1) % 10 == *after)
    }

    fn every_reading(length: usize, wrong: Option<usize>) -> Solver {
        let (model, xs) = counting(length);
        let reading = |at: usize| (xs[at], ((at + usize::from(Some(at) == wrong)) % 10) as u16);
        compile(&model).given_all((0..length).map(reading))
    }

    #[divan::bench(args = LENGTHS)]
    fn conflict_of_one_wrong_given(bencher: Bencher, length: usize) {
        ask_in_turn(bencher, &[every_reading(length, Some(length / 3))], Solver::conflict);
    }

    #[divan::bench(args = LENGTHS)]
    fn conflict_of_a_whole_chain(bencher: Bencher, length: usize) {
        let (model, xs) = counting(length);
        ask_in_turn(
            bencher,
            &[compile(&model).given_all([(xs[0], 0), (xs[length - 1], 0)])],
            Solver::conflict,
        );
    }

    #[divan::bench(args = LENGTHS)]
    fn conflict_of_a_whole_ring(bencher: Bencher, length: usize) {
        let (mut model, xs) = chain(length + 1, 2, |a, b| a != b);
        model.binary_fn(xs[0], xs[length], |a, b| a != b);
        ask_in_turn(bencher, &[compile(&model)], Solver::conflict);
    }

    #[divan::bench(args = [100, 300])]
    fn conflict_of_a_rising_chain(bencher: Bencher, length: usize) {
        ask_in_turn(bencher, &[compile(&chain(length + 1, length as u16, |a, b| a < b).0)], Solver::conflict);
    }

    /// How long a question takes with a limit of 20 ms, the network for explanations being built afresh.
    #[divan::bench(args = LENGTHS)]
    fn conflict_out_of_time(bencher: Bencher, length: usize) {
        let fresh = || every_reading(length, Some(length / 3)).time_limit(Duration::from_millis(20));
        bencher.with_inputs(fresh).bench_local_refs(|solver| solver.conflict());
    }

    #[divan::bench(args = LENGTHS)]
    fn droppable_givens(bencher: Bencher, length: usize) {
        ask_in_turn(bencher, &[every_reading(length, None)], Solver::droppable_givens);
    }

    #[divan::bench(args = LENGTHS)]
    fn possible_values_of_a_chain(bencher: Bencher, length: usize) {
        ask_in_turn(bencher, &[compile(&chain(length, 10, |a, b| a <= b).0)], Solver::possible_values);
    }

    /// Every third variable has two values that only a search refutes.
    #[divan::bench(args = LENGTHS)]
    fn possible_values_of_triangles(bencher: Bencher, length: usize) {
        let (mut model, xs) = chain(length, 4, |a, b| a != b);
        for triangle in xs.chunks_exact(3) {
            model.binary_fn(triangle[0], triangle[2], |&a, &c| a != c && a < 2);
            model.unary_fn(triangle[1], |&b| b < 2);
        }
        ask_in_turn(bencher, &[compile(&model)], Solver::possible_values);
    }

    #[divan::bench(args = LENGTHS)]
    fn trace(bencher: Bencher, length: usize) {
        let (model, xs) = counting(length);
        ask_in_turn(bencher, &[compile(&model).given(xs[length / 2], 0)], |solver| solver.stepper()?.trace());
    }
}
