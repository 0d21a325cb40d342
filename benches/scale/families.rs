//! Models that come in any size.

use arcwise::constraints::{
    all_different, circuit, clause, element, linear, occurrences, predicate, regular_fn, sum, table,
};
use arcwise::{Model, Var};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::numeric::*;
use crate::puzzles::*;

pub type Vars = Vec<Var<i64>>;

pub struct Family {
    pub name: &'static str,
    /// It is also measured at ten times this.
    pub usual_size: usize,
    /// Returns the variables that objectives and givens are about.
    pub build: fn(&mut Model, usize) -> Vars,
}

macro_rules! families {
    ($($build:ident: $usual_size:expr,)*) => {
        pub const FAMILIES: &[Family] =
            &[$(Family { name: stringify!($build), usual_size: $usual_size, build: $build }),*];
    };
}

families! {
    chain: 100_000,
    chain_of_sums: 10_000,
    grid: 10_000,
    star: 10_000,
    star_of_sums: 10_000,
    clique: 100,
    unconstrained: 100_000,
    permutation: 200,
    long_permutation: 2000,
    staircase: 200,
    scattered_all_different: 200,
    tour: 200,
    narrow_table: 100_000,
    wide_table: 100_000,
    chain_of_tables: 10_000,
    long_sum: 10_000,
    weighted_sum: 10_000,
    unequal_sum: 10_000,
    guarded_sum: 10_000,
    long_clause: 10_000,
    chain_of_clauses: 10_000,
    quota: 10_000,
    long_predicate: 10_000,
    constant_array: 100_000,
    variable_array: 10_000,
    long_word: 10_000,
    large_automaton: 1000,
    many_maps: 10_000,
    huge_among_narrow: 400_000,
    huge_map: 400_000,
    huge_predicate: 400_000,
    huge_sum: 400_000,
    many_pairs: 1600,
    slow_cycle: 400_000,
    wide_chain: 10_000,
    wide_cycle: 10_000,
    products: 5000,
    divisions: 2000,
    distances: 10_000,
    long_maximum: 1000,
    chain_of_conditions: 10_000,
    long_exactly_one: 10_000,
    long_cardinality: 2000,
    partial_permutation: 100,
    inverse_permutations: 200,
    long_lex_less: 10_000,
    partial_tour: 200,
    packed_bins: 500,
    wide_all_different: 200,
    one_machine: 200,
    optional_tasks: 200,
    shared_resource: 200,
    rectangles: 100,
    aliases: 10_000,
    connected_region: 2500,
    spanning_subgraph: 2500,
    forest: 2500,
    cycle: 2500,
    path: 2500,
    dominoes: 400,
}

pub fn random() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

fn chain(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..10);
    xs.windows(2).for_each(|pair| _ = model.binary_fn(pair[0], pair[1], |a, b| (a + 1) % 10 == *b));
    xs
}

fn chain_of_sums(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..10);
    xs.windows(3).for_each(|three| _ = model.add(sum(three).equals(12)));
    xs
}

fn grid(model: &mut Model, cells: usize) -> Vars {
    let (xs, side) = (model.vars(cells, 0..4), cells.isqrt());
    for at in 0..cells {
        for other in [at + 1, at + side].into_iter().filter(|&other| other < cells) {
            model.binary_fn(xs[at], xs[other], |a, b| a != b);
        }
    }
    xs
}

fn star(model: &mut Model, neighbours: usize) -> Vars {
    let xs = model.vars(neighbours + 1, 0..10);
    xs[1..].iter().for_each(|&x| _ = model.binary_fn(xs[0], x, |hub, x| (hub + x) % 3 == 0));
    xs
}

fn star_of_sums(model: &mut Model, neighbours: usize) -> Vars {
    let xs = model.vars(neighbours + 1, 0..10);
    xs[1..].chunks(2).for_each(|pair| _ = model.add((xs[0] + sum(pair)).equals(15)));
    xs
}

fn clique(model: &mut Model, size: usize) -> Vars {
    let xs = model.vars(size, 0..20);
    for (at, &x) in xs.iter().enumerate() {
        xs[..at].iter().for_each(|&other| _ = model.binary_fn(x, other, |a, b| i64::abs(a - b) < 5));
    }
    xs
}

fn unconstrained(model: &mut Model, count: usize) -> Vars {
    model.vars(count, 0..10)
}

fn permutation(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..length as i64);
    model.add(all_different(&xs));
    xs
}

fn long_permutation(model: &mut Model, length: usize) -> Vars {
    permutation(model, length)
}

/// Every prefix of even length is a Hall set.
fn staircase(model: &mut Model, length: usize) -> Vars {
    let xs: Vars = (0..length as i64).rev().map(|at| model.var(0..=at | 1)).collect();
    model.add(all_different(&xs));
    xs
}

fn scattered_all_different(model: &mut Model, length: usize) -> Vars {
    let random = &mut random();
    let values = 0..length as i64;
    let var = |own| model.var(values.clone().filter(|&value| value == own || random.random_bool(0.5)));
    let xs: Vars = values.clone().map(var).collect();
    model.add(all_different(&xs));
    xs
}

fn tour(model: &mut Model, nodes: usize) -> Vars {
    let xs = model.vars(nodes, 0..nodes as i64);
    model.add(circuit(&xs));
    xs
}

fn random_table(model: &mut Model, rows: usize, values: i64) -> Vars {
    let (xs, random) = (model.vars(6, 0..values), &mut random());
    model.add(table(&xs, (0..rows).map(|_| [(); 6].map(|()| random.random_range(0..values)))));
    xs
}

