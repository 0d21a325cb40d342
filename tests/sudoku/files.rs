//! Puzzles as people write and save them.

use arcwise::models::InputError;
use arcwise::models::sudoku::{Drawing, Grid, Puzzle, ReadOptions, Symbols, read_puzzles};
use proptest::prelude::*;

use crate::{HARD, NINE, NINE_SOLVED, SMALL, rules_for};

/// Each puzzle in the standard symbols, and then any error.
pub fn read_with(text: &str, shape: &str, symbols: &str) -> Vec<String> {
    let options = ReadOptions { shape: shape.parse().ok(), symbols: symbols.parse().ok() };
    let show = |puzzle: Result<Puzzle, InputError>| {
        puzzle.map_or_else(|error| error.to_string(), |puzzle| puzzle.grid.to_string())
    };
    read_puzzles(text.as_bytes(), options).map(show).collect()
}

pub fn read(text: &str) -> Vec<String> {
    read_with(text, "", "")
}

/// The file as it is, and as other editors would save it.
#[track_caller]
pub fn assert_reads(text: &str, puzzles: &[&str]) {
    let lines: Vec<&str> = text.lines().collect();
    for saved in [
        text.to_owned(),
        format!("\u{feff}{}", lines.join("\r\n")),
        lines.join("\r"),
        format!("\n\n{}  \n\n \n", lines.join("  \n")),
        lines.join("\n\n"),
    ] {
        assert_eq!(read(&saved), puzzles, "\n{saved}");
    }
}

/// Asserts that `text`, placed after one valid puzzle, gives an error that contains `expected`.
#[track_caller]
pub fn assert_error_after(text: &str, expected: &str) {
    let results = read(&format!("{HARD}\n{text}"));
    assert!(
        results.len() == 2 && results[0] == HARD && results[1].contains(expected),
        "{expected}: {results:?}"
    );
}

/// A row a line, with each cell written by `cell`.
fn table(puzzle: &str, between: &str, cell: impl Fn(char) -> String) -> String {
    let cells: Vec<String> = puzzle.chars().map(cell).collect();
    cells.chunks(cells.len().isqrt()).map(|row| row.join(between) + "\n").collect()
}

fn boxed(puzzle: &str, between: &str, bar: &str, rule: &str) -> String {
    let cells: Vec<String> = puzzle.chars().map(String::from).collect();
    let row = |row: &[String]| Vec::from_iter(row.chunks(3).map(|part| part.join(between))).join(bar) + "\n";
    Vec::from_iter(cells.chunks(27).map(|band| String::from_iter(band.chunks(9).map(row)))).join(rule)
}

/// A puzzle with square boxes and every symbol, in the standard symbols.
pub fn large(side: usize) -> String {
    let size = side * side;
    let cell = |at: usize| {
        let number = (at / size % side * side + at / size / side + at % size) % size + 1;
        if at * at % 7 < 2 { '.' } else { char::from_digit(number as u32, 36).unwrap().to_ascii_uppercase() }
    };
    (0..size * size).map(cell).collect()
}

fn renamed(puzzle: &str, symbols: &str) -> String {
    puzzle
        .chars()
        .map(|c| c.to_digit(36).map_or(c, |number| symbols.as_bytes()[number as usize - 1].into()))
        .collect()
}

#[test]
fn one_a_line_with_or_without_notes() {
    for blank in [".", "0", "_", "*", "-"] {
        for note in [
            "",
            " 11.9",
            "\tEaster Monster",
            ":1:534",
            "#hard",
            " # it's \"hard, really",
            "  ED=11.4/1.2",
            "\t7\t8",
        ] {
            let line = |puzzle: &str| puzzle.replace('.', blank) + note + "\n";
            let puzzles = [
                NINE,
                "1.....2..3.....4",
                HARD,
                "1..2.3.......4.5.6..........1.....2.",
                &large(4),
                &large(5),
            ];
            assert_reads(&puzzles.map(line).concat(), &puzzles);
        }
    }
    assert_reads(&format!("```\nMonday {}\n2: {HARD} hard\n```", NINE.replace('.', "0")), &[NINE, HARD]);
    assert_reads(&format!("{NINE} {NINE_SOLVED}\n{NINE}\t{NINE_SOLVED}"), &[NINE, NINE]);
}

