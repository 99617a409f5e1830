"""These routes serve the page's board and explorer, which know no rules of chess."""

from itertools import zip_longest
from typing import Annotated, Any, Literal

import chess
from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from explorer_local import Answer, Explorer, Filter
from explorer_local.notation.line import line_json
from explorer_local.notation.movetext import describe_game
from explorer_local.notation.position import typed_at
from explorer_local.search.found import match_at
from explorer_local.tables.examples import Limits
from explorer_local.tables.trends import by_rating
from explorer_local.tables.whole_games import game_pgn, parsed
from jobs.server.remedies import for_page
from jobs.server.routes import shapes
from jobs.server.routes.queries import Color, FilterQuery, Position, Text, accounts
from jobs.server.state import ServerState, State
from jobs.server.tasks import JUDGED_MOVES
from scoring.engine.search import get_search_fields
from scoring.moves.complexity import Complexity, measure
from scoring.moves.study import studying
from scoring.settings import Engines, Method

EXAMPLES = Limits(top_games=4, recent_games=4)

router = APIRouter(prefix="/api", tags=["Page"])


class Played(BaseModel):
    uci: str
    san: str
    number: int


class LinePosition(BaseModel):
    fen: str
    turn: Color
    move: Played | None = Field(description="The move that led here.")
    check: str | None = Field(description="The square of a king in check.")
    legal: dict[str, str] = Field(description="Each way to write a legal move in UCI, with the usual way.")


class Line(BaseModel):
    positions: list[LinePosition]


class MovetextToken(BaseModel):
    kind: Literal["move", "comment", "open", "close"]
    text: str
    uci: str | None = None
    parent: int | None = Field(default=None, description="The index of the token of the move before this one.")


class PastedGame(BaseModel):
    title: str
    fen: str
    tokens: list[MovetextToken]


class TypedLine(Line):
    game: PastedGame | None = Field(description="The names, comments and variations, if the text has any.")


class WholeGame(Line):
    title: str = Field(description="Its players, result and year.")


class TypedMoves(Position):
    text: str = Field(description="Moves to play on from the position, or a FEN, or a whole game.")


class ExploreQuery(FilterQuery, Position):
    masters: bool = False
    player: Text = ""
    color: Color = "white"

    def get_explorer(self, state: ServerState) -> Explorer:
        """Return the masters' dataset if it is asked for, or if only it has games of the player."""
        names = accounts(self.player)

        def has_player(explorer: Explorer) -> bool:
            is_searchable = not explorer.dataset.manifest.lacks_games
            return is_searchable and any(len(explorer.player_tree(names, color)) for color in chess.COLORS)

        is_master = bool(names and state.masters and not has_player(state.explorer) and has_player(state.masters))
        return state.source(masters=self.masters or is_master)

    def answer(self, state: ServerState, limits: Limits) -> Answer:
        explorer, names = self.get_explorer(state), accounts(self.player)
        color = self.color == "white" if names else None
        return explorer.explore(self.board(), self.filter(), player=names, color=color, limits=limits)


class Evaluated(BaseModel):
    eval: float | None = Field(description="In pawns, from White's side.")
    mate: int | None
    depth: int | None = Field(description="Of the search. Null for an eval from a game's comment.")
    complexity: float | None = Field(description="Null until every common reply has a stored eval.")


class ExploredMove(shapes.Move, Evaluated):
    pass


class ExploredGame(shapes.Example):
    san: str
    url: str | None
    number: int | None = Field(description="For /api/games. Null for a game that was only reviewed.")


class Bin(BaseModel):
    rating: int
    games: int
    moves: dict[str, int] = Field(description="The games of each move, in SAN.")


class Explored(shapes.Results, Evaluated):
    moves: list[ExploredMove]
    topGames: list[ExploredGame]
    recentGames: list[ExploredGame]
    opening: shapes.Opening | None
    best: Played | None = Field(description="The engine's move.")
    bins: list[Bin] = Field(description="All rating bins, whichever the filter takes.")
    why_empty: str | None
    synthetic: bool = False
    masters: bool = Field(description="Whether the games are those of the masters' dataset.")
    caveats: list[str]


@router.get("/line", response_model=Line, summary="Each position on the way, with its legal moves")
def line(query: Annotated[Position, Query()]) -> dict[str, Any]:
    return line_json(query.board())


@router.post("/line", response_model=TypedLine, summary="The same for typed or pasted text")
def typed_line(typed: TypedMoves) -> dict[str, Any]:
    board = typed_at(typed.board(), typed.text)
    return line_json(board) | {"game": describe_game(typed.text, board)}


@router.get("/games/{number}", response_model=WholeGame, summary="The same for a stored game")
def game(state: State, number: int, masters: bool = False) -> dict[str, Any]:
    dataset = state.source(masters=masters).dataset
    if not (pgn := game_pgn(dataset, number)):
        raise HTTPException(404, "No game has that number.")
    return line_json(parsed(pgn).end().board()) | {"title": match_at(dataset, number).title}


@router.get("/explore", response_model=Explored, summary="The explorer's answer, with stored evals and rating bins")
def explore(state: State, query: Annotated[ExploreQuery, Query()]) -> dict[str, Any]:
    answer, keep = query.answer(state, EXAMPLES), query.filter()
    board, document = answer.board, answer.to_json()
    for (move, game), fields in answer.games_in(document):
        number = answer.examples.numbers.get((move, game))
        fields |= {"san": board.san(move), "url": game.url, "number": number}
    _add_judgement(document, answer, state.explorer, keep)
    bins = [
        {"rating": edge, "games": counts.games, "moves": {board.san(m.move): m.games for m in counts.moves}}
        for edge, counts in by_rating(answer.rows, keep).items()
    ]
    explorer = query.get_explorer(state)
    caveats = explorer.check_players(accounts(query.player)) if answer.counts.games else []
    return document | {
        "bins": bins,
        "why_empty": answer.empty_reason and for_page(answer.empty_reason),
        "masters": explorer is state.masters,
        "caveats": list(map(for_page, caveats)),
    }


def _add_judgement(document: dict[str, Any], answer: Answer, explorer: Explorer, keep: Filter) -> None:
    """Adds evals, complexities and the best move. They come from stored evals alone, since a GET starts no engine."""
    board, boards = answer.board, answer.family
    with studying(explorer, Engines(enabled=False), keep) as study:
        searches = study.evaluator.searches(boards)
        measured = measure(study, boards[: 1 + JUDGED_MOVES], Method())
    for fields, search, complexity in zip_longest([document, *document["moves"]], searches, measured):
        fields |= get_search_fields(search) | {"complexity": _if_all_evaluated(complexity) if search else None}
    best = searches[0] and searches[0].best.first
    document["best"] = best and {"uci": best.uci(), "san": board.san(best), "number": board.fullmove_number}


def _if_all_evaluated(measured: Complexity | None) -> float | None:
    return measured.value if measured and measured.replies and all(reply.eval for reply in measured.replies) else None
