"""The opening explorer over one dataset."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import chess

from etl.dataset.dataset import Dataset
from etl.dataset.location import OPENINGS, locate
from etl.model.errors import InputError
from etl.model.filter import ALL_GAMES, Filter
from etl.model.manifest import File, GamesFile, Manifest
from etl.model.notice import Notice, Remedy
from etl.model.position_key import position_key
from etl.model.progress import SILENT, Progress
from explorer_local.answer import Answer
from explorer_local.empty_reason import why_empty
from explorer_local.notation.arguments import check_argument, check_arguments
from explorer_local.notation.openings import Openings, files_in
from explorer_local.player.performance import Performance
from explorer_local.search.found import Found, Listing, search
from explorer_local.search.pattern import Pattern
from explorer_local.search.query import Query, eco_range, names_of, parse_optional_names, result_named
from explorer_local.tables.counts import Counts, Rows
from explorer_local.tables.examples import NO_EXAMPLES, Examples, Limits
from explorer_local.tables.games import Game, games_at
from explorer_local.tables.players import check_players, did_you_mean, games_of
from explorer_local.tables.positions import position_counts, position_rows

if TYPE_CHECKING:
    import chess.pgn

    from explorer_local.player.tree import PlayerTree

CACHED_PLAYERS = 8


class _Question(NamedTuple):
    board: chess.Board
    keep: Filter
    limits: Limits


class Explorer:
    """Answers questions about a dataset. It sees later additions to the dataset without being opened again."""

    def __init__(
        self, dataset: str | os.PathLike[str], openings: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = ()
    ) -> None:
        """`dataset` is a folder or a URL.

        `openings` are Lichess's TSV files of names, or folders of them. Without any, those that were downloaded to the
        dataset serve, or else the built-in list.
        """
        self.dataset = Dataset(locate(dataset))
        self._opening_files = [openings] if isinstance(openings, str | os.PathLike) else list(openings)
        self._tree = lru_cache(CACHED_PLAYERS)(self._read_tree)

    @cached_property
    def openings(self) -> Openings:
        return Openings(self._opening_files or files_in(self.dataset.root / OPENINGS))

    def lookup(self, board: chess.Board, filter: Filter = ALL_GAMES) -> Counts:
        """Returns the moves played from a position, and their results."""
        return self.lookup_many([board], filter)[0]

    def lookup_many(self, boards: Iterable[chess.Board], filter: Filter = ALL_GAMES) -> list[Counts]:
        """Looks up each board, in order. It reads each row group once."""
        check_argument("filter", filter)
        keys = []
        for board in [boards] if isinstance(boards, str) else boards:
            check_argument("board", board)
            keys.append(position_key(board))
        return self.dataset.read(partial(position_counts, self.dataset, keys, filter))

    @check_arguments
    def explore(
        self,
        board: chess.Board,
        filter: Filter = ALL_GAMES,
        *,
        player: str | Collection[str] = (),
        color: chess.Color | None = None,
        rated: bool | None = None,
        limits: Limits | None = None,
    ) -> Answer:
        """Returns the counts of a position, with the names of openings and example games.

        With `player`, only that person's games with `color` count, indexed or reviewed. Only then can `rated` choose
        rated or casual games.
        """
        names = names_of(player)
        if bool(names) != (color is not None):
            raise InputError(
                "A player has one tree for each colour, so a name and a colour go together.",
                Remedy.GIVE_PLAYER_AND_COLOR,
            )
        question = _Question(board.copy(), filter, limits or Limits())
        if color is None:
            return self.dataset.read(partial(self._explore_all, question))
        return self.dataset.read(partial(self._explore_player, question, names, color, rated))

    @check_arguments
    def search(
        self,
        board: chess.Board | None = None,
        filter: Filter = ALL_GAMES,
        *,
        pieces: str | chess.BaseBoard | None = None,
        pawns: str | chess.BaseBoard | None = None,
        material: str | None = None,
        either_color: bool = False,
        player: str | Collection[str] | None = None,
        color: chess.Color | None = None,
        opponent: str | Collection[str] | None = None,
        result: str | None = None,
        eco: str | None = None,
        limit: int = 20,
        latest: bool = False,
        workers: int | None = None,
        progress: Progress = SILENT,
    ) -> Found:
        """Finds the games that meet all the conditions, and lists the highest rated of them, or the `latest`.

        `board`, `pieces`, `pawns` and `material` must hold together in one of a game's positions.
        """
        pattern = Pattern.of(board and board.copy(), pieces, pawns, material)
        ending, codes = None if result is None else result_named(result), None if eco is None else eco_range(eco)
        players, opponents = parse_optional_names("player", player), parse_optional_names("opponent", opponent)
        query = Query(pattern, either_color, players, opponents, color, ending, codes, filter)
        return self.dataset.read(partial(search, self.dataset, query, Listing(limit, latest), workers, progress))

    def game(self, game: int | str) -> "chess.pgn.Game":
        """Returns a stored game, given its number in the dataset, or its id or address on its site."""
        from explorer_local.tables.whole_games import number_of, parsed, stored_pgn

        return parsed(stored_pgn(self.dataset, number_of(self.dataset, game)))

    def check_players(self, names: Collection[str]) -> list[Notice]:
        """Report each of `names` that has neither indexed nor reviewed games, or that is ambiguous."""
        return self.dataset.read(lambda manifest: check_players(self.dataset, manifest, names, with_reviews=True))

    def did_you_mean(self, names: Collection[str]) -> str:
        return self.dataset.read(lambda manifest: did_you_mean(self.dataset, manifest, names))

    def player_tree(self, names: Collection[str], color: chess.Color) -> "PlayerTree":
        return self.dataset.read(partial(self._tree_in, tuple(names), color))

    def _tree_in(self, names: tuple[str, ...], color: chess.Color, manifest: Manifest) -> "PlayerTree":
        if manifest.lacks_games and not manifest.reviews:
            raise InputError(
                "This dataset was exported without its games, so it knows no players.", Remedy.EXPORT_WITH_GAMES
            )
        return self._tree(manifest.games, manifest.reviews, names, color)

    def _read_tree(
        self, games: tuple[GamesFile, ...], reviews: tuple[File, ...], names: tuple[str, ...], color: chess.Color
    ) -> "PlayerTree":
        from explorer_local.player.reviewed import with_reviewed
        from explorer_local.player.tree import PlayerTree  # pyarrow takes longer to import than a look-up does.

        own, max_ply = (
            games_of(self.dataset, Manifest(games=games), names, color),
            self.dataset.manifest.settings.max_ply,
        )
        return PlayerTree(with_reviewed(own, self.dataset, names, color, max_ply) if reviews else own)

    def _explore_all(self, question: _Question, manifest: Manifest) -> Answer:
        rows = position_rows(self.dataset, manifest, position_key(question.board))
        return self._answer(question, rows, partial(games_at, self.dataset, manifest), manifest)

    def _explore_player(
        self, question: _Question, names: tuple[str, ...], color: chess.Color, rated: bool | None, manifest: Manifest
    ) -> Answer:
        tree, who, side = self._tree_in(names, color, manifest), " or ".join(names), chess.COLOR_NAMES[color].title()
        rows = tree.rows(position_key(question.board), rated)
        kept = list(rows.passing(question.keep))
        answer = self._answer(question, rows, tree.games_at, manifest, f"{who} as {side}")
        games = tree.games_at([row.game for row in kept])
        performances = {
            chess.Move.from_uci(uci): Performance.of((games[row.game] for row in kept if row.uci == uci), color)
            for uci in {row.uci for row in kept}
        }
        reason = answer.empty_reason
        if (manifest.games or manifest.reviews) and not len(tree):
            other = len(self._tree_in(names, not color, manifest))
            lack = f"{who} has no games as {side} in this dataset"
            if other:
                reason = Notice(f"{lack}, but {other:,} with the other colour.", Remedy.SWITCH_COLOR)
            else:
                alike = did_you_mean(self.dataset, manifest, names)
                reason = Notice(f"{lack}, nor with the other colour.", alike or Remedy.CHECK_PLAYER)
        numbers = {example: tree.number(row) for example, row in answer.examples.numbers.items()}
        examples = replace(answer.examples, numbers={each: at for each, at in numbers.items() if at is not None})
        return replace(answer, examples=examples, performances=performances, empty_reason=reason)

    def _answer(
        self,
        question: _Question,
        rows: Rows,
        fetch: Callable[[Collection[int]], dict[int, Game]],
        manifest: Manifest,
        whose: str = "",
    ) -> Answer:
        board, keep, limits = question
        rows = rows.legal_in(board)
        counts = (kept := rows.passing(keep)).counts
        shown = counts.moves[: limits.moves]
        return Answer(
            board=board,
            rows=rows,
            counts=counts,
            shown=shown,
            opening=self.openings.on_the_way(board),
            move_openings=self.openings.after(board, [played.move for played in shown]),
            examples=NO_EXAMPLES if manifest.lacks_games else Examples.of(kept, shown, limits, fetch),
            performances=None,
            empty_reason=None if kept else why_empty(board, rows, keep, manifest, whose),
            synthetic=manifest.synthetic,
        )
