"""Shows reviewed games: one in detail, or many in a list."""

from collections.abc import Sequence
from pathlib import Path

from etl.model.words import count
from explorer_local.notation.position import line_of
from jobs.terminal.console import Grid, out, say, say_written
from jobs.terminal.suggestions import adding, typed
from scoring.output.figures import UNKNOWN, figure
from scoring.output.synthetic import SYNTHETIC_GAMES
from scoring.review import Model
from scoring.review.against_library import Lesson
from scoring.review.export.blunders import blunder_note
from scoring.review.export.scores import score_text
from scoring.review.insights.tally import grade_counts, key_moments, means, phase_accuracies
from scoring.review.players import side_of
from scoring.review.reading import Played
from scoring.review.record import FOLLOW_UP_MOVES, SIDES, TRANSITION_MOVES, Review
from scoring.review.rules.swing import CLASSES, ERRORS
from scoring.review.run import Reviewed

SHOWN_GAMES, SHOWN_LEAVINGS = 20, 5
STYLES = {"Brilliancy": "green", "Mistake": "yellow", "Blunder": "red"}


def show_reviews(
    done: Reviewed, names: Sequence[str], model: Model, lessons: Sequence[Lesson], outputs: Sequence[Path]
) -> None:
    reviews = [review for _, review in done.games]
    if len(reviews) == 1:
        _show_game(reviews[0], model)
    else:
        _game_list(done.games[:SHOWN_GAMES], names, model).show()
        if len(reviews) > SHOWN_GAMES:
            say(f"And {len(reviews) - SHOWN_GAMES:,} more. --json and -o have them all.", "dim")
    for lesson in lessons:
        _show_lesson(lesson)
    out.print()
    say(blunder_note(model), "dim")
    if any(review.is_synthetic for review in reviews):
        say(SYNTHETIC_GAMES, "yellow")
    skipped = f" Skipped {count(len(done.skipped), 'game')}." if done.skipped else ""
    say(
        f"Reviewed {count(len(reviews), 'game')} by the model {model}; {done.stored:,} already had a review. "
        f"Searched {count(done.searched, 'position')}.{skipped}",
        "bold",
    )
    if own_games := [(review, side) for review in reviews if (side := side_of(review, names))]:
        mean = means(own_games, model)
        score, accuracy = score_text(mean.score, mean.finished, mean.score_interval), figure(mean.accuracy)
        say(f"Score {score}, accuracy {accuracy}. `tabiya insights` and `tabiya puzzles` tell more.")
    say_written(outputs, "Give -o FILE.pgn for the annotated games.")


def _show_lesson(lesson: Lesson) -> None:
    say(f"\nYour repertoire {lesson.name}, in {count(lesson.games, 'game')}", "bold")
    forgotten, lacking = Grid("After", "You played", "Prepared", ">Games"), Grid("After", "It lacks", ">Games")
    for each in lesson.forgotten[:SHOWN_LEAVINGS]:
        forgotten.add(line_of(each.board), each.played, each.expected, each.games)
    forgotten.show()
    if lesson.made_due:
        say(f"{count(lesson.made_due, 'card')} fell due: {typed('drill', lesson.name)}")
    for each in lesson.lacking[:SHOWN_LEAVINGS]:
        lacking.add(line_of(each.board), each.played, each.games)
    lacking.show()
    for each in lesson.lacking[:1]:
        say(f"To add the first: {adding(lesson.name, each.board, each.played)}")


def _show_game(review: Review, model: Model) -> None:
    say(f"{review.title}, {review.result} ({review.ending})", "bold")
    if about := ", ".join(filter(None, [review.date, review.speed, review.opening])):
        say(about)
    if review.exit_ply:
        say(f"{str(review.exit_by).title()} left the book with {review.numbered(review.exit_ply)}.")
    elif review.book:
        say("The game ended in book.")
    for side in SIDES:
        if review.departure(side):
            say(f"{side.title()}'s repertoire: {_departure(review, side)}.")
    _totals(review, model).show()
    moments = Grid("Move", "Class", ">Before", ">After", "Best line")
    for move, grade, line in key_moments(review, model):
        moments.add(review.numbered(move.ply), grade, move.before, move.after, " ".join(line), style=STYLES.get(grade))
    moments.show()


def _totals(review: Review, model: Model) -> Grid:
    grid = Grid("", ">White", ">Black")
    grid.add("Accuracy", *(figure(review.accuracy(side, model)) for side in SIDES), style="bold")
    for phase, accuracies in phase_accuracies(review, model).items():
        grid.add(f"  {phase}", *map(figure, accuracies))
    for name, length in ("Follow-up", FOLLOW_UP_MOVES), ("Transition", TRANSITION_MOVES):
        grid.add(f"  {name}", *(figure(review.after_book(side, model, length)) for side in SIDES))
    white, black = (grade_counts(review, side, model) for side in SIDES)
    for grade in CLASSES:
        if white[grade] or black[grade]:
            grid.add(grade, white[grade], black[grade])
    return grid


def _game_list(games: Sequence[tuple[Played, Review]], names: Sequence[str], model: Model) -> Grid:
    has_repertoire = any(review.departure(side) for _, review in games for side in SIDES)
    people = ("Opponent", "As") if names else ("White", "Black")
    headings = [">", *people, "Result", "Book exit", ">Accuracy", ">?! ? ??" if names else ">??"]
    if has_repertoire:
        headings.append("Repertoire")
    grid = Grid(*headings)
    for game, review in games:
        cells = _game_cells(review, side_of(review, names), model)
        if has_repertoire:
            cells.append("; ".join(_departure(review, side) for side in SIDES if review.departure(side)))
        grid.add(game.number, *cells)
    return grid


def _game_cells(review: Review, own: str | None, model: Model) -> list[str | None]:
    """Describes a game from the player's side if there is one, and otherwise from both."""
    sides = [own] if own else SIDES
    grades = ERRORS if own else ["Blunder"]
    opponent = review.black if own == "white" else review.white
    return [
        *([opponent, own] if own else [review.white, review.black]),
        f"{review.result.replace('1/2-1/2', '1/2')} {review.ending}",
        review.numbered(review.exit_ply) if review.exit_ply else None,
        " / ".join(figure(review.accuracy(side, model), 0) for side in sides),
        " / ".join(_errors(review, side, grades, model) for side in sides),
    ]


def _errors(review: Review, side: str, grades: Sequence[str], model: Model) -> str:
    if review.accuracy(side, model) is None:
        return UNKNOWN
    counts = grade_counts(review, side, model)
    return " ".join(f"{counts[grade]:2}" for grade in grades)


def _departure(review: Review, side: str) -> str:
    left = review.departure(side)
    if not (left and left.ply):
        return "followed"
    played = review.numbered(left.ply)
    return f"{played}, not {left.expected}" if left.expected else f"lacks {played}"
