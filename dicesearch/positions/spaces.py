"""Where the positions of a phase lie in an array. Run files name these layouts.

A space only says which positions are worth the same, and so share a cell. It knows no rule. A cell
holds a value for each *role*, and role 0 is always that of the player who has just moved.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.between_turns import MAIN, Phase, Scores, from_seat, with_score

LOST = -1
"""The role of a player who can no longer win."""


class Lines(NamedTuple):
    """Some lines of positions. Along a line, only the mover's score differs.

    `scores[seat]` are the others' scores, as numbers or as arrays [line, 1]. The mover's run from
    `lowest[line]` for `lengths[line]` steps.
    """

    phase: Phase
    scores: Scores
    lowest: Ints
    lengths: Ints

    @classmethod
    def of(cls, phase: Phase, scores: Scores, lowest: Any, length: Any = 1) -> Lines:
        """Return lines whose `lowest` and `length` may be one number for all."""
        shape = np.broadcast(*scores, np.ones((1, 1))).shape[:1]
        return cls(phase, scores, np.zeros(shape, int) + lowest, np.zeros(shape, int) + length)

    @property
    def own(self) -> Ints:
        """Every score that the mover has in some line."""
        return np.arange(self.lowest.min(), (self.lowest + self.lengths).max())

    def seated(self, seat: int) -> Lines:
        """Return the same lines with everybody moved round the table, to put the mover in a
        seat."""
        phase, players = self.phase, len(self.scores)
        played, waiting = (
            tuple((each + seat - phase.seat) % players for each in seats)
            for seats in (phase.played, phase.waiting)
        )
        scores = from_seat(self.scores, (phase.seat - seat) % players)
        return self._replace(
            phase=phase._replace(seat=seat, played=played, waiting=waiting), scores=scores
        )

    def with_own(self, own: Any) -> Scores:
        """Return all the scores, with these as the mover's."""
        return with_score(self.scores, self.phase.seat, own)


@dataclass(frozen=True)
class Space(ABC):
    """An array with these `axes`. Positions beyond them are taken to be at their edge."""

    axes: tuple[range, ...]
    layout: ClassVar[str]

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array, without its roles."""
        return tuple(map(len, self.axes))

    @property
    def size(self) -> int:
        """How many cells it has."""
        return math.prod(self.shape)

    @property
    def window(self) -> int:
        """The `spread` at which positions are on its edge."""
        return self.axes[-1][-1]

    @abstractmethod
    def coordinates(self, phase: Phase, scores: Scores) -> Scores:
        """Return where some positions lie along each axis."""

    @abstractmethod
    def spread(self, coordinates: Scores) -> Any:
        """Return how wide a window they need."""

    @abstractmethod
    def top(self, phase: Phase, scores: Scores) -> Any:
        """Return the score from which on the player who has just moved is at the edge."""

    @property
    @abstractmethod
    def line_count(self) -> int:
        """How many lines cover it."""

    @abstractmethod
    def lines(self, phase: Phase, numbers: Ints, players: int, goal: int) -> list[Lines]:
        """Return the lines with these numbers, as positions that stand for their cells."""

    @property
    def spreads(self) -> Ints:
        """The spread of every cell."""
        return np.broadcast_to(self.spread(np.ix_(*map(np.array, self.axes))), self.shape)

    def highest_by_spread(self, cells: Floats) -> Floats:
        """Return the highest of some cells' values up to each spread that is short of the edge."""
        spreads = self.spreads
        highest = np.zeros(1 + spreads.max())
        np.maximum.at(highest, spreads.ravel(), cells.ravel())
        return np.maximum.accumulate(highest[: self.window])

    def narrowed(self, window: int) -> Self:
        """Return the same space, as far as it lies within a window."""
        within = (range(max(axis.start, -window), min(axis.stop, window + 1)) for axis in self.axes)
        return type(self)(tuple(within))

    def part(self, narrower: Space) -> tuple[slice, ...]:
        """Return where a narrower space lies in the array."""
        pairs = zip(narrower.axes, self.axes, strict=True)
        return tuple(slice(own.start - axis.start, own.stop - axis.start) for own, axis in pairs)

    def roles(self, phase: Phase, scores: Scores, seats: Any) -> list[Any]:
        """Return the role of each of these seats."""
        return [(seat - phase.seat + 1) % len(scores) for seat in seats]

    def cells(self, phase: Phase, scores: Scores) -> Any:
        """Return the number of each position's cell in the flattened array."""
        cells: Any = 0
        for place, axis in zip(self.coordinates(phase, scores), self.axes, strict=True):
            if len(axis) > 1:
                within = np.minimum(np.maximum(place, axis.start), axis.stop - 1)
                cells = within + (cells * len(axis) - axis.start)
        return cells

    def holds(self, phase: Phase, scores: Scores) -> bool:
        """Say whether a position lies within all the axes but the last, which ends at an edge."""
        *places, last = self.coordinates(phase, scores)
        inside = (place in axis for place, axis in zip(map(int, places), self.axes, strict=False))
        return all(inside) and bool(last >= self.axes[-1].start or self.layout == "gaps")


