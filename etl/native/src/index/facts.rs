//! What one game adds to the counts of each position that it passes through.

use crate::Result;
use crate::columns::column;
use crate::index::cell::{Cell, CellColumns};
use crate::pgn::outcome::Outcome;
use crate::rules::Rules;
use arrow_array::{RecordBatch, StringArray};
use std::sync::LazyLock;

/// A game without both ratings has 0 for the ratings and the expected score, so that it adds to neither sum.
pub struct Facts {
    pub cell: Cell,
    /// This is 0 if White won, 1 for a draw and 2 if Black won. An unfinished game has none.
    pub result: Option<u8>,
    pub white_rating: u16,
    pub black_rating: u16,
    /// This is White's expected score, in thousandths.
    pub expected: u16,
}

/// Holds the columns of the games table that [`Facts`] are read from.
pub struct GameColumns<'a> {
    pub cells: CellColumns<'a>,
    results: &'a StringArray,
}

impl<'a> GameColumns<'a> {
    pub fn of(games: &'a RecordBatch, rules: &'a Rules) -> Result<GameColumns<'a>> {
        Ok(GameColumns { cells: CellColumns::of_games(games, rules)?, results: column(games, "result")? })
    }

    #[inline]
    pub fn facts(&self, row: usize) -> Facts {
        let outcome = Outcome::parse(self.results.value(row).as_bytes());
        let ratings = self.cells.ratings(row);
        let (white_rating, black_rating) = ratings.unwrap_or_default();
        Facts {
            cell: self.cells.cell(row),
            result: outcome.filter(|&outcome| outcome != Outcome::Unfinished).map(|outcome| outcome as u8),
            white_rating,
            black_rating,
            expected: ratings.map_or(0, |(white, black)| expected_score(white, black)),
        }
    }
}

/// Returns White's expected score by Elo's formula, in thousandths.
fn expected_score(white: u16, black: u16) -> u16 {
    /// From a lead of this many points on, the score no longer changes.
    const WIDEST: i32 = 1500;
    static SCORES: LazyLock<Vec<u16>> = LazyLock::new(|| {
        let score = |lead: i32| (1000.0 / (1.0 + 10f64.powf(f64::from(-lead) / 400.0))).round() as u16;
        (-WIDEST..=WIDEST).map(score).collect()
    });
    SCORES[((i32::from(white) - i32::from(black)).clamp(-WIDEST, WIDEST) + WIDEST) as usize]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Game, game, table};

    fn facts_of(game: Game) -> Facts {
        GameColumns::of(&table(&[game]), &Rules::example()).unwrap().facts(0)
    }

    #[test]
    fn the_expected_score_is_elos() {
        let pairs = [(1500, 1500), (1900, 1500), (1500, 1900), (1600, 1500), (9999, 1), (1, 9999)];
        assert_eq!(pairs.map(|(white, black)| expected_score(white, black)), [500, 909, 91, 640, 1000, 0]);
    }

    #[test]
    fn a_game_with_one_rating_adds_to_neither_sum() {
        let sums = |facts: Facts| (facts.white_rating, facts.black_rating, facts.expected);
        assert_eq!(sums(facts_of(game(""))), (1900, 1500, 909));
        assert_eq!(sums(facts_of(Game { ratings: [Some(1900), None], ..game("") })), (0, 0, 0));
        assert_eq!(sums(facts_of(Game { ratings: [None, Some(1500)], ..game("") })), (0, 0, 0));
    }

    #[test]
    fn results_are_numbered_in_the_order_of_their_columns() {
        let results = ["1-0", "1/2-1/2", "0-1", "*", "lost"].map(|result| facts_of(Game { result, ..game("") }).result);
        assert_eq!(results, [Some(0), Some(1), Some(2), None, None]);
    }
}
