"""Shows the library: its list, one repertoire, one position, and what an edit has changed."""

from collections.abc import Sequence

import chess

from etl.model.words import count
from explorer_local.notation.position import line_of, sans_of
from jobs.terminal.console import Grid, out, print_json, say
from jobs.terminal.suggestions import adding, typed
from jobs.terminal.views.board import caption, show_board
from jobs.terminal.views.repertoire import lines_grid
from scoring.engine.search import eval_fields
from scoring.estimate import honest_fields
from scoring.library import Edited, Library
from scoring.library.changes import Change, Figures, provenance
from scoring.library.drill import Standing
from scoring.library.listing import Listing
from scoring.library.position import Lacking, Overview
from scoring.library.saved import Saved
from scoring.output.figures import percent, points_text, score_text
from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.repertoire.export.remarks import reach, verdict

SHOWN_LINES, SHOWN_CHANGES, SHOWN_REPLIES = 60, 20, 5
ROLES = {"ours": "your move", "other": ""}


def show_listing(found: Listing, library: Library, as_json: bool) -> None:
    if as_json:
        print_json(found)
        return
    grid = Grid("Repertoire", "Side", ">Lines", ">Moves", ">Coverage", ">Due", ">New", ">Learnt")
    for each in found["repertoires"]:
        figures = each["lines"], each["moves"], percent(each["coverage"])
        grid.add(each["name"], each["side"], *figures, each["due"], each["new"], each["learnt"])
    grid.show()
    homework = Grid("Homework", ">Puzzles", ">Due", ">New", ">Learnt")
    for work in found["homework"]:
        homework.add(work["name"], work["puzzles"], work["due"], work["new"], work["learnt"])
    homework.show()
    if not (grid.row_count or homework.row_count):
        say(f"The library in {library.folder} is empty. `tabiya repertoire --save NAME` adds to it.")


def show_saved(saved: Saved, standing: Standing, lacking: Sequence[Lacking], as_json: bool) -> None:
    if saved.is_homework:
        show_standing(saved, standing, as_json)
        return
    graph = saved.graph
    if as_json:
        lines = [sans_of(graph.board_after(path)) for path in graph.lines]
        replies = [{"moves": sans_of(e.board), "reply": e.board.san(e.reply), "games": e.games} for e in lacking]
        print_json(_fields(saved) | _cards(standing) | {"line_moves": lines, "lacking": replies})
        return
    say(f"{saved.name}: a repertoire for {chess.COLOR_NAMES[saved.side].title()}", "bold")
    if games := provenance(saved):
        say(games)
    lines_grid(graph, SHOWN_LINES).show()
    if len(graph.lines) > SHOWN_LINES:
        say(f"And {len(graph.lines) - SHOWN_LINES:,} more. --json has them all.", "dim")
    met = Grid("After", "Reply", ">Games", title="Replies that you have met, and that it lacks")
    for each in lacking[:SHOWN_REPLIES]:
        met.add(line_of(each.board), each.board.variation_san([each.reply]), each.games)
    met.show()
    if lacking:
        say(f"To add the first: {adding(saved.name, lacking[0].board, lacking[0].board.san(lacking[0].reply))}", "dim")
    out.print()
    _say_figures(saved)
    show_standing(saved, standing, as_json=False)


def show_imported(saved: Saved, as_json: bool) -> None:
    if as_json:
        print_json(_fields(saved))
        return
    say(f"Imported {saved.name}, with {count(len(saved.positions), 'position')}.")
    _say_figures(saved)
    say(f"`{typed('drill', saved.name)}` teaches it.")


