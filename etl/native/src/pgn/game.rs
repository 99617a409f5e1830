//! One game: its tags, its start, what the walk found in its moves, and whether all that can be used.

use crate::chess::board::Board;
use crate::pgn::flaw::{Flaw, Kind};
use crate::pgn::header::{Header, Start, variant_named};
use crate::pgn::outcome::{Outcome, ends_in_result};
use crate::pgn::tags::Tags;
use crate::pgn::text::to_ascii;
use crate::pgn::walk::{Visitor, Walk, walk};
use crate::rules::Rules;

pub struct Game<'a> {
    pub tags: &'a Tags<'a>,
    pub header: &'a Header<'a>,
    pub start: &'a Start,
    /// What in the tags rules the game out. Its moves are then not played.
    pub tag_flaw: Option<Flaw<'a>>,
    pub walk: Walk<'a>,
    /// The result in the tag, or else the one after the moves, unless a checkmate or stalemate contradicts it.
    pub outcome: Outcome,
    /// The stated result, if the board contradicts it.
    overruled_outcome: Option<Outcome>,
}

impl<'a> Game<'a> {
    /// Walks the movetext. The visitor hears of the moves only if they are `wanted` and the tags are sound.
    #[inline]
    pub fn read(
        (tags, header, start): (&'a Tags<'a>, &'a Header<'a>, &'a Start),
        movetext: &'a [u8],
        wanted: bool,
        rules: &Rules,
        visitor: &mut impl Visitor,
    ) -> Game<'a> {
        let tag_flaw = tag_flaw(tags, start, rules);
        let board = match start {
            Start::Standard(start) if wanted && tag_flaw.is_none() => {
                Some(tags.fen.map_or_else(Board::initial, |_| Board::of(start)))
            }
            _ => None,
        };
        let before_forfeit = strip_double_forfeit(tags, movetext);
        let mut walk = walk(before_forfeit.unwrap_or(movetext), board, rules, visitor);
        if before_forfeit.is_some() {
            let length = before_forfeit.map_or(0, <[u8]>::len) - walk.rest.len();
            walk.rest = &movetext[if walk.rest.is_empty() { movetext.len() } else { length }..];
            walk.outcome.get_or_insert(Outcome::Unfinished);
        }
        let stated = [tags.result.and_then(Outcome::parse), walk.outcome];
        let stated = stated.into_iter().flatten().find(|&outcome| outcome != Outcome::Unfinished);
        // A server's result is final: it may award a game on time although the last move mates.
        let deciding_board = walk.final_board.as_ref().filter(|_| !header.is_online());
        let correction = stated.zip(deciding_board).and_then(|(stated, board)| stated.correct(board));
        let outcome = correction.or(stated).unwrap_or(Outcome::Unfinished);
        Game { tags, header, start, tag_flaw, walk, outcome, overruled_outcome: correction.and(stated) }
    }

    /// The one flaw to name. Damage comes before a move that cannot be played, since it may be the cause.
    pub fn flaw(&self) -> Option<Flaw<'a>> {
        self.tag_flaw.or(self.walk.damage).or(self.walk.stop)
    }

    /// Returns the kind of each warning about the game, and the text that causes it.
    pub fn doubts(&self) -> impl Iterator<Item = (&'static str, &'a [u8])> {
        let overruled = self.overruled_outcome.map(|stated| ("result_contradicts_board", stated.as_str().as_bytes()));
        self.header.doubts().chain(overruled)
    }

    /// Whether the movetext ends in a result, even one that an open comment or variation hides.
    pub fn ends_in_result(&self) -> bool {
        self.walk.outcome.is_some() || ends_in_result(self.walk.movetext)
    }
}

/// Returns `movetext` without its last word, if that is `0-0` and repeats the `Result` tag. It is then no castling.
fn strip_double_forfeit<'a>(tags: &Tags, movetext: &'a [u8]) -> Option<&'a [u8]> {
    let result = tags.result.filter(|result| {
        result.ends_with(b"0") && result.starts_with(b"0") && matches!(&to_ascii(result)[..], b"0-0" | b"0:0")
    })?;
    let before = movetext.trim_ascii_end().strip_suffix(result)?;
    before.last().is_none_or(|&c| c <= b' ' || c == b'}' || c == b')').then_some(before)
}

fn tag_flaw<'a>(tags: &Tags<'a>, start: &Start, rules: &Rules) -> Option<Flaw<'a>> {
    if let Some(line) = tags.garbled {
        return Some(Flaw::new(Kind::GarbledTag, line));
    }
    if tags.longest.len() > rules.max_tag_bytes {
        return Some(Flaw::at(Kind::TagTooLong, tags.longest));
    }
    match start {
        Start::Standard(_) => None,
        Start::BadFen => Some(Flaw::new(Kind::BadFen, tags.fen?)),
        Start::Variant(_) => match tags.variant.filter(|name| variant_named(name).is_some()) {
            Some(name) => Some(Flaw::new(Kind::Variant, name)),
            None => Some(Flaw::new(Kind::Chess960Fen, tags.fen?)),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::{test_rules, test_trees};

    struct Nobody;

    impl Visitor for Nobody {
        const READS_ALL: bool = false;
        fn play(&mut self, _: &[u8], _: crate::chess::board::Move, _: u64, _: u64) {}
    }

    fn outcome(text: &str) -> Outcome {
        let (rules, (tags, movetext)) = (test_rules(), Tags::read(text.as_bytes(), |_, _| {}));
        let (header, start) = (Header::of(&tags, movetext, &rules), Start::of(&tags));
        Game::read((&tags, &header, &start), movetext, true, &rules, &mut Nobody).outcome
    }

    #[test]
    fn the_result_is_the_tags_unless_that_is_unfinished() {
        assert_eq!(outcome("[Result \"0-1\"] 1. e4 1-0"), Outcome::Black);
        assert_eq!(outcome("[Result \"*\"] 1. e4 1-0"), Outcome::White);
        assert_eq!(outcome("1. e4"), Outcome::Unfinished);
    }

    #[test]
    fn a_flaw_in_the_tags_is_named_before_damage_and_damage_before_a_bad_move() {
        let long_tag = format!("[White \"{}\"] 1. e4 *", "x".repeat(101));
        for (text, kind) in [
            ("[Variant \"Atomic\"] 1. e5 (", Kind::Variant),
            ("[FEN \"8/8\"] 1. e5 (", Kind::BadFen),
            ("[FEN \"4k3/8/8/8/8/8/8/4K1R1 w G -\"] *", Kind::Chess960Fen),
            ("[Event \"a\"]\n[Site\n1. e4 *", Kind::GarbledTag),
            (&long_tag, Kind::TagTooLong),
            ("1. e5 (", Kind::UnclosedVariation),
            ("1. e5", Kind::IllegalMove),
        ] {
            assert_eq!(test_trees(text)[0].flaw.as_ref().map(|flaw| flaw.kind), Some(kind.name()), "{text}");
        }
    }
}
