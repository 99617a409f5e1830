"""The words in which the page, the PGN and the terminal speak of a dossier."""

from collections.abc import Sequence

import chess

from etl.model.filter import ALL_GAMES
from etl.model.words import count
from scoring.dossier.dossier import Dossier, Line, MainLine
from scoring.dossier.games import Played
from scoring.dossier.meetings import Meeting
from scoring.dossier.weaknesses import Weakness
from scoring.estimate import clamped
from scoring.output.figures import HANDFUL_GAMES

NO_WEAKNESS = "No weakness stands out: no line goes worse for them than luck explains, and no repeated error was found."
ENDINGS = {
    "gap": "Your repertoire has no answer to this.",
    "new to them": "They have never had this position.",
    "line ends": "Your line ends here, and they have had this position.",
}


def title(dossier: Dossier) -> str:
    return f"{chess.COLOR_NAMES[dossier.side].title()} against {dossier.opponent}"


def about(dossier: Dossier) -> str:
    games = [played.game for color in chess.COLORS for played in dossier.games[color]]
    dates = sorted(game.date for game in games if game.date)
    span = f" from {dates[0]} to {dates[-1]}" if dates else ""
    conditions = "" if dossier.filter == ALL_GAMES else f" ({dossier.filter.description})"
    return f"From {count(len(games), 'synthetic game' if dossier.synthetic else 'game')} of theirs{span}{conditions}."


def results(games: Sequence[Played]) -> str:
    """Their wins, draws and losses, with a percentage only where there are enough for one."""
    points = [played.points for played in games]
    tally = f"+{points.count(1)} ={points.count(0.5)} −{points.count(0)}"
    return f"{tally} ({sum(points) / len(points):.0%})" if len(points) >= HANDFUL_GAMES else tally


def claim(reason: Weakness | Meeting | MainLine) -> str:
    games, record = len(reason.games), results(reason.games)
    if isinstance(reason, MainLine):
        return f"They have played this in {count(games, 'game')}, and scored {record}."
    if isinstance(reason, Meeting):
        return f"{ENDINGS[reason.ending]} By their latest games, it arises {reason.chance:.0%} of the time."
    if error := reason.error:
        before = reason.board.copy()
        move = before.variation_san([before.pop()])
        reply = f" to {reason.board.variation_san(error.refutation[:1])}" if error.refutation else ""
        played = f"They played {move} in {games} of their {error.position_games} games here, the last one included"
        return f"{played}. It loses about {error.loss:.1f} pawns{reply}."
    assert reason.slump
    points, expected = sum(played.points for played in reason.games), clamped(reason.slump.expected) * games
    return (
        f"They scored {points:g} of {games} here, where their ratings and their other games would give {expected:.1f}. "
        f"The gap is {-100 * reason.slump.gap.value:.0f} ± {100 * reason.slump.gap.margin:.0f} points in 100 games."
    )


def advice(line: Line) -> str:
    return f"The engine goes on {line.board.variation_san(line.suggested)} ({line.eval})." if line.suggested else ""
