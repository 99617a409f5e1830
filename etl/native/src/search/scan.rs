//! Takes a search through some rows of a file, a row group at a time. Each step reads only the rows that are left.

use crate::chess::packed::Men;
use crate::columns::{column, get};
use crate::index::cell::CellColumns;
use crate::parquet::Read;
use crate::pgn::whole::stored_men;
use crate::query::stored::Stored;
use crate::rules::Rules;
use crate::search::matcher::Matcher;
use arrow_array::{Array, BinaryArray, RecordBatch, StringArray, UInt16Array};

const LINE: [&str; 2] = ["fen", "packed_moves"];
/// If over one game in this many must be replayed, it is quicker to read them all than to pick those out.
const DENSE: usize = 8;

pub struct Search {
    /// Holds the filter.
    pub rules: Rules,
    pub result: Option<String>,
    /// Holds the first and the last code, like `B90` and `B99`.
    pub eco: Option<(String, String)>,
    /// Without any, every game matches at ply 0, as pattern 0.
    pub matchers: Vec<Matcher>,
}

/// Says that a game fits a pattern, and from which ply.
#[derive(Clone, Copy)]
pub struct Hit {
    /// Counts from the start of the file.
    pub row: usize,
    pub pattern: usize,
    pub ply: usize,
}

/// Reads some columns of the games that were hit, each game once. It gives each hit with its game's place among them.
pub fn with_games<'a>(
    stored: &Stored,
    hits: &'a [Hit],
    columns: &[&str],
) -> Read<(RecordBatch, impl Iterator<Item = (usize, &'a Hit)> + use<'a>)> {
    let by_game = || hits.chunk_by(|a, b| a.row == b.row);
    let games = stored.read(&by_game().map(|hits| hits[0].row).collect::<Vec<_>>(), columns)?;
    Ok((games, by_game().enumerate().flat_map(|(at, hits)| hits.iter().map(move |hit| (at, hit)))))
}

/// Counts the games that pass the conditions on their tags, and those of them that are not stored to their end.
#[derive(Default)]
pub struct Searched {
    pub games: usize,
    pub cut_short: usize,
}

impl Search {
    /// Gives `take` the hits of each row group, in the order of their rows. The rows ascend.
    pub fn scan(
        &self,
        stored: &Stored,
        mut rows: &[usize],
        mut take: impl FnMut(&[Hit]) -> Read<()>,
    ) -> Read<Searched> {
        let mut searched = Searched::default();
        for end in (0..stored.games.groups()).map(|group| stored.games.group_rows(group).end) {
            let some = rows.split_off(..rows.partition_point(|&row| row < end)).unwrap_or_default();
            if !some.is_empty() {
                let hits = self.passing(stored, some).and_then(|some| self.hits(stored, &some, &mut searched));
                hits.and_then(|hits| take(&hits)).map_err(|error| stored.games.named(error))?;
            }
        }
        Ok(searched)
    }

    fn passing(&self, stored: &Stored, rows: &[usize]) -> Read<Vec<usize>> {
        fn retain(rows: &mut Vec<usize>, is_kept: impl Fn(usize) -> bool) {
            let mut indices = 0..;
            rows.retain(|_| indices.next().is_some_and(&is_kept));
        }
        let mut rows = rows.to_vec();
        if !self.rules.keeps_all() {
            let games = stored.read(&rows, &["white_rating", "black_rating", "speed", "date"])?;
            let cells = CellColumns::of_games(&games, &self.rules)?;
            retain(&mut rows, |at| cells.is_kept(at));
        }
        if let Some(result) = &self.result {
            let games = stored.read(&rows, &["result"])?;
            let results: &StringArray = column(&games, "result")?;
            retain(&mut rows, |at| results.value(at) == result);
        }
        if let Some((first, last)) = &self.eco {
            let games = stored.read(&rows, &["eco"])?;
            let codes: &StringArray = column(&games, "eco")?;
            // Some programs add a letter, as in B90a.
            let code = |at| Some(get(codes, at)?.get(..3)?.to_ascii_uppercase());
            retain(&mut rows, |at| code(at).is_some_and(|code| (first..=last).contains(&&code)));
        }
        Ok(rows)
    }

    fn hits(&self, stored: &Stored, rows: &[usize], searched: &mut Searched) -> Read<Vec<Hit>> {
        // Games without a file of whole games are transcoded for every read, so they are read just once.
        let is_at_once = stored.whole.is_none();
        let ends = stored.read(rows, &["cut", "material", "fen", "packed_moves"][..if is_at_once { 4 } else { 2 }])?;
        searched.games += rows.len();
        searched.cut_short += rows.len() - column::<StringArray>(&ends, "cut")?.null_count();
        if self.matchers.is_empty() {
            return Ok(rows.iter().map(|&row| Hit { row, pattern: 0, ply: 0 }).collect());
        }
        let material = column::<UInt16Array>(&ends, "material")?.values();
        let may_match = |at: &usize| self.matchers.iter().any(|matcher| matcher.may_match(material[*at]));
        let left: Vec<_> = (0..rows.len()).filter(may_match).collect();
        if is_at_once || DENSE * left.len() > rows.len() {
            let lines = if is_at_once { ends.clone() } else { stored.read(rows, &LINE)? };
            return self.follow(left.iter().map(|&at| (at, rows[at])), &lines);
        }
        let rows: Vec<_> = left.iter().map(|&at| rows[at]).collect();
        self.follow(rows.iter().copied().enumerate(), &stored.read(&rows, &LINE)?)
    }

    /// Replays some games, each given by its place in `lines` and its row in the file.
    fn follow(&self, games: impl Iterator<Item = (usize, usize)>, lines: &RecordBatch) -> Read<Vec<Hit>> {
        let (fens, packed): (&StringArray, &BinaryArray) = (column(lines, "fen")?, column(lines, "packed_moves")?);
        let (mut hits, usual, mut men) = (Vec::<Hit>::new(), Men::default(), Men::default());
        for (at, row) in games {
            let (fen, earlier) = (fens.is_valid(at).then(|| fens.value(at)), hits.len());
            for matcher in &self.matchers {
                match fen {
                    None => men.reset(&usual),
                    Some(_) => men = stored_men(fen)?,
                }
                matcher.follow(fen, &mut men, packed.value(at), |pattern, ply| {
                    match hits[earlier..].iter_mut().find(|hit| hit.pattern == pattern) {
                        Some(hit) => hit.ply = hit.ply.min(ply),
                        None => hits.push(Hit { row, pattern, ply }),
                    }
                });
            }
        }
        Ok(hits)
    }
}
