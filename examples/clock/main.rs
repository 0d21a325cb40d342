//! What was a faulty seven-segment display really showing? See `docs/clock.md`.
//!
//! `cargo run --release --example clock -- --help`

mod report;
#[path = "../terminal/mod.rs"]
mod terminal;

use std::ffi::OsString;
use std::io::BufRead;
use std::path::PathBuf;
use std::process::ExitCode;

use arcwise::models::clock::{Clock, Face, Faults, Order, Reading, Shapes, read_readings};
use clap::Parser;
use report::Report;
use terminal::{Fallible, Input, Terminal};

/// Works out what a faulty seven-segment display was really showing, from readings one press apart.
///
/// With no arguments it shows a worked example. It exits with 1 if nothing fits, and with 2 on bad input.
#[derive(Parser)]
#[command(name = "clock")]
struct Options {
    /// Each digit from the left, separated by `:`, commas or spaces: 7 bits (`?` for a segment that could not be
    /// seen), the lit letters (`cf`, or `-` for none), or a hex byte (`0x24`)
    #[arg(value_name = "READING")]
    readings: Vec<String>,
    /// digit, counter:N, 24h, 12h, 24h:s or 12h:s
    #[arg(long, default_value = "digit")]
    face: Face,
    /// What one press adds; negative to count down
    #[arg(long, default_value_t = 1, allow_negative_numbers = true, value_name = "K")]
    step: i64,
    /// dead, stuck (segments may be dead or stuck on), or none
    #[arg(long, default_value = "dead")]
    faults: Faults,
    /// any (6, 7, 9 and a leading zero are drawn in one of the usual ways), common, or ten hex bytes with commas
    #[arg(long, default_value = "any")]
    shapes: Shapes,
    /// The clock is known to leave a zero in the tens of the hour blank, whatever --shapes says
    #[arg(long)]
    blank_leading_zero: bool,
    /// The order of the segments in a bit string
    #[arg(long, default_value = "abcdefg")]
    order: Order,
    /// Read one reading a line, or three-line pictures; `-` is standard input
    #[arg(long, value_name = "PATH", conflicts_with = "readings")]
    file: Option<PathBuf>,
    /// Also say how many presses it takes to reach this value, such as 7, 06:30 or midnight
    #[arg(long, value_name = "VALUE")]
    target: Option<String>,
    /// Also show the stages of propagation for the last digit
    #[arg(long, conflicts_with = "json")]
    stages: bool,
    /// Press, type what you see, and watch the candidates shrink
    #[arg(long, short)]
    interactive: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

const WORKED_EXAMPLE: &str =
    "clock --stages --shapes 3f,06,5b,4f,66,6d,7d,07,7f,67 --order afbgecd 0100010 0100010 0000010 0100010";

fn main() -> ExitCode {
    terminal::run(|terminal| {
        if std::env::args_os().len() > 1 {
            return Options::parse_from(std::env::args_os().map(shield_dash)).run(terminal);
        }
        terminal
            .print(format_args!("A digit with dead segments counts up. This is\n  {WORKED_EXAMPLE}\n\n"))?;
        Options::parse_from(WORKED_EXAMPLE.split(' ')).run(terminal)
    })
}

/// A reading whose first digit is dark, such as `-:bc`, would pass for an option. An en dash means the same.
fn shield_dash(argument: OsString) -> OsString {
    match argument.to_str().and_then(|text| text.strip_prefix('-')) {
        Some(rest) if rest.starts_with([':', ',', ';', ' ']) => format!("–{rest}").into(),
        _ => argument,
    }
}

impl Options {
    fn run(&self, terminal: &Terminal) -> Fallible {
        let clock = Clock::new(self.face).step(self.step).faults(self.faults).shapes(self.get_shapes()?);
        let target = self.target.as_ref().map(|text| self.face.value(text)).transpose()?;
        let report = Report { terminal, target, json: self.json, stages: self.stages };
        let readings = self.read()?;
        if self.interactive {
            return self.converse(&report, &clock.with_settings(|solver| solver.threads(0)), readings);
        }
        if readings.is_empty() {
            return Err("give some readings, --file or --interactive; see --help".into());
        }
        let watcher = terminal.clone();
        report.print(&clock.with_settings(move |solver| watcher.watch(solver)), &readings)
    }

    fn get_shapes(&self) -> Fallible<Shapes> {
        if !self.blank_leading_zero {
            Ok(self.shapes.clone())
        } else if Face::counter(self.face.digits()) == Ok(self.face) {
            Err(format!("--blank-leading-zero applies to the hour, and the face `{}` has none", self.face)
                .into())
        } else {
            Ok(self.shapes.clone().with_blank_leading_zero())
        }
    }

    fn read(&self) -> Fallible<Vec<Reading>> {
        if let Some(path) = &self.file {
            let Input { text, name, .. } = Input::open(path)?;
            return Ok(
                read_readings(text, self.face, self.order).map_err(|error| format!("{name}: {error}"))?
            );
        }
        let parse = |(text, number): (&String, usize)| {
            Reading::parse(text, self.face, self.order)
                .map_err(|error| format!("reading {number}: {error}").into())
        };
        self.readings.iter().zip(1..).map(parse).collect()
    }

    /// The status is that of the last answer.
    fn converse(&self, report: &Report, clock: &Clock, mut readings: Vec<Reading>) -> Fallible {
        let terminal = report.terminal;
        let answer = |readings: &[Reading]| match readings {
            [] => Ok(ExitCode::SUCCESS),
            _ => report.print(clock, readings),
        };
        terminal
            .note("Type what you see: bits, lit letters or hex, or ? if you missed it. Also: undo, quit.");
        let mut status = answer(&readings)?;
        let mut lines = std::io::stdin().lock().split(b'\n');
        loop {
            let press = if readings.is_empty() { "Type" } else { "Press the button, then type" };
            terminal.note(format_args!("\n{press} reading {}:", readings.len() + 1));
            let Some(line) = lines.next().transpose()? else { return Ok(status) };
            match String::from_utf8_lossy(&line).trim().to_lowercase().as_str() {
                "" => continue,
                "quit" | "q" | "exit" => return Ok(status),
                "undo" | "u" => _ = readings.pop(),
                text => match Reading::parse(text, self.face, self.order) {
                    Ok(reading) => readings.push(reading),
                    Err(error) => {
                        terminal.note(error);
                        continue;
                    }
                },
            }
            status = answer(&readings)?;
        }
    }
}
