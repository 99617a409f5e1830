"""Measures a player's games with one colour against what is to be expected of them.

A game is expected to give what its two ratings predict, plus what the position adds for peers of the rating that the
player had then, plus what the player's other games with that colour give beyond those two.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import hypot
from statistics import fmean, median_low
from typing import NamedTuple

import chess
import numpy as np
import polars as pl

from etl.model.filter import Filter
from etl.model.manifest import Manifest
from explorer_local import Counts, Explorer
from explorer_local.notation.position import line_of
from explorer_local.tables.counts import NO_GAMES
from explorer_local.tables.positions import position_rows
from explorer_local.tables.ratings import RatingModel
from scoring.moves.blend import shrunk
from scoring.review.insights import shapes
from scoring.review.insights.better_move import BetterMove, better_move
from scoring.review.insights.interval import score_interval
from scoring.review.insights.leak_fields import better_fields, leak_cost, leak_fields, peer_move, results_of
from scoring.review.insights.leaks import Form, Group, Shortfall
from scoring.review.insights.move_table import of_games
from scoring.review.insights.peer_mix import NO_RECORD, PRIOR_GAMES, Bin, PeerMix
from scoring.review.record import Review, known_mean

OWN_GAMES, PEER_GAMES = 5, 20
"""A position needs this many of the player's games, and of the peers'."""
RECORD_COLUMNS = {"key": pl.UInt64, "bin": pl.Int64, "worth": pl.Int64, "surplus": pl.Float64}


class OwnGame(NamedTuple):
    review: Review
    place: int
    """The table of moves knows it by this."""
    points: float
    elo: float
    """The score that Elo's formula expects."""
    bin: Bin


class Visit(NamedTuple):
    game: int
    turn: int
    ply: int
    uci: str
    cpl: int | None


@dataclass(frozen=True)
class Suspect:
    """This is a position, or one of the player's moves in it, that could be a leak."""

    key: int
    uci: str | None
    visits: list[Visit]


def peer_filter(speeds: Sequence[str] | None, rating: int | None) -> Filter:
    return Filter(speeds, None if rating is None else [rating])


