//! The answers, as text or JSON.

use std::fmt::{Display, Write};
use std::process::ExitCode;

use arcwise::Error;
use arcwise::models::clock::{Clock, Diagnosis, Drawing, FaceValue, Health, Mismatch, Reading, Rule};
use serde_json::{Value, json};

use crate::terminal::{Fallible, Terminal, counted, listed};

const NOTHING_FITS: u8 = 1;
const MOST_DRAWN: usize = 12;
const MOST_LISTED: usize = 24;

pub struct Report<'a> {
    pub terminal: &'a Terminal,
    pub target: Option<FaceValue>,
    pub json: bool,
    pub stages: bool,
}

impl Report<'_> {
    pub fn print(&self, clock: &Clock, readings: &[Reading]) -> Fallible {
        let mut found = Vec::new();
        let diagnosis = match clock.diagnose_reporting(readings, |start| found.push(start)) {
            Err(Error::Stopped(_)) => return self.print_interrupted(found),
            diagnosis => diagnosis?,
        };
        match (&diagnosis, self.json) {
            (Some(diagnosis), true) => self.terminal.print(format_args!("{}\n", self.object(diagnosis)))?,
            (Some(diagnosis), false) => {
                self.terminal.print(drawing(clock, readings, diagnosis))?;
                self.print_stages(clock, readings)?;
                self.terminal.print(self.findings(diagnosis)?)?;
            }
            (None, true) => {
                // Ctrl-C costs only the explanation.
                let why = clock.mismatch(readings).ok().flatten();
                self.terminal.print(format_args!("{}\n", mismatch_object(why)))?;
            }
            (None, false) => {
                self.print_stages(clock, readings)?;
                self.terminal.print("Nothing fits these readings.\n")?;
                if let Some(mismatch) = clock.mismatch(readings)? {
                    self.terminal.print(explanation(clock, readings, &mismatch)?)?;
                }
            }
        }
        Ok(if diagnosis.is_some() { ExitCode::SUCCESS } else { NOTHING_FITS.into() })
    }

    fn print_interrupted(&self, mut found: Vec<FaceValue>) -> Fallible {
        found.sort();
        let text = match (self.json, found.len()) {
            (true, _) => json!({ "interrupted": true, "starts_so_far": strings(found) }).to_string(),
            (false, 0) => "Interrupted before any start was found.".into(),
            (false, _) => format!("Interrupted. Starts found so far: {}", listed(found, "and", MOST_LISTED)),
        };
        self.terminal.print(text + "\n")?;
        Ok(ExitCode::FAILURE)
    }

    fn print_stages(&self, clock: &Clock, readings: &[Reading]) -> Fallible<()> {
        let rules = [
            (Rule::Basic, "A lit segment is part of the digit:"),
            (Rule::Strong, "Also, a segment that was ever lit works, so its darkness counts:"),
        ];
        for (rule, title) in rules.into_iter().filter(|_| self.stages) {
            let stages = clock.stages(&readings[readings.len().saturating_sub(MOST_DRAWN)..], rule)?;
            let mut text = format!("{title}\n");
            for (name, digits) in [
                ("unary", stages.unary),
                ("forward pass", stages.forward),
                ("backward pass", stages.backward),
            ] {
                let cell = |digits: &Vec<u32>| format!("{:11}", strings(digits).concat());
                let cells: String = digits.iter().map(cell).collect();
                writeln!(text, "{}", format!("  {name:15}{cells}").trim_end())?;
            }
            self.terminal.print(text + "\n")?;
        }
        Ok(())
    }

    fn findings(&self, diagnosis: &Diagnosis) -> Fallible<String> {
        let mut text = String::new();
        writeln!(text, "start     {}", listed(diagnosis.starts(), "or", MOST_LISTED))?;
        writeln!(text, "now       {}", listed(diagnosis.present(), "or", MOST_LISTED))?;
        writeln!(text, "segments  {}", strings(diagnosis.health()).join(":"))?;
        for (health, name) in
            [(Health::Dead, "dead"), (Health::StuckOn, "stuck on"), (Health::Unknown, "unknown")]
        {
            if let Some(segments) = segments(diagnosis, health) {
                writeln!(text, "  {name}: {segments}")?;
            }
        }
        writeln!(text, "next      {}", diagnosis.next_reading())?;
        match diagnosis.presses_until_certain() {
            Some(0) => writeln!(text, "certain   now")?,
            Some(presses) => {
                writeln!(text, "certain   within {}", counted(presses, "more press", "more presses"))?
            }
            None => writeln!(text, "certain   never, at worst: two values can look alike for ever")?,
        }
        if let Some(target) = self.target {
            let way = |(now, presses): (FaceValue, Option<u32>)| match presses {
                Some(presses) => format!("{} from {now}", counted(presses, "press", "presses")),
                None => format!("never from {now}"),
            };
            let ways = diagnosis.presses_to(target).into_iter().map(way);
            writeln!(text, "target    {target}: {}", listed(ways, "or", MOST_LISTED))?;
        }
        Ok(text)
    }

    fn object(&self, diagnosis: &Diagnosis) -> Value {
        let mut object = json!({
            "starts": strings(diagnosis.starts()),
            "present": strings(diagnosis.present()),
            "segments": strings(diagnosis.health()),
            "next": strings(diagnosis.next_reading().digits()),
            "presses_until_certain": diagnosis.presses_until_certain(),
        });
        if let Some(target) = self.target {
            object["presses_to_target"] = diagnosis.presses_to(target).into_iter().map(|way| way.1).collect();
        }
        object
    }
}

