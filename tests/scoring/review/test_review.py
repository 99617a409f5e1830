"""`tabiya review`: what it says of a game, and what it stores."""

import errno
import io
import shutil
import signal
import struct
from pathlib import Path

import chess
import chess.pgn
import chess.polyglot
import duckdb
import pytest
from msgspec.structs import replace

from etl.dataset import reviews
from etl.dataset.commit import commit_change
from etl.dataset.dataset import Dataset
from etl.files import locks
from etl.model import manifest
from explorer_local.notation.position import parse_position
from scoring.engine.evaluator import Evaluator
from scoring.review import run
from scoring.review.rules import chessmetrics
from tests.games import games
from tests.programs import report_missing

pytestmark = pytest.mark.heavy

GNUCHESS_BOOK = Path("/usr/share/games/gnuchess/book.bin")
LONG = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Nb8 d4 Nbd7 c4 c6 cxb5 axb5 Nc3 Bb7"
QUICK = "--nodes", 500, "--workers", 1


def review(bench, text, *options):
    engine = [] if "--engine" in options or "--nodes" in options else ["--no-engine"]
    return bench.json("review", bench.file(text), *engine, *options)


def column(game, name):
    return [move[name] for move in game["moves"]]


def exits(bench, lines, *options):
    found = review(bench, "".join(map(games, lines)), *options)["games"]
    return [game["book_exit"] and tuple(game["book_exit"].values()) for game in found]


def test_each_move_is_judged_by_the_searches_around_it_and_each_position_is_searched_once(bench, scripted):
    evals = {
        "": {"e4": 30, "d4": 25},
        "e4": {"e5": 30, "c5": 35},
        "e4 d5": {"exd5": 90, "e5": -211},
        "e4 d5 exd5": {"Qxd5": 80, "a6": 500},
        "e4 d5 exd5 Qxd5": {"Nc3": 80, "d4": 70},
        "e4 d5 exd5 Qxd5 Qg4": {"Bxg4": -920, "e5": 0},
    }
    text = games("1. e4 d5 2. exd5 Qxd5 3. Qg4", "0-1") + games("1. e4 d5")
    found = review(bench, text, "--engine", scripted(evals))
    game = found["games"][0]
    assert [(move["ply"], move["san"], move["cpl"], move["class"], move["best"]) for move in game["moves"]] == [
        (1, "e4", 0, "Best", "e4"),
        (2, "d5", 60, "Good", "e5"),
        (3, "exd5", 0, "Brilliancy", "exd5"),
        (4, "Qxd5", 0, "Best", "Qxd5"),
        (5, "Qg4", 1000, "Blunder", "Nc3"),
    ]
    assert column(game, "eval") == [0.3, 0.9, 0.8, 0.8, -9.2]
    assert game["accuracy"] == pytest.approx({"white": 200 / 3, "black": (53.452 + 100) / 2}, abs=1e-3)
    assert found["searched"] == len((bench.folder / "engine.log").read_text().splitlines()) == len(evals)
    lichess = review(bench, text, "--engine", scripted({}), "--model", "LICHESS")
    assert column(lichess["games"][0], "class") == ["Best", "Inaccuracy", "Best", "Best", "Blunder"]
    assert lichess["stored"] == 2


@pytest.mark.parametrize(("moves", "result"), [("f3 e5 g4 Qh4#", "0-1"), ("e3 f6 a3 g5 Qh5#", "1-0")])
def test_stockfish_sees_a_mate_allowed_and_given(bench, stockfish, moves, result):
    [game] = review(bench, games(moves, result), "--nodes", 3000)["games"]
    allowed, given = game["moves"][-2:]
    assert (allowed["class"], allowed["accuracy"], given["cpl"], given["accuracy"]) == ("Blunder", 0, 0, 100)
    assert game["ending"] == "checkmate"


def test_without_an_engine_the_games_own_evals_serve_and_the_rest_is_null(bench):
    text = games(
        "1. f3 {[%eval -0.5]} e5 {[%eval -0.2,18] [%clk 1:02:03.5]} 2. a3 a6 {[%eval 0]} 3. g4 {[%eval #-1]} Qh4#"
    )
    result = bench.run("review", bench.file(text), "--no-engine")
    assert "2 moves cannot be judged without an eval" in result.stderr
    [game] = review(bench, text)["games"]
    assert column(game, "cpl") == [None, 30, None, None, 1000, 0]
    assert column(game, "class") == [None, "Great", None, None, "Blunder", "Best"]
    assert column(game, "best") == [None] * 5 + ["Qh4#"]
    assert column(game, "clock") == [None, 3723.5, None, None, None, None]
    assert (game["book_exit"], game["follow_up"]) == (None, {"white": None, "black": None})
    assert column(game, "book") == [None] * 6


