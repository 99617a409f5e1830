//! Counts a search's games by result, and keeps the best of them, the latest, or all.

use crate::Result;
use crate::columns::{column, get};
use crate::parquet::Read;
use crate::pgn::outcome::Outcome;
use crate::query::stored::Stored;
use crate::search::scan::{Search, with_games};
use arrow_array::{RecordBatch, StringArray, Time32MillisecondArray, UInt16Array};
use std::collections::BTreeMap;

#[derive(Default)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct Matches {
    pub searched: usize,
    pub cut_short: usize,
    /// Counts White's wins, the draws and Black's wins.
    pub results: [usize; 3],
    /// Holds, for each pattern, the rank, the row in the file and the ply of the games that rank highest.
    pub listed: BTreeMap<usize, Vec<(u64, usize, usize)>>,
    /// Holds the row and the ply of every game, if all were asked for.
    pub all: Vec<(usize, usize)>,
}

#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct Listing {
    pub limit: usize,
    /// Games rank by their date and time, or else by the sum of their ratings.
    pub latest: bool,
    pub keeps_all: bool,
}

pub fn matches(search: &Search, stored: &Stored, rows: &[usize], listing: &Listing) -> Read<Matches> {
    let mut found = Matches::default();
    let columns = if listing.latest { ["result", "date", "time"] } else { ["result", "white_rating", "black_rating"] };
    let searched = search.scan(stored, rows, |hits| {
        let (games, placed) = with_games(stored, hits, &columns)?;
        for result in column::<StringArray>(&games, "result")?.iter().flatten() {
            let index = Outcome::parse(result.as_bytes()).map_or(usize::MAX, |outcome| outcome as usize);
            found.results.get_mut(index).into_iter().for_each(|count| *count += 1);
        }
        let ranks = if listing.latest { moments(&games)? } else { strengths(&games)? };
        for (at, hit) in placed {
            found.listed.entry(hit.pattern).or_default().push((ranks[at], hit.row, hit.ply));
        }
        for listed in found.listed.values_mut().filter(|listed| listed.len() > listing.limit) {
            listed.select_nth_unstable_by(listing.limit, |a, b| b.cmp(a));
            listed.truncate(listing.limit);
        }
        found.all.extend(hits.iter().filter(|_| listing.keeps_all).map(|hit| (hit.row, hit.ply)));
        Ok(())
    })?;
    Ok(Matches { searched: searched.games, cut_short: searched.cut_short, ..found })
}

pub fn strengths(games: &RecordBatch) -> Result<Vec<u64>> {
    let (white, black): (&UInt16Array, &UInt16Array) = (column(games, "white_rating")?, column(games, "black_rating")?);
    Ok(white.iter().zip(black).map(|(a, b)| u64::from(a.unwrap_or(0)) + u64::from(b.unwrap_or(0))).collect())
}

/// Returns each game's date as eight digits, and then its time. What is unknown counts as the earliest.
fn moments(games: &RecordBatch) -> Result<Vec<u64>> {
    let (dates, times): (&StringArray, &Time32MillisecondArray) = (column(games, "date")?, column(games, "time")?);
    let moment = |row| {
        let digits = get(dates, row).unwrap_or_default().bytes().filter(u8::is_ascii_digit).chain([b'0'; 8]).take(8);
        let day = digits.fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
        day << 32 | u64::from(get(times, row).unwrap_or(0) as u32)
    };
    Ok((0..games.num_rows()).map(moment).collect())
}
