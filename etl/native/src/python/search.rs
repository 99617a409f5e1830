//! Searching games, from Python. The work runs without the interpreter's lock, so that threads share it.

use super::board::PyBoard;
use super::query::StoredGames;
use crate::chess::geometry::{ROLE, WHITE};
use crate::pgn::whole::MAX_PLIES;
use crate::rules::Rules;
use crate::search::matcher::Matcher;
use crate::search::matches::{Listing, Matches, matches};
use crate::search::pattern::{self, Material, Placement};
use crate::search::{plans, scan};
use pyo3::prelude::*;
use std::sync::Mutex;

#[derive(FromPyObject)]
struct Pattern {
    position: Option<PyBoard>,
    piece_codes: Option<Placement>,
    pawn_codes: Option<Placement>,
    material_counts: Option<Material>,
}

impl From<Pattern> for pattern::Pattern {
    fn from(given: Pattern) -> pattern::Pattern {
        let Pattern { position, piece_codes: pieces, pawn_codes: pawns, material_counts: material } = given;
        pattern::Pattern { position: position.map(|board| board.0), pieces, pawns, material }
    }
}

/// Some rows of a file: those from one to another, or those listed.
#[derive(FromPyObject)]
enum Rows {
    Range { start: usize, stop: usize },
    Listed(Vec<usize>),
}

impl Rows {
    fn listed(self) -> Vec<usize> {
        match self {
            Rows::Range { start, stop } => (start..stop).collect(),
            Rows::Listed(rows) => rows,
        }
    }
}

#[pyclass(frozen)]
struct Search(scan::Search);

#[pymethods]
impl Search {
    #[new]
    fn new(
        rules: Rules,
        result: Option<String>,
        eco: Option<(String, String)>,
        passes: Vec<Vec<(usize, Pattern)>>,
        last_ply: Option<usize>,
    ) -> Search {
        let matcher = |patterns: Vec<(usize, Pattern)>| {
            let patterns = patterns.into_iter().map(|(number, pattern)| (number, pattern.into())).collect();
            Matcher::new(patterns, last_ply.unwrap_or(MAX_PLIES).min(MAX_PLIES))
        };
        Search(scan::Search { rules, result, eco, matchers: passes.into_iter().map(matcher).collect() })
    }

    fn matches(&self, py: Python, games: &StoredGames, rows: Rows, listing: Listing) -> PyResult<Matches> {
        Ok(py.detach(|| matches(&self.0, &games.0, &rows.listed(), &listing))?)
    }
}

#[derive(IntoPyObject)]
struct Route {
    pattern: u32,
    is_white: bool,
    role: u8,
    squares: Vec<usize>,
    tally: plans::Tally,
}

#[pyclass(frozen)]
struct Routes {
    plies: usize,
    found: Mutex<plans::Plans>,
}

#[pymethods]
impl Routes {
    #[new]
    fn new(plies: usize) -> Routes {
        Routes { plies, found: Mutex::default() }
    }

    fn add(&self, py: Python, search: &Search, games: &StoredGames, rows: Rows, first_row: usize) -> PyResult<()> {
        py.detach(|| {
            let found = plans::Plans::of(&search.0, &games.0, &rows.listed(), first_row, self.plies)?;
            self.found.lock().expect("no thread panics").add(&found);
            Ok(())
        })
    }

    fn common(&self, least_share: f64) -> Vec<Route> {
        let found = &self.found.lock().expect("no thread panics").0;
        let games = |tally: &plans::Tally| tally.results.iter().sum::<u64>() as f64;
        let mut common: Vec<_> = found
            .iter()
            .filter(|((pattern, _), tally)| games(tally) >= least_share * games(&found[&(*pattern, plans::Route::ANY)]))
            .collect();
        common.sort_unstable_by_key(|(key, _)| **key);
        let spelt = |(&(pattern, route), tally): (&(u32, plans::Route), &plans::Tally)| Route {
            pattern,
            is_white: route.piece() & WHITE != 0,
            role: route.piece() & ROLE,
            squares: route.squares(),
            tally: tally.clone(),
        };
        common.into_iter().map(spelt).collect()
    }
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Search>()?;
    module.add_class::<Routes>()
}
