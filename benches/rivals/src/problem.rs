//! An instance in the few forms that all three crates take, with the 32-bit values that they use.

use std::error::Error;

use crate::instance::Statement;

/// A variable's number, and a number that goes with it: a coefficient, a shift or a value.
pub type Term = (usize, i32);

pub enum Constraint {
    Differ(usize, usize),
    Less(usize, usize),
    /// The first is the distance between the other two.
    Distance([usize; 3]),
    Distinct(Vec<usize>),
    DistinctShifted(Vec<Term>),
    Table {
        relation: usize,
        scope: Vec<usize>,
    },
    SumIs(Vec<Term>, i32),
    SumAtMost(Vec<Term>, i32),
}

#[derive(Clone, Copy)]
pub enum Goal {
    CountUpTo(usize),
    Minimize(usize),
}

pub struct Problem {
    pub domains: Vec<Vec<i32>>,
    pub relations: Vec<Vec<Vec<i32>>>,
    pub constraints: Vec<Constraint>,
    /// The variables that determine the rest.
    pub decisions: Vec<usize>,
    /// The givens of each run. There is at least one run.
    pub queries: Vec<Vec<Term>>,
    pub goal: Goal,
}

impl Problem {
    pub fn new(statements: &[Statement]) -> Result<Self, Box<dyn Error>> {
        let (mut domains, mut relations, mut constraints) = (Vec::new(), Vec::new(), Vec::new());
        let (mut decisions, mut queries, mut goal) = (None, Vec::new(), None);
        for Statement { word, numbers } in statements {
            let numbers = numbers.iter().map(|&n| i32::try_from(n)).collect::<Result<Vec<_>, _>>()?;
            match (word.as_str(), &numbers[..]) {
                ("var", values) => domains.push(values.to_vec()),
                ("relation", [arity, cells @ ..]) => {
                    relations.push(cells.chunks(*arity as usize).map(<[i32]>::to_vec).collect());
                }
                ("decide", scope) => decisions = Some(variables(scope)),
                ("query", givens) => queries.push(terms(givens, 0)),
                ("count", [0]) => goal = Some(Goal::CountUpTo(usize::MAX)),
                ("count", &[limit]) => goal = Some(Goal::CountUpTo(limit as usize)),
                ("minimize", &[x]) => goal = Some(Goal::Minimize(x as usize)),
                _ => constraints.push(constraint(word, &numbers).ok_or(format!("unknown line: {word}"))?),
            }
        }
        if queries.is_empty() {
            queries.push(Vec::new());
        }
        let decisions = decisions.unwrap_or_else(|| (0..domains.len()).collect());
        Ok(Self { domains, relations, constraints, decisions, queries, goal: goal.ok_or("no goal")? })
    }
}

fn constraint(word: &str, numbers: &[i32]) -> Option<Constraint> {
    Some(match (word, numbers) {
        ("ne", &[x, y]) => Constraint::Differ(x as usize, y as usize),
        ("lt", &[x, y]) => Constraint::Less(x as usize, y as usize),
        ("shift", &[x, y, shift]) => Constraint::SumIs(vec![(x as usize, 1), (y as usize, -1)], shift),
        ("distance", scope) => Constraint::Distance(variables(scope).try_into().ok()?),
        ("distinct", scope) => Constraint::Distinct(variables(scope)),
        ("distinct_shifted", pairs) => Constraint::DistinctShifted(terms(pairs, 0)),
        ("table", [relation, scope @ ..]) => {
            Constraint::Table { relation: *relation as usize, scope: variables(scope) }
        }
        ("linear_eq", [total, pairs @ ..]) => Constraint::SumIs(terms(pairs, 1), *total),
        ("linear_le", [total, pairs @ ..]) => Constraint::SumAtMost(terms(pairs, 1), *total),
        _ => return None,
    })
}

fn variables(numbers: &[i32]) -> Vec<usize> {
    numbers.iter().map(|&x| x as usize).collect()
}

fn terms(pairs: &[i32], variable_at: usize) -> Vec<Term> {
    pairs.chunks(2).map(|pair| (pair[variable_at] as usize, pair[1 - variable_at])).collect()
}

/// Each two of `items`, once.
pub fn pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    items.iter().enumerate().flat_map(|(at, &a)| items[at + 1..].iter().map(move |&b| (a, b)))
}
