//! Each constraint on a small and a large problem: `cargo bench --bench constraints`.
//!
//! A time covers building the model and answering. `peers/constraints.cpp` has the same problems for Gecode,
//! except the `wide` ones. `peers/propagators.py` times arithmetic and the global constraints.

use std::ops::RangeInclusive;
use std::time::Duration;

use arcwise::constraints::{
    abs, all_different, circuit, clause, element, linear, occurrences, predicate, regular_fn, sum, table,
};
use arcwise::{Model, Var};

/// A name, a model, how many solutions to look for, and how many must be found.
type Workload = (&'static str, fn() -> Model, u64, u64);

const ALL: u64 = u64::MAX;

const WORKLOADS: &[Workload] = &[
    ("table/small", || tables(24, 6, 24, 4, 360), ALL, 6573),
    ("table/large", || tables(16, 12, 8, 6, 20_000), ALL, 0),
    ("predicate/small", || products(3, 30), ALL, 7908),
    ("predicate/large", || products(6, 12), ALL, 27_360),
    ("element/small", || cube_roots_of_identity(10), ALL, 31_041),
    ("element/large", || cube_roots_of_identity(150), 2000, 2000),
    ("occurrences/small", || magic_sequence(30), ALL, 1),
    ("occurrences/large", || magic_sequence(200), ALL, 1),
    ("regular/small", || nonogram(20, 45), 1000, 1000),
    ("regular/large", || nonogram(60, 62), 1000, 12),
    ("circuit/small", || knights_tours(6), ALL, 19_724),
    ("circuit/large", || knights_tours(30), 1, 1),
    ("clause/small", || clauses(100, 3, 430), ALL, 0),
    ("clause/large", || clauses(40, 5, 860), ALL, 3),
    ("only_if/small", || one_machine(6), ALL, 60_480),
    ("only_if/large", || one_machine(40), 1000, 1000),
    ("map2/small", || all_intervals(9), ALL, 120),
    ("map2/large", || all_intervals(11), ALL, 648),
    ("map/queens/mapped", || queens(12, true), ALL, 14_200),
    ("map/queens/by_hand", || queens(12, false), ALL, 14_200),
    ("map/words/mapped", || word_ring(8, 100, true), ALL, 28_857),
    ("map/words/by_hand", || word_ring(8, 100, false), ALL, 28_857),
    ("map/more_words/mapped", || word_ring(3, 1000, true), ALL, 57_077),
    ("map/more_words/by_hand", || word_ring(3, 1000, false), ALL, 57_077),
    ("map/share_a_letter", || word_ring(2, 50_000, true), 1, 1),
    ("wide/absolute", build_absolute_cycle, ALL, 0),
    ("wide/divisors", || build_factors(0..=5_041_000, 504_100), ALL, 27),
    ("wide/remainders", || build_remainders(1000), 1, 1),
    ("wide/factors", || build_factors(2..=1_000_000_000_000, 999_979 * 1_000_033), ALL, 2),
    ("wide/congruences", || build_congruences([991, 1021, 1031, 1033], 765_432_109_876), ALL, 1),
    ("wide/cycle", build_difference_cycle, ALL, 0),
];

/// A generator that is simple enough to write again for a peer.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn some<T: Copy>(&mut self, items: &[T], count: usize) -> Vec<T> {
        let mut left = items.to_vec();
        (0..count).map(|_| left.remove(self.below(left.len()))).collect()
    }
}

fn with_vars(count: usize, size: usize) -> (Model, Vec<Var<usize>>) {
    let mut model = Model::new();
    let xs = model.vars(count, 0..size);
    (model, xs)
}

fn tables(vars: usize, size: usize, count: usize, arity: usize, rows: usize) -> Model {
    let ((mut model, xs), mut dice) = (with_vars(vars, size), Dice(1));
    for first in (0..count).map(|number| number * vars / count) {
        let others: Vec<_> = (2..vars).map(|step| xs[(first + step) % vars]).collect();
        let scope = [vec![xs[first], xs[(first + 1) % vars]], dice.some(&others, arity - 2)].concat();
        let cells: Vec<_> = (0..rows * arity).map(|_| dice.below(size)).collect();
        model.add(table(scope, cells.chunks(arity)));
    }
    model
}

