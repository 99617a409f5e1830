"""JSON from Lichess and Chess.com gives what its PGN gives. All games here are invented."""

import bz2
import gzip
import json

import chess.pgn
import pytest

from etl.model.budget import Budget
from etl.model.errors import InputError
from etl.model.limits import MAX_JSON_GAME_BYTES, MAX_JSON_NESTING
from tests.games import archive, games, pzstd

pytestmark = pytest.mark.heavy

SMALL = Budget(1, spill_bytes=20_000, sketch_bytes=1, merge_bytes=4000, min_piece_bytes=3000, max_piece_bytes=3000)
PGN = """[Event "rated blitz game"]
[Site "https://lichess.org/Online01"]
[White "Student"]
[Black "Rival"]
[Result "1-0"]
[UTCDate "2024.03.05"]
[UTCTime "12:00:00"]
[WhiteElo "1500"]
[BlackElo "1480"]
[Variant "Standard"]
[TimeControl "180+2"]
[ECO "C40"]
[Opening "King's Knight Opening"]
[Termination "Normal"]

1. e4 { [%eval 0.2] [%clk 0:03:00] } 1... e5 { [%eval -0.05] [%clk 0:03:00] }
2. Nf3 { [%eval 0.3] [%clk 0:02:59] } 2... Ke7?? { [%eval #9] [%clk 0:02:51] } 1-0
"""
EXTRAS = {
    "opening": {"eco": "C40", "name": "King's Knight Opening", "ply": 3},
    "clocks": [18003, 18003, 17850, 17149, 17000],
    "analysis": [{"eval": 20}, {"eval": -5}, {"eval": 30}, {"mate": 9, "judgment": {"name": "Blunder"}}],
}


def player(name, rating=1500, **user):
    return {"user": {"name": name, "id": name.lower(), **user}, "rating": rating}


def lichess(number=1, white=None, black=None, **fields):
    game = {
        "id": f"Online{number:02}" if number < 100 else f"O{number:07}",
        "rated": True,
        "variant": "standard",
        "speed": "blitz",
        "createdAt": 1709640000999,
        "status": "resign",
        "players": {
            "white": player("Student") if white is None else white,
            "black": player("Rival", 1480) if black is None else black,
        },
        "winner": "white",
        "moves": "e4 e5 Nf3 Ke7",
        "clock": {"initial": 180, "increment": 2, "totalTime": 260},
    }
    return {name: value for name, value in (game | fields).items() if value is not None}


def chesscom(number=1001, **fields):
    url = f"https://www.chess.com/game/live/{number}"
    tags = {"Event": "Live Chess", "Site": "Chess.com", "White": "Student", "Black": "Rival", "Link": url}
    return {
        "url": url,
        "pgn": games("1. e4 {[%clk 0:09:58.1]} 1... e5", TimeControl=600, **tags),
        "time_control": "600",
        "end_time": 1709640000,
        "rated": True,
        "rules": "chess",
        "white": {"rating": 1500, "result": "win", "username": "Student"},
        "black": {"rating": 1480, "result": "resigned", "username": "Rival"},
    } | fields


def lines(*values):
    return "".join(json.dumps(value, separators=(",", ":")) + "\n" for value in values)


def columns(bench, *names):
    return [tuple(row[name] for name in names) for row in bench.table("games")]


@pytest.mark.parametrize(
    "fields",
    [EXTRAS, EXTRAS | {"pgn": PGN}, {"pgn": PGN, "moves": None}, EXTRAS | {"pgn": PGN.partition("\n\n")[2]}],
    ids=["fields", "both", "pgn", "pgn without tags"],
)
def test_a_lichess_game_gives_the_tables_and_the_review_of_its_pgn(new_bench, fields):
    found = []
    for text in PGN, lines(lichess(**fields)):
        bench = new_bench()
        review = bench.json("review", file := bench.file(text), "--no-engine")["games"]
        bench.index(file)
        found.append([review, *map(bench.table, ("games", "positions", "evals"))])
    assert found[0] == found[1]
    assert [move["clock"] for move in found[1][0][0]["moves"]] == [180, 180, 179, 171]
    assert sorted(row["cp"] for row in found[1][3]) == [-5, 20, 30]


