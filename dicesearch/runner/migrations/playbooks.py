"""Playbooks of formats 1 and 2, which had a table for the end of each turn, in five layouts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.positions.values import table_name
from dicesearch.rules.between_turns import LAST_TURNS, TIE_BREAK, Phase
from dicesearch.runner.run import Tree
from dicesearch.turn.stakes import Stakes

_Table = tuple[str, str, list[int], Floats, Any]
"""A table's name, layout, lows, values and errors."""


def playbook(old: Tree, result: Tree) -> Tree:
    """Return the playbook as format 3 stores it."""
    game = Game(**old["game"])
    tables = [
        each if isinstance(each, np.ndarray) else np.array(each, float) for each in old["tables"]
    ]
    if len(tables) != game.rounds * game.players:
        raise ValueError("its playbook has the wrong number of tables")
    if game.goal:
        found = [*_race(game, tables), *_last_turns(game, old, tables[0])]
    else:
        # Format 1 did not name the layout. This is how it chose one.
        by_scores = old.get("layout", "scores" if game.bust_loses == "all" else "") == "scores"
        found = list(_rounds(game, tables, old.get("errors"), by_scores))
    gain = result.get("exploitability") or result.get("check") or 0
    return {
        **{key: old[key] for key in ("kind", "name", "game", "rival")},
        "spaces": [{"name": name, "layout": kind, "lows": lows} for name, kind, lows, *_ in found],
        "tables": [values for *_, values, _ in found],
        "errors": [errors for *_, errors in found],
        "mixed": old.get("mixed", []),
        "bound": old.get("bound", gain + (result.get("truncation") or 0) * bool(game.goal)),
    }


def turn_name(game: Game, number: int, any_seat: bool = False) -> str:
    """Return the name of the table for the start of a turn, as they are counted from 0."""
    return table_name(game.between.phase(number % game.players, number // game.players), any_seat)


def _race(game: Game, tables: list[Floats]) -> Iterator[_Table]:
    """With one or two players, the last axis went on past the goal."""
    alike = game.between.seats_alike and all(np.array_equal(tables[0], each) for each in tables[1:])
    for seat, table in enumerate(tables[:1] if alike else tables):
        values = table[..., : game.goal_steps] if game.rivals else table[0, : game.goal_steps]
        name = turn_name(game, (seat + 1) % game.players, alike)
        yield name, "scores", [0] * game.players, values, None


def _last_turns(game: Game, old: Tree, first: Floats) -> Iterator[_Table]:
    if not game.between.has_last_turns:
        return
    leads = [np.array(each, float) for each in old.get("leads", [])]
    if game.players == 2:  # What each lead is worth stood in every row. This one has them all.
        worth, tie = first[-1, game.goal_steps - 1 :].copy(), old["tie"]
        if game.ties == "replay":
            worth[0] = 1 - game.turn.best_play(Stakes.of(np.array([tie, 1.0]))).value
        leads = [np.array([[1.0], [tie]]), worth[None]]
    for part in (LAST_TURNS, TIE_BREAK)[: 1 + (game.ties == "replay")]:
        for to_play, table in enumerate(leads[1:], 1):
            phase = Phase(0, 0, part, played=(0,), waiting=(0,) * (to_play - 1))
            lows = [1, *[1 - game.goal_steps] * (to_play - 1), 0, 0]
            yield table_name(phase, True), "leads", lows, table[..., None, :], None
    if game.ties == "replay":
        yield table_name(Phase(0, 0, TIE_BREAK), True), "leads", [2, 0], leads[0][1:], None


def _rounds(game: Game, tables: list[Floats], errors: Any, by_scores: bool) -> Iterator[_Table]:
    """The last table held only the payoffs, which now come from the rules."""
    for number, table in enumerate(tables[:-1], 1):
        name, to_play = turn_name(game, number), game.players - number
        if game.rounds == 1:  # Its window had room for all that those still to play could add.
            reach = table.shape[1] - 1 - (to_play + 1) * game.turn.longest
            values = table[1 : number + 1].reshape(number, *[1] * to_play, -1)
            yield name, "leaders", [1, *[0] * (to_play + 1)], values, np.zeros(max(0, reach))
            continue
        known = np.array(errors[number - 1], float) if errors and len(errors[number - 1]) else None
        lows = [0 if by_scores else -(size // 2) for size in table.shape]
        yield name, "scores" if by_scores else "gaps", lows, table, known