/// Different numbers, of which every `arity` in a row have a product that is one more than a multiple of 13.
fn products(arity: usize, size: usize) -> Model {
    let (mut model, xs) = with_vars(arity + 2, size);
    model.add(all_different(&xs[..arity]));
    for run in xs.windows(arity) {
        model.add(predicate(run, |values| values.iter().product::<usize>() % 13 == 1));
    }
    model
}

/// Permutations that, done three times, change nothing.
fn cube_roots_of_identity(size: usize) -> Model {
    let (mut model, once) = with_vars(size, size);
    model.add(all_different(&once));
    for start in 0..size {
        let (twice, thrice) = (model.var(0..size), model.var([start]));
        model.add(element(&once, once[start], twice));
        model.add(element(&once, twice, thrice));
    }
    model
}

/// Each place says how often its own number occurs.
fn magic_sequence(length: usize) -> Model {
    let (mut model, xs) = with_vars(length, length);
    (0..length).for_each(|value| _ = model.add(occurrences(&xs, value).equals(xs[value])));
    model.add(sum(&xs).equals(length as i64));
    model.add(linear((0..).zip(xs)).equals(length as i64));
    model
}

/// The clues of a picture of random noise.
fn nonogram(side: usize, percent_filled: usize) -> Model {
    let ((mut model, xs), mut dice) = (with_vars(side * side, 2), Dice(1));
    let picture: Vec<_> = xs.iter().map(|&cell| (cell, dice.below(100) < percent_filled)).collect();
    for (start, step) in (0..side).flat_map(|at| [(at * side, 1), (at, side)]) {
        let (line, filled): (Vec<_>, Vec<_>) =
            picture[start..].iter().step_by(step).take(side).copied().unzip();
        // The state is how much of this pattern has been read. Each 0 in it may repeat.
        let mut pattern: Vec<usize> =
            [0].into_iter().chain(filled.iter().map(|&it| it.into())).chain([0]).collect();
        pattern.dedup_by(|a, b| *a + *b == 0);
        let step = |&at: &usize, &cell: &usize| match pattern.get(at + 1) == Some(&cell) {
            true => Some(at + 1),
            false => (cell + pattern[at] == 0).then_some(at),
        };
        model.add(regular_fn(line, 0, step, |at| at + 2 >= pattern.len()));
    }
    model
}

fn knights_tours(side: usize) -> Model {
    let mut model = Model::new();
    let is_move = |a: usize, b: usize| (a / side).abs_diff(b / side) * (a % side).abs_diff(b % side) == 2;
    let near = |from: usize| from.saturating_sub(3 * side)..(side * side).min(from + 3 * side);
    let next: Vec<_> =
        (0..side * side).map(|from| model.var(near(from).filter(|&to| is_move(from, to)))).collect();
    model.add(circuit(next));
    model
}

fn clauses(vars: usize, length: usize, count: usize) -> Model {
    let ((mut model, xs), mut dice) = (with_vars(vars, 2), Dice(1));
    for _ in 0..count {
        model.add(clause(dice.some(&xs, length).iter().map(|x| x.is(dice.below(2)))));
    }
    model
}

/// Start times for tasks that may not overlap, with three hours to spare.
fn one_machine(tasks: usize) -> Model {
    let length = |task: usize| 2 + task as i64 % 5;
    let (mut model, end) = (Model::new(), (0..tasks).map(length).sum::<i64>() + 3);
    let starts: Vec<_> = (0..tasks).map(|task| model.var(0..=end - length(task))).collect();
    for (a, b) in (0..tasks).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let a_first = model.var([false, true]);
        model.add((starts[a] + length(a)).at_most(starts[b])).only_if(a_first.is(true));
        model.add((starts[b] + length(b)).at_most(starts[a])).only_if(a_first.is(false));
    }
    model
}

