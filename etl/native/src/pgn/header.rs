//! What a game's tags mean.

use crate::chess::board::Board;
use crate::date::{Date, number, time_of_day};
use crate::pgn::site::{BROADCAST, identify};
use crate::pgn::tags::Tags;
use crate::pgn::text::decode;
use crate::pgn::time_control::Speed;
use crate::rules::Rules;
use shakmaty::{Bitboard, CastlingMode, Chess, EnPassantMode, Position, PositionError, Setup, fen::Fen};
use std::borrow::Cow;

const STANDARD: [&str; 7] = ["standard", "fromposition", "chess", "normal", "classical", "standardchess", ""];
const CHESS960: [&str; 4] = ["chess960", "fischerandom", "fischerrandom", "960"];

pub struct Header<'a> {
    pub site: Option<&'static str>,
    pub id: Option<Cow<'a, str>>,
    pub white_rating: Option<u16>,
    pub black_rating: Option<u16>,
    pub speed: Option<usize>,
    pub rated: Option<bool>,
    pub date: Option<Date>,
    /// The time of day in UTC, in milliseconds.
    pub time: Option<i32>,
    /// A date that could not be read, where the game has no other.
    unclear_date: Option<&'a [u8]>,
    /// The kind of doubt about the time control, and its text.
    unclear_control: Option<(&'static str, &'a [u8])>,
}

impl<'a> Header<'a> {
    pub fn of(tags: &Tags<'a>, movetext: &[u8], rules: &Rules) -> Header<'a> {
        let (site, id) = identify(tags);
        let has_utc_tags = is_online(site) || describes_game_in_utc(tags);
        let dates = || [tags.utc_date.filter(|_| has_utc_tags), tags.date].into_iter().flatten();
        let date = dates().find_map(|text| Date::parse(text).ok()?);
        let speed = match tags.stated("speed") {
            Some(name) => rules.speed_named(name).map_or(Speed::Unstated, Speed::Known),
            None => Speed::of(tags, movetext, is_online(site), rules),
        };
        let doubt = match speed {
            Speed::Ambiguous => Some("unclear_clock_unit"),
            Speed::Unreadable => Some("unreadable_time_control"),
            Speed::Known(_) | Speed::Unstated => None,
        };
        Header {
            site,
            id,
            white_rating: tags.white_elo.and_then(rating),
            black_rating: tags.black_elo.and_then(rating),
            speed: speed.index(),
            rated: tags.stated("rated").map_or_else(|| rated(tags), |stated| stated.parse().ok()),
            date,
            time: tags.utc_time.filter(|_| has_utc_tags).and_then(time_of_day),
            unclear_date: dates().find(|text| date.is_none() && Date::parse(text).is_err()),
            unclear_control: doubt.zip(tags.time_control),
        }
    }

    /// What a user should be warned of: the kind of each doubt, and the tag's value.
    pub fn doubts(&self) -> impl Iterator<Item = (&'static str, &'a [u8])> {
        self.unclear_date.map(|date| ("unclear_date", date)).into_iter().chain(self.unclear_control)
    }

    /// Whether a chess server wrote the game.
    pub fn is_online(&self) -> bool {
        is_online(self.site)
    }

    pub fn passes(&self, rules: &Rules) -> bool {
        let bin = self.white_rating.zip(self.black_rating).and_then(|(white, black)| rules.rating_bin(white, black));
        rules.keeps(self.speed, bin, self.date.and_then(Date::month))
    }
}

fn is_online(site: Option<&str>) -> bool {
    site.is_some_and(|site| site != BROADCAST)
}

/// Whether `UTCDate` and `UTCTime` say when the game was played. In a study they say when its chapter was created.
fn describes_game_in_utc(tags: &Tags) -> bool {
    let parse_date = |tag: Option<&[u8]>| Date::parse(tag?).ok()?;
    if tags.date != tags.utc_date
        && let (Some(date), Some(utc_date)) = (parse_date(tags.date), parse_date(tags.utc_date))
    {
        return date.may_be_local_form_of(utc_date);
    }
    let is_study_url = |site: &[u8]| memchr::memmem::find(site, b"lichess.org/study/").is_some();
    !(tags.study.is_some() || tags.site.is_some_and(is_study_url)) || tags.date == tags.utc_date
}

/// Lichess marks a provisional rating with `?`; some programs write 0 for none.
fn rating(text: &[u8]) -> Option<u16> {
    let text = text.strip_suffix(b"?").unwrap_or(text);
    number(text).or_else(|| formatted_number(text)).filter(|rating| (1..10_000).contains(rating)).map(|n| n as u16)
}

/// A rating as spreadsheets and data frames write it, such as `1500.0`, `1500,4` or `1,500`, rounded.
#[cold]
fn formatted_number(text: &[u8]) -> Option<u32> {
    let mut chars: Vec<char> = decode(text).chars().collect();
    if let [_, separator, b, c, d, ..] = chars[..]
        && (separator.is_whitespace() || ",.'’".contains(separator))
        && [b, c, d].iter().all(char::is_ascii_digit)
        && !chars.get(5).is_some_and(char::is_ascii_digit)
    {
        chars.remove(1);
    }
    let value: f64 = String::from_iter(chars).replace(',', ".").parse().ok()?;
    Some(value.round() as u32)
}

fn rated(tags: &Tags) -> Option<bool> {
    let first_word = tags.event.unwrap_or_default().split(|&c| c == b' ').next().unwrap_or_default();
    if first_word.eq_ignore_ascii_case(b"casual") || first_word.eq_ignore_ascii_case(b"unrated") {
        Some(false)
    } else {
        (first_word.eq_ignore_ascii_case(b"rated") || tags.rating_diff.is_some()).then_some(true)
    }
}

pub fn has_bot(tags: &Tags) -> bool {
    [tags.white_title, tags.black_title].into_iter().flatten().any(|title| title.eq_ignore_ascii_case(b"BOT"))
}

pub enum Start {
    Standard(Chess),
    Variant(String),
    BadFen,
}

impl Start {
    pub fn of(tags: &Tags) -> Start {
        if let Some(name) = tags.variant.and_then(variant_named) {
            return Start::Variant(name);
        }
        tags.fen.map_or(Start::Standard(Chess::new()), Start::from_fen)
    }

