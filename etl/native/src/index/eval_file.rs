//! Turns lines of Lichess's eval file into rows of the evals table.

use crate::chess::board::Board;
use crate::columns::batch;
use crate::pgn::notation::{self, Reading};
use crate::pgn::text::skip_space;
use arrow_array::RecordBatch;
use arrow_array::builder::{ArrayBuilder, Int32Builder, StringBuilder, UInt8Builder, UInt16Builder, UInt64Builder};
use serde::Deserialize;
use shakmaty::{CastlingMode, Chess, Position, PositionError, fen::Fen};
use std::borrow::Cow;
use std::cmp::Reverse;

const MAX_LINES: usize = u8::MAX as usize;

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    fen: Cow<'a, str>,
    evals: Vec<Search<'a>>,
}

#[derive(Deserialize)]
struct Search<'a> {
    knodes: u32,
    depth: u16,
    #[serde(borrow)]
    pvs: Vec<Variation<'a>>,
}

#[derive(Deserialize)]
struct Variation<'a> {
    cp: Option<i32>,
    mate: Option<i32>,
    #[serde(borrow)]
    line: Cow<'a, str>,
}

#[derive(Default)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct Report {
    pub lines: u64,
    pub kept: u64,
    /// Counts the positions that are not wanted, or are not of standard chess.
    pub passed_over: u64,
    pub broken: u64,
    /// Holds the first broken line's number within the text, and its fault.
    pub first_broken: Option<(u64, String)>,
}

#[derive(Default)]
struct Rows {
    key: UInt64Builder,
    rank: UInt8Builder,
    cp: Int32Builder,
    mate: Int32Builder,
    moves: StringBuilder,
    depth: UInt16Builder,
    nodes: UInt64Builder,
    lines: UInt8Builder,
}

/// Reads whole lines. With `wanted`, which is sorted, only those keys are kept.
pub fn read(text: &[u8], wanted: Option<&[u64]>) -> (RecordBatch, Report) {
    let (mut rows, mut report) = (Rows::default(), Report::default());
    for line in text.split_inclusive(|&c| c == b'\n').map(skip_space) {
        report.lines += 1;
        match (!line.is_empty()).then(|| rows.add(line, wanted)) {
            None => {}
            Some(Ok(true)) => report.kept += 1,
            Some(Ok(false)) => report.passed_over += 1,
            Some(Err(fault)) => {
                report.broken += 1;
                report.first_broken.get_or_insert((report.lines, fault));
            }
        }
    }
    let columns: [(&str, &mut dyn ArrayBuilder); 8] = [
        ("key", &mut rows.key),
        ("rank", &mut rows.rank),
        ("cp", &mut rows.cp),
        ("mate", &mut rows.mate),
        ("moves", &mut rows.moves),
        ("depth", &mut rows.depth),
        ("nodes", &mut rows.nodes),
        ("lines", &mut rows.lines),
    ];
    (batch(columns.map(|(name, builder)| (name, builder.finish()))), report)
}

impl Rows {
    /// Keeps the deepest search, and each shallower one that has more lines. Returns whether it kept any.
    ///
    /// No search is stored with more nodes than the deepest, so that readers who need one line choose the deepest.
    fn add(&mut self, line: &[u8], wanted: Option<&[u64]>) -> Result<bool, String> {
        let without_place =
            |error: serde_json::Error| error.to_string().split(" at line ").next().unwrap_or("").to_owned();
        let mut entry: Entry = serde_json::from_slice(line).map_err(without_place)?;
        let fen = Fen::from_ascii(entry.fen.as_bytes()).map_err(|error| error.to_string())?;
        // The file spells Chess960's castling rights `KQkq` too, so rights that standard chess lacks mark that variant.
        let position = fen.into_position::<Chess>(CastlingMode::Standard);
        let Ok(position) = position.or_else(PositionError::ignore_invalid_ep_square) else { return Ok(false) };
        let board = Board::of(&position);
        let key = board.key();
        if wanted.is_some_and(|keys| keys.binary_search(&key).is_err()) {
            return Ok(false);
        }
        if entry.evals.iter().flat_map(|search| &search.pvs).any(|pv| pv.cp.is_some() == pv.mate.is_some()) {
            return Err("a line needs either cp or mate".into());
        }
        entry.evals.sort_by_key(|search| Reverse((search.depth, search.knodes)));
        let mut widest = 0;
        for search in &entry.evals {
            let lines: Vec<_> =
                search.pvs.iter().take(MAX_LINES).map_while(|pv| Some((pv, legal_part(&pv.line, &board)?))).collect();
            if lines.len() <= widest {
                continue;
            }
            widest = lines.len();
            for (rank, (pv, moves)) in (1..=u8::MAX).zip(lines) {
                self.key.append_value(key);
                self.rank.append_value(rank);
                self.cp.append_option(pv.cp);
                self.mate.append_option(pv.mate);
                self.moves.append_value(moves);
                self.depth.append_value(search.depth);
                self.nodes.append_value(1000 * u64::from(search.knodes.min(entry.evals[0].knodes)));
                self.lines.append_value(widest as u8);
            }
        }
        if widest == 0 && !position.is_game_over() {
            return Err("no eval has a line that starts with a legal move".into());
        }
        Ok(widest > 0)
    }
}

