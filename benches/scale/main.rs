//! How time and memory grow with the model, and how promptly a time limit is kept: `cargo bench --bench scale`.
//!
//! Every question is put to every family of models at two sizes. Each measurement has a process of its own,
//! with 2 GiB of heap and 2 MiB of stack. Names of families and of questions, after `--`, select just those.
//! The exit status is 1 if a measurement fails or overruns its time limit by more than [`MAX_OVERRUN`].

mod families;
mod numeric;
mod puzzles;

use std::alloc::System;
use std::error::Error;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use arcwise::constraints::sum;
use arcwise::{Mistake, Model, SearchMethod, Solver, Var};
use cap::Cap;
use families::{FAMILIES, Family};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, 2 << 30);

const STACK_BYTES: usize = 2 << 20;
/// Many of these questions are too hard to answer at all, and then what counts is that they stop.
const TIMEOUT: Duration = Duration::from_secs(1);
/// Twice what the manual promises, which leaves room for a busy machine.
const MAX_OVERRUN: Duration = Duration::from_millis(100);
/// The limits that are tried, as shares of the time that a question takes.
const LIMITS: [f64; 4] = [0.0, 0.03, 0.1, 0.3];
/// A question that is quicker than this cannot be late by much.
const QUICK: Duration = Duration::from_millis(10);
/// Long enough for what a stopped question has left to be freed, so that it does not hold up the next.
const FREEING: Duration = Duration::from_millis(120);

/// The givens that a question is asked with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Givens {
    None,
    FirstOfSolution,
    Solution,
    SolutionWithOneWrong,
}

/// How long a question took, and its error if it had one.
type Timed = (Duration, Option<arcwise::Error>);
type Ask = fn(&Solver, &[Var<i64>]) -> Timed;

fn timed<T>(question: impl FnOnce() -> arcwise::Result<T>) -> Timed {
    let (start, answer) = (Instant::now(), black_box(question()));
    (start.elapsed(), answer.err())
}

const QUESTIONS: &[(&str, Givens, Ask)] = &[
    ("propagate", Givens::None, |solver, _| timed(|| solver.propagate())),
    ("solve", Givens::None, |solver, _| timed(|| solver.solve())),
    ("solutions", Givens::None, |solver, _| {
        timed(|| solver.solutions().take(10).try_for_each(|it| it.map(drop)))
    }),
    ("minimize", Givens::None, |solver, xs| {
        let objective = sum(xs);
        timed(|| solver.minimize(objective))
    }),
    ("solve_by_backtracking", Givens::None, |solver, _| {
        timed(|| solver.search_by(SearchMethod::Backtracking).solve())
    }),
    ("solve_by_learning", Givens::None, |solver, _| {
        timed(|| solver.search_by(SearchMethod::ClauseLearning).solve())
    }),
    ("minimize_by_learning", Givens::None, |solver, xs| {
        let objective = sum(xs);
        timed(|| solver.search_by(SearchMethod::ClauseLearning).minimize(objective))
    }),
    ("minimize_on_two_threads", Givens::None, |solver, xs| {
        let objective = sum(xs);
        timed(|| solver.threads(2).minimize(objective))
    }),
    ("random_solutions", Givens::None, |solver, _| {
        timed(|| solver.random_solutions().take(1).try_for_each(|it| it.map(drop)))
    }),
    ("count", Givens::None, |solver, _| timed(|| solver.count())),
    ("count_in_32_mib", Givens::None, |solver, _| timed(|| solver.memory_budget(32 << 20).count())),
    ("marginals", Givens::None, |solver, _| timed(|| solver.marginals())),
    ("samples", Givens::None, |solver, _| {
        timed(|| solver.samples().take(10).try_for_each(|it| it.map(drop)))
    }),
    ("possible_values", Givens::None, |solver, _| timed(|| solver.possible_values())),
    ("stepper", Givens::FirstOfSolution, |solver, _| timed(|| solver.stepper())),
    ("trace", Givens::FirstOfSolution, |solver, _| match solver.stepper() {
        Ok(mut stepper) => timed(|| stepper.trace()),
        Err(error) => (Duration::ZERO, Some(error)),
    }),
    ("uniqueness", Givens::Solution, |solver, _| timed(|| solver.uniqueness())),
    ("droppable_givens", Givens::Solution, |solver, _| timed(|| solver.droppable_givens())),
    ("conflict", Givens::SolutionWithOneWrong, |solver, _| timed(|| solver.conflict())),
];

