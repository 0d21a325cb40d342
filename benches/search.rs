//! Building, searching, listing and threads, with no peer to compare against.

#[path = "../tests/support/puzzles.rs"]
#[allow(dead_code)]
mod puzzles;

use arcwise::constraints::all_different;
use arcwise::{Model, Solver};
use divan::Bencher;
use puzzles::{golomb, queens};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn main() {
    divan::main();
}

/// A random graph with too many edges for six colours.
fn colouring() -> Solver {
    let (mut model, mut random) = (Model::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    let vertices = model.vars(150, 0..6);
    for (at, &from) in vertices.iter().enumerate() {
        for &to in vertices[..at].iter().filter(|_| random.random_bool(0.15)) {
            model.binary_fn(from, to, |a, b| a != b);
        }
    }
    model.solver().unwrap()
}

/// From an empty model to the answer.
#[divan::bench(args = [1, 2])]
fn tiny_problem(threads: usize) -> bool {
    let mut model = Model::new();
    let xs = model.vars(3, 0..10);
    model.add(all_different(&xs));
    model.binary_fn(xs[0], xs[1], |a, b| a < b);
    model.solver().unwrap().threads(threads).solve().unwrap().is_some()
}

#[divan::bench(args = [8, 32, 100], max_time = 1)]
fn build_queens(n: usize) -> Solver {
    queens(n).0.solver().unwrap()
}

#[divan::bench(args = [8, 32, 100], max_time = 1)]
fn solve_queens(bencher: Bencher, n: usize) {
    let solver = queens(n).0.solver().unwrap();
    bencher.bench(|| solver.solve().unwrap().unwrap());
}

#[divan::bench(args = [1, 2], max_time = 1)]
fn list_12_queens(bencher: Bencher, threads: usize) {
    let solver = queens(12).0.solver().unwrap().threads(threads);
    bencher.bench(|| solver.solutions().count());
}

#[divan::bench]
fn one_query_on_8_queens(bencher: Bencher) {
    let (model, rows) = queens(8);
    let solver = model.solver().unwrap();
    bencher.bench(|| solver.given_all([(rows[0], 0), (rows[1], 4)]).solve().unwrap().unwrap());
}

#[divan::bench(args = [7, 9], max_time = 1)]
fn shortest_ruler(bencher: Bencher, marks: usize) {
    let (model, marks) = golomb(marks);
    let solver = model.solver().unwrap();
    bencher.bench(|| solver.minimize(marks[marks.len() - 1]).unwrap().unwrap());
}

/// Two threads are fully used if `two_threads` takes half as long as `two_separate_runs`.
#[divan::bench_group(sample_count = 5, sample_size = 1)]
mod threads {
    use super::*;

    const PROBLEMS: [&str; 2] = ["14 queens", "colouring"];

    fn question(problem: &str, threads: usize) -> impl Fn() + Sync {
        let (solver, limit, answer) = match problem {
            "colouring" => (colouring(), 1, 0),
            _ => (queens(14).0.solver().unwrap(), u64::MAX, puzzles::QUEENS[14]),
        };
        move || assert_eq!(solver.threads(threads).count_up_to(limit).unwrap(), answer)
    }

    #[divan::bench(args = PROBLEMS)]
    fn one_thread(bencher: Bencher, problem: &str) {
        bencher.bench(question(problem, 1));
    }

    #[divan::bench(args = PROBLEMS)]
    fn two_threads(bencher: Bencher, problem: &str) {
        bencher.bench(question(problem, 2));
    }

    #[divan::bench(args = PROBLEMS)]
    fn two_separate_runs(bencher: Bencher, problem: &str) {
        let (first, second) = (question(problem, 1), question(problem, 1));
        bencher.bench(|| rayon::join(&first, &second));
    }
}

/// The samples are the 64 shards in turn, so `slowest` over `mean` is the imbalance.
#[divan::bench(sample_count = 64, sample_size = 1)]
fn shard_of_14_queens(bencher: Bencher) {
    let (solver, mut indices) = (queens(14).0.solver().unwrap(), (0..64).cycle());
    bencher.bench_local(|| solver.shard(indices.next().unwrap(), 64).count().unwrap());
}
