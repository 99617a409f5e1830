"""Saving a repertoire, editing it, and building it again."""

import json

import chess
import pytest
from pytest import approx

from explorer_local import Explorer
from explorer_local.notation.position import parse_position
from scoring.library import Library, grow, rebuild, set_move, write_note
from scoring.repertoire import Engines
from tests.scoring.library.conftest import BUILD
from tests.worlds import scoring

pytestmark = pytest.mark.heavy

RUY, ITALIAN, VIENNA = "e4 e5 Nf3 Nc6 Bb5 a6", "e4 e5 Nf3 Nc6 Bc4 Bc5", "e4 e5 Nc3 Nf6 Nf3 Nc6"
PETROV = "e4 e5 Nf3 Nf6 Nxe5 d6"
NO_ENGINE = Engines(enabled=False)


def roles(club, moves):
    return {move["san"]: move["role"] for move in club.at(moves)["moves"]}


def test_a_saved_repertoire_has_the_lines_the_figures_and_the_files_of_its_build(club):
    shown = club.json("library", "show", "black")
    assert club.lines() == {RUY, ITALIAN, VIENNA}
    for field in "lines", "moves", "coverage", "book_moves", "honest_score", "honest_interval":
        assert shown[field] == approx(club.built[field]), field
    [listed] = club.json("library", "list")["repertoires"]
    assert {"name": "Black", "side": "black", "lines": 3, "moves": 6, "due": 0}.items() <= listed.items()

    names = [f"a.{extension}" for extension in ("bin", "json", "pgn", "html", "apkg")]
    club.run(*BUILD, "--lines", 3, *(word for name in names for word in ("-o", club.folder / "built" / name)))
    club.run("library", "export", "Black", *(word for name in names for word in ("-o", club.folder / "kept" / name)))
    built, kept = ({name: (club.folder / folder / name).read_bytes() for name in names} for folder in ("built", "kept"))
    assert built["a.bin"] == kept["a.bin"]
    assert built["a.pgn"].split(b"\n\n")[1] == kept["a.pgn"].split(b"\n\n")[1]
    assert json.loads(built["a.json"])["expected_score"] == approx(json.loads(kept["a.json"])["expected_score"])


@pytest.mark.parametrize("budget", [("white", "--lines", 6, "--nodes", 1000), ("black", "--cover", 25, "--no-engine")])
def test_on_real_games_the_saved_figures_are_the_builds(january, bench, stockfish, budget):
    january.run("dataset", "export", bench.root)
    built = bench.json("repertoire", "--side", *budget, "--save", "Mine")
    shown = bench.json("library", "show", "Mine")
    for field in "lines", "moves", "coverage", "book_moves", "honest_score", "honest_interval":
        assert shown[field] == approx(built[field]), field


def test_a_swap_rebuilds_only_what_lies_below_and_one_undo_takes_it_all_back(club):
    before = Library(club.library).read("Black")
    swapped = club.edit("set", "Nf6", "e4 e5 Nf3")
    assert club.lines() == {PETROV, VIENNA}  # 3. Nc3 transposes.
    assert [(c["kind"], c["old"], c["new"]) for c in swapped["changes"]] == [("changed", "Nc6", "Nf6")]
    assert (swapped["before"]["moves"], swapped["moves"]) == (6, 5)
    assert swapped["honest_score"] < swapped["before"]["honest_score"] == approx(club.built["honest_score"])
    assert roles(club, "e4 e5 Nf3") == {"Nf6": "ours", "Nc6": "other"}
    assert roles(club, "e4 e5 Nf3 Nf6") == {"Nxe5": "prepared", "Nc3": "prepared"}
    now = Library(club.library).read("Black")
    vienna = now.key_of(parse_position(moves="e4 e5 Nc3"))
    assert now.positions[vienna] == before.positions[vienna]

    assert club.json("library", "undo", "Black")["edit"] == "chose 1. e4 e5 2. Nf3 Nf6"
    again = Library(club.library).read("Black")
    assert (again.header, again.positions) == (before.header, before.positions)
    assert "no edit to undo" in club.run("library", "undo", "Black", status=2).stderr


