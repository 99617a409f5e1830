//! What a review needs to know of each position of a game.

use super::board::PyBoard;
use crate::chess::board::{Board, Move, uci_moves};
use crate::chess::geometry::{KNIGHT, QUEEN};
use crate::pgn::notation::{self, Reading};
use pyo3::prelude::*;

#[pyclass(frozen)]
pub struct Replay {
    boards: Vec<Board>,
    moves: Vec<Move>,
}

fn san(board: &Board, m: Move) -> String {
    let mut text = Vec::new();
    board.clone().write_san(m, &mut text);
    String::from_utf8_lossy(&text).into()
}

#[pymethods]
impl Replay {
    #[new]
    fn new(start: PyBoard, line: &str) -> Replay {
        let mut board = start.0;
        let moves: Vec<Move> = uci_moves(line.as_bytes()).flatten().collect();
        let mut boards = vec![board.clone()];
        for &m in &moves {
            board.play(m);
            boards.push(board.clone());
        }
        Replay { boards, moves }
    }

    fn positions(&self) -> Vec<(u64, bool, usize, bool, u8)> {
        let describe = |board: &Board| {
            let roles = || (0..64).map(|square| board.role_at(square));
            let pieces = roles().filter(|role| (KNIGHT..=QUEEN).contains(role)).count();
            (board.key(), board.white_moves(), pieces, roles().any(|role| role == QUEEN), board.choices())
        };
        self.boards.iter().map(describe).collect()
    }

    fn sans(&self) -> Vec<String> {
        self.boards.iter().zip(&self.moves).map(|(board, &m)| san(board, m)).collect()
    }

    fn captures(&self) -> Vec<bool> {
        self.boards.iter().zip(&self.moves).map(|(board, &m)| board.captures(m)).collect()
    }

    fn read(&self, at: usize, word: &str) -> Option<(String, String)> {
        let board = self.boards.get(at)?;
        let Reading::Move(m) = notation::read(word.as_bytes(), board) else { return None };
        Some((m.uci(&mut Vec::new()).to_owned(), san(board, m)))
    }
}
