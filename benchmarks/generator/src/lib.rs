//! Synthetic games that follow a dataset's statistics where it has some, and go on legally beyond them.

mod book;
mod habits;
mod pgn;
mod play;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use shakmaty::{Chess, Move, Position, uci::UciMove};

/// The results, in the order that all counts of them take.
const RESULTS: [&str; 3] = ["1-0", "1/2-1/2", "0-1"];

#[pyclass(frozen)]
struct Model {
    book: book::Book,
    habits: habits::Habits,
}

fn read_game((moves, result): &(String, String)) -> Option<(Vec<Move>, usize)> {
    let mut position = Chess::new();
    let moves = moves.split(' ').map(|uci| {
        let m = uci.parse::<UciMove>().ok()?.to_move(&position).ok()?;
        position.play_unchecked(m);
        Some(m)
    });
    Some((moves.collect::<Option<_>>()?, RESULTS.iter().position(|known| known == result)?))
}

#[pymethods]
impl Model {
    #[new]
    fn new(games: Vec<(String, String)>) -> PyResult<Model> {
        let games: Vec<_> =
            games.iter().map(read_game).collect::<Option<_>>().ok_or(PyValueError::new_err("an illegal game"))?;
        Ok(Model { book: book::Book::of(&games), habits: habits::Habits::of(&games) })
    }

    #[expect(clippy::too_many_arguments)]
    fn pgn<'py>(
        &self,
        py: Python<'py>,
        seed: u64,
        first: u64,
        count: u64,
        total: u64,
        month: &str,
        short: bool,
    ) -> Bound<'py, PyBytes> {
        let dump = pgn::Dump { seed, total, month: month.replace('-', "."), short };
        let mut text = String::new();
        py.detach(|| (first..first + count).for_each(|number| dump.write_game(self, number, &mut text)));
        PyBytes::new(py, text.as_bytes())
    }
}

/// A well-spread hash of two numbers.
fn mix(a: u64, b: u64) -> u64 {
    fastrand::Rng::with_seed(
        a.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ b.wrapping_mul(0xd134_2543_de82_ef95),
    )
    .u64(..)
}

/// A draw from the standard normal distribution.
fn normal(rng: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// An index, drawn in proportion to the weights.
fn weighted(weights: impl Iterator<Item = f64> + Clone, rng: &mut fastrand::Rng) -> usize {
    let mut left = rng.f64() * weights.clone().sum::<f64>();
    weights
        .into_iter()
        .position(|weight| {
            left -= weight;
            left < 0.0
        })
        .unwrap_or(0)
}

#[pymodule]
mod tabiya_generator {
    #[pymodule_export]
    use super::Model;
}
