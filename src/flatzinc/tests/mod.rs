mod builtins;
mod loading;

use clap::Parser;

use crate::options::Options;
use crate::output::format_solution;
use crate::run::{configure_solver, load_text};
use crate::translate::Translation;

fn build_solver(translation: &Translation) -> arcwise::Solver {
    configure_solver(translation, &Options::parse_from(["fzn-arcwise", "-"])).unwrap()
}

/// The printed solutions, sorted.
fn list_solutions(text: &str) -> Vec<String> {
    let translation = load_text(text).unwrap_or_else(|message| panic!("{message} in\n{text}"));
    let solutions = build_solver(&translation).solutions();
    let mut printed: Vec<_> =
        solutions.map(|it| format_solution(&translation.outputs, &it.unwrap())).collect();
    printed.sort();
    printed
}
