"""The whole policy of a race of two: as arrays with named axes, and as the rows of a table."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game, GameLike
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.keywords import game_keywords
from dicesearch.reading.parsing import strategy
from dicesearch.report.blocks import Block, Facts, Heading, Panel, Table
from dicesearch.runner import runfile
from dicesearch.runner.display import Displays, Records
from dicesearch.runner.run import Run
from dicesearch.strategies import race_policy
from dicesearch.strategies.playbook import Playbook

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 1_000_000
_SCORES = ("my_score", "their_score")
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class PolicyArrays(Displays):
    """How one seat plays every turn of a race of two, until somebody has reached the goal.

    `dims` names the axes of each array, and `axes` gives the labels along each axis. Scores and
    totals are labelled in points. In Pig, where a step is one point, a label is also its index:
    `roll[40, 75, 22, 0]` says whether to roll on 22 when 40 to 75 behind.
    """

    dims: ClassVar[dict[str, tuple[str, ...]]] = {
        "roll": (*_SCORES, "total", "situation"),
        "stop_from": (*_SCORES, "situation"),
        "win_chance": _SCORES,
        "end_chance": _SCORES,
        "first_throw": _SCORES,
    }

    game: Game
    seat: int
    axes: dict[str, NDArray[Any]] = field(repr=False)
    roll: NDArray[np.bool_] = field(repr=False)
    """Whether to roll again. It stops on the last total, and on all that are higher."""
    stop_from: Ints = field(repr=False)
    """The lowest total on which it stops, in points. It may roll again on higher ones."""
    win_chance: Floats = field(repr=False)
    """The chance of winning, as the turn begins with these scores."""
    end_chance: Floats = field(repr=False)
    """The chance of winning, as the turn ends with them. Throws and moves make its mean highest."""
    first_throw: NDArray[np.str_] = field(repr=False)
    """The throw with which the turn begins."""

    def tables(self) -> dict[str, Records]:
        """Return the table `policy`, with a row for each pair of scores and situation."""
        header, *rows = table_of([self])
        return {"policy": [dict(zip(header, row, strict=True)) for row in rows]}


@game_keywords
def policy_arrays(game: GameLike | Run = None, *, seat: int = 1) -> PolicyArrays:
    """Best play at every position of a race of two. Given a run or its file, that run's play.

    The seats play alike, unless the last round is played out.
    """
    if isinstance(game, str | os.PathLike) and isfile(game) and runfile.is_run(Path(game)):
        game = runfile.load_run(game)
    run, rules = (game, game.game) if isinstance(game, Run) else (None, Game.named(game))
    if rules is None or not race_policy.is_race_of_two(rules):
        raise InputError(
            "Policy arrays are for a race of two players to a goal, with no house rule between "
            f"turns, not for {rules or 'this run'}."
        )
    seat = limits.require_whole("seat", seat, 1, 2)
    race_policy.require_room(rules, rules.goal_steps + 1)  # before the game is solved
    player = strategy(run or "OPTIMAL", rules)
    if not isinstance(player, Playbook):
        raise InputError(f"{player.name} plays alike whatever the scores. Use show for its rule.")
    return _arrays(rules, player, seat)


def _arrays(game: Game, player: Playbook, seat: int) -> PolicyArrays:
    turn, goal, table = (
        game.general_turn,
        game.goal_steps,
        player.values.race_rows(seat - 1, seat - 1, 0, game.goal_steps),
    )
    found = race_policy.decisions_for(game, player.values, seat - 1)
    axes = {name: np.arange(goal) * turn.unit for name in _SCORES}
    axes["total"] = np.arange(found.roll.shape[2]) * turn.unit
    axes["situation"] = np.array(turn.situations)
    return PolicyArrays(
        game,
        seat,
        axes,
        found.roll,
        stop_from=found.first_stops * turn.unit,
        win_chance=found.value,
        end_chance=table[:, :goal].T.copy(),
        first_throw=np.array(turn.throws(turn.opening))[found.throw],
    )


def race_table(game: Game, player: Playbook) -> Iterator[tuple[Any, ...]]:
    """Return the header and the rows that `export` writes of a playbook for a race of two."""
    seats = (1, 2) if race_policy.seats_apart(game) else (1,)
    _require_rows(game, len(seats))
    return table_of([_arrays(game, player, seat) for seat in seats])


def _require_rows(game: Game, seats: int) -> None:
    if (count := seats * game.goal_steps**2 * len(game.general_turn.situations)) > MOST_ROWS:
        raise InputError(
            f"The policy of {game} has {count:,} rows; the limit for a table is {MOST_ROWS:,}. "
            "Export it as .json, or use the arrays of `policy_arrays` in Python."
        )


def table_of(seats: list[PolicyArrays]) -> Iterator[tuple[Any, ...]]:
    """Yield a header, and then a row for each seat, pair of scores and situation.

    After the first five columns come only those that this policy needs.
    """
    game, turn = seats[0].game, seats[0].game.general_turn
    _require_rows(game, len(seats))
    parts = [_columns(policy) for policy in seats]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    # Usually a turn's end is worth what the other player's next turn is not.
    mirrored = all(
        np.abs(own.end_chance + other.win_chance.T - 1).max() <= _ROUNDING
        for own, other in zip(seats, seats[::-1], strict=True)
    )
    needed = {
        "roll_again": columns["roll_again"].any(),
        "seat": race_policy.seats_apart(game),
        "first_throw": len(turn.throws(turn.opening)) > 1,
        "end_chance": turn.has_choices or not mirrored,
    }
    header = tuple(name for name in columns if needed.get(name, True))
    yield header
    yield from zip(*(columns[name].tolist() for name in header), strict=True)


def _columns(policy: PolicyArrays) -> dict[str, NDArray[Any]]:
    mine, theirs, situation = np.indices(policy.stop_from.shape).reshape(3, -1)
    return {
        "my_score": policy.axes["my_score"][mine],
        "their_score": policy.axes["their_score"][theirs],
        "situation": policy.axes["situation"].astype(object)[situation],
        "stop_from": policy.stop_from.ravel(),
        "win_chance": policy.win_chance[mine, theirs],
        "roll_again": _later_rolls(policy).ravel(),
        "seat": np.full(len(mine), policy.seat),
        "first_throw": policy.first_throw.astype(object)[mine, theirs],
        "end_chance": policy.end_chance[mine, theirs],
    }


def _later_rolls(policy: PolicyArrays) -> NDArray[np.object_]:
    """Return the totals above `stop_from` on which it rolls after all, as in `34..41 60..99`."""
    roll, totals = np.moveaxis(policy.roll, 2, -1), policy.axes["total"].tolist()
    texts = np.full(roll.shape[:-1], "", object)
    for place in np.argwhere((roll[..., 1:] > roll[..., :-1]).any(axis=-1)):
        line = roll[tuple(place)]
        changes = np.flatnonzero(line[1:] != line[:-1])[int(line[0]) :].reshape(-1, 2).tolist()
        texts[tuple(place)] = " ".join(f"{totals[a + 1]}..{totals[b]}" for a, b in changes)
    return texts


def describe(policy: PolicyArrays) -> list[Block]:
    """Return what a notebook says of the arrays."""
    spans = [
        (name, f"{len(axis):,}, from {axis[0]} to {axis[-1]}" if len(axis) > 1 else str(axis[0]))
        for name, axis in policy.axes.items()
    ]
    seat = f", in seat {policy.seat}" * race_policy.seats_apart(policy.game)
    return [
        Heading(f"The policy of {policy.game}{seat}"),
        Table(["array", "axes"], [(name, ", ".join(d)) for name, d in policy.dims.items()], "ll"),
        Facts(spans),
    ]


def panels(policy: PolicyArrays) -> list[Panel]:
    """Return maps of the scores: the chance of winning, and where it stops in some situations."""
    turn = policy.game.general_turn

    def panel(title: str, heights: NDArray[Any], label: str) -> Panel:
        def draw(axes: Axes) -> None:
            scores = [policy.axes[name] for name in _SCORES]
            mesh = axes.pcolormesh(*scores, heights.T, rasterized=True)
            axes.figure.colorbar(mesh, ax=axes, label=label)
            axes.set(xlabel="my score", ylabel="their score")

        return Panel(title, draw)

    found = []
    for j in range(min(turn.model.stoppable_count, 6)):
        where = f", with {turn.situation_word} {turn.situations[j]}" * turn.situation_matters
        found.append(panel(f"Where to hold{where}", policy.stop_from[..., j], "stop from"))
    return [*found, panel("As the turn begins", policy.win_chance, "chance of winning")]