def test_an_added_reply_gets_an_answer_and_raises_the_coverage(club):
    added = club.edit("set", "2. f4", "1. e4 e5")
    assert "e4 e5 f4 exf4" in club.lines()
    assert added["coverage"] - added["before"]["coverage"] == approx(20 / 540)


def test_without_lines_a_reply_waits_for_its_answer(club):
    club.edit("set", "f4", "e4 e5", "--lines", 0)
    assert roles(club, "e4 e5")["f4"] == "unanswered"
    club.edit("set", "d5", "e4 e5 f4", "--lines", 0)
    assert "e4 e5 f4 d5" in club.lines()


def test_a_banned_move_gives_way_and_stays_out_of_a_rebuild_until_it_is_allowed(club):
    club.edit("ban", "Nc6", "e4 e5 Nf3")
    assert PETROV in club.lines()
    club.run("library", "rebuild", "Black", "--no-engine")
    assert not any("Nf3 Nc6 B" in line for line in club.lines())
    club.run("library", "undo", "Black")
    assert roles(club, "e4 e5 Nf3")["Nc6"] == "banned"
    club.edit("ban", "Nc6", "e4 e5 Nf3", "--lift")
    club.run("library", "rebuild", "Black", "--no-engine")
    assert club.lines() == {RUY, ITALIAN, VIENNA}


def test_a_dropped_reply_gets_no_line_again(club):
    club.edit("ban", "Nc3", "e4 e5")
    assert club.lines() == {RUY, ITALIAN}
    club.run("library", "rebuild", "Black", "--no-engine")
    assert club.lines() == {RUY, ITALIAN, "e4 e5 f4 exf4"}


def test_if_the_engines_best_is_banned_its_next_is_played(bench, stockfish):
    bench.index(scoring("e4 e5 Nf3 Nc6", 20, 20))
    bench.run("library", "import", bench.file("1. e4 e5 2. Qh5 Nc6 3. Bc4 g6"), "Mine", "--side", "black")
    done = bench.json("library", "ban", "Mine", "g6", "--moves", "e4 e5 Qh5 Nc6 Bc4", "--nodes", 5000, "--workers", 1)
    assert done["changes"][0]["new"] in ("Qe7", "Qf6")


def test_a_note_is_on_the_position_by_every_move_order(club):
    club.edit("set", "Nf6", "e4 e5 Nf3")
    club.edit("note", "Solid.", "e4 e5 Nf3 Nf6 Nc3")
    assert club.at("e4 e5 Nc3 Nf6 Nf3")["note"] == "Solid."
    club.edit("set", "Bb4", "e4 e5 Nc3 Nf6 Nf3", "--lines", 0)
    assert roles(club, "e4 e5 Nf3 Nf6 Nc3")["Bb4"] == "ours"
    club.edit("note", "", "e4 e5 Nc3 Nf6 Nf3")
    assert club.at("e4 e5 Nf3 Nf6 Nc3")["note"] == ""


def test_a_replaced_move_with_a_note_below_it_stays_as_an_alternative(club):
    club.edit("note", "Then ...Nf6.", RUY)
    club.edit("set", "Nf6", "e4 e5 Nf3")
    assert roles(club, "e4 e5 Nf3")["Nc6"] == "alternative"
    club.edit("set", "Nc6", "e4 e5 Nf3")
    assert (club.lines(), club.at(RUY)["note"]) == ({RUY, ITALIAN, VIENNA}, "Then ...Nf6.")


