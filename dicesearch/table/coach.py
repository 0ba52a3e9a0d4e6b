"""Best play at any position, solving as much of the game as that needs; or else an estimate."""

import logging
import math
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from dicesearch import limits
from dicesearch.equilibria.solved import (
    cached_run,
    near_optimal,
    solved_run,
    solved_unless_slow,
    solving_seconds,
)
from dicesearch.errors import EndlessGameError, InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, round_up
from dicesearch.positions.large_table import Estimates
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import Position
from dicesearch.runner.run import Run
from dicesearch.solve import hidden
from dicesearch.solve.termination import require_termination
from dicesearch.solvers.certificate import CertifiedSolver
from dicesearch.solvers.game_solver import get_default_tolerance
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.near_optimal import duel_of
from dicesearch.strategies.plan import Plan, best_rounds, stakes_by_score
from dicesearch.strategies.playbook import Playbook
from dicesearch.strategies.storing import from_tree
from dicesearch.turn.interface import BestPlay

_PATIENCE_SECONDS = 60
_INSTANT_SECONDS = 0.2
_WORTH_KEEPING = 20
"""The whole game is solved and kept, if that is at most so many times the work of one answer."""
_EFFORTS = 6


class Answer(NamedTuple):
    """The best play of a turn. Add `offset` to its values; they are within `error`, if known."""

    play: BestPlay
    error: float | None
    offset: float = 0.0
    estimates: Estimates | None = None
    """What it was played for, if its values are only estimates."""


def patience(game: Game) -> float:
    """Return for how many seconds to solve, before estimates are taken. Two players have none."""
    return _PATIENCE_SECONDS if game.players <= 2 else 10 if game.players <= 4 else 2


def coach_for(game: Game, rival: Strategy | None) -> Coach:
    """A coach who knows the best response to `rival`, which by default is the equilibrium."""
    return VisibleCoach(game, rival) if game.seats_matter else HiddenCoach(game, rival)


def _too_long(game: Game) -> InputError:
    return InputError(
        "In this game, advice is quick only against a saved equilibrium. Run "
        f"{game.command('equilibrium')} once, and give its run file to --against; or "
        "give --against OPTIMAL, and wait."
    )


class VisibleCoach:
    """Uses the tables that it has where they are accurate, and solves onward elsewhere."""

    indifference = 0.0

    def __init__(self, game: Game, rival: Strategy | None) -> None:
        self.game, self.tol = game, get_default_tolerance(game)
        self.rival_name = rival.name if rival else "the equilibrium"
        self._known: dict[int | None, list[Values]] = {}
        if rival and rival.is_equilibrium(game) and rival.value_function:
            self._known[None], rival = [rival.value_function], None  # its own best response
        self.rival = rival
        self._last: tuple[Values, Position, BestPlay] | None = None
        self._playbooks: dict[Values, Playbook] = {}
        self._estimated: tuple[Position, Answer] | None = None

    def answer(self, at: Position, situation: int, total: int) -> Answer:
        """This turn's best play, accurate from this situation and total on if that is quick."""
        if self._estimated and self._estimated[0] == at:
            return self._estimated[1]
        try:
            return self._exactly(at, situation, total)
        except EndlessGameError:
            raise
        except InputError:
            if self.game.players <= 2:
                raise
        play = self.estimates.best_play(at)
        self._estimated = at, Answer(play, None, estimates=self.estimates)
        return self._estimated[1]

    @cached_property
    def estimates(self) -> Estimates:
        """The values for a table that is too large to solve."""
        if self.rival and isinstance(values := self.rival.value_function, Estimates):
            return values
        duel = duel_of(self.game)
        if not solved_unless_slow(duel, _PATIENCE_SECONDS, math.inf):
            raise InputError(
                f"Estimates are made from {duel}, which takes over a minute to solve. Give "
                "--against NEAR_OPTIMAL and wait, once."
            )
        if self.rival:
            logging.getLogger(__name__).info(
                f"The best reply to {self.rival_name} is too slow to find at this table, so the "
                "estimates are for rivals who play well."
            )
        values = near_optimal(self.game).value_function
        assert isinstance(values, Estimates)
        return values

    def _exactly(self, at: Position, situation: int, total: int) -> Answer:
        known = self._known.setdefault(at.seat if self.rival else None, [])
        if not (known or self.rival) and (run := self._whole_game(at, total)):
            known.append(from_tree(run.detail["strategy"]).value_function)
        found = [self._read(tables, at, situation, total) for tables in known if tables.holds(at)]
        best = min(found, key=_doubt, default=None)
        for effort in range(_EFFORTS):
            if best and _doubt(best) <= self.tol + self.doubt:  # No effort lowers that.
                return best
            try:
                known.append(self._solved(at, total, effort))
            except InputError:
                if best is None or _doubt(best) > 1e-2:
                    raise
                return best
            best = min([self._read(known[-1], at, situation, total), *found], key=_doubt)
            found = [best]
        assert best
        return best

    @property
    def doubt(self) -> float:
        """How far the solves so far leave every value in doubt."""
        return max((tables.bound for each in self._known.values() for tables in each), default=0.0)

    def _whole_game(self, at: Position, total: int) -> Run | None:
        """The solved game, unless it is not in the cache and what is left of it is far quicker."""
        game = self.game
        if run := cached_run(game):
            return run
        onward = CertifiedSolver.build_from_state(game, None, at, total).estimate_seconds()
        worthwhile = max(_INSTANT_SECONDS, _WORTH_KEEPING * onward)
        if solving_seconds(game) <= min(worthwhile, patience(game)):
            with suppress(InputError):  # The whole may be too large where the rest is not.
                return solved_run(game)
        return None

    def _solved(self, at: Position, total: int, effort: int) -> Values:
        solver = CertifiedSolver.build_from_state(self.game, self.rival, at, total, effort)
        if (seconds := solver.estimate_seconds()) > patience(self.game):
            solver.begin()  # refuses what is too large to solve at all
            if self.rival is None and not self._known[None] and seconds < math.inf:
                raise _too_long(self.game)
            raise InputError(
                f"Solving on from these scores would take about {limits.time_text(seconds)}, which "
                "is too long for advice. Ask about a later round, or closer scores."
            )
        return solver.solve_value_function()

    def _read(self, tables: Values, at: Position, situation: int, total: int) -> Answer:
        if not (self._last and self._last[0] is tables and self._last[1] == at):
            if tables not in self._playbooks:
                self._playbooks[tables] = Playbook(
                    "", tables, self.rival.name if self.rival else None
                )
            playbook = self._playbooks[tables]
            require_termination(self.game, playbook, self.rival or playbook, at, (at.seat,))
            self._last = tables, at, tables.best_play(at)
        play = self._last[2]
        if self.game.goal:
            return Answer(play, tables.bound)
        stopping = np.append(np.zeros(total), 1)
        errors = [
            tables.error(at, ends) for ends in (play.totals_after(situation, total), stopping)
        ]
        error = None if None in errors else max(filter(None, errors), default=0.0) + tables.bound
        return Answer(play, error)


