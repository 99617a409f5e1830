//! What the dataset's players chose in the positions that several of them reached.

use fastrand::Rng;
use shakmaty::{Chess, EnPassantMode, Move, Position, zobrist::Zobrist64};
use std::collections::HashMap;

/// Positions that one game reached are forgotten, so that no real game can be followed past what others shared.
const MIN_GAMES: u32 = 2;
const MAX_PLY: usize = 30;
/// Taken from each move's count, and given to moves that the dataset has not seen.
const DISCOUNT: f64 = 0.2;

pub struct Entry {
    pub choice: Move,
    pub results: [u32; 3],
}

impl Entry {
    pub fn games(&self) -> u32 {
        self.results.iter().sum()
    }
}

pub struct Book(HashMap<u64, Vec<Entry>>);

pub fn key(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
}

impl Book {
    pub fn of(games: &[(Vec<Move>, usize)]) -> Book {
        let mut positions: HashMap<u64, Vec<Entry>> = HashMap::new();
        for (moves, result) in games {
            let mut position = Chess::new();
            for &choice in moves.iter().take(MAX_PLY) {
                let entries = positions.entry(key(&position)).or_default();
                let at = entries.iter().position(|entry| entry.choice == choice).unwrap_or_else(|| {
                    entries.push(Entry { choice, results: [0; 3] });
                    entries.len() - 1
                });
                entries[at].results[*result] += 1;
                position.play_unchecked(choice);
            }
        }
        positions.retain(|_, entries| entries.iter().map(Entry::games).sum::<u32>() >= MIN_GAMES);
        positions.shrink_to_fit();
        Book(positions)
    }

    /// A move from the book, or `None` where the book is silent or the player departs from it.
    pub fn draw(&self, key: u64, ply: usize, rng: &mut Rng) -> Option<&Entry> {
        let entries = (ply < MAX_PLY).then(|| self.0.get(&key))??;
        let weights = entries.iter().map(|entry| f64::from(entry.games()) - DISCOUNT);
        entries.get(crate::weighted(weights.chain([DISCOUNT * entries.len() as f64]), rng))
    }
}
