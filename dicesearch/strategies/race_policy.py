"""What a playbook for a race of two decides at every position, found in batches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.positions.spaces import Lines
from dicesearch.positions.values import Values

MOST_DECISIONS = 2**30
"""Each takes a byte."""


class Decisions(NamedTuple):
    """One seat's play in every turn before the goal is reached. Scores and totals are in steps.

    The situations are those of the game's general turn, so Pig has just one.
    """

    roll: NDArray[np.bool_]  # [own, other, total, situation]; at the last total it always stops
    value: Floats  # [own, other] as the turn begins
    throw: Ints  # [own, other] which of the opening's throws it makes

    @property
    def first_stops(self) -> Ints:
        """The lowest total on which it stops, as [own, other, situation]."""
        return self.roll.argmin(axis=2)


def is_race_of_two(game: Game) -> bool:
    """Say whether a position of this game is just a pair of scores, and perhaps a seat,
    and a turn is played for the worth of each score alone."""
    return (
        game.goal is not None
        and game.players == 2
        and not game.penalty
        and game.between.is_plain_race
    )


def seats_apart(game: Game) -> bool:
    """Say whether the same scores are played differently in the two seats of a race."""
    return not game.between.seats_alike


def require_room(game: Game, totals: int) -> None:
    """Refuse a race whose policy, for so many totals, is too large to hold."""
    count = game.goal_steps**2 * totals * len(game.general_turn.situations)
    if count > MOST_DECISIONS:
        raise InputError(
            f"The policy of {game} has {count:,} decisions; the limit is {MOST_DECISIONS:,}. "
            f"Lower --goal, or ask about one position: {game.command('advise', '--total', '0')}."
        )


def decisions_for(game: Game, values: Values, seat: int) -> Decisions:
    """Return how a seat plays by these values."""
    from dicesearch.turn.line_policies import build_line_batch  # it loads numba

    turn, goal = game.general_turn, game.goal_steps
    lines = values.guide(
        Lines.of(game.between.phase(seat), [np.arange(goal)[:, None]] * 2, 0, goal)
    )
    longest = max(len(line.worth) for line in lines)
    totals = max(longest, turn.least + 1, game.between.entry + 1)
    require_room(game, totals)
    # The batch is in the order [other, own], so that neighbouring lanes have similar horizons.
    batch = build_line_batch(turn, lines, *np.indices((goal, goal)).reshape(2, -1))
    turn_values, first_throws, rolls_on = batch.list_decisions(totals)
    roll = rolls_on.reshape(goal, goal, totals, -1).swapaxes(0, 1)
    if turn.model.stoppable_count:  # Nobody stops on nothing where no move leads there.
        roll[:, :, 0] |= ~turn.reachable(1)[0]
    used = np.flatnonzero(roll.max(axis=(0, 1)).max(axis=1)).max(initial=-1) + 2
    return Decisions(
        roll[:, :, :used], turn_values.reshape(goal, goal).T, first_throws.reshape(goal, goal).T
    )
