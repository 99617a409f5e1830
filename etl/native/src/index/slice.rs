//! Cuts stored games down to what a build with a narrower filter, or fewer plies, would have kept.

use crate::Result;
use crate::columns::{batch, column};
use crate::index::cell::CellColumns;
use crate::rules::Rules;
use arrow_array::{ArrayRef, BooleanArray, RecordBatch, StringArray};
use std::sync::Arc;

/// Returns, for each game, whether it is `kept` by the filter, and its `moves` up to the last ply that counts.
pub fn within(games: &RecordBatch, rules: &Rules) -> Result<RecordBatch> {
    let cells = CellColumns::of_games(games, rules)?;
    let kept = (0..games.num_rows()).map(|row| Some(cells.is_kept(row)));
    let cut = column::<StringArray>(games, "moves")?.iter().flatten().map(|line| first_plies(line, rules.max_ply));
    Ok(batch([
        ("kept", Arc::new(BooleanArray::from_iter(kept)) as ArrayRef),
        ("moves", Arc::new(StringArray::from_iter_values(cut))),
    ]))
}

pub fn first_plies(line: &str, plies: usize) -> &str {
    let space_after = memchr::memchr_iter(b' ', line.as_bytes()).nth(plies.saturating_sub(1));
    space_after.map_or(line, |end| &line[..end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Game, game, kept, table, texts};

    #[test]
    fn every_game_is_cut_at_the_last_ply_and_marked_by_the_filter() {
        let games = [game("e2e4"), game("e2e4 e7e5"), Game { speed: Some("rapid"), ..game("a7a8q b2b1n a8a1") }];
        let sliced =
            within(&table(&games), &Rules { max_ply: 2, keep_speeds: Some(vec![1]), ..Rules::example() }).unwrap();
        assert_eq!(kept(&sliced), [true, true, false]);
        assert_eq!(texts(&sliced, "moves"), ["e2e4", "e2e4 e7e5", "a7a8q b2b1n"]);
    }
}
