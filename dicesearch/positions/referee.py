"""Keeps the scores of many games that are played side by side, and says whose turn it is."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from dicesearch.errors import EndlessGameError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.between_turns import ENDINGS, OVER, Ends, Left, Offer, Phase, Position
from dicesearch.rules.written import BANK

_CHECK_INTERVAL = 100
"""In turns."""
_MAX_IDLE_ROUNDS = 200
_MAX_IDLE_GAME_ROUNDS = 50_000
"""A race is refused after this many rounds without progress, summed over its unfinished games."""


class Referee:
    """`scores[seat, game]` are in steps. `lengths[n]` counts the games that took n turns."""

    def __init__(self, game: Game, size: int) -> None:
        self.game, self.lengths = game, [0]
        self.scores = np.array(game.between.start, np.int32)[:, None].repeat(size, axis=1)
        self.ended = np.zeros(size, np.int32)
        """How each game's latest turn has ended: the total that it banked, or BUST or WIPE."""
        self.ended_in = np.zeros(size, np.int32)
        """The source state in which it has ended, where the rules read that."""
        self.offer = Offer(np.full(size, -1), np.zeros(size, int)) if game.take_over else None
        """What is on offer in each game. Its memory is in its phase."""
        self._over: list[tuple[Phase, Ints]] = []
        self._record_score = game.between.floor
        self._last_progress_turn = 0

    def turns(self) -> Iterator[tuple[Phase, Ints]]:
        """Call each turn, for the games that are in one phase. The caller says how it `ended`."""
        going: dict[Phase, list[Ints]] = {
            self.game.between.first.phase: [np.arange(len(self.ended))]
        }
        going = going if len(self.ended) else {}
        while going:
            if self.game.goal and not len(self.lengths) % _CHECK_INTERVAL:
                self._require_progress()
            calls, going = going, defaultdict(list)
            self.lengths.append(0)
            for phase, parts in calls.items():
                games = np.concatenate(parts) if len(parts) > 1 else parts[0]
                yield phase, games
                for following, these in self._settle(phase, games):
                    if following.part == OVER:
                        self._over.append((following, these))
                        self.lengths[-1] += len(these)
                    elif len(these):
                        going[following].append(these)

    def _require_progress(self) -> None:
        """Refuse a race in which no game ends, and no score sets a record, for too long."""
        game, turn_count = self.game, len(self.lengths)
        record_score = min(int(self.scores.max()), game.goal_steps)
        if record_score > self._record_score or any(self.lengths[-_CHECK_INTERVAL:]):
            self._record_score = max(self._record_score, record_score)
            self._last_progress_turn = turn_count
        idle_rounds = (turn_count - self._last_progress_turn) // game.players
        unfinished_count = len(self.ended) - sum(self.lengths)
        if idle_rounds >= max(_MAX_IDLE_ROUNDS, _MAX_IDLE_GAME_ROUNDS // unfinished_count):
            raise EndlessGameError(
                f"With these strategies, {game} seems to go on for ever: {unfinished_count:,} of "
                f"{len(self.ended):,} simulated games have made no progress in {idle_rounds:,} "
                "rounds. Change the strategies or the rules, so that the goal can be reached."
            )

    def _settle(self, phase: Phase, games: Ints) -> Iterator[tuple[Phase, Ints]]:
        """Enter the scores of a turn, and yield the phases that the games go on in."""
        rules = self.game.between
        results = self.ended[games]
        outcomes = Ends(np.minimum(results, BANK), np.maximum(results, 0), self.ended_in[games])
        old_scores = [row[games] for row in self.scores]
        left = rules.left(phase, old_scores, outcomes)
        for row, old, new in zip(self.scores, old_scores, left.scores, strict=True):
            if new is not old:
                row[games] = new
        if self.offer and left.offer:
            self.offer.situation[games], self.offer.total[games] = left.offer
        for successor, mask in self._find_successors(phase, left):
            indices = games[mask] if mask.ndim else games
            if self.offer and successor.opens_tie_break:
                self.offer.situation[indices] = -1
                self.offer.total[indices] = 0
            if successor.part == OVER or rules.memories == 1:
                yield successor, indices
                continue
            memories = np.broadcast_to(left.memory, len(games))[mask].ravel()
            for memory in np.unique(memories).tolist():
                yield successor._replace(memory=memory), indices[memories == memory]

    def _find_successors(self, phase: Phase, left: Left) -> Iterator[tuple[Phase, Any]]:
        """Yield each plain phase that follows, and a mask of its games, which may be a scalar."""
        rules = self.game.between
        if len({rules.following(phase, kind) for kind in ENDINGS}) == 1:
            yield from rules.branches(phase, BANK, left.scores)
            return
        for kind in ENDINGS:
            for successor, mask in rules.branches(phase, kind, left.scores):
                yield successor, mask & (left.ending == kind)

    def positions(self, phase: Phase, games: Ints) -> Iterator[Position]:
        """Yield where each of these games stands."""
        for game, scores in zip(games, self.scores[:, games].T.tolist(), strict=True):
            offer = self.offer and Offer(*(int(part[game]) for part in self.offer))
            yield Position(
                phase._replace(offer=offer) if offer and offer.situation >= 0 else phase,
                tuple(scores),
            )

    def payoffs(self, seat: int) -> Floats:
        """Return what one seat takes from each finished game."""
        game, own = self.game, self.scores[seat]
        if game.payoff == "margin":
            return (
                game.unit
                * game.between.sign
                * (own - (self.scores.sum(axis=0) - own) / game.rivals)
            )
        found = []
        for phase, games in self._over:
            scores = self.scores if len(games) == len(own) else self.scores[:, games]
            found += game.between.payoffs(phase, list(scores), [seat], game.ties)
        return np.concatenate([np.zeros(0), *found])
