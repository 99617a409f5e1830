"""A large course in the library: `python -m benchmarks.library DATASET`. It needs Chromium."""

import heapq
import io
import json
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import chess
import chess.pgn
import click
from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import seconds_of
from explorer_local import Explorer
from explorer_local.notation.position import after
from scoring.library import Library, export_repertoire, import_course

ROUNDS = 7
OPENED = "document.querySelector('.tree .move') && performance.now()"
SWAP = """document.querySelector("[aria-label='Play Bc4']").click() ?? performance.now()"""
SWAPPED = "document.querySelector('.candidates .ours')?.textContent.startsWith('Bc4') && performance.now()"
"""Each gives the milliseconds since the page began to load."""


def course(explorer: Explorer, positions: int) -> str:
    """White's most played move in each position, and all replies, as far as the positions are the most played."""
    game, order, seen = chess.pgn.Game(), count(), set[str]()
    waiting: list[tuple[int, int, chess.pgn.GameNode, chess.Board]] = [(0, next(order), game, chess.Board())]
    while waiting and len(seen) < positions:
        _, _, node, board = heapq.heappop(waiting)
        for played in explorer.lookup(board).moves[: 1 if board.turn == chess.WHITE else None]:
            child, later = node.add_variation(played.move, comment=f"{played.games} games."), after(board, played.move)
            if later.epd() not in seen:
                seen.add(later.epd())
                heapq.heappush(waiting, (-played.games, next(order), child, later))
    return str(game)


def in_the_page(page: Page, url: str, library: Library) -> dict[str, float]:
    """Another writer changes the course before each opening, so that the server has to read it afresh."""
    opened, edited = [], []
    for _ in range(ROUNDS):
        page.goto(f"{url}/?view=repertoire&play=e2e4,e7e5", wait_until="commit")
        opened.append(page.wait_for_function(OPENED).json_value() / 1000)
        page.get_by_label("Build lines below my edits").uncheck()
        clicked = page.evaluate(SWAP)
        edited.append((page.wait_for_function(SWAPPED).json_value() - clicked) / 1000)
        library.undo("Course")
    return {
        "open it in a new browser and server": opened[0],
        "open it in the page": median(opened),
        "swap a move in the page": median(edited),
    }


@click.command()
@click.argument("dataset", type=click.Path(exists=True, path_type=Path))
@click.option("--positions", default=5000)
def main(dataset: Path, positions: int) -> None:
    explorer = Explorer(dataset)
    text = course(explorer, positions)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        library, path = Library(folder), Path(folder, "course.pgn")
        path.write_text(text)
        times = {
            "python-chess reads the PGN": seconds_of(lambda: chess.pgn.read_game(io.StringIO(text))),
            "import it": seconds_of(lambda: import_course(library, path, "Course", chess.WHITE, explorer)),
            "export it": seconds_of(lambda: export_repertoire(library, "Course", Path(folder, "out.pgn"))),
        }
        serve = [sys.executable, "-m", "jobs", "serve", "--dataset", str(dataset), "--library", folder, "--port", "0"]
        with subprocess.Popen([*serve, "--json"], stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(bypass_csp=True)
                times |= in_the_page(page, json.loads(server.stdout.readline())["url"], library)
            finally:
                server.terminate()
        click.echo(f"| {len(library.read('Course').positions):,} positions | seconds |\n| --- | ---: |")
    for name, taken in times.items():
        click.echo(f"| {name} | {taken:.2f} |")


if __name__ == "__main__":
    main()
