"""What a finished card is worth, where it loses most, and whether its entry plays the same."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from dicesearch import limits
from dicesearch.equilibria.solved import cached_run, near_optimal, optimal, solving_seconds
from dicesearch.errors import SolverError
from dicesearch.evaluate.playing import estimates_of, play_games
from dicesearch.evaluate.reviews import Reviewer
from dicesearch.game import Game
from dicesearch.kernels.arrays import padded
from dicesearch.reading.entries.reading import running
from dicesearch.runner.run import Tree
from dicesearch.search.card.sample import Sample
from dicesearch.solve import matchups
from dicesearch.solve.regrets import Regret
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.built_in import OPTIMAL
from dicesearch.strategies.card.entry import source_of
from dicesearch.strategies.card.rule import Rule, Span
from dicesearch.strategies.card.strategy import ByCard
from dicesearch.strategies.card.turns import CardTurns

_THREE_PLAYER_SECONDS = 1_200
_MOST_MOVES_TO_FOLLOW = 3e9
_GAMES, _GAMES_WITH_EXITS = 40_000, 4_000
_CHECKED_TURNS, _MOST_LISTED = 6, 3


def plays_best(game: Game) -> bool:
    """Say whether a card is measured against best play, and not against NEAR_OPTIMAL."""
    if game.players != 3:
        return game.players == 2
    return bool(cached_run(game)) or solving_seconds(game) <= _THREE_PLAYER_SECONDS


@dataclass(frozen=True)
class Measurer:
    """Measures cards against best play if `against_best`, and else against NEAR_OPTIMAL."""

    game: Game
    against_best: bool
    _values: dict[tuple[Span, ...], float] = field(default_factory=dict)

    @cached_property
    def rival(self) -> Strategy:
        """The one in every other seat."""
        return optimal(self.game, OPTIMAL[0]) if self.against_best else near_optimal(self.game)

    @cached_property
    def seconds(self) -> float:
        """About how long an exact value takes; infinity if there is to be none."""
        game, rules = self.game, self.game.between
        if not self.against_best:
            return np.inf
        seconds = matchups.solving_seconds(game, ByCard("", Rule(game, {})), self.rival)
        if not game.goal or not (rules.penalty or rules.has_exits or rules.bust_pays):
            return seconds
        # Then each different turn is followed by itself, and once more for each offer.
        span, turn = game.goal_steps - rules.floor, game.general_turn
        turns = (
            span**2 * max(1, rules.penalty_busts) if turn.model.stoppable_count > 1 else 20 * span
        )
        moves = len(game.written.gain) * (span if turn.model.stoppable_count else 1)
        work = turns * moves * (span if game.take_over else 1) / rules.memories
        return seconds + 5 if work <= _MOST_MOVES_TO_FOLLOW else np.inf

    def value(self, rule: Rule) -> float:
        """Return its exact value, over the seats."""
        if (key := tuple(rule.printed)) not in self._values:
            self._values[key] = matchups.score_candidate(
                self.game, ByCard("the card", rule), self.rival
            )
        return self._values[key]

    def figures(self, rule: Rule, seed: int) -> Tree:
        """Return its `value`, that in each seat, and an `interval` unless they are `exact`."""
        game, card = self.game, ByCard("the card", rule)
        if self.seconds <= limits.SOLVE_SECONDS / 24:
            values = matchups.seat_values(game, card, self.rival)
            found = {"value": float(np.mean(values)), "values": values}
            return found | {"exact": True, "interval": None, "games": None}
        games = _GAMES_WITH_EXITS if game.between.has_exits else _GAMES
        games *= 1 if estimates_of(self.rival) else 5
        results = play_games(game, card, self.rival, games, seed)
        (value, stderr), sums = results.estimate, results.sums
        found = {"value": value, "values": (sums[:, 1] / sums[:, 0]).tolist(), "exact": False}
        return found | {"interval": [value - 1.96 * stderr, value + 1.96 * stderr], "games": games}

    def mistakes(self, rule: Rule, sample: Sample) -> list[Tree]:
        """Return the positions of the sample at which it gives most away."""
        values = self.rival.value_function
        assert values
        regrets = [
            Regret(at, times, values.best_play(at).value - earned)
            for at, times, earned in sample.earnings(rule)
        ]
        different = {round(each.cost, 9): each for each in regrets}  # Mirror images cost alike.
        regrets = sorted(different.values(), key=lambda each: -each.cost)
        reviewer, card = Reviewer(self.game, self.rival), ByCard("the card", rule)
        found = reviewer.mistakes(regrets, values, card, card.sees_seat)
        return [*islice(found, _MOST_LISTED)]

    def check_entry(self, rule: Rule, sample: Sample) -> None:
        """Run the entry that is exported, and see that some of its turns end as were measured."""
        game, entry = self.game, running("the card", source_of(rule), self.game)
        positions = sorted(
            (at for at, _, _ in sample.earnings(rule)), key=lambda at: max(at.scores)
        )
        for place in np.linspace(0, len(positions) - 1, _CHECKED_TURNS).astype(int):
            turns = CardTurns.from_scores(game, *positions[place])
            play = entry.play_at(game, positions[place])
            (measured,), _ = turns.compute_distributions(rule)
            if space := turns.space:
                outcomes, (probabilities,) = play.list_outcomes()
                played = np.bincount(space.find_outcomes(outcomes), probabilities)
                measured = np.bincount(space.find_outcomes(space.outcomes), measured)
            else:
                played = play.flows.ended
            if np.abs(padded(played, len(measured)) - padded(measured, len(played))).sum() > 1e-8:
                raise SolverError("The card's entry does not play as the card was measured.")
