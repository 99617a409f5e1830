"""Indexing, reviews and courses find the same games and moves in the same text."""

import io
import itertools

import chess
import chess.pgn
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etl._native import first_seam
from etl.model.errors import InputError
from etl.model.limits import MAX_PLY
from etl.model.position_key import position_key
from etl.model.progress import SILENT
from etl.model.rules import Rules
from etl.model.schema import GAMES
from etl.sources.games import GameBatches
from etl.sources.inputs import discover
from scoring.repertoire.chapters import read_chapters, read_text
from scoring.review.reading import Played, read_games
from tests.games import games, random_games

FOUR_PLIES = "e2e4 e7e5 g1f3 b8c6"
NEIGHBOUR, ITS_MOVES = games("1. h3 {quiet} h6", "0-1"), "h2h3 h7h6"
HEAD = '[Event "Club night"]\n[Site "Town hall"]\n[Date "2024.03.05"]\n[White "Student"]\n[Black "Rival"]\n'


def game(movetext, *more_tags):
    return HEAD + "".join(f"{tag}\n" for tag in more_tags) + f'[Result "1-0"]\n\n{movetext} 1-0\n\n'


def indexed(data, *, at_seam=False):
    """Returns the rows that are kept, and the number of games that are skipped for each reason."""
    reading = GameBatches("text", Rules.of(MAX_PLY), at_seam=at_seam)
    rows = [row for batch in reading.read([data]) for row in batch.arrow().select(GAMES.names).to_pylist()]
    return rows, {reason: times for reason, (times, _) in reading.parser.report()["skipped"].items()}


def reviewed(path):
    return list(read_games(discover([path]), SILENT))


def chapters(path):
    return read_chapters(read_text(path), path.name)


def uci(moves):
    return " ".join(move.uci() for move in moves)


def main_lines(path):
    """Returns the main lines that reviews read, having checked that indexing and courses read the same."""
    rows, skipped = indexed(path.read_bytes())
    found = reviewed(path)
    played = [game for game in found if isinstance(game, Played)]
    assert len(found) == len(rows) + sum(skipped.values())
    counted = [game for game in played if game.moves and game.head.result != "*"]
    assert [game.pgn.row for game in counted] == rows
    assert [uci(game.moves) for game in counted] == [row["moves"] for row in rows]
    assert len(played) - len(counted) == skipped.get("no_moves", 0) + skipped.get("unfinished", 0)
    lines = [uci(game.moves) for game in played if game.moves]
    if len(played) == len(found) and not any(game.pgn.variation_flaw for game in played):
        assert [
            uci(entry.move for entry in chapter.entries if not entry.nesting) for chapter in chapters(path)
        ] == lines
    return lines


def python_chess(text):
    stream = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


def all_moves(theirs):
    """Returns the keys before and after each move of python-chess's games, short of any null move."""
    found, waiting = [], list(theirs)
    while waiting:
        node = waiting.pop()
        children = [child for child in node.variations if child.move]
        found += [(position_key(node.board()), position_key(child.board())) for child in children]
        waiting += children
    return sorted(found)


