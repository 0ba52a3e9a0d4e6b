"""How a strategy does against best play, and where it gives most away.

A turn's *cost* is the value of playing it best, less that of playing it by the strategy, with best
play afterwards. The costs of all positions, each times how often the strategy gets there, add up
to all that it loses. So the largest of those products are the mistakes most worth mending.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from dicesearch.errors import SolverError
from dicesearch.evaluate.decisions import NOTHING, wrong_choices, wrong_offer, wrong_stops
from dicesearch.evaluate.playing import Met, estimates_of, play_games, usual_games
from dicesearch.game import Game
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import MAIN, Position
from dicesearch.runner.run import Tree
from dicesearch.solve import hidden, matchups
from dicesearch.solve.given import earned
from dicesearch.solve.regrets import Regret, Regrets
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.plan import stakes_by_score
from dicesearch.turn.interface import BestPlay, Play

LISTED, _LOOKED_AT = 5, 200
_FEWER_GAMES = 5
"""A review plays so many times fewer games than `simulate` does."""


@dataclass(frozen=True)
class Reviewer:
    """Measures strategies against the `best` one."""

    game: Game
    best: Strategy

    @cached_property
    def _regrets(self) -> Regrets | None:
        values = self.best.value_function
        is_solved_race = self.game.goal and not (estimates_of(self.best) or self.game.take_over)
        try:
            return Regrets(self.game, values) if values and is_solved_race else None
        except SolverError:
            return None

    def prepared(self) -> Self:
        """Work out what all reviews share, so that they can then go side by side."""
        _ = self._regrets
        return self

    def review(self, player: Strategy) -> Tree:
        """Return its value `against_best`, that in each seat, and its `mistakes`.

        Those are listed in a race that is small enough to follow, and in one hidden round. At a
        table that is too large to solve, all is found in some games that are really played.
        """
        if estimates := estimates_of(self.best):
            return self._in_some_games(estimates, player)
        values = matchups.seat_values(self.game, player, self.best)
        mistakes = None
        if race := self._regrets:
            found = self.mistakes(race.of(player), race.best, player, race.seats_matter(player))
            mistakes = list(islice(found, LISTED))
        elif self.game.take_over and (best := self.best.value_function):  # It has too many offers.
            mistakes = self._in_some_games(best, player)["mistakes"]
        elif self.game.one_turn and not self.game.seats_matter:
            mistakes = list(self._in_one_turn(player))
        return {"against_best": float(np.mean(values)), "values": values, "mistakes": mistakes}

    def _in_some_games(self, values: Values, player: Strategy) -> Tree:
        game, met = self.game, Met()
        games = usual_games(game, player, self.best)[0] // _FEWER_GAMES
        results = play_games(game, player, self.best, games, 0, met)
        regrets = []
        for at in list(met)[:: max(1, len(met) // games)]:
            if at.phase.part == MAIN or player.decides_last_turns(game):
                cost = values.best_play(at).value - earned(values, at, player.play_at(game, at))
                regrets.append(Regret(at, met[at] / games, float(cost)))
        regrets.sort(key=lambda regret: -regret.times * regret.cost)
        value, stderr = results.estimate
        return {
            "against_best": value,
            "stderr": stderr,
            "exact": False,
            "values": [
                total / count if count else None for count, total, _ in results.sums.tolist()
            ],
            "mistakes": list(islice(self.mistakes(regrets, values, player, True), LISTED)),
        }

    def mistakes(
        self, regrets: Iterable[Regret], values: Values, player: Strategy, seats_matter: bool
    ) -> Iterator[Tree]:
        """Yield the worst decision at each of some positions, with its place and its cost."""
        game, goal, lasting = self.game, self.game.between.goal or np.inf, self.game.between.lasting
        for at, times, cost in islice(regrets, _LOOKED_AT):
            if times * cost < NOTHING:
                return
            best = values.best_play(at)
            decisions = self._decisions(at, player.play_at(game, at), best)
            worst = decisions[0] if decisions else _UNPLACED
            stopped = worst["should"] == "roll" and max(at.scores) < goal
            stopped = stopped and at.own + worst["total"] // game.unit >= goal
            if stopped and not player.decides_past_goal(game):
                continue  # It is made to stop on reaching the goal, so that is no fault of its own.
            yield {
                **worst,
                "seat": at.seat + 1 if seats_matter else None,
                "scores": [score * game.unit for score in (at.own, *at.others)],
                **({"busts": at.phase.busts[at.seat]} if at.phase.busts else {}),
                **(
                    {"memory": lasting.memories[at.phase.memory]}
                    if lasting and lasting.memories[1:]
                    else {}
                ),
                **({"round": at.phase.round + 1} if game.rounds > 1 else {}),
                "times": times,
                "cost": cost,
                "loss": times * cost,
            }

    def _in_one_turn(self, player: Strategy) -> Iterator[Tree]:
        game = self.game
        worth = hidden.worth_to_aim_at(game, hidden.final_distribution(game, self.best))[0]
        best = game.turn.best_play(stakes_by_score(game, worth, 1).at(0))
        for decision in self._decisions(game.between.first, player.usual_play(game), best)[:LISTED]:
            yield {**decision, "seat": None, "scores": None}

    def _decisions(self, at: Position, play: Play, best: BestPlay) -> list[Tree]:
        """The play's wrong decisions, the most costly first."""
        kinds = wrong_offer, wrong_stops, wrong_choices
        found = [decision for wrong in kinds for decision in wrong(self.game, at, play, best)]
        return sorted(found, key=lambda decision: -decision["loss"])


_UNPLACED: Tree = {"total": None, "situation": None, "roll": None, "should": "choose other dice"}
