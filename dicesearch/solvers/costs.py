"""Estimates of the time and the memory that a stage takes, from its size alone.

The constants are measured on one core. They decide what is refused, announced or left out.
"""

from typing import NamedTuple

from dicesearch.game import Game
from dicesearch.positions.carried import kinds_of
from dicesearch.positions.hopeless import widest_lead
from dicesearch.rules.between_turns import MAIN, TIE_BREAK
from dicesearch.solvers.indexing import Stage

_SECONDS_PER_VALUE = 4e-7
_UNPRUNED_MOVE_SHARE = 0.5
_SECONDS_PER_OUTCOME = 2e-9
_SECONDS_PER_STAGE = 2e-3
_BYTES_PER_STATE = 62
_BYTES_PER_AFTERSTATE = 38
_BYTES_PER_STEP = 40
_BYTES_PER_GUESS_COLUMN = 8 * 50
_PASSES_WITH_FALLS = 12
_PASSES_IN_TIE_BREAKS = 8


class StageCost(NamedTuple):
    """`working_bytes` are needed beside the tables, while the stage is being solved."""

    state_count: float
    seconds_per_state: float
    pass_count: int
    working_bytes: float

    @property
    def seconds(self) -> float:
        """The time for the whole stage."""
        return _SECONDS_PER_STAGE + self.state_count * self.seconds_per_state * self.pass_count


def estimate_stage_cost(
    game: Game, stage: Stage, column_count: int, sweep_count: float
) -> StageCost:
    """`sweep_count` is the number of backward and forward sweeps that a cyclic state takes."""
    rules = game.between
    part = stage[0].phase.part
    spaces = [layout.space for layout in stage if not layout.is_persistent]
    state_count = float(sum(space.size for space in spaces)) * rules.memories
    if part != MAIN:
        row_length = widest_lead(game) * 1.5
        total_count = swept_count = widest_lead(game) // 2
    elif game.goal:
        span = game.goal_steps - rules.floor
        row_length = span + widest_lead(game)
        total_count = span // 2 + widest_lead(game) // 4
        swept_count = total_count if game.take_over else min(total_count, 2 * game.turn.scale)
    else:
        row_length = 1.5 * max(spaces[0].shape)
        total_count = max(spaces[0].shape) // 4
        swept_count = min(total_count, 4 * game.turn.scale)
    if not game.turn.may_stop(0, 2**30):
        swept_count = 1
    end_state_count = kinds_of(game) if game.take_over else 1
    sweep_seconds = game.general_turn.sweep_seconds(swept_count) / rules.memories**0.5
    if game.turn.has_choices and not game.take_over:
        sweep_seconds *= _UNPRUNED_MOVE_SHARE
    if part == MAIN and rules.penalty:  # A bust changes the phase, so few states are cyclic.
        sweep_count /= 3
    seconds = _SECONDS_PER_VALUE * column_count + sweep_count * sweep_seconds * end_state_count**0.5
    seconds += _SECONDS_PER_OUTCOME * total_count * end_state_count * max(sweep_count, 1) / 2

    has_falls = part == MAIN and game.goal and rules.can_fall
    pass_count = 1
    if part == TIE_BREAK:
        pass_count = _PASSES_IN_TIE_BREAKS
    elif has_falls:
        pass_count = _PASSES_WITH_FALLS
        if rules.bust_loses_all:  # A game then restarts ever more often as the goal grows.
            pass_count = round(pass_count * max(1, span / (4 * game.turn.scale)) ** 2)
    row_count = (
        sum(space.line_count for space in spaces) * rules.memories * (2 if rules.penalty else 1)
    )
    working_bytes = _BYTES_PER_STATE * state_count + _BYTES_PER_AFTERSTATE * row_count * row_length
    working_bytes += 8.0 * sum(layout.space.size for layout in stage if layout.is_persistent)
    if rules.lasting and (rules.lasting.moves_rival or rules.lasting.reads("their_score")):
        working_bytes += _BYTES_PER_STEP * len(spaces) * rules.memories * row_length**3
    if has_falls:
        guess_count = state_count / 3 if rules.penalty or rules.settles else row_count
        working_bytes += _BYTES_PER_GUESS_COLUMN * column_count * guess_count
    return StageCost(state_count, seconds, pass_count, working_bytes)
