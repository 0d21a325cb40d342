//! A file of readings.

use std::io::BufRead;

use super::reading::is_separator;
use super::{Face, Order, Reading, picture};
use crate::models::InputError;
use crate::models::input::{Line, Lines, without_comment};

/// Reads one reading a line, as [`Reading::parse`] does, or three-line pictures drawn with `_` and `|`.
///
/// `#` starts a comment. Words above the first reading are a title.
///
/// ```
/// use arcwise::models::clock::{Face, Order, read_readings};
///
/// let pictures = read_readings(" _\n _|\n|_\n".as_bytes(), Face::DIGIT, Order::default())?;
/// assert_eq!(pictures, read_readings("abdeg # a two".as_bytes(), Face::DIGIT, Order::default())?);
/// # Ok::<(), arcwise::models::InputError>(())
/// ```
pub fn read_readings(source: impl BufRead, face: Face, order: Order) -> Result<Vec<Reading>, InputError> {
    let mut lines = Lines::new(source).filter(|line| !line.as_ref().is_ok_and(Line::is_comment));
    let parse = |line: &Line| {
        Reading::parse(without_comment(&line.text), face, order).map_err(|error| error.on_line(line.number))
    };
    // Lines that do not show the form of the file: they may be the top rows of a picture.
    let (mut undecided, mut title_error) = (Vec::new(), None);
    while let Some(line) = lines.next().transpose()? {
        let text = without_comment(&line.text);
        if picture::is_row(text) {
            let rows: Result<Vec<Line>, _> =
                undecided.into_iter().chain([line]).map(Ok).chain(lines).collect();
            return picture::read(&rows?, face);
        }
        match parse(&line) {
            Err(error) if is_title(text, face) => {
                title_error.get_or_insert(error);
                undecided.retain(|line| !is_empty(line));
            }
            _ if text.chars().all(|c| c == '?' || is_separator(c)) => undecided.push(line),
            _ => {
                undecided.push(line);
                break;
            }
        }
    }
    let filled = undecided.into_iter().map(Ok).chain(lines).filter(|line| !line.as_ref().is_ok_and(is_empty));
    let readings = filled.map(|line| parse(&line?)).collect::<Result<Vec<_>, _>>()?;
    if readings.is_empty() {
        return Err(title_error.unwrap_or_else(|| InputError::new("there are no readings in it")));
    }
    Ok(readings)
}

fn is_empty(line: &Line) -> bool {
    without_comment(&line.text).chars().all(is_separator)
}

/// A first reading with a slip or a note in it must not be skipped as a title. So a title has several letters
/// that no reading has, no bits or bytes, and few digits where a reading has them.
fn is_title(text: &str, face: Face) -> bool {
    let words = || text.split(is_separator).filter(|word| !word.is_empty());
    let is_digit = |word: &str| word.parse::<Reading>().is_ok();
    let is_foreign = |c: &char| c.is_alphabetic() && !"abcdefgx".contains(c.to_ascii_lowercase());
    text.chars().filter(is_foreign).count() >= 3
        && !words().any(|word| word.contains(['0', '1']) && is_digit(word))
        && 2 * words().take(face.digits()).filter(|word| is_digit(word)).count() < face.digits()
}
