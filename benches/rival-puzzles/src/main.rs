//! Times arcwise and its rivals on puzzle making, in CPU seconds on one thread. See docs/puzzles.md.

mod pentominoes;
mod slitherlink;
mod subgraphs;
mod tile_maps;

use std::process::ExitCode;

use cpu_time::ProcessTime;

const USAGE: &str =
    "usage: rival-puzzles pentominoes ROWS | tiles SIDE | slitherlink SIDE | subgraphs KIND ROWS COLUMNS";

/// The result of `work`, and its CPU seconds.
fn measure<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let start = ProcessTime::now();
    (work(), start.elapsed().as_secs_f64())
}

fn run(arguments: &[&str]) -> Result<(), Box<dyn std::error::Error>> {
    match *arguments {
        ["pentominoes", row_count] => pentominoes::compare(row_count.parse()?),
        ["tiles", side] => tile_maps::compare(side.parse()?),
        ["slitherlink", side] => slitherlink::time_generation(side.parse()?),
        ["subgraphs", kind, rows, columns] => subgraphs::count(kind, rows.parse()?, columns.parse()?),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    run(&Vec::from_iter(arguments.iter().map(String::as_str))).map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
