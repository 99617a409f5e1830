//! Games with all that is written in them: tags, variations, comments, glyphs, clocks and evals.
//!
//! Every game is kept, with its flaws. A tree is flat here: its nodes and lines refer to each other by index.

use crate::chess::board::{Board, Move};
use crate::pgn::comment::{Clock, Score};
use crate::pgn::flaw::{Flaw, Kind};
use crate::pgn::game::Game;
use crate::pgn::games::GamesBuilder;
use crate::pgn::header::{Header, Start, fen_of};
use crate::pgn::outcome::Outcome;
use crate::pgn::reader::Sink;
use crate::pgn::tags::Tags;
use crate::pgn::text::{count_lines, decode, one_line};
use crate::pgn::time_control::get_clock_scale;
use crate::pgn::walk::{Visitor, walk};
use crate::rules::Rules;
use shakmaty::Chess;

/// A game with more moves and variations than this gets a flaw in place of its tree.
pub const MAX_NODES: usize = 1_000_000;
const NULL_MOVE: &str = "0000";

/// The start of a line, or a move in it, with what is written after it.
#[derive(Debug, Default, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct Node {
    pub line: usize,
    pub parent: Option<usize>,
    /// `None` at the start of a line, and `0000` for a null move.
    pub uci: Option<String>,
    /// The key of the position, or 0 after a null move.
    pub key: u64,
    pub glyph: String,
    pub nags: Vec<u16>,
    pub remarks: Vec<String>,
    pub comments: Vec<String>,
    pub cp: Option<i32>,
    pub mate: Option<i32>,
    pub clock: Option<f64>,
}

/// The main line or a variation.
#[derive(Debug, Default, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct Line {
    /// The node that a variation is written after.
    pub after: Option<usize>,
    pub nesting: usize,
    /// Where its movetext starts and ends in the game's text.
    pub span: (usize, usize),
}

/// A flaw, and where it is.
#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct PlacedFlaw {
    pub kind: &'static str,
    pub text: String,
    pub line_number: usize,
    /// The node of the last move before it in its line.
    pub after: usize,
}

#[derive(Debug, Default, PartialEq)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct Tree {
    pub text: Vec<u8>,
    pub tags: Vec<(String, String)>,
    /// The start, if there is a `FEN` tag. It is the usual one where the tag cannot be used.
    pub fen: Option<String>,
    /// In the order of the text. The first is the start of the main line.
    pub nodes: Vec<Node>,
    pub lines: Vec<Line>,
    /// Whether the main line has any word, even one that was not played.
    pub has_movetext: bool,
    pub final_result: Option<&'static str>,
    pub flaw: Option<PlacedFlaw>,
    /// The first word that stops a variation, other than a null move.
    pub variation_flaw: Option<PlacedFlaw>,
    pub is_cut_off: bool,
    /// The kind of each doubt about its tags, and the tag's value.
    pub doubts: Vec<(&'static str, String)>,
}

/// A sink that keeps a tree and a row of the games table for each game.
#[derive(Default)]
pub struct Trees {
    pub trees: Vec<Tree>,
    pub games: GamesBuilder,
    tree: Tree,
    /// The last node of the main line, and of each variation that is open.
    ends: Vec<usize>,
    /// The kind, the place in the game's text and the last node of the tree's `variation_flaw`.
    variation_flaw: Option<(Kind, (usize, usize), usize)>,
    /// The current game's clocks, each with its node. Their unit is determined at the end of the game.
    clocks: Vec<(usize, Clock)>,
    /// The address of the game's text, which all that the walk gives is a part of.
    address: usize,
    lines_read: usize,
}

impl Trees {
    fn last(&self) -> usize {
        *self.ends.last().expect("the main line is open")
    }

    fn last_node(&mut self) -> &mut Node {
        let last = self.last();
        &mut self.tree.nodes[last]
    }

    fn span(&self, part: &[u8]) -> (usize, usize) {
        let start = part.as_ptr().addr() - self.address;
        (start, start + part.len())
    }

    fn start_line(&mut self, line: Line, parent: Option<usize>) {
        self.ends.push(self.tree.nodes.len());
        let key = parent.map_or(0, |parent| self.tree.nodes[parent].key);
        self.tree.nodes.push(Node { line: self.tree.lines.len(), parent, key, ..Node::default() });
        self.tree.lines.push(line);
    }