AWKWARD = {
    "diagram": game("1. e4 e5 2. Nf3 D Nc6"),
    "other marks": game("1. e4 N RR e5 2. Nf3 [#] TN Nc6 D"),
    "brace in a comment": game("1. e4 e5 {The usual answer is 2. Nf3 {see chapter two} 2. Nf3 Nc6"),
    "brace after another move": game("1. e4 {Or 1... c5 {see chapter two} e5 2. Nf3 Nc6"),
    "braces in a comment": game("1. e4 e5 {Usual is 2. Nf3 {see chapter two} here} 2. Nf3 Nc6"),
    "tag in a comment": game('1. e4 e5 {Compare:\n\n[Event "x"]\n\n} 2. Nf3 Nc6'),
    "game in a comment": game('1. e4 e5 {Compare:\n[Event "x"]\n[White "y"]\n\n1. d4 d5 0-1\n} 2. Nf3 Nc6'),
    "result in a comment": game("1. e4 e5 {Their last game ended 0-1\n1. e4 is still best} 2. Nf3 Nc6"),
    "stray brace": game("1. e4 e5 {solid} } 2. Nf3 Nc6"),
    "stray braces without spaces": game("1. e4} e5 {solid}}2. Nf3 Nc6"),
    "no closing quote": game("1. e4 e5 2. Nf3 Nc6", '[Annotator "Coach]'),
    "no opening quote": game("1. e4 e5 2. Nf3 Nc6", '[Annotator Coach"]'),
    "no quotes": game("1. e4 e5 2. Nf3 Nc6", "[Round 1]"),
    "hyphen in a tag": game("1. e4 e5 2. Nf3 Nc6", '[Source-Id "x"]'),
    "null move in a variation": game("1. e4 e5 2. Nf3 Nc6 (2... --- 3. Nxe5) (2... Z0 3. Nxe5) (2... –– 3. Nxe5)"),
    "spaces of a word processor": game("1.\u2009e4\u202fe5 2.\u00a0Nf3\u200b Nc6"),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_game_is_read_by_all_and_spares_its_neighbours(bench, name, line_end):
    path = bench.file((NEIGHBOUR + AWKWARD[name] + NEIGHBOUR).replace("\n", line_end))
    assert main_lines(path) == [ITS_MOVES, FOUR_PLIES, ITS_MOVES]


def test_python_chess_reads_those_games_alike():
    assert {uci(python_chess(text)[0].mainline_moves()) for text in AWKWARD.values()} == {FOUR_PLIES}


def test_text_cut_at_any_seam_gives_the_same_games():
    data = "".join([*AWKWARD.values(), game("1. e4 {open"), NEIGHBOUR, NEIGHBOUR]).encode()
    seams = {at + seam for at in range(len(data)) if (seam := first_seam(data[at:])) is not None}
    assert len(seams) >= len(AWKWARD) - 1
    for seam in seams:
        assert indexed(data[:seam])[0] + indexed(data[seam:], at_seam=True)[0] == indexed(data)[0]


@pytest.mark.parametrize(
    ("movetext", "reason", "sentence"),
    [
        ("1. e4 e5 2. Pf3 Pc6 3. Pc3 Pf6", "unreadable_move", "2. Pf3 is not a move in English"),
        ("1. e4 e5 2. Cc3 Cc6", "unreadable_move", "2. Cc3 is not a move in English"),
        ("1. e4 d5 2. c3 d4 3. h3 h6 4. Cxd4", "unreadable_move", "4. Cxd4 is not a move in English"),
        ("1. e3 e6 2. Dd3 Dd6", "unreadable_move", "2. Dd3 is not a move in English"),
        ("1. e4 e5 2. Ff4", "unreadable_move", "2. Ff4 is not a move in English"),
        ("1. e4 e5 2. Re2", "illegal_move", "2. Re2 is not legal"),
        ("1. e4 e5 2. Nf3 {develops", "unclosed_comment", "unclosed comment"),
        ("1. e4 {open e5 2. Nf3 {shut} Nc6", "unclosed_comment", "unclosed comment"),
        ("1. e4 (1. d4", "unclosed_variation", "unclosed variation"),
    ],
)
def test_what_could_be_misread_is_refused_by_all(bench, movetext, reason, sentence):
    path = bench.file(game("1. h3 h6") + game(movetext) + NEIGHBOUR)
    assert main_lines(path) == [ITS_MOVES, ITS_MOVES]
    assert indexed(path.read_bytes())[1] == {reason: 1}
    assert sentence in reviewed(path)[1].reason
    with pytest.raises(InputError, match=rf"{sentence}.* line 17\."):
        chapters(path)


def test_each_reader_keeps_its_own_skips(bench):
    path = bench.file(games("1. e4", "*") + games("1. d4", WhiteTitle="BOT") + games("") + games("1. c4 --- 2. d4"))
    assert indexed(path.read_bytes()) == ([], {"unfinished": 1, "bot": 1, "no_moves": 1, "illegal_move": 1})
    assert [isinstance(game, Played) for game in reviewed(path)] == [True, True, True, False]
    assert [uci(entry.move for entry in chapter.entries) for chapter in chapters(path)] == ["e2e4", "d2d4", "c2c4"]


@pytest.mark.parametrize("promotion", ["bxa8(Q)", "bxa8Q", "bxa8/Q", "bxa8=Q"])
def test_a_promotion_is_read_by_all(bench, promotion):
    [line] = main_lines(bench.file(game(f"1. e4 d5 2. exd5 c6 3. dxc6 Nf6 4. cxb7 Nc6 5. {promotion}")))
    assert line.endswith("b7a8q")


@pytest.mark.parametrize("pieces", ["4K1R1 w K", "5K1R w K", "1R2K3 w KQkq"])
def test_a_stale_castling_right_is_dropped_by_all(bench, pieces):
    path = bench.file(game("1. d3 Ke7", f'[FEN "4k3/pppp4/8/8/8/8/PPPP4/{pieces} - 0 1"]'))
    assert main_lines(path) == ["d2d3 e8e7"]
    assert reviewed(path)[0].fen.endswith(" w - - 0 1")
    assert not chapters(path)[0].entries[0].before.board.castling_rights


@pytest.mark.parametrize(("quotes", "encoding"), [("“”", "utf-8"), ("“”", "cp1252"), ("„“", "utf-8"), ("''", "ascii")])
def test_tags_in_other_quotes_are_read_by_all(bench, quotes, encoding):
    marks = itertools.cycle(quotes)
    text = "".join(next(marks) if character == '"' else character for character in game("1. e4 e5") * 2)
    path = bench.file(text.encode(encoding))
    assert main_lines(path) == ["e2e4 e7e5"] * 2
    assert {(game.head.title, game.head.date) for game in reviewed(path)} == {("Student - Rival", "2024-03-05")}
    assert chapters(path)[1].tags["white"] == "Student"


def test_ratings_as_floats_and_a_false_synthetic_tag_are_read_by_all(bench):
    path = bench.file(game("1. e4 e5", '[WhiteElo "1500.0"]', '[BlackElo "1,480"]', '[Synthetic "false"]'))
    assert main_lines(path) == ["e2e4 e7e5"]
    head = reviewed(path)[0].head
    assert (head.white_rating, head.black_rating, head.is_synthetic) == (1500, 1480, False)
    assert bench.json("index", path)["synthetic"] is False


def test_evals_in_other_programs_spellings_are_the_same_in_indexing_and_in_reviews(bench):
    spellings = {
        "[%eval 12,20]": (12, None),
        "[%eval -8,19]": (-8, None),
        "[%eval 0.31,22]": (31, None),
        "[%eval 2]": (200, None),
        "Good. [%clk 0:01:00] [%eval\n+0.5]": (50, None),
        "[%eval -M1]": (None, -1),
        "[%eval -#1]": (None, -1),
        "[%eval +#1]": (None, 1),
    }
    moves = ["e4", "e5", "Nf3", "Nc6", "Bb5", "a6", "Ba4", "Nf6"]
    path = bench.file(
        game("1. " + " ".join(f"{m} {{{text}}}" for m, text in zip(moves, spellings, strict=True)) + " d3")
    )
    bench.index(path)
    nodes = reviewed(path)[0].pgn.main_line.nodes[1:-1]
    stored = {row["key"]: (row["cp"], row["mate"]) for row in bench.table("evals")}
    assert [(node.cp, node.mate) for node in nodes] == [stored[node.key] for node in nodes] == list(spellings.values())
    judged = bench.json("review", path, "--no-engine")["games"][0]["moves"]
    assert [move["eval"] for move in judged[:3]] == [0.12, -0.08, 0.31]


def test_real_files_are_read_by_all_as_python_chess_reads_them(shared):
    for path in sorted((shared / "pgn").iterdir()):
        lines = main_lines(path)
        theirs = python_chess(path.read_text("utf-8-sig", "replace"))
        standard = [game for game in theirs if game.headers.get("Variant", "Standard") == "Standard"]
        sound = [game for game in standard if game.variations and not game.errors and all(game.mainline_moves())]
        assert lines == [uci(game.mainline_moves()) for game in sound], path


ASIDES = ["{a (b}", "{[%clk 0:01:00]}", "{one\n\ntwo}", "$14", "!?", "; a }\n", "\n", "\n% skipped\n", "D", "}"]
PLAIN_GAMES = [python_chess(text)[0] for text in random_games(seed=12, count=8, plies=24)]


@st.composite
def annotated_games(draw):
    """Draws a game with asides and variations, which python-chess can read too."""
    words = []
    for node in draw(st.sampled_from(PLAIN_GAMES)).mainline():
        board = node.parent.board()
        words += [board.variation_san([node.move]), *draw(st.lists(st.sampled_from(ASIDES), max_size=1))]
        if draw(st.integers(0, 5)) == 5:
            other = draw(st.sampled_from(list(board.legal_moves)))
            words.append(f"({board.variation_san([other])} {draw(st.sampled_from([*ASIDES, '--']))})")
    return game(" ".join(words))


@settings(max_examples=40)
@given(st.lists(annotated_games(), min_size=1, max_size=2).map("".join))
def test_annotated_games_are_read_by_all_as_python_chess_reads_them(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "annotated.pgn").write_text(text)
    theirs = python_chess(text)
    assert main_lines(path) == [uci(game.mainline_moves()) for game in theirs]
    entries = [entry for chapter in chapters(path) for entry in chapter.entries]
    assert sorted((entry.before.key, entry.after.key) for entry in entries) == all_moves(theirs)


DAMAGE = st.sampled_from([*'{}()[]"“\\;%$*\n\r .', "1-0", "\n1. ", "e4", "--", '\n[Event "', '[FEN "8/8', "\n\n"])


@settings(max_examples=200)
@given(st.sampled_from(list(AWKWARD.values())), st.lists(st.tuples(st.integers(0, 220), DAMAGE), max_size=4))
def test_a_damaged_game_is_read_alike_by_all_and_spares_its_neighbours(tmp_path_factory, text, edits):
    for at, fragment in edits:
        text = text[:at] + fragment + text[at + 1 :]
    (path := tmp_path_factory.getbasetemp() / "damaged.pgn").write_bytes(f"{NEIGHBOUR}{text}\n\n{NEIGHBOUR}".encode())
    first, *_, last = main_lines(path)
    assert first == last == ITS_MOVES
