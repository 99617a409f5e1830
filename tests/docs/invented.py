"""Invented games, under the file names and addresses that the manual uses."""

import hashlib
import json
import shutil

import chess
import zstandard

from tests.docs.pages import ROOT
from tests.games import games

OPENINGS = {
    "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5": 24,
    "1. e4 e5 2. Qh5 Nc6 3. Bc4 g6": 8,
    "1. e4 c5 2. Bc4 e6 3. Nf3 Nc6": 12,
    "1. e4 e6 2. d4 d5": 12,
}
SCHOLARS_MATE = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#"
MONTHS = ["2013-01", "2024-07", "2024-08", "2024-09", "2024-10", "2024-11", "2024-12", "2025-01"]
COURSE = "1. e4 e5 2. Nf3 (2. Qh5 Nc6) Nc6 *"


def month(name):
    date = f"{name.replace('-', '.')}.15"
    return "".join(
        games(moves, result, times=count // 2, UTCDate=date, TimeControl=control)
        for moves, count in OPENINGS.items()
        for result, control in (("1-0", "300+0"), ("0-1", "600+0"))
    )


def player(name):
    return games(SCHOLARS_MATE, times=3, White="Opponent", Black=name, UTCDate="2025.10.03")


def dump(name):
    return zstandard.compress(month(name).encode())


def fill_mirror(site):
    """Gives a site the paths of Lichess's database, of its opening names, and of both sites' players."""
    dumps = {f"lichess_db_standard_rated_{name}.pgn.zst": dump(name) for name in MONTHS}
    for name, content in dumps.items():
        site.put(f"standard/{name}", content)
    checksums = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in dumps.items())
    site.put("standard/sha256sums.txt", "".join(checksums))
    search = {"knodes": 1000, "depth": 20, "pvs": [{"cp": 20, "line": "e2e4 e7e5"}]}
    evals = json.dumps({"fen": chess.Board().epd(), "evals": [search]}) + "\n"
    site.put("lichess_db_eval.jsonl.zst", zstandard.compress(evals.encode()))
    for volume in "abcde":
        site.put(f"{volume}.tsv", "eco\tname\tpgn\nB00\tKing's Pawn Game\t1. e4\n")
    for name in "Student", "MyName", "Rival":
        site.put(f"api/games/user/{name.lower()}", player(name))
    chesscom = "pub/player/myname/games"
    site.put(f"{chesscom}/archives", json.dumps({"archives": [f"{site.url}/{chesscom}/2025/10"]}))
    site.put(f"{chesscom}/2025/10", json.dumps({"games": [{"pgn": games(SCHOLARS_MATE, Black="MyName")}]}))


def fill_folder(folder):
    """Writes the files that the manual supposes its reader to have."""
    files = {
        "game.pgn": games(SCHOLARS_MATE, Black="Student").encode(),
        "club.pgn": month("2024-01").encode(),
        "games/february.pgn": month("2024-02").encode(),
        "mine.pgn": COURSE.encode(),
        "course.pgn": COURSE.encode(),
        "shared/dumps/lichess_db_standard_rated_2025-01.pgn.zst": dump("2025-01"),
        "bucket/dumps/lichess_db_standard_rated_2025-01.pgn.zst": dump("2025-01"),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    shutil.copytree(ROOT / "docs" / "examples", folder / "docs" / "examples")
