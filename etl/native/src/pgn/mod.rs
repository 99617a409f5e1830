//! The one grammar of PGN.
//!
//! [`records`] cuts text between games, and [`reader`] finds the games in each record. A [`game`] is its [`tags`] and
//! one [`walk`] over the [`tokens`] of its moves. Two sinks take what the walk finds: [`parser`] keeps main lines for
//! indexing, and [`tree`] keeps variations and annotations too. [`writing`] turns stored games back into PGN.

pub mod comment;
pub mod flaw;
pub mod game;
pub mod games;
pub mod header;
mod joins;
pub mod notation;
pub mod other_tags;
pub mod outcome;
pub mod parser;
pub mod reader;
pub mod records;
pub mod selection;
pub mod site;
pub mod tags;
pub mod text;
pub mod time_control;
pub mod tokens;
pub mod tree;
pub mod walk;
pub mod whole;
pub mod writing;

/// Rules that count eight plies, and distrust the evals of July 2020.
#[cfg(test)]
fn test_rules() -> crate::rules::Rules {
    crate::rules::Rules { max_ply: 8, unreliable_evals: vec![12 * 2020 + 6], ..crate::rules::Rules::example() }
}

/// Every game in some text, read in full under those rules.
#[cfg(test)]
fn test_trees(text: &str) -> Vec<tree::Tree> {
    let mut reader = reader::Reader::with_sink(tree::Trees::default(), test_rules(), false);
    reader.feed(text.as_bytes()).unwrap();
    reader.finish(records::Next::EndOfFile).unwrap();
    std::mem::take(&mut reader.trees)
}
