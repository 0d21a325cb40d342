//! Generates puzzles with the Slitherlink example.

#[expect(dead_code, reason = "the example reads and draws puzzles too")]
#[path = "../../../examples/slitherlink/puzzle.rs"]
mod puzzle;
#[expect(dead_code, reason = "the example solves puzzles too")]
#[path = "../../../examples/slitherlink/rules.rs"]
mod rules;

use crate::measure;

const SEED_COUNT: u64 = 21;

pub fn time_generation(side: usize) -> Result<(), Box<dyn std::error::Error>> {
    let (grid, mut times) = (puzzle::build_grid(side, side)?, Vec::new());
    for seed in 0..SEED_COUNT {
        let (outcome, seconds) = measure(|| rules::Rules::new(grid)?.generate(seed));
        times.push(outcome.map(|_| seconds)?);
    }
    times.sort_by(f64::total_cmp);
    println!(
        "{SEED_COUNT} seeds: median {:.3} s, maximum {:.3} s",
        times[times.len() / 2],
        times[times.len() - 1]
    );
    Ok(())
}
