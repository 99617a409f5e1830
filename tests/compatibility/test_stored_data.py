"""A dataset, a PGN and a deck that a release wrote keep their meaning."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

from tests.compatibility import answers, invented
from tests.compatibility.surface.example import ENGINE, ONE_WORKER
from tests.games import games

pytestmark = pytest.mark.heavy

RELEASES = Path(__file__).with_name("releases")


@pytest.fixture(params=sorted(path.parent.name for path in RELEASES.glob("*/answers.json")))
def release(request):
    return RELEASES / request.param


@pytest.fixture
def recorded(release):
    return json.loads((release / "answers.json").read_text())


@pytest.fixture
def stored(bench, release):
    """A bench with a copy of the release's dataset."""
    shutil.copytree(release / "dataset", bench.root)
    return bench


def without_additions(today, recorded):
    """Gives today's answer without the fields that the record lacks, and without rounding errors."""
    if isinstance(today, dict) and isinstance(recorded, dict):
        return {key: without_additions(today[key], value) for key, value in recorded.items() if key in today}
    if isinstance(today, list) and isinstance(recorded, list) and len(today) == len(recorded):
        return list(map(without_additions, today, recorded, strict=True))
    return recorded if isinstance(recorded, float) and today == pytest.approx(recorded, rel=1e-9) else today


def assert_same(today, recorded):
    assert without_additions(today, recorded) == recorded


def assert_answers(bench, recorded, questions=answers.QUESTIONS):
    assert bench.json("dataset", "verify")["ok"]
    for name in questions:
        assert_same(answers.QUESTIONS[name](bench), recorded[name])


def first_moves(recorded):
    moves = recorded["explored"]["the start"]["moves"]
    return {move["san"]: (move["white"], move["draws"], move["black"]) for move in moves}


def source(release, name):
    return release / "sources" / f"invented-{name}.pgn.gz"


def source_text(release, name):
    return gzip.decompress(source(release, name).read_bytes()).decode()


def test_it_opens_verifies_and_gives_the_same_answers_without_being_changed(stored, recorded):
    before = stored.snapshot()
    assert_same(stored.json("dataset", "info"), recorded["info"])
    assert_answers(stored, recorded)
    assert stored.snapshot() == before


def test_it_takes_more_games(stored, recorded):
    assert stored.json("index", stored.file(invented.new_games()), *ONE_WORKER)["games"] == 3
    assert stored.moves() == first_moves(recorded) | {"f4": (2, 0, 1)}
    assert sum(count for _, count, *_ in answers.sql(stored)["games"]) == recorded["info"]["games"] + 3
    assert_answers(stored, recorded, ["evals", "reviews", "puzzles"])


def test_the_files_that_it_has_read_are_recognised(stored, release):
    sources = [source(release, name) for name in ("online", "club", "twins")]
    result = stored.json("index", *sources, "--speeds", "rapid,classical", *ONE_WORKER)
    assert (result["games"], len(result["already_read"])) == (0, 3)


def test_its_games_with_ids_are_duplicates_in_any_file(stored, release, recorded):
    mixed = stored.file(invented.new_games() + source_text(release, "online"))
    result = stored.json("index", mixed, *ONE_WORKER)
    assert (result["games"], result["skipped"]["duplicate"]) == (3, recorded["info"]["builds"][0]["games"])


def test_a_grown_file_without_ids_gives_only_its_new_games_and_those_that_the_filter_left_out(stored, release):
    grown = stored.file(source_text(release, "club") + games("1. a3", Site="?"))
    result = stored.json("index", grown, *ONE_WORKER)
    assert (result["games"], result["skipped"]["duplicate"]) == (5, 24)
    assert (stored.moves()["a3"], stored.moves()["b3"]) == ((1, 0, 0), (2, 0, 2))


def test_a_small_file_without_ids_is_recognised_when_it_is_unpacked(stored, release):
    assert stored.json("index", stored.file(source_text(release, "twins")), *ONE_WORKER)["games"] == 0


