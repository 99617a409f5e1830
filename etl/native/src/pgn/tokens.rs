//! Movetext as tokens. Nothing is dropped but dots, commas, stray closing braces and escaped lines: what is not
//! understood comes out as a word, for the walk to refuse.

use crate::pgn::outcome::Outcome;
use crate::pgn::tags::{self, EVENT};
use crate::pgn::text::{line_end, one_line, skip_space};
use memchr::{memchr2, memchr2_iter, memmem};

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a [u8]),
    /// `1.`, with which another game may start.
    FirstMoveNumber,
    MoveNumber,
    /// The digits of a numeric annotation glyph, such as `$14`.
    Nag(&'a [u8]),
    Comment(&'a [u8]),
    /// A comment with a `{` that nothing closes. The brace is text, or else the comment was left open before it.
    CommentWithBrace(&'a [u8]),
    UnclosedComment(&'a [u8]),
    Open,
    Close,
    Result(Outcome),
}

/// Ends at the end of the text, or before the next game's tags.
pub struct Tokens<'a> {
    pub rest: &'a [u8],
}

/// The bytes that end a word, and those beyond ASCII that may.
static BREAKS: [bool; 256] = {
    let mut breaks = [false; 256];
    let mut c = 0;
    while c < 256 {
        breaks[c] = matches!(c as u8, 0..=b' ' | b'{' | b'}' | b'(' | b')' | b';' | b'$' | b'[' | b',' | b'*')
            || matches!(c as u8, 0xa0 | 0xc2 | 0xe2 | 0xe3 | 0xef);
        c += 1;
    }
    breaks
};

impl<'a> Tokens<'a> {
    /// Looks past a space and any move number, as in ` 12... Nxe5+`, of which a dump is nearly all made. It returns what
    /// stands there up to the next white space, if that is short, and the text after it.
    ///
    /// It is a short cut only: if that is a plain move, the tokens would give the same word.
    #[inline(always)]
    pub fn short_word(&self) -> Option<(&'a [u8], &'a [u8])> {
        let window = self.rest.first_chunk::<16>()?;
        // After a line's end, move 1 may start another game.
        if window[0] != b' ' && (window[0] != b'\n' || window[1..3] == *b"1.") {
            return None;
        }
        let mut start = 1;
        if matches!(window[1], b'1'..=b'9') {
            start = 2 + usize::from(window[2].is_ascii_digit());
            start += match window[start..] {
                [b'.', b' ', ..] => 2,
                [b'.', b'.', b'.', b' ', ..] => 4,
                [b'.', ..] => 1,
                _ => return None,
            };
        }
        // Eight bytes are tested at once, since a loop over them would end where no predictor expects it.
        let (bytes, each) = (u64::from_le_bytes(*window[start..].first_chunk()?), |byte| u64::from_le_bytes([byte; 8]));
        let length = (bytes.wrapping_sub(each(b' ' + 1)) & !bytes & each(0x80)).trailing_zeros() as usize / 8;
        Some((&window[start..start + length], &self.rest[start + length..]))
    }

    /// Passes over a comment that holds a clock alone, as ` { [%clk 0:05:00] }` does.
    #[inline(always)]
    pub fn skip_clock(&mut self) {
        if let Some((comment, rest)) = self.rest.split_first_chunk::<19>()
            && comment.starts_with(b" { [%clk ")
            && comment.ends_with(b" }")
            && !comment[9..17].iter().fold(false, |found, &c| found | (c >= b'{') | (c == b'%'))
        {
            self.rest = rest;
        }
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    #[inline(always)]
    fn word(&mut self) -> Token<'a> {
        let mut end = 1;
        loop {
            end += self.rest[end..].iter().take_while(|&&c| !BREAKS[usize::from(c)]).count();
            match &self.rest[end - 1..] {
                [_, b' ', ..] => break,
                [b'1' | b'8', b'(', b'Q' | b'R' | b'B' | b'N', b')', ..] => end += 3,
                [0x80..=0xff, 0xa0, ..] => end += 1, // Part of a character in UTF-8.
                [_, high @ ..] if high.first() > Some(&0x7f) && skip_space(high).len() == high.len() => end += 1,
                _ => break,
            }
        }
        let word = self.take(end);
        if word[0].is_ascii_alphabetic() {
            return Token::Word(word);
        }
        Outcome::parse(word).map_or(Token::Word(word), Token::Result)
    }

    #[inline(always)]
    fn number_or_word(&mut self) -> Token<'a> {
        let digits = self.rest.iter().take_while(|c| c.is_ascii_digit()).count();
        let is_number = match &self.rest[digits..] {
            [b'.', b'5', b'-' | b':', ..] | [b'-' | b'/' | b':', ..] => false,
            // Dashes and the minus sign, in UTF-8 and in Windows-1252.
            [0xe2, 0x80, 0x90..=0x94, ..] | [0xe2, 0x88, 0x92, ..] | [0x96 | 0x97, ..] => false,
            _ => self.rest[0] != b'0',
        };
        if !is_number {
            return self.word();
        }
        match self.take(digits + self.rest[digits..].iter().take_while(|&&c| c == b'.').count()) {
            b"1." => Token::FirstMoveNumber,
            _ => Token::MoveNumber,
        }
    }

    /// Takes a comment that starts on the current line, as some programs write one after the result.
    #[inline]
    pub fn comment_on_this_line(&mut self) -> Option<&'a [u8]> {
        let mut ahead = Tokens { rest: tags::unindent(self.rest) };
        let Token::Comment(text) = ahead.rest.starts_with(b"{").then(|| ahead.comment())? else { return None };
        self.rest = ahead.rest;
        Some(text)
    }

    #[inline(always)]
    fn comment(&mut self) -> Token<'a> {
        match memchr2(b'}', b'{', &self.rest[1..]).map(|at| at + 1) {
            Some(end) if self.rest[end] == b'}' => Token::Comment(&self.take(end + 1)[1..end]),
            _ => self.irregular_comment(),
        }
    }

    /// Takes a comment that has a `{` in it, or no end. It ends at its first `}`, or at a later one that has nothing
    /// else to close. Once it is irregular, it never runs into the next game's tags.
    #[cold]
    fn irregular_comment(&mut self) -> Token<'a> {
        let (mut open, mut from, mut end) = (1, 0, None);
        for at in memchr2_iter(b'{', b'}', self.rest).skip(1) {
            let opens = self.rest[at] == b'{';
            let passes_tags = || memmem::find(&self.rest[from..at], EVENT).is_some();
            if opens && end.is_some() || (opens || end.is_some()) && passes_tags() {
                break;
            }
            from = at;
            (open, end) = if opens { (open + 1, None) } else { (open - 1, Some(at)) };
            if open == 0 {
                return Token::Comment(&self.take(at + 1)[1..at]);
            }
        }
        match end {
            Some(end) => Token::CommentWithBrace(&self.take(end + 1)[1..end]),
            None => Token::UnclosedComment(self.take(memmem::find(self.rest, EVENT).unwrap_or(self.rest.len()))),
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            self.rest = skip_space(self.rest.strip_prefix(b" ").unwrap_or(self.rest));
            let skipped = match *self.rest.first()? {
                b'{' => return Some(self.comment()),
                b'0'..=b'9' => return Some(self.number_or_word()),
                mark @ (b'(' | b')' | b'*') => {
                    self.take(1);
                    return Some(match mark {
                        b'(' => Token::Open,
                        b')' => Token::Close,
                        _ => Token::Result(Outcome::Unfinished),
                    });
                }
                b'[' if tags::opening(self.rest).is_some() => return None,
                b'$' => {
                    let digits = self.rest[1..].iter().take_while(|c| c.is_ascii_digit()).count();
                    return Some(Token::Nag(&self.take(1 + digits)[1..]));
                }
                b';' => return Some(Token::Comment(&self.take(line_end(self.rest))[1..])),
                b'.' | b',' | b'}' => 1,
                b'%' => line_end(self.rest),
                _ => return Some(self.word()),
            };
            self.take(skipped);
        }
    }
}