def test_a_rebuild_on_newer_games_lists_its_changes_and_keeps_choices_and_notes(club):
    club.edit("note", "Morphy's move.", RUY)
    club.edit("set", "f4", "e4 e5")
    club.edit("set", "d5", "e4 e5 f4", "--lines", 0)
    newer = {"c5 Nf3 d6": (900, 100), "e5 Nf3 Nc6 Bb5 Nf6": (400, 0), "e5 Nf3 Nc6 Bc4 Nf6": (400, 0)}
    club.index("".join(scoring(f"e4 {moves}", *wins) for moves, wins in newer.items()))
    done = club.json("library", "rebuild", "Black", "--no-engine")
    assert {RUY, "e4 e5 Nf3 Nc6 Bc4 Nf6", "e4 e5 f4 d5"} <= club.lines()
    assert [(c["moves"][-1], c["old"], c["new"]) for c in done["changes"] if c["kind"] == "changed"] == [
        ("Bc4", "Bc5", "Nf6")
    ]
    assert club.at(RUY)["note"] == "Morphy's move."
    assert club.at("e4 e5 Nf3")["moves"][0]["games"] == 1150


def test_what_is_edited_while_the_engine_works_is_not_overwritten(club, monkeypatch):
    library, explorer, italian = Library(club.library), Explorer(club.root), parse_position(moves="e4 e5 Nf3 Nc6 Bc4")
    change = library.change

    def after_another_writer(*given):
        set_move(Library(club.library), "Black", italian, chess.Move.from_uci("f8e7"))
        write_note(Library(club.library), "Black", parse_position(moves=RUY), "Meanwhile.")
        return change(*given)

    monkeypatch.setattr(library, "change", after_another_writer)
    rebuild(library, "Black", explorer, engines=NO_ENGINE)
    assert (club.lines(), club.at(RUY)["note"]) == ({RUY, "e4 e5 Nf3 Nc6 Bc4 Be7", VIENNA}, "Meanwhile.")


def test_lines_for_an_edit_that_has_been_undone_are_not_added(club):
    library, explorer = Library(club.library), Explorer(club.root)
    edited = set_move(library, "Black", parse_position(moves="e4 e5 Nf3"), chess.Move.from_uci("g8f6"), explorer)
    library.undo("Black")
    assert not grow(library, "Black", edited.room, explorer, engines=NO_ENGINE, amends=edited.edit.id).edit
    assert club.lines() == {RUY, ITALIAN, VIENNA}


def test_it_is_edited_and_exported_without_any_dataset(club):
    club.root.rename(club.folder / "gone")
    result = club.run("library", "set", "Black", "Nf6", "--moves", "e4 e5 Nf3")
    assert "The edit is stored, but no line was built" in result.stderr
    club.run("library", "export", "Black", "-o", out := club.folder / "a.pgn")
    assert "2... Nf6" in out.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["set", "White", "e4"], "nothing called 'White'. It has Black."),
        (["set", "Black", "Nf6", "--moves", "d4"], "Black does not reach 1. d4."),
        (["set", "Black", "e4", "--moves", ""], "It starts after 1. e4."),
        (["set", "Black", "Ke7"], "Ke7"),
        (["set", "Black", "e5 Nf3"], "is not one move"),
        (["note", "Black", "x" * 8001], "may have 8,000 characters"),
        (["export", "Black", "-o", "a.txt"], "must end in one of"),
    ],
)
def test_a_bad_edit_says_why_and_changes_nothing(club, arguments, message):
    before = (club.library / "library.sqlite").read_bytes()
    assert message in club.run("library", *arguments, status=2).stderr
    assert (club.library / "library.sqlite").read_bytes() == before


def test_a_name_that_is_taken_or_a_holdout_is_refused_before_the_build(club):
    assert "has 'BLACK' already" in club.run(*BUILD, "--save", "BLACK", "--moves", "a3", status=2).stderr
    assert "--holdout or --save" in club.run(*BUILD, "--save", "Half", "--holdout", 0.5, status=2).stderr
    assert "1 to 100 characters" in club.run(*BUILD, "--save", " ", status=2).stderr
