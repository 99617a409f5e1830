"""All that the explorer says of a position, and its shape in Lichess's API."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import chess

from etl._native import spell_moves
from etl.model.notice import Notice
from explorer_local.notation.openings import Opening
from explorer_local.notation.position import after
from explorer_local.player.performance import Performance
from explorer_local.tables.counts import Counts, MoveCounts, Results, Rows
from explorer_local.tables.examples import Example, Examples
from explorer_local.tables.games import WHITE_POINTS, Game

MODES = {True: "rated", False: "casual", None: None}


@dataclass(frozen=True)
class Answer:
    board: chess.Board
    rows: Rows
    """Holds all rows of the position, whether or not they pass the filter."""
    counts: Counts
    shown: Sequence[MoveCounts]
    """Holds the most played moves, as many as were asked for."""
    opening: Opening | None
    """Names the last position on the way here that has a name."""
    move_openings: Mapping[chess.Move, Opening | None]
    examples: Examples
    performances: Mapping[chess.Move, Performance] | None
    """Only an answer about one player has these."""
    empty_reason: Notice | None
    synthetic: bool

    @property
    def why_empty(self) -> str | None:
        """Says why no game is counted here, if none is."""
        return str(self.empty_reason) if self.empty_reason else None

    @property
    def family(self) -> list[chess.Board]:
        """Lists the position, and then the one after each move that is shown."""
        return [self.board, *(after(self.board, played.move, stack=False) for played in self.shown)]

    def to_json(self) -> dict[str, Any]:
        """Returns the answer as Lichess's response. From synthetic games it also has `"synthetic": true`."""
        moves = [played.move for played in self.counts.moves]
        spelt = dict(zip(moves, spell_moves(self.board, moves), strict=True))
        document = {
            **results_json(self.counts),
            "moves": [self._move(counts, *spelt[counts.move]) for counts in self.shown],
            "recentGames": [{"uci": spelt[move][1], **self._game(game)} for move, game in self.examples.recent],
            "topGames": [{"uci": spelt[move][1], **self._game(game)} for move, game in self.examples.top],
            "opening": _opening(self.opening),
        }
        if self.synthetic:
            document["synthetic"] = True
        return document

    def games_in(self, document: dict[str, Any]) -> Iterator[tuple[Example, dict[str, Any]]]:
        """Yields each example game, with its fields in a document from `to_json`."""
        yield from zip(self.examples.top, document["topGames"], strict=True)
        yield from zip(self.examples.recent, document["recentGames"], strict=True)
        for played, fields in zip(self.shown, document["moves"], strict=True):
            if fields["game"]:
                yield (played.move, self.examples.only[played.move]), fields["game"]

    def _move(self, counts: MoveCounts, san: str, uci: str) -> dict[str, Any]:
        move = counts.move
        game, opening = self.examples.only.get(move), self.move_openings[move]
        fields: dict[str, Any] = {"uci": uci, "san": san, "averageRating": counts.average_rating}
        if self.performances is not None:
            fields["averageOpponentRating"] = self.performances[move].average_opponent_rating
            fields["performance"] = self.performances[move].rating
        return {
            **fields,
            **results_json(counts),
            "game": game and self._game(game),
            "opening": _opening(opening),
        }

    def _game(self, game: Game) -> dict[str, Any]:
        return {
            "id": game.id,
            "winner": _winner(game),
            "speed": game.speed,
            "mode": MODES[game.rated],
            "white": {"name": game.white, "rating": game.white_rating},
            "black": {"name": game.black, "rating": game.black_rating},
            "year": int(game.date[:4]) if game.date else None,
            "month": self.examples.months[game],
        }


def _opening(opening: Opening | None) -> dict[str, str] | None:
    return {"eco": opening.eco, "name": opening.name} if opening else None


def results_json(results: Results) -> dict[str, int]:
    return {"white": results.white, "draws": results.draws, "black": results.black}


def _winner(game: Game) -> str | None:
    white_points = WHITE_POINTS.get(game.result)
    if white_points == 1:
        return "white"
    return "black" if white_points == 0 else None
