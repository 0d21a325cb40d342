//! Readings drawn in three lines:
//!
//! ```text
//!     _   _  _
//!   | _|: _||_
//!   ||_ : _| _|
//! ```
//!
//! Dead segments leave whole rows and columns blank, so the spacing is worked out from the file as a whole.

use std::collections::BTreeSet;

use super::{Face, Reading, Seen};
use crate::models::InputError;
use crate::models::input::Line;

/// The row, column and stroke of segments a to g.
pub(super) const STROKES: [(usize, usize, char); 7] =
    [(0, 1, '_'), (1, 2, '|'), (2, 2, '|'), (2, 1, '_'), (2, 0, '|'), (1, 0, '|'), (1, 1, '_')];

const MOST_INDENT: usize = 16;

/// Three rows, of which any may be missing and so blank.
type Picture<'a> = [Option<&'a Line>; 3];

/// Whether the text can only be a row of a picture.
pub(super) fn is_row(text: &str) -> bool {
    text.contains(['_', '|', '.']) && !text.contains(char::is_alphanumeric)
}

/// Everything but spaces and the dots that stand for a dark segment.
fn ink(line: &Line) -> impl Iterator<Item = (usize, char)> {
    line.text.chars().enumerate().filter(|&(_, c)| !c.is_whitespace() && c != '.')
}

fn is_blank(line: &Line) -> bool {
    line.text.trim().is_empty()
}

/// Pictures are taken to stand as far left as they can.
pub(super) fn read(lines: &[Line], face: Face) -> Result<Vec<Reading>, InputError> {
    let pictures = split(lines)?;
    let mut errors = Vec::new();
    for indent in 0..=MOST_INDENT {
        let mut fits = Vec::new();
        for columns in spacings(face, indent) {
            match pictures
                .iter()
                .map(|picture| decode(picture, &columns, face))
                .collect::<Result<Vec<_>, _>>()
            {
                Ok(readings) => fits.push((columns, readings)),
                Err(error) => errors.push(error),
            }
        }
        if !fits.is_empty() {
            return settle(fits, lines);
        }
    }
    // The spacing that got furthest is the likeliest to be the one meant.
    Err(errors.into_iter().rev().max_by_key(|error| (error.line, error.column)).expect("there is a spacing"))
}

/// The first column of each digit, for each way of spacing them.
fn spacings(face: Face, indent: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..=2).flat_map(|gap| (0..=3).map(move |colon| (gap, colon))).map(move |(gap, colon)| {
        let colons = |position| (0..=position).filter(|&at| face.has_colon_before(at)).count();
        (0..face.digits()).map(|position| indent + position * (3 + gap) + colon * colons(position)).collect()
    })
}

/// With few segments lit, several spacings may fit and disagree. Then lines that are padded to one width decide.
fn settle(mut fits: Vec<(Vec<usize>, Vec<Reading>)>, lines: &[Line]) -> Result<Vec<Reading>, InputError> {
    let drawn = || lines.iter().filter(|line| !is_blank(line));
    let widths: BTreeSet<usize> = drawn().map(|line| line.text.chars().count()).collect();
    let is_padded = widths.len() == 1 && drawn().any(|line| line.text.ends_with([' ', '.']));
    let fills = |columns: &[usize]| {
        let last = columns[columns.len() - 1];
        let pitch = columns.get(1).map_or(3, |second| second - columns[0]);
        is_padded && (widths.contains(&(last + 3)) || widths.contains(&(last + pitch)))
    };
    if fits.iter().any(|(columns, _)| fills(columns)) {
        fits.retain(|(columns, _)| fills(columns));
    }
    fits.dedup_by(|a, b| a.1 == b.1);
    match <[_; 1]>::try_from(fits) {
        Ok([(_, readings)]) => Ok(readings),
        Err(_) => Err(drawn().next().unwrap_or(&lines[0]).error(
            "too few segments are lit to tell how far apart the digits are; pad every line to the end of the \
             last digit with `.`, or write the readings as letters",
        )),
    }
}

