"""The sampler: it plays turns with real dice, by the rules as written, for any kind of policy.

Each step draws a roll with its probability in the unreduced turn, and asks the policy only for its
decisions. No outcome distribution is read, so a simulation checks the forward kernels.

A policy is a `GreedyPolicy`, `ExplicitChoices` or a card's plan. The other two arguments are None,
and numba then compiles none of their branches.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints, signed
from dicesearch.kernels.bundles import Bundle
from dicesearch.kernels.chance import draw
from dicesearch.kernels.jit import expanded, kernel
from dicesearch.kernels.simd import store
from dicesearch.kernels.turn.backward import find_best_throw
from dicesearch.kernels.turn.card_model import (
    MAX_TOTAL,
    START_STATE,
    START_TOTAL,
    CardModel,
    choose_card_move,
    choose_card_throw,
    get_threshold,
)
from dicesearch.kernels.turn.choices import (
    FIRST_ROLL_POSITION,
    THROW_POSITION,
    ExplicitChoices,
    get_choice,
)
from dicesearch.kernels.turn.model import (
    BANK_COLUMN,
    OUTCOME_KIND_COUNT,
    TIE_TOLERANCE,
    ReducedTurnModel,
    TurnTable,
    Width,
)
from dicesearch.kernels.turn.written import BANK, BUST, WIPE, Rules

NO_STOP_TOTAL = 2**62
UNKNOWN_THROW = -1.0
_LANE = (0,)


@dataclass(frozen=True, eq=False)
class SamplerModel(Bundle):
    """The turn as written, and the numbering of its states in the policies' tables."""

    rules: Rules
    cumulative_probability: Floats  # [roll] of it or an earlier roll of its throw
    column: Ints  # [source state] its turn state
    source_state: Ints  # [turn_state]


class GreedyPolicy(NamedTuple):
    """The decisions that maximize one lane of a solved table.

    `best_throws[total, turn_state, lane]` is a flat cache, which starts as UNKNOWN_THROW. It may be
    empty if no turn state has a choice of throws.
    """

    model: ReducedTurnModel
    table: TurnTable
    best_throws: Floats
    horizon: int
    lane: int


@dataclass(frozen=True, eq=False)
class SolvedTurn(Bundle):
    """A `GreedyPolicy` with one lane, as Python passes it: numba is slow to type nested tuples."""

    model: ReducedTurnModel
    values: Floats
    variants: Ints
    best_throws: Floats
    horizon: int


class SampledGames(NamedTuple):
    """The arrays of some simulated games, each indexed by game.

    `results` receives the total that a turn banks, or BUST or WIPE. `end_states` receives the
    source state in which it ends.
    """

    rng_states: Ints
    results: Ints
    end_states: Ints


class TurnLimits(NamedTuple):
    """The player must roll below `min_bank`, and busts above `max_total`. From `stop_total` on the
    player stops wherever that is allowed."""

    min_bank: int
    max_total: int
    stop_total: int


@expanded
def _get_value(policy: GreedyPolicy, total: int, column: int, width: Width) -> float:
    cell = min(total, policy.horizon) * policy.model.column_count + column
    return policy.table.values[np.uint64(cell * len(width) + policy.lane)]


@expanded
def _choose_greedy_throw(policy: GreedyPolicy, total: int, state: int, width: Width) -> int:
    total = min(total, policy.horizon)
    index = (total * policy.model.state_count + state) * len(width)
    if policy.best_throws[index] == UNKNOWN_THROW:
        best_throws = find_best_throw(policy.model, policy.table, total, state, width)[1]
        store(policy.best_throws, index, best_throws)
    return int(policy.best_throws[index + policy.lane])


@expanded
def _get_move_column(sampler: SamplerModel, policy: GreedyPolicy, state: int, move: int) -> int:
    successor = signed(sampler.rules.follows[move])
    if successor >= 0:
        return signed(sampler.column[successor])
    return signed(policy.model.outcome_column[state]) + OUTCOME_KIND_COUNT + successor


@expanded
def _choose_greedy_move(
    sampler: SamplerModel, policy: GreedyPolicy, total: int, state: int, roll: int, width: Width
) -> int:
    """Return a roll's best move. Ties go to the highest gain, and then to the first column."""
    gain = sampler.rules.gain
    moves = range(signed(sampler.rules.first_move[roll]), sampler.rules.first_move[roll + 1])
    threshold = -np.inf
    for move in moves:
        column = _get_move_column(sampler, policy, state, move)
        threshold = max(threshold, _get_value(policy, total + gain[move], column, width))
    threshold -= TIE_TOLERANCE * abs(threshold)
    best_move = best_rank = -1
    for move in moves:
        column = _get_move_column(sampler, policy, state, move)
        rank = (gain[move] + 1) * policy.model.column_count - column
        if rank > best_rank and _get_value(policy, total + gain[move], column, width) >= threshold:
            best_move = move
            best_rank = rank
    return best_move


@expanded
def _find_roll(sampler: SamplerModel, throw: int, uniform: float) -> int:
    """Return the first roll of `throw` whose cumulative probability is above `uniform`."""
    low = signed(sampler.rules.first_roll[np.uint64(throw)])
    high = signed(sampler.rules.first_roll[np.uint64(throw + 1)]) - 1
    while low < high:
        middle = (low + high) >> 1
        if sampler.cumulative_probability[np.uint64(middle)] <= uniform:
            low = middle + 1
        else:
            high = middle
    return low


