//! Replays stored games to find the keys of the positions that they pass through.
//!
//! The parser has already proved the moves legal. Moves from a damaged table give an error or wrong keys.

use crate::chess::board::{Board, Move, uci_moves};
use crate::chess::geometry::WHITE;
use crate::columns::{batch, column, get};
use crate::pgn::header::stored_board;
use crate::{Refusal, Result};
use arrow_array::{ArrayRef, RecordBatch, StringArray, UInt32Array, UInt64Array};
use std::sync::Arc;

/// A visit is a position that counts in a game, with the move played from it.
#[derive(Clone, Copy)]
pub struct Visit {
    pub key: u64,
    pub played: Move,
    pub white_moves: bool,
}

/// Calls `visit` with each game's row and its visits. A position counts once in a game, with the last move from it.
pub fn each_game(games: &RecordBatch, visit: impl FnMut(usize, &[Visit]) -> Result<()>) -> Result<()> {
    each_game_foretold(games, |_| (), visit)
}

/// Also gives `foretell` each key as soon as it is known, so that memory can be fetched while the replay goes on.
pub fn each_game_foretold(
    games: &RecordBatch,
    foretell: impl Fn(u64),
    mut visit: impl FnMut(usize, &[Visit]) -> Result<()>,
) -> Result<()> {
    let (fens, moves): (&StringArray, &StringArray) = (column(games, "fen")?, column(games, "moves")?);
    let mut visits = Vec::new();
    for row in 0..games.num_rows() {
        replay(stored_board(get(fens, row))?, moves.value(row).as_bytes(), &foretell, &mut visits)
            .ok_or_else(|| Refusal("a stored game cannot be replayed".into()))?;
        visit(row, &visits)?;
    }
    Ok(())
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn replay<F: Fn(u64)>(mut board: Board, moves: &[u8], foretell: &F, visits: &mut Vec<Visit>) -> Option<()> {
    visits.clear();
    // Each position sets one of these 512 bits. Only a position whose bit is already set can be a repetition.
    let mut seen = [0u64; 8];
    // No position before this index, the last capture or pawn move, can come again.
    let mut repeatable_from = 0;
    for played in uci_moves(moves) {
        let (played, key) = (played?, board.key());
        foretell(key);
        let (word, bit) = (key as usize >> 6 & 7, 1 << (key & 63));
        if seen[word] & bit != 0
            && let Some(earlier) = visits[repeatable_from..].iter().position(|visit| visit.key == key)
        {
            visits.remove(repeatable_from + earlier);
        }
        seen[word] |= bit;
        let (piece, is_irreversible) = board.play(played);
        if piece == 0 {
            return None;
        }
        visits.push(Visit { key, played, white_moves: piece & WHITE != 0 });
        repeatable_from = if is_irreversible { visits.len() } else { repeatable_from };
    }
    Some(())
}

/// Returns every visit of some games, as `key`, `uci` and the game's `row` among them.
pub fn visits_batch(games: &RecordBatch) -> Result<RecordBatch> {
    let (mut keys, mut moves, mut rows) = (Vec::new(), arrow_array::builder::StringBuilder::new(), Vec::new());
    let mut text = Vec::new();
    each_game(games, |row, visits| {
        for visit in visits {
            keys.push(visit.key);
            moves.append_value(visit.played.uci(&mut text));
            rows.push(row as u32);
        }
        Ok(())
    })?;
    Ok(batch([
        ("key", Arc::new(UInt64Array::from(keys)) as ArrayRef),
        ("uci", Arc::new(moves.finish())),
        ("row", Arc::new(UInt32Array::from(rows))),
    ]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Game, game, key_after, numbers, table, texts};
    use arrow_array::types::{UInt32Type, UInt64Type};

    #[test]
    fn every_position_but_the_last_is_visited() {
        let visits = visits_batch(&table(&[game("e2e4 e7e5"), game(""), game("d2d4")])).unwrap();
        assert_eq!(numbers::<UInt64Type>(&visits, "key"), ["", "e2e4", ""].map(key_after));
        assert_eq!(texts(&visits, "uci"), ["e2e4", "e7e5", "d2d4"]);
        assert_eq!(numbers::<UInt32Type>(&visits, "row"), [0, 0, 2]);
    }

    #[test]
    fn a_repeated_position_is_visited_once_with_its_last_move() {
        let visits = visits_batch(&table(&[game("e2e4 e7e5 g1f3 g8f6 f3g1 f6g8 d2d4")])).unwrap();
        assert_eq!(texts(&visits, "uci"), ["e2e4", "e7e5", "g8f6", "f3g1", "f6g8", "d2d4"]);
        assert_eq!(numbers::<UInt64Type>(&visits, "key")[5], key_after("e2e4 e7e5"));
    }

    #[test]
    fn a_game_is_replayed_from_its_own_start() {
        let set_up = Game { fen: Some("4k3/P7/8/8/8/8/1p6/7K b - - 0 1"), ..game("b2b1n a7a8q e8e7") };
        let mut found = Vec::new();
        each_game(&table(&[set_up]), |_, visits| {
            found.extend(visits.iter().map(|visit| (visit.played.uci(&mut Vec::new()).to_owned(), visit.white_moves)));
            Ok(())
        })
        .unwrap();
        assert_eq!(found, [("b2b1n".into(), false), ("a7a8q".into(), true), ("e8e7".into(), false)]);
    }

    #[test]
    fn a_damaged_game_is_refused() {
        for damaged in [game("e4e5"), game("e2e4 e7"), game("e2e4x"), Game { fen: Some("no FEN"), ..game("e2e4") }] {
            assert!(visits_batch(&table(&[damaged])).is_err(), "{}", damaged.moves);
        }
    }
}
