"""One player's games, from mirrors of Lichess's and Chess.com's APIs on loopback."""

import json
from datetime import UTC, datetime

import pytest

from etl.download import player
from etl.download.collection import collecting
from etl.model.progress import SILENT
from tests.games import games
from tests.web import Answer, Site

EXPORT, MONTHS = "/api/games/user/student", "pub/player/student/games"
LICHESS, CHESSCOM = ("player", "student"), ("player", "student", "--site", "chesscom")
TOKEN = "lip_invented0123456789"


@pytest.fixture
def download(bench, site, monkeypatch):
    for name in "LICHESS_TOKEN", "TABIYA_CONTACT":
        monkeypatch.delenv(name, raising=False)

    def run(*what, status=0):
        return bench.run("download", *what, "--base-url", site.url, "--to", bench.folder / "to", status=status)

    return run


@pytest.fixture
def account(site):
    site.routes[EXPORT] = Account()
    return site.routes[EXPORT]


def publish(site, months):
    """Lists these months at Chess.com, and serves the entries of each that has any."""
    site.put(f"{MONTHS}/archives", json.dumps({"archives": [f"https://api.chess.com/{MONTHS}/{m}" for m in months]}))
    for month, entries in months.items():
        if entries:
            site.put(f"{MONTHS}/{month}", json.dumps({"games": entries}))


def entry(month, result="1-0", **tags):
    link = f"https://www.chess.com/game/live/{month.replace('/', '')}"
    given = {"Event": "Live Chess", "Site": "Chess.com", "Link": link, "UTCDate": f"{month.replace('/', '.')}.15"}
    return {"pgn": games("1. d4", result, **given | tags)}


def months_asked(site):
    asked = [request.path[-7:] for request in site.log if not request.path.endswith("archives")]
    site.log.clear()
    return list(dict.fromkeys(asked))


def saved_games(bench):
    [path] = bench.folder.glob("to/*.pgn")
    return path.read_text().count("[Event ")


class Account(list):
    """A player's games at Lichess, as its API gives them."""

    def play(self, day, result="1-0", **tags):
        self.append((day, games("1. e4 e5", result, UTCDate=f"2025.01.{day:02}", UTCTime="12:00:00", **tags)))

    def __call__(self, query):
        assert (query["sort"], query["clocks"], query["evals"]) == ("dateAsc", "true", "true")
        since = datetime.fromtimestamp(int(query.get("since", 0)) / 1000, UTC)
        return "\n".join(text for day, text in self if datetime(2025, 1, day, 12, tzinfo=UTC) >= since)


def test_only_a_lichess_players_new_games_are_fetched(bench, site, download, account):
    for day in range(1, 21):
        account.play(day)
    site.faults = [("drop", 2500)]
    assert "20 new games" in download("player", "Student").stdout
    account.play(21)
    assert "1 new game" in download("player", "student").stdout
    assert site.log[-1].sent < 3 * len(account[0][1])
    assert bench.json("index", bench.folder / "to")["skipped"] == {}
    assert bench.moves() == {"e4": (21, 0, 0)}


def test_a_game_that_ends_after_later_ones_is_not_missed(bench, site, download, account):
    account.play(1, "*")
    account.play(2)
    assert "1 new game" in download("player", "student").stdout
    account[0] = 1, account[0][1].replace("*", "0-1")
    download("player", "student")
    assert "up to date" in download("player", "student").stdout
    assert site.log[-1].query["since"] == "1735819200000"
    bench.index(bench.folder / "to")
    assert bench.moves() == {"e4": (1, 0, 1)}


def test_only_a_chesscom_players_new_months_are_fetched(bench, site, download):
    def month(name, *numbers):
        tags = {"Site": "Chess.com", "UTCDate": f"{name.replace('/', '.')}.15"}
        texts = [games("1. d4", Link=f"https://www.chess.com/game/live/{n}", **tags) for n in numbers]
        site.put(f"pub/player/student/games/{name}", json.dumps({"games": [{"pgn": text} for text in texts] + [{}]}))

    months = [f"https://api.chess.com/pub/player/student/games/{name}" for name in ("2024/12", "2025/01")]
    site.put("pub/player/student/games/archives", json.dumps({"archives": months}))
    month("2024/12", 1, 2)
    month("2025/01", 3)
    download("player", "Student", "--site", "chesscom")
    month("2025/01", 3, 4)
    assert "1 new game" in download("player", "Student", "--site", "chesscom").stdout
    assert [request.path[-7:] for request in site.log].count("2024/12") == 1
    assert bench.json("index", bench.folder / "to")["games"] == 4


def test_a_name_stays_a_name(site, download):
    assert "not a user name" in download("player", "../a?b", status=2).stderr
    assert not site.log
    assert "has no player nobody" in download("player", "nobody", status=2).stderr


