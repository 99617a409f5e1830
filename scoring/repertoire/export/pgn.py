"""PGN: one tree, a game for each line, or chapters for a Lichess study."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby

import chess.pgn

from etl.model.progress import SILENT, Progress
from explorer_local.notation.writing import COMMAND
from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.repertoire.export.remarks import about, remark, sequel_text
from scoring.repertoire.export.study import count_shared_plies, split_into_chapters, warn_of_study_limits
from scoring.repertoire.graph import Node, Origin, Step
from scoring.repertoire.notes import Note, origin_command
from scoring.repertoire.repertoire import Path, Repertoire, transposes
from scoring.settings import PgnStyle


def pgn(repertoire: Repertoire, style: PgnStyle, progress: Progress = SILENT) -> str:
    parts: list[list[Path]] = [list(group) for _, group in groupby(repertoire.paths, key=lambda path: path[0][0])]
    if style == "lines":
        parts = [part for paths in parts for part in _by_line(paths)]
    elif style == "study":
        get_length = cache(lambda node, step: len(comment_on(node, step, repertoire.side)))
        parts = split_into_chapters(parts, get_length, len(repertoire.introduction.text))
    games = (_game(repertoire, paths, number, is_whole=style == "tree") for number, paths in enumerate(parts, 1))
    text = "".join(game.accept(chess.pgn.StringExporter(columns=None)) + "\n\n" for game in games)
    if style != "lines":
        warn_of_study_limits(text, style, progress)
    return text


def _by_line(paths: Sequence[Path]) -> list[list[Path]]:
    """A transposition is no line, so it goes as a variation into the line that it leaves last."""
    if not (parts := [[path] for path in paths if not transposes(path)]):
        return [list(paths)]
    for path in filter(transposes, paths):
        max(parts, key=lambda part: count_shared_plies(part[0], path)).append(path)
    return parts


def _game(repertoire: Repertoire, paths: Sequence[Path], number: int, *, is_whole: bool) -> chess.pgn.Game:
    first = paths[0]
    stem = (
        first
        if transposes(paths[-1]) and len(paths) <= 2
        else first[: min(count_shared_plies(first, path) for path in paths)]
    )
    game = empty_game(
        repertoire, first[0][0].board, number, None if is_whole else repertoire.name_of(stem, first[0][0])
    )
    start = game.end()
    for path in paths:
        at: chess.pgn.GameNode = start
        for node, step in path:
            if not at.has_variation(step.move):
                at.add_variation(step.move, comment=comment_on(node, step, repertoire.side), nags=step.note.nags)
            at = at.variation(step.move)
    return game


def empty_game(repertoire: Repertoire, start: chess.Board, number: int, opening: str | None = None) -> chess.pgn.Game:
    """The tags, the introduction and the given moves of one chapter. Without an opening, it is for the whole."""
    game = chess.pgn.Game.from_board(start)
    name = f"{number}. {opening}" if opening else repertoire.title
    tags = {
        "Event": f"{repertoire.title}: {name}" if opening else name,
        "White": opening.split(":")[0] if opening else name,
        "Black": name if opening else "?",
        "ChapterName": name,
        "Orientation": chess.COLOR_NAMES[repertoire.side],
        "Annotator": "Tabiya",
        "StartPly": str(len(start.move_stack)),
        "Training": repertoire.training_tag,
    } | ({"Synthetic": "true"} if repertoire.synthetic else {})
    game.headers.update({tag: plain_text(value).translate(str.maketrans("[]", "()")) for tag, value in tags.items()})
    source = plain_text(f"From {about(repertoire)}." + (f" {SYNTHETIC_REPERTOIRE}" if repertoire.synthetic else ""))
    introduction = repertoire.introduction if number == 1 else Note()
    game.comments = [joined(source, players_part(introduction), origin_command(Origin.GAMES, source))]
    return game


def comment_on(node: Node, step: Step, side: chess.Color) -> str:
    """Commands for programs, Tabiya among them, then Tabiya's words for the reader, and then the player's."""
    value = f"[%eval {str(step.eval).removeprefix('+')}]" if step.eval else ""
    origin = Origin.OWN if step.origin is Origin.MODEL_GAME else step.origin
    words = plain_text(joined(remark(node, step, side), sequel_text(step)))
    return joined(value, origin_command(origin, words), words, players_part(step.note))


def players_part(note: Note) -> str:
    return joined(plain_text(note.text), *note.drawings)


def joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def plain_text(text: str) -> str:
    """Puts text on one line, and leaves it unable to end a comment or to start a command in one."""
    text = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", text).translate(str.maketrans("{}", "()"))
    return COMMAND.sub(lambda command: f"({command[0][1:-1]})", text).replace("[%", "(%")
