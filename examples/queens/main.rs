//! Counts the ways to place N queens: on every core, with a progress bar, or one shard at a time.

#[path = "../terminal/mod.rs"]
mod terminal;

use std::process::ExitCode;

use arcwise::Model;
use arcwise::constraints::all_different;
use clap::Parser;

/// Counts the ways to place N queens on an N by N board. Ctrl-C prints the count so far.
#[derive(Parser)]
struct Arguments {
    #[arg(default_value_t = 12, value_parser = clap::value_parser!(u8).range(..=64))]
    n: u8,
    /// Count only this part, numbered from 0
    #[arg(long, default_value_t = 0, requires = "of")]
    shard: usize,
    /// The number of parts
    #[arg(long, default_value_t = 1, requires = "shard")]
    of: usize,
    /// 0 is every core
    #[arg(long, default_value_t = 0)]
    threads: usize,
}

fn main() -> ExitCode {
    let Arguments { n, shard, of, threads } = Arguments::parse();
    let mut model = Model::new();
    let rows = model.vars(n.into(), 0..usize::from(n));
    model.add(all_different(&rows));
    for right in 0..rows.len() {
        for left in 0..right {
            model.binary_fn(rows[left], rows[right], |a, b| a.abs_diff(*b) != right - left);
        }
    }
    terminal::run(|terminal| {
        let count = terminal.watch(&model.solver()?).threads(threads).shard(shard, of).count()?;
        terminal.print(format_args!("{count}\n"))?;
        Ok(ExitCode::SUCCESS)
    })
}
