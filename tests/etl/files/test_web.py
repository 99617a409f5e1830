"""Requests to a server that is down, busy or not there. No test waits: the pauses are noted and added up."""

import socket
import time
from contextlib import ExitStack

import pytest

from etl.files import web
from etl.model.errors import NetworkError
from tests.conftest import Bench
from tests.games import pzstd, random_games
from tests.web import Answer, Site, checksums

DUMP = "standard/lichess_db_standard_rated_2020-01.pgn.zst"
DATA = pzstd("".join(random_games(1, 60, plies=20)).encode(), 2000)


@pytest.fixture
def pauses(site, monkeypatch):
    noted = []
    monkeypatch.setattr(web, "BACK_OFF_SECONDS", 0.5)
    monkeypatch.setattr(web, "_servers_that_answered", set())
    monkeypatch.setattr(time, "sleep", noted.append)
    return noted


@pytest.fixture
def mirror(site, tmp_path):
    site.put(DUMP, DATA)
    site.put("standard/sha256sums.txt", checksums({DUMP[9:]: DATA}))
    (source := Bench(tmp_path / "source")).index(DATA)
    source.run("dataset", "export", site.folder / "shared")
    return site


COMMANDS = {
    "download": (".zst", "download 2020-01 --base-url {url} --to {to}"),
    "index": (".zst", "index --month 2020-01 --base-url {url} --workers 1"),
    "pull": ("games/", "dataset pull {url}/shared"),
}
PROBES = {"index": [None]}
"""`index` first asks for the file's size, and that request gets no fault."""


def run_whole(bench, name, url):
    bench.run(*COMMANDS[name][1].format(url=url, to=bench.folder).split())
    if name == "download":
        assert (bench.folder / DUMP[9:]).read_bytes() == DATA
    else:
        assert bench.json("dataset", "info")["games"] == 60


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("seconds", [2, 60, 110])
def test_a_mirror_that_closes_in_mid_file_is_waited_for(bench, mirror, pauses, monkeypatch, name, seconds):
    port, reopened = mirror.server_port, []
    with ExitStack() as stack:

        def sleep(pause):
            pauses.append(pause)
            if sum(pauses) >= seconds and not reopened:
                reopened.append(stack.enter_context(Site(mirror.folder, port)))

        monkeypatch.setattr(time, "sleep", sleep)
        mirror.faulty, mirror.faults = COMMANDS[name][0], [*PROBES.get(name, ()), ("close", 1000)]
        run_whole(bench, name, mirror.url)
    assert seconds <= sum(pauses) <= seconds + 15
    assert reopened[0].log[0].headers["Range"] == "bytes=1000-"


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("faults", [[502] * 9, [522] * 9, [("drop", 0)] * 5], ids=["502", "522", "drops"])
def test_a_minute_of_errors_is_waited_out(bench, mirror, pauses, name, faults):
    mirror.faulty, mirror.faults = COMMANDS[name][0], list(faults)
    run_whole(bench, name, mirror.url)
    assert sum(pauses) >= 60


def test_a_server_that_stays_down_is_given_up(site, pauses):
    site.faults = [503] * 100
    with pytest.raises(NetworkError, match="answered 503"):
        web.get(site.url)
    assert 120 <= sum(pauses) < 180


def test_a_mistyped_address_fails_soon_and_says_that_it_waits(pauses, caplog):
    with socket.socket() as closed, pytest.raises(NetworkError, match="Check the address"):
        closed.bind(("127.0.0.1", 0))
        web.get(f"http://127.0.0.1:{closed.getsockname()[1]}/a")
    assert sum(pauses) == 7
    assert "The server does not answer. Waiting 1 s to try again." in caplog.messages


@pytest.mark.parametrize("url", ["http://", "http://[bad", "http://a..b/"])
def test_what_is_no_address_fails_at_once(pauses, url):
    with pytest.raises(NetworkError, match="Check the address"):
        web.get(url)
    assert pauses == []


def test_a_pull_waits_until_hugging_faces_quota_is_reset(bench, mirror, pauses):
    mirror.faulty, mirror.faults = "games/", [Answer(429, {"ratelimit": '"resolvers";r=0;t=40'})]
    run_whole(bench, "pull", mirror.url)
    assert pauses == [40]


@pytest.mark.parametrize(
    ("status", "headers", "expected"),
    [
        (429, {"RateLimit": '"api"; r=7; t=200, "resolvers"; t=40; r=0'}, [40]),
        (429, {"RateLimit": '"resolvers";r=0;t=40', "Retry-After": "9"}, [9]),
        (429, {"RateLimit": '"resolvers";r=0;t=40', "Retry-After": "soon"}, [40]),
        (503, {"RateLimit": '"resolvers";r=2999;t=40'}, []),
        (503, {"Retry-After": "20"}, [20]),
        (429, {}, []),
    ],
)
def test_the_pause_is_what_the_server_asks_for(site, pauses, status, headers, expected):
    site.put("a", "text")
    site.faults = [Answer(status, headers)]
    assert (web.read(f"{site.url}/a", 100), pauses) == (b"text", expected)


def test_lichess_is_left_alone_for_a_minute_after_a_429(site, pauses, monkeypatch):
    monkeypatch.setattr(web, "LICHESS", [site.url])
    monkeypatch.setattr(web, "_session", web._session.__wrapped__)
    site.put("a", "text")
    site.faults = [Answer(429, {}), Answer(429, {})]
    assert (web.read(f"{site.url}/a", 100), pauses) == (b"text", [60, 60])


def test_a_pause_of_hours_is_named_and_not_waited(site, pauses):
    site.faults = [Answer(429, {"Retry-After": 7200})]
    with pytest.raises(NetworkError, match="a pause of 120 minutes"):
        web.get(site.url)
    assert pauses == []


def test_a_callers_headers_go_with_every_attempt(site):
    site.put("a", "text")
    site.faults = [503]
    web.get(f"{site.url}/a", {"User-Agent": "mine", "Authorization": "Bearer x"}).close()
    assert [(each.headers["User-Agent"], each.headers["Authorization"]) for each in site.log] == [
        ("mine", "Bearer x")
    ] * 2


def test_a_page_in_place_of_the_rest_is_not_taken_for_the_files_end(bench, mirror):
    mirror.faulty, mirror.faults = ".zst", [None, ("drop", 3000), Answer(200, {}, b"<html>Back soon</html>")]
    assert "changed while" in bench.run("index", "--month", "2020-01", "--base-url", mirror.url, status=1).stderr
