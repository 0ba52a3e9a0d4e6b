"""A game's rules as command-line flags, and as a title."""

from collections.abc import Collection
from typing import Any

from dicesearch.phrases import counted
from dicesearch.rules.values import (
    FLAG_RULES,
    RACE_TIES,
    SWITCHES,
    Rules,
    changed,
    flag_of,
    is_summed,
    penalty_of,
    seat_dice_of,
    tidy_value,
)
from dicesearch.shell import quote


def flags(rules: Rules, defaults: Rules, is_classic: bool) -> str:
    """Return the command-line flags that name a game."""
    summed, players = is_summed(rules), rules["players"]
    spelled_out = {
        rule: rules[rule]
        for rule in FLAG_RULES
        if rules[rule] not in (defaults[rule], "none" * (not summed)) and rules[rule] is not False
    }
    plain = as_flags(spelled_out, players)
    if rules["name"] is None or rules["origin"] is None:
        return plain
    short = as_flags({"game": rules["name"], **changes_in(rules, defaults)}, players)
    usual = rules["finish"] == "at-once" and not rules["start"] and rules["ties"] not in RACE_TIES
    if is_classic and usual:  # Such flags say everything, and need no file.
        return plain
    return min(short, plain, key=len) if summed else short


def title(rules: Rules, defaults: Rules, without: Collection[str]) -> str:
    """Return a game's name and its unusual rules, apart from some that go `without` saying."""
    if rules["name"] is not None and rules["origin"] is not None:
        said = {k: value for k, value in changes_in(rules, defaults).items() if k not in without}
        name, changes = rules["origin"]["title"], as_phrases(said)
        name = "the " + name[4:] if name.startswith("The ") else name
        return f"{name} ({changes})" if changes else name
    told = {"goal" if rules["goal"] else "rounds", "players", "visible"}
    told |= {*["dice"] * (not rules["digest"]), *["bust"] * is_summed(rules)}
    told |= {rule for rule in FLAG_RULES if rules[rule] not in (defaults[rule], "none")}
    told -= {*without, *["visible"] * (rules["players"] == 1)}
    shown = {rule: rules[rule] for rule in FLAG_RULES if rule in told}
    return f"{rules['name'] or 'the game'} ({as_phrases(shown)})"


def changes_in(rules: Rules, defaults: Rules) -> dict[str, Any]:
    """Return the rules that differ from those of the file that a game came from."""
    base = dict(defaults)
    if not is_summed(rules):
        base.update(bust="none", dice="none" if rules["digest"] else base["dice"])
    base.update(rules["origin"]["rules"] if rules["origin"] else {})
    base["start"] = tidy_value("start", base)
    return differences(rules, base)


def differences(rules: Rules, base: Rules) -> dict[str, Any]:
    """The fewest changes that make `rules` of `base`. Both have every rule that has a flag."""
    length = "rounds" if rules["goal"] is None else "goal"
    same_length = all(rules[rule] == base[rule] for rule in ("rounds", "goal"))
    changes = {} if same_length else {length: rules[length]}
    made = changed(base, changes)
    if made["visible"] is None:
        made["visible"] = made["goal"] is not None
    ignored = ("finish", "ties") if rules["players"] == 1 else ()
    return {
        rule: rules[rule]
        for rule in FLAG_RULES
        if rule in changes or (rule not in ignored and rules[rule] != made[rule])
    }


def as_flags(changes: Rules, players: int) -> str:
    """The flags that make these changes, quoted for a shell."""
    words = []
    for rule, value in changes.items():
        if rule == "visible":
            words.append("--visible" if value else "--hidden")
        elif rule in SWITCHES:
            words.append(flag_of(rule if value else f"no_{rule}"))
        elif rule in ("set", "seat_dice"):
            words += [
                word for each in (value or "none").split(";") for word in (flag_of(rule), each)
            ]
        elif rule == "start":
            words += ["--start", ",".join(map(str, value or [0] * players))]
        elif rule in ("bust", "wipe"):
            words += [word for each in (value or "none").split("+") for word in (f"--{rule}", each)]
        else:
            words += [flag_of(rule), "none" if value is None else str(value)]
    return " ".join(map(quote, words))


def as_phrases(changes: Rules) -> str:
    """These rules in a few words each, for a title."""
    return ", ".join(_phrase(rule, value) for rule, value in changes.items())


def _phrase(rule: str, value: Any) -> str:
    match rule:
        case "bust" | "wipe":
            rules = (value or "none").replace("+", " or ")
            return f"no {rule}" if rules == "none" else f"{rule} on {rules}"
        case "bust_loses":
            return "a bust loses all" if value == "all" else "a bust loses the turn"
        case "rounds":
            return counted(value, "round")
        case "goal":
            return f"first to {value:,}"
        case "players":
            return f"{value} players" if value > 1 else "solitaire"
        case "visible":
            return "visible scores" if value else "hidden scores"
        case "ties":
            return {"first": "ties to the first", "replay": "ties replayed"}.get(
                value, f"ties {value}"
            )
        case "payoff":
            return "for the margin" if value == "margin" else "for the win"
        case "finish":
            return {"at-once": "won at once", "last-turn": "a last turn"}.get(value, "even turns")
        case "entry":
            return f"{value:,} to enter" if value else "no minimum to enter"
        case "least":
            return f"banks of {value:,} or more" if value else "no minimum to bank"
        case "penalty":
            busts, points = penalty_of(value)
            which = f"{busts} busts in a row cost" if busts > 1 else "a bust costs"
            return f"{which} {points:,}" if busts else "no penalty"
        case "hot_dice":
            return "hot dice must be thrown" if value == "must-roll" else "hot dice may be banked"
        case "keep":
            return "all scoring dice kept" if value == "all" else "any scoring dice kept"
        case "extend":
            return "sets extend" if value else "sets do not extend"
        case "wild":
            return "no wild face" if value is None else f"{value}s wild"
        case "nothing":
            return f"no combination scores {value:,}"
        case "take_over":
            return "taking over" if value else "no taking over"
        case "overshoot":
            return "an exact finish" if value == "bust" else "no exact finish"
        case "bust_pays":
            return f"a bust scores {value:,}"
        case "wins":
            return f"{value} wins"
        case "seat_dice":
            own = (f"seat {seat + 1} throws {dice}" for seat, dice in seat_dice_of(value).items())
            return ", ".join(own) or "shared dice"
        case "set":
            return ", ".join((value or "").split(";"))
        case "floor":
            return f"no score below {value:,}"
        case "start":
            return (
                "starting at " + " to ".join(f"{n:,}" for n in value) if value else "a level start"
            )
    return str(value)
