//! A timetable: rules that must hold, and wishes that each have a price if they are not met.
//!
//! `cargo run --example timetable`

mod terminal;

use std::process::ExitCode;

use arcwise::constraints::{all_different, occurrences};
use arcwise::{Model, Sum, Var};
use terminal::{Fallible, Terminal};

const DAYS: [&str; 3] = ["Mon", "Tue", "Wed"];
const HOURS: [u8; 3] = [9, 11, 14];
/// The subject, its teacher, and how many lessons it has.
const COURSES: [(&str, &str, usize); 4] =
    [("maths", "Ada", 3), ("physics", "Ada", 2), ("history", "Ben", 2), ("art", "Cy", 1)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Slot {
    day: usize,
    hour: u8,
}

struct Lesson {
    subject: &'static str,
    teacher: &'static str,
    slot: Var<Slot>,
}

fn slots() -> impl Iterator<Item = Slot> {
    (0..DAYS.len()).flat_map(|day| HOURS.map(|hour| Slot { day, hour }))
}

/// The model, its lessons, and the price of the wishes that are not met.
fn timetable() -> (Model, Vec<Lesson>, Sum) {
    let mut model = Model::new();
    let mut lessons = Vec::new();
    for (subject, teacher, count) in COURSES {
        let course = model.vars(count, slots());
        for pair in course.windows(2) {
            model.binary_fn(pair[0], pair[1], |a, b| a.day < b.day).named(format!("{subject} once a day"));
        }
        lessons.extend(course.into_iter().map(|slot| Lesson { subject, teacher, slot }));
    }
    let slots_of = |who: &str| -> Vec<_> {
        lessons.iter().filter(|it| [it.subject, it.teacher, "all"].contains(&who)).map(|it| it.slot).collect()
    };
    model.add(all_different(slots_of("all"))).named("one lesson at a time");
    for slot in slots_of("Ben") {
        model.unary_fn(slot, |slot| slot.day != 1).named("Ben is away on Tuesday");
    }

    let mut price = Sum::default();
    // Maths is best early: each hour after nine costs 1.
    for slot in slots_of("maths") {
        price += model.map(slot, |slot| slot.hour - 9);
    }
    // Ada would rather not teach after lunch: 4 each time.
    for slot in slots_of("Ada") {
        let after_lunch = model.map(slot, |slot| slot.hour > 12);
        price += 4 * model.indicator(after_lunch.is(true));
    }
    // Cy would like a morning: 3. The class would like Wednesday afternoon off: 2.
    let [cy_pleased, half_day] = model.var_array([false, true]);
    model.unary_fn(slots_of("Cy")[0], |slot| slot.hour < 12).only_if(cy_pleased.is(true));
    model.add(occurrences(slots_of("all"), Slot { day: 2, hour: 14 }).equals(0)).only_if(half_day.is(true));
    price += 3 * model.indicator(cy_pleased.is(false)) + 2 * model.indicator(half_day.is(false));
    (model, lessons, price)
}

fn main() -> ExitCode {
    terminal::run(print_best_timetable)
}

fn print_best_timetable(terminal: &Terminal) -> Fallible {
    let (model, lessons, price) = timetable();
    let solver = model.solver()?;
    // An observer cannot return an error. A write error recurs in the next `print`, which does.
    let best = solver.minimize_with(price, |better| {
        _ = terminal.print(format_args!("Found a price of {}.\n", better.value()))
    })?;
    let Some(best) = best else {
        if let Some(conflict) = solver.conflict()? {
            terminal.print(format_args!("These rules clash: {conflict}\n"))?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    terminal.print(format_args!("The least is {}:\n", best.value()))?;
    for slot in slots() {
        let lesson = lessons.iter().find(|lesson| best.solution()[lesson.slot] == slot);
        let lesson = lesson.map_or("free".into(), |it| format!("{} with {}", it.subject, it.teacher));
        terminal.print(format_args!("{} {:>2}:00  {lesson}\n", DAYS[slot.day], slot.hour))?;
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The price of a week, as the subject in each slot, if it keeps the rules.
    fn price_of(week: &[&str]) -> Option<i64> {
        let mut price = if week[8] == "free" { 0 } else { 2 };
        for (at, (slot, &subject)) in slots().zip(week).enumerate() {
            if week[3 * slot.day..at].contains(&subject) || (subject, slot.day) == ("history", 1) {
                return None;
            }
            price += match (subject, slot.hour) {
                ("maths", 11) => 2,
                ("maths", 14) => 5 + 4,
                ("physics", 14) => 4,
                ("art", 14) => 3,
                _ => 0,
            };
        }
        Some(price)
    }

    fn least_price(week: &mut [&str], placed: usize) -> Option<i64> {
        if placed == week.len() {
            return price_of(week);
        }
        let prices = (placed..week.len()).filter_map(|at| {
            week.swap(placed, at);
            let least = least_price(week, placed + 1);
            week.swap(placed, at);
            least
        });
        prices.min()
    }

    #[test]
    fn no_order_of_the_lessons_is_cheaper() {
        let (model, lessons, price) = timetable();
        let best = model.solver().unwrap().minimize(price).unwrap().unwrap();
        let subject =
            |slot| lessons.iter().find(|it| best.solution()[it.slot] == slot).map_or("free", |it| it.subject);
        let mut week: Vec<_> = slots().map(subject).collect();
        assert_eq!(price_of(&week), Some(best.value()));
        assert_eq!(least_price(&mut week, 0), Some(best.value()));
    }
}
