//! How people choose a move in a position that the book does not know: a softmax over a few features of each
//! legal move, fitted to the dataset's games.

use fastrand::Rng;
use shakmaty::{Bitboard, Chess, Move, Position, Role, Square, attacks};

const TRAINING_GAMES: usize = 60_000;
const LEARNING_RATE: f64 = 0.05;
/// Features explain only part of a choice. The rest is a fixed liking for each move of each position, log-normal
/// with this spread; it sets how soon games become unique.
const QUIRK: f64 = 1.6;
const QUIRKS: usize = 1024;

const PHASES: usize = 6;
const ROUTES: usize = PHASES * 6 * 64 * 64;
const CAPTURES: usize = 6 * 7 * 3 * 2 * 2;
const ESCAPES: usize = 6 * 3 * 2 * 3;

/// What the side to move sees of the other side's attacks.
struct View<'a> {
    position: &'a Chess,
    phase: usize,
    last_target: Option<Square>,
    /// For each role: the squares attacked by anything worth less.
    by_lesser: [Bitboard; 6],
    by_any: Bitboard,
    /// The squares that the mover covers once, and twice.
    covered: [Bitboard; 2],
}

impl<'a> View<'a> {
    fn of(position: &'a Chess, ply: usize, last_target: Option<Square>) -> View<'a> {
        let board = position.board();
        let reach = |square, piece| attacks::attacks(square, piece, board.occupied());
        let [pawn, knight, bishop, rook, queen, king] = Role::ALL.map(|role| {
            position
                .their(role)
                .into_iter()
                .fold(Bitboard::EMPTY, |all, square| all | reach(square, role.of(!position.turn())))
        });
        let mut covered = [Bitboard::EMPTY; 2];
        for role in Role::ALL {
            for square in position.our(role) {
                let squares = reach(square, role.of(position.turn()));
                covered = [covered[0] | squares, covered[1] | covered[0] & squares];
            }
        }
        let minor = pawn | knight | bishop;
        let by_any = minor | rook | queen | king;
        let by_lesser = [Bitboard::EMPTY, pawn, pawn, minor, minor | rook, by_any];
        View { position, phase: (ply / 8).min(PHASES - 1), last_target, by_lesser, by_any, covered }
    }

    fn features(&self, m: Move) -> [usize; 3] {
        let (role, from, to) = (m.role() as usize - 1, m.from().unwrap_or(m.to()), m.to());
        let own = |square: Square| square as usize ^ self.position.turn().fold_wb(0, 56);
        let danger =
            |square| usize::from(self.by_any.contains(square)) + usize::from(self.by_lesser[role].contains(square));
        let is_push = m.role() == Role::Pawn && !m.is_capture();
        let supported = usize::from(self.covered[usize::from(!is_push)].contains(to));
        let victim = m.capture().map_or(0, |role| role as usize);
        let takes_back = usize::from(self.last_target == Some(to));
        [
            ((self.phase * 6 + role) * 64 + own(from)) * 64 + own(to),
            ROUTES + (((role * 7 + victim) * 3 + danger(to)) * 2 + supported) * 2 + takes_back,
            ROUTES
                + CAPTURES
                + ((role * 3 + danger(from)) * 2 + usize::from(self.covered[0].contains(from))) * 3
                + danger(to),
        ]
    }
}

pub struct Habits {
    /// A move's weight is the product of its features' factors.
    factors: Vec<f64>,
    quirks: Vec<f64>,
}

impl Habits {
    pub fn of(games: &[(Vec<Move>, usize)]) -> Habits {
        let mut rng = Rng::with_seed(0);
        let quirks = (0..QUIRKS).map(|_| (QUIRK * crate::normal(&mut rng)).exp()).collect();
        let mut habits = Habits { factors: vec![1.0; ROUTES + CAPTURES + ESCAPES], quirks };
        for (moves, _) in games.iter().take(TRAINING_GAMES) {
            let (mut position, mut last_target) = (Chess::new(), None);
            for (ply, &played) in moves.iter().enumerate() {
                habits.learn(&View::of(&position, ply, last_target), played);
                position.play_unchecked(played);
                last_target = Some(played.to());
            }
        }
        habits
    }

    fn weight(&self, features: [usize; 3]) -> f64 {
        features.iter().map(|&feature| self.factors[feature]).product()
    }

    /// One step of gradient ascent on the likelihood of the move played.
    fn learn(&mut self, view: &View, played: Move) {
        let moves: Vec<_> = view.position.legal_moves().iter().map(|&m| (m, view.features(m))).collect();
        let weights: Vec<_> = moves.iter().map(|(_, features)| self.weight(*features)).collect();
        let total: f64 = weights.iter().sum();
        for ((m, features), weight) in moves.into_iter().zip(weights) {
            let step = (LEARNING_RATE * (f64::from(m == played) - weight / total)).exp();
            features.into_iter().for_each(|feature| self.factors[feature] *= step);
        }
    }

    /// A legal move, unless the game is over.
    pub fn draw(
        &self,
        position: &Chess,
        key: u64,
        ply: usize,
        last_target: Option<Square>,
        rng: &mut Rng,
    ) -> Option<Move> {
        let (view, moves) = (View::of(position, ply, last_target), position.legal_moves());
        let mut weights = [0.0; 256];
        for (weight, &m) in weights.iter_mut().zip(&moves) {
            let features = view.features(m);
            let quirk = self.quirks[crate::mix(key, features[0] as u64 % (64 * 64)) as usize % QUIRKS];
            let is_underpromotion = m.promotion().is_some_and(|role| role != Role::Queen);
            *weight = self.weight(features) * quirk * if is_underpromotion { 0.01 } else { 1.0 };
        }
        moves.get(crate::weighted(weights[..moves.len()].iter().copied(), rng)).copied()
    }
}