/// Stating the model and compiling it, which is measured like a question.
const COMPILE: &str = "compile";
/// Marks a cell of the table.
const FAILED: &str = "FAILED";
const ONE_MEASUREMENT: &str = "--measure";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let [ONE_MEASUREMENT, family, size, question] = arguments[..] {
        let family = FAMILIES.iter().find(|it| it.name == family).ok_or("no such family")?;
        let (size, question) = (size.parse()?, question.to_owned());
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let cells = thread.spawn(move || measure(family, size, &question))?.join().or(Err("it panicked"))?;
        print!("{}", cells?);
        return Ok(());
    }
    let families: Vec<_> = FAMILIES.iter().map(|family| family.name).collect();
    let questions: Vec<_> = [COMPILE].into_iter().chain(QUESTIONS.iter().map(|it| it.0)).collect();
    if let Some(unknown) = arguments.iter().find(|name| !families.contains(name) && !questions.contains(name))
    {
        return Err(format!("{unknown} is not one of {families:?} or {questions:?}").into());
    }
    let is_chosen =
        |name: &str, all: &[&str]| arguments.contains(&name) || !all.iter().any(|it| arguments.contains(it));
    println!("| family | usual size | question | ms | MiB | ms late | ms at 10x | MiB | ms late |");
    println!("|---|--:|---|--:|--:|--:|--:|--:|--:|");
    let mut failure_count = 0;
    for Family { name, usual_size, .. } in FAMILIES.iter().filter(|it| is_chosen(it.name, &families)) {
        for question in questions.iter().filter(|it| is_chosen(it, &questions)) {
            let [usual, large] = [1, 10].map(|times| measure_apart(name, times * usual_size, question));
            let row = format!("| {name} | {usual_size} | {question} | {} | {} |", usual?, large?);
            failure_count += row.matches(FAILED).count();
            println!("{row}");
        }
    }
    if failure_count == 0 { Ok(()) } else { Err(format!("{failure_count} measurements failed").into()) }
}

fn measure_apart(family: &str, size: usize, question: &str) -> std::io::Result<String> {
    let arguments = [ONE_MEASUREMENT, family, &size.to_string(), question];
    let output = Command::new(std::env::current_exe()?).args(arguments).output()?;
    Ok(if output.status.success() {
        String::from_utf8_lossy(&output.stdout).into_owned()
    } else {
        format!("{FAILED}: {} | |", String::from_utf8_lossy(&output.stderr).trim().replace('\n', " "))
    })
}

/// The time taken, the most memory used, and the most by which a time limit was overrun, as cells of a table.
fn measure(family: &Family, size: usize, question: &str) -> arcwise::Result<String> {
    let (start, mut model) = (Instant::now(), Model::new());
    let xs = (family.build)(&mut model, size);
    let solver = model.solver()?;
    let Some(&(_, givens, ask)) = QUESTIONS.iter().find(|it| it.0 == question) else {
        return Ok(format!("{} | {} |", milliseconds(start.elapsed()), peak_mebibytes()));
    };
    let givens = choose_givens(solver, &xs, givens);
    // Each run gets a new solver, since a solver keeps what its first question has built.
    let run = |limit: Duration| match ask(
        &model.solver()?.time_limit(limit).given_all(givens.iter().copied()),
        &xs,
    ) {
        (time, None) => Ok((time, "")),
        (time, Some(arcwise::Error::Stopped(_))) => Ok((time, "stopped at ")),
        (time, Some(arcwise::Error::Mistake { mistake: Mistake::TooManyValues(_), .. })) => {
            Ok((time, "refused at "))
        }
        (time, Some(error)) if error.to_string().contains("Raise `memory_budget`") => {
            Ok((time, "refused at "))
        }
        (_, Some(error)) => Err(error),
    };
    let (time, ending) = run(TIMEOUT)?;
    let mut late = time.saturating_sub(TIMEOUT);
    for limit in LIMITS.map(|share| time.min(TIMEOUT).mul_f64(share)).into_iter().filter(|_| time > QUICK) {
        std::thread::sleep(FREEING);
        late = late.max(run(limit)?.0.saturating_sub(limit));
    }
    let verdict = if late > MAX_OVERRUN { FAILED } else { "" };
    Ok(format!("{ending}{} | {} | {} {verdict}", milliseconds(time), peak_mebibytes(), milliseconds(late)))
}

fn choose_givens(solver: Solver, xs: &[Var<i64>], givens: Givens) -> Vec<(Var<i64>, i64)> {
    let solution = (givens != Givens::None).then(|| solver.time_limit(TIMEOUT).solve());
    let Some(Ok(Some(solution))) = solution else { return Vec::new() };
    let mut pairs: Vec<_> = xs.iter().map(|&x| (x, solution[x])).collect();
    if givens == Givens::FirstOfSolution {
        pairs.truncate(1);
    } else if givens == Givens::SolutionWithOneWrong {
        let highest = pairs.iter_mut().skip(xs.len() / 2).max_by_key(|(_, value)| *value);
        highest.into_iter().for_each(|(_, value)| *value = i64::from(*value == 0));
    }
    pairs
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1}", time.as_secs_f64() * 1e3)
}

fn peak_mebibytes() -> usize {
    HEAP.max_allocated() >> 20
}
