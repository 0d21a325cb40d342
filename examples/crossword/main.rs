//! Fills a crossword grid from a word list.
//!
//! `cargo run --release --example crossword -- /usr/share/dict/words --grid "#.... ..... ..A.. ..... ....#"`

#[path = "../terminal/mod.rs"]
mod terminal;
mod words;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::process::ExitCode;

use arcwise::constraints::all_different;
use arcwise::{Model, Solution, Var};
use clap::Parser;
use terminal::{Fallible, Input};

/// Fills a crossword grid, using no word twice. It exits with 1 if the words cannot fill it.
#[derive(Parser)]
#[command(name = "crossword")]
struct Options {
    /// A file of one word a line, or a CSV file with a column of words; `-` is standard input [default: a short built-in list]
    words: Option<PathBuf>,
    /// The rows, with spaces between: `.` is an empty cell, `#` a block, and a letter stays
    #[arg(long, value_parser = grid, default_value = "..... .#.#. ..... .#.#. .....")]
    grid: Grid,
}

type Grid = Vec<Vec<char>>;

fn grid(text: &str) -> Result<Grid, String> {
    let rows: Grid = text.to_uppercase().split_whitespace().map(|row| row.chars().collect()).collect();
    if let Some(odd) = rows.iter().flatten().find(|&&cell| !cell.is_alphabetic() && !".#".contains(cell)) {
        Err(format!("{odd:?} is not a letter, `.` or `#`"))
    } else if rows.is_empty() || rows.iter().any(|row| row.len() != rows[0].len()) {
        Err("there must be one or more rows, all of the same length".into())
    } else {
        Ok(rows)
    }
}

/// The letter in each cell that is not a block, by row and column.
type Letters = HashMap<(usize, usize), Var<char>>;

fn model(grid: &Grid, words: &BTreeSet<Vec<char>>) -> (Model, Letters) {
    let mut model = Model::new();
    let alphabet: BTreeSet<char> = words.iter().flatten().copied().collect();
    let (height, width) = (grid.len(), grid[0].len());
    let rows = (0..height).map(|y| (0..width).map(|x| (y, x)).collect::<Vec<_>>());
    let columns = (0..width).map(|x| (0..height).map(|y| (y, x)).collect::<Vec<_>>());
    let mut letters = Letters::new();
    for (y, x) in rows.clone().flatten().filter(|&(y, x)| grid[y][x] != '#') {
        let letter = if grid[y][x] == '.' { model.var(alphabet.clone()) } else { model.var([grid[y][x]]) };
        letters.insert((y, x), letter);
    }

    let mut entries = Vec::new();
    for line in rows.chain(columns) {
        for run in line.split(|cell| !letters.contains_key(cell)).filter(|run| run.len() > 1) {
            let entry = model.var(words.iter().filter(|word| word.len() == run.len()).cloned());
            for (at, cell) in run.iter().enumerate() {
                let letter = model.map(entry, |word| word[at]);
                model.binary_fn(letter, letters[cell], |a, b| a == b);
            }
            entries.push(entry);
        }
    }
    model.add(all_different(&entries));
    (model, letters)
}

fn draw(grid: &Grid, letters: &Letters, solution: &Solution) -> String {
    let cell = |y, x| letters.get(&(y, x)).map_or('#', |&letter| solution[letter]);
    (0..grid.len()).flat_map(|y| (0..grid[y].len()).map(move |x| cell(y, x)).chain(['\n'])).collect()
}

fn read(path: Option<PathBuf>) -> Fallible<String> {
    let Some(path) = path else { return Ok(include_str!("words.txt").into()) };
    let Input { text, name, .. } = Input::open(&path)?;
    Ok(std::io::read_to_string(text).map_err(|error| format!("cannot read {name}: {error}"))?)
}

fn main() -> ExitCode {
    terminal::run(|terminal| {
        let Options { words, grid } = Options::parse();
        let text = read(words)?;
        let words::Words { words, warnings } = words::parse(&text);
        warnings.iter().for_each(|warning| terminal.note(warning));
        let (model, letters) = model(&grid, &words);
        let Some(solution) = terminal.watch(&model.solver()?).solve()? else {
            terminal.note(format_args!(
                "{} cannot fill this grid.",
                terminal::counted(words.len(), "word", "words")
            ));
            return Ok(ExitCode::FAILURE);
        };
        terminal.print(draw(&grid, &letters, &solution))?;
        Ok(ExitCode::SUCCESS)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fillings(grid: &Grid, list: &str) -> impl Iterator<Item = String> {
        let (model, letters) = model(grid, &words::parse(list).words);
        model.solver().unwrap().solutions().map(move |solution| draw(grid, &letters, &solution.unwrap()))
    }

    #[test]
    fn the_built_in_grid_gets_six_different_words_of_the_list() {
        let list = read(None).unwrap();
        let filling = fillings(&Options::parse_from(["crossword"]).grid, &list).next().unwrap();
        let across = filling.lines().step_by(2).map(String::from);
        let down = [0, 2, 4].map(|x| filling.lines().map(|row| &row[x..=x]).collect::<String>());
        let used: BTreeSet<_> = across.chain(down).collect();
        assert_eq!(list.lines().filter(|word| used.contains(&word.to_uppercase())).count(), 6);
    }

    #[test]
    fn letters_stay_and_no_word_is_used_twice() {
        let all = |rows| fillings(&grid(rows).unwrap(), "at\nno\nan\nto\noo").collect::<BTreeSet<_>>();
        assert!(all(".. ..").iter().eq(["AN\nTO\n", "AT\nNO\n"]));
        assert!(all(".t ..").iter().eq(["AT\nNO\n"]));
        assert!(all("...").is_empty());
    }

    #[test]
    fn bad_grids() {
        assert!(grid("... ..").unwrap_err().contains("same length"));
        assert!(grid(".?.").unwrap_err().contains("'?'"));
    }
}
