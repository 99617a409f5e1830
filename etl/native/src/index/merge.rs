//! Adds up the same key range of every tally's spill, into finished rows of the positions table.

use crate::index::row::Row;
use crate::index::sort::Sorter;
use crate::{Refusal, Result};

/// About this many spilled bytes are sorted at a time, which is few enough for the cache.
const STEP_BYTES: usize = 1 << 16;

/// Reads one spill's rows in order. `head` is the next row, and `rest` is the bytes after it.
struct Cursor<'a> {
    head: Option<Row>,
    rest: &'a [u8],
}

impl Cursor<'_> {
    #[inline(always)]
    fn advance(&mut self) -> Result<()> {
        self.head = match self.rest {
            [] => None,
            _ => Some(Row::read(&mut self.rest, self.head.map_or(0, |row| row.key)).ok_or_else(damaged)?),
        };
        Ok(())
    }
}

fn damaged() -> Refusal {
    Refusal("a scratch file is damaged".into())
}

/// Gives `keep` the sorted rows of the positions that at least `min_games` games reached, and returns their number.
///
/// `parts` hold the keys from `first_key` to `last_key`. That range is cut into equal steps. Each step takes its rows
/// from every part, sorts them, and adds up those with the same key and place.
///
/// Rows of games before `first_new_game` come from a replay of a dataset that already has every position which
/// `min_games` of those games reached. They are kept only where the new games lift a position to `min_games`.
pub fn merge(
    parts: &[&[u8]],
    first_key: u64,
    last_key: u64,
    min_games: u64,
    first_new_game: u64,
    mut keep: impl FnMut(&Row),
) -> Result<u64> {
    let mut cursors: Vec<_> = parts.iter().map(|&rest| Cursor { head: None, rest }).collect();
    cursors.iter_mut().try_for_each(Cursor::advance)?;
    let bytes = parts.iter().map(|part| part.len()).sum::<usize>();
    let steps = (bytes / STEP_BYTES.max(256 * parts.len())) as u64 + 1;
    let (mut rows, mut order, mut sorter, mut positions) = (Vec::new(), Vec::new(), Sorter::default(), 0);
    for steps_left in (0..steps).rev() {
        let step_end = last_key - last_key.saturating_sub(first_key) / steps * steps_left;
        rows.clear();
        for cursor in &mut cursors {
            while let Some(row) = cursor.head.filter(|row| row.key <= step_end) {
                rows.push(row);
                cursor.advance()?;
            }
        }
        // An entry of `order` is a row's key, place and index. A place takes 39 bits, which leaves 25 for the index.
        if rows.len() >> 25 != 0 {
            return Err(damaged());
        }
        order.clear();
        order
            .extend(rows.iter().zip(0..).map(|(row, at)| u128::from(row.key) << 64 | u128::from(row.place << 25 | at)));
        let row = |entry: &u128| &rows[*entry as usize & ((1 << 25) - 1)];
        for position in sorter.sorted(&[&order]).chunk_by(|a, b| a >> 64 == b >> 64) {
            if (position.len() as u64) < min_games
                && position.iter().map(|entry| row(entry).games()).sum::<u64>() < min_games
            {
                continue;
            }
            let mut first_kept_game = 0;
            if first_new_game > 0 {
                let stored_rows = || position.iter().map(row).filter(|row| row.game < first_new_game);
                if stored_rows().count() == position.len() {
                    continue;
                }
                if stored_rows().map(Row::games).sum::<u64>() >= min_games {
                    first_kept_game = first_new_game;
                }
            }
            positions += 1;
            for same in position.chunk_by(|a, b| a >> 25 == b >> 25) {
                let mut kept_rows = same.iter().map(row).filter(|row| row.game >= first_kept_game);
                if let Some(mut sum) = kept_rows.next().copied() {
                    kept_rows.for_each(|row| sum.absorb(row));
                    keep(&sum);
                }
            }
        }
    }
    if cursors.iter().any(|cursor| cursor.head.is_some()) {
        return Err(damaged());
    }
    Ok(positions)
}

