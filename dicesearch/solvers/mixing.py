"""A mixed equilibrium of a component in which best responses cycle, by the double oracle method.

Each state has some candidate turn policies. A policy is a linear equation for the state's values,
so a probability for each candidate gives the component's values by one linear solve. The method
finds an equilibrium in which each state draws among at most two candidates, adds each mover's best
response to it, and stops when no mover gains more than 1e-15.
"""

from itertools import combinations_with_replacement, product
from math import prod
from typing import NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.game.model import NO_COLUMN, NO_INDEX, Problem
from dicesearch.solvers.transitions import StageModel
from dicesearch.turn.solution import BEST_THROW, TurnSolution

MIXTURE_COLUMNS = 7
"""A state's index, and then the columns of `positions.mixtures` after the cell and the memory."""

_MIN_GAIN = 1e-15
_ROUNDING = 1e-14
_MAX_ORACLE_CALLS = 20
_MAX_SUPPORTS = 5_000
_MAX_MATRIX_ENTRIES = 2e7
_NEWTON_STEPS = 12
_DISCOUNT = 1 - 2**-53
"""It keeps the equations of play that never ends regular, and gives them the value 0."""


class _Candidate(NamedTuple):
    """A turn policy as the equation value[column] = reward[column] + matrix[column] @ unknowns.

    It is the best one if the outcomes within the component have the `assumed_values`.
    """

    reward: Floats
    matrix: Floats
    assumed_values: Floats


class _Member:
    """A state of the component. The unknowns are all members' values, flat as [member, column]."""

    def __init__(
        self, model: StageModel, problem: Problem, states: Ints, index: int, sublevel: int
    ) -> None:
        transitions = problem.transitions
        line = transitions.lines[transitions.state_line[states[index]]]
        self._setup = setup = transitions.setups[transitions.state_setup[states[index]]]
        self.space = model.spaces[setup["graph"]]
        self.column = int(line["mover_column"])
        self._turn_reward = problem.turn_reward
        column_count = problem.values.shape[1]
        self._unknown_count = len(states) * column_count

        steps = transitions.steps[setup["first_step"] :][: self.space.outcome_count]
        score_indices = np.minimum(setup["score_index"] + steps["gain"], line["row_length"] - 1)
        afterstates = line["first_afterstate"] + steps["row"] * line["row_length"] + score_indices
        successors = _apply_offers(problem, transitions.successor[afterstates], steps)
        column_maps = transitions.column_maps[transitions.successor_map[afterstates]]
        values = np.take_along_axis(
            _read_values(problem, successors, sublevel), column_maps, axis=1
        )
        self.internal_outcomes, members = np.nonzero(successors[:, None] == states)
        self._external_values = np.where(column_maps == NO_COLUMN, 0, values)
        self._external_values[self.internal_outcomes] = 0
        self._unknowns = members[:, None] * column_count + column_maps[self.internal_outcomes]

    def find_best_response(self, unknowns: Floats) -> _Candidate:
        terminal_values = self._external_values[:, self.column].copy()
        terminal_values[self.internal_outcomes] = unknowns[self._unknowns[:, self.column]]
        setup = self._setup
        solution = TurnSolution(
            self.space.graph,
            terminal_values,
            min_bank=setup["min_bank"],
            max_total=setup["max_total"],
        )
        (distribution,) = solution.compute_distributions(
            np.array([0, setup["opening"], BEST_THROW])
        )
        probabilities = distribution[self.internal_outcomes]
        matrix = [
            np.bincount(column, probabilities, self._unknown_count) for column in self._unknowns.T
        ]
        reward = self._turn_reward + distribution @ self._external_values
        return _Candidate(reward, np.array(matrix), terminal_values[self.internal_outcomes])

    def evaluate_candidate(self, candidate: _Candidate, unknowns: Floats) -> Floats:
        """Return the mover's value of one turn by a candidate, for `unknowns[..., unknown]`."""
        return candidate.reward[self.column] + unknowns @ candidate.matrix[self.column]


def _apply_offers(problem: Problem, successors: Ints, steps: np.ndarray) -> Ints:
    transitions = problem.transitions
    if not len(transitions.first_offer):
        return successors
    total_counts = transitions.offer_total_count[successors]
    totals = np.minimum(steps["offer_total"], total_counts - 1)
    offsets = totals * transitions.offer_kind_count + steps["offer_kind"]
    has_offer = (steps["offer_kind"] != NO_INDEX) & (total_counts > 0)
    return np.where(has_offer, transitions.first_offer[successors] + offsets, successors)


def _read_values(problem: Problem, indices: Ints, sublevel: int) -> Floats:
    """Return the values [index, column] as `sublevel` sees them, with guesses for later ones."""
    schedule = problem.schedule
    values = problem.values[indices]
    if len(schedule.guess_index):
        guesses = schedule.guess_index[indices]
        anchors = schedule.guess_anchor[guesses]
        anchor_values = np.where(anchors[:, None] == NO_INDEX, 0, problem.values[anchors])
        is_guessed = (guesses != NO_INDEX) & (schedule.guess_sublevel[guesses] > sublevel)
        values[is_guessed] = (problem.guesses[guesses] + anchor_values)[is_guessed]
    return values


