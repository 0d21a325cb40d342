//! The variables of a random model: declared, or derived from earlier ones.

use std::collections::BTreeSet;

use arcwise::{Model, Var};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Random;
use super::rules::some_value;

/// Keeps `map2` quick.
const MOST_PAIRS: usize = 3000;

#[derive(Clone, Debug)]
pub enum Variable {
    Declared(Vec<i64>),
    /// `(source × factor) mod modulus`, by `map`.
    Mapped {
        source: usize,
        factor: i64,
        modulus: i64,
    },
    /// `(first - 2 × second) mod modulus`, by `map2`.
    Combined {
        sources: [usize; 2],
        modulus: i64,
    },
    /// Whether `source` is `value`, or is not, by `indicator`.
    Indicator {
        source: usize,
        value: i64,
        is: bool,
    },
}

impl Variable {
    /// One that follows from variables with these domains.
    pub fn derived(domains: &[Vec<i64>], random: &mut Random) -> Self {
        let [source, other] = [(); 2].map(|()| random.random_range(0..domains.len()));
        let modulus = *[2, 3, 7, 40, 601].choose(random).unwrap();
        match random.random_range(0..4) {
            0 => Self::Indicator { source, value: some_value(&domains[source], random), is: random.random() },
            1 if domains[source].len() * domains[other].len() <= MOST_PAIRS => {
                Self::Combined { sources: [source, other], modulus }
            }
            _ => Self::Mapped { source, factor: random.random_range(1..5), modulus },
        }
    }

    /// The two variables that it follows from, which may be one.
    fn sources(&self) -> Option<[usize; 2]> {
        match *self {
            Self::Declared(_) => None,
            Self::Mapped { source, .. } | Self::Indicator { source, .. } => Some([source; 2]),
            Self::Combined { sources, .. } => Some(sources),
        }
    }

    fn apply(&self, first: i64, second: i64) -> i64 {
        match *self {
            Self::Declared(_) => unreachable!("it has no sources"),
            Self::Mapped { factor, modulus, .. } => (first * factor).rem_euclid(modulus),
            Self::Combined { modulus, .. } => (first - 2 * second).rem_euclid(modulus),
            Self::Indicator { value, is, .. } => ((first == value) == is).into(),
        }
    }

    /// Its value given those of the variables before it, if it is derived.
    pub fn value_after(&self, earlier: &[i64]) -> Option<i64> {
        self.sources().map(|[first, second]| self.apply(earlier[first], earlier[second]))
    }

    pub fn declare(&self, model: &mut Model, earlier: &[Var<i64>]) -> Var<i64> {
        match *self {
            Self::Declared(ref values) => model.var(values.iter().copied()),
            Self::Mapped { source, .. } => model.map(earlier[source], |&value| self.apply(value, value)),
            Self::Combined { sources: [first, second], .. } => {
                model.map2(earlier[first], earlier[second], |&a, &b| self.apply(a, b))
            }
            Self::Indicator { source, value, is: true } => model.indicator(earlier[source].is(value)),
            Self::Indicator { source, value, is: false } => model.indicator(earlier[source].is_not(value)),
        }
    }
}

/// Each variable's values, in ascending order.
pub fn domains(variables: &[Variable]) -> Vec<Vec<i64>> {
    let mut domains: Vec<Vec<i64>> = Vec::new();
    for variable in variables {
        let mut values = BTreeSet::new();
        match (variable, variable.sources()) {
            (Variable::Declared(declared), _) => values.extend(declared),
            (_, Some([first, second])) if first != second => {
                for &a in &domains[first] {
                    values.extend(domains[second].iter().map(|&b| variable.apply(a, b)));
                }
            }
            (_, sources) => values.extend(domains[sources.unwrap()[0]].iter().map(|&a| variable.apply(a, a))),
        }
        domains.push(values.into_iter().collect());
    }
    domains
}
