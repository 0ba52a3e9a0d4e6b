"""What a position of three or more players is about worth, from the solution for two.

Take a player and one rival by themselves, with their scores and their order of play: the solution
for two gives the chance e of beating that rival. The player's own luck bears on every rival at
once, so those chances do not multiply. They are joined by Clayton's copula:

    worth = (1 + the sum over the rivals of (e ** -power - 1)) ** (-1 / power)

In a race the power is 1, which adds up the odds against the player; 0.8 and 1.25 did worse in some
games. As it falls to 0 the worth becomes the product, which is right once the player's last turn is
over, and exact if one rival is left to play.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from itertools import permutations
from typing import Any

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import MAIN, OVER, Phase, Position, Scores, Seats, from_seat
from dicesearch.rules.values import seat_dice_of

_NO_CHANCE = 1e-30


def duel_dice(game: Game, pair: Seats) -> str | None:
    """Return the `seat_dice` of the duel between two seats, in this order."""
    own = seat_dice_of(game.seat_dice)
    return (
        ";".join(f"{place}={own[seat]}" for place, seat in enumerate(pair, 1) if seat in own)
        or None
    )


@lru_cache(maxsize=16)
def _first_value(duel: Values) -> float:
    return duel.best_play(duel.rules.first).value


@dataclass(frozen=True, eq=False)
class Estimates(Values):
    """It has no tables of its own, and reads those of the `duels`: the same game for two, once for
    each different pair of seats' dice."""

    duels: tuple[Values, ...] = field(kw_only=True)

    @cached_property
    def _by_pair(self) -> dict[Seats, Values]:
        by_game = {each.game.seat_dice: each for each in self.duels}
        pairs = permutations(range(self.game.players), 2)
        return {pair: by_game[duel_dice(self.game, pair)] for pair in pairs}

    def has(self, phase: Phase) -> bool:
        return True

    def read(self, phase: Phase, scores: Scores, seats: Sequence[int]) -> Floats:
        if phase.part == OVER:
            return super().read(phase, scores, seats)
        found = np.empty((len(seats), *np.broadcast(*scores, 0).shape))
        for place, seat in enumerate(seats):
            found[place] = self._worth(phase, scores, seat)
        return found

    def _worth(self, phase: Phase, scores: Scores, seat: int) -> Any:
        has_end = phase.part != MAIN or phase.played
        to_play = (phase.seat, *phase.waiting) if has_end else range(self.game.players)
        if seat in phase.played:
            (share,) = self.rules.payoffs(phase, scores, [seat], self.game.ties)
            return math.prod((self._beats(phase, scores, seat, r) for r in to_play), start=share)
        if seat not in to_play:
            return 0.0
        if phase.played:  # This is only its chance of passing the leader.
            return reduce(np.minimum, (self._beats(phase, scores, seat, r) for r in phase.played))
        power, odds = self._power(phase, seat), 1.0
        for rival in (each for each in to_play if each != seat):
            chance = np.maximum(self._beats(phase, scores, seat, rival), _NO_CHANCE)
            odds = odds + chance**-power - 1
        return odds ** (-1 / power)

    def _power(self, phase: Phase, seat: int) -> float:
        """In rounds it falls with the player's own turns to come, beside a rival's on average."""
        if self.rules.goal:
            return 1.0
        left = self.rules.rounds - phase.round - (np.arange(self.game.players) < phase.seat)
        return float(left[seat] / np.delete(left, seat).mean()) ** 2

    def _beats(self, phase: Phase, scores: Scores, seat: int, rival: int) -> Any:
        """The chance that a player wins the duel with one rival, by themselves."""
        between, pair = self.rules.as_duel(phase, seat, rival)
        waits, duel = 1 - between.seat, self._by_pair[pair]
        if not self.rules.goal and between == duel.rules.first.phase:
            chance = 1 - _first_value(duel)  # No turn leads there, so it has no table.
        else:
            chance = duel.read(between, [scores[each] for each in pair], [waits])[0]
        return chance if pair[waits] == seat else 1 - chance

    def edge(self, phase: Phase, scores: Scores) -> Any:
        ends = [each.space.window for duel in self.duels for each in duel.tables.values()]
        return reduce(np.maximum, from_seat(scores, phase.seat)[:-1]) + max(ends)

    def chances(self, at: Position, value: float) -> list[float]:
        """Return every seat's chance, if the mover's is `value`. The others share the rest."""
        weights = self.read(*at, range(self.game.players))
        if played := list(at.phase.played):
            to_play = [at.seat, *at.phase.waiting]
            left = 1 - weights[played].sum()
            weights[to_play] *= left / max(weights[to_play].sum(), _NO_CHANCE)
        weights[at.seat] = 0
        weights *= (1 - value) / max(weights.sum(), _NO_CHANCE)
        weights[at.seat] = value
        return list(weights.tolist())
