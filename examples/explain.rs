//! An impossible timetable, explained in three lines and then repaired: `cargo run --example explain`.

mod terminal;

use std::process::ExitCode;

use arcwise::constraints::all_different;
use arcwise::{Model, Solver, Var};

const SUBJECTS: [&str; 6] = ["Maths", "Physics", "Lab", "History", "French", "Sport"];

/// The hour at which each subject starts, given when the physics teacher arrives.
fn timetable(arrival: u8) -> arcwise::Result<(Solver, [Var<u8>; 6])> {
    let mut model = Model::new();
    let lessons = SUBJECTS.map(|subject| model.named_var(subject, [9, 10, 11, 13, 14, 15]));
    let [maths, physics, lab, history, french, sport] = lessons;
    model.add(all_different(lessons)).named("the class has one lesson at a time");
    model.binary_fn(maths, physics, |maths, physics| maths < physics).named("Maths comes before Physics");
    model.binary_fn(physics, lab, |physics, lab| physics < lab).named("Physics comes before Lab");
    model
        .unary_fn(physics, |&hour| hour >= arrival)
        .named(format!("the physics teacher arrives at {arrival}"));
    model.unary_fn(lab, |&hour| hour < 12).named("the lab is free only in the morning");
    model.unary_fn(sport, |&hour| hour != 13).named("no Sport straight after lunch");
    model
        .binary_fn(history, french, |a, b| a.abs_diff(*b) > 1)
        .named("History and French are not back to back");
    Ok((model.solver()?, lessons))
}

fn report() -> arcwise::Result<String> {
    let mut lines = Vec::new();
    for arrival in [11, 10] {
        let (solver, lessons) = timetable(arrival)?;
        if let Some(conflict) = solver.conflict()? {
            lines.push("There is no timetable. These cannot all hold:".to_string());
            lines.extend(conflict.names().map(|name| format!("  {name}")));
        } else if let Some(possible) = solver.possible_values()? {
            lines.push(format!("\nIf the physics teacher arrives at {arrival}, the lessons can start at:"));
            for (subject, lesson) in SUBJECTS.iter().zip(lessons) {
                let hours: Vec<_> = possible.values(lesson).map(u8::to_string).collect();
                lines.push(format!("  {subject:<8}{}", hours.join(" or ")));
            }
        }
    }
    Ok(lines.join("\n"))
}

fn main() -> ExitCode {
    terminal::run(|terminal| {
        terminal.print(report()? + "\n")?;
        Ok(ExitCode::SUCCESS)
    })
}

#[test]
fn the_timetable_is_explained_in_three_lines_and_repaired() {
    let expected = "\
There is no timetable. These cannot all hold:
  Physics comes before Lab
  the physics teacher arrives at 11
  the lab is free only in the morning

If the physics teacher arrives at 10, the lessons can start at:
  Maths   9
  Physics 10
  Lab     11
  History 13 or 15
  French  13 or 15
  Sport   14";
    assert_eq!(report().unwrap(), expected);
}
