"""Strategies that are a table: for each position, a rule by which to play the turn."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.openings import start_policy
from dicesearch.positions.turn_table import TurnTable, place_of
from dicesearch.rules.between_turns import Phase, Position, Scores, from_seat
from dicesearch.strategies.base import Strategy, farthest_need, goes_past_goal, other_game
from dicesearch.strategies.turn_rules import TAKING, TurnRules
from dicesearch.turn.flows import stacked
from dicesearch.turn.interface import Play


@dataclass(frozen=True, eq=False)
class Tabled(Strategy):
    """`which` numbers one of the `rules` for each position, laid out as `place_of` says.

    Whatever its rule, it rolls on below the least bank. It decides all that the table can tell
    apart: past the goal if it has an axis for its own score, and in a last turn if the rival's
    scores go on past the goal.
    """

    game: Game
    which: Ints = field(repr=False)
    rules: TurnRules = field(repr=False)

    @property
    def sees_seat(self) -> bool:
        return self.which.shape[1] > 1

    def decides_past_goal(self, game: Game) -> bool:
        return goes_past_goal(game) and self.which.shape[2] > 1

    def decides_last_turns(self, game: Game) -> bool:
        return self.own_last_turns(game) > 0

    def own_last_turns(self, game: Game) -> int:
        return (
            max(0, self.which.shape[3] + game.between.floor - game.goal_steps) if game.goal else 0
        )

    @property
    def decides_moves(self) -> bool:
        return len(self.rules.picks) > 0

    @property
    def decides_taking_over(self) -> bool:
        return bool((self.rules.changes[:, 0] <= TAKING).any())

    def require_fit(self, game: Game) -> None:
        replays = [each.ties == "replay" for each in (game, self.game)]
        lacks_tie_breaks = replays == [True, False] and self.decides_last_turns(self.game)
        if game != replace(self.game, ties=game.ties) or lacks_tie_breaks:
            raise other_game(self.name, self.game, game)

    def play_at(self, game: Game, at: Position, drawn: int = 0) -> Play:
        rule, need = map(int, self._rule_and_need(game, *at))
        play = self.rules.play(game, at.seat, rule, game.between.least(at.own), need or None)
        return start_policy(game, at, play, self.rules.takes(game, rule))

    def was_asked(self, game: Game, phase: Phase, scores: Scores) -> bool:
        """Whether it has an answer here. Elsewhere it has the last rule, which is then empty."""
        rule, _ = self._rule_and_need(game, phase, scores)
        return bool(rule < len(self.rules) - 1 or self.rules.tops[rule])

    def _rule_and_need(self, game: Game, phase: Phase, scores: Scores) -> tuple[Any, Any]:
        rules, (own, *others) = game.between, from_seat(scores, phase.seat)
        where = rules.floor, phase.stage(rules.memories), phase.seat, own, *others
        rule = self.which[place_of(self.which.shape, *where)]
        return rule, self._needs(game, rule, own, reduce(np.maximum, others, 0)) if game.goal else 0

    def play_keys(self, game: Game, phase: Phase, scores: Ints) -> tuple[Any, ...]:
        rule, need = self._rule_and_need(game, phase, scores)
        if self.decides_moves and not game.turn.may_stop(0, limits.CUTOFF):
            return (rule,)
        return rule, np.minimum(need, farthest_need(game, self.rules.tops[rule]))

    def _needs(self, game: Game, rules: Ints, own: Ints, best: Ints | int) -> Ints:
        """The totals on which it stops, and beyond which no points count in choosing its moves."""
        free = self.decides_past_goal(game) | (np.asarray(best) >= game.goal_steps)
        return np.maximum(targets(game, own, best), self.rules.tops[rules] * free)

    @cached_property
    def _known(self) -> dict[bool, TurnTable]:
        return {}

    def turn_table(self, game: Game, last_turns: bool = False) -> TurnTable:
        """Each different turn is followed only once."""
        if last_turns in self._known:
            return self._known[last_turns]
        turn, which, (entry, floor) = (
            game.turn,
            self.which,
            (game.between.entry, game.between.floor),
        )
        owns, bests = np.arange(max(2, which.shape[2])), np.arange(which.shape[-1])
        if last_turns:
            owns = bests
        elif game.goal:
            owns, bests = np.arange(game.goal_steps - floor), bests[: game.goal_steps - floor]
        rules = which.take(owns, axis=2, mode="clip")[..., : len(bests)]
        owns, bests = floor + owns.reshape(-1, *[1] * (rules.ndim - 3)), floor + bests
        if last_turns:  # Only these are read, so the others take the rule of the very last.
            rules = np.where((bests >= game.goal_steps) & (owns <= bests), rules, which.flat[-1])
        leasts = game.between.least(owns)
        seats = np.arange(game.players).reshape(-1, *[1] * (rules.ndim - 2)) * game.between.own_dice
        if game.between.own_dice:
            rules = rules + 0 * seats
        far = farthest_need(game, self.rules.tops[rules])
        needs = 0 * rules
        if game.goal:
            needs = np.minimum(far, self._needs(game, rules, owns, bests)).clip(1)
        span = int(needs.max()) + 1
        keys = (rules.astype(np.int64) * span + needs) * 2 + (leasts > 0)
        keys = keys * game.players + seats if game.between.own_dice else keys * game.players
        keys, rows = np.unique(keys, return_inverse=True)
        width = min(far.max(), needs.max() or far.max()) + turn.longest
        limits.require_memory(self.name, 16.0 * len(keys) * width, "Simulate it instead.")
        ended = []
        for key, seat in (divmod(each, game.players) for each in keys.tolist()):
            rule, need = divmod(key // 2, span)
            ended.append(
                self.rules.play(game, seat, rule, key % 2 * entry, need or None).flows.ended
            )
        self._known[last_turns] = TurnTable(stacked(ended), rows.reshape(rules.shape), floor)
        return self._known[last_turns]

    def to_tree(self) -> dict[str, Any]:
        which = self.which.astype(np.min_scalar_type(-len(self.rules)))
        return {"game": self.game.to_json(), "which": which, "rules": self.rules.to_tree()}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        game, rules = Game(**tree["game"]), TurnRules.from_tree(tree["rules"])
        which = np.asarray(tree["which"], np.int32)
        return cls(tree["name"], game, which, rules)._require_sound(
            which.ndim in (4, 3 + max(1, game.rivals))
            and which.size
            and 0 <= which.min() <= which.max() < len(rules)
        )


class Watcher(Tabled):
    """It looks at the others' scores, its seat or what lasts in a race; or at anything, in rounds
    with visible scores."""

    kind = "watcher"
    looks_at = "scores"
    sees_rivals = True

    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints:
        return scores[:, which]


class Pacer(Tabled):
    """It looks at most at the round and its own score, so its result is independent of others'."""

    kind = "pacer"
    looks_at = "round and the banked score"

    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints:
        return scores[:, which] * (np.arange(len(scores)) == seat)[:, None]


def targets(game: Game, own: Ints, best: Ints | int) -> Ints:
    """Return the total that reaches the goal of a race; or in a last turn, that takes the lead."""
    return np.maximum(game.goal_steps, np.add(best, 1)) - own


def tabled(name: str, game: Game, which: Ints, rules: TurnRules) -> Tabled:
    """Return the strategy with this table, of the kind that the solvers can treat most simply."""
    stages, seats, own, *others = which.shape
    watches = max(seats, *others) > 1 or (game.seats_matter and stages * own ** (not game.goal) > 1)
    return (Watcher if watches else Pacer)(name, game, which, rules)
