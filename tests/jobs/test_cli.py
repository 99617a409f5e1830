import subprocess
import sys

import pytest

from etl.files.paths import path_of
from etl.sources.inputs import SAMPLE
from tests.games import games


def test_help_imports_neither_pyarrow_nor_polars():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "jobs", "--help"], capture_output=True, text=True, check=True
    ).stderr
    assert "click" in imports
    assert "pyarrow" not in imports
    assert "polars" not in imports


def test_local_work_does_not_import_the_library_for_stores(bench):
    command = ["-m", "jobs", "index", bench.file(games("1. e4")), "--dataset", bench.root]
    imports = subprocess.run([sys.executable, "-X", "importtime", *command], capture_output=True, text=True, check=True)
    assert "etl.files.paths" in imports.stderr
    assert "upath" not in imports.stderr


def test_games_in_a_store_are_reviewed_into_a_local_file(bench):
    path_of(url := "memory://games/mine.pgn").write_text(games("1. e4 e5", White="Ann"))
    bench.run("review", url, "--no-engine", "-o", bench.folder / "out.pgn")
    assert '[White "Ann"]' in (bench.folder / "out.pgn").read_text()


def test_index_reports_this_run(bench):
    bench.index(games("1. c4"))
    report = bench.json("index", bench.file(games("1. e4", times=2) + games("1. e5")))
    assert (report["games"], report["skipped"]) == (2, {"illegal_move": 1})


def test_the_summary_names_the_first_game_skipped_for_each_reason(bench):
    text = bench.run("index", bench.file(games("1. e4") + games("1. e4 Nf9", Site="?", White="Ann", Black="Bo"))).stdout
    assert "Added 1 game " in text
    assert "--min-games 1" in text
    assert "Nf9 in Ann – Bo" in text


def test_info(bench):
    bench.index(bench.file(games("1. e4 e5", times=2), "mine.pgn"))
    info = bench.json("dataset", "info")
    assert (info["format"], info["games"], info["positions"], info["evals"]) == (2, 2, 2, 0)
    assert info["bytes"] == sum(path.stat().st_size for path in bench.root.rglob("*.parquet"))
    assert [source["name"] for source in info["sources"]] == ["mine.pgn"]
    assert "mine.pgn" in bench.run("dataset", "info").stdout


def test_explore_shows_the_board_the_moves_and_the_games(bench):
    bench.index(games("1. e4 c5 2. Nf3", times=3, White="Anna") + games("1. e4 c5 2. c3", "0-1"))
    text = bench.run("explore", "--moves", "e4 c5").stdout
    for shown in (
        "B20 Sicilian Defense",
        "5  .  .  p  .",
        "75.0%",
        "1700",
        "Alapin Variation",
        "Anna (1700)",
        "lichess.org/",
    ):
        assert shown in text


def test_an_empty_answer_in_json_is_explained_on_standard_error(bench):
    bench.index(games("1. e4"))
    result = bench.run("explore", "--speeds", "bullet", "--json")
    assert result.stdout.startswith('{"white": 0, "draws": 0, "black": 0, "moves": []')
    assert "--speeds bullet" in result.stderr


def test_names_stay_text(bench):
    bench.index(bench.file(games("1. e4", White="[/bold] :smile: \x1b[2J"), "<b>|[red]a.pgn"))
    text = bench.run("explore").stdout
    assert "[/bold] :smile: " in text
    assert "\x1b" not in text
    assert "<b>|[red]a.pgn" in bench.run("dataset", "info").stdout
    assert r"\<b\>\|\[red\]a.pgn" in (bench.root / "README.md").read_text()


def test_the_sample_is_small_and_called_synthetic_wherever_it_shows(bench):
    assert SAMPLE.stat().st_size <= 2_000_000
    assert "synthetic" in bench.run("index", "--sample", "--limit", 500).stdout
    for command in ["explore"], ["dataset", "info"]:
        assert "These games are synthetic" in bench.run(*command).stdout
        assert bench.json(*command)["synthetic"] is True
    assert "These games are synthetic" in (bench.root / "README.md").read_text()
    assert {(game["id"], game["white"], game["black"]) for game in bench.table("games")} == {(None, None, None)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("explore --speeds fast", "The speeds are ultraBullet, bullet"),
        ("explore --speeds=", "list of speeds is empty"),
        ("explore --ratings strong", "not a rating"),
        ("explore --ratings 2000-1000", "not a rating"),
        ("explore --since 2024-13", "not a month"),
        ("explore --since 2024-06 --until 2024-01", "No month is both"),
        ("explore --moves e5", "1. e5 is not legal"),
        ("explore --openings nowhere.tsv", "nowhere.tsv"),
        ("explore --dataset nowhere", "no dataset in nowhere"),
        ("dataset compact --dataset nowhere", "no dataset in nowhere"),
        ("index", "Name the files"),
        ("index nowhere.pgn", "nowhere.pgn"),
        ("index --sample --memory 4", "like 512M or 4G"),
        ("index --sample --limit 0", "--limit"),
    ],
)
def test_bad_input_is_a_message_and_status_2(bench, arguments, message):
    bench.index(games("1. e4"))
    result = bench.run(*arguments.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_terminal_that_knows_only_ascii(bench):
    bench.index(games("1. e4", White="Владимир"))
    command = [sys.executable, "-m", "jobs", "explore", "--dataset", bench.root]
    assert b"???????? (1700)" in subprocess.check_output(command, env={"PYTHONIOENCODING": "ascii"})
