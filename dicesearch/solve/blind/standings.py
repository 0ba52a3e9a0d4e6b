"""A race of many with last turns, among players who ignore each other's scores.

Each score rises by itself until somebody reaches the goal. From there only the best score and how
many hold it matter, and each last turn moves those on. A hero's value is linear in its chances of
each score after each turn, so the rivals' play is summed up once, as a worth for each of those.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, padded
from dicesearch.kernels.race.leads import BEHIND, LEVEL, add_new_leads, add_worths_of_passing
from dicesearch.kernels.threads import in_parallel
from dicesearch.positions.spaces import Lines
from dicesearch.rules.between_turns import LAST_TURNS, TIE_BREAK, Phase, Position, Seats, share
from dicesearch.runner.blas import one_blas_thread
from dicesearch.solve.blind.alone import overshoot, scores_by_turn
from dicesearch.solvers.default_last_turns import get_default_last_turns
from dicesearch.strategies.base import Strategy
from dicesearch.turn.flows import trimmed
from dicesearch.turn.stakes import LineStakes

_NEGLIGIBLE = 1e-17
_BESTS_A_THREAD = 32


def value(game: Game, hero: Strategy, rival: Strategy, ties: str, seats: Seats) -> float | None:
    """Return a hero's mean value in these seats. None if the race is too long to follow."""
    starts = game.between.start
    found = {(each, s): scores_by_turn(game, each, s) for each in (hero, rival) for s in starts}
    if not all(len(short) for short, _ in found.values()):
        return None
    past = max(overshoot(game), *(arrived.shape[1] for _, arrived in found.values()))
    total = 0.0
    for start in sorted({starts[seat] for seat in seats}):
        alike = tuple(seat for seat in seats if starts[seat] == start)
        worths = _worths(game, rival, past, ties, alike)
        for chances, worth in zip(found[hero, start], worths, strict=True):
            both = tuple(map(slice, map(min, chances.shape, worth.shape, strict=True)))
            total += float(np.einsum("ts,ts->", chances[both], worth[both]))
    return total / len(seats)


