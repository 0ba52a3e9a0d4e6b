"""Each rule's value, checked by itself and put into its one spelling."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted, require_choice
from dicesearch.rules.bust import Bust
from dicesearch.rules.dice import Dice
from dicesearch.rules.lasting import Scope
from dicesearch.rules.scoring_tables import scoring_table

Rules = Mapping[str, Any]
"""The fields of a `Game`, by name."""
TABLE_RULES = "hot_dice", "keep", "extend", "wild", "nothing"
"""The rules that need a scoring table."""
HOUSE_RULES = *TABLE_RULES, "take_over", "overshoot", "bust_pays", "wins", "seat_dice", "set"
FLAG_RULES = (
    *("dice", "bust", "bust_loses", "rounds", "goal", "players", "visible", "ties", "payoff"),
    *("wipe", "finish", "entry", "least", "start", "penalty", "floor", *HOUSE_RULES),
)
"""The rules that have a flag, in the order in which flags are listed."""
CHOICES = {
    "bust_loses": ("turn", "all"),
    "ties": ("split", "lose", "first", "replay"),
    "payoff": ("win", "margin"),
    "finish": ("at-once", "last-turn", "even-turns"),
    "hot_dice": ("free", "must-roll"),
    "keep": ("any", "all"),
    "overshoot": ("allowed", "bust"),
    "wins": ("high", "low"),
}
RACE_TIES = ("first", "replay")
_COUNTS = {"rounds": limits.ROUNDS, "players": limits.PLAYERS}
_LOWEST_POINTS = {"goal": 1, "entry": 0, "least": 0, "nothing": 0, "bust_pays": 0}
SWITCHES = "extend", "take_over"
_OPTIONAL = "goal", "visible", "wipe", "start", "penalty", "scoring", "wild", "seat_dice", "set"
_MOST_POINTS = limits.GOAL * limits.GAIN


def is_summed(rules: Rules) -> bool:
    """Say whether flags alone state the turn, with no scoring table and no Python."""
    return rules["scoring"] is None and rules["digest"] is None


def flag_of(rule: str) -> str:
    """A rule's name on the command line."""
    return "--" + rule.replace("_", "-")


def tidy_value(rule: str, rules: Mapping[str, Any]) -> Any:
    """The value of one of these rules. Limits that count in scoring steps are left to the game."""
    value = rules[rule]
    if value is None and rule in _OPTIONAL:
        return None
    if rule in CHOICES:
        require_choice(flag_of(rule), value, CHOICES[rule])
        return value
    if rule in _COUNTS:
        return limits.require_whole(flag_of(rule), value, 1, _COUNTS[rule])
    if rule in _LOWEST_POINTS:
        return _points(flag_of(rule), value, _LOWEST_POINTS[rule])
    match rule:
        case "dice":
            return _dice(value, rules)
        case "seat_dice":
            own = {seat: _dice(dice, rules) for seat, dice in seat_dice_of(value).items()}
            return _joined({seat + 1: dice for seat, dice in own.items()})
        case "set":
            return _joined(settings_of(value))
        case "wild":
            is_none = str(value).lower() == "none"
            face = int(value) if re.fullmatch("[0-9]{1,9}", str(value)) else value
            return None if is_none else limits.require_whole("--wild", face, 0, limits.GAIN)
        case "bust":
            return str(Bust.parse(value))
        case "wipe":
            return "+".join(Bust.parse(value, what="wipe").rules) or None
        case "start":
            return _scores(value)
        case "penalty":
            return "{}:{}".format(*penalty_of(value)) if str(value).lower() != "none" else None
        case "floor":
            return limits.require_whole("--floor", value, -_MOST_POINTS, 0)
        case "scoring":
            return scoring_table(value, Dice.as_written(rules.get("dice", "2d6")))
    if not isinstance(value, bool):
        raise InputError(f"{rule} must be true or false, not {quoted(value)}.")
    return value


def _dice(notation: Any, rules: Rules) -> str:
    return str(Dice.parse(notation) if rules.get("scoring") is None else Dice.as_written(notation))


def _pairs(flag: str, given: Any, example: str) -> dict[str, str]:
    """Read a mapping, texts such as red=3, or one text with semicolons between them."""
    if isinstance(given, Mapping):
        given = [f"{name}={value}" for name, value in given.items()]
    texts = given if isinstance(given, list | tuple) else [] if given is None else [given]
    pairs: dict[str, str] = {}
    for text in (part for each in texts for part in str(each).split(";") if part != "none"):
        name, _, value = map(str.strip, text.partition("="))
        if not (name and value):
            raise InputError(f"Cannot read {flag} {quoted(text)}. Write it as in {example}.")
        if pairs.setdefault(name, value) != value:
            raise InputError(f"{flag} gives {quoted(name)} twice.")
    return pairs


def _joined(pairs: Mapping[Any, Any]) -> str | None:
    return ";".join(f"{name}={value}" for name, value in sorted(pairs.items())) or None


def seat_dice_of(given: Any) -> dict[int, str]:
    """The dice of the seats that have their own. These count from 0."""
    found = {}
    for seat, dice in _pairs("--seat-dice", given, "2=d8").items():
        number = int(seat) if re.fullmatch("[0-9]{1,9}", seat) else seat
        found[limits.require_whole("The seat of --seat-dice", number, 1, limits.PLAYERS) - 1] = dice
    return found


