//! Random n-ary constraints. Each is loose enough that a few together usually leave solutions.

use std::collections::HashSet;

use arcwise::constraints::{circuit, clause, element, occurrences, predicate, regular, table};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::definitions::{is_circuit, looks_up, scatter, states_after, times_in};
use super::rules::{some_scope, some_value, some_way};
use super::{Random, Rule};

fn some_row(domains: &[Vec<i64>], scope: &[usize], random: &mut Random) -> Vec<i64> {
    scope.iter().map(|&at| some_value(&domains[at], random)).collect()
}

/// Any variable, even one that the rule already has.
fn some_variable(domains: &[Vec<i64>], random: &mut Random) -> usize {
    random.random_range(0..domains.len())
}

pub fn rows(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = some_scope(domains, random.random_range(2..=5), random);
    let combinations = scope.iter().fold(1, |product, &at| (product * domains[at].len()).min(1500));
    let count = random.random_range(combinations / 3..=2 * combinations);
    let rows: Vec<_> = (0..count).map(|_| some_row(domains, &scope, random)).collect();
    let allowed: HashSet<_> = rows.iter().cloned().collect();
    Rule::new(
        format!("table of {count} rows"),
        scope,
        move |values| allowed.contains(values),
        move |model, xs| model.add(table(xs, &rows)),
    )
}

pub fn choices(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope: Vec<_> = (0..random.random_range(1..=6)).map(|_| some_variable(domains, random)).collect();
    let row = some_row(domains, &scope, random);
    let literals: Vec<_> = row.into_iter().map(|value| (value, random.random_bool(0.7))).collect();
    let posted = literals.clone();
    Rule::new(
        format!("clause {literals:?}"),
        scope,
        move |values| values.iter().zip(&literals).any(|(&found, &(value, is))| (found == value) == is),
        move |model, xs| {
            let pairs = xs.iter().zip(&posted);
            model.add(clause(pairs.map(|(x, &(value, is))| if is { x.is(value) } else { x.is_not(value) })))
        },
    )
}

pub fn tested(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let salt = random.random();
    Rule::new(
        format!("predicate {salt}"),
        some_scope(domains, random.random_range(3..=7), random),
        move |values| scatter(salt, 60, values),
        move |model, xs| model.add(predicate(xs, move |values| scatter(salt, 60, values))),
    )
}

/// The scope is the index, the result, and then any entries.
pub fn lookup(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let ends = [(); 2].map(|()| some_variable(domains, random));
    if random.random_bool(0.7) {
        return Rule::new(
            "element of variables".into(),
            [&ends[..], &some_scope(domains, 5, random)].concat(),
            |values| looks_up(&values[2..], values[0], values[1]),
            |model, xs| model.add(element(&xs[2..], xs[0], xs[1])),
        );
    }
    let length = random.random_range(0..=domains[ends[0]].len() + 2);
    let array: Vec<_> = (0..length).map(|_| some_value(&domains[ends[1]], random)).collect();
    let posted = array.clone();
    Rule::new(
        format!("element of {array:?}"),
        ends.into(),
        move |values| looks_up(&array, values[0], values[1]),
        move |model, xs| model.add(element(&posted, xs[0], xs[1])),
    )
}

pub fn counted(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let (scope, way) = (some_scope(domains, 7, random), some_way(random));
    let value = some_value(&domains[scope.first().copied().unwrap_or(0)], random);
    if random.random_bool(0.4) {
        return Rule::new(
            format!("occurrences of {value} in the rest {way:?} the first"),
            [vec![some_variable(domains, random)], scope].concat(),
            move |values| way.holds(times_in(&values[1..], value), values[0]),
            move |model, xs| model.add(way.of_occurrences(occurrences(&xs[1..], value), xs[0])),
        );
    }
    let target = random.random_range(0..=2);
    Rule::new(
        format!("occurrences of {value} {way:?} {target}"),
        scope,
        move |values| way.holds(times_in(values, value), target),
        move |model, xs| model.add(way.of_occurrences(occurrences(xs, value), target)),
    )
}

pub fn automaton(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let (scope, states) = (some_scope(domains, 7, random), random.random_range(1..=5));
    let mut moves = vec![(0, 0, 0)];
    for _ in 0..random.random_range(4..=12) * states {
        let symbol = some_value(&domains[scope.choose(random).copied().unwrap_or(0)], random);
        moves.push((random.random_range(0..states), symbol, random.random_range(0..states)));
    }
    let accepting: Vec<u8> = (0..states).filter(|_| random.random_bool(0.7)).collect();
    let (posted_moves, posted_accepting) = (moves.clone(), accepting.clone());
    Rule::new(
        format!("regular {moves:?} accepting {accepting:?}"),
        scope,
        move |word| states_after(&moves, word).iter().any(|state| accepting.contains(state)),
        move |model, xs| model.add(regular(xs, 0, posted_moves.clone(), posted_accepting.clone())),
    )
}

pub fn tour(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = some_scope(domains, domains[0].len().clamp(1, 6), random);
    Rule::new("circuit".into(), scope, is_circuit, |model, xs| model.add(circuit(xs)))
}
