//! Rewrites the two things that the `flatzinc` crate misreads: it recurses once for each comment in a row, and
//! takes `0x1f` for `0`. Every line keeps its number.

pub fn normalize_text(text: &str) -> String {
    let (mut normalized, mut rest) = (String::with_capacity(text.len()), text);
    let is_word_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    while let Some(start) = rest.bytes().position(|byte| matches!(byte, b'%' | b'"' | b'x' | b'o')) {
        let (before, token) = rest.split_at(start);
        normalized += before;
        let length = match token.as_bytes()[0] {
            b'%' => {
                rest = &token[token.find(['\n', '\r']).unwrap_or(token.len())..];
                continue;
            }
            b'"' => measure_string(token),
            _ => token.bytes().take_while(is_word_byte).count(),
        };
        let (word, radix) = (&token[..length], if token.starts_with('x') { 16 } else { 8 });
        let is_radix_literal = !token.starts_with('"')
            && before.strip_suffix('0').is_some_and(|it| !it.as_bytes().last().is_some_and(is_word_byte));
        match is_radix_literal.then(|| u128::from_str_radix(&word[1..], radix)) {
            Some(Ok(value)) => normalized += &value.to_string(),
            _ => normalized += word,
        }
        rest = &token[length..];
    }
    normalized + rest
}

/// The length of the string literal that `text` starts with, or of all of `text` if that is not closed.
pub fn measure_string(text: &str) -> usize {
    let mut is_escaped = true;
    let is_closing_quote = |byte: u8| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    text.bytes().position(is_closing_quote).map_or(text.len(), |end| end + 1)
}
