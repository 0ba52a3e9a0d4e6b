"""The ways to state a decision problem: as a table, by its rules, or in arrays."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from dicesearch import limits
from dicesearch.bellman.model import Model
from dicesearch.errors import InputError, quoted
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.phrases import plural

NAMED_STATES = 1_000_000
NAMED_OUTCOMES = 10_000_000
_SUM_TOLERANCE = 1e-9
_STATES_LISTED = 5


@dataclass(frozen=True)
class Action:
    """Where an action leads, and what it earns (or costs, when minimising).

    `outcomes` maps next states to probabilities, or lists (state, probability) pairs, in which a
    state may come more than once.
    """

    outcomes: Mapping[Any, SupportsFloat] | Iterable[tuple[Any, SupportsFloat]]
    reward: SupportsFloat = 0


Rule = Mapping[Any, Action] | SupportsFloat
"""A state's actions by name, or the value of a terminal state."""


class Problem:
    """States, their actions, and each action's reward and outcomes.

    The value of a state is the expected sum of the rewards from there on, plus the value of the
    terminal state reached. `from_table` and `from_rules` name states and actions. The constructor
    numbers them from 0, in compressed sparse rows, and copies its arguments:

    - state s has the actions `first_action[s]:first_action[s + 1]`; with none it is terminal
    - action a has the outcomes `first_outcome[a]:first_outcome[a + 1]`
    - outcome k leads to the state `successors[k]` with probability `probabilities[k]`
    - `rewards` has a number for each action, and `terminal_values` one for each state
    - `maximise` has a flag for each state; in a two-player game it says whose turn it is

    The last three may each be one value for all.
    """

    def __init__(
        self,
        first_action: ArrayLike,
        first_outcome: ArrayLike,
        successors: ArrayLike,
        probabilities: ArrayLike,
        *,
        maximise: ArrayLike,
        rewards: ArrayLike = 0.0,
        terminal_values: ArrayLike = 0.0,
        _names: Names | None = None,
    ) -> None:
        first_action = _whole("first_action", first_action)
        first_outcome = _whole("first_outcome", first_outcome)
        successors = _whole("successors", successors)
        states, actions, outcomes = len(first_action) - 1, len(first_outcome) - 1, len(successors)
        needed = 100 * states + 50 * actions + 24 * outcomes
        limits.require_memory("This problem", needed, "Merge states or leave out actions.")
        _require_offsets("first_outcome", first_outcome, outcomes, "outcomes")
        _require_offsets("first_action", first_action, actions, "actions")
        if not states:
            raise InputError("A problem needs at least one state.")
        chances = _reals("probabilities", probabilities, outcomes, "outcome")
        earned = _reals("rewards", rewards, actions, "action")
        signs = np.where(_reals("maximise", maximise, states, "state"), 1.0, -1.0)
        ends = _reals("terminal_values", terminal_values, states, "state")

        self._names = names = _names or Names(states)
        first_action = first_action.astype(np.int64)
        self._terminal_values = np.where(np.diff(first_action), 0.0, ends)
        if (bad := np.flatnonzero(~np.isfinite(self._terminal_values))).size:
            raise InputError(f"A terminal value must be finite. Check {names.listed(bad)}.")

        def refuse(bad: Ints, fault: str) -> None:
            if bad.size:
                owners = np.searchsorted(first_action, bad, "right") - 1
                action = names.action(owners[0], bad[0] - first_action[owners[0]])
                raise InputError(
                    f"In {names.listed(owners[:1])}, action {quoted(action)} {fault}."
                    + (f" Check {names.listed(owners)}." if owners[0] != owners[-1] else "")
                )

        def having(flags: np.ndarray) -> Ints:
            return np.searchsorted(first_outcome, np.flatnonzero(flags), "right") - 1

        refuse(np.flatnonzero(~np.isfinite(earned)), "has a reward that is not finite")
        strays = (successors < 0) | (successors >= states)
        refuse(having(strays), f"leads outside the states 0 to {states - 1}")
        refuse(having(~(chances >= 0)), "has a probability that is negative or not a number")
        transitions = csr_array(
            (chances, successors.astype(np.int32), first_outcome.astype(np.int32)),
            (actions, states),
        )
        sums = transitions @ np.ones(states)
        if (bad := np.flatnonzero(abs(sums - 1) > _SUM_TOLERANCE)).size:
            refuse(bad, f"has probabilities that sum to {sums[bad[0]]:.12g}, not 1")
        if (sums != 1).any():
            transitions.data /= np.repeat(sums, np.diff(transitions.indptr))
        transitions.eliminate_zeros()
        # With one decision maker, a state that offers no choice takes their side.
        if len(sides := np.unique(signs[np.diff(first_action) > 1])) < 2:
            signs[:] = sides[0] if sides.size else signs[0]
        self._model = Model(first_action, transitions, earned, signs)

    @property
    def states(self) -> Sequence[Any]:
        """Every state, in the order of a solution's arrays."""
        return self._names.states

    @classmethod
    def from_table(
        cls, table: Mapping[Any, Rule], *, maximise: bool | Callable[[Any], bool]
    ) -> Problem:
        """A problem from `{state: {name: Action}}`, in which a terminal state maps to its value.

        For a two-player game, `maximise(state)` says whether it is the maximiser's turn.
        """

        def rules(state: Hashable) -> Rule:
            if state not in table:
                raise InputError(
                    f"An action leads to {quoted(state)}, which is not in the table. "
                    "Give its actions, or its value if it is terminal."
                )
            return table[state]

        return cls.from_rules(rules, table, maximise=maximise)

    @classmethod
    def from_rules(
        cls,
        rules: Callable[[Any], Rule],
        starts: Iterable[Hashable],
        *,
        maximise: bool | Callable[[Any], bool],
    ) -> Problem:
        """Every state that can be reached from `starts`; `rules(state)` is its row of the table."""
        names = NamesFound()
        for state in starts:
            names.add(state)
        first_action, first_outcome, successors = array("q", [0]), array("q", [0]), array("q")
        chances, rewards, ends = array("d"), array("d"), array("d")
        for state in names.states:  # grows as we go
            rule = rules(state)
            actions = _actions(state, rule)
            ends.append(0.0 if isinstance(rule, Mapping) else float(rule))
            for action in actions.values():
                outcomes = action.outcomes
                pairs = outcomes.items() if isinstance(outcomes, Mapping) else outcomes
                for successor, chance in pairs:
                    successors.append(names.add(successor))
                    chances.append(float(chance))
                rewards.append(float(action.reward))
                first_outcome.append(len(successors))
            first_action.append(len(rewards))
            names.actions.append(tuple(actions))
            if len(successors) > NAMED_OUTCOMES:
                raise InputError(f"The rules give over {NAMED_OUTCOMES:,} outcomes. Use arrays.")
        return cls(
            first_action,
            first_outcome,
            successors,
            chances,
            maximise=[maximise(s) for s in names.states] if callable(maximise) else maximise,
            rewards=rewards,
            terminal_values=ends,
            _names=names,
        )


