"""A source at a URL is resumed where its download stopped."""

import gzip
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from etl.download.database import find_dumps
from etl.indexing.index import index
from etl.model.budget import Budget
from etl.model.errors import DamageError, NetworkError, TabiyaError
from etl.model.progress import SILENT
from tests.games import pzstd, random_games
from tests.web import Answer, checksums

pytestmark = pytest.mark.heavy

NAME = "lichess_db_standard_rated_2024-01.pgn.zst"
TEXT = "".join(random_games(7, 200, plies=20)).encode()
SMALL_PIECES = replace(Budget.of(1 << 30, 1), min_piece_bytes=4000, max_piece_bytes=4000)
OFFLINE = [("drop", 0)] * 5


def publish_month(site, data):
    site.put(f"standard/{NAME}", data)
    site.put("standard/sha256sums.txt", checksums({NAME: data}))
    site.faulty = NAME


def index_month(bench, site):
    return index(bench.root, find_dumps(["2024-01"], site.url, SILENT), budget=SMALL_PIECES, progress=bench.warnings)


@pytest.mark.parametrize(
    "data",
    [pzstd(TEXT, 9000), pzstd(TEXT.decode().encode("utf-16"), 9001), gzip.compress(TEXT, 0), TEXT],
    ids=["pzstd", "UTF-16", "gzip", "plain"],
)
def test_after_two_outages_and_a_reboot_the_rest_is_fetched(bench, new_bench, site, monkeypatch, data):
    publish_month(site, data)
    for boot_time in 1000, 5000:
        monkeypatch.setattr("psutil.boot_time", lambda boot_time=boot_time: boot_time)
        site.faults = [None, ("drop", len(data) * 45 // 100), *OFFLINE]
        with pytest.raises(NetworkError, match="same command resumes"):
            index_month(bench, site)
    assert index_month(bench, site).games == 200
    assert site.sent(NAME) <= len(data) + 2 * 4096 + 300
    (reference := new_bench()).index(TEXT)
    assert (bench.rows(), bench.table("games")) == (reference.rows(), reference.table("games"))
    assert not list(bench.root.glob(".work/run-*"))


def test_a_captive_portal_does_not_cost_the_progress(bench, site):
    publish_month(site, data := pzstd(TEXT, 9000))
    for faults in [None, ("drop", len(data) // 2), *OFFLINE], [Answer(200, {}, b"<html>Log in</html>")]:
        site.faults = faults
        with pytest.raises(NetworkError):
            index_month(bench, site)
    index_month(bench, site)
    assert site.sent(NAME) < 1.3 * len(data)


@pytest.mark.parametrize("from_disk", [False, True])
def test_a_month_that_the_dataset_has_is_not_fetched_again(bench, site, from_disk):
    publish_month(site, data := pzstd(TEXT, 9000))
    bench.index(bench.file(data, NAME)) if from_disk else index_month(bench, site)
    site.log.clear()
    assert index_month(bench, site).already_read == [NAME]
    assert site.sent(NAME) <= 100


def test_a_month_that_fails_its_checksum_adds_no_games(bench, site):
    publish_month(site, pzstd(TEXT, 9000))
    site.put(f"standard/{NAME}", pzstd(TEXT[:18_000], 9000))
    with pytest.raises(DamageError, match="SHA-256"):
        index_month(bench, site)
    assert not (bench.root / "manifest.json").exists()


def test_the_disk_is_checked_before_the_download(bench, site, monkeypatch):
    publish_month(site, pzstd(TEXT, 9000))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(TabiyaError, match="of disk"):
        index_month(bench, site)
    assert site.sent(NAME) <= 100


def has_received(root, offset):
    return any(int(path.stem) >= offset for path in root.glob(".work/*/*/*/*.segment"))


def test_january_2013_killed_at_80_percent_is_finished_with_little_more_than_the_rest(bench, site, january_dump):
    publish_month(site, data := january_dump.read_bytes())
    site.faults = [None, ("stall", len(data) * 4 // 5)]
    arguments = ["index", "--month", "2024-01", "--base-url", site.url, "--dataset", bench.root]
    with subprocess.Popen([sys.executable, "-m", "jobs", *arguments]) as process:
        deadline = time.monotonic() + 60
        while not has_received(bench.root, 0.76 * len(data)):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        process.kill()
    assert bench.json(*arguments)["games"] == 121_332
    assert site.sent(NAME) <= 1.35 * len(data)
