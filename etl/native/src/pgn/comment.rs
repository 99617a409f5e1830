//! The commands in a move's comment, such as `[%eval 0.35]` and `[%clk 0:05:00]`.

use crate::date::number;
use crate::pgn::text::{skip_space, to_ascii};
use memchr::{memchr, memchr_iter};

const MATE: i32 = 1_000_000;
const MAX_MATE_MOVES: u32 = 9999;
const MAX_PAWNS: u32 = 999;
/// Programs that write centipawns use numbers from about here on as codes, not as evals.
const FIRST_CODE: u32 = 29_000;

/// A score from White's side: centipawns, or `±(MATE − moves)`, so that better is always greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(pub i32);

impl Score {
    /// The score of the first `[%eval]` in a comment.
    #[inline]
    pub fn of_comment(comment: &[u8]) -> Option<Score> {
        if comment.len() <= 18 && comment.starts_with(b"[%clk ") {
            return None; // Most comments are a clock, with no room for more.
        }
        let value = command(comment, b"eval")?;
        if value.is_ascii() { Score::parse(value) } else { Score::parse(&to_ascii(value)) }
    }

    /// Reads pawns (`-0.35`) or a mate (`#-4`, `-#4`, `-M4`), with any depth after a comma or a slash.
    /// A whole number with a depth is in centipawns, as ChessBase writes it.
    fn parse(text: &[u8]) -> Option<Score> {
        let (value, depth) = split(text, |c| matches!(c, b',' | b'/'));
        if depth.is_some_and(|depth| number(depth.trim_ascii()).is_none()) {
            return None;
        }
        let (sign, value) = signed(value.trim_ascii());
        if let [b'#' | b'M' | b'm', moves @ ..] = value {
            let (inner_sign, moves) = signed(moves);
            let moves = number(moves).filter(|moves| (1..=MAX_MATE_MOVES).contains(moves))?;
            return Some(Score(sign.min(inner_sign) * (MATE - moves as i32)));
        }
        let centipawns = match number(value) {
            Some(whole) if depth.is_some() => Some(whole).filter(|&whole| whole < FIRST_CODE),
            _ => centipawns_of(value),
        };
        Some(Score(sign * centipawns? as i32))
    }

    pub fn mate(self) -> Option<i32> {
        (self.0.unsigned_abs() > MATE as u32 / 2).then(|| MATE * self.0.signum() - self.0)
    }
}

/// The value of a `[%clk]` command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// The time left. Two fields are read as minutes and seconds.
    pub seconds: f64,
    /// Whether it has two whole fields, like `1:30`, which may also be hours and minutes.
    pub is_ambiguous: bool,
}

impl Clock {
    /// Parses the first `[%clk]` in a comment, which may leave out a field and may have a fraction.
    pub fn from_comment(comment: &[u8]) -> Option<Clock> {
        let mut fields = command(comment, b"clk")?.trim_ascii().rsplitn(3, |&c| c == b':');
        let (last_field, minutes, hours_field) = (fields.next()?, number(fields.next()?)?, fields.next());
        let seconds: f64 = str::from_utf8(last_field).ok()?.parse().ok()?;
        let hours = hours_field.map_or(Some(0), number)?;
        (0.0..100.0).contains(&seconds).then(|| Clock {
            seconds: 3600.0 * f64::from(hours) + 60.0 * f64::from(minutes) + seconds,
            is_ambiguous: hours_field.is_none() && !last_field.contains(&b'.'),
        })
    }
}

/// The argument of the first `[%name …]` in a comment.
#[inline(always)]
fn command<'a>(comment: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let argument_at = |bracket: usize| {
        let after_name = comment[bracket + 1..].strip_prefix(b"%")?.strip_prefix(name)?;
        Some(skip_space(after_name)).filter(|rest| rest.len() < after_name.len())
    };
    let rest = memchr_iter(b'[', comment).find_map(argument_at)?;
    Some(&rest[..memchr(b']', rest)?])
}

/// Pawns in decimal notation, rounded to centipawns.
fn centipawns_of(text: &[u8]) -> Option<u32> {
    let (whole, fraction) = split(text, |c| c == b'.');
    let fraction = fraction.unwrap_or_default();
    let pawns = if whole.is_empty() && !fraction.is_empty() { 0 } else { number(whole)? };
    if pawns > MAX_PAWNS || !fraction.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digit = |place: usize| fraction.get(place).map_or(0, |c| u32::from(c - b'0'));
    Some(100 * pawns + 10 * digit(0) + digit(1) + u32::from(digit(2) >= 5))
}

fn signed(text: &[u8]) -> (i32, &[u8]) {
    match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    }
}

/// The text before the first separator, and the text after it if there is one.
#[inline(always)]
fn split(text: &[u8], is_separator: impl Fn(u8) -> bool) -> (&[u8], Option<&[u8]>) {
    match text.iter().position(|&c| is_separator(c)) {
        Some(at) => (&text[..at], Some(&text[at + 1..])),
        None => (text, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn eval(value: &str) -> Option<Score> {
        Score::of_comment(format!("Good. [%clk 0:01:00] [%eval {value}] [%eval 9]").as_bytes())
    }

    #[test]
    fn decimals_are_pawns_and_whole_numbers_with_a_depth_are_centipawns() {
        let cases = [
            ("0.35", 35),
            ("-1.5", -150),
            ("+2", 200),
            (".5", 50),
            ("0.125", 13),
            ("0.31,22", 31),
            ("−0.31/22", -31),
            ("12,20", 12),
            (" -8, 19 ", -8),
        ];
        for (value, centipawns) in cases {
            assert_eq!(eval(value), Some(Score(centipawns)), "{value}");
            assert_eq!(Score(centipawns).mate(), None);
        }
    }

    #[test]
    fn a_mate_has_its_sign_on_either_side_of_its_mark() {
        for (value, moves) in
            [("#3", 3), ("+#1", 1), ("M12", 12), ("#-4", -4), ("-#1", -1), ("-M1", -1), ("M-2,30", -2)]
        {
            assert_eq!(eval(value).and_then(Score::mate), Some(moves), "{value}");
        }
    }

    #[test]
    fn better_for_white_is_greater() {
        assert!(["#-1", "#-9", "-999", "0", "999", "#9", "#1"].map(eval).is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn what_is_no_eval_gives_none() {
        for value in ["", "#0", "nan", "1e2", "1000", "32767,0", "0,31,22", "1.2.3", "."] {
            assert_eq!(eval(value), None, "{value}");
        }
        assert_eq!(Score::of_comment(b"[%evaluation 1]"), None);
    }

    #[test]
    fn a_clock_is_in_seconds() {
        let clock = |comment: &[u8]| Clock::from_comment(comment).map(|clock| clock.seconds);
        assert_eq!(clock(b"a [%clk 1:02:03.5]"), Some(3723.5));
        assert_eq!(clock("[%clk\u{a0}0:00:07]".as_bytes()), Some(7.0));
        assert_eq!(clock(b"[%clk\n5:00 ]"), Some(300.0));
        assert_eq!((clock(b"[%clk 5]"), clock(b"[%clk 0:nan]"), clock(b"[%emt 0:00:05]")), (None, None, None));
    }
}
