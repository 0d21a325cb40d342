//! Translating Python and C literals to JSON. Each character is replaced by one character, so positions are kept.

use super::source::Source;
use crate::models::InputError;
use crate::models::input::Line;

/// Bounds the recursion of the JSON reader.
const MAX_DEPTH: usize = 32;
const KEYWORDS: [(&str, &str); 3] = [("None", "null"), ("True", "true"), ("False", "false")];

/// Reads from byte `offset` of `line` to the first line end at which every bracket is closed.
pub(super) fn read_as_json(
    mut line: Line,
    mut offset: usize,
    lines: &mut impl Iterator<Item = Result<Line, InputError>>,
) -> Result<Source, InputError> {
    let mut translator = Translator {
        source: Source::new(line.number),
        brackets: Vec::new(),
        previous_token: None,
        is_in_comment: false,
    };
    loop {
        translator.translate_line(&line, offset)?;
        if translator.brackets.is_empty() && !translator.is_in_comment {
            return Ok(translator.source);
        }
        // serde_json reports a truncated document.
        let Some(next_line) = lines.next().transpose()? else { return Ok(translator.source) };
        translator.source.end_line()?;
        (line, offset) = (next_line, 0);
    }
}

struct Translator {
    source: Source,
    /// The output offset of each open bracket, or `None` for the parenthesis of a call such as `np.array(`.
    brackets: Vec<Option<usize>>,
    /// The output offset of the last character of the previous token.
    previous_token: Option<usize>,
    is_in_comment: bool,
}

impl Translator {
    fn translate_line(&mut self, line: &Line, mut offset: usize) -> Result<(), InputError> {
        self.write_spaces(&line.text[..offset]);
        while offset < line.text.len() {
            let (before, rest) = line.text.split_at(offset);
            offset += self.translate_token(before, rest);
            if self.brackets.len() > MAX_DEPTH {
                return Err(line.error(format!("brackets are nested more than {MAX_DEPTH} deep")));
            }
        }
        Ok(())
    }

    /// Translates the first token of `rest`, and returns its length in bytes.
    fn translate_token(&mut self, before: &str, rest: &str) -> usize {
        let first = rest.chars().next().unwrap_or(' ');
        let innermost = self.brackets.last().copied().flatten();
        if self.is_in_comment || rest.starts_with("/*") {
            let end = rest.find("*/");
            self.is_in_comment = end.is_none();
            return self.write_spaces(&rest[..end.map_or(rest.len(), |end| end + 2)]);
        }
        match (first, innermost) {
            _ if first == '#' || rest.starts_with("//") => self.write_spaces(rest),
            ('(', None) if before.ends_with(char::is_alphanumeric) => {
                self.brackets.push(None);
                self.write_spaces("(")
            }
            ('[' | '{' | '(', _) => {
                self.insert_missing_comma();
                self.brackets.push(Some(self.source.text.len()));
                self.write_token("[")
            }
            (']' | '}' | ')', Some(opening)) => {
                if let Some(comma) = self.previous_token.filter(|&offset| self.get_byte(offset) == b',') {
                    self.source.text.replace_range(comma..=comma, " ");
                }
                self.brackets.pop();
                self.write_token(if self.get_byte(opening) == b'{' { "}" } else { "]" })
            }
            // Outside the arrays there is only code, such as `, dtype=int);`.
            (_, None) => {
                self.brackets.pop_if(|_| first == ')');
                self.write_spaces(&rest[..first.len_utf8()])
            }
            _ if first.is_whitespace() => self.write_spaces(&rest[..first.len_utf8()]),
            (',', _) => self.write_token(","),
            // A colon is what distinguishes an object from a C array.
            (':', Some(opening)) => {
                self.source.text.replace_range(opening..=opening, "{");
                self.write_token(":")
            }
            ('"' | '\'', _) => self.translate_string(rest, first),
            _ => {
                let length =
                    rest.find(|c: char| !c.is_alphanumeric() && !"+-.".contains(c)).unwrap_or(rest.len());
                let word = &rest[..length.max(first.len_utf8())];
                self.insert_missing_comma();
                self.write_token(
                    KEYWORDS.iter().find(|(python, _)| *python == word).map_or(word, |(_, json)| json),
                )
            }
        }
    }

    fn translate_string(&mut self, rest: &str, quote: char) -> usize {
        let mut is_escaped = false;
        let end = rest[1..].find(|c| {
            let is_end = c == quote && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        });
        match end.map(|end| &rest[..end + 2]) {
            Some(string) if quote == '\'' => {
                let content = string[1..string.len() - 1].replace("\\\\", "  ").replace("\\'", "  ");
                self.write_token(&format!("\"{}\"", content.replace(['"', '\\'], " ")))
            }
            string => self.write_token(string.unwrap_or(rest)),
        }
    }

    /// NumPy prints arrays with spaces in place of commas.
    fn insert_missing_comma(&mut self) {
        let is_in_array = self.brackets.last().is_some_and(Option::is_some);
        let follows_value =
            self.previous_token.is_some_and(|offset| matches!(self.get_byte(offset), b']' | b'0'..=b'9'));
        if is_in_array && follows_value && self.source.text.ends_with(' ') {
            self.source.text.pop();
            self.source.text.push(',');
        }
    }

    fn get_byte(&self, offset: usize) -> u8 {
        self.source.text.as_bytes()[offset]
    }

    fn write_token(&mut self, token: &str) -> usize {
        self.source.text.push_str(token);
        self.previous_token = Some(self.source.text.len() - 1);
        token.len()
    }

    fn write_spaces(&mut self, replaced: &str) -> usize {
        self.source.text.extend(replaced.chars().map(|_| ' '));
        replaced.len()
    }
}
