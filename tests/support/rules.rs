//! Random constraints, each with its plain definition.

use std::fmt;
use std::rc::Rc;

use arcwise::constraints::{all_different, linear};
use arcwise::propagator::{View, WipeOut};
use arcwise::{AnyVar, Model, Posted, Propagator, Var};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Random;
use super::definitions::{Way, are_distinct, scatter};
use super::graphs::subgraph;
use super::numeric::{generate_condition, generate_global, generate_resource};
use super::vocabulary::{automaton, choices, counted, lookup, rows, tested, tour};

/// Makes a rule over variables with these domains.
pub type Maker = fn(&[Vec<i64>], &mut Random) -> Rule;

pub const BINARY: &[Maker] = &[unary, binary, binary, binary];
/// The rules under which values can be interchangeable.
pub const DIFFERENCES: &[Maker] = &[unequal, unequal, unequal, distinct, unary];
/// The rules that the kernel enforces by itself.
pub const KERNEL: &[Maker] = &[unary, binary, binary, unequal, distinct];
pub const GRAPHS: &[Maker] = &[subgraph, subgraph, subgraph, binary, sum];
pub const ALL: &[Maker] = &[
    unary,
    binary,
    binary,
    unequal,
    distinct,
    sum,
    sum,
    checker,
    rows,
    choices,
    tested,
    lookup,
    counted,
    automaton,
    tour,
    subgraph,
    generate_condition,
    generate_resource,
    generate_global,
];

type Post = dyn for<'m> Fn(&'m mut Model, &[Var<i64>]) -> Posted<'m>;
type Holds = dyn Fn(&[i64]) -> bool;

#[derive(Clone)]
pub struct Rule {
    description: String,
    /// Variables' numbers, perhaps with repeats. Both closures see just these, in this order.
    pub scope: Vec<usize>,
    holds: Rc<Holds>,
    post: Rc<Post>,
}

impl Rule {
    pub fn new(
        description: String,
        scope: Vec<usize>,
        holds: impl Fn(&[i64]) -> bool + 'static,
        post: impl for<'m> Fn(&'m mut Model, &[Var<i64>]) -> Posted<'m> + 'static,
    ) -> Self {
        Self { description, scope, holds: Rc::new(holds), post: Rc::new(post) }
    }

    /// `assignment` has a value for every variable of the case.
    pub fn holds(&self, assignment: &[i64]) -> bool {
        (self.holds)(&self.scope.iter().map(|&at| assignment[at]).collect::<Vec<_>>())
    }

    pub fn post<'m>(&self, model: &'m mut Model, xs: &[Var<i64>]) -> Posted<'m> {
        (self.post)(model, &self.scope.iter().map(|&at| xs[at]).collect::<Vec<_>>())
    }

    pub fn guarded(self, domains: &[Vec<i64>], random: &mut Random) -> Self {
        let guard = random.random_range(0..domains.len());
        let (value, is) = (some_value(&domains[guard], random), random.random_bool(0.5));
        let Self { description, scope, holds, post } = self;
        Self::new(
            format!("if (the first is {value}) is {is}, of the rest: {description}"),
            [vec![guard], scope].concat(),
            move |values| (values[0] == value) != is || holds(&values[1..]),
            move |model, xs| {
                post(model, &xs[1..]).only_if(if is { xs[0].is(value) } else { xs[0].is_not(value) })
            },
        )
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.scope, self.description)
    }
}

/// Up to `most` variables, now and then with one twice.
pub fn some_scope(domains: &[Vec<i64>], most: usize, random: &mut Random) -> Vec<usize> {
    let mut scope: Vec<usize> = (0..domains.len()).collect();
    scope.shuffle(random);
    scope.truncate(if random.random_bool(0.4) { most } else { random.random_range(0..=most) });
    if !scope.is_empty() && random.random_bool(0.08) {
        scope.push(scope[0]);
    }
    scope
}

/// Usually a value of the domain.
pub fn some_value(domain: &[i64], random: &mut Random) -> i64 {
    domain.choose(random).copied().filter(|_| random.random_bool(0.95)).unwrap_or(-9)
}

/// Equality is the most intricate, so it comes up twice as often.
pub fn some_way(random: &mut Random) -> Way {
    Way::ALL[random.random_range(0..5) % 4]
}

