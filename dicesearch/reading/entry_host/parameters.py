"""Fills the parameters of an entry's functions by their names."""

import inspect
import re
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from dicesearch.reading.entry_host.faults import Fault

NAMES = {
    "total": ("total", "turn_total"),
    "my_score": ("my_score", "score"),
    "their_score": ("their_score", "opponent_score"),
    "scores": ("scores",),
    "seat": ("seat",),
    "round": ("round",),
    "goal": ("goal",),
    "busts": ("busts",),
    "memory": ("memory",),
    "situation": ("situation", "point", "dice_left", "dice"),
}
"""Each fact that an entry can be told, with the names that ask for it."""
_FACTS = {name.replace("_", ""): fact for fact, names in NAMES.items() for name in names}
_NAMES = (
    "The names are turn_total, my_score, their_score, dice_left, point, situation, scores, seat, "
    "round, goal, busts, memory"
)
_GATHERING = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
_LIKELY = {
    "turn_total": r"(turn|round|current|running|temp|hand).*(score|points|total|sum)|^pot$",
    "their_score": r"opp|their|other|enemy|rival",
    "my_score": r"score|bank|mine|^my|^own|(player|game).*(points|total)",
    "dice_left": r"dice",
}
"""What people mean by names that are not filled in."""


class Bound(NamedTuple):
    """`call` takes the values of these `facts`, in order. The entry knows them by `names`."""

    call: Callable[..., Any]
    facts: list[str]
    names: list[str]
    by_place: bool = False
    """Whether its first name meant nothing, and so is given the situation."""
    unfilled: tuple[str, ...] = ()
    """These say which parameters keep their defaults, though they look as if they should not."""
    numbers: tuple[tuple[str, int], ...] = ()
    """Those parameters that keep their defaults, where these are whole numbers."""