#[test]
fn a_row_a_line() {
    for (between, bar, rule) in [
        ("", "", ""),
        (" ", " ", ""),
        ("", "|", "---+---+---\n"),
        (" ", " | ", "------+-------+------\n"),
        ("", " ", "\n"),
        ("", "!", "---!---!---\n"),
    ] {
        let [nine, hard] = [NINE, HARD].map(|puzzle| boxed(puzzle, between, bar, rule));
        assert_reads(&nine, &[NINE]);
        assert_reads(
            &format!("#A Someone\n#D Easy, with 30 clues\n[Puzzle]\n{nine}[State]\n{hard}"),
            &[NINE],
        );
        assert_reads(&format!("Grid 01\n{nine}Grid 02\n{}", hard.replace('.', "0")), &[NINE, HARD]);
        assert_reads(&format!("Puzzle 1, easy\n{nine}Puzzle 2, hard\n{hard}"), &[NINE, HARD]);
        assert_reads(&format!("Monday's puzzle\n{nine}Hard\n{hard}{nine}"), &[NINE, HARD, NINE]);
    }
    assert_reads("1...\n..2.\n.3..\n...4", &["1.....2..3.....4"]);
}

#[test]
fn its_own_drawings() {
    for puzzle in [NINE, "1.....2..3.....4", &large(4), &large(5)] {
        let grid: Grid = puzzle.parse().unwrap();
        let symbols = Symbols::standard(grid.shape());
        assert_reads(&Drawing::new(&symbols).panel(&grid, "puzzle", []).to_string(), &[puzzle]);
    }
}

#[test]
fn csv_of_puzzles() {
    let zeros = NINE.replace('.', "0");
    for text in [
        format!("quizzes,solutions\n{zeros},{NINE_SOLVED}\n{HARD},\n"),
        format!("id,puzzle,solution,clues\n1,{NINE},{NINE_SOLVED},30\n2,{HARD},,21\n"),
        format!("Solution;Puzzle\n{NINE_SOLVED};{NINE}\n;\n{NINE_SOLVED};{HARD}\n"),
        format!(
            "My puzzles\n\"name\",\"puzzle\"\n\"Easy, \"\"so\"\"\nthey say\",\"{NINE}\"\n\"x\",\"{HARD}\"\n"
        ),
        format!("id\tpuzzle\n1234567890123456\t{NINE}\n2\t{HARD}\n"),
        format!("sep=,\nSudoku export,\n,\nquizzes,solutions\n{NINE},\n,\n{HARD},\n"),
        format!("1,{NINE}\n2,{HARD}\n"),
    ] {
        assert_reads(&text, &[NINE, HARD]);
    }
}

#[test]
fn a_spreadsheet_of_one_grid() {
    let empty_edges = format!("{}{}", ".".repeat(9), &NINE[9..72]) + ".........";
    for between in [",", ";", "\t", ", "] {
        for puzzle in [NINE, &empty_edges, "1.....2..3.....4"] {
            for blank in ["", "0", " "] {
                let sheet = table(puzzle, between, |c| c.to_string().replace('.', blank));
                assert_reads(&sheet, &[puzzle]);
                assert_reads(&format!("My Sudoku\n{sheet}"), &[puzzle]);
            }
        }
    }
}

#[test]
fn large_grids_in_any_symbols() {
    let alphabets = [
        (4, "123456789ABCDEFG"),
        (4, "0123456789ABCDEF"),
        (4, "ABCDEFGHIJKLMNOP"),
        (5, "123456789ABCDEFGHIJKLMNOP"),
        (5, "ABCDEFGHIJKLMNOPQRSTUVWXY"),
    ];
    for (side, symbols) in alphabets {
        let puzzle = large(side);
        for written in [renamed(&puzzle, symbols), renamed(&puzzle, symbols).to_lowercase()] {
            assert_reads(&written, &[&puzzle]);
            ["", " ", ","]
                .iter()
                .for_each(|between| assert_reads(&table(&written, between, String::from), &[&puzzle]));
        }
        for blank in [".", "0"] {
            let number = |c: char| format!("{:>2}", c.to_digit(36).map_or(blank.into(), |it| it.to_string()));
            assert_reads(&table(&puzzle, " ", number), &[&puzzle]);
            assert_reads(&table(&puzzle, " ", number).replace('\n', " "), &[&puzzle]);
        }
        assert_reads(&puzzle.replace('.', "0"), &[&puzzle]);
    }
}

#[test]
fn two_readings_are_settled_by_the_symbols_or_named() {
    let small = "1.....2..3.....4";
    assert_reads(&format!("{small}\n").repeat(4), &[small; 4]);
    assert_reads(&format!("{small}\n").repeat(16), &[small; 16]);

    let diagonal: String =
        (0..16).map(|at| format!("{}1{}\n", ".".repeat(at), ".".repeat(15 - at))).collect();
    assert!(read(&diagonal)[0].contains("sixteen 4x4 puzzles or one 16x16 grid; say which with --box"));
    assert_eq!([read_with(&diagonal, "2x2", "").len(), read_with(&diagonal, "4x4", "")[0].len()], [16, 256]);

    let zeros = format!("{:0<256}", "1A");
    assert_eq!(read(&zeros), [zeros.replace('0', ".")]);
    assert!(read("0...1...2...3...")[0].contains("0 may be a blank or a symbol; say which with --symbols"));
    assert_eq!(read_with("0...1...2...3...", "", "0-3"), ["1...2...3...4..."]);
    assert_eq!(read_with("w.....o..r.....d", "", "WORD"), [small]);
}

