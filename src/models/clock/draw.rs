//! Displays in the terminal.

use std::fmt;

use super::picture::STROKES;
use super::{DigitHealth, Face, Health, Reading, Seen};
use crate::models::paint::{Colour, paint};

/// Readings side by side, each with a caption.
///
/// A lit segment is `_` or `|`, a dead one `x`, one that is stuck on `#`, and one that was not seen or cannot
/// be predicted `?`. The alternate form, `{:#}`, adds ANSI colours.
#[derive(Clone, Debug)]
pub struct Drawing {
    face: Face,
    health: Vec<DigitHealth>,
    panels: Vec<(Reading, String)>,
}

/// Panels wrap to stay within this many columns.
const WIDTH: usize = 80;
const GAP: usize = 3;

impl Drawing {
    /// Nothing yet, for displays with this face.
    pub fn new(face: Face) -> Self {
        Self { face, health: Vec::new(), panels: Vec::new() }
    }

    /// Marks the faults in every panel.
    #[must_use]
    pub fn marking(self, health: Vec<DigitHealth>) -> Self {
        Self { health, ..self }
    }

    /// Adds a panel on the right.
    #[must_use]
    pub fn panel(mut self, reading: Reading, caption: impl Into<String>) -> Self {
        self.panels.push((reading, caption.into()));
        self
    }

    fn mark(&self, position: usize, seen: Seen, row: usize, column: usize) -> (char, Option<Colour>) {
        let Some(segment) = STROKES.iter().position(|&(r, c, _)| (r, c) == (row, column)) else {
            return (' ', None);
        };
        match (self.health.get(position).map(|health| health.0[segment]), seen.state(segment)) {
            (Some(Health::Dead), _) => ('x', Some(Colour::Red)),
            (Some(Health::StuckOn), _) => ('#', Some(Colour::Red)),
            (_, None) => ('?', Some(Colour::Yellow)),
            (_, Some(true)) => (STROKES[segment].2, Some(Colour::Green)),
            (_, Some(false)) => (' ', None),
        }
    }

    fn row(&self, reading: &Reading, row: usize) -> Vec<(char, Option<Colour>)> {
        let mut marks = Vec::new();
        for (position, &seen) in reading.digits().iter().enumerate() {
            let between = if row > 0 && self.face.has_colon_before(position) { ':' } else { ' ' };
            marks.extend((position > 0).then_some((between, None)));
            marks.extend((0..3).map(|column| self.mark(position, seen, row, column)));
        }
        marks
    }
}

impl fmt::Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths =
            self.panels.iter().flat_map(|(reading, caption)| [4 * reading.digits().len() - 1, caption.len()]);
        let pitch = widths.max().unwrap_or(0) + GAP;
        for panels in self.panels.chunks(((WIDTH + GAP) / pitch).max(1)) {
            for row in 0..3 {
                let mut line = String::new();
                for (reading, _) in panels {
                    let mut marks = self.row(reading, row);
                    marks.resize(pitch, (' ', None));
                    line.extend(marks.into_iter().map(|(mark, colour)| paint(mark, colour, f)));
                }
                writeln!(f, "{}", line.trim_end())?;
            }
            let captions: String = panels.iter().map(|(_, caption)| format!("{caption:pitch$}")).collect();
            writeln!(f, "{}", captions.trim_end())?;
        }
        Ok(())
    }
}
