//! Colour for drawings, which use it only in their alternate form, `{:#}`.

use std::fmt;

/// Each is its ANSI code.
#[derive(Clone, Copy)]
pub(super) enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
}

pub(super) fn paint(text: impl fmt::Display, colour: Option<Colour>, f: &fmt::Formatter<'_>) -> String {
    match colour.filter(|_| f.alternate()) {
        Some(colour) => format!("\x1b[1;{}m{text}\x1b[0m", colour as u8),
        None => text.to_string(),
    }
}
