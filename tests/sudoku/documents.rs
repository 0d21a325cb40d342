//! JSON, Python and C arrays, and OpenSudoku XML.

use arcwise::models::sudoku::{ReadOptions, read_puzzles};

use crate::files::{assert_error_after, assert_reads, large, read, read_with};
use crate::{HARD, NINE, NINE_SOLVED, SMALL};

fn format_cells(puzzle: &str, blank: &str) -> Vec<String> {
    puzzle.chars().map(|c| c.to_digit(36).map_or(blank.into(), |number| number.to_string())).collect()
}

/// Nested arrays, with `separator` between rows.
fn format_array(puzzle: &str, blank: &str, separator: &str) -> String {
    let cells = format_cells(puzzle, blank);
    let rows: Vec<_> = cells.chunks(cells.len().isqrt()).map(|row| format!("[{}]", row.join(", "))).collect();
    format!("[{}]", rows.join(separator))
}

#[test]
fn arrays_of_any_size_blank_and_layout() {
    for puzzle in [NINE, SMALL, &large(4), &large(5)] {
        for blank in ["0", "null", "None", "\".\"", "''", "0.0"] {
            let flat = format!("[{}]", format_cells(puzzle, blank).join(","));
            for array in [format_array(puzzle, blank, ","), format_array(puzzle, blank, ",\n "), flat] {
                assert_reads(&array, &[puzzle]);
                assert_reads(&array.replace(',', ",\n").replace('[', "[\n"), &[puzzle]);
                assert_reads(&format!("[{array},{array}]"), &[puzzle; 2]);
                assert_reads(&format!("{array}\n{array}"), &[puzzle; 2]);
            }
        }
    }
}

#[test]
fn python_and_c_literals() {
    let array = format_array(NINE, "0", ",\n ");
    let braces = array.replace('[', "{").replace(']', "}");
    let rows = &array[1..array.len() - 1];
    for text in [
        format!("# easy\nboard = [  # 0 isn't a clue\n{rows},\n]"),
        format!("import numpy as np\nboard = np.array(\n{array},\n dtype=int\n)"),
        format!("array({array})"),
        array.replace(',', ""),
        array.replace('[', "(").replace(']', ")"),
        rows.to_owned(),
        rows.replace(",\n", "\n"),
        format!("int grid[9][9] = {braces};"),
        format!("static const int grid[9][9] =\n{};", braces.replacen("},", ",}, /* one\n] */ // two", 1)),
        format!("int[][] grid = new int[][]{braces};"),
        format!("{{'name': 'Bob\\'s \"best\"', 'rated': True, 'board': {array}}}"),
    ] {
        assert_reads(&text, &[NINE]);
    }
}