    /// Castling rights that no king and rook can use are dropped, unless they show the game to be of Chess960.
    /// A FEN that stops before its rights has all that its kings and rooks can use.
    #[expect(clippy::result_large_err, reason = "shakmaty's error holds the position")]
    pub fn from_fen(text: &[u8]) -> Start {
        let Ok(mut setup) = Fen::from_ascii(text).map(Setup::from) else { return Start::BadFen };
        let rights = text.split(|c| matches!(c, b' ' | b'_')).filter(|field| !field.is_empty()).nth(2);
        if rights.is_none() {
            setup.castling_rights = Bitboard::CORNERS;
        }
        let position = |mode| setup.clone().position::<Chess>(mode).or_else(PositionError::ignore_invalid_ep_square);
        let is_chess960 = |rights: &[u8]| {
            let names_files = rights.iter().any(|c| matches!(c, b'A'..=b'H' | b'a'..=b'h'));
            let is_unmoved = |start: &Chess| start.board().occupied() == Chess::new().board().occupied();
            position(CastlingMode::Chess960).is_ok_and(|start| names_files || is_unmoved(&start))
        };
        match position(CastlingMode::Standard) {
            Ok(start) => Start::Standard(start),
            Err(_) if rights.is_some_and(is_chess960) => Start::Variant(CHESS960[0].into()),
            Err(error) => error
                .ignore_invalid_castling_rights()
                .or_else(PositionError::ignore_invalid_ep_square)
                .map_or(Start::BadFen, Start::Standard),
        }
    }
}

/// Returns the position that a stored game starts in.
pub fn stored_start(fen: &str) -> crate::Result<Chess> {
    match Start::from_fen(fen.as_bytes()) {
        Start::Standard(position) => Ok(position),
        _ => Err(crate::Refusal("a stored game cannot be replayed".into())),
    }
}

/// Returns the board that a stored game starts with. One that starts as usual has no FEN.
pub fn stored_board(fen: Option<&str>) -> crate::Result<Board> {
    fen.map_or_else(|| Ok(Board::initial()), |fen| Ok(Board::of(&stored_start(fen)?)))
}

/// The variant that a `Variant` tag names, in lower-case letters and digits. Standard chess is none.
pub fn variant_named(tag: &[u8]) -> Option<String> {
    if tag == b"Standard" {
        return None;
    }
    let name: String = decode(tag).to_lowercase().chars().filter(|c| c.is_alphanumeric()).take(24).collect();
    if CHESS960.contains(&name.as_str()) {
        return Some(CHESS960[0].into());
    }
    Some(name).filter(|name| !STANDARD.contains(&name.as_str()))
}

pub fn fen_of(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(fen: &str) -> String {
        match Start::from_fen(fen.as_bytes()) {
            Start::Standard(position) => fen_of(&position),
            Start::Variant(name) => name,
            Start::BadFen => "bad".into(),
        }
    }

    #[test]
    fn ratings_are_read_as_programs_and_spreadsheets_write_them() {
        for text in
            ["1500", "1500?", "1500.0", "1499.6", "1500,00", "1500.000", "1,500", "1.500", "1 500", "1,500.00", "1.5e3"]
        {
            assert_eq!(rating(text.as_bytes()), Some(1500), "{text}");
        }
        for text in ["", "?", "-", "0", "0.0", "-1500", "nan", "inf", "10000", "unrated"] {
            assert_eq!(rating(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn castling_rights_that_cannot_be_used_are_dropped() {
        assert_eq!(start("4k3/8/8/8/8/8/8/4K1R1 w K - 0 1"), "4k3/8/8/8/8/8/8/4K1R1 w - - 0 1");
        assert_eq!(start("r3k3/8/8/8/8/8/8/R4K1R b KQkq e3 0 1"), "r3k3/8/8/8/8/8/8/R4K1R b q - 0 1");
        assert_eq!(start("r3k3/8/8/8/8/8/8/4K2R w"), "r3k3/8/8/8/8/8/8/4K2R w Kq - 0 1");
    }

    #[test]
    fn chess960_is_known_by_its_start_or_by_rights_that_name_files() {
        assert_eq!(start("nbbrknrq/pppppppp/8/8/8/8/PPPPPPPP/NBBRKNRQ w KQkq - 0 1"), "chess960");
        assert_eq!(start("4k3/8/8/8/8/8/8/4K1R1 w G - 0 1"), "chess960");
        assert_eq!(start("4k3/8/8/8/8/8/8/4K2R w H - 0 1"), "4k3/8/8/8/8/8/8/4K2R w K - 0 1");
        assert_eq!(start("8/8/8/8/8/8/8/K7 w - - 0 1"), "bad");
    }

    #[test]
    fn a_variant_is_named_in_any_spelling() {
        let names = ["From Position", "fromPosition", "Fischer Random", "Three-check"]
            .map(|name| variant_named(name.as_bytes()));
        assert_eq!(names, [None, None, Some("chess960".into()), Some("threecheck".into())]);
    }
}
