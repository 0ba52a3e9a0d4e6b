"""Positions from real games, by which a card is judged quickly.

What a card loses against best play is the sum, over its turns, of what each gives away with best
play afterwards. So cards are compared by what their turns earn at a sample of positions, for the
stakes of best play.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from dicesearch.errors import EndlessGameError
from dicesearch.evaluate.playing import Met, play_games
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.turn.card_model import BONUS_DENOMINATOR
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import Position
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.card.rule import Moments, Rule
from dicesearch.strategies.card.strategy import ByCard
from dicesearch.strategies.card.turns import CardTurns

_FEWEST_GAMES = 300
_LATE, _THINNEST = 0.9, 0.08


class _Part(NamedTuple):
    """Some turns, each with how often a game has it, and the worth of each [turn, outcome]."""

    turns: CardTurns
    positions: list[Position]
    times: Floats
    stakes: Floats


class Trial(NamedTuple):
    """A rule, with its plans and what they earn in each part of a sample; and the sum of that."""

    rule: Rule
    plans: list[Ints]
    earned: list[Floats]
    score: float


@dataclass(frozen=True)
class Sample:
    """The `parts` differ in their dice or their outcome spaces."""

    parts: list[_Part]

    @classmethod
    def of(cls, rule: Rule, best: Strategy, size: int, seed: int) -> Sample:
        """Return about so many positions of games in which everybody follows a card."""
        game, card = rule.game, ByCard("", rule)
        met, games, values = Met(), max(size // 2, _FEWEST_GAMES), best.value_function
        assert values
        try:
            play_games(game, card, card, games, seed, met)
        except EndlessGameError:  # An early card may never finish against itself.
            met.clear()
            play_games(game, best, best, games, seed, met)
        kept = _thinned(game, met, size, seed)
        alike = defaultdict(list)
        for at in kept:
            turns = CardTurns.from_scores(game, *at)
            alike[turns.seat, turns.space].append((turns, at))
        parts = []
        for each in alike.values():
            turns, positions = (
                CardTurns.concatenate([turns for turns, _ in each]),
                [at for _, at in each],
            )
            times = np.array([kept[at] for at in positions]) / games
            parts.append(_Part(turns, positions, times, _stakes(values, turns, positions)))
        return cls(parts)

    @cached_property
    def _moments(self) -> Moments:
        return Moments(*np.hstack([part.turns.moments for part in self.parts]))

    def tried(self, rule: Rule, like: Trial | None = None) -> Trial:
        """Return how a rule does. Turns that go as they did in a `like` trial are not followed."""
        if like and not _have_like_habits(rule, like.rule):
            like = None
        plans, earned, score = [], [], 0.0
        ends = np.cumsum([len(part.times) for part in self.parts])
        marks = np.split(rule.marks(self._moments), ends[:-1])
        for number, (turns, _, times, stakes) in enumerate(self.parts):
            plans.append(turns.build_plans(rule, marks[number]))
            earned.append(like.earned[number].copy() if like else np.zeros(len(times)))
            changed = (plans[-1] != like.plans[number]).any(axis=1) if like else times > 0
            if changed.any():
                turns.compute_values(rule, plans[-1], np.flatnonzero(changed), stakes, earned[-1])
            score += float((times * earned[-1]).sum())
        return Trial(rule, plans, earned, score)

    def earnings(self, rule: Rule) -> list[tuple[Position, float, float]]:
        """Return each position, how often a game has it, and what the rule's turn earns there."""
        parts = zip(self.parts, self.tried(rule).earned, strict=True)
        return [
            each
            for part, earned in parts
            for each in zip(part.positions, part.times.tolist(), earned.tolist(), strict=True)
        ]


def _thinned(game: Game, met: Met, size: int, seed: int) -> dict[Position, float]:
    """Return about so many of the positions, each with how many it stands for.

    A card's mistakes cost most near the end, so late positions are the likeliest to be kept.
    """
    done = [
        max(at.scores) / game.goal_steps if game.goal else (at.phase.round + 1) / game.rounds
        for at in met
    ]
    times = np.array([*met.values()])
    chances = times * np.maximum(_THINNEST, (np.clip(done, 0, _LATE) / _LATE) ** 8)
    for _ in range(20):
        chances = np.minimum(1, chances * size / chances.sum())
    is_kept = np.diff((np.random.default_rng(seed).random() + chances.cumsum()) // 1, prepend=0) > 0
    return dict(compress(zip(met, (times / chances).tolist(), strict=True), is_kept))


def _have_like_habits(one: Rule, other: Rule) -> bool:
    same = (one.numbers.get(c) == other.numbers.get(c) for c in ("per die", "throw"))
    if one.kinds is not other.kinds or not all(same):
        return False
    return np.array_equal(one.bonuses(BONUS_DENOMINATOR), other.bonuses(BONUS_DENOMINATOR))


def _stakes(values: Values, turns: CardTurns, positions: list[Position]) -> Floats:
    if turns.space:
        return np.array([values.worths(*at, turns.space.outcomes, at.seat) for at in positions])
    stakes = [values.stakes(at) for at in positions]
    totals = np.arange(max(len(each.worth) for each in stakes))
    return np.array(
        [np.append((s.bust, s.wipe), s.worth.take(totals, mode="clip")) for s in stakes]
    )
