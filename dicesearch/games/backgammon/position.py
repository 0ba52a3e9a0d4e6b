"""Where the checkers stand, and the IDs that programs exchange."""

import base64
import re
from dataclasses import dataclass
from typing import Self

from dicesearch import limits
from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.kernels.backgammon.board import BAR, CHECKERS, OFF, Side

Counts = tuple[int, ...]
NAMED = {"opening": "4HPwATDgc/ABMA", "nackgammon": "4Dl4ADbgOXgANg"}
# Programs paste an ID behind a label: GNUID=, GNUBGID, GNU Backgammon ID:, Position ID:, XGID=.
_LABEL = r"(?i:(?:GNU ?(?:BG|Backgammon)?|BG)?[ _-]*(?:Pos|Position)?[ _-]?ID)\s*[=:\s]\s*"
_MATCH_ID = r"(?:\s*[:,;]\s*|\s+)(?i:Match[ _-]?ID\s*[=:]?\s*)?[A-Za-z0-9+/]{12}"
_POSITION_ID = re.compile(rf"(?:{_LABEL})?([A-Za-z0-9+/]{{14}})(?:==)?(?:{_MATCH_ID})?")
_XGID = re.compile(r"(?i:XGID\s*[=:\s]\s*)?([-a-zA-Z]{26})(?::[^:]*:[^:]*:(-?1)(?::[^:]*)*)?")
_LONGEST_PASTE = 20_000


@dataclass(frozen=True, repr=False)
class Position:
    """The checkers of the side on roll, and of the other side.

    Each is 26 counts in that side's own numbering: off, points 1 to 24, and the bar.
    """

    mine: Counts
    theirs: Counts

    def __post_init__(self) -> None:
        for who, side in (("the side on roll", self.mine), ("the other side", self.theirs)):
            if len(side) != BAR + 1:
                raise InputError("A side is 26 counts: off, points 1 to 24, and the bar.")
            for count in side:
                if isinstance(count, float):
                    raise InputError(f"A number of checkers must be an integer, not {count}.")
                if type(count) is not int or count < 0:
                    limits.require_whole("A number of checkers", count, 0, CHECKERS)
            if sum(side) != CHECKERS:
                raise _impossible(f"{who} has {sum(side)} checkers, not {CHECKERS}")
        for point in range(1, BAR):
            if self.mine[point] and self.theirs[BAR - point]:
                raise _impossible(f"both sides have checkers on point {point}")
        if self.mine[OFF] == self.theirs[OFF] == CHECKERS:
            raise _impossible("neither side has a checker left")
        if all(side[BAR] and min(side[1:7]) > 1 for side in (self.mine, self.theirs)):
            raise _impossible("both sides are on the bar against closed boards")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a GNU Backgammon position ID, an XGID, `opening` or `nackgammon`.

        An ID may come with the label and the diagram that a program copies along with it.
        """
        text = _id_in(NAMED.get(text.strip().lower(), text))
        if found := _POSITION_ID.fullmatch(text):
            return cls(*_from_position_id(found[1]))
        if found := _XGID.fullmatch(text):
            bottom, top = _from_xgid(found[1])
            return cls(top, bottom) if found[2] == "-1" else cls(bottom, top)
        if text.upper().startswith("XGID"):
            raise InputError(
                f"{quoted(text)} is not an XGID: that has 26 letters or dashes, then the cube's "
                "value and owner, then 1 or -1 for the side on roll, all separated by colons."
            )
        raise InputError(
            f"{quoted(text)} is not a position. Give a 14-character position ID such as "
            f"{NAMED['opening']}, an XGID, {' or '.join(NAMED)}.{suggestion(text, NAMED)}"
        )

    @property
    def id(self) -> str:
        """The GNU Backgammon position ID."""
        bits = "".join("1" * count + "0" for count in self.theirs[1:] + self.mine[1:])
        return base64.b64encode(int(bits[::-1], 2).to_bytes(10, "little")).decode()[:14]

    @property
    def pips(self) -> tuple[int, int]:
        """The pip counts of the side on roll and of the other side."""
        mine, theirs = (sum(p * n for p, n in enumerate(side)) for side in (self.mine, self.theirs))
        return mine, theirs

    def turned(self) -> Self:
        """Return the same board with the other side on roll."""
        return type(self)(self.theirs, self.mine)

    def __repr__(self) -> str:
        return f"Position.parse({self.id!r})"


def _id_in(pasted: str) -> str:
    """Return the line of some pasted text that holds the ID, or else the whole text."""
    text = pasted.strip().strip("\"'`").strip()
    if len(text) > _LONGEST_PASTE:
        raise InputError(f"{quoted(text)} is too long to be a position.")
    lines = dict.fromkeys(" ".join(line.split()) for line in text.splitlines())
    found = [line for line in lines if _POSITION_ID.fullmatch(line) or _XGID.fullmatch(line)]
    if len(found) > 1:
        raise InputError(f"{quoted(text)} holds more than one ID. Give only one.")
    return found[0] if found else " ".join(text.split())


def unfinished(position: Position | str) -> Position:
    """Return a position, parsed if it is text, and refuse one in which the game is over."""
    position = position if isinstance(position, Position) else Position.parse(position)
    if CHECKERS in (position.mine[OFF], position.theirs[OFF]):
        raise InputError(f"The game is over in {position.id}: one side has no checkers left.")
    return position


def packed(position: Position) -> tuple[Side, Side]:
    """Return both sides in the bit form that the kernels take."""
    return _packed(position.mine), _packed(position.theirs[::-1])


def _packed(side: Counts) -> Side:
    a, b, c, d = (sum((int(n) >> bit & 1) << p for p, n in enumerate(side)) for bit in range(4))
    return a, b, c, d


def _impossible(reason: str) -> InputError:
    return InputError(f"That position is impossible: {reason}. Check that it was copied whole.")


def _with_off(on_board: list[int]) -> Counts:
    return (max(CHECKERS - sum(on_board), 0), *on_board)


def _from_position_id(text: str) -> tuple[Counts, Counts]:
    """Each place is a 1 for every checker and then a 0; the side on roll comes second."""
    number = int.from_bytes(base64.b64decode(text + "AA"), "little")
    counts = [len(run) for run in f"{number:096b}"[::-1].split("0")]
    if sum(counts) > 2 * CHECKERS:
        raise _impossible(f"it holds {sum(counts)} checkers, not {2 * CHECKERS}")
    if any(counts[2 * BAR :]):
        raise _impossible("it has checkers beyond the last point")
    return _with_off(counts[BAR : 2 * BAR]), _with_off(counts[:BAR])


def _from_xgid(board: str) -> tuple[Counts, Counts]:
    """Capitals count the bottom side's checkers, in its numbering; the ends are the two bars."""
    if board[0].isupper() or board[-1].islower():
        raise _impossible("a checker is on the wrong side's bar")
    bottom = [ord(c) - ord("A") + 1 if c.isupper() else 0 for c in board[1:]]
    top = [ord(c) - ord("a") + 1 if c.islower() else 0 for c in board[-2::-1]]
    return _with_off(bottom), _with_off(top)
