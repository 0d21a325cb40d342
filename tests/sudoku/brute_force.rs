//! Counts, clashes, hints and new puzzles, against plain backtracking that shares no code with the model.

use arcwise::models::sudoku::{BoxShape, Cell, Grid, Hint, House, Reason, Sudoku, Verdict};
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::config;
use crate::{HARD, NINE, rules_for};

const LIMIT: usize = 300;

fn is_in(grid: &Grid, house: House, Cell { row, column }: Cell) -> bool {
    let (height, width) = (grid.shape().height(), grid.shape().width());
    [House::Row(row), House::Column(column), House::Box(row / height * height + column / width)]
        .contains(&house)
}

/// The numbers that no other cell in the row, column or box has.
fn candidates(grid: &Grid, cell: Cell) -> Vec<u8> {
    let (height, width, size) = (grid.shape().height(), grid.shape().width(), grid.shape().size());
    let (top, left) = (cell.row / height * height, cell.column / width * width);
    let around =
        (0..size).flat_map(|at| [(cell.row, at), (at, cell.column), (top + at / width, left + at % width)]);
    let others = around.filter(|&place| place != (cell.row, cell.column));
    let taken = others.fold(0u32, |taken, (row, column)| taken | 1 << grid.numbers()[row * size + column]);
    (1..=size as u8).filter(|number| taken >> number & 1 == 0).collect()
}

fn solutions(grid: &Grid, most: usize) -> Vec<Grid> {
    fn fill(grid: &Grid, most: usize, found: &mut Vec<Grid>) {
        let blanks = grid.shape().cells().filter(|&cell| grid.get(cell).is_none());
        let Some((cell, numbers)) =
            blanks.map(|cell| (cell, candidates(grid, cell))).min_by_key(|it| it.1.len())
        else {
            return found.push(grid.clone());
        };
        for number in numbers {
            if found.len() < most {
                fill(&grid.with(cell, number), most, found);
            }
        }
    }
    let mut found = Vec::new();
    if grid.clues().all(|(cell, number)| candidates(grid, cell).contains(&number)) {
        fill(grid, most, &mut found);
    }
    found
}

/// Clues that mostly keep the rules at first sight, so that a clash is often a deep one.
fn random_puzzle(shape: BoxShape, seed: u64) -> Grid {
    let (random, size) = (&mut Xoshiro256PlusPlus::seed_from_u64(seed), shape.size());
    (0..random.random_range(0..size * size)).fold(Grid::empty(shape), |grid, _| {
        let cell = Cell { row: random.random_range(0..size), column: random.random_range(0..size) };
        let number = random.random_range(1..=size as u8);
        if candidates(&grid, cell).contains(&number) || random.random_bool(0.02) {
            grid.with(cell, number)
        } else {
            grid
        }
    })
}

fn check_clash(puzzle: &Grid, cells: &[Cell]) {
    let put = |grid: Grid, &cell: &Cell| grid.with(cell, puzzle.get(cell).unwrap());
    let clues = cells.iter().fold(Grid::empty(puzzle.shape()), put);
    assert!(solutions(&clues, 1).is_empty());
    assert!(cells.iter().all(|&cell| !solutions(&clues.with(cell, 0), 1).is_empty()));
}

/// Checks that the reason holds with pencil and paper.
fn check_reason(puzzle: &Grid, hint: &Hint) {
    let marks = |cell: Cell, steps: usize| {
        let mut marks = puzzle.get(cell).map_or_else(|| candidates(puzzle, cell), |clue| vec![clue]);
        marks.retain(|number| {
            !hint.after[..steps].iter().any(|it| it.cell == cell && it.numbers.contains(number))
        });
        marks
    };
    let others_in =
        |house, cell| puzzle.shape().cells().filter(move |&it| it != cell && is_in(puzzle, house, it));
    for (steps, step) in hint.after.iter().enumerate().filter(|_| !matches!(hint.reason, Reason::Trial(_))) {
        let others: Vec<u32> = others_in(step.house, step.cell)
            .map(|cell| marks(cell, steps).iter().map(|it| 1 << it).sum())
            .collect();
        let is_needed = |number: &u8| {
            (1..1u32 << others.len()).any(|cells| {
                let needed =
                    (0..others.len()).filter(|at| cells >> at & 1 == 1).fold(0, |all, at| all | others[at]);
                needed.count_ones() == cells.count_ones() && needed >> number & 1 == 1
            })
        };
        assert!(step.numbers.iter().all(is_needed), "{puzzle:?} {step:?}");
    }
    let mut left = marks(hint.cell, hint.after.len());
    assert!(puzzle.get(hint.cell).is_none() && left.contains(&hint.number));
    left.retain(|&number| number != hint.number);
    match &hint.reason {
        Reason::OnlyNumber => assert!(left.is_empty()),
        Reason::Trial(others) => assert_eq!(&left, others),
        &Reason::OnlyPlace(house) => {
            assert!(
                others_in(house, hint.cell).all(|cell| !marks(cell, hint.after.len()).contains(&hint.number))
            );
        }
    }
}

