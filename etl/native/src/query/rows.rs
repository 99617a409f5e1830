//! Finds a position's rows, filters them and adds them up. An opening's first positions have a thousand for each month.

use crate::Result;
use crate::chess::board::Move;
use crate::index::facts::GameColumns;
use crate::index::positions::read_rows;
use crate::index::replay::each_game;
use crate::index::row::Row;
use crate::parquet::{Read, file::File};
use crate::rules::Rules;
use arrow_array::RecordBatch;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

/// Holds White's wins, the draws, Black's wins, the games with both ratings, and the two sums over those games.
pub type Sums = [u64; 6];

/// Appends the rows of a file of positions whose keys are in some ascending ranges.
pub fn look_up(file: &File, keys: &[RangeInclusive<u64>], rules: &Rules, out: &mut Vec<Row>) -> Read<()> {
    read_rows(&file.between(keys, &file.all_columns())?, rules, out).map_err(|refusal| file.named(refusal.into()))
}

/// Returns a row for each position of each game, sorted by key and then by game.
pub fn of_games(games: &RecordBatch, rules: &Rules) -> Result<Vec<Row>> {
    let (columns, mut rows) = (GameColumns::of(games, rules)?, Vec::new());
    each_game(games, |game, visits| {
        let facts = columns.facts(game);
        rows.extend(visits.iter().map(|visit| Row {
            key: visit.key,
            place: Row::place(visit.played, facts.cell),
            results: [0, 1, 2].map(|result| u32::from(facts.result == Some(result))),
            rating_sum: if visit.white_moves { facts.white_rating } else { facts.black_rating }.into(),
            expected_sum: facts.expected.into(),
            game: game as u64,
        }));
        Ok(())
    })?;
    rows.sort_unstable_by_key(|row| (row.key, row.game));
    Ok(rows)
}

pub fn passes(row: &Row, rules: &Rules) -> bool {
    let cell = row.cell();
    rules.keeps(cell.speed(), cell.bin(), cell.month())
}

/// Adds up rows by move, with the most played first, and equals in the order of their UCI.
pub fn by_move<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<(Move, Sums)> {
    let (mut found, mut at) = (Vec::<(Move, Sums)>::new(), 0);
    for row in rows {
        if found.get(at).is_none_or(|last| last.0 != row.played()) {
            at = found.iter().position(|other| other.0 == row.played()).unwrap_or(found.len());
            found.extend((at == found.len()).then_some((row.played(), [0; 6])));
        }
        let [white, draws, black] = row.results.map(u64::from);
        let rated = if row.cell().bin().is_some() { row.games() } else { 0 };
        let sums = [white, draws, black, rated, row.rating_sum, row.expected_sum];
        found[at].1.iter_mut().zip(sums).for_each(|(total, sum)| *total = total.saturating_add(sum));
    }
    found.sort_by_key(|(played, sums)| {
        let (from, to, promotion) = played.parts();
        (Reverse(sums[0] + sums[1] + sums[2]), from % 8, from, to % 8, to, b" pnbrqk?"[usize::from(promotion)])
    });
    found
}

/// Returns the rows of the highest rating bins, and within those of the strongest players, the best first.
pub fn strongest(rows: &[Row], count: usize) -> Vec<Row> {
    let rated = rows.iter().filter(|row| row.cell().bin().is_some());
    greatest(rated, count, |row| (row.cell().bin(), (row.rating_sum as f64 / row.games() as f64).to_bits(), row.game))
}

/// Returns the rows of the latest months, and within those of the last games, the latest first.
pub fn latest(rows: &[Row], count: usize) -> Vec<Row> {
    greatest(rows.iter(), count, |row| (row.cell().month(), row.game))
}

fn greatest<'a, K: Ord>(rows: impl Iterator<Item = &'a Row>, count: usize, key: impl Fn(&Row) -> K) -> Vec<Row> {
    let mut ranked: Vec<_> = rows.map(|row| (key(row), row)).collect();
    if count < ranked.len() {
        ranked.select_nth_unstable_by(count, |a, b| b.0.cmp(&a.0));
        ranked.truncate(count);
    }
    ranked.sort_by(|a, b| b.0.cmp(&a.0));
    ranked.into_iter().map(|(_, row)| *row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Game, JANUARY_2024, game, key_after, table};

    /// The rows of the starting position.
    fn rows() -> Vec<Row> {
        let games = [
            game("e2e4 e7e5"),
            Game { ratings: [None; 2], speed: Some("rapid"), result: "0-1", ..game("d2d4") },
            Game { ratings: [Some(2100); 2], date: Some("2023-12-01"), result: "1/2-1/2", ..game("e2e4") },
            game("c2c4"),
        ];
        let rows = of_games(&table(&games), &Rules::example()).unwrap();
        rows.into_iter().filter(|row| row.key == key_after("")).collect()
    }

    fn games(rows: &[Row]) -> Vec<u64> {
        rows.iter().map(|row| row.game).collect()
    }

    #[test]
    fn rows_add_up_by_move_and_only_those_with_a_bin_count_as_rated() {
        let found: Vec<_> = by_move(&rows()).iter().map(|(m, sums)| (m.uci(&mut vec![]).to_owned(), *sums)).collect();
        let expected =
            [("e2e4", [1, 1, 0, 2, 4000, 1409]), ("c2c4", [1, 0, 0, 1, 1900, 909]), ("d2d4", [0, 0, 1, 0, 0, 0])];
        assert_eq!(found, expected.map(|(uci, sums)| (uci.to_owned(), sums)));
    }

    #[test]
    fn each_condition_keeps_its_rows() {
        for (rules, kept) in [
            (Rules { keep_speeds: Some(vec![2]), ..Rules::example() }, &[1][..]),
            (Rules { keep_ratings: Some(vec![1600]), ..Rules::example() }, &[0, 3]),
            (Rules { since: Some(JANUARY_2024), ..Rules::example() }, &[0, 1, 3]),
        ] {
            assert_eq!(games(&rows().into_iter().filter(|row| passes(row, &rules)).collect::<Vec<_>>()), kept);
        }
    }

    #[test]
    fn examples_are_the_strongest_rated_rows_and_the_latest() {
        assert_eq!((games(&strongest(&rows(), 9)), games(&latest(&rows(), 2))), (vec![2, 3, 0], vec![3, 1]));
    }
}
