//! Fills a square map with 100 weighted tiles, against the `wfc` crate.

use std::num::NonZeroU32;

use arcwise::Model;
use arcwise::grid::Grid;
use direction::CardinalDirectionTable;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use wfc::wrap::WrapNone;
use wfc::{GlobalStats, PatternDescription, RunOwn, Size};

use crate::measure;

const TILE_COUNT: usize = 100;
const MAP_COUNT: u64 = 3;

/// The labels of its north, east, south and west sides. Sides that touch have the same label.
type Tile = [usize; 4];

fn find_weight(tile: usize) -> u32 {
    1 + tile as u32 % 5
}

fn fits(tile: Tile, direction: usize, neighbour: Tile) -> bool {
    tile[direction] == neighbour[(direction + 2) % 4]
}

fn list_quadruples(base: usize) -> impl Iterator<Item = [usize; 4]> {
    (0..base.pow(4)).map(move |number| [0, 1, 2, 3].map(|digit| number / base.pow(digit) % base))
}

/// Tiles with a height at each corner, of which no two differ by more than 1. Nine of them come twice.
fn list_terrain_tiles() -> Vec<Tile> {
    let is_gentle =
        |heights: &[usize; 4]| heights.iter().all(|a| heights.iter().all(|b| a.abs_diff(*b) <= 1));
    let to_sides = |[nw, ne, sw, se]: [usize; 4]| [8 * nw + ne, 8 * ne + se, 8 * sw + se, 8 * nw + sw];
    Vec::from_iter(list_quadruples(7).filter(is_gentle).map(to_sides))
        .into_iter()
        .cycle()
        .take(TILE_COUNT)
        .collect()
}

/// Wang tiles, drawn at random. With three colours they include every tile, and with four most are missing.
fn list_wang_tiles(colour_count: usize) -> Vec<Tile> {
    let mut tiles: Vec<_> = list_quadruples(colour_count).collect();
    tiles.shuffle(&mut SmallRng::seed_from_u64(0));
    tiles.into_iter().cycle().take(TILE_COUNT).collect()
}

fn time_arcwise(tiles: &[Tile], grid: Grid) -> arcwise::Result<()> {
    let mut model = Model::new();
    let cells = model.vars(grid.cell_count(), 0..TILE_COUNT);
    let (solver, compile_seconds) = measure(|| {
        for (direction, edges) in
            [(1, Vec::from_iter(grid.horizontal_edges())), (2, grid.vertical_edges().collect())]
        {
            let pairs = edges.iter().map(|&(first, second)| (cells[first], cells[second]));
            model.binary_fn_all(pairs, |&a, &b| fits(tiles[a], direction, tiles[b]));
        }
        model.solver()
    });
    let solver = solver?;
    let (solution, solve_seconds) = measure(|| solver.solve());
    solution?;
    print!("  arcwise: model {compile_seconds:.3} s, solve {solve_seconds:.3} s, random maps");
    for seed in 0..MAP_COUNT {
        let (map, seconds) = measure(|| {
            solver.seed(seed).random_solutions().weighted(&cells, |&tile| find_weight(tile).into()).next()
        });
        let map = map.transpose()?.expect("the tiles have a map").values(&cells);
        assert!(grid.horizontal_edges().all(|(a, b)| fits(tiles[map[a]], 1, tiles[map[b]])));
        assert!(grid.vertical_edges().all(|(a, b)| fits(tiles[map[a]], 2, tiles[map[b]])));
        print!(" {seconds:.3} s");
    }
    println!();
    Ok(())
}

fn time_wfc(tiles: &[Tile], side: u32) {
    let describe = |(index, &tile): (usize, &Tile)| {
        let list =
            |direction| (0..).zip(tiles).filter(|it| fits(tile, direction, *it.1)).map(|it| it.0).collect();
        PatternDescription::new(
            NonZeroU32::new(find_weight(index)),
            CardinalDirectionTable::new_array([0, 1, 2, 3].map(list)),
        )
    };
    let statistics = GlobalStats::new(tiles.iter().enumerate().map(describe).collect());
    print!("  wfc: random maps");
    for seed in 0..MAP_COUNT {
        let random = &mut SmallRng::seed_from_u64(seed);
        let (outcome, seconds) = measure(|| {
            RunOwn::new_wrap(Size::new(side, side), &statistics, WrapNone, random).collapse(random)
        });
        print!(" {seconds:.3} s{}", if outcome.is_ok() { "" } else { " (contradiction)" });
    }
    println!();
}

pub fn compare(side: u16) -> Result<(), Box<dyn std::error::Error>> {
    let sets = [
        ("terrain", list_terrain_tiles()),
        ("Wang, 3 colours", list_wang_tiles(3)),
        ("Wang, 4 colours", list_wang_tiles(4)),
    ];
    for (name, tiles) in sets {
        println!("{name}");
        time_arcwise(&tiles, Grid::new(side.into(), side.into()))?;
        time_wfc(&tiles, side.into());
    }
    Ok(())
}
