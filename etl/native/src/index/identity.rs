//! Finds the games that were given before.
//!
//! A game with an id is the same game wherever it appears. So is a dated game between named players, which
//! [`super::signature`] compares. Any other game is compared only with the games of other readings of the same file,
//! and equal games within one reading all count.

use crate::Result;
use crate::columns::{column, get};
use crate::index::signature::has_signature;
use crate::index::sort::Sorter;
use crate::index::spill;
use crate::pgn::site::{BROADCAST, DAILY, LICHESS, SYNTHETIC};
use arrow_array::{RecordBatch, StringArray, UInt16Array};
use std::hash::{DefaultHasher, Hash, Hasher};

const ROW_BITS: u32 = 40;
/// Marks the record of a game that is compared by content. The bits below hold its reading and then its row.
const BY_CONTENT: u64 = 1 << 63;

/// Returns a different number for each id of each site.
pub fn id_code(site: Option<&str>, id: &str) -> Option<u64> {
    let letters = || (id.len() == 8).then(|| id.bytes().fold(0, |code, c| code << 7 | u64::from(c & 127)));
    let (space, code) = match (site?, id.strip_prefix(DAILY)) {
        (LICHESS, _) => (0, letters()?),
        (SYNTHETIC, _) => (1, letters()?),
        (BROADCAST, _) => (4, letters()?),
        (_, None) => (2, id.parse().ok()?),
        (_, Some(number)) => (3, number.parse().ok()?),
    };
    // An odd multiplier spreads the codes over the buckets and keeps them distinct.
    Some((space << 56 | code).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

#[derive(Default)]
pub struct Identities {
    /// Each record is a game's code, from its id or its content, and its row.
    pub records: Vec<(u64, u64)>,
    /// Counts the games that have no id on a chess server.
    pub unidentified_count: u64,
}

impl Identities {
    /// Adds games that stand from `first_row` on. `reading` names their file and which reading of it they are,
    /// if it was read more than once.
    pub fn add(&mut self, games: &RecordBatch, first_row: u64, reading: Option<(u64, u32)>) -> Result<()> {
        let (sites, ids): (&StringArray, &StringArray) = (column(games, "site")?, column(games, "id")?);
        for row in 0..games.num_rows() {
            let number = first_row + row as u64;
            let site = get(sites, row);
            let code = get(ids, row).and_then(|id| id_code(site, id));
            self.records.extend(code.map(|code| (code, number)));
            // A dataset may hold a broadcast's games without their ids, so those are compared both ways.
            let is_unidentified = code.is_none() || site == Some(BROADCAST);
            self.unidentified_count += u64::from(is_unidentified);
            if let Some((file, reading)) = reading.filter(|_| is_unidentified)
                && !has_signature(games, row)?
            {
                self.records
                    .push((content_code(games, row, file)?, BY_CONTENT | u64::from(reading) << ROW_BITS | number));
            }
        }
        Ok(())
    }

    pub fn take(&mut self, bits: u32) -> Vec<u8> {
        let record = |&(code, tail): &(u64, u64)| (u128::from(code) << 64 | u128::from(tail)).to_le_bytes();
        spill::of_records(&std::mem::take(&mut self.records), bits, |record| record.0, record)
    }
}

fn content_code(games: &RecordBatch, row: usize, file: u64) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    file.hash(&mut hasher);
    for name in ["white", "black", "time_control", "date", "result", "fen", "moves"] {
        get(column::<StringArray>(games, name)?, row).hash(&mut hasher);
    }
    for name in ["white_rating", "black_rating"] {
        get(column::<UInt16Array>(games, name)?, row).hash(&mut hasher);
    }
    Ok(hasher.finish())
}

/// Returns each row that repeats an earlier game, with that game's row. `parts` are the same buckets of every spill.
pub fn repeats(parts: &[&[u8]]) -> Vec<(u64, u64)> {
    let records: Vec<u128> =
        parts.iter().flat_map(|part| part.as_chunks().0).map(|bytes| u128::from_le_bytes(*bytes)).collect();
    let (mut repeats, mut sorter) = (Vec::new(), Sorter::default());
    let row = |record: &u128| *record as u64 & ((1 << ROW_BITS) - 1);
    for same in sorter.sorted(&[&records]).chunk_by(|a, b| a >> 63 == b >> 63).filter(|same| same.len() > 1) {
        if same[0] as u64 & BY_CONTENT == 0 {
            repeats.extend(same[1..].iter().map(|record| (row(record), row(&same[0]))));
            continue;
        }
        // A reading repeats as many of these equal games as the fullest reading before it had.
        let mut known = Vec::new();
        for reading in same.chunk_by(|a, b| a >> ROW_BITS == b >> ROW_BITS) {
            repeats.extend(reading.iter().map(row).zip(known.iter().copied()));
            known.extend(reading.iter().skip(known.len()).map(row));
        }
    }
    repeats.sort_unstable();
    repeats.dedup_by_key(|repeat| repeat.0);
    repeats
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Game, buckets, game, table};
    use crate::pgn::site::CHESSCOM;

    type Reading<'a> = (&'a [Game<'a>], Option<(u64, u32)>);

    /// Numbers the games of all readings in order, spills each reading apart, and returns the rows that repeat.
    fn repeats_in(readings: &[Reading]) -> Vec<u64> {
        let (mut identities, mut spills, mut first_row) = (Identities::default(), Vec::new(), 0);
        for &(games, reading) in readings {
            identities.add(&table(games), first_row, reading).unwrap();
            spills.push(identities.take(2));
            first_row += games.len() as u64;
        }
        let repeats = repeats(&spills.iter().flat_map(|spill| buckets(spill, 2)).collect::<Vec<_>>());
        assert!(repeats.iter().all(|(row, earlier)| earlier < row));
        repeats.into_iter().map(|repeat| repeat.0).collect()
    }

    fn on<'a>(site: &'a str, id: &'a str) -> Game<'a> {
        Game { site: Some(site), id: Some(id), ..game("e2e4") }
    }

    #[test]
    fn only_the_first_game_with_an_id_counts_whatever_its_moves() {
        let (a, b) = (on(LICHESS, "abcdefgh"), on(LICHESS, "abcdefgH"));
        assert_eq!(repeats_in(&[(&[a, b, a], None), (&[Game { moves: "d2d4", ..b }], None)]), [2, 3]);
    }

    #[test]
    fn the_same_id_on_another_site_is_another_game() {
        let games = [
            on(LICHESS, "12345678"),
            on(SYNTHETIC, "12345678"),
            on(CHESSCOM, "12345678"),
            on(CHESSCOM, "daily/12345678"),
        ];
        assert_eq!(repeats_in(&[(&games, None), (&games, None)]), [4, 5, 6, 7]);
    }

    #[test]
    fn equal_games_without_ids_all_count_within_a_reading_and_across_files() {
        let twins = [game("e2e4"); 2];
        assert!(repeats_in(&[(&twins, Some((1, 0))), (&twins, Some((2, 1))), (&twins, None)]).is_empty());
    }

    #[test]
    fn a_later_reading_of_a_file_repeats_as_many_equal_games_as_an_earlier_one_had() {
        let twin = game("e2e4");
        let readings: [Reading; 3] = [(&[twin; 2], Some((1, 0))), (&[twin], Some((1, 1))), (&[twin; 3], Some((1, 2)))];
        assert_eq!(repeats_in(&readings), [2, 3, 4]);
    }

    #[test]
    fn a_broadcast_game_repeats_one_that_was_stored_without_its_id() {
        let relayed = [on(BROADCAST, "Board001")];
        let readings: [Reading; 3] =
            [(&[game("e2e4")], Some((1, 0))), (&relayed, Some((1, 1))), (&relayed, Some((1, 2)))];
        assert_eq!(repeats_in(&readings), [1, 2]);
    }

    #[test]
    fn a_game_with_other_content_is_no_repeat() {
        let first = game("e2e4");
        let later = [
            game("d2d4"),
            Game { result: "0-1", ..first },
            Game { date: None, ..first },
            Game { ratings: [None; 2], ..first },
            first,
        ];
        assert_eq!(repeats_in(&[(&[first], Some((1, 0))), (&later, Some((1, 1)))]), [5]);
    }
}