def show_overview(saved: Saved, found: Overview, as_json: bool) -> None:
    board = found.board
    if as_json:
        moves = [
            {"san": board.san(each.move), "uci": each.move.uci(), "role": each.role, "games": each.games}
            | {"share": each.share, "remark": each.remark, **eval_fields(each.eval)}
            | honest_fields(each.appraisal and each.appraisal.score, each.appraisal and each.appraisal.gain)
            for each in found.options
        ]
        print_json({"name": saved.name, "fen": board.fen(), "note": found.note, "moves": moves})
        return
    facts = found.last_remark, f"Your note: {found.note}" if found.note else ""
    show_board(board, caption(board, found.opening, facts, saved.header.synthetic), saved.side)
    grid = Grid("Move", "", ">Games", ">Share", ">Scores", ">Gains", ">Eval")
    for each in found.options:
        known = [score_text(each.appraisal.score), points_text(each.appraisal.gain)] if each.appraisal else ["", ""]
        cells = ROLES.get(each.role, each.role), f"{each.games:,}", percent(each.share), *known, each.eval
        grid.add(board.san(each.move), *cells, style="bold" if each.role in ("ours", "prepared") else None)
    grid.show()
    for each in found.options:
        if each.role == "ours":
            say(f"\n{board.variation_san([each.move])}: {each.remark}")


def show_edited(edited: Edited, as_json: bool, *, is_undone: bool = False) -> None:
    before, saved, what = edited.before, edited.after, edited.edit and edited.edit.description
    has_figures = not any(each.is_homework or each.header.is_deleted for each in (before, saved))
    if as_json:
        figures = _fields(saved) | {"before": Figures.of(before).to_json()} if has_figures else {"name": saved.name}
        print_json(figures | {"edit": what, "changes": list(map(_change_fields, edited.changes))})
        return
    if not what:
        say(f"Nothing has changed in {saved.name}.")
        return
    say(f"{saved.name}: {'took back that you' if is_undone else 'you'} {what}.", "bold")
    grid = Grid("After", "Was", "Is", "Why")
    for change in edited.changes[:SHOWN_CHANGES]:
        grid.add(line_of(change.board), change.old or "no answer", change.new or "no answer", change.why)
    grid.show()
    if len(edited.changes) > SHOWN_CHANGES:
        say(f"And {len(edited.changes) - SHOWN_CHANGES:,} more. --json has them all.", "dim")
    if has_figures and (old := Figures.of(before).texts()) != (new := Figures.of(saved).texts()):
        grid = Grid("", ">Before", ">After")
        for name in (name for name in new if name in old):
            grid.add(name.capitalize(), old[name], new[name])
        grid.show()


def show_standing(saved: Saved, now: Standing, as_json: bool) -> None:
    if as_json:
        print_json({"name": saved.name, **_cards(now)})
        return
    say(f"{now.due:,} due, {now.new:,} new ({now.new_today:,} for today), {now.learnt:,} learnt.", "bold")
    if now.next_due and not (now.due or now.new_today):
        say(f"That is all for today. The next card falls due on {now.next_due.astimezone():%Y-%m-%d at %H:%M}.")


def show_done(text: str, fields: dict[str, object], as_json: bool) -> None:
    if as_json:
        print_json(fields)
    else:
        say(text)


def _say_figures(saved: Saved) -> None:
    figures, graph = Figures.of(saved), saved.graph
    coverage = "" if figures.coverage is None else f" Coverage {figures.coverage:.0%}."
    say(f"{count(figures.lines, 'line')}, {count(figures.moves, 'move')} to learn.{coverage}", "bold")
    if graph.prospects:
        say(verdict(graph))
        say(reach(graph))
    if graph.synthetic:
        say(SYNTHETIC_REPERTOIRE, "yellow")


def _fields(saved: Saved) -> dict[str, object]:
    side, synthetic = chess.COLOR_NAMES[saved.side], saved.header.synthetic
    return {"name": saved.name, "side": side, **Figures.of(saved).to_json(), "synthetic": synthetic}


def _cards(now: Standing) -> dict[str, object]:
    return now._asdict() | {"next_due": now.next_due and now.next_due.isoformat()}


def _change_fields(change: Change) -> dict[str, object]:
    return {
        "kind": change.kind,
        "moves": sans_of(change.board),
        "old": change.old,
        "new": change.new,
        "why": change.why,
    }