def get_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature without evaluating annotations, whose names may be undefined."""
    return inspect.signature(function, annotation_format=Format.STRING)


def bind_play(
    play: Callable[..., Any], withheld: Mapping[str, str], has_scores: bool, stops: bool
) -> Bound:
    """Return how to call `play`. `withheld` says why this game does not have some facts.

    Where a player never `stops` by choice, only names are filled, and it need have none.
    """
    try:
        parameters = list(get_signature(play).parameters.values())
    except TypeError, ValueError:
        return Bound(play, ["situation", "total"], ["point", "total"])
    placed = [each for each in parameters if each.kind < each.VAR_POSITIONAL]
    if stops and _goes_by_place(parameters, placed):
        names = [each.name for each in placed[:2]] + ["point", "total"][len(placed) :]
        if not _seem_otherwise(names, has_scores):
            facts = ["situation", "total"]
            bound = Bound(play, facts, names)
            if len(placed) >= 2:
                bound = _bind(play, parameters, withheld, dict(zip(names, facts, strict=True)))
            return bound._replace(by_place=_fact(names[0]) is None)
    if not (bound := _bind(play, parameters, withheld, {})).facts and stops:
        raise Fault(
            "takes no arguments. Write, say, play(my_score, their_score, turn_total)", line_of(play)
        )
    return bound


def _goes_by_place(parameters: list[inspect.Parameter], placed: list[inspect.Parameter]) -> bool:
    """Say whether it takes two arguments whose names leave them the situation and the total."""
    first, second = (*(_fact(each.name) for each in placed[:2]), None, None)[:2]
    takes_two = len(placed) >= 2 or any(each.kind == each.VAR_POSITIONAL for each in parameters)
    # The contest of 1987 called the turn's total its score.
    as_in_1987 = [each.name.lower() for each in placed[:2]] == ["point", "score"]
    as_total = second in (None, "total") or as_in_1987
    # In `play(points, limit=25)`, the limit is a setting.
    setting = len(placed) >= 2 and not (first or second or _is_required(placed[1]))
    setting = setting and bool(placed[1].default)
    unnamed = (first, second) != ("situation", "total") and first in (None, "situation")
    others = [each for each in parameters if each not in placed[:2]]
    alone = not any(_is_required(each) or _fact(each.name) == "total" for each in others)
    return takes_two and unnamed and as_total and alone and not setting


def _seem_otherwise(names: list[str], has_scores: bool) -> bool:
    """Say whether either name seems to ask for something else than its place would give it."""
    scores = ("my_score", "their_score") * has_scores
    meant = [None if _fact(name) else _likely(name) for name in names]
    return meant[0] in ("turn_total", *scores) or meant[1] in ("dice_left", *scores)


def bind_choose(choose: Callable[..., Any], withheld: Mapping[str, str]) -> Bound:
    """Return how to call `choose`, whose first parameter takes the options."""
    parameters = list(get_signature(choose).parameters.values())
    if not parameters:
        raise Fault("has a choose() that takes no options. Write choose(options)", line_of(choose))
    first = "options" if any(each.name == "options" for each in parameters) else parameters[0].name
    return _bind(choose, parameters, withheld, {first: "options", "roll": "roll"})


def bind_take_over(take_over: Callable[..., Any], withheld: Mapping[str, str]) -> Bound:
    """Return how to call `take_over`, whose situation and total are those on offer."""
    return _bind(take_over, list(get_signature(take_over).parameters.values()), withheld, {})


def _bind(
    function: Callable[..., Any],
    parameters: list[inspect.Parameter],
    withheld: Mapping[str, str],
    extra: Mapping[str, str],
) -> Bound:
    facts, names = list[str](), list[str]()
    for each in parameters:
        fact = None if each.kind in _GATHERING else extra.get(each.name) or _fact(each.name)
        if not _is_required(each) and (fact is None or fact in withheld):
            continue
        if fact is None:
            raise Fault(_unknown(each.name), line_of(function))
        if withheld.get(fact):
            raise Fault(f"asks for {each.name}, but {withheld[fact]}", line_of(function))
        if fact in facts:
            both = f"the parameters {names[facts.index(fact)]} and {each.name}"
            raise Fault(f"has {both}, which mean the same. {_NAMES}", line_of(function))
        facts.append(fact)
        names.append(each.name)
    leading = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]

    def by_name(*values: Any) -> Any:
        return function(**dict(zip(names, values, strict=True)))

    call = function if names == leading[: len(names)] else by_name
    left = [each for each in parameters if each.name not in names]
    numbers = tuple((each.name, each.default) for each in left if type(each.default) is int)
    return Bound(call, facts, names, unfilled=_unfilled(left), numbers=numbers)


def _unfilled(parameters: Iterable[inspect.Parameter]) -> tuple[str, ...]:
    return tuple(
        f"{each.name} is not filled in, and is always {each.default!r:.40}. Did you mean {meant}?"
        for each in parameters
        if each.kind not in _GATHERING and (meant := _likely(each.name))
    )


def _likely(name: str) -> str | None:
    return next((meant for meant, like in _LIKELY.items() if re.search(like, name.lower())), None)


def _is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind not in _GATHERING


def _fact(name: str) -> str | None:
    return _FACTS.get(name.lower().replace("_", ""))


def _unknown(name: str) -> str:
    known = [each for names in NAMES.values() for each in names]
    meant = _likely(name) or next(iter(get_close_matches(name.lower(), known, 1, 0.7)), None)
    cure = f"Did you mean {meant}? " if meant else ""
    return f"has a parameter {name}, which is not a name that is filled in. {cure}{_NAMES}"


def line_of(function: Callable[..., Any]) -> int | None:
    """Return the line on which a function is defined, if that is known."""
    return getattr(code_of(function), "co_firstlineno", None)


def code_of(function: Callable[..., Any]) -> Any:
    """Return the code of a function, which may be wrapped or be given some arguments; or None."""
    return getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
