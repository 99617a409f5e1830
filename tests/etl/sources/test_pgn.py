"""PGN as it is really written, and as it is broken."""

import io

import chess
import chess.pgn
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etl._native import Parser, read_line
from etl.model import limits
from etl.model.errors import InputError
from etl.model.rules import Rules
from etl.model.schema import GAMES
from tests.games import games, random_games

pytestmark = pytest.mark.heavy

SAN = "1. e4 d5 2. e5 f5 3. exf6 Nc6 4. fxg7 Bd7 5. gxh8=Q e6 6. Nf3 Qe7 7. Bb5 O-O-O 8. O-O"
UCI = "e2e4 d7d5 e4e5 f7f5 e5f6 b8c6 f6g7 c8d7 g7h8q e7e6 g1f3 d8e7 f1b5 e8c8 e1g1"


def parse(text, block_bytes=None):
    data = text.encode() if isinstance(text, str) else text
    parser, step = Parser(Rules.of(50), None, at_seam=False), block_bytes or len(data) or 1
    for at in range(0, len(data), step):
        parser.feed(data[at : at + step])
    parser.finish(False)
    return parser.take_games().arrow().select(GAMES.names).to_pylist(), {
        reason: note[0] for reason, note in parser.report()["skipped"].items()
    }


@pytest.mark.parametrize(
    "moves",
    [
        SAN,
        UCI,
        UCI.replace("e8c8", "e8a8").replace("e1g1", "e1h1"),
        SAN.replace(". ", "."),
        SAN.replace(".", ""),
        SAN.replace(" ", "\n"),
        SAN.replace(" ", "\n\n"),
        SAN.replace(" ", "\u00a0"),
        SAN.replace("O", "0"),
        SAN.replace("O", "0").replace("-", "–"),
        SAN.lower(),
        SAN.upper(),
        SAN.replace("=Q", "Q"),
        SAN.replace("=Q", "(Q)"),
        SAN.replace("x", ""),
        SAN.replace("exf6", "exf6 e.p."),
        SAN.replace("exf6", "exf6e.p.").replace("Nc6", "3…Nc6"),
        SAN.replace("N", "♘").replace("B", "♝"),
        SAN.replace("e4", "e2-e4").replace("Nf3", "Ng1-f3"),
        SAN.replace("d5", "d5!? $14 +- ∞ N").replace("Bd7", "Bd7?!±"),
        SAN.replace("d5", "(1. d4 {a ) here} d5 (1... f5 1-0) 2. c4) 1... d5"),
        SAN.replace("d5", '{ over\n[%clk 0:01:00]\n\nlines, 1-0 " ( { [Event "x"] } d5 ; 2. d4 {\n'),
        SAN.replace("d5", "\n% an escaped line\nd5"),
    ],
)
def test_spellings_of_the_same_moves(moves):
    rows, skipped = parse(games(moves))
    assert ([row["moves"] for row in rows], skipped) == ([UCI], {})


CLEAN = games(SAN, White="Müller") + games("1. d4 { a comment } d5", "1/2-1/2") + games("1. c4", "0-1")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("[Event", "\ufeff[Event"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", " "),
        CLEAN.replace("\n", " \t\n  "),
        CLEAN.replace("\n\n[", "["),
        CLEAN.rstrip(),
        CLEAN + "\x1a",
        "My games (2024) {draft\n\n" + CLEAN,
        "[My games]\n\n" + CLEAN,
        "2024 club games\n" + CLEAN.replace("\n\n[", "\n\nNext round\n[") + "The end\n",
        CLEAN.replace("[White", "[WHITE").replace("[Result", "[result").replace("UTCDate", "utcdate"),
        CLEAN.replace("[Result ", "[ Result  ").replace('"]', '" ]'),
        CLEAN.replace("1/2-1/2", "½-½").replace("1-0", "1–0"),
        CLEAN.encode("cp1252"),
    ],
)
def test_ways_to_save_the_same_file(text):
    assert len(parse(CLEAN)[0]) == 3
    assert parse(text) == parse(text, block_bytes=1) == parse(CLEAN)


@pytest.mark.parametrize("between", ["\n\n", "\n", " "])
def test_games_without_tags(between):
    rows, skipped = parse(between.join(["1. e4 e5 1-0", "1.d4 d5 0-1", "c2c4 e7e5 1/2-1/2", "1. b3 *"]))
    assert [(row["moves"], row["result"]) for row in rows] == [
        ("e2e4 e7e5", "1-0"),
        ("d2d4 d7d5", "0-1"),
        ("c2c4 e7e5", "1/2-1/2"),
    ]
    assert skipped == {"unfinished": 1}


