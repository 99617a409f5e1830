"""Rebuilt decks, imported by Anki's own code with its default options."""

import shutil
import time
from pathlib import Path

import pytest
from anki.collection import Collection, ImportAnkiPackageRequest

from tests.compatibility import answers
from tests.games import games

RELEASE = Path(__file__).parents[2] / "compatibility" / "releases" / "299226f"
GOOD = 3


class Learner:
    def __init__(self, collection):
        self.collection = collection

    def imports(self, deck):
        """Gives the numbers of new and of updated notes."""
        options = self.collection._backend.get_import_anki_package_presets()
        log = self.collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(deck), options=options)).log
        return len(log.new), len(log.updated)

    @property
    def notes(self):
        return {note["Line"]: note for note in map(self.collection.get_note, self.collection.find_notes(""))}

    def answers_every_card(self):
        for card in map(self.collection.get_card, self.collection.find_cards("")):
            card.start_timer()
            self.collection.sched.answerCard(card, GOOD)

    @property
    def history(self):
        return self.collection.db.all("SELECT c.id, c.reps, c.due, r.id FROM cards c JOIN revlog r ON r.cid = c.id")


@pytest.fixture
def learner(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    collection = Collection(str(tmp_path / "collection.anki2"))
    yield Learner(collection)
    collection.close()


@pytest.fixture
def deck_with(bench):
    """Builds a deck of 1. e4 e5 and this second move."""
    bench.index("".join(games(f"1. e4 e5 2. {move}", times=20) for move in ("Nf3", "Bc4")))

    def build(move):
        options = "--side", "white", "--strategy", "popular", "--no-engine", "--depth", 3
        bench.run("repertoire", *options, "--pin", bench.file(f"e4 e5 {move}"), "-o", deck := bench.folder / "a.apkg")
        return deck

    return build


def test_a_rebuilt_repertoire_gives_the_new_answer_and_keeps_the_history(learner, deck_with):
    assert learner.imports(deck_with("Nf3")) == (2, 0)
    learner.answers_every_card()
    history = learner.history
    assert len(history) == 2
    for move in "Bc4", "Nf3", "Bc4":
        assert learner.imports(deck_with(move)) == (0, 1)
        assert (learner.notes["1. e4 e5"]["Move"], learner.history) == (f"2. {move}", history)
    assert not learner.collection.media.check().missing


def test_a_note_that_has_not_changed_keeps_the_users_own_words_and_the_deck_its_bytes(learner, deck_with, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now - 3600)
    learner.imports(deck := deck_with("Nf3"))
    before, note = deck.read_bytes(), learner.notes["the starting position"]
    note["Note"] = "Best by test."
    learner.collection.update_note(note)
    monkeypatch.setattr(time, "time", lambda: now + 3600)
    assert deck_with("Nf3").read_bytes() == before
    assert learner.imports(deck_with("Bc4")) == (0, 1)
    assert learner.notes["the starting position"]["Note"] == "Best by test."


@pytest.mark.parametrize("fault", ["deleted", "unwritable"])
def test_without_a_record_of_earlier_decks_every_note_is_newer(bench, learner, deck_with, monkeypatch, fault):
    now = time.time()
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: now - 3600)
        learner.imports(deck_with("Nf3"))
    shutil.rmtree(bench.folder / "cache")
    if fault == "unwritable":
        bench.file("", "cache")
    assert learner.imports(deck_with("Bc4")) == (0, 2)


def test_rebuilt_puzzles_give_the_new_solution_and_keep_the_history(bench, learner):
    def deck(best):
        moves = f"1. e4 {{[%eval 0.3]}} f6 {{[%eval 4] {best} was best.}}"
        bench.run("review", bench.file(games(moves, Black="Me", Site="https://lichess.org/abcdefgh")), "--no-engine")
        bench.run("puzzles", "--player", "me", "-o", path := bench.folder / "puzzles.apkg")
        return path

    learner.imports(deck("e5"))
    learner.answers_every_card()
    history = learner.history
    assert learner.imports(deck("c5")) == (0, 1)
    assert ([note["Move"] for note in learner.notes.values()], learner.history) == (["1... c5"], history)


def test_the_notes_of_a_released_deck_are_updated_and_not_doubled(bench, learner):
    shutil.copytree(RELEASE / "dataset", bench.root)
    notes, _ = learner.imports(RELEASE / "puzzles.apkg")
    bench.run(*answers.PUZZLES, "-o", deck := bench.folder / "today.apkg")
    assert learner.imports(deck) == (0, notes) != (0, 0)
