//! Counts along a graph's frontier, against published numbers and brute force.

use arcwise::constraints::{acyclic, regular, sum};
use arcwise::grid::Grid;
use arcwise::{BigUint, CountingMethod, Model, Var};
use proptest::prelude::*;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::support::graphs::{Graph, Property};
use crate::support::{Random, config};

fn build_grid(row_count: usize, column_count: usize) -> Graph {
    Graph {
        node_count: row_count * column_count,
        edges: Grid::new(row_count, column_count).edges().collect(),
    }
}

fn build_model(graph: &Graph, property: Property) -> (Model, Vec<Var<bool>>) {
    let mut model = Model::new();
    let xs = model.vars(graph.count_elements(property), [false, true]);
    model.add(graph.constrain(property, xs.iter().map(|&x| x.into()).collect()));
    (model, xs)
}

/// The node limit is far below what a poor order of the variables needs.
fn count(model: &Model) -> String {
    model.solver().unwrap().node_limit(1_000_000).count().unwrap().to_string()
}

fn count_trees(graph: &Graph) -> String {
    let (mut model, xs) = build_model(graph, Property::Spanning);
    model.add(acyclic(graph.edges.iter().zip(xs).map(|(&(u, v), x)| (u, v, x))));
    count(&model)
}

#[test]
fn grids_have_their_published_counts() {
    for (side, property, expected) in [
        (3, Property::Path(0, 8), "12"),
        (8, Property::Path(0, 63), "789360053252"),
        (4, Property::Cycle, "213"),
        (9, Property::Cycle, "2318527339461265"),
        (6, Property::Spanning, "2692324030864335"),
        // The empty region, and 1732082741 others.
        (6, Property::Connected, "1732082742"),
    ] {
        assert_eq!(count(&build_model(&build_grid(side, side), property).0), expected, "{property:?}");
    }
    assert_eq!([4, 6].map(|side| count_trees(&build_grid(side, side))), ["100352", "32565539635200"]);
}

#[test]
fn a_complete_graph_has_cayleys_number_of_trees() {
    let edges = (0..8).flat_map(|u| (0..u).map(move |v| (u, v))).collect();
    assert_eq!(count_trees(&Graph { node_count: 8, edges }), 8u32.pow(6).to_string());
}

#[test]
fn the_order_follows_the_graph_however_it_is_numbered() {
    let random = &mut Random::seed_from_u64(0);
    for property in [Property::Cycle, Property::Spanning, Property::Acyclic, Property::Connected] {
        let (narrow, mut wide) = (build_grid(30, 5), build_grid(5, 30));
        let expected = count(&build_model(&narrow, property).0);
        assert_eq!(count(&build_model(&wide, property).0), expected);
        let mut labels = Vec::from_iter(0..wide.node_count);
        labels.shuffle(random);
        wide.edges.iter_mut().for_each(|edge| *edge = (labels[edge.0], labels[edge.1]));
        wide.edges.shuffle(random);
        assert_eq!(count(&build_model(&wide, property).0), expected);
    }
}

#[test]
fn a_large_set_of_automaton_states_is_counted() {
    // Words with two ones `GAP` apart. Each residue class of three letters avoids that in 5 ways.
    const GAP: u32 = 14;
    let mut model = Model::new();
    let letters = model.vars(3 * GAP as usize, 0..=1);
    let skips = (1..GAP).map(|state| (state, state + 1)).chain([(0, 0), (GAP + 1, GAP + 1)]);
    let moves =
        skips.flat_map(|(from, to)| [(from, 0, to), (from, 1, to)]).chain([(0, 1, 1), (GAP, 1, GAP + 1)]);
    model.add(regular(&letters, 0, moves, [GAP + 1]));
    assert_eq!(count(&model), (8u64.pow(GAP) - 5u64.pow(GAP)).to_string());
}

/// A graph too large to be planned as one scope, with a guard, a side constraint and a given.
fn check_against_brute_force(graph: &Graph, property: Property, random: &mut Random) {
    let (mut model, size) = (Model::new(), graph.count_elements(property));
    let xs = model.vars(size + 1, [false, true]);
    let (is_guarded, max_count, given) =
        (random.random_bool(0.3), random.random_range(3..=size), random.random_range(0..size));
    let posted = model.add(graph.constrain(property, xs[..size].iter().map(|&x| x.into()).collect()));
    if is_guarded {
        posted.only_if(xs[size]);
    }
    model.add(sum(&xs[size / 3..]).at_most(max_count as i64 / 2));
    let holds = |values: &Vec<bool>| {
        values[given]
            && values[size / 3..].iter().filter(|&&it| it).count() <= max_count / 2
            && (is_guarded && !values[size] || graph.has_property(property, values))
    };
    let assignments = (0..2u32 << size).map(|bits| (0..=size).map(|bit| bits >> bit & 1 == 1).collect());
    let solutions: Vec<_> = assignments.filter(holds).collect();

    let solver = model.solver().unwrap().given(xs[given], true).count_by(CountingMethod::Decomposition);
    assert_eq!(solver.count().unwrap(), solutions.len().into());
    let marginals = solver.marginals().unwrap();
    for (index, &x) in xs.iter().enumerate() {
        assert_eq!(marginals.count(x, &true), BigUint::from(solutions.iter().filter(|it| it[index]).count()));
    }
    assert!(solver.samples().take(10).all(|sample| holds(&sample.unwrap().values(&xs))));
    let prefixes = std::collections::BTreeSet::from_iter(solutions.iter().map(|it| &it[..5]));
    assert_eq!(solver.project(&xs[..5]).count().unwrap(), prefixes.len().into());
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn random_graphs_agree_with_brute_force(seed: u64) {
        let random = &mut Random::seed_from_u64(seed);
        let graph = Graph::generate(random.random_range(5..9), 15, random);
        for &property in &graph.list_properties(random)[1..] {
            check_against_brute_force(&graph, property, random);
        }
        check_against_brute_force(&Graph::generate(15, 24, random), Property::Connected, random);
    }
}
