//! What holds for both readers, whatever the bytes.

use std::fmt::Debug;

use arcwise::models::InputError;

/// Returns what was read, having checked that line ends make no difference and that an error is fit to print.
pub fn check_reader<T: PartialEq + Debug>(
    bytes: &[u8],
    read: impl Fn(&[u8]) -> Result<Vec<T>, InputError>,
) -> Vec<T> {
    let outcome = read(bytes);
    let lines: Vec<&[u8]> = bytes.split(|byte| b"\r\n".contains(byte)).collect();
    if !bytes.contains(&b'\r') {
        assert_eq!(read(&lines.join(&b"\r\n"[..])), outcome);
    }
    outcome.unwrap_or_else(|error| {
        assert!(!error.message.contains(char::is_control), "{error:?}");
        assert!(error.line.is_none_or(|line| (1..=lines.len()).contains(&line)), "{error:?}");
        assert!(error.column.is_none_or(|column| (1..=bytes.len() + 1).contains(&column)), "{error:?}");
        Vec::new()
    })
}

/// The first line, and the rest.
pub fn split_setting(bytes: &[u8]) -> (String, &[u8]) {
    let (first, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    (String::from_utf8_lossy(first).trim_end().into(), rest)
}
