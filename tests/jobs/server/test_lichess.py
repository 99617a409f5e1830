"""Lichess's routes."""

import json
import shutil

import berserk
import chess
import pytest

from etl.model.position_key import position_key
from explorer_local.notation.position import parse_position
from scoring.engine.search import Eval, Line, Search
from scoring.engine.table import add_searches
from tests.games import games
from tests.jobs.server.serving import serving

pytestmark = pytest.mark.heavy

SLAV = "d2d4,d7d5,c2c4,c7c6,c4d5"
ITALIAN = "e2e4,e7e5,g1f3,b8c6,f1c4,f8c5"


def played(response):
    return {move["san"]: move["white"] + move["draws"] + move["black"] for move in response["moves"]}


def ask(client, path="/lichess", **query):
    return client.get(path, params=query).raise_for_status().json()


def berserk_at(url):
    """With a token, as tools now have. Its session has no way to any other host."""
    session = berserk.TokenSession("lip_ignored")
    session.trust_env, session.adapters = False, {f"{url}/": session.adapters["http://"]}
    return berserk.Client(session, base_url=url, explorer_url=url, tablebase_url=url)


def test_berserk_works_unchanged(client):
    lichess = berserk_at(client.url)
    explorer = lichess.opening_explorer
    found = explorer.get_lichess_games(play=["e2e4"], speeds=["rapid"], ratings=["1600"], until="2024-03", history=True)
    assert (played(found), len(found["history"])) == ({"e5": 40, "c5": 5}, 3)
    assert played(explorer.get_player_games("anna", "white")) == {"c4": 1, "b3": 1}
    assert len(list(explorer.stream_player_games("anna", "black"))) == 1
    [game] = explorer.get_masters_games(play=SLAV.split(","), until=2000)["topGames"]
    assert "3. cxd5 Nf6 0-1" in explorer.get_otb_master_game(game["id"])
    mate_in_one = parse_position(moves="e4 e5 Bc4 Nc6 Qh5 Nf6").fen()
    assert lichess.analysis.get_cloud_evaluation(mate_in_one)["pvs"] == [{"moves": "h5f7", "mate": 1}]
    with pytest.raises(berserk.exceptions.ResponseError, match="not legal"):
        explorer.get_lichess_games(play=["e2e5"])


def shape(value, path=""):
    """Each field's path with its type, over all items of a list."""
    if isinstance(value, dict):
        return {(path, dict)}.union(*(shape(item, f"{path}.{name}") for name, item in value.items()))
    if isinstance(value, list):
        return {(path, list)}.union(*(shape(item, f"{path}[]") for item in value))
    return {(path, type(value))}


def test_responses_have_the_fields_and_types_of_real_ones(bench, masters, shared):
    slav, names = "1. d4 d5 2. c4 c6 3. cxd5", {"White": "a", "Black": "b"}
    draw = games(f"{slav} cxd5", "1/2-1/2", WhiteElo=2700, UTCDate="2013.01.01", **names)
    bench.index(
        draw
        + "".join(games(f"{slav} Nf6", UTCDate=f"202{year}.01.01", **names) for year in range(4))
        + games(f"{slav} cxd5", **names)
    )
    with serving(bench.root, masters.root, [shared / "openings" / "d.tsv"]) as client:
        for name in "lichess", "masters":
            real = json.loads((shared / "explorer" / f"{name}.json").read_text())
            ours = ask(client, f"/{name}", play=SLAV)
            assert shape(ours) == shape(real)
            assert ours["opening"] == real["opening"]
        assert len(ours["topGames"]) == len(real["topGames"])


def test_the_answer_is_that_of_the_command(client, club):
    printed = club.json("explore", "--moves", "d4 d5", "--speeds", "blitz")
    assert ask(client, play="d2d4,d7d5", speeds="blitz", recentGames=8) == printed


