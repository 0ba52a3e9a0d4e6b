"""Asks an entry that plays every turn alike about each (situation, total) that it can reach."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import pairwise
from time import monotonic
from typing import Any, NamedTuple

from dicesearch.reading.entry_host.faults import REMEMBERS, Fault

Play = Callable[[int, int], float]
"""An entry's chance of rolling again, by the situation's number and the total in steps."""
Steps = list[list[Any]]
"""[gain, the situation that follows, chance] for each move that keeps the turn going."""
Tables = dict[int, dict[int, float]]
"""The chance of rolling again, by situation and then by total."""

RECHECK_SECONDS = 0.5
_UNLIKELY_QUESTIONS = 50_000
_PASSES, _SAMPLE, _CALLS_IN_PLAY = 4, 1_000, 550
_FEWEST_QUESTIONS = 50


class Map(NamedTuple):
    """What the questions follow of a turn. Totals are in steps."""

    openings: list[Steps]
    """These are the first moves, in a list for each part of the turn that meets no other."""
    steps: list[Steps]
    banks: list[bool]
    """For each situation, this says whether a move from it can end the turn with a score."""
    ranks: list[int]
    """Moves without gain lead to situations of higher rank, unless they go round."""
    stoppable: int
    """The entry is asked in the situations below this number, and must throw in the others."""
    least: int
    """Below this total the rules may make it roll on, whatever it says."""
    over: int
    """This is the highest total that does not bust."""
    limit: int
    """It must have stopped by this total."""
    negligible: float
    """An entry that sometimes stops is followed until this share of its turns is left."""


def tabulate(play: Play, turn: Map) -> Tables:
    """Return the entry's answers wherever it can arrive, once it has repeated a sample of them."""
    tables: Tables = defaultdict(dict)
    for opening in turn.openings:
        if endless := _follow(play, turn, opening, tables):
            _check_any_order(play, tables, turn)
            play(*endless)  # so that this is the place of the fault
            raise Fault("never stops rolling. Return False from some total on")
    _check_any_order(play, tables, turn)
    return tables


def _follow(play: Play, turn: Map, opening: Steps, tables: Tables) -> list[int] | None:
    """Fill in one part of the turn, lowest total first. Return a place if it never stops."""
    arriving: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for gain, situation, chance in opening:
        arriving[gain][situation] += chance / sum(step[2] for step in opening)
    patience, last = _UNLIKELY_QUESTIONS, None
    while arriving and (total := min(arriving)) <= turn.over:
        here, rolls, stops = arriving[total], dict[int, float](), False
        heapify(waiting := [(turn.ranks[situation], situation) for situation in here])
        while waiting:
            situation = heappop(waiting)[1]
            mass = here.pop(situation)
            if situation not in rolls:
                rolls[situation] = 1.0
                if situation < turn.stoppable:
                    last = [situation, total]
                    answer = tables[situation][total] = play(situation, total)
                    if answer and total >= turn.limit:
                        return last
                    rolls[situation] = 1.0 if total < turn.least else answer
                stops = stops or rolls[situation] < 1 or turn.banks[situation]
            elif mass <= turn.negligible / 1e6:  # it has gone round without gain for long enough
                continue
            going = mass * rolls[situation]
            for gain, follows, chance in turn.steps[situation] if rolls[situation] else ():
                if not gain and follows not in here:
                    heappush(waiting, (turn.ranks[follows], follows))
                arriving[total + gain][follows] += going * chance
        del arriving[total]
        if sum(sum(masses.values()) for masses in arriving.values()) < turn.negligible:
            if stops or not arriving:
                break
            if (patience := patience - len(rolls)) < 0:
                return last
    return None


def _check_any_order(play: Play, tables: Tables, turn: Map) -> None:
    """Refuse an entry that remembers earlier calls, or that throws a coin of its own."""
    known = [(situation, total) for situation, rolls in tables.items() for total in rolls]
    questions = _questions(known, tables, turn, random.Random(0))
    check(play, tables, questions, monotonic() + RECHECK_SECONDS, REMEMBERS)


def _questions(
    known: list[tuple[int, int]], tables: Tables, turn: Map, dice: random.Random
) -> Iterator[tuple[int, int]]:
    """Yield known positions, both shuffled and in the order in which real turns meet them."""
    for opening in turn.openings * _PASSES:
        yield from dice.sample(known, min(len(known), _SAMPLE) // len(turn.openings))
        steps, total = opening, 0
        for _ in range(max(_FEWEST_QUESTIONS, _CALLS_IN_PLAY // len(turn.openings))):
            gain, situation, _ = dice.choice(steps)
            total += gain
            if (roll := tables.get(situation, {}).get(total)) is not None:
                yield situation, total
            steps = turn.steps[situation]
            if not (steps and (roll or total < turn.least or situation >= turn.stoppable)):
                steps, total = opening, 0


def turning_points(tables: Tables) -> list[tuple[int, int]]:
    """Return the positions around each change of answer, where another limit would show."""
    changes = [
        (situation, total)
        for situation, rolls in tables.items()
        for pair in [p for p in pairwise(rolls) if rolls[p[0]] != rolls[p[1]]][:9]
        for total in pair
    ]
    return changes + [(situation, min(rolls)) for situation, rolls in tables.items()]


def check(
    play: Play,
    tables: Tables,
    questions: Iterable[tuple[int, int]],
    deadline: float,
    fault: str,
) -> None:
    """Raise the fault unless the entry repeats its answers, for as long as there is time."""
    for asked, (situation, total) in enumerate(questions):
        if asked >= _FEWEST_QUESTIONS and monotonic() > deadline:
            return
        if play(situation, total) != tables[situation][total]:
            raise Fault(fault)


def listed(tables: Tables) -> list[Any]:
    """Return [situation, its totals, their answers] for each situation, which JSON can hold."""
    return [[situation, [*rolls], [*rolls.values()]] for situation, rolls in tables.items()]
