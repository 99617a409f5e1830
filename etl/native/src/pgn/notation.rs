//! One move as people and programs write it: SAN, long algebraic or UCI, with `0-0`, `e8Q` and figurines.
//!
//! Piece letters are English. A word that may have another language's is unreadable, so that it is never misread.

use crate::chess::board::{Board, Found, Move};
use crate::chess::geometry::{A_FILE, FIRST_RANK, KING, PAWN};
use crate::pgn::text::to_ascii;
use shakmaty::{CastlingSide, File, Rank, Role, Square};

/// The letters of pieces in other languages that are also the letters of files.
const FOREIGN_PIECES: &[u8] = b"ACDFGH";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Notation {
    Castle(CastlingSide),
    To { role: Option<Role>, file: Option<File>, rank: Option<Rank>, to: Square, promotion: Option<Role> },
}

/// What a word of movetext is in a position.
#[derive(Debug, PartialEq)]
pub enum Reading {
    Move(Move),
    Null,
    /// A glyph or remark that stands apart from its move: `!?`, `+-`, `e.p.`.
    Remark,
    Illegal,
    Ambiguous,
    Unreadable,
}

impl Notation {
    fn parse(word: &[u8]) -> Option<Notation> {
        let last = word.iter().rposition(u8::is_ascii_alphanumeric)?;
        let (rest, promotion) = match &word[..=last] {
            rest @ [.., b'1'..=b'8'] => (rest, None),
            other => match Notation::special(other) {
                Ok(notation) => return notation,
                Err(promoting) => promoting,
            },
        };
        let [rest @ .., file, rank] = rest else { return None };
        // `Cxd4` is a French knight's move and not the c-pawn's, though `CXD4` and `C2-c4` are a pawn's.
        let may_be_foreign = file.is_ascii_lowercase() && !word.contains(&b'-');
        let to = Square::from_coords(file_of(file.to_ascii_lowercase())?, rank_of(*rank)?);
        let (role, rest) = match rest {
            [letter, rest @ ..] if *letter != b'b' && role_of(*letter).is_some() => (role_of(*letter), rest),
            _ => (None, rest),
        };
        let rest = if let [rest @ .., b'x' | b'X' | b'-' | b':'] = rest { rest } else { rest };
        let (file, rank) = match *rest {
            [] => (None, None),
            [letter, ..] if role.is_none() && may_be_foreign && FOREIGN_PIECES.contains(&letter) => return None,
            [letter] if role.is_none() && letter.eq_ignore_ascii_case(file) => return None,
            [rank @ b'1'..=b'8'] => (None, rank_of(rank)),
            [file] => (Some(file_of(file.to_ascii_lowercase())?), None),
            [file, rank] => (Some(file_of(file.to_ascii_lowercase())?), Some(rank_of(rank)?)),
            _ => return None,
        };
        Some(Notation::To { role, file, rank, to, promotion })
    }

    /// A word that does not end in a square: the whole answer, or else a move and the piece that it promotes to.
    fn special(word: &[u8]) -> Result<Option<Notation>, (&[u8], Option<Role>)> {
        let rings = word.iter().filter(|c| matches!(c, b'O' | b'o' | b'0')).count();
        let only_rings = rings + word.iter().filter(|&&c| c == b'-').count() == word.len();
        match word {
            _ if only_rings && rings == 2 => Ok(Some(Notation::Castle(CastlingSide::KingSide))),
            _ if only_rings && rings == 3 => Ok(Some(Notation::Castle(CastlingSide::QueenSide))),
            [rest @ .., b'e', b'.', b'p'] | [rest @ .., b'e', b'p'] => Err((rest, None)),
            [rest @ .., b'=' | b'(' | b'/', piece] | [rest @ .., piece] if role_of(*piece).is_some() => {
                Err((rest, role_of(*piece)))
            }
            _ => Ok(None),
        }
    }

