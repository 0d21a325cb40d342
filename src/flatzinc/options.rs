//! The command line: the standard flags of a FlatZinc solver.

use std::num::NonZeroU64;
use std::path::PathBuf;

#[derive(clap::Parser)]
#[command(
    name = "fzn-arcwise",
    version,
    about = "Solves a FlatZinc file, or installs itself as a MiniZinc solver"
)]
pub struct Options {
    /// The FlatZinc file, or - for standard input
    #[arg(required_unless_present = "install")]
    pub file: Option<PathBuf>,
    /// Print all solutions; when optimising, each improving one
    #[arg(short, long)]
    pub all_solutions: bool,
    /// Stop after this many solutions; 0 is the same as -a
    #[arg(short = 'n', long = "num-solutions", value_name = "COUNT")]
    solution_limit: Option<u64>,
    /// Print each improving solution when optimising
    #[arg(short, long)]
    intermediate: bool,
    /// Treat search annotations as advice
    #[arg(short, long)]
    pub free_search: bool,
    /// Print statistics
    #[arg(short, long)]
    pub statistics: bool,
    /// Log progress to standard error
    #[arg(short, long)]
    pub verbose: bool,
    /// The number of threads; 0 uses every core
    #[arg(short = 'p', long = "parallel", value_name = "COUNT", default_value_t = 1)]
    pub thread_count: usize,
    /// The seed of the random choices
    #[arg(short, long, value_name = "SEED", allow_negative_numbers = true)]
    pub random_seed: Option<i128>,
    /// The wall time limit, which includes reading the file; 0 is no limit
    #[arg(short, long, value_name = "MILLISECONDS", default_value_t = 0)]
    pub time_limit: u64,
    /// For tests: no backtracking, and if stressed, the shortest restarts and turns.
    #[arg(long, hide = true, value_parser = ["plain", "stressed"])]
    pub force_learning: Option<String>,
    /// Write arcwise.msc and the MiniZinc library to DIRECTORY [default: the user's solver directory]
    #[arg(long, value_name = "DIRECTORY", conflicts_with = "file")]
    pub install: Option<Option<PathBuf>>,
}

impl Options {
    pub fn get_solution_limit(&self, is_optimising: bool) -> u64 {
        let default = if is_optimising || self.all_solutions { 0 } else { 1 };
        NonZeroU64::new(self.solution_limit.unwrap_or(default)).map_or(u64::MAX, NonZeroU64::get)
    }

    pub fn prints_intermediate(&self) -> bool {
        self.intermediate || self.all_solutions || self.solution_limit.is_some()
    }
}
