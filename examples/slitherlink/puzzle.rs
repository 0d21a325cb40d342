//! A Slitherlink board as text, as a puzz.link URL, and as a drawing.

use std::fmt::Write;

use arcwise::grid::Grid;

pub const MAX_SIDE: usize = 200;

#[derive(Debug, PartialEq)]
pub struct Puzzle {
    pub grid: Grid,
    /// By cell, how many of its sides the loop takes, if that is shown.
    pub clues: Vec<Option<u8>>,
}

pub fn build_grid(row_count: usize, column_count: usize) -> Result<Grid, String> {
    if [row_count, column_count].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        Ok(Grid::new(row_count, column_count))
    } else {
        Err(format!(
            "the board has {row_count} rows and {column_count} columns, but each must be 1 to {MAX_SIDE}"
        ))
    }
}

impl Puzzle {
    /// A URL, or a line for each row. Blank lines, spaces and comments after `#` are skipped. Between separators,
    /// as a spreadsheet writes them, an empty cell has no clue.
    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = text
            .lines()
            .flat_map(|line| line.split('\r'))
            .map(|line| line.split('#').next().unwrap_or_default().trim_matches(' '));
        let (mut clues, mut row_count, mut column_count) = (Vec::new(), 0, None);
        for (line, number) in lines.zip(1..).filter(|(line, _)| !line.is_empty()) {
            if row_count == 0 && line.contains('/') {
                return Self::parse_url(line.trim());
            }
            let start = clues.len();
            let fields = line.split([',', ';', '\t']).map(|field| field.trim().trim_matches('"'));
            let symbols = fields.flat_map(|field| if field.is_empty() { "." } else { field }.chars());
            for symbol in symbols.filter(|it| !it.is_whitespace()) {
                clues.push(match symbol {
                    '0'..='4' => Some(symbol as u8 - b'0'),
                    '.' | '-' | '_' | '?' => None,
                    _ => return Err(format!("line {number}: {symbol:?} is not a clue from 0 to 4, or `.`")),
                });
            }
            let (length, expected) = (clues.len() - start, *column_count.get_or_insert(clues.len()));
            if length != expected {
                return Err(format!("line {number} has {length} cells, but the first row has {expected}"));
            }
            row_count += 1;
        }
        Ok(Self { grid: build_grid(row_count, column_count.unwrap_or(0))?, clues })
    }

    /// The end of the URL is `slither/COLUMNS/ROWS/CELLS`. Each character of `CELLS` is a digit in base 36. Below
    /// 15, it is a clue plus 5 for each blank after it. From 16, it is 15 plus a number of blanks.
    fn parse_url(url: &str) -> Result<Self, String> {
        let mut parts =
            url.rsplit('?').next().unwrap_or_default().split('/').filter(|it| !it.starts_with("v:"));
        let is_slitherlink = parts.next().is_some_and(|kind| kind.starts_with("slither"));
        let mut parse_side = || parts.next()?.parse().ok();
        let (true, Some(column_count), Some(row_count)) = (is_slitherlink, parse_side(), parse_side()) else {
            return Err("expected a URL such as https://puzz.link/p?slither/COLUMNS/ROWS/CELLS".into());
        };
        let (grid, mut clues) = (build_grid(row_count, column_count)?, Vec::new());
        for symbol in parts.next().unwrap_or_default().chars() {
            let (clue, blank_count) = match symbol.to_digit(36).map(|digit| digit as u8) {
                _ if clues.len() >= grid.cell_count() => {
                    return Err(format!("the URL has more than {} cells", grid.cell_count()));
                }
                Some(digit @ ..=14) => (Some(digit % 5), digit / 5),
                Some(digit @ 16..=35) => (None, digit - 16),
                None if symbol == '.' => (None, 0),
                _ => return Err(format!("{symbol:?} is not a cell of a Slitherlink URL")),
            };
            clues.extend([clue].into_iter().chain(vec![None; blank_count.into()]));
        }
        clues.resize(grid.cell_count(), None);
        Ok(Self { grid, clues })
    }

    pub fn format_url(&self) -> String {
        let mut url =
            format!("https://puzz.link/p?slither/{}/{}/", self.grid.column_count(), self.grid.row_count());
        let mut rest = &self.clues[..];
        while let Some((clue, later)) = rest.split_first() {
            let blank_count =
                later.iter().take(if clue.is_some() { 2 } else { 19 }).take_while(|it| it.is_none()).count();
            let digit = clue.map_or(16 + blank_count, |clue| usize::from(clue) + 5 * blank_count);
            url.extend(char::from_digit(digit as u32, 36));
            rest = &later[blank_count..];
        }
        url
    }

    /// `is_drawn` is by edge of the grid of corners, and may be empty.
    pub fn draw(&self, is_drawn: &[bool]) -> String {
        let (corners, mut text) = (self.grid.corners(), String::new());
        let has_line =
            |from, to| corners.edge_between(from, to).is_some_and(|it| is_drawn.get(it) == Some(&true));
        for row in 0..corners.row_count() {
            let (mut upper, mut lower) = (String::new(), String::new());
            for column in 0..corners.column_count() {
                let corner = row * corners.column_count() + column;
                let [up, left] =
                    [corners.column_count(), 1].map(|step| has_line(corner, corner.wrapping_sub(step)));
                let right = column < self.grid.column_count() && has_line(corner, corner + 1);
                let down = has_line(corner, corner + corners.column_count());
                upper.push(match (up, left, right, down) {
                    (true, true, ..) => '┘',
                    (true, _, true, _) => '└',
                    (true, ..) => '│',
                    (_, true, true, _) => '─',
                    (_, true, ..) => '┐',
                    (.., true) => '┌',
                    _ => '·',
                });
                upper.push_str(if right { "───" } else { "   " });
                let clue = self.grid.cell(row, column).and_then(|cell| self.clues[cell]);
                lower.extend([
                    if down { '│' } else { ' ' },
                    ' ',
                    clue.map_or(' ', |it| (b'0' + it).into()),
                    ' ',
                ]);
            }
            _ = writeln!(text, "{}\n{}", upper.trim_end(), lower.trim_end());
        }
        text
    }
}