def test_a_mean_needs_most_of_its_moves(bench):
    text = games("f3 e5 g4 Qh4#") + games("f3 {[%eval 0]} e5 {[%eval 0]} g4 {[%eval #-1]} Qh4#")
    for model, blunder in ("chessmetrics", 0), ("lichess", pytest.approx(10.8, abs=0.1)):
        found = [game["accuracy"] for game in review(bench, text, "--model", model)["games"]]
        assert found == [{"white": None, "black": None}, {"white": blunder, "black": pytest.approx(100)}]


def test_an_only_move_loses_nothing(bench):
    [game] = review(bench, games("1. e4 f6 2. Qh5+ {[%eval 0]} g6 {[%eval 5]}"))["games"]
    assert (game["moves"][-1]["cpl"], game["moves"][-1]["class"]) == (0, "Best")


def test_the_phase_goes_by_the_movers_rating(bench):
    [game] = review(bench, games(LONG, WhiteElo=599, BlackElo=1800))["games"]
    assert [column(game, "phase")[side::2].count("Opening") for side in (0, 1)] == [8, 11]


@pytest.mark.parametrize("ply", [3, 4])
def test_follow_up_and_transition_are_the_5_and_10_moves_from_the_exit_on(bench, ply):
    words, value, text = LONG.split(), 0, ""
    bench.index(games(" ".join(words[: ply - 1]), times=10))
    for at, word in enumerate(words, 1):
        value += -at if at % 2 else at
        text += f"{word} {{[%eval {value / 100}]}} "
    [game] = review(bench, games(text))["games"]
    assert game["book_exit"] == {"ply": ply, "by": "white" if ply % 2 else "black"}
    assert column(game, "book") == [at < ply for at in range(1, len(words) + 1)]
    for side, first in ("white", ply + 1 - ply % 2), ("black", ply + ply % 2):
        for name, moves in ("follow_up", 5), ("transition", 10):
            assert game[name][side] == pytest.approx(
                sum(map(chessmetrics.accuracy, range(first, first + 2 * moves, 2))) / moves
            )


def test_the_datasets_book_is_what_enough_games_reached_by_any_order(bench):
    bench.index(
        games("d4 Nf6 c4 e6", times=10)
        + games("c4 Nf6 g3", times=10, WhiteElo=2300, BlackElo=2300)
        + games("e4", times=9)
    )
    lines = ["d4 Nf6 c4 e6 a3", "c4 Nf6 d4 e6 a3", "d4 a6", "e4", "d4 Nf6"]
    assert exits(bench, lines) == [(5, "white"), (5, "white"), (2, "black"), (1, "white"), None]
    assert exits(bench, ["e4 e5"], "--book-games", 9) == [(2, "black")]
    assert exits(bench, ["d4", "c4 e5"], "--book-ratings", 2200) == [(1, "white"), (2, "black")]


def test_both_move_orders_leave_gnuchesss_book_at_the_same_point(bench):
    if not GNUCHESS_BOOK.exists():
        report_missing("gnuchess-book")
    lines = [f"{start} e6 3. Nc3 Bb4 4. Kd2 d5" for start in ("1. d4 Nf6 2. c4", "1. c4 Nf6 2. d4")]
    assert exits(bench, lines, "--book", GNUCHESS_BOOK) == [(7, "white")] * 2


def polyglot(*entries):
    rows = [
        (chess.polyglot.zobrist_hash(parse_position(moves=line)), chess.Move.from_uci(uci)) for line, uci in entries
    ]
    return b"".join(sorted(struct.pack(">QHHI", key, m.from_square << 6 | m.to_square, 0, 0) for key, m in rows))


def test_a_move_is_book_if_it_is_listed_or_reaches_a_listed_position(bench):
    book = bench.file(
        polyglot(
            ("e4", "e7e5"), ("e4 e5 Nf3 Nf6 Bc4 Bc5", "e1h1"), ("e4 e5 Nf3", "g8f6"), ("e4 e5 Nf3 Nf6 Bc4", "a7a6")
        ),
        "b.bin",
    )
    lines = ["e4 e5 Nf3 Nf6 Bc4 Bc5 O-O O-O", "e4 c5", "d4"]
    assert exits(bench, lines, "--book", book) == [(8, "black"), (2, "black"), (1, "white")]


@pytest.mark.parametrize("damage", ["cut", "empty", "zeros", "text", "missing", "folder"])
def test_a_damaged_book_is_named_and_no_dataset_is_made(bench, damage):
    content = {"cut": polyglot(("", "e2e4"))[:-1], "empty": b"", "zeros": bytes(64), "text": games("e4").encode()[:96]}
    book = bench.folder / "my.bin"
    if damage in content:
        book.write_bytes(content[damage])
    elif damage == "folder":
        book.mkdir()
    assert "my.bin" in bench.run("review", bench.file(games("e4")), "--no-engine", "--book", book, status=2).stderr
    assert not bench.root.exists()


