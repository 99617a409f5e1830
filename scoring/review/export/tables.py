"""Words a player's insights as tables, for the terminal, the report and the page alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from etl.model.notice import Notice
from etl.model.words import count
from scoring.output.figures import UNKNOWN, figure
from scoring.review.export.blunders import blunder_note
from scoring.review.export.leaks import expected_text, gain_text, leaks, peers_note
from scoring.review.export.scores import SCORE_NOTE, own_score, rate_text
from scoring.review.insights.shapes import (
    ByClass,
    Insights,
    MoveQuality,
    OneRepertoire,
    Peers,
    Play,
    RepeatedExit,
    RepertoireUse,
    Results,
)
from scoring.review.insights.summary import CLOCK_EDGES
from scoring.review.record import FOLLOW_UP_MOVES, TRANSITION_MOVES

SHOWN_OPENINGS, SHOWN_MONTHS = 16, 12
WHO = {"player": "You", "opponent": "Opponent", None: "Neither"}
DECIDED = {"board": "On the board", "clock": "On the clock", "other": "Otherwise"}
OPPONENTS_NOTE = "Opponents: their accuracy (moves)."

Cells = dict[str, str]
"""This holds a row's texts under their headings."""


@dataclass(frozen=True)
class Section:
    title: str
    headings: list[str]
    """A heading that starts with `>` is that of a column of figures."""
    rows: list[list[str]]
    note: Notice


def scope(found: Insights) -> str:
    """Says which games the insights rest on."""
    dates = " to ".join(dict.fromkeys(filter(None, [found["first_date"], found["last_date"]])))
    chosen = found["filter_description"] if found["filter"] else None
    return ", ".join(filter(None, [count(found["games"], "game"), dates, chosen, f"model {found['model']}"]))


def sections(found: Insights) -> dict[str, Section]:
    """Gives the sections that have something to say, in reading order."""
    files, blunders = [each for each in found["repertoires"] if not each["name"]], blunder_note(found["model"])
    made = {
        "results": _results_section(found),
        "peers": _peers_section(found["peers"]),
        "endings": _endings_section(found),
        "phases": _section(
            "Phases",
            [{"Phase": row["phase"]} | _move_quality(row) for row in found["phases"]],
            f"{OPPONENTS_NOTE} {blunders}",
        ),
        "classes": _classes_section(found),
        "clock": _section(
            "Errors against time left",
            [{"Clock": time_left(row["seconds"])} | _move_quality(row) for row in reversed(found["clock"])],
            f"By the clock after the move. {OPPONENTS_NOTE} {blunders}",
        ),
        "openings": _openings_section(found),
        "book": _book_section(found),
        "own_exits": _section(
            "Your usual ways out of the book", [_exit(row) | _score(row) | _loss(row) for row in found["own_exits"]]
        ),
        **_repertoire_sections("Your repertoire files", files, found["repertoire"]),
        **{
            f"{name}-{number}": section
            for number, each in enumerate(found["repertoires"], 1)
            if each["name"]
            for name, section in _repertoire_sections(each["name"], [each], each).items()
        },
        "months": _months_section(found),
    }
    return {name: section for name, section in made.items() if section.rows or name == "peers"}


def clock_time(seconds: int) -> str:
    return f"{seconds // 60}:{seconds % 60:02}"


def time_left(seconds: int) -> str:
    """Names the range of the clock that starts at these seconds."""
    start, *later = (clock_time(edge) for edge in CLOCK_EDGES if edge >= seconds)
    return f"{start}-{later[0]}" if later else f"{start}+"


def moves_by_side(classes: Sequence[ByClass]) -> tuple[int, int]:
    """Counts the player's judged moves, and the opponents'."""
    return sum(row["moves"] for row in classes), sum(row["opponent_moves"] for row in classes)


def _repertoire_sections(name: str, parts: Sequence[OneRepertoire], repertoire: RepertoireUse) -> dict[str, Section]:
    """The two colours' files share their tables, in rows of their own."""
    left = [{"As": part["side"], "Left by": WHO[row["by"]]} | _results(row) for part in parts for row in part["left"]]
    forgotten = [
        _exit(row) | {"Prepared": row["expected"] or UNKNOWN} | _score(row) | _loss(row)
        for row in repertoire["forgotten"]
    ]
    lacking = [_exit(row) | _score(row) for row in repertoire["unprepared"]]
    return {
        "repertoire": _section(f"{name}: who left it", left, "Neither: the line or the game ended first."),
        "forgotten": _section(f"{name}: moves that you missed", forgotten),
        "unprepared": _section(f"{name}: replies that it lacks", lacking),
    }


def _results_section(found: Insights) -> Section:
    groups: list[tuple[str, Play]] = [("All", found)]
    groups += [(f"As {row['color'].title()}", row) for row in found["colors"]]
    groups += [(row["speed"] or "no speed", row) for row in found["speeds"]]
    return _section("Results", [{"": name} | _results(row) | _accuracy(row) for name, row in groups], SCORE_NOTE)


