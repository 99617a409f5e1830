//! PGN text, fed in blocks of any size, to games for a sink. Text between games is passed over.

use crate::chess::board::Board;
use crate::pgn::game::Game;
use crate::pgn::header::{Header, Start};
use crate::pgn::notation::{self, Reading};
use crate::pgn::records::{Next, Records};
use crate::pgn::tags::{EVENT, Tags};
use crate::pgn::text::{line_end, skip_space};
use crate::pgn::tokens::{Token, Tokens};
use crate::pgn::walk::Visitor;
use crate::rules::Rules;
use crate::{Refusal, Result};
use memchr::memmem;
use std::ops::{Deref, DerefMut};

/// Takes each game: first its tags, then `begin`, then what the walk meets, then `end`.
pub trait Sink: Visitor {
    fn tag(&mut self, _name: &[u8], _value: &[u8]) {}
    /// A game starts with this text. Returns whether its moves are to be played.
    fn begin(&mut self, text: &[u8], tags: &Tags, header: &Header, rules: &Rules) -> bool;
    /// The game was this text. It is cut off if the input stopped within it.
    fn end(&mut self, text: &[u8], game: &Game, is_cut_off: bool, rules: &Rules);
    /// This text belongs to no game.
    fn pass(&mut self, _text: &[u8]) {}
    /// Whether no more games are wanted.
    fn is_full(&self) -> bool {
        false
    }
}

pub struct Reader<S> {
    records: Records,
    games: Games<S>,
}

impl<S: Sink> Reader<S> {
    /// Reads text that starts a file, or else starts at a seam.
    pub fn with_sink(sink: S, rules: Rules, at_seam: bool) -> Reader<S> {
        Reader { records: Records::default(), games: Games { sink, rules, last_had_result: at_seam } }
    }

    pub fn feed(&mut self, block: &[u8]) -> Result<()> {
        self.records.feed(block, &mut |record, next| self.games.read(record, next))?;
        self.games.check_size(self.records.pending_bytes())
    }

    /// Reads text that is known to be whole games, without cutting it into records.
    pub fn feed_record(&mut self, text: &[u8]) -> Result<()> {
        self.games.read(text, Next::Game)
    }

    pub fn finish(&mut self, end: Next) -> Result<()> {
        let last = self.records.finish(&mut |record, next| self.games.read(record, next))?;
        self.games.read(&last, end)
    }
}

impl<S> Deref for Reader<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.games.sink
    }
}

impl<S> DerefMut for Reader<S> {
    fn deref_mut(&mut self) -> &mut S {
        &mut self.games.sink
    }
}

/// Finds the games in one record after another.
struct Games<S> {
    sink: S,
    rules: Rules,
    last_had_result: bool,
}

impl<S: Sink> Games<S> {
    fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes <= self.rules.max_game_bytes || self.sink.is_full() {
            return Ok(());
        }
        Err(Refusal(format!("one game runs past the limit of {} MB", self.rules.max_game_bytes >> 20)))
    }

    fn read(&mut self, mut text: &[u8], next: Next) -> Result<()> {
        self.check_size(text.len())?;
        let is_last = matches!(next, Next::EndOfFile | Next::Truncation);
        while !self.sink.is_full() && !skip_space(text).is_empty() {
            let (tags, movetext) = Tags::read(text, |name, value| self.sink.tag(name, value));
            let stops_in_first_tag = tags.garbled.is_some() && movetext.is_empty() && is_last && self.last_had_result;
            let length = if tags.count > 0 || stops_in_first_tag || starts_a_game(movetext) {
                self.game(text, &tags, movetext, next)
            } else {
                let length = text.len() - skip_prose(movetext).len();
                self.sink.pass(&text[..length]);
                length
            };
            text = &text[length..];
        }
        self.sink.pass(text);
        // A reader that starts at this seam assumes a result, and must find the same games.
        self.last_had_result |= next == Next::Seam;
        Ok(())
    }

    /// Gives the sink the game that `text` starts with, and returns its length.
    fn game(&mut self, text: &[u8], tags: &Tags, movetext: &[u8], next: Next) -> usize {
        let (header, start) = (Header::of(tags, movetext, &self.rules), Start::of(tags));
        let wanted = self.sink.begin(text, tags, &header, &self.rules);
        let game = Game::read((tags, &header, &start), movetext, wanted, &self.rules, &mut self.sink);
        let has_result = game.ends_in_result();
        let is_cut_off = !has_result
            && game.walk.rest.is_empty()
            && match next {
                Next::Game | Next::Seam => false,
                Next::Truncation => true,
                // Some programs write no result after the moves. Those that give ids do, and so did the last game's.
                Next::EndOfFile => {
                    let stops_in_a_line = tags.count > 0 && !matches!(text.last(), Some(b'\n' | b'\r'));
                    header.id.is_some() || self.last_had_result && (stops_in_a_line || movetext.is_empty())
                }
            };
        self.last_had_result = has_result;
        let length = text.len() - game.walk.rest.len();
        self.sink.end(&text[..length], &game, is_cut_off, &self.rules);
        length
    }
}

