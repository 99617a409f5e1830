//! A game's speed, from its `TimeControl` tag as PGN defines it or as people write it.
//!
//! PGN counts in seconds, but over the board `90+30` means 90 minutes. Where the tag names no unit and could mean
//! either, the rest of the game decides, or else the rules' `clock_unit`.

use crate::date::number;
use crate::pgn::comment::Clock;
use crate::pgn::game::Game;
use crate::pgn::tags::Tags;
use crate::pgn::text::decode;
use crate::rules::Rules;

const MOVES: f64 = 40.0;
const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
/// No game gives more minutes than this for its first period, so a larger number is seconds.
const MOST_MINUTES: f64 = 150.0;
/// American controls such as `40/2, SD/1` give up to this many hours without naming them.
const MOST_HOURS: f64 = 3.0;
const UNITS: [(f64, &[&str]); 4] = [
    (1.0, &["s", "\"", "''", "”", "″", "’’", "sec", "secs", "second", "seconds", "sek", "seg", "spm"]),
    (MINUTE, &["m", "'", "’", "′", "´", "mn", "min", "mins", "minute", "minutes", "minuten", "minutos", "minuti"]),
    (HOUR, &["h", "hr", "hrs", "hour", "hours", "std"]),
    (DAY, &["d", "day", "days"]),
];
/// These mark the seconds that each move adds or is spared.
const BONUS: [&str; 6] = ["d", "delay", "i", "inc", "incr", "increment"];
const OTHER_NAMES: [(&str, &str); 5] = [
    ("standard", "classical"),
    ("classic", "classical"),
    ("daily", "correspondence"),
    ("unlimited", "correspondence"),
    ("corr", "correspondence"),
];
const UNKNOWN: [&str; 5] = ["?", "??", "none", "n/a", "unknown"];
/// These servers write seconds.
const SERVERS: [&str; 6] = ["lichess", "chess.com", "fics", "freechess", "chessclub.com", "internet chess club"];

/// What the tag says of the game's speed. A speed is an index into the rules' speeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    Known(usize),
    /// Nothing tells minutes from seconds, and the two give different speeds.
    Ambiguous,
    Unstated,
    Unreadable,
}

impl Speed {
    /// `is_online` says that a server is known to have written the tag.
    #[inline]
    pub fn of(tags: &Tags, movetext: &[u8], is_online: bool, rules: &Rules) -> Speed {
        let Some(text) = tags.time_control else { return Speed::Unstated };
        let plus = text.iter().position(|&c| c == b'+').filter(|_| is_online);
        match plus.and_then(|at| number(&text[..at]).zip(number(&text[at + 1..]))) {
            Some((base, increment)) => Speed::from_seconds(f64::from(base) + MOVES * f64::from(increment), rules),
            None => Speed::spelt(&decode(text).to_lowercase(), tags, movetext, is_online, rules),
        }
    }

    pub fn index(self) -> Option<usize> {
        if let Speed::Known(index) = self { Some(index) } else { None }
    }

    fn from_seconds(seconds: f64, rules: &Rules) -> Speed {
        rules.speed(seconds).map_or(Speed::Unreadable, Speed::Known)
    }

    fn spelt(text: &str, tags: &Tags, movetext: &[u8], is_online: bool, rules: &Rules) -> Speed {
        if text == "-" {
            return Speed::from_seconds(f64::INFINITY, rules);
        }
        let Some(period) = Period::first_in(text) else {
            let unnamed = if UNKNOWN.contains(&text) { Speed::Unstated } else { Speed::Unreadable };
            return named_in(text, rules).map_or(unnamed, Speed::Known);
        };
        let speed_in = |unit| Speed::from_seconds(period.seconds(unit), rules);
        let unit = period.unit.or(is_online.then_some(1.0)).or_else(|| unit_shown(&period, tags, movetext));
        match (unit, named_in(text, rules).map(Speed::Known)) {
            (Some(unit), _) => speed_in(unit),
            (None, Some(named)) => named,
            (None, None) => match (rules.clock_unit, speed_in(1.0)) {
                (Some(unit), _) => speed_in(unit),
                (None, speed @ Speed::Known(_)) if speed != speed_in(MINUTE) => Speed::Ambiguous,
                (None, speed) => speed,
            },
        }
    }
}

