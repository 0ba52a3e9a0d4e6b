"""A card's numbers, and the marks that they give a turn.

A card has some *clauses*. Each has a number, or none, for each group of situations. Neighbouring
groups with the same number share it, so it is printed once and counted once.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.rules.between_turns import LAST_TURNS, MAIN, NO_LIMIT, Phase, Scores, from_seat
from dicesearch.strategies.card.groups import Groups, groups_of

Number = Fraction | None
GOING_FOR_IT = "either", "both", "rival", "own"
NEAR_THE_GOAL = *GOING_FOR_IT, "afresh"
SCORE_CLAUSES = "mark", *NEAR_THE_GOAL, "margin", "careful", "take", "bonus", "per die"
"""Their numbers are in points, as are those of the two for `SEATS`.

    mark      roll while the total is below it
    either    go for it once either score is so high; or `both`, the `rival`'s, or one's `own`
    margin    the lead to finish on, when others have a turn to come
    level     0: the lead to stop on in a turn that nobody follows, so that a tie is enough
    careful   the highest mark, when one more bust would bring the penalty
    take      take over from this total on
    afresh    take nothing over once one's own score is so high, except in a last turn
    bonus     add this to a move that one would roll on from
    per die   throw a die for each so many points that the total is short of the mark

The others are fractions, but for `throw`, which is the place of the throw to make.

    behind    add this part of what one is behind; `ahead` stands in for it when one is ahead
    chase     add this part of the rival's score
    share     add to a move this part of what its total is short of the number for `mark`
    count N   add this much, in steps, for each of that one of the groups' `counts`
"""
SEATS = "early seat", "last seat"
"""A player who sits so counts as this much further behind."""
COUNT = "count "
_PARTS = 50_400
"""Every fraction on a card is a whole number of these."""


class Span(NamedTuple):
    """The groups that share one number of a clause."""

    clause: str
    groups: tuple[int, ...]
    number: Number


@lru_cache(maxsize=8)
def clauses_of(game: Game) -> dict[str, list[int]]:
    """Return the clauses that mean something in a game, each with the groups that it is for."""
    groups, rules, everywhere = groups_of(game), game.between, [0]
    aiming = sorted({*groups.stopping, *groups.throwing * groups.counts_dice})
    is_race, is_high = game.goal is not None, not rules.low_wins
    paces = aiming * (is_high and (is_race or game.rounds > 1))
    found = {
        "mark": aiming,
        "per die": everywhere * groups.counts_dice,
        "throw": groups.throwing * (not groups.counts_dice),
        **{f"{COUNT}{number}": aiming for number in range(len(groups.counts))},
        "behind": paces,
        "ahead": paces,
        **dict.fromkeys(
            SEATS, everywhere * bool(paces and (not is_race or game.finish == "even-turns"))
        ),
        **dict.fromkeys(("chase", *GOING_FOR_IT), aiming * is_race),
        "margin": aiming * (is_high and (not is_race or rules.has_last_turns)),
        "level": aiming
        * (is_high and game.ties != "lose" and (not is_race or rules.has_last_turns)),
        "careful": aiming * (rules.penalty_busts > 1),
        **dict.fromkeys(("take", "afresh"), groups.stopping * game.take_over),
        "share": groups.stopping * (groups.chooses_moves and is_high),
        "bonus": groups.having(groups.is_entered) * groups.chooses_moves,
    }
    return {clause: these for clause, these in found.items() if these}


class Moments(NamedTuple):
    """What a card looks at as some turns begin. Scores are in steps, and `best` is the others'."""

    own: Ints
    best: Ints
    sits_last: Ints
    rounds_left: Ints
    is_careful: Ints
    is_deciding: Ints
    """Whether it is the player's last turn."""
    is_followed: Ints
    """Whether others have a turn after one that is the player's last, or that reaches the goal."""

    @classmethod
    def at(cls, game: Game, phase: Phase, scores: Scores) -> Moments:
        """Return those of some positions, whose scores are numbers or flat arrays."""
        rules, (own, *others) = game.between, from_seat(scores, phase.seat)
        sits_last, left = phase.seat == game.rivals, 1 if game.goal else game.rounds - phase.round
        is_deciding = (phase.part != MAIN or not (game.goal or left > 1)) and not rules.low_wins
        followed: Any = bool(phase.waiting)
        if phase.part == MAIN and game.goal:
            followed = bool(rules.last_turns_after(phase.seat))
        elif phase.part not in (MAIN, LAST_TURNS):  # In a tie-break it goes by what it can see.
            if game.finish == "last-turn":
                followed = game.rivals > 1 and others[0] < game.goal_steps
            elif game.rivals > 1:
                followed = not sits_last
        is_careful = bool(phase.busts) and phase.busts[phase.seat] + 1 == rules.penalty_busts
        parts = own, reduce(np.maximum, others), sits_last, left, is_careful, is_deciding, followed
        return cls(*np.array(np.broadcast_arrays(*parts), int).reshape(len(parts), -1))

    def enough(self, game: Game) -> Ints:
        """Return the total that reaches the goal; or, in the last turn, that takes the lead."""
        usual = game.goal_steps - self.own if game.goal else NO_LIMIT
        return np.where(self.is_deciding, self.best - self.own + 1, usual)


