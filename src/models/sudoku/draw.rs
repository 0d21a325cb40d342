//! Grids in the terminal.

use std::fmt;

use super::{Cell, Grid, Symbols};
use crate::models::paint::{Colour, paint};

/// Grids side by side, each under a caption, with `*` after each marked cell.
///
/// The alternate form, `{:#}`, adds ANSI colours.
#[derive(Clone, Debug)]
pub struct Drawing<'a> {
    symbols: &'a Symbols,
    panels: Vec<(Grid, &'a str, Vec<Cell>)>,
}

/// Grids wrap to stay within this many columns.
const WIDTH: usize = 100;
const GAP: usize = 3;

impl<'a> Drawing<'a> {
    /// Nothing yet, for grids in these symbols.
    pub fn new(symbols: &'a Symbols) -> Self {
        Self { symbols, panels: Vec::new() }
    }

    /// Adds a grid on the right.
    #[must_use]
    pub fn panel(mut self, grid: &Grid, caption: &'a str, marked: impl Into<Vec<Cell>>) -> Self {
        self.panels.push((grid.clone(), caption, marked.into()));
        self
    }

    fn lines(&self, grid: &Grid, marked: &[Cell], f: &fmt::Formatter<'_>) -> Vec<String> {
        let shape = grid.shape();
        let rule = format!("{}+", format!("+{}", "-".repeat(2 * shape.width() + 1)).repeat(shape.height()));
        let mut lines = Vec::new();
        for row in 0..shape.size() {
            lines.extend(row.is_multiple_of(shape.height()).then(|| rule.clone()));
            let mut line = String::new();
            for cell in (0..shape.size()).map(|column| Cell { row, column }) {
                line += if cell.column.is_multiple_of(shape.width()) { "| " } else { "" };
                let symbol = self.symbols.show(grid.get(cell).unwrap_or(0));
                line += &match marked.contains(&cell) {
                    true => paint(format_args!("{symbol}*"), Some(Colour::Yellow), f),
                    false => format!("{symbol} "),
                };
            }
            lines.push(line + "|");
        }
        lines.push(rule);
        lines
    }
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The lines of the grids that stand side by side, and how wide those are.
        let (mut band, mut width) = (Vec::<String>::new(), 0);
        for (grid, caption, marked) in &self.panels {
            let mut lines = self.lines(grid, marked, f);
            let own_width = lines[0].len();
            lines.insert(0, format!("{caption:own_width$.own_width$}"));
            if width + own_width > WIDTH || lines.len() != band.len() {
                band.iter().try_for_each(|line| writeln!(f, "{}", line.trim_end()))?;
                (band, width) = (vec![String::new(); lines.len()], 0);
            }
            band.iter_mut().zip(lines).for_each(|(band, line)| *band += &(line + &" ".repeat(GAP)));
            width += own_width + GAP;
        }
        band.iter().try_for_each(|line| writeln!(f, "{}", line.trim_end()))
    }
}
