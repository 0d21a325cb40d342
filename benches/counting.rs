//! What counts, marginals and samples cost: `cargo bench --bench counting`.

#[path = "../tests/support/puzzles.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod puzzles;
#[path = "../tests/support/structured.rs"]
mod structured;

use std::time::Duration;

use arcwise::{CountingMethod, Solver};
use divan::Bencher;
use structured::{colourings, dominoes, grid, independent_sets, tree};

fn main() {
    divan::Divan::default().max_time(Duration::from_secs(1)).config_with_args().main();
}

/// The variables of the graphs are shuffled, so each count has to find its own order.
#[derive(Clone, Copy, Debug)]
enum Problem {
    Colourings6,
    Colourings12,
    IndependentSets16,
    Dominoes14,
    Tree2000,
}

const PROBLEMS: [Problem; 5] = [
    Problem::Colourings6,
    Problem::Colourings12,
    Problem::IndependentSets16,
    Problem::Dominoes14,
    Problem::Tree2000,
];

impl Problem {
    fn solver(self) -> Solver {
        let (model, _) = match self {
            Self::Colourings6 => colourings(&grid(6), 3),
            Self::Colourings12 => colourings(&grid(12), 3),
            Self::IndependentSets16 => independent_sets(&grid(16)),
            Self::Dominoes14 => dominoes(14),
            Self::Tree2000 => colourings(&tree(2000), 4),
        };
        model.solver().expect("the model has no mistake")
    }
}

#[divan::bench(args = PROBLEMS)]
fn count(bencher: Bencher, problem: Problem) {
    let solver = problem.solver();
    bencher.bench(|| solver.count());
}

#[divan::bench(args = PROBLEMS)]
fn marginals(bencher: Bencher, problem: Problem) {
    let solver = problem.solver();
    bencher.bench(|| solver.marginals());
}

#[divan::bench(args = PROBLEMS)]
fn later_sample(bencher: Bencher, problem: Problem) {
    let mut samples = problem.solver().samples();
    samples.next();
    bencher.bench_local(|| samples.next());
}

#[divan::bench(args = [1_000, 10_000, 100_000])]
fn count_a_tree(bencher: Bencher, vertices: usize) {
    let solver = colourings(&tree(vertices), 4).0.solver().expect("the model has no mistake");
    bencher.bench(|| solver.count());
}

/// Queens have no structure to use, so the race should cost little more than the search alone.
#[divan::bench(consts = [8, 10, 12], args = [CountingMethod::Search, CountingMethod::Race])]
fn count_queens<const N: usize>(bencher: Bencher, method: CountingMethod) {
    let solver = puzzles::queens(N).0.solver().expect("the model has no mistake").count_by(method);
    bencher.bench(|| solver.count());
}