class Kinds(NamedTuple):
    """The situations that a card plays alike: their `groups`, and each count that it uses."""

    of_written: Ints
    groups: Ints
    counts: dict[str, Ints]


@lru_cache(maxsize=256)
def _kinds(groups: Groups, clauses: tuple[str, ...]) -> Kinds:
    counted = (groups.counted(int(clause.removeprefix(COUNT))) for clause in clauses)
    table = np.column_stack([groups.of_written, *counted])
    kinds, of_written = np.unique(table, axis=0, return_inverse=True)
    return Kinds(of_written.ravel(), kinds[:, 0], dict(zip(clauses, kinds.T[1:], strict=True)))


def _scaled(numbers: tuple[Number, ...], scale: Fraction | int) -> Ints:
    """Return each number times the scale, rounded up, and whether it is blank."""
    top, bottom = scale.as_integer_ratio()
    pairs = ((n or 0).as_integer_ratio() for n in numbers)
    return np.array([[-(-a * top // (b * bottom)) for a, b in pairs], [n is None for n in numbers]])


@dataclass(frozen=True, eq=False)
class Rule:
    """`numbers[clause][group]`, for the clauses that it has."""

    game: Game
    numbers: Mapping[str, tuple[Number, ...]]

    @property
    def groups(self) -> Groups:
        """How it sorts the situations."""
        return groups_of(self.game)

    def spans(self, clause: str) -> list[Span]:
        """Return each run of a clause's groups that has one number, or none."""
        numbers, groups = self.numbers.get(clause), clauses_of(self.game).get(clause, [])
        runs = groupby(groups, lambda group: numbers[group] if numbers else None)
        return [Span(clause, tuple(these), number) for number, these in runs]

    @property
    def printed(self) -> Iterator[Span]:
        """Its numbers."""
        clauses = (clause for clause in clauses_of(self.game) if clause in self.numbers)
        return (s for clause in clauses for s in self.spans(clause) if s.number is not None)

    @property
    def size(self) -> int:
        """How many numbers it has."""
        return len([*self.printed])

    def with_span(self, span: Span) -> Rule:
        """Return the rule with that number for those groups."""
        before = self.numbers.get(span.clause, (None,) * len(self.groups.labels))
        after = tuple(span.number if group in span.groups else n for group, n in enumerate(before))
        numbers = {**self.numbers, span.clause: after}
        return Rule(self.game, {k: v for k, v in numbers.items() if any(n is not None for n in v)})

    @cached_property
    def kinds(self) -> Kinds:
        """The situations that it plays alike."""
        return _kinds(self.groups, tuple(sorted(c for c in self.numbers if c.startswith(COUNT))))

    def by_kind(self, clause: str, scale: Fraction | int, otherwise: Any = 0) -> Ints:
        """Return a clause's number for each kind, times a `scale` that makes it whole."""
        if clause not in self.numbers:
            return otherwise + 0 * self.kinds.groups
        found, is_blank = _scaled(self.numbers[clause], scale)[:, self.kinds.groups]
        return np.where(is_blank, otherwise, found)

    def steps(self, clause: str, otherwise: Any = 0) -> Ints:
        """The same for a clause whose numbers are points."""
        return self.by_kind(clause, Fraction(1, self.game.unit), otherwise)

    def only_steps(self, clause: str) -> int:
        """Return the number of a clause that has one for all groups, in steps; or 0."""
        return int((self.numbers.get(clause, (0,))[0] or 0) / self.game.unit)

    def bonuses(self, parts: int) -> tuple[Ints, Ints]:
        """Return, in so many parts of a step: each kind's bonus at a total of 0, and how much less
        it is for each step."""
        share = self.by_kind("share", parts)
        return parts * self.steps("bonus") + share * self.steps("mark"), share

    def least_taken(self, moments: Moments) -> Ints:
        """Return the least total that is taken over in each [turn, kind], in steps."""
        is_near = moments.own[:, None] >= self.steps("afresh", NO_LIMIT)
        declines = is_near & (moments.is_deciding[:, None] == 0)
        return np.where(declines, NO_LIMIT, self.steps("take", NO_LIMIT))

    def marks(self, moments: Moments) -> Ints:
        """Return the mark for each [turn, kind], in steps."""
        game, has = self.game, self.numbers.__contains__
        own, best, sits_last, rounds_left, is_careful, is_deciding, is_followed = (
            part[:, None] for part in moments
        )
        added: Any = sum(
            self.by_kind(clause, _PARTS) * n for clause, n in self.kinds.counts.items()
        )
        if has("chase"):
            added = added + self.by_kind("chase", _PARTS) * best
        added = added * rounds_left
        if has("behind") or has("ahead"):
            behind = best - own + np.array([*map(self.only_steps, SEATS)])[sits_last]
            part = self.by_kind("behind", _PARTS)
            added = added + behind * np.where(behind < 0, self.by_kind("ahead", _PARTS, part), part)
        whole = _PARTS * rounds_left
        marks = self.steps("mark") + (2 * added + whole) // (2 * whole)
        leading = (
            best - own + np.where(is_followed, self.steps("margin", 1), self.steps("level", 1))
        )
        if game.goal:
            finish, never = np.maximum(game.goal_steps - own, leading), game.goal_steps
            scores = np.maximum(own, best), np.minimum(own, best), best, own
            goes: Any = False
            for clause, score in zip(GOING_FOR_IT, scores, strict=True):
                goes = goes | (score >= self.steps(clause, never)) if has(clause) else goes
            marks = np.where(goes, finish, np.minimum(marks, finish))
        if has("careful"):
            marks = np.where(
                is_careful, np.minimum(marks, self.steps("careful", limits.CUTOFF)), marks
            )
        marks = np.where(is_deciding, leading, marks)
        return np.clip(marks, least_of(game, own).clip(1), limits.CUTOFF)

    def to_tree(self) -> dict[str, list[str | None]]:
        """Return the numbers as text."""
        return {k: [None if n is None else str(n) for n in v] for k, v in self.numbers.items()}

    @classmethod
    def from_tree(cls, game: Game, tree: Mapping[str, Sequence[str | None]]) -> Rule:
        """Return the rule that `to_tree` stored, or raise a ValueError if it is unsound."""
        known, size = clauses_of(game), len(groups_of(game).labels)
        rule = cls(game, {})
        for clause, numbers in tree.items():
            if clause not in known or len(numbers) != size:
                raise ValueError("its card is for other rules")
            allowed = {str(number): number for number in numbers_for(game, clause)}
            if not {*numbers} <= {None, *allowed}:
                raise ValueError("its card has a number that no card can have")
            for group in known[clause]:
                rule = rule.with_span(Span(clause, (group,), allowed.get(numbers[group] or "")))
        return rule


def more_is_better(game: Game) -> bool:
    """Say whether a card minds only the highest of the moves that lead to one situation."""
    return game.between.sign > 0 and game.between.over is None and not game.between.is_exact


def least_of(game: Game, own: Ints) -> Ints:
    """Return the least that may be banked on these scores."""
    return np.maximum(game.between.least(own), game.turn.steps(game.least))


_SMALL_PARTS = (
    "1/50 1/40 1/30 1/25 1/20 1/16 1/14 1/12 1/10 1/9 1/8 1/7 1/6 1/5 1/4 1/3 2/5 1/2 3/5 2/3 3/4"
)
_MULTIPLES = "1 3/2 2 3 4 6"
_SHARES = "1/50 1/25 1/20 1/15 1/12 1/10 1/8 1/6 1/5 1/4 1/3 2/5 1/2 3/5 2/3 3/4"
_FOR_EACH = "1/10 1/8 1/6 1/5 1/4 1/3 1/2 2/3 1 3/2 2 3 4 5"


@lru_cache(maxsize=256)
def numbers_for(game: Game, clause: str) -> list[Fraction]:
    """Return the numbers that a clause may have, from the lowest: those that are easy to keep in
    mind. A score has at most two digits before its zeros, or is so far from the goal."""
    if clause == "level":
        return [Fraction(0)]
    if clause == "throw":
        return [*map(Fraction, range(int(np.diff(game.written.first_throw).max())))]
    if clause in SCORE_CLAUSES or clause in SEATS:
        highest = game.goal_steps - 1 if clause in NEAR_THE_GOAL else 3 * game.turn.scale
        if game.goal and clause in ("mark", "take"):
            highest = 2 * game.goal_steps - game.between.floor
        if game.between.low_wins:
            highest = game.highest_total
        scores = range(game.unit, game.unit * min(max(1, highest), limits.CUTOFF) + 1, game.unit)
        ends = (0, game.goal_steps * game.unit) if clause in NEAR_THE_GOAL else (0,)
        found = [
            Fraction(n)
            for n in scores
            if n == game.unit or any(len(str(abs(n - end)).rstrip("0")) <= 2 for end in ends)
        ]
    elif clause in ("share", "chase"):
        found = [*map(Fraction, (_SHARES if clause == "share" else _SMALL_PARTS).split())]
    else:
        words = _FOR_EACH if clause.startswith(COUNT) else f"{_SMALL_PARTS} {_MULTIPLES}"
        found = [*map(Fraction, words.split())]
    has_sign = clause in (*SEATS, "bonus") or clause.startswith(COUNT)
    return [*(-n for n in reversed(found)), *found] if has_sign else found