#[test]
fn json_objects_and_strings() {
    let [nine, hard, solved] = [NINE, HARD, NINE_SOLVED].map(|puzzle| format_array(puzzle, "0", ","));
    let rows: Vec<_> = (0..9).map(|row| &NINE[9 * row..][..9]).collect();
    for text in [
        format!(r#"["{NINE}", "{HARD}"]"#),
        format!(r#"[{{"rows": {rows:?}}}, {hard}]"#),
        format!(r#"{{"solution": {solved}, "board": {nine}}}{}{{"board": {hard}}}"#, '\n'),
        format!(r#"{{"z": {nine}, "a": {hard}, "tags": ["easy"], "size": [9, 9]}}"#),
        format!(
            r#"{{"data": [{{"id": "0000000000000001", "a": "{NINE_SOLVED}", "b": "{NINE}"}}, {{"b": "{HARD}"}}]}}"#
        ),
    ] {
        assert_reads(&text, &[NINE, HARD]);
    }
}

#[test]
fn a_document_may_be_one_long_line() {
    assert_eq!(read(&format!("[{}]", vec![format_array(NINE, "0", ","); 1000].join(","))), [NINE; 1000]);
    let games = format!("<game data='{NINE}'/>").repeat(1000);
    assert_eq!(read(&format!("<opensudoku>{games}</opensudoku>")), [NINE; 1000]);
}

#[test]
fn numbers_above_nine_are_not_letters() {
    let puzzle = format!("{:.<256}", "AB");
    assert_eq!(read(&format!("[{}]", format_cells(&puzzle, "0").join(","))), [puzzle]);
}

#[test]
fn sixteen_arrays_of_sixteen_cells_may_be_ambiguous() {
    let diagonal: String = (0..256).map(|index| if index % 17 == 0 { '1' } else { '.' }).collect();
    let array = format_array(&diagonal, "0", ",");
    assert!(read(&array)[0].contains("sixteen 4x4 puzzles or one 16x16 grid"));
    assert_eq!(read_with(&array, "4x4", ""), [diagonal]);
}

#[test]
fn puzzles_have_the_line_of_their_first_cell() {
    let array = format_array(NINE, "0", ",\n");
    let text = format!("# list\n[\n{array},\n{array}]\n<opensudoku>\n\n<game data='{NINE}'/></opensudoku>");
    let lines = read_puzzles(text.as_bytes(), ReadOptions::default()).map(|puzzle| puzzle.unwrap().line);
    assert_eq!(lines.collect::<Vec<_>>(), [3, 12, 23]);
}

#[test]
fn array_errors_name_the_position() {
    let array = format_array(NINE, "0", ",\n");
    for (text, expected) in [
        (array.replacen("6, 0, ", "6, ", 1), "line 3, column 23: this row has 8 cells, but line 2 has 9"),
        (array.replacen("6", "-1", 1), "line 3, column 2: \"-1\" is not a symbol"),
        (array.replacen("5", "NaN", 1).replace('\n', ""), "line 2, column 3: invalid JSON or array"),
        (array.replacen("5", "'n/a'", 1), "line 2, column 3: \"\\\"n/a\\\"\" is not a symbol"),
        (array.replacen("6", "10", 1), "line 3, column 2: 10 is not a blank"),
        (array.replacen("6,", "6,,", 1), "line 3, column 4: invalid JSON or array: expected value"),
        (array[..array.len() - 1].to_owned(), "invalid JSON or array: EOF"),
        (array.replacen("],", "], [0, 0, 0, 0, 0, 0, 0, 0, 0],", 1), "has 10 rows, but its first row has 9"),
        (
            format!(r#"{{"puzzle": null, "solution": "{NINE_SOLVED}"}}"#),
            "line 2, column 1: there is no puzzle in",
        ),
        ("[".repeat(100_000), "nested more than 32 deep"),
    ] {
        assert_error_after(&text, expected);
    }
}

#[test]
fn opensudoku_collections_and_saved_games() {
    // The player has filled in every blank.
    let format_cell = |(clue, value): (char, char)| format!("{value}|1,2,|{}|", u8::from(clue == '.'));
    let saved: String = NINE.chars().zip(NINE_SOLVED.chars()).map(format_cell).collect();
    let text = format!(
        "<?xml version=\"1.0\"?>\n<opensudoku version=\"2\">\n<!-- <game data=\"{NINE_SOLVED}\"/> -->\n\
         <description>{NINE_SOLVED} &amp; more</description>\n<folder name='a'>\n\
         <game state=\"1\"\n data=\"version: 1&#10;{saved}\"/><game data='{HARD}'></game></folder></opensudoku>"
    );
    assert_reads(&text, &[NINE, HARD]);
}

#[test]
fn xml_errors_come_after_the_games_before_them() {
    for (rest, expected) in [
        ("<game/></opensudoku>", "no `data` attribute"),
        ("<game data='123'/></opensudoku>", "3 cells"),
        ("<game data='version: 1&#10;1|-|0|'/></opensudoku>", "has 3 fields"),
        ("<game data='12", "invalid OpenSudoku XML"),
        ("", "ends inside an element"),
    ] {
        let results = read(&format!("<opensudoku>\n<game data='{NINE}'/>{rest}"));
        assert!(
            matches!(&results[..], [puzzle, error] if puzzle == NINE && error.starts_with("line 2") && error.contains(expected)),
            "{results:?}"
        );
    }
    assert_error_after("<?xml version='1.0'?><html/>", "no `game` element");
}
