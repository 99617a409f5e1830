//! The loops that Tabiya runs for every game, ply or row.
//!
//! They take buffers and Arrow batches, and return the same. Python names all files, writes them, and sets the limits.
//!
//! Each folder uses only those before it: [`chess`], [`parquet`], [`pgn`], [`index`], [`query`], [`search`].
//! All may use the files beside them.

pub mod chess;
pub mod columns;
pub mod date;
#[cfg(test)]
mod fixtures;
pub mod index;
pub mod parquet;
pub mod pgn;
#[cfg(feature = "python")]
mod python;
pub mod query;
pub mod rules;
pub mod search;

/// Says why the kernel refuses some input, in words that a user may be shown.
#[derive(Debug)]
pub struct Refusal(pub String);

pub type Result<T> = std::result::Result<T, Refusal>;
