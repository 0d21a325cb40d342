//! Splitting a CSV record into fields.

use crate::models::InputError;
use crate::models::input::{Line, MAX_LINE_BYTES};

pub(super) const DELIMITERS: [char; 3] = [',', ';', '\t'];

/// A field without its quotes and padding.
pub(super) struct Field {
    pub column: usize,
    pub text: String,
}

#[derive(Default)]
pub(super) struct Splitter {
    /// One for each delimiter, kept because building one costs more than solving a puzzle.
    #[cfg(feature = "csv")]
    parsers: [Option<csv::Reader<std::io::Cursor<Vec<u8>>>>; DELIMITERS.len()],
}

impl Splitter {
    /// The fields of the record, if it has a delimiter or quotes. The first delimiter outside quotes counts.
    pub fn split(&mut self, record: &str) -> Option<Vec<Field>> {
        let mut unquoted = record.split('"').step_by(2).flat_map(str::chars);
        let kind = unquoted.find_map(|c| DELIMITERS.iter().position(|&delimiter| delimiter == c));
        let parsed = self.parse(record, kind.or(record.trim_start().starts_with('"').then_some(0))?)?;

        let (mut rest, mut column) = (record, 1);
        let locate = |text: &String| {
            let text = text.trim().trim_matches(['"', '\'']);
            let (before, after) = rest.split_at(rest.find(text).unwrap_or(0));
            let field = Field { column: column + before.chars().count(), text: text.into() };
            let passed = after.strip_prefix(text).map_or("", |_| text);
            (rest, column) = (&after[passed.len()..], field.column + passed.chars().count());
            field
        };
        Some(parsed.iter().map(locate).collect())
    }

    #[cfg(feature = "csv")]
    fn parse(&mut self, record: &str, kind: usize) -> Option<Vec<String>> {
        use std::io::{Cursor, SeekFrom};

        let parser = self.parsers[kind].get_or_insert_with(|| {
            let mut builder = csv::ReaderBuilder::new();
            builder.delimiter(DELIMITERS[kind] as u8).has_headers(false).flexible(true);
            builder.from_reader(Cursor::default())
        });
        *parser.get_mut() = Cursor::new(record.into());
        parser.seek_raw(SeekFrom::Start(0), csv::Position::new()).ok()?;
        Some(parser.records().next()?.ok()?.iter().map(str::to_owned).collect())
    }

    /// A delimiter is then a stray character, and the error for it names the feature.
    #[cfg(not(feature = "csv"))]
    fn parse(&mut self, _: &str, _: usize) -> Option<Vec<String>> {
        None
    }
}

/// Whether the text stops inside a quoted field, which then goes on in the next line.
fn ends_in_quotes(record: &str) -> bool {
    let opens_field = |quote: usize| record[..quote].ends_with(DELIMITERS) || quote == 0;
    record.find('"').is_some_and(opens_field) && record.matches('"').count() % 2 == 1
}

/// The record that starts with `line`, joined with the following lines while a quoted field is open.
pub(super) fn read_record(
    mut line: Line,
    lines: &mut impl Iterator<Item = Result<Line, InputError>>,
) -> Result<Line, InputError> {
    let mut is_open = ends_in_quotes(&line.text);
    while is_open {
        let next = lines.next().filter(|_| line.text.len() <= MAX_LINE_BYTES);
        let next = next.ok_or_else(|| line.error("a quote is opened and never closed"))??;
        is_open = next.text.matches('"').count().is_multiple_of(2);
        line.text = line.text + " " + &next.text;
    }
    Ok(line)
}
