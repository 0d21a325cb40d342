//! Sudoku: against brute force, against known answers, and as a program.

mod boolean;
mod brute_force;
mod closed_pipe;
mod command_line;
mod documents;
#[path = "../support/example.rs"]
mod example;
mod files;
mod known_answers;
#[path = "../support/mod.rs"]
mod support;

use arcwise::models::sudoku::{Grid, Sudoku};

/// A well-known easy puzzle, and its one solution.
const NINE: &str = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
const NINE_SOLVED: &str = "534678912672195348198342567859761423426853791713924856961537284287419635345286179";
/// A well-known hard one, on which no simple rule gets anywhere.
const HARD: &str = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";
const SMALL: &str = "1.....2..3.....4";

fn rules_for(puzzle: &str) -> (Sudoku, Grid) {
    let grid: Grid = puzzle.parse().unwrap();
    (Sudoku::new(grid.shape()).unwrap(), grid)
}