fn pair(domains: &[Vec<i64>], random: &mut Random) -> Vec<usize> {
    let first = random.random_range(0..domains.len());
    let step = if random.random_bool(0.03) { 0 } else { random.random_range(1..domains.len().max(2)) };
    vec![first, (first + step) % domains.len()]
}

fn predicate_on_pair(
    description: String,
    scope: Vec<usize>,
    allows: impl Fn(i64, i64) -> bool + Copy + 'static,
) -> Rule {
    Rule::new(
        description,
        scope,
        move |v| allows(v[0], v[1]),
        move |model, xs| model.binary_fn(xs[0], xs[1], |&a, &b| allows(a, b)),
    )
}

fn unary(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let (salt, scope) = (random.random(), vec![random.random_range(0..domains.len())]);
    Rule::new(
        format!("unary {salt}"),
        scope,
        move |v| scatter(salt, 80, v),
        move |model, xs| model.unary_fn(xs[0], |&value| scatter(salt, 80, &[value])),
    )
}

fn binary(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let (kind, salt, shift) = (random.random_range(0..7), random.random(), random.random_range(-2..=2));
    predicate_on_pair(
        format!("binary {kind} {salt} {shift}"),
        pair(domains, random),
        move |a, b| match kind {
            0 => a <= b + shift,
            1 => a == b + shift,
            2 => a != b + shift,
            3 => a != b,
            4 => scatter(salt, 30, &[a, b]),
            _ => scatter(salt, 75, &[a, b]),
        },
    )
}

fn unequal(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    predicate_on_pair("unequal".into(), pair(domains, random), |a, b| a != b)
}

/// `y = scale × x + offset`, stated by a closure or as a sum.
pub fn generate_alias(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let (scope, scale) = (pair(domains, random), *[1, 1, 1, 1, -1, 2, -3].choose(random).unwrap());
    let offset = some_value(&domains[scope[1]], random) - scale * some_value(&domains[scope[0]], random);
    let offset = if scale == 1 && random.random_bool(0.7) { 0 } else { offset };
    let description = format!("the second is {scale} times the first, plus {offset}");
    let allows = move |x, y| y == scale * x + offset;
    if random.random() {
        return predicate_on_pair(description, scope, allows);
    }
    let holds = move |values: &[i64]| allows(values[0], values[1]);
    Rule::new(description, scope, holds, move |model, xs| model.add((scale * xs[0] + offset).equals(xs[1])))
}

pub fn distinct(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = some_scope(domains, domains[0].len().clamp(2, 6), random);
    Rule::new("all different".into(), scope, are_distinct, |model, xs| model.add(all_different(xs)))
}

fn sum(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let scope = some_scope(domains, random.random_range(3..=6), random);
    let choices: &[i64] = if random.random_bool(0.6) { &[1, -1] } else { &[-3, -2, -1, 0, 1, 2, 5, 70] };
    let coefficients: Vec<i64> = scope.iter().map(|_| *choices.choose(random).unwrap()).collect();
    let target =
        scope.iter().zip(&coefficients).map(|(&at, factor)| factor * some_value(&domains[at], random)).sum();
    let (way, factors) = (some_way(random), coefficients.clone());
    Rule::new(
        format!("sum {coefficients:?} {way:?} {target}"),
        scope,
        move |values| way.holds(values.iter().zip(&factors).map(|(a, b)| a * b).sum(), target),
        move |model, xs| {
            model.add(way.of_sum(linear(coefficients.iter().copied().zip(xs.iter().copied())), target))
        },
    )
}

/// The weakest propagator that a user could write: it only judges full assignments.
struct Checker(Vec<Var<i64>>, u64);

impl Propagator for Checker {
    fn scope(&self) -> Vec<AnyVar> {
        self.0.iter().map(|var| var.any()).collect()
    }

    fn propagate(&self, view: &mut View) -> Result<(), WipeOut> {
        let values: Option<Vec<i64>> = self.0.iter().map(|&var| view.value(var).copied()).collect();
        if values.is_some_and(|values| !scatter(self.1, 70, &values)) { Err(WipeOut) } else { Ok(()) }
    }
}

fn checker(domains: &[Vec<i64>], random: &mut Random) -> Rule {
    let salt = random.random();
    Rule::new(
        format!("checker {salt}"),
        some_scope(domains, 4, random),
        move |v| scatter(salt, 70, v),
        move |model, xs| model.add(Checker(xs.to_vec(), salt)),
    )
}
