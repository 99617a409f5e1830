//! Reading PGN, from Python.

use super::index::Sketcher;
use super::{Batch, KernelBatch, bytes, lend};
use crate::chess::board::{Board, Move};
use crate::columns::{batch, column};
use crate::index::{dump_evals, players};
use crate::pgn::game::Game;
use crate::pgn::header::{self, Header, Start};
use crate::pgn::parser::{self, Report};
use crate::pgn::reader::{Reader, Sink};
use crate::pgn::records::{self, Next};
use crate::pgn::selection::{Account, SelectedGame, Selector};
use crate::pgn::tags::Tags;
use crate::pgn::tree::{MAX_NODES, Tree, Trees};
use crate::pgn::walk::Visitor;
use crate::pgn::{site, text, tokens, whole, writing};
use crate::rules::Rules;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyMemoryView;
use std::sync::Arc;

#[pyclass]
struct Parser(parser::Parser);

#[pymethods]
impl Parser {
    #[new]
    fn new(rules: Rules, limit: Option<u64>, at_seam: bool) -> Parser {
        Parser(parser::Parser::new(rules, limit.unwrap_or(u64::MAX), at_seam))
    }

    fn feed(&mut self, block: PyBuffer<u8>) -> PyResult<()> {
        Ok(self.0.feed(bytes(&block))?)
    }

    fn finish(&mut self, truncated: bool) -> PyResult<()> {
        Ok(self.0.finish(end_of_input(truncated))?)
    }

    fn is_full(&self) -> bool {
        self.0.is_full()
    }

    fn waiting(&self) -> usize {
        self.0.games.rows()
    }

    #[pyo3(signature = (sketcher=None))]
    fn take_games(&mut self, sketcher: Option<&mut Sketcher>) -> KernelBatch {
        if let Some(sketcher) = sketcher {
            sketcher.0.keys.extend_from_slice(&self.0.keys);
        }
        self.0.keys.clear();
        KernelBatch(self.0.take_games())
    }

    fn bytes(&self) -> usize {
        40 * self.0.evals.len()
    }

    fn take<'py>(&mut self, py: Python<'py>, bits: u32) -> PyResult<Bound<'py, PyMemoryView>> {
        lend(py, dump_evals::spill(&std::mem::take(&mut self.0.evals), bits))
    }

    fn report(&self) -> Report {
        self.0.report.clone()
    }
}

#[pyclass]
struct TreeParser(Reader<Trees>);

#[pymethods]
impl TreeParser {
    #[new]
    fn new(rules: Rules) -> TreeParser {
        TreeParser(Reader::with_sink(Trees::default(), rules, false))
    }

    fn feed(&mut self, block: PyBuffer<u8>) -> PyResult<()> {
        Ok(self.0.feed(bytes(&block))?)
    }

    fn finish(&mut self, truncated: bool) -> PyResult<()> {
        Ok(self.0.finish(end_of_input(truncated))?)
    }

    fn feed_game(&mut self, text: &[u8]) -> PyResult<()> {
        Ok(self.0.feed_record(text)?)
    }

    fn take_games(&mut self) -> (Vec<Tree>, Batch) {
        (std::mem::take(&mut self.0.trees), self.0.games.take().into())
    }
}

#[pyclass]
struct GameSelector(Reader<Selector>);

#[pymethods]
impl GameSelector {
    #[new]
    fn new(rules: Rules, keys: Option<Vec<u32>>) -> GameSelector {
        let is_player = move |name: Option<&str>| {
            let (Some(keys), Some(name)) = (&keys, name) else { return keys.is_none() };
            let mut name_keys = Vec::new();
            players::name_keys(name, &mut name_keys);
            keys.contains(&name_keys[0])
        };
        GameSelector(Reader::with_sink(Selector::new(is_player), rules, false))
    }

    fn feed(&mut self, block: PyBuffer<u8>) -> PyResult<()> {
        Ok(self.0.feed(bytes(&block))?)
    }

    fn finish(&mut self, truncated: bool) -> PyResult<()> {
        Ok(self.0.finish(end_of_input(truncated))?)
    }

