//! A search node allocates nothing: thousands more of them cost no more than the growth of a few stacks.

mod support;

use arcwise::constraints::{acyclic, all_different, connected, single_cycle, spanning_connected, sum};
use arcwise::grid::Grid;
use arcwise::{CountingMethod, Error, Model, SearchMethod, Solver};
use support::puzzles::{golomb, queens};

/// Runs the question to two node limits, ten times apart.
fn check<T>(solver: &Solver, question: impl Fn(&Solver) -> arcwise::Result<T>) {
    let allocations = |nodes| {
        let limited = solver.node_limit(nodes).count_by(CountingMethod::Search);
        allocation_counter::measure(|| assert!(matches!(question(&limited), Err(Error::Stopped(_)))))
            .count_total
    };
    // The first run sizes the stacks, which later ones reuse.
    allocations(50_000);
    let (short, long) = (allocations(5_000), allocations(50_000));
    assert!(long <= short + 60, "{short} allocations in 5,000 nodes, and {long} in 50,000");
}

#[test]
fn not_on_the_packed_path() {
    for n in [14, 40, 70] {
        check(&queens(n).0.solver().unwrap(), |solver| solver.count_up_to(u64::MAX));
    }
}

#[test]
fn not_in_propagators() {
    let mut model = Model::new();
    let cells = model.vars(25, 1..=25);
    model.add(all_different(&cells));
    cells.chunks(5).for_each(|row| _ = model.add(sum(row).equals(65)));
    check(&model.solver().unwrap(), |solver| solver.count_up_to(u64::MAX));
}

#[test]
fn not_with_restarts() {
    let (model, marks) = golomb(11);
    let solver = model.solver().unwrap().given(marks[10], 71);
    check(&solver.search_by(SearchMethod::Backtracking), Solver::solve);
}

#[test]
fn not_in_graph_constraints() {
    let (mut model, grid) = (Model::new(), Grid::new(6, 6));
    let [cycle, tree] = [(); 2].map(|()| model.vars(grid.edge_count(), [false, true]));
    let region = model.vars(grid.cell_count(), [false, true]);
    model.add(single_cycle(grid.edges_with(&cycle)));
    model.add(spanning_connected(grid.cell_count(), grid.edges_with(&tree)));
    model.add(acyclic(grid.edges_with(&tree)));
    model.add(connected(&region, grid.edges()));
    for vars in [cycle, tree, region] {
        check(&model.solver().unwrap().project(vars), |solver| solver.count_up_to(u64::MAX));
    }
}

/// Passing each new upper bound back along the chain so far would record 12 million events.
#[test]
fn a_chain_of_precedences_is_propagated_in_linear_memory() {
    let mut model = Model::new();
    let starts = model.int_vars(5000, 0..=1_000_000_000);
    starts.windows(2).for_each(|pair| _ = model.add((pair[0] + 7).at_most(pair[1])));
    let solver = model.solver().unwrap().search_by(arcwise::SearchMethod::ClauseLearning);
    let usage = allocation_counter::measure(|| assert!(solver.solve().unwrap().is_some()));
    assert!(usage.bytes_max < 40 << 20, "{} bytes", usage.bytes_max);
}