def test_it_takes_more_evals_and_reviews(stored, recorded, stockfish):
    game = stored.file(games("1. h4 a5", White="Newcomer", Black="Other"))
    assert stored.json("review", game, *ENGINE)["searched"] >= 2
    assert stored.json("evals", "show", "--moves", "1. h4")["best"]
    assert stored.json("dataset", "info")["reviews"] == recorded["info"]["reviews"] + 1
    assert_same(answers.reviews(stored)["games"], recorded["reviews"]["games"])
    assert_answers(stored, recorded, ["explored", "evals", "puzzles"])


def test_games_that_are_reviewed_again_replace_their_reviews_with_or_without_ids(stored, release, recorded, stockfish):
    stored.run("review", source(release, "student"), *ENGINE)
    assert stored.json("dataset", "info")["reviews"] == recorded["info"]["reviews"]


def test_it_compacts(stored, recorded):
    assert len(stored.json("dataset", "compact", *ONE_WORKER)["builds"]) == 1
    assert_answers(stored, recorded)


def test_it_exports_and_the_export_is_pulled(stored, new_bench, recorded):
    stored.run("dataset", "export", archive := stored.folder / "export.zip", "--reviews", *ONE_WORKER)
    (other := new_bench()).run("dataset", "pull", archive)
    assert_answers(other, recorded)


def test_a_slice_of_it_exports(stored, new_bench):
    other = new_bench()
    stored.run("dataset", "export", other.root, "--speeds", "rapid", "--since", "2024-02", *ONE_WORKER)
    assert other.moves() == {"e4": (4, 5, 7), "g3": (0, 2, 0)}


@pytest.mark.parametrize("is_merged_into", [False, True])
def test_it_merges_with_a_new_dataset(stored, new_bench, release, recorded, is_merged_into):
    new = new_bench()
    new.run("index", new.file(invented.new_games() + source_text(release, "online")), *ONE_WORKER)
    into, other = (stored, new) if is_merged_into else (new, stored)
    merged = into.json("dataset", "merge", other.root, *ONE_WORKER)
    assert merged["duplicates"] == recorded["info"]["builds"][0]["games"]
    assert into.moves() == first_moves(recorded) | {"f4": (2, 0, 1)}
    assert_answers(into, recorded, ["evals", "reviews", "puzzles"])


@pytest.mark.parametrize("style", ["tree", "lines"])
def test_a_repertoire_keeps_its_coverage_which_rests_on_its_marked_engine_moves(stored, release, recorded, style):
    pgn, backtest = release / f"{style}.pgn", recorded["backtests"][style]
    assert_same(answers.backtested(stored, pgn), backtest)
    without_comments = stored.file(re.sub(r"\{.*?\}", "", pgn.read_text()))
    assert answers.backtested(stored, without_comments)["coverage"] < backtest["coverage"] / 2


def test_a_rebuilt_deck_keeps_its_cards_identities(stored, release, stockfish, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(stored.folder / "data"))
    stored.run(*answers.deck_command(release), "-o", deck := stored.folder / "today.apkg")
    cards = answers.identities(release / "repertoire.apkg", stored.folder)
    assert len(cards) == 3
    assert cards <= answers.identities(deck, stored.folder)


def test_a_rebuilt_deck_of_puzzles_keeps_its_cards_identities(stored, release, recorded):
    stored.run(*answers.PUZZLES, "-o", deck := stored.folder / "today.apkg")
    cards = answers.identities(release / "puzzles.apkg", stored.folder)
    assert len(cards) == len(recorded["puzzles"]["puzzles"]) > 0
    assert cards == answers.identities(deck, stored.folder)


def test_a_search_by_eco_counts_the_games_that_it_could_not_test(stored):
    stored.index(games("1. e4 c5", ECO="B20"))
    with_eco = sum(row["eco"] is not None for row in stored.table("whole_games"))
    without_eco = len(stored.table("games")) - with_eco
    assert stored.json("search", "--eco", "B20")["without_eco"] == without_eco > 0
    assert f"{without_eco:,} games without an ECO tag" in stored.run("search", "--eco", "B20").output
