"""What an algorithm gives the driver: state -> step -> state."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, ClassVar

from dicesearch.errors import InputError
from dicesearch.runner.deadline import seconds_left
from dicesearch.runner.progress import watched
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers

_BRIEF_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    """`result` is what `--json` prints; `detail` is what reports and other commands need."""

    result: Tree
    detail: Tree = field(default_factory=dict)
    history: Tree | None = None


class Steps(ABC):
    """A computation in steps. Its state is plain data, so it can be saved between any two."""

    def begin(self) -> Tree:
        """The state before any work. It must be quick, since nothing is on disk yet."""
        return {}

    def first_state(self) -> Tree:
        """`begin`, with the count of `iterations` that every state holds."""
        return {**self.begin(), "iterations": 0}

    @abstractmethod
    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        """A new state, at most `limit` iterations on.

        The limit follows the clock, so the state after n iterations must not depend on how they
        were grouped. The old state must stay valid: it is saved if this step is abandoned.
        """

    @abstractmethod
    def status(self, state: Tree) -> str | None:
        """Why the work is over, or None if it is not."""

    def gauges(self, state: Tree) -> dict[str, float]:
        """Figures to show live and to keep as history."""
        return {}

    def length(self, state: Tree) -> int | None:
        """How many iterations the whole work takes, if that is known."""
        return None

    def last_state(self, seconds: float = math.inf) -> Tree | None:
        """Take every step, with no file; None if that takes more than `seconds`."""
        state, workers, deadline = self.first_state(), Workers(), monotonic() + seconds
        limit = 64
        with watched() as tell:
            while not self.status(state):
                if (began := monotonic()) > deadline:
                    return None
                seconds_left()  # this may be part of one step of a run that has a --time
                tell("steps", int(state["iterations"]), self.length(state), {})
                state = self.step(state, limit, workers)
                limit = min(1024, 2 * limit) if monotonic() - began < _BRIEF_SECONDS else 64
        return state


class Search(Steps):
    """The steps of a run. All that they need to go on is in the settings, the seed and the state.

    The constructor checks the settings.
    """

    kind: ClassVar[str]
    unit: ClassVar[str] = "iterations"
    keeps_history: ClassVar[bool] = True
    """Whether steps end at set iterations so that `gauges` can be recorded. Searches whose
    iterations run side by side turn it off, since the first stops are one iteration apart."""
    ends: ClassVar[bool] = True
    """If not, it can always go on, and a spent budget is its usual end."""
    no_result: ClassVar[Tree] = {}
    """The result of a run whose time ran out within its first step."""

    def __init__(self, settings: Tree, seed: int) -> None:
        self.settings, self.seed = settings, seed

    def use_entry(self, entry: Any) -> None:
        """Be given the user's code, which a run cannot hold."""
        raise InputError("--from is only for a climb on an entry's numbers. Leave it out.")

    @abstractmethod
    def outcome(self, state: Tree) -> Outcome:
        """What is known so far. Called at each checkpoint after the first step."""
