//! The families of graph constraints and exact covers, on square grids.

use arcwise::constraints::{
    GraphConstraint, acyclic, at_most_one, connected, exactly_one, single_cycle, single_path,
    spanning_connected,
};
use arcwise::grid::Grid;
use arcwise::{Choice, Model};

use crate::families::Vars;

type Edges = Vec<(usize, usize, Choice)>;

/// Its side is even, so that dominoes can tile it.
fn build_grid(cell_count: usize) -> Grid {
    let side = cell_count.isqrt() & !1;
    Grid::new(side, side)
}

fn post_on_edges(model: &mut Model, cell_count: usize, build: fn(Grid, Edges) -> GraphConstraint) -> Vars {
    let grid = build_grid(cell_count);
    let xs = model.vars(grid.edge_count(), 0..2);
    model.add(build(grid, grid.edges().zip(&xs).map(|((u, v), x)| (u, v, x.is(1))).collect()));
    xs
}

pub fn connected_region(model: &mut Model, cell_count: usize) -> Vars {
    let grid = build_grid(cell_count);
    let xs = model.vars(grid.cell_count(), 0..2);
    model.add(connected(xs.iter().map(|x| x.is(1)), grid.edges()));
    xs.iter().step_by(7).for_each(|x| _ = model.add(x.is(1)));
    xs
}

pub fn spanning_subgraph(model: &mut Model, cell_count: usize) -> Vars {
    post_on_edges(model, cell_count, |grid, edges| spanning_connected(grid.cell_count(), edges))
}

pub fn forest(model: &mut Model, cell_count: usize) -> Vars {
    post_on_edges(model, cell_count, |_, edges| acyclic(edges))
}

pub fn cycle(model: &mut Model, cell_count: usize) -> Vars {
    post_on_edges(model, cell_count, |_, edges| single_cycle(edges))
}

pub fn path(model: &mut Model, cell_count: usize) -> Vars {
    post_on_edges(model, cell_count, |grid, edges| single_path(edges, 0, grid.cell_count() - 1))
}

/// An exact cover, in which the cells of the last row may stay empty.
pub fn dominoes(model: &mut Model, cell_count: usize) -> Vars {
    let grid = build_grid(cell_count);
    let xs = model.vars(grid.edge_count(), 0..2);
    for cell in grid.cells() {
        let covering =
            grid.neighbours(cell).filter_map(|other| Some(xs[grid.edge_between(cell, other)?].is(1)));
        let is_optional = cell + grid.column_count() >= grid.cell_count();
        if is_optional {
            model.add(at_most_one(covering))
        } else {
            model.add(exactly_one(covering))
        };
    }
    xs
}
