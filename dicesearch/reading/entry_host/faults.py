"""What an entry did wrong, on which line, and the likely cure."""

import numbers
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from traceback import walk_tb
from typing import Any

from dicesearch.child.channel import last_line, line_in

REMEMBERS = (
    "changes its answer when asked again. An answer may depend only on the arguments: keep no "
    "count between calls (for five rolls, use the strategy rolls:5), and return the chance of "
    "rolling instead of throwing a coin"
)
DRAWS = (
    "changes its answer when it is loaded again. Draw nothing at import: fix the number, return "
    "the chance of rolling, or use a mixture such as 0.5*20+0.5*30"
)
WAITS = (
    "calls input(), but nobody is there to type. Decide from the arguments, and put any code for "
    'trying it out under: if __name__ == "__main__"'
)
NEVER_ASKED = "is never asked, since this game leaves a player no choice of when to stop"
_ANSWER = "Return True to roll and False to stop"
_CURES = {
    ZeroDivisionError: ". A score or a total can be 0",
    ModuleNotFoundError: ". Hand in that module too, beside the entry, or do without it",
    FileNotFoundError: ". Open a file beside it as Path(__file__).with_name(NAME)",
    SystemExit: ". Take out the call of exit()",
}


class Fault(Exception):
    """What the entry did wrong, worded to follow "it", and the line on which it did."""

    def __init__(self, text: str, line: int | None = None) -> None:
        super().__init__(text)
        self.line = line


def as_fault(error: BaseException, file: str) -> Fault:
    """Return the fault of an entry in this file that raised an exception."""
    line = line_in(file, walk_tb(error.__traceback__))
    if isinstance(error, Fault):
        return Fault(str(error), error.line or line)
    if isinstance(error, SyntaxError) and error.filename == file:
        return Fault(f"is not valid Python ({type(error).__name__}: {error.msg})", error.lineno)
    cure = next((text for kind, text in _CURES.items() if isinstance(error, kind)), "")
    return Fault(f"raised {type(error).__name__}: {error!s:.200}{cure}", line)


def missing(name: str, found: dict[str, Any], file: str, stops: bool) -> Fault:
    """Return the fault of a file that has no function of this name, but has `found` others."""
    lines = {
        key: value.__code__.co_firstlineno
        for key, value in found.items()
        if getattr(getattr(value, "__code__", None), "co_filename", "") == file
    }
    # The compiler defines __annotate__ in a module that has an annotated global.
    others = {key.lower(): key for key in lines if key not in ("choose", "main", "__annotate__")}
    if not others:
        return Fault(
            f"has no function {name}. Write def {name}(my_score, their_score"
            f"{', turn_total' * stops}) at the left margin, not inside a class or a block"
        )
    deciding = [key for key in others if any(word in key for word in (name, "roll", "hold"))]
    likeliest = others[get_close_matches(name, deciding or others, 1, 0)[0]]
    return Fault(f"has no function {name}. Rename {likeliest} to {name}", lines[likeliest])


def chance_of(function: Callable[..., Any], arguments: Iterable[Any], file: str) -> float:
    """Call an entry's `play`, and return its answer once that is known to be a probability."""
    arguments = tuple(arguments)
    answer = function(*arguments)
    if (chance := as_chance(answer)) is not None:
        return chance
    if answer is None:
        text = "returned nothing. Every branch must return True (roll) or False (stop)"
    elif isinstance(answer, str):
        text = f"returned the string {answer!r:.60}. {_ANSWER}"
    elif isinstance(answer, int) and answer > 1:
        text = f"returned {answer!r:.60}, not a probability or a bool. To stop from that total, "
        text += f"return total < {answer!r:.60}"
    else:
        text = f"returned {answer!r:.60}, not a probability or a bool. {_ANSWER}"
    raise Fault(text, last_line(function, arguments, file))


def as_chance(answer: Any) -> float | None:
    """Return an answer as a probability, or None if it is not one."""
    if type(answer) is bool:
        return float(answer)
    if getattr(answer, "shape", None) == ():  # a NumPy scalar
        answer = answer.item()
    return float(answer) if isinstance(answer, numbers.Real) and 0 <= float(answer) <= 1 else None
