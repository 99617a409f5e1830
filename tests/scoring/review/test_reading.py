"""The games that `tabiya review` takes from a file, and those that it skips."""

import gzip
import io
from collections import Counter

import chess.pgn
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etl.model.progress import SILENT
from etl.sources.inputs import discover
from scoring.review import reading
from scoring.review.judge import own_searches, swings
from scoring.review.reading import Played, Skipped, read_games
from scoring.review.rules import lichess
from scoring.review.rules.ending import ending
from tests.games import games

GOOD = games("1. e4 {[%clk 0:05:00]} e5 2. Nf3", White="Müller", Black="Bo")
MARKS = {"?!": "Inaccuracy", "?": "Mistake", "??": "Blunder"}


def read(path):
    return list(read_games(discover([path]), SILENT))


def review(bench, text, *options):
    return bench.json("review", bench.file(text), "--no-engine", *options)


def test_unfinished_short_unrated_and_set_up_games_are_reviewed(bench):
    fen = "4k3/8/8/8/8/8/4P3/4K3 b - - 0 40"
    text = (
        games("1. e4 e5", "*", White="Me")
        + games("", "*", White="Me")
        + games("1. d4", WhiteElo="?", BlackElo=None, WhiteTitle="BOT", Black="Me")
        + games("40... Kd7 {[%eval 1]} 41. e4 {[%eval 0]}", FEN=fen, Variant="From Position", White="Me")
    )
    found = review(bench, text, "-o", output := bench.folder / "out.pgn")["games"]
    assert [(len(game["moves"]), game["result"]) for game in found] == [(2, "*"), (0, "*"), (1, "1-0"), (2, "1-0")]
    assert [(move["ply"], move["side"], move["cpl"], move["phase"]) for move in found[3]["moves"]] == [
        (1, "black", None, "Endgame"),
        (2, "white", 100, "Endgame"),
    ]
    assert "40... Kd7" in output.read_text()
    assert [game.moves for game in read(output)] == [game.moves for game in read(bench.file(text))]
    assert bench.json("insights", "--player", "me", "-o", bench.folder / "report.html")["games"] == 4


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (games("1. e4 e5 2. Ke3"), "2. Ke3 is not legal."),
        (games("1. e4 e5 2. Nf9 Nc6"), "Nf9 is not a move"),
        (games("1. e4 --"), "is not legal"),
        (games("1. e4 {open"), "unclosed comment"),
        (games("1. e4 {open e5 {[%clk 0:01:00]} 2. d4"), "unclosed comment"),
        (games("1. e4 (1. d4"), "unclosed variation"),
        (games("1. e4", Variant="Atomic"), "variant Atomic"),
        (games("1. e4", FEN="8/8/8 w"), "not a FEN"),
        (games("1. e4").replace('"1700"]', '"1700'), "not a well-formed tag"),
        (games("Nf3 Nf6 Ng1 Ng8 " * 251), "limit of 1000 plies"),
    ],
)
def test_a_broken_game_is_skipped_with_its_number_and_takes_no_neighbour_with_it(bench, bad, reason):
    before, skipped, after = read(bench.file(games("1. d4") + bad + GOOD))
    assert (len(before.moves), skipped.number, after.number, len(after.moves)) == (1, 2, 3, 3)
    assert reason in skipped.reason


def test_skips_are_told_and_a_file_without_a_good_game_is_an_error(bench):
    bad = games("1. e5")
    assert (
        "Skipped game 2 of my.pgn. 1. e5 is not legal."
        in bench.run("review", bench.file(GOOD + bad, "my.pgn"), "--no-engine").stderr
    )
    assert review(bench, GOOD + bad)["skipped"][0]["number"] == 2
    for text, message in (bad, "No game can"), ("", "holds no game"), (bytes(range(256)), "holds no game"):
        assert message in bench.run("review", bench.file(text), "--no-engine", status=2).stderr


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.replace("\n", "\r\n").encode("utf-8-sig"),
        GOOD.replace("\n", "\r").encode("cp1252"),
        GOOD.encode("utf-16"),
        gzip.compress(GOOD.encode()),
        "My games\n1. Best of 2024\n\n" + GOOD.replace("\n", "\n\n") + "That is all.\n",
        GOOD.replace("\n", " "),
        GOOD.replace("[White ", "[WHITE ").replace("2024.01.15", "15.01.2024").replace("1-0", "1–0"),
        GOOD.replace("1. e4", "1.e2-e4").replace("e5 2. Nf3", "1...e7e5 2.♘f3"),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(bench, saved):
    [clean], [game] = read(bench.file(GOOD)), read(bench.file(saved))
    assert (game.head, game.moves, game.pgn.main_line.nodes[1].clock) == (clean.head, clean.moves, 300)


