"""Hill-climb a player's weights.

Games are too noisy to test one change at a time. So a probe moves every weight a step up or down at
random, and plays that and its mirror image on the same dice; their difference estimates the slope
along all the weights at once (simultaneous perturbation). The climber jitters around the summit,
so the answer is an average of its later places.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Unpack

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.games.backgammon.deals import deals_for, estimate, play_deals
from dicesearch.games.backgammon.players import TUNED, Named, find_player, require_weights
from dicesearch.games.backgammon.round_robin import MOST_PLAYERS
from dicesearch.games.backgammon.styles import FEATURES, STEPS, STYLES
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.chance import fill_throws
from dicesearch.kernels.threads import in_parallel
from dicesearch.runner import driver
from dicesearch.runner.driver import RunOptions
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome, Search
from dicesearch.runner.workers import Workers

MOST_TEST_GAMES = 10**6
_ITERATIONS = 100
_PROBES, _DEALS_A_PROBE = 32, 16
_RATE = 3.0
_FIRST_TUNING_DEAL = 2**61
"""The test and every match count their deals from 0, so they never meet the tuning dice."""


def tune(
    start: Named = "balanced",
    *,
    against: Named | Sequence[Named] = tuple(STYLES),
    test_games: int = 10_000,
    **options: Unpack[RunOptions],
) -> Run:
    """Climb toward more points a game against a field or one player; 100 iterations by default.

    The result comes from `test_games` games on other dice. The run can be named as a player.
    """
    field = against if isinstance(against, Sequence) and not isinstance(against, str) else [against]
    limits.require_whole("The number of opponents", len(field), 1, MOST_PLAYERS)
    settings = {
        "start": find_player(start),
        "against": [find_player(player) for player in field],
        "test_games": test_games,
    }
    if options.get("iterations") is None and options.get("time") is None:
        options["iterations"] = _ITERATIONS
    return driver.start(Tune, settings, **options)


class Tune(Search):
    """The search behind `tune`. The state has the `climber`, and its running average, `weights`."""

    kind = TUNED
    ends = False

    def __init__(self, settings: Tree, seed: int) -> None:
        super().__init__(settings, seed)
        self.start = require_weights(settings["start"]["weights"])
        if len(self.start) > 1:
            raise InputError("`random` has no weights of its own; start from one style.")
        self.field = [require_weights(player["weights"]) for player in settings["against"]]
        self.test_deals = deals_for("--test-games", settings["test_games"], MOST_TEST_GAMES)

    def begin(self) -> Tree:
        """Return a climber that stands at the starting player's weights."""
        return {"climber": self.start[0], "weights": self.start[0], "probe_value": 0.0}

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        """Estimate the slope from one round of probes, and move the climber up it."""
        done, (climber, weights) = (
            state["iterations"],
            require_weights([state["climber"], state["weights"]]),
        )
        calls = (
            (climber, self.field[probe % len(self.field)], self.seed, probe)
            for probe in range(done * _PROBES, (done + 1) * _PROBES)
        )
        slopes, values = zip(*workers.map(_probe, calls), strict=True)
        climber = climber + _RATE * STEPS * np.mean(slopes, axis=0)
        share = 4 / (done + 4)
        return {
            "climber": climber,
            "weights": weights + share * (climber - weights),
            "probe_value": (1 - share) * state["probe_value"] + share * float(np.mean(values)),
            "iterations": done + 1,
        }

    def status(self, state: Tree) -> None:
        """More games always sharpen the weights, so only the budget ends a climb."""

    def gauges(self, state: Tree) -> dict[str, float]:
        """Return the running mean of the probes' points a game."""
        return {"probe_value": state["probe_value"]}

    def outcome(self, state: Tree) -> Outcome:
        """Measure the starting and the tuned weights on dice that the climb never saw."""
        tuned = self._test(require_weights([state["weights"]]))
        return Outcome(
            {
                **_summary(tuned),
                "start": {"name": self.settings["start"]["name"], **_summary(self._start_points)},
                "gain": _summary(tuned - self._start_points),
                "against": [player["name"] for player in self.settings["against"]],
                "tuning_games": state["iterations"] * _PROBES * _DEALS_A_PROBE * 4,
                "test_games": 2 * self.test_deals,
                "weights": dict(zip(FEATURES, state["weights"].tolist(), strict=True)),
            }
        )

    @cached_property
    def _start_points(self) -> Ints:
        return self._test(self.start)

    def _test(self, weights: Floats) -> Ints:
        """Each test deal's points, with the opponents taking equal shares of the deals."""
        points = np.zeros(self.test_deals, np.int64)

        def play(start: int, stop: int, opponent: Floats, first: int) -> None:
            deals = range(first + start, first + stop)
            points[deals] = play_deals(weights, opponent, self.seed, deals)[0]

        for number, opponent in enumerate(self.field):
            first, end = (self.test_deals * n // len(self.field) for n in (number, number + 1))
            in_parallel(play, end - first, 100, opponent, first)
        return points


def _probe(weights: Floats, opponent: Floats, seed: int, probe: int) -> tuple[Floats, float]:
    """The slope in points a game for each step, and the two sides' mean points a game."""
    first = _FIRST_TUNING_DEAL + probe * (_DEALS_A_PROBE + 1)
    coins = np.zeros(len(weights), np.int64)
    fill_throws(seed, 2 * first, 2, coins)  # the dice of a deal that is never played
    signs, deals = 2 * coins - 3, range(first + 1, first + 1 + _DEALS_A_PROBE)
    up, down = (
        play_deals(np.array([weights + way * signs * STEPS]), opponent, seed, deals)[0].mean() / 2
        for way in (1, -1)
    )
    return signs * (up - down) / 2, float(up + down) / 2


def _summary(points: Ints) -> dict[str, float]:
    return estimate(int(points.sum()), int(points @ points), len(points))
