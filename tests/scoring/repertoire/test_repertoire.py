"""Growing a repertoire, and writing it out."""

import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import zipfile
from pathlib import Path

import chess
import chess.pgn
import chess.polyglot
import pytest
from pytest import approx

from etl.sources.inputs import SAMPLE
from explorer_local import Explorer
from explorer_local.notation.position import line_of, parse_position
from jobs.terminal.remedies import for_terminal
from scoring.output.diagram import diagram
from scoring.repertoire import Engines, Plan, build_repertoire, save
from scoring.repertoire.export import pgn, study
from scoring.repertoire.graph import Origin
from tests.games import games
from tests.programs import find_program

pytestmark = pytest.mark.heavy

QUICK = Engines(nodes=4000)
FORMATS = "pgn", "json", "bin", "apkg", "html"


def build(bench, side=chess.BLACK, moves="e4", engines=None, plan=None, **options):
    engines, plan = engines or Engines(enabled=False), Plan(**{"strategy": "popular"} | (plan or {}))
    return build_repertoire(
        Explorer(bench.root), side, parse_position(moves=moves), plan=plan, engines=engines, **options
    )


def lines(repertoire):
    return [re.sub(r"\d+\. ", "", line_of(repertoire.board_after(path))) for path in repertoire.lines]


OPEN_GAMES = (
    games("e4 e5 Nf3 Nc6 Bb5 a6", "0-1", 30)
    + games("e4 e5 Nf3 Nc6 Bc4 Bc5", "1-0", 20)
    + games("e4 e5 Nc3 Nf6", "1/2-1/2", 28)
    + games("e4 e5 f4 d5", "0-1", 20)
    + games("e4 e5 Qh5 Nc6", "1-0", 2)
)


def test_deviations_are_taken_best_first_within_the_budget(bench):
    bench.index(OPEN_GAMES)
    assert lines(build(bench, plan={"lines": 1})) == ["e4 e5 Nf3 Nc6 Bb5 a6"]
    two = build(bench, plan={"lines": 2})
    assert (lines(two), two.shortfall) == (["e4 e5 Nf3 Nc6 Bb5 a6", "e4 e5 Nc3 Nf6"], None)
    assert two.coverage == approx(0.58)
    assert [(row.move, row.in_book, row.covered) for row in two.coverage_by_move] == [
        (2, approx(0.78), approx(0.78)),
        (3, approx(0.3), approx(0.58)),
    ]
    assert two.expected_score == approx(0.3 + 0.14 + 0.2)


@pytest.mark.parametrize(
    ("plan", "count", "advice"),
    [
        ({}, 4, "Index more games"),
        ({"min_priority": 0.2}, 2, "--min-priority"),
        ({"min_games": 60}, 3, "60 games to branch"),
        ({"min_reply_games": 2}, 5, "a reply 2"),
        ({"depth": 5}, 3, "--depth"),
    ],
)
def test_a_budget_that_cannot_be_filled_says_what_to_do(bench, plan, count, advice):
    bench.index(OPEN_GAMES)
    built = build(bench, plan=plan)
    assert len(built.lines) == count
    assert f"only {count} of 22" in for_terminal(built.shortfall_reason)
    assert advice in for_terminal(built.shortfall_reason)


def test_a_transposition_joins_its_line_adds_its_probability_and_costs_nothing(bench):
    bench.index(
        games("d4 Nf6 c4 e6 Nf3 d5 Nc3 Be7", times=30)
        + games("d4 Nf6 Nf3 e6 c4 d5 g3 c5", times=20)
        + games("d4 Nf6 Bg5 d5", times=15)
    )
    built = build(bench, moves="d4", plan={"lines": 2})
    assert lines(built) == ["d4 Nf6 c4 e6 Nf3 d5 Nc3 Be7", "d4 Nf6 c4 e6 Nf3 d5 g3 c5"]
    assert built.coverage == approx(50 / 65)
    assert "Transposes to 1. d4 Nf6 2. c4 e6 3. Nf3. } 3... d5" in pgn.pgn(built, "tree")
    assert pgn.pgn(built, "lines").count("[Event ") == 2


def test_a_repetition_ends_the_line(bench):
    bench.index(games("Nf3 Nf6 Ng1 Ng8", times=20))
    assert lines(build(bench, moves="")) == ["Nf3 Nf6 Ng1 Ng8"]
    assert lines(build(bench, chess.WHITE, moves="")) == ["Nf3 Nf6 Ng1"]


def test_a_won_position_needs_less_study(bench):
    bench.index(
        games("e4 e5 Nf3 Nc6", times=50)
        + games("e4 e5 Ba6 { [%eval -5] } Nxa6", times=30)
        + games("e4 e5 Nc3 Nf6", times=20)
    )
    assert lines(build(bench, plan={"lines": 2}))[1] == "e4 e5 Nc3 Nf6"


