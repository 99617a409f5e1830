"""What the drill asks, and what it remembers."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import fsrs
from pytest import approx

from explorer_local.notation.position import sans_of
from scoring.library import Drill, Library
from scoring.library.memory import Memory

NOON = datetime(2026, 3, 2, 12).astimezone()


def drill(club, days=0):
    return Drill(Library(club.library), "Black", NOON + timedelta(days=days))


def asked(line):
    """Each move that is asked for, by the moves up to it."""
    board, found = line.start.board(), {}
    for each in line.moves:
        board.push(each.move)
        found |= {" ".join(sans_of(board)[1:]): each.card} if each.card else {}
    return found


def session(club, days=0, wrong=()):
    """Plays all of one day's lines, and misses each of `wrong` once."""
    order, missed = [], set()
    while line := drill(club, days).next_line(missed):
        for moves, card in asked(line).items():
            is_missed = moves in wrong and card not in missed
            drill(club, days).answer(card, is_right=not is_missed)
            missed |= {card} if is_missed else set()
            order.append(moves)
    return order


def test_new_cards_come_by_how_often_they_are_met_and_only_so_many_a_day(club):
    assert club.json("drill", "Black", "--new", 3)["new_today"] == 3
    assert session(club) == ["e5", "e5 Nf3 Nc6", "e5 Nf3 Nc6 Bb5 a6"]
    assert drill(club).standing()[:4] == (0, 3, 3, 0)
    assert session(club, days=1) == ["e5 Nf3 Nc6 Bc4 Bc5", "e5 Nc3 Nf6", "e5 Nc3 Nf6 Nf3 Nc6"]


def test_a_missed_card_comes_again_at_the_end_and_is_due_sooner(club):
    order = session(club, wrong=["e5 Nf3 Nc6"])
    assert (len(order), order[-1]) == (7, "e5 Nf3 Nc6")
    assert session(club, days=1) == ["e5 Nf3 Nc6"]


def test_a_missed_card_is_asked_before_older_due_ones_on_its_line_from_the_start(club):
    session(club)
    rare = asked(drill(club).practice_line(rng=random.Random(2)))
    moves, card = list(rare.items())[-1]
    drill(club, 30).answer(card, is_right=False)
    line = drill(club, 30).next_line()
    assert (list(asked(line)), len(line.moves), drill(club, 30).standing().due) == ([moves], 5, 6)


def test_the_intervals_are_those_of_fsrs_and_an_early_right_answer_changes_none(club):
    card, reference, days = asked(drill(club).next_line())["e5"], fsrs.Card(1), 0
    scheduler = fsrs.Scheduler(learning_steps=(), enable_fuzzing=False)
    for _ in range(4):
        drill(club, days).answer(card, is_right=True)
        drill(club, days + 1).answer(card, is_right=True)
        reference, _ = scheduler.review_card(reference, fsrs.Rating.Good, (NOON + timedelta(days=days)).astimezone(UTC))
        due = Memory(Library(club.library), "Black").cards()[card].due
        assert due.astimezone().date() == reference.due.astimezone().date()
        days = (reference.due - NOON).days
    assert days > 100


def test_a_swapped_move_is_a_new_card_and_the_old_one_returns_with_its_move(club):
    session(club)
    club.edit("set", "Be7", "e4 e5 Nf3 Nc6 Bc4", "--lines", 0)
    assert drill(club).standing()[:3] == (0, 1, 5)
    club.run("library", "undo", "Black")
    club.run("library", "rebuild", "Black", "--no-engine")
    assert drill(club).standing()[:3] == (0, 0, 6)


def test_practice_meets_replies_as_often_as_the_games_have_them(club):
    rng, now = random.Random(0), drill(club)
    met = Counter(now.practice_line(surprises=True, rng=rng).moves[1].move.uci() for _ in range(1000))
    assert {uci: times / 1000 for uci, times in met.items()} == approx(
        {"g1f3": 470 / 540, "b1c3": 50 / 540, "f2f4": 20 / 540}, abs=0.025
    )
    assert not any(now.practice_line(rng=rng).leaves_book for _ in range(200))


def test_the_terminal_gives_the_reason_and_the_note_after_a_miss_and_stores_each_answer(club):
    club.edit("note", "Defends e5.", "e4 e5 Nf3 Nc6")
    result = club.run("drill", "Black", stdin="1... E7-E5\r\n\nKe9\nd6\nq\n")
    assert "1... e5 is right." in result.stdout
    assert "Not d6. The move is 2... Nc6." in result.stdout
    assert ("350 games" in result.stdout, "Your note: Defends e5." in result.stdout) == (True, True)
    assert "Ke9" in result.stderr
    assert {"due": 1, "new": 4, "learnt": 1}.items() <= club.json("drill", "Black").items()
    assert "1. e4 e5 2. Nf3 " in club.run("drill", "Black", stdin="").stdout.splitlines()[1] + " "


def test_a_card_falls_due_at_the_start_of_its_local_day(club):
    card = asked(drill(club).next_line())["e5"]
    drill(club, 8.2 / 24).answer(card, is_right=True)
    interval = (Memory(Library(club.library), "Black").cards()[card].due.astimezone().date() - NOON.date()).days
    assert (drill(club, interval - 13 / 24).standing().due, drill(club, interval - 11 / 24).standing().due) == (0, 1)


def test_a_card_last_seen_in_the_future_is_due_and_is_scheduled_from_today(club):
    card = asked(drill(club).next_line())["e5"]
    drill(club, 3650).answer(card, is_right=True)
    assert drill(club).standing().due == 1
    drill(club).answer(card, is_right=True)
    assert (drill(club).standing().due, drill(club, 60).standing().due) == (0, 1)
