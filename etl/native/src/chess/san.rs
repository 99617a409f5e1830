//! Whether a move is legal, and how it is written in standard algebraic notation.

use crate::chess::board::{Board, Found, Move};
use crate::chess::geometry::*;
use shakmaty::CastlingSide;

impl Board {
    pub fn is_legal(&self, m: Move) -> bool {
        let (from, to, promotion) = m.parts();
        if self.castles(m) {
            let castling = self.castling(CastlingSide::from_queen_side(to < from));
            return castling.is_some_and(|(king, lands, _)| (king, lands) == (from, to));
        }
        let role = self.role_at(from);
        role != 0 && matches!(self.find(role, 1 << from, to, promotion), Found::One(_))
    }

    pub fn castles(&self, m: Move) -> bool {
        let (from, to, _) = m.parts();
        self.role_at(from) == KING && from.abs_diff(to) == 2
    }

    pub fn captures(&self, m: Move) -> bool {
        let (from, to, _) = m.parts();
        self.role_at(to) != 0 || self.role_at(from) == PAWN && from % 8 != to % 8
    }

    /// Counts the legal moves, but no more than two. Castling is never needed: its king and its rook can move too.
    pub fn choices(&self) -> u8 {
        let mut choices = 0;
        for (role, to) in (PAWN..=KING).flat_map(|role| (0..64).map(move |to| (role, to))) {
            let promotion = if role == PAWN && 1 << to & BACK_RANKS != 0 { QUEEN } else { 0 };
            match self.find(role, u64::MAX, to, promotion) {
                Found::None => {}
                Found::One(_) if promotion == 0 && choices == 0 => choices = 1,
                _ => return 2,
            }
        }
        choices
    }

    pub fn is_mate(&self) -> bool {
        self.is_check() && self.choices() == 0
    }

    /// Appends a legal move in SAN, and plays it.
    pub fn write_san(&mut self, m: Move, out: &mut Vec<u8>) {
        let (from, to, promotion) = m.parts();
        let (role, file, rank) = (self.role_at(from), b'a' + from as u8 % 8, b'1' + from as u8 / 8);
        let letter = |role: u8| b"?PNBRQK?"[usize::from(role & ROLE)];
        if self.castles(m) {
            out.extend(if to > from { &b"O-O"[..] } else { b"O-O-O" });
        } else {
            let captures = self.captures(m);
            let is_clear = |among: u64| !matches!(self.find(role, among, to, 0), Found::Several);
            match role {
                PAWN => out.extend(captures.then_some(file)),
                _ if is_clear(u64::MAX) => out.push(letter(role)),
                _ if is_clear(A_FILE << (from % 8)) => out.extend([letter(role), file]),
                _ if is_clear(FIRST_RANK << (from & 56)) => out.extend([letter(role), rank]),
                _ => out.extend([letter(role), file, rank]),
            }
            out.extend(captures.then_some(b'x'));
            out.extend([b'a' + to as u8 % 8, b'1' + to as u8 / 8]);
            if promotion != 0 {
                out.extend([b'=', letter(promotion)]);
            }
        }
        self.play(m);
        if self.is_check() {
            out.push(if self.is_mate() { b'#' } else { b'+' });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::board::uci_moves;
    use crate::fixtures::Random;
    use shakmaty::{Chess, Position, san::SanPlus, uci::UciMove};

    #[test]
    fn random_games_are_written_as_shakmaty_writes_them() {
        let (mut random, mut mates) = (Random(11), 0);
        for line in (0..60).map(|_| random.line(250, 99)) {
            let (mut ours, mut theirs) = (Board::initial(), Chess::new());
            for (m, uci) in uci_moves(line.as_bytes()).flatten().zip(line.split(' ')) {
                let (played, mut san) = (uci.parse::<UciMove>().unwrap().to_move(&theirs).unwrap(), Vec::new());
                assert!(ours.is_legal(m));
                assert_eq!(usize::from(ours.choices()), theirs.legal_moves().len().min(2));
                assert_eq!(ours.captures(m), played.is_capture());
                ours.write_san(m, &mut san);
                assert!(!ours.is_legal(m));
                assert_eq!(san, SanPlus::from_move_and_play_unchecked(&mut theirs, played).to_string().as_bytes());
            }
            mates += u32::from(ours.is_mate());
        }
        assert!(mates > 0);
    }
}
