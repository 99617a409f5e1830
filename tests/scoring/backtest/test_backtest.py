"""`tabiya backtest` and `compare`, on games whose figures can be worked out by hand."""

from math import sqrt
from xml.etree import ElementTree

import pytest
from pytest import approx

from tests.games import games
from tests.worlds import scoring

pytestmark = pytest.mark.heavy

SICILIAN = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"
INDIAN = "rnbqkb1r/pppppppp/5n2/8/3P4/8/PPP1PPPP/RNBQKBNR w KQkq - 1 2"


@pytest.fixture(scope="module")
def club(new_bench):
    """Black scores 50% against 1. e4, in January as in February."""
    bench = new_bench()
    table = {
        "e4 e5 Nf3 Nc6": (40, 60),
        "e4 c5 Nf3 d6 d4": (32, 8),
        "e4 c5 Nf3 Nc6 d4": (8, 12),
        "e4 c5 c3 d5 exd5": (5, 15),
        "e4 c5 Nc3 Nc6": (9, 3),
        "e4 c5 b4 cxb4": (6, 2),
        "d4 Nf6 c4 e6 Nf3 b6": (30, 10),
        "d4 Nf6 Nf3 e6 c4 d5": (4, 6),
    }
    bench.index(
        "".join(scoring(m, *wins, UTCDate=f"2024.0{month}.15") for m, wins in table.items() for month in (1, 2))
    )
    bench.test = lambda text, *options: bench.json("backtest", bench.file(text), "--side", "black", *options)
    return bench


COURSE = "1. e4 c5 2. Nf3 (2. c3 d5) d6 *"


def test_score_coverage_worst_lines_and_gaps(club):
    found = club.test(COURSE, "--since", "2024-02")
    assert (found["games"], found["baseline"], found["coverage"]) == (200, 0.5, approx(0.8))
    assert found["score"] == approx(0.6 * 0.8 + 0.2 * 0.25 + 0.2 * 0.75)
    margin = 1.96 * sqrt(0.25 * (0.6**2 / 40 + 0.2**2 / 20 + 0.12**2 / 12 + 0.08**2 / 8))
    assert found["interval"] == approx([0.68 - margin, 0.68 + margin], abs=1e-4)
    assert found["coverage_by_move"] == [{"move": 2, "in_book": approx(0.8), "covered": approx(0.8)}]
    assert [(line["moves"], line["score"]) for line in found["worst_lines"]] == [(["e4", "c5", "c3", "d5"], 0.25)]
    assert [(gap["reply"], gap["chance"]) for gap in found["gaps"]] == [("Nc3", 0.12), ("b4", 0.08)]
    assert (found["overlap"], "refuted" in found) == (None, False)
    shown = club.run("backtest", club.file(COURSE), "--side", "black").stdout
    assert all(words in shown for words in ("400 games from 1. e4", "68.0% ±", "a real gain", "2. Nc3", "2. c3 d5"))


def test_a_result_counts_against_what_the_ratings_predicted(bench):
    bench.index(scoring("e4 c5", 76, 24, BlackElo=1900) + scoring("e4 e5", 50, 50, WhiteElo="?"))
    found = bench.json("backtest", bench.file("1. e4 c5"), "--side", "black")
    assert (found["score"], found["baseline"]) == approx((0.5, 0.5))


def test_a_game_that_ends_on_our_move_counts(bench):
    bench.index(games("f3 e5 g4 Qh4", "0-1", 30) + games("f3 e5 g4 d5 h3", "1-0", 30))
    found = bench.json("backtest", bench.file("1. f3 e5 2. g4 Qh4#"), "--side", "black")
    assert (found["score"], found["interval"][1], found["coverage"]) == (1, 1, 1)


def test_a_reply_that_transposes_is_no_gap(club):
    found = club.test("1. d4 Nf6 2. c4 (2. Nf3 e6 3. g3 d5) e6 3. Nf3 b6")
    assert (found["coverage"], found["gaps"], found["score"]) == (1, [], approx(0.75))


def test_a_course_merges_by_position_and_reports_conflicts(club):
    found = club.test(
        f'[FEN "{SICILIAN}"]\n\n2. Nf3 d6 (2... Nc6) *\n\n1. e4 c5 *\n\n[FEN "{SICILIAN}"]\n\n2. c3 d5 *\n\n'
        + games("1. e4 c5 2. Nf3 d6 3. Bb5+ Bd7", "0-1")
    )
    assert (found["games"], found["coverage"], found["score"]) == (400, approx(0.8), approx(0.68))
    assert [(each["kept"], each["dropped"]) for each in found["conflicts"]] == [("d6", ["Nc6"])]


def test_chapters_that_nothing_joins_are_weighted_by_their_games(club):
    found = club.test(f'[FEN "{SICILIAN}"]\n\n2. Nf3 d6 *\n\n[FEN "{INDIAN}"]\n\n2. c4 e6 *')
    assert [start["games"] for start in found["starts"]] == [200, 100]
    assert (found["coverage"], found["baseline"]) == approx(((120 + 80) / 300, (120 + 68) / 300))


def test_another_start_can_be_given(club):
    assert club.test(COURSE, "--moves", "e4 c5")["baseline"] == approx(0.6)
    assert club.test(COURSE, "--fen", "start")["coverage"] == approx(0.8 * 0.8)