THREE = [lichess(number) for number in (1, 2, 3)]
SHAPES = {
    "lines": lines(*THREE).encode(),
    "windows": b"\xef\xbb\xbf\r\n" + lines(*THREE).replace("\n", "\r\n\r\n").encode(),
    "utf-16": lines(*THREE).encode("utf-16"),
    "list": json.dumps(THREE).encode(),
    "indented list": json.dumps(THREE, indent=2, sort_keys=True).encode(),
    "indented games": "".join(json.dumps(game, indent=2) for game in THREE).encode(),
    "joined files": b"".join(json.dumps([game]).encode("utf-8-sig") for game in THREE),
    "games first": json.dumps({"games": THREE, "total": 3, "more": {"a": [1]}}).encode(),
    "games last": json.dumps({"user": "Student", "games": THREE}).encode(),
    "gzip": gzip.compress(lines(*THREE).encode()),
    "bz2": bz2.compress(lines(*THREE).encode()),
    "pzstd": pzstd(lines(*THREE).encode(), 100),
    "zip": archive({"a.ndjson": lines(*THREE[:2]), "b.JSON": json.dumps(THREE[2])}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_json_is_known_by_its_content_in_any_shape(bench, shape):
    result = bench.index(bench.file(SHAPES[shape], "download"))
    assert (columns(bench, "id"), result.skipped, bench.warnings) == ([(game["id"],) for game in THREE], {}, [])


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: pzstd(data, 5000)])
@pytest.mark.parametrize("write", [lambda many: lines(*many), json.dumps])
def test_a_long_file_is_read_in_pieces(bench, pack, write):
    many = [lichess(number, white=player("Élève")) for number in range(100, 1100)]
    bench.index(pack(write(many).replace("\\u00e8", "è").encode()), budget=SMALL)
    assert columns(bench, "id", "white") == [(game["id"], "Élève") for game in many]