def _peers_section(peers: Peers) -> Section:
    rows = [
        [
            each.title,
            each.position["side"],
            f"{each.position['leak']['games']:,}",
            own_score(each.position["leak"]),
            expected_text(each.position),
            figure(-each.position["leak"]["cost"]),
            f"{better['san']} {gain_text(better)}" if (better := each.position["better"]) else UNKNOWN,
        ]
        for each in leaks(peers)
    ]
    headings = ["After", "As", ">Games", ">Score", ">Expected", ">Points", "Does better"]
    return Section("Your leaks", headings, rows, peers_note(peers))


def _endings_section(found: Insights) -> Section:
    rows = []
    for group in found["decided"]:
        rows.append({"": DECIDED[group["decided"]]} | _results(group))
        endings = [row for row in found["endings"] if row["decided"] == group["decided"]]
        rows += [{"": f"  {row['ending']}"} | _results(row) for row in endings]
    return _section("Endings", rows)


def _classes_section(found: Insights) -> Section:
    own, theirs = moves_by_side(found["classes"])
    rows = [
        {
            "Class": row["class"],
            ">Moves": f"{row['moves']:,}",
            ">Share": rate_text(row["share"], own),
            ">Opponents' moves": f"{row['opponent_moves']:,}",
            ">Their share": rate_text(row["opponent_share"], theirs),
        }
        for row in found["classes"]
    ]
    unsearched = found["games"] - found["engine_games"]
    note = f"In the {count(unsearched, 'game')} reviewed without an engine, a move is Best only where that is known."
    blunders = blunder_note(found["model"])
    return _section("Move classes", rows, f"{blunders} {note}" if unsearched else blunders)


def _openings_section(found: Insights) -> Section:
    openings = found["openings"]
    rows = [
        {"Opening": row["opening"] or "Unnamed", "As": row["color"]} | _score(row) | _accuracy(row) | _after_book(row)
        for row in openings[:SHOWN_OPENINGS]
    ]
    note = f"The {SHOWN_OPENINGS} most played of {len(openings)}." if len(openings) > SHOWN_OPENINGS else ""
    return _section("Openings", rows, note)


def _book_section(found: Insights) -> Section:
    rows = [
        {
            "Left by": WHO[row["by"]],
            **_score(row),
            **_after_book(row),
            ">Transition": _mean(row["transition"], row["transition_games"], row),
        }
        for row in found["book_exits"]
    ]
    note = (
        f"Follow-up and transition are your accuracy over {FOLLOW_UP_MOVES} and {TRANSITION_MOVES} moves from "
        f"the exit on. The book: {'; '.join(found['books'])}."
    )
    return _section("Leaving the book", rows, note)


def _months_section(found: Insights) -> Section:
    months = found["months"]
    rows = [{"Month": row["month"]} | _results(row) | _accuracy(row) for row in months[-SHOWN_MONTHS:]]
    note = f"The last {SHOWN_MONTHS} of {len(months)} months." if len(months) > SHOWN_MONTHS else ""
    return _section("Over time", rows, note)


def _section(title: str, rows: Sequence[Cells], note: str = "") -> Section:
    return Section(title, list(rows[0]) if rows else [], [list(row.values()) for row in rows], Notice(note))


def _score(row: Results) -> Cells:
    return {">Games": f"{row['games']:,}", ">Score": own_score(row)}


def _results(row: Results) -> Cells:
    return {
        ">Games": f"{row['games']:,}",
        ">Won": f"{row['wins']:,}",
        ">Drawn": f"{row['draws']:,}",
        ">Lost": f"{row['losses']:,}",
        ">Score": own_score(row),
    }


def _accuracy(row: Play) -> Cells:
    return {">Accuracy": _mean(row["accuracy"], row["accuracy_games"], row)}


def _after_book(row: Play) -> Cells:
    return {
        ">Exit move": _mean(row["exit_move"], row["exit_move_games"], row),
        ">Follow-up": _mean(row["follow_up"], row["follow_up_games"], row),
    }


def _move_quality(row: MoveQuality) -> Cells:
    return {
        ">Moves": f"{row['moves']:,}",
        ">Accuracy": figure(row["accuracy"]),
        ">Inaccuracies": rate_text(row["inaccuracy_rate"], row["moves"]),
        ">Mistakes": rate_text(row["mistake_rate"], row["moves"]),
        ">Blunders": rate_text(row["blunder_rate"], row["moves"]),
        ">Opponents": f"{figure(row['opponent_accuracy'])} ({row['opponent_moves']:,})",
    }


def _exit(row: RepeatedExit) -> Cells:
    return {"After": row["line"], "Played": row["played"]}


def _loss(row: RepeatedExit) -> Cells:
    return {">Loses (cp)": _mean(row["cpl"], row["cpl_games"], row)}


def _mean(value: float | None, games: int, row: Results) -> str:
    """Writes a mean, with its own number of games if that is less than the row's."""
    return f"{figure(value)} ({games:,})" if 0 < games < row["games"] else figure(value)
