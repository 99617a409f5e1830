//! A game's tag section, as raw values.
//!
//! Names match in any letter case. A value may hold stray quotes, brackets and backslashes: it ends at `"]`.
//! A tag whose quotes are curly or missing is read too, if its brackets show where the value is.

use crate::pgn::outcome::ends_in_result;
use crate::pgn::text::{count_lines, line_end, skip_space};

/// How the first tag of nearly every game starts.
pub const EVENT: &[u8] = b"[Event \"";
const DOUBLE_QUOTES: [&str; 6] = ["\"", "“", "”", "„", "«", "»"];
const SINGLE_QUOTES: [&str; 3] = ["'", "‘", "’"];
/// The same curly quotes in Windows-1252.
const WINDOWS_QUOTES: [u8; 7] = [0x93, 0x94, 0x84, 0xab, 0xbb, 0x91, 0x92];

#[derive(Default)]
pub struct Tags<'a> {
    pub event: Option<&'a [u8]>,
    pub site: Option<&'a [u8]>,
    pub link: Option<&'a [u8]>,
    pub game_url: Option<&'a [u8]>,
    pub round: Option<&'a [u8]>,
    pub eco: Option<&'a [u8]>,
    pub date: Option<&'a [u8]>,
    pub utc_date: Option<&'a [u8]>,
    pub utc_time: Option<&'a [u8]>,
    pub white: Option<&'a [u8]>,
    pub black: Option<&'a [u8]>,
    pub result: Option<&'a [u8]>,
    pub white_elo: Option<&'a [u8]>,
    pub black_elo: Option<&'a [u8]>,
    pub white_title: Option<&'a [u8]>,
    pub black_title: Option<&'a [u8]>,
    pub rating_diff: Option<&'a [u8]>,
    pub time_control: Option<&'a [u8]>,
    pub termination: Option<&'a [u8]>,
    pub variant: Option<&'a [u8]>,
    pub fen: Option<&'a [u8]>,
    pub synthetic: Option<&'a [u8]>,
    /// What an export knew of the game that its other tags do not say, like `speed=rapid cut=max_ply`.
    pub tabiya: Option<&'a [u8]>,
    /// Any one of the tags that a broadcast or an arbiter's program writes.
    pub over_the_board: Option<&'a [u8]>,
    /// Any one of the tags that mark a chapter of a Lichess study.
    pub study: Option<&'a [u8]>,
    /// How many tags were well formed.
    pub count: usize,
    /// The longest value.
    pub longest: &'a [u8],
    /// A line among the tags that is no tag.
    pub garbled: Option<&'a [u8]>,
}

impl<'a> Tags<'a> {
    /// Reads the tags at the start of `text`, and returns them with what follows. `each` is given every name and value.
    pub fn read(mut text: &'a [u8], mut each: impl FnMut(&[u8], &[u8])) -> (Tags<'a>, &'a [u8]) {
        let mut tags = Tags::default();
        loop {
            let rest = skip_space(text);
            let gap = &text[..text.len() - rest.len()];
            let after_blank_line = || count_lines(gap) > 1;
            let has_title = tags.count == 0 && tags.garbled.is_some_and(|line| !line.contains(&b'"'));
            if has_title && !rest.is_empty() && after_blank_line() {
                tags.garbled = None;
            }
            if let Some((name, value, after)) =
                tag(rest).or_else(|| loose_tag(rest, tags.count > 0 && !after_blank_line()))
            {
                let is_event = name.eq_ignore_ascii_case(b"event");
                if is_event && tags.count == 0 {
                    tags.garbled = None; // What stood above was a title.
                }
                let is_garbled = tags.garbled.is_some();
                if let Some(slot) = tags.slot(name) {
                    if (slot.is_some() || is_event && is_garbled) && (is_event || after_blank_line()) {
                        return (tags, rest); // A game of tags alone, and the next one's start.
                    }
                    *slot = Some(value.trim_ascii()).filter(|value| !value.is_empty());
                }
                tags.count += 1;
                if value.len() > tags.longest.len() {
                    tags.longest = value;
                }
                each(name, value.trim_ascii());
                text = after;
                continue;
            }
            let (line, after) = rest.split_at(line_end(rest));
            let between_tags = || {
                tags.count > 0
                    && !after_blank_line()
                    && !line.first().is_some_and(u8::is_ascii_digit)
                    && !ends_in_result(line)
                    && tag(skip_space(after))
                        .or_else(|| loose_tag(skip_space(after), false))
                        .is_some_and(|(name, ..)| !name.eq_ignore_ascii_case(b"event"))
            };
            if looks_like_tag(line) || between_tags() {
                tags.garbled.get_or_insert(line);
            } else if !matches!(line, [b'%' | b';', ..]) {
                return (tags, rest);
            }
            text = after;
        }
    }

