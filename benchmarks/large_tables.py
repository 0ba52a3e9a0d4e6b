"""What NEAR_OPTIMAL gives away: python -m benchmarks.large_tables [replies | games] [NAME]..."""

import sys
from collections import Counter
from dataclasses import fields, replace
from functools import reduce
from typing import Any

import numpy as np

import dicesearch as ds
from dicesearch.evaluate.playing import play_games
from dicesearch.positions.large_table import Estimates
from dicesearch.rules.between_turns import Phase, Scores
from dicesearch.solvers.game_solver import GameSolver

SOLVED = {
    "pig-3": ("pig", {"players": 3}),
    "pig-4": ("pig", {"players": 4, "goal": 72}),
    "farkle-simple-3": ("farkle-simple", {"players": 3}),
    "farkle-simple-4": ("farkle-simple", {"players": 4, "goal": 2000}),
    "farkle-3": ("farkle", {"players": 3, "goal": 4000}),
    "farkle-4": ("farkle", {"players": 4, "goal": 1500}),
    "zombie-3": ("zombie", {"players": 3}),
    "zombie-4": ("zombie", {"players": 4, "goal": 6}),
    "notone-3": ("notone", {"players": 3}),
    "notone-4": ("notone", {"players": 4, "rounds": 1}),
}
PLAYED = {"pig": 50_000, "farkle-simple": 10_000, "farkle": 10_000, "notone": 5_000, "zombie": 1000}


class LeaderOnly(Estimates):
    """It plays as if the rival whom it is least likely to beat were the only one."""

    def _worth(self, phase: Phase, scores: Scores, seat: int) -> Any:
        if phase.played or phase.part != "main":
            return super()._worth(phase, scores, seat)
        rivals = (each for each in range(self.game.players) if each != seat)
        return reduce(np.minimum, (self._beats(phase, scores, seat, each) for each in rivals))


def replies(name: str) -> list[str]:
    """Return what an exact best reply gains, and how far the estimates are from its chances."""
    game = ds.Game.named(SOLVED[name][0], **SOLVED[name][1])
    near, met = ds.strategy("NEAR_OPTIMAL", game), Counter()
    solve = GameSolver(game, None, near, is_checked=False)
    state = solve.solve()
    gains = state["values"][0] - GameSolver(game, near, near).solve()["values"][0]
    play_games(game, near, near, 200, 0, met)
    true, estimated = (
        np.array([game.turn.best_play(values.stakes(at)).value for at in met])
        for values in (solve.build_value_function(state), near.value_function)
    )
    errors = 100 * np.abs(true - estimated).repeat(list(met.values()))
    return [str(game), f"{100 * gains.max():.3f}", f"{errors.mean():.1f}", f"{errors.max():.1f}"]


def games(name: str, players: int) -> list[str]:
    """Return what one NEAR_OPTIMAL wins above a fair share, at a table of each other strategy."""
    game = ds.Game.named(name, players=players)
    near = ds.strategy("NEAR_OPTIMAL", game)
    kept = {each.name: getattr(near.values, each.name) for each in fields(Estimates)}
    leader_only = replace(near, values=LeaderOnly(**kept))
    cells = [f"`{name}`, {players}"]
    for rival in (leader_only, ds.strategy("EXP", game), _best_cutoffs(game, near)):
        value, error = play_games(game, near, rival, PLAYED[name], 0).estimate
        cells.append(f"{100 * (value - 1 / players):+.1f} ± {196 * error:.1f}")
    return cells


def _best_cutoffs(game: ds.Game, near: ds.Strategy) -> ds.Strategy:
    """Of some multiples of EXP's cutoffs, the one that leaves NEAR_OPTIMAL least, on other dice."""
    usual = game.unit * np.array(game.turn.highest_mean_cutoffs)
    tried = [ds.strategy(np.rint(usual * k).astype(int), game) for k in (0.8, 1.2, 1.5, 1.8, 2.2)]
    count = PLAYED[game.name] // 4
    return min(tried, key=lambda rival: play_games(game, near, rival, count, 1).estimate[0])


def main(table: str = "replies", *names: str) -> None:
    """Print the rows of one table of docs/large-tables.md."""
    if table == "replies":
        rows = map(replies, names or SOLVED)
    else:
        rows = (games(name, players) for name in names or PLAYED for players in (5, 8))
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
