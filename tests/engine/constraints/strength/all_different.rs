//! All-different against matchings found afresh, and the circuits that are built on it.

use std::collections::{BTreeMap, BTreeSet};

use arcwise::constraints::{all_different, circuit};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::{Domains, Random, at_each_stage, fixpoint, is_within};

fn has_matching(domains: &Domains) -> bool {
    fn place(
        var: usize,
        domains: &Domains,
        holders: &mut BTreeMap<i64, usize>,
        seen: &mut BTreeSet<i64>,
    ) -> bool {
        domains[var].iter().any(|&value| {
            let is_free = seen.insert(value)
                && holders.get(&value).copied().is_none_or(|holder| place(holder, domains, holders, seen));
            holders.extend(is_free.then_some((value, var)));
            is_free
        })
    }
    let holders = &mut BTreeMap::new();
    (0..domains.len()).all(|var| place(var, domains, holders, &mut BTreeSet::new()))
}

fn matched_values(domains: &Domains) -> Option<Domains> {
    let is_matched = |var: usize, value: i64| {
        let mut held = domains.clone();
        held[var] = vec![value];
        has_matching(&held)
    };
    let kept = |var: usize| domains[var].iter().copied().filter(|&value| is_matched(var, value)).collect();
    has_matching(domains).then(|| (0..domains.len()).map(kept).collect())
}

fn remove_taken(domains: &mut Domains) {
    for var in 0..domains.len() {
        if let [taken] = domains[var][..] {
            let others = domains.iter_mut().enumerate().filter(|(other, _)| *other != var);
            others.for_each(|(_, domain)| domain.retain(|&value| value != taken));
        }
    }
}

/// For a group that needs every one of the values from 0 up.
fn place_last(domains: &mut Domains) {
    remove_taken(domains);
    for value in 0..domains.len() as i64 {
        match (0..domains.len()).filter(|&var| domains[var].contains(&value)).collect::<Vec<_>>()[..] {
            [] => domains[0].clear(),
            [only] => domains[only] = vec![value],
            _ => {}
        }
    }
}

/// Each variable keeps a few values, mostly from a pool little larger than the group, so that Hall sets abound.
fn crowded(declared: &Domains, random: &mut Random) -> Domains {
    let mut pool = Vec::new();
    for domain in declared {
        let mut untaken = domain.iter().filter(|value| !pool.contains(*value)).collect::<Vec<_>>();
        untaken.shuffle(random);
        pool.push(*untaken.pop().unwrap_or(&domain[0]));
    }
    let mut narrow = |(domain, &own): (&Vec<i64>, &i64)| {
        let mut kept = BTreeSet::from_iter(pool.sample(random, 3).copied().skip(random.random_range(0..3)));
        kept.insert(if random.random_bool(0.9) { own } else { *domain.choose(random).unwrap() });
        kept.extend(domain.choose(random).filter(|_| random.random_bool(0.1)));
        kept.into_iter().filter(|value| domain.contains(value)).collect()
    };
    declared.iter().zip(&pool).map(&mut narrow).collect()
}

#[test]
fn propagate_leaves_only_values_in_a_matching() {
    let random = &mut Random::seed_from_u64(1);
    for (members, keys) in [(3, 4), (8, 10), (12, 60), (12, 120), (14, 190), (40, 300), (9, 700)] {
        for form in 0..4 {
            let mut domain = |_| match form {
                0 => (0..keys).collect(),
                1 => (random.random_range(0..=keys / 2)..keys - random.random_range(0..=keys / 4)).collect(),
                2 => (0..keys).filter(|&value| value < 2 || random.random_bool(0.8)).collect(),
                _ => (0..keys).filter(|&value| value % 16 == 3 || random.random_ratio(1, 40)).collect(),
            };
            let declared: Domains = (0..members).map(&mut domain).collect();
            let stages: Vec<_> = (0..12).map(|_| crowded(&declared, random)).collect();
            at_each_stage(
                &declared,
                &stages,
                |model, xs| _ = model.add(all_different(xs)),
                |stage, left| {
                    assert!(is_within(&left.in_search, &fixpoint(stage.clone(), remove_taken)));
                    assert_eq!(left.by_propagate, matched_values(stage), "from {stage:?}");
                },
            );
        }
    }
}

#[test]
fn a_value_with_one_place_left_goes_there() {
    let random = &mut Random::seed_from_u64(1);
    for size in [4, 9, 17, 40, 64] {
        let declared = vec![(0..size).collect(); size as usize];
        let stages: Vec<_> = (0..20).map(|_| crowded(&declared, random)).collect();
        at_each_stage(
            &declared,
            &stages,
            |model, xs| _ = model.add(all_different(xs)),
            |stage, left| {
                assert_eq!(left.in_search, fixpoint(stage.clone(), place_last), "from {stage:?}");
            },
        );
    }
}

fn forbid_short_cycles(domains: &mut Domains) {
    place_last(domains);
    for start in 0..domains.len() {
        let (mut end, mut nodes) = (start, 1);
        while let [next] = domains[end][..]
            && next as usize != start
            && nodes < domains.len()
        {
            (end, nodes) = (next as usize, nodes + 1);
        }
        if nodes < domains.len() {
            domains[end].retain(|&next| next as usize != start);
        }
    }
}

fn reaches_all(domains: &Domains, start: usize) -> bool {
    let (mut seen, mut unread) = (BTreeSet::from([start as i64]), vec![start as i64]);
    while let Some(node) = unread.pop() {
        unread.extend(domains[node as usize].iter().filter(|&&next| seen.insert(next)));
    }
    seen.len() == domains.len()
}

#[test]
fn a_circuit_enters_each_node_closes_no_cycle_early_and_stays_connected() {
    let random = &mut Random::seed_from_u64(1);
    for nodes in [7, 12, 30, 70] {
        let arcs =
            |node: i64| BTreeSet::from([-3, -2, -1, 1, 2, 3].map(|jump| (node + jump).rem_euclid(nodes)));
        let declared: Domains = (0..nodes).map(|node| arcs(node).into_iter().collect()).collect();
        let mut stage = |number: i64| -> Domains {
            // Every other stage has two halves, with arcs between them in one direction at most.
            let crosses = |node: i64, next: i64| {
                (node < nodes / 2) != (next < nodes / 2)
                    && (number % 4 == 1 || (node < next) == (number % 8 == 3))
            };
            let mut keeps = |node: i64, next: i64| match number % 2 {
                0 => next == (node + 1) % nodes || random.random_bool(0.2),
                _ => !crosses(node, next),
            };
            (0..nodes)
                .map(|node| arcs(node).into_iter().filter(|&next| keeps(node, next)).collect())
                .collect()
        };
        let stages: Vec<_> = (0..24).map(&mut stage).collect();
        at_each_stage(
            &declared,
            &stages,
            |model, xs| _ = model.add(circuit(xs)),
            |stage, left| {
                assert!(
                    is_within(&left.in_search, &fixpoint(stage.clone(), forbid_short_cycles)),
                    "from {stage:?}"
                );
                assert_eq!(
                    left.by_propagate.is_some(),
                    (0..stage.len()).all(|start| reaches_all(stage, start))
                );
            },
        );
    }
}
