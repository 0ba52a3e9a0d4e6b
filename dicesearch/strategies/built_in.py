"""The strategies that have names."""

from collections.abc import Sequence

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.strategies.blind import Cutoffs, Policy, RollCounts, TurnStrategy
from dicesearch.turn.interface import Turn
from dicesearch.turn.points.turn import fast_path

ABOUT = {
    "EXP": "the best mean",
    "STOP": "never rolls again",
    "XXV": "stops at 25",
    "XXVI": "stops at 26",
    "FORTY_ONE": "stops at 41",
    "META_PROBABILITY_2": "from the 1987 discussion",
    "WARRIOR": "beats META_PROBABILITY_2 and STOP",
    "DICE_570_8": "from the 1987 discussion",
    "DICE_570_12": "from the 1987 discussion",
    "DICE_570_15": "EXP with 46 for point 6",
    "DICE_570_17": "EXP with 44 for point 6, 42 for point 8",
    "DICE_570_21": "EXP with one more wherever that is as good",
    "NOTONE_BOT": "the magazine program's opponent",
}
OPTIMAL = ("OPTIMAL", "EQUILIBRIUM")
"""The names of best play, which depends on the whole game and is solved when it is needed."""
UNPUBLISHED = ("SA11", "JCH_1", "JCH_2", "HALF_MEDIAN")

_FOR_ANY_DICE = {"STOP": [0], "XXV": [25], "XXVI": [26], "FORTY_ONE": [41]}
_FOR_TWO_DICE = {
    "META_PROBABILITY_2": [85, 75, 65, 55, 45, 28, 38, 48, 58, 68, 78],
    "WARRIOR": [86, 72, 59, 45, 32, 18, 33, 47, 62, 76, 91],
    "DICE_570_8": [195, 123, 103, 97, 81, 48, 84, 100, 108, 113, 192],
    "DICE_570_12": [249, 123, 81, 60, 48, 39, 48, 60, 81, 123, 249],
    "DICE_570_15": [250, 123, 80, 58, 46, 35, 43, 54, 74, 115, 240],
    "DICE_570_17": [250, 123, 80, 58, 44, 35, 42, 54, 74, 115, 240],
    "DICE_570_21": [251, 124, 81, 59, 45, 36, 43, 55, 75, 116, 241],
    "NOTONE_BOT": [17, 17, 8, 8, 5, 5, 5, 8, 8, 17, 17],
}


def names_for(turn: Turn) -> list[str]:
    """The names worth listing for this turn. The others' cutoffs are on NOTONE's scale."""
    two_dice = turn.in_short == "2d6 with bust on repeat"
    names = [name for name in ABOUT if two_dice or name not in _FOR_TWO_DICE]
    return names if turn.sums else ["EXP", "STOP"]


def named(name: str, turn: Turn) -> TurnStrategy:
    """The strategy with this name, spelled as in `ABOUT`."""
    if name in UNPUBLISHED:
        raise InputError(f"{name} entered the 1987 contest, but its strategy was never published.")
    if name in _FOR_TWO_DICE and name not in names_for(turn):
        raise InputError(
            f"{name} is for 2d6 with bust on repeat. For these rules there are "
            f"{', '.join(names_for(turn))}, or give cutoffs."
        )
    if name == "EXP":
        if (roll := turn.highest_mean_rule) is not None:
            return Policy(name, turn.situations, roll)
        return Cutoffs.of(turn, turn.highest_mean_cutoffs, name)
    make = roll_counts if name == "NOTONE_BOT" else cutoffs
    return make(name, (_FOR_ANY_DICE | _FOR_TWO_DICE)[name], turn)


def cutoffs(name: str, numbers: Sequence[int], turn: Turn) -> Cutoffs:
    """Checked cutoffs, in points. Each is raised to the least that means the same."""
    checked = _for_each_situation("cutoff", numbers, turn, limits.CUTOFF * turn.unit)
    steps = map(max, map(turn.steps, checked), turn.lowest_cutoffs, strict=True)
    return Cutoffs.of(turn, steps, name)


def roll_counts(name: str, numbers: Sequence[int], turn: Turn) -> RollCounts:
    """Checked counts of the rolls to make after the opening one."""
    most = min(limits.ROLL_COUNT, limits.CUTOFF // fast_path(turn, "rolls:N").longest)
    return RollCounts(name, turn.situations, _for_each_situation("roll count", numbers, turn, most))


def _for_each_situation(
    what: str, numbers: Sequence[int], turn: Turn, most: int
) -> tuple[int, ...]:
    labels = turn.situations
    if len(numbers) == 1:
        numbers = [numbers[0]] * len(labels)
    elif len(numbers) != len(labels):
        if len(numbers) != len(turn.sums):
            raise InputError(
                f"Expected {len(labels):,} {what}s, one for each {turn.situation_word} from "
                f"{labels[0]} to {labels[-1]}, or one for all; got {len(numbers)}."
            )
        numbers = [n for n, total in zip(numbers, turn.sums, strict=True) if total in labels]
    return tuple(limits.require_whole(f"A {what}", number, 0, most) for number in numbers)