def test_engine_moves_carry_a_line_to_move_six_and_are_marked(bench, stockfish):
    bench.index(games("e4 e5 Nf3", times=9))
    [path] = build(bench, engines=QUICK).lines
    assert path[-1][0].board.fullmove_number >= 6
    assert [step.origin is Origin.ENGINE for _, step in path] == [False, False] + [True] * (len(path) - 2)


def test_a_line_does_not_end_before_a_pending_capture(bench, stockfish):
    bench.index(games("e4 d5 exd5 Qxd5 Nc3", times=9))
    assert lines(build(bench, chess.WHITE, "", QUICK, {"depth": 3}))[0].split()[:4] in (
        ["e4", "d5", "exd5", "Qxd5"],
        ["e4", "d5", "exd5", "Nf6"],
    )


def test_pinned_moves_are_played(bench):
    bench.index(OPEN_GAMES + games("e4 e5 Nf3 Nf6 Nxe5 d6", times=4))
    built = build(bench, pins=bench.file("1. e4 e5 2. Nf3 (2. f4 exf4) Nf6 *"))
    assert lines(built) == ["e4 e5 Nf3 Nf6 Nxe5 d6", "e4 e5 Nc3 Nf6", "e4 e5 f4 exf4"]


def test_an_opponents_games_lead_and_the_bands_follow(bench):
    theirs = (
        games("e4 e5 d4 exd4", White="Rival")
        + games("e4 e5 Nf3 Nc6", White="rival2")
        + games("e4 e5 d4 d6", White="Rival")
    )
    bench.index(OPEN_GAMES + games("e4 e5 d4 exd4 c3 d5", times=3))
    before = bench.snapshot()
    wanted = ["e4 e5 d4 exd4 c3 d5", "e4 e5 Nf3 Nc6 Bb5 a6"]
    assert (
        lines(build(bench, plan={"lines": 2}, opponent=["rival", "Rival2"], opponent_pgn=bench.file(theirs))) == wanted
    )
    assert bench.snapshot() == before
    bench.index(theirs)
    assert lines(build(bench, plan={"lines": 2}, opponent=["rival", "Rival2"])) == wanted


def test_a_name_stays_text_in_every_format(bench):
    name = 'x} 2. Ke2 {[%eval 9]<script>"'
    bench.index(OPEN_GAMES + games("e4 e5 Nf3 Nc6", White=name))
    built = build(bench, opponent=name)
    game = chess.pgn.read_game(io.StringIO(pgn.pgn(built, "tree")))
    assert (game.errors, game.board().variation_san(game.mainline_moves())) == ([], "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6")
    assert all(node.eval() is None for node in game.mainline())
    save(built, page := bench.folder / "a.html")
    assert "<script>" not in page.read_text()


def leaves(node):
    return [leaf for child in node.variations for leaf in leaves(child)] or [node]


@pytest.fixture(scope="module", params=["black", pytest.param("white", marks=pytest.mark.slow)])
def real(request, january, new_bench, stockfish):
    """22 lines on January 2013, in every format."""
    bench = new_bench()
    shutil.copytree(january.root, bench.root, copy_function=os.link)
    bench.side = request.param == "white"
    bench.command = "repertoire", "--side", request.param, "--moves", "" if bench.side else "e4", "--nodes", 2500
    bench.summary = bench.json(
        *bench.command, *(word for kind in FORMATS for word in ("-o", bench.folder / f"a.{kind}"))
    )
    return bench


def test_real_lines_are_legal_within_budget_with_one_move_a_position_and_end_on_ours(real):
    game = chess.pgn.read_game(io.StringIO((real.folder / "a.pgn").read_text()))
    assert (game.errors, real.summary["lines"]) == ([], 22)
    assert 0.1 < real.summary["coverage"] < 1
    assert 0.45 < real.summary["expected_score"] < 0.7
    ours, plies = {}, []
    for leaf in leaves(game):
        assert leaf.turn() != real.side
        node, is_line = leaf, True
        while node.parent:
            is_line &= "Transposes" not in "".join(node.comments)
            assert node.parent.turn() != real.side or ours.setdefault(node.parent.board().epd(), node.move) == node.move
            node = node.parent
        plies += [leaf.ply()] * is_line
    assert len(plies) == 22
    assert min(plies) >= 11
    with chess.polyglot.open_reader(real.folder / "a.bin") as book:
        assert {epd: book.find(chess.Board(epd)).move for epd in ours} == ours
        assert len(book) == len(ours)


