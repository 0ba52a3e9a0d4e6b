"""Format 6 had five solvers, each with its own progress, and mixtures for plain races only.

An unfinished solve keeps its finished stages, and the finished levels of a race's main part. A race
that is solved in passes keeps its values as the estimates of a new pass.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.positions.mixtures import COLUMN_COUNT
from dicesearch.positions.values import table_name
from dicesearch.rules.between_turns import LOSSES, MAIN, from_seat
from dicesearch.rules.written import BANK
from dicesearch.runner.run import Tree


def convert_playbook(playbook: Tree, rules: Tree) -> Tree:
    """Return a stored playbook of the game with these `rules`, with its mixtures by table."""
    names = [space["name"] for space in playbook["spaces"]]
    mixtures = {}
    if len(playbook["mixed"]):
        shapes = dict(zip(names, map(np.shape, playbook["tables"]), strict=True))
        mixtures = _convert_mixtures(Game(**rules), playbook["mixed"], shapes)
    converted = {key: value for key, value in playbook.items() if key != "mixed"}
    return converted | {"mixtures": [mixtures.get(name) for name in names]}


def _get_table_name(game: Game, seat: int, names: Any) -> str:
    own_name = table_name(game.between.phase(seat), False)
    return own_name if own_name in names else table_name(game.between.phase(seat), True)


def _convert_mixtures(
    game: Game, rows: Any, shapes: dict[str, tuple[int, ...]]
) -> dict[str, Floats]:
    """A row had the seat, the opponents' scores, the mover's, two values of a scoreless turn, and
    the probability of the first."""
    rules = game.between
    converted: dict[str, list[list[float]]] = {}
    for *scores, first_value, second_value, probability in np.array(rows, float).tolist():
        seat, *opponent_scores, own = map(int, scores)
        name = _get_table_name(game, seat, shapes)
        shape = shapes[name][: game.players]
        coordinates = np.add([own, *opponent_scores], shape) - game.goal_steps
        cell = float(np.ravel_multi_index(tuple(coordinates), shape))
        scoreless = [loss for loss in LOSSES if rules.settled(rules.phase(seat), loss, own) == own]
        options = (probability, first_value), (1 - probability, second_value)
        converted.setdefault(name, []).extend(
            [cell, 0, option, weight, kind, 0, 0, value]
            for option, (weight, value) in enumerate(options)
            for kind in (BANK, *scoreless)
            if weight > 0
        )
    return {name: np.array(table_rows, float) for name, table_rows in converted.items()}


def convert_solves(tree: Any, get_game: Callable[[], Game], is_equilibrium: bool) -> Any:
    """Return a run's state, with the state of each solve within it converted."""
    if not isinstance(tree, dict):
        return tree
    if {"progress", "solved", "tables", "mixed"} <= tree.keys():
        return _convert_solve(get_game(), tree, is_equilibrium)
    is_equilibrium = is_equilibrium and "replies" not in tree
    return {key: convert_solves(branch, get_game, is_equilibrium) for key, branch in tree.items()}


def _convert_solve(game: Game, old: Tree, is_equilibrium: bool) -> Tree:
    state = {key: value for key, value in old.items() if key != "mixed"}
    state |= {"progress": {}, "guess": None, "mixtures": {}, "tables": dict(old["tables"])}
    if old["mixed"] is not None and old["kept"]:
        shapes = {name: kept["values"].shape for name, kept in old["kept"].items()}
        state["mixtures"] = _convert_mixtures(game, old["mixed"], shapes)
    progress = old["progress"].get(MAIN, {})
    if "hero" in progress:
        level = _enter_pairs(game, progress, state["tables"], is_equilibrium)
        has_estimates = True
        mixtures = np.zeros((0, COLUMN_COUNT - 1))
    elif "side" in progress:
        level = _count_solved_ring_levels(game, progress, state["tables"])
        has_estimates = bool(progress["passes"]["unsettled"])
        mixtures = np.vstack(
            [
                np.zeros((0, COLUMN_COUNT - 1)),
                *_index_mixtures(game, progress, state["tables"], level),
            ]
        )
    else:
        return state
    if game.between.can_fall and not has_estimates:
        return state
    state["progress"][MAIN] = {
        "level": 0 if game.between.can_fall else level,
        "has_estimates": game.between.can_fall,
        "history": None,
        "slopes": None,
        "mixtures": mixtures[:0] if game.between.can_fall else mixtures,
        "residual": progress.get("gains", 0.0),
    }
    return state


def _enter_pairs(game: Game, progress: Tree, tables: Tree, is_equilibrium: bool) -> int:
    """Copy the values of a race of two into its tables, and return the count of solved levels.

    `worth[side, opponent's score, own score]` was the value of ending a turn so: that of the player
    in the seat `hero` on its own side, and its complement on the other.
    """
    goal = game.goal_steps
    worth = progress["worth"][..., :goal]
    shared_name = table_name(game.between.phase(0), True)
    has_own_tables = table_name(game.between.phase(0), False) in tables
    is_shared = shared_name in tables or (game.between.seats_alike and not has_own_tables)
    for side, values in enumerate(worth):
        name = table_name(game.between.phase(1 - side), is_shared)
        table = tables[name] = tables.get(name, np.zeros((goal, goal, 2))).copy()
        if side == progress["hero"] or is_equilibrium:
            table[..., 0] = values
        if side != progress["hero"] or is_equilibrium:
            table[..., 1] = 1 - values
    # With a table for each seat, a best response took one seat after the other.
    is_complete = is_equilibrium or is_shared or progress["hero"] == 1
    return int(progress["swept"] % (2 * goal - 1)) if is_complete else 0


def _list_main_tables(game: Game, tables: Tree) -> list[str]:
    return list(dict.fromkeys(_get_table_name(game, seat, tables) for seat in range(game.players)))


def _count_solved_ring_levels(game: Game, progress: Tree, tables: Tree) -> int:
    """Cubes of scores with the given `side` were solved in the order of their distance from the
    goal. With one table for all seats, a cube stood for its rotations."""
    side = progress["side"]
    names = _list_main_tables(game, tables)
    shape = tables[names[0]].shape[:-1]
    rotations = range(game.players if len(names) == 1 else 0)
    distances = sorted(
        sum(cube)
        for cube in product(*(range(-(-size // side)) for size in shape))
        if all(cube <= from_seat(cube, seat) for seat in rotations)
    )
    last_level = sum(shape) - len(shape)
    unsolved = distances[progress["solved"] :]
    return int(min(unsolved[0] * side, last_level) if unsolved else last_level)


def _index_mixtures(game: Game, progress: Tree, tables: Tree, level: int) -> Iterator[Floats]:
    """Yield the mixtures of the levels before `level`, by their states' indices in the stage."""
    names = _list_main_tables(game, tables)
    rows = progress["mixed"]
    levels = game.players * (game.goal_steps - 1) - rows[:, 1:-3].sum(axis=1)
    shapes = {name: tables[name].shape for name in names}
    for name, mixtures in _convert_mixtures(game, rows[levels < level], shapes).items():
        first_state = names.index(name) * tables[name][..., 0].size
        yield np.column_stack([first_state + mixtures[:, 0], mixtures[:, 2:]])
