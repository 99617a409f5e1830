"""The options for the engine, for judging moves, and for the lines of a repertoire."""

import click

from jobs.commands.help import Section
from jobs.commands.options.grouping import parsed, setting, settings
from jobs.commands.options.values import WORKERS
from scoring.settings import Engines, Method, Plan

MAX_LOSS = "Reject a move of yours that is more than this many pawns worse than the best."
PLAN = {
    "lines": "Build this many lines.",
    "cover": "In place of --lines, answer every reply that you would meet once in this many games.",
    "learn": "In place of --lines, answer at most this many positions: those that you would meet most.",
    "no_gambits": "Play no line that leaves you material down once it is quiet.",
    "depth": "End a line after this many plies (half-moves), counting those of --moves.",
    "min_games": "Branch only in positions that at least this many games reached.",
    "min_reply_games": "Prepare only for replies that were played in at least this many games.",
    "min_priority": "Leave out replies whose priority is below this. It is roughly the chance of meeting them. "
    "The optimal strategy has no such limit unless you give a higher one.",
    "max_line_loss": "Let a line of blend or optimal fall at most this many pawns below the eval at the start.",
}
_COMPLEXITY = {
    "baseline": "Measure what a reply loses against the best move, or against the mean of the replies.",
    "min_share": "Count a reply towards complexity if it has at least this share of the games.",
}
_WEIGHTING = (
    "Choose how far to trust results from few games. adaptive suits any dataset, and published needs billions of games."
)


def check_budget(plan: Plan) -> None:
    """Refuses a count of lines that was typed beside a budget of positions."""
    source = click.get_current_context().get_parameter_source("lines")
    if source is click.core.ParameterSource.COMMANDLINE and not plan.counts_lines:
        raise click.UsageError("--cover and --learn take the place of --lines. Give one or the other.")


def _engines(engine: str | None, nodes: int, workers: int | None, no_engine: bool) -> Engines:
    return Engines(path=engine, nodes=nodes, workers=workers, enabled=not no_engine)


engine = parsed(
    "engines",
    _engines,
    engine=Section.ENGINE.option(
        "--engine", metavar="PATH", help="Use this UCI engine.  [default: $TABIYA_ENGINE, else Stockfish]"
    ),
    nodes=setting(
        Section.ENGINE, Engines, "nodes", "Search this many nodes in each position. Fewer are faster and rougher."
    ),
    workers=Section.ENGINE.option(
        "--workers",
        type=WORKERS,
        help="Run this many engines at once.  [default: one for each core, as far as they fit in memory]",
    ),
    no_engine=Section.ENGINE.option("--no-engine", is_flag=True, help="Run no engine, and use only stored evals."),
)
losses = settings(Section.METHOD, "method", Method, **_COMPLEXITY)
method = settings(Section.METHOD, "method", Method, max_loss=MAX_LOSS, weighting=_WEIGHTING, **_COMPLEXITY)
model = click.option(
    "--model",
    type=click.Choice(["chessmetrics", "lichess"], case_sensitive=False),
    default="chessmetrics",
    show_default=True,
    help="Judge moves by the centipawns that they lose (chessmetrics), or by winning chances, as Lichess does.",
)
