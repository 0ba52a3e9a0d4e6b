"""The errors that we raise on purpose. Each message names the cause and, if any, the cure."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can put right. The command line exits with 2."""


class EndlessGameError(InputError):
    """A game can go on for ever under the strategies in hand, so it has no value."""


class SolverError(RuntimeError):
    """Good input that we could not finish. The command line exits with 1."""


def quoted(text: object, most: int = 60) -> str:
    """Return a user's text for a message: quoted, cut short, with control characters escaped."""
    shown = str(text)
    return repr(shown if len(shown) <= most else shown[:most] + "...")


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the known word nearest to a misspelt one, or nothing."""
    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word[:100].lower(), spellings, n=1, cutoff=0.5)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""


def require_choice(what: str, word: object, choices: Iterable[str]) -> None:
    """Raise an InputError that lists the choices, unless `word` is one of them."""
    choices = tuple(choices)
    if word not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {quoted(word)}.")