fn narrow_table(model: &mut Model, rows: usize) -> Vars {
    random_table(model, rows, 26)
}

fn wide_table(model: &mut Model, rows: usize) -> Vars {
    random_table(model, rows, rows as i64 / 10)
}

fn chain_of_tables(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..5);
    let rows: Vec<_> = (0..25).map(|pair| [pair / 5, pair % 5, (pair / 5 + pair) % 5]).collect();
    xs.windows(3).for_each(|three| _ = model.add(table(three, &rows)));
    xs
}

fn long_sum(model: &mut Model, terms: usize) -> Vars {
    let xs = model.vars(terms, 0..10);
    model.add(sum(&xs).equals(4 * terms as i64));
    xs
}

fn weighted_sum(model: &mut Model, terms: usize) -> Vars {
    let (xs, random) = (model.vars(terms, 0..2), &mut random());
    model.add(linear(xs.iter().map(|&x| (random.random_range(1..1000), x))).at_least(200 * terms as i64));
    xs
}

fn unequal_sum(model: &mut Model, terms: usize) -> Vars {
    let xs = model.vars(terms, 0..2);
    model.add(sum(&xs).differs_from(0));
    xs
}

fn guarded_sum(model: &mut Model, terms: usize) -> Vars {
    let (xs, guard) = (model.vars(terms, 0..2), model.var(0..3));
    model.add(sum(&xs).equals(terms as i64 / 2)).only_if(guard.is(0));
    model.add(sum(&xs).at_least(terms as i64 / 3)).only_if(guard.is_not(0));
    xs
}

fn long_clause(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..2);
    model.add(clause(xs.iter().map(|x| x.is(1))));
    xs
}

fn chain_of_clauses(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..2);
    xs.windows(3).for_each(|three| _ = model.add(clause(three.iter().map(|x| x.is(1)))));
    xs
}

fn quota(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..3);
    (0..3).for_each(|value| _ = model.add(occurrences(&xs, value).at_most(length as i64 / 3 + 1)));
    xs
}

fn long_predicate(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..2);
    model.add(predicate(&xs, |bits: &[i64]| bits.iter().sum::<i64>() % 2 == 1));
    xs
}

fn constant_array(model: &mut Model, length: usize) -> Vars {
    let (xs, random) = (model.vars(2, 0..length as i64), &mut random());
    let array: Vec<i64> = (0..length).map(|_| random.random_range(0..length as i64)).collect();
    model.add(element(&array, xs[0], xs[1]));
    xs
}

fn variable_array(model: &mut Model, length: usize) -> Vars {
    let (xs, index) = (model.vars(length + 1, 0..10), model.var(0..length as i64));
    model.add(element(&xs[1..], index, xs[0]));
    [xs, vec![index]].concat()
}

fn long_word(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..3);
    let run_of_zeros =
        |&run: &u8, &value: &i64| if value == 0 { (run < 3).then_some(run + 1) } else { Some(0) };
    model.add(regular_fn(&xs, 0, run_of_zeros, |_| true));
    xs
}

fn large_automaton(model: &mut Model, states: usize) -> Vars {
    let xs = model.vars(200, 0..10);
    let remainder = |left: &i64, digit: &i64| Some((10 * left + digit) % (states as i64 + 1));
    model.add(regular_fn(&xs, 0, remainder, |&left| left == 7));
    xs
}

fn many_maps(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..20);
    let parities: Vars = xs.iter().map(|&x| model.map(x, |x| x % 2)).collect();
    parities.windows(2).for_each(|pair| _ = model.binary_fn(pair[0], pair[1], |a, b| a != b));
    xs
}

fn huge_among_narrow(model: &mut Model, values: usize) -> Vars {
    let (huge, xs) = (model.var(0..values as i64), model.vars(values / 400, 0..4));
    xs.windows(2).for_each(|pair| _ = model.binary_fn(pair[0], pair[1], |a, b| a != b));
    for (digit, &x) in xs[..5].iter().enumerate() {
        model.binary_fn(huge, x, |huge, &x| huge >> (2 * digit) & 3 == x);
    }
    [xs, vec![huge]].concat()
}

fn huge_map(model: &mut Model, values: usize) -> Vars {
    let x = model.var(0..values as i64);
    vec![x, model.map(x, |x| x * x % values as i64)]
}

fn huge_predicate(model: &mut Model, values: usize) -> Vars {
    let xs = vec![model.var(0..4), model.var(0..4), model.var(0..values as i64)];
    let digit_sum =
        |number: i64| number.to_string().bytes().map(|digit| i64::from(digit - b'0')).sum::<i64>();
    model.add(predicate(&xs, move |row: &[i64]| digit_sum(row[2]) == 30 + row[0] + row[1]));
    xs
}

fn huge_sum(model: &mut Model, values: usize) -> Vars {
    let xs = model.vars(3, 0..values as i64);
    model.add((3 * xs[0] + 5 * xs[1] - 7 * xs[2]).equals(values as i64));
    xs
}

fn many_pairs(model: &mut Model, values: usize) -> Vars {
    let xs = model.vars(2, 0..values as i64);
    model.binary_fn(xs[0], xs[1], |a, b| (a ^ b) & 255 == 77);
    xs
}

/// Plain propagation would take a value from each end at a time, until there is none.
fn slow_cycle(model: &mut Model, values: usize) -> Vars {
    let xs = model.vars(3, 0..values as i64);
    (0..3).for_each(|at| _ = model.add((xs[at] + 1).at_most(xs[(at + 1) % 3])));
    xs
}
