//! Follows one game, and finds the first ply at which it fits a pattern.
//!
//! Every piece on every square has a value, and a move changes their sum by three look-ups. The low half of the sum is
//! a hash of what the pattern is about, so only a position with the right hash gets the exact test. The high half
//! counts what never comes back: pawns, men, and the wanted pawns that have not moved. Once there are too few of any,
//! the rest of the game is passed over.

use crate::chess::board::Board;
use crate::chess::geometry::*;
use crate::chess::packed::{Man, Men, Watcher, spread};
use crate::pgn::header::stored_board;
use crate::search::pattern::{Pattern, Placement, final_tallies, if_pawn, tallies};

/// Each count takes six bits, and is offset so that the top one is set while there are enough.
const COUNT_BITS: usize = 6;
const ENOUGH: u64 = 0b100000_100000_100000_100000_100000 << 32;
const HOME_PAWNS: usize = 4;

type Values = [[u64; 128]; 16];

struct Sum<'a>(u64, &'a Values);

impl Sum<'_> {
    #[inline(always)]
    fn value(&self, man: Man, square: u8) -> u64 {
        self.1[usize::from(man >> 3 & 15)][usize::from(square & 127)]
    }
}

impl Watcher for Sum<'_> {
    #[inline(always)]
    fn moved(&mut self, man: Man, from: u8, to: u8, lands: Man, taken: Man) {
        let gone = self.value(man, from).wrapping_add(self.value(taken, to));
        self.0 = self.0.wrapping_add(self.value(lands, to).wrapping_sub(gone));
    }

    #[inline(always)]
    fn removed(&mut self, man: Man, square: u8) {
        self.0 = self.0.wrapping_sub(self.value(man, square));
    }
}

/// Returns 24 random bits for a piece on a square, in one part of a pattern. The sum over a board stays in 32.
fn hash(part: u64, piece: Piece, square: usize) -> u64 {
    let mixed = (part << 16 | u64::from(piece) << 8 | square as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    u64::from(piece != 0) * ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40 | 1)
}

/// Returns what a piece on a square adds to the hash, for patterns with the same parts as this one.
fn hash_value(pattern: &Pattern, piece: Piece, square: usize) -> u64 {
    pattern.position.as_ref().map_or(0, |_| hash(0, piece, square))
        + pattern.pieces.filter(|wanted| wanted[square] == piece).map_or(0, |_| hash(1, piece, square))
        + pattern.pawns.map_or(0, |_| hash(2, if_pawn(piece), square))
        + pattern.material.map_or(0, |_| hash(3, piece, 0))
}

/// Returns the hash of every position that fits.
fn hash_of(pattern: &Pattern) -> u32 {
    let placed = (0..).zip([pattern.position_placement(), pattern.pieces, pattern.pawns]);
    let placed =
        placed.flat_map(|(part, pieces)| (0..64).map(move |at| pieces.map_or(0, |pieces| hash(part, pieces[at], at))));
    let counted =
        (0..).zip(pattern.material.unwrap_or_default()).map(|(piece, count)| u64::from(count) * hash(3, piece, 0));
    placed.chain(counted).sum::<u64>() as u32
}

fn wants_at_home(pattern: &Pattern, piece: Piece, square: usize) -> bool {
    let has = |pieces: Option<Placement>| pieces.is_some_and(|pieces| pieces[square] == piece);
    let is_home = piece & ROLE == PAWN && square / 8 == if piece & WHITE == 0 { 6 } else { 1 };
    is_home && (has(pattern.position_placement()) || has(pattern.pieces) || has(pattern.pawns))
}

pub struct Matcher {
    /// Holds the hash of each pattern, ascending, with the number that it is reported by.
    patterns: Vec<(u32, usize, Pattern)>,
    /// Has a bit for the low 16 bits of each of those hashes.
    hashes: Vec<u64>,
    values: Box<Values>,
    /// Holds the sum for an empty board, and for the usual start.
    offsets: u64,
    initial: u64,
    most: [u8; 4],
    last_ply: usize,
}

impl Matcher {
    /// Looks for several patterns in one pass, up to a ply. They must have the same parts, and the same `pieces`.
    pub fn new(patterns: Vec<(usize, Pattern)>, last_ply: usize) -> Matcher {
        let (mut least, mut most) = ([31; 5], [0; 4]);
        for (low, high) in patterns.iter().map(|(_, pattern)| pattern.bounds()) {
            (0..4).for_each(|at| (least[at], most[at]) = (least[at].min(low[at]), most[at].max(high[at])));
        }
        let (mut values, count) =
            (Box::new([[0; 128]; 16]), |at: usize, count: u8| u64::from(count) << (32 + COUNT_BITS * at));
        least[HOME_PAWNS] = 0;
        for (piece, square) in (1..16).flat_map(|piece| (0..64).map(move |square| (piece, square))) {
            let is_home = u8::from(patterns.iter().all(|(_, pattern)| wants_at_home(pattern, piece, square)));
            let counts = tallies(&std::array::from_fn(|other| u8::from(other == usize::from(piece))));
            least[HOME_PAWNS] += is_home;
            values[usize::from(piece)][usize::from(spread(square))] =
                patterns.first().map_or(0, |(_, pattern)| hash_value(pattern, piece, square))
                    + (0..4).map(|at| count(at, counts[at])).sum::<u64>()
                    + count(HOME_PAWNS, is_home);
        }
        let offsets = (0..5).map(|at| count(at, 32 - least[at].min(31))).sum();
        let mut patterns: Vec<_> = patterns.into_iter().map(|(id, pattern)| (hash_of(&pattern), id, pattern)).collect();
        patterns.sort_by_key(|pattern| pattern.0);
        let mut hashes = vec![0; 1 << 10];
        patterns.iter().for_each(|pattern| hashes[usize::from(pattern.0 as u16) / 64] |= 1 << (pattern.0 % 64));
        let mut matcher = Matcher { patterns, hashes, values, offsets, initial: 0, most, last_ply };
        matcher.initial = matcher.sum_of(&Men::default());
        matcher
    }

