//! Tokens, expressions and annotations. Literals are read by the `flatzinc` crate.

use std::rc::Rc;

use flatzinc::SetLiteral;
use flatzinc::expressions::set_literal;
use flatzinc::primitive_literals::{float_literal, int_literal};
use hashbrown::HashMap;
use winnow::ModalResult;

use super::normalize::measure_string;
use crate::instance::{Call, Set, Value};

/// Arrays and annotations within one another. Reading and dropping them is recursive.
pub const MAX_NESTING_DEPTH: usize = 500;

pub struct Cursor<'a> {
    /// It never starts with white space.
    pub rest: &'a str,
    pub names: HashMap<&'a str, Value<'a>>,
    /// The items of the lists that are open, so that each list is allocated once.
    stack: Vec<Value<'a>>,
}

pub fn narrow_integer(value: i128) -> Result<i64, String> {
    value.try_into().map_err(|_| format!("the integer {value} does not fit in 64 bits"))
}

pub fn convert_range(min: i128, max: i128) -> Result<Set, String> {
    Ok(Set::from_range(narrow_integer(min)?, narrow_integer(max)?))
}

pub fn convert_values(values: Vec<i128>) -> Result<Set, String> {
    values.into_iter().map(narrow_integer).collect::<Result<_, _>>().map(Set::from_values)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim_ascii_start(), names: HashMap::new(), stack: Vec::new() }
    }

    pub fn advance(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_ascii_start();
    }

    pub fn describe_mismatch(&self, expected: &str) -> String {
        let found: String = self.rest.lines().next().unwrap_or("").chars().take(30).collect();
        if found.is_empty() {
            format!("expected {expected}, found the end of the file")
        } else {
            format!("expected {expected}, found `{}`", found.escape_debug())
        }
    }

    #[inline]
    pub fn accept(&mut self, token: &str) -> bool {
        self.rest.starts_with(token).then(|| self.advance(token.len())).is_some()
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.accept(token) { Ok(()) } else { Err(self.describe_mismatch(&format!("`{token}`"))) }
    }

    /// Runs one of the crate's parsers, and consumes nothing if that fails.
    pub fn try_parser<T>(&mut self, parser: impl FnOnce(&mut &'a str) -> ModalResult<T>) -> Option<T> {
        let mut rest = self.rest;
        parser(&mut rest).ok().inspect(|_| self.rest = rest.trim_ascii_start())
    }

    pub fn peek_word(&self) -> &'a str {
        &self.rest[..self.rest.bytes().take_while(|&it| it.is_ascii_alphanumeric() || it == b'_').count()]
    }

    pub fn read_identifier(&mut self) -> Result<&'a str, String> {
        let word = self.peek_word();
        if word.as_bytes().first().is_none_or(u8::is_ascii_digit) {
            return Err(self.describe_mismatch("an identifier"));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// Reads items up to `closer`. Within an annotation, an undeclared name is another annotation.
    pub fn read_list<L: FromIterator<Value<'a>>>(
        &mut self,
        closer: &str,
        depth: usize,
        is_annotation: bool,
    ) -> Result<L, String> {
        if depth >= MAX_NESTING_DEPTH {
            return Err(format!("expressions are nested more than {MAX_NESTING_DEPTH} deep"));
        }
        let start = self.stack.len();
        while !self.accept(closer) {
            let item = self.read_expression(depth + 1, is_annotation)?;
            self.stack.push(item);
            if !self.accept(",") && !self.rest.starts_with(closer) {
                return Err(self.describe_mismatch(&format!("`,` or `{closer}`")));
            }
        }
        Ok(self.stack.drain(start..).collect())
    }

    pub fn read_expression(&mut self, depth: usize, is_annotation: bool) -> Result<Value<'a>, String> {
        match self.rest.as_bytes().first() {
            Some(b'[') => {
                self.advance(1);
                self.read_list("]", depth, is_annotation).map(Value::Array)
            }
            Some(b'"') => {
                self.advance(measure_string(self.rest));
                Ok(Value::Other)
            }
            Some(b'{' | b'-' | b'0'..=b'9') => self.read_literal(),
            Some(b'_' | b'a'..=b'z' | b'A'..=b'Z') => self.read_name(depth, is_annotation),
            _ => Err(self.describe_mismatch("an expression")),
        }
    }

    fn read_literal(&mut self) -> Result<Value<'a>, String> {
        let start = self.rest;
        if let Some(value) = self.try_parser(int_literal).filter(|_| !self.rest.starts_with(['.', 'e', 'E']))
        {
            return narrow_integer(value).map(Value::Integer);
        }
        self.rest = start;
        match self.try_parser(set_literal) {
            Some(SetLiteral::IntRange(min, max)) => Ok(Value::Set(Rc::new(convert_range(min, max)?))),
            Some(SetLiteral::SetInts(values)) => Ok(Value::Set(Rc::new(convert_values(values)?))),
            Some(SetLiteral::SetFloats(values)) if values.is_empty() => {
                Ok(Value::Set(Rc::new(Set::from_range(1, 0))))
            }
            Some(_) => Ok(Value::Other),
            None => self
                .try_parser(float_literal)
                .map(|_| Value::Other)
                .ok_or_else(|| self.describe_mismatch("a 64-bit integer, a float or a set")),
        }
    }

    fn read_name(&mut self, depth: usize, is_annotation: bool) -> Result<Value<'a>, String> {
        let name = self.read_identifier()?;
        if let "false" | "true" = name {
            return Ok(Value::Integer((name == "true").into()));
        }
        match self.names.get(name).filter(|_| !self.rest.starts_with('(')).cloned() {
            Some(Value::Array(items)) if self.accept("[") => {
                let index = self.read_literal()?.to_integer()?;
                self.expect("]")?;
                let item = usize::try_from(index).ok().and_then(|index| items.get(index.checked_sub(1)?));
                item.cloned()
                    .ok_or_else(|| format!("index {index} of `{name}` is outside 1..{}", items.len()))
            }
            Some(value) => Ok(value),
            None if is_annotation => Ok(Value::Annotation(Rc::new(self.read_annotation(name, depth)?))),
            None => Err(format!("`{name}` is not declared")),
        }
    }

    fn read_annotation(&mut self, name: &'a str, depth: usize) -> Result<Call<'a>, String> {
        let arguments = if self.accept("(") { self.read_list(")", depth, true)? } else { Box::default() };
        Ok(Call { name, arguments })
    }

    pub fn read_annotations(&mut self, mut observe: impl FnMut(Call<'a>)) -> Result<(), String> {
        while self.accept("::") {
            if self.rest.starts_with('"') {
                self.advance(measure_string(self.rest));
            } else {
                let name = self.read_identifier()?;
                observe(self.read_annotation(name, 0)?);
            }
        }
        Ok(())
    }
}
