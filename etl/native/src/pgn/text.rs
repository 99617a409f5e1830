//! White space, line ends and encodings, as PGN files have them.

use memchr::{memchr2, memchr2_iter};
use std::borrow::Cow;

/// Drops leading white space, control characters, byte-order marks, and the spaces of word processors.
#[inline]
pub fn skip_space(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [..=b' ', rest @ ..] => rest,
            [..=0x7f, ..] => return text,
            // A no-break space in Windows-1252 and in UTF-8.
            [0xa0, rest @ ..] | [0xc2, 0xa0, rest @ ..] => rest,
            // U+2000 to U+200B, U+2028, U+2029 and U+202F, and then U+3000 and U+FEFF.
            [0xe2, 0x80, 0x80..=0x8b | 0xa8 | 0xa9 | 0xaf, rest @ ..] => rest,
            [0xe3, 0x80, 0x80, rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] => rest,
            _ => return text,
        }
    }
}

pub fn line_end(text: &[u8]) -> usize {
    memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// How many lines end in the text, with LF, CRLF or CR.
pub fn count_lines(text: &[u8]) -> usize {
    memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n")).count()
}

/// Reads UTF-8, or else the Windows-1252 that older programs write.
pub fn to_utf8(text: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(text) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(text).0,
    }
}

/// A tag's value as text, without its escapes.
pub fn decode(value: &[u8]) -> Cow<'_, str> {
    let text = to_utf8(value);
    if value.contains(&b'\\') { text.replace("\\\"", "\"").replace("\\\\", "\\").into() } else { text }
}

/// A tag's value as text, unless it is missing or `?`.
#[inline]
pub fn known(value: Option<&[u8]>) -> Option<Cow<'_, str>> {
    value.filter(|&value| value != b"?").map(decode)
}

/// A comment as text, with single spaces between its words, since editors wrap and indent it.
pub fn one_line(comment: &[u8]) -> String {
    let text = to_utf8(comment);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Spells figurines, dashes and `½` in ASCII. Other symbols are dropped, and other letters stay unreadable.
pub fn to_ascii(word: &[u8]) -> Vec<u8> {
    let mut ascii = Vec::new();
    for c in to_utf8(word).chars() {
        match c {
            '♙' | '♟' => {}
            '♔'..='♞' => ascii.push(b"KQRBN"[(c as usize - '♔' as usize) % 6]),
            '‐'..='—' | '−' => ascii.push(b'-'),
            '½' => ascii.extend(b"1/2"),
            '×' => ascii.push(b'x'),
            _ if c.is_ascii() => ascii.push(c as u8),
            _ if c.is_alphabetic() => ascii.push(b'Y'),
            _ => {}
        }
    }
    ascii
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_space_is_skipped() {
        assert_eq!(skip_space(" \r\n\x1a\u{feff}\u{a0}\u{2009}\u{3000}… ".as_bytes()), "… ".as_bytes());
        assert_eq!(skip_space(b"\xa0e4"), b"e4");
    }

    #[test]
    fn a_line_ends_in_lf_crlf_or_cr() {
        assert_eq!((count_lines(b"a\nb\r\nc\r\rd"), line_end(b"ab\rc"), line_end(b"ab")), (4, 2, 2));
    }

    #[test]
    fn text_that_is_not_utf8_is_windows_1252() {
        assert_eq!([decode("Müller".as_bytes()), decode(b"M\xfcller")], ["Müller"; 2]);
    }

    #[test]
    fn a_comment_loses_its_wrapping_but_not_its_backslashes() {
        assert_eq!(one_line(" a\r\n  b\u{a0}\\\\ ".as_bytes()), "a b \\\\");
    }

    #[test]
    fn figurines_and_dashes_are_spelt_in_ascii() {
        assert_eq!(to_ascii("♔♞♙×–½±".as_bytes()), b"KNx-1/2");
    }
}