    /// Returns what the `Tabiya` tag says of one column. An empty value stands for null.
    pub fn stated(&self, column: &str) -> Option<&'a str> {
        let mut pairs = str::from_utf8(self.tabiya?).ok()?.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.find(|(name, _)| *name == column).map(|(_, value)| value)
    }

    fn slot(&mut self, name: &[u8]) -> Option<&mut Option<&'a [u8]>> {
        let mut buffer = [0; 16];
        let lower = buffer.get_mut(..name.len())?;
        lower.iter_mut().zip(name).for_each(|(to, from)| *to = from | 0x20);
        Some(match &*lower {
            b"event" => &mut self.event,
            b"site" => &mut self.site,
            b"link" | b"lichessurl" => &mut self.link,
            b"gameurl" => &mut self.game_url,
            b"round" => &mut self.round,
            b"eco" => &mut self.eco,
            b"tabiya" => &mut self.tabiya,
            b"date" => &mut self.date,
            b"utcdate" => &mut self.utc_date,
            b"utctime" => &mut self.utc_time,
            b"white" => &mut self.white,
            b"black" => &mut self.black,
            b"result" => &mut self.result,
            b"whiteelo" => &mut self.white_elo,
            b"blackelo" => &mut self.black_elo,
            b"whitetitle" => &mut self.white_title,
            b"blacktitle" => &mut self.black_title,
            b"whiteratingdiff" => &mut self.rating_diff,
            b"timecontrol" => &mut self.time_control,
            b"termination" => &mut self.termination,
            b"variant" => &mut self.variant,
            b"fen" => &mut self.fen,
            b"synthetic" => &mut self.synthetic,
            b"whitefideid" | b"blackfideid" | b"broadcastname" | b"broadcasturl" => &mut self.over_the_board,
            b"studyname" | b"chapterurl" => &mut self.study,
            _ => return None,
        })
    }
}

/// Whether a line was meant as a tag, well formed or not.
#[inline]
pub fn looks_like_tag(line: &[u8]) -> bool {
    match line.trim_ascii_end() {
        [b'[', b'%', ..] => false,
        [b'[', .., b']'] => true,
        [b'[', rest @ ..] => rest.starts_with(b"Result") || !ends_in_result(rest),
        [rest @ .., b'"', b']'] => !rest.contains(&b'['),
        _ => false,
    }
}

/// The name in `[Name "`, where the quote may be curly.
pub fn opening(text: &[u8]) -> Option<&[u8]> {
    let (name, rest) = named(text)?;
    (rest.starts_with(b"\"") || strip_opening_quote(rest, &DOUBLE_QUOTES).is_some()).then_some(name)
}

/// The name in `[Name `, and what follows it.
#[inline]
fn named(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = unindent(text.strip_prefix(b"[")?);
    let in_name = |c: &&u8| c.is_ascii_alphanumeric() || matches!(c, b'_' | b'-' | b'+' | b'#' | b'=' | b':');
    let (name, rest) = text.split_at(text.iter().take_while(in_name).count());
    (!name.is_empty()).then(|| (name, unindent(rest)))
}

/// One tag's name and value, and what follows it.
fn tag(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (name, rest) = named(text)?;
    let rest = rest.strip_prefix(b"\"")?;
    let mut escaped_end = None;
    for at in memchr::memchr3_iter(b'"', b'\n', b'\r', rest).take_while(|&at| rest[at] == b'"') {
        let Some(after) = unindent(&rest[at + 1..]).strip_prefix(b"]") else { continue };
        let found = Some((name, &rest[..at], after));
        if rest[..at].iter().rev().take_while(|&&c| c == b'\\').count() % 2 == 0 {
            return found;
        }
        escaped_end = found;
    }
    escaped_end
}

