//! The one walk over a game's movetext. It plays the moves, and tells a visitor what it meets.

use crate::chess::board::{Board, Move};
use crate::pgn::flaw::{Flaw, Kind};
use crate::pgn::notation::{self, Reading};
use crate::pgn::outcome::Outcome;
use crate::pgn::tokens::{Token, Tokens};
use crate::rules::Rules;

/// This many tokens after a comment are enough to tell whether it was left open.
const LOOKAHEAD_TOKENS: usize = 200;

/// Takes what a walk meets, in the order of the text. It hears nothing of a line after the word that stopped it,
/// except for what belongs to a null move.
pub trait Visitor {
    /// Whether variations are played. Otherwise the walk passes over them.
    const READS_ALL: bool;

    /// A line stops after this many plies.
    fn max_plies(rules: &Rules) -> usize {
        rules.max_ply
    }
    /// Whether a comment that holds a clock alone is wanted.
    fn wants_clocks(&self) -> bool {
        Self::READS_ALL
    }
    /// The main line starts here.
    fn start(&mut self, _board: &Board) {}
    fn play(&mut self, word: &[u8], m: Move, key_before: u64, key_after: u64);
    fn comment(&mut self, _text: &[u8]) {}
    fn nag(&mut self, _digits: &[u8]) {}
    /// A word that is no move, such as `!?` or `+-`.
    fn remark(&mut self, _word: &[u8]) {}
    /// The current line ends at a word that cannot be played.
    fn stop(&mut self, _flaw: Flaw) {}
    /// A variation starts with this text.
    fn open(&mut self, _text: &[u8]) {}
    /// The variation ends before this text.
    fn close(&mut self, _text: &[u8]) {}
}

/// What a walk found of the game as a whole.
#[derive(Default)]
pub struct Walk<'a> {
    /// The movetext up to its result.
    pub movetext: &'a [u8],
    /// The text after the game.
    pub rest: &'a [u8],
    /// The result that ended the movetext.
    pub outcome: Option<Outcome>,
    /// The position after the main line, if that was played to its end.
    pub final_board: Option<Board>,
    /// How many words the main line has, played or not.
    pub words: usize,
    /// How many words and variations there are at any depth, apart from the plain moves that were played.
    pub node_count: usize,
    /// Why the main line was not played to its end.
    pub stop: Option<Flaw<'a>>,
    /// The first comment or variation that is malformed or past a limit.
    pub damage: Option<Flaw<'a>>,
}

#[derive(Clone)]
struct Position {
    board: Board,
    plies: usize,
}

/// Where the main line or a variation stands.
struct Line {
    /// `None` once the line has stopped.
    now: Option<Position>,
    /// Where a variation would start. It is kept only for a visitor that reads them.
    before: Option<Position>,
}

impl Line {
    fn new<V: Visitor>(start: Option<Position>) -> Line {
        Line { before: if V::READS_ALL { start.clone() } else { None }, now: start }
    }

    fn takes_annotations(&self) -> bool {
        self.now.is_some() || self.before.is_some()
    }

    /// Plays a word if it is a move, and returns the flaw if it stops the line.
    #[inline(always)]
    fn read<V: Visitor>(&mut self, word: &[u8], rules: &Rules, visitor: &mut V) -> Option<Kind> {
        let Some(position) = &mut self.now else {
            if V::READS_ALL && !notation::is_remark(word) {
                self.before = None;
            }
            return None;
        };
        let kind = if position.plies >= V::max_plies(rules) && !notation::is_remark(word) {
            Kind::LineTooLong
        } else {
            match notation::read(word, &position.board) {
                Reading::Move(m) => {
                    if V::READS_ALL {
                        self.before = Some(position.clone());
                    }
                    let key_before = position.board.key();
                    position.board.play(m);
                    position.plies += 1;
                    visitor.play(word, m, key_before, position.board.key());
                    return None;
                }
                Reading::Remark => {
                    visitor.remark(word);
                    return None;
                }
                Reading::Null => Kind::NullMove,
                Reading::Illegal => Kind::IllegalMove,
                Reading::Ambiguous => Kind::AmbiguousMove,
                Reading::Unreadable => Kind::UnreadableMove,
            }
        };
        self.before = self.now.take().filter(|_| V::READS_ALL && kind == Kind::NullMove);
        visitor.stop(Flaw::new(kind, word));
        Some(kind)
    }
}

