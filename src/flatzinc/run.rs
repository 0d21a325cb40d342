//! Loads a file and answers it, under the time limit and the termination signals.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, mem, process, thread};

use arcwise::{Cancel, Error, Optimum, SearchMethod, Solution, Solver, Sum};

use crate::instance::{Objective, Output, SourceError};
use crate::options::Options;
use crate::output::{COMPLETE, StatisticsBlock, UNKNOWN, UNSATISFIABLE, format_solution, print_text};
use crate::read::{normalize_text, read_instance};
use crate::translate::{Printed, Translation, translate_instance};

/// Stops the run from another thread. Loading cannot be cancelled, so until it ends the process exits.
#[derive(Clone, Default)]
struct Interrupter {
    cancel: Cancel,
    is_searching: Arc<Mutex<bool>>,
}

impl Interrupter {
    fn start(time_limit: u64) -> Result<Self, String> {
        let interrupter = Self::default();
        let (on_signal, on_timeout) = (interrupter.clone(), interrupter.clone());
        ctrlc::set_handler(move || on_signal.interrupt()).map_err(|error| error.to_string())?;
        if time_limit > 0 {
            thread::spawn(move || {
                thread::sleep(Duration::from_millis(time_limit));
                on_timeout.interrupt();
            });
        }
        Ok(interrupter)
    }

    fn interrupt(&self) {
        let is_searching = self.is_searching.lock().unwrap_or_else(PoisonError::into_inner);
        if !*is_searching {
            print_text(UNKNOWN);
            process::exit(0);
        }
        self.cancel.cancel();
    }
}

/// The error has the line number.
pub fn load_text(text: &str) -> Result<Translation, String> {
    let text = normalize_text(text.strip_prefix('\u{feff}').unwrap_or(text));
    read_instance(&text).and_then(|instance| translate_instance(&instance)).map_err(
        |SourceError { offset, message }| {
            let bytes = &text.as_bytes()[..offset];
            let [line_feeds, returns] =
                [b'\n', b'\r'].map(|end| bytes.iter().filter(|&&byte| byte == end).count());
            format!("line {}: {message}", line_feeds.max(returns) + 1)
        },
    )
}

pub fn solve_file(path: &Path, options: &Options) -> Result<(), String> {
    let (start, interrupter) = (Instant::now(), Interrupter::start(options.time_limit)?);
    let text =
        if path == Path::new("-") { io::read_to_string(io::stdin()) } else { fs::read_to_string(path) };
    let translation = (text.map_err(|error| error.to_string()).and_then(|text| load_text(&text)))
        .map_err(|message| format!("{}: {message}", path.display()))?;
    for name in &translation.search.ignored {
        eprintln!("fzn-arcwise: warning: ignoring the annotation `{name}`");
    }
    let solver = configure_solver(&translation, options)
        .map_err(|it| it.to_string())?
        .cancel_with(&interrupter.cancel);
    *interrupter.is_searching.lock().unwrap_or_else(PoisonError::into_inner) = true;
    let load_seconds = start.elapsed().as_secs_f64();
    if options.verbose {
        eprintln!("% loaded in {load_seconds:.3} s");
    }
    let mut run = Run {
        outputs: &translation.outputs,
        options,
        cancel: &interrupter.cancel,
        solution_count: 0,
        objective_value: None,
    };
    let (outcome, statistics) = solver.measure(|solver| match &translation.objective {
        Some(objective) => run.optimize(solver, objective),
        None => run.satisfy(solver),
    });
    let (is_complete, bound) = match outcome {
        Ok(is_complete) => (is_complete, run.objective_value),
        Err(Error::Stopped(stopped)) => (false, stopped.bound()),
        Err(error) => return Err(error.to_string()),
    };
    print_text(match (is_complete, run.solution_count) {
        (true, 0) => UNSATISFIABLE,
        (true, _) => COMPLETE,
        (false, 0) => UNKNOWN,
        (false, _) => "",
    });
    if options.statistics {
        let mut block = StatisticsBlock::default();
        block.add("initTime", load_seconds);
        block.add("solveTime", statistics.elapsed.as_secs_f64());
        block.add("nSolutions", run.solution_count);
        block.add("nodes", statistics.nodes);
        block.add("failures", statistics.failures);
        block.add("restarts", statistics.restarts);
        block.add("propagations", statistics.propagations);
        run.objective_value.into_iter().for_each(|value| block.add("objective", value));
        bound.into_iter().for_each(|bound| block.add("objectiveBound", bound));
        block.print();
    }
    // The process is about to exit, and freeing a large model piece by piece would only delay that.
    mem::forget((translation, solver));
    Ok(())
}

pub fn configure_solver(translation: &Translation, options: &Options) -> arcwise::Result<Solver> {
    let Translation { model, search, decision_vars, .. } = translation;
    let mut solver = (model.solver()?.branch_by_phases(search.phases.iter().cloned()))
        .branch_on(decision_vars)
        .prefer(search.hints.iter().copied())
        .threads(options.thread_count);
    if options.free_search || search.is_free || search.phases.is_empty() {
        solver = solver.free_search();
    }
    solver = match options.force_learning.as_deref() {
        Some("stressed") => solver.stress_learning(None, false),
        Some(_) => solver.search_by(SearchMethod::ClauseLearning),
        None => solver,
    };
    if options.verbose {
        solver = solver.on_progress(|it| {
            eprintln!("% {}; best {:?}, bound {:?}", it.statistics, it.best_value, it.bound)
        });
    }
    Ok(options.random_seed.into_iter().fold(solver, |solver, seed| solver.seed(seed as u64)))
}

struct Run<'a> {
    outputs: &'a [Output<Printed>],
    options: &'a Options,
    cancel: &'a Cancel,
    solution_count: u64,
    objective_value: Option<i64>,
}

/// Each query returns whether it explored the whole search space.
impl Run<'_> {
    fn print_solution(&mut self, solution: &Solution) {
        print_text(&format_solution(self.outputs, solution));
        self.solution_count += 1;
    }

    fn print_optimum(&mut self, optimum: &Optimum) {
        self.print_solution(optimum.solution());
        self.objective_value = Some(optimum.value());
    }

    fn satisfy(&mut self, solver: &Solver) -> arcwise::Result<bool> {
        let limit = self.options.get_solution_limit(false);
        if limit == 1 {
            return Ok(solver.solve()?.inspect(|solution| self.print_solution(solution)).is_none());
        }
        let printed: Vec<_> =
            self.outputs.iter().flat_map(|output| &output.items).filter_map(|it| it.var).collect();
        for solution in solver.project(&printed).solutions() {
            self.print_solution(&solution?);
            if self.solution_count == limit {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn optimize(&mut self, solver: &Solver, objective: &Objective<Sum>) -> arcwise::Result<bool> {
        let (limit, mut best) = (self.options.get_solution_limit(true), None);
        let observe = |optimum: &Optimum| {
            if self.options.prints_intermediate() && self.solution_count < limit {
                self.print_optimum(optimum);
            } else {
                best = Some(optimum.clone());
            }
            if self.solution_count == limit {
                self.cancel.cancel();
            }
        };
        let outcome = if objective.is_maximised {
            solver.maximize_with(&objective.value, observe)
        } else {
            solver.minimize_with(&objective.value, observe)
        };
        // A better solution that arrives past the limit is not printed, so the last printed one is not optimal.
        let is_truncated = best.is_some() && self.solution_count == limit;
        best.iter().filter(|_| !is_truncated).for_each(|optimum| self.print_optimum(optimum));
        outcome.map(|_| !is_truncated)
    }
}
