//! python-chess's boards and moves in the kernel.

use crate::chess::board::{Board, Move};
use pyo3::{intern, prelude::*};

/// Holds the squares that a move leaves and reaches, and the role that it promotes to, as `chess.Move` takes them.
pub type MoveParts = (usize, usize, Option<u8>);

pub fn parts(m: Move) -> MoveParts {
    let (from, to, promotion) = m.parts();
    (from, to, (promotion != 0).then_some(promotion))
}

pub struct PyBoard(pub Board);

impl<'a, 'py> FromPyObject<'a, 'py> for PyBoard {
    type Error = PyErr;

    fn extract(board: Borrowed<'a, 'py, PyAny>) -> PyResult<PyBoard> {
        let py = board.py();
        let squares = |name| board.getattr(name)?.extract::<u64>();
        let roles = [
            squares(intern!(py, "pawns"))?,
            squares(intern!(py, "knights"))?,
            squares(intern!(py, "bishops"))?,
            squares(intern!(py, "rooks"))?,
            squares(intern!(py, "queens"))?,
            squares(intern!(py, "kings"))?,
        ];
        Ok(PyBoard(Board::set_up(
            roles,
            board.getattr(intern!(py, "occupied_co"))?.get_item(1)?.extract()?,
            board.getattr(intern!(py, "turn"))?.is_truthy()?,
            board.call_method0(intern!(py, "clean_castling_rights"))?.extract()?,
            board.getattr(intern!(py, "ep_square"))?.extract()?,
        )))
    }
}

pub struct PyMove(pub Move);

impl<'a, 'py> FromPyObject<'a, 'py> for PyMove {
    type Error = PyErr;

    fn extract(m: Borrowed<'a, 'py, PyAny>) -> PyResult<PyMove> {
        let py = m.py();
        let square = |name| Ok::<_, PyErr>(m.getattr(name)?.extract::<usize>()? & 63);
        let promotion = m.getattr(intern!(py, "promotion"))?.extract::<Option<u8>>()?.unwrap_or(0) & 7;
        Ok(PyMove(Move::new(square(intern!(py, "from_square"))?, square(intern!(py, "to_square"))?, promotion)))
    }
}

#[pyfunction]
fn position_key(board: PyBoard) -> u64 {
    board.0.key()
}

#[pyfunction]
fn keys_after(board: PyBoard, moves: Vec<PyMove>) -> Vec<u64> {
    let key_after = |m: &PyMove| {
        let mut after = board.0.clone();
        after.play(m.0);
        after.key()
    };
    moves.iter().map(key_after).collect()
}

#[pyfunction]
fn keys_along(mut board: PyBoard, moves: Vec<PyMove>) -> Vec<u64> {
    let key_before = |m: &PyMove| {
        let key = board.0.key();
        board.0.play(m.0);
        key
    };
    moves.iter().map(key_before).collect()
}

#[pyfunction]
fn spell_moves(board: PyBoard, moves: Vec<PyMove>) -> Vec<(String, String)> {
    let spell = |&PyMove(m): &PyMove| {
        let ((from, to, _), mut san) = (m.parts(), Vec::new());
        let onto_rook = Move::new(from, if to > from { from | 7 } else { from & 56 }, 0);
        board.0.clone().write_san(m, &mut san);
        let uci = if board.0.castles(m) { onto_rook } else { m }.uci(&mut Vec::new()).to_owned();
        (String::from_utf8_lossy(&san).into(), uci)
    };
    moves.iter().map(spell).collect()
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(position_key, module)?)?;
    module.add_function(wrap_pyfunction!(keys_after, module)?)?;
    module.add_function(wrap_pyfunction!(keys_along, module)?)?;
    module.add_function(wrap_pyfunction!(spell_moves, module)?)
}