def test_a_second_build_searches_nothing_and_writes_the_same_bytes(real):
    before = real.snapshot()
    real.run(
        *real.command,
        "--workers",
        3,
        "--engine",
        "false",
        *(word for kind in FORMATS for word in ("-o", real.folder / f"b.{kind}")),
    )
    assert real.snapshot() == before
    for kind in FORMATS:
        assert (real.folder / f"a.{kind}").read_bytes() == (real.folder / f"b.{kind}").read_bytes()


@pytest.mark.parametrize("style", ["tree", "lines", "study"])
def test_pgn_extract_reads_each_style_and_all_hold_the_same_lines(real, style):
    real.run(*real.command, "--pgn-style", style, "-o", out := real.folder / f"{style}.pgn")
    checked = subprocess.run(
        [find_program("pgn-extract"), "--quiet", "-s", "-r", out], capture_output=True, text=True, check=True
    )
    assert checked.stdout + checked.stderr == ""

    def ends(path):
        with path.open() as text:
            played = list(iter(lambda: chess.pgn.read_game(text), None))
        return len(played), sorted(line_of(leaf.board()) for game in played for leaf in leaves(game))

    count, found = ends(out)
    assert found == ends(real.folder / "a.pgn")[1]
    assert {"tree": count == 1, "lines": count == 22, "study": 1 < count <= 64}[style]


def test_polyglot_reads_the_book(real):
    side, out = chess.COLOR_NAMES[real.side], real.folder / "dump.txt"
    subprocess.run(
        [find_program("polyglot"), "dump-book", "-bin", real.folder / "a.bin", "-color", side, "-out", out],
        check=True,
        capture_output=True,
    )
    assert f"{json.loads((real.folder / 'a.json').read_text())['tree'][0]['san']}{{100%}}" in out.read_text()


def test_a_study_has_at_most_64_chapters(real, monkeypatch):
    monkeypatch.setattr(study, "CHAPTER_LINES", 1)
    monkeypatch.setattr(study, "MAX_CHAPTERS", 12)
    real.run(*real.command, "--pgn-style", "study", "-o", out := real.folder / "full.pgn")
    assert 1 < out.read_text().count("[Event ") <= 12


