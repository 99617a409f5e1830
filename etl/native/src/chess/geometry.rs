//! Squares, pieces and the lines between them, as small numbers and sets of bits. `a1` is square 0.

use shakmaty::{Bitboard, Color, Role, Square, attacks};

/// A piece is its role, plus [`WHITE`] for White's pieces. An empty square holds 0.
pub type Piece = u8;

pub const WHITE: u8 = 8;
/// Masks the role out of a [`Piece`].
pub const ROLE: u8 = 7;
pub const PAWN: u8 = Role::Pawn as u8;
pub const KNIGHT: u8 = Role::Knight as u8;
pub const BISHOP: u8 = Role::Bishop as u8;
pub const ROOK: u8 = Role::Rook as u8;
pub const QUEEN: u8 = Role::Queen as u8;
pub const KING: u8 = Role::King as u8;
/// This stands for a pawn that moves without capturing. Only [`origins`] takes it as a role.
pub const PUSHING_PAWN: u8 = 7;

pub const A_FILE: u64 = 0x0101_0101_0101_0101;
pub const FIRST_RANK: u64 = 0xff;
pub const BACK_RANKS: u64 = FIRST_RANK | FIRST_RANK << 56;

/// Returns the squares from which a piece reaches `to` on an empty board.
#[inline(always)]
pub fn origins(piece: Piece, to: usize) -> u64 {
    static ORIGINS: [[u64; 64]; 16] = {
        let (mut table, mut at) = ([[0; 64]; 16], 0);
        while at < 16 * 64 {
            let (piece, to) = ((at / 64) as u8, at % 64);
            let (square, is_white) = (Square::new(to as u32), piece & WHITE != 0);
            table[piece as usize][to] = match piece & ROLE {
                PAWN => attacks::pawn_attacks(Color::from_white(!is_white), square).0,
                KNIGHT => attacks::knight_attacks(square).0,
                BISHOP => attacks::bishop_attacks(square, Bitboard::EMPTY).0,
                ROOK => attacks::rook_attacks(square, Bitboard::EMPTY).0,
                QUEEN => attacks::queen_attacks(square, Bitboard::EMPTY).0,
                KING => attacks::king_attacks(square).0,
                PUSHING_PAWN if is_white => 1 << to >> 8 | 1 << to >> 16 & FIRST_RANK << 8,
                PUSHING_PAWN => 1 << to << 8 | 1 << to << 16 & FIRST_RANK << 48,
                _ => 0,
            };
            at += 1;
        }
        table
    };
    ORIGINS[usize::from(piece & 15)][to & 63]
}

/// Returns a number below 256 that stands for the files and the ranks from one square to another.
#[inline(always)]
const fn step(from: usize, to: usize) -> usize {
    (0x77 + to + (to & 56) - from - (from & 56)) & 255
}

/// Returns the squares between two squares on a rank, file or diagonal. For any other pair it returns none.
#[inline(always)]
pub fn between(a: usize, b: usize) -> u64 {
    // A table of all pairs takes 32 KB, which the text that streams by keeps pushing out of the cache.
    static PASSED: [u64; 256] = {
        let (mut table, mut at) = ([0; 256], 0);
        while at < 64 * 64 {
            let (a, b) = (at / 64, at % 64);
            table[step(a as usize, b as usize)] = attacks::between(Square::new(a), Square::new(b)).0.rotate_right(a);
            at += 1;
        }
        table
    };
    PASSED[step(a & 63, b & 63)].rotate_left(a as u32)
}

/// Says whether a piece in `straight` attacks a square along a rank or file, or one in `diagonal` along a diagonal.
#[inline(always)]
pub fn slider_attacks(square: usize, occupied: u64, straight: u64, diagonal: u64) -> bool {
    let mut aimed = origins(ROOK, square) & straight | origins(BISHOP, square) & diagonal;
    let sees = |aimed: u64| (aimed != 0) & (between(square, aimed.trailing_zeros() as usize) & occupied == 0);
    // More than two are seldom in line with a king, so that the loop's end is easy to predict.
    loop {
        let second = aimed & aimed.wrapping_sub(1);
        let is_attacked = sees(aimed) | sees(second);
        aimed = second & second.wrapping_sub(1);
        if is_attacked | (aimed == 0) {
            return is_attacked;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::Random;

    #[test]
    fn a_pawn_comes_from_behind_and_takes_two_steps_only_from_its_start() {
        let from = |piece: u8, to: Square| Bitboard(origins(piece, to as usize)).into_iter().collect::<Vec<_>>();
        assert_eq!(from(PUSHING_PAWN | WHITE, Square::E4), [Square::E2, Square::E3]);
        assert_eq!(from(PUSHING_PAWN | WHITE, Square::E5), [Square::E4]);
        assert_eq!(from(PUSHING_PAWN, Square::E5), [Square::E6, Square::E7]);
        assert_eq!(from(PUSHING_PAWN, Square::E4), [Square::E5]);
        assert_eq!(from(PAWN | WHITE, Square::A4), [Square::B3]);
        assert_eq!(from(PAWN, Square::E4), [Square::D5, Square::F5]);
    }

    #[test]
    fn the_squares_between_any_two_are_shakmatys() {
        for a in Square::ALL {
            for b in Square::ALL {
                assert_eq!(between(a as usize, b as usize), attacks::between(a, b).0, "{a} and {b}");
            }
        }
    }

    #[test]
    fn sliders_attack_what_they_attack_in_shakmaty() {
        let mut random = Random(1);
        for square in Square::ALL.repeat(50) {
            let occupied = random.number() & random.number();
            let [straight, diagonal] = [(); 2].map(|()| occupied & random.number() & random.number());
            let rooks = attacks::rook_attacks(square, Bitboard(occupied)).0 & straight;
            let bishops = attacks::bishop_attacks(square, Bitboard(occupied)).0 & diagonal;
            assert_eq!(slider_attacks(square as usize, occupied, straight, diagonal), rooks | bishops != 0);
        }
    }
}
