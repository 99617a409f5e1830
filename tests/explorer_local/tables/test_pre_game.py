"""Chess.com's tags have the ratings after a game, which must not predict its result."""

import random

from pytest import approx

from explorer_local import Explorer
from explorer_local.tables.games import COLUMNS, Game
from explorer_local.tables.pre_game import estimate_pre_game_ratings
from explorer_local.tables.ratings import RatingModel
from tests.games import games


def simulate_games(game_count):
    """Return a synthetic export with Elo updates, and the true ratings before each game."""
    rng, rating, texts, true_ratings = random.Random(0), 1500, [], []
    for index in range(game_count):
        opponent_rating = rating + rng.randint(-50, 50)
        expected_score = 1 / (1 + 10 ** ((opponent_rating - rating) / 400))
        score = rng.random() < expected_score
        true_ratings.append((rating, opponent_rating))
        rating += (change := round(16 * (score - expected_score)))
        tags = {"Site": "Chess.com", "Link": f"https://www.chess.com/game/live/{index}", "White": "Student"}
        tags |= {"Black": f"Rival{index}", "WhiteElo": rating, "BlackElo": opponent_rating - change}
        tags["UTCTime"] = f"{index // 60:02}:{index % 60:02}:00"
        texts.append(games("1. e4 {[%eval 0.2]} e5 {[%eval 0.2]}", "1-0" if score else "0-1", **tags))
    return texts, true_ratings


def test_the_previous_game_gives_the_ratings_in_any_order(bench):
    texts, true_ratings = simulate_games(50)
    bench.index("".join(reversed(texts)))
    rows = [Game(**{name: row[name] for name in COLUMNS}) for row in bench.table("games")]
    assert estimate_pre_game_ratings(rows)[::-1] == [(None, None), *true_ratings[1:]]


def test_the_results_do_not_steepen_the_fitted_curve(bench):
    texts, _ = simulate_games(1400)
    bench.index("".join(texts))
    assert RatingModel.fitted(Explorer(bench.root).dataset).slope == approx(1, abs=0.2)


def test_correspondence_games_stay_out_of_the_clock_table(bench):
    moves = "1. e4 {[%eval 0.2] [%clk 0:00:00.7]} e5 {[%eval 0.2] [%clk 0:14:21]} 2. Nf3 {[%eval 0.2] [%clk 0:00:04]}"
    bench.run("review", bench.file(games(moves, White="Student", TimeControl="1/259200")), "--no-engine")
    assert "0:00-0:10" not in bench.run("insights", "--player", "Student").stdout
    bench.run("review", bench.file(games(moves, White="Student", TimeControl="900+10")), "--no-engine")
    assert "0:00-0:10" in bench.run("insights", "--player", "Student").stdout
