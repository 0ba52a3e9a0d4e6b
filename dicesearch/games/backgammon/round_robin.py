"""A round robin of computer players. An iteration is one deal, played by every two of them."""

from collections.abc import Sequence
from itertools import combinations
from typing import Unpack

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.games.backgammon.deals import deals_for, estimate, play_deals
from dicesearch.games.backgammon.players import NAMES, Named, find_player, require_weights
from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.backgammon.games import TALLIES
from dicesearch.runner import driver
from dicesearch.runner.driver import RunOptions
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome, Search
from dicesearch.runner.workers import Workers

MOST_PLAYERS = 16
MOST_GAMES = 10**12
_GAMES = 2_000
_SUMS = ("points", "squares", "field_squares", "tallies")


def match(
    players: Sequence[Named] = NAMES, *, games: int | None = None, **options: Unpack[RunOptions]
) -> Run:
    """Have every two players play `games` games: 2,000 if no budget is given."""
    if isinstance(players, str):
        raise InputError("A match needs a list of two players or more.")
    limits.require_whole("The number of players", len(players), 2, MOST_PLAYERS)
    found = [find_player(player) for player in players]
    for one, other in combinations(found, 2):
        if one["name"] == other["name"]:
            raise InputError(f"{quoted(one['name'])} is named twice; name each player once.")
    if games is not None:
        if options.get("iterations") is not None:
            raise InputError("Give --games or --iterations (pairs of games), not both.")
        options["iterations"] = deals_for("--games", games, MOST_GAMES)
    elif options.get("iterations") is None and options.get("time") is None:
        options["iterations"] = _GAMES // 2
    return driver.start(Match, {"players": found}, **options)


class Match(Search):
    """The search behind `match`.

    Its state is sums of whole numbers, so it cannot depend on how the deals were shared out.
    """

    kind = "backgammon-match"
    ends = False
    unit = "deals"
    keeps_history = False

    def __init__(self, settings: Tree, seed: int) -> None:
        super().__init__(settings, seed)
        self.names = [player["name"] for player in settings["players"]]
        self.weights = [require_weights(player["weights"]) for player in settings["players"]]

    def begin(self) -> Tree:
        """Return the sums of no games."""
        return _no_games(len(self.names))

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        """Play `limit` more deals, shared among the workers, and add their results to the sums."""
        done, tasks = state["iterations"], min(limit, workers.count)
        shares = (
            range(done + limit * task // tasks, done + limit * (task + 1) // tasks)
            for task in range(tasks)
        )
        parts = workers.map(_round_robin, ((self.weights, self.seed, deals) for deals in shares))
        sums = {name: sum((part[name] for part in parts), state[name]) for name in _SUMS}
        return {**sums, "iterations": done + limit}

    def status(self, state: Tree) -> None:
        """More games always narrow the intervals, so only the budget ends a match."""

    def outcome(self, state: Tree) -> Outcome:
        """Return the standings and each pairing's result, with 95% intervals."""
        deals, points = state["iterations"], state["points"]
        order = np.argsort(-points.sum(axis=1), kind="stable")
        pairings = [
            {
                "first": self.names[one],
                "second": self.names[other],
                **estimate(points[one, other], state["squares"][one, other], deals),
                "win_rate": state["tallies"][one, other, TALLIES.index("wins")] / (2 * deals),
            }
            for one, other in combinations(order, 2)
        ]
        standings = [self._standing(state, player) for player in order]
        totals = points.sum(axis=1)
        for row, player in zip(standings, order, strict=True):
            row["rank"] = 1 + int((totals > totals[player]).sum())
        result = {"games": 2 * deals, "standings": standings, "pairings": pairings}
        return Outcome(result, {"matrix": points[np.ix_(order, order)] / (2 * deals)})

    def _standing(self, state: Tree, player: int) -> Tree:
        deals, points = state["iterations"], state["points"][player]
        games_a_deal = 2 * (len(self.names) - 1)
        games = deals * games_a_deal
        tally = dict(zip(TALLIES, state["tallies"][player].sum(axis=0).tolist(), strict=True))
        return {
            "name": self.names[player],
            **estimate(points.sum(), state["field_squares"][player], deals, games_a_deal),
            "wins": int((points > 0).sum()),
            "win_rate": tally["wins"] / games,
            "gammon_rate": (tally["gammons"] + tally["backgammons"]) / games,
            "hits": tally["hits"] / games,
            "risk": tally["shots"] / 36 / tally["contact_turns"],
            "prime": tally["prime"] / tally["contact_turns"],
        }


def _no_games(players: int) -> Tree:
    square = players, players
    shapes = square, square, players, (*square, len(TALLIES))
    return {name: np.zeros(shape, np.int64) for name, shape in zip(_SUMS, shapes, strict=True)}


def _round_robin(weights: list[Floats], seed: int, deals: range) -> Tree:
    sums = _no_games(len(weights))
    # Every pairing has the same dice, so a player's error is taken from its total for each deal.
    totals = np.zeros((len(weights), len(deals)), np.int64)
    for one, other in combinations(range(len(weights)), 2):
        points, tallies = play_deals(weights[one], weights[other], seed, deals)
        both_ways = [one, other], [other, one]
        sums["points"][both_ways] = points.sum(), -points.sum()
        sums["squares"][both_ways] = points @ points
        sums["tallies"][both_ways] = tallies
        totals[[one, other]] += np.array([points, -points])
    return {**sums, "field_squares": (totals**2).sum(axis=1)}