#[test]
fn errors_name_the_place_and_come_after_the_puzzles_before() {
    let rows = table(NINE, "", String::from);
    for (text, expected) in [
        (NINE[1..].to_owned(), "line 2: 80 cells"),
        (NINE.replacen('7', "?", 1), "line 2, column 5: '?' is not a symbol"),
        (NINE.replacen('7', "x", 1), "line 2, column 5: 'x' is not a blank"),
        (NINE.replacen('7', "\u{1b}", 1), "'\\u{1b}' is not a symbol"),
        (rows.replacen("195", "19", 1), "line 3, column 8: this row has 8 cells"),
        (rows[..50].to_owned(), "line 2: a grid with rows of 9 cells needs 9 rows"),
        (table(NINE, ",", String::from).replacen("1,9,", "1,", 1), "line 3: this row has 8 cells"),
        ("2 679 6789 1 46789 5 469 9 3\n".repeat(9), "line 2: this is a grid of pencil marks (.sdx)"),
        (table(NINE, ",", String::from).replacen("1,9", "1,NaN", 1), "line 3, column 9: \"NaN\" is not"),
        ("u2 u6 7 1 4 5 8 9 3\n".repeat(9), "(.sdx)"),
        ("5.30070E+80".to_owned(), "rounded as a number"),
        (format!("not a puzzle at all\n{NINE}"), "line 2: \"not a puzzle at all\" is not a puzzle"),
        (".".repeat(1 << 17), "line 2: longer than"),
    ] {
        assert_error_after(&text, expected);
    }
    for lost in ["NaN", "#N/A", "infinity", ""] {
        let found = read(&format!("quizzes,solutions\n{lost},{NINE_SOLVED}\n{NINE},{NINE_SOLVED}"));
        assert!(found.len() == 1 && found[0].starts_with("line 2"), "{found:?}");
    }
    assert_eq!(read(" \n# nothing\n"), ["there is no puzzle in it"]);
    let found = read(&format!("puzzle,solution\n{HARD},\n,{NINE_SOLVED}"));
    assert_eq!(found, [HARD, "line 3: field 1 should hold a puzzle, but is empty"]);
}

/// Found by fuzzing: one cell is both a row and a whole puzzle.
#[test]
fn a_grid_of_one_cell() {
    assert_eq!(read_with("D\n.", "", "D"), ["1", "."]);
}

/// One puzzle in five formats.
const FIXTURES: [&str; 5] = [
    include_str!("fixtures/array.json"),
    include_str!("fixtures/braces.txt"),
    include_str!("fixtures/csv_16_character_header.csv"),
    include_str!("fixtures/dash_blanks.txt"),
    include_str!("fixtures/one_game.opensudoku"),
];

#[test]
fn fixtures_have_the_published_solution() {
    for text in FIXTURES {
        let (sudoku, puzzle) = rules_for(text);
        let expected = "429578136718693524356241789532764891867159243194382675971425368645837912283916457";
        assert_eq!(sudoku.solve(&puzzle).unwrap().unwrap().to_string(), expected);
        assert_reads(text, &[&puzzle.to_string()]);
    }
    let statistics = include_str!("fixtures/qqwing_stats.txt");
    assert_reads(&statistics.repeat(3), &[&statistics[..81]; 3]);
}

#[test]
fn a_column_name_of_any_length_is_not_data() {
    for pattern in ["difficulty_range_", "machine_learning", "Puzzle_ID_2024_"] {
        for length in 2..=90 {
            let name: String = pattern.chars().cycle().take(length).collect();
            for text in [
                format!("puzzle,{name}\n{NINE},0\n{HARD},1"),
                format!("{name};x\n0;{NINE}\n1;{HARD}"),
                format!("{name}\n{NINE}\n{HARD}"),
            ] {
                assert_eq!(read(&text), [NINE, HARD], "{text}");
            }
            assert_eq!(read(&format!("{name},puzzle\n0,{SMALL}")), [SMALL], "{name}");
        }
    }
}

#[test]
fn the_puzzle_column_is_found_among_similar_columns() {
    for text in [
        format!("puzzle_id,cells\n0000000000000001,{NINE}"),
        format!("solved,unsolved\n{NINE_SOLVED},{NINE}"),
        format!(",created,puzzle\n0,2024-01-12T10:30:00,{NINE}"),
        format!("{NINE_SOLVED},{NINE}"),
        format!("Puzzle,Solution,Givens,Pointing Pairs/Triples\n{NINE},{NINE_SOLVED},30,0,"),
        format!("id,puzzle\n1,{NINE}\nExported: 2024-01-12"),
    ] {
        assert_reads(&text, &[NINE]);
    }
    assert_eq!(
        read(&format!("1,{NINE},{NINE_SOLVED}\n2,,{NINE_SOLVED}"))[1],
        "line 2: field 2 should hold a puzzle, but is empty"
    );
}

