"""What reviews give the library, and homework."""

import pytest

from explorer_local.notation.position import sans_of
from scoring.library import Drill, Library
from tests.games import games

pytestmark = pytest.mark.heavy

OPEN = "1. e4 e5 2. Nf3 (2. Nc3 Nf6 3. Nf3 Nc6) 2... Nc6 3. Bb5 (3. Bc4 Bc5) (3. Nc3 Nf6) 3... a6"


@pytest.fixture
def anna(bench):
    for name, side, text in ("Open", "black", OPEN), ("Slav", "black", "1. d4 d5 2. c4 c6"), ("King", "white", "1. e4"):
        bench.run("library", "import", bench.file(text), name, "--side", side)
    bench.review = lambda text, *more: bench.json("review", bench.file(text), "--no-engine", "--player", "Anna", *more)
    bench.due = lambda: {
        each["name"]: each["due"] for each in bench.json("library", "list")["repertoires"] if each["due"]
    }
    return bench


def test_a_forgotten_move_makes_that_card_due_and_no_other_and_only_once(anna):
    anna.run("drill", "Open", stdin="e5\nNc6\n")
    text = (
        games("e4 e5 Nf3 Nc6 Bc4 Nf6 d3", Black="Anna")
        + games("e4 e5 Nf3 d6", White="Anna")
        + games("d4 d5 c4 c6", Black="Anna")
    )
    done = anna.review(text)
    assert anna.due() == {"Open": 1}
    line = Drill(Library(anna.library), "Open").next_line()
    assert [each.move.uci() for each in line.moves if each.card] == ["f8c5"]
    assert done["games"][0]["repertoire"]["black"] == {"ply": 6, "by": "black", "expected": "Bc5"}
    lessons = {each["name"]: each for each in done["library"]}
    assert lessons["Open"]["forgotten"] == [
        {"moves": ["e4", "e5", "Nf3", "Nc6", "Bc4"], "played": "Nf6", "expected": "Bc5", "games": 1}
    ]
    anna.run("drill", "Open", stdin="Bc5\n")
    anna.review(text)
    assert anna.due() == {}
    assert all(row["black_repertoire"] is None for row in anna.table("reviews"))


def test_a_learnt_card_falls_due_too_but_not_by_a_transposition(anna):
    anna.run("drill", "Open", stdin="e5\nNc6\n")
    anna.review(games("e4 e5 Nf3 Nc6 Nc3 Nf6 d4", Black="Anna") + games("e4 e5 Nc3 Nf6 Nf3 Nc6", Black="Anna"))
    assert anna.due() == {}
    anna.review(games("e4 e5 Nf3 d6", Black="Anna"))
    assert anna.json("drill", "Open")["learnt"] == 1 == anna.due()["Open"]


def test_a_game_belongs_to_the_repertoire_that_it_follows_furthest(anna):
    anna.run("library", "import", anna.file("1. d4 d5 2. c4"), "Queen", "--side", "white")
    anna.review(games("d4 d5 Bf4", White="Anna"))
    assert anna.due() == {"Queen": 1}


def test_a_lacking_reply_is_offered_until_it_has_an_answer(anna):
    text = games("e4 e5 f4 d6", Black="Anna", times=2)
    shown = anna.run("review", anna.file(text), "--no-engine", "--player", "Anna").stdout
    assert "tabiya library set Open f4 --moves '1. e4 e5'" in shown
    assert anna.json("library", "show", "Open")["lacking"] == [{"moves": ["e4", "e5"], "reply": "f4", "games": 2}]
    anna.run("library", "set", "Open", "f4", "--moves", "e4 e5", "--lines", 0)
    anna.run("library", "set", "Open", "d5", "--moves", "e4 e5 f4", "--lines", 0)
    anna.review(text)
    assert (anna.json("library", "show", "Open")["lacking"], anna.due()) == ([], {})


def test_other_peoples_games_leave_the_library_alone_unless_a_repertoire_is_named(anna):
    file = anna.file(games("e4 c5", Black="Anna"))
    anna.run("review", file, "--no-engine")
    anna.run("review", file, "--no-engine", "--player", "Anna", "--no-library")
    assert anna.due() == {}
    assert "Open is a repertoire for Black" in anna.run("review", file, "--white-repertoire", "open", status=2).stderr
    anna.run("review", file, "--no-engine", "--black-repertoire", "open")
    assert anna.due() == {"Open": 1}


def test_insights_keep_repertoires_apart(anna):
    played = games("e4 c5", Black="Anna", times=2) + games("d4 d5 Bf4 c5", Black="Anna") + games("c4 e5", White="Anna")
    anna.review(played, "--white-repertoire", anna.file("1. c4 c5 2. g3"))
    found = anna.json("insights", "--player", "Anna")["repertoires"]
    moves = {r["name"]: [[row["played"] for row in r[kind]] for kind in ("forgotten", "unprepared")] for r in found}
    assert moves == {
        "Open": [["1...c5"], []],
        "Slav": [[], ["2. Bf4"]],
        "King": [["1. c4"], []],
        None: [[], ["1...e5"]],
    }
    assert "Slav: replies that it lacks" in anna.run("insights", "--player", "Anna").stdout