    fn resolve(self, board: &Board) -> Reading {
        let castle = |(king, to, _)| Reading::Move(Move::new(king, to, 0));
        let (role, file, rank, to, promotion) = match self {
            Notation::Castle(side) => return board.castling(side).map_or(Reading::Illegal, castle),
            Notation::To { role, file, rank, to, promotion } => (role, file, rank, to, promotion),
        };
        let from = file.zip(rank).map(|(file, rank)| Square::from_coords(file, rank));
        let role = role.map(u8::from).or(from.map(|from| board.role_at(from.into()))).unwrap_or(PAWN).max(PAWN);
        if let Some(from) = from.filter(|&from| role == KING && from.distance(to) > 1) {
            // UCI castles with the king's two steps, or by taking its own rook.
            let fits = |&(king, lands, rook): &_| king == usize::from(from) && [lands, rook].contains(&usize::from(to));
            let castling = board.castling(CastlingSide::from_queen_side(to < from));
            return castling.filter(fits).map_or(Reading::Illegal, castle);
        }
        let file = file.or((role == PAWN).then(|| to.file()));
        let among = file.map_or(u64::MAX, |file| A_FILE << file as u32)
            & rank.map_or(u64::MAX, |rank| FIRST_RANK << (8 * rank as u32));
        match board.find(role, among, to.into(), promotion.map_or(0, u8::from)) {
            Found::None => Reading::Illegal,
            Found::One(m) => Reading::Move(m),
            Found::Several => Reading::Ambiguous,
        }
    }
}

#[inline(always)]
pub fn read(word: &[u8], board: &Board) -> Reading {
    plain(word, board).map_or_else(|| read_any(word, board), Reading::Move)
}

/// A legal move that is written like `e4`, `exd5`, `Nf3`, `Nxe5+`, `Rad1` or `O-O`, as nearly all are. It is a short
/// cut only. Which of them a word is cannot be predicted, so tables tell them apart and no branch does.
#[inline(always)]
pub fn plain(word: &[u8], board: &Board) -> Option<Move> {
    /// For a byte: the role that it stands for at the start of a word, and the squares that it narrows a move to.
    static MEANINGS: [(u8, u64); 256] = {
        let (mut meanings, mut at) = ([(0, 0); 256], 0);
        while at < 256 {
            meanings[at] = match at as u8 {
                file @ b'a'..=b'h' => (PAWN, A_FILE << (file - b'a')),
                rank @ b'1'..=b'8' => (0, FIRST_RANK << (8 * (rank - b'1'))),
                b'x' => (0, u64::MAX),
                letter @ (b'N' | b'B' | b'R' | b'Q' | b'K') => {
                    (Role::from_char(letter as char).unwrap() as u8, u64::MAX)
                }
                _ => (0, 0),
            };
            at += 1;
        }
        meanings
    };
    let &[first, second, ..] = word else { return None };
    let length = word.len() - usize::from(word[word.len() - 1] == b'+');
    let &[file, rank] = word[..length].last_chunk()?;
    let (file, rank) = (file.wrapping_sub(b'a'), rank.wrapping_sub(b'1'));
    let ((role, first_among), (second_role, second_among)) =
        (MEANINGS[usize::from(first)], MEANINGS[usize::from(second)]);
    let is_pawn = role == PAWN;
    let has_middle = (length == 4) & ((second == b'x') | !is_pawn & (second_role <= PAWN));
    if ((file | rank) >= 8) | (role == 0) | !(has_middle | (length == 3 - usize::from(is_pawn))) {
        return if word == b"O-O" { castle_short(board) } else { None };
    }
    let among = first_among & (second_among | u64::from(has_middle).wrapping_sub(1));
    match board.find(role, among, usize::from(file + 8 * rank), 0) {
        Found::One(m) => Some(m),
        _ => None,
    }
}

fn castle_short(board: &Board) -> Option<Move> {
    board.castling(CastlingSide::KingSide).map(|(king, to, _)| Move::new(king, to, 0))
}

fn read_any(word: &[u8], board: &Board) -> Reading {
    if let [b'P' | b'p', rest @ ..] = word
        && matches!(read(&[b"N", rest].concat(), board), Reading::Move(_) | Reading::Ambiguous)
    {
        return Reading::Unreadable; // Some write P for a pawn, but it is the Dutch knight.
    }
    match Notation::parse(word).map(|notation| notation.resolve(board)) {
        Some(found @ (Reading::Move(_) | Reading::Ambiguous)) => found,
        refused => read_loosely(word, board).or(refused).unwrap_or(Reading::Unreadable),
    }
}

#[cold]
fn read_loosely(word: &[u8], board: &Board) -> Option<Reading> {
    match word {
        _ if !word.is_ascii() => Some(read(&to_ascii(word), board)),
        _ if is_null(word) => Some(Reading::Null),
        _ if is_remark(word) => Some(Reading::Remark),
        [b'b', b'1'..=b'8', _, _, ..] => None, // It starts with a square, as UCI does.
        // In the wrong letter case, a bishop and the b-pawn look alike.
        [b @ (b'b' | b'B'), rest @ ..] if *b == b'b' || !rest.iter().any(|c| matches!(c, b'a'..=b'h')) => {
            let other = Notation::parse(&[&[b ^ 0x20], rest].concat())?.resolve(board);
            matches!(other, Reading::Move(_)).then_some(other)
        }
        _ => None,
    }
}

