//! The global constraints against their definitions, through the public harness, on bitsets and on ranges.

use arcwise::constraints::*;
use arcwise::limits::MAX_BOUND;
use arcwise::testing::Harness;
use arcwise::{Model, Sum, Var};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::support::definitions::{are_distinct, is_circuit, looks_up};
use crate::support::expressions::widen;
use crate::support::{Random, config};

#[track_caller]
fn check<D: IntoIterator<Item = i64>>(
    domains: impl IntoIterator<Item = D>,
    post: impl Fn(&mut Model, &[Var<i64>]),
    holds: impl Fn(&[i64]) -> bool,
) {
    let harness = Harness::new(domains).rounds(48);
    harness.check(&post, &holds).unwrap();
    let post_wide = |model: &mut Model, xs: &[Var<i64>]| {
        let wide: Vec<_> = xs.iter().map(|&x| widen(model, x)).collect();
        post(model, &wide);
    };
    harness.check(post_wide, &holds).unwrap();
}

fn list_mixed_domains() -> [Vec<i64>; 5] {
    [vec![0, 1, 2, 3], vec![-1, 1, 2, 4], vec![1, 2], vec![0, 1, 2, 3, 4], vec![2, 3, 4]]
}

fn count_value(values: &[i64], value: i64) -> usize {
    values.iter().filter(|&&it| it == value).count()
}

#[test]
fn the_older_constraints_take_wide_variables() {
    check(list_mixed_domains(), |model, xs| _ = model.add(all_different(xs)), are_distinct);
    check(list_mixed_domains(), |model, xs| _ = model.add(circuit(xs)), is_circuit);
    check(
        list_mixed_domains(),
        |model, xs| _ = model.add(occurrences(&xs[1..], 2).equals(xs[0])),
        |it| count_value(&it[1..], 2) as i64 == it[0],
    );
    check(
        list_mixed_domains(),
        |model, xs| _ = model.add(element(&xs[2..], xs[1], xs[0])),
        |it| looks_up(&it[2..], it[1], it[0]),
    );
    check(
        list_mixed_domains(),
        |model, xs| _ = model.add(element([3, 9, 0, 3], xs[3], xs[0])),
        |it| looks_up(&[3, 9, 0, 3], it[3], it[0]),
    );
    let rows = [[0, 1, 2], [3, -1, 1], [3, 4, 2], [7, 1, 1]];
    check(
        list_mixed_domains(),
        |model, xs| _ = model.add(table(&xs[..3], rows)),
        |it| rows.iter().any(|row| row[..] == it[..3]),
    );
    let moves = [(0, 1, 0), (0, 2, 1), (1, 3, 1), (1, 2, 0), (1, 4, 1)];
    let accepts = |word: &[i64]| {
        word.iter().try_fold(0, |state, &symbol| {
            moves.iter().find(|it| (it.0, it.1) == (state, symbol)).map(|it| it.2)
        }) == Some(1)
    };
    check(list_mixed_domains(), |model, xs| _ = model.add(regular(xs, 0, moves, [1])), accepts);
}

#[test]
fn at_most_and_exactly_one() {
    let list = |xs: &[Var<i64>]| {
        [
            xs[0].is(1).into(),
            xs[1].is_not(2).into(),
            xs[2].is(2) & xs[3].at_most(xs[4]),
            xs[3].at_least(3).into(),
        ]
    };
    let count = |it: &[i64]| {
        [it[0] == 1, it[1] != 2, it[2] == 2 && it[3] <= it[4], it[3] >= 3].iter().filter(|&&it| it).count()
    };
    check(list_mixed_domains(), |model, xs| _ = model.add(at_most_one(list(xs))), |it| count(it) <= 1);
    check(list_mixed_domains(), |model, xs| _ = model.add(exactly_one(list(xs))), |it| count(it) == 1);
    check(
        vec![0..2; 9],
        |model, xs| _ = model.add(exactly_one(xs.iter().map(|x| x.is(1)))),
        |it| count_value(it, 1) == 1,
    );
}

#[test]
fn all_different_with_an_exception() {
    let holds = |it: &[i64]| are_distinct(&Vec::from_iter(it.iter().copied().filter(|&it| it != 2)));
    let post = |model: &mut Model, xs: &[Var<i64>]| _ = model.add(all_different_except(xs, 2));
    check(list_mixed_domains(), post, holds);
    Harness::new(list_mixed_domains()).domain_consistent().rounds(0).check(post, holds).unwrap();
}

