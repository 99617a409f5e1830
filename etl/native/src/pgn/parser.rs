//! PGN text to rows of the tables of games and of whole games, for indexing.
//!
//! Every game is either kept or counted under the reason it was skipped.

use crate::chess::board::{Board, Move};
use crate::columns::beside;
use crate::date::{Date, Month};
use crate::pgn::comment::Score;
use crate::pgn::flaw::Kind;
use crate::pgn::game::Game;
use crate::pgn::games::GamesBuilder;
use crate::pgn::header::{Header, Start, has_bot};
use crate::pgn::other_tags::OtherTagsBuilder;
use crate::pgn::outcome::Outcome;
use crate::pgn::reader::{Reader, Sink};
pub use crate::pgn::records::Next;
use crate::pgn::site::{LICHESS, SYNTHETIC};
use crate::pgn::tags::Tags;
use crate::pgn::text::decode;
use crate::pgn::walk::Visitor;
use crate::pgn::whole::{self, Line, WholeBuilder};
use crate::rules::Rules;
use arrow_array::RecordBatch;
use shakmaty::Chess;
use std::collections::BTreeMap;

/// Variants' names come from the input, so their number needs a bound.
const MAX_REASONS: usize = 64;
const FILTERED: &str = "filtered";
const CUT_SHORT: &str = "cut_short";

/// What happened, with how often, and the first game that it happened to.
pub type Notes = BTreeMap<String, (u64, String)>;

#[derive(Default, Clone)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct Report {
    pub games: u64,
    pub synthetic: u64,
    /// Games, kept or not, with a tag or a legal move: the evidence that the text is PGN.
    pub recognised: u64,
    pub skipped: Notes,
    pub doubts: Notes,
    /// The first and last month of the games kept.
    pub months: Option<(Month, Month)>,
    pub undated: u64,
}

pub type Parser = Reader<Rows>;

impl Parser {
    /// Keeps at most `limit` games, of text that starts a file or starts at a seam.
    pub fn new(rules: Rules, limit: u64, at_seam: bool) -> Parser {
        Reader::with_sink(
            Rows { limit, max_ply: rules.max_ply, annotations: rules.annotations, ..Rows::default() },
            rules,
            at_seam,
        )
    }
}

/// A sink that keeps the games that count.
#[derive(Default)]
pub struct Rows {
    limit: u64,
    max_ply: usize,
    annotations: bool,
    /// The current game's moves in UCI, with a space after each, as far as the build counts them.
    moves: Vec<u8>,
    /// All of its moves.
    line: Line,
    is_set_up: bool,
    /// The key after its last move, until an eval is found for it.
    awaiting_eval: Option<u64>,
    /// The lengths of `keys` and `evals` before it, to go back to if it is skipped.
    kept_keys: usize,
    kept_evals: usize,
    /// Why it does not count although it may be sound.
    unwanted: Option<&'static str>,
    pub games: GamesBuilder,
    pub whole: WholeBuilder,
    other_tags: OtherTagsBuilder,
    pub evals: Vec<(u64, Score)>,
    /// The key before each move of those games.
    pub keys: Vec<u64>,
    pub report: Report,
}

impl Visitor for Rows {
    const READS_ALL: bool = false;

    fn max_plies(_: &Rules) -> usize {
        whole::MAX_PLIES
    }

    #[inline(always)]
    fn wants_clocks(&self) -> bool {
        self.annotations
    }

    fn start(&mut self, board: &Board) {
        if self.is_set_up {
            self.line.start(Some(board));
        }
    }

    #[inline(always)]
    fn play(&mut self, _word: &[u8], m: Move, key_before: u64, key_after: u64) {
        self.line.play(m);
        self.awaiting_eval = None;
        if self.line.plies <= self.max_ply {
            m.write(&mut self.moves);
            self.moves.push(b' ');
            self.keys.push(key_before);
            self.awaiting_eval = Some(key_after);
        }
    }

    #[inline]
    fn comment(&mut self, text: &[u8]) {
        if self.annotations {
            self.line.annotate(text);
        }
        if let Some(key) = self.awaiting_eval
            && let Some(score) = Score::of_comment(text)
        {
            self.evals.push((key, score));
            self.awaiting_eval = None;
        }
    }
}

impl Sink for Rows {
    #[inline]
    fn tag(&mut self, name: &[u8], value: &[u8]) {
        if self.annotations {
            self.other_tags.add_tag(name, value);
        }
    }