    fn add_move(&mut self, word: &[u8], uci: &str, key: u64) {
        let parent = self.ends.pop().expect("the main line is open");
        let line = self.tree.nodes[parent].line;
        self.ends.push(self.tree.nodes.len());
        let (parent, uci, glyph) = (Some(parent), Some(uci.into()), glyph_of(word));
        self.tree.nodes.push(Node { line, parent, uci, key, glyph, ..Node::default() });
    }

    fn place(&self, text: &[u8], kind: Kind, (start, end): (usize, usize), after: usize) -> PlacedFlaw {
        let line_number = self.lines_read + count_lines(&text[..start]) + 1;
        PlacedFlaw { kind: kind.name(), text: decode(&text[start..end]).into(), line_number, after }
    }
}

impl Visitor for Trees {
    const READS_ALL: bool = true;

    fn start(&mut self, board: &Board) {
        self.last_node().key = board.key();
    }

    fn play(&mut self, word: &[u8], m: Move, _key_before: u64, key_after: u64) {
        self.add_move(word, m.uci(&mut Vec::new()), key_after);
    }

    fn comment(&mut self, text: &[u8]) {
        let node = self.last_node();
        if let (None, None, Some(score)) = (node.cp, node.mate, Score::of_comment(text)) {
            node.mate = score.mate();
            node.cp = node.mate.is_none().then_some(score.0);
        }
        node.comments.extend(Some(one_line(text)).filter(|comment| !comment.is_empty()));
        if self.clocks.last().is_none_or(|&(node, _)| node != self.last()) {
            self.clocks.extend(Clock::from_comment(text).map(|clock| (self.last(), clock)));
        }
    }

    fn nag(&mut self, digits: &[u8]) {
        self.last_node().nags.extend(decode(digits).parse::<u16>().ok());
    }

    fn remark(&mut self, word: &[u8]) {
        let (node, glyph, remark) = (self.last_node(), glyph_of(word), one_line(word));
        if glyph == remark {
            node.glyph = glyph;
        } else if !remark.chars().all(|c| matches!(c, '.' | '…')) {
            node.remarks.push(remark);
        }
    }

    fn stop(&mut self, flaw: Flaw) {
        if flaw.kind == Kind::NullMove {
            self.add_move(flaw.text, NULL_MOVE, 0);
        } else if self.ends.len() > 1 && self.variation_flaw.is_none() {
            self.variation_flaw = Some((flaw.kind, self.span(flaw.text), self.last()));
        }
    }

    fn open(&mut self, text: &[u8]) {
        let (last, (start, _)) = (self.last(), self.span(text));
        let node = &self.tree.nodes[last];
        // A variation stands in place of the move before it. With no move before it, it starts where its line does.
        let parent = if node.uci.is_some() { node.parent } else { Some(last) };
        self.start_line(Line { after: Some(last), nesting: self.ends.len(), span: (start, start) }, parent);
    }

    fn close(&mut self, text: &[u8]) {
        let line = self.last_node().line;
        self.tree.lines[line].span.1 = self.span(text).0;
        self.ends.pop();
    }
}

impl Sink for Trees {
    fn tag(&mut self, name: &[u8], value: &[u8]) {
        self.tree.tags.push((decode(name).into(), decode(value).into()));
    }

    fn begin(&mut self, text: &[u8], _tags: &Tags, _header: &Header, rules: &Rules) -> bool {
        self.address = text.as_ptr().addr();
        self.ends.clear();
        self.start_line(Line::default(), None);
        // The text may hold later games too, so a walk without a board finds this one's end and counts its nodes.
        let count_nodes = || walk(Tags::read(text, |_, _| {}).1, None, rules, &mut Trees::default()).node_count;
        text.len() <= MAX_NODES || count_nodes() <= MAX_NODES
    }