@pytest.mark.parametrize(
    ("query", "moves"),
    [
        ("", {"e4": 46, "d4": 25, "b3": 1, "c4": 1}),
        ("moves=1&fen=&play=&speeds=&ratings=&since=&until=&unknown=1", {"e4": 46}),
        ("moves=&topGames=&recentGames=&history=&variant=&source", {"e4": 46, "d4": 25, "b3": 1, "c4": 1}),
        ("speeds=&speeds=blitz&source=analysis&since=1952/1&until=3000-12&moves=18446744073709551615", {"d4": 25}),
        ("speeds=blitz&speeds=bullet", {"d4": 25}),
        ("ratings=2050,2500&variant=fromPosition", {"d4": 25}),
        ("since=2024-02&until=2024-03", {"e4": 10}),
        (f"fen={chess.STARTING_FEN.replace(' ', '_')}&play=d2d4", {"d5": 25}),
        (f"play={ITALIAN},e1g1", {"Nf6": 30}),
        (f"play={ITALIAN},e1h1", {"Nf6": 30}),
    ],
)
def test_parameters(client, query, moves):
    assert played(client.get(f"/lichess?{query}").json()) == moves


def test_limits_cut_the_lists_and_leave_the_totals(bench):
    bench.index(
        "".join(games(str(move), UTCDate=f"{2000 + n}.01.01") for n, move in enumerate(chess.Board().legal_moves))
    )
    with serving(bench.root) as client:

        def lengths(**query):
            found = ask(client, **query)
            return [found["white"], *(len(found[name]) for name in ("moves", "topGames", "recentGames"))]

        assert lengths() == [20, 12, 4, 4]
        assert lengths(moves=99, topGames=99, recentGames=99) == [20, 20, 4, 8]
        assert lengths(moves=0, topGames=0, recentGames=1) == [20, 0, 0, 1]


def test_history_has_every_month_between_the_first_and_the_last(client):
    assert "history" not in ask(client)
    assert ask(client, play="e2e4", until="2024-03", history="true")["history"] == [
        {"month": "2024-01", "white": 30, "draws": 5, "black": 0},
        {"month": "2024-02", "white": 0, "draws": 0, "black": 0},
        {"month": "2024-03", "white": 0, "draws": 0, "black": 10},
    ]


def test_history_starts_at_since_and_has_the_same_months_for_every_speed(client):
    def months(**query):
        return {month["month"]: month["black"] for month in ask(client, history="on", **query)["history"]}

    assert months(since="2023-12", until="2024-03", speeds="blitz") == {
        "2023-12": 0,
        "2024-01": 25,
        "2024-02": 0,
        "2024-03": 0,
    }
    assert min(months(since="0000-01")) == "1952-01"
    assert months(since="2025-01") == {}


def test_the_route_of_history_gives_no_moves_and_no_games(client):
    whole = ask(client, play="e2e4", speeds="rapid", history="true")
    found = ask(client, "/lichess/history", play="e2e4", speeds="rapid", moves=5, history="false")
    assert found == whole | {"moves": [], "topGames": [], "recentGames": []} != whole


@pytest.mark.parametrize(
    ("older", "newer", "rest"),
    [
        ("/master", "/masters", "?since=2010"),
        ("/master", "/masters", "/pgn/00000003"),
        ("/personal", "/player", "?player=anna&color=white"),
    ],
)
def test_older_paths_and_head_are_answered(client, older, newer, rest):
    answer = client.get(newer + rest).raise_for_status()
    assert client.get(older + rest).content == answer.content
    for path in older, newer:
        head = client.head(path + rest)
        assert (head.status_code, head.headers["content-type"]) == (200, answer.headers["content-type"])


@pytest.mark.parametrize(
    ("query", "empty"),
    [
        ("/masters?", "since until moves topGames fen play variant"),
        ("/player?player=anna&color=white", "modes speeds since until moves recentGames fen play variant"),
        ("/lichess/history?", "speeds ratings since until fen play variant"),
        (f"/api/cloud-eval?fen={chess.STARTING_FEN}", "multiPv variant"),
        ("/api/reviews/insights?player=anna", "color model peer_rating"),
    ],
    ids=lambda value: value[:16],
)
def test_an_empty_parameter_counts_as_left_out_on_every_route(client, query, empty):
    padded = query + "".join(f"&{name}=" for name in empty.split())
    assert client.get(padded).json() == client.get(query).raise_for_status().json()


@pytest.mark.parametrize(
    "query",
    [
        "/lichess?since=2024-03&until=2024-01&history=1",
        "/lichess/history?since=2024-03&until=2024-01",
        "/player?player=anna&color=white&since=2024-02&until=2024-01",
        "/masters?since=2012&until=2010",
    ],
)
def test_a_range_that_ends_before_it_starts_has_no_games(client, query):
    found = client.get(query).raise_for_status().json()
    assert (found["white"], found["draws"], found["black"]) == (0, 0, 0)
    assert found["moves"] == found["topGames"] == found.get("history", []) == []