class Names:
    """Translates between states or actions and their numbers, when the numbers are the names."""

    def __init__(self, count: int) -> None:
        self.states: Sequence[Any] = range(count)

    def number(self, state: Any) -> int:
        """Return a state's place in the arrays."""
        return limits.require_whole("A state", state, 0, len(self.states) - 1)

    def action(self, state: int, index: int) -> Any:
        """Return the name of a state's `index`-th action."""
        return int(index)

    def listed(self, numbers: Ints) -> str:
        """Return the first few of some states as text, for a message."""
        numbers = np.unique(numbers)
        shown = ", ".join(quoted(self.states[number]) for number in numbers[:_STATES_LISTED])
        more = len(numbers) - _STATES_LISTED
        return f"{plural('state', len(numbers))} {shown}" + f" and {more:,} more" * (more > 0)


class NamesFound(Names):
    """The names that the rules gave to states and actions, numbered as they came."""

    def __init__(self) -> None:
        self.states: list[Any] = []
        self.actions: list[tuple[Any, ...]] = []
        self._numbers: dict[Hashable, int] = {}

    def add(self, state: Hashable) -> int:
        """Return a state's number, giving it the next one if it is new."""
        number = self._numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            if number == NAMED_STATES:
                raise InputError(
                    f"The rules reach over {NAMED_STATES:,} states, such as {quoted(state)}. "
                    "Check that they are finite, or use arrays."
                )
            self.states.append(state)
        return number

    def number(self, state: Any) -> int:
        """Return a state's place in the arrays."""
        if state not in self._numbers:
            raise InputError(f"The problem has no state {quoted(state)}.")
        return self._numbers[state]

    def action(self, state: int, index: int) -> Any:
        """Return the name of a state's `index`-th action."""
        return self.actions[state][index]


def _actions(state: Hashable, rule: Rule) -> Mapping[Any, Action]:
    if isinstance(rule, Mapping) and rule and all(isinstance(a, Action) for a in rule.values()):
        return rule
    if isinstance(rule, Real):
        return {}
    raise InputError(
        f"State {quoted(state)} needs {{name: Action(...)}}, or a number if it is terminal, "
        f"not {quoted(rule)}."
    )


def _whole(name: str, numbers: ArrayLike) -> Ints:
    given = np.asarray(numbers)
    if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a one-dimensional array of whole numbers.")
    return given


def _require_offsets(name: str, offsets: Ints, total: int, what: str) -> None:
    ends_right = offsets.size and offsets[0] == 0 and offsets[-1] == total
    if not ends_right or (offsets[1:] < offsets[:-1]).any():
        raise InputError(f"{name} must rise from 0 to the number of {what}, {total:,}.")


def _reals(name: str, numbers: ArrayLike, count: int, what: str) -> Floats:
    try:
        return np.broadcast_to(np.asarray(numbers, np.float64), count).copy()
    except TypeError, ValueError:
        raise InputError(f"{name} must have one value for each {what}: {count:,}.") from None
