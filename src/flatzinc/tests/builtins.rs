//! Every builtin, plain, reified and half-reified, against its definition in the MiniZinc handbook.

use std::fmt::Write;

use arcwise::SearchMethod;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{build_solver, format_solution, list_solutions, load_text};

/// A name, a letter for each argument, and the definition over the arguments' values. The letters are `i` and `b`
/// for an integer and a Boolean, capitals for arrays of them, `c` and `C` for constants, `T` for constant Booleans,
/// and `S` for a set.
type Builtin = (&'static str, &'static str, fn(&[Vec<i64>]) -> bool);

fn dot(arguments: &[Vec<i64>]) -> i64 {
    arguments[0].iter().zip(&arguments[1]).map(|(a, b)| a * b).sum()
}

fn is_element(a: &[Vec<i64>]) -> bool {
    usize::try_from(a[0][0] - 1).is_ok_and(|index| a[1].get(index) == Some(&a[2][0]))
}

fn is_power(a: &[Vec<i64>]) -> bool {
    let power = a[0][0].pow(a[1][0].unsigned_abs() as u32);
    (if a[1][0] < 0 { 1i64.checked_div(power) } else { Some(power) }) == Some(a[2][0])
}

const BUILTINS: &[Builtin] = &[
    ("int_eq", "ii", |a| a[0] == a[1]),
    ("int_ne", "ii", |a| a[0] != a[1]),
    ("int_le", "ii", |a| a[0] <= a[1]),
    ("int_lt", "ii", |a| a[0] < a[1]),
    ("int_ge", "ii", |a| a[0] >= a[1]),
    ("int_gt", "ii", |a| a[0] > a[1]),
    ("int_lin_eq", "CIc", |a| dot(a) == a[2][0]),
    ("int_lin_ne", "CIc", |a| dot(a) != a[2][0]),
    ("int_lin_le", "CIc", |a| dot(a) <= a[2][0]),
    ("int_plus", "iii", |a| a[0][0] + a[1][0] == a[2][0]),
    ("int_times", "iii", |a| a[0][0] * a[1][0] == a[2][0]),
    ("int_times", "bbb", |a| a[0][0] * a[1][0] == a[2][0]),
    ("int_times", "bii", |a| a[0][0] * a[1][0] == a[2][0]),
    ("int_div", "iii", |a| a[0][0].checked_div(a[1][0]) == Some(a[2][0])),
    ("int_mod", "iii", |a| a[0][0].checked_rem(a[1][0]) == Some(a[2][0])),
    ("int_pow", "iii", is_power),
    ("int_pow_fixed", "ici", is_power),
    ("int_abs", "ii", |a| a[0][0].abs() == a[1][0]),
    ("int_max", "iii", |a| a[0][0].max(a[1][0]) == a[2][0]),
    ("int_min", "iii", |a| a[0][0].min(a[1][0]) == a[2][0]),
    ("array_int_maximum", "iI", |a| a[1].iter().max() == Some(&a[0][0])),
    ("array_int_minimum", "iI", |a| a[1].iter().min() == Some(&a[0][0])),
    ("array_int_element", "iCi", is_element),
    ("array_var_int_element", "iIi", is_element),
    ("array_bool_element", "iTb", is_element),
    ("array_var_bool_element", "iBb", is_element),
    ("set_in", "iS", |a| a[1].contains(&a[0][0])),
    ("bool2int", "bi", |a| a[0] == a[1]),
    ("bool_eq", "bb", |a| a[0] == a[1]),
    ("bool_not", "bb", |a| a[0] != a[1]),
    ("bool_xor", "bb", |a| a[0] != a[1]),
    ("bool_le", "bb", |a| a[0] <= a[1]),
    ("bool_lt", "bb", |a| a[0] < a[1]),
    ("bool_and", "bb", |a| a[0][0] + a[1][0] == 2),
    ("bool_or", "bb", |a| a[0][0] + a[1][0] > 0),
    ("bool_clause", "BB", |a| a[0].contains(&1) || a[1].contains(&0)),
    ("bool_lin_eq", "CBi", |a| dot(a) == a[2][0]),
    ("bool_lin_le", "CBc", |a| dot(a) <= a[2][0]),
    ("array_bool_and", "B", |a| !a[0].contains(&0)),
    ("array_bool_or", "B", |a| a[0].contains(&1)),
    ("array_bool_xor", "B", |a| a[0].iter().sum::<i64>() % 2 == 1),
];

/// These take their result as a last argument, with no suffix.
const ALWAYS_REIFIED: [&str; 5] = ["array_bool_and", "array_bool_or", "bool_and", "bool_or", "bool_xor"];
const INTEGER_COUNT: usize = 3;
const VARIABLE_COUNT: usize = 6;

#[derive(Clone, Copy)]
enum Item {
    Constant(i64),
    Variable(usize),
}

