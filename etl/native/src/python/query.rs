//! Makes the questions about the tables' rows callable from Python.

use super::board::{MoveParts, PyBoard, PyMove, parts};
use super::parquet::File;
use super::{Batch, KernelBatch, slices};
use crate::date::month_name;
use crate::index::row::Row;
use crate::index::{merge, replay};
use crate::parquet::Read;
use crate::query::{self, rows, stored};
use crate::rules::Rules;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::collections::BTreeMap;

type KeyRanges = Vec<(u64, u64)>;
/// Holds each move's parts and sums in one tuple, which makes the least work for Python's garbage collector.
type MoveSums = Vec<(usize, usize, Option<u8>, u64, u64, u64, u64, u64, u64)>;
/// Holds a row's move, its game and its month.
type Example = (MoveParts, u64, Option<String>);
type Spelt<'a> = (String, Option<&'a str>, Option<u16>, Option<String>, u32, u32, u32, u64, u64, u64, u64);

#[pyclass(frozen, eq)]
#[derive(PartialEq)]
struct PositionRows(Vec<Row>);

fn sums<'a>(some: impl IntoIterator<Item = &'a Row>) -> MoveSums {
    let flat = |(played, [white, draws, black, rated, rating_sum, expected_sum]): (_, rows::Sums)| {
        let (from, to, promotion) = parts(played);
        (from, to, promotion, white, draws, black, rated, rating_sum, expected_sum)
    };
    rows::by_move(some).into_iter().map(flat).collect()
}

fn examples(some: Vec<Row>) -> Vec<Example> {
    some.iter().map(|row| (parts(row.played()), row.game, row.cell().month().map(month_name))).collect()
}

impl PositionRows {
    fn kept(&self, is_kept: impl Fn(&Row) -> bool) -> PositionRows {
        PositionRows(self.0.iter().copied().filter(is_kept).collect())
    }

    fn sums_by<K: Ord>(&self, key: impl Fn(&Row) -> Option<K>) -> BTreeMap<K, MoveSums> {
        let mut groups: BTreeMap<K, Vec<&Row>> = BTreeMap::new();
        for run in self.0.chunk_by(|a, b| key(a) == key(b)) {
            key(&run[0]).into_iter().for_each(|key| groups.entry(key).or_default().extend(run));
        }
        groups.into_iter().map(|(key, some)| (key, sums(some))).collect()
    }
}

#[pymethods]
impl PositionRows {
    #[staticmethod]
    fn look_up(py: Python, wanted: Vec<(Py<File>, KeyRanges)>, rules: Rules) -> PyResult<PositionRows> {
        let read = || -> Read<_> {
            let mut found = Vec::new();
            for (file, keys) in &wanted {
                let keys: Vec<_> = keys.iter().map(|&(first, last)| first..=last).collect();
                rows::look_up(&file.get().0, &keys, &rules, &mut found)?;
            }
            Ok(found)
        };
        Ok(PositionRows(py.detach(read)?))
    }

    #[staticmethod]
    fn of_games(games: Batch, rules: Rules) -> PyResult<PositionRows> {
        Ok(PositionRows(rows::of_games(&games.0, &rules)?))
    }

    #[staticmethod]
    fn of_spills(parts: Vec<PyBuffer<u8>>, first_key: u64, last_key: u64) -> PyResult<PositionRows> {
        let mut found = Vec::new();
        merge::merge(&slices(&parts), first_key, last_key, 1, 0, |row| found.push(*row))?;
        Ok(PositionRows(found))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn at(&self, key: u64) -> PositionRows {
        let from_key = &self.0[self.0.partition_point(|row| row.key < key)..];
        PositionRows(from_key[..from_key.partition_point(|row| row.key == key)].to_vec())
    }

    fn last(&self, count: usize) -> PositionRows {
        PositionRows(self.0[self.0.len().saturating_sub(count)..].to_vec())
    }

    fn passing(&self, rules: Rules) -> PositionRows {
        self.kept(|row| rows::passes(row, &rules))
    }

    fn legal_in(&self, board: PyBoard) -> PositionRows {
        let by_move = self.0.chunk_by(|a, b| a.played() == b.played());
        PositionRows(by_move.filter(|same| board.0.is_legal(same[0].played())).flatten().copied().collect())
    }

    fn of_some_games(&self, is_kept: Vec<bool>) -> PositionRows {
        self.kept(|row| is_kept.get(row.game as usize) == Some(&true))
    }

    fn sums(&self) -> MoveSums {
        sums(&self.0)
    }

    fn sums_by_key(&self) -> BTreeMap<u64, MoveSums> {
        self.sums_by(|row| Some(row.key))
    }

    fn sums_by_month(&self) -> BTreeMap<u32, MoveSums> {
        self.sums_by(|row| row.cell().month())
    }

    fn sums_by_bin(&self) -> BTreeMap<usize, MoveSums> {
        self.sums_by(|row| row.cell().bin())
    }

    fn strongest(&self, count: usize) -> Vec<Example> {
        examples(rows::strongest(&self.0, count))
    }

    fn latest(&self, count: usize) -> Vec<Example> {
        examples(rows::latest(&self.0, count))
    }

    fn with_moves(&self, moves: Vec<PyMove>) -> Vec<Example> {
        examples(self.kept(|row| moves.iter().any(|wanted| wanted.0 == row.played())).0)
    }

    fn tuples<'py>(&self, py: Python<'py>, rules: Rules) -> PyResult<Bound<'py, PyAny>> {
        let spelt = |row: &Row| -> Spelt {
            let (cell, [white, draws, black]) = (row.cell(), row.results);
            let speed = cell.speed().and_then(|at| rules.speeds.get(at)).map(|speed| &speed.0[..]);
            let rating = cell.bin().and_then(|at| rules.rating_bins.get(at).copied());
            let (uci, month) = (row.played().uci(&mut Vec::new()).into(), cell.month().map(month_name));
            let rated_games = rating.map_or(0, |_| row.games());
            (uci, speed, rating, month, white, draws, black, row.rating_sum, row.expected_sum, row.game, rated_games)
        };
        self.0.iter().map(spelt).collect::<Vec<_>>().into_pyobject(py)
    }

    fn part<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &merge::part_of(&self.0))
    }
}

#[pyclass(frozen)]
pub struct StoredGames(pub stored::Stored);

#[pymethods]
impl StoredGames {
    #[new]
    fn new(games: &File, whole: Option<&File>, max_ply: usize) -> StoredGames {
        StoredGames(stored::Stored { games: games.0.clone(), whole: whole.map(|file| file.0.clone()), max_ply })
    }

    fn read(&self, py: Python, rows: Vec<usize>, columns: Vec<String>) -> PyResult<KernelBatch> {
        Ok(KernelBatch(py.detach(|| self.0.read(&rows, &columns.iter().map(String::as_str).collect::<Vec<_>>()))?))
    }
}

#[pyfunction]
fn game_facts(games: Batch, rules: Rules) -> PyResult<Batch> {
    Ok(query::games::facts(&games.0, &rules)?.into())
}

#[pyfunction]
fn visits(games: Batch) -> PyResult<Batch> {
    Ok(replay::visits_batch(&games.0)?.into())
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<PositionRows>()?;
    module.add_class::<StoredGames>()?;
    module.add_function(wrap_pyfunction!(game_facts, module)?)?;
    module.add_function(wrap_pyfunction!(visits, module)?)
}