/// Reads to the end of one game's movetext. Without a start position it only finds that end and any damage.
pub fn walk<'a, V: Visitor>(text: &'a [u8], start: Option<Board>, rules: &Rules, visitor: &mut V) -> Walk<'a> {
    start.iter().for_each(|board| visitor.start(board));
    let mut found = Walk::default();
    let mut tokens = Tokens { rest: text };
    let mut line = Line::new::<V>(start.map(|board| Position { board, plies: 0 }));
    // The lines that the current one branches from. Variations deeper than these are passed over.
    let mut outer_lines: Vec<Line> = Vec::new();
    let (mut depth, mut outermost_variation) = (0, text);
    loop {
        if let (false, 0, Some(position)) = (V::READS_ALL, depth, &mut line.now) {
            found.words += play_plain_moves(&mut tokens, position, V::max_plies(rules), visitor);
        }
        let unread = tokens.rest;
        let Some(token) = tokens.next() else { break };
        found.node_count += usize::from(matches!(token, Token::Word(_) | Token::Open));
        let is_followed = depth == if V::READS_ALL { outer_lines.len() } else { 0 };
        let mut damage = |kind, place| found.damage = found.damage.or(Some(Flaw::at(kind, place)));
        match token {
            Token::Word(word) if is_followed => {
                found.words += usize::from(depth == 0);
                if let Some(kind) = line.read(word, rules, visitor)
                    && depth == 0
                {
                    found.stop = Some(Flaw::new(kind, word));
                }
            }
            Token::Comment(text) | Token::CommentWithBrace(text) if text.len() > rules.max_comment_bytes => {
                damage(Kind::CommentTooLong, text)
            }
            Token::CommentWithBrace(text)
                if depth == 0 && line.now.as_ref().is_some_and(|now| was_left_open(text, tokens.rest, &now.board)) =>
            {
                if line.now.as_ref().is_some_and(|now| now.plies > rules.max_ply) {
                    // The plies that count are sound, so the line only stops here.
                    (line.now, found.stop) = (None, Some(Flaw::at(Kind::UnclosedComment, text)));
                } else {
                    damage(Kind::UnclosedComment, text)
                }
            }
            Token::Comment(text) | Token::CommentWithBrace(text) if is_followed && line.takes_annotations() => {
                visitor.comment(text)
            }
            Token::UnclosedComment(text) => damage(Kind::UnclosedComment, text),
            Token::Nag(digits) if is_followed && line.takes_annotations() => visitor.nag(digits),
            Token::Open => {
                if depth == 0 {
                    outermost_variation = tokens.rest;
                }
                depth += 1;
                if depth > rules.max_nesting {
                    damage(Kind::VariationsTooDeep, tokens.rest);
                } else if V::READS_ALL && is_followed && line.before.is_some() {
                    visitor.open(tokens.rest);
                    let variation = Line::new::<V>(line.before.clone());
                    outer_lines.push(std::mem::replace(&mut line, variation));
                }
            }
            Token::Close if depth > 0 => {
                depth -= 1;
                if is_followed && let Some(outer) = outer_lines.pop() {
                    line = outer;
                    visitor.close(&unread[unread.len() - tokens.rest.len() - 1..]);
                }
            }
            Token::Result(outcome) if depth == 0 => {
                found.outcome = Some(outcome);
                break;
            }
            Token::FirstMoveNumber if depth == 0 && found.words > 0 && starts_again(unread, found.words) => {
                tokens.rest = unread;
                break;
            }
            _ => {}
        }
    }
    found.movetext = &text[..text.len() - tokens.rest.len()];
    if depth > 0 {
        found.damage.get_or_insert(Flaw::at(Kind::UnclosedVariation, outermost_variation));
    }
    while let Some(comment) = tokens.comment_on_this_line() {
        if line.takes_annotations() {
            visitor.comment(comment);
        }
    }
    found.rest = tokens.rest;
    found.final_board = line.now.filter(|_| depth == 0).map(|position| position.board);
    found
}

/// Plays moves for as long as they are written plainly, and returns how many. Most of indexing's time is spent here.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn play_plain_moves<V: Visitor>(
    tokens: &mut Tokens,
    position: &mut Position,
    max_plies: usize,
    visitor: &mut V,
) -> usize {
    let (mut ahead, board, mut plies) = (Tokens { rest: tokens.rest }, &mut position.board, position.plies);
    while plies < max_plies
        && let Some((word, rest)) = ahead.short_word()
        && let Some(m) = notation::plain(word, board)
    {
        let key_before = board.key();
        board.play(m);
        visitor.play(word, m, key_before, board.key());
        (ahead.rest, plies) = (rest, plies + 1);
        if !visitor.wants_clocks() {
            ahead.skip_clock();
        }
    }
    tokens.rest = ahead.rest;
    plies - std::mem::replace(&mut position.plies, plies)
}

/// Whether the `1.` that `text` opens with starts a line and another game, though the last one has had no result.
#[cold]
fn starts_again(text: &[u8], words_before: usize) -> bool {
    let starts_line = text.iter().take_while(|&&c| c != b'1').any(|c| matches!(c, b'\n' | b'\r'));
    let Some(Token::Word(word)) = (Tokens { rest: text }).nth(1) else { return false };
    // After one move, it may instead be Black's reply with its number.
    starts_line && (words_before > 1 || matches!(notation::read(word, &Board::initial()), Reading::Move(_)))
}