fn strings(items: impl IntoIterator<Item: Display>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// The latest readings, each over its value if that is certain, and then the next.
fn drawing(clock: &Clock, readings: &[Reading], diagnosis: &Diagnosis) -> String {
    let first = readings.len().saturating_sub(MOST_DRAWN);
    let is_certain = diagnosis.starts().len() == 1;
    let mut drawing = Drawing::new(clock.face()).marking(diagnosis.health());
    for (at, &reading) in readings.iter().enumerate().skip(first) {
        let caption =
            if is_certain { diagnosis.values_at(at)[0].to_string() } else { format!("#{}", at + 1) };
        drawing = drawing.panel(reading, caption);
    }
    let title = if first > 0 {
        format!("The last {MOST_DRAWN} of {} readings:\n", readings.len())
    } else {
        String::new()
    };
    format!(
        "{title}{:#}(x dead, # stuck on, ? not known)\n\n",
        drawing.panel(diagnosis.next_reading(), "next")
    )
}

/// Such as `ab of digit 1 and g of digit 4`.
fn segments(diagnosis: &Diagnosis, health: Health) -> Option<String> {
    let digits = diagnosis.health();
    let letters =
        digits.iter().map(|digit| digit.letters(health)).zip(1..).filter(|(letters, _)| !letters.is_empty());
    let place =
        |(letters, digit)| if digits.len() == 1 { letters } else { format!("{letters} of digit {digit}") };
    Some(listed(letters.map(place), "and", MOST_LISTED)).filter(|text| !text.is_empty())
}

fn explanation(clock: &Clock, readings: &[Reading], mismatch: &Mismatch) -> Fallible<String> {
    let numbers = listed(mismatch.readings.iter().map(|at| at + 1), "and", usize::MAX);
    let mut text = match mismatch.readings.len() {
        1 => format!("No value looks like reading {numbers}.\n"),
        _ => format!("Readings {numbers} disagree.\n"),
    };
    let panel = |drawing: Drawing, &at: &usize| drawing.panel(readings[at], format!("#{}", at + 1));
    write!(text, "{:#}", mismatch.readings.iter().fold(Drawing::new(clock.face()), panel))?;
    if let Some(diagnosis) = &mismatch.if_stuck {
        let which = segments(diagnosis, Health::StuckOn).map_or(String::new(), |which| format!(" ({which})"));
        writeln!(text, "A stuck-on segment{which} would explain them: try --faults stuck.")?;
    }
    if !mismatch.other_steps.is_empty() {
        let options = mismatch.other_steps.iter().map(|step| format!("--step={step}"));
        writeln!(text, "Another step would explain them: try {}.", listed(options, "or", MOST_LISTED))?;
    }
    Ok(text)
}

fn mismatch_object(mismatch: Option<Mismatch>) -> Value {
    let mut object = json!({ "starts": [], "present": [], "segments": [], "next": [] });
    if let Some(mismatch) = mismatch {
        object["disagreeing"] = mismatch.readings.iter().map(|at| at + 1).collect();
        object["fits_if_stuck"] = mismatch.if_stuck.is_some().into();
        object["other_steps"] = mismatch.other_steps.into();
    }
    object
}
