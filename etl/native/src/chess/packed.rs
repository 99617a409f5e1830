//! Moves in one byte each: which man moves, and where to. docs/dataset.md describes the code, which is stored data.
//!
//! Unpacking needs no move generation and no rule of chess, only where each man stands.

use crate::chess::board::{Board, Move};
use crate::chess::geometry::*;

const SHORT_CASTLING: u8 = 253;
const LONG_CASTLING: u8 = 254;
/// A [`Move`] follows in two bytes. It is a promotion, an en passant capture, or the move of a man without a number.
const ESCAPE: u8 = 255;

/// Lists the roles in the order of their codes, each with how many of its men have a number.
const NUMBERED: [(u8, u8); 6] = [(KING, 1), (QUEEN, 2), (ROOK, 2), (BISHOP, 2), (KNIGHT, 2), (PAWN, 8)];
/// All men past their role's numbers share this one. No pawn needs it.
const SPARE: u8 = 7;

/// A man is his [`Piece`], shifted up by three bits, and his number within his role. An empty square holds 0.
pub type Man = u8;

/// Here a square is `16 × rank + file`, so that a step can be added to it, and wrap at both edges.
#[inline(always)]
pub const fn spread(square: usize) -> u8 {
    (square + (square & 56)) as u8 & 0x77
}

#[inline(always)]
pub const fn narrow(square: u8) -> usize {
    (square & 7 | square >> 1 & 56) as usize
}

/// Says whether a role can go so many ranks ahead and files to the right, both modulo 8.
const fn steps(role: u8, ranks: u8, files: u8) -> bool {
    let (is_straight, is_diagonal) =
        ((ranks == 0) != (files == 0), ranks != 0 && (ranks == files || ranks + files == 8));
    match role {
        KING => matches!((ranks, files), (0 | 1 | 7, 0 | 1 | 7)) && ranks + files > 0,
        QUEEN => is_straight || is_diagonal,
        ROOK => is_straight,
        BISHOP => is_diagonal,
        KNIGHT => matches!((ranks, files), (1 | 7, 2 | 6) | (2 | 6, 1 | 7)),
        _ => matches!((ranks, files), (1, 0 | 1 | 7) | (2, 0)),
    }
}

struct Codes {
    /// Holds the man and the step of each code, for Black and then for White. A code that is no plain move has man 0.
    meanings: [[(Man, u8); 256]; 2],
    /// Holds the code of each man's first step, or `ESCAPE` if he has no number.
    firsts: [u8; 128],
    /// Holds the index of each step among those of a piece.
    indices: [[u8; 128]; 16],
}

static CODES: Codes = {
    let mut codes = Codes { meanings: [[(0, 0); 256]; 2], firsts: [ESCAPE; 128], indices: [[0; 128]; 16] };
    let mut side = 0;
    while side < 2 {
        let (mut code, mut at) = (0, 0);
        while at < NUMBERED.len() * 8 * 64 {
            let ((role, numbers), number, step) = (NUMBERED[at / 512], (at / 64 % 8) as u8, (at % 64) as u8);
            let piece = role | (WHITE * side as u8);
            let man = piece << 3 | number;
            if number < numbers && step == 0 {
                codes.firsts[man as usize] = code;
            }
            if number < numbers && steps(role, step / 8, step % 8) {
                let ranks = if side == 1 { step / 8 } else { (8 - step / 8) % 8 };
                let step = ranks << 4 | (step % 8);
                codes.meanings[side][code as usize] = (man, step);
                codes.indices[piece as usize][step as usize] = code - codes.firsts[man as usize];
                code += 1;
            }
            at += 1;
        }
        side += 1;
    }
    codes
};

/// Hears of each change that a move makes. Squares are [`spread`].
pub trait Watcher {
    /// A man goes from one square to another, where `taken` stood, or 0. If he promotes, he `lands` as another.
    fn moved(&mut self, man: Man, from: u8, to: u8, lands: Man, taken: Man);
    /// A pawn is taken en passant.
    fn removed(&mut self, _man: Man, _square: u8) {}
}

impl Watcher for () {
    #[inline(always)]
    fn moved(&mut self, _: Man, _: u8, _: u8, _: Man, _: Man) {}
}

/// Knows where each man stands. Damaged bytes give wrong moves, but never a panic.
#[derive(Clone)]
pub struct Men {
    standing: [Man; 128],
    /// Holds each man's square. That of one who was taken is stale.
    squares: [u8; 128],
    white_moves: bool,
}

impl Default for Men {
    fn default() -> Men {
        static INITIAL: std::sync::LazyLock<Men> = std::sync::LazyLock::new(|| Men::of(&Board::initial()));
        INITIAL.clone()
    }
}