def test_a_tree_too_large_for_lichess_is_warned_of_and_a_study_of_it_fits(real, monkeypatch):
    monkeypatch.setattr(study, "MAX_CHAPTERS", 8)
    monkeypatch.setattr(study, "MAX_CHAPTER_CHARACTERS", limit := len((real.folder / "a.pgn").read_text()) // 2)
    out = real.folder / "sized.pgn"
    assert "give --pgn-style study" in real.run(*real.command, "-o", out).stderr
    assert "Lichess study" not in real.run(*real.command, "--pgn-style", "study", "-o", out).stderr
    assert max(map(len, out.read_text().split("[Event "))) < limit


def notes(deck):
    with zipfile.ZipFile(deck) as archive:
        database = sqlite3.connect(":memory:")
        database.deserialize(archive.read("collection.anki2"))
        found = dict(database.execute("SELECT guid, flds FROM notes"))
        assert (
            set(re.findall(r'src="(.*?)"', "".join(found.values())))
            == set(json.loads(archive.read("media")).values())
            != set()
        )
    return found


def test_cards_keep_their_identity_in_a_rebuilt_deck(bench, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(bench.folder / "data"))
    bench.index(OPEN_GAMES)
    save(build(bench, plan={"lines": 1}), small := bench.folder / "small.apkg")
    save(build(bench, pins=bench.file("e4 e5 Nf3 Nc6 Bb5 Nf6")), large := bench.folder / "large.apkg")
    assert len(notes(small)) == 3
    assert notes(small).keys() < notes(large).keys()


def test_two_decks_share_a_note_only_where_they_teach_the_same_move(bench, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(bench.folder / "data"))
    bench.index(OPEN_GAMES + games("e4 c5 Nf3 d6") + games("e4 e6 d4 d5"))
    guids = {}
    for move in "c5", "e6", "c5":
        save(build(bench, pins=bench.file(f"e4 {move}")), path := bench.folder / f"{move}.apkg")
        assert guids.setdefault(move, set(notes(path))) == set(notes(path))
    assert not guids["c5"] & guids["e6"]
    for name, move in ("Spanish", "Bb5"), ("Italian", "Bc4"):
        bench.run("library", "import", bench.file(f"e4 e5 Nf3 Nc6 {move}"), name, "--side", "white")
        bench.run("library", "export", name, "-o", path := bench.folder / "white.apkg")
        guids[name] = set(notes(path))
    assert (len(guids["Spanish"] & guids["Italian"]), len(guids["Spanish"] | guids["Italian"])) == (2, 4)


def test_the_example_settings_run_and_every_export_of_the_sample_says_synthetic(bench):
    bench.index(SAMPLE, limit=8000)
    example = Path(__file__).parents[3] / "docs" / "examples" / "black-vs-e4.toml"
    outputs = (word for kind in FORMATS for word in ("-o", bench.folder / f"a.{kind}"))
    summary = bench.json("repertoire", "--config", example, "--lines", 3, "--no-engine", *outputs)
    assert (summary["lines"], summary["synthetic"]) == (3, True)
    text = (bench.folder / "a.pgn").read_text()
    assert text.count('[Synthetic "true"]') == 3
    assert "--speeds rapid,classical --ratings 1600,1800" in text
    assert all("synthetic games" in (bench.folder / f"a.{kind}").read_text() for kind in ("json", "html"))
    assert all("synthetic games" in fields for fields in notes(bench.folder / "a.apkg").values())
    assert b"synthetic games" in (bench.folder / "a.bin").read_bytes().replace(bytes(8), b"")
    assert not re.search(r'(src|href)="(?!data:)', (bench.folder / "a.html").read_text())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o out.docx", "must end in one of .pgn"),
        ("-o mine.pgn/out.pgn", "cannot be written"),
        ("--pin mine.pgn -o mine.pgn", "would be lost"),
        ("--pin bad.pgn", "bad.pgn: 2. Sf3 is not a move"),
        ("--pin nowhere.pgn", "No such file"),
        ("--speeds slow", "Unknown speed"),
        ("--speeds bullet", "none passes --speeds bullet"),
        ("--moves f3,e5,g4,Qh4", "over in this position, by checkmate"),
        ("--moves e4,e5,Nf3 --depth 3", "must be 4 or more"),
        ("--strategy best", "--strategy"),
        ("--min-priority nan", "min-priority"),
        ("--opponent nobody", "nobody has no games as White in the dataset"),
        ("--opponent nobody --opponent-pgn mine.pgn", "Those with the most: Anna"),
        ("--opponent-pgn mine.pgn", "needs --opponent"),
        ("--config typo.toml", "Did you mean lines?"),
        ("--config bad.pgn", "cannot be read as TOML"),
        ("--config wrong.toml", "--lines"),
        ("--openings bad.pgn", "no header row"),
    ],
)
def test_a_wrong_option_fails_before_any_search(bench, scripted, monkeypatch, arguments, message):
    bench.index(OPEN_GAMES)
    monkeypatch.chdir(bench.folder)
    for name, text in {
        "mine.pgn": games("e4 e5", White="Anna"),
        "bad.pgn": "1. e4 e5 2. Sf3",
        "typo.toml": "line = 3",
        "wrong.toml": "lines = 2.5",
    }.items():
        bench.file(text, name)
    assert (
        message
        in bench.run("repertoire", "--side", "black", "--engine", scripted({}), *arguments.split(), status=2).stderr
    )
    assert not (bench.folder / "engine.log").exists()


@pytest.mark.parametrize(("bottom", "place"), [(chess.WHITE, 'x="196" y="315"'), (chess.BLACK, 'x="151" y="0"')])
def test_a_diagram_has_each_piece_on_its_square(bottom, place):
    svg = diagram(chess.Board(), bottom)
    assert f'<use href="#white-king" {place}/>' in svg
    assert all(f'id="{name}"' in svg for name in re.findall('href="#(.*?)"', svg))
    assert svg.count("<use") == 32


def test_a_book_has_our_given_moves(bench):
    bench.index(OPEN_GAMES)
    save(build(bench, chess.WHITE, "e4 e5 Nf3"), path := bench.folder / "white.bin")
    with chess.polyglot.open_reader(path) as book:
        moves = [book.find(parse_position(moves=line)).move.uci() for line in ("", "e4 e5", "e4 e5 Nf3 Nc6")]
    assert moves == ["e2e4", "g1f3", "f1b5"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--min-priority", 0.001), "min-priority 0.001"),
        (("--min-priority", 0.1, "--learn", 5), "min-priority applies"),
        (("--fill-gaps", "COURSE", "--strategy", "popular"), "not by popular"),
        (("--max-line-loss", 0.1, "--strategy", "popular"), "max-line-loss applies"),
    ],
)
def test_an_option_that_would_be_ignored_is_rejected(bench, arguments, message):
    bench.index(OPEN_GAMES)
    arguments = [bench.file("1. e4 e5 *") if word == "COURSE" else word for word in arguments]
    assert message in bench.run("repertoire", "--side", "black", "--no-engine", *arguments, status=2).stderr