def _each(axes: tuple[range, ...], numbers: Ints) -> list[Ints]:
    """Return, as columns, the coordinates of the cells with these numbers."""
    places = np.unravel_index(numbers, tuple(map(len, axes))) if axes else ()
    return [axis.start + place[:, None] for place, axis in zip(places, axes, strict=True)]


class ByScores(Space):
    """An axis for each player's score, in the order of play from the mover on."""

    layout = "scores"

    def coordinates(self, phase: Phase, scores: Scores) -> Scores:
        return from_seat(scores, phase.seat)

    def spread(self, coordinates: Scores) -> Any:
        return reduce(np.maximum, coordinates)

    def top(self, phase: Phase, scores: Scores) -> Any:
        return self.window

    @property
    def line_count(self) -> int:
        return self.size // self.shape[0]

    def lines(self, phase: Phase, numbers: Ints, players: int, goal: int) -> list[Lines]:
        own, others = self.axes[0], _each(self.axes[1:], numbers)
        scores = from_seat([0, *others], -phase.seat)
        if phase.opens_tie_break:  # Its players are level.
            return [Lines.of(phase, scores, others[0][:, 0])]
        return [Lines.of(phase, scores, own.start, len(own))]


class ByGaps(Space):
    """The same, but counted from the mover's score. No gap in it is wider than the window."""

    layout = "gaps"

    @classmethod
    def within(cls, window: int, players: int) -> ByGaps:
        """Return the space with this window."""
        return cls((range(1), *[range(-window, window + 1)] * (players - 1)))

    def coordinates(self, phase: Phase, scores: Scores) -> Scores:
        *others, last = from_seat(scores, phase.seat)
        lowest = reduce(np.maximum, others) - self.window
        last = np.minimum(np.maximum(last, lowest), self.top(phase, scores))
        return [0, *(score - others[0] for score in (*others[1:], last))]

    def spread(self, coordinates: Scores) -> Any:
        return reduce(np.maximum, coordinates) - reduce(np.minimum, coordinates)

    def top(self, phase: Phase, scores: Scores) -> Any:
        return reduce(np.minimum, from_seat(scores, phase.seat)[:-1]) + self.window

    @property
    def line_count(self) -> int:
        return math.prod(self.shape[2:])

    def lines(self, phase: Phase, numbers: Ints, players: int, goal: int) -> list[Lines]:
        gaps = np.array([0 * numbers[:, None], *_each(self.axes[2:], numbers)])
        others = 2 * self.window + gaps[:, np.ptp(gaps, axis=0)[:, 0] <= self.window]
        lowest, highest = others.max(axis=0) - self.window, others.min(axis=0) + self.window
        scores = from_seat([0, *others], -phase.seat)
        lines = Lines(phase, scores, lowest[:, 0], (highest - lowest + 1)[:, 0])
        return [lines] if len(lines.lengths) else []


