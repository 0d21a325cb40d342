//! The graph constraints against their definitions, and what each of their rules prunes.

use arcwise::constraints::*;
use arcwise::grid::Grid;
use arcwise::testing::Harness;
use arcwise::{Condition, Model, Solver, Var};
use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::graphs::{Graph, Property, Selector};
use crate::support::{Random, config};

fn check(harness: Harness<i64>, graph: &Graph, property: Property, selectors: &[Selector]) {
    let post = |model: &mut Model, xs: &[Var<i64>]| {
        model.add(graph.constrain(property, selectors.iter().map(|it| it.build(xs)).collect()));
    };
    let holds = |values: &[i64]| {
        graph.has_property(property, &Vec::from_iter(selectors.iter().map(|it| it.holds(values))))
    };
    if let Err(failure) = harness.rounds(24).check(post, holds) {
        panic!("{property:?} on {graph:?} with {selectors:?}: {failure}");
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn each_element_has_its_own_variable(seed: u64) {
        let random = &mut Random::seed_from_u64(seed);
        let node_count = random.random_range(1..=8);
        let graph = Graph::generate(node_count, random.random_range(node_count - 1..=10), random);
        for property in graph.list_properties(random) {
            let selectors: Vec<_> = (0..graph.count_elements(property)).map(|var| Selector::Is(var, 1)).collect();
            let harness = Harness::new(vec![0..2; selectors.len()]).seed(seed);
            let is_exact = !matches!(property, Property::Cycle | Property::Path(..));
            check(if is_exact { harness.domain_consistent() } else { harness }, &graph, property, &selectors);
        }
    }

    #[test]
    fn elements_share_variables(seed: u64) {
        let random = &mut Random::seed_from_u64(seed);
        let node_count = random.random_range(2..=9);
        let graph = Graph::generate(node_count, node_count + random.random_range(0..6), random);
        let domains: Vec<Vec<_>> = (0..6).map(|_| (0..random.random_range(2..5)).collect()).collect();
        for property in graph.list_properties(random) {
            let generate = |element: usize| Selector::generate(element % domains.len(), &domains, random);
            let selectors: Vec<_> = (0..graph.count_elements(property)).map(generate).collect();
            check(Harness::new(domains.clone()).seed(seed), &graph, property, &selectors);
        }
    }
}

/// A filter searches the whole graph on its first run, and after that only around each change.
fn check_local_search(graph: &Graph, property: Property, random: &mut Random) {
    let mut model = Model::new();
    let xs = model.vars(graph.count_elements(property), [false, true]);
    model.add(graph.constrain(property, xs.iter().map(|&x| x.into()).collect()));
    let read = |solver: Solver| {
        let domains = solver.propagate().unwrap()?;
        Some(xs.iter().map(|&x| domains.values(x).copied().collect::<Vec<_>>()).collect::<Vec<_>>())
    };
    let mut state = read(model.solver().unwrap());
    while let Some(domains) = state {
        let open: Vec<_> = xs.iter().zip(domains).filter(|it| it.1.len() == 2).map(|it| *it.0).collect();
        let count = random.random_range(1..=2);
        let givens: Vec<_> = open.sample(random, count).map(|&x| (x, random.random_bool(0.2))).collect();
        let local = read(model.solver().unwrap().given_all(givens.clone()));
        givens.iter().for_each(|&(x, value)| _ = model.unary_fn(x, |&it| it == value));
        assert_eq!(local, read(model.solver().unwrap()), "{property:?} on {graph:?} with {givens:?}");
        state = local.filter(|_| !givens.is_empty());
    }
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn local_and_global_searches_prune_alike(seed: u64) {
        let random = &mut Random::seed_from_u64(seed);
        let grid = Graph { node_count: 49, edges: Grid::new(7, 7).edges().collect() };
        for graph in [grid, Graph::generate(25, 60, random)] {
            graph.list_properties(random).into_iter().for_each(|it| check_local_search(&graph, it, random));
        }
    }
}

/// In a random order, a large graph has a frontier of more nodes than one word holds.
#[test]
fn summaries_hold_a_wide_frontier() {
    let (ring, chords) = ((0..60).map(|node| (node, (node + 1) % 60)), [(0, 30), (10, 45), (20, 22)]);
    let graph = Graph { node_count: 60, edges: ring.chain(chords).collect() };
    for property in
        [Property::Connected, Property::Spanning, Property::Acyclic, Property::Cycle, Property::Path(0, 20)]
    {
        let select = |element: usize| Selector::Is(if element < 60 { element / 10 } else { element - 54 }, 1);
        check(
            Harness::new(vec![0..2; 9]),
            &graph,
            property,
            &Vec::from_iter((0..graph.count_elements(property)).map(select)),
        );
    }
}

#[test]
fn a_long_path_needs_no_deep_stack() {
    const SIDE: usize = 300;
    let grid = Grid::new(SIDE, SIDE);
    // Only the edges of a path that winds through every row are open.
    let is_open = move |(u, v): (usize, usize)| {
        v == u + 1 || u % SIDE == if (u / SIDE).is_multiple_of(2) { SIDE - 1 } else { 0 }
    };
    let graph = Graph { node_count: grid.cell_count(), edges: grid.edges().collect() };
    let last = SIDE * (SIDE - 1);
    let test = move || {
        for property in [Property::Spanning, Property::Path(0, last)] {
            let mut model = Model::new();
            let xs = model.vars(grid.edge_count(), [false, true]);
            model.add(graph.constrain(property, xs.iter().map(|&x| x.into()).collect()));
            let closed = xs.iter().zip(grid.edges()).filter(|it| !is_open(it.1)).map(|it| (*it.0, false));
            let solution = model.solver().unwrap().given_all(closed).solve().unwrap().unwrap();
            assert!(grid.edges().map(is_open).eq(solution.values(&xs)));
        }
        let mut model = Model::new();
        let xs = model.vars(grid.cell_count(), [false, true]);
        model.add(connected(&xs, grid.edges().filter(|&edge| is_open(edge))));
        let solver = model.solver().unwrap().given_all([(xs[0], true), (xs[last], true)]);
        assert!(solver.solve().unwrap().unwrap().values(&xs).into_iter().all(|it| it));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

/// What propagation makes of elements that are written `1` for selected, `0` for excluded and `?` for open.
fn propagate(edges: &[(usize, usize)], property: Property, states: &str) -> Option<String> {
    let (mut model, node_count) = (Model::new(), edges.iter().map(|&(u, v)| u.max(v) + 1).max()?);
    let xs = model.vars(states.len(), ['0', '1']);
    let graph = Graph { node_count, edges: edges.to_vec() };
    model.add(graph.constrain(property, xs.iter().map(|x| x.is('1').into()).collect()));
    let givens = xs.iter().copied().zip(states.chars()).filter(|it| it.1 != '?');
    let domains = model.solver().unwrap().given_all(givens).propagate().unwrap()?;
    Some(
        xs.iter()
            .map(|&x| if domains.size(x) == 1 { *domains.values(x).next().unwrap() } else { '?' })
            .collect(),
    )
}

#[test]
fn cycles_and_paths_prune_by_degrees_bridges_and_articulation_points() {
    let triangles = |u: usize| [(0, 1), (1, 2), (2, 0), (u, u + 1), (u + 1, u + 2), (u + 2, u)];
    let dumbbell = [&triangles(3)[..], &[(2, 3)]].concat();
    assert_eq!(propagate(&dumbbell, Property::Cycle, "???????").unwrap(), "??????0");
    assert_eq!(propagate(&dumbbell, Property::Cycle, "1??????").unwrap(), "1110000");
    assert_eq!(propagate(&dumbbell, Property::Path(2, 4), "???????").unwrap(), "000???1");
    let cliques =
        |u: usize| [&triangles(u)[..], &[(0, 7), (1, 7), (2, 7), (u, 8), (u + 1, 8), (u + 2, 8)]].concat();
    for edges in [cliques(2), cliques(3)] {
        assert_eq!(propagate(&edges, Property::Cycle, "1???????????").unwrap(), "1??000???000");
        assert_eq!(propagate(&edges, Property::Cycle, "1???1???????"), None);
    }
}

#[test]
fn degenerate_graphs_have_their_counts() -> arcwise::Result<()> {
    type Edges = Vec<(usize, usize, Var<bool>)>;
    let count = |build: &dyn Fn(Edges) -> GraphConstraint, edges: &[(usize, usize)]| {
        let mut model = Model::new();
        let edges = edges.iter().map(|&(u, v)| (u, v, model.var([false, true]))).collect();
        model.add(build(edges));
        model.solver()?.count_up_to(99)
    };
    assert_eq!(count(&single_cycle, &[])?, 0);
    assert_eq!(count(&single_cycle, &[(7, 7), (usize::MAX, 7), (7, usize::MAX)])?, 2);
    assert_eq!(count(&acyclic, &[])?, 1);
    assert_eq!(count(&acyclic, &[(7, 7), (usize::MAX, 7), (7, usize::MAX)])?, 3);
    assert_eq!(count(&|edges| single_path(edges, 5, 5), &[(0, 1), (5, 5)])?, 1);
    assert_eq!(count(&|edges| single_path(edges, 0, 5), &[(0, 1)])?, 0);
    assert_eq!(count(&|edges| spanning_connected(0, edges), &[])?, 1);
    assert_eq!(count(&|edges| spanning_connected(1, edges), &[(0, 0)])?, 2);
    assert_eq!(count(&|edges| spanning_connected(usize::MAX, edges), &[(0, 1)])?, 0);
    Ok(())
}

#[test]
fn a_node_out_of_range_or_an_endless_list_is_an_error() {
    let describe_error = |constraint: GraphConstraint| {
        let mut model = Model::new();
        model.add(constraint);
        model.solver().unwrap_err().to_string()
    };
    let always = Condition::constant(true);
    let message = describe_error(connected([&always; 3], [(0, 1), (3, 2)]));
    assert!(
        message.contains("connected") && message.contains("node 3 is out of range: edge 1 is (3, 2)"),
        "{message}"
    );
    assert!(describe_error(spanning_connected(2, [(0, 2, &always)])).contains("there are 2 nodes"));
    assert!(describe_error(connected([&always], std::iter::repeat((0, 0)))).contains("items in one list"));
}

#[test]
fn a_grid_agrees_with_its_definition() {
    for grid in
        (0..5).flat_map(|row_count| (0..5).map(move |column_count| Grid::new(row_count, column_count)))
    {
        let are_adjacent = |first, second| {
            let positions = grid.position(first).zip(grid.position(second));
            positions.is_some_and(|(a, b): ((usize, usize), _)| a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1)
        };
        let edges: Vec<_> = grid.edges().collect();
        assert_eq!(edges.len(), grid.edge_count());
        assert_eq!(grid.horizontal_edges().count() + grid.vertical_edges().count(), edges.len());
        assert!(
            grid.vertical_edges()
                .all(|(u, v)| grid.position(u).unwrap().0 + 1 == grid.position(v).unwrap().0)
        );
        assert!(
            grid.horizontal_edges().all(|(u, v)| grid.position(u).unwrap().0 == grid.position(v).unwrap().0)
        );
        for (first, second) in (0..30).flat_map(|first| (0..30).map(move |second| (first, second))) {
            let edge = grid.edge_between(first, second).map(|index| edges[index]);
            assert_eq!(edge, are_adjacent(first, second).then_some((first.min(second), first.max(second))));
            assert_eq!(grid.neighbours(first).any(|it| it == second), edge.is_some());
        }
        assert_eq!(grid.sides().count(), grid.cell_count());
    }
}
