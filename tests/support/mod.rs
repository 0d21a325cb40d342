//! Random models with their answers by brute force. Each test file uses a part of it.
#![allow(dead_code)]

pub mod definitions;
pub mod expressions;
pub mod graphs;
pub mod mirrored;
pub mod numeric;
pub mod pentominoes;
pub mod puzzles;
pub mod rules;
pub mod structured;
mod variables;
mod vocabulary;

use std::collections::BTreeSet;
use std::ops::Range;

use arcwise::{Model, Solution, Var};
use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

pub use rules::{Maker, Rule};
pub use variables::Variable;

pub type Random = Xoshiro256PlusPlus;

/// A fixed seed, so that a failure repeats. `PROPTEST_CASES` asks for a longer run.
pub fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Every instruction set that this machine has, and the scalar fallback.
pub fn levels() -> Vec<Level> {
    let best = Level::new();
    #[allow(unused_mut, reason = "only x86 has more")]
    let mut levels = vec![best, Level::fallback()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_avx2().map(Level::Avx2).filter(|_| best.as_avx512().is_some()));
        levels.extend(best.as_sse4_2().map(Level::Sse4_2).filter(|_| best.as_avx2().is_some()));
        levels.extend(best.as_sse2().map(Level::Sse2).filter(|_| best.as_sse4_2().is_some()));
    }
    levels
}

/// Variables that are fixed and unconstrained. They move the real ones across lanes, words and blocks.
#[derive(Clone, Copy, Debug)]
pub struct Padding {
    pub before_each: usize,
    pub size: i64,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub variables: Vec<Variable>,
    /// The rule numbered `i` is named `r{i}`.
    pub rules: Vec<Rule>,
    pub padding: Padding,
    /// For whatever else a test wants to draw.
    pub seed: u64,
}

/// Models of every kind of rule, with derived variables and guards, small enough to list.
pub fn mixed_cases() -> impl Strategy<Value = Case> {
    derived_cases_of(rules::ALL)
}

/// Models of these kinds of rule, with derived variables and guards.
pub fn derived_cases_of(makers: &'static [Maker]) -> impl Strategy<Value = Case> {
    any::<u64>().prop_map(move |seed| Case::random(seed, makers, true))
}

/// Models of only these kinds of rule.
pub fn cases_of(makers: &'static [Maker]) -> impl Strategy<Value = Case> {
    any::<u64>().prop_map(move |seed| Case::random(seed, makers, false))
}

/// Sizes on either side of every lane and word edge, and of the size from which a domain has a window.
const EDGE_SIZES: [usize; 16] = [8, 9, 16, 17, 32, 33, 63, 64, 65, 127, 128, 129, 200, 512, 513, 700];
const MOST_ASSIGNMENTS: usize = 20_000;

impl Case {
    pub fn random(seed: u64, makers: &[Maker], extras: bool) -> Self {
        let random = &mut Random::seed_from_u64(seed);
        let mut variables = Vec::new();
        let (alike, usual) = (random.random_bool(0.4), random.random_range(2..=6));
        let mut assignments = 1;
        for _ in 0..random.random_range(1..=8) {
            let size = match random.random_range(0..200) {
                _ if alike => usual,
                0 => 0,
                1..50 => *EDGE_SIZES.choose(random).unwrap(),
                _ => random.random_range(1..=6),
            };
            if assignments * size <= MOST_ASSIGNMENTS || variables.is_empty() {
                assignments *= size.max(1);
                variables.push(Variable::Declared(if alike {
                    (0..size as i64).collect()
                } else {
                    values(size, random)
                }));
            }
            while extras && random.random_bool(0.25) {
                variables.push(Variable::derived(&variables::domains(&variables), random));
            }
        }
        let before_each = *[0, 0, 0, 1, 3, 10, 70].choose(random).unwrap();
        let padding = Padding { before_each, size: *[1, 9, 17, 33].choose(random).unwrap() };
        let mut case = Self { variables, rules: Vec::new(), padding, seed };
        let domains = case.domains();
        for _ in 0..random.random_range(0..=domains.len() + 2) {
            let mut rule = makers.choose(random).unwrap()(&domains, random);
            while extras && random.random_bool(0.2) {
                rule = rule.guarded(&domains, random);
            }
            case.rules.push(rule);
        }
        case
    }

    /// A generator for a test's own draws, independent of those that made the case.
    pub fn rng(&self) -> Random {
        Random::seed_from_u64(!self.seed)
    }

    /// Each variable's values, in ascending order.
    pub fn domains(&self) -> Vec<Vec<i64>> {
        variables::domains(&self.variables)
    }

    /// The variable numbered `i` is named `v{i}`.
    pub fn model(&self) -> (Model, Vec<Var<i64>>) {
        let mut model = Model::new();
        let mut xs: Vec<Var<i64>> = Vec::new();
        for variable in &self.variables {
            let Padding { before_each, size } = self.padding;
            let pads = model.vars(before_each, 0..size);
            pads.into_iter()
                .filter(|_| size > 1)
                .for_each(|pad| _ = model.unary_fn(pad, |&v| v == size - 1).named("padding"));
            let var = variable.declare(&mut model, &xs);
            xs.push(model.name(var, format!("v{}", xs.len())));
        }
        for (number, rule) in self.rules.iter().enumerate() {
            rule.post(&mut model, &xs).named(format!("r{number}"));
        }
        (model, xs)
    }

    /// Every solution, in ascending order.
    pub fn solutions(&self) -> Vec<Vec<i64>> {
        let mut assignments = vec![Vec::new()];
        for (variable, domain) in self.variables.iter().zip(self.domains()) {
            let extend = |start: Vec<i64>| {
                let values = variable.value_after(&start).map_or_else(|| domain.clone(), |value| vec![value]);
                values.into_iter().map(move |value| [&start[..], &[value]].concat())
            };
            assignments = assignments.into_iter().flat_map(extend).collect();
        }
        assignments.retain(|assignment| self.rules.iter().all(|rule| rule.holds(assignment)));
        assignments
    }

    /// Some of the variables' numbers, in any order.
    pub fn some_variables(&self, count: Range<usize>, random: &mut Random) -> Vec<usize> {
        let mut numbers: Vec<usize> = (0..self.variables.len()).collect();
        numbers.shuffle(random);
        numbers.truncate(random.random_range(count));
        numbers
    }
}

/// A range, or a set with gaps, in any order.
fn values(size: usize, random: &mut Random) -> Vec<i64> {
    let gaps = if random.random_bool(0.3) { size / 2 + 1 } else { 0 };
    let mut values: Vec<i64> = (random.random_range(-3..=2)..).take(size + gaps).collect();
    values.shuffle(random);
    values.truncate(size);
    values
}

pub fn read(solution: &Solution, xs: &[Var<i64>]) -> Vec<i64> {
    solution.values(xs)
}

/// The distinct assignments of the variables `kept`.
pub fn project(solutions: &[Vec<i64>], kept: &[usize]) -> BTreeSet<Vec<i64>> {
    solutions.iter().map(|solution| kept.iter().map(|&at| solution[at]).collect()).collect()
}