class ByLeaders(Space):
    """For the last turns of a game, when those who have had theirs matter only as leaders.

    The axes are how many hold the best score, the score of each who is still to play, and that
    best score. The roles are the leaders, the latest first; and at the end, those still to play.
    """

    layout = "leaders"
    _better: ClassVar[np.ufunc] = np.maximum

    def _behind(self, like: Phase, best: Ints) -> Ints:
        """Return a score that does not lead."""
        return best - 1 if like.part != MAIN else np.minimum(best - 1, 0)

    def _origin(self, to_play: Scores) -> Any:
        return 0

    @staticmethod
    def _sides(phase: Phase) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return who has played and who is to play. A tie is told by its joint leaders."""
        to_play = (phase.seat, *phase.waiting)
        return (to_play, ()) if phase.opens_tie_break else (phase.played, to_play)

    def _best(self, phase: Phase, scores: Scores) -> tuple[Any, list[Any]]:
        """Return the best score of those who have played, and whether each of them has it."""
        played = [scores[seat] for seat in self._sides(phase)[0]]
        best = reduce(self._better, played) if played else 0
        return best, [True] if len(played) == 1 else [score == best for score in played]

    def coordinates(self, phase: Phase, scores: Scores) -> Scores:
        (best, leads), to_play = self._best(phase, scores), self._sides(phase)[1]
        origin = self._origin([scores[seat] for seat in to_play] or [best])
        return [sum(leads), *(scores[seat] - origin for seat in to_play), best - origin]

    def roles(self, phase: Phase, scores: Scores, seats: Any) -> list[Any]:
        played, to_play = self._sides(phase)
        roles: dict[int, Any] = dict(zip(to_play, range(-len(to_play), 0), strict=True))
        roles = {seat: role + len(scores) for seat, role in roles.items()}
        later: Any = 0
        for seat, leads in zip(played[::-1], self._best(phase, scores)[1][::-1], strict=True):
            roles[seat], later = (later - LOST) * leads + LOST, later + leads
        return [roles.get(seat, LOST) for seat in seats]

    def spread(self, coordinates: Scores) -> Any:
        return coordinates[-1]

    def top(self, phase: Phase, scores: Scores) -> Any:
        return self._origin([scores[seat] for seat in self._sides(phase)[1]] or [0]) + self.window

    @property
    def line_count(self) -> int:
        return self.size // self.shape[1]

    def lines(self, phase: Phase, numbers: Ints, players: int, goal: int) -> list[Lines]:
        leaders, *waiting, best = _each((self.axes[0], *self.axes[2:]), numbers)
        return self._lines(phase, players, leaders[:, 0], best, waiting, self.axes[1])

    def _lines(
        self, like: Phase, players: int, leaders: Ints, best: Ints, waiting: Scores, own: range
    ) -> list[Lines]:
        """The first seats lead, and the last are to play."""
        found, seat = [], players - 1 - len(waiting)
        later = tuple(range(seat + 1, players))
        phase = like._replace(seat=seat, played=tuple(range(seat)), waiting=later)
        for count in np.unique(leaders).tolist():
            these = leaders == count
            behind = self._behind(like, best[these])
            scores = [*[best[these]] * count, *[behind] * (seat - count), 0]
            scores += [each[these] for each in waiting]
            found.append(Lines.of(phase, scores, np.full(these.sum(), own.start), len(own)))
        return found


class ByLeads(ByLeaders):
    """The same for a race, where only gaps matter: scores count from that of the last to play."""

    layout = "leads"

    def _origin(self, to_play: Scores) -> Any:
        return to_play[-1]

    @property
    def _is_one_turn(self) -> bool:
        """If at most one is still to play, their score is the only one that differs in a line."""
        return len(self.axes) <= 3

    @property
    def line_count(self) -> int:
        return self.shape[0] if self._is_one_turn else super().line_count

    def lines(self, phase: Phase, numbers: Ints, players: int, goal: int) -> list[Lines]:
        base = goal + max(self.shape[1:])  # Any score would do that keeps all above 0.
        if phase.opens_tie_break:
            ties = [tuple(range(self.axes[0][number])) for number in numbers]
            phases = [phase._replace(seat=0, waiting=tied[1:]) for tied in ties]
            return [Lines.of(each, [base] * players, base) for each in phases]
        if self._is_one_turn:
            own = range(base, base + self.shape[-1])
            best = np.full((len(numbers), 1), own[-1])
            return self._lines(phase, players, self.axes[0].start + numbers, best, [], own)
        leaders, *scores = _each((self.axes[0], *self.axes[2:]), numbers)
        *waiting, best = (base + each for each in scores)
        own = range(base + self.axes[1].start, base + self.axes[1].stop)
        return self._lines(phase, players, leaders[:, 0], best, waiting, own)


class ByLowest(ByLeaders):
    """The same as `ByLeaders`, for a game of rounds in which the lowest score leads."""

    layout = "lowest"
    _better = np.minimum

    def _behind(self, like: Phase, best: Ints) -> Ints:
        return best + 1


class Listed(Space):
    """One axis of places, which `carried` maps to positions."""

    layout = "listed"

    def _refuse(self, *arguments: Any) -> Any:
        raise NotImplementedError

    coordinates = spread = top = lines = _refuse  # type: ignore[assignment]
    line_count = 0


LAYOUTS: dict[str, type[Space]] = {
    each.layout: each for each in (ByScores, ByGaps, ByLeaders, ByLeads, ByLowest, Listed)
}