/// Returns its text, and whether an assignment satisfies it.
fn draw_constraint(
    builtin: Builtin,
    random: &mut Xoshiro256PlusPlus,
) -> (String, impl Fn(&[i64]) -> bool + use<>) {
    let (name, signature, definition) = builtin;
    let suffix = *["", "", "_reif", "_imp"].choose(random).unwrap();
    let (length, mut texts, mut arguments) = (random.random_range(1..=3), Vec::new(), Vec::new());
    for letter in signature.chars().chain((!suffix.is_empty()).then_some('b')) {
        let is_boolean = "bBT".contains(letter);
        let draw_item = |_| match ("cCST".contains(letter) || random.random_bool(0.15), is_boolean) {
            (true, true) => Item::Constant(random.random_range(0..=1)),
            (true, false) => Item::Constant(random.random_range(-3..=3)),
            (false, true) => Item::Variable(random.random_range(INTEGER_COUNT..VARIABLE_COUNT)),
            (false, false) => Item::Variable(random.random_range(0..INTEGER_COUNT)),
        };
        let items: Vec<_> = (0..if letter.is_uppercase() { length } else { 1 }).map(draw_item).collect();
        let format_item = |item: &Item| match *item {
            Item::Constant(value) if is_boolean => (value == 1).to_string(),
            Item::Constant(value) => value.to_string(),
            Item::Variable(index) => format!("v{index}"),
        };
        let list = Vec::from_iter(items.iter().map(format_item)).join(",");
        texts.push(match letter {
            'S' => format!("{{{list}}}"),
            'A'..='Z' => format!("[{list}]"),
            _ => list,
        });
        arguments.push(items);
    }
    let written_suffix = if suffix == "_reif" && ALWAYS_REIFIED.contains(&name) { "" } else { suffix };
    let annotation = if random.random_bool(0.3) { " :: domain" } else { "" };
    let holds = move |assignment: &[i64]| {
        let read = |item: &Item| match *item {
            Item::Constant(value) => value,
            Item::Variable(index) => assignment[index],
        };
        let values: Vec<Vec<_>> = arguments.iter().map(|items| items.iter().map(read).collect()).collect();
        let flag = suffix.is_empty() || values[values.len() - 1] == [1];
        definition(&values) == flag || (suffix == "_imp" && !flag)
    };
    (format!("constraint {name}{written_suffix}({}){annotation};\n", texts.join(", ")), holds)
}

fn check_random_instance(builtin: Builtin, random: &mut Xoshiro256PlusPlus) {
    let (mut text, mut assignments) = (String::new(), vec![Vec::new()]);
    for index in 0..VARIABLE_COUNT {
        let choices: [&[i64]; 6] =
            [&[-3, -2, -1, 0, 1, 2, 3], &[-2, -1, 0, 1], &[1, 2, 3], &[-9, 0, 2, 9], &[-1, 1, 2], &[1, 2]];
        let values = if index < INTEGER_COUNT { *choices.choose(random).unwrap() } else { &[0, 1] };
        let domain = if index < INTEGER_COUNT {
            format!("{values:?}").replace('[', "{").replace(']', "}")
        } else {
            "bool".into()
        };
        _ = writeln!(text, "var {domain}: v{index} :: output_var;");
        assignments = assignments
            .iter()
            .flat_map(|it| values.iter().map(move |&value| [&it[..], &[value]].concat()))
            .collect();
    }
    // The others bring aliases and definitions for it to meet.
    for number in 0..random.random_range(1..=3) {
        let builtin = if number == 0 { builtin } else { *BUILTINS.choose(random).unwrap() };
        let (line, holds) = draw_constraint(builtin, random);
        text += &line;
        assignments.retain(|assignment| holds(assignment));
    }
    text += "solve satisfy;\n";
    let format_assignment = |assignment: &Vec<i64>| {
        let format_line = |(index, &value): (usize, &i64)| match index {
            ..INTEGER_COUNT => format!("v{index} = {value};\n"),
            _ => format!("v{index} = {};\n", value == 1),
        };
        assignment.iter().enumerate().map(format_line).collect::<String>() + "----------\n"
    };
    let mut expected: Vec<_> = assignments.iter().map(format_assignment).collect();
    expected.sort();
    assert!(list_solutions(&text) == expected, "wrong solutions of\n{text}");
    let translation = load_text(&text).unwrap();
    let found = build_solver(&translation).search_by(SearchMethod::ClauseLearning).solve().unwrap();
    let found = found.map(|solution| format_solution(&translation.outputs, &solution));
    assert!(found.map_or(expected.is_empty(), |it| expected.contains(&it)), "learning is wrong on\n{text}");
}

#[test]
fn every_builtin_matches_its_definition() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for &builtin in BUILTINS {
        (0..60).for_each(|_| check_random_instance(builtin, &mut random));
    }
}

#[test]
fn powers_of_unbounded_integers_are_exact() {
    let solve = |call: &str| {
        list_solutions(&format!("var int: x :: output_var; constraint int_pow({call}); solve satisfy;"))
            .concat()
    };
    assert_eq!(solve("2, 62, x"), "x = 4611686018427387904;\n----------\n");
    assert_eq!(solve("-1, -1001, x"), "x = -1;\n----------\n");
    assert_eq!(solve("3, x, 1350851717672992089"), "x = 38;\n----------\n");
    assert_eq!(solve("x, 3, -1000000000000"), "x = -10000;\n----------\n");
    assert_eq!(solve("2, 63, x") + &solve("0, -1, x"), "");
}
