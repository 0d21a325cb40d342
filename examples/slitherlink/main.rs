//! Solves Slitherlink puzzles, checks that they have one solution, and makes new ones.

mod puzzle;
mod rules;
#[path = "../terminal/mod.rs"]
mod terminal;

use std::io::Read;
use std::process::ExitCode;

use arcwise::Uniqueness;
use clap::Parser;
use puzzle::{Puzzle, build_grid};
use rules::Rules;
use terminal::{Fallible, Input, Terminal};

/// Far more than the largest board takes.
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Parser)]
enum Command {
    /// Draws a puzzle's solution. Exits with 1 unless there is exactly one
    Solve {
        /// A puzz.link URL; or a file, or `-`, with a line for each row: 0 to 4 for a clue, `.` for none
        puzzle: String,
    },
    /// Draws a new puzzle, with one solution and no clue to spare, and prints its URL. This is the default
    Generate {
        #[arg(default_value_t = 10)]
        rows: usize,
        /// As many as the rows, unless given
        columns: Option<usize>,
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Draw the loop too
        #[arg(long)]
        solved: bool,
    },
}

fn read_puzzle(source: &str) -> Fallible<Puzzle> {
    if source.contains("://") || source.contains("?slither") {
        return Ok(Puzzle::parse(source)?);
    }
    let (Input { text: reader, name, .. }, mut text) = (Input::open(source.as_ref())?, String::new());
    if reader.take(MAX_FILE_BYTES).read_to_string(&mut text).map_err(|error| format!("{name}: {error}"))?
        as u64
        == MAX_FILE_BYTES
    {
        return Err(format!("{name} is too large: the limit is {MAX_FILE_BYTES} bytes").into());
    }
    Ok(Puzzle::parse(&text).map_err(|error| format!("{name}: {error}"))?)
}

fn solve(terminal: &Terminal, puzzle: &Puzzle) -> Fallible {
    let rules = Rules::new(puzzle.grid)?;
    let (verdict, solutions) = match terminal.watch(&rules.given(puzzle)).uniqueness()? {
        Uniqueness::None => ("No solution.", vec![]),
        Uniqueness::One(only) => ("The solution is unique.", vec![only]),
        Uniqueness::Several(first, second) => {
            ("There are these two solutions, and perhaps more.", vec![first, second])
        }
    };
    let drawings: String = solutions.iter().map(|it| puzzle.draw(&it.values(&rules.is_drawn))).collect();
    terminal.print(format_args!("{drawings}{verdict}\n"))?;
    Ok(u8::from(solutions.len() != 1).into())
}

fn main() -> ExitCode {
    let has_arguments = std::env::args_os().len() > 1;
    let command =
        if has_arguments { Command::parse() } else { Command::parse_from(["slitherlink", "generate"]) };
    terminal::run(|terminal| match command {
        Command::Solve { puzzle } => solve(terminal, &read_puzzle(&puzzle)?),
        Command::Generate { rows, columns, seed, solved } => {
            let mut rules = Rules::new(build_grid(rows, columns.unwrap_or(rows))?)?;
            rules.solver = terminal.watch(&rules.solver);
            let (puzzle, solution) = rules.generate(seed)?;
            let is_drawn = if solved { solution.values(&rules.is_drawn) } else { Vec::new() };
            terminal.print(format_args!("{}{}\n", puzzle.draw(&is_drawn), puzzle.format_url()))?;
            Ok(ExitCode::SUCCESS)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every loop is the outline of some cells, in which no corner has four lines and all the lines are joined.
    fn count_by_brute_force(Puzzle { grid, clues }: &Puzzle) -> usize {
        let (sides, edges) = (Vec::from_iter(grid.sides()), Vec::from_iter(grid.corners().edges()));
        let is_solution = |inside: &u32| {
            let mut is_drawn = vec![false; edges.len()];
            grid.cells()
                .filter(|cell| inside >> cell & 1 == 1)
                .flat_map(|cell| sides[cell])
                .for_each(|edge| is_drawn[edge] ^= true);
            let fits = |cell: usize| {
                clues[cell].is_none_or(|clue| {
                    sides[cell].iter().filter(|&&it| is_drawn[it]).count() == usize::from(clue)
                })
            };
            let mut lines: Vec<_> = edges.iter().zip(&is_drawn).filter(|it| *it.1).map(|it| *it.0).collect();
            let (mut corner, mut visited) = (lines[0].0, Vec::new());
            while let Some(index) = lines
                .iter()
                .position(|it| it.0 == corner || it.1 == corner)
                .filter(|_| !visited.contains(&corner))
            {
                visited.push(corner);
                let (from, to) = lines.swap_remove(index);
                corner = from + to - corner;
            }
            lines.is_empty() && grid.cells().all(fits)
        };
        (1..1 << grid.cell_count()).filter(is_solution).count()
    }

    #[test]
    fn generated_puzzles_have_one_solution_and_no_spare_clue() {
        for (seed, (rows, columns)) in (0..).zip([(1, 1), (1, 6), (2, 2), (3, 3), (3, 4), (4, 3)]) {
            let (mut puzzle, _) =
                Rules::new(build_grid(rows, columns).unwrap()).unwrap().generate(seed).unwrap();
            assert_eq!(count_by_brute_force(&puzzle), 1);
            for cell in puzzle.grid.cells() {
                let clue = puzzle.clues[cell].take();
                assert!(clue.is_none() || count_by_brute_force(&puzzle) > 1);
                puzzle.clues[cell] = clue;
            }
        }
    }

    #[test]
    fn a_generated_puzzle_is_solved_from_its_url() {
        let rules = Rules::new(build_grid(9, 12).unwrap()).unwrap();
        let (puzzle, solution) = rules.generate(1).unwrap();
        let read = read_puzzle(&puzzle.format_url()).unwrap();
        assert_eq!(rules.given(&read).uniqueness().unwrap(), Uniqueness::One(solution));
    }

    #[test]
    fn text_urls_and_drawings_agree() {
        let puzzle = Puzzle::parse("# A comment\r\n3 . .\r\n\r\n. . 0\r\n").unwrap();
        assert_eq!(puzzle.format_url(), "https://puzz.link/p?slither/3/2/dh0");
        assert_eq!(Puzzle::parse("http://pzv.jp/p.html?slither/v:/3/2/8g..0").unwrap(), puzzle);
        assert_eq!(Puzzle::parse("3,,\r\t\t0").unwrap(), puzzle);
        let puzzle = Puzzle::parse("33").unwrap();
        assert_eq!(
            puzzle.draw(&[true, true, true, false, true, true, true]),
            "┌───────┐\n│ 3   3 │\n└───────┘\n\n"
        );
    }

    #[test]
    fn bad_input_is_an_error() {
        for (text, expected) in [
            ("", "0 rows"),
            ("12\n1", "line 2 has 1 cells"),
            ("15", "'5' is not a clue"),
            ("https://puzz.link/p?nurikabe/2/2/j", "expected a URL"),
            ("https://puzz.link/p?slither/99999/2/", "99999 columns"),
            ("https://puzz.link/p?slither/2/2/j1", "more than 4 cells"),
            ("https://puzz.link/p?slither/2/2/f", "'f' is not a cell"),
        ] {
            assert!(Puzzle::parse(text).unwrap_err().contains(expected), "{text}");
        }
    }
}
