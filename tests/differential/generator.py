"""Small random games that combine two to four rules, and entries to play them."""

import math
import random
from dataclasses import dataclass, field, replace

from tests.differential.reference_rules import PythonTurn, Rules, SetAsideTurn, SummedTurn

BOUNDED_TURN = """
start = "first"

def throws(situation):
    safe = ("safe", {{"low": {w[0]}, "high": {w[1]}, "miss": {w[2]}}})
    bold = ("bold", {{"low": {w[3]}, "top": {w[4]}, "miss": {w[5]}}})
    return [safe, bold] if situation == "first" else [safe]

def moves(situation, roll):
    follows = {{"first": "second", "second": "third", "third": {last!r}}}[situation]
    if roll == "miss":
        return [(0, {miss!r})] if situation == "second" else []
    if roll == "high" and situation == "first":
        return [({unit}, "second"), (2 * {unit}, "third")]
    return [({unit} * {{"low": 1, "high": 2, "top": 3}}[roll] * (follows != "bust"), follows)]

def may_stop(situation):
    return {may_stop}
"""
UNBOUNDED_TURN = """
start = "first"

def throws(situation):
    if situation == "first":
        return [("safe", {{"low": {w[0]}, "high": {w[1]}, "miss": {w[0]} + {w[1]}}})]
    return [("safe", {{"low": {w[2]}, "high": {w[3]}, "miss": {w[2]} + {w[3]} + {w[4]}}})]

def moves(situation, roll):
    if roll == "miss":
        return []
    if roll == "low":
        return [({unit}, "first")]
    return [(2 * {unit}, "second"), *[({unit}, "first")] * {has_choice}]

def may_stop(situation):
    return True
"""
SCORE_FREE_HOOKS = [
    'def begin(seat):\n    return "first" if seat == 1 else "second"',
    'memory = 0\ndef remember(memory, ending):\n    return int(ending != "bank" and not memory)\n'
    'def begin(memory):\n    return "second" if memory else "first"',
    'memory = "first"\ndef remember(total):\n'
    '    return "second" if total >= 3 * {unit} else "first"\n'
    "def begin(memory):\n    return memory",
    'memory = "first"\ndef remember(situation):\n'
    '    return "second" if situation == "second" else "first"\n'
    "def begin(memory):\n    return memory",
]
SCORE_HOOKS = [
    'def begin(my_score, their_score):\n    return "second" if my_score > their_score else "first"',
    "def settle(my_score, ending):\n"
    '    return max(min(my_score, 0), my_score - {unit}) if ending == "bust" else my_score',
    "def settle(my_score, total):\n    return my_score + {unit} * (total >= 3 * {unit})",
    "def settle(my_score, their_score):\n"
    "    return my_score + {unit} * (my_score == their_score > 0)",
    "def settle(my_score):\n    return my_score if my_score <= {goal} else {goal} - 2 * {unit}",
    "def settle(my_score, seat, situation):\n"
    '    return my_score + {unit} * (seat == 1 and situation == "second")',
    "memory = 0\ndef remember(memory, ending):\n"
    '    return 0 if ending == "bank" else min(memory + 1, 2)\n'
    "def settle(my_score, memory, ending):\n"
    '    return my_score + memory * {unit} if ending == "bank" else my_score',
    "memory = 0\ndef remember(my_score):\n    return my_score // {unit} % 2\n"
    'def begin(memory):\n    return "second" if memory else "first"',
]
TWO_PLAYER_HOOKS = [
    "def settle(my_score, their_score, ending):\n"
    '    swaps = ending == "bank" and (my_score + their_score) // {unit} % 3 == 2\n'
    "    return (their_score, my_score) if swaps else (my_score, their_score)",
    "def settle(my_score, their_score, ending):\n"
    '    return my_score, their_score + {unit} * (ending == "bust")',
]
RACE_RULES = [
    *["finish", "take_over", "hook"] * 2,
    *["penalty", "overshoot", "start", "seat_dice", "ties"],
]
TURN_RULES = ["entry", "least", "over", "bust_pays", "bust_loses", "wipe"]
ROUND_RULES = ["ties", "wins", "seat_dice"]


@dataclass
class Case:
    """A game for both sides: `rules` for the reference; `keywords` and any `source` of a Python
    game for dicesearch. `situation_name` is the parameter by which an entry can ask for that."""

    seed: int
    rules: Rules
    keywords: dict
    source: str | None = None
    situation_name: str | None = None
    rule_names: list = field(default_factory=list)

    @property
    def is_hidden(self):
        return self.keywords.get("visible") is False

    @property
    def is_for_margin(self):
        return self.keywords.get("payoff") == "margin"


def generate_case(seed):
    rng = random.Random(seed)
    player_count = rng.choice([1, 2, 2, 2, 2, 3, 3])
    is_race = player_count == 1 or rng.random() < 0.8
    rule_count = rng.randint(2, 4)
    while True:
        candidates = TURN_RULES + (RACE_RULES if is_race else ROUND_RULES)
        rule_names = sorted(set(rng.sample(candidates, rule_count)))
        kind = "python" if "hook" in rule_names else rng.choice(["sum", "sum", "table", "python"])
        if len(rule_names) >= 2 and are_compatible(set(rule_names), kind, player_count):
            return build_case(seed, rng, rule_names, kind, player_count, is_race)