    fn take_games(&mut self) -> Vec<SelectedGame> {
        std::mem::take(&mut self.0.games)
    }

    fn get_counts(&self) -> (usize, usize, Vec<(Account, usize)>) {
        (self.0.game_count, self.0.filtered_count, self.0.list_accounts())
    }
}

fn end_of_input(truncated: bool) -> Next {
    if truncated { Next::Truncation } else { Next::EndOfFile }
}

#[pyfunction]
fn first_seam(text: PyBuffer<u8>) -> Option<usize> {
    records::first_seam(bytes(&text))
}

#[derive(Default, IntoPyObject)]
struct Played {
    fen: String,
    moves: String,
    key: u64,
    flaw: Option<(&'static str, String)>,
    rest: String,
}

impl Visitor for Played {
    const READS_ALL: bool = false;

    fn start(&mut self, board: &Board) {
        self.key = board.key();
    }

    fn play(&mut self, _word: &[u8], m: Move, _key_before: u64, key_after: u64) {
        if !self.moves.is_empty() {
            self.moves.push(' ');
        }
        self.moves.push_str(m.uci(&mut Vec::new()));
        self.key = key_after;
    }
}

#[pyfunction]
fn read_line(fen: Option<&str>, text: &str, rules: Rules) -> Played {
    let (mut tags, movetext) = Tags::read(text.as_bytes(), |_, _| {});
    tags.fen = fen.map(str::as_bytes).or(tags.fen);
    let (header, start) = (Header::of(&tags, movetext, &rules), Start::of(&tags));
    let mut played = Played::default();
    if let Start::Standard(start) = &start {
        played.fen = header::fen_of(start);
    }
    let game = Game::read((&tags, &header, &start), movetext, true, &rules, &mut played);
    played.flaw = game.flaw().map(|flaw| (flaw.kind.name(), text::decode(flaw.text).into()));
    played.rest = text::one_line(game.walk.rest);
    played
}

#[pyfunction]
fn game_id(address: &str) -> Option<String> {
    site::identify(&Tags { site: Some(address.as_bytes()), ..Tags::default() }).1.map(String::from)
}

#[pyfunction]
fn is_standard(variant: &str) -> bool {
    header::variant_named(variant.as_bytes()).is_none()
}

#[pyfunction]
fn tidy_movetext(movetext: PyBuffer<u8>) -> String {
    tokens::tidy(bytes(&movetext))
}

#[pyfunction]
fn decode_lines(data: PyBuffer<u8>) -> String {
    bytes(&data).split_inclusive(|c| matches!(c, b'\n' | b'\r')).map(text::to_utf8).collect()
}

#[pyfunction]
fn whole_of_openings(games: Batch, max_ply: usize) -> PyResult<Batch> {
    Ok(whole::of_openings(&games.0, max_ply)?.into())
}

#[pyfunction]
fn whole_moves(games: Batch) -> PyResult<Batch> {
    let moves = whole::spelt(column(&games.0, "fen")?, column(&games.0, "packed_moves")?, usize::MAX)?;
    Ok(batch([("moves", Arc::new(moves))]).into())
}

#[pyfunction]
fn write_pgn(py: Python, games: Batch, rules: Rules) -> PyResult<Batch> {
    Ok(batch([("pgn", Arc::new(py.detach(|| writing::games(&games.0, &rules))?))]).into())
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(whole_of_openings, module)?)?;
    module.add_function(wrap_pyfunction!(whole_moves, module)?)?;
    module.add_function(wrap_pyfunction!(write_pgn, module)?)?;
    module.add_class::<Parser>()?;
    module.add_class::<TreeParser>()?;
    module.add_class::<GameSelector>()?;
    module.add("MAX_TREE_NODES", MAX_NODES)?;
    module.add_function(wrap_pyfunction!(first_seam, module)?)?;
    module.add_function(wrap_pyfunction!(read_line, module)?)?;
    module.add_function(wrap_pyfunction!(game_id, module)?)?;
    module.add_function(wrap_pyfunction!(is_standard, module)?)?;
    module.add_function(wrap_pyfunction!(tidy_movetext, module)?)?;
    module.add_function(wrap_pyfunction!(decode_lines, module)?)
}
