//! The ways to put a pentomino on a board of 60 cells.

use std::collections::BTreeSet;

/// The cells, and then the pieces.
pub const ITEM_COUNT: usize = 72;

/// The twelve pieces, with `/` between rows.
const PIECES: &str =
    "#####,####/#,####/.#,###/..##,###/##,###/#.#,###/#/#,###/.#/.#,##/.##/..#,##/.#/.##,.##/##/.#,.#/###/.#";

/// For each placement, the items that it covers.
pub fn list_placements(row_count: i32) -> Vec<Vec<usize>> {
    let (column_count, mut placements) = (60 / row_count, BTreeSet::new());
    for (piece, picture) in PIECES.split(',').enumerate() {
        let read_row =
            |(row, line): (i32, &'static str)| line.match_indices('#').map(move |it| (row, it.0 as i32));
        let mut cells: Vec<_> = (0..).zip(picture.split('/')).flat_map(read_row).collect();
        for turn in 0..8 {
            // Transposing and mirroring in turn goes through all eight orientations.
            cells.iter_mut().for_each(|it| *it = if turn % 2 == 0 { (it.1, it.0) } else { (-it.0, it.1) });
            for (top, left) in (0..60).map(|cell| (cell / column_count, cell % column_count)) {
                let locate = |&(row, column): &(i32, i32)| {
                    let (row, column) = (top + row - cells[0].0, left + column - cells[0].1);
                    let is_inside = (0..row_count).contains(&row) && (0..column_count).contains(&column);
                    is_inside.then(|| (row * column_count + column) as usize)
                };
                let covered: Option<BTreeSet<_>> = cells.iter().map(locate).collect();
                placements.extend(covered.map(|covered| (piece, covered)));
            }
        }
    }
    placements.into_iter().map(|(piece, cells)| cells.into_iter().chain([60 + piece]).collect()).collect()
}
