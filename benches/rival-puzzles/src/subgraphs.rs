//! Counts the subgraphs of a grid. `graphillion_counts.py` runs this beside Graphillion.

use arcwise::constraints::{acyclic, connected, single_cycle, single_path, spanning_connected};
use arcwise::grid::Grid;
use arcwise::{BigUint, Model};

use crate::measure;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

fn build_and_count(kind: &str, grid: Grid) -> Fallible<BigUint> {
    let mut model = Model::new();
    let is_selected =
        model.vars(if kind == "regions" { grid.cell_count() } else { grid.edge_count() }, [false, true]);
    let edges = || grid.edges_with(&is_selected);
    model.add(match kind {
        "paths" => single_path(edges(), 0, grid.cell_count().saturating_sub(1)),
        "cycles" => single_cycle(edges()),
        "trees" | "spanning" => spanning_connected(grid.cell_count(), edges()),
        "forests" => acyclic(edges()),
        "regions" => connected(&is_selected, grid.edges()),
        _ => return Err("KIND is paths, cycles, trees, spanning, forests or regions".into()),
    });
    if kind == "trees" {
        model.add(acyclic(edges()));
    }
    Ok(model.solver()?.count()?)
}

/// Prints the count and its CPU seconds, which include building the model.
pub fn count(kind: &str, row_count: usize, column_count: usize) -> Fallible<()> {
    let (count, seconds) = measure(|| build_and_count(kind, Grid::new(row_count, column_count)));
    println!("{} {seconds}", count?);
    Ok(())
}