    fn begin(&mut self, _text: &[u8], tags: &Tags, header: &Header, rules: &Rules) -> bool {
        self.moves.clear();
        self.line.start(None);
        self.is_set_up = tags.fen.is_some();
        self.awaiting_eval = None;
        (self.kept_keys, self.kept_evals) = (self.keys.len(), self.evals.len());
        self.unwanted = if has_bot(tags) { Some("bot") } else { (!header.passes(rules)).then_some(FILTERED) };
        self.unwanted.is_none()
    }

    fn end(&mut self, _text: &[u8], game: &Game, is_cut_off: bool, rules: &Rules) {
        self.report.recognised += u64::from(game.tags.count > 0 || !self.moves.is_empty());
        // What stops the line after the plies that count only cuts the game short.
        let flaw = if self.line.plies < self.max_ply { game.flaw() } else { game.tag_flaw.or(game.walk.damage) };
        let (reason, culprit): (&str, &[u8]) = match (flaw, game.start, self.unwanted) {
            _ if is_cut_off => ("cut_off", b""),
            (.., Some(reason)) if game.tag_flaw.is_none() => (reason, b""),
            (Some(flaw), Start::Variant(name), _) if matches!(flaw.kind, Kind::Variant | Kind::Chess960Fen) => {
                (&format!("variant_{name}"), b"")
            }
            (Some(flaw), ..) if flaw.kind == Kind::NullMove => (Kind::IllegalMove.name(), flaw.text),
            (Some(flaw), ..) => (flaw.kind.name(), flaw.text),
            _ if self.moves.is_empty() => ("no_moves", b""),
            (None, Start::Standard(start), _) if game.outcome != Outcome::Unfinished => {
                return self.keep(game, start, rules);
            }
            _ => ("unfinished", b""),
        };
        if reason == FILTERED {
            self.note_doubts(game); // One of them may be why the filter drops it.
        }
        self.other_tags.clear_tags();
        self.keys.truncate(self.kept_keys);
        self.evals.truncate(self.kept_evals);
        note(&mut self.report.skipped, reason, || describe(game, culprit));
    }

    fn is_full(&self) -> bool {
        self.report.games >= self.limit
    }
}

impl Rows {
    fn note_doubts(&mut self, game: &Game) {
        for (doubt, value) in game.doubts() {
            note(&mut self.report.doubts, doubt, || describe(game, value));
        }
    }

    fn keep(&mut self, game: &Game, start: &Chess, rules: &Rules) {
        self.note_doubts(game);
        let month = game.header.date.and_then(Date::month);
        if game.header.site == Some(LICHESS) && month.is_some_and(|month| rules.unreliable_evals.contains(&month)) {
            self.evals.truncate(self.kept_evals);
        }
        self.line.resolve_clocks(game, rules);
        let is_reason = |cut: &&str| !cut.is_empty() && cut.bytes().all(|c| matches!(c, b'a'..=b'z' | b'_'));
        let cut = game.walk.stop.map(|flaw| flaw.kind.name());
        if let Some(flaw) = game.walk.stop {
            let doubt = if flaw.kind == Kind::LineTooLong { flaw.kind.name() } else { CUT_SHORT };
            note(&mut self.report.doubts, doubt, || describe(game, flaw.text));
        }
        self.games.push(game, start, self.moves.trim_ascii_end(), rules);
        self.whole.push(&self.line, cut.or(game.tags.stated("cut").filter(is_reason)), game.tags);
        self.other_tags.push_game(game);
        self.other_tags.clear_tags();
        let report = &mut self.report;
        report.games += 1;
        report.synthetic += u64::from(game.header.site == Some(SYNTHETIC));
        match month {
            Some(month) => {
                report.months = Some(report.months.map_or((month, month), |(a, b)| (a.min(month), b.max(month))))
            }
            None => report.undated += 1,
        }
    }

    /// Returns the games since the last call, with the columns of `games`, `whole_games` and `tags`.
    pub fn take_games(&mut self) -> RecordBatch {
        beside(&beside(&self.games.take(), &self.whole.take()), &self.other_tags.take_batch())
    }
}

