"""Everything that a release offered is still offered. Additions pass."""

import json
import shutil
from copy import copy
from pathlib import Path

import click
import pyarrow.parquet as pq
import pytest

from explorer_local import Answer
from jobs.cli import main
from scoring import review
from tests.compatibility.surface import PARTS, columns, commands, output, python
from tests.compatibility.surface.example import Example
from tests.compatibility.surface.facts import breaks

pytestmark = pytest.mark.heavy

RECORDS = {
    path.parent.name: json.loads(path.read_text())
    for path in sorted(Path(__file__).with_name("releases").glob("*/surface.json"))
}
FIRST = RECORDS["299226f"]


@pytest.fixture(scope="module")
def example(new_bench, stockfish):
    return Example(new_bench())


@pytest.mark.parametrize("part", PARTS)
def test_nothing_that_was_released_is_gone(example, part):
    today = PARTS[part](example)
    found = [f"{commit}: {each}" for commit, record in RECORDS.items() for each in breaks(record[part], today)]
    assert not found, "\n".join(found)


def test_the_record_has_the_json_of_every_command():
    for record in RECORDS.values():
        with_json = {subject.removeprefix("tabiya ") for subject in record["commands"] if subject.endswith(" --json")}
        assert with_json - {*record["output"], *record["routes"]} == set()


def change_option(monkeypatch, command, flag, **changes):
    """Changes the option's attributes for this test, or without any changes takes the option away."""
    parameters = list(main.commands[command].params)
    [at] = [at for at, parameter in enumerate(parameters) if flag in parameter.opts]
    if changes:
        parameters[at] = copy(parameters[at])
        vars(parameters[at]).update(changes)
    else:
        del parameters[at]
    monkeypatch.setattr(main.commands[command], "params", parameters)


@pytest.mark.parametrize(
    ("command", "flag", "changes", "named"),
    [
        ("explore", "--fen", {}, "tabiya explore --fen is gone"),
        ("repertoire", "-o", {"opts": ["--output"]}, "tabiya repertoire -o is gone"),
        ("explore", "--player", {"multiple": False}, "tabiya explore --player has lost `repeats`"),
        ("explore", "--dataset", {"envvar": None}, "tabiya explore --dataset has lost `reads $TABIYA_DATASET`"),
        ("explore", "--color", {"required": True}, "tabiya explore now requires --color"),
        ("serve", "--port", {"type": click.IntRange(1, 65535)}, "tabiya serve --port has lost `accepts 0`"),
        (
            "explore",
            "--color",
            {"type": click.Choice(["white", "WHITE", "BLACK"])},
            "tabiya explore --color has lost `accepts black`",
        ),
    ],
)
def test_an_option_that_is_taken_away_or_narrowed_is_named(monkeypatch, command, flag, changes, named):
    change_option(monkeypatch, command, flag, **changes)
    assert breaks(FIRST["commands"], commands.describe()) == [named]


def test_a_new_option_a_wider_range_and_an_option_that_is_no_longer_required_pass(monkeypatch):
    change_option(monkeypatch, "serve", "--port", type=click.INT)
    change_option(monkeypatch, "traps", "--side", required=False)
    main.commands["serve"].params.append(click.Option(["--new"]))
    today = commands.describe()
    assert "tabiya serve --new" in today
    assert breaks(FIRST["commands"], today) == []


def test_a_json_field_that_is_taken_away_is_named(example, monkeypatch):
    def without_ratings(answer, to_json=Answer.to_json):
        document = to_json(answer)
        for move in document["moves"]:
            del move["averageRating"]
        return document

    monkeypatch.setattr(Answer, "to_json", without_ratings)
    output.explore(today := output.Output(example))
    recorded = {subject: facts for subject, facts in FIRST["output"].items() if subject.startswith("explore ")}
    assert breaks(recorded, today.surface) == ["explore --json .moves[] has lost `averageRating: number`"]


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.drop_columns("rating_sum"),
        lambda table: table.drop_columns("rating_sum").append_column("rating_sum", table["rating_sum"].cast("double")),
    ],
    ids=["gone", "retyped"],
)
def test_a_column_that_is_taken_away_or_retyped_is_named(example, tmp_path, change):
    root = shutil.copytree(example.bench.root, tmp_path / "dataset")
    path = next((root / "positions").rglob("*.parquet"))
    pq.write_table(change(pq.read_table(path)), path)
    assert breaks(FIRST["columns"], columns.describe(root)) == ["table positions has lost `rating_sum: UBIGINT`"]


def test_a_changed_signature_is_named(monkeypatch):
    monkeypatch.setattr(review, "reviewed_game", lambda game, explorer, library, *, model=None: None)
    monkeypatch.delattr(review, "player_games")
    assert breaks(FIRST["signatures"], python.signatures()) == [
        "scoring.review.player_games() is gone",
        "scoring.review.reviewed_game() has lost `takes explorer as argument 1`",
        "scoring.review.reviewed_game() has lost `takes game as argument 2`",
        "scoring.review.reviewed_game() now requires library",
    ]
