//! Control characters, which are no part of any text.

use std::borrow::Cow;

/// Without NUL and its kin, or the escape sequences that colour a terminal.
pub fn without_control_characters(text: &str) -> Cow<'_, str> {
    let is_control =
        |byte: u8| (byte < 0x20) & !matches!(byte, b'\n' | b'\r' | b'\t') | (byte == 0x7f);
    // No early exit, so that it is vectorised.
    if !text.bytes().fold(false, |found, byte| found | is_control(byte)) {
        return text.into();
    }
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let command = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        plain.push_str(command.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(command));
    }
    plain.retain(|c| !(c.is_ascii() && is_control(c as u8)));
    plain.trim().to_owned().into()
}
