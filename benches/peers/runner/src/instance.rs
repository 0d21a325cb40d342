//! Reads an instance file. The format is in `../../README.md`.

use std::error::Error;

pub struct Statement {
    pub word: String,
    pub numbers: Vec<i64>,
}

pub fn read(path: &str) -> Result<Vec<Statement>, Box<dyn Error>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let statement = |line: &str| {
        let mut fields = line.split_whitespace();
        let word = fields.next().unwrap_or_default().to_owned();
        let numbers =
            fields.map(str::parse).collect::<Result<_, _>>().map_err(|error| format!("{line}: {error}"))?;
        Ok(Statement { word, numbers })
    };
    text.lines().filter(|line| !line.trim().is_empty()).map(statement).collect()
}