#[test]
fn metadata_may_follow_each_puzzle() {
    let metadata = "The solution to the puzzle is unique.\nTime: 9.387 milliseconds\nSize: [9, 9]\nDifficulty: Simple, Rating: 2\n\
                    1. Round: 1 - Mark given (Row: 1 - Column: 1 - Value: 5)\n";
    for puzzle in [format!("{NINE}\n"), boxed(NINE, " ", " | ", "-------|-------|-------\n")] {
        let text = format!("{puzzle}{metadata}").repeat(2) + "2 puzzles generated in 0.009513 seconds.";
        assert_reads(&text, &[NINE; 2]);
    }
    assert_reads(&format!("Puzzle: {SMALL}\nPuzzle: {NINE}"), &[SMALL, NINE]);
    assert_error_after(&format!("Puzzle: {}", NINE.replace('.', "x")), "line 2, column 11: 'x' is not");
}

#[test]
fn dashes_are_blanks_or_separators() {
    let empty_rows = format!("{:.<45}{}{}", ".".repeat(9) + &NINE[9..27], &NINE[45..72], ".".repeat(9));
    for puzzle in [NINE, &empty_rows] {
        let dashes = puzzle.replace('.', "-");
        for between in ["", " ", ",", "\t"] {
            assert_reads(&table(&dashes, between, String::from), &[puzzle]);
        }
        for separator in ["", "---+---+---\n", "-----------\n"] {
            assert_reads(&format!("{separator}{}{separator}", boxed(&dashes, "", "|", separator)), &[puzzle]);
        }
    }
    for puzzle in ["1234............", &format!("{:.<256}", &large(4)[..100])] {
        assert_reads(&table(&puzzle.replace('.', "-"), "", String::from), &[puzzle]);
    }
    for puzzle in [NINE, NINE_SOLVED] {
        assert_eq!(read(&boxed(puzzle, "", " ", "--- --- ---\n")), [puzzle]);
    }
    assert_reads(&format!("{NINE}\n{}\n{HARD}", "-".repeat(81)), &[NINE, HARD]);
}

#[test]
fn ambiguous_rows_are_errors_and_give_no_puzzle() {
    let dashes = NINE.replace('.', "-");
    assert_error_after(
        &boxed(&dashes, "", " ", "--- --- ---\n"),
        "line 5: these dashes may be blank cells or a separator",
    );
    assert!(read(&format!("{dashes}\n{}", "-".repeat(81)))[1].contains("line 2: these dashes may be"));
    for labels in ["1 2 3 4 5 6 7 8 9", "A B C D E F G H I"] {
        assert_error_after(
            &format!("{labels}\n{}", table(NINE, " ", String::from)),
            "line 2: this grid has 10 rows",
        );
    }
}

#[test]
fn a_spreadsheet_may_have_padded_titles() {
    let sheet = table(NINE, ",", |c| c.to_string().replace('.', ""));
    assert_reads(&format!("Sudoku export,,,,,,,,\nGenerated 2024-01-12,,,,,,,,\n,,,,,,,,\n{sheet}"), &[NINE]);
}

#[test]
fn a_damaged_file_gives_puzzles_or_a_printable_error() {
    let edits = prop::collection::vec(
        (any::<prop::sample::Index>(), 0..20usize, r#"[\]\[{}()<>"'\\/*#:;,=&. \n\t0-9aé数-]{0,4}"#),
        1..5,
    );
    proptest!(crate::support::config(3000), |(text in prop::sample::select(&FIXTURES[..]), edits in edits, shape in "|||1|2|4|9")| {
        let mut characters: Vec<char> = text.chars().collect();
        for (index, length, replacement) in edits {
            let start = index.index(characters.len() + 1);
            characters.splice(start..characters.len().min(start + length * length / 50), replacement.chars());
        }
        let text = String::from_iter(characters);
        let options = ReadOptions { shape: shape.parse().ok(), symbols: None };
        let results: Vec<_> = read_puzzles(text.as_bytes(), options).collect();
        prop_assert!(!results.is_empty());
        for error in results.into_iter().filter_map(Result::err) {
            prop_assert!(!error.message.contains(char::is_control), "{:?}", error);
            prop_assert!(error.line.is_none_or(|line| (1..=text.lines().count()).contains(&line)), "{:?}\n{}", error, text);
        }
    });
}
