"""Only the edge names options and commands."""

import ast
import pickle
import re
from pathlib import Path

import pytest

from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.model.notice import Remedy
from jobs.cli import main
from jobs.server.remedies import REMEDIES as PAGE_REMEDIES
from jobs.server.remedies import error_for_page
from jobs.terminal.remedies import REMEDIES, for_terminal

ROOT = Path(__file__).parents[2]
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
STORED_FORMS = ("etl/dataset/card.py", "scoring/repertoire/training.py", "scoring/review/insights/selection.py")
"""A dataset's card, a PGN tag and a JSON field, whose released form is that of options."""


def options_of(command):
    inner = (flag for each in getattr(command, "commands", {}).values() for flag in options_of(each))
    return {*inner, *(flag for option in command.params for flag in option.opts + option.secondary_opts)}


def test_the_terminal_words_every_remedy_with_options_that_exist():
    assert REMEDIES.keys() == set(Remedy)
    assert set(FLAG.findall(" ".join(REMEDIES.values()))) <= options_of(main)


def test_the_page_names_no_option():
    assert not FLAG.findall(" ".join(PAGE_REMEDIES.values()))
    calls = (node for path in (ROOT / "jobs/server").rglob("*.py") for node in ast.walk(ast.parse(path.read_text())))
    answers = [ast.unparse(node) for node in calls if isinstance(node, ast.Raise | ast.Return)]
    assert not FLAG.findall(" ".join(answers))


@pytest.mark.parametrize("package", ["etl", "explorer_local", "scoring"])
def test_no_text_below_the_edge_names_an_option(package):
    files = [path for path in (ROOT / package).rglob("*.py") if not str(path).endswith(STORED_FORMS)]
    named = [
        f"{path.name}: {flag}"
        for path in files
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for flag in set(FLAG.findall(node.value)) & options_of(main)
    ]
    assert files
    assert named == []


def test_one_error_in_three_voices_after_crossing_processes():
    error = InputError("None passes", Filter("blitz,rapid", "1600-1800,2500"), ".", Remedy.SWITCH_COLOR)
    error = pickle.loads(pickle.dumps(error))
    fact = "None passes the filter (blitz or rapid, rated 1600 to 1999 or 2500 and above)."
    assert str(error) == fact
    assert error_for_page(error) == f"{fact} Choose the other colour."
    assert for_terminal(error.notice) == (
        "None passes --speeds blitz,rapid --ratings 1600,1800,2500. Give the other --color."
    )


def test_a_stored_filter_reads_back_and_a_repeated_condition_holds_both_times():
    keep = Filter("blitz,rapid", "1600+", "2024-01", "2024-06")
    assert Filter.from_options(keep.options) == keep
    assert Filter.from_options(f"{keep.options} --speeds rapid --since 2023-01") == keep & Filter("rapid")
    assert Filter.from_options("") == Filter()
