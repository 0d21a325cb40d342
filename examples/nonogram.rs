//! A nonogram: each clue lists the runs of filled cells in a row or column.
//!
//! `cargo run --release --example nonogram -- "1 1, 3, 1" "2, 2, 2"`

mod terminal;

use std::process::ExitCode;

use arcwise::constraints::regular_fn;
use arcwise::{Constraint, Model, Solution, Uniqueness, Var};
use clap::Parser;

/// Solves a nonogram, and says whether the picture is the only one. It exits with 1 if there is none.
#[derive(Parser)]
#[command(name = "nonogram")]
struct Puzzle {
    /// The runs in each row from the top, with commas between rows; 0 is an empty row
    #[arg(value_parser = clues, requires = "columns", default_value = ROWS)]
    rows: Clues,
    /// The same for each column from the left
    #[arg(value_parser = clues, default_value = COLUMNS)]
    columns: Clues,
}

const ROWS: &str = "4, 6, 2 4, 8, 5 1, 3 2, 8, 9, 8, 1 1";
const COLUMNS: &str = "1, 3 2, 5 4, 2 6, 9, 10, 4 3, 2 3, 4, 4";

type Clues = Vec<Vec<usize>>;

fn clues(text: &str) -> Result<Clues, String> {
    let run = |word: &str| word.parse().map_err(|_| format!("{word:?} is not the length of a run"));
    text.split(',')
        .map(|clue| clue.split_whitespace().map(run).filter(|run| run != &Ok(0)).collect())
        .collect()
}

/// An automaton whose state is the runs still to finish, and how much of the first is filled.
fn runs(line: &[Var<bool>], clue: &[usize]) -> impl Constraint {
    regular_fn(
        line,
        (clue, 0),
        |&(rest, length), &filled| match filled {
            true => (length < *rest.first()?).then_some((rest, length + 1)),
            false if length == 0 => Some((rest, 0)),
            false => (length == rest[0]).then_some((&rest[1..], 0)),
        },
        |&(rest, length)| rest.is_empty() || rest == [length],
    )
}

impl Puzzle {
    fn model(&self) -> (Model, Vec<Vec<Var<bool>>>) {
        let mut model = Model::new();
        let grid: Vec<_> = self.rows.iter().map(|_| model.vars(self.columns.len(), [false, true])).collect();
        for (row, clue) in grid.iter().zip(&self.rows) {
            model.add(runs(row, clue));
        }
        for (at, clue) in self.columns.iter().enumerate() {
            model.add(runs(&grid.iter().map(|row| row[at]).collect::<Vec<_>>(), clue));
        }
        (model, grid)
    }
}

fn draw(grid: &[Vec<Var<bool>>], solution: &Solution) -> String {
    let cell = |&cell| if solution[cell] { "██" } else { " ·" };
    grid.iter().flat_map(|row| row.iter().map(cell).chain(["\n"])).collect()
}

fn main() -> ExitCode {
    terminal::run(|terminal| {
        let (model, grid) = Puzzle::parse().model();
        terminal.print(match terminal.watch(&model.solver()?).uniqueness()? {
            Uniqueness::One(only) => draw(&grid, &only),
            Uniqueness::Several(a, b) => format!("Ambiguous:\n{}or\n{}", draw(&grid, &a), draw(&grid, &b)),
            Uniqueness::None => {
                terminal.note("No picture fits these clues.");
                return Ok(ExitCode::FAILURE);
            }
        })?;
        Ok(ExitCode::SUCCESS)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pictures(arguments: &[&str]) -> Vec<String> {
        let (model, grid) = Puzzle::parse_from([&["nonogram"], arguments].concat()).model();
        let plain =
            |solution| draw(&grid, &solution).replace("██", "#").replace(" ·", ".").replace('\n', " ");
        model.solver().unwrap().solutions().map(|solution| plain(solution.unwrap())).collect()
    }

    #[test]
    fn the_built_in_clues_give_the_picture_that_they_were_taken_from() {
        let duck = "..####.... .######... .##.####.. ########.. ..#####..# \
                    ...###..## ..######## .######### .########. ..#..#.... ";
        assert_eq!(pictures(&[]), [duck]);
    }

    #[test]
    fn other_clues() {
        assert_eq!(pictures(&["1 1, 0, 3", "1 1, 1, 1 1"]), ["#.# ... ### "]);
        // One cell in each row and column is a permutation.
        assert_eq!(pictures(&["1,1,1,1", "1,1,1,1"]).len(), 24);
        assert_eq!(pictures(&["3", "1, 1"]).len(), 0);
        assert_eq!(clues("1, 2x").unwrap_err(), "\"2x\" is not the length of a run");
    }
}