@lru_cache(maxsize=4)
def _worths(
    game: Game, rival: Strategy, past: int, ties: str, seats: Seats
) -> tuple[Floats, Floats]:
    """Return what each chance in a hero's `scores_by_turn` is worth, summed over some seats."""
    rivals, shares = _rivals(game, rival, past), _shares(game, ties)
    ending = np.zeros((rivals.turns, rivals.bests, LEVEL + overshoot(game) + 1))
    arriving, reached = np.zeros((rivals.turns, past)), 0
    for seat in seats:
        staying, chasers = rivals.behind(seat)
        chases = rivals.chases(seat, chasers)
        arriving[1:] += staying * _afterwards(chases, shares, arriving[1:].shape)[0]
        for leader in range(game.players):
            if seat not in (chasers := rivals.behind(leader)[1]):
                continue
            place, own = chasers.index(seat), ending[_played(seat, leader)]
            held, later = rivals.held[leader][place], rivals.chases(leader, chasers[place + 1 :])
            width, leading = held.shape[2], held.sum(axis=0)
            after = _afterwards(later, shares, (rivals.turns - 1, width + overshoot(game)))
            own[:, :width, LEVEL] += (held * after[1 : 1 + len(held), :, :width]).sum(axis=0)
            add_worths_of_passing(leading, np.ascontiguousarray(after[0]), own)
            reached = max(reached, width)
    chases = _by_best(game, rivals.scores, rivals.scores, rivals.bests)
    parts = np.zeros((-(-reached // _BESTS_A_THREAD), rivals.turns, rivals.scores))

    def add(start: int, stop: int) -> None:
        for best in range(start, stop):
            parts[start // _BESTS_A_THREAD] += ending[:, best] @ chases[best].T

    with one_blas_thread():
        in_parallel(add, reached, _BESTS_A_THREAD)
    return parts.sum(axis=0), arriving


def _played(seat: int, leader: int) -> slice:
    """Return a seat's rows by turns played, for each turn on which the leader may arrive."""
    return slice(1, None) if seat < leader else slice(-1)


@dataclass(frozen=True)
class _Rivals:
    """How a race goes with one strategy in every seat. Nobody arrives `past` the goal or more.

    The `best` score counts from the goal, and a `turn` is the one on which the first arrives.
    """

    game: Game
    rival: Strategy
    past: int

    @property
    def scores(self) -> int:
        return self.game.goal_steps - self.game.between.floor

    @property
    def bests(self) -> int:
        return self.past + self.game.rivals * overshoot(self.game)

    @cached_property
    def turns(self) -> int:
        """So many are enough for a race that goes on with any chance that counts."""
        game, starts = self.game, self.game.between.start
        going = [scores_by_turn(game, self.rival, start)[0].sum(axis=1) for start in starts]
        going = [padded(each, max(map(len, going)) + 1) for each in going]
        turns = 2 + int((np.prod(np.sort(going, axis=0)[1:], axis=0) > _NEGLIGIBLE).sum())
        tables = overshoot(game) * (3 + len(set(starts))) + game.players**3 / 4
        limits.require_memory(
            "This race", 8.0 * turns * self.bests * tables, "Use fewer --players."
        )
        return turns

    def _scores_of(self, seat: int) -> list[Floats]:
        found = scores_by_turn(self.game, self.rival, self.game.between.start[seat])
        return [padded(each, self.turns, axis=0)[: self.turns] for each in found]

    @cached_property
    def _endings(self) -> dict[int, Floats]:
        """For each start, [turns played, best, ending]: that it is short, and then ends so."""
        seats = {start: seat for seat, start in enumerate(self.game.between.start)}
        return {
            start: _last_turns(self.game, self._scores_of(seat)[0], self.scores, self.bests)
            for start, seat in seats.items()
        }

    def behind(self, leader: int) -> tuple[Floats, list[int]]:
        """Return the chance [turn, 1] that those with no last turn are short; and the others."""
        players, last = self.game.players, self.game.between.last_turns_after(leader)
        others, staying = [*range(leader + 1, players), *range(leader)], np.ones(self.turns - 1)
        for seat in (seat for seat in others if seat not in last):
            staying *= self._scores_of(seat)[0][_played(seat, leader)].sum(axis=1)
        return staying[:, None], [seat for seat in others if seat in last]

    def chases(self, leader: int, seats: list[int]) -> list[Floats]:
        """Return how each of some last turns ends, as [turn, best, ending]."""
        starts = self.game.between.start
        return [self._endings[starts[seat]][_played(seat, leader)] for seat in seats]

    @cached_property
    def held(self) -> list[list[Floats]]:
        """For each first leader, what `_held` says."""
        found = []
        for leader in range(self.game.players):
            staying, chasers = self.behind(leader)
            lead = staying * self._scores_of(leader)[1][1:]
            found.append(_held(lead, self.chases(leader, chasers[:-1])))
        return found


_rivals = lru_cache(maxsize=1)(_Rivals)


def _held(lead: Floats, chases: list[Floats]) -> list[Floats]:
    """Return the chance of each [leaders - 1, turn, best], as the `lead` is first taken and after
    each of the last turns."""
    found = [lead[None]]
    for endings in chases:
        held, width = found[-1], found[-1].shape[2]
        behind, level = _not_ahead(endings, width)
        after = np.zeros((len(held) + 1, len(lead), width + endings.shape[2] - LEVEL - 1))
        after[:-1, :, :width] = held * behind
        after[1:, :, :width] += held * level
        add_new_leads(held.sum(axis=0), endings, after[0])
        is_significant = after.sum(axis=(0, 1)) > _NEGLIGIBLE
        found.append(after[:, :, : len(trimmed(is_significant.astype(float)))])
    return found


def _afterwards(chases: list[Floats], shares: Floats, shape: tuple[int, ...]) -> Floats:
    """Return what it is worth to hold each [rank among the leaders, turn, best], with these last
    turns to come."""
    joined = np.ones((1, *shape))  # Nobody passes, and so many draw level.
    for endings in chases:
        behind, level = _not_ahead(endings, shape[1])
        joined, drawn = padded(joined * behind, len(joined) + 1, axis=0), joined * level
        joined[1:] += drawn
    ranks = np.arange(len(shares) - len(joined))[:, None]
    return np.einsum("rj,jtb->rtb", shares[ranks + 1 + np.arange(len(joined)), ranks], joined)


def _not_ahead(endings: Floats, bests: int) -> Floats:
    """Return the chances of falling behind and of drawing level, each as [turn, best]."""
    return np.moveaxis(endings[:, :bests, : LEVEL + 1], 2, 0).copy()


def _by_best(game: Game, scores: int, lowest_best: int, bests: int) -> list[Floats]:
    """Return, for each best score, how a last turn ends from each of the lowest [score, ending]."""
    by_score = _chases(game, lowest_best + bests)
    return [by_score[bests - best :][:scores] for best in range(bests)]


def _last_turns(game: Game, scores: Floats, lowest_best: int, bests: int) -> Floats:
    """[row, best, ending]: how a last turn ends from `scores[row, score]`, against each best."""
    chases = _by_best(game, scores.shape[1], lowest_best, bests)
    found = np.empty((len(scores), bests, chases[0].shape[1]))

    def fill(start: int, stop: int) -> None:
        for best in range(start, stop):
            np.matmul(scores, chases[best], out=found[:, best])

    with one_blas_thread():
        in_parallel(fill, bests, _BESTS_A_THREAD)
    return found


@lru_cache(maxsize=8)
def _chases(game: Game, widest: int) -> Floats:
    """[score, ending]: how a blind player's last turn ends, against a best score of `widest`."""
    size = widest + overshoot(game) + 1
    best = game.goal_steps + widest
    lines = Lines.of(Phase(0, 0, LAST_TURNS, played=(1,)), [0, best], best - widest, widest + 1)
    plays = game.turn.best_plays(get_default_last_turns(game).guide(lines)[0])
    endings = np.vstack([np.arange(size) < widest, np.eye(size - widest, size, widest)])
    stays = endings[:, : widest + 1]
    return plays.values_for(LineStakes(endings, stays, stays, np.zeros(widest + 1))).T.copy()


@lru_cache(maxsize=16)
def _shares(game: Game, ties: str) -> Floats:
    """[leaders, rank]: what each of so many joint leaders gets."""
    n = game.players
    shares = np.zeros((n + 1, n))
    for leaders in range(1, n + 1):
        if ties != "replay" or leaders == 1:
            shares[leaders, :leaders] = share(ties, leaders, np.arange(leaders))
        else:
            shares[leaders, :leaders] = _replayed(game, leaders, shares)
    return shares


def _replayed(game: Game, players: int, shares: Floats) -> Floats:
    """The values of a tie-break among blind players, given the `shares` of smaller ties."""
    tie = Position(Phase(0, 0, TIE_BREAK, waiting=(1,)), (game.goal_steps,) * 2)
    opening = get_default_last_turns(game).play(tie).flows.distribution
    lead = opening[None]
    chase = _last_turns(game, np.ones((1, 1)), 0, len(opening) + players * overshoot(game))
    held = _held(lead, [chase] * (players - 1))
    if (again := held[-1][-1].sum()) > 1 - 1e-12:
        return np.full(players, 1 / players)
    # A player's own turn leaves all those places in the lead, but for those where it falls behind.
    fallen = [0 * lead[None], *(each * chase[:, : each.shape[2], BEHIND] for each in held[:-1])]
    values = []
    for place, (after, behind) in enumerate(zip(held, fallen, strict=True)):
        mine = after.copy()
        mine[: len(behind), :, : behind.shape[2]] -= behind[..., : after.shape[2]]
        worths = _afterwards([chase] * (players - 1 - place), shares, mine.shape[1:])
        values.append((mine * worths[: len(mine)]).sum())
    return np.array(values) / (1 - again)