def _doubt(answer: Answer) -> float:
    """Tables that came without a bound are used only if nothing better can be had."""
    return 1e-3 if answer.error is None else answer.error


class HiddenCoach:
    """Plays best against the rival's distribution of final scores."""

    indifference = 1e-10
    """A hidden equilibrium mixes, and is known to a tolerance."""

    def __init__(self, game: Game, rival: Strategy | None) -> None:
        self.game = game
        self.rival, self.doubt = (rival, 0.0) if rival else _equilibrium(game)
        self.rival_name = self.rival.name
        self._values = lru_cache(maxsize=4)(self.round_values)

    def answer(self, at: Position, situation: int, total: int) -> Answer:
        """The best play of this turn."""
        game = self.game
        after = self._values(self._reach(at.own + total))[at.phase.round + 1]
        play = game.turn.best_play(stakes_by_score(game, after, at.own + 1).at(at.own))
        if not game.visible:
            return Answer(play, self.doubt)
        offset = self._rivals_mean(game.between.first) - self._rivals_mean(at)
        return Answer(play, self.doubt, game.between.sign * offset)

    def _reach(self, score: int) -> int:
        """How far the worth of a margin must be listed, rounded up so that it is seldom redone."""
        ordinary = hidden.highest_reach(self.game)
        return round_up(score, ordinary) + ordinary if self.game.payoff == "margin" else 0

    @cached_property
    def _final(self) -> Floats:
        return hidden.final_distribution(self.game, self.rival)

    def round_values(self, reach: int) -> list[Floats]:
        """The worth of each banked score, after each number of rounds."""
        worth = hidden.worth_against(self.game, self._final, reach)
        return [*(plays.values for plays in best_rounds(self.game, worth)), worth]

    def _rivals_mean(self, at: Position) -> float:
        """Their expected final score, from their scores and the turns that they have left."""
        finals = [
            self._mean_from(at.phase.round + (seat < at.seat), score)
            for seat, score in enumerate(at.scores)
            if seat != at.seat
        ]
        return float(np.mean(finals))

    def _mean_from(self, played: int, score: int) -> float:
        if isinstance(self.rival, Plan):  # It plays for the highest mean, but its table has an end.
            margin = self._values(self._reach(score))[played][score]
            return self.game.between.sign * float(margin) + hidden.mean(self.game, self._final)
        return hidden.mean(self.game, self.rival.final_score(self.game, played, score).distribution)


Coach = HiddenCoach | VisibleCoach


def _equilibrium(game: Game) -> tuple[Strategy, float]:
    """The strategy, and what a reply can gain on it."""
    if (run := solved_run(game, _PATIENCE_SECONDS / 2)) is None:
        raise _too_long(game)
    return from_tree({**run.detail["strategy"], "name": "the equilibrium"}), run["exploitability"]