/// Whether text without tags opens with move 1 or a legal first move, where prose would not.
fn starts_a_game(text: &[u8]) -> bool {
    let is_first_move = |word| matches!(notation::read(word, &Board::initial()), Reading::Move(_));
    let has_digit = |word: &[u8]| word.iter().any(u8::is_ascii_digit);
    let mut tokens = Tokens { rest: text };
    let first = tokens.next();
    let mut second = || tokens.find(|token| !matches!(token, Token::Comment(_) | Token::Nag(_)));
    match first {
        Some(Token::FirstMoveNumber) => {
            matches!(second(), Some(Token::Word(word)) if has_digit(word) || notation::is_null(word))
        }
        Some(Token::MoveNumber) => matches!(second(), Some(Token::Word(word)) if is_first_move(word)),
        Some(Token::Word(word)) if is_first_move(word) => match second() {
            Some(Token::Word(word)) => has_digit(word),
            second => matches!(second, None | Some(Token::Result(_) | Token::Open)),
        },
        _ => false,
    }
}

/// Passes over one comment, or else one line as far as any game that starts in it.
fn skip_prose(text: &[u8]) -> &[u8] {
    let mut tokens = Tokens { rest: text };
    if text.starts_with(b"{") && matches!(tokens.next(), Some(Token::Comment(_))) {
        return tokens.rest;
    }
    let line = &text[..line_end(text)];
    &text[memmem::find(line, EVENT).filter(|&at| at > 0).unwrap_or(line.len())..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::tree::Trees;
    use crate::pgn::{test_rules, test_trees};

    fn texts(text: &str) -> Vec<String> {
        test_trees(text).iter().map(|tree| String::from_utf8_lossy(tree.text.trim_ascii()).into()).collect()
    }

    #[test]
    fn text_between_games_is_passed_over() {
        let text = "My games\n1. Best of the year\na4 paper\n{An\nintroduction} 1. e4 *\nNext:[Event \"b\"] 1. d4 1-0\nThe end\n";
        assert_eq!(texts(text), ["1. e4 *", "[Event \"b\"] 1. d4 1-0"]);
    }

    #[test]
    fn a_game_needs_no_tags_and_no_numbers() {
        for text in ["e4 e5", "e4 {best} e5", "e2e4", "1 e4", "1. Sf3 d5", "1. -- {Welcome} *", "Nf3 (d4) d5"] {
            assert_eq!(texts(text), [text]);
        }
    }

    #[test]
    fn a_last_game_without_a_result_is_cut_off_where_a_result_was_to_be_expected() {
        let is_cut_off = |text| test_trees(text).last().unwrap().is_cut_off;
        assert!(is_cut_off("[Site \"lichess.org/abcdefgh\"]\n1. e4\n"));
        assert!(is_cut_off("1. e4 1-0\n[White \"A\"]\n1. d4") && is_cut_off("1. e4 1-0\n[Whi"));
        assert!(!is_cut_off("1. e4 1-0\n[White \"A\"]\n1. d4\n") && !is_cut_off("[White \"A\"]\n1. d4"));
        assert!(!is_cut_off("1. e4 1-0\n1. d4"));
        assert!(is_cut_off("The match ended 1-0\n[White \"A\"]\n1. d4"), "as for a reader that starts at the seam");
    }

    #[test]
    fn a_game_past_the_limit_is_refused_before_it_ends() {
        let mut reader = Reader::with_sink(Trees::default(), test_rules(), false);
        assert!(reader.feed(&vec![b'x'; 1 << 20]).is_ok());
        assert!(reader.feed(b"x").is_err());
    }
}