/// Returns sorted rows as a part for [`merge`].
pub fn part_of(rows: &[Row]) -> Vec<u8> {
    let (mut part, mut last_key) = (Vec::new(), None);
    rows.iter().for_each(|row| row.write(last_key.replace(row.key) != Some(row.key), &mut part));
    part
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Game, JANUARY_2024, Random, buckets, game, key_after, table};
    use crate::index::cell::Cell;
    use crate::index::tally::Tally;
    use crate::rules::Rules;

    fn spill_of(games: &[Game], first_row: usize) -> Vec<u8> {
        let mut tally = Tally::new(Rules::example());
        tally.add(&table(games), first_row as u64, None).unwrap();
        buckets(&tally.take(0), 0)[0].to_vec()
    }

    /// Merges the games from spills of `per_spill` games each.
    fn merged(games: &[Game], per_spill: usize, min_games: u64) -> (Vec<Row>, u64) {
        let spills: Vec<_> =
            games.chunks(per_spill).enumerate().map(|(at, some)| spill_of(some, at * per_spill)).collect();
        let (parts, mut rows) = (spills.iter().map(Vec::as_slice).collect::<Vec<_>>(), Vec::new());
        let positions = merge(&parts, 0, u64::MAX, min_games, 0, |row| rows.push(*row)).unwrap();
        (rows, positions)
    }

    #[test]
    fn equal_rows_of_several_spills_become_one() {
        let vague = Game { speed: None, ratings: [None, None], date: None, result: "0-1", ..game("e2e4") };
        let (rows, positions) = merged(&[game("e2e4"), vague, Game { result: "1/2-1/2", ..game("e2e4") }], 1, 1);
        let facts = |row: &Row| (row.cell(), row.results, row.rating_sum, row.expected_sum, row.game);
        let known = Cell::new(Some(1), Some(1), Some(JANUARY_2024));
        let expected = [(Cell(0), [0, 0, 1], 0, 0, 1), (known, [1, 1, 0], 3800, 1818, 2)];
        assert_eq!((rows.iter().map(facts).collect::<Vec<_>>(), positions), (expected.to_vec(), 1));
    }

    #[test]
    fn min_games_counts_all_games_of_a_position_whatever_their_move_or_spill() {
        let games = [game("e2e4 e7e5 g1f3"), game("e2e4 e7e5 b1c3"), game("e2e4 c7c5 g1f3"), game("d2d4 d7d5")];
        for per_spill in [1, 4] {
            for (min_games, lines) in [(2, &["", "e2e4", "e2e4 e7e5"][..]), (3, &["", "e2e4"]), (4, &[""]), (5, &[])] {
                let (rows, positions) = merged(&games, per_spill, min_games);
                let mut keys: Vec<_> = rows.iter().map(|row| row.key).collect();
                keys.dedup();
                let mut expected: Vec<_> = lines.iter().map(|line| key_after(line)).collect();
                expected.sort();
                assert_eq!((keys, positions), (expected, lines.len() as u64));
            }
        }
    }

    #[test]
    fn stored_rows_are_kept_only_where_new_games_lift_a_position_to_min_games() {
        let stored = spill_of(&[game("e2e4 e7e5"), game("d2d4 d7d5"), game("d2d4 d7d5")], 0);
        let new = spill_of(&[game("e2e4 e7e5 g1f3")], 3);
        let mut rows = Vec::new();
        merge(&[&stored, &new], 0, u64::MAX, 2, 3, |row| rows.push((row.key, row.games()))).unwrap();
        assert_eq!(rows, [(key_after(""), 1), (key_after("e2e4"), 2)]);
    }

    #[test]
    fn a_merge_in_several_steps_is_sorted_and_the_same_however_the_games_were_split() {
        let mut random = Random(6);
        let lines: Vec<_> = (0..250).map(|_| random.line(40, 4)).collect();
        let games: Vec<_> = lines.iter().map(|line| game(line)).collect();
        assert!(spill_of(&games, 0).len() > 2 * STEP_BYTES);
        let whole = merged(&games, 250, 1);
        assert!(whole.0.is_sorted_by_key(|row| (row.key, row.place)));
        assert_eq!(merged(&games, 37, 1), whole);
        assert_eq!(part_of(&whole.0), spill_of(&games, 0));
    }

    #[test]
    fn a_spill_that_is_cut_short_or_has_keys_past_the_range_is_refused() {
        let (spill, key) = (spill_of(&[game("e2e4")], 0), key_after(""));
        assert!(merge(&[&spill], key, key, 1, 0, |_| {}).is_ok());
        assert!(merge(&[&spill[..spill.len() - 1]], key, key, 1, 0, |_| {}).is_err());
        assert!(merge(&[&spill], 0, key - 1, 1, 0, |_| {}).is_err());
    }
}