class OneColor:
    """Compares the player's games with one colour."""

    def __init__(
        self,
        explorer: Explorer,
        speeds: Sequence[str] | None,
        model: RatingModel,
        color: chess.Color,
        games: Sequence[OwnGame],
        own_moves: pl.DataFrame,
    ) -> None:
        """`own_moves` are the player's in the table of moves, as deep as the dataset counts."""
        self._dataset, self._model, self._color, self._games = explorer.dataset, model, color, games
        moves = of_games(own_moves, [game.place for game in games]).with_columns(
            turn=(pl.col("ply") - 1) // 2,
            bin=pl.lit(pl.Series([game.bin for game in games], dtype=pl.Int64)).gather("game"),
        )
        visits = _repeated_positions(moves)
        self._counts = self._dataset.read(partial(self._peer_counts, speeds, visits))
        self._records = {
            (key, at): PeerMix(by_bin, {at: 1}, color, model.slope).record()
            for key, by_bin in self._counts.items()
            for at in by_bin
        }
        self._surpluses = self._surpluses_by_turn(moves, 1 + (visits.select(pl.max("turn")).item() or 0))
        known = [key for key, by_bin in self._counts.items() if sum(c.games for c in by_bin.values()) >= PEER_GAMES]
        self._visits: dict[int, list[Visit]] = defaultdict(list)
        for key, *visit in visits.filter(pl.col("key").is_in(known)).select("key", *Visit._fields).iter_rows():
            self._visits[key].append(Visit(*visit))
        self.suspects = {self._group(suspect): suspect for suspect in self._suspects()}

    def leaks(self, needed: float) -> list[list[Shortfall]]:
        """Gives each leak as all the groups of games that show it."""
        form = Form(self._surpluses, results_of([game.points for game in self._games]).variance)
        return form.leaks(list(self.suspects), needed)

    def cost(self, leak: Sequence[Shortfall]) -> float:
        return max(leak_cost(each, fmean(self._games[game].points for game in each.group.games)) for each in leak)

    def described(self, leak: Sequence[Shortfall]) -> shapes.PeerPosition:
        """Of the positions that show one leak, it gives that where another move helps most, or else the first."""
        options = [(each, self._better(self.suspects[each.group])) for each in leak]
        return self._fields(*max(options, key=lambda option: _telling(*option)))

    def _peer_counts(
        self, speeds: Sequence[str] | None, visits: pl.DataFrame, manifest: Manifest
    ) -> dict[int, dict[Bin, Counts]]:
        """Gives each position's games in each bin from which the player came to it, where there are any."""
        rows = position_rows(self._dataset, manifest, *visits["key"].unique().sort())
        found: dict[int, dict[Bin, Counts]] = defaultdict(dict)
        for at, keys in visits.group_by("bin").agg(pl.col("key").unique()).iter_rows():
            sums = rows.passing(peer_filter(speeds, at)).held.sums_by_key()
            for key in sums.keys() & keys:
                found[key][at] = Counts.of_sums(sums[key])
        return found

    def _board(self, key: int) -> chess.Board:
        latest = self._visits[key][-1]
        return self._games[latest.game].review.board(latest.ply)

    def _surpluses_by_turn(self, moves: pl.DataFrame, turns: int) -> np.ndarray:
        """What a position adds for peers is shrunk toward what the one before it added."""
        records = [(key, at, round(record.worth), record.surplus) for (key, at), record in self._records.items()]
        known = moves.filter(pl.col("turn") < turns).join(
            pl.DataFrame(records, RECORD_COLUMNS, orient="row"), ["key", "bin"], nulls_equal=True
        )
        worths, theirs, surpluses = np.zeros((3, len(self._games), turns))
        cells = known["game"].to_numpy(), known["turn"].to_numpy()
        worths[cells], theirs[cells] = known["worth"].to_numpy(), known["surplus"].to_numpy()
        edge = self._model.expected(self._color) - 0.5
        own = np.array([game.points - self._model.expected(self._color, game.elo) for game in self._games])
        added = np.zeros(len(self._games))
        for turn in range(turns):
            added = shrunk(theirs[:, turn] * worths[:, turn], worths[:, turn], edge + added, PRIOR_GAMES) - edge
            surpluses[:, turn] = own - added
        return surpluses

    def _suspects(self) -> Iterator[Suspect]:
        for key, visits in self._visits.items():
            by_move = defaultdict(list)
            for visit in visits:
                by_move[visit.uci].append(visit)
            suspects = [Suspect(key, uci, own) for uci, own in by_move.items()]
            if len(suspects) > 1:
                suspects.append(Suspect(key, None, visits))
            yield from filter(self._is_comparable, suspects)

    def _is_comparable(self, suspect: Suspect) -> bool:
        games, peers = len(suspect.visits), self._mix(suspect.key, suspect.visits)
        with_peers = sum(own for at, own in peers.own_games.items() if peers.counts[at].games)
        has_games = OWN_GAMES <= games <= len(self._games) - OWN_GAMES
        return has_games and 2 * with_peers >= games and peers.record().worth >= PEER_GAMES

    def _mix(self, key: int, visits: Sequence[Visit]) -> PeerMix:
        own_games = Counter(self._games[visit.game].bin for visit in visits)
        return PeerMix(
            {at: self._counts[key].get(at, NO_GAMES) for at in own_games}, own_games, self._color, self._model.slope
        )

    def _group(self, suspect: Suspect) -> Group:
        visits = suspect.visits
        errors = (
            own / len(visits) * self._records.get((suspect.key, at), NO_RECORD).estimate(0.0).error
            for at, own in self._mix(suspect.key, visits).own_games.items()
        )
        return Group(
            frozenset(visit.game for visit in visits),
            median_low(visit.turn for visit in visits),
            float(sum(self._surpluses[visit.game, visit.turn] for visit in visits)),
            hypot(*errors),
        )

    def _usual(self, visits: Sequence[Visit]) -> list[Visit]:
        [(uci, _)] = Counter(visit.uci for visit in visits).most_common(1)
        return [visit for visit in visits if visit.uci == uci]

    def _better(self, suspect: Suspect) -> BetterMove | None:
        played = self._usual(suspect.visits)
        latest = next((visit for visit in reversed(played) if visit.cpl is not None), played[-1])
        move = self._games[latest.game].review.moves[latest.ply - 1]
        return better_move(self._dataset, self._board(suspect.key), move, self._mix(suspect.key, suspect.visits))

    def _fields(self, shortfall: Shortfall, better: BetterMove | None) -> shapes.PeerPosition:
        suspect = self.suspects[shortfall.group]
        board, visits = self._board(suspect.key), self._visits[suspect.key]
        peers = self._mix(suspect.key, suspect.visits)

        def own_move(own: Sequence[Visit]) -> shapes.UsualMove:
            figures = peer_move(board, chess.Move.from_uci(own[0].uci), peers)
            return {**figures, "games": len(own), "cpl": known_mean(visit.cpl for visit in own)}

        par, score = peers.record(), sum(self._games[visit.game].points for visit in visits) / len(visits)
        leaking = [self._games[visit.game].points for visit in suspect.visits]
        return {
            "fen": board.fen(),
            "line": line_of(board),
            "side": chess.COLOR_NAMES[board.turn],
            "games": len(visits),
            "score": score,
            "score_interval": score_interval(score, len(visits)),
            "peer_games": par.games,
            "peer_score": par.score,
            "peer_interval": score_interval(par.score, par.worth),
            "points_lost": (par.score - score) * len(visits),
            "usual": own_move(self._usual(visits)),
            "better": better and better_fields(board, better, peers),
            "leak": leak_fields(shortfall, leaking, own_move(suspect.visits) if suspect.uci else None, peers.own_games),
        }


def _repeated_positions(moves: pl.DataFrame) -> pl.DataFrame:
    """As in the dataset, a game counts once in a position. The oldest game comes first."""
    visits = moves.unique(["key", "game"], keep="last")
    return visits.filter(pl.len().over("key") >= OWN_GAMES).sort("game", "ply")


def _telling(shortfall: Shortfall, better: BetterMove | None) -> tuple[float, int, int]:
    return better.gain.value if better else 0.0, len(shortfall.group.games), -shortfall.group.turn