def test_games_without_tags_or_results_are_told_apart(bench):
    found = read(bench.file("1. e4 e5 2. Nf3 ½-½\n1. d4 d5\n\n1.c4 c5 0-1 {flag}\ne4 e6"))
    assert [(len(game.moves), game.head.result) for game in found] == [(3, "1/2-1/2"), (2, "*"), (2, "0-1"), (2, "*")]
    assert found[2].pgn.main_line.nodes[-1].comments == ["flag"]


def test_the_last_game_of_a_cut_off_export_is_skipped(bench):
    assert read(bench.file(GOOD + games("1. d4 d5 2. c4")[:-11], "cut.pgn"))[1] == Skipped(
        "cut.pgn", 2, "It is cut off."
    )


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_TEXT_BYTES", len(GOOD.encode())), ("MAX_GAMES", 1), ("MAX_MOVES", 4)]
)
def test_input_past_a_limit_is_refused(bench, monkeypatch, limit, value):
    monkeypatch.setattr(reading, limit, value)
    assert len(read(bench.file(GOOD))) == 1
    assert "past the limit" in bench.run("review", bench.file(GOOD), bench.file(GOOD), "--no-engine", status=2).stderr


def test_names_match_in_any_case_and_an_unknown_one_lists_the_most_frequent(bench):
    text = GOOD + GOOD + games("d4", White="Al", Black="MÜLLER", TimeControl="60") + games("c4", White="Al2")
    assert [game["number"] for game in review(bench, text, "--player", "müller")["games"]] == [2, 3]
    assert len(review(bench, text, "--player", "bo", "--player", "al2")["games"]) == 2
    assert len(review(bench, text, "--speeds", "bullet")["games"]) == 1
    error = bench.run("review", bench.file(text), "--no-engine", "--player", "bo", "--player", "Cy", status=2).stderr
    assert "Cy has no games in this PGN. Those with the most: Müller (3); Bo (2)" in error
    assert "--since 2030-01" in bench.run("review", bench.file(text), "--no-engine", "--since", 2030, status=2).stderr


PIECES = [*'{}()[];%"\\\n*$.', "\n\n", "e5", "Nf3", "2.", "1-0", "?!", '[Event "x"]', "[%eval #0]", "e.p.", "½", "$2"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*PIECES, " "]), max_size=10).map("".join))
def test_no_text_within_a_game_spoils_the_next(tmp_path_factory, noise):
    (path := tmp_path_factory.getbasetemp() / "noise.pgn").write_text(games(f"1. e4 {noise}") + GOOD)
    last = read(path)[-1]
    assert (last.head.white, len(last.moves)) == ("Müller", 3)


def test_awkward_real_files_give_the_moves_that_python_chess_reads(shared):
    for path in sorted((shared / "pgn").iterdir()):
        text, found = io.StringIO(path.read_text("utf-8-sig", "replace")), read(path)
        theirs = list(iter(lambda text=text: chess.pgn.read_game(text), None))
        if theirs[0].headers.get("Variant", "Standard") != "Standard":
            assert all("variant" in game.reason for game in found), path
        else:
            lines = [
                None if game.errors or not all(game.mainline_moves()) else list(game.mainline_moves())
                for game in theirs
            ]
            assert [getattr(game, "moves", None) for game in found] == lines, path


def test_a_chesscom_exports_endings_are_those_that_it_states(shared):
    found = read(shared / "players" / "chesscom_export.pgn")[:100]
    stated = [game.pgn.tag("termination").split()[-1].replace("time", "timeout") for game in found]
    assert [ending(game.positions, game.head.result, game.pgn.tag("termination")) for game in found] == stated
    assert {game.head.site for game in found} == {"chesscom"}


def test_the_lichess_model_gives_lichesss_own_marks(shared):
    """Lichess leaves its engine's choice unmarked even where the eval then drops, and the export does not name it."""
    pairs = Counter()
    for game in read(shared / "players" / "lichess_export.pgn"):
        assert isinstance(game, Played)
        positions = game.positions
        for swing, turn in zip(
            swings(positions, own_searches(game, positions)), game.pgn.main_line.nodes[1:], strict=True
        ):
            grade = lichess.verdict(swing).grade
            pairs[MARKS.get(turn.glyph), grade if grade in MARKS.values() else None] += 1
    assert sum(times for (theirs, ours), times in pairs.items() if theirs == ours) / pairs.total() > 0.995
    assert {pair: times for pair, times in pairs.items() if pair[0] not in (None, pair[1])} == {("Mistake", None): 1}
