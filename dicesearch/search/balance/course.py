"""The course of a game under best play: how long it lasts, and how the leader at half-way fares.

Games that are level at the top at half-way have no leader, and are left out, as are races in which
somebody has reached the goal by then. A shared win counts by its share.

Under best play a race is a Markov chain. Multiplying forwards gives the chance of each position
after each turn, and multiplying backwards gives every seat's chance from every start.
"""

import math
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from dicesearch.errors import SolverError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.between_turns import LOSSES, MAIN, Position, share
from dicesearch.runner.deadline import seconds_left
from dicesearch.solve.forward import MAX_STATES, GameChain, StateDistribution
from dicesearch.solvers.game_solver import solve_game
from dicesearch.solvers.indexing import StateIndexer
from dicesearch.strategies.base import Strategy, settled_scores
from dicesearch.strategies.plan import Plan, best_rounds, stakes_by_score
from dicesearch.turn.flows import BANKED, trimmed

MOST_WORK = 2e10
"""With hidden scores: the ways that best play draws from, times the rounds, times the number of
final scores squared."""
NEGLIGIBLE = 1e-20
_TAIL = 1e-16
"""Games are followed until no more than this share of them is still going."""


class PlayedRace:
    """A race in which every seat plays `best`. What is out of reach raises a SolverError."""

    def __init__(self, game: Game, best: Strategy) -> None:
        values, first = best.value_function, game.between.first
        assert values
        self.game = game
        self._best = best
        components = StateIndexer(game, (best,), first).list_stages([first.phase])
        chain = self._chain = GameChain(game, [slot for each in components for slot in each])
        self._turns = cache(lambda slot: chain.build_transitions(slot, values))
        for slot in chain.layouts.values():
            self._turns(slot)

    def _follow(self) -> Iterator[StateDistribution]:
        return self._chain.iterate_turns(
            self._chain.build_point_mass(self.game.between.first), self._turns, _TAIL
        )

    def lengths(self) -> Floats:
        """Return the chance that the game takes each number of turns, counting every player's."""
        lengths, stuck = [0.0], 0
        ending = {
            name: self._turns(slot)[:, [-1]].toarray()[:, 0]
            for name, slot in self._chain.layouts.items()
        }
        for chances in self._follow():
            lengths.append(
                sum(float((part * ending[name]).sum()) for name, part in chances.items())
            )
            going = sum(part.sum() for part in chances.values())
            is_racing = any(self._chain.layouts[name].phase.part == MAIN for name in chances)
            stuck = 0 if is_racing or lengths[-1] > 1e-12 * going else stuck + 1
            if stuck > 4 * self.game.players:
                raise SolverError("Under best play, a tie can be replayed for ever.")
        return trimmed(np.array(lengths))

    @cached_property
    def _values(self) -> dict[str, Floats]:
        """By table, each seat's value at each [*scores in seat order, seat], for the first seat."""
        return {
            name: np.roll(table.values, -1, axis=-1)
            for name, table in solve_game(self.game, self._best, self._best).values.tables.items()
        }

    @property
    def values_by_start(self) -> Floats:
        """[*starting scores in seat order, seat]: each seat's chance, from every start."""
        slot = self._chain.find_layout(self.game.between.first.phase)
        assert slot
        return self._values[slot.name][(slice(-self.game.between.floor, None),) * self.game.players]

    def leader_loses(self, rounds: int) -> float:
        """Return the chance that the leader after so many rounds does not win."""
        leads = np.zeros(2)
        for chances in islice(self._follow(), turns := rounds * self.game.players, turns + 1):
            for name, part in chances.items():
                if (slot := self._chain.layouts[name]).phase.part == MAIN:
                    leads += _leads(
                        self._chain.list_scores(slot),
                        part,
                        self._values[name].reshape(len(part), -1),
                    )
        return _share_lost(*leads)


