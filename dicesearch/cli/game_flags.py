"""The flags that name a dice game."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from dicesearch.cli.options import COUNT, Decorator, together
from dicesearch.cli.output import notice
from dicesearch.errors import quoted


def _last(context: click.Context, flag: click.Parameter, values: tuple[Any, ...]) -> Any:
    """The last value given to a flag, with a notice if it overrules another."""
    if len(set(values)) > 1 and not context.resilient_parsing:
        if flag.secondary_opts:
            both = [*flag.opts, *flag.secondary_opts]
            notice(f"Both {' and '.join(both)} were given; using the last, {both[not values[-1]]}.")
        else:
            notice(
                f"{flag.opts[0]} was given more than once; using the last, {quoted(values[-1])}."
            )
    return values[-1] if values else None


def _parameter(flag: str) -> str:
    """A name that no command uses for a parameter of its own, as hillclimb does `start`."""
    return "rule_" + flag.partition("/")[0].removeprefix("--").replace("-", "_")


def _one(flag: str, **details: Any) -> Decorator:
    """A flag of which one value counts."""
    return click.option(flag, _parameter(flag), multiple=True, callback=_last, **details)


def _all(flag: str, text: str, metavar: str = "RULE") -> Decorator:
    """A flag that may be repeated, each time with a rule that applies."""
    return click.option(
        flag,
        _parameter(flag),
        metavar=metavar,
        multiple=True,
        callback=lambda _, __, rules: rules or None,
        help=text,
    )


def _words(flag: str, words: str, text: str) -> Decorator:
    """A flag that takes one of some words."""
    return _one(flag, type=click.Choice(words.split(), case_sensitive=False), help=text)


_flags = together(
    _one(
        "--game",
        metavar="NAME",
        help="One that the games command lists, or a TOML or Python file.",
    ),
    _one("--dice", metavar="DICE", help="As in 2d6, d6+d8, 2d6+1, d% or 2d{1,1,2,3}."),
    _all(
        "--bust",
        "repeat (the opening sum), sum:2,12, face:1 or over:21. Give several, and all apply.",
    ),
    _all("--wipe", "As --bust, but it loses the banked score too."),
    _words("--bust-loses", "turn all", "The turn's total, or the banked score too."),
    _one("--rounds", type=int, metavar="M", help="The highest total after M rounds wins."),
    _one("--goal", type=COUNT, metavar="G", help="A race to G."),
    _words("--finish", "at-once last-turn even-turns", "What follows when someone banks the goal."),
    _one(
        "--entry", type=COUNT, metavar="N", help="The least that a player with no score may bank."
    ),
    _one("--least", type=COUNT, metavar="N", help="The least that anyone may bank."),
    _one("--start", metavar="A,B", help="The scores at the start of a race, in seat order."),
    _one("--penalty", metavar="N:POINTS", help="In a race, the Nth bust in a row costs so much."),
    _one("--floor", type=int, metavar="SCORE", help="The lowest score, 0 or below."),
    _one("--take-over/--no-take-over", help="The next player may go on with the dice and total."),
    _words("--overshoot", "allowed bust", "With bust, the goal must be reached exactly."),
    _one("--bust-pays", type=COUNT, metavar="N", help="A bust scores N."),
    _words("--wins", "high low", "Which score wins a game of rounds."),
    _all("--seat-dice", "That seat's own dice, as in 2=d8. May be repeated.", "SEAT=DICE"),
    _all("--set", "One of a Python game's parameters. May be repeated.", "NAME=VALUE"),
    _words("--hot-dice", "free must-roll", "With a scoring table: once all dice have scored."),
    _words("--keep", "any all", "With a scoring table: which scoring dice to set aside."),
    _one("--extend/--no-extend", help="With a scoring table: later dice add to three of a kind."),
    _one("--wild", metavar="FACE", help="With a scoring table: this face stands for any."),
    _one("--nothing", type=COUNT, metavar="N", help="With a scoring table: all dice, no score."),
    _one("--players", type=int, metavar="N", help="How many play."),
    _one("--visible/--hidden", help="Whether players see each other's scores."),
    _words(
        "--ties",
        "split lose first replay",
        "Joint leaders share or all lose; in a race, the first there may win, or they play on.",
    ),
    _words("--payoff", "win margin", "Play to win, or for the expected difference."),
)


def game_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give the command one `game`, made from all these flags."""

    @wraps(command)
    def with_game(rule_game: str | None, **options: Any) -> Any:
        from dicesearch.game import Game
        from dicesearch.rules.values import FLAG_RULES

        rules = {rule: options.pop(_parameter(rule)) for rule in FLAG_RULES}
        # With no flag at all, a command takes the game from a run file that it is given.
        named = rule_game is not None or any(value is not None for value in rules.values())
        return command(game=Game.named(rule_game, **rules) if named else None, **options)

    return _flags(with_game)