#[test]
fn inverse_permutations() {
    let maps_back = |a: &[i64], b: &[i64]| {
        (0..).zip(a).all(|(index, &it)| usize::try_from(it).ok().and_then(|it| b.get(it)) == Some(&index))
    };
    for (domains, size) in [(vec![-1..3, 0..3, 0..4, 0..3, 1..3, 0..3], 3), (vec![0..2; 5], 2)] {
        let holds = |it: &[i64]| maps_back(&it[..size], &it[size..]) && maps_back(&it[size..], &it[..size]);
        check(domains, |model, xs| _ = model.add(inverse(&xs[..size], &xs[size..])), holds);
    }
    check(vec![0..4; 4], |model, xs| _ = model.add(inverse(xs, xs)), |it| maps_back(it, it));
}

#[test]
fn lexicographic_order() {
    for (first, second) in
        [(0..2, 2..4), (0..3, 2..5), (0..2, 2..5), (0..3, 3..5), (0..0, 0..0), (0..4, 1..5)]
    {
        let (first, second) = (&first, &second);
        check(
            list_mixed_domains(),
            |model, xs| _ = model.add(lex_less(&xs[first.clone()], &xs[second.clone()])),
            |it| it[first.clone()] < it[second.clone()],
        );
        let post = |model: &mut Model, xs: &[Var<i64>]| {
            _ = model.add(lex_less_or_equal(&xs[first.clone()], &xs[second.clone()]))
        };
        check(list_mixed_domains(), post, |it| it[first.clone()] <= it[second.clone()]);
    }
}

fn is_subcircuit(next: &[i64]) -> bool {
    let is_permutation = are_distinct(next) && next.iter().all(|it| (0..next.len() as i64).contains(it));
    let visited: Vec<_> = (0..next.len()).filter(|&node| next[node] != node as i64).collect();
    let measure_cycle = |&start: &usize| {
        1 + std::iter::successors(Some(next[start] as usize), |&it| Some(next[it] as usize))
            .take_while(|&it| it != start)
            .count()
    };
    is_permutation && visited.first().is_none_or(|start| measure_cycle(start) == visited.len())
}

#[test]
fn subcircuits() {
    for domains in [vec![0..6; 6], vec![-1..3; 2], vec![1..5, 0..5, 0..4, 0..6, 0..4]] {
        check(domains, |model, xs| _ = model.add(subcircuit(xs)), is_subcircuit);
    }
}

#[test]
fn nodes_and_entries_are_numbered_from_any_base() {
    for first in [1, -7, MAX_BOUND / 2] {
        let (domains, shift) =
            (|| vec![first - 1..first + 5; 4], |it: &[i64]| Vec::from_iter(it.iter().map(|it| it - first)));
        check(
            domains(),
            |model, xs| _ = model.add(circuit(xs).numbered_from(first)),
            |it| is_circuit(&shift(it)),
        );
        check(
            domains(),
            |model, xs| _ = model.add(subcircuit(xs).numbered_from(first)),
            |it| is_subcircuit(&shift(it)),
        );
        check(
            domains(),
            |model, xs| _ = model.add(element(&xs[2..], xs[0], xs[1]).numbered_from(first)),
            |it| looks_up(&it[2..], it[0] - first, it[1]),
        );
        let constants = [first + 2, first, first + 9];
        check(
            domains().into_iter().take(2),
            |model, xs| _ = model.add(element(constants, xs[0], xs[1]).numbered_from(first)),
            |it| looks_up(&constants, it[0] - first, it[1]),
        );
    }
}

#[test]
fn a_base_beyond_every_value_leaves_no_solution() {
    type Post = fn(&mut Model, &[Var<i64>], i64);
    for first in [i64::MIN, i64::MAX] {
        for bounds in [0..=3, -MAX_BOUND..=MAX_BOUND] {
            let posts: [Post; 3] = [
                |model, xs, first| _ = model.add(circuit(xs).numbered_from(first)),
                |model, xs, first| _ = model.add(subcircuit(xs).numbered_from(first)),
                |model, xs, first| _ = model.add(element(&xs[2..], xs[0], xs[1]).numbered_from(first)),
            ];
            for post in posts {
                let mut model = Model::new();
                let xs = model.int_vars(4, bounds.clone());
                post(&mut model, &xs, first);
                match model.solver() {
                    Ok(solver) => assert!(solver.solve().unwrap().is_none()),
                    Err(error) => assert!(error.to_string().contains("overflow"), "{error}"),
                }
            }
        }
    }
}

