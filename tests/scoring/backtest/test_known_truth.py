"""On synthetic games whose true scores are known."""

import random
from collections import defaultdict
from statistics import mean

import chess
import pytest
from pytest import approx

from etl.model.filter import Filter
from etl.model.position_key import position_key
from etl.model.progress import SILENT
from explorer_local import Explorer
from scoring.backtest import compare_strategies
from scoring.backtest.run import measure
from scoring.moves.prior import MoveRecord, Prior, fit
from scoring.moves.study import Study
from scoring.repertoire import Engines, Plan, build_repertoire
from tests.worlds import WIDTHS, World

pytestmark = pytest.mark.heavy

STORED = Engines(enabled=False)


def indexed(bench, world, text):
    bench.index(text)
    world.store_evals(bench.root)
    return Explorer(bench.root)


def plan(strategy="optimal", lines=6):
    return Plan(strategy=strategy, lines=lines, depth=len(WIDTHS))


def moves_of(repertoire):
    return {position_key(node.board): step.move for node, step in repertoire.moves}


@pytest.mark.parametrize(("games", "slope"), [(40, 0.4), (400, 1.0)])
def test_the_fit_finds_the_prior_that_made_the_games(games, slope):
    rng = random.Random(games)

    def record(level):
        pawns, count = rng.gauss(0, 0.7), rng.choice([5, 20, 100, 1000])
        true = level + slope * (1 / (1 + 2.718 ** (-0.368 * pawns)) - 0.5) + rng.gauss(0, (0.2 / games) ** 0.5)
        return MoveRecord(count, count * rng.gauss(true, (0.2 / count) ** 0.5), pawns)

    levels = [rng.gauss(0, 0.05) for _ in range(400)]
    prior = fit([[record(level) for _ in range(5)] for level in levels], variance=0.24)
    assert (prior.games, prior.slope) == (approx(games, rel=0.2), approx(slope, abs=0.08))


def test_few_games_leave_a_move_at_its_prior_and_many_at_its_results():
    records = [MoveRecord(10**6, 0, 0.0), MoveRecord(1, 0.5, 0.0), MoveRecord(10**6, 10**5, 0.0), MoveRecord(0, 0, 1.0)]
    usual, few, many, unplayed = (each.score.value for each in Prior(games=100, slope=1).appraise(records))
    assert (usual, many) == approx((0.5, 0.6), abs=0.001)
    assert (few, unplayed) == approx((0.556, 0.552 + 0.091), abs=0.002)


def test_the_intervals_cover_the_truth_about_95_times_in_100(new_bench):
    months, hits = [f"{2001 + at // 12}.{at % 12 + 1:02}" for at in range(70)], []
    for world in map(World, range(3)):
        text = world.games(3000, "2000.01") + "".join(world.games(500, month) for month in months)
        explorer = indexed(new_bench(), world, text)
        built = build_repertoire(explorer, chess.WHITE, None, Filter(until="2000-01"), plan=plan(), engines=STORED)
        truth = world.true_score(moves_of(built))
        for month in months:
            found = measure(Study(explorer, Filter(since=month, until=month), None, SILENT), built, None)
            pairs = (found.score, truth), (found.gain, truth - world.true_score({}))
            hits.append([abs(estimate.value - true) <= estimate.margin for estimate, true in pairs])
    shares = [mean(column) for column in zip(*hits, strict=True)]

    assert shares == approx([0.95, 0.95], abs=0.03)


@pytest.mark.parametrize("seed", range(2))
def test_a_trap_is_found_and_a_fluke_and_a_strong_players_move_are_not(bench, seed):
    world = World(seed, spread=0.02)
    world.plant("Nf3", 0, 0.47, 0.0)
    world.plant("Nc3", 0.08, 0.47, 0.0, lead=250)
    world.plant("g3", 0.2, 0.47, -0.2)
    world.plant("g3 Nf6", 1, 0.47, -0.2)
    world.plant("g3 e5", 0.45, 0.9, 2.5)
    fluke = '[Synthetic "true"]\n\n1. Nf3 1-0\n\n' * 12
    explorer = indexed(bench, world, world.games(6000) + fluke)

    def first_move(strategy):
        return build_repertoire(explorer, chess.WHITE, plan=plan(strategy), engines=STORED).root.steps[0].move.uci()

    by_results = sorted(explorer.lookup(chess.Board()).moves, key=lambda played: -played.points(True) / played.games)
    assert [played.move.uci() for played in by_results[:3]] == ["g1f3", "b1c3", "g2g3"]
    assert [first_move(strategy) for strategy in ("blend", "optimal", "winrate")] == ["g2g3"] * 3


def test_optimal_has_the_least_regret(new_bench):
    scores = defaultdict(list)
    for seed in range(4):
        world = World(seed)
        explorer = indexed(new_bench(), world, world.games(8000))
        for entrant in compare_strategies(explorer, chess.WHITE, holdout=0.1, plan=plan(), engines=STORED).entrants:
            scores[entrant.name].append(world.true_score(moves_of(entrant.repertoire)))
    means = {name: mean(found) for name, found in scores.items()}
    assert means.pop("optimal") > max(means.values())