class _Equilibrium(NamedTuple):
    """Each member draws the first of its `supports[member, 2]` with its probability."""

    unknowns: Floats
    supports: Ints
    probabilities: Floats


def solve_mixed_component(
    model: StageModel, problem: Problem, states: Ints, sublevel: int
) -> tuple[Floats, float]:
    """Write the values of a component's `states`. Return their mixtures as [row, MIXTURE_COLUMNS],
    and the most that a mover can still gain, which is 0 if an equilibrium was found."""
    members = [_Member(model, problem, states, index, sublevel) for index in range(len(states))]
    column_count = problem.values.shape[1]
    candidates = [[member.find_best_response(problem.values[states].ravel())] for member in members]
    min_gain = np.inf
    for _ in range(_MAX_ORACLE_CALLS):
        equilibrium = _solve_restricted_game(members, candidates)
        unknowns = equilibrium.unknowns
        responses = [member.find_best_response(unknowns) for member in members]
        gains = [
            member.evaluate_candidate(response, unknowns)
            - unknowns[index * column_count + member.column]
            for index, (member, response) in enumerate(zip(members, responses, strict=True))
        ]
        if max(gains) < min_gain:
            min_gain = max(gains)
            best = equilibrium
        has_grown = False
        for known, response, gain in zip(candidates, responses, gains, strict=True):
            is_known = any(np.array_equal(response.reward, other.reward) for other in known)
            if gain > _MIN_GAIN and not is_known:
                known.append(response)
                has_grown = True
        support_count = prod(len(known) * (len(known) + 1) // 2 for known in candidates)
        max_supports = min(_MAX_SUPPORTS, _MAX_MATRIX_ENTRIES / len(unknowns) ** 2)
        if not has_grown or support_count > max_supports:
            break

    problem.values[states] = best.unknowns.reshape(len(states), column_count)
    rows = []
    for state, member, known, support, probability in zip(
        states, members, candidates, best.supports, best.probabilities, strict=True
    ):
        outcomes = [part[member.internal_outcomes] for part in member.space.outcomes]
        for option, weight in enumerate((probability, 1 - probability)):
            if weight > 0:
                columns = state, option, weight, *outcomes, known[support[option]].assumed_values
                rows.append(np.column_stack(np.broadcast_arrays(*columns)))
    return np.vstack(rows), float(min_gain) if min_gain > _ROUNDING else 0.0


def _solve_restricted_game(
    members: list[_Member], candidates: list[list[_Candidate]]
) -> _Equilibrium:
    """Try every support of one or two candidates for each member. Newton's method finds the
    probabilities that make each mover indifferent. The support with the least gain wins."""
    pairs = (combinations_with_replacement(range(len(known)), 2) for known in candidates)
    supports = np.array(list(product(*pairs)))  # [support, member, option]
    is_mixed = supports[..., 0] != supports[..., 1]
    column_count = len(candidates[0][0].reward)
    mover_unknowns = np.array([index * column_count + m.column for index, m in enumerate(members)])

    def stack_equations(option: int) -> Floats:
        """[support, unknown, unknown + 1], with the reward last."""
        equations = (
            np.array([np.column_stack([one.matrix, one.reward]) for one in known])[picks]
            for known, picks in zip(candidates, supports[..., option].T, strict=True)
        )
        return np.concatenate(list(equations), axis=1)

    second = stack_equations(1)
    difference = stack_equations(0) - second
    identity = np.eye(second.shape[1])

    def solve_values(probabilities: Floats) -> tuple[Floats, Floats]:
        """Return the unknowns, and the inverse of the system's matrix."""
        equations = second + probabilities.repeat(column_count, axis=1)[..., None] * difference
        inverse = np.linalg.inv(identity - _DISCOUNT * equations[..., :-1])
        return np.matvec(inverse, equations[..., -1]), inverse

    probabilities = np.where(is_mixed, 0.5, 1.0)
    for _ in range(_NEWTON_STEPS if is_mixed.any() else 0):
        unknowns, inverse = solve_values(probabilities)
        advantages = difference[..., -1] + np.matvec(difference[..., :-1], unknowns)
        # d unknowns / d probability[member] is the inverse's columns for it, times its advantages.
        derivatives = (inverse * advantages[:, None]).reshape(*unknowns.shape, len(members), -1)
        jacobian = difference[:, mover_unknowns, :-1] @ derivatives.sum(axis=-1)
        preferences = advantages[:, mover_unknowns]
        change = np.matvec(np.linalg.pinv(jacobian), preferences)
        change[np.abs(preferences).max(axis=1) <= _MIN_GAIN / 10] = 0
        previous = probabilities
        probabilities = np.where(is_mixed, (probabilities - change).clip(0, 1), 1.0)
        if np.abs(probabilities - previous).max() < 1e-9:
            break

    unknowns, _ = solve_values(probabilities)
    gains = [
        member.evaluate_candidate(candidate, unknowns) - unknowns[:, unknown]
        for member, known, unknown in zip(members, candidates, mover_unknowns, strict=True)
        for candidate in known
    ]
    best = np.lexsort((is_mixed.sum(axis=1), np.maximum(np.max(gains, axis=0), _MIN_GAIN)))[0]
    return _Equilibrium(unknowns[best], supports[best], probabilities[best])
