//! Killer Sudoku: no digit is given, but those in each cage differ and add up to its total.
//!
//! `cargo run --example killer`

mod terminal;

use std::process::ExitCode;

use arcwise::constraints::{all_different, sum};
use arcwise::{Model, Var};

/// Cells with the same letter are one cage.
const CAGES: &str = "
    a b b b c c d d e
    a f f f g c h d e
    i i j k g l h m m
    n n j k g l o m p
    q q j r r o o s p
    t q u u u v v s p
    t w w x y v z A B
    t C C x y y z A B
    D D C x E E F F B";

/// In the order a to z, then A to F.
const TOTALS: [i64; 32] = [
    14, 7, 17, 14, 16, 12, 21, 7, 14, 12, 13, 12, 11, 5, 10, 10, 19, 12, 17, 14, 16, 17, 8, 15, 9, 6, 9, 17,
    23, 3, 12, 13,
];

/// Every filled grid, a row a line.
fn solutions() -> arcwise::Result<Vec<String>> {
    let mut model = Model::new();
    let cells = model.vars(81, 1..=9u8);
    let cells_where = |test: &dyn Fn(usize) -> bool| -> Vec<Var<u8>> {
        (0..81).filter(|&at| test(at)).map(|at| cells[at]).collect()
    };
    for n in 0..9 {
        model.add(all_different(cells_where(&|at| at / 9 == n)));
        model.add(all_different(cells_where(&|at| at % 9 == n)));
        model.add(all_different(cells_where(&|at| at / 27 * 3 + at % 9 / 3 == n)));
    }
    let letters: Vec<char> = CAGES.chars().filter(|letter| letter.is_alphabetic()).collect();
    for (letter, total) in ('a'..='z').chain('A'..='Z').zip(TOTALS) {
        let cage = cells_where(&|at| letters[at] == letter);
        model.add(all_different(&cage));
        model.add(sum(&cage).equals(total));
    }

    let draw = |solution: arcwise::Solution| {
        let row = |row: &[Var<u8>]| row.iter().map(|&cell| solution[cell].to_string()).collect::<String>();
        cells.chunks(9).map(row).collect::<Vec<_>>().join("\n")
    };
    model.solver()?.solutions().map(|solution| solution.map(draw)).collect()
}

fn main() -> ExitCode {
    terminal::run(|terminal| {
        terminal.print(solutions()?.join("\n\n") + "\n")?;
        Ok(ExitCode::SUCCESS)
    })
}

#[test]
fn the_only_solution_is_the_grid_that_the_cages_were_drawn_on() {
    let grid = "624193857 873265419 951784362 149678235 562931784 387542691 435829176 798416523 216357948";
    assert_eq!(solutions().unwrap(), [grid.replace(' ', "\n")]);
}