def are_compatible(names, kind, player_count):
    """Exclude the combinations that docs/games.md lists as refused."""
    return not (
        (player_count == 1 and names & {"finish", "take_over", "ties"})
        or {"overshoot", "finish"} <= names
        or {"take_over", "hook"} <= names
        or (kind == "python" and "seat_dice" in names)
        or (kind == "table" and "wipe" in names)
    )


def draw_weight(rng):
    """Irregular weights make it unlikely that two different choices have equal values."""
    return rng.randint(11, 37)


def format_dice(dice_count, weights):
    faces = ",".join(f"{face}:{weight}" for face, weight in weights.items())
    return f"{dice_count}d{{{faces}}}"


def build_case(seed, rng, rule_names, kind, player_count, is_race):
    unit = rng.choice([1, 1, 1, 5])
    shared = {}
    if is_race:
        max_goal = {1: 12, 2: 7, 3: 4}[player_count] - ("penalty" in rule_names)
        shared["goal"] = unit * rng.randint(3, max_goal)
    else:
        shared["rounds"] = rng.randint(1, 2)
    for name in rule_names:
        shared |= draw_rule(rng, name, shared, unit, player_count)
    if shared.get("finish") and "ties" not in shared:
        shared["ties"] = rng.choice(["split", "first", "replay"])
    needs_bound = "wins" in shared or (player_count == 3 and not is_race)
    needs_bound |= player_count == 3 and "finish" in shared and rng.random() < 0.7
    if needs_bound and "over" not in shared:
        shared["over"] = unit * rng.randint(3, 4)
    keywords = {name: value for name, value in shared.items() if name != "over"}
    keywords["players"] = player_count
    if "penalty" in shared:
        keywords["penalty"] = "{}:{}".format(*shared["penalty"])
    if not is_race:
        keywords["visible"] = "seat_dice" in rule_names or rng.random() < 0.6
    if keywords.get("visible") is False and "ties" not in shared and seed % 3 == 0:
        keywords["payoff"] = "margin"
    case = Case(seed, Rules([], unit, **shared), keywords, rule_names=rule_names)
    {"sum": add_summed_turn, "table": add_set_aside_turn, "python": add_python_turn}[kind](
        case, rng, player_count
    )
    if "over" in shared:
        keywords["bust"] = [*keywords.get("bust", []), f"over:{shared['over']}"]
    return case


def draw_rule(rng, name, shared, unit, player_count):
    goal = shared.get("goal")
    match name:
        case "finish":
            return {"finish": rng.choice(["last-turn", "even-turns"])}
        case "ties":
            return {"ties": rng.choice(["lose", "first", "replay"] if goal else ["lose"])}
        case "take_over":
            return {"take_over": True}
        case "penalty":
            count = rng.randint(1, 2)
            return {
                "penalty": (count, unit * rng.randint(1, 2)),
                "floor": -unit * rng.randint(0, 1),
            }
        case "overshoot":
            return {"overshoot": "bust"}
        case "start":
            return {"start": tuple(rng.randrange(0, goal, unit) for _ in range(player_count))}
        case "entry" | "least":
            return {name: unit * rng.randint(2, 3)}
        case "over":
            return {"over": unit * rng.randint(3, 6)}
        case "bust_pays":
            return {"bust_pays": unit * rng.randint(1, 2)}
        case "bust_loses":
            return {"bust_loses": "all"}
        case "wins":
            return {"wins": "low"}
    return {}


def add_seat_dice(case, rng, turn, player_count):
    """Give every seat the `turn`, and with `seat_dice` give one seat other weights."""
    case.keywords["dice"] = format_dice(turn.dice_count, turn.weights)
    case.rules.turns = [turn] * player_count
    if "seat_dice" in case.rule_names:
        seat = rng.randrange(player_count)
        weights = {face: weight + rng.randint(0, 12) for face, weight in turn.weights.items()}
        case.rules.turns[seat] = replace(turn, weights=weights)
        case.keywords["seat_dice"] = {seat + 1: format_dice(turn.dice_count, weights)}


def add_summed_turn(case, rng, player_count):
    unit = case.rules.unit
    weights = {unit * face: draw_weight(rng) for face in rng.choice([(1, 2), (1, 2), (1, 2, 3)])}
    if rng.random() < 0.15:
        weights[0] = draw_weight(rng)
    bust = [rng.choice([f"face:{9 * unit}", f"sum:{9 * unit}"])]
    if math.isfinite(case.rules.over) and rng.random() < 0.3:
        bust = []
    else:
        weights[9 * unit] = sum(weights.values()) * rng.randint(5, 10) // 10 + 1
        if 0 not in weights and rng.random() < 0.25:
            bust.append("repeat")
            case.situation_name = "point"
    wipe = []
    if "wipe" in case.rule_names:
        weights[8 * unit] = rng.randint(3, 9)
        wipe = case.keywords["wipe"] = [f"face:{8 * unit}"]
    case.keywords["bust"] = bust
    add_seat_dice(case, rng, SummedTurn(1, weights, tuple(bust), tuple(wipe)), player_count)


