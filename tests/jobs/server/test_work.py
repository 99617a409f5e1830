"""Engine work, and the page's other routes."""

import io

import chess.pgn
import psutil
import pytest

from scoring.settings import Engines
from tests.games import games
from tests.jobs.server.serving import eventually, finished, serving

pytestmark = pytest.mark.heavy

ENDLESS = Engines(nodes=10**12, workers=1)


def start(client, kind, **order):
    return client.post(f"/api/jobs/{kind}", json=order)


def engines():
    return [child for child in psutil.Process().children(recursive=True) if "stockfish" in child.name()]


def test_a_repertoire_is_the_commands_and_no_request_sets_the_engine(client, club, tmp_path):
    order = {"side": "black", "play": "e2e4", "lines": 2, "nodes": 10**12, "engine": "/bin/false"}
    job = finished(client, start(client, "repertoire", **order).json())
    assert job["state"] == "done" and job["done"] == job["total"] > 0
    club.run("repertoire", "--side", "black", "--moves", "e4", "--lines", 2, "--nodes", 2000, "-o", tmp_path / "r.pgn")
    file = client.get(f"/api/jobs/{job['id']}/file", params={"format": "pgn"})
    assert file.text == (tmp_path / "r.pgn").read_text()

    nodes = client.get(f"/api/jobs/{job['id']}/graph").json()["nodes"]
    node = nodes[0]
    for move in list(chess.pgn.read_game(io.StringIO(file.text)).mainline_moves())[1:]:
        [node] = [nodes[step["to"]] for step in node["steps"] if step["uci"] == move.uci()]
    assert not node["steps"]
    assert all(sum(step["share"] for step in node["steps"]) == pytest.approx(1) for node in nodes if node["steps"])


def test_a_budget_of_positions_is_the_commands_too(client, club):
    job = finished(client, start(client, "repertoire", side="black", play="e2e4", learn=2, no_gambits=True).json())
    graph = client.get(f"/api/jobs/{job['id']}/graph").json()
    summary = club.json("repertoire", "--side", "black", "--moves", "e4", "--learn", 2, "--no-gambits", "--nodes", 2000)
    assert (graph["book_moves"], graph["honest_score"]) == (summary["book_moves"], summary["honest_score"])
    assert {"up to 2 positions", "no gambits"} <= set(graph["traits"])


def test_one_job_runs_at_a_time_beside_look_ups_and_leaves_no_engine(club):
    with serving(club.root, engines=ENDLESS) as client:
        job = start(client, "analysis").json()
        [engine] = eventually(engines)
        assert start(client, "repertoire", side="white").status_code == 409
        assert client.get("/lichess").json()["white"] == 32
        assert client.get("/api/about").json()["running"]["id"] == job["id"]
        assert client.delete(f"/api/jobs/{job['id']}").json()["state"] == "cancelled"
        assert not engine.is_running()
        assert client.get(f"/api/jobs/{job['id']}/file").status_code == 404

        start(client, "analysis").raise_for_status()
        [engine] = eventually(engines)
    assert not engine.is_running()


def test_work_that_fails_says_why(client):
    job = finished(client, start(client, "repertoire", side="white", speeds=["bullet"]).json())
    assert (job["state"], "none passes the filter (bullet)" in job["error"]) == ("failed", True)
    assert start(client, "repertoire", side="white", lines=201).status_code == 400


def test_complexity_is_shown_only_once_every_common_reply_has_an_eval(bench):
    first, second = "1. e4 { [%eval 0.3] } e5 { [%eval 0.3] } 2. Nf3", "1. e4 { [%eval 0.3] } f5"
    bench.index(games(first, times=3) + games(second))
    with serving(bench.root) as client:
        assert [client.get("/api/explore").json()["moves"][0][name] for name in ("eval", "complexity")] == [0.3, None]
        bench.index(games(second + " { [%eval 2.3] } 2. exf5", times=2))
        assert client.get("/api/explore").json()["moves"][0]["complexity"] == pytest.approx(1.0)
        sound = [client.get("/api/reviews/sound", params={"play": f"e4,{move}"}).json() for move in ("e5", "f5", "a6")]
        assert sound == [True, False, None]
        assert client.get("/api/reviews/sound", params={"play": "f3,e5,g4,Qh4"}).json() is True


def test_rating_bins_follow_every_filter_but_that_of_ratings(client):
    def bins(**keep):
        return {each["rating"]: each["games"] for each in client.get("/api/explore", params=keep).json()["bins"]}

    assert bins() == bins(ratings="2000") == {1600: 48, 2000: 25}
    assert bins(speeds="blitz") == {2000: 25}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("c5", "e4 c5"),
        ("1... c5 2. Nf3", "e4 c5 Nf3"),
        ("1. d4 d5", "d4 d5"),
        (games("1. d4 { a/b/c/d/e/f/g/h } d5 ; a comment\r\n2. c4"), "d4 d5 c4"),
        ('\ufeff[FEN "4k3/8/8/8/8/8/8/R3K3 w Q - 0 1"]\n\n1. O-O-O *', "O-O-O"),
        ("4k3/8/8/8/8/8/8/R3K3 w Q - 0 1\n", ""),
        ("https://lichess.org/analysis/4k3/8/8/8/8/8/8/R3K3_w_Q_-_0_1", ""),
    ],
)
def test_typed_moves_go_on_from_the_board_and_a_game_or_a_fen_replaces_it(client, text, line):
    _, *positions = client.post("/api/line", json={"play": "e2e4", "text": text}).json()["positions"]
    assert " ".join(position["move"]["san"] for position in positions) == line


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (games("1. e4", Variant="Atomic"), "not the variant 'Atomic'"),
        (games("1. e4", times=2), "Give one game"),
        ("http" + "x" * 200_000, "over 1,000 characters"),
        ('[a"' * 60_000, "Give one game"),
    ],
    ids=range(4),
)
def test_text_that_is_no_game_of_chess_is_refused(client, text, reason):
    assert reason in client.post("/api/line", json={"text": text}).json()["error"]
