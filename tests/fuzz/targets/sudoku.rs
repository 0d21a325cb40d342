//! The first line is read as a box shape or as symbols, and the rest as a file of puzzles.
#![no_main]

mod common;

use arcwise::models::sudoku::{Puzzle, ReadOptions, read_puzzles};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (setting, file) = common::split_setting(bytes);
    let shape = setting.parse().ok();
    let options = ReadOptions { shape, symbols: setting.parse().ok().filter(|_| shape.is_none()) };
    for puzzle in common::check_reader(file, |file| read_puzzles(file, options.clone()).collect()) {
        let Puzzle { grid, symbols, .. } = puzzle;
        let line = grid.to_line(&symbols);
        let options = ReadOptions { shape: Some(grid.shape()), symbols: Some(symbols) };
        let again: Vec<_> = read_puzzles(line.as_bytes(), options).map(|it| it.map(|it| it.grid)).collect();
        assert_eq!(again, [Ok(grid)], "{line}");
    }
});