/// The speed that a word of the text names.
fn named_in(text: &str, rules: &Rules) -> Option<usize> {
    text.split(|c: char| !c.is_alphabetic()).find_map(|word| {
        let name = OTHER_NAMES.iter().find(|(other, _)| *other == word).map_or(word, |(_, name)| name);
        rules.speeds.iter().position(|(speed, _)| speed.eq_ignore_ascii_case(name))
    })
}

/// The unit of a period's base, if the game's first clock or its other tags show it.
fn unit_shown(period: &Period, tags: &Tags, movetext: &[u8]) -> Option<f64> {
    match Clock::from_comment(movetext) {
        Some(clock) if clock.seconds > 2.0 * (period.base + period.increment) => return Some(MINUTE),
        Some(clock) if !clock.is_ambiguous => return Some(1.0),
        _ => {}
    }
    if tags.over_the_board.is_some() {
        return Some(MINUTE);
    }
    let place = |tag: Option<&[u8]>| decode(tag.unwrap_or_default()).to_lowercase();
    // A study's tags are typed by its author.
    let is_server = |place: String| SERVERS.iter().any(|name| place.contains(name)) && !place.contains("/study");
    (tags.rating_diff.is_some() || is_server(place(tags.site))).then_some(1.0)
}

/// Returns the factor that converts a game's `clocks` to seconds, or `None` if the game does not determine it.
///
/// It is 60 where all of them have two fields, like `1:30`, and hours and minutes fit the time control.
pub fn get_clock_scale(mut clocks: impl Iterator<Item = Clock>, game: &Game, rules: &Rules) -> Option<f64> {
    let first_clock = clocks.next()?;
    if !first_clock.is_ambiguous || !clocks.all(|clock| clock.is_ambiguous) || game.header.is_online() {
        return Some(1.0);
    }
    let control = decode(game.tags.time_control.unwrap_or_default()).to_lowercase();
    let Some(period) = Period::first_in(&control) else {
        return (first_clock.seconds > MOST_MINUTES).then_some(1.0);
    };
    let unit = period.unit.or_else(|| unit_shown(&period, game.tags, game.walk.movetext)).or(rules.clock_unit)?;
    let fits_as_hours = MINUTE * first_clock.seconds <= 2.0 * (period.base * unit + period.increment);
    Some(if fits_as_hours { MINUTE } else { 1.0 })
}

/// The first period of a time control, which decides the speed.
#[derive(Debug)]
struct Period {
    moves: f64,
    base: f64,
    /// The seconds in one unit of `base`, unless the text leaves that open.
    unit: Option<f64>,
    /// An increment or a delay, in seconds.
    increment: f64,
}

impl Period {
    /// A player's seconds for 40 moves.
    fn seconds(&self, unit: f64) -> f64 {
        self.base * unit * MOVES / self.moves.clamp(1.0, MOVES) + MOVES * self.increment
    }

    fn first_in(text: &str) -> Option<Period> {
        let all = amounts(text);
        let (moves, base, later) = match &all[..] {
            [first, second, later @ ..] if second.counts_moves() || first.is_time_over(second) => {
                (second.value, first, later)
            }
            [first, second, later @ ..] if first.counts_moves() || first.unit.is_none() && first.after == "/" => {
                (first.value, second, later)
            }
            [first, later @ ..] if !first.counts_moves() => {
                (if first.is_per_move() { 1.0 } else { MOVES }, first, later)
            }
            _ => return None,
        };
        let is_bonus = |at: usize, amount: &Amount| {
            let has_sign = at == 0 && amount.before.ends_with(['+', '|']);
            let ending = if at + 1 == later.len() { amount.after } else { "" };
            has_sign || words(amount.before).last().into_iter().chain(words(ending)).any(|word| BONUS.contains(&word))
        };
        let in_seconds =
            |&(at, amount): &(usize, &Amount)| amount.unit.map_or(is_bonus(at, amount), |unit| unit == 1.0);
        let increment = later.iter().enumerate().find(in_seconds).map_or(0.0, |(_, amount)| amount.value);
        let is_american = |amount: &Amount| matches!(words(amount.before).last(), Some("g" | "sd" | "game" | "in"));
        let unit = match base.unit {
            Some(unit) => Some(unit),
            None if all.iter().any(is_american) => {
                Some(if base.before == "/" && base.value <= MOST_HOURS { HOUR } else { MINUTE })
            }
            None if base.value > MOST_MINUTES || increment.fract() != 0.0 => Some(1.0),
            None if later.iter().any(|amount| amount.unit == Some(MINUTE)) => Some(MINUTE),
            // An unknown word after the number may be a unit, as in `2 weeks`.
            None if words(base.after).next().is_some_and(|word| word.len() > 2) && later.is_empty() => return None,
            None => None,
        };
        Some(Period { moves, base: base.value, unit, increment })
    }
}

