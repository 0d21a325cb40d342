//! The zebra puzzle: five houses in a row, and fourteen clues. Who drinks water, and who owns the zebra?
//!
//! `cargo run --example zebra`

mod terminal;

use std::process::ExitCode;

use arcwise::constraints::all_different;
use arcwise::{BinaryConstraint, Model, UnaryConstraint};
use {House::*, Is::*};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum House {
    First,
    Second,
    Middle,
    Fourth,
    Last,
}

struct In(House);

impl UnaryConstraint<House> for In {
    fn allows(&self, house: &House) -> bool {
        *house == self.0
    }
}

enum Is {
    With,
    RightOf,
    NextTo,
}

impl BinaryConstraint<House> for Is {
    fn allows(&self, &a: &House, &b: &House) -> bool {
        matches!((self, a as i8 - b as i8), (With, 0) | (RightOf, 1) | (NextTo, -1 | 1))
    }
}

fn answers() -> arcwise::Result<Vec<String>> {
    let mut model = Model::new();
    let mut five = || {
        let things = model.var_array([First, Second, Middle, Fourth, Last]);
        model.add(all_different(things));
        things
    };
    let people @ [english, spanish, ukrainian, norwegian, japanese] = five();
    let [red, green, ivory, yellow, blue] = five();
    let [dog, snails, fox, horse, zebra] = five();
    let [coffee, tea, milk, juice, water] = five();
    let [chess, golf, darts, rugby, tennis] = five();

    model.unary(milk, In(Middle));
    model.unary(norwegian, In(First));
    #[rustfmt::skip]
    let clues = [
        (english, With, red), (spanish, With, dog), (coffee, With, green), (ukrainian, With, tea),
        (green, RightOf, ivory), (chess, With, snails), (golf, With, yellow), (darts, NextTo, fox),
        (golf, NextTo, horse), (rugby, With, juice), (japanese, With, tennis), (norwegian, NextTo, blue),
    ];
    for (a, is, b) in clues {
        model.binary(a, b, is);
    }

    let names = ["Englishman", "Spaniard", "Ukrainian", "Norwegian", "Japanese"];
    let tell = |solution: arcwise::Solution| {
        let who = |thing| names[people.iter().position(|&it| solution[it] == solution[thing]).unwrap()];
        format!("The {} drinks water, and the {} owns the zebra.", who(water), who(zebra))
    };
    model.solver()?.solutions().map(|solution| solution.map(tell)).collect()
}

fn main() -> ExitCode {
    terminal::run(|terminal| {
        terminal.print(answers()?.join("\n") + "\n")?;
        Ok(ExitCode::SUCCESS)
    })
}

#[test]
fn the_only_answer_is_the_published_one() {
    assert_eq!(answers().unwrap(), ["The Norwegian drinks water, and the Japanese owns the zebra."]);
}
