//! Exact covers, however they are written, against brute force and published counts.

use std::collections::BTreeSet;
use std::ops::Range;

use arcwise::constraints::{all_different, at_most_one, exactly_one, sum};
use arcwise::{CountingMethod, Error, Model, Var};
use proptest::prelude::*;
use rand::seq::{IndexedRandom, index};
use rand::{RngExt, SeedableRng};

use crate::support::pentominoes::{ITEM_COUNT, list_placements};
use crate::support::{Random, config};

fn build_pentominoes(row_count: i32) -> (Model, Vec<Var<i64>>) {
    let (mut model, placements) = (Model::new(), list_placements(row_count));
    let is_used = model.vars(placements.len(), 0..=1);
    for item in 0..ITEM_COUNT {
        let covering = placements.iter().zip(&is_used).filter(|it| it.0.contains(&item));
        model.add(sum(Vec::from_iter(covering.map(|it| *it.1))).equals(1));
    }
    (model, is_used)
}

#[test]
fn pentominoes_tile_three_by_twenty_in_eight_ways() {
    let (mut model, is_used) = build_pentominoes(3);
    let solver = model.solver().unwrap().node_limit(500_000);
    assert_eq!(solver.count().unwrap(), 8u8.into());
    let tilings: Vec<_> = solver.threads(2).solutions().map(|it| it.unwrap().values(&is_used)).collect();
    assert_eq!((tilings.len(), BTreeSet::from_iter(&tilings).len()), (8, 8));
    assert!(tilings.iter().all(|tiling| tiling.iter().sum::<i64>() == 12));
    assert!(matches!(solver.node_limit(1000).count(), Err(Error::Stopped(_))));

    // A side constraint that the root settles leaves the search to the bitsets.
    let unused = is_used.iter().enumerate().filter(|it| tilings.iter().all(|tiling| tiling[it.0] == 0));
    model.add(sum(Vec::from_iter(unused.take(50).map(|it| *it.1))).equals(0));
    let (count, statistics) =
        model.solver().unwrap().count_by(CountingMethod::Search).measure(|it| it.count());
    assert!(count.unwrap() == 8u8.into() && statistics.propagations < 1000, "{statistics:?}");

    // With any other, the engine takes the same decisions.
    model.add(sum(&is_used[..500]).at_least(2));
    assert!(model.solver().unwrap().node_limit(100_000).solve().unwrap().is_some());
}

#[test]
fn random_tilings_differ() {
    let (model, _) = build_pentominoes(6);
    let tilings = model.solver().unwrap().node_limit(100_000).random_solutions().take(3);
    assert_eq!(std::collections::HashSet::<_>::from_iter(tilings.map(Result::unwrap)).len(), 3);
}

/// The variables with these indices have these values: exactly one of them, or at most one.
type Item = (Vec<(usize, i64)>, bool);

fn post_item(model: &mut Model, xs: &[Var<i64>], (members, is_exact): &Item, is_sum: bool) {
    let conditions = members.iter().map(|&(var, value)| xs[var].is(value));
    let select = |value| Vec::from_iter(members.iter().filter(|it| it.1 == value).map(|it| xs[it.0]));
    let total = sum(select(1)) - sum(select(0)) + select(0).len() as i64;
    match (is_sum, is_exact) {
        (false, true) => model.add(exactly_one(conditions)),
        (false, false) => model.add(at_most_one(conditions)),
        (true, true) if members.len() % 2 == 0 => model.add(total.equals(1)),
        (true, true) => model.add((total * -1).equals(-1)),
        (true, false) => model.add(total.at_most(1)),
    };
}

fn check_random_cover(random: &mut Random) {
    let sizes: Vec<i64> = (0..random.random_range(5..=11))
        .map(|_| *[1, 2, 2, 2, 2, 2, 2, 2, 3].choose(random).unwrap())
        .collect();
    let (mut model, mut items) = (Model::new(), Vec::<Item>::new());
    let xs: Vec<_> = sizes.iter().map(|&size| model.var(0..size)).collect();
    for _ in 0..random.random_range(2..=6) {
        let length = random.random_range(2..=5);
        let vars = index::sample(random, xs.len(), length).into_iter();
        let members: Vec<_> = vars.map(|var| (var, i64::from(random.random_bool(0.9)))).collect();
        let is_sum = random.random() && members.iter().all(|it| sizes[it.0] <= 2);
        items.push((members, random.random_bool(0.75)));
        post_item(&mut model, &xs, &items[items.len() - 1], is_sum);
    }
    let min_total = *[0, 0, 0, 2, 2, 4].choose(random).unwrap();
    if min_total > 0 {
        model.add(sum(&xs[..4]).at_least(min_total));
    }
    let holds = |values: &Vec<i64>| {
        let count = |members: &[(usize, i64)]| members.iter().filter(|it| values[it.0] == it.1).count();
        values[..4].iter().sum::<i64>() >= min_total
            && items.iter().all(|(members, is_exact)| (usize::from(*is_exact)..=1).contains(&count(members)))
    };
    let decode = |mut number: i64| Vec::from_iter(sizes.iter().map(|size| (number % size, number /= size).0));
    check_queries(&model, &xs, (0..sizes.iter().product()).map(decode).filter(holds).collect(), random);
}

