"""Solve a problem one strongly connected component at a time, and certify the answer."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.bellman import certificate, methods
from dicesearch.bellman.model import Model
from dicesearch.bellman.problem import Names, Problem
from dicesearch.errors import InputError, SolverError, require_choice
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.bellman.sweeps import settle_lone_states, sweep

_METHODS = {
    "auto": methods.policy_iteration,
    "value": methods.value_iteration,
    "policy": methods.policy_iteration,
    "lp": methods.linear_programming,
}
METHODS = tuple(_METHODS)
_AUTO_SWEEPS = 500


@dataclass(frozen=True, eq=False)
class Solution:
    """The value function and a best policy. `values` and `policy` follow `problem.states`.

    `policy` counts from each state's first action, and is -1 at terminal states. `residual` is the
    most by which a value differs from one step of the best action, or of the policy's. `iterations`
    is the most sweeps or policy evaluations that any component took.
    """

    values: Floats = field(repr=False)
    policy: Ints = field(repr=False)
    residual: float
    converged: bool
    iterations: int
    _names: Names = field(repr=False)

    def value(self, state: Any) -> float:
        """Return a state's value under best play."""
        return float(self.values[self._names.number(state)])

    def action(self, state: Any) -> Any:
        """Return the name of a best action, or None at a terminal state."""
        number = self._names.number(state)
        return None if self.policy[number] < 0 else self._names.action(number, self.policy[number])


def solve(
    problem: Problem,
    method: str = "auto",
    *,
    tol: float = 1e-12,
    max_iterations: int = 100_000,
    decompose: bool = True,
) -> Solution:
    """Solve v(s) = best over a of r(s, a) + sum over t of p(t | s, a) v(t).

    A state on no cycle but its own is solved in closed form, and larger components by `method`:
    `value`, `policy`, `lp`, or `auto`, which sweeps and turns to policies if that is slow. Without
    `decompose` the method takes the whole problem at once, which serves as a cross-check.

    The solution has converged if every component settled within `max_iterations`, the residual is
    at most `tol` times the largest value, and the policy finishes from every state.
    """
    require_choice("The method", method, METHODS)
    limits.require_whole("max_iterations", max_iterations, 1, 10**15)
    if not 0 <= tol < math.inf:
        raise InputError(f"tol must be 0 or a positive number, not {tol}.")
    model, names = problem._model, problem._names
    if method == "lp" and _is_game(model):
        raise InputError("The method lp is for one decision maker. Use auto, value or policy.")
    work = _Work(problem, method, float(tol), int(max_iterations))
    if decompose:
        work.by_components()
    elif model.counts.any():
        work.solve_cycle(np.flatnonzero(model.counts), _free_to_loop(model, names))
    if (overflowed := np.flatnonzero(~np.isfinite(work.values))).size:
        raise SolverError(f"The value overflows in {names.listed(overflowed)}. Scale the rewards.")
    residual = certificate.residual(model, problem._terminal_values, work.values, work.policy)
    close = work.settled and residual <= tol * abs(work.values).max()
    converged = bool(close and certificate.finishes(model, work.policy, work.order))
    policy = np.where(model.counts, work.policy - model.first_action[:-1], -1)
    return Solution(work.values, policy, residual, converged, work.iterations, names)


class _Work:
    """Values and a policy, filled in from the end of the game backwards."""

    def __init__(self, problem: Problem, method: str, tol: float, most: int) -> None:
        self.model, self.names = problem._model, problem._names
        self.method, self.tol, self.most = method, tol, most
        self.values, self.policy = problem._terminal_values.copy(), np.full(self.model.size, -1)
        self.iterations, self.settled = 1, True
        self.order: Ints = np.zeros(0, np.int64)
        self.places = np.full(self.model.size, self.model.size)

    def by_components(self) -> None:
        order, starts = self.model.components()
        self.order = order
        cycles = np.flatnonzero(np.diff(starts) > 1)
        # An acyclic problem always finishes, and is spared the check.
        idles = _has_idle_action(self.model)
        free = _free_to_loop(self.model, self.names) if cycles.size or idles else None
        done = 0
        for start, stop in zip(starts[cycles].tolist(), starts[cycles + 1].tolist(), strict=True):
            self.solve_lone(order[done:start])
            self.solve_cycle(order[start:stop], free)
            done = stop
        self.solve_lone(order[done:])

    def solve_lone(self, states: Ints) -> None:
        idler = settle_lone_states(*self.model.arrays, states, self.values, self.policy)
        if idler >= 0:
            raise self._unbounded(np.array([idler]))

    def solve_cycle(self, states: Ints, free: np.ndarray | None) -> None:
        if self.method in ("auto", "value") and (free is None or not free[states].any()):
            most = self.most if self.method == "value" else min(self.most, _AUTO_SWEEPS)
            arguments = (states, self.values, self.policy, self.tol, most)
            sweeps, settled = sweep(*self.model.arrays, *arguments)
            if settled or self.method == "value":
                self._note(sweeps, settled)
                return
        self.places[states] = np.arange(len(states))
        part, rows = self.model.part(states, self.places, self.values)
        self.places[states] = self.model.size
        try:
            answer = _METHODS[self.method](part, self.tol, self.most)
        except methods.Unbounded as loop:
            raise self._unbounded(states[loop.states]) from None
        self.values[states], self.policy[states] = answer.values[:-1], rows[answer.policy[:-1]]
        self._note(answer.iterations, answer.settled)

    def _note(self, iterations: int, settled: bool) -> None:
        self.iterations, self.settled = max(self.iterations, iterations), self.settled and settled

    def _unbounded(self, states: Ints) -> InputError:
        return InputError(
            f"The value is unbounded in {self.names.listed(states)}: going round for ever gains "
            "more than finishing. Check the signs of the rewards, and `maximise`."
        )


def _is_game(model: Model) -> bool:
    return bool(model.signs.min() < model.signs.max())


def _has_idle_action(model: Model) -> bool:
    """Whether any action might only stay where it is."""
    first_successors = model.transitions.indices[model.transitions.indptr[:-1]]
    return bool((first_successors == model.owners).any())


def _free_to_loop(model: Model, names: Names) -> np.ndarray | None:
    """Flags on the states from which play can go on for ever, once we know that it need not."""
    endless = model.endless()
    if not endless.size:
        return None
    if (trapped := np.flatnonzero((model.finishing_policy() < 0) & (model.counts > 0))).size:
        raise InputError(
            f"Play can never finish from {names.listed(trapped)}. "
            "Add a way to a terminal state, or make the state terminal."
        )
    if _is_game(model):
        raise InputError(
            f"The players can keep the game going for ever from {names.listed(endless)}, and such "
            "play has no value. Leave out the actions that only pass."
        )
    return np.bincount(endless, minlength=model.size) > 0
