"""Our move in one position, with the reason for it."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

import chess

from etl.model.position_key import position_key
from explorer_local import MoveCounts
from explorer_local.notation.position import after
from scoring.engine.screening import Effort
from scoring.engine.search import Eval
from scoring.moves.appraisal import Appraiser, played_often, quick_pawns
from scoring.moves.candidates import ENGINE_MOVES, Candidate, next_to_measure, ranked, weigh, with_complexity
from scoring.moves.complexity import LEAST_MISTAKE_GAMES
from scoring.moves.material import balance, is_gambit
from scoring.moves.prior import Appraisal
from scoring.moves.soundness import loses_too_much
from scoring.repertoire.graph import Origin, Step
from scoring.repertoire.reasons import NOISE, Reason, Usual, why_chosen, why_kept
from scoring.repertoire.replies import HABIT_GAMES, Replies
from scoring.settings import Method, Plan

EXPLAINED_GAMES = 30
"""From this many games on, a move's replies are searched for mistakes to name, even if the choice is clear."""
POPULAR_LISTED, SUCCESSFUL_LISTED = 4, 4
"""The candidates beside the engine's: the most played, and then the most successful."""
MOST_COMPLEXITY = 0.5
"""Replies are not searched for a move that would need more than this: half of all opponents losing a piece."""
MAIN_MOVE = 0.003
"""With `optimal`, a rarer move must score this much more than the most played one."""
HALF_EARNED_GAMES = 30
"""With `optimal`, a move with this many games may risk half of what any move may."""
HABIT_LENIENCE, FIRM_HABIT_GAMES = 0.5, 10
"""A move that the player has played this often may lose this share more than a new one, and so may its line."""


@dataclass(frozen=True)
class Wishes:
    """What the player has decided, by the keys of the positions."""

    pins: Mapping[int, Step] = field(default_factory=dict)
    """The moves that must be played."""
    bans: Set[tuple[int, chess.Move]] = frozenset()
    """The moves that must not be played, and the replies that get no line."""


