"""A shared dataset, used in place."""

import json

import pytest

from etl.sources.inputs import SAMPLE
from tests.web import Answer, Site

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def original(new_bench):
    bench = new_bench()
    bench.index(SAMPLE, limit=9000)
    return bench


@pytest.fixture
def shared_at(original, site):
    original.run("dataset", "export", site.folder / "openings")
    return "--dataset", f"{site.url}/openings/"


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_the_answers_are_the_originals_and_are_fetched_once(original, site, shared_at, takes_ranges):
    site.takes_ranges, site.faults = takes_ranges, [503, None, ("drop", 3)]
    question = "explore", "--moves", "e4 e5", "--speeds", "blitz"
    assert original.json(*question, *shared_at) == original.json(*question)
    positions = sum(path.stat().st_size for path in site.folder.glob("*/positions/*/*"))
    assert (site.sent("positions") < positions / 4) == takes_ranges
    site.log.clear()
    assert original.json(*question, *shared_at) == original.json(*question)
    assert site.sent() == 0


def test_a_repertoire_is_built_in_place_and_its_evals_stay_here(original, bench, site, shared_at, stockfish):
    before = sorted(site.folder.rglob("*"))
    build = "repertoire", "--side", "white", "--lines", 2, "--nodes", 1000, "--workers", 1, "-o"
    bench.run(*build, bench.folder / "remote.pgn", *shared_at)
    assert sorted(site.folder.rglob("*")) == before
    bench.run("dataset", "pull", shared_at[1])
    bench.run(*build, bench.folder / "local.pgn", "--no-engine")
    assert (bench.folder / "remote.pgn").read_text() == (bench.folder / "local.pgn").read_text()
    assert bench.json("dataset", "info", *shared_at) == bench.json("dataset", "info")
    assert bench.json("dataset", "verify", *shared_at)["ok"]


def test_damage_is_named_and_not_cached(original, site, shared_at):
    sound = {path: path.read_bytes() for path in site.folder.glob("*/positions/*/*")}
    for damage in lambda data: bytes(len(data) - 9000) + data[-9000:], lambda data: data[:-1], None:
        for path, data in sound.items():
            path.write_bytes(damage(data)) if damage else path.unlink()
        for command in ("dataset", "verify"), ("explore",):
            assert f"{site.url}/openings/positions" in original.run(*command, *shared_at, status=1).stderr
    for path, data in sound.items():
        path.write_bytes(data)
    assert original.json("explore", *shared_at) == original.json("explore")


def test_what_is_no_dataset_is_refused(original, site, shared_at):
    assert "no dataset at" in original.run("explore", "--dataset", site.url, status=2).stderr
    assert "can only be read" in original.run("index", SAMPLE, *shared_at, status=2).stderr
    assert "Cannot use" in original.run("explore", "--dataset", "nosuch://a/b", status=2).stderr
    listed = json.loads((site.folder / "openings/manifest.json").read_text())
    listed["games"][0]["path"] = "games/../../secret.parquet"
    site.put("openings/manifest.json", json.dumps(listed))
    assert "secret.parquet' is not a path" in original.run("explore", *shared_at, status=2).stderr


@pytest.mark.parametrize("damage", ["corrupt", "deleted", "values"])
def test_a_damaged_cache_is_a_cache_miss(original, bench, shared_at, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := bench.folder / "cache"))
    expected = original.json("explore", "--moves", "e4", *shared_at)
    for path in [path for path in cache.rglob("*") if path.is_file() and "datasets" not in path.parts]:
        if damage == "deleted":
            path.unlink()
        elif damage == "corrupt" or path.suffix == ".val":
            path.write_bytes(b"not what was stored" * 300)
    assert original.json("explore", "--moves", "e4", *shared_at) == expected


def test_the_hugging_face_token_goes_to_that_host_alone(original, bench, site, shared_at, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_invented")
    original.run("explore", *shared_at)
    assert {request.headers.get("Authorization") for request in site.log} == {None}
    site.log.clear()
    monkeypatch.setenv("HF_ENDPOINT", site.url)
    with Site(site.folder) as content_host:
        site.faults = [Answer(302, {"Location": f"{content_host.url}/openings/manifest.json"})]
        bench.run("dataset", "pull", shared_at[1])
    assert {request.headers.get("Authorization") for request in site.log} == {"Bearer hf_invented"}
    assert {request.headers.get("Authorization") for request in content_host.log} == {None}
