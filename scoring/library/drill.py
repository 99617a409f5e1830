"""What to ask next: missed cards, then due ones, then the day's new ones, each on its line from the start."""

import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import chess

from etl.model.errors import InputError
from scoring.library.loading import LoadedNode, load
from scoring.library.memory import CardId, Memory, get_day_start, get_local_day, is_due
from scoring.library.records import Exercise, Place
from scoring.library.store import Library
from scoring.repertoire.export.remarks import remark
from scoring.repertoire.graph import Node, Step


class Standing(NamedTuple):
    """Every card is one of due, new and learnt."""

    due: int
    new: int
    learnt: int
    new_today: int
    """How many of the new ones are left for today."""
    daily: int
    next_due: datetime | None
    """When the first learnt card falls due."""


class DrillMove(NamedTuple):
    move: chess.Move
    card: CardId | None = None
    """Set if the player is asked for the move. The others are played for them."""
    is_new: bool = False
    explanation: str = ""
    note: str = ""
    went_wrong: chess.Move | None = None
    """In homework, the move of the game. Any other that is as good as the solution is right too."""


@dataclass(frozen=True)
class DrillLine:
    start: Place
    side: chess.Color
    moves: list[DrillMove]
    leaves_book: bool = False
    """Whether its last move is a reply that the repertoire lacks."""


class Drill:
    """The cards of a repertoire or a homework at one moment."""

    def __init__(self, library: Library, name: str, now: datetime | None = None) -> None:
        self.saved, self._now = library.read(name), (now or datetime.now(UTC)).astimezone(UTC)
        self._memory = Memory(library, name)
        self._cards, self._daily = self._memory.cards(), self._memory.daily()

    def standing(self) -> Standing:
        learnt = (card for each in self._all if (card := self._cards.get(each)) and not is_due(card, self._now))
        later = [get_day_start(get_local_day(card.due)) for card in learnt]
        new = len(self._all) - len(self._due) - len(later)
        return Standing(len(self._due), new, len(later), len(self._new_today), self._daily, min(later, default=None))

    def next_line(self, postponed: Collection[CardId] = ()) -> DrillLine | None:
        """None once the day's work is done. Cards that were missed a moment ago may be `postponed` to the end."""
        waiting = [*self._due, *self._new_today]
        if not (wanted := [card for card in waiting if card not in postponed] or waiting):
            return None
        if isinstance(first := self._all[wanted[0]], Exercise):
            return self._puzzle(first)
        # The first card is asked first, so whatever stands before it on its line is played for the player.
        way = self._way_through(first, wanted)
        return self._line(way, set(wanted) - {_card_of(node) for node, _ in first.way if node.is_ours})

    def practice_line(self, *, surprises: bool = False, rng: random.Random | None = None) -> DrillLine | None:
        """Asks for every move of a line whose replies come as often as in the games, whatever is due."""
        rng, saved = rng or random.Random(), self.saved
        if not self._all:
            return None
        if saved.is_homework:
            return self._puzzle(rng.choice(saved.header.exercises))
        graph = load(saved.header, saved.side, saved.positions, all_replies=True) if surprises else saved.graph
        starts = [start for start in graph.starts if start.prepared]
        node, way = _drawn(rng, starts, [graph.starts[start] for start in starts]), dict[Node, Step]()
        while node.prepared and node not in way:
            steps = node.steps if surprises and not node.ends_line else node.prepared
            way[node] = _drawn(rng, steps, [step.share for step in steps])
            node = way[node].to
        return self._line(list(way.items()), self._all)

    def answer(self, card: CardId, *, is_right: bool) -> None:
        """Stores the first try at a card."""
        if card not in self._all:
            raise InputError(f"{self.saved.name} no longer has that move.")
        self._memory.answer(card, self._now, is_right=is_right)

    @cached_property
    def _all(self) -> dict[CardId, LoadedNode | Exercise]:
        """The positions that are met most come first. Among equals, the earlier ones do."""
        if self.saved.is_homework:
            return {(each.key, each.solution): each for each in self.saved.header.exercises}
        graph = self.saved.graph
        chances, ours = graph.met, (node for node in graph.by_key.values() if node.is_ours and node.steps)
        order = sorted(ours, key=lambda node: (-round(chances.get(node, 0.0), 12), node.ply))
        return {_card_of(node): node for node in order}

    @cached_property
    def _due(self) -> list[CardId]:
        due = (each for each in self._all if each in self._cards and is_due(self._cards[each], self._now))
        return sorted(due, key=lambda each: not self._cards[each].is_missed)

    @cached_property
    def _new_today(self) -> list[CardId]:
        today = get_local_day(self._now)
        started = sum(bool(card.started and get_local_day(card.started) == today) for card in self._cards.values())
        return [each for each in self._all if each not in self._cards][: max(self._daily - started, 0)]

    def _way_through(self, first: LoadedNode, wanted: list[CardId]) -> list[tuple[Node, Step]]:
        """The line to the first card, and on to the next ones that lie behind it."""
        last = first
        for card in wanted:
            if isinstance(node := self._all[card], LoadedNode) and any(earlier is last for earlier, _ in node.way):
                last = node
        return [*last.way, (last, last.steps[0])]

    def _line(self, way: list[tuple[Node, Step]], asked: Collection[CardId]) -> DrillLine:
        leaves_book = not way[-1][0].is_ours and not way[-1][1].to.steps
        return DrillLine(Place.of(way[0][0].board), self.saved.side, list(self._moves(way, asked)), leaves_book)

    def _moves(self, way: list[tuple[Node, Step]], asked: Collection[CardId]) -> Iterator[DrillMove]:
        for node, step in way:
            assert isinstance(node, LoadedNode) and isinstance(step.to, LoadedNode)
            card = _card_of(node) if node.is_ours and _card_of(node) in asked else None
            notes = self.saved.note_at(step.to.key)
            notes = self.saved.note_at(node.key) | notes if card else notes
            words = remark(node, step, self.saved.side)
            yield DrillMove(step.move, card, bool(card) and card not in self._cards, words, notes.text)

    def _puzzle(self, exercise: Exercise) -> DrillLine:
        card, solution, played = (exercise.key, exercise.solution), exercise.solution, exercise.played
        move = DrillMove(
            chess.Move.from_uci(solution),
            card,
            card not in self._cards,
            exercise.explanation,
            "",
            chess.Move.from_uci(played),
        )
        return DrillLine(exercise.place, exercise.place.board().turn, [move])


def _card_of(node: LoadedNode) -> CardId:
    return node.key, node.position.moves[0].uci


def _drawn[T](rng: random.Random, options: list[T], shares: list[float]) -> T:
    """Where the games know none of them, all are as likely."""
    return rng.choices(options, shares if any(shares) else None)[0]