def settings_of(given: Any, flag: str = "--set") -> dict[str, float]:
    """The parameters that are set, by name."""
    found: dict[str, float] = {}
    for name, text in _pairs(flag, given, "red=3").items():
        if not re.fullmatch(r"-?\d{1,18}|-?\d{0,18}\.\d{1,18}|-?[\d.]{1,20}e-\d\d", text, re.ASCII):
            raise InputError(
                f"{flag} gives {quoted(name)} the value {quoted(text)}, which is not a number."
            )
        found[name] = float(text) if "." in text or "e" in text else int(text)
    return found


def scope_of(rules: Rules) -> Scope:
    """What a Python game's functions between turns must be asked about, under these rules."""
    if rules.get("goal") is None:
        raise InputError(
            "begin(), remember() and settle() are for a race to a --goal. In rounds they have no "
            "solver; and with hidden scores, a shared memory would give the scores away."
        )
    told = {"floor": 0, "players": 2, "bust_pays": 0, "least": 0, "entry": 0, **rules}
    goal, floor, players, pays, *leasts = (
        tidy_value(rule, told)
        for rule in ("goal", "floor", "players", "bust_pays", "least", "entry")
    )
    told = {"bust": "none", "overshoot": "allowed", **told}
    max_totals = [Bust.parse(tidy_value("bust", told)).over]
    if tidy_value("overshoot", told) == "bust":
        max_totals.append(goal - floor)
    max_total = min(filter(None, max_totals), default=0)
    return Scope(goal, floor, players, pays, any(leasts), max_total)


def penalty_of(text: Any) -> tuple[int, int]:
    """The busts in a row that cost a penalty, and its points. With no penalty, both are 0."""
    if text is None:
        return 0, 0
    if not (
        found := re.fullmatch(
            r"\s*(\d{1,30})\s*:\s*(\d{1,3}(?:,\d{3}){1,9}|\d{1,30})\s*", str(text)
        )
    ):
        raise InputError(
            f"Cannot read --penalty {quoted(text)}. Write the busts in a row and the points that "
            "they cost, as in 3:500."
        )
    busts = limits.require_whole("The busts of --penalty", int(found[1]), 1, limits.PENALTY_BUSTS)
    return busts, _points("The points of --penalty", int(found[2].replace(",", "")), 1)


def _points(what: str, value: Any, lowest: int) -> int:
    if isinstance(value, int) and value < lowest:
        raise InputError(f"{what} must be {lowest} or more, not {quoted(value)}.")
    return limits.require_whole(what, value, lowest, _MOST_POINTS)


def _scores(value: Any) -> tuple[int, ...] | None:
    """Starting scores, from a list or from text such as 0,4. All zeros are no head start."""
    if isinstance(value, str):
        if re.search(r"[1-9]\d{0,2}[,. ]0\d\d(?!\d)", value):
            raise InputError(
                f"--start {quoted(value)} seems to have a thousands separator. Write each score "
                "in digits only, as in 0,1000."
            )
        words = re.split(r"\s*[,;]\s*|\s+", value.strip().strip("[]()").strip())
        value = [int(word) if re.fullmatch("-?[0-9]{1,30}", word) else word for word in words]
    listed = value if isinstance(value, list | tuple | np.ndarray) else [value]
    scores = tuple(_points("Each score of --start", score, 0) for score in listed)
    return scores if any(scores) else None


def changed(rules: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The rules with these changes.

    A goal replaces rounds, and makes scores visible unless the changes say otherwise. Rounds
    replace a goal, and with it the rules that only a race has. Parameters and seats' dice add up.
    """
    if "goal" in changes and "rounds" in changes:
        raise InputError("A game ends after --rounds or at a --goal; give only one.")
    kept = dict(rules)
    if "goal" in changes:
        kept.update(rounds=1, visible=True)
    if "rounds" in changes:
        kept.update(goal=None, finish="at-once", start=None, penalty=None, floor=0)
        kept.update(take_over=False, overshoot="allowed")
        if kept.get("ties") in RACE_TIES:
            kept["ties"] = "split"
    if str(changes.get("penalty")).lower() == "none" and "penalty" in changes:
        kept["floor"] = 0
    merged = {
        rule: _joined(
            _pairs(flag_of(rule), kept[rule], "") | _pairs(flag_of(rule), changes[rule], like)
        )
        for rule, like in (("set", "red=3"), ("seat_dice", "2=d8"))
        if kept.get(rule) and changes.get(rule) not in (None, "none", ("none",))
    }
    return {**kept, **changes, **merged}


def merge_scoring(rules: Rules, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return `changes`, with a `scoring` mapping merged into the complete table in `rules`."""
    if not (rules.get("scoring") and isinstance(changes.get("scoring"), Mapping)):
        return changes
    dice = Dice.as_written({"dice": "2d6", **rules, **changes}["dice"])
    return {**changes, "scoring": scoring_table(changes["scoring"], dice, rules["scoring"])}


def in_turn(first: Mapping[str, Any], then: Mapping[str, Any]) -> dict[str, Any]:
    """The changes that are made by making some, and then others."""
    replaced = {"goal", "rounds"} if {"goal", "rounds"} & then.keys() else set()
    both = changed(first, then)
    return {rule: both[rule] for rule in first.keys() - replaced | then.keys()}