def test_who_left_a_repertoire_first_and_what_it_has(bench):
    white = bench.file("1. d4 Nf6 (1... d5 2. c4 e6 3. Nc3) (1... e6 2. c4) 2. c4 e6 3. Nc3 Bb4 4. e3 *")
    black = bench.file("1. e4 c5 *\n\n1. d4 d5 *")
    departures = {
        "d4 d5 Nf3": (3, "white", "c4"),
        "d4 f5 g3": (2, "black", None),
        "d4 e6 c4 Nf6 Nf3": (5, "white", "Nc3"),
        "d4 d5 c4 e6 Nc3 Nf6 a3": (None, None, None),
        "d4": (None, None, None),
    }
    text = "".join(games(line, White="Me") for line in departures) + games("e4 e5", Black="Me")
    options = "--white-repertoire", white, "--black-repertoire", black
    found = [game["repertoire"] for game in review(bench, text, *options, "--player", "me")["games"]]
    assert [tuple(each["white"].values()) for each in found[:-1]] == list(departures.values())
    assert [each["black"] for each in found] == [None] * 5 + [{"ply": 2, "by": "black", "expected": "c5"}]
    assert review(bench, text, *options)["games"][-1]["repertoire"]["white"]["expected"] == "d4"
    assert "2. Nf3, not c4" in bench.run("review", bench.file(text), "--no-engine", *options).stdout


def test_a_grown_export_costs_only_its_new_games(bench, stockfish):
    old = games("e4 e5") + games("d4 d5", Site="?", times=2)
    first, before = review(bench, old, *QUICK), bench.snapshot()
    again = review(bench, old, *QUICK)
    assert (first["searched"], again["searched"], again["stored"], again["games"]) == (5, 0, 3, first["games"])
    assert bench.snapshot() == before
    grown = review(bench, games("e4 c5") + old, *QUICK)
    assert (grown["searched"], grown["stored"], len(bench.table("reviews"))) == (1, 3, 4)


def test_a_review_is_replaced_when_what_it_rests_on_changes(bench, stockfish):
    text = games("e4 e5")
    assert column(review(bench, text)["games"][0], "cpl") == [None, None]
    judged = column(review(bench, text, *QUICK)["games"][0], "cpl")
    assert None not in judged
    assert column(review(bench, text)["games"][0], "cpl") == judged
    assert review(bench, text, "--nodes", 600)["searched"] == 3
    bench.index(games("e4", times=10))
    found = review(bench, text, "--nodes", 600)
    assert (found["searched"], found["games"][0]["book_exit"]["ply"]) == (0, 2)
    assert len(review(bench, text.replace("e5", "e5 Nf3"))["games"][0]["moves"]) == 3
    assert len(bench.table("reviews")) == 1
    bench.run("dataset", "verify")


def test_an_interrupted_run_resumes(bench, stockfish, monkeypatch):
    text, receive = games("e4 e5") + games("d4 d5 c4"), Evaluator._receive

    def interrupt(evaluator, *found):
        receive(evaluator, *found)
        if evaluator.searched == 4:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(run, "BATCH_GAMES", 1)
        patch.setattr(Evaluator, "_receive", interrupt)
        bench.run("review", bench.file(text), *QUICK, status=1)
    found = review(bench, text, *QUICK)
    assert (found["stored"], found["searched"]) == (1, 2)


def test_full_files_are_rewritten_only_for_a_game_of_theirs(bench, monkeypatch):
    monkeypatch.setattr(reviews, "FILE_ROWS", 2)
    texts = [games("e4") for _ in range(5)]
    review(bench, "".join(texts[:4]))
    full = manifest.load(bench.root).reviews
    review(bench, texts[4])
    review(bench, texts[0].replace("e4", "d4"))
    assert [file in manifest.load(bench.root).reviews for file in full] == [False, True]
    assert sorted(row["moves"][0]["san"] for row in bench.table("reviews")) == ["d4"] + ["e4"] * 4


def test_of_a_game_that_merged_datasets_hold_twice_the_newest_review_counts(bench, new_bench):
    text, other = games("e4", White="Me"), new_bench()
    review(other, text)
    review(bench, text.replace("e4", "d4"))
    [file] = manifest.load(other.root).reviews
    shutil.copy(other.root / file.path, copy := bench.folder / "copy")
    commit_change(bench.root, lambda now: replace(now, reviews=(*now.reviews, file)), {file.path: copy})
    assert bench.json("insights", "--player", "me")["games"] == 1
    [row] = reviews.read_reviews(
        dataset := Dataset(bench.root), reviews.review_heads(dataset)["game"].to_pylist()
    ).to_pylist()
    assert row["moves"][0]["san"] == "d4"


