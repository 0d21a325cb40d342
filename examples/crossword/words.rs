//! Reading a word list.

use std::collections::BTreeSet;

use crate::terminal::counted;

const DELIMITERS: [char; 3] = [',', ';', '\t'];
/// Names of the column that holds the words.
const WORD_COLUMN_NAMES: [&str; 6] = ["word", "words", "answer", "answers", "entry", "term"];
/// A header is among this many leading records. The records above it are titles.
const MAX_HEADER_RECORDS: usize = 5;

pub struct Words {
    /// In capital letters.
    pub words: BTreeSet<Vec<char>>,
    /// One for the header, and one for all other lines that were skipped.
    pub warnings: Vec<String>,
}

struct Record {
    line: usize,
    fields: Vec<String>,
}

impl Record {
    fn has_number(&self) -> bool {
        self.fields.iter().any(|field| is_number(field))
    }

    fn has_columns(&self) -> bool {
        self.fields.iter().filter(|field| !field.is_empty()).count() > 1
    }

    fn find_word_column(&self) -> Option<usize> {
        self.fields.iter().position(|field| WORD_COLUMN_NAMES.contains(&field.to_lowercase().as_str()))
    }

    fn describe_line(&self) -> String {
        format!("line {}: {:?}", self.line, self.fields.join(",").chars().take(60).collect::<String>())
    }
}

fn is_number(field: &str) -> bool {
    field.contains(char::is_numeric) && field.replace(',', ".").parse::<f64>().is_ok()
}

/// One entry a line. As in a printed crossword, case and punctuation do not count. Other columns, such as a score
/// or a clue, are ignored, and so are a header and lines that start with `#`.
pub fn parse(text: &str) -> Words {
    let records = read_records(text);
    let (mut words, mut warnings, mut skipped) = (BTreeSet::new(), Vec::new(), Vec::new());
    let header_index = find_header(&records);
    let word_column = header_index.and_then(|index| records[index].find_word_column());
    if let Some(index) = header_index {
        warnings.push(format!("Skipped the header, which ends with {}", records[index].describe_line()));
    } else if let Some(first) =
        records.first().filter(|first| !first.has_columns() && first.find_word_column().is_some())
    {
        warnings
            .push(format!("Used {} as a word. If it is a header, start it with #", first.describe_line()));
    }
    for record in &records[header_index.map_or(0, |index| index + 1)..] {
        let field = match word_column {
            Some(index) => record.fields.get(index),
            None => record.fields.iter().find(|field| !field.is_empty() && !is_number(field)),
        };
        // Lists that were concatenated may differ in their delimiter.
        let entry = field.and_then(|field| field.split(DELIMITERS).next()).unwrap_or_default();
        let is_ignored = |c: char| c.is_whitespace() && c != '\n' || "-.'’\"".contains(c);
        let letters: Vec<char> =
            entry.chars().filter(|&c| !is_ignored(c)).flat_map(char::to_uppercase).collect();
        if !letters.is_empty() && letters.iter().all(|letter| letter.is_alphabetic()) {
            words.insert(letters);
        } else {
            skipped.push(record);
        }
    }
    if let Some(first) = skipped.first() {
        let lines = counted(skipped.len(), "line that is not a word", "lines that are not words");
        warnings.push(format!("Skipped {lines}, starting with {}", first.describe_line()));
    }
    Words { words, warnings }
}

/// The records that are neither empty nor a comment. The delimiter is the one that comes first in the most lines.
fn read_records(text: &str) -> Vec<Record> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines = text.lines().map(|line| if line.trim_start().starts_with('#') { "" } else { line });
    let text = lines.collect::<Vec<_>>().join("\n");
    let count_lines = |delimiter: &char| {
        text.lines().filter(|line| line.chars().find(|c| DELIMITERS.contains(c)) == Some(*delimiter)).count()
    };
    let delimiter = DELIMITERS.into_iter().max_by_key(count_lines).unwrap_or(',');
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Flexible records of valid UTF-8 in memory cannot fail to parse.
    let records = reader.into_records().flatten().filter_map(|record| {
        // A record's position precedes the empty lines that the parser skipped.
        let position = record.position()?;
        let empty_line_count =
            text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n').count();
        let fields = record.iter().map(|field| field.trim().to_owned()).collect();
        Some(Record { line: position.line() as usize + empty_line_count, fields })
    });
    records.filter(|record| record.fields.iter().any(|field| !field.is_empty())).collect()
}

/// A header has several columns and no number. It stands above a record with a number, or names the word column.
fn find_header(records: &[Record]) -> Option<usize> {
    let leading = &records[..records.len().min(MAX_HEADER_RECORDS + 1)];
    let above_numbers = leading.iter().position(Record::has_number).and_then(|index| index.checked_sub(1));
    let first_with_columns = leading.iter().position(Record::has_columns);
    let named = first_with_columns.filter(|&index| leading[index].find_word_column().is_some());
    let is_header = |&index: &usize| leading[index].has_columns() && !leading[index].has_number();
    [named, above_numbers].into_iter().flatten().find(is_header)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_strings(text: &str) -> (Vec<String>, Vec<String>) {
        let Words { words, warnings } = parse(text);
        (words.iter().map(String::from_iter).collect(), warnings)
    }

    #[test]
    fn case_punctuation_comments_and_other_columns_are_ignored() {
        let (words, warnings) =
            parse_strings("# mine\r\nowl;50\r\n\r\n\"Ice-cream\",a treat\rOwl \n\nR2D2\n\tcafé\n");
        assert_eq!(words, ["CAFÉ", "ICECREAM", "OWL"]);
        assert_eq!(warnings, ["Skipped 1 line that is not a word, starting with line 7: \"R2D2\""]);
    }

    #[test]
    fn a_header_is_not_a_word() {
        for text in [
            "word,score\nowl,50\ncat,40",
            "word,score\nowl,n/a\ncat,40",
            "Wort;Punkte\nowl;0,5\ncat;0,4",
            "score\tword\n50\towl\n40\tcat",
            "Word,Clue\nowl,\"It hoots,\nat night\"\ncat,A pet",
            "clue,answer\n\"Hoots, at night\",owl\nA pet,cat",
            "sep=,\nMy list,\n,\nword,score\nowl,50\ncat,40",
        ] {
            let (words, warnings) = parse_strings(text);
            assert_eq!(words, ["CAT", "OWL"], "{text}");
            assert!(matches!(&warnings[..], [warning] if warning.contains("header")), "{warnings:?}");
        }
    }

    #[test]
    fn a_first_entry_is_not_a_header() {
        for text in ["word;50\nowl;40", "1,word\n2,owl", "owl,A bird\nword,A unit of language", "word\nowl"] {
            assert_eq!(parse_strings(text).0, ["OWL", "WORD"], "{text}");
        }
        assert!(parse_strings("word\nowl").1[0].contains("If it is a header"));
    }
}
