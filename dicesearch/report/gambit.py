"""A tournament as a game in Gambit's .nfg format."""

import unicodedata

import numpy as np

from dicesearch.errors import InputError
from dicesearch.runner.catalog import algorithm
from dicesearch.runner.run import Run

_MOST_ENTRANTS = 1_000


def nfg(run: Run) -> str:
    """Return the text of the file, with the entrants in the order of the standings."""
    if not run.kind.startswith("tournament") or (game := run.game) is None:
        raise InputError(f"A .nfg file holds a tournament, and {run.path} is not one.")
    order = run.detail["order"]
    if game.players != 2 or len(order) > _MOST_ENTRANTS:
        raise InputError(
            f"A .nfg file is written for two players and up to {_MOST_ENTRANTS:,} entrants."
        )
    names = " ".join(map(_quoted, _labels([row["name"] for row in run["standings"]])))
    title = _quoted(_label(f"dicesearch: {game}"))
    lines = [f'NFG 1 R {title} {{ "Row" "Column" }}', "", f"{{ {{ {names} }}", f"{{ {names} }}"]
    lines += ["}", '""', ""]
    values = _values(run)
    # Gambit lists the profiles with the first player's strategy changing fastest.
    for column in range(len(order)):
        payoffs = np.column_stack([values[:, column], values[column]]).ravel()
        lines.append(" ".join(np.format_float_positional(payoff, trim="0") for payoff in payoffs))
    return "\n".join(lines) + "\n"


def _values(run: Run) -> np.ndarray:
    order = run.detail["order"]
    return algorithm(run.kind)(run.settings, run.seed).values(run.state, order, order)


def _labels(names: list[str]) -> list[str]:
    """Return a label for each name. Names that come out alike are numbered."""
    labels: dict[str, None] = {}
    for name in names:
        label, count = _label(name), 1
        while label in labels:
            label = f"{_label(name)} ({(count := count + 1)})"
        labels[label] = None
    return list(labels)


def _label(name: str) -> str:
    """Gambit 16 takes only printable ASCII with single spaces, and misreads a backslash.

    Accents are dropped, and other letters are given by their code, as in U+674E.
    """
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    spelled = (c if " " <= c <= "~" or c.isspace() else f"U+{ord(c):04X}" for c in letters)
    return " ".join("".join(spelled).replace("\\", "/").split()) or "unnamed"


def _quoted(label: str) -> str:
    return '"' + label.replace('"', '\\"') + '"'
