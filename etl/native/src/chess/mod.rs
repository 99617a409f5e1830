//! The rules of chess, as far as reading and replaying games needs them.

pub mod board;
pub mod geometry;
pub mod packed;
mod san;