def test_a_dataset_at_a_url_gives_its_book_and_reviews_and_new_ones_stay_here(bench, site):
    bench.index(games("e4", times=10))
    review(bench, games("d4", White="Me"))
    shutil.copytree(bench.root, site.folder / "club")
    shared_at = "--dataset", f"{site.url}/club"
    assert exits(bench, ["e4 e5"], *shared_at) == [(2, "black")]
    review(bench, games("c4", White="Me"), *shared_at)
    assert [bench.json("insights", "--player", "me", *where)["games"] for where in (shared_at, ())] == [2, 1]


def test_a_game_without_a_name_for_its_opening_takes_the_best_names_at_hand(bench):
    text, names = games("e4 e5 Ke2") + games("e4", Opening="Mine"), "eco\tname\tpgn\nC20\t{}\t1. e4 e5 2. Ke2\n"

    def named(*options):
        return [game["opening"] for game in review(bench, text, *options)["games"]]

    assert named() == ["King's Pawn Game", "Mine"]
    bench.file(names.format("Downloaded"), "dataset/openings/c.tsv")
    assert named() == ["Downloaded", "Mine"]
    assert named("--openings", bench.file(names.format("Given"), "names.tsv")) == ["Given", "Mine"]


def test_a_read_only_dataset_gives_reviews_and_says_that_they_are_not_stored(bench, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    bench.index(games("e4"))
    monkeypatch.setattr(locks, "committing", refuse)
    assert "not stored" in bench.run("review", bench.file(games("e4")), "--no-engine").stderr


def test_the_manuals_sql_runs_and_its_tables_name_every_column(bench, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "review.md").read_text()
    review(bench, games("e4 {[%eval 0]} e5 {[%eval 1]}", Black="Student"))
    monkeypatch.chdir(bench.root)
    assert duckdb.sql(manual.split("```sql")[1].split("```")[0]).fetchall() == [("Opening", 1, 34.8)]
    schema = reviews.REVIEWS.schema
    names = [*schema.names, *(field.name for field in schema.field("moves").type.value_type)]
    assert [name for name in names if f"`{name}`" not in manual] == []


ANNOTATED = """{Round 3.} 1. e4! {[%clk 0:05:00] my {best] try} e5 $14 ; so far
2. Qh5 $5 (2. Nf3 {sound} (2. f4) Nc6) +- 2... Nf6 {[%eval 9.9] [%clk 0:04:00]}"""


def test_annotated_pgn_keeps_what_the_user_wrote_and_does_not_grow_when_reviewed_again(bench, scripted):
    evals = {
        "": {"e4": 30},
        "e4": {"e5": 30},
        "e4 e5": {"Nf3 Nc6": 30},
        "e4 e5 Qh5": {"Nc6 Bc4": -90},
        "e4 e5 Qh5 Nf6": 150,
    }
    name, first, second = 'A \\"} 1. d4 {\\"] \\\\', bench.folder / "first.pgn", bench.folder / "second.pgn"
    options = "--engine", scripted(evals)
    bench.run("review", bench.file(games(ANNOTATED, White=name, Board="3")), *options, "-o", first)
    game = chess.pgn.read_game(io.StringIO(first.read_text()))
    e4, e5, queen, knight = game.mainline()
    assert not game.errors
    assert (game.headers["White"], game.headers["Board"], game.comments) == ('A "} 1. d4 {"] \\', "3", ["Round 3."])
    assert [node.nags for node in game.mainline()] == [{1}, {14}, {5}, {2}]
    assert [node.eval().white().score() for node in game.mainline()] == [30, 30, -90, 150]
    assert (e4.clock(), knight.clock()) == (300, 240)
    assert "my best] try" in " ".join(e4.comments)
    assert "so far" in " ".join(e5.comments)
    assert "+-" in " ".join(queen.comments)
    assert [node.san() for node in e5.variations] == ["Qh5", "Nf3", "f4"]
    assert "Mistake (-0.90 to +1.50). Nc6 was best." in " ".join(knight.comments)
    assert queen.variations[1].end().san() == "Bc4"
    bench.run("review", first, *options, "-o", second)
    assert second.read_text() == first.read_text()


def test_an_output_is_refused_before_any_work_if_it_is_an_input_or_of_no_format(bench):
    source = bench.file(text := games("e4"), "in/games.pgn")
    assert "is an input too" in bench.run("review", source.parent, "-o", source, status=2).stderr
    assert "must end in" in bench.run("review", source, "-o", bench.folder / "games.txt", status=2).stderr
    assert (source.read_text(), bench.root.exists()) == (text, False)


def test_a_folder_of_other_files_is_never_made_a_dataset(bench):
    bench.file("mine", "dataset/README.md")
    assert "holds other files" in bench.run("review", bench.file(games("e4")), "--no-engine", status=2).stderr
