//! Which symbols a puzzle is written in.

use super::{ReadOptions, Token};
use crate::models::InputError;
use crate::models::sudoku::Symbols;
use crate::models::sudoku::symbols::BLANKS;

fn is_clue(token: &&Token) -> bool {
    token.symbol != '0' && !BLANKS.contains(&token.symbol)
}

/// Whether the tokens can be those of a 4x4 puzzle.
pub(super) fn fits_four(tokens: &[Token]) -> bool {
    let all_in = |symbols: &str| tokens.iter().filter(is_clue).all(|token| symbols.contains(token.symbol));
    all_in("1234") || all_in("ABCDabcd")
}

/// Whether a clue is there twice.
pub(super) fn has_repeat(tokens: &[Token]) -> bool {
    let is_repeated = |index: usize| tokens[..index].iter().any(|token| token.symbol == tokens[index].symbol);
    (0..tokens.len()).any(|index| is_clue(&&tokens[index]) && is_repeated(index))
}

/// Chooses between symbols that start at `1`, at `0` and at `A`.
pub(super) fn infer_symbols(tokens: &[Token], size: usize) -> Result<Symbols, InputError> {
    let has = |symbol: char| tokens.iter().any(|token| token.symbol.eq_ignore_ascii_case(&symbol));
    let letters =
        tokens.iter().filter(|token| token.symbol.is_ascii_alphabetic() && !token.is_decimal).count();
    // By majority, so that the error for a typo points at the typo.
    if letters > 0 && 10 * letters > 9 * tokens.iter().filter(is_clue).count() {
        return Ok(Symbols::starting_at('A', size));
    }
    let from_one = Symbols::starting_at('1', size);
    if !has('0') || has(from_one.show(size as u8)) {
        return Ok(from_one);
    }
    let zeros = |row: &[Token]| row.iter().filter(|token| token.symbol == '0').count();
    let zero_repeats = tokens.chunks(size).any(|row| zeros(row) > 1);
    let has_blanks = BLANKS.into_iter().any(has);
    let from_zero = Symbols::starting_at('0', size);
    match (size > 9, has_blanks, zero_repeats) {
        (true, true, false) => Ok(from_zero),
        (false, false, _) | (_, false, true) | (false, true, true) => Ok(from_one),
        _ => {
            let zero = tokens.iter().find(|token| token.symbol == '0').unwrap_or(&tokens[0]);
            let choice = format!("say which with --symbols {from_one} or --symbols {from_zero}");
            Err(zero.create_error(format!("0 may be a blank or a symbol; {choice}")))
        }
    }
}

pub(super) fn decode_tokens(tokens: &[Token], symbols: &Symbols) -> Result<Vec<u8>, InputError> {
    let decode_token = |token: &Token| {
        symbols.number(token.symbol).ok_or_else(|| {
            let decimal = token.symbol.to_digit(36).filter(|_| token.is_decimal);
            let text = decimal.map_or_else(|| format!("{:?}", token.symbol), |number| number.to_string());
            let size = symbols.size();
            token.create_error(format!(
                "{text} is not a blank (. 0 _ * -) or one of the symbols {symbols} of a {size}x{size} grid"
            ))
        })
    };
    tokens.iter().map(decode_token).collect()
}

impl ReadOptions {
    /// The number of `characters` that are neither a blank nor a symbol of a grid of `size`, in the alphabet
    /// that minimises that number.
    pub(super) fn count_invalid(&self, characters: &[char], size: usize) -> usize {
        if let Some(symbols) = &self.symbols {
            return characters.iter().filter(|&&c| symbols.number(c).is_none()).count();
        }
        let count_outside = |first: usize, last: usize| {
            let is_symbol = |value: u32| value == 0 || (first..=last).contains(&(value as usize));
            characters
                .iter()
                .filter(|&c| !BLANKS.contains(c) && !c.to_digit(36).is_some_and(is_symbol))
                .count()
        };
        match count_outside(1, size) {
            0 => 0,
            count => count.min(count_outside(10, 9 + size)),
        }
    }
}
