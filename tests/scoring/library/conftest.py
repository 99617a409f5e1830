import shutil

import pytest

from tests.worlds import scoring

LINES = {
    "e5 Nf3 Nc6 Bb5 a6": (120, 80),
    "e5 Nf3 Nc6 Bc4 Bc5": (90, 60),
    "e5 Nf3 Nf6 Nxe5 d6": (30, 50),
    "e5 Nf3 Nf6 Nc3 Nc6": (15, 25),
    "e5 Nc3 Nf6 Nf3 Nc6": (30, 20),
    "e5 f4 exf4": (10, 10),
    "c5 Nf3 d6": (40, 80),
}
"""Black's wins and White's, after 1. e4."""
BUILD = "repertoire", "--side", "black", "--moves", "e4", "--no-engine", "--depth", 6


@pytest.fixture(scope="session")
def club_games(new_bench):
    bench = new_bench()
    bench.index("".join(scoring(f"e4 {moves}", *wins) for moves, wins in LINES.items()))
    return bench


@pytest.fixture
def club(bench, club_games):
    """A dataset of a few openings, and a library in which `Black` has the Ruy Lopez, the Italian and the Vienna."""
    shutil.copytree(club_games.root, bench.root)
    bench.built = bench.json(*BUILD, "--lines", 3, "--save", "Black")
    bench.lines = lambda name="Black": {" ".join(line) for line in bench.json("library", "show", name)["line_moves"]}
    bench.edit = lambda verb, word, moves, *more, **options: bench.json(
        "library", verb, "Black", word, "--moves", moves, *([] if verb == "note" else ["--no-engine"]), *more, **options
    )
    bench.at = lambda moves: bench.json("library", "show", "Black", "--moves", moves)
    return bench
