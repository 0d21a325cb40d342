//! Counts, solves, explains and makes Sudoku puzzles. See `docs/sudoku.md`.
//!
//! `cargo run --release --example sudoku -- --help`

mod report;
mod stream;
#[path = "../terminal/mod.rs"]
mod terminal;

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arcwise::models::sudoku::{
    BoxShape, Cnf, Grid, Puzzle, ReadOptions, Rules, Sudoku, Symbols, read_puzzles,
};
use clap::Parser;
use report::{Layout, Report};
use terminal::{Fallible, Input, Terminal};

/// Counts, solves, explains and makes Sudoku puzzles, from 4x4 to 25x25.
///
/// With no arguments it shows three small examples. It exits with 2 on bad input.
#[derive(Parser)]
#[command(name = "sudoku")]
struct Options {
    /// The cells row by row, with `.`, `0`, `_`, `*` or `-` for a blank
    puzzle: Vec<String>,
    /// Read one or many puzzles: one a line, a row a line, CSV, JSON, Python or C arrays, or OpenSudoku XML; `-` is standard input
    #[arg(long, value_name = "PATH", conflicts_with = "puzzle")]
    file: Option<PathBuf>,
    /// Stop each count here
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,
    /// The height and width of a box [default: as square as can be, and wider than high]
    #[arg(long = "box", value_name = "HxW")]
    shape: Option<BoxShape>,
    /// The symbols in order, such as 0-9A-F [default: those that the puzzle uses]
    #[arg(long, value_name = "TEXT")]
    symbols: Option<Symbols>,
    /// Print one JSON object a line for each puzzle
    #[arg(long)]
    json: bool,
    /// Give the next step and its reason in place of the solution
    #[arg(long)]
    hint: bool,
    /// Make N puzzles, each with one solution and no clue to spare; 9x9, or as --box says up to 16x16
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1")]
    #[arg(conflicts_with_all = ["puzzle", "file", "json", "hint", "dimacs"])]
    generate: Option<usize>,
    /// The seed of the first new puzzle; each of the others has the next [default: random]
    #[arg(long, requires = "generate")]
    seed: Option<u64>,
    /// Print the puzzle, or else the empty 4x4 grid or that of --box, as clauses for a SAT solver
    #[arg(long, conflicts_with_all = ["json", "hint"])]
    dimacs: bool,
    /// Leave out the derived clauses, that a row, column or box holds each number at most once
    #[arg(long, requires = "dimacs")]
    ground_rules: bool,
}

const TOUR: [(&str, &str); 2] =
    [("A puzzle", "1... ..2. .3.. ...4"), ("An ambiguous one", "1... ..2. .3.. ....")];

fn main() -> ExitCode {
    terminal::run(|terminal| match std::env::args_os().len() {
        ..=1 => tour(terminal),
        _ => Options::parse_from(std::env::args_os().map(replace_dash_blanks)).run(terminal),
    })
}

/// Cells that start with a blank, such as `-3--`, would be parsed as an option.
fn replace_dash_blanks(argument: OsString) -> OsString {
    let is_cells =
        |text: &&str| text.starts_with('-') && text.len() > 2 && !text.contains(char::is_lowercase);
    argument.to_str().filter(is_cells).map(|text| text.replace('-', ".").into()).unwrap_or(argument)
}

fn tour(terminal: &Terminal) -> Fallible {
    let grids = Sudoku::new(BoxShape::FOUR)?.given(&Grid::empty(BoxShape::FOUR))?.count()?;
    terminal.print(format_args!("There are {grids} filled 4x4 grids.\n"))?;
    for (title, puzzle) in TOUR {
        terminal.print(format_args!("\n{title}: sudoku \"{puzzle}\"\n"))?;
        Options::parse_from(["sudoku", puzzle]).run(terminal)?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Options {
    fn run(&self, terminal: &Terminal) -> Fallible {
        let layout = if self.json { Layout::Json } else { Layout::Drawn };
        let report = Report { limit: self.limit, hint: self.hint, layout };
        if let Some(count) = self.generate {
            self.generate(terminal, count)?;
        } else if self.dimacs {
            self.export()?;
        } else if let Some(input) = self.input()? {
            stream::answer_all(terminal, input, self.read_options(), report)?;
        } else {
            return Err("give a puzzle, --file, --generate or --dimacs; see --help".into());
        }
        Ok(ExitCode::SUCCESS)
    }

    fn input(&self) -> Fallible<Option<Input>> {
        match (&self.file, &self.puzzle[..]) {
            (Some(path), _) => Input::open(path).map(Some),
            (None, []) => Ok(None),
            (None, [word]) if Path::new(word).is_file() => Err("that is a file; read it with --file".into()),
            (None, words) => Ok(Some(Input::typed("the puzzle", words.join(" ")))),
        }
    }

    fn read_options(&self) -> ReadOptions {
        ReadOptions { shape: self.shape, symbols: self.symbols.clone() }
    }

    fn generate(&self, terminal: &Terminal, count: usize) -> Fallible<()> {
        let shape = self.read_options().shape()?.unwrap_or(BoxShape::NINE);
        let symbols = self.symbols.clone().unwrap_or(Symbols::standard(shape));
        let sudoku = Sudoku::new(shape)?.with_settings(|solver| solver.cancel_with(terminal.ctrl_c()));
        let first = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000);
        let mut seeds = (0..count as u64).map(|offset| first.wrapping_add(offset));
        stream::in_batches(
            terminal,
            |most| seeds.by_ref().take(most).collect(),
            |&seed, _| Ok(format!("{} # seed {seed}\n", sudoku.generate(seed)?.to_line(&symbols))),
            |done| done as f64 / count as f64,
        )
    }

    fn export(&self) -> Fallible<()> {
        let grid = match self.input()? {
            None => Grid::empty(self.read_options().shape()?.unwrap_or(BoxShape::FOUR)),
            Some(Input { text, name, .. }) => {
                let puzzles: Result<Vec<Puzzle>, _> =
                    read_puzzles(text, self.read_options()).take(2).collect();
                match &puzzles.map_err(|error| format!("{name}: {error}"))?[..] {
                    [only] => only.grid.clone(),
                    _ => return Err(format!("{name}: --dimacs takes one puzzle, and there are more").into()),
                }
            }
        };
        let rules = if self.ground_rules { Rules::Ground } else { Rules::WithDerived };
        let mut out = BufWriter::new(std::io::stdout().lock());
        Cnf::new(&grid, rules).write_dimacs(&mut out)?;
        Ok(out.flush()?)
    }
}
