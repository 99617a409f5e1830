"""Where an export goes, and what it leaves alone."""

import tarfile
from collections import Counter

import pytest

from etl.model import manifest
from etl.sharing import export
from tests.games import games


@pytest.fixture(scope="module")
def original(new_bench):
    bench = new_bench()
    bench.index(games("1. e4 e5"))
    return bench


@pytest.mark.parametrize(
    "name", ["x.csv", "2024.CSV", "x.parquet", "x.pgn.gz", "x.sqlite3", "x.7z", "x.tar.xz", "x.gz"]
)
def test_a_format_that_cannot_be_written_is_refused_and_the_others_are_named(original, bench, name):
    error = original.run("dataset", "export", bench.folder / "new" / name, status=2).stderr
    assert ".zip, .tar, .tar.gz" in error
    assert not list(bench.folder.iterdir())


@pytest.mark.parametrize("name", ["out/v1.2", "club.v2", "lichess.2024-01", "1.e4", "x.csv/", "a.b/c", "empty.db"])
def test_a_folders_name_may_have_a_dot(original, bench, name):
    (bench.folder / "empty.db").mkdir()
    original.run("dataset", "export", f"{bench.folder}/{name}")
    assert manifest.load(bench.folder / name).counted_games == 1


def test_a_tar_names_no_owner(original, bench):
    original.run("dataset", "export", bench.folder / "x.tar")
    with tarfile.open(bench.folder / "x.tar") as tar:
        assert {(entry.uid, entry.gid, entry.uname, entry.gname) for entry in tar} == {(0, 0, "", "")}


def test_an_export_is_not_put_where_a_commit_would_remove_it(original):
    error = original.run("dataset", "export", original.root / "evals" / "backup", status=2).stderr
    assert "removes what it does not list" in error


@pytest.mark.parametrize(("name", "taken"), [("x.zip", "x.zip"), ("x", "x/README.md")])
def test_a_file_that_appears_during_an_export_is_kept(original, bench, monkeypatch, name, taken):
    monkeypatch.setattr(export, "card", lambda _: bench.file("mine", taken).name)
    assert "exists already" in original.run("dataset", "export", bench.folder / name, status=2).stderr
    assert (bench.folder / taken).read_text() == "mine"


def test_an_unfinished_export_is_written_over_but_for_the_users_own_work(original, bench):
    for name in export.UNFINISHED, "games/0007/0.parquet", "mine/table.parquet":
        bench.file("", f"dataset/{name}")
    original.run("dataset", "export", bench.root)
    assert not (bench.root / "games/0007/0.parquet").exists()
    assert (bench.root / "mine/table.parquet").exists()
    bench.file("", f"dataset/{export.UNFINISHED}")
    bench.index(games("1. d4"))
    assert "exists already" in original.run("dataset", "export", bench.root, status=2).stderr


def test_reviews_that_are_left_out_are_mentioned(bench):
    bench.run("review", bench.file(games("1. e4")), "--no-engine")
    assert "leaves out your 1 review. --reviews" in bench.run("dataset", "export", bench.folder / "a").stderr
    assert "leaves out" not in bench.run("dataset", "export", bench.folder / "b", "--reviews").stderr


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_no_folder_gets_more_files_than_hugging_face_takes(bench, new_bench, monkeypatch, name):
    monkeypatch.setattr(export, "MAX_FOLDER_FILES", 2)
    monkeypatch.setattr(
        "etl.indexing.spill.Spills.ranges", lambda self, *_: [range(n, n + 1) for n in range(self.buckets)]
    )
    bench.index(games("1. e4 { [%eval 0.3] } e5 { [%eval 0.2] } 2. Nf3 { [%eval 0.1] } Nc6 { [%eval 0.4] } 3. Bb5"))
    assert len(manifest.load(bench.root).positions[0].files) > 2
    bench.run("dataset", "export", bench.folder / name)
    (copy := new_bench()).run("dataset", "pull", bench.folder / name)
    assert max(Counter(file.folder for file in manifest.load(copy.root).files).values()) == 2
    assert (copy.rows(), copy.table("evals")) == (bench.rows(), bench.table("evals"))
    assert copy.json("explore", "--moves", "e4 e5") == bench.json("explore", "--moves", "e4 e5")
    copy.run("dataset", "compact", "--min-games", 2)
    assert [folder.name for folder in (copy.root / "positions").iterdir()] == ["0002"]
