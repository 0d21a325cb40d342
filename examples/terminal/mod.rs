//! What the examples share: every core, a progress bar, Ctrl-C, colour, input files and exit statuses.
//!
//! ```text
//! mod terminal;
//!
//! fn main() -> ExitCode {
//!     terminal::run(|terminal| {
//!         let count = terminal.watch(&model().solver()?).count()?;
//!         terminal.print(format_args!("{count} solutions\n"))?;
//!         Ok(ExitCode::SUCCESS)
//!     })
//! }
//! ```

// Each example uses a part of this.
#![allow(dead_code)]

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Once};
use std::time::Duration;

use arcwise::{Cancel, Solver};
use encoding_rs_io::DecodeReaderBytes;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub type Fallible<T = ExitCode> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const BAD_INPUT: u8 = 2;
const INTERRUPTED: u8 = 130;
/// A run shorter than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
const BAR_STEPS: u64 = 1000;

/// Runs an example. An error is printed and exits with 2, Ctrl-C with 130, and a closed pipe quietly with 0.
///
/// The error of a question that Ctrl-C stopped says what had been found so far.
pub fn run(example: impl FnOnce(&Terminal) -> Fallible) -> ExitCode {
    let style = ProgressStyle::with_template("{elapsed:>4} {bar:30} {percent:>3}% {wide_msg}");
    let bar = ProgressBar::with_draw_target(Some(BAR_STEPS), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid"));
    let terminal = Terminal { bar, cancel: Cancel::new(), shown: Arc::new(Once::new()) };
    let outcome = example(&terminal);
    terminal.bar.finish_and_clear();
    let status = outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        terminal.note(format_args!("{}{error}", if terminal.is_interrupted() { "" } else { "error: " }));
        BAD_INPUT.into()
    });
    if terminal.is_interrupted() { INTERRUPTED.into() } else { status }
}

/// Made by [`run`]. Clones share one bar.
#[derive(Clone)]
pub struct Terminal {
    bar: ProgressBar,
    shown: Arc<Once>,
    cancel: Cancel,
}

impl Terminal {
    /// The solver on every core, with a bar for long questions, and stopped by Ctrl-C.
    pub fn watch(&self, solver: &Solver) -> Solver {
        let terminal = self.clone();
        solver.threads(0).cancel_with(self.ctrl_c()).on_progress(move |progress| {
            terminal.progress(progress.fraction, format_args!("{} nodes", progress.statistics.nodes));
        })
    }

    /// The handle that Ctrl-C cancels from now on. A second Ctrl-C ends the program at once.
    pub fn ctrl_c(&self) -> &Cancel {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            let cancel = self.cancel.clone();
            // Where there can be no handler, Ctrl-C still ends the program.
            _ = ctrlc::set_handler(move || match cancel.is_cancelled() {
                true => std::process::exit(INTERRUPTED.into()),
                false => cancel.cancel(),
            });
        });
        &self.cancel
    }

    pub fn is_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Moves the bar, which shows only if standard error is a terminal.
    pub fn progress(&self, fraction: f64, message: impl Display) {
        if self.bar.elapsed() > PATIENCE {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
            self.bar.set_position((fraction * BAR_STEPS as f64) as u64);
            self.bar.set_message(message.to_string());
        }
    }

    /// Writes to standard output, adding no line end. Colours are dropped in a pipe and under `NO_COLOR`.
    pub fn print(&self, text: impl Display) -> io::Result<()> {
        let (text, mut out) = (text.to_string(), anstream::stdout());
        self.bar.suspend(|| out.write_all(text.as_bytes()).and_then(|()| out.flush()))
    }

    /// Writes a line to standard error.
    pub fn note(&self, text: impl Display) {
        _ = self.bar.suspend(|| writeln!(io::stderr(), "{text}"));
    }
}

/// A text file, or standard input, as UTF-8.
pub struct Input {
    pub text: BufReader<Box<dyn Read + Send>>,
    /// How many of its bytes have been read, and how many there are if that is known.
    pub bytes: ProgressBar,
    /// For messages.
    pub name: String,
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Fallible<Self> {
        let bytes = ProgressBar::hidden();
        let (source, name): (Box<dyn Read + Send>, _) = if path == Path::new("-") {
            (Box::new(io::stdin()), "standard input".into())
        } else {
            let name = path.to_string_lossy().replace(char::is_control, "?");
            let file = File::open(path).map_err(|error| format!("cannot open {name}: {error}"))?;
            bytes.set_length(file.metadata()?.len());
            (Box::new(file), name)
        };
        Ok(Self {
            text: BufReader::new(Box::new(DecodeReaderBytes::new(bytes.wrap_read(source)))),
            bytes,
            name,
        })
    }

    /// Text from the command line.
    pub fn typed(name: &str, text: String) -> Self {
        let text = BufReader::new(Box::new(io::Cursor::new(text)) as _);
        Self { text, bytes: ProgressBar::hidden(), name: name.into() }
    }
}

/// `1 press`, `2 presses`.
pub fn counted(count: impl Display, one: &str, many: &str) -> String {
    let count = count.to_string();
    format!("{count} {}", if count == "1" { one } else { many })
}

/// `a, b or c`, with `last` before the last one. Past `most` of them it says only how many more there are.
pub fn listed(items: impl IntoIterator<Item: Display>, last: &str, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match shown.split_last() {
        Some((end, rest @ [_, ..])) => format!("{} {last} {end}", rest.join(", ")),
        _ => shown.concat(),
    }
}