def test_the_result_tag_serves_where_the_moves_end_in_none():
    rows, skipped = parse('[Result "0-1"]\n\n1. e4 e5\n\n[Result "1-0"]\n\n1. d4')
    assert ([row["result"] for row in rows], skipped) == (["0-1", "1-0"], {})


@pytest.mark.parametrize("value", ['John "The King"', "a ] b [ c", "ends in \\", "Владимир"])
def test_awkward_tag_values(value):
    assert parse(games("1. e4", White=value))[0][0]["white"] == value


def test_escapes_in_tag_values():
    assert parse(games("1. e4", White=r"a \"b\"] \\ c"))[0][0]["white"] == 'a "b"] \\ c'


@pytest.mark.parametrize(
    ("written", "date"),
    [
        *(
            (text, "2024-01-15")
            for text in ["2024.01.15", "2024-1-15", "2024/01/15", "20240115", "2024-01-15T10:00:00"]
        ),
        *(
            (text, "2024-01-15")
            for text in ["15.01.2024", "15/01/2024", "01/15/2024", "15 Jan 2024", "January 15, 2024"]
        ),
        ("01.02.2024", "2024-02-01"),
        ("June 2024", "2024-06"),
        ("2024.01.??", "2024-01"),
        ("1997.??.??", "1997"),
        ("????.??.??", None),
    ],
)
def test_date_spellings(bench, written, date):
    bench.index(games("1. e4", UTCDate=None, Date=written))
    assert (bench.table("games")[0]["date"], bench.warnings) == (date, [])


@pytest.mark.parametrize("written", ["01/02/2024", "2024.13.01", "15.01.24", "yesterday"])
def test_an_unclear_date_is_not_guessed(bench, written):
    bench.index(games("1. e4", UTCDate=written))
    assert bench.table("games")[0]["date"] is None
    assert written in bench.warnings[0]


@pytest.mark.parametrize(
    ("tags", "identity"),
    [
        ({"Site": "https://lichess.org/abcdEFG1/black#12"}, ("lichess", "abcdEFG1")),
        ({"Site": "lichess.org/abcdEFG1wxyz"}, ("lichess", "abcdEFG1")),
        ({"Site": "?", "LichessURL": "https://lichess.org/abcdEFG1"}, ("lichess", "abcdEFG1")),
        ({"Site": "https://lichess.org/study/abcdEFG1"}, (None, None)),
        ({"Site": "https://lichess.org/analysis"}, (None, None)),
        ({"Site": "Chess.com", "Link": "https://www.chess.com/live/game/123"}, ("chesscom", "123")),
        ({"Site": "Chess.com", "Link": "https://www.chess.com/analysis/game/live/123?move=4"}, ("chesscom", "123")),
        ({"Site": "Chess.com", "Link": "https://www.chess.com/game/daily/123"}, ("chesscom", "daily/123")),
        ({"Site": "Chess.com"}, (None, None)),
    ],
)
def test_ids(tags, identity):
    [row], _ = parse(games("1. e4", **tags))
    assert (row["site"], row["id"]) == identity


CLOCKED = "1. e4 { [%clk 0:01:00] } 1... e5 { [%clk 0:01:00] } 2. Nf3 { [%clk 0:00:59] } 2... Nc6"


