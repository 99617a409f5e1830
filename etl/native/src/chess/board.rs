//! A position that knows its Polyglot hash, and which move of a given kind is legal in it.
//!
//! shakmaty reads and checks the starting position. From then on a ply costs a third of what it does in shakmaty,
//! chiefly because nothing here branches on which piece moves. That is why conditions are joined with `&` and `|`.
//! An illegal move gives wrong keys, but never a panic.

use crate::chess::geometry::*;
use shakmaty::zobrist::{Zobrist64, ZobristValue};
use shakmaty::{CastlingSide, Chess, Color, EnPassantMode, File, Position, Role, Square};
use std::sync::LazyLock;

/// A move is packed as `from | to << 6 | promotion << 12`. Castling is the king's move of two squares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move(pub u16);

impl Move {
    #[inline(always)]
    pub fn new(from: usize, to: usize, promotion: u8) -> Move {
        Move((from | to << 6) as u16 | u16::from(promotion) << 12)
    }

    #[inline(always)]
    pub fn parts(self) -> (usize, usize, u8) {
        (usize::from(self.0 & 63), usize::from(self.0 >> 6 & 63), (self.0 >> 12) as u8 & ROLE)
    }

    /// Appends the move in UCI.
    #[inline(always)]
    pub fn write(self, out: &mut Vec<u8>) {
        let (from, to, promotion) = self.parts();
        let text = (from % 8) | ((from / 8) << 8) | ((to % 8) << 16) | ((to / 8) << 24);
        out.extend_from_slice(&(text as u32 + u32::from_le_bytes(*b"a1a1")).to_le_bytes());
        if promotion != 0 {
            out.push(b"?pnbrqk?"[usize::from(promotion)]);
        }
    }

    /// Returns the move in UCI. The text replaces what the buffer held, so that a loop need not allocate.
    #[inline]
    pub fn uci(self, buffer: &mut Vec<u8>) -> &str {
        buffer.clear();
        self.write(buffer);
        // SAFETY: the buffer holds only what `write` put there, which is ASCII for every 16-bit value.
        unsafe { str::from_utf8_unchecked(buffer) }
    }
}

/// Yields the moves of a line in UCI, with single spaces, as the games table has it. What is no move gives `None`.
#[inline(always)]
pub fn uci_moves(mut line: &[u8]) -> impl Iterator<Item = Option<Move>> {
    let square = |file: u8, rank: u8| usize::from(file.wrapping_sub(b'a') & 7 | (rank.wrapping_sub(b'1') & 7) << 3);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let [a, b, c, d, rest @ ..] = line else { return (!std::mem::take(&mut line).is_empty()).then_some(None) };
            let promotion = match rest {
                [] | [b' ', ..] => Some(0),
                [letter, ..] => Role::from_char(char::from(*letter)).map(u8::from),
            };
            line = rest.get(1 + usize::from(promotion != Some(0))..).unwrap_or_default();
            Some(promotion.map(|promotion| Move::new(square(*a, *b), square(*c, *d), promotion)))
        },
    )
}

/// Says how many legal moves fit a description.
pub enum Found {
    None,
    One(Move),
    Several,
}

/// Lists the castling rights in the order of their bits, each with the king's and the rook's square.
const RIGHTS: [(Color, CastlingSide, usize, usize); 4] = [
    (Color::White, CastlingSide::KingSide, 4, 7),
    (Color::White, CastlingSide::QueenSide, 4, 0),
    (Color::Black, CastlingSide::KingSide, 60, 63),
    (Color::Black, CastlingSide::QueenSide, 60, 56),
];

/// Holds Polyglot's random numbers, indexed by piece and square, and by set of castling rights.
struct Hashes {
    pieces: [[u64; 64]; 16],
    rights: [u64; 16],
    /// Holds the rights that end when a move leaves or reaches a square.
    rights_lost: [u8; 64],
    turn: u64,
}

