//! Turns games into rows of the positions, players and evals tables.
//!
//! Counting takes two passes over the games. [`sketch`] finds the positions that may have been reached twice, and
//! [`tally`] counts those. Both write [`spill`]s, and [`merge`] adds the tallies' spills up.
//!
//! The counting rules are stated here and nowhere else: [`replay`] says which positions of a game count, [`cell`] under
//! which speed, rating bin and month, and [`facts`] what the game adds to them.

pub mod cell;
pub mod dump_evals;
pub mod eval_file;
pub mod facts;
pub mod identity;
pub mod merge;
pub mod players;
pub mod positions;
pub mod replay;
pub mod row;
pub mod signature;
pub mod sketch;
pub mod slice;
pub mod sort;
pub mod spill;
pub mod tally;
