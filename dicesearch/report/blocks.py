"""The parts that a report is made of. The terminal and the web page render the same ones.

A report lists them as the terminal prints them: a `Heading` that is its title, the `Lead`, the
strategy, brief evidence, any `Detail`, and `Next`, which is always moved to the end.

A page has the same title, and then puts them in this order:

1. every `Lead`, and the first `Panel`, which should therefore picture the finding;
2. the rules, which the page adds by itself for a run of a dice game;
3. all other blocks as they were listed, with each `Card` in its `printed` form;
4. the other panels, and `Next`;
5. every `Detail`, under the heading "The evidence".
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dicesearch.shell import quote

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Heading:
    """The title of a result, or of a section of it. On a page, a link can name its `anchor`."""

    text: str
    anchor: str = ""


@dataclass(frozen=True)
class Lead:
    """The answer, in a sentence or two. On a page, it may `link` to a section."""

    text: str
    link: Heading | None = None


@dataclass(frozen=True)
class Next:
    """The one command to try next. `why` is a phrase such as "To find a strong strategy"."""

    command: str
    why: str


@dataclass(frozen=True)
class Facts:
    """A list of labels, each with its value."""

    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """Rows of text under a header.

    `align` has an `l` or an `r` for each of the first columns; the others go right. A table
    that `is_grid` is looked up by row and column, and a page sets it small, beside others.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = "l"
    title: str = ""
    is_grid: bool = False

    def is_left(self, column: int) -> bool:
        """Say whether a column is aligned to the left."""
        return self.align[column : column + 1] == "l"

    def is_bar(self, column: int) -> bool:
        """Say whether a column is a bar chart in `#` signs, which a page draws as real bars."""
        return not self.header[column] and not any(row[column].strip("#") for row in self.rows)


@dataclass(frozen=True)
class Card:
    """Blocks that belong together on paper, to print and take to the table.

    `printed` makes a fuller card, which a page shows in place of `blocks`.
    """

    blocks: Sequence[Block]
    printed: Callable[[], Sequence[Block]] | None = None


@dataclass(frozen=True)
class Detail:
    """Evidence and all the digits: in the terminal only with `--verbose`, and last on a page."""

    blocks: Sequence[Block]


Block = str | Heading | Lead | Facts | Table | Card | Detail | Next
"""A plain string is a paragraph. No text is ever read as markup."""


@dataclass(frozen=True)
class Panel:
    """One picture, which `draw` puts on Matplotlib axes when it is needed."""

    title: str
    draw: Callable[[Axes], None]
    caption: str = ""


def short_names(names: Sequence[str], most: int = 24) -> list[str]:
    """Return names that fit beside an axis, and can still be told apart.

    Of a path, the folders and file names that others have too say nothing, and go first.
    """
    paths = [re.split(r"[/\\]", printable(name)) for name in names]
    uses = Counter(part for path in paths for part in set(path))
    own = ["/".join([part for part in path if uses[part] == 1] or path) for path in paths]
    for head in (most - 3, most // 3, 0):
        tail = most - 3 - head
        cut = [n if len(n) <= most else f"{n[:head]}...{n[len(n) - tail :]}" for n in own]
        if len(set(cut)) == len(set(own)):
            return cut
    return own


def printable(text: str) -> str:
    """Return the text with control characters spelled out, so that a name cannot steer a terminal.

    The stray bytes of a file name that is not UTF-8 are spelled out too, as in `caf\\xe9.h5`.
    """
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else _escaped(c) for c in text)


def _escaped(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # how Python holds a byte that it could not decode
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def shell_word(path: str | os.PathLike[str]) -> str:
    """Return a file's name as it must be typed in a shell, for a command that we suggest."""
    if (name := os.fspath(path)).isprintable() or os.name == "nt":
        return quote(name)
    return "$'" + printable(name.replace("\\", "\\\\").replace("'", "\\'")) + "'"
