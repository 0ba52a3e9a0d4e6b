"""Reads and writes plays in the usual notation: 24/18 13/11*, bar/22, 6/off, 13/9(2)."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from dicesearch.errors import InputError, quoted
from dicesearch.games.backgammon.position import Position
from dicesearch.games.backgammon.rules import Steps
from dicesearch.kernels.backgammon.board import BAR, CHECKERS, OFF

_PLACE = r"(?:bar|off|b|o|\d{1,2})\*?"
_PATH = re.compile(rf"({_PLACE}(?:[/-]{_PLACE})+)(?:\(([1-4])\)(\*?))?", re.ASCII)
_MOST_LEGS = 4
_MOST_CHARACTERS = 200


class Leg(NamedTuple):
    """A checker's way from one written place to the next, by one die or several."""

    source: int
    landing: int
    starred: bool = False

    def __str__(self) -> str:
        return f"{_name(self.source)}/{_name(self.landing)}"


def write(position: Position, steps: Steps) -> str:
    """Return the notation for some steps from a position.

    The steps of one checker are joined, except where that would hide a hit or a die.
    """
    hits = {s.landing for s in steps if s.landing != OFF and position.theirs[BAR - s.landing]}
    wins = position.mine[OFF] + sum(step.landing == OFF for step in steps) == CHECKERS
    paths: list[list[int]] = []
    for step in sorted(steps, reverse=True):
        path = next((path for path in paths if path[-1] == step.source), None)
        if path is None:
            paths.append([step.source, step.landing])
        elif step.source in hits or (step.die >= path[-2] and not wins):
            path.append(step.landing)
        else:
            path[-1] = step.landing
    words = []
    for (source, *stops), count in sorted(Counter(map(tuple, paths)).items(), reverse=True):
        places = [_name(source), *(_name(stop) + "*" * (stop in hits) for stop in stops)]
        words.append("/".join(places) + (f"({count})" if count > 1 else ""))
        hits -= set(stops)
    return " ".join(words)


def read(text: str) -> list[Leg]:
    """Return the legs of a written play. Whether they are legal is for `Turn` to say."""
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"{quoted(text)} is too long to be a move.")
    tidy = re.sub(r"\s*([/-])\s*|\s+(?=[(*])", lambda found: found[1] or "", text.lower())
    legs: list[Leg] = []
    for word in tidy.replace(",", " ").split() or [""]:
        if not (found := _PATH.fullmatch(word)):
            raise InputError(
                f"Cannot read {quoted(word)}. Write moves like 24/18 13/11*, bar/22, 6/off "
                "or 13/9(2)."
            )
        places = re.split("[/-]", found[1] + (found[3] or ""))
        path = [Leg(_place(a), _place(b), b.endswith("*")) for a, b in pairwise(places)]
        legs += path * int(found[2] or 1)
    for leg in legs:
        if leg.landing >= leg.source:
            raise InputError(f"{leg} does not go forward: you move from 24 down to 1, then off.")
    if len(legs) > _MOST_LEGS:
        raise InputError(f"A turn has at most {_MOST_LEGS} steps, not {len(legs)}.")
    return legs


def _name(place: int) -> str:
    return {BAR: "bar", OFF: "off"}.get(place, str(place))


def _place(word: str) -> int:
    word = word.rstrip("*")
    place = int(word) if word.isdigit() else BAR if word.startswith("b") else OFF
    if place > BAR:
        raise InputError(f"There is no point {place}: they run from 1 to 24.")
    return place