/// The same for a tag that lacks a straight quote at one end or both. With no quote at all it is like a title in
/// brackets, so it counts only directly after another tag.
#[cold]
fn loose_tag(text: &[u8], follows_a_tag: bool) -> Option<(&[u8], &[u8], &[u8])> {
    let (name, rest) = named(text)?;
    let opened = strip_opening_quote(rest, &DOUBLE_QUOTES).or_else(|| strip_opening_quote(rest, &SINGLE_QUOTES));
    let inside = opened.unwrap_or(rest);
    // Tags may share a line only if both quotes are there.
    let may_end_within_line = opened.is_some() && !rest.starts_with(b"\"");
    for at in memchr::memchr3_iter(b']', b'\n', b'\r', inside).take_while(|&at| inside[at] == b']') {
        let (value, after) = (inside[..at].trim_ascii_end(), &inside[at + 1..]);
        let closed = strip_closing_quote(value);
        let ends_line = matches!(unindent(after), [] | [b'\n' | b'\r', ..]);
        if ends_line || closed.is_some() && may_end_within_line {
            let is_tag = follows_a_tag && !value.is_empty()
                || closed.is_some() && (opened.is_some() || value.ends_with(b"\""))
                || opening(text).is_some();
            return is_tag.then_some((name, closed.unwrap_or(value), after));
        }
    }
    None
}

fn strip_opening_quote<'a>(text: &'a [u8], quotes: &[&str]) -> Option<&'a [u8]> {
    match text {
        [first, rest @ ..] if WINDOWS_QUOTES.contains(first) => Some(rest),
        _ => quotes.iter().find_map(|quote| text.strip_prefix(quote.as_bytes())),
    }
}

fn strip_closing_quote(text: &[u8]) -> Option<&[u8]> {
    // The bytes of Windows' quotes also end letters in UTF-8.
    let ends_in_utf8 = text[text.len().saturating_sub(4)..].utf8_chunks().last()?.invalid().is_empty();
    match text {
        [rest @ .., last] if !ends_in_utf8 && WINDOWS_QUOTES.contains(last) => Some(rest),
        _ => DOUBLE_QUOTES.iter().chain(&SINGLE_QUOTES).find_map(|quote| text.strip_suffix(quote.as_bytes())),
    }
}

/// Drops leading spaces and tabs.
pub fn unindent(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|c| matches!(c, b' ' | b'\t')).count()..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::text::decode;

    fn white(text: &[u8]) -> Option<String> {
        let (tags, _) = Tags::read(text, |_, _| {});
        tags.white.filter(|_| tags.garbled.is_none()).map(|value| decode(value).into())
    }

    #[test]
    fn a_value_may_hold_quotes_brackets_and_backslashes() {
        for (written, value) in
            [(r#"A "B" C"#, r#"A "B" C"#), (r#"a \"] b"#, r#"a "] b"#), (r"a\", r"a\"), ("“A”", "“A”")]
        {
            assert_eq!(white(format!("[ WHITE  \"{written}\" ]").as_bytes()).as_deref(), Some(value));
        }
    }

    #[test]
    fn quotes_may_be_curly_or_missing() {
        for tag in [
            "[White \"Ал]",
            "[White Ал\"]",
            "[White Ал]",
            "[White “Ал”]",
            "[White „Ал“]",
            "[White \"Ал”]",
            "[White 'Ал']",
            "[White « Ал »] [Round «1»]",
        ] {
            assert_eq!(
                white(format!("[Event \"a\"]\n{tag}\n[Black \"b\"]").as_bytes()).as_deref(),
                Some("Ал"),
                "{tag}"
            );
        }
        assert_eq!(white(b"[White \x93Ren\xe9\x94]").as_deref(), Some("René"));
    }

    #[test]
    fn a_line_among_the_tags_that_is_no_tag_is_garbled() {
        for line in ["[Site \"b", "Site \"b\"]", "[Site]", "#@!"] {
            let text = format!("[Event \"a\"]\n{line}\n[White \"c\"]\n1. e4");
            let (tags, rest) = Tags::read(text.as_bytes(), |_, _| {});
            assert_eq!((tags.garbled, tags.count, rest), (Some(line.as_bytes()), 2, &b"1. e4"[..]));
        }
    }

    #[test]
    fn a_title_in_brackets_is_no_tag() {
        for text in ["[My games]\n[Event \"a\"]", "[My games]\n\n[White \"a\"]", "[My games]\r\r[White \"a\"]"] {
            let (tags, _) = Tags::read(text.as_bytes(), |_, _| {});
            assert_eq!((tags.garbled, tags.count), (None, 1), "{text}");
        }
    }

    #[test]
    fn a_second_event_starts_the_next_game() {
        let mut names = Vec::new();
        let (_, rest) = Tags::read(b"[Event \"a\"][Source-Id \"b\"][Event \"c\"]", |name, _| names.push(name.to_vec()));
        assert_eq!((names, rest), (vec![b"Event".to_vec(), b"Source-Id".to_vec()], &b"[Event \"c\"]"[..]));
    }
}
