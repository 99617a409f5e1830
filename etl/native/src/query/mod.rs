//! Answers questions from rows of the tables, by the same rules that indexing counts with.

pub mod games;
pub mod rows;
pub mod stored;