/// Movetext on one line, with one space between its tokens and every comment in braces, as any program can read it.
pub fn tidy(movetext: &[u8]) -> String {
    let (mut tokens, mut parts) = (Tokens { rest: movetext }, Vec::new());
    while let (unread, Some(token)) = (tokens.rest, tokens.next()) {
        parts.push(match token {
            Token::Word(word) => one_line(word),
            Token::Comment(text) | Token::CommentWithBrace(text) | Token::UnclosedComment(text) => {
                let unbraced: Vec<u8> = text.iter().map(|&c| if matches!(c, b'{' | b'}') { b' ' } else { c }).collect();
                format!("{{ {} }}", one_line(&unbraced))
            }
            Token::Nag(digits) => format!("${}", one_line(digits)),
            Token::Open => "(".into(),
            Token::Close => ")".into(),
            Token::Result(outcome) => outcome.as_str().into(),
            Token::FirstMoveNumber | Token::MoveNumber => {
                let taken = &unread[..unread.len() - tokens.rest.len()];
                let before = taken.iter().rposition(|c| !matches!(c, b'0'..=b'9' | b'.'));
                one_line(&taken[before.map_or(0, |at| at + 1)..])
            }
        });
    }
    parts.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use Token::*;

    fn tokens(text: &str) -> Vec<Token<'_>> {
        Tokens { rest: text.as_bytes() }.collect()
    }

    #[test]
    fn tokens_need_no_spaces_between_them() {
        let expected = [
            FirstMoveNumber,
            Word(b"e4"),
            Nag(b"1"),
            Comment(b"a"),
            Open,
            MoveNumber,
            Word(b"a8(Q)"),
            Close,
            Word(b"0-0"),
            Comment(b"b"),
            Result(Outcome::Draw),
        ];
        assert_eq!(tokens("1.e4$1{a}}(1...a8(Q))0-0;b\n%c\n0.5-0.5[Event \"d\"] e4"), expected);
    }

    #[test]
    fn a_brace_in_a_comment_is_text() {
        assert_eq!(tokens("{a {b} e4 {c}"), [CommentWithBrace(b"a {b"), Word(b"e4"), Comment(b"c")]);
        assert_eq!(tokens("{a {b} c} e4"), [Comment(b"a {b} c"), Word(b"e4")]);
    }

    #[test]
    fn an_open_comment_stops_before_the_next_game() {
        assert_eq!(tokens("{a 1-0 [Event \"b\"] e4 {c}"), [UnclosedComment(b"{a 1-0 ")]);
        assert_eq!(tokens("{a [Event \"b\"]}"), [Comment(b"a [Event \"b\"]")]);
    }

    #[test]
    fn the_short_cuts_pass_over_a_number_and_a_clock_alone() {
        let take = |text: &str| {
            let padded = format!("{text:<60}");
            let (word, rest) = Tokens { rest: padded.as_bytes() }.short_word()?;
            let mut after = Tokens { rest };
            after.skip_clock();
            Some([word, after.rest].map(|part| String::from_utf8_lossy(part).trim().to_owned()))
        };
        assert_eq!(take(" 12... Nxe5+ { [%clk 0:05:00] } 13."), Some(["Nxe5+".into(), "13.".into()]));
        assert_eq!(take("\n2.e4 { [%clk 0} e5 {a }"), Some(["e4".into(), "{ [%clk 0} e5 {a }".into()]));
        assert_eq!((take("\n1. e4"), take(" 1-0")), (None, None));
    }

    #[test]
    fn tidy_movetext_is_one_line_of_plain_pgn() {
        assert_eq!(tidy(b"12...e5!$14;a } b\r\n(12...c5{c {d}})"), "12... e5! $14 { a b } ( 12... c5 { c d } )");
    }
}