/// A number, with the text between it and its neighbours.
struct Amount<'a> {
    before: &'a str,
    value: f64,
    unit: Option<f64>,
    after: &'a str,
}

impl Amount<'_> {
    fn counts_moves(&self) -> bool {
        matches!(words(self.after).next(), Some("moves" | "move" | "mv" | "mvs" | "züge" | "coups" | "jugadas"))
            && self.unit.is_none()
    }

    fn is_per_move(&self) -> bool {
        self.unit.is_some() && words(self.after).any(|word| word == "move")
    }

    /// Whether these two are the time and then the moves, as in `90'/40`. PGN has them the other way round.
    fn is_time_over(&self, next: &Amount) -> bool {
        let is_minutes = next.value == MOVES && (75.0..=MOST_MINUTES).contains(&self.value);
        let is_seconds = self.value > MOST_MINUTES && self.value > next.value;
        let looks_like_time = self.unit.is_some() || is_minutes || is_seconds;
        looks_like_time && self.after.ends_with('/') && next.unit.is_none()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// The numbers in some text. The parts of `1h 30m` make one.
fn amounts(text: &str) -> Vec<Amount<'_>> {
    let to_digit = |text: &str| text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len());
    let (mut before, mut rest) = text.split_at(to_digit(text));
    let mut found: Vec<Amount> = Vec::new();
    while let Some((value, tail)) = clock_time(rest).filter(|_| found.is_empty()).or_else(|| decimal(rest)) {
        let (gap, next) = tail.split_at(to_digit(tail));
        let (mut unit, mut after) = unit_in(gap.trim());
        let precedes_delay = gap.trim_start().trim_end_matches([' ', '/', '=', ':']) == "d" && !next.is_empty();
        let is_american = text.starts_with(['g', 's']);
        if unit == Some(DAY) && (gap.trim() == "d" || is_american || gap.starts_with(' ')) && precedes_delay {
            (unit, after) = (None, "d"); // It is the delay in `G/90 d5` or `G/25 d/5`.
        } else if unit == Some(DAY)
            && gap.trim() == "d"
            && found.first().is_some_and(|first| first.unit != Some(DAY))
            && before != "/"
        {
            unit = Some(1.0); // It is the delay in `G/25+5d`.
        }
        match found.last_mut() {
            Some(last)
                if last.unit == Some(HOUR) && last.after.is_empty() && unit.is_none_or(|unit| unit == MINUTE) =>
            {
                (last.value, last.after) = (last.value + value * MINUTE / HOUR, after);
            }
            _ => found.push(Amount { before: before.trim(), value, unit, after }),
        }
        (before, rest) = (gap, next);
    }
    found
}

/// The seconds in the unit that starts some text, and the text after that unit.
fn unit_in(text: &str) -> (Option<f64>, &str) {
    let after = |name: &&str| text.strip_prefix(name).filter(|rest| !rest.starts_with(char::is_alphabetic));
    let named = UNITS.iter().find_map(|(seconds, names)| Some((Some(*seconds), names.iter().find_map(after)?.trim())));
    named.unwrap_or((None, text))
}

/// The number that starts some text, which may have a fraction after a point or a comma, and the rest.
fn decimal(text: &str) -> Option<(f64, &str)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits(text);
    // A comma may also part two periods, as in `40/120,20/60`.
    let places = match text.as_bytes()[whole..] {
        [b'.', ..] => digits(&text[whole + 1..]),
        [b',', ..] => usize::from(digits(&text[whole + 1..]) == 1),
        _ => 0,
    };
    let (number, rest) = text.split_at(if places > 0 { whole + 1 + places } else { whole });
    Some((number.replace(',', ".").parse().ok()?, rest))
}