#[test]
fn bins_are_packed() {
    let sizes = [3, 2, 2, 0];
    let find_load =
        |it: &[i64], bin| (0..4).filter(|&item| it[item] == bin).map(|item| sizes[item]).sum::<i64>();
    let holds = |it: &[i64]| {
        it[..4].iter().all(|bin| (0..2).contains(bin)) && [find_load(it, 0), find_load(it, 1)] == it[4..]
    };
    check(
        [-1..2, 0..3, 0..2, 0..3, 0..6, 2..8],
        |model, xs| _ = model.add(bin_packing(&xs[..4], sizes, &xs[4..])),
        holds,
    );
}

/// A constant, or a variable by its index.
#[derive(Clone, Copy, Debug)]
struct Operand(i64, Option<usize>);

impl Operand {
    fn read(self, values: &[i64]) -> i128 {
        self.1.map_or(self.0, |index| values[index]).into()
    }

    fn build(self, vars: &[Var<i64>]) -> Sum {
        self.1.map_or(self.0.into(), |index| vars[index].into())
    }
}

/// Each is a start, a duration, a demand and a presence.
fn generate_tasks(count: usize, domains: &mut Vec<Vec<i64>>, random: &mut Random) -> Vec<[Operand; 4]> {
    let origin = if random.random_bool(0.2) { MAX_BOUND - 2_000_000_000_000 } else { -2 };
    let mut generate =
        |values: std::ops::RangeInclusive<i64>, share: f64, constant: i64, random: &mut Random| {
            let is_variable =
                random.random_bool(share) && domains.iter().map(Vec::len).product::<usize>() < 3000;
            domains.extend(is_variable.then(|| values.collect()));
            Operand(constant, is_variable.then(|| domains.len() - 1))
        };
    let generate_task = |_| {
        let start = origin + random.random_range(0..4);
        [
            generate(start..=start + random.random_range(1..6), 0.9, start, random),
            generate(
                random.random_range(-1..2)..=random.random_range(2..4),
                0.2,
                random.random_range(0..5),
                random,
            ),
            generate(random.random_range(0..2)..=2, 0.2, random.random_range(1..4), random),
            generate(0..=1, 0.25, 1, random),
        ]
    };
    (0..count).map(generate_task).collect()
}

fn build_interval([start, duration, _, presence]: &[Operand; 4], vars: &[Var<i64>]) -> Interval {
    Interval::new(start.build(vars), duration.build(vars)).present_if(presence.build(vars).equals(1))
}

/// The times of a present task, or `None` if it is absent.
fn read_times(
    [start, duration, _, presence]: &[Operand; 4],
    values: &[i64],
) -> Option<std::ops::Range<i128>> {
    (presence.read(values) == 1).then(|| start.read(values)..start.read(values) + duration.read(values))
}

