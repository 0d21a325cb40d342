//! Makes an island from tiles whose sides match, as wave function collapse does, and writes it as a PNG.

mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use arcwise::grid::Grid;
use arcwise::{Model, Solver, Var};
use clap::Parser;
use terminal::Fallible;

/// From the lowest to the highest: a colour, and how readily the terrain spreads.
const TERRAINS: [([u8; 3], f64); 8] = [
    ([22, 58, 112], 0.3),
    ([44, 110, 170], 0.6),
    ([226, 208, 150], 0.8),
    ([118, 178, 84], 1.3),
    ([52, 120, 66], 1.3),
    ([128, 112, 88], 0.9),
    ([150, 150, 156], 0.8),
    ([244, 246, 250], 0.8),
];
/// How much likelier a tile of one terrain is than a slope.
const FLAT_WEIGHT: f64 = 8.0;
const TILE_PIXELS: usize = 8;

/// Makes a random island and writes it as a PNG.
#[derive(Parser)]
struct Arguments {
    #[arg(default_value = "map.png")]
    output: PathBuf,
    /// The number of tiles along each side
    #[arg(long, default_value_t = 96, value_parser = clap::value_parser!(u16).range(1..=512))]
    size: u16,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// The terrain at each corner, by row and column.
type Tile = [[usize; 2]; 2];

/// The 106 tiles that have one terrain, or two adjacent ones.
fn list_tiles() -> Vec<Tile> {
    let build =
        |number: usize| [0, 2].map(|bit| [bit, bit + 1].map(|bit| number / 15 + ((number % 15) >> bit & 1)));
    (0..=15 * (TERRAINS.len() - 1)).map(build).collect()
}

fn find_weight(tile: &Tile) -> f64 {
    let corners = tile.as_flattened();
    let flatness = if corners.iter().all(|&it| it == corners[0]) { FLAT_WEIGHT } else { 1.0 };
    flatness * corners.iter().map(|&terrain| TERRAINS[terrain].1).product::<f64>().powf(0.25)
}

fn build_solver(grid: Grid) -> arcwise::Result<(Solver, Vec<Var<Tile>>)> {
    let mut model = Model::new();
    let cells = model.vars(grid.cell_count(), list_tiles());
    let to_vars = |(first, second): (usize, usize)| (cells[first], cells[second]);
    model.binary_fn_all(grid.horizontal_edges().map(to_vars), |left, right| {
        left.map(|row| row[1]) == right.map(|row| row[0])
    });
    model.binary_fn_all(grid.vertical_edges().map(to_vars), |upper, lower| upper[1] == lower[0]);
    let border = grid.cells().filter(|&cell| grid.neighbours(cell).count() < 4);
    Ok((model.solver()?.given_all(border.map(|cell| (cells[cell], [[0; 2]; 2]))), cells))
}

fn generate(solver: &Solver, cells: &[Var<Tile>]) -> Fallible<Vec<Tile>> {
    let map =
        solver.random_solutions().weighted(cells, find_weight).next().ok_or("the tiles make no map")??;
    Ok(map.values(cells))
}

/// A pixel has the terrain that is nearest to the bilinear interpolation of its tile's corners.
fn encode_png(map: &[Tile], size: usize) -> Fallible<Vec<u8>> {
    let width = size * TILE_PIXELS;
    let find_terrain = |pixel: usize| {
        let (y, x) = (pixel / width, pixel % width);
        let blend = |[start, end]: [f64; 2], offset| {
            start + (end - start) * ((offset % TILE_PIXELS) as f64 + 0.5) / TILE_PIXELS as f64
        };
        let tile = map[y / TILE_PIXELS * size + x / TILE_PIXELS];
        blend(tile.map(|row| blend(row.map(|terrain| terrain as f64), x)), y).round() as u8
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, width as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(TERRAINS.map(|terrain| terrain.0).concat());
    encoder.write_header()?.write_image_data(&Vec::from_iter((0..width * width).map(find_terrain)))?;
    Ok(bytes)
}

fn main() -> ExitCode {
    let Arguments { output, size, seed } = Arguments::parse();
    terminal::run(|terminal| {
        let (solver, cells) = build_solver(Grid::new(size.into(), size.into()))?;
        let map = generate(&solver.seed(seed).cancel_with(terminal.ctrl_c()), &cells)?;
        let name = output.display();
        std::fs::write(&output, encode_png(&map, size.into())?)
            .map_err(|error| format!("cannot write {name}: {error}"))?;
        terminal.print(format_args!("Wrote {name}: {size}x{size} tiles.\n"))?;
        Ok(ExitCode::SUCCESS)
    })
}

#[test]
fn each_seed_has_its_own_island_with_no_cliff() -> Fallible<()> {
    const SIZE: usize = 64;
    let (solver, cells) = build_solver(Grid::new(SIZE, SIZE))?;
    let draw = |seed| encode_png(&generate(&solver.seed(seed), &cells)?, SIZE);
    assert!(draw(1)? == draw(1)? && draw(1)? != draw(2)?);

    let (image, mut pixels) =
        (Grid::new(SIZE * TILE_PIXELS, SIZE * TILE_PIXELS), vec![0; (SIZE * TILE_PIXELS).pow(2)]);
    png::Decoder::new(std::io::Cursor::new(draw(1)?)).read_info()?.next_frame(&mut pixels)?;
    assert!(image.edges().all(|(first, second)| pixels[first].abs_diff(pixels[second]) <= 1));
    assert!(pixels[0] == 0 && pixels.iter().any(|&terrain| terrain >= 2));
    Ok(())
}