static HASHES: LazyLock<Hashes> = LazyLock::new(|| {
    let turn = Zobrist64::zobrist_for_white_turn().0;
    let mut hashes = Hashes { pieces: [[0; 64]; 16], rights: [0; 16], rights_lost: [0; 64], turn };
    for piece in Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| role.of(color))) {
        hashes.pieces[usize::from(code_of(piece))] =
            Square::ALL.map(|square| Zobrist64::zobrist_for_piece(square, piece).0);
    }
    for (bit, (color, side, king, rook)) in RIGHTS.into_iter().enumerate() {
        for rights in (0..16).filter(|rights| rights >> bit & 1 == 1) {
            hashes.rights[rights] ^= Zobrist64::zobrist_for_castling_right(color, side).0;
        }
        hashes.rights_lost[king] |= 1 << bit;
        hashes.rights_lost[rook] |= 1 << bit;
    }
    hashes
});

fn code_of(piece: shakmaty::Piece) -> Piece {
    piece.role as u8 | piece.color.fold_wb(WHITE, 0)
}

#[derive(Clone)]
pub struct Board {
    squares: [Piece; 64],
    /// Holds the squares of each [`Piece`] as a set of bits. Index 0 has the empty squares.
    sets: [u64; 16],
    /// This is [`WHITE`] when White is to move, and 0 when Black is.
    turn: u8,
    rights: u8,
    /// Has the bit of the square that a pawn has just passed, if it can be captured there.
    passed: u64,
    /// Holds the hash without its en passant part.
    key: u64,
    /// Holds the en passant part of the hash, which lasts for one ply.
    en_passant: u64,
    hashes: &'static Hashes,
}

impl Board {
    pub fn initial() -> Board {
        static INITIAL: LazyLock<Board> = LazyLock::new(|| Board::of(&Chess::new()));
        INITIAL.clone()
    }

    pub fn of(position: &Chess) -> Board {
        let squares = Square::ALL.map(|square| position.board().piece_at(square).map_or(0, code_of));
        let mut sets = [0; 16];
        squares.iter().enumerate().for_each(|(square, &piece)| sets[usize::from(piece)] |= 1 << square);
        let has = |bit: &usize| position.castles().has(RIGHTS[*bit].0, RIGHTS[*bit].1);
        let passed = position.legal_ep_square();
        let en_passant = passed.map_or(0, |square| Zobrist64::zobrist_for_en_passant_file(square.file()).0);
        Board {
            squares,
            sets,
            turn: position.turn().fold_wb(WHITE, 0),
            rights: (0..4).filter(has).map(|bit| 1 << bit).sum(),
            passed: passed.map_or(0, |square| 1 << square as u32),
            key: position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0 ^ en_passant,
            en_passant,
            hashes: &HASHES,
        }
    }

    /// Sets up any position, legal or not, from the squares of each role and of White's men, as python-chess has them.
    /// `rooks` are those that may castle, and `passed` is the square that a pawn has just passed.
    pub fn set_up(roles: [u64; 6], white: u64, white_moves: bool, rooks: u64, passed: Option<usize>) -> Board {
        let (turn, hashes) = (WHITE * u8::from(white_moves), &*HASHES);
        let mut board =
            Board { squares: [0; 64], sets: [0; 16], turn, rights: 0, passed: 0, key: 0, en_passant: 0, hashes };
        board.sets[0] = u64::MAX;
        for (role, squares) in (PAWN..).zip(roles) {
            for square in shakmaty::Bitboard(squares).into_iter().map(usize::from) {
                board.put(square, role | (WHITE * (white >> square & 1) as u8));
            }
        }
        for (bit, (color, side, ..)) in RIGHTS.into_iter().enumerate() {
            let rank = color.fold_wb(FIRST_RANK, FIRST_RANK << 56);
            let king = board.set(KING | color.fold_wb(WHITE, 0)) & rank;
            let flank = if side.is_queen_side() { king.wrapping_sub(1) } else { !king.wrapping_sub(1) };
            board.rights |= u8::from(king != 0 && rooks & rank & flank != 0) << bit;
        }
        board.key ^= hashes.rights[usize::from(board.rights)] ^ (hashes.turn * u64::from(white_moves));
        passed.into_iter().for_each(|square| board.allow_en_passant(square & 63));
        board
    }

