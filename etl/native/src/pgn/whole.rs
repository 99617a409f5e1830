//! The table of whole games as Arrow columns.

use crate::chess::board::{Board, Move, uci_moves};
use crate::chess::packed::Men;
use crate::columns::{batch, column, get};
use crate::pgn::comment::{Clock, Score};
use crate::pgn::game::Game;
use crate::pgn::header::stored_board;
use crate::pgn::tags::Tags;
use crate::pgn::text::known;
use crate::pgn::time_control::get_clock_scale;
use crate::rules::Rules;
use crate::{Refusal, Result};
use arrow_array::builder::*;
use arrow_array::{RecordBatch, StringArray};

/// No game under the rules of chess is as long.
pub const MAX_PLIES: usize = 20_000;
/// Says that a game was stored only as far as its dataset counts, and may have gone on.
pub const CUT_AT_MAX_PLY: &str = "max_ply";

/// One game's moves, as they are played.
#[derive(Default)]
pub struct Line {
    men: Men,
    packed: Vec<u8>,
    pub plies: usize,
    /// These hold what was written after each ply, up to the last that had any.
    clocks: Vec<Option<Clock>>,
    scores: Vec<Option<Score>>,
}

impl Line {
    /// Starts a game from a board, or else from the usual position.
    pub fn start(&mut self, board: Option<&Board>) {
        self.men = board.map_or_else(Men::default, Men::of);
        self.plies = 0;
        self.packed.clear();
        self.clocks.clear();
        self.scores.clear();
    }

    #[inline(always)]
    pub fn play(&mut self, m: Move) {
        self.men.pack(m, &mut self.packed);
        self.plies += 1;
    }

    /// Converts the clocks to seconds, or drops them if `game` does not determine their unit.
    pub fn resolve_clocks(&mut self, game: &Game, rules: &Rules) {
        match get_clock_scale(self.clocks.iter().flatten().copied(), game, rules) {
            Some(scale) => self.clocks.iter_mut().flatten().for_each(|clock| clock.seconds *= scale),
            None => self.clocks.clear(),
        }
    }

    /// Keeps the first clock and the first eval after the last move.
    pub fn annotate(&mut self, comment: &[u8]) {
        fn keep<T: Clone>(values: &mut Vec<Option<T>>, plies: usize, value: Option<T>) {
            if value.is_some() && values.len() < plies {
                values.resize(plies - 1, None);
                values.push(value);
            }
        }
        keep(&mut self.clocks, self.plies, Clock::from_comment(comment));
        keep(&mut self.scores, self.plies, Score::of_comment(comment));
    }
}

#[derive(Default)]
pub struct WholeBuilder {
    plies: UInt16Builder,
    cut: StringBuilder,
    material: UInt16Builder,
    packed_moves: BinaryBuilder,
    tags: [StringBuilder; 5],
    clocks: ListBuilder<Float64Builder>,
    cp: ListBuilder<Int32Builder>,
    mate: ListBuilder<Int32Builder>,
}

impl WholeBuilder {
    /// Adds a game. `cut` says why its line stops before the game did.
    pub fn push(&mut self, line: &Line, cut: Option<&str>, tags: &Tags) {
        fn each_ply<T: Copy>(values: &[Option<T>], plies: usize) -> Option<impl Iterator<Item = Option<T>>> {
            (!values.is_empty()).then(|| (0..plies).map(|ply| values.get(ply).copied().flatten()))
        }
        self.plies.append_value(line.plies as u16);
        self.cut.append_option(cut);
        self.material.append_value(line.men.material());
        self.packed_moves.append_value(&line.packed);
        let values = [tags.event, tags.round, tags.eco, tags.white_title, tags.black_title];
        self.tags.iter_mut().zip(values).for_each(|(column, value)| column.append_option(known(value)));
        let scores = || each_ply(&line.scores, line.plies);
        let cp = |score: Option<Score>| score.filter(|score| score.mate().is_none()).map(|score| score.0);
        let clocks = each_ply(&line.clocks, line.plies);
        self.clocks.append_option(clocks.map(|clocks| clocks.map(|clock| Some(clock?.seconds))));
        self.cp.append_option(scores().map(|scores| scores.map(cp)));
        self.mate.append_option(scores().map(|scores| scores.map(|score| score.and_then(Score::mate))));
    }