/// Whether a word passes the turn, in any program's spelling.
pub fn is_null(word: &[u8]) -> bool {
    const SPELLINGS: [&[u8]; 8] = [b"--", b"---", b"----", b"Z0", b"0000", b"@@@@", b"null", b"pass"];
    SPELLINGS.iter().any(|null| without_glyph(word).eq_ignore_ascii_case(null))
}

/// Whether a word is a sign that stands apart from its move: symbols, or the mark of a novelty, a diagram, an
/// editor's note or an en passant capture.
pub fn is_remark(word: &[u8]) -> bool {
    match without_glyph(word) {
        [.., b'1'..=b'8'] => false,
        b"N" | b"TN" | b"D" | b"RR" | b"e.p." | b"e.p" | b"ep" => true,
        _ if !word.is_ascii() => is_remark(&to_ascii(word)),
        _ => !word.iter().any(u8::is_ascii_alphanumeric) && !is_null(word),
    }
}

fn without_glyph(mut word: &[u8]) -> &[u8] {
    while let [rest @ .., b'!' | b'?'] = word {
        word = rest;
    }
    word
}

fn file_of(c: u8) -> Option<File> {
    File::from_char(char::from(c))
}

fn rank_of(c: u8) -> Option<Rank> {
    Rank::from_char(char::from(c))
}

fn role_of(c: u8) -> Option<Role> {
    Role::from_char(char::from(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads the last word after playing the others.
    fn last(line: &str) -> Result<String, Reading> {
        let (mut board, mut uci) = (Board::initial(), Vec::new());
        for word in line.split(' ') {
            match read(word.as_bytes(), &board) {
                Reading::Move(m) => {
                    m.uci(&mut uci);
                    board.play(m);
                }
                other => return Err(other),
            }
        }
        Ok(String::from_utf8(uci).unwrap())
    }

    #[test]
    fn a_move_is_read_in_every_spelling() {
        for word in ["exd5", "ed5", "EXD5", "Exd5", "e4d5", "e4xd5", "e4:d5", "exd5!?", "♙exd5", "Pe4xd5"] {
            assert_eq!(last(&format!("e4 d5 {word}")), Ok("e4d5".into()), "{word}");
        }
        for word in ["bxa8=Q", "bxa8Q", "bxa8(Q)", "b7a8q"] {
            assert_eq!(last(&format!("e4 d5 exd5 c6 dxc6 Nf6 cxb7 Nc6 {word}")), Ok("b7a8q".into()), "{word}");
        }
        assert_eq!(last("e4 b6 bb5"), Ok("f1b5".into()));
        assert_eq!(
            (last("Pe4"), last("D2-d4"), last("♙f3")),
            (Ok("e2e4".into()), Ok("d2d4".into()), Ok("f2f3".into()))
        );
    }

    #[test]
    fn another_languages_piece_is_never_a_pawn() {
        for line in
            ["Pf3", "pc3", "Cc3", "cc3", "Sf3", "e4 e5 Ff4", "e3 e6 Dd3", "c3 e5 Nf3 e4 a3 d5 a4 d4 Cxd4", "Кf3"]
        {
            assert_eq!(last(line), Err(Reading::Unreadable), "{line}");
        }
        assert_eq!(last("e4 e5 Re2"), Err(Reading::Illegal));
    }

    #[test]
    fn a_move_that_two_pieces_can_make_is_ambiguous() {
        assert_eq!(last("d4 d5 Nf3 Nf6 Nd2"), Err(Reading::Ambiguous));
        assert_eq!(last("d4 d5 Nf3 Nf6 Nbd2"), Ok("b1d2".into()));
    }

    #[test]
    fn null_moves_and_remarks_are_told_apart() {
        for word in ["--", "---", "––", "--!", "Z0", "z0", "0000", "@@@@", "null"] {
            assert_eq!((last(word), is_remark(word.as_bytes())), (Err(Reading::Null), false), "{word}");
        }
        for word in ["D", "N", "TN", "!?", "+-", "--+", "∞", "e.p."] {
            assert_eq!((last(word), is_remark(word.as_bytes())), (Err(Reading::Remark), true), "{word}");
        }
    }
}
