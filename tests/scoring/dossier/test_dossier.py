"""A dossier shows what is there, and nothing that is luck."""

import random

import chess
import pytest

from explorer_local import Explorer
from scoring.dossier import make_dossier
from scoring.settings import Engines
from tests import oracle
from tests.games import games

pytestmark = pytest.mark.heavy

RIVAL = "Rival"
LINES = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6", "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5", "1. d4 d5 2. c4 e6", "1. c4 e5 2. Nc3 Nf6"
RUY, ITALIAN, *_ = LINES
ASK = "dossier", "--opponent", RIVAL, "--side", "white"
ENGINE = "--nodes", 5000, "--workers", 1


def black(moves, wins, of, name=RIVAL, **tags):
    return games(moves, "0-1", wins, Black=name, **tags) + games(moves, "1-0", of - wins, Black=name, **tags)


def test_a_planted_weakness_heads_the_dossier_with_its_games(bench):
    bench.index("".join(black(line, 2 if line == RUY else 15, 30) for line in LINES))
    found = bench.json(*ASK, "--no-engine")
    [weakness] = found["weaknesses"]
    assert (weakness["moves"], weakness["kind"]) == (["e4", "e5", "Nf3", "Nc6", "Bb5"], "score")
    assert [found["games"][at]["result"] for at in weakness["games"]].count("1-0") == len(weakness["games"]) - 2 == 28
    assert (found["tonight"][0]["moves"], found["tonight"][0]["model_game"]["result"]) == (weakness["moves"], "1-0")


def test_a_player_who_is_alike_everywhere_or_only_outrated_in_one_line_is_given_no_weakness(bench, stockfish):
    bench.index("".join(black(line, 10, 30) for line in LINES) + black("1. b3 e5", 2, 30, WhiteElo=2100))
    assert bench.json(*ASK, *ENGINE)["weaknesses"] == []
    assert "No weakness stands out" in bench.run(*ASK, "--no-engine").stdout


def test_players_whose_results_are_random_are_rarely_given_one(bench):
    rng, names = random.Random(0), [f"Player {number}" for number in range(40)]
    wins = {(name, line): sum(rng.random() < 0.45 for _ in range(15)) for name in names for line in LINES}
    bench.index("".join(black(line, won, 15, name) for (name, line), won in wins.items()))
    explorer = Explorer(bench.root)
    made = [make_dossier(explorer, name, chess.WHITE, engines=Engines(enabled=False)) for name in names]
    assert sum(bool(dossier.weaknesses) for dossier in made) <= 3


def test_an_error_counts_while_they_still_play_it(bench, stockfish):
    bench.index(black(ITALIAN, 3, 6) + black("1. e4 e5 2. Nf3 Qg5 3. d3", 2, 2, UTCDate="2024.02.01"))
    [error] = bench.json(*ASK, *ENGINE)["weaknesses"]
    assert (error["kind"], error["moves"][-1], len(error["games"])) == ("error", "Qg5", 2)
    assert "3. Nxg5" in error["text"]
    bench.index(black(ITALIAN, 1, 1, UTCDate="2024.03.01"))
    assert bench.json(*ASK, *ENGINE)["weaknesses"] == []


def test_it_shows_what_they_play_lately_and_where_they_leave_a_repertoire(bench):
    late = black("1. e4 c5 2. Nf3", 20, 40, UTCDate="2024.05.01") + black(RUY, 5, 10, UTCDate="2024.04.01")
    bench.index(black(RUY, 10, 20) + late + games("1. b3 e5", White=RIVAL))
    found = bench.json(*ASK, "--no-engine", "--repertoire", bench.file("1. e4 e5 2. Nf3 Nc6 3. Bb5 *"))
    choices = [(c["san"], len(c["games"]), c["earlier"]) for c in found["lately"]["black"][0]["choices"]]
    assert (choices, found["lately"]["white"][0]["choices"][0]["san"]) == ([("c5", 40, 0), ("e5", 10, 20)], "b3")
    assert (found["tonight"][0]["kind"], found["tonight"][0]["moves"]) == ("gap", ["e4", "c5"])


