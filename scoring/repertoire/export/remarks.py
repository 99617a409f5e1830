"""The words in which every format speaks of a repertoire and its moves."""

from collections.abc import Iterator

import chess

from etl.model.filter import ALL_GAMES, Filter
from etl.model.notice import Notice, Remedy
from etl.model.words import count
from explorer_local.notation.position import after, line_of
from scoring.moves.appraisal import MIN_GAMES
from scoring.output.figures import HANDFUL_GAMES, points_text, score_text
from scoring.repertoire.graph import Node, Origin, Step
from scoring.repertoire.reasons import NOISE, Chosen, Habit, Kept, Merit, Recorded, Usual
from scoring.repertoire.repertoire import Forecast, Repertoire

LEAST_ERROR = 0.001
"""A gain that is surer than this is that of a move which nearly everybody plays, and is not worth a word."""
MERITS = {
    Merit.ENGINES_BEST: "the engine's best",
    Merit.AS_GOOD_AS_BEST: "as good as the engine's best",
    Merit.MOST_PLAYED: "the most played",
    Merit.MOST_PLAYED_SOUND: "the most played sound move",
    Merit.BEST_SCORING: "the best scoring",
}


def about(repertoire: Repertoire) -> str:
    """The games and the strategy that it was built from."""
    if not (basis := repertoire.basis):
        return repertoire.title
    games = count(basis.games, "synthetic game" if repertoire.synthetic else "game")
    games += describe_games(basis.filter, basis.holdout)
    if basis.opponent:
        games = f"{count(basis.opponent_games, 'game')} of {basis.opponent}, and {games} of all players"
    if basis.own:
        games = f"{count(basis.own_games, 'game')} of {basis.own.name}, {'' if basis.opponent else 'and '}{games}"
    return f"{games}, strategy {basis.strategy}" if basis.plan else games


def describe_games(keep: Filter, holdout: float) -> str:
    """Which games were taken, in brackets after a space; nothing for all of them."""
    conditions = [] if keep == ALL_GAMES else [keep.description]
    conditions += [f"a share of {holdout} held out"] if holdout else []
    return f" ({'; '.join(conditions)})" if conditions else ""


def remark(node: Node, step: Step, side: chess.Color) -> str:
    """All that Tabiya has to say of a move."""
    if words := _whole_comment(step):
        return words
    parts = []
    if step.to.opening and not step.repeats:
        parts.append(f"{step.to.opening.name}.")
    if step.games and step.origin is not Origin.ENGINE:
        parts.append(_evidence(node, step, side))
    parts.append(why(node, step))
    if step.repeats:
        parts.append("This repeats the position.")
    elif step.transposes:
        parts.append(f"Transposes to {line_of(step.to.board)}.")
    return " ".join(filter(None, parts))


def _evidence(node: Node, step: Step, side: chess.Color) -> str:
    """The games of a move, with a share and a score only where there are enough for those."""
    games = count(step.games, "game")
    if not node.is_ours and not isinstance(step.reason, Habit):
        is_known = step.position_games >= HANDFUL_GAMES and step.games >= MIN_GAMES
        games = (
            f"{step.share:.0%} of replies, {games}"
            if is_known
            else f"{step.games:,} of {count(step.position_games, 'game')}"
        )
    if not (step.appraisal and step.games >= HANDFUL_GAMES):
        return f"Only {games}." if node.is_ours else f"{games}."
    score = step.appraisal.score
    ours = score if node.is_ours else score._replace(value=1 - score.value)
    return f"{games}, {chess.COLOR_NAMES[side].title()} scores {score_text(ours, 0)}."


def sequel_text(step: Step) -> str:
    """The plans and the model game after a line's last move. A comment that was read from a file may have its own."""
    return step.to.sequel.text if step.to.sequel and step.is_first_way and not _whole_comment(step) else ""


def _whole_comment(step: Step) -> str:
    return step.reason.words if isinstance(step.reason, Recorded) and step.reason.has_evidence else ""


def remark_with_note(node: Node, step: Step, side: chess.Color) -> str:
    """What Tabiya has to say of a move, and then what the player wrote."""
    return f"{remark(node, step, side)} {step.note.text}".strip()


def why(node: Node, step: Step) -> str:
    """The reason for a move."""
    if isinstance(step.reason, Recorded):
        return step.reason.words
    sentences = ["New"] if step.is_new else []
    match step.reason:
        case _ if step.origin is Origin.ENGINE:
            sentences.append("Engine move")
        case Chosen() as reason:
            sentences += _case_for(node.board, step, reason)
        case Kept(loss):
            sentences.append("Your own move")
            sentences += [f"It loses {loss} pawns against the best"] if loss else []
        case Habit(name, games, position_games):
            sentences.append(f"{f'{name} played' if name else 'You met'} this in {games} of {position_games} games")
    return " ".join(f"{sentence}." for sentence in sentences)