def test_reviewed_games_show_in_a_players_tree_and_indexed_ones_count_once(bench):
    both = games("e4 e5", White="Anna") + games("c4 e5", White="Anna", Site="Club")
    bench.index(both)
    bench.run(
        "review", bench.file(both + games("d4", "0-1", White="ANNA") + games("b3", "*", White="Anna")), "--no-engine"
    )
    assert bench.moves(player="anna", color=True) == {"e4": (1, 0, 0), "c4": (1, 0, 0), "d4": (0, 0, 1)}
    assert set(bench.moves()) == {"e4", "c4"}


def test_homework_accepts_another_good_move_by_asking_the_engine(bench, stockfish):
    bench.run(
        "review", bench.file(games("e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#", Black="Anna")), "--nodes", 20_000, "--workers", 1
    )
    [puzzle] = bench.json("puzzles", "--player", "Anna", "--save", "Homework")["puzzles"]
    other = next(move for move in ("Qe7", "g6") if move != puzzle["solution"])
    for typed, words, due in ("Nf6", "Not Nf6", 1), ("a6", "Not a6", 1), (other, "That will do too", 0):
        assert words in bench.run("drill", "Homework", "--nodes", 50_000, stdin=f"{typed}\n").stdout
        assert bench.json("library", "list")["homework"][0]["due"] == due
    bench.run("puzzles", "--player", "Anna", "--save", "homework")
    assert bench.json("drill", "Homework")["learnt"] == 1
    line = Drill(Library(bench.library), "Homework").practice_line()
    assert sans_of(line.start.board()) == ["Qh5"]
    assert "is homework" in bench.run("library", "note", "Homework", "x", status=2).stderr


def test_on_real_games_puzzles_go_by_phase_opening_and_date_and_the_best_come_from_different_games(bench, shared):
    bench.run(
        "review", shared / "players" / "lichess_export.pgn", "--player", "Student", "--no-engine", "--since", "2025-01"
    )

    def puzzles(*options):
        return bench.json("puzzles", "--player", "Student", *options)["puzzles"]

    everything, best = puzzles(), puzzles("--best", 10)
    assert puzzles("--phase", "ENDGAME") == [each for each in everything if each["phase"] == "Endgame"] != []
    assert 0 < len(puzzles("--opening", "philidor defence")) == len(puzzles("--opening", "C41")) < len(everything)
    assert {each["date"][:7] for each in puzzles("--since", "2025-10")} == {"2025-10"}
    assert len({each["game"] for each in best}) == 10
    assert (
        min(each["cpl"] * each["times"] for each in best)
        > sorted(each["cpl"] for each in everything)[len(everything) // 2]
    )
    assert (
        "Those with the most" in bench.run("puzzles", "--player", "Student", "--opening", "Bongcloud", status=2).stderr
    )


def test_another_player_s_games_make_no_card_due(anna):
    anna.review(games("e4 e5 Nf3 Nc6", Black="Anna"))
    pupil_game = anna.file(games("e4 e5 Nf3 d6", Black="Pupil"))
    assert "tabiya library owner" in anna.run("review", pupil_game, "--no-engine", "--player", "Pupil").stderr
    assert (anna.due(), anna.json("library", "owner")["owner"]) == ({}, ["Anna"])
    anna.run("library", "owner", "Anna", "Pupil")
    anna.run("review", pupil_game, "--no-engine", "--player", "Pupil")
    assert anna.due() == {"Open": 1}


def test_a_move_forgotten_after_the_game_transposes_back_falls_due(anna):
    course = anna.file("1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. Bg5 Be7 5. e3 *")
    anna.run("library", "import", course, "Queen", "--side", "white")
    lessons = anna.review(games("d4 e6 c4 d5 Nc3 Nf6 Nf3 Be7", White="Anna"))["library"]
    forgotten = [(move["played"], move["expected"]) for lesson in lessons for move in lesson["forgotten"]]
    assert (forgotten, anna.due()) == ([("Nf3", "Bg5")], {"Queen": 1})


def test_the_player_whose_games_built_a_repertoire_owns_the_library(anna):
    anna.index(games("e4 e5 Nf3 Nc6", "0-1", times=20, Black="Anna"))
    anna.run("repertoire", "--side", "black", "--no-engine", "--from-games", "Anna", "--save", "Habits")
    anna.run("review", anna.file(games("e4 e5 Nf3 d6", Black="Pupil")), "--no-engine", "--player", "Pupil")
    assert (anna.due(), anna.json("library", "owner")["owner"]) == ({}, ["Anna"])
