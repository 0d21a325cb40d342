//! OpenSudoku XML: each `game` element has a puzzle in its `data` attribute.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::source::{Cursor, Source};
use crate::models::InputError;
use crate::models::input::Line;
use crate::models::sudoku::read::{Content, Entry, ReadOptions};

/// Reads to the end of `lines`. The games before a syntax error precede it.
pub(super) fn read_games(
    options: ReadOptions,
    first_line: Line,
    lines: impl Iterator<Item = Result<Line, InputError>>,
) -> Result<impl Iterator<Item = Entry> + 'static, InputError> {
    let mut source = Source::new(first_line.number);
    source.text = first_line.text;
    for line in lines {
        source.end_line()?;
        source.text.push_str(&line?.text);
    }
    let mut games = Vec::new();
    let error = collect_games(&source, &mut games).err();
    let parse_game = move |(position, data): (Cursor, String)| {
        let mut content = options.parse_cells(&data, position.line, position.column, true);
        // Unescaping changes the length of the attribute, so columns refer to the element.
        match &mut content {
            Content::Cells { tokens, .. } => {
                tokens.iter_mut().for_each(|token| token.column = position.column)
            }
            Content::Error(error) => error.column = Some(position.column),
            _ => {}
        }
        Entry { line: position.line, content }
    };
    Ok(games.into_iter().map(parse_game).chain(error.map(Entry::from)))
}

fn collect_games(source: &Source, games: &mut Vec<(Cursor, String)>) -> Result<(), InputError> {
    let (mut reader, mut cursor, mut depth) = (Reader::from_str(&source.text), source.start, 0usize);
    loop {
        let position = cursor.advance_to(&source.text, reader.buffer_position() as usize);
        let create_error = |message: String| {
            position
                .create_error(format!("invalid OpenSudoku XML: {}", message.replace(char::is_control, " ")))
        };
        let event = reader.read_event().map_err(|error| create_error(error.to_string()))?;
        depth += usize::from(matches!(event, Event::Start(_)));
        match event {
            Event::Start(element) | Event::Empty(element) if element.local_name().as_ref() == "game" => {
                games.push((position, read_clues(&element).map_err(create_error)?));
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => return Err(create_error("the file ends inside an element".into())),
            Event::Eof if games.is_empty() => return Err(create_error("there is no `game` element".into())),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn read_clues(game: &BytesStart) -> Result<String, String> {
    let attribute = game.try_get_attribute("data").map_err(|error| error.to_string())?;
    let attribute = attribute.ok_or("this `game` element has no `data` attribute")?;
    let data = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| error.to_string())?;
    let Some(saved_game) = data.strip_prefix("version:") else { return Ok(data.into()) };

    // The app exports the version, then `value|notes|editable|` for each cell. An editable cell is not a clue.
    let fields: Vec<_> =
        saved_game.split(['|', ' ', '\n']).filter(|field| !field.is_empty()).skip(1).collect();
    let field_count = fields.len() / 81;
    if field_count < 3 || !fields.len().is_multiple_of(81) {
        return Err(format!(
            "this saved game has {} fields, expected 3 or more for each of 81 cells",
            fields.len()
        ));
    }
    Ok(fields
        .chunks(field_count)
        .map(|cell| if cell[field_count - 1] == "0" { cell[0] } else { "0" })
        .collect())
}