fn note(notes: &mut Notes, reason: &str, example: impl FnOnce() -> String) {
    let is_spare = notes.len() >= MAX_REASONS && reason.starts_with("variant_") && !notes.contains_key(reason);
    let reason = if is_spare { "variant_other" } else { reason };
    match notes.get_mut(reason) {
        Some((count, _)) => *count += 1,
        None => drop(notes.insert(reason.into(), (1, example()))),
    }
}

/// Says enough for a user to find the game, such as `Nf9 in Smith – Jones`.
fn describe(Game { tags, header, .. }: &Game, culprit: &[u8]) -> String {
    let short = |text: &[u8]| decode(text).chars().take(40).collect::<String>();
    let game = match (&header.id, tags.white, tags.black) {
        (Some(id), ..) => format!("game {id}"),
        (None, None, None) => "a game without names".into(),
        (None, white, black) => format!("{} – {}", short(white.unwrap_or(b"?")), short(black.unwrap_or(b"?"))),
    };
    if culprit.is_empty() { game } else { format!("{} in {game}", short(culprit)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::test_rules;

    fn parse(text: &str, limit: u64) -> Parser {
        let mut parser = Parser::new(test_rules(), limit, false);
        parser.feed(text.as_bytes()).and_then(|()| parser.finish(Next::EndOfFile)).unwrap();
        parser
    }

    #[test]
    fn a_skipped_game_leaves_its_reason_and_nothing_else() {
        for (text, reason, example) in [
            ("[White \"A\"] 1. e4 {[%eval 1]} Ke3 1-0", "illegal_move", "Ke3 in A – ?"),
            ("[White \"A\"] 1. e4 -- 1-0", "illegal_move", "-- in A – ?"),
            (
                "[Variant \"King of the Hill\"][WhiteTitle \"BOT\"] 1. e4 1-0",
                "variant_kingofthehill",
                "a game without names",
            ),
            ("[WhiteTitle \"BOT\"] 1. e4 {open 1-0", "bot", "a game without names"),
            ("[Black \"B\"] 1-0", "no_moves", "? – B"),
            ("1. e4 {[%eval 1]} *", "unfinished", "a game without names"),
            ("[Site \"lichess.org/abcdefgh\"] 1. e4", "cut_off", "game abcdefgh"),
        ] {
            let parser = parse(text, 9);
            assert_eq!(parser.report.skipped, Notes::from([(reason.into(), (1, example.into()))]));
            assert_eq!((parser.games.rows(), parser.keys.len(), parser.evals.len()), (0, 0, 0));
        }
    }

    #[test]
    fn a_bad_move_past_the_last_counted_ply_only_cuts_the_game_short() {
        let mut parser = parse("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 {[%eval 1]} 5. e4 {[%eval 2]} Ke3 1-0", 9);
        assert_eq!((parser.report.games, parser.keys.len()), (1, 8));
        assert_eq!(parser.evals, [(parser.keys[0], Score(100))]);
        let games = parser.take_games();
        assert_eq!(crate::fixtures::texts(&games, "cut"), ["illegal_move"]);
        assert_eq!(crate::fixtures::numbers::<arrow_array::types::UInt16Type>(&games, "plies"), [9]);
    }

    #[test]
    fn a_position_takes_the_first_eval_of_the_main_line() {
        let parser = parse("1. e4 (1. d4 {[%eval 3]}) {Best. [%eval 1]} {[%eval 2]} e5 1-0", 9);
        assert_eq!(parser.evals, [(parser.keys[1], Score(100))]);
    }

    #[test]
    fn only_lichess_games_lose_their_evals_in_an_unreliable_month() {
        let game = "[Date \"2020.07.01\"] 1. e4 {[%eval 1]} 1-0";
        assert_eq!(parse(game, 9).evals.len(), 1);
        assert_eq!(parse(&format!("[Site \"https://lichess.org/abcdefgh\"] {game}"), 9).evals, []);
    }

    #[test]
    fn no_game_is_read_past_the_limit() {
        let parser = parse("1. e4 1-0 1. d4 1-0 1. e5 1-0", 2);
        assert_eq!((parser.report.games, parser.report.skipped.len(), parser.is_full()), (2, 0, true));
    }

    #[test]
    fn the_names_of_variants_are_bounded() {
        let text: String = (0..100).map(|n| format!("[Variant \"v{n}\"] 1-0\n")).collect();
        assert_eq!(parse(&text, 9).report.skipped["variant_other"].0, 100 - MAX_REASONS as u64);
    }
}
