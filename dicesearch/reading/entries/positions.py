"""Which positions of a game an entry must be asked about."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.positions.hopeless import bound_tied_scores, tails
from dicesearch.rules.between_turns import MAIN, Position, with_score
from dicesearch.strategies.base import goes_past_goal
from dicesearch.strategies.watcher import Tabled

NEGLIGIBLE = 1e-11
"""In a game of rounds, and past the goal of a race, scores have no bound. An entry is not asked
about those that no play at all gets to with this chance, and is taken to stop there."""
_MAX_TIE_STEPS = 3_000


def withheld_facts(game: Game) -> dict[str, str]:
    """Return the facts that this game does not have, each with the reason. With no reason, an
    entry that insists is told None."""
    withheld = {"round": "a race has no rounds: go by the scores"} if game.goal else {"goal": ""}
    if not game.penalty:
        withheld["busts"] = "this game has no --penalty, and so counts no busts"
    if game.between.memories == 1:
        withheld["memory"] = "in this game nothing is remembered between turns"
    if game.wins == "low" and game.rivals > 1:
        withheld["their_score"] = (
            "where low wins among three or more, it has no one meaning: use scores"
        )
    if not game.rivals:
        withheld["their_score"] = "in this game there is only one player"
    elif not game.visible:
        hidden = "in this game nobody sees the others play. Give --visible or --game pig, say"
        withheld.update(dict.fromkeys(("their_score", "scores", "seat"), hidden))
    return withheld


@dataclass(frozen=True)
class Positions:
    """The positions that differ to an entry which is told these `facts`, as a table.

    Its axes are the stage, the seat, the entry's own score, and then either the best of the other
    scores or each of them in the order of play. An axis that makes no difference has length 1.
    For an entry that plays its own last turns, the scores go on past the goal.
    """

    game: Game
    facts: Collection[str]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape of the table."""
        game, facts, sees_all = self.game, self.facts, "scores" in self.facts
        rounds = game.rounds if "round" in facts else 1
        if "busts" in facts or "memory" in facts:
            rounds = game.between.memories * max(1, game.between.penalty_busts)
        seats = game.players if sees_all or "seat" in facts else 1
        own, others = self._scores(game.rounds - 1), self._scores(game.rounds)
        if self.plays_last_turns:  # The last score stands for all that no play gets to.
            others += int(np.flatnonzero(self._bound_leads(2) >= NEGLIGIBLE).max()) + 1
            own = others if game.ties == "replay" else own
        own = max(own, 2 * self.decides_past_goal) if self._sees("my_score") else 1
        if game.rivals and self._sees("their_score"):
            return rounds, seats, own, *[others] * (game.rivals**sees_all)
        return rounds, seats, own, 1

    def _sees(self, score: str) -> bool:
        return score in self.facts or "scores" in self.facts

    @property
    def decides_past_goal(self) -> bool:
        """Whether the entry is free to roll on after reaching the goal of a race."""
        return goes_past_goal(self.game) and self._sees("my_score")

    @property
    def plays_last_turns(self) -> bool:
        """Whether it plays for itself once another has reached the goal."""
        return self.game.finish != "at-once" and self._sees("their_score")

    @property
    def count(self) -> int:
        """How many places the table has."""
        return math.prod(self.shape)

    @property
    def highest_need(self) -> int:
        """The total from which the entry is never asked."""
        free = self.decides_past_goal or self.plays_last_turns
        if free and self.game.take_over:  # The turn can begin on an offer as large as the race.
            return self._scores(1) + len(self._tails[1])
        return max(self._scores(1), len(self._tails[1]) if free else 0)

    def needs(self, own: Ints, best: Ints) -> Ints:
        """The same in a race, by its own score and the best of the others."""
        lowest = own if self._sees("my_score") else np.minimum(own, self.game.between.floor)
        return np.where(self.is_free(best), self.highest_need, self.game.goal_steps - lowest)

    def is_free(self, best: Ints) -> Ints:
        """Whether the entry may roll on past the goal, by the best of the other scores."""
        return np.where(best < self.game.goal_steps, self.decides_past_goal, self.plays_last_turns)

    def _scores(self, turns: int) -> int:
        """How many scores a player can have after so many turns."""
        return (
            self.game.goal_steps - self.game.between.floor
            if self.game.goal
            else len(self._tails[turns])
        )

    @cached_property
    def _tails(self) -> list[Floats]:
        """For each number of turns, a bound on the chance that any play scores so much or more."""
        return tails(self.game, self.game.rounds, NEGLIGIBLE)

    def are_reachable(self, scores: Ints) -> Ints:
        """Whether the game's gains can add up to all of `scores[seat, position]`, by position."""
        game = self.game
        if game.penalty or not game.between.is_plain_race:
            return np.ones(scores.shape[1], bool)
        size = max(int(scores.max(initial=0)), *game.between.start) + 1
        gains, is_sum = np.unique(game.written.gain // game.unit), np.arange(size) == 0
        for score in range(size):
            if is_sum[score]:
                is_sum[score + gains[score + gains < size]] = True
        is_reachable = is_sum & (np.arange(size) >= game.first_least)
        for start in filter(None, game.between.start):
            is_reachable[start:] |= is_sum[: size - start]
        is_reachable[0] = True
        return is_reachable[scores].all(axis=0)

    def listed(self) -> tuple[Ints, Ints]:
        """Return the places to ask about, flat, and for each a row as `Asker.rule_at` takes it."""
        game, shape = self.game, self.shape
        number, seat, own, *others = (axis.ravel() for axis in np.indices(shape, np.int32))
        # An axis that makes no difference stands for the score 0.
        lows = [game.between.floor * (size > 1) for size in shape[2:]]
        own, *others = (scores + low for scores, low in zip((own, *others), lows, strict=True))
        if game.goal:
            best = np.max(others, axis=0)
            needs, last = self.needs(own, best), best >= game.goal_steps
            wanted = last | (own < game.goal_steps)
            if last.any():
                leads, catches = self._last_turn_chances(own[last], best[last])
                wanted[last] &= leads * catches >= NEGLIGIBLE
                needs[last] = self._out_of_reach(leads)
        else:
            chances = self._chances(number, seat, own, others)
            wanted = chances >= NEGLIGIBLE
            needs = self._out_of_reach(chances)
        places, others = np.flatnonzero(wanted), others * (game.rivals // len(others))
        in_order = np.array([own, *others])[:, places]
        seats = (np.arange(game.players)[:, None] - seat[places]) % game.players
        leasts = least_asked(game, own[places])
        columns = leasts, needs[places], number[places], seat[places]
        return places, np.vstack([*columns, np.take_along_axis(in_order, seats, axis=0)]).T

    def _out_of_reach(self, chances: Floats) -> Ints:
        """The totals that no play gets to, from positions that have these chances themselves."""
        # Whole powers of 10 leave few different needs, so that more answers can be reused.
        levels = 10 ** np.floor(np.log10(NEGLIGIBLE / chances.clip(NEGLIGIBLE)))
        return np.searchsorted(-self._tails[1], -levels, "right").clip(1)

    @cached_property
    def _tie_probabilities(self) -> Floats:
        """A bound on the probability of a replayed tie on each score from `goal - 1` on."""
        game = self.game
        if game.ties != "replay" or game.rivals > 1 or game.between.has_exits:
            return np.ones(1)
        return bound_tied_scores(game, NEGLIGIBLE, _MAX_TIE_STEPS)

    @property
    def has_unbounded_ties(self) -> bool:
        """Whether replayed ties can raise the scores further than a table could follow."""
        return self.plays_last_turns and len(self._tie_probabilities) > _MAX_TIE_STEPS

    def _bound_leads(self, turn_count: int) -> Floats:
        """For each score from `goal - 1` on, a bound on the probability that `turn_count` players
        in a row get to it, each in one turn from the same score."""
        tail, ties = self._tails[1] ** turn_count, self._tie_probabilities
        bounds = np.zeros(len(ties) + len(tail))
        for excess, probability in enumerate(ties):
            window = bounds[excess : excess + len(tail)]
            np.maximum(window, probability * tail, out=window)
        return bounds

    def _last_turn_chances(self, own: Ints, best: Ints) -> tuple[Floats, Floats]:
        """Bounds on the probability of each last turn, and that the entry then catches up.

        With the goal itself, the entry can only be in a tie-break, where it never leads.
        """
        tail, short = self._tails[1], self.game.goal_steps - 1
        if not self._sees("my_score"):
            leads = _get_or_zero(self._bound_leads(1), best - short)
            catches = _get_or_zero(self._bound_leads(2), best - short) / leads.clip(NEGLIGIBLE)
            return leads, catches
        origin = np.maximum(own, short)
        leads = _get_or_zero(self._tie_probabilities, origin - short)
        return leads * _get_or_zero(tail, best - origin), _get_or_zero(tail, best - own)

    def bound_error_at(self, at: Position, total: int) -> float:
        """Bound the probability that play from `at`, with this `total`, depends on a position about
        which the entry was not asked. Those are negligible only from the start of the game."""
        game = self.game
        if game.goal:
            if not self.plays_last_turns:
                return 0.0
            excess = max(0, max(at.own + total, *at.others) - game.goal_steps + 1)
            if at.phase.part == MAIN:
                probability = relevance = _get_or_zero(self._tails[1], excess)
            else:  # The entry plays again only after a tie.
                probability = _get_or_zero(self._tie_probabilities, excess)
                deficit = max(0, max(at.others) - at.own - total)
                relevance = _get_or_zero(self._tails[1], deficit) * (game.ties == "replay")
        else:
            scores = with_score(at.scores, at.seat, at.own + total)
            relevance = np.ones(1)
            probability = np.ones(1)
            for seat, score in enumerate(scores):
                if seat != at.seat or self._sees("their_score"):
                    turn_count = at.phase.round + (seat <= at.seat)
                    probability *= _get_or_zero(self._tails[turn_count], score)
        return np.minimum(relevance, NEGLIGIBLE / np.maximum(probability, NEGLIGIBLE)).item()

    def _chances(self, number: Ints, seat: Ints, own: Ints, others: list[Ints]) -> Floats:
        """A bound on the chance of each position of a game of rounds, or of higher scores."""
        rounds, seats = self.shape[:2]
        tails = np.array([padded(tail, len(self._tails[-1])) for tail in self._tails])
        played = number if rounds > 1 else np.full_like(number, self.game.rounds - 1)
        chances = tails[played, own]
        for after, scores in enumerate(others, 1):
            has_moved = seat + after >= self.game.players if len(others) > 1 else seat > 0
            chances = chances * tails[played + (has_moved | (seats == 1)), scores]
        return chances


def wins_on_entering(game: Game) -> bool:
    """Whether every player's first bank ends the race, so that nobody plays on a score above 0."""
    if not game.goal or game.finish != "at-once":
        return False
    return game.entry >= game.goal and not (game.start or game.bust_pays or game.between.settles)


def bound_entry_error(game: Game, entry: Tabled, at: Position, total: int) -> float:
    """Return `Positions.bound_error_at` for an entry's table of answers."""
    if wins_on_entering(game) and max(at.others, default=0) > 0:
        return 1.0  # The entry was never asked when to stop.
    _, _, own_count, *other_counts = entry.which.shape
    facts = ["my_score"] * (own_count > 1)
    if entry.decides_last_turns(game) if game.goal else max(other_counts) > 1:
        facts.append("their_score")
    if not facts and max(other_counts) == 1:
        return 0.0
    positions = Positions(game, facts)
    if not positions.are_reachable(np.array(at.scores)[:, None]).all():
        seats = (seat for seat in range(game.players) if seat != at.seat)
        phases = (game.between.phase(seat, at.phase.round) for seat in seats)
        if not all(entry.was_asked(game, phase, at.scores) for phase in phases):
            return 1.0
    return positions.bound_error_at(at, total)


def _get_or_zero(probabilities: Floats, indices: Ints | int) -> Floats:
    """Return `probabilities[indices]`. Outside that array the probability is negligible: 0."""
    is_inside = np.greater_equal(indices, 0) & np.less(indices, len(probabilities))
    return probabilities[np.where(is_inside, indices, 0)] * is_inside


def least_asked(game: Game, own: Ints) -> Ints:
    """Return the total below which the rules make a player with each of these scores roll on."""
    return np.maximum(game.between.least(own), game.turn.steps(game.least))
