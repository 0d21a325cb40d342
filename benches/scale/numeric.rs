//! The families of wide integers, expressions, global constraints and intervals.

use arcwise::constraints::{
    Interval, abs, all_different, all_different_except, bin_packing, cardinality, cumulative, exactly_one,
    inverse, lex_less, max, no_overlap, no_overlap_2d, subcircuit, sum,
};
use arcwise::{Model, Var};
use rand::RngExt;

use crate::families::{Vars, random};

const WIDE_BOUND: i64 = 1_000_000_000;

pub fn wide_chain(model: &mut Model, length: usize) -> Vars {
    let xs = model.int_vars(length, 0..=WIDE_BOUND);
    xs.windows(2).for_each(|pair| _ = model.add((pair[0] + 7).at_most(pair[1])));
    xs
}

pub fn wide_cycle(model: &mut Model, length: usize) -> Vars {
    let xs = wide_chain(model, length);
    model.add(xs[length - 1].at_most(xs[0]));
    xs
}

/// Presolve moves every inequality to the first variable.
pub fn aliases(model: &mut Model, length: usize) -> Vars {
    let xs = model.int_vars(length, 0..=WIDE_BOUND);
    xs.windows(2).for_each(|pair| _ = model.add((pair[0] + 7).equals(pair[1])));
    xs.windows(3).for_each(|three| _ = model.add((three[0] + three[1]).at_least(three[2] + 1000)));
    xs
}

fn post_on_triples(model: &mut Model, count: usize, post: fn(&mut Model, &[Var<i64>])) -> Vars {
    let xs = model.int_vars(3 * count, 2..=1_000_000);
    xs.chunks(3).for_each(|triple| post(model, triple));
    xs
}

pub fn products(model: &mut Model, count: usize) -> Vars {
    post_on_triples(model, count, |model, xs| _ = model.add((xs[0] * xs[1]).equals(xs[2] + 1000)))
}

pub fn divisions(model: &mut Model, count: usize) -> Vars {
    post_on_triples(model, count, |model, xs| _ = model.add((xs[0] / xs[1]).equals(xs[2] % xs[1] + 3)))
}

pub fn distances(model: &mut Model, length: usize) -> Vars {
    let xs = model.int_vars(length, 0..=WIDE_BOUND);
    xs.windows(2).for_each(|pair| _ = model.add(abs(pair[0] - pair[1]).at_least(1000)));
    xs
}

pub fn long_maximum(model: &mut Model, length: usize) -> Vars {
    let xs = model.int_vars(length, 0..=WIDE_BOUND);
    model.add(max(&xs).equals(5000));
    xs
}

pub fn chain_of_conditions(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..10);
    xs.windows(3).for_each(|it| _ = model.add(it[0].at_most(it[1]) ^ it[1].at_most(it[2])));
    xs
}

pub fn long_exactly_one(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..4);
    model.add(exactly_one(xs.iter().map(|x| x.at_most(1))));
    xs
}

pub fn long_cardinality(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..10);
    model.add(cardinality(&xs, (0..10).map(|value| (value, length / 11..=length / 9))));
    xs
}

pub fn partial_permutation(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(length, 0..length as i64);
    model.add(all_different_except(&xs, length as i64 - 1));
    xs
}

pub fn inverse_permutations(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(2 * length, 0..length as i64);
    model.add(inverse(&xs[..length], &xs[length..]));
    xs
}

pub fn long_lex_less(model: &mut Model, length: usize) -> Vars {
    let xs = model.vars(2 * length, 0..3);
    model.add(lex_less(&xs[..length], &xs[length..]));
    xs
}

pub fn partial_tour(model: &mut Model, node_count: usize) -> Vars {
    let xs = model.vars(node_count, 0..node_count as i64);
    model.add(subcircuit(&xs));
    (0..).zip(&xs).step_by(2).for_each(|(node, x)| _ = model.add(x.is_not(node)));
    xs
}

pub fn packed_bins(model: &mut Model, item_count: usize) -> Vars {
    let (bins, random) = (model.vars(item_count, 0..20), &mut random());
    let sizes: Vec<i64> = bins.iter().map(|_| random.random_range(1..100)).collect();
    let loads = model.int_vars(20, 0..=sizes.iter().sum::<i64>() / 18);
    model.add(bin_packing(&bins, sizes, loads));
    bins
}

pub fn wide_all_different(model: &mut Model, length: usize) -> Vars {
    let xs = model.int_vars(length, 0..=WIDE_BOUND);
    model.add(all_different(&xs));
    xs
}

/// Task `i` may start within a window that overlaps those of about 20 others.
fn declare_tasks(model: &mut Model, count: usize, spacing: i64) -> (Vars, Vec<Interval>) {
    let random = &mut random();
    let starts: Vars =
        (0..count as i64).map(|it| model.int_var(spacing * it..=spacing * (it + 20))).collect();
    let intervals =
        starts.iter().map(|start| Interval::new(start, random.random_range(10..100i64))).collect();
    (starts, intervals)
}

pub fn one_machine(model: &mut Model, task_count: usize) -> Vars {
    let (starts, intervals) = declare_tasks(model, task_count, 100);
    model.add(no_overlap(intervals));
    starts
}

pub fn optional_tasks(model: &mut Model, task_count: usize) -> Vars {
    let ((starts, intervals), presences) =
        (declare_tasks(model, task_count, 100), model.vars(task_count, [false, true]));
    model
        .add(no_overlap(intervals.into_iter().zip(&presences).map(|(it, presence)| it.present_if(presence))));
    model.add(sum(&presences).at_least(task_count as i64 / 2));
    starts
}

pub fn shared_resource(model: &mut Model, task_count: usize) -> Vars {
    let (starts, intervals) = declare_tasks(model, task_count, 30);
    model.add(cumulative(intervals.into_iter().zip((1..=3).cycle()), 6));
    starts
}

pub fn rectangles(model: &mut Model, count: usize) -> Vars {
    let ((lefts, widths), bottoms) = (declare_tasks(model, count, 30), model.int_vars(count, 0..=200));
    model.add(no_overlap_2d(widths.into_iter().zip(bottoms.iter().map(|bottom| Interval::new(bottom, 40)))));
    [lefts, bottoms].concat()
}