fn check(sudoku: &Sudoku, puzzle: &Grid) {
    let all = solutions(puzzle, LIMIT + 1);
    let is_solution = |grid: &Grid| {
        puzzle.clues().all(|(cell, clue)| grid.get(cell) == Some(clue))
            && solutions(grid, 1) == [grid.clone()]
    };
    for limit in [1, 2, all.len().clamp(1, LIMIT), LIMIT] {
        let count = sudoku.count(puzzle, limit as u64).unwrap();
        assert_eq!((count.count as usize, count.exact), (all.len().min(limit), all.len() <= limit));
        assert_eq!(count.solutions.len(), all.len().min(limit).min(2));
        assert!(
            count.solutions.iter().all(is_solution) && count.solutions.windows(2).all(|two| two[0] != two[1])
        );
    }
    match sudoku.uniqueness(puzzle).unwrap() {
        Verdict::None => assert!(all.is_empty()),
        Verdict::One(only) => assert_eq!(all, [only]),
        Verdict::Several(a, b) => assert!(a != b && is_solution(&a) && is_solution(&b)),
    }
    match sudoku.clash(puzzle).unwrap() {
        Some(cells) => check_clash(puzzle, &cells),
        None => assert!(!all.is_empty()),
    }
    let is_forced =
        |cell: Cell| all.first().is_some_and(|first| all.iter().all(|it| it.get(cell) == first.get(cell)));
    match sudoku.hint(puzzle).unwrap() {
        Some(hint) => {
            assert!(is_forced(hint.cell) && all[0].get(hint.cell) == Some(hint.number));
            check_reason(puzzle, &hint);
        }
        None if all.len() > LIMIT => {}
        None => assert!(!puzzle.shape().cells().any(|cell| puzzle.get(cell).is_none() && is_forced(cell))),
    }
}

#[test]
fn random_puzzles() {
    proptest!(config(500), |(shape in "2x2|2x3|3x2|1x4|1x5|1x2", seed: u64)| {
        let shape = shape.parse().unwrap();
        check(&Sudoku::new(shape).unwrap(), &random_puzzle(shape, seed));
    });
}

#[test]
fn hints_lead_to_the_solution() {
    let generator = Sudoku::new(BoxShape::NINE).unwrap();
    let generated = (0..12).map(|seed| generator.generate(seed).unwrap().to_string());
    let (mut eliminations, mut trials) = (0, 0);
    for puzzle in generated.chain([NINE.into(), HARD.into()]) {
        let (sudoku, mut grid) = rules_for(&puzzle);
        let expected = solutions(&grid, 2);
        while let Some(hint) = sudoku.hint(&grid).unwrap() {
            check_reason(&grid, &hint);
            eliminations += hint.after.len();
            trials += usize::from(matches!(hint.reason, Reason::Trial(_)));
            grid = grid.with(hint.cell, hint.number);
        }
        assert_eq!(expected, [grid]);
    }
    assert!(eliminations > 0 && trials > 0);
}

#[test]
fn new_puzzles_have_one_solution_and_no_clue_to_spare() {
    for (shape, seeds) in [("2x2", 20), ("1x5", 5), ("2x3", 10), ("2x4", 2), ("3x3", 2)] {
        let sudoku = Sudoku::new(shape.parse().unwrap()).unwrap();
        let puzzles: Vec<_> = (0..seeds).map(|seed| sudoku.generate(seed).unwrap()).collect();
        for puzzle in &puzzles {
            assert_eq!(solutions(puzzle, 2).len(), 1);
            assert!(puzzle.clues().all(|(cell, _)| solutions(&puzzle.with(cell, 0), 2).len() == 2));
        }
        assert_ne!(puzzles[0], puzzles[1]);
        assert_eq!(sudoku.with_settings(|solver| solver.threads(2).seed(9)).generate(1).unwrap(), puzzles[1]);
    }
}

/// Brute force is too slow at this size, so the solver checks the puzzle.
#[test]
fn a_generated_16x16_puzzle_is_unique_minimal_and_repeatable() {
    let sudoku = Sudoku::new("4x4".parse().unwrap()).unwrap();
    let count_solutions = |puzzle: &Grid| sudoku.given(puzzle).unwrap().count_up_to(2).unwrap();
    let puzzle = sudoku.generate(0).unwrap();
    assert_eq!(count_solutions(&puzzle), 1);
    assert!(puzzle.clues().all(|(cell, _)| count_solutions(&puzzle.with(cell, 0)) == 2));
    assert_eq!(sudoku.with_settings(|solver| solver.threads(2).seed(9)).generate(0).unwrap(), puzzle);
}