@pytest.mark.parametrize(("termination", "day"), [("Abandoned", 9), ("Unknown", 9), ("Unterminated", 1)])
def test_a_download_goes_back_only_for_a_game_in_play(bench, site, download, account, termination, day):
    account.play(1, "*", Termination=termination)
    account.play(9)
    for _ in range(3):
        download(*LICHESS)
    assert int(site.log[-1].query["since"]) == datetime(2025, 1, day, 12, tzinfo=UTC).timestamp() * 1000
    assert bench.json("index", bench.folder / "to")["games"] == saved_games(bench) == 1


@pytest.mark.parametrize("note", ["2015-03-01T10:00:00+00:00", "", "\0\0\0"])
def test_an_old_or_damaged_note_of_games_in_play_costs_one_longer_download(bench, site, download, account, note):
    account.play(1, "*", Termination="Abandoned")
    account.play(9)
    download(*LICHESS)
    path = bench.file(note, "to/lichess-student.unfinished")
    download(*LICHESS)
    assert (site.log[-1].sent, path.exists(), saved_games(bench)) == (site.log[0].sent, False, 1)


def test_a_game_in_play_is_remembered_though_the_download_fails(bench, site, download, account):
    account.play(1, "*", Termination="Unterminated")
    for day in range(2, 31):
        account.play(day)
    site.faults = [("drop", 4500), 400]
    download(*LICHESS, status=1)
    assert 0 < saved_games(bench) < 29
    account[0] = 1, account[0][1].replace("*", "0-1")
    download(*LICHESS)
    assert saved_games(bench) == 30


def test_an_export_that_ends_within_a_game_is_resumed(bench, site, download, account):
    account.play(1)
    account.play(2)
    site.faults = [Answer(200, {}, (account[0][1] + account[1][1][:-10]).encode())]
    assert "2 new games" in download(*LICHESS).stdout


def test_a_page_in_place_of_the_export_is_an_error_and_forgets_nothing(bench, site, download, account):
    account.play(1, "*")
    account.play(2)
    download(*LICHESS)
    site.faults = [Answer(200, {}, b"<html>Log in to use this network.</html>")]
    download(*LICHESS, status=1)
    assert (bench.folder / "to" / "lichess-student.unfinished").exists()


@pytest.mark.parametrize("kept", [1, 30, -28, -27, -18, -9, -3])
def test_a_game_that_a_full_disk_cut_short_is_replaced_by_the_whole_one(bench, download, account, kept):
    account.play(1)
    account.play(2)
    account[1] = 2, account[1][1].replace("e4", "e4 { [%clk 0:01:00] }")
    download(*LICHESS)
    whole = (path := bench.folder / "to" / "lichess-student.pgn").read_text()
    path.write_text(whole[: kept if kept < 0 else whole.rindex("[Event") + kept])
    assert "1 new game" in download(*LICHESS).stdout
    assert path.read_text().split() == whole.split()


def test_a_users_own_game_at_the_end_of_the_file_stays(bench, download, account):
    account.play(1)
    path = bench.file(own := '[Event "Club night"]\n\n1. f4 d5', "to/lichess-student.pgn")
    download(*LICHESS)
    assert (path.read_text().startswith(own), saved_games(bench)) == (True, 2)


def test_two_downloads_at_once_do_not_double_the_games(bench, site, download, account):
    with collecting(bench.folder / "to" / "lichess-student.pgn", SILENT):
        assert "Another download" in download(*LICHESS, status=1).stderr
    assert not site.log


@pytest.mark.parametrize("is_option", [False, True])
def test_the_contact_goes_to_both_sites_and_the_token_to_lichess_alone(
    bench, site, download, account, monkeypatch, caplog, is_option
):
    monkeypatch.setenv("TABIYA_CONTACT", "me@example.org\r\n")
    monkeypatch.setenv("LICHESS_TOKEN", "lip_other" if is_option else f"{TOKEN}\n")
    option = ("--token", TOKEN) if is_option else ()
    account.play(1)
    publish(site, {"2025/01": [entry("2025/01")]})
    caplog.set_level("DEBUG")
    said = "".join(download(*what, *option).output for what in (LICHESS, CHESSCOM))
    assert [request.headers.get("Authorization") for request in site.log] == [f"Bearer {TOKEN}", None, None]
    assert all(request.headers["User-Agent"].endswith(" (contact: me@example.org)") for request in site.log)
    said += bench.run("download", "--help").output + caplog.text
    assert TOKEN not in said + "".join(path.read_text() for path in (bench.folder / "to").iterdir())


def test_the_token_does_not_follow_a_redirect_to_another_server(bench, site, download, account):
    account.play(1)
    with Site(bench.folder / "other") as other:
        other.routes[EXPORT] = account
        site.faults = [Answer(302, {"Location": f"{other.url}{EXPORT}?sort=dateAsc&clocks=true&evals=true"})]
        download(*LICHESS, "--token", TOKEN)
    assert ["Authorization" in each.log[0].headers for each in (site, other)] == [True, False]