impl Men {
    /// Numbers each side's men in the order of their squares, as that side sees the board.
    pub fn of(board: &Board) -> Men {
        let mut men = Men { standing: [0; 128], squares: [0; 128], white_moves: board.white_moves() };
        for (side, mirror) in [(WHITE, 0), (0, 56)] {
            for square in (0..64).map(|square| square ^ mirror) {
                let piece = board.piece_at(square);
                if piece != 0 && piece & WHITE == side {
                    men.put(men.vacancy(piece), spread(square));
                }
            }
        }
        men
    }

    pub fn piece_at(&self, square: usize) -> Piece {
        self.at(spread(square)) >> 3
    }

    /// Becomes a copy of other men. Field by field, that needs no call.
    #[inline(always)]
    pub fn reset(&mut self, to: &Men) {
        self.standing = to.standing;
        self.white_moves = to.white_moves;
        self.squares = to.squares;
    }

    /// Returns the piece on each square.
    #[inline]
    pub fn pieces(&self) -> [Piece; 64] {
        let mut pieces = [0; 64];
        for (rank, standing) in pieces.as_chunks_mut::<8>().0.iter_mut().zip(self.standing.as_chunks::<16>().0) {
            let men = u64::from_le_bytes(*standing.first_chunk().expect("a rank has eight squares"));
            *rank = (men >> 3 & u64::from_le_bytes([31; 8])).to_le_bytes();
        }
        pieces
    }

    #[inline(always)]
    pub fn at(&self, square: u8) -> Man {
        self.standing[usize::from(square & 127)]
    }

    pub fn white_moves(&self) -> bool {
        self.white_moves
    }

    /// Plays a legal move, and appends its code.
    #[inline(always)]
    pub fn pack(&mut self, m: Move, out: &mut Vec<u8>) {
        let (from, to, promotion) = m.parts();
        let (from, to) = (spread(from), spread(to));
        let man = self.at(from);
        let (role, first) = (man >> 3 & ROLE, CODES.firsts[usize::from(man & 127)]);
        let step = ((to | 0x88) - from) & 0x77;
        let takes_en_passant = (role == PAWN) & (step & 7 != 0) & (self.at(to) == 0);
        let castles = (role == KING) & (from.abs_diff(to) == 2);
        if (first == ESCAPE) | (promotion != 0) | takes_en_passant | castles {
            match castles {
                true => out.push(if to > from { SHORT_CASTLING } else { LONG_CASTLING }),
                false => out.extend([ESCAPE, m.0 as u8, (m.0 >> 8) as u8]),
            }
            return self.play_rare(m, &mut ());
        }
        out.push(first + CODES.indices[usize::from(man >> 3 & 15)][usize::from(step)]);
        self.shift(man, from, to, man, &mut ());
        self.white_moves ^= true;
    }

    /// Takes a move off the front of `bytes`, and plays it. It returns `None` at their end, or at a byte that is no move.
    #[inline(always)]
    pub fn unpack(&mut self, bytes: &mut &[u8], watcher: &mut impl Watcher) -> Option<Move> {
        let (&code, rest) = bytes.split_first()?;
        let (man, step) = CODES.meanings[usize::from(self.white_moves)][usize::from(code)];
        if man == 0 {
            let king = if self.white_moves { 4 } else { 60 };
            let (m, rest) = match (code, rest) {
                (SHORT_CASTLING, _) => (Move::new(king, king + 2, 0), rest),
                (LONG_CASTLING, _) => (Move::new(king, king - 2, 0), rest),
                (ESCAPE, [low, high, rest @ ..]) => (Move(u16::from_le_bytes([*low, *high])), rest),
                _ => return None,
            };
            *bytes = rest;
            self.play_rare(m, watcher);
            return Some(m);
        }
        *bytes = rest;
        let from = self.squares[usize::from(man & 127)];
        let to = from.wrapping_add(step) & 0x77;
        self.shift(man, from, to, man, watcher);
        self.white_moves ^= true;
        Some(Move::new(narrow(from), narrow(to), 0))
    }

    /// Yields the moves of some bytes.
    pub fn moves<'a>(&'a mut self, mut bytes: &'a [u8]) -> impl Iterator<Item = Move> + 'a {
        std::iter::from_fn(move || self.unpack(&mut bytes, &mut ()))
    }

