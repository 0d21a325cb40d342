//! Schedules a project to the minute, and draws it as a Gantt chart.
//!
//! `cargo run --release --example gantt -- --workers 5`

mod terminal;

use std::process::ExitCode;

use arcwise::constraints::{Interval, cumulative, max, no_overlap};
use arcwise::{Model, Var};
use clap::Parser;
use terminal::{Fallible, Terminal};

/// Finds the shortest schedule for building a concert stage. It exits with 1 if there is none.
#[derive(Parser)]
#[command(name = "gantt")]
struct Options {
    /// How many people can work at once
    #[arg(long, default_value_t = 6)]
    workers: u16,
}

struct Task {
    name: &'static str,
    minutes: i64,
    worker_count: i64,
    needs_crane: bool,
    /// Indices of the tasks that must have ended.
    predecessors: &'static [usize],
}

const fn define_task(
    name: &'static str,
    minutes: i64,
    worker_count: i64,
    predecessors: &'static [usize],
) -> Task {
    Task { name, minutes, worker_count, needs_crane: false, predecessors }
}

const TASKS: [Task; 11] = [
    Task { needs_crane: true, ..define_task("unload", 75, 3, &[]) },
    define_task("fences", 190, 2, &[]),
    define_task("platform", 140, 4, &[0]),
    Task { needs_crane: true, ..define_task("generator", 55, 2, &[0]) },
    Task { needs_crane: true, ..define_task("roof", 165, 3, &[2]) },
    Task { needs_crane: true, ..define_task("speakers", 80, 2, &[2]) },
    define_task("cables", 125, 1, &[3]),
    define_task("lights", 110, 2, &[4, 6]),
    define_task("seats", 205, 3, &[1]),
    define_task("sound check", 45, 1, &[5, 6]),
    define_task("inspection", 35, 1, &[7, 8, 9]),
];
const MINUTES_PER_YEAR: i64 = 365 * 24 * 60;
const CHART_WIDTH: i64 = 50;

/// The model, each task's start, and the end of the project.
fn build_model(worker_count: i64) -> (Model, Vec<Var<i64>>, Var<i64>) {
    let mut model = Model::new();
    let starts = model.int_vars(TASKS.len(), 0..=MINUTES_PER_YEAR);
    let intervals =
        Vec::from_iter(starts.iter().zip(&TASKS).map(|(start, task)| Interval::new(start, task.minutes)));
    for (task, start) in TASKS.iter().zip(&starts) {
        for &predecessor in task.predecessors {
            let name = format!("{} comes before {}", TASKS[predecessor].name, task.name);
            model.add(intervals[predecessor].end().at_most(start)).named(name);
        }
    }
    let tasks = || intervals.iter().zip(&TASKS);
    model
        .add(no_overlap(tasks().filter(|(_, task)| task.needs_crane).map(|(interval, _)| interval)))
        .named("one crane");
    let demands = tasks().map(|(interval, task)| (interval, task.worker_count));
    model.add(cumulative(demands, worker_count)).named(format!("at most {worker_count} workers at once"));
    let makespan = model.derive_var(max(intervals.iter().map(Interval::end)));
    (model, starts, makespan)
}

fn format_time(minutes: i64) -> String {
    format!("{:2}:{:02}", minutes / 60, minutes % 60)
}

fn count_busy_workers(starts: &[i64], time: i64) -> i64 {
    let running =
        TASKS.iter().zip(starts).filter(|&(task, &start)| (start..start + task.minutes).contains(&time));
    running.map(|(task, _)| task.worker_count).sum()
}

