"""These routes show and edit the library. An edit answers at once, and leaves the lines below it to a job."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import chess
import msgspec
from fastapi import APIRouter, Body, Query, Response
from pydantic import Field

from etl.model.limits import MAX_GAME_BYTES
from etl.model.notice import Part
from etl.model.position_key import position_key
from etl.model.progress import Progress
from explorer_local.notation.position import one_move
from explorer_local.tables.names import folded
from jobs.server.edits import EditShown, ShownPlace
from jobs.server.remedies import for_page
from jobs.server.routes.files import FILE_RESPONSES, Format, attachment
from jobs.server.routes.outline import outline
from jobs.server.routes.queries import Color, FilterQuery, Named, Position, Text
from jobs.server.state import State
from scoring import library
from scoring.engine.search import eval_fields
from scoring.library.changes import Figures, provenance
from scoring.library.editing import set_line
from scoring.library.position import Option, lacking_replies, overview
from scoring.library.saved import Saved
from scoring.output.figures import points_text, score_text
from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.repertoire.builders.build import MAX_PLIES
from scoring.repertoire.export.remarks import reach, verdict
from scoring.repertoire.sequels import sequels_in
from scoring.settings import PgnStyle

SHOWN_REPLIES = 10

router = APIRouter(prefix="/api/library", tags=["Library"])


class At(Named, Position):
    pass


class MoveAt(At):
    move: Text = Field(description="In SAN or UCI.")


class LineAt(MoveAt):
    continuation: list[Text] = Field(
        default=[], max_length=MAX_PLIES, description="The moves after it, also to be set."
    )


class BanAt(MoveAt):
    lift: bool = False


class NoteAt(At):
    text: Text


class Import(Named, FilterQuery):
    side: Color
    rename: bool = Field(default=False, description="Whether a name that is taken gets a number.")


class _Warnings(Progress):
    def __init__(self) -> None:
        self.texts = list[str]()

    def warn(self, *parts: Part) -> None:
        self.texts.append(for_page(*parts))


@router.get("", response_model=dict[str, Any], summary="As `tabiya library list --json`")
def listing(state: State) -> object:
    return library.listing(state.library)


@router.get("/repertoire", response_model=dict[str, Any] | None, summary="A repertoire's figures, and all its moves")
def repertoire(state: State, name: Text = "") -> Response | None:
    """If no repertoire has the name, it gives the one that was changed last. It is null for a library without any."""
    if not (names := state.library.names(homework=False)):
        return None
    name = next((each for each in names if folded(each) == folded(name)), names[0])
    drill = library.Drill(state.library, name)
    saved, graph, edit = drill.saved, drill.saved.graph, state.library.last_edit(name)
    lacking = [
        {
            "place": ShownPlace.of(board).model_dump(),
            "uci": reply.uci(),
            "reply": board.variation_san([reply]),
            "games": games,
        }
        for board, reply, games in lacking_replies(state.library, saved)[:SHOWN_REPLIES]
    ]
    document = {
        "name": saved.name,
        "names": names,
        "side": chess.COLOR_NAMES[saved.side],
        "about": provenance(saved),
        "figures": Figures.of(saved).texts(),
        "prospects": f"{verdict(graph)} {reach(graph)}" if graph.prospects else None,
        "warning": SYNTHETIC_REPERTOIRE if graph.synthetic else None,
        "is_imported": bool(saved.header.course),
        "standing": drill.standing()._asdict(),
        "last_edit": edit and edit.description,
        "lacking": lacking,
        **outline(saved),
    }
    return Response(msgspec.json.encode(document), media_type="application/json")  # It has thousands of moves.


@router.get("/position", summary="The candidates in a position, or else the move that left the repertoire")
def position(state: State, query: Annotated[At, Query()]) -> dict[str, Any]:
    saved, board = state.library.read(query.name), query.board()
    if position_key(board) not in saved.written:
        return {"key": None, "offer": _way_out(saved, board)}
    found = overview(saved, board, state.explorer)
    return {
        "key": str(position_key(board)),
        "is_ours": found.is_ours,
        "note": found.note,
        "remark": found.last_remark,
        "options": [_option(board, option) for option in found.options],
        "ends_line": not any(option.role in ("ours", "prepared") for option in found.options),
    }


@router.get("/plans", summary="The plans and a model game with which a line ends")
def plans(state: State, query: Annotated[At, Query()]) -> dict[str, Any]:
    [sequel] = sequels_in(state.library.read(query.name).graph, [query.board()], state.explorer)
    model = sequel.model if sequel else None
    return {
        "text": sequel.plans_text if sequel else "",
        "model": model and model.to_json() | {"title": model.game.title, "shows": model.shows and model.shows.text},
    }


@router.post("/set", summary="Choose our move, or add a reply")
def set_move(state: State, request: LineAt) -> EditShown:
    board = request.board()
    end = board.copy()
    for text in request.move, *request.continuation:
        end.push(one_move(end, text))
    moves = end.move_stack[len(board.move_stack) :]
    return EditShown.of(set_line(state.library, request.name, board, moves, state.explorer))


@router.post("/ban", summary="Rule out a move of ours, or drop a reply")
def ban(state: State, request: BanAt) -> EditShown:
    board = request.board()
    move = one_move(board, request.move)
    return EditShown.of(library.ban_move(state.library, request.name, board, move, lift=request.lift))


@router.post("/note", summary="Write the note on a position")
def note(state: State, request: NoteAt) -> EditShown:
    return EditShown.of(library.write_note(state.library, request.name, request.board(), request.text))


@router.post("/undo", summary="Take back the last edit, rebuild or deletion")
def undo(state: State, request: Named) -> EditShown:
    return EditShown.of(library.Edited.of(state.library.undo(request.name)))


@router.post("/delete", summary="Delete a repertoire or a homework")
def delete(state: State, request: Named) -> None:
    state.library.delete(request.name)


@router.post("/import", max_body_size=MAX_GAME_BYTES, summary="Add the PGN that is the request's body")
def import_course(
    state: State, query: Annotated[Import, Query()], pgn: Annotated[bytes, Body(media_type="application/octet-stream")]
) -> dict[str, Any]:
    name, warnings = state.library.free_name(query.name) if query.rename else query.name, _Warnings()
    with TemporaryDirectory() as folder:
        (path := Path(folder, "course.pgn")).write_bytes(pgn)
        side, keep = query.side == "white", query.filter()
        saved = library.import_course(state.library, path, name, side, state.explorer, keep, progress=warnings)
    return {"name": saved.name, "warnings": warnings.texts}


@router.get("/file", response_class=Response, responses=FILE_RESPONSES, summary="A repertoire as a file")
def file(state: State, name: Text, format: Format = "pgn", style: PgnStyle = "tree") -> Response:
    export = partial(library.export_repertoire, state.library, name, pgn_style=style, explorer=state.explorer)
    return attachment(format, export)


def _option(board: chess.Board, option: Option) -> dict[str, Any]:
    known = option.appraisal
    return {
        "uci": option.move.uci(),
        "san": board.san(option.move),
        "role": option.role,
        "games": option.games,
        "share": option.share,
        "score": known and score_text(known.score),
        "gain": known and points_text(known.gain),
        "remark": option.remark,
        **eval_fields(option.eval),
    }


def _way_out(saved: Saved, board: chess.Board) -> dict[str, Any] | None:
    """The moves since the last position on the way that is in the repertoire."""
    board, moves = board.copy(), list[chess.Move]()
    while board.move_stack:
        moves.insert(0, board.pop())
        if position_key(board) in saved.written:
            first_uci, *continuation = (move.uci() for move in moves)
            return {
                "place": ShownPlace.of(board),
                "uci": first_uci,
                "continuation": continuation,
                "move": board.variation_san(moves),
                "is_ours": board.turn == saved.side or bool(continuation),
            }
    return None