def test_a_move_that_no_test_game_has_is_unjudged_and_not_covered(club):
    found = club.test("1. e4 a6 2. d4 b5")
    assert [found[name] for name in ("score", "unjudged", "unknown", "coverage")] == [0.5, 1, 1, 0]


def test_a_repetition_ends_a_line(bench):
    bench.index(games("Nf3 Nf6 Ng1 Ng8", "1/2-1/2", 20))
    found = bench.json("backtest", bench.file("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6"), "--side", "black")
    assert (found["coverage"], found["score"]) == (1, 0.5)


@pytest.mark.parametrize(
    ("built", "tested", "share"),
    [
        ("", "", 1),
        ("--until 2024-01", "", 0.5),
        ("--until 2024-01", "--since 2024-02", 0),
        ("--holdout 0.3", "", 0.7),
        ("--holdout 0.3", "--holdout 0.6", 0.5),
        ("--holdout 0.3", "--holdout 0.3", 0),
    ],
)
def test_it_warns_when_test_and_training_games_overlap(club, built, tested, share):
    where = "--side", "black", "--no-engine"
    club.run("repertoire", *where, "--moves", "e4 c5", *built.split(), "-o", pgn := club.folder / "built.pgn")
    found = club.json("backtest", pgn, *where, *tested.split())
    assert (found["overlap"], found["starts"][0]["moves"]) == (approx(share), ["e4", "c5"])
    assert ("overlap" in club.run("backtest", pgn, *where, *tested.split()).stderr) == bool(share)


def test_moves_that_are_kept_bring_their_training_games_along(club, bench):
    where, first, second = ("--side", "black", "--no-engine"), bench.folder / "first.pgn", bench.folder / "second.pgn"
    club.run("repertoire", *where, "--moves", "e4 c5", "--lines", 1, "-o", first)
    club.run("repertoire", *where, "--fill-gaps", first, "--holdout", 0.5, "-o", second)
    assert club.json("backtest", second, *where, "--holdout", 0.5)["overlap"] == 1
    bench.index(games("e4 c5 Nf3 d6"))
    assert "other files of the same months" in bench.run("backtest", second, *where).stderr


def test_check_lists_what_the_engine_refutes(bench, stockfish):
    bench.index(games("e4 e5 Qh5 Nc6 Bc4 g6", times=3) + games("e4 e5 Nf3 Nc6"))
    course = bench.file("1. e4 e5 2. Nf3 (2. Qh5 Nc6 3. Bc4 Nf6) Nc6")
    question = "backtest", course, "--side", "black", "--check", "--nodes", 10_000, "--workers", 1
    [found] = bench.json(*question)["refuted"]
    assert (found["move"], found["refutation"], found["mate"], found["chance"]) == ("Nf6", ["Qxf7#"], 1, 0.75)
    assert "Qxf7#" in bench.run(*question).stdout


@pytest.mark.parametrize("split", ["--holdout 0.5", "--test-since 2024-02"])
def test_compare_tests_every_strategy_as_backtest_would(club, split):
    where, by_month = ("--side", "black", "--moves", "e4", "--no-engine"), "since" in split
    found = club.json("compare", *where, "--lines", 2, *split.split(), "-o", plot := club.folder / "plot.svg")
    rows = {(row["strategy"], row["weighting"]): row for row in found["strategies"]}
    assert {strategy for strategy, _ in rows} == {"optimal", "blend", "engine", "popular", "winrate"}
    assert found["training_games"] + found["games"] == 400
    assert rows["blend", "adaptive"]["lead_interval"] == [0, 0]
    assert rows["optimal", None]["lead"] == approx(rows["optimal", None]["score"] - rows["blend", "adaptive"]["score"])
    assert "blend, published" in "".join(ElementTree.parse(plot).getroot().itertext())

    built, tested = ("--until 2024-01", "--since 2024-02") if by_month else (split, split)
    pgn = club.folder / "optimal.pgn"
    club.run("repertoire", *where, "--lines", 2, "--strategy", "optimal", *built.split(), "-o", pgn)
    assert club.json("backtest", pgn, *where, *tested.split())["interval"] == approx(rows["optimal", None]["interval"])
    assert "winrate, published" in club.run("compare", *where, "--lines", 1, *split.split()).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("backtest nowhere.pgn", "No such file"),
        ("backtest mine.pgn --since 2025", "none passes --since 2025-01"),
        ("backtest mine.pgn --moves d4", "does not go on from 1. d4"),
        ("backtest mine.pgn --holdout 20", "--holdout"),
        ("backtest mine.pgn --holdout nan", "between 0 and 1"),
        ("backtest mine.pgn --holdout 1e-9", "takes no game"),
        ("compare --no-engine -o plot.doc", "must end in one of .svg"),
        ("compare --no-engine --holdout 0", "needs test games"),
        ("compare --no-engine --test-since 2025", "no test game"),
        ("compare --no-engine --test-since 2024-01 --since 2024-01", "months on both sides"),
    ],
)
def test_a_wrong_option_is_named(club, monkeypatch, arguments, message):
    monkeypatch.chdir(club.file(COURSE, "mine.pgn").parent)
    assert message in club.run(*arguments.split(), "--side", "black", status=2).stderr