class Chooser:
    def __init__(
        self, appraiser: Appraiser, plan: Plan, method: Method, wishes: Wishes, replies: Replies, start: chess.Board
    ) -> None:
        self.appraiser, self.study, self.plan, self.method = appraiser, appraiser.study, plan, method
        self.pins, self.bans, self._replies = wishes.pins, wishes.bans, replies
        self.gambits: set[tuple[int, chess.Move]] = set()
        """The moves that have led to a line which ends material down."""
        self._start = start
        self.strategy = plan.strategy_with(method)
        self.is_published = method.weighting == "published" and self.strategy != "optimal"
        self.preferred: dict[int, chess.Move] = {}
        """The moves that a search of the whole tree found best. Each is played for as long as it is permitted."""
        self.chances: dict[int, float] = {}
        """How often each position is met, by its key, as first reported."""
        self._candidates: dict[int, list[Candidate]] = {}
        self._permitted: dict[int, list[Candidate]] = {}

    def has_move(self, board: chess.Board) -> bool:
        if self.study.evaluator.has_engine or self.study.counts(board).games or position_key(board) in self.pins:
            return True
        if self.habits(board):
            return True
        return bool((search := self.study.screening.search(board)) and search.best.first)

    def is_banned(self, board: chess.Board, move: chess.Move) -> bool:
        return bool(self.bans) and (position_key(board), move) in self.bans

    def habits(self, board: chess.Board) -> list[MoveCounts]:
        """What the player has lately played here more than once, the most played first."""
        if not self._replies.own or position_key(board) in self.pins:
            return []
        played = self._replies.of_latest_games(board).moves
        return [each for each in played if each.games >= HABIT_GAMES and not self.is_banned(board, each.move)]

    def choose(
        self, board: chess.Board, chance: float, is_familiar: Callable[[chess.Move], bool] | None = None
    ) -> Step | None:
        """None where neither games nor evals suggest a move. We meet the position with `chance`."""
        self.chances.setdefault(position_key(board), chance)
        pin = self.pins.get(position_key(board))
        # If Tabiya chose the pinned move before, it may still have its reasons.
        if not pin or pin.origin in (Origin.GAMES, Origin.ENGINE):
            order = [c.move for c in self.ranked(board, None if self.is_published else is_familiar)]
            if not pin:
                return self.step(board, order[0]) if order else None
            if pin.move in (order if self.strategy == "optimal" else order[:1]):
                return self.step(board, pin.move)
        return self.pinned_step(board, pin.move)

    def step(self, board: chess.Board, move: chess.Move) -> Step:
        """One of the candidates as our move."""
        choice, *others = sorted(self.candidates(board), key=lambda c: c.move != move)
        if not (self.study.counts(board).games or self.habits(board)):
            return Step(move, Origin.ENGINE, eval=choice.eval)
        if self.strategy in ("blend", "optimal") and choice.games >= EXPLAINED_GAMES and not choice.complexity:
            choice = self._measure(board, choice)
        reply = search.best.first if (search := self.study.screening.search(after(board, move, stack=False))) else None
        appraisals = self.appraisals(board)
        reason = replace(why_chosen([choice, *others], appraisals, reply), usual=self._usual(board))
        if self.strategy == "optimal":
            gains = (appraisals[c.move].gain.value for c in self.permitted(board))
            reason = replace(reason, for_what_follows=any(gain > appraisals[move].gain.value for gain in gains))
        return _step_of(choice, reason)

    def pinned_step(self, board: chess.Board, move: chess.Move) -> Step:
        choice = self._candidate(board, move)
        return replace(_step_of(choice, why_kept(choice)), origin=Origin.OWN)

    def appraisals(self, board: chess.Board) -> dict[chess.Move, Appraisal]:
        """Of our moves in a position. Only `optimal` lets evals into them."""
        if self.strategy != "optimal":
            return self.appraiser.moves(board)
        return self.appraiser.moves(board, quick_pawns(self.study, board, [c.move for c in self.candidates(board)]))

    def candidates(self, board: chess.Board) -> list[Candidate]:
        if (key := position_key(board)) not in self._candidates:
            self._candidates[key] = self._weigh(board.copy(stack=False), key) if any(board.legal_moves) else []
        return self._candidates[key]

    def permitted(self, board: chess.Board) -> list[Candidate]:
        """The candidates that may be played. If all the sound ones are gambits, an earlier move must give way."""
        if (key := position_key(board)) not in self._permitted:
            self._permitted[key] = self._kept_habit(board) or self._sound_candidates(board)
        return self._permitted[key]

    def is_rash(self, board: chess.Board, candidate: Candidate) -> bool:
        """Whether `optimal` finds, once the position is checked, that a move has too few games for what it risks."""
        if self.strategy != "optimal" or self.study.screening.effort(board) is Effort.QUICK:
            return False
        if any(habit.move == candidate.move for habit in self.habits(board)):
            return False
        if (search := self.study.screening.search(board)) and search.best.first == candidate.move:
            return False
        earned = self.method.max_loss * candidate.games / (candidate.games + HALF_EARNED_GAMES)
        return (candidate.loss or 0.0) > NOISE + earned

    def least_balance(self, side: chess.Color) -> int:
        """The material that lines without gambits keep. A start that is already down need not win it back."""
        return min(balance(self._start, side), 0)

    def forget(self, board: chess.Board) -> None:
        """Has the position judged again, since its evals or its gambits have changed."""
        for known in self._candidates, self._permitted:
            known.pop(position_key(board), None)

    def ranked(self, board: chess.Board, is_familiar: Callable[[chess.Move], bool] | None = None) -> list[Candidate]:
        found, most = self.permitted(board), 1.0 if self.is_published else MOST_COMPLEXITY
        while found and self.strategy == "blend" and (unsure := next_to_measure(found, most)):
            self._measure(board, unsure)
        order, preferred = ranked(found, self.strategy, is_familiar), self.preferred.get(position_key(board))
        return order if not order or order[0].forces_mate else sorted(order, key=lambda c: c.move != preferred)

    def _sound_candidates(self, board: chess.Board) -> list[Candidate]:
        """If all the sound ones are banned, the best of the others must do."""
        free = [c for c in self.candidates(board) if not self.is_banned(board, c.move)]
        sound = [c for c in free if self._is_sound(c) and not self.is_rash(board, c)]
        if free and not sound and len(free) < len(self.candidates(board)):
            sound = [replace(max(free, key=lambda c: c.strength), rejected=False)]
        return [c for c in sound if not self._is_gambit(board, c)] or sound

    def _kept_habit(self, board: chess.Board) -> list[Candidate]:
        """The most played habit that is sound enough, if any is. Only a full search may rule one out."""
        for habit in self.habits(board):
            if not self._may_keep(board, habit):
                boards = board, after(board, habit.move, stack=False)
                self.study.screening.deepen((each, Effort.FULL) for each in boards)
                self.forget(board)
            if self._may_keep(board, habit):
                return [replace(self._candidate(board, habit.move), rejected=False)]
        return []

    def _may_keep(self, board: chess.Board, played: MoveCounts) -> bool:
        habit = self._candidate(board, played.move)
        if self._is_gambit(board, habit):
            return False
        if not (habit.eval and habit.loss and habit.loss > NOISE):
            return habit.forces_mate or not any(c.forces_mate for c in self.candidates(board))
        lenience = 1 + HABIT_LENIENCE * min(played.games / FIRM_HABIT_GAMES, 1)
        start, limit = self._start_eval, lenience * self.plan.max_line_loss
        has_slid = start and loses_too_much(start, habit.eval, habit.side, limit)
        return habit.loss <= lenience * self.method.max_loss and not has_slid

    def _usual(self, board: chess.Board) -> Usual | None:
        if not (habits := self.habits(board)):
            return None
        habit, games = self._candidate(board, habits[0].move), self._replies.of_latest_games(board).games
        search = self.study.screening.search(after(board, habit.move, stack=False))
        refutation = search.best.first if search else None
        return Usual(habit.move, habits[0].games, games, habit.loss, refutation, self._is_gambit(board, habit))

    def _candidate(self, board: chess.Board, move: chess.Move) -> Candidate:
        return next(c for c in self.candidates(board) if c.move == move)

    def _measure(self, board: chess.Board, candidate: Candidate) -> Candidate:
        least_games = 1 if self.is_published else LEAST_MISTAKE_GAMES
        [measured] = with_complexity(self.study, board.copy(stack=False), [candidate], self.method, least_games)
        for known in self.candidates(board), self.permitted(board):
            known[:] = [measured if c.move == measured.move else c for c in known]
        return measured

    def _weigh(self, board: chess.Board, key: int) -> list[Candidate]:
        study, method, counts, strategy = self.study, self.method, self.study.counts(board), self.strategy
        banned = {move for at, move in self.bans if at == key}
        listed = [move for move in played_often(counts) if move not in banned]
        pinned = [pin.move] if (pin := self.pins.get(key)) else [habit.move for habit in self.habits(board)]
        chance, merits = self.chances.get(key, 0.0), {}
        if not self.is_published:
            merits = self.appraiser.merits(board, chance if strategy == "blend" else 0.0)
            successful = sorted(listed[POPULAR_LISTED:], key=lambda move: -merits[move])
            if strategy == "winrate":
                successful.sort(key=lambda move: -study.shrunk_score(board, move))
            listed = [*listed[:POPULAR_LISTED], *successful[:SUCCESSFUL_LISTED]]
        width = ENGINE_MOVES if self.plan.no_gambits or (self.is_published and counts.games) else 1
        width = max(width, len(banned) + 1)
        found = weigh(study, board, method, [*listed, *pinned], merits, width)
        played = [each.move for each in counts.moves if each.move not in banned]
        if played and all(c.move in pinned or c.move in banned for c in found):
            found = weigh(study, board, method, [played[0], *pinned], merits, width)
        if strategy != "optimal":
            return found
        appraisals = self.appraiser.moves(board, quick_pawns(study, board, [c.move for c in found]))
        main = played_often(counts)[:1]
        merits = {c.move: appraisals[c.move].gain.value + (MAIN_MOVE if c.move in main else 0.0) for c in found}
        return [replace(c, evidence=replace(c.evidence, merit=merits[c.move])) for c in found]

    @cached_property
    def _start_eval(self) -> Eval | None:
        return self.study.screening.quick_evals([self._start])[0]

    def _is_sound(self, candidate: Candidate) -> bool:
        """The best move always is, and so is one whose eval is not known."""
        if candidate.rejected or not (candidate.eval and candidate.loss):
            return not candidate.rejected
        if self.is_published or self.strategy not in ("blend", "optimal") or not self._start_eval:
            return True
        return not loses_too_much(self._start_eval, candidate.eval, candidate.side, self.plan.max_line_loss)

    def _is_gambit(self, board: chess.Board, candidate: Candidate) -> bool:
        if not self.plan.no_gambits or candidate.forces_mate:
            return False
        is_known = (position_key(board), candidate.move) in self.gambits
        return is_known or is_gambit(self.study, board, candidate.move, self.least_balance(board.turn))


def _step_of(choice: Candidate, reason: Reason) -> Step:
    score = choice.evidence.points / choice.games if choice.games else None
    return Step(choice.move, Origin.GAMES, games=choice.games, score=score, eval=choice.eval, reason=reason)
