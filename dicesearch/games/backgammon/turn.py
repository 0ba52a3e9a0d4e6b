"""A turn in progress: a typed move is fitted to the dice, or refused with the reason."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Self

from dicesearch.errors import InputError
from dicesearch.games.backgammon import notation
from dicesearch.games.backgammon.notation import Leg
from dicesearch.games.backgammon.position import Position
from dicesearch.games.backgammon.rules import (
    Roll,
    Step,
    Steps,
    after,
    objection,
    play_rows,
    steps_of,
)
from dicesearch.kernels.backgammon.board import BAR, OFF
from dicesearch.phrases import counted


@dataclass(frozen=True)
class Turn:
    """The position that a turn began from, its roll, and the steps taken so far."""

    start: Position
    roll: Roll
    steps: Steps = ()
    sparing: Steps | None = field(default=None, compare=False)
    """The steps so far, had the last text been read as only a part of the play."""

    @cached_property
    def position(self) -> Position:
        """The board after the steps taken so far."""
        return after(self.start, self.steps)

    @property
    def dice(self) -> list[int]:
        """The dice that have not been played yet. A double gives four."""
        dice = list(self.roll * (2 if self.roll[0] == self.roll[1] else 1))
        for step in self.steps:
            dice.remove(step.die)
        return dice

    @property
    def over(self) -> bool:
        """Whether no die is left that can be played."""
        return not any(self._next_turns())

    def ends(self) -> set[Position]:
        """Return the positions in which the turn can legally end from here."""
        return set(self._stops()) & _legal_plays(self.start, self.roll).keys()

    def played(self, text: str) -> Self:
        """The turn after some text, which is taken as all the rest of the play if it can be.

        With 6-1, `5/off` can be the 6 alone, or 5/4 and then 4/off, as GNU Backgammon means it.
        Should more text follow, it was the 6 alone after all.
        """
        if self.sparing is not None:
            return replace(self, steps=self.sparing, sparing=None).played(text)
        part = self.moved(text)
        whole = [route for route in self._routes(notation.read(text), []) if route.over]
        whole = [route for route in whole if route._can_end() and not route._hits_more(part)]
        if part.over or not whole:
            return part
        return replace(min(whole, key=Turn._cost), sparing=part.steps)

    def moved(self, text: str) -> Self:
        """The turn after a whole play or a part of one.

        Where the text leaves the route open, it takes the fewest dice and hits nothing on the way.
        """
        legs = notation.read(text)
        refusals: list[tuple[int, str]] = []
        routes = list(self._routes(legs, refusals))
        if not routes:
            raise InputError(max(refusals, key=lambda refusal: refusal[0])[1])
        for leg in legs:
            if leg.starred and (leg.landing == OFF or not self.start.theirs[BAR - leg.landing]):
                raise InputError(f"{leg} lands on no blot; leave out the *.")
        if not (routes := [route for route in routes if route._can_end()]):
            raise InputError(self._wasted_die())
        least = min(route._cost() for route in routes)
        choices = {route.position: route for route in routes if route._cost() == least}
        if len(choices) > 1:
            done = len(self.steps)
            ways = (notation.write(self.position, way.steps[done:]) for way in choices.values())
            raise InputError(f"That hits either way. Say which: {' or '.join(ways)}.")
        return choices.popitem()[1]

    def _hits_more(self, other: Turn) -> bool:
        return self.position.theirs[BAR] > other.position.theirs[BAR]

    def _then(self, step: Step) -> Self:
        return replace(self, steps=(*self.steps, step))

    def _next_turns(self, rearmost: int = BAR) -> Iterator[Self]:
        for die in set(self.dice):
            for source in range(rearmost, OFF, -1):
                if self.position.mine[source] and not objection(self.position, Step(source, die)):
                    yield self._then(Step(source, die))

    def _stops(self, rearmost: int = BAR) -> Iterator[Position]:
        """Where the dice can run out. Taking rear checkers first loses nothing but repeats."""
        if self.over:
            yield self.position
        for turn in self._next_turns(rearmost):
            yield from turn._stops(turn.steps[-1].source)

    def _can_end(self) -> bool:
        legal = _legal_plays(self.start, self.roll)
        return any(stop in legal for stop in self._stops())

    def _cost(self) -> tuple[int, int]:
        return len(self.steps), self.position.theirs[BAR]

    def _routes(self, legs: list[Leg], refusals: list[tuple[int, str]]) -> Iterator[Self]:
        """Every way to play the legs, in any order. Dead ends note how far they got, and why."""
        if not legs:
            yield self
        for leg in dict.fromkeys(legs):
            if not (dice := self._first_dice(leg)):
                refusals.append((2 * len(self.steps), self._misfit(leg)))
            for die in dice:
                step = Step(leg.source, die)
                if reason := objection(self.position, step):
                    refusals.append((2 * len(self.steps) + 1, reason))
                    continue
                rest = legs.copy()
                rest.remove(leg)
                if step.landing != leg.landing:
                    rest.insert(0, leg._replace(source=step.landing))
                yield from self._then(step)._routes(rest, refusals)

    def _first_dice(self, leg: Leg) -> list[int]:
        """The dice that can begin the leg, given that the others must finish it."""
        distance, dice = leg.source - leg.landing, self.dice
        fits = (
            group
            for count in range(1, len(dice) + 1)
            for group in combinations(dice, count)
            if sum(group) == distance or (leg.landing == OFF and sum(group) > distance)
        )
        return sorted({die for group in fits for die in group}, reverse=True)

    def _misfit(self, leg: Leg) -> str:
        if not self.dice:
            return f"There is no die left for {leg}."
        pips = leg.source - leg.landing
        dice = "-".join(map(str, self.dice))
        return f"{leg} is {counted(pips, 'pip')}, but you have {dice} to play."

    def _wasted_die(self) -> str:
        example = next(iter(_legal_plays(self.start, self.roll).values()))
        play = notation.write(self.start, example)
        if len(example) == 1:
            return f"Only one die can be played, so it must be the larger, as in {play}."
        return f"That leaves a die unplayable. You must play both when you can, as in {play}."


@lru_cache(maxsize=1)
def _legal_plays(position: Position, roll: Roll) -> dict[Position, Steps]:
    return {after(position, steps): steps for steps in map(steps_of, play_rows(position, roll))}