def _case_for(board: chess.Board, step: Step, reason: Chosen) -> Iterator[str]:
    if reason.usual:
        yield _usual(board, step, reason.usual)
    if merits := [MERITS[merit] for merit in reason.merits]:
        yield " and ".join(filter(None, [", ".join(merits[:-1]), merits[-1]])).capitalize()
    if step.appraisal and step.games >= HANDFUL_GAMES and step.appraisal.gain.error >= LEAST_ERROR:
        worth = f"In practice it is worth {points_text(step.appraisal.gain)} points on the usual choices"
        yield f"{worth}, and more by what follows" if reason.for_what_follows else worth
    if step.games >= HANDFUL_GAMES or reason.risk is None or reason.risk > NOISE:
        yield _risk(board, step, reason)
    if (usual := reason.unsound_favourite) and not (reason.usual and reason.usual.move == usual.move):
        yield f"The engine thinks that the usual {board.san(usual.move)} loses about {usual.loss:.1f} pawns"
    if reply := reason.common_mistake:
        mistake = after(board, step.move).san(reply.played.move)
        who = f"{reply.share:.0%}" if reply.played.games >= MIN_GAMES else f"{reply.played.games} of {step.games}"
        yield f"{who} go wrong with {mistake}, losing about {reply.loss:.1f} pawns"


def _usual(board: chess.Board, step: Step, usual: Usual) -> str:
    games = f"in {usual.games} of your last {usual.position_games} games here"
    if usual.move == step.move:
        return f"You played this {games}"
    return f"You played {board.san(usual.move)} {games}, but it {fault(board, usual)}"


def fault(board: chess.Board, usual: Usual) -> str:
    """Says why the player's usual move is replaced, in words that follow "it"."""
    if usual.is_gambit or not usual.loss:
        return "gives up material" if usual.is_gambit else "misses a quicker mate"
    reply = f" to {after(board, usual.move).san(usual.refutation)}" if usual.refutation else ""
    return f"loses about {usual.loss:.1f} pawns{reply}"


def _risk(board: chess.Board, step: Step, reason: Chosen) -> str:
    if not step.eval or reason.risk is None:
        return "No eval is known"
    against = "Against the best reply"
    if reason.best_reply:
        against += f", {after(board, step.move).san(reason.best_reply)},"
    if reason.risk <= NOISE:
        return f"{against} it risks nothing"
    better = f", and the engine prefers {board.san(best.move)}" if (best := reason.engine_prefers) else ""
    return f"{against} it risks {reason.risk:.1f} pawns{better}"


def numbered(node: Node, step: Step) -> str:
    """The move with its number, like `3...Nf6`."""
    return node.board.variation_san([step.move])


def honest_text(repertoire: Repertoire) -> str | None:
    has_games = repertoire.basis and repertoire.basis.games >= HANDFUL_GAMES
    return score_text(repertoire.honest_score) if has_games else None


def verdict(repertoire: Repertoire) -> str:
    """The honest score, beside that of all games."""
    if not (repertoire.prospects and (score := honest_text(repertoire))):
        return "There are too few games for a score."
    baseline, gain = repertoire.prospects.baseline, repertoire.prospects.gain
    return f"Honest score {score}, beside {score_text(baseline)} for all games: {points_text(gain)} points."


def reach(repertoire: Repertoire) -> str:
    """How long it lasts, and where it is most often left."""
    if not (known := repertoire.prospects):
        return ""
    text = f"A game has {known.book_moves:.1f} of your moves from it, on average."
    if gap := known.commonest_gap:
        line = line_of(after(gap.node.board, gap.reply.move))
        often = f"in 1 game of {round(1 / gap.chance):,}" if gap.chance < 2 / 3 else "in most games"
        text += f" The commonest reply that it lacks is {line}, {often}."
    return text


def caveats(repertoire: Repertoire) -> list[Notice]:
    """What a reader must know before the lines."""
    found = [repertoire.shortfall_reason] if repertoire.shortfall_reason else []
    if repertoire.basis and repertoire.prospects and (needed := repertoire.prospects.games_needed):
        has = count(repertoire.basis.games, "game")
        few = f"Too few games: this request needs about {needed:,} from its start, and has {has}."
        found.insert(0, Notice(few, "" if found else "Many of its moves rest on a handful.", Remedy.ASK_FOR_LESS))
    return found


def outlook(forecast: Forecast) -> str:
    most = max(forecast.curve)
    more = f"{most - forecast.lines} more lines would add {100 * (forecast.curve[most] - forecast.score):.2f} points."
    if forecast.extends:
        return f"The new lines add {100 * (forecast.score - forecast.curve[0]):.2f} points. {more}"
    return more