    /// Returns the Polyglot hash, with en passant counted only where the capture is legal.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.key ^ self.en_passant
    }

    pub fn piece_at(&self, square: usize) -> Piece {
        self.squares[square & 63]
    }

    pub fn role_at(&self, square: usize) -> u8 {
        self.piece_at(square) & ROLE
    }

    pub fn white_moves(&self) -> bool {
        self.turn == WHITE
    }

    pub fn is_check(&self) -> bool {
        self.is_attacked(self.set(KING | self.turn).trailing_zeros() as usize, !self.sets[0], 0)
    }

    /// Plays a move, and returns the piece that moved and whether no earlier position can recur.
    #[inline(always)]
    pub fn play(&mut self, m: Move) -> (Piece, bool) {
        let (from, to, promotion) = m.parts();
        let piece = self.put(from, 0);
        let captured = self.put(to, if promotion == 0 { piece } else { piece & WHITE | promotion });
        let lost = self.rights & (self.hashes.rights_lost[from] | self.hashes.rights_lost[to]);
        self.rights ^= lost;
        self.key ^= self.hashes.rights[usize::from(lost & 15)] ^ self.hashes.turn;
        self.turn ^= WHITE;
        (self.passed, self.en_passant) = (0, 0);
        let is_pawn = piece & ROLE == PAWN;
        // The three special moves share one branch that is rarely taken. Separate tests would often be mispredicted.
        let takers = origins(piece ^ WHITE, from.midpoint(to)) & self.set(piece ^ WHITE);
        let may_be_taken = is_pawn & (from ^ to == 16) & (takers != 0);
        let takes_en_passant = is_pawn & ((from ^ to) & 7 != 0) & (captured == 0);
        let castles = (piece & ROLE == KING) & (from.abs_diff(to) == 2);
        if may_be_taken | takes_en_passant | castles {
            if castles {
                let rook = self.put(if to > from { from | 7 } else { from & 56 }, 0);
                self.put(from.midpoint(to), rook);
            } else if takes_en_passant {
                self.put(from & 56 | to & 7, 0);
            } else {
                self.allow_en_passant(from.midpoint(to));
            }
        }
        (piece, is_pawn | (captured != 0))
    }

    /// Finds the legal moves to `to` by the mover's pieces of this role that stand on the squares in `among`.
    #[inline(always)]
    pub fn find(&self, role: u8, among: u64, to: usize, promotion: u8) -> Found {
        let (target, occupied, standing) = (1u64 << (to & 63), !self.sets[0], self.squares[to & 63]);
        let is_pawn = role == PAWN;
        let is_ours = (standing != 0) & (standing & WHITE == self.turn);
        if is_ours | ((is_pawn & (target & BACK_RANKS != 0)) != (promotion != 0)) | matches!(promotion, PAWN | KING) {
            return Found::None;
        }
        let pushes = is_pawn & (target & (occupied | self.passed) == 0);
        let kind = role | (PUSHING_PAWN * u8::from(pushes));
        let victim = if is_pawn & (target == self.passed) { 1 << (to & 63 ^ 8) } else { target };
        let king = if role == KING { to } else { self.set(KING | self.turn).trailing_zeros() as usize };
        let mut candidates = origins(kind | self.turn, to) & among & self.set(role | self.turn);
        let mut found = Found::None;
        while candidates != 0 {
            let from = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let after = occupied & !victim ^ 1 << from | target;
            if between(from, to) & occupied == 0 && !self.is_attacked(king, after, victim) {
                if matches!(found, Found::One(_)) {
                    return Found::Several;
                }
                found = Found::One(Move::new(from, to & 63, promotion));
            }
        }
        found
    }

    /// If castling on that side is legal, returns the king's square, the square it lands on, and the rook's square.
    pub fn castling(&self, side: CastlingSide) -> Option<(usize, usize, usize)> {
        let bit = 2 * usize::from(self.turn != WHITE) + usize::from(side.is_queen_side());
        let ((.., king, rook), occupied) = (RIGHTS[bit], !self.sets[0]);
        let to = if rook > king { king + 2 } else { king - 2 };
        let is_legal = self.rights >> bit & 1 == 1
            && between(king, rook) & occupied == 0
            && !(king.min(to)..=king.max(to)).any(|square| self.is_attacked(square, occupied, 0));
        is_legal.then_some((king, to, rook))
    }

    #[cold]
    fn allow_en_passant(&mut self, square: usize) {
        self.passed = 1 << square;
        match self.find(PAWN, u64::MAX, square, 0) {
            Found::None => self.passed = 0,
            _ => self.en_passant = Zobrist64::zobrist_for_en_passant_file(File::new(square as u32 & 7)).0,
        }
    }

    /// Says whether the side that is not to move attacks a square, not counting its captured piece on `gone`.
    #[inline(always)]
    fn is_attacked(&self, square: usize, occupied: u64, gone: u64) -> bool {
        let them = self.turn ^ WHITE;
        let theirs = |role: u8| self.set(role | them) & !gone;
        let steps = [PAWN, KNIGHT, KING].map(|role| origins(role | them, square) & theirs(role));
        (steps[0] | steps[1] | steps[2] != 0)
            | slider_attacks(square, occupied, theirs(ROOK) | theirs(QUEEN), theirs(BISHOP) | theirs(QUEEN))
    }

    #[inline(always)]
    fn set(&self, piece: Piece) -> u64 {
        self.sets[usize::from(piece & 15)]
    }

    /// Puts a piece, or nothing, on a square, and returns what stood there.
    #[inline(always)]
    fn put(&mut self, square: usize, piece: Piece) -> Piece {
        let square = square & 63;
        let old = std::mem::replace(&mut self.squares[square], piece);
        for changed in [old, piece].map(|piece| usize::from(piece & 15)) {
            self.sets[changed] ^= 1 << square;
            self.key ^= self.hashes.pieces[changed][square];
        }
        old
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Random, position};
    use shakmaty::{CastlingMode, uci::UciMove};

    fn parse(uci: &str) -> Move {
        let Ok(UciMove::Normal { from, to, promotion }) = uci.parse() else { panic!("{uci} is no move") };
        Move::new(from as usize, to as usize, promotion.map_or(0, |role| role as u8))
    }

    /// Asks the board about every piece and every square.
    fn legal_moves(board: &Board) -> Vec<Move> {
        let mut moves = Vec::new();
        for from in (0..64).filter(|&from| board.role_at(from) != 0) {
            let role = board.role_at(from);
            let promotions: &[u8] = if role == PAWN { &[0, KNIGHT, BISHOP, ROOK, QUEEN] } else { &[0] };
            for to in 0..64 {
                for &promotion in promotions {
                    if let Found::One(found) = board.find(role, 1 << from, to, promotion) {
                        moves.push(found);
                    }
                }
            }
        }
        let castlings = CastlingSide::ALL.into_iter().filter_map(|side| board.castling(side));
        moves.extend(castlings.map(|(king, to, _)| Move::new(king, to, 0)));
        moves
    }

    fn perft(board: &Board, depth: u32) -> u64 {
        if depth == 0 {
            return 1;
        }
        let count_after = |played| {
            let mut next = board.clone();
            next.play(played);
            perft(&next, depth - 1)
        };
        legal_moves(board).into_iter().map(count_after).sum()
    }

    #[test]
    fn even_a_damaged_move_is_written_in_ascii() {
        let mut text = Vec::new();
        (0..=u16::MAX).for_each(|code| Move(code).write(&mut text));
        assert!(text.is_ascii());
    }

    #[test]
    fn the_keys_are_those_that_polyglots_format_publishes() {
        for (line, key) in [
            ("", 0x463b_9618_1691_fc9c),
            ("e2e4", 0x823c_9b50_fd11_4196),
            ("e2e4 d7d5", 0x0756_b944_61c5_0fb0),
            ("e2e4 d7d5 e4e5", 0x662f_afb9_65db_29d4),
            ("e2e4 d7d5 e4e5 f7f5", 0x22a4_8b5a_8e47_ff78),
            ("e2e4 d7d5 e4e5 f7f5 e1e2", 0x652a_607c_a3f2_42c1),
            ("e2e4 d7d5 e4e5 f7f5 e1e2 e8f7", 0x00fd_d303_c946_bdd9),
            ("a2a4 b7b5 h2h4 b5b4 c2c4", 0x3c81_23ea_7b06_7637),
            ("a2a4 b7b5 h2h4 b5b4 c2c4 b4c3 a1a3", 0x5c3f_9b82_9b27_9560),
        ] {
            let mut board = Board::initial();
            for uci in line.split_whitespace() {
                board.play(parse(uci));
            }
            assert_eq!(board.key(), key, "after {line}");
        }
    }

    #[test]
    fn the_usual_perft_positions_have_their_known_counts() {
        for (fen, depth, leaves) in [
            ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 3, 8902),
            ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 2, 2039),
            ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 3, 2812),
            ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 3, 9467),
            ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 2, 1486),
        ] {
            assert_eq!(perft(&Board::of(&position(fen)), depth), leaves, "{fen}");
        }
    }

    #[test]
    fn random_games_have_shakmatys_moves_and_keys() {
        let mut random = Random(2);
        let (mut castlings, mut en_passants, mut promotions) = (0, 0, 0);
        for _ in 0..12 {
            let (mut ours, mut theirs) = (Board::initial(), Chess::new());
            for _ in 0..120 {
                let key = theirs.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0;
                assert_eq!((ours.key(), Board::of(&theirs).key()), (key, key));

                let uci = |m: &shakmaty::Move| m.to_uci(CastlingMode::Standard).to_string();
                let legal = theirs.legal_moves();
                let mut expected: Vec<_> = legal.iter().map(uci).collect();
                let mut found: Vec<_> = legal_moves(&ours).iter().map(|m| m.uci(&mut Vec::new()).to_owned()).collect();
                expected.sort();
                found.sort();
                assert_eq!(found, expected);
                if legal.is_empty() {
                    break;
                }

                let rare = legal.iter().find(|m| m.is_castle() || m.is_en_passant());
                let chosen = *rare.unwrap_or(&legal[random.below(legal.len())]);
                castlings += u32::from(chosen.is_castle());
                en_passants += u32::from(chosen.is_en_passant());
                promotions += u32::from(chosen.is_promotion());
                let (piece, is_irreversible) = ours.play(parse(&uci(&chosen)));
                assert_eq!((piece, is_irreversible), (code_of(chosen.role().of(theirs.turn())), chosen.is_zeroing()));
                theirs.play_unchecked(chosen);
            }
        }
        assert!(castlings > 0 && en_passants > 0 && promotions > 0, "the games must hold each of the rare moves");
    }

    #[test]
    fn en_passant_is_in_the_key_only_if_the_capture_is_legal() {
        for (before, after) in [
            ("6k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", "6k1/8/8/3pP3/8/8/8/4K3 w - d6 0 2"),
            ("4r1k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1", "4r1k1/8/8/3pP3/8/8/8/4K3 w - - 0 2"),
            ("6k1/3p4/8/K3P2r/8/8/8/8 b - - 0 1", "6k1/8/8/K2pP2r/8/8/8/8 w - - 0 2"),
        ] {
            let mut board = Board::of(&position(before));
            board.play(parse("d7d5"));
            assert_eq!(board.key(), position(after).zobrist_hash::<Zobrist64>(EnPassantMode::Always).0, "{before}");
        }
    }

    #[test]
    fn two_knights_make_a_move_ambiguous_unless_one_is_pinned() {
        let to_d2 = |fen| Board::of(&position(fen)).find(KNIGHT, u64::MAX, Square::D2 as usize, 0);
        assert!(matches!(to_d2("k7/8/8/8/4N3/8/8/1N2K3 w - - 0 1"), Found::Several));
        assert!(matches!(to_d2("k3r3/8/8/8/4N3/8/8/1N2K3 w - - 0 1"), Found::One(m) if m == parse("b1d2")));
    }
}