    fn end(&mut self, text: &[u8], game: &Game, is_cut_off: bool, rules: &Rules) {
        let mut tree = std::mem::take(&mut self.tree);
        let start = if let Start::Standard(start) = game.start { start } else { &Chess::new() };
        let main_line = tree.nodes.iter().filter(|node| node.line == 0);
        let moves: Vec<_> = main_line.filter_map(|node| node.uci.as_deref()).filter(|&uci| uci != NULL_MOVE).collect();
        self.games.push(game, start, moves.join(" ").as_bytes(), rules);

        let clock_scale = get_clock_scale(self.clocks.iter().map(|&(_, clock)| clock), game, rules);
        for (node, clock) in self.clocks.drain(..).rev() {
            tree.nodes[node].clock = clock_scale.map(|scale| scale * clock.seconds);
        }

        let last = &tree.nodes[self.ends[0]];
        let last_played = last.parent.filter(|_| last.uci.as_deref() == Some(NULL_MOVE)).unwrap_or(self.ends[0]);
        let too_many_moves =
            (game.walk.node_count > MAX_NODES).then(|| Flaw::at(Kind::TooManyMoves, game.walk.movetext));
        tree.flaw =
            too_many_moves.or(game.flaw()).map(|flaw| self.place(text, flaw.kind, self.span(flaw.text), last_played));
        tree.variation_flaw = self.variation_flaw.take().map(|(kind, span, after)| self.place(text, kind, span, after));
        tree.text = text.to_vec();
        tree.fen = game.tags.fen.map(|_| fen_of(start));
        tree.lines[0].span = self.span(game.walk.movetext);
        tree.has_movetext = game.walk.words > 0;
        tree.final_result = game.walk.outcome.map(Outcome::as_str);
        tree.is_cut_off = is_cut_off;
        tree.doubts = game.doubts().map(|(kind, value)| (kind, decode(value).into())).collect();
        self.trees.push(tree);
        self.pass(text);
    }

    fn pass(&mut self, text: &[u8]) {
        self.lines_read += count_lines(text);
    }
}

/// The first one or two of `!` and `?` in a word.
fn glyph_of(word: &[u8]) -> String {
    word.iter().filter(|c| matches!(c, b'!' | b'?')).take(2).map(|&c| char::from(c)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::test_trees;

    #[test]
    fn annotations_belong_to_the_move_that_they_follow_in_their_line() {
        let [tree] = &test_trees(
            "[Round \"1\"] {a} 1. e4!? $14 +- ({b} 1. d4 ?? {c}) {d [%eval #2] [%clk 0:01:00]} e5 * {e}",
        )[..] else {
            panic!()
        };
        let nodes: Vec<_> = tree
            .nodes
            .iter()
            .map(|node| (node.uci.as_deref(), node.parent, node.line, &node.comments[0][..1]))
            .collect();
        assert_eq!(
            nodes,
            [
                (None, None, 0, "a"),
                (Some("e2e4"), Some(0), 0, "d"),
                (None, Some(0), 1, "b"),
                (Some("d2d4"), Some(2), 1, "c"),
                (Some("e7e5"), Some(1), 0, "e")
            ]
        );
        let e4 = &tree.nodes[1];
        assert_eq!((&*e4.glyph, &*e4.nags, &*e4.remarks[0], &*tree.nodes[3].glyph), ("!?", &[14][..], "+-", "??"));
        assert_eq!((e4.cp, e4.mate, e4.clock), (None, Some(2), Some(60.0)));
        let Line { after, nesting, span: (start, end) } = tree.lines[1];
        assert_eq!((after, nesting, &tree.text[start..end]), (Some(1), 1, &b"{b} 1. d4 ?? {c}"[..]));
    }

    #[test]
    fn a_position_has_one_key_by_any_order_of_moves() {
        let nodes = &test_trees("1. d4 (1. Nf3 d5 2. d4) d5 2. Nf3 *")[0].nodes;
        assert_eq!((nodes[2].key, nodes[5].key), (nodes[0].key, nodes[7].key));
        assert_eq!(nodes[0].key, 0x463b_9618_1691_fc9c);
    }

    #[test]
    fn a_flaw_has_its_line_in_the_file_and_the_move_before_it() {
        let trees = test_trees("Title\r\n\r\n1. e4 *\r\n\r\n1. d4 (1. c4\r\nKe7) d5\r\n2. Ke3 *");
        let flaw = |text: &str, line_number, after| {
            Some(PlacedFlaw { kind: "illegal_move", text: text.into(), line_number, after })
        };
        assert_eq!((&trees[1].variation_flaw, &trees[1].flaw), (&flaw("Ke7", 6, 3), &flaw("Ke3", 7, 4)));
    }

    #[test]
    fn a_game_has_a_bounded_number_of_nodes() {
        let text = format!("1. e4 {} *\n\n[Round \"2\"]\n\n1. d4 *", "(1. d4) ".repeat(MAX_NODES));
        let rules = Rules { max_game_bytes: text.len() * 2, ..crate::pgn::test_rules() };
        let mut reader = crate::pgn::reader::Reader::with_sink(Trees::default(), rules, false);
        reader.feed(text.as_bytes()).unwrap();
        reader.finish(crate::pgn::records::Next::EndOfFile).unwrap();
        let [large, small] = &reader.trees[..] else { panic!() };
        assert_eq!((large.nodes.len(), large.flaw.is_some()), (1, true));
        assert_eq!((small.nodes.len(), &small.flaw), (2, &None));
    }
}
