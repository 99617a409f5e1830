"""An output replaces no source, and is written whole or not at all."""

import os
import stat
import tempfile

import pytest

from scoring.output.files import writing_whole
from tests.games import games


@pytest.fixture
def indexed(bench):
    bench.source = bench.file(games("1. e4 e5", times=3) + games("1. d4 d5", "0-1"), "mine.pgn")
    bench.index(bench.source)
    return bench


@pytest.mark.parametrize(
    "command",
    [
        ("search", "--result", "0-1", "-o"),
        ("repertoire", "--side", "white", "--no-engine", "-o"),
        ("dataset", "export"),
    ],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize("is_linked", [False, True])
def test_no_output_replaces_an_indexed_source(indexed, command, is_linked):
    content, output = indexed.source.read_bytes(), indexed.source
    if is_linked:
        (output := indexed.folder / "link.pgn").symlink_to(indexed.source)
    indexed.run(*command, output, status=2)
    assert indexed.source.read_bytes() == content


def test_a_source_is_protected_in_other_datasets_and_after_a_review_or_an_import(indexed, new_bench):
    (other := new_bench()).index(games("1. c4"))
    other.run("review", reviewed := other.file(games("1. e4 e5")), "--no-engine")
    other.run("library", "import", course := other.file("1. e4 e5 2. Nf3 *"), "Course", "--side", "white")
    for path in indexed.source, reviewed, course:
        assert "was read as a source" in other.run("search", "-o", path, status=2).stderr


def test_an_earlier_output_is_replaced(indexed):
    indexed.run("search", "-o", output := indexed.folder / "found.pgn")
    indexed.run("search", "--result", "0-1", "-o", output)
    assert output.read_text().count("[Event ") == 1


def test_two_concurrent_writers_leave_one_complete_result(tmp_path):
    with writing_whole(path := tmp_path / "same.pgn") as first:
        first.write(b"first " * 100_000)
        with writing_whole(path) as second:
            second.write(b"second")
        assert path.read_bytes() == b"second"
        first.write(b"end")
    assert path.read_bytes() == b"first " * 100_000 + b"end"
    assert list(tmp_path.iterdir()) == [path]


def test_the_mode_is_kept_and_a_symlink_s_target_is_written(indexed):
    (target := indexed.file("old", "private/target.pgn")).chmod(0o600)
    (link := indexed.folder / "link.pgn").symlink_to(target)
    indexed.run("search", "-o", link)
    assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode)) == (True, 0o600)
    assert target.read_text().count("[Event ") == 4


def test_a_new_output_has_the_mode_of_the_umask(indexed):
    previous_umask = os.umask(0o027)
    try:
        indexed.run("search", "-o", output := indexed.folder / "new.pgn")
    finally:
        os.umask(previous_umask)
    assert stat.S_IMODE(output.stat().st_mode) == 0o640


def test_a_deck_leaves_nothing_in_the_temporary_directory(indexed, monkeypatch):
    (directory := indexed.folder / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(directory))
    indexed.run("library", "import", indexed.file("1. e4 e5 2. Nf3 *"), "Course", "--side", "white")
    indexed.run("library", "export", "Course", "-o", deck := indexed.folder / "course.apkg")
    assert (deck.exists(), list(directory.iterdir())) == (True, [])