/// Returns a line as far as it is legal, with castling as `e1g1`, or `None` if its first move is not.
fn legal_part(line: &str, start: &Board) -> Option<String> {
    let (mut position, mut moves) = (start.clone(), Vec::new());
    for word in line.split_ascii_whitespace() {
        let Reading::Move(m) = notation::read(word.as_bytes(), &position) else { break };
        m.write(&mut moves);
        moves.push(b' ');
        position.play(m);
    }
    moves.pop()?;
    String::from_utf8(moves).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{key_after, nullable, numbers, texts};
    use arrow_array::types::{Int32Type, UInt8Type, UInt16Type, UInt64Type};
    use serde_json::{Value, json};

    const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";

    fn search(depth: u16, knodes: u32, lines: &[&str]) -> Value {
        let pvs: Vec<_> = lines.iter().map(|line| json!({"cp": 20, "line": line})).collect();
        json!({"depth": depth, "knodes": knodes, "pvs": pvs})
    }

    fn entry(fen: &str, searches: &[Value]) -> String {
        format!("{}\n", json!({"fen": fen, "evals": searches}))
    }

    #[test]
    fn a_shallower_search_is_kept_only_for_more_lines_and_claims_no_more_nodes() {
        let searches = [search(20, 900, &["d2d4", "e2e4"]), search(40, 500, &["e2e4"]), search(30, 100, &["c2c4"])];
        let (rows, _) = read(entry(START, &searches).as_bytes(), None);
        assert_eq!(texts(&rows, "moves"), ["e2e4", "d2d4", "e2e4"]);
        assert_eq!(numbers::<UInt16Type>(&rows, "depth"), [40, 20, 20]);
        assert_eq!(numbers::<UInt64Type>(&rows, "nodes"), [500_000; 3]);
        assert_eq!(["rank", "lines"].map(|name| numbers::<UInt8Type>(&rows, name)), [[1, 1, 2], [1, 2, 2]]);
    }

    #[test]
    fn a_line_ends_before_its_first_illegal_move_and_castles_with_the_kings_move() {
        let mate = json!({"depth": 9, "knodes": 1, "pvs": [{"mate": 12, "line": "e1h1 e8e7 a1a2 e7e6"}]});
        let (rows, _) = read(entry("4k3/8/8/8/8/8/8/4K2R w K -", &[mate]).as_bytes(), None);
        assert_eq!(texts(&rows, "moves"), ["e1g1 e8e7"]);
        assert_eq!(["cp", "mate"].map(|name| nullable::<Int32Type>(&rows, name)), [[None], [Some(12)]]);
    }

    #[test]
    fn the_report_tells_kept_unwanted_and_broken_lines_apart() {
        let text = [
            entry(START, &[search(9, 1, &["e2e4"])]),
            "\r\n".into(),
            entry(START, &[search(9, 1, &["e2e5"])]),
            entry("4k3/8/8/8/8/8/8/4K2R w K -", &[search(9, 1, &["h1h8"])]),
            entry(START, &[json!({"depth": 9, "knodes": 1, "pvs": [{"line": "e2e4"}]})]),
            "{not JSON".into(),
        ];
        let (rows, report) = read(text.concat().as_bytes(), Some(&[key_after("")]));
        assert_eq!(numbers::<UInt64Type>(&rows, "key"), [key_after("")]);
        assert_eq!((report.lines, report.kept, report.passed_over, report.broken), (6, 1, 1, 3));
        assert_eq!(report.first_broken, Some((3, "no eval has a line that starts with a legal move".into())));
    }
}
