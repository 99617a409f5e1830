//! The bins, filter and limits that Python passes in, and the tests of a game against them.

use crate::date::Month;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct Rules {
    pub max_ply: usize,
    /// Holds each speed's name and lower edge in seconds. The slowest comes last.
    pub speeds: Vec<(String, f64)>,
    /// Holds each rating bin's lower edge, in ascending order.
    pub rating_bins: Vec<u16>,
    /// Holds indexes into `speeds`. Here and in the next three fields, `None` keeps every game.
    pub keep_speeds: Option<Vec<usize>>,
    /// Holds lower edges from `rating_bins`.
    pub keep_ratings: Option<Vec<u16>>,
    pub since: Option<Month>,
    pub until: Option<Month>,
    /// The `[%eval]` comments of Lichess's games of these months stay out of the evals table.
    pub unreliable_evals: Vec<Month>,
    /// The seconds in one unit of a time control like `90+30`, where nothing in the game tells.
    pub clock_unit: Option<f64>,
    /// Whether each move's clock and eval, and all tags, are kept.
    pub annotations: bool,
    pub max_game_bytes: usize,
    pub max_tag_bytes: usize,
    pub max_comment_bytes: usize,
    pub max_nesting: usize,
}

impl Rules {
    /// Returns rules for tests and fuzzing, with few bins, small limits and no filter. The real ones are Python's.
    #[cfg(any(test, fuzzing))]
    pub fn example() -> Rules {
        Rules {
            max_ply: 50,
            speeds: vec![("bullet".into(), 30.0), ("blitz".into(), 180.0), ("rapid".into(), 480.0)],
            rating_bins: vec![0, 1600, 2000],
            keep_speeds: None,
            keep_ratings: None,
            since: None,
            until: None,
            unreliable_evals: vec![],
            clock_unit: None,
            annotations: false,
            max_game_bytes: 1 << 20,
            max_tag_bytes: 100,
            max_comment_bytes: 100,
            max_nesting: 3,
        }
    }

    /// Returns the index of the speed of a game that gives each player this many seconds for 40 moves.
    pub fn speed(&self, seconds: f64) -> Option<usize> {
        self.speeds.iter().rposition(|(_, edge)| seconds >= *edge)
    }

    pub fn speed_named(&self, name: &str) -> Option<usize> {
        self.speeds.iter().position(|speed| speed.0 == name)
    }

    /// Returns the index of the bin that holds the floored mean of both ratings.
    pub fn rating_bin(&self, white: u16, black: u16) -> Option<usize> {
        self.rating_bins.iter().rposition(|&edge| white.midpoint(black) >= edge)
    }

    /// Says whether the filter has no condition.
    #[inline]
    pub fn keeps_all(&self) -> bool {
        self.keep_speeds.is_none() && self.keep_ratings.is_none() && self.since.is_none() && self.until.is_none()
    }

    /// Says whether the filter keeps a game. An unknown speed, bin or month fails any condition on it.
    pub fn keeps(&self, speed: Option<usize>, bin: Option<usize>, month: Option<Month>) -> bool {
        self.keep_speeds.as_ref().is_none_or(|kept| speed.is_some_and(|speed| kept.contains(&speed)))
            && self.keep_ratings.as_ref().is_none_or(|kept| bin.is_some_and(|at| kept.contains(&self.rating_bins[at])))
            && self.since.is_none_or(|since| month.is_some_and(|month| month >= since))
            && self.until.is_none_or(|until| month.is_some_and(|month| month <= until))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speed_starts_at_its_lower_edge() {
        let speeds = [29.9, 30.0, 179.9, 180.0, 480.0, f64::INFINITY].map(|seconds| Rules::example().speed(seconds));
        assert_eq!(speeds, [None, Some(0), Some(0), Some(1), Some(2), Some(2)]);
    }

    #[test]
    fn a_rating_bin_goes_by_the_floored_mean() {
        let pairs = [(1, 1), (1599, 1600), (1600, 1599), (1599, 1601), (2000, 2000), (u16::MAX, u16::MAX)];
        assert_eq!(pairs.map(|(white, black)| Rules::example().rating_bin(white, black).unwrap()), [0, 0, 0, 1, 2, 2]);
    }

    #[test]
    fn a_range_of_months_includes_both_ends() {
        let rules = Rules { since: Some(11), until: Some(12), ..Rules::example() };
        assert_eq!([10, 11, 12, 13].map(|month| rules.keeps(None, None, Some(month))), [false, true, true, false]);
    }

    #[test]
    fn each_condition_fails_a_game_with_another_value_or_none() {
        assert!(Rules::example().keeps_all() && Rules::example().keeps(None, None, None));
        for (rules, failing_month) in [
            (Rules { keep_speeds: Some(vec![1]), ..Rules::example() }, 5),
            (Rules { keep_ratings: Some(vec![1600]), ..Rules::example() }, 5),
            (Rules { since: Some(5), ..Rules::example() }, 4),
            (Rules { until: Some(5), ..Rules::example() }, 6),
        ] {
            assert!(!rules.keeps_all());
            assert!(rules.keeps(Some(1), Some(1), Some(5)));
            assert!(!rules.keeps(Some(2), Some(2), Some(failing_month)));
            assert!(!rules.keeps(None, None, None));
        }
    }
}