fn fits_resource(tasks: &[[Operand; 4]], capacity: i128, values: &[i64]) -> bool {
    let present: Vec<_> =
        tasks.iter().filter_map(|task| Some((read_times(task, values)?, task[2].read(values)))).collect();
    let find_load = |time| present.iter().filter(|it| it.0.contains(&time)).map(|it| it.1).sum::<i128>();
    capacity >= 0
        && present.iter().all(|(times, _)| times.start <= times.end && find_load(times.start) <= capacity)
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn cardinality_is_domain_consistent_at_the_root(seed: u64) {
        let random = &mut Random::seed_from_u64(seed);
        let counts: Vec<_> = (0..4).map(|_| (random.random_range(0..5), random.random_range(0..2)..=random.random_range(1..4))).collect();
        let holds = |it: &[i64]| counts.iter().all(|(value, range)| range.contains(&count_value(it, *value)));
        let post = |model: &mut Model, xs: &[Var<i64>]| _ = model.add(cardinality(xs, counts.clone()));
        check(list_mixed_domains(), post, holds);
        let mut model = Model::new();
        let xs = list_mixed_domains().map(|values| model.var(values));
        post(&mut model, &xs);
        prop_assert_eq!(model.solver()?.propagate()?, model.solver()?.possible_values()?);
    }

    #[test]
    fn intervals_do_not_overlap(seed: u64) {
        let (random, mut domains) = (&mut Random::seed_from_u64(seed), Vec::new());
        let mut tasks = generate_tasks(random.random_range(2..6), &mut domains, random);
        tasks.iter_mut().for_each(|task| task[2] = Operand(1, None));
        check(domains, |model, xs| _ = model.add(no_overlap(tasks.iter().map(|task| build_interval(task, xs)))), |it| fits_resource(&tasks, 1, it));
    }

    #[test]
    fn a_resource_is_not_overloaded(seed: u64) {
        let (random, mut domains) = (&mut Random::seed_from_u64(seed), vec![vec![-1, 3, 4]]);
        let (tasks, capacity) = (generate_tasks(random.random_range(1..7), &mut domains, random), Operand(3, random.random_bool(0.3).then_some(0)));
        let post = |model: &mut Model, xs: &[Var<i64>]| {
            model.add(cumulative(tasks.iter().map(|task| (build_interval(task, xs), task[2].build(xs))), capacity.build(xs)));
        };
        check(domains, post, |it| fits_resource(&tasks, capacity.read(it), it));
    }

    #[test]
    fn rectangles_do_not_overlap(seed: u64) {
        let (random, mut domains) = (&mut Random::seed_from_u64(seed), Vec::new());
        let sides = generate_tasks(2 * random.random_range(2..5), &mut domains, random);
        let post = |model: &mut Model, xs: &[Var<i64>]| {
            model.add(no_overlap_2d(sides.chunks(2).map(|it| (build_interval(&it[0], xs), build_interval(&it[1], xs)))));
        };
        let holds = |values: &[i64]| {
            let present: Vec<_> = sides.chunks(2).filter_map(|it| Some([read_times(&it[0], values)?, read_times(&it[1], values)?])).collect();
            let overlaps = |a: usize, b: usize| (0..2).all(|axis| present[a][axis].clone().any(|it| present[b][axis].contains(&it)));
            present.iter().flatten().all(|it| it.start <= it.end) && (0..present.len()).all(|a| (0..a).all(|b| !overlaps(a, b)))
        };
        check(domains, post, holds);
    }
}

#[test]
fn each_scheduling_rule_prunes_where_the_simpler_ones_cannot() -> arcwise::Result<()> {
    let find_earliest = |tasks: &[(i64, i64, i64)], capacity: i64| {
        let mut model = Model::new();
        let starts: Vec<_> = tasks
            .iter()
            .map(|&(min, end, duration)| model.int_var(1000 * min..=1000 * (end - duration)))
            .collect();
        model.add(cumulative(
            starts.iter().zip(tasks).map(|(start, task)| (Interval::new(start, 1000 * task.2), 1)),
            capacity,
        ));
        model
            .solver()
            .and_then(|solver| solver.propagate())
            .map(|domains| domains.map(|it| it.bounds(starts[0]).0 / 1000))
    };
    // Edge finding, detectable precedences, energy overload, and timetabling without and with an overlap.
    assert_eq!(find_earliest(&[(4, 30, 4), (5, 13, 3), (5, 13, 3), (13, 18, 5)], 1)?, Some(18));
    assert_eq!(find_earliest(&[(14, 35, 5), (0, 25, 11), (1, 27, 10)], 1)?, Some(21));
    assert_eq!(find_earliest(&[(0, 10, 3); 7], 2)?, None);
    assert_eq!(find_earliest(&[(0, 20, 3), (1, 6, 4), (2, 7, 4)], 2)?, Some(0));
    assert_eq!(find_earliest(&[(1, 20, 3), (1, 6, 4), (2, 7, 4)], 2)?, Some(5));
    Ok(())
}

#[test]
fn all_different_on_wide_ranges_is_bounds_consistent() -> arcwise::Result<()> {
    let mut model = Model::new();
    let xs = [3..=4, 2..=4, 3..=4, 2..=5, 2..=1 << 50, -1 << 50..=5].map(|bounds| model.int_var(bounds));
    model.add(all_different(xs));
    let domains = model.solver()?.propagate()?.unwrap();
    assert_eq!([domains.bounds(xs[4]).0, domains.bounds(xs[5]).1], [6, 1]);
    Ok(())
}