def test_a_list_may_be_longer_than_the_limit_for_one_game(bench):
    month = {"games": [chesscom(number, tcn="x" * (MAX_JSON_GAME_BYTES // 2)) for number in range(1, 6)]}
    assert bench.index(json.dumps(month)).games == 5


def test_json_comes_through_a_pipe(bench):
    assert bench.json("index", "-", stdin=lines(*THREE))["games"] == 3
    assert len(bench.json("review", "-", "--no-engine", stdin=lines({"games": [chesscom()]}))["games"]) == 1


@pytest.mark.parametrize(
    ("status", "winner", "result", "termination"),
    [
        ("mate", "black", "0-1", "Normal"),
        ("draw", None, "1/2-1/2", "Normal"),
        ("stalemate", None, "1/2-1/2", "Normal"),
        ("outoftime", "white", "1-0", "Time forfeit"),
        ("outoftime", None, "1/2-1/2", "Time forfeit"),
        ("timeout", "black", "0-1", "Time forfeit"),
        ("cheat", "white", "1-0", "Rules infraction"),
        ("noStart", "white", "1-0", "Abandoned"),
        ("insufficientMaterialClaim", None, "1/2-1/2", "Insufficient material"),
        ("unknownFinish", None, "1/2-1/2", "Unknown"),
    ],
)
def test_the_status_and_the_winner_give_the_result(bench, status, winner, result, termination):
    bench.index(lines(lichess(status=status, winner=winner)))
    assert columns(bench, "result", "termination") == [(result, termination)]


def test_games_that_do_not_count_are_skipped_for_the_reasons_that_their_pgn_is(bench):
    text = lines(
        *(lichess(status=status, winner=None) for status in ("created", "started", "aborted", "newStatus")),
        *(lichess(variant=variant) for variant in ("chess960", "kingOfTheHill", "threeCheck")),
        lichess(variant="crazyhouse", moves="e4 d5 exd5 Qxd5 @e4"),
        lichess(moves=None),
        lichess(black=player("Engine", title="BOT")),
    )
    variants = {f"variant_{name}": 1 for name in ("chess960", "kingofthehill", "threecheck", "crazyhouse")}
    assert bench.index(text).skipped == {"unfinished": 4, "no_moves": 1, "bot": 1, **variants}


def test_anonymous_players_the_ai_and_correspondence(bench):
    slow = {"clock": None, "speed": "correspondence", "rated": False}
    bench.index(lines(lichess(1, {}, {"aiLevel": 3}, **slow), lichess(2, {"name": "Guest"}, daysPerTurn=3, **slow)))
    assert columns(bench, "white", "black", "white_rating", "rated", "time_control", "speed") == [
        ("Anonymous", "lichess AI level 3", None, False, "-", "correspondence"),
        ("Guest", "Rival", None, False, "3 days per move", "correspondence"),
    ]


def test_a_game_from_a_position_keeps_its_move_numbers(bench):
    fen = "4k3/8/8/8/8/8/4P3/4K3 b - - 0 40"
    file = bench.file(lines(lichess(variant="fromPosition", initialFen=fen, moves="Kd7 e4")))
    bench.index(file)
    assert columns(bench, "fen", "moves") == [(fen, "e8d7 e2e4")]
    bench.run("review", file, "--no-engine", "-o", output := bench.folder / "out.pgn")
    assert "40... Kd7" in output.read_text()
    with output.open() as written:
        assert chess.pgn.read_game(written).end().board().fullmove_number == 41


def test_values_as_other_programs_save_them(bench):
    game = lichess(
        white=player("Student", 1500.0), black=player("Rival", "1480"), createdAt="2024-03-05T13:00:00+01:00"
    )
    bench.index(lines(game | {"pgn": None, "clocks": None}))
    assert [(*row[:3], str(row[3])) for row in columns(bench, "white_rating", "black_rating", "date", "time")] == [
        (1500, 1480, "2024-03-05", "12:00:00")
    ]


@pytest.mark.parametrize("name", ['A"]\n[BlackTitle "BOT', 'A"][Result "0-1', "A\\", 'A\\"]', "{A", "A\r\n\r\n1. d4 *"])
def test_a_name_stays_text(bench, name):
    bare = chesscom(pgn='[Result "1-0"]\n\n1. e4 1-0', white={"username": name})
    bench.index(lines(lichess(white=player(name)), bare))
    assert columns(bench, "white", "result") == [(name.replace("\n", " ").replace("\r", " "), "1-0")] * 2


@pytest.mark.parametrize("moves", ['e4 1-0\n\n[Event "x"]\n\n1. d4', "e4 {", "e4 0-1 d4", "e4 ; e5"])
def test_moves_cannot_make_another_game(bench, moves):
    result = bench.index(lines(lichess(moves=moves)))
    assert (result.games, result.skipped.total()) == (0, 1)


def test_a_month_of_chesscom_gives_the_rows_of_its_pgn_and_whether_games_were_rated(new_bench):
    month, from_json, from_pgn = [chesscom(1001), chesscom(1002, rated=False)], new_bench(), new_bench()
    from_json.index(json.dumps({"games": month}))
    from_pgn.index("".join(game["pgn"] for game in month))
    assert columns(from_json, "site", "id", "speed", "rated") == [
        ("chesscom", "1001", "rapid", True),
        ("chesscom", "1002", "rapid", False),
    ]
    assert [row | {"rated": None} for row in from_json.table("games")] == from_pgn.table("games")
    assert from_json.rows() == from_pgn.rows()


def test_months_may_be_joined_or_empty_and_variants_are_counted_as_skipped(bench):
    bughouse = {name: value for name, value in chesscom(3, rules="bughouse").items() if name != "pgn"}
    months = [chesscom(1)], [], [chesscom(2), bughouse, chesscom(4, rules="kingofthehill")]
    result = bench.index("".join(json.dumps({"games": month}) for month in months))
    assert (result.games, result.skipped) == (2, {"variant_bughouse": 1, "variant_kingofthehill": 1})


@pytest.mark.parametrize("write", [lambda two: lines(*two), lambda two: json.dumps({"games": two}, indent=1)])
def test_json_that_is_cut_anywhere_gives_its_whole_games_and_a_warning(new_bench, write):
    text = write([lichess(1), lichess(2, white=player("É\\"), rated=False, eval=-1.5e-7)])
    for end in range(text.index("Online02"), text.rindex("}"), 5):
        bench = new_bench()
        assert len(bench.json("review", bench.file(text[:end]), "--no-engine")["games"]) in (1, 2)
    assert bench.index(text[:-30]).games == 1
    assert "is cut off" in bench.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines({"fen": "8/8/8/8/8/8/8/K6k w - -", "evals": []}), "no games: it is JSON of Lichess's evals"),
        (lines({"archives": ["https://example.org/2024/03"]}), "Chess.com's list of a player's months"),
        (lines({"code": 0, "message": "User not found."}), "error message in JSON, 'User not found.'"),
        (lines({"error": "Not found"}), "error message in JSON, 'Not found'"),
        (lines({"id": "student", "perfs": {}}), "no game of Lichess or Chess.com, with the keys id, perfs"),
        (lines({"games": []}), "an empty list"),
        ("[]", "an empty list"),
        (lines(*THREE, {"error": "Too many requests"}), "line 4, has among its games a server's error"),
        (lines(*THREE) + '{"id": oops}\n' + lines(*THREE), "line 4, is not valid JSON"),
        (lines(*THREE) + PGN, "line 4, is not valid JSON"),
        (lines(THREE[0], lichess(winner="grey")), "line 2, has a game that cannot be read.*winner"),
        (lines(lichess(createdAt=10**18)), "line 1, has a game that cannot be read"),
        ('{"id": ' + "9" * 5000 + "}", "number that is too long"),
        (lines(*THREE).replace("Rival", "René").encode("cp1252"), "not UTF-8"),
        ("My games\n" + lines(*THREE), "has JSON within its text"),
    ],
)
def test_other_json_is_refused_with_the_cause(bench, text, cause):
    with pytest.raises(InputError, match=f"my.json.*{cause}"):
        bench.index(bench.file(text, "my.json"))


@pytest.mark.parametrize("start", ['{"Chess" is a game}\n', '{"Fischer": my hero}\n', "[My games]\n"])
def test_pgn_that_starts_with_a_bracket_is_no_json(bench, start):
    assert bench.index(start + PGN).games == 1


@pytest.mark.parametrize(("start", "filling"), [(b'{"id": "', b"x"), (b'{"games": [', b" ")])
def test_a_value_or_a_gap_past_the_limit_is_refused_before_it_ends(bench, start, filling):
    endless = gzip.compress(start) + gzip.compress(filling * MAX_JSON_GAME_BYTES) * 1000
    with pytest.raises(InputError, match=r"line 1, .*past the limit of 4 MB"):
        bench.index(endless)


@pytest.mark.parametrize("depth", [MAX_JSON_NESTING, 100_000])
def test_nesting_past_the_limit_is_refused(bench, depth):
    for text in '{"a":' + "[" * depth + "]" * depth + "}", lines(lichess()) + "[" * (depth + 1):
        with pytest.raises(InputError, match="nests JSON past the limit of 100 levels"):
            bench.index(text)


@pytest.mark.parametrize("moment", [1709640000, 1709640000000])
@pytest.mark.parametrize("rating", [float("nan"), None, "N/A", "?"])
def test_times_are_in_seconds_or_milliseconds_and_a_rating_may_be_missing(bench, moment, rating):
    bare = chesscom(pgn="1. e4 1-0", end_time=moment, white={"rating": rating})
    bench.index(lines(lichess(white=player("Student", rating), createdAt=moment), bare))
    assert columns(bench, "date", "white_rating", "black_rating") == [("2024-03-05", None, 1480)] * 2
