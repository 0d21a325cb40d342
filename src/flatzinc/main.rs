//! `fzn-arcwise`: a FlatZinc solver for MiniZinc, on the public API of arcwise.
//!
//! The text is [`read`] into an [`instance`], which is [`translate`]d into a model, which is then [`run`].

mod install;
mod instance;
mod options;
mod output;
mod read;
mod run;
mod translate;

#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let options = options::Options::parse();
    let outcome = match (&options.install, &options.file) {
        (Some(directory), _) => install::install_solver(directory.as_deref()),
        (None, file) => run::solve_file(file.as_deref().expect("clap requires a file"), &options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("fzn-arcwise: {message}");
            ExitCode::FAILURE
        }
    }
}