@pytest.mark.parametrize("gap", ["\n\n", "\n"])
@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (games("1. e4 e5 2. Ke3"), "illegal_move"),
        (games("1. e4 e5 2. O-O"), "illegal_move"),
        (games("e2e4 b7b6 d2d4 b8b7"), "illegal_move"),
        (games("1. e4 -- 2. d4"), "illegal_move"),
        (games("1. e4 d5 2. d5"), "illegal_move"),
        (games("1. a8", FEN="7k/P7/8/8/8/8/8/K7 w - - 0 1"), "illegal_move"),
        (games("1. d4 d5 2. Nf3 Nf6 3. Nd2"), "ambiguous_move"),
        (games("1. e4 Nf9 2. d4"), "unreadable_move"),
        (games("1. e4 e5 2. Sf3"), "unreadable_move"),
        (games("1. e4 e5 2. Кf3"), "unreadable_move"),  # noqa: RUF001
        (games("1. e4 { never closed e5"), "unclosed_comment"),
        (games("1. e4 { left open e5 2. Nf3 { closed } Nc6"), "unclosed_comment"),
        (games(CLOCKED.replace("}", "", 1)), "unclosed_comment"),
        (games("1. e4 (1. d4 e5"), "unclosed_variation"),
        (games("1. e4").replace('1700"]', "1700", 1), "garbled_tag"),
        (games("1. e4").replace("[WhiteElo", "WhiteElo"), "garbled_tag"),
        (games("1. e4").replace('[WhiteElo "1700"]', "#@!"), "garbled_tag"),
        (games("1. e4").replace('"Rated game"', "Rated game"), "garbled_tag"),
        (games("1. e4").replace('[UTCDate "2024.01.15"]', "[UTCDate"), "garbled_tag"),
        ('[Event "Tags alone"]\n[Result "1-0"]\n\n', "no_moves"),
        (games("1. e4", White="x" * (limits.MAX_TAG_BYTES + 1)), "tag_too_long"),
        (games("1. e4 {" + "x" * (limits.MAX_COMMENT_BYTES + 1) + "}"), "comment_too_long"),
        (games("1. e4 " + "(" * (limits.MAX_NESTING + 1) + ")" * (limits.MAX_NESTING + 1)), "variations_too_deep"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_game_is_counted_and_spares_its_neighbours(broken, reason, gap):
    before, after = games(CLOCKED), games(CLOCKED, "0-1")
    assert parse((before + broken + after).replace("\n\n", gap)) == (parse(before + after)[0], {reason: 1})


def test_an_unclosed_comment_spares_a_neighbour_without_tags():
    rows, skipped = parse("1. e4 { open e5 1-0\n1. d4 { shut } d5 0-1\n")
    assert ([row["moves"] for row in rows], skipped) == (["d2d4 d7d5"], {"unclosed_comment": 1})


def test_a_file_cut_at_any_byte_gives_its_whole_games():
    first, second = games(CLOCKED), games(CLOCKED, "0-1")
    for end in range(1, len(second.rstrip())):
        assert parse(first + second[:end]) == (parse(first)[0], {"cut_off": 1}), second[:end]


def test_a_game_past_the_limit_refuses_the_file(bench):
    with pytest.raises(InputError, match="limit of 16 MB"):
        bench.index(games("1. e4") + "x" * (limits.MAX_GAME_BYTES + 1))


FRAGMENTS = st.sampled_from([*'{}()[]"\\;%$*\n\r .½\ufeff', "1-0", "1.", "e4", "O-O", '[Event "', '[FEN "8/8', "\n\n"])


@settings(max_examples=500)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 9), FRAGMENTS), max_size=6), st.integers(1, 99))
def test_any_damage_to_one_game_spares_its_neighbours(edits, block_bytes):
    before, victim, after = games("1. a3"), games(CLOCKED), games("1. h3 {c}")
    for at, length, fragment in edits:
        victim = victim[:at] + fragment + victim[at + length :]
    rows, skipped = parse(before + victim + "\n\n" + after)
    assert (rows[:1], rows[-1:]) == (parse(before)[0], parse(after)[0])
    assert parse(before + victim + "\n\n" + after, block_bytes) == (rows, skipped)


def test_a_move_is_read_exactly_where_python_chess_finds_it_legal():
    rules, squares = Rules.of(1), chess.SQUARES
    for text in random_games(seed=6, count=4, plies=120):
        for node in list(chess.pgn.read_game(io.StringIO(text)).mainline())[::3]:
            board, fen = node.board(), node.board().fen()
            ours = chess.SquareSet(board.occupied_co[board.turn])
            tries = [chess.Move(a, b, piece) for a in ours for b in squares for piece in (None, chess.ROOK) if a != b]
            read = {read_line(fen, move.uci(), rules)["moves"] for move in tries} - {""}
            assert read == {move.uci() for move in board.legal_moves if move.promotion in (None, chess.ROOK)}
            assert all(read_line(fen, board.san(move), rules)["moves"] == move.uci() for move in board.legal_moves)


@pytest.mark.parametrize("block_bytes", [8191, 8193, 10_000, 30_000])
def test_long_and_short_games_are_read_across_large_blocks(block_bytes):
    text = "".join(games(f"1. e4 {{ {'word ' * words}}} e5") for words in [0, 3000, 10, 1, 1630, 1640, 0, 9000, 2] * 3)
    assert parse(text, block_bytes) == parse(text)
    assert [game["moves"] for game in parse(text)[0]] == ["e2e4 e7e5"] * 27