    /// Returns the pawns and the other men but the king, of White and then of Black, in four bits each from the top.
    pub fn material(&self) -> u16 {
        static UNITS: [u16; 16] = [0, 16, 1, 1, 1, 1, 0, 0, 0, 4096, 256, 256, 256, 256, 0, 0];
        let ranks = self.standing.as_chunks::<16>().0.iter();
        ranks.flat_map(|rank| &rank[..8]).fold(0, |sum, man| sum.wrapping_add(UNITS[usize::from(man >> 3 & 15)]))
    }

    #[inline(always)]
    fn play_rare(&mut self, m: Move, watcher: &mut impl Watcher) {
        let (from, to, promotion) = m.parts();
        let (from, to) = (spread(from), spread(to));
        let man = self.at(from);
        if man >> 3 & ROLE == KING && from.abs_diff(to) == 2 {
            let corner = if to > from { from | 7 } else { from & 0x70 };
            let rook = self.at(corner);
            self.shift(rook, corner, from.midpoint(to), rook, watcher);
        } else if man >> 3 & ROLE == PAWN && (from ^ to) & 7 != 0 && self.at(to) == 0 {
            let passed = from & 0x70 | to & 7;
            watcher.removed(self.at(passed), passed);
            self.put(0, passed);
        }
        let lands = if promotion == 0 { man } else { self.vacancy(man >> 3 & WHITE | promotion) };
        self.shift(man, from, to, lands, watcher);
        self.white_moves ^= true;
    }

    #[inline(always)]
    fn shift(&mut self, man: Man, from: u8, to: u8, lands: Man, watcher: &mut impl Watcher) {
        watcher.moved(man, from, to, lands, self.at(to));
        self.standing[usize::from(from & 127)] = 0;
        self.put(lands, to);
    }

    #[inline(always)]
    fn put(&mut self, man: Man, square: u8) {
        self.standing[usize::from(square & 127)] = man;
        self.squares[usize::from(man & 127)] = square;
    }

    /// Returns the first number of such a piece that no man on the board has.
    fn vacancy(&self, piece: Piece) -> Man {
        let mut numbered = (piece << 3..=piece << 3 | 7).filter(|&man| CODES.firsts[usize::from(man)] != ESCAPE);
        numbered.find(|&man| self.at(self.squares[usize::from(man)]) != man).unwrap_or(piece << 3 | SPARE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::board::uci_moves;
    use crate::fixtures::{Random, position};

    fn packed(board: &Board, line: &str) -> Vec<u8> {
        let (mut men, mut bytes) = (Men::of(board), Vec::new());
        uci_moves(line.as_bytes()).for_each(|m| men.pack(m.unwrap(), &mut bytes));
        bytes
    }

    #[test]
    fn the_codes_are_those_that_are_stored() {
        let line = "e2e4 e7e5 g1f3 b8c6 f1b5 g8f6 e1g1 d7d5 e4d5 e5e4 d2d4 e4d3";
        let expected = [151, 151, 127, 118, 109, 127, 253, 147, 150, 148, 147, 255, 220, 4];
        assert_eq!(packed(&Board::initial(), line), expected);
        assert_eq!(CODES.meanings[0].iter().position(|meaning| meaning.0 == 0), Some(164));
    }

    #[test]
    fn games_with_promotions_and_spare_men_come_back_with_their_material() {
        let (mut random, spare) = (Random(7), position("8/1PP1k1PP/8/8/8/8/ppp5/NNN1K2R w K - 0 1"));
        let mut games: Vec<_> = (0..40).map(|_| (Board::initial(), random.line(300, 99))).collect();
        games.push((Board::of(&spare), "c7c8q e7f7 b7b8q b2a1n g7g8q c2b1q c1d3 f7f6 g8g1 b1d3 e1f2".into()));
        for (mut board, line) in games {
            let (bytes, mut men) = (packed(&board, &line), Men::of(&board));
            let moves: Vec<_> = men.moves(&bytes).collect();
            assert_eq!(moves, uci_moves(line.as_bytes()).flatten().collect::<Vec<_>>());
            moves.into_iter().for_each(|m| _ = board.play(m));
            assert!((0..64).all(|square| men.piece_at(square) == board.piece_at(square)));
            let white_pawns = (0..64).filter(|&square| board.piece_at(square) == PAWN | WHITE).count();
            assert_eq!(usize::from(men.material() >> 12), white_pawns);
        }
    }

    #[test]
    fn any_bytes_are_unpacked_without_a_panic() {
        let mut random = Random(8);
        for _ in 0..2000 {
            let bytes: Vec<_> =
                (0..60).map(|_| [random.number() as u8 % 164, 253, 254, 255][random.below(4)]).collect();
            assert!(Men::default().moves(&bytes).count() <= 60);
        }
    }
}