def test_a_players_games_are_one_line_of_ndjson_and_split_by_mode(client):
    response = client.get("/player", params={"player": "ANNA", "color": "white", "modes": "rated"})
    assert (response.headers["content-type"], response.text.count("\n")) == ("application/x-ndjson", 1)
    [move] = response.json()["moves"]
    assert (move["san"], move["averageOpponentRating"], move["performance"]) == ("c4", 1800, 2600)
    assert played(ask(client, "/player", player="Anna", color="white", modes="casual")) == {"b3": 1}


def test_masters_take_years(client):
    found = ask(client, "/masters", play=SLAV, since=2010, until=2012)
    assert [game["year"] for game in found["topGames"]] == [2012, 2011, 2010]
    assert '[Date "2012.01.20"]' in client.get(f"/masters/pgn/{found['topGames'][0]['id']}").text
    assert [client.get(f"/masters/pgn/{id}").status_code for id in ("00000021", "-1", "x")] == [404] * 3


def test_every_id_that_masters_gives_leads_to_its_game(club, bench):
    links = {"d4": None, "e4": "https://lichess.org/abcdEFGH", "c4": "https://www.chess.com/game/live/1"}
    links["b3"] = "https://www.chess.com/game/daily/2"
    bench.index("".join(games(f"1. {san}", Site=link) for san, link in links.items()))
    with serving(club.root, bench.root) as client:
        ids = {move["san"]: move["game"]["id"] for move in ask(client, "/masters")["moves"]}
        assert ids.keys() == links.keys()
        for san, id in ids.items():
            response = client.get(f"/masters/pgn/{id}")
            assert (response.headers["content-type"], f"1. {san} " in response.text) == (
                "application/x-chess-pgn",
                True,
            )
        as_text = client.get(f"/masters/pgn/{ids['e4']}", headers={"Accept": "text/plain"})
        assert as_text.headers["content-type"].startswith("text/plain")


def test_cloud_eval_gives_a_stored_search_as_lichess_writes_it(bench):
    bench.index(games("1. e4 { [%eval 0.3] } e5"))
    board = parse_position(moves=ITALIAN.replace(",", " "))
    lines = Line(Eval(cp=25), ("e1g1", "g8f6", "d2d3", "e8g8")), Line(Eval(mate=-9), ("f3g5",))
    searches = Search(lines, 20, 200_000, 2, "test"), Search(lines[:1], 30, 5_000_000, 1, "test")
    add_searches(bench.root, [(position_key(board), search) for search in searches])
    best = {"moves": "e1h1 g8f6 d2d3 e8h8", "cp": 25}
    with serving(bench.root) as client:
        deepest = {"fen": board.fen(), "knodes": 5000, "depth": 30, "pvs": [best]}
        assert ask(client, "/api/cloud-eval", fen=board.fen()) == deepest
        for wanted in 2, 5:
            found = ask(client, "/api/cloud-eval", fen=board.fen(), multiPv=wanted)
            assert found["pvs"] == [best, {"moves": "f3g5", "mate": -9}]
        without_moves = client.get("/api/cloud-eval", params={"fen": parse_position(moves="e4").fen()})
        assert (without_moves.status_code, list(without_moves.json())) == (404, ["error"])


def test_a_dataset_at_a_url_is_served_as_its_folder_is(client, club, site):
    club.run("dataset", "export", site.folder / "club")
    with serving(f"{site.url}/club") as remote:
        assert ask(remote, play="e2e4") == ask(client, play="e2e4")


def test_answers_are_cached_until_games_are_added(bench):
    bench.index(games("1. e4", White="Anna"))
    with serving(bench.root) as client:
        paths = "/lichess", "/player?player=anna&color=white"
        assert [played(client.get(path).json()) for path in paths] == [{"e4": 1}] * 2
        bench.index(games("1. d4", White="Anna"))
        assert [played(client.get(path).json()) for path in paths] == [{"e4": 1, "d4": 1}] * 2

        add_searches(bench.root, [(1, Search((Line(Eval(cp=0), ()),), 1, 1, 1, "test"))])
        for path in (bench.root / "positions").rglob("*.parquet"):
            path.unlink()
        assert played(client.get("/lichess").json()) == {"e4": 1, "d4": 1}
        uncached = client.get("/lichess?moves=1")
        assert (uncached.status_code, "is missing" in uncached.json()["error"]) == (503, True)
        assert client.get("/masters").status_code == 404


