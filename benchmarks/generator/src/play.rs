//! One game's moves and result.

use crate::{Model, book};
use fastrand::Rng;
use shakmaty::{Chess, Position, san::SanPlus};

/// A book move's own results outweigh those of the line before it from this many games on.
const PRIOR_GAMES: f64 = 30.0;

pub struct Played {
    pub moves: Vec<SanPlus>,
    /// An index into `RESULTS`.
    pub result: usize,
    /// The key of the last position in the book, which stands for the opening.
    pub opening: u64,
}

/// `advantage` is White's rating less Black's.
pub fn play(model: &Model, plies: usize, advantage: f64, rng: &mut Rng) -> Played {
    let (mut position, mut last_target) = (Chess::new(), None);
    let (mut moves, mut opening) = (Vec::with_capacity(plies), 0);
    let mut chances = [0.49, 0.04, 0.47];
    for ply in 0..plies {
        let key = book::key(&position);
        let choice = if let Some(entry) = model.book.draw(key, ply, rng) {
            let games = f64::from(entry.games()) + PRIOR_GAMES;
            chances = [0, 1, 2].map(|at| (f64::from(entry.results[at]) + PRIOR_GAMES * chances[at]) / games);
            opening = if ply < 6 { key } else { opening };
            entry.choice
        } else {
            let Some(choice) = model.habits.draw(&position, key, ply, last_target, rng) else { break };
            choice
        };
        last_target = Some(choice.to());
        moves.push(SanPlus::from_move_and_play_unchecked(&mut position, choice));
    }
    let odds = 10f64.powf(advantage / 800.0);
    let result = match position.outcome().known() {
        Some(outcome) => outcome.winner().map_or(1, |winner| winner.fold_wb(0, 2)),
        None => crate::weighted([chances[0] * odds, chances[1], chances[2] / odds].into_iter(), rng),
    };
    Played { moves, result, opening }
}
