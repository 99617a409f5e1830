"""A dossier as one page to read or print, as PGN, or as JSON."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chess
import chess.pgn

from explorer_local import Game
from explorer_local.notation.position import line_of, sans_of
from explorer_local.tables.whole_games import parsed
from scoring.dossier import words
from scoring.dossier.dossier import Dossier, Line, MainLine
from scoring.dossier.games import Played
from scoring.dossier.habits import LATELY, Habit
from scoring.dossier.meetings import Meeting
from scoring.dossier.weaknesses import Weakness
from scoring.engine.search import eval_fields
from scoring.output.diagram import diagram_uri
from scoring.output.files import check_output, json_bytes, write_whole
from scoring.output.page import render
from scoring.output.synthetic import SYNTHETIC_GAMES
from scoring.repertoire.export.pgn import plain_text

EXTENSIONS = (".html", ".pgn", ".json")
TEMPLATE = Path(__file__).with_name("dossier.html")
CITED = 4
"""The page and the PGN show so many of the latest games behind each claim. The JSON has them all."""


def save_dossier(dossier: Dossier, path: str | os.PathLike[str]) -> None:
    """Writes the format of the path's extension."""
    check_output(path := Path(path), EXTENSIONS)
    extension = path.suffix.lower()
    text = _page(dossier) if extension == ".html" else _pgn(dossier) if extension == ".pgn" else None
    write_whole(path, json_bytes(to_json(dossier)) if text is None else text.encode())


def _cited(games: Sequence[Played]) -> list[Played]:
    return list(reversed(games[-CITED:]))


def _page(dossier: Dossier) -> str:
    numbers: dict[Played, int] = {}

    def cite(games: Sequence[Played], most: int = CITED) -> list[int]:
        return [numbers.setdefault(played, len(numbers) + 1) for played in _cited(games)[:most]]

    return render(
        TEMPLATE,
        title=words.title(dossier),
        warnings=[*([SYNTHETIC_GAMES] if dossier.synthetic else []), *map(str, dossier.caveats)],
        dossier=dossier,
        words=words,
        colors={color: chess.COLOR_NAMES[color].title() for color in (not dossier.side, dossier.side)},
        lately=LATELY,
        line_of=line_of,
        diagram=lambda board, moves=(): diagram_uri(board, dossier.side, moves[0] if moves else None),
        movetext=lambda pgn: chess.Board().variation_san(parsed(pgn).mainline_moves()),
        cite=cite,
        cited=numbers,
    )


def _pgn(dossier: Dossier) -> str:
    """The lines for tonight, then their model games, and then the games behind the lines."""
    lines = [f"{_chapter(dossier, number, line)}\n\n" for number, line in enumerate(dossier.tonight, 1)]
    models = [line.model.pgn for line in dossier.tonight if line.model]
    behind = [played.pgn for line in dossier.tonight for played in _cited(line.reason.games)]
    return "".join(dict.fromkeys([*lines, *models, *behind]))


def _chapter(dossier: Dossier, number: int, line: Line) -> str:
    game = chess.pgn.Game.from_board(line.board)
    name = f"{number}. {line.opening.name if line.opening else line_of(line.board)}"
    sides = {dossier.side: "You", not dossier.side: dossier.opponent}
    tags = {"Event": f"{words.title(dossier)}: {name}", "White": sides[chess.WHITE], "Black": sides[chess.BLACK]}
    tags |= {"Result": "*", "ChapterName": name, "Orientation": chess.COLOR_NAMES[dossier.side], "Annotator": "Tabiya"}
    game.headers.update(
        {tag: plain_text(value) for tag, value in tags.items()} | ({"Synthetic": "true"} if dossier.synthetic else {})
    )
    (end := game.end()).comments = [plain_text(words.claim(line.reason))]
    if line.suggested:
        end.add_line(line.suggested, comment=f"This is the engine's line, at {line.eval}.")
    return game.accept(chess.pgn.StringExporter(columns=None))


def to_json(dossier: Dossier) -> dict[str, Any]:
    """Each claim lists its games by their places in `games`."""
    games = [played for color in chess.COLORS for played in dossier.games[color]]
    places = {played: place for place, played in enumerate(games)}

    def behind(some: Sequence[Played]) -> dict[str, Any]:
        return {"games": [places[played] for played in some], "score": sum(p.points for p in some) / len(some)}

    def claim(reason: Weakness | Meeting | MainLine) -> dict[str, Any]:
        place = {"moves": sans_of(reason.board), "fen": reason.board.fen()}
        return {**place, **_kind(reason), "text": words.claim(reason), **behind(reason.games)}

    def habit(found: Habit) -> dict[str, Any]:
        choices = [{"san": found.board.san(c.move), "earlier": c.earlier, **behind(c.games)} for c in found.choices]
        return {"moves": sans_of(found.board), "lately": found.games, "earlier": found.earlier, "choices": choices}

    def line(found: Line) -> dict[str, Any]:
        advice = {"suggested": [move.uci() for move in found.suggested], **eval_fields(found.eval)}
        return {**claim(found.reason), **advice, "model_game": found.model and _game(found.model.game)}

    return {
        "opponent": dossier.opponent,
        "side": chess.COLOR_NAMES[dossier.side],
        "rating": dossier.rating,
        "weaknesses": list(map(claim, dossier.weaknesses)),
        "tonight": list(map(line, dossier.tonight)),
        "repertoire": dossier.repertoire,
        "meetings": list(map(claim, dossier.meetings)),
        "lately": {chess.COLOR_NAMES[color]: list(map(habit, dossier.habits[color])) for color in chess.COLORS},
        "games": [_game(played.game) | {"number": played.number} for played in games],
        "synthetic": dossier.synthetic,
    }


def _kind(reason: Weakness | Meeting | MainLine) -> dict[str, Any]:
    if isinstance(reason, MainLine):
        return {"kind": "main line"}
    if isinstance(reason, Meeting):
        return {"kind": reason.ending, "chance": reason.chance}
    if reason.error:
        return {"kind": "error", "loss": reason.error.loss}
    assert reason.slump
    return {"kind": "score", "expected": reason.slump.expected, "gap_interval": list(reason.slump.gap.interval)}


def _game(game: Game) -> dict[str, Any]:
    return {name: getattr(game, name) for name in ("site", "id", "white", "black", "date", "result", "url")}