fn decode(picture: &Picture, columns: &[usize], face: Face) -> Result<Reading, InputError> {
    let mut digits = [Seen::exactly(0); Face::MAX_DIGITS];
    for (row, line) in picture.iter().enumerate().filter_map(|(row, line)| Some((row, (*line)?))) {
        let is_between = |column| columns.windows(2).any(|pair| (pair[0] + 3..pair[1]).contains(&column));
        for (column, mark) in ink(line).filter(|&(column, mark)| mark != ':' || !is_between(column)) {
            let place = columns.iter().rposition(|&first| first <= column).and_then(|position| {
                let is_here = |&(r, c, stroke): &_| {
                    (r, c) == (row, column - columns[position]) && (mark == stroke || mark == '?')
                };
                Some((position, STROKES.iter().position(is_here)?))
            });
            let Some((position, segment)) = place else {
                let message = format!("{mark:?} is not where a picture of the face `{face}` can have one");
                return Err(line.error(message).at_column(column + 1));
            };
            digits[position].dark &= !(1 << segment);
            digits[position].lit |= u8::from(mark != '?') << segment;
        }
    }
    Reading::new(&digits[..face.digits()])
}

/// Cuts the lines into pictures: back to back, one blank line apart, or else wherever the blank lines fall.
fn split(lines: &[Line]) -> Result<Vec<Picture<'_>>, InputError> {
    let pictures = match (split_evenly(lines, 3), split_evenly(lines, 4)) {
        (Some(tight), Some(spaced)) if tight.len().max(spaced.len()) > 1 => {
            if lines.len().is_multiple_of(3) == (lines.len() % 4 == 3 || lines.len().is_multiple_of(4)) {
                return Err(unclear(&lines[3], "this blank line may separate two pictures or be a dark row"));
            }
            if lines.len().is_multiple_of(3) { tight } else { spaced }
        }
        (Some(pictures), _) | (_, Some(pictures)) => pictures,
        (None, None) => return split_at_blanks(lines),
    };
    // An editor that trims lines leaves nothing to tell a dark display from padding.
    let is_empty = |picture: &&Picture| picture.iter().flatten().all(|line| line.text.is_empty());
    let empty = [pictures.first(), pictures.last()].into_iter().flatten().find(is_empty).copied();
    match empty {
        Some([Some(line), ..]) => Err(unclear(line, "these empty lines may be a dark display or padding")),
        _ => Ok(pictures),
    }
}

fn split_evenly(lines: &[Line], pitch: usize) -> Option<Vec<Picture<'_>>> {
    let is_padding = |rows: &&[Line]| rows.len() < 3 && rows.iter().all(is_blank);
    let picture = |rows| picture_of(rows).filter(|_| rows.len() >= 3 && rows.get(3).is_none_or(is_blank));
    lines.chunks(pitch).filter(|rows| !is_padding(rows)).map(picture).collect()
}

fn split_at_blanks(lines: &[Line]) -> Result<Vec<Picture<'_>>, InputError> {
    let mut pictures = Vec::new();
    let mut blocks = lines.chunk_by(|a, b| is_blank(a) == is_blank(b)).peekable();
    while let Some(block) = blocks.next() {
        if is_blank(&block[0]) {
            if block.len() > 3 && !pictures.is_empty() && blocks.peek().is_some() {
                return Err(unclear(&block[0], "these blank lines may be a dark display or padding"));
            }
            continue;
        }
        // A top row has no uprights, so a block that starts with one has lost its top to the blank lines.
        let headless = block.len() % 3 == 2 && picture_of(block).is_none();
        pictures.extend(headless.then(|| [None, block.first(), block.get(1)]));
        for rows in block[if headless { 2 } else { 0 }..].chunks(3) {
            let picture = picture_of(rows).filter(|_| rows.len() == 3);
            pictures.push(
                picture.ok_or_else(|| unclear(&rows[0], "this does not start a picture of three lines"))?,
            );
        }
    }
    Ok(pictures)
}

fn picture_of(rows: &[Line]) -> Option<Picture<'_>> {
    (!rows[0].text.contains('|')).then(|| [0, 1, 2].map(|row| rows.get(row)))
}

fn unclear(line: &Line, problem: &str) -> InputError {
    line.error(format!("{problem}; give every picture three lines, with a `.` in each row that is all dark"))
}