/// `1:30:00` or `5:00` at the start of some text, in the unit of its last field, and the rest.
fn clock_time(text: &str) -> Option<(f64, &str)> {
    let (time, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(text.len()));
    let (first, later) = time.split_once(':')?;
    let sixtieth = |field: &str| field.parse::<f64>().ok().filter(|&value| field.len() == 2 && value < 60.0);
    let start = first.parse::<f64>().ok().filter(|&value| value <= MOST_MINUTES)?;
    Some((later.split(':').try_fold(start, |sum, field| Some(60.0 * sum + sixtieth(field)?))?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rules;

    /// The seconds for 40 moves, where the text itself settles the unit.
    fn seconds(text: &str) -> Option<f64> {
        let period = Period::first_in(&text.to_lowercase())?;
        Some(period.seconds(period.unit?))
    }

    fn speed(game: &str, clock_unit: Option<f64>) -> Speed {
        let (tags, movetext) = Tags::read(game.as_bytes(), |_, _| {});
        Speed::of(&tags, movetext, false, &Rules { clock_unit, ..Rules::example() })
    }

    #[test]
    fn a_control_in_pgns_own_form_is_in_seconds() {
        for (text, expected) in [
            ("600", 600.0),
            ("180+2", 260.0),
            ("180 + 2", 260.0),
            ("10+0.1", 14.0),
            ("40/7200:900+30", 7200.0),
            ("40/5400+30:1800+30", 6600.0),
            ("20/600", 1200.0),
            ("600:30", 600.0),
            ("1/86400", 40.0 * DAY),
            ("*180", 180.0),
        ] {
            assert_eq!(seconds(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_control_in_words_is_in_their_units() {
        for (expected, texts) in [
            (1300.0, &["15 min + 10 sec", "15'+10\"", "15’ + 10’’", "15m10s", "15min+10", "G/15+10", "15:00+10"][..]),
            (1300.0, &["15 Minutes with 10 seconds increment per move", "Game in 15, inc 10", "0:15:00 + 10"]),
            (5400.0, &["G/90", "g90", "SD/90", "1h30", "1 h 30 min", "1,5 hours", "1:30:00", "90 min/game"]),
            (5600.0, &["G/90;d5", "G/90 d5", "G90d5", "40/90, SD/30;d/5s", "90 min, 5 delay"]),
            (6600.0, &["90min/40moves+30min/end+30sec increment per move starting from move 1", "90'/40+30'+30''"]),
            (6600.0, &["90 minutes for 40 moves, then 30 minutes, with 30 seconds a move", "90/40 + 30 min + 30 s"]),
            (7200.0, &["40 moves in 2 hours", "40/2, SD/1", "40/2h", "2 hrs"]),
            (120.0 * DAY, &["3 days per move", "3d/move", "1 move in 3 days"]),
            (400.0, &["10 sec/move"]),
            (180.0, &["G/3"]),
        ] {
            for text in texts {
                assert_eq!(seconds(text), Some(expected), "{text}");
            }
        }
    }

    #[test]
    fn a_small_number_without_a_unit_is_settled_by_the_game_or_else_by_the_rules() {
        let (bullet, rapid) = (Speed::Known(0), Speed::Known(2));
        for (rest, expected) in [
            ("1. e4 {[%clk 1:00:00]}", rapid),
            ("[WhiteFideId \"1\"] 1. e4", rapid),
            ("[BroadcastName \"Open\"] 1. e4 {[%clk 0:01:00]}", bullet),
            ("[Site \"Chess.com\"] 1. e4", bullet),
        ] {
            for unit in [None, Some(1.0), Some(MINUTE)] {
                assert_eq!(speed(&format!("[TimeControl \"60+0\"] {rest}"), unit), expected, "{rest}");
            }
        }
        for text in ["60", "60+2", "60 | 2", "40/60", "1:00"] {
            let game = format!("[TimeControl \"{text}\"][Site \"lichess.org/study/a\"]");
            let speeds = [None, Some(1.0), Some(MINUTE)].map(|unit| speed(&game, unit));
            assert_eq!(speeds, [Speed::Ambiguous, bullet, rapid], "{text}");
        }
    }

    #[test]
    fn a_speed_may_be_named_and_what_cannot_be_read_is_not_guessed() {
        for (text, expected) in [
            ("Blitz", Speed::Known(1)),
            ("blitz 3+2", Speed::Known(1)),
            ("-", Speed::Known(2)),
            ("?", Speed::Unstated),
            ("fast", Speed::Unreadable),
            ("2 weeks", Speed::Unreadable),
            ("40 moves", Speed::Unreadable),
        ] {
            assert_eq!(speed(&format!("[TimeControl \"{text}\"]"), None), expected, "{text}");
        }
    }
}