def add_set_aside_turn(case, rng, player_count):
    unit = case.rules.unit
    weights = {1: draw_weight(rng), 2: draw_weight(rng)}
    weights[3] = 2 * sum(weights.values()) + draw_weight(rng)
    scoring = {(1,): 2 * unit, (2,): unit}
    if rng.random() < 0.3:
        scoring[2, 2] = 3 * unit
    turn = SetAsideTurn(2, weights, scoring, rng.random() < 0.25, rng.random() < 0.25)
    case.keywords |= {
        "scoring": {"".join(map(str, faces)): points for faces, points in scoring.items()},
        "hot_dice": "must-roll" if turn.must_roll_hot_dice else "free",
        "keep": "all" if turn.keeps_all else "any",
    }
    case.situation_name = "dice_left"
    add_seat_dice(case, rng, turn, player_count)


def add_python_turn(case, rng, player_count):
    rules = case.rules
    fields = {"unit": rules.unit, "goal": rules.goal, "w": [draw_weight(rng) for _ in range(6)]}
    if "wipe" in case.rule_names or rng.random() < 0.6:
        case.source = BOUNDED_TURN.format(
            last="bust" if rules.take_over else rng.choice(["bank", "bust"]),
            miss="wipe" if "wipe" in case.rule_names else rng.choice(["bust", "third"]),
            may_stop=rng.choice(["True", "True", 'situation != "second"']),
            **fields,
        )
    else:
        case.source = UNBOUNDED_TURN.format(has_choice=rng.randint(0, 1), **fields)
    if "hook" in case.rule_names:
        hooks = [*SCORE_FREE_HOOKS]
        if rules.finish == "at-once":
            hooks += SCORE_HOOKS + TWO_PLAYER_HOOKS * (player_count == 2)
        if math.isfinite(rules.over) or rules.overshoot == "bust":
            hooks = [hook for hook in hooks if "situation" not in hook]
        case.source += "\n" + rng.choice(hooks).format(**fields) + "\n"
    case.situation_name = "situation"
    rules.turns = [PythonTurn(case.source)] * player_count


def generate_entry(case, rng):
    """Return the source of an entry whose threshold depends on some of the facts on offer."""
    rules = case.rules
    unit = rules.unit
    terms = {"my_score": f"my_score // {unit} % 2", "goal": "(goal is None)"}
    if not rules.goal:
        terms["round"] = "(round == 1)"
    if rules.penalty[0]:
        terms["busts"] = "2 * busts"
    if rules.turns[0].memory is not None:
        terms["memory"] = f"(memory == {rules.turns[0].memory!r})"
    if case.situation_name:
        terms[case.situation_name] = f"(str({case.situation_name}) in ('1', '5', 'second'))"
    if rules.player_count > 1 and not case.is_hidden:
        terms["seat"] = "(seat == 2)"
        terms["scores"] = f"2 * (scores[0] > scores[-1] and max(scores) < {rules.goal or 99})"
        if rules.wins != "low" or rules.player_count == 2:
            terms["their_score"] = f"their_score // {unit} % 2"
    names = rng.sample(sorted(terms), min(len(terms), rng.choice([0, 0, 1, 1, 2, 3])))
    threshold = " + ".join([str(rng.randint(1, 4)), *(terms[name] for name in names)])
    max_threshold = rules.over // unit if math.isfinite(rules.over) else 9
    lines = [f"threshold = {unit} * min({threshold}, {max_threshold})"]
    if "their_score" in terms and rules.wins != "low" and rng.random() < 0.3:
        names = sorted({*names, "my_score", "their_score"})
        lines += [
            f"if their_score >= {rules.goal or 0}:",
            f"    threshold = their_score - my_score + {unit * rng.choice([0, 1, 1, 2])}",
        ]
    if rng.random() < 0.2:
        lines += ["if total == threshold:", "    return 0.375"]
    lines.append("return total < threshold")
    functions = [f"def play({', '.join(['total', *names])}):\n    " + "\n    ".join(lines)]
    # The default choices are defined for an entry that stops where it is made to.
    reads_scores = bool({"my_score", "their_score", "scores"} & {*names})
    may_pass_goal = reads_scores and rules.can_pass_goal
    if may_pass_goal or rng.random() < 0.4:
        functions.append(
            "def choose(options, roll, total):\n"
            f"    sign = 1 if total < {unit * rng.randint(0, 3)} else -1\n"
            "    if isinstance(options[0], str):\n"
            "        return sorted(options)[::sign][0]\n"
            "    return max(options, key=lambda move: sign * move.gain)"
        )
    if rules.take_over and (may_pass_goal or rng.random() < 0.6):
        condition = rng.choice(
            [
                f"total >= {unit * rng.randint(1, 6)}",
                f"total < {unit * rng.randint(2, 5)}",
                f"total // {unit} % 2 == 1",
                "False",
            ]
        )
        functions.append(f"def take_over(total):\n    return {condition}")
    return "\n\n".join(functions) + "\n"