/// Each column shows the minute in its middle.
fn draw_chart(starts: &[i64], makespan: i64) -> String {
    let times = || (0..CHART_WIDTH).map(|column| (2 * column + 1) * makespan / (2 * CHART_WIDTH));
    let mut rows = Vec::from_iter(TASKS.iter().zip(starts));
    rows.sort_by_key(|&(_, start)| start);
    let mut chart = String::new();
    for (task, &start) in rows {
        let (end, fill) = (start + task.minutes, if task.needs_crane { '▒' } else { '█' });
        let bar: String = times().map(|time| if (start..end).contains(&time) { fill } else { '·' }).collect();
        chart += &format!("{:12} {} {} {bar}\n", task.name, format_time(start), format_time(end));
    }
    let to_digit = |count: i64| char::from_digit(count as u32, 10).unwrap_or('+');
    let loads: String = times().map(|time| to_digit(count_busy_workers(starts, time))).collect();
    chart + &format!("{:24} {loads}\n", "busy workers")
}

fn main() -> ExitCode {
    let options = Options::parse();
    terminal::run(|terminal| print_schedule(terminal, options.workers.into()))
}

fn print_schedule(terminal: &Terminal, worker_count: i64) -> Fallible {
    let (model, starts, makespan) = build_model(worker_count);
    let solver = terminal.watch(&model.solver()?);
    let Some(best) = solver.minimize(makespan)? else {
        if let Some(conflict) = solver.conflict()? {
            terminal.print(format_args!("There is no schedule, because of:\n{conflict}\n"))?;
        }
        return Ok(ExitCode::FAILURE);
    };
    terminal.print(draw_chart(&best.solution().values(&starts), best.value()))?;
    terminal
        .print(format_args!("The shortest schedule takes {} minutes. ▒ uses the crane.\n", best.value()))?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNSCHEDULED: i64 = -MINUTES_PER_YEAR;

    /// Whether a task can start at this time, beside those that are scheduled.
    fn fits(starts: &[i64], index: usize, start: i64, worker_count: i64) -> bool {
        let (task, end) = (&TASKS[index], |other: usize| starts[other] + TASKS[other].minutes);
        let mut overlapping =
            (0..TASKS.len()).filter(|&it| starts[it] < start + task.minutes && start < end(it));
        let has_room = |time: i64| count_busy_workers(starts, time) + task.worker_count <= worker_count;
        task.predecessors.iter().all(|&it| starts[it] != UNSCHEDULED && end(it) <= start)
            && has_room(start)
            && overlapping
                .all(|it| has_room(starts[it].max(start)) && !(task.needs_crane && TASKS[it].needs_crane))
    }

    /// Tries every order in which the tasks can start, each as early as it fits.
    fn find_min_makespan(starts: &mut [i64], last_start: i64, worker_count: i64) -> Option<i64> {
        let ends =
            Vec::from_iter(TASKS.iter().zip(&*starts).map(|(task, start)| (start + task.minutes).max(0)));
        let open = Vec::from_iter((0..TASKS.len()).filter(|&it| starts[it] == UNSCHEDULED));
        if open.is_empty() {
            return ends.into_iter().max();
        }
        let makespans = open.into_iter().filter_map(|index| {
            let earliest = ends.iter().copied().filter(|&it| fits(starts, index, it, worker_count)).min();
            starts[index] = earliest.filter(|&start| start >= last_start)?;
            let makespan = find_min_makespan(starts, starts[index], worker_count);
            starts[index] = UNSCHEDULED;
            makespan
        });
        makespans.min()
    }

    #[test]
    fn no_order_of_the_tasks_is_shorter() -> arcwise::Result<()> {
        for worker_count in [3, 4, 6, 9] {
            let (model, starts, makespan) = build_model(worker_count);
            let best = model.solver()?.minimize(makespan)?;
            let expected = find_min_makespan(&mut [UNSCHEDULED; TASKS.len()], 0, worker_count);
            assert_eq!(best.as_ref().map(|best| best.value()), expected);
            for (best, index) in best.iter().flat_map(|best| (0..TASKS.len()).map(move |index| (best, index)))
            {
                let mut others = best.solution().values(&starts);
                let start = std::mem::replace(&mut others[index], UNSCHEDULED);
                assert!(fits(&others, index, start, worker_count));
            }
        }
        Ok(())
    }
}
