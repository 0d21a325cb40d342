//! Runs one instance file on another Rust crate and prints "answer seconds", or "unsupported WHAT".
//! The time covers building the model and searching, not reading the file.

#[path = "../../peers/runner/src/instance.rs"]
mod instance;
mod on_csp_solver;
mod on_pumpkin;
mod on_selen;
mod problem;

use std::error::Error;
use std::time::Instant;

use problem::Problem;

const USAGE: &str = "usage: arcwise-rivals FILE pumpkin-solver default|size|first
       arcwise-rivals FILE csp-solver ac3|forward|hybrid size|degree
       arcwise-rivals FILE selen global|pairwise";

enum Refusal {
    /// The crate has no way to say this.
    Unsupported(&'static str),
    UnknownSetting,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let [path, rival @ ..] = &arguments[..] else { usage() };
    let problem = Problem::new(&instance::read(path)?)?;

    let start = Instant::now();
    let answer = match rival {
        ["pumpkin-solver", order] => on_pumpkin::answer(&problem, order),
        ["csp-solver", pruning, order] => on_csp_solver::answer(&problem, pruning, order),
        ["selen", distinct] => on_selen::answer(&problem, distinct),
        _ => Err(Refusal::UnknownSetting),
    };
    match answer {
        Ok(answer) => println!("{answer} {}", start.elapsed().as_secs_f64()),
        Err(Refusal::Unsupported(what)) => println!("unsupported {what}"),
        Err(Refusal::UnknownSetting) => usage(),
    }
    Ok(())
}

fn usage() -> ! {
    eprintln!("{USAGE}");
    std::process::exit(2)
}
