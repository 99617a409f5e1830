//! Replays stored games to find a [`pattern`] in any of their positions.
//!
//! A [`matcher`] follows one game, and [`scan`] takes it through a file. What is found is counted and ranked by
//! [`matches`], or followed further by [`plans`].

pub mod matcher;
pub mod matches;
pub mod pattern;
pub mod plans;
pub mod scan;
