//! Many puzzles on every core, answered in order and in bounded memory.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use arcwise::models::sudoku::{ReadOptions, Sudoku, read_puzzles};
use rayon::prelude::*;

use crate::report::{Layout, Report};
use crate::terminal::{Fallible, Input, Terminal};

const LARGEST_BATCH: usize = 2048;
/// How often to print, move the bar and look for Ctrl-C.
const BEAT: Duration = Duration::from_millis(50);

pub fn answer_all(
    terminal: &Terminal,
    input: Input,
    options: ReadOptions,
    mut report: Report,
) -> Fallible<()> {
    let Input { text, bytes, name } = input;
    let mut puzzles = read_puzzles(text, options);
    // A lone puzzle is drawn, and each of many gets a line.
    let first: Vec<_> = puzzles.by_ref().take(if report.layout == Layout::Drawn { 2 } else { 0 }).collect();
    if first.len() > 1 {
        report.layout = Layout::Line;
    }

    let (sender, queue) = mpsc::sync_channel(LARGEST_BATCH);
    let read = Arc::new(AtomicUsize::new(0));
    let counter = read.clone();
    // A thread of its own, so that a slow pipe holds up neither the answers so far nor Ctrl-C.
    std::thread::spawn(move || {
        let mut counted = first.into_iter().chain(puzzles).inspect(|_| _ = counter.fetch_add(1, Relaxed));
        counted.try_for_each(|puzzle| sender.send(puzzle))
    });

    let rules = Mutex::new(HashMap::new());
    let rules_for = |shape| -> Fallible<Arc<Sudoku>> {
        let mut rules = rules.lock().map_err(|error| error.to_string())?;
        Ok(match rules.entry(shape) {
            Entry::Occupied(known) => Arc::clone(known.get()),
            Entry::Vacant(slot) => {
                let sudoku =
                    Sudoku::new(shape)?.with_settings(|solver| solver.cancel_with(terminal.ctrl_c()));
                Arc::clone(slot.insert(Arc::new(sudoku)))
            }
        })
    };
    let share_read = || bytes.length().map_or(0.0, |length| bytes.position() as f64 / length.max(1) as f64);
    in_batches(
        terminal,
        |most| receive(terminal, &queue, most),
        |puzzle, is_alone| {
            let puzzle = puzzle.as_ref().map_err(|error| format!("{name}: {error}"))?;
            let sudoku = rules_for(puzzle.grid.shape())?;
            match is_alone {
                true => report.answer(&sudoku.with_settings(|solver| terminal.watch(solver)), puzzle),
                false => report.answer(&sudoku, puzzle),
            }
        },
        |done| share_read() * done as f64 / read.load(Relaxed) as f64,
    )
}

/// Waits for one item, and adds those that are ready. There are none at the end, or after Ctrl-C.
fn receive<T>(terminal: &Terminal, queue: &Receiver<T>, most: usize) -> Vec<T> {
    loop {
        match queue.recv_timeout(BEAT) {
            Ok(first) => return [first].into_iter().chain(queue.try_iter()).take(most).collect(),
            Err(RecvTimeoutError::Timeout) if !terminal.is_interrupted() => {}
            Err(_) => return Vec::new(),
        }
    }
}

/// Prints the answers to jobs in their order, up to the first error. Batches grow or shrink to take a beat each.
///
/// `answer` is told whether its job is alone in its batch, and so has the cores and the bar to itself.
pub fn in_batches<J: Sync>(
    terminal: &Terminal,
    mut next_batch: impl FnMut(usize) -> Vec<J>,
    answer: impl Fn(&J, bool) -> Fallible<String> + Sync,
    fraction_done: impl Fn(usize) -> f64,
) -> Fallible<()> {
    let (mut size, mut done) = (1, 0);
    while !terminal.is_interrupted() {
        let (batch, started) = (next_batch(size), Instant::now());
        let answers: Vec<_> = match &batch[..] {
            [] => return Ok(()),
            [only] => vec![answer(only, true)],
            many => many.par_iter().map(|job| answer(job, false)).collect(),
        };
        let mut text = String::new();
        let ending = answers.into_iter().try_for_each(|answer| answer.map(|answer| text += &answer));
        terminal.print(text)?;
        ending?;
        done += batch.len();
        terminal.progress(fraction_done(done), format_args!("{done} puzzles"));
        size = if started.elapsed() < BEAT { 2 * size } else { size / 2 };
        size = size.max(4 * rayon::current_num_threads()).min(LARGEST_BATCH);
    }
    Ok(())
}
