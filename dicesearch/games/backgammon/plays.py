"""Lists the legal plays of a roll, and ranks them as a computer player would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dicesearch.errors import InputError
from dicesearch.games.backgammon import notation
from dicesearch.games.backgammon.bearing_off import table
from dicesearch.games.backgammon.players import Named, find_player
from dicesearch.games.backgammon.position import Position, packed, unfinished
from dicesearch.games.backgammon.rules import Roll, Steps, after, play_rows, read_roll, steps_of
from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.backgammon.games import play_scores


@dataclass(frozen=True)
class Play:
    """One way to play a roll. The `position` that it leaves has the other side on roll.

    `behind` is the score given up against the best play: in rolls once the sides have passed each
    other, and roughly in pips until then (but huge for passing up a win).
    """

    notation: str
    position: Position
    behind: float | None = None


def moves(
    position: Position | str, roll: str | int | Sequence[int], player: Named | None = None
) -> list[Play]:
    """Return every distinct legal play, best first if a `player` is named to rank them.

    The list is empty if the turn must be passed.
    """
    position, roll = unfinished(position), read_roll(roll)
    found: Iterator[tuple[Steps, float | None]]
    if player is None:
        found = ((steps_of(row), None) for row in play_rows(position, roll))
    else:
        weights = find_player(player)["weights"]
        if len(weights) > 1:
            raise InputError("`random` has no opinion of its own; name one style to rank plays.")
        found = ranked(position, roll, weights[0])
    return [
        Play(notation.write(position, steps), after(position, steps).turned(), behind)
        for steps, behind in found
        if steps
    ]


def ranked(position: Position, roll: Roll, weights: Floats) -> Iterator[tuple[Steps, float]]:
    """Yield each play with how far its score is behind the best one, which comes first."""
    rows = play_rows(position, roll)
    scores = play_scores(*packed(position), rows, weights, table()[0])
    order = (-scores).argsort(kind="stable")
    return ((steps_of(rows[row]), float(scores[order[0]] - scores[row])) for row in order)
