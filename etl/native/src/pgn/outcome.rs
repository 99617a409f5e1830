//! A game's result, in the spellings that files have.

use crate::chess::board::Board;
use crate::pgn::text::to_ascii;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    White,
    Draw,
    Black,
    Unfinished,
}

impl Outcome {
    pub fn parse(word: &[u8]) -> Option<Outcome> {
        match word {
            b"1-0" | b"1:0" => Some(Outcome::White),
            b"0-1" | b"0:1" => Some(Outcome::Black),
            b"1/2-1/2" | b"1/2" | b"1/2:1/2" | b"0.5-0.5" | b"0.5:0.5" => Some(Outcome::Draw),
            b"*" => Some(Outcome::Unfinished),
            _ if word.len() < 16 && !word.is_ascii() => Outcome::parse(&to_ascii(word)),
            _ => None,
        }
    }

    /// Returns the result that a checkmate or stalemate on `board` forces, if it differs from this one.
    #[inline]
    pub fn correct(self, board: &Board) -> Option<Outcome> {
        let if_no_legal_move = match (board.is_check(), board.white_moves()) {
            (false, _) => Outcome::Draw,
            (true, false) => Outcome::White,
            (true, true) => Outcome::Black,
        };
        (self != if_no_legal_move && board.choices() == 0).then_some(if_no_legal_move)
    }

    pub fn as_str(self) -> &'static str {
        ["1-0", "1/2-1/2", "0-1", "*"][self as usize]
    }
}

pub fn ends_in_result(text: &[u8]) -> bool {
    let last_word = text.trim_ascii_end().rsplit(|&c| c <= b' ' || c == b'}' || c == b')').next();
    last_word.and_then(Outcome::parse).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_read_in_every_spelling() {
        for (word, result) in [("1:0", "1-0"), ("0–1", "0-1"), ("½-½", "1/2-1/2"), ("0.5-0.5", "1/2-1/2"), ("*", "*")]
        {
            assert_eq!(Outcome::parse(word.as_bytes()).map(Outcome::as_str), Some(result));
        }
        assert_eq!(Outcome::parse(b"0-0"), None);
    }

    #[test]
    fn only_a_whole_last_word_is_a_result() {
        assert!(ends_in_result(b"1. e4 {won}1-0 \r\n"));
        assert!(!ends_in_result(b"1. e4 {21-0") && !ends_in_result(b"[Result \"1-0\"]"));
    }
}
