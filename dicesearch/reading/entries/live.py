"""An entry that has too many positions to ask about beforehand, and is asked as games go."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.turn.sampling import draw_each
from dicesearch.positions.openings import start_policy
from dicesearch.reading.entries.answers import Answers
from dicesearch.reading.entries.positions import Positions, least_asked
from dicesearch.rules.between_turns import Phase, Position
from dicesearch.rules.written import BANK
from dicesearch.solve.matchups import simulating
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.watcher import targets
from dicesearch.turn.interface import Games, Play

_KEPT_NUMBERS = 5_000_000
_KEPT_PLAYS = 2_000


class TooManyPositions(InputError):
    """An entry cannot be evaluated exactly. `live()` gives it as a strategy to simulate."""

    def __init__(self, name: str, game: Game, why: str, live: Callable[[], LiveEntry]) -> None:
        self.name, self.why, self.live = name, why, live
        super().__init__(
            f"The entry {name} cannot be evaluated exactly: {why}. {simulating(name, game)}"
        )


@dataclass(frozen=True, eq=False)
class LiveEntry(Strategy):
    """It holds the running entry, so no run can store it, and only a simulation can use it.

    It stops on a total that no play is likely to get to.
    """

    looks_at = "scores"
    sees_rivals = True

    answers: Answers = field(repr=False)
    positions: Positions
    _plays: dict[tuple[int, ...], tuple[Play, Floats | None]] = field(
        default_factory=dict, repr=False
    )
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    def require_fit(self, game: Game) -> None:
        pass

    def decides_past_goal(self, game: Game) -> bool:
        return self.positions.decides_past_goal

    def decides_last_turns(self, game: Game) -> bool:
        return self.positions.plays_last_turns

    @property
    def decides_moves(self) -> bool:
        return self.answers.setup.menu is not None

    def play_at(self, game: Game, at: Position, drawn: int = 0) -> Play:
        need, own, best = self.positions.highest_need, np.array(at.own), max(at.others, default=0)
        asked = int(self.positions.needs(own, np.array(best))) if game.goal else need
        target = int(targets(game, own, best)) if game.goal else need
        is_free = not game.goal or bool(self.positions.is_free(np.array(best)))
        least = int(least_asked(game, own))
        question = [least, asked, at.phase.stage(game.between.memories), at.seat, *at.scores]
        with self._lock:
            if self.answers.size > _KEPT_NUMBERS or len(self._plays) > _KEPT_PLAYS:
                self.answers.forget()
                self._plays.clear()
            number = int(self.answers.ask(np.array([question]))[0])
            if (key := (number, least, target, is_free, at.seat)) not in self._plays:
                rules = self.answers.turn_rules(range(number, number + 1))
                need = max(target, int(rules.tops[0])) if is_free else target
                play = rules.play(game, at.seat, 0, game.between.least(at.own), need)
                self._plays[key] = play, rules.takes(game, 0)
            return start_policy(game, at, *self._plays[key])

    def sample(self, game: Game, phase: Phase, games: Games, scores: Ints) -> bool:
        """Where it makes every choice itself, it throws the dice one throw at a time.

        A turn of sums is quicker asked about whole.
        """
        rules, which = game.between, games.which
        leaves_choices = (game.turn.has_choices and not self.decides_moves) or (
            game.take_over and not self.decides_taking_over
        )
        if leaves_choices or game.classic or game.seat_dice:
            return False
        scores, own = scores[:, which], scores[phase.seat, which]
        least = least_asked(game, own)
        needs: Any = self.positions.highest_need
        if game.goal:
            best = np.delete(scores, phase.seat, axis=0).max(axis=0)
            needs = np.where(self.positions.is_free(best), needs, game.goal_steps - own)
        offer = [part[which] for part in games.offer] if games.offer else [-1, 0]
        opening: Any = rules.opening_at(phase, scores, game.written.start), rules.highest(own)
        place = least, needs, phase.stage(rules.memories), phase.seat, *scores
        turns = np.column_stack(np.broadcast_arrays(*opening, *offer, *place))
        seed = int(2**53 * draw_each(which, games.states)[0])
        with self._lock:
            ending, total, situation = self.answers.play_turns(game.general_turn, turns, seed).T
        games.ended_in[which] = situation
        games.ended[which] = np.where(ending == BANK, total, ending)
        return True

    @property
    def decides_taking_over(self) -> bool:
        return self.answers.setup.takes

    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints:
        return scores[:, which]

    def to_tree(self) -> NoReturn:
        raise InputError(f"The entry {self.name} is code, which a run cannot hold.")

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> NoReturn:
        raise ValueError("no run holds an entry's code")
