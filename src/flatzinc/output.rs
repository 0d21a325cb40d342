//! Standard output, in the format that MiniZinc reads.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::process;

use arcwise::Solution;

use crate::instance::Output;
use crate::translate::Printed;

pub const COMPLETE: &str = "==========\n";
pub const UNSATISFIABLE: &str = "=====UNSATISFIABLE=====\n";
pub const UNKNOWN: &str = "=====UNKNOWN=====\n";

/// Writes and flushes. If that fails, nothing more can be reported, so the process exits.
pub fn print_text(text: &str) {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => {}
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(0),
        Err(error) => {
            eprintln!("fzn-arcwise: cannot write to standard output: {error}");
            process::exit(1);
        }
    }
}

pub fn format_solution(outputs: &[Output<Printed>], solution: &Solution) -> String {
    let mut text = String::new();
    for Output { name, is_boolean, dimensions, items } in outputs {
        text.extend([name, " = "]);
        if let Some(dimensions) = dimensions {
            _ = write!(text, "array{}d(", dimensions.len());
            dimensions.iter().for_each(|(first, last)| _ = write!(text, "{first}..{last}, "));
            text.push('[');
        }
        for (index, value) in items.iter().map(|item| item.evaluate(solution)).enumerate() {
            text += if index > 0 { ", " } else { "" };
            _ = if *is_boolean { write!(text, "{}", value == 1) } else { write!(text, "{value}") };
        }
        text += if dimensions.is_some() { "]);\n" } else { ";\n" };
    }
    text + "----------\n"
}

#[derive(Default)]
pub struct StatisticsBlock(String);

impl StatisticsBlock {
    pub fn add(&mut self, name: &str, value: impl Display) {
        _ = writeln!(self.0, "%%%mzn-stat: {name}={value}");
    }

    pub fn print(self) {
        print_text(&(self.0 + "%%%mzn-stat-end\n"));
    }
}