fn check_queries(model: &Model, xs: &[Var<i64>], mut expected: Vec<Vec<i64>>, random: &mut Random) {
    expected.sort();
    let mut solver = model.solver().unwrap();
    for _ in 0..3 {
        let mut listed: Vec<_> = solver.solutions().map(|it| it.unwrap().values(xs)).collect();
        listed.sort();
        assert_eq!(listed, expected);
        assert_eq!(solver.count_by(CountingMethod::Search).count().unwrap(), expected.len().into());
        let firsts = BTreeSet::from_iter(expected.iter().map(|it| &it[..2]));
        assert_eq!(solver.project(&xs[..2]).count().unwrap(), firsts.len().into());
        for found in [solver.solve().unwrap(), solver.random_solutions().next().map(Result::unwrap)] {
            assert_eq!(found.map(|it| expected.contains(&it.values(xs))), expected.first().map(|_| true));
        }
        let (var, value) = (random.random_range(0..xs.len()), random.random_range(0..2));
        solver = solver.given(xs[var], value);
        expected.retain(|solution| solution[var] == value);
    }
}

/// Every variable after the first `root_count` is an affine function of an earlier one.
fn check_random_links(random: &mut Random) {
    let (root_count, mut model) = (random.random_range(3..=5), Model::new());
    let size = if random.random() { root_count } else { 2 * root_count };
    let (mut xs, mut links) = (model.vars(root_count, 0..size as i64), Vec::new());
    for index in 0..root_count + random.random_range(0..2) {
        let (scale, offset) =
            *[(1, 0), (1, 1), (1, 2), (1, -3), (-1, size as i64 - 1), (2, -1)].choose(random).unwrap();
        let excluded = random.random_range(0..4 * size as i64);
        xs.push(model.var(if size == root_count { -7..2 * size as i64 } else { 0..size as i64 }));
        model.binary_fn(xs[index], xs[root_count + index], move |&a, &b| {
            b == scale * a + offset && a != excluded
        });
        links.push((scale, offset, excluded));
    }
    let groups = [0..size, random.random_range(size - 2..xs.len().min(size + 2) - 1)..xs.len()];
    groups.iter().for_each(|group| _ = model.add(all_different(&xs[group.clone()])));
    let complete = |number: usize| {
        let mut values =
            Vec::from_iter((0..root_count).map(|it| (number / size.pow(it as u32) % size) as i64));
        for (index, &(scale, offset, excluded)) in links.iter().enumerate() {
            let value = scale * values[index] + offset;
            let domain = if size == root_count { -7..2 * size as i64 } else { 0..size as i64 };
            values.push((values[index] != excluded && domain.contains(&value)).then_some(value)?);
        }
        let is_distinct =
            |group: &Range<usize>| BTreeSet::from_iter(&values[group.clone()]).len() == group.len();
        groups.iter().all(is_distinct).then_some(values)
    };
    check_queries(&model, &xs, (0..size.pow(root_count as u32)).filter_map(complete).collect(), random);
}

/// OEIS A014552, with reversals.
#[test]
fn langford_pairings_are_counted_on_the_matrix() {
    let mut model = Model::new();
    let positions = model.vars(16, 0..16);
    for (pair, gap) in positions.chunks(2).zip(2..) {
        model.binary_fn(pair[0], pair[1], move |first, second| first + gap == *second);
    }
    model.add(all_different(&positions));
    let (count, statistics) = model.solver().unwrap().measure(|it| it.solutions().count());
    assert_eq!(count, 300);
    assert!(statistics.propagations < 10, "{statistics:?}");
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn random_covers_agree_with_brute_force(seed: u64) {
        check_random_cover(&mut Random::seed_from_u64(seed));
    }

    #[test]
    fn linked_permutations_agree_with_brute_force(seed: u64) {
        check_random_links(&mut Random::seed_from_u64(seed));
    }
}