/// Whether a comment that holds a `{` was left open over moves of the game, and closed by the end of a later one.
///
/// It was if the words before that brace can be played from the board, and the moves after the comment can be played
/// at least as far from where those lead as from the board itself.
#[cold]
fn was_left_open(comment: &[u8], after: &[u8], board: &Board) -> bool {
    let played = |word: &[u8], mut board: Board| match notation::read(word, &board) {
        Reading::Move(m) => {
            board.play(m);
            Some(board)
        }
        _ => None,
    };
    let before_brace = comment.split(|&c| c == b'{').next().unwrap_or_default();
    let mut reached = None;
    for token in main_line(Tokens { rest: before_brace }) {
        match token {
            Token::Word(word) => {
                reached = reached.and_then(|reached| played(word, reached)).or_else(|| played(word, board.clone()))
            }
            _ if reached.is_some() => return true,
            _ => {}
        }
    }
    let playable_from = |board: Board| {
        let following = main_line(Tokens { rest: after }.take(LOOKAHEAD_TOKENS));
        let boards = following.scan(board, |board, token| {
            let Token::Word(word) = token else { return None };
            played(word, board.clone()).map(|next| *board = next)
        });
        boards.count()
    };
    reached.is_some_and(|reached| playable_from(reached) >= playable_from(board.clone()))
}

/// The results, and the words that may be moves, outside any variation.
fn main_line<'a>(tokens: impl Iterator<Item = Token<'a>>) -> impl Iterator<Item = Token<'a>> {
    let mut depth = 0_usize;
    tokens.filter(move |token| {
        match token {
            Token::Open => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            Token::Word(word) => return depth == 0 && !notation::is_remark(word),
            Token::Result(_) => return depth == 0,
            _ => {}
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::test_rules;

    /// Writes down what it hears.
    struct Log<const ALL: bool>(Vec<String>);

    impl<const ALL: bool> Visitor for Log<ALL> {
        const READS_ALL: bool = ALL;

        fn play(&mut self, _word: &[u8], m: Move, _key_before: u64, _key_after: u64) {
            self.0.push(m.uci(&mut Vec::new()).into());
        }

        fn comment(&mut self, _text: &[u8]) {
            self.0.push("{}".into());
        }

        fn stop(&mut self, flaw: Flaw) {
            self.0.push(flaw.kind.name().into());
        }

        fn open(&mut self, _text: &[u8]) {
            self.0.push("(".into());
        }

        fn close(&mut self, _text: &[u8]) {
            self.0.push(")".into());
        }
    }

    fn heard<const ALL: bool>(text: &str) -> (String, Walk<'_>) {
        let mut log = Log::<ALL>(Vec::new());
        let found = walk(text.as_bytes(), Some(Board::initial()), &test_rules(), &mut log);
        (log.0.join(" "), found)
    }

    fn damage(text: &str) -> Option<Kind> {
        heard::<false>(text).1.damage.map(|flaw| flaw.kind)
    }

    #[test]
    fn variations_are_played_only_for_a_visitor_that_reads_them() {
        let text = "1. e4 (1. d4 {a} (1. c4) d5 1-0) (1. e5) e5 ) 0-1";
        assert_eq!(heard::<true>(text).0, "e2e4 ( d2d4 {} ( c2c4 ) d7d5 ) ( illegal_move ) e7e5");
        let (main_line, found) = heard::<false>(text);
        assert_eq!(
            (&*main_line, found.outcome, found.stop, found.damage),
            ("e2e4 e7e5", Some(Outcome::Black), None, None)
        );
    }

    #[test]
    fn a_null_move_keeps_its_comment_and_alternatives_and_ends_its_line() {
        assert_eq!(heard::<true>("1. e4 -- {a} (e5) 2. d4 {b} (2. c4) *").0, "e2e4 null_move {} ( e7e5 )");
    }

    #[test]
    fn a_comment_with_a_brace_is_left_open_only_if_the_game_goes_on_inside_it() {
        for text in [
            "1. e4 {open e5 2. Nf3 {shut} Nc6 *",
            "1. e4 {open e5 (c5) 2. Nf3 $1 {won} 1-0",
            "1. e4 {open e5 1-0 1. d4 {shut} d5 0-1",
        ] {
            assert_eq!(damage(text), Some(Kind::UnclosedComment), "{text}");
        }
        for text in
            ["1. e4 e5 {or 2. Nf3 {see two} 2. Nf3 *", "1. e4 {or 1... c5 {see two} e5 2. Nf3 *", "1. e4 {a { b} *"]
        {
            assert_eq!(damage(text), None, "{text}");
        }
    }

    #[test]
    fn limits_are_damage() {
        assert_eq!((damage("1. e4 ((()))"), damage("1. e4 (((())))")), (None, Some(Kind::VariationsTooDeep)));
        assert_eq!(damage(&format!("1. e4 {{{}}}", "x".repeat(101))), Some(Kind::CommentTooLong));
    }

    #[test]
    fn move_one_at_the_start_of_a_line_starts_another_game() {
        assert_eq!(heard::<false>("1. e4 e5\n1. d4").1.rest, b"\n1. d4");
        assert_eq!(heard::<false>("1. e4\n 1.d4").1.rest, b"\n 1.d4");
        assert_eq!(heard::<false>("1. e4\n1. e5").0, "e2e4 e7e5");
        assert_eq!(heard::<true>("1. e4 (\n1. d4) e5").0, "e2e4 ( d2d4 ) e7e5");
    }
}