/// Permutations in which the gaps between neighbours all differ.
fn all_intervals(length: usize) -> Model {
    let (mut model, xs) = with_vars(length, length);
    let gaps: Vec<_> =
        xs.windows(2).map(|pair| model.map2(pair[0], pair[1], |a, b| a.abs_diff(*b))).collect();
    model.add(all_different(xs));
    model.add(all_different(gaps));
    model
}

fn queens(size: usize, mapped: bool) -> Model {
    let (mut model, rows) = with_vars(size, size);
    model.add(all_different(&rows));
    let diagonals: [&dyn Fn(usize, usize) -> usize; 2] = [&|at, row| row + at, &|at, row| row + size - at];
    for diagonal in diagonals {
        if mapped {
            let diagonals: Vec<_> =
                (0..size).map(|at| model.map(rows[at], |&row| diagonal(at, row))).collect();
            model.add(all_different(diagonals));
        } else {
            for (a, b) in (0..size).flat_map(|b| (0..b).map(move |a| (a, b))) {
                model
                    .binary_fn(rows[a], rows[b], |&first, &second| diagonal(a, first) != diagonal(b, second));
            }
        }
    }
    model
}

/// A ring of random words, each starting with the last letter of the one before.
fn word_ring(length: usize, words: usize, mapped: bool) -> Model {
    let (mut model, mut dice) = (Model::new(), Dice(1));
    let word = |_| (0..7).map(|_| char::from(b'a' + dice.below(26) as u8)).collect::<String>();
    let ring = model.vars(length, (0..words).map(word));
    let (last, first) = (|word: &String| word.as_bytes()[6], |word: &String| word.as_bytes()[0]);
    for (&before, &after) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        if mapped {
            let (end, start) = (model.map(before, last), model.map(after, first));
            model.binary_fn(end, start, |a, b| a == b);
        } else {
            model.binary_fn(before, after, |a, b| last(a) == first(b));
        }
    }
    model
}

fn build_absolute_cycle() -> Model {
    let mut model = Model::new();
    let x = model.var(1..=100_000);
    model.add(x.equals(abs(x) + 1));
    model
}

fn build_factors(bounds: RangeInclusive<i64>, product: i64) -> Model {
    let mut model = Model::new();
    let factors = model.int_vars(2, bounds);
    model.add((factors[0] * factors[1]).equals(product));
    model
}

fn build_remainders(count: usize) -> Model {
    let mut model = Model::new();
    for dividend in model.int_vars(count, -1_000_000..=1_000_000) {
        let (divisor, remainder) = (model.var([-12, 30, 60]), model.int_var(-1_000_000..=1_000_000));
        model.add((dividend % divisor).equals(remainder));
    }
    model
}

fn build_congruences(moduli: [i64; 4], solution: i64) -> Model {
    let mut model = Model::new();
    let x = model.int_var(0..=1_000_000_000_000);
    moduli.iter().for_each(|modulus| _ = model.add((x % modulus).equals(solution % modulus)));
    model
}

fn build_difference_cycle() -> Model {
    let mut model = Model::new();
    let xs = model.int_vars(3, 0..=1_000_000_000_000_000);
    (0..3).for_each(|index| _ = model.add((xs[index] + 1).at_most(xs[(index + 1) % 3])));
    model
}

fn main() {
    divan::Divan::default().max_time(Duration::from_secs(1)).config_with_args().main();
}

#[divan::bench(args = WORKLOADS.iter().map(|workload| workload.0))]
fn count(name: &str) {
    let &(_, model, limit, expected) = WORKLOADS.iter().find(|it| it.0 == name).expect("it is in the list");
    let count = model().solver().and_then(|solver| solver.count_up_to(limit));
    assert_eq!(count.expect("the model has no mistake"), expected);
}