@expanded
def sample_turn(
    sampler: SamplerModel,
    games: SampledGames,
    game: int,
    start: tuple[int, int],
    limits: TurnLimits,
    stopping_rule: Floats,
    greedy: GreedyPolicy | None,
    choices: ExplicitChoices | None,
    card: tuple[CardModel, Ints] | None,
    width: Width,
) -> None:
    """Play one turn of `game`, beginning with a throw from the total and the turn state `start`.

    `stopping_rule[total, turn_state]` is the probability of rolling again, and 0 past its last row.
    A `greedy` policy stops optimally if the rule has no columns. A `card` does not read the rule.
    """
    rules = sampler.rules
    rng_state = games.rng_states[game]
    total, state = start
    source = signed(sampler.source_state[state])
    while True:
        throw = signed(rules.first_throw[source])
        throw_count = signed(rules.first_throw[source + 1]) - throw
        if throw_count > 1:
            if greedy is not None:
                throw += _choose_greedy_throw(greedy, total, state, width)
            if choices is not None:
                throw += get_choice(choices, total, state, signed(THROW_POSITION), throw_count)
            if card is not None:
                throw += choose_card_throw(card[0], card[1], total, state)
        rng_state, uniform = draw(rng_state)
        roll = _find_roll(sampler, throw, uniform)
        move = signed(rules.first_move[roll])
        move_count = signed(rules.first_move[roll + 1]) - move
        if move_count == 0:
            successor = signed(BUST)
            break
        if move_count > 1:
            if greedy is not None:
                move = _choose_greedy_move(sampler, greedy, total, state, roll, width)
            if choices is not None:
                position = FIRST_ROLL_POSITION + roll - signed(rules.first_roll[throw])
                move += get_choice(choices, total, state, position, move_count)
            if card is not None:
                move = choose_card_move(card[0], card[1], rules, sampler.column, total, roll)
        total += rules.gain[move]
        successor = signed(rules.follows[move])
        if successor < 0:
            break
        source = successor
        state = signed(sampler.column[source])
        if total > limits.max_total:
            successor = signed(BUST)
            break
        if not rules.may_stop[source] or total < limits.min_bank:
            continue
        roll_probability = 0.0
        if total < len(stopping_rule):
            roll_probability = stopping_rule[total, state]
        if greedy is not None:  # noqa: SIM102  (numba prunes only a bare test for None)
            if not stopping_rule.shape[1]:
                bank_column = signed(greedy.model.outcome_column[state]) + BANK_COLUMN
                stop_value = _get_value(greedy, total, bank_column, width)
                if _get_value(greedy, total, state, width) > stop_value:
                    roll_probability = 1.0
        if card is not None:  # noqa: SIM102
            if total < get_threshold(card[0], card[1], state):
                roll_probability = 1.0
        rng_state, uniform = draw(rng_state)
        if uniform >= roll_probability or total >= limits.stop_total:
            successor = signed(BANK)
            break

    if successor == WIPE:
        games.results[game] = WIPE
    elif successor == BUST or total > limits.max_total:
        games.results[game] = BUST
    else:
        games.results[game] = total if total >= limits.min_bank else 0
    games.end_states[game] = source
    games.rng_states[game] = rng_state


@kernel
def sample_policy_turns(
    sampler: SamplerModel,
    games: SampledGames,
    indices: Ints,
    starts: Ints,
    limits: TurnLimits,
    scores: Ints,
    stopping_rule: Floats,
    solved: SolvedTurn | None,
    choices: ExplicitChoices | None,
) -> None:
    """Play one turn by the same policy, `solved` or `choices`, in each of the games `indices`.

    `starts` has a total and a turn state for each of them, or one row for all. In each game the
    `stop_total` of `limits` is lowered by `scores[game]`.
    """
    for index in range(len(indices)):
        game = signed(indices[index])
        row = index if len(starts) > 1 else 0
        start = starts[row, 0], starts[row, 1]
        own = TurnLimits(limits.min_bank, limits.max_total, limits.stop_total - scores[game])
        if solved is not None:
            table = TurnTable(solved.values, solved.variants)
            greedy = GreedyPolicy(
                solved.model, table, solved.best_throws, solved.horizon, signed(0)
            )
            sample_turn(sampler, games, game, start, own, stopping_rule, greedy, None, None, _LANE)
        if choices is not None:
            sample_turn(sampler, games, game, start, own, stopping_rule, None, choices, None, _LANE)


@kernel
def sample_card_turns(
    sampler: SamplerModel,
    games: SampledGames,
    indices: Ints,
    card: CardModel,
    plans: Ints,
    min_banks: Ints,
) -> None:
    """Play one turn in each of the games `indices`, by its row of `plans` and of `min_banks`."""
    no_rule = np.empty((0, 0))
    for index in range(len(indices)):
        game = signed(indices[index])
        plan = plans[index]
        start = plan[START_TOTAL], plan[START_STATE]
        limits = TurnLimits(min_banks[index], plan[MAX_TOTAL], signed(NO_STOP_TOTAL))
        sample_turn(sampler, games, game, start, limits, no_rule, None, None, (card, plan), _LANE)
