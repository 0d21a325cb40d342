//! The answer for one puzzle, as a drawing, a line or JSON.

use arcwise::models::sudoku::{Count, Drawing, Elimination, Grid, Hint, Puzzle, Reason, Sudoku};
use serde_json::{Value, json};

use crate::terminal::{Fallible, counted, listed};

const MOST_LISTED: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Drawn,
    Line,
    Json,
}

#[derive(Clone, Copy)]
pub struct Report {
    pub limit: u64,
    pub hint: bool,
    pub layout: Layout,
}

impl Report {
    pub fn answer(self, sudoku: &Sudoku, puzzle: &Puzzle) -> Fallible<String> {
        let Puzzle { grid, symbols, .. } = puzzle;
        let count =
            sudoku.count(grid, if self.hint && self.layout != Layout::Json { 1 } else { self.limit })?;
        if count.stopped.is_some() && count.count == 0 {
            return Err(format!("interrupted at line {}, before a solution was found", puzzle.line).into());
        }
        let hint = if self.hint { sudoku.hint(grid)? } else { None };
        if self.layout == Layout::Json {
            return Ok(format!("{}\n", self.object(puzzle, &count, hint)));
        }

        let drawing = Drawing::new(symbols);
        let (summary, drawing) = match (&count.solutions[..], hint) {
            ([], _) => match sudoku.clash(grid) {
                Ok(Some(cells)) => {
                    let clue = |&cell| format!("{cell}={}", symbols.show(grid.get(cell).unwrap_or(0)));
                    let clues = listed(cells.iter().map(clue), "and", usize::MAX);
                    (format!("no solution: the clues {clues} clash"), drawing.panel(grid, "puzzle", cells))
                }
                // Ctrl-C costs only the explanation.
                _ => ("no solution".into(), drawing.panel(grid, "puzzle", [])),
            },
            (_, Some(hint)) => {
                let drawing = drawing.panel(&grid.with(hint.cell, hint.number), "hint", [hint.cell]);
                (advice(puzzle, &hint, if self.layout == Layout::Drawn { "\n" } else { " " }), drawing)
            }
            _ if self.hint => (
                "no hint: no blank cell is the same in every solution".into(),
                drawing.panel(grid, "puzzle", []),
            ),
            ([first, second], _) => {
                let cells = first.differences(second);
                let summary =
                    format!("{}; two differ at {}", tally(&count), listed(&cells, "and", MOST_LISTED));
                let drawing = drawing.panel(grid, "puzzle", []).panel(first, "one", cells.clone());
                (summary, drawing.panel(second, "another", cells))
            }
            ([only, ..], _) => (tally(&count), drawing.panel(grid, "puzzle", []).panel(only, "solution", [])),
        };
        if self.layout == Layout::Drawn {
            return Ok(format!("{drawing:#}{summary}\n"));
        }
        let shown = count.solutions.iter().filter(|_| !self.hint);
        let solutions: String = shown.map(|solution| format!(" {}", solution.to_line(symbols))).collect();
        Ok(format!(
            "line {}: {summary}{}{solutions}\n",
            puzzle.line,
            if solutions.is_empty() { "" } else { ":" }
        ))
    }

    fn object(self, puzzle: &Puzzle, count: &Count, hint: Option<Hint>) -> Value {
        let line = |solution: &Grid| solution.to_line(&puzzle.symbols);
        let solutions: Vec<String> = count.solutions.iter().map(line).collect();
        let mut object =
            json!({ "count": count.count.to_string(), "exact": count.exact, "solutions": solutions });
        if self.hint {
            object["hint"] = json!(hint.map(|hint| json!({
                "cell": hint.cell.to_string(),
                "symbol": puzzle.symbols.show(hint.number),
                "reason": advice(puzzle, &hint, " "),
            })));
        }
        object
    }
}

fn tally(count: &Count) -> String {
    let solutions = counted(count.count, "solution", "solutions");
    match (count.exact, count.stopped) {
        (true, _) => solutions,
        (false, None) => format!("more than {solutions} (the count was cut short by --limit)"),
        (false, Some(_)) => format!("at least {solutions} (the count was interrupted)"),
    }
}

/// The hint as sentences, with `between` between them.
fn advice(Puzzle { symbols, .. }: &Puzzle, hint: &Hint, between: &str) -> String {
    let any_of =
        |numbers: &[u8]| listed(numbers.iter().map(|&number| symbols.show(number)), "or", usize::MAX);
    let crossing_out = |Elimination { house, cell, numbers, .. }: &Elimination| {
        format!("{cell} cannot be {}, which other cells of {house} need.", any_of(numbers))
    };
    let symbol = symbols.show(hint.number);
    let reason = match &hint.reason {
        Reason::OnlyNumber => "its row, column and box leave it nothing else".into(),
        Reason::OnlyPlace(house) => format!("{house} has no other place for {symbol}"),
        Reason::Trial(others) => format!("trying {} there leads to a dead end", any_of(others)),
    };
    let conclusion = format!("{} is {symbol}: {reason}.", hint.cell);
    hint.after.iter().map(crossing_out).chain([conclusion]).collect::<Vec<_>>().join(between)
}
