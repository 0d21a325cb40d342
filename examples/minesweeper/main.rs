//! The exact chance of a mine under each covered cell of a Minesweeper position.
//!
//! `cargo run --release --example minesweeper -- --help`

mod position;
#[path = "../terminal/mod.rs"]
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use arcwise::constraints::sum;
use arcwise::{BigUint, Model, Var};
use clap::Parser;
use clap::builder::styling::{AnsiColor, Style};
use position::{Cell, Position};
use terminal::{Fallible, Input, Terminal, counted};

/// Prints the chance of a mine under each covered cell, counted over every layout that fits the numbers.
///
/// With no arguments it shows an expert game. It exits with 1 if no layout fits, and with 2 on bad input.
#[derive(Parser)]
#[command(name = "minesweeper")]
struct Options {
    /// One row a line: 0 to 8 for an open cell, `.` for a covered one and `F` for a flag; `-` is standard input
    #[arg(requires = "mines")]
    file: Option<PathBuf>,
    /// The mines on the whole board, flagged or not
    #[arg(long, short, requires = "file")]
    mines: Option<u32>,
}

const EXPERT_GAME: (&str, u32) = (include_str!("expert.txt"), 99);

fn main() -> ExitCode {
    terminal::run(|terminal| {
        let Options { file, mines } = Options::parse();
        let (input, mines) = match file.zip(mines) {
            Some((path, mines)) => (Input::open(&path)?, mines),
            None => (Input::typed("the example", EXPERT_GAME.0.into()), EXPERT_GAME.1),
        };
        let position = Position::read(input.text).map_err(|error| format!("{}: {error}", input.name))?;
        report(&position, mines, terminal)
    })
}

/// A variable for each cell, which is 1 where there is a mine.
fn model(position: &Position, total: u32) -> (Model, Vec<Var<u8>>) {
    let mut model = Model::new();
    let mines: Vec<Var<u8>> =
        (position.cells.iter()).map(|cell| model.var(0..=u8::from(!matches!(cell, Cell::Open(_))))).collect();
    for (at, &cell) in position.cells.iter().enumerate() {
        match cell {
            Cell::Covered => {}
            Cell::Flag => {
                _ = model
                    .unary_fn(mines[at], |&mine| mine == 1)
                    .named(format!("the flag at {}", position.name(at)))
            }
            Cell::Open(number) => {
                let around: Vec<_> = position.around(at).map(|place| mines[place]).collect();
                model
                    .add(sum(around).equals(i64::from(number)))
                    .named(format!("the {number} at {}", position.name(at)));
            }
        }
    }
    model
        .add(sum(&mines).equals(i64::from(total)))
        .named(format!("a total of {}", counted(total, "mine", "mines")));
    (model, mines)
}

fn report(position: &Position, total: u32, terminal: &Terminal) -> Fallible {
    let (model, mines) = model(position, total);
    let solver = terminal.watch(&model.solver()?);
    let marginals = solver.marginals()?;
    if marginals.total() == BigUint::ZERO {
        terminal.print("No layout of mines fits.\n")?;
        if let Some(conflict) = solver.conflict()? {
            terminal.print(format_args!("These cannot all be right:\n{conflict}\n"))?;
        }
        return Ok(ExitCode::FAILURE);
    }

    let chance = |at: usize| marginals.probability(mines[at], &1);
    for (row, cells) in position.cells.chunks(position.width).enumerate() {
        let shown = cells.iter().zip(row * position.width..).map(|(&cell, at)| show(cell, chance(at)));
        terminal.print(shown.collect::<String>() + "\n")?;
    }
    terminal.print(format_args!("\n{}.\n", counted(marginals.total(), "layout fits", "layouts fit")))?;
    let covered = (0..mines.len()).filter(|&at| position.cells[at] == Cell::Covered);
    let safe = covered.clone().filter(|&at| chance(at) == 0.0).count();
    match covered.min_by_key(|&at| marginals.count(mines[at], &1)).filter(|&at| chance(at) < 1.0) {
        None => terminal.print("There is nothing left to open.\n")?,
        Some(at) if safe > 0 => {
            terminal.print(format_args!(
                "{}: start at {}.\n",
                counted(safe, "cell is safe", "cells are safe"),
                position.name(at)
            ))?;
        }
        Some(at) => terminal.print(format_args!(
            "No cell is safe. The best is {}, at {:.2}%.\n",
            position.name(at),
            100.0 * chance(at)
        ))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Four characters. Only a cell that is certain shows as 0% or as a mine.
fn show(cell: Cell, chance: f64) -> String {
    let percent = format!("{:.0}%", (100.0 * chance).clamp(1.0, 99.0));
    let (text, style) = match cell {
        Cell::Open(0) => ("· ".into(), Style::new().dimmed()),
        Cell::Open(number) => (format!("{number} "), Style::new().bold()),
        Cell::Flag => ("F ".into(), AnsiColor::Red.on_default().bold()),
        Cell::Covered if chance == 0.0 => ("ok ".into(), AnsiColor::Black.on(AnsiColor::Green)),
        Cell::Covered if chance == 1.0 => ("* ".into(), AnsiColor::White.on(AnsiColor::Red)),
        Cell::Covered if chance < 0.15 => (percent, AnsiColor::Green.on_default()),
        Cell::Covered if chance < 0.4 => (percent, AnsiColor::Yellow.on_default()),
        Cell::Covered => (percent, AnsiColor::Red.on_default()),
    };
    format!("{style}{text:>4}{style:#}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chances_are_those_of_every_layout_tried_in_turn() {
        let position = Position::read("1...\n.2F.\n....\n..1.".as_bytes()).unwrap();
        let fits = |layout: &u32| {
            position.cells.iter().enumerate().all(|(at, &cell)| {
                let is_near =
                    |other: &usize| (other / 4).abs_diff(at / 4) < 2 && (other % 4).abs_diff(at % 4) < 2;
                let near = (0..16).filter(is_near).filter(|other| layout >> other & 1 == 1).count();
                match (cell, layout >> at & 1 == 1) {
                    (Cell::Open(number), mined) => !mined && near == usize::from(number),
                    (cell, mined) => mined || cell == Cell::Covered,
                }
            })
        };
        let layouts: Vec<u32> =
            (0..1 << 16).filter(|layout: &u32| layout.count_ones() == 4).filter(fits).collect();
        let (model, mines) = model(&position, 4);
        let marginals = model.solver().unwrap().marginals().unwrap();
        assert!(layouts.len() > 1);
        for (at, &mine) in mines.iter().enumerate() {
            assert_eq!(
                marginals.count(mine, &1),
                layouts.iter().filter(|&layout| layout >> at & 1 == 1).count().into()
            );
        }
    }
}