@pytest.mark.parametrize(
    ("base", "is_sent"),
    [("https://mirror.example", True), ("http://[::1]:8080", True), ("http://127.0.0.1.example", False)],
)
def test_the_token_crosses_no_network_without_https(bench, base, is_sent):
    assert bool(player._check_token(TOKEN, base, bench.warnings)) == is_sent != bool(bench.warnings)


def test_a_refused_or_garbled_token_is_named_and_not_shown(site, download):
    site.faults = [401]
    for token, status in (TOKEN, 1), (f"{TOKEN}\nmore", 2), (f"“{TOKEN}”", 2):
        said = download(*LICHESS, "--token", token, status=status).output
        assert ("Check --token" in said, TOKEN in said) == (True, False)
    assert len(site.log) == 1


def test_chesscoms_refusal_asks_for_a_contact(site, download):
    site.faults = [403]
    assert "Set $TABIYA_CONTACT" in download(*CHESSCOM, status=1).stderr


@pytest.mark.parametrize(
    ("faults", "status"),
    [([404], 0), ([500] * 14, 1), ([Answer(200, {}, b"<html>")], 1), ([Answer(200, {}, b"{}")], 1)],
)
def test_a_month_that_fails_holds_up_no_other_and_is_asked_for_until_it_comes(bench, site, download, faults, status):
    publish(site, {month: [entry(month)] for month in ("2024/01", "2024/02", "2024/03", "2024/04")})
    site.faulty = "2024/02"
    for asked in ["2024/01", "2024/02", "2024/03", "2024/04"], ["2024/02", "2024/04"]:
        site.faults = list(faults)
        said = download(*CHESSCOM, status=status).stderr
        assert ("2024/02" in said, "next download" in said, "no player" in said) == (True, True, False)
        assert (months_asked(site), saved_games(bench)) == (asked, 3)
    assert "1 new game" in download(*CHESSCOM).stdout
    site.log.clear()
    download(*CHESSCOM)
    assert (months_asked(site), saved_games(bench)) == (["2024/04"], 4)


def test_two_failures_in_a_row_end_the_download_and_lose_no_month(bench, site, download):
    publish(site, {month: [entry(month)] for month in ("2024/01", "2024/02", "2024/03", "2024/04")})
    site.faults = [None, None, 400, 400]
    assert "Saved 1 new game, and left 3 months" in download(*CHESSCOM, status=1).stderr
    assert months_asked(site) == ["2024/01", "2024/02", "2024/03"]
    assert "3 new games" in download(*CHESSCOM).stdout


def test_a_player_whose_months_are_all_missing_is_not_said_to_have_no_games(site, download):
    publish(site, {"2024/01": None})
    assert "lists games of student, but gives none" in download(*CHESSCOM, status=1).stderr


def test_whether_a_chesscom_game_was_rated_reaches_the_games_table(bench, site, download):
    says = {"2024/01": {"rated": True}, "2024/02": {"rated": False}, "2024/03": {}}
    publish(site, {month: [entry(month) | rated] for month, rated in says.items()})
    download(*CHESSCOM)
    bench.index(bench.folder / "to")
    assert [game["rated"] for game in bench.table("games")] == [True, False, None]


@pytest.mark.parametrize("link", [None, "https://www.chess.com/live/game/202401"])
def test_a_game_that_the_first_release_saved_is_not_added_again(bench, site, download, link):
    bench.file(entry("2024/01", Link=link)["pgn"], "to/chesscom-student.pgn")
    today = entry("2024/01") if link else entry("2024/01", Link=None)
    publish(site, {"2024/01": [today | {"rated": True}, entry("2024/01", "*", Link=None)]})
    assert "up to date" in download(*CHESSCOM).stdout


@pytest.mark.parametrize("month", ["2024/01", "2024/02"])
def test_a_month_that_is_gone_is_never_requested_again(site, download, month):
    publish(site, {month: [entry(month)] for month in ("2024/01", "2024/02")})
    site.faulty, site.faults = month, [410]
    assert "not requested again" in download(*CHESSCOM).stderr
    site.log.clear()
    download(*CHESSCOM)
    assert month not in months_asked(site)


@pytest.mark.parametrize(("token", "expected"), [(TOKEN, f"Bearer {TOKEN}"), ("", None)])
def test_netrc_neither_replaces_the_token_nor_is_sent_without_one(bench, site, download, monkeypatch, token, expected):
    monkeypatch.setenv("NETRC", str(bench.file("default login me password secret\n", "netrc")))
    site.faults = [Answer(307, {"Location": "/moved"})]
    download(*LICHESS, "--token", token, status=2)
    assert {request.headers.get("Authorization") for request in site.log} == {expected}


def test_a_contact_that_lichess_takes_for_a_crawler_is_named(download, monkeypatch):
    monkeypatch.setenv("TABIYA_CONTACT", "curly@example.org")
    assert "$TABIYA_CONTACT contains 'curl'" in download(*LICHESS, status=2).stderr