    /// The rows pushed since the last call.
    pub fn take(&mut self) -> RecordBatch {
        let next = BinaryBuilder::with_capacity(self.plies.len(), self.packed_moves.values_slice().len() * 9 / 8);
        let [event, round, eco, white_title, black_title] = &mut self.tags;
        let columns: [(&str, &mut dyn ArrayBuilder); 12] = [
            ("plies", &mut self.plies),
            ("cut", &mut self.cut),
            ("material", &mut self.material),
            ("packed_moves", &mut self.packed_moves),
            ("event", event),
            ("round", round),
            ("eco", eco),
            ("white_title", white_title),
            ("black_title", black_title),
            ("clocks", &mut self.clocks),
            ("cp", &mut self.cp),
            ("mate", &mut self.mate),
        ];
        let taken = batch(columns.map(|(name, builder)| (name, builder.finish())));
        self.packed_moves = next;
        taken
    }
}

/// Returns the rows of this table for games of which only their rows of the games table are known.
pub fn of_openings(games: &RecordBatch, max_ply: usize) -> Result<RecordBatch> {
    let (fens, moves): (&StringArray, &StringArray) = (column(games, "fen")?, column(games, "moves")?);
    let (mut table, mut line, tags) = (WholeBuilder::default(), Line::default(), Tags::default());
    for row in 0..games.num_rows() {
        let mut board = stored_board(get(fens, row))?;
        line.start(get(fens, row).map(|_| &board));
        for m in uci_moves(moves.value(row).as_bytes()).take(MAX_PLIES) {
            let m = m.ok_or_else(|| Refusal("a stored game cannot be replayed".into()))?;
            line.play(m);
            board.play(m);
        }
        table.push(&line, (line.plies >= max_ply && !board.is_mate()).then_some(CUT_AT_MAX_PLY), &tags);
    }
    Ok(table.take())
}

/// Returns each game's first `plies` in UCI, from its `fen` and its `packed_moves`.
pub fn spelt(fens: &StringArray, packed: &arrow_array::BinaryArray, plies: usize) -> Result<StringArray> {
    let (mut lines, mut text) = (StringBuilder::new(), Vec::new());
    for (fen, bytes) in fens.iter().zip(packed) {
        text.clear();
        for m in stored_men(fen)?.moves(bytes.unwrap_or_default()).take(plies) {
            m.write(&mut text);
            text.push(b' ');
        }
        lines.append_value(str::from_utf8(text.trim_ascii_end()).expect("UCI is ASCII"));
    }
    Ok(lines.finish())
}

#[inline]
pub fn stored_men(fen: Option<&str>) -> Result<Men> {
    fen.map_or_else(|| Ok(Men::default()), |_| Ok(Men::of(&stored_board(fen)?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{game, numbers, table, texts};
    use arrow_array::types::UInt16Type;

    #[test]
    fn an_opening_may_have_gone_on_unless_it_is_short_or_ends_in_mate() {
        let lines = ["e2e4 e7e5", "e2e4 d7d5 e4d5 d8d5", "f2f3 e7e5 g2g4 d8h4"];
        let games = table(&lines.map(game));
        let whole = of_openings(&games, 4).unwrap();
        assert_eq!(texts(&whole, "cut"), ["-", "max_ply", "-"]);
        assert_eq!(numbers::<UInt16Type>(&whole, "material"), [0x8787, 0x7777, 0x8787]);
        let spelt = spelt(column(&games, "fen").unwrap(), column(&whole, "packed_moves").unwrap(), 4).unwrap();
        assert_eq!(spelt.iter().flatten().collect::<Vec<_>>(), lines);
    }
}
