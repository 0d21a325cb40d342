//! Published counts, and the public collections of puzzles.

use std::collections::BTreeMap;

use arcwise::StopReason;
use arcwise::models::sudoku::{BoxShape, Cell, Grid, ReadOptions, Sudoku, read_puzzles};

use crate::example::public_data;
use crate::{NINE, rules_for};

fn count(puzzle: &str) -> u64 {
    let (sudoku, grid) = rules_for(puzzle);
    let count = sudoku.count(&grid, u64::MAX).unwrap();
    assert!(count.exact);
    count.count
}

#[test]
fn filled_grids() {
    assert_eq!(count(".... .... .... ...."), 288);
    assert_eq!(count(".... ..3. .... ...."), 72);
    assert_eq!(count("1234 .... .... ...."), 12);
    assert_eq!(count(&".".repeat(36)), 28_200_960);
}

#[test]
fn a_repeated_clue_is_named() {
    let (sudoku, grid) = rules_for("1... .... .... ....");
    for (row, column) in [(0, 3), (2, 0), (1, 1)] {
        let (first, second) = (Cell { row: 0, column: 0 }, Cell { row, column });
        assert_eq!(sudoku.count(&grid.with(second, 1), 10).unwrap().count, 0);
        assert_eq!(sudoku.clash(&grid.with(second, 1)).unwrap().unwrap(), [first, second]);
    }
}

#[test]
fn minimal_4x4_puzzles_by_their_number_of_clues() {
    let (sudoku, first_row) = rules_for("1234 .... .... ....");
    let mut minimal = BTreeMap::new();
    for solution in sudoku.given(&first_row).unwrap().solutions() {
        let (solved, mut is_unique) = (sudoku.grid(&solution.unwrap()), vec![false; 1 << 16]);
        for clues in 0..1usize << 16 {
            if (0..16).any(|cell| clues >> cell & 1 == 1 && is_unique[clues ^ 1 << cell]) {
                is_unique[clues] = true;
                continue;
            }
            let numbers = (0..16).map(|cell| solved.numbers()[cell] * (clues >> cell & 1) as u8);
            let puzzle = Grid::new(BoxShape::FOUR, numbers.collect()).unwrap();
            if sudoku.given(&puzzle).unwrap().count_up_to(2).unwrap() == 1 {
                is_unique[clues] = true;
                // The first row can be any of 24.
                *minimal.entry(clues.count_ones()).or_insert(0) += 24;
            }
        }
    }
    assert_eq!(minimal, BTreeMap::from([(4, 25_728), (5, 58_368), (6, 1_536)]));
}

#[test]
fn a_stopped_count_keeps_what_it_found() {
    let sudoku = Sudoku::new(BoxShape::NINE).unwrap().with_settings(|solver| solver.node_limit(5000));
    let count = sudoku.count(&Grid::empty(BoxShape::NINE), u64::MAX).unwrap();
    assert_eq!((count.exact, count.stopped, count.solutions.len()), (false, Some(StopReason::NodeLimit), 2));
    assert!(count.count >= 2);
}

#[test]
fn what_cannot_be_done_is_an_error() {
    let error = Sudoku::new(BoxShape::FOUR).unwrap().solve(&NINE.parse().unwrap()).unwrap_err();
    assert!(error.to_string().contains("the puzzle has boxes of 3x3"));
    let error = Sudoku::new("5x5".parse().unwrap()).unwrap().generate(0).unwrap_err();
    assert!(error.to_string().contains("up to 16x16, not 25x25"));
    assert!(
        ["0x3", "6x6", "2x", "99999999999x99999999999"].iter().all(|text| text.parse::<BoxShape>().is_err())
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn public_collections() {
    let sudoku = Sudoku::new(BoxShape::NINE).unwrap();
    for (name, length) in [("top95", 95), ("hardest375", 375), ("clues17", 4916), ("counts", 43)] {
        let text = public_data(&format!("sudoku/{name}.txt"));
        let puzzles: Vec<_> =
            read_puzzles(text.as_bytes(), ReadOptions::default()).map(Result::unwrap).collect();
        assert_eq!(puzzles.len(), length);
        for (puzzle, line) in puzzles.iter().zip(text.lines()) {
            let (count, mut notes) = (sudoku.count(&puzzle.grid, 1000).unwrap(), line.split(':').skip(1));
            assert_eq!((count.count.to_string().as_str(), count.exact), (notes.next().unwrap_or("1"), true));
            assert!(notes.all(|solution| solution == count.solutions[0].to_string()));
        }
    }
}