def test_a_line_s_model_is_their_loss_or_else_the_best_win_that_no_other_line_has(bench):
    def win(moves, name, rating, result="1-0"):
        return games(moves, result, White=name, WhiteElo=rating)

    bench.index(black("1. d4 d5", 4, 4) + black("1. Nf3 d5", 3, 3) + black("1. e4 e5 2. Nf3", 1, 2))
    bench.index(win("1. d4 d5", "Second", 2000) + win("1. Nf3 d5", "Third", 1900) + win("1. e4 e5", "Spare", 2700))
    # This game has both positions, since the knights go home.
    bench.index(win("1. Nf3 d5 2. Ng1 Nf6 3. d4 Ng8", "Best", 2500) + win("1. d4 d5", "Loser", 2800, "0-1"))
    made = make_dossier(Explorer(bench.root), RIVAL, chess.WHITE, engines=Engines(enabled=False))
    models = [(line.board.move_stack[0].uci(), line.model.game.white, line.model.is_theirs) for line in made.tonight]
    assert models == [("d2d4", "Best", False), ("g1f3", "Third", False), ("e2e4", None, True)]


def test_two_orders_of_their_moves_make_one_meeting(bench):
    bench.index(black("1. d4 d5 2. c4 e6 3. Nc3 c6", 3, 6) + black("1. d4 e6 2. c4 d5 3. Nc3 c6", 1, 2))
    ours = bench.file("1. d4 d5 (1... e6 2. c4 d5) 2. c4 e6 3. Nc3 Nf6 4. Nf3 *")
    [meeting] = bench.json(*ASK, "--no-engine", "--repertoire", ours)["meetings"]
    assert (" ".join(meeting["moves"]), meeting["chance"]) == ("d4 d5 c4 e6 Nc3 c6", 1)


def test_names_stay_text_in_the_page_and_the_pgn_and_games_may_come_from_a_file(bench):
    name = "<img src=x onerror=alert(1)> }"
    bench.index(games("1. a3"))
    theirs = bench.file("".join(black(line, 0 if line == RUY else 10, 20, name, White=name[1:]) for line in LINES))
    page, pgn = bench.folder / "out.html", bench.folder / "out.pgn"
    bench.run(
        "dossier", "--opponent", name, "--opponent-pgn", theirs, "--side", "white", "--no-engine", "-o", page, "-o", pgn
    )
    assert "<img src=x" not in page.read_text()
    assert "&lt;img src=x" in page.read_text()
    chapters = list(oracle.read_games(pgn.read_text()))
    assert not any(chapter.errors for chapter in chapters)
    assert chapters[0].end().san() == "Bb5"
    assert "They scored 0 of 20" in str(chapters[0])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--opponent", "Rivals", "--side", "white"), "Did you mean 'Rival'?"),
        (("--opponent", RIVAL, "--side", "black"), "no games as White, but 2 with the other colour"),
        (("--opponent", RIVAL, "--side", "white", "--speeds", "bullet"), "None of the 2 games of Rival passes"),
    ],
)
def test_a_dossier_without_games_says_why(bench, options, said):
    bench.index(black(RUY, 1, 2))
    assert said in bench.run("dossier", *options, "--no-engine", status=2).stderr


def test_a_game_that_is_twice_in_a_file_counts_once(bench):
    bench.index(black(ITALIAN, 10, 20, "Other"))
    path = bench.file(games("1. e4 e5 2. Nf3 f6", Black=RIVAL) * 2)
    assert len(bench.json(*ASK, "--no-engine", "--opponent-pgn", path)["games"]) == 1
    built = bench.run("repertoire", "--side", "white", "--no-engine", "--opponent", RIVAL, "--opponent-pgn", path)
    assert "1 duplicate game" in built.stderr


def test_games_from_a_set_up_position_are_named_as_the_cause(bench):
    bench.index(black(ITALIAN, 1, 2, "Other"))
    position = {"SetUp": 1, "FEN": "rnbqkbnr/pppp1ppp/8/4p3/4PP2/8/PPPP2PP/RNBQKBNR b KQkq - 0 2"}
    path = bench.file(games("2... exf4", Black=RIVAL, **position))
    assert "set-up position" in bench.run(*ASK, "--no-engine", "--opponent-pgn", path, status=2).stderr


def test_a_main_line_that_a_shallow_search_misjudges_is_no_error(bench, stockfish):
    poisoned_pawn = "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6 Bg5 e6 f4 Qb6 Qd2 Qxb2"
    bench.index(black(poisoned_pawn, 1, 2))
    assert bench.json(*ASK, *ENGINE)["weaknesses"] == []
    assert max(row["nodes"] for row in bench.table("evals")) == 1_000_000