def leader_of_rounds_loses(game: Game, best: Strategy) -> float:
    """Return the chance that the leader after half the rounds, rounded down, does not win."""
    if isinstance(best, Plan):
        return _share_lost(*_unseen_leads(game, best))
    rules, values, half = game.between, best.value_function, game.rounds // 2
    assert values
    window = values.table(rules.phase(0, half)).space.window
    components = StateIndexer(game, (best,), rules.first, window).list_stages([rules.first.phase])
    *slots, last = [slot for (slot,) in components[::-1]][: half * game.players + 1]
    chain = GameChain(game, [*slots, last])
    chances = chain.build_point_mass(rules.first)
    for slot in slots:
        chances = chain.propagate_turn(slot, values, chances[slot.name])
    start = Position(slots[-1].phase, rules.start)
    solution = solve_game(game, best, best, start=start, window=window)
    table = solution.values.tables[last.name].values[..., : game.players]
    scores = game.between.sign * np.array(np.meshgrid(*last.space.axes, indexing="ij")).reshape(
        game.players, -1
    )
    by_seat = np.roll(table, -1, axis=-1).reshape(-1, game.players)
    return _share_lost(*_leads(scores, chances[last.name], by_seat))


def _leads(scores: Ints, chances: Floats, values: Floats) -> tuple[float, float]:
    """The chances that somebody leads as a round begins, and that they lead and win."""
    leads, wins = 0.0, 0.0
    for seat, own in enumerate(scores):
        leading = chances * (own > np.delete(scores, seat, axis=0).max(axis=0))
        leads, wins = leads + leading.sum(), wins + (leading * values[..., seat]).sum()
    return leads, wins


def _share_lost(leads: float, wins: float) -> float:
    if leads < 1e-9:
        raise SolverError("Under best play, no game that is still going has a leader at half-way.")
    return float(max(0.0, 1 - wins / leads))


def _unseen_leads(game: Game, plan: Plan) -> tuple[float, float]:
    """The chances that a given player leads, and that they lead and win, if scores are hidden.

    The players are then independent, so one player's joint distribution settles all.
    """
    order, rivals = slice(None, None, game.between.sign), game.rivals
    joint = _half_and_final_scores(game, plan)[order, order]
    level = joint.cumsum(axis=0) - joint  # A rival trailed this score, and ends on that one.
    below = level.cumsum(axis=1) - level
    shares = share(game.ties, np.arange(1, game.players + 1))
    worth = sum(
        math.comb(rivals, tied) * shares[tied] * level**tied * below ** (rivals - tied)
        for tied in range(game.players)
    )
    return (joint.sum(axis=1) * level.sum(axis=1) ** rivals).sum(), (joint * worth).sum()


def _half_and_final_scores(game: Game, plan: Plan) -> Floats:
    """The chance of each [score at half-way, final score] of one player."""
    size = max(len(plan.distribution), plan.worths.shape[1])
    if size**2 > MAX_STATES or len(plan.ways) * game.rounds * size**2 > MOST_WORK:
        raise SolverError(
            f"Best play draws from {len(plan.ways):,} ways to play for {size:,} final scores, "
            "which is too many to follow."
        )
    joint, half = np.zeros((size, size)), game.rounds // 2
    for weight, worth in zip(plan.ways, plan.worths, strict=True):
        seconds_left()
        rounds, scores = best_rounds(game, worth), np.array([weight])
        for plays in rounds[:half]:
            scores = settled_scores(game, *plays.spread(scores))
        reached = np.flatnonzero(scores > NEGLIGIBLE)
        later = np.zeros((size, len(reached)))
        later[reached, np.arange(len(reached))] = scores[reached]
        for ahead in (*(plays.values for plays in rounds[half + 1 :]), worth):
            later = _landings(game, ahead, size).T @ later
        joint[reached] += later.T
    return joint


def _landings(game: Game, worth: Floats, size: int) -> csr_array:
    """The chance of each [score before, score after] a round that is played for this worth."""
    rules, own = game.between, np.arange(size)
    ended = game.general_turn.best_plays(stakes_by_score(game, worth, size)).compute_distributions()
    losses = [rules.settled(rules.first.phase, loss, own) for loss in LOSSES]
    after = np.column_stack([*losses, own[:, None] + np.arange(ended.shape[1] - BANKED)])
    before, ending = np.nonzero(ended)
    return csr_array(
        (ended[before, ending], (before, after[before, ending].clip(max=size - 1))), (size, size)
    )
