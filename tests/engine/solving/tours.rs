//! Shortest tours, which the relaxation bounds with subtour cuts, against the dynamic program of Held and Karp.

use arcwise::constraints::circuit;
use arcwise::{Model, Sum};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::support::{Random, config};

/// By source and target. `None` where there is no arc.
type Costs = Vec<Vec<Option<i64>>>;

fn build_tour(costs: &Costs) -> (Model, Sum) {
    let (mut model, mut successors, mut length) = (Model::new(), Vec::new(), Sum::from(0));
    for row in costs {
        let successor = model.var((0..row.len()).filter(|&target| row[target].is_some()));
        length += model.map(successor, |&target| row[target].unwrap());
        successors.push(successor);
    }
    model.add(circuit(&successors));
    (model, length)
}

fn find_shortest_length(costs: &Costs) -> Option<i64> {
    // By the set of nodes entered and the last of them, on a path from node 0.
    let mut lengths = vec![vec![None; costs.len()]; 1 << costs.len()];
    lengths[0][0] = Some(0);
    for (set, last) in
        (0..lengths.len()).step_by(2).flat_map(|set| (0..costs.len()).map(move |last| (set, last)))
    {
        for next in (0..costs.len()).filter(|next| set >> next & 1 == 0) {
            let length = lengths[set][last].zip(costs[last][next]).map(|(length, cost)| length + cost);
            let known = &mut lengths[set | 1 << next][next];
            *known = known.iter().copied().chain(length).min();
        }
    }
    lengths[lengths.len() - 1][0]
}

proptest! {
    #![proptest_config(config(60))]

    /// The nodes are in clusters, so that the cheapest assignment has subtours.
    #[test]
    fn shortest_tours_agree_with_dynamic_programming(seed: u64, node_count in 6..13usize, density in 0.2..1.0f64) {
        let random = &mut Random::seed_from_u64(seed);
        let mut draw_cost = |source: usize, target: usize| {
            let cost = random.random_range(-30..10) + if source / 3 == target / 3 { 0 } else { 50 };
            (target == (source + 1) % node_count || random.random_bool(density)).then_some(cost)
        };
        let costs: Costs = (0..node_count).map(|source| (0..node_count).map(|it| draw_cost(source, it)).collect()).collect();
        let ((model, length), expected) = (build_tour(&costs), find_shortest_length(&costs));
        let solver = model.solver().unwrap();
        for solver in [solver.stress_learning(None, false), solver] {
            prop_assert_eq!(solver.minimize(&length).unwrap().map(|optimum| optimum.value()), expected);
        }
    }
}

/// In Manhattan distances, no tour through a rectangle's corners is shorter than its perimeter.
#[test]
fn a_tour_of_forty_nodes_is_proved_shortest() -> arcwise::Result<()> {
    let (random, mut points) =
        (&mut Random::seed_from_u64(1), vec![[0, 0], [0, 500], [500, 0], [500, 500i64]]);
    for side in 0..36 {
        let (along, across) = (random.random_range(0..500), side % 2 * 500);
        points.push(if side % 4 < 2 { [along, across] } else { [across, along] });
    }
    let measure = |a: &[i64; 2], b: &[i64; 2]| Some((a[0] - b[0]).abs() + (a[1] - b[1]).abs());
    let (model, length) =
        build_tour(&points.iter().map(|a| points.iter().map(|b| measure(a, b)).collect()).collect());
    assert_eq!(
        model.solver()?.node_limit(100_000).minimize(length)?.map(|optimum| optimum.value()),
        Some(2000)
    );
    Ok(())
}
