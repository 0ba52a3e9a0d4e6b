"""Lets a function that takes a `game` take the game flags too, as keywords."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Protocol, cast, overload

from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.rules.scoring_tables import ScoringTable
from dicesearch.rules.values import FLAG_RULES


class TakesGameFlags[**P, R](Protocol):
    """What type checkers see: the function as it was written, or a call that names a rule.

    Python's types cannot add keywords to a signature, so each rule has an overload of its own.
    """

    __name__: str

    @overload
    def __call__(self, *args: P.args, **options: P.kwargs) -> R: ...
    @overload
    def __call__(self, *args: Any, dice: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, bust: str | Sequence[str], **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, wipe: str | Sequence[str], **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, bust_loses: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, rounds: int, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, goal: int, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, finish: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, entry: int, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, least: int, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, start: str | Sequence[int], **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, penalty: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, players: int, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, visible: bool, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, hidden: bool, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, ties: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, payoff: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, take_over: bool, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, overshoot: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, bust_pays: int, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, wins: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, seat_dice: str | Mapping[int, str], **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, set: str | Mapping[str, float], **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, hot_dice: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, keep: str, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, extend: bool, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, wild: int, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, nothing: int, **options: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, floor: int, **options: Any) -> R: ...
    @overload
    def __call__(
        self, *args: Any, scoring: Mapping[Any, int | str] | ScoringTable, **options: Any
    ) -> R: ...


def game_keywords[**P, R](function: Callable[P, R]) -> TakesGameFlags[P, R]:
    """Make `function(game="pig", goal=50)` mean `function(game=Game.named("pig", goal=50))`.

    A parameter of the function's own keeps its meaning, even if a rule has the same name. With no
    rule given, `game` is passed on untouched, so that it may still be taken from a run. A function
    that has a parameter `players` is told of that rule as well.
    """
    signature = inspect.signature(function)
    flags = [
        rule for rule in (*FLAG_RULES, "hidden", "scoring") if rule not in signature.parameters
    ]

    @wraps(function)
    def with_rules(*args: Any, **options: Any) -> R:
        given = {flag: options.pop(flag) for flag in flags if flag in options}
        given.setdefault("players", options.get("players"))
        rules = {rule: value for rule, value in given.items() if value is not None}
        if not rules:
            return function(*args, **options)
        if "hidden" in rules:
            visible = not rules.pop("hidden")
            if rules.setdefault("visible", visible) != visible:
                raise InputError("Scores are visible or hidden; give only one of the two.")
        call = signature.bind(*args, **options)
        call.arguments["game"] = Game.named(call.arguments.get("game"), **rules)
        return function(*call.args, **call.kwargs)

    added = [inspect.Parameter(f, inspect.Parameter.KEYWORD_ONLY, default=None) for f in flags]
    listed = sorted([*signature.parameters.values(), *added], key=lambda each: each.kind)
    vars(with_rules)["__signature__"] = signature.replace(parameters=listed)  # for `help`
    return cast(TakesGameFlags[P, R], with_rules)
