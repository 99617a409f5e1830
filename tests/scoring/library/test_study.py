"""A repertoire on its way to a Lichess study, and back."""

import io
import itertools
import re

import chess
import chess.pgn
import pytest

from etl.sources.inputs import SAMPLE
from scoring.repertoire.export import study
from tests.games import games

pytestmark = pytest.mark.heavy

KEPT_TAGS = "Event|Site|Date|White|Black|Result|Annotator|FEN|SetUp|Orientation"
BUILD = "repertoire", "--side", "black", "--moves", "1. e4", "--lines", 6, "--nodes", 2000


def strip_like_a_study(text):
    text = re.sub(rf'(?m)^\[(?!(?:{KEPT_TAGS}) )\w+ ".*\n', "", text)
    return re.sub(r"\[%(?!cal|csl)[^\]]*\]", "", text)


def read_chapters(path):
    text = io.StringIO(path.read_text())
    return list(iter(lambda: chess.pgn.read_game(text), None))


def count_moves(node):
    return sum(1 + count_moves(child) for child in node.variations)


@pytest.mark.parametrize(("style", "newline"), [("tree", "\n"), ("study", "\r")])
def test_a_synthetic_repertoire_is_recognised_after_a_study_has_stripped_it(bench, stockfish, style, newline):
    bench.index(SAMPLE, limit=9000)
    bench.run(*BUILD, "--save", "Built")
    bench.run("library", "note", "Built", "Play [Nf3] next. It is my idea.", "--moves", "1. e4")
    bench.run("library", "export", "Built", "--pgn-style", style, "-o", exported := bench.folder / "built.pgn")
    stripped = bench.file(strip_like_a_study(exported.read_text()).replace("\n", newline))
    bench.run("library", "import", stripped, "Back", "--side", "black")
    bench.run("library", "import", exported, "Whole", "--side", "black")
    built, back = (bench.json("library", "show", name) for name in ("Whole", "Back"))
    assert (back["synthetic"], sorted(back["line_moves"])) == (True, sorted(built["line_moves"]))
    lines = {" ".join(line[:length]) for line in built["line_moves"] for length in range(1, len(line) + 1)}
    notes = {bench.json("library", "show", "Back", "--moves", line).get("note") for line in lines}
    assert set(filter(None, notes)) == {"Play [Nf3] next. It is my idea."}
    original, returned = (bench.json("backtest", path, "--side", "black") for path in (exported, stripped))
    assert returned == original | {"overlap": None}


def test_the_synthetic_mark_follows_the_games_of_a_rebuild(bench, new_bench):
    (sample := new_bench()).index(SAMPLE, limit=3000)
    bench.run("repertoire", "--side", "white", "--no-engine", "--lines", 2, "--save", "Mine", "--dataset", sample.root)
    assert bench.json("library", "show", "Mine", "--dataset", sample.root)["synthetic"]
    bench.index(games("1. e4 e5 2. Nf3 Nc6", times=60))
    bench.run("library", "rebuild", "Mine", "--no-engine")
    assert not bench.json("library", "show", "Mine")["synthetic"]


def test_a_large_course_with_two_starts_fits_a_study(bench):
    lines = []
    for fen in chess.STARTING_FEN, "4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 1":
        for files in itertools.islice(itertools.permutations("abcdefgh", 4), 700):
            moves = " ".join(f"{own}3 {reply}6 {{{'word ' * 8}}}" for own, reply in zip("abcd", files, strict=True))
            lines.append(f'[FEN "{fen}"]\n\n{moves} e3 *\n\n')
    bench.run("library", "import", bench.file("".join(lines)), "Large", "--side", "white")
    output = bench.folder / "study.pgn"
    assert "Lichess study" not in bench.run("library", "export", "Large", "--pgn-style", "study", "-o", output).stderr
    chapters = read_chapters(output)
    assert 2 < len(chapters) <= study.MAX_CHAPTERS
    assert max(map(count_moves, chapters)) <= study.MAX_CHAPTER_MOVES
    assert max(map(len, output.read_text().split("[Event "))) <= study.MAX_CHAPTER_CHARACTERS
    bench.run("library", "import", output, "Back", "--side", "white")
    assert bench.json("library", "show", "Back")["lines"] == bench.json("library", "show", "Large")["lines"]