def test_a_deleted_dataset_is_a_503_until_it_is_back_and_the_other_one_still_answers(bench, new_bench):
    paths = ["/lichess", "/lichess/history", "/player?player=anna&color=white", "/api/about", "/api/explore"]
    paths += [f"/api/cloud-eval?fen={chess.STARTING_FEN}", "/api/reviews/players", "/api/games/0"]
    bench.index(games("1. e4", White="Anna"))
    (other := new_bench()).index(games("1. c4"))
    with serving(bench.root, other.root) as client:
        assert played(ask(client)) == {"e4": 1}
        shutil.rmtree(bench.root)
        assert {path: client.get(path).status_code for path in paths} == dict.fromkeys(paths, 503)
        assert played(ask(client, "/masters")) == {"c4": 1}
        bench.index(games("1. d4"))
        shutil.rmtree(other.root)
        assert played(ask(client)) == {"d4": 1}
        assert [client.get(path).status_code for path in ("/masters", "/masters/pgn/00000000")] == [503, 503]
        for manifest in '{"format": 99}', "{":
            bench.file(manifest, "dataset/manifest.json")
            assert client.get("/lichess").status_code == 503


def test_a_dataset_that_vanishes_from_its_url_is_a_503(club, site, monkeypatch):
    monkeypatch.setattr("etl.files.remote.FRESH_SECONDS", 0)
    club.run("dataset", "export", site.folder / "club")
    with serving(f"{site.url}/club") as client:
        shutil.rmtree(site.folder / "club")
        assert client.get("/lichess").status_code == 503


@pytest.mark.parametrize("is_given", [False, True])
def test_answers_follow_the_files_of_opening_names(bench, masters, is_given):
    def write(name, moves="1. d4"):
        return bench.file(f"eco\tname\tpgn\nA40\t{name}\t{moves}\n", "a.tsv" if is_given else "dataset/openings/a.tsv")

    def names():
        return {ask(client, path, play="d2d4")["opening"]["name"] for path in ("/lichess", "/masters", "/api/explore")}

    bench.index(games("1. d4"))
    with serving(bench.root, masters.root, [write("Queen's Pawn Game")] if is_given else []) as client:
        assert names() == {"Queen's Pawn Game"}
        for name in "First", "Renamed":
            write(name)
            assert names() == {name}
        write("Broken", "1. d5")
        assert names() == {"Renamed"}


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("/lichess?fen=8/8", "is not a FEN"),
        ("/lichess?fen=8/8/8/8/8/8/8/8 w - -", "no legal position"),
        ("/lichess?play=e2e4,e2e4", "1... e2e4 is not legal"),
        ("/lichess?play=%ff%00", "not a move"),
        (f"/lichess?play={'g1f3,g8f6,f3g1,f6g8,' * 300}", "limit of 1000 plies"),
        ("/lichess?speeds=fast", "Unknown speed 'fast'"),
        ("/lichess?ratings=high", "'high' is not a rating"),
        ("/lichess?since=2024-13", "is not a month"),
        ("/lichess?moves=-1", "moves: Input should be greater"),
        ("/lichess?history=maybe", "history: "),
        ("/lichess?variant=atomic", "Only standard chess"),
        ("/player?color=white", "player: Field required"),
        ("/player?player=;&color=white", "Give a name"),
        ("/player?player=a&color=red", "color: Input should be 'white' or 'black'"),
        ("/player?player=a&color=white&modes=fun", "Unknown mode 'fun'"),
        ("/masters?since=2020-01", "since: "),
        ("/lichess?play=0000", "0000 is not legal"),
        ("/api/explore?since=2024-03&until=2024-01", "No month is both"),
        ("/api/cloud-eval", "fen: Field required"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_parameter_is_a_400_that_says_why(client, query, reason):
    response = client.get(query)
    assert response.status_code == 400
    assert reason in response.json()["error"]
