//! Times the proof that a 9x9 puzzle has one solution, in arcwise and in the dedicated `sudoku` crate.
//!
//! ```text
//! cargo run --release --manifest-path benches/rival-sudoku/Cargo.toml -- PUZZLES.txt...
//! ```
//!
//! Both run on one thread, from a parsed puzzle to a count of at most two, and must agree on every puzzle.
//! They take turns, and each one's best pass over the file counts.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::io::BufReader;
use std::path::Path;
use std::time::{Duration, Instant};

use arcwise::models::sudoku::{BoxShape, Grid, ReadOptions, Sudoku, read_puzzles};

const FEWEST_PASSES: usize = 5;
const TIME_FOR_A_FILE: Duration = Duration::from_millis(700);

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args_os().len() < 2 {
        return Err("give one or more files of 9x9 puzzles".into());
    }
    let rules = Sudoku::new(BoxShape::NINE)?;
    println!("| file | puzzles | arcwise, µs each | `sudoku`, µs each | ratio |\n|---|--:|--:|--:|--:|");
    for path in std::env::args_os().skip(1) {
        let options = ReadOptions { shape: Some(BoxShape::NINE), symbols: None };
        let puzzles = read_puzzles(BufReader::new(File::open(&path)?), options);
        let grids = puzzles.map(|puzzle| Ok(puzzle?.grid)).collect::<Result<Vec<_>, Box<dyn Error>>>()?;
        let [ours, theirs] = race(&rules, &grids)?.map(|best| 1e6 * best.as_secs_f64() / grids.len() as f64);
        let name = Path::new(&path).file_name().unwrap_or_default().display();
        println!("| {name} | {} | {ours:.2} | {theirs:.2} | {:.2} |", grids.len(), ours / theirs);
    }
    Ok(())
}

fn race(rules: &Sudoku, grids: &[Grid]) -> Result<[Duration; 2], Box<dyn Error>> {
    let convert = |grid: &Grid| sudoku::Sudoku::from_bytes_slice(grid.numbers());
    let rivals = grids.iter().map(convert).collect::<Result<Vec<_>, _>>()?;
    let (mut best, mut passes, began) = ([Duration::MAX; 2], 0, Instant::now());
    while passes < FEWEST_PASSES || began.elapsed() < TIME_FOR_A_FILE {
        let ours = timed(&mut best[0], || {
            grids.iter().map(|grid| rules.given(grid)?.count_up_to(2)).collect::<Result<Vec<_>, _>>()
        })?;
        let theirs: Vec<_> =
            timed(&mut best[1], || rivals.iter().map(|grid| grid.solutions_count_up_to(2) as u64).collect());
        if let Some(at) = ours.iter().zip(&theirs).position(|(ours, theirs)| ours != theirs) {
            return Err(format!("the solvers disagree on {}", grids[at]).into());
        }
        passes += 1;
    }
    Ok(best)
}

fn timed<T>(best: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    *best = start.elapsed().min(*best);
    result
}