    /// Says whether a game that ends with this `material` ever had as little as a pattern has.
    #[inline]
    pub fn may_match(&self, material: u16) -> bool {
        final_tallies(material).iter().zip(self.most).fold(true, |may, (&left, most)| may & (left <= most))
    }

    /// Gives `found` the number and the ply of each pattern that a position fits. A single one is given just once.
    #[inline]
    pub fn follow(&self, fen: Option<&str>, men: &mut Men, packed: &[u8], mut found: impl FnMut(usize, usize)) {
        let sum = if fen.is_some() { self.sum_of(men) } else { self.initial };
        let mut test = |hash: u32, men: &Men, ply: usize| {
            let alike = &self.patterns[self.patterns.partition_point(|pattern| pattern.0 < hash)..];
            let alike = alike.iter().take_while(|pattern| pattern.0 == hash);
            let fitting = alike.filter(|pattern| pattern.2.fits(men, || key_at(fen, packed, ply)));
            fitting.map(|pattern| found(pattern.1, ply)).count() == self.patterns.len()
        };
        match self.patterns[..] {
            [(only, ..)] => self.replay(men, sum, packed, |hash| hash == only, &mut test),
            _ => {
                let is_listed = |hash: u32| self.hashes[usize::from(hash as u16) / 64] >> (hash % 64) & 1 == 1;
                self.replay(men, sum, packed, is_listed, &mut test)
            }
        }
    }

    /// Replays a game until `test`, which hears of each position with a wanted hash, says that it is done.
    #[inline(always)]
    fn replay(
        &self,
        men: &mut Men,
        sum: u64,
        mut packed: &[u8],
        is_wanted: impl Fn(u32) -> bool,
        test: &mut dyn FnMut(u32, &Men, usize) -> bool,
    ) {
        let mut sum = Sum(sum, &self.values);
        for ply in 0..self.last_ply + 1 {
            if sum.0 & ENOUGH != ENOUGH
                || is_wanted(sum.0 as u32) && test(sum.0 as u32, men, ply)
                || men.unpack(&mut packed, &mut sum).is_none()
            {
                return;
            }
        }
    }

    fn sum_of(&self, men: &Men) -> u64 {
        let value = |square| self.values[usize::from(men.piece_at(square) & 15)][usize::from(spread(square))];
        (0..64).map(value).fold(self.offsets, u64::wrapping_add)
    }
}

fn key_at(fen: Option<&str>, packed: &[u8], ply: usize) -> Option<u64> {
    let mut board: Board = stored_board(fen).ok()?;
    let mut men = fen.map_or_else(Men::default, |_| Men::of(&board));
    men.moves(packed).take(ply).for_each(|m| _ = board.play(m));
    Some(board.key())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::board::uci_moves;
    use crate::fixtures::Random;
    use crate::search::pattern::{material, placement};

    #[test]
    fn the_first_ply_is_that_of_the_exact_test_at_every_position() {
        let mut random = Random(13);
        for line in (0..30).map(|_| random.line(200, 99)).collect::<Vec<_>>() {
            let (mut men, mut packed, mut positions) =
                (Men::default(), Vec::new(), vec![(Men::default(), Board::initial())]);
            for m in uci_moves(line.as_bytes()).flatten() {
                let mut board = positions[positions.len() - 1].1.clone();
                men.pack(m, &mut packed);
                board.play(m);
                positions.push((men.clone(), board));
            }
            for parts in 1..16 {
                let board = &positions[random.below(positions.len())].1;
                let all = placement(|square| board.piece_at(square));
                let pattern = Pattern {
                    position: (parts & 1 != 0).then(|| board.clone()),
                    pieces: (parts & 2 != 0).then(|| placement(|square| all[square] * u8::from(square % 3 == 0))),
                    pawns: (parts & 4 != 0).then(|| all.map(if_pawn)),
                    material: (parts & 8 != 0).then(|| material(&all)),
                };
                let expected = positions.iter().position(|(men, board)| pattern.fits(men, || Some(board.key())));
                let (matcher, mut found) = (Matcher::new(vec![(7, pattern)], 1000), Vec::new());
                matcher.follow(None, &mut Men::default(), &packed, |id, ply| found.push((id, ply)));
                assert_eq!(found, [(7, expected.unwrap())]);
                assert!(matcher.may_match(men.material()));
            }
        }
    }
}
