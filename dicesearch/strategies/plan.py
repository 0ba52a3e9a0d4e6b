"""A strategy for hidden scores, which looks at the round and at its own banked score."""

from dataclasses import dataclass, field, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.between_turns import LOSSES, Position
from dicesearch.strategies.base import FinalScore, Strategy, other_game, settled_scores
from dicesearch.turn.flows import stacked, trimmed
from dicesearch.turn.interface import BestPlays, Play
from dicesearch.turn.stakes import LineStakes


@dataclass(frozen=True, eq=False)
class Plan(Strategy):
    """Draw one row of `worths` by `weights` before the game, and play for it exactly.

    A row says what each final score is worth, which settles every choice in every round.
    """

    kind = "plan"
    looks_at = "round and the banked score"

    game: Game
    weights: Floats = field(repr=False)
    worths: Floats = field(repr=False)

    @property
    def ways(self) -> Floats:
        return self.weights

    @property
    def decides_moves(self) -> bool:
        return True

    @property
    def distribution(self) -> Floats:
        """The chance of each final score."""
        return self.final_score(self.game).distribution

    def require_fit(self, game: Game) -> None:
        """It may meet other players and another payoff, so long as nobody watches the scores."""
        made = self.game
        payoff = made.payoff if game.visible else game.payoff
        visible = game.visible and payoff == "margin"
        if game != replace(
            made, players=game.players, ties=game.ties, payoff=payoff, visible=visible
        ):
            raise other_game(self.name, made, game)

    def play_at(self, game: Game, at: Position, drawn: int = 0) -> Play:
        known = _ROUNDS.setdefault(self, {})
        if drawn not in known:
            known[drawn] = best_rounds(self.game, self.worths[drawn])
        return known[drawn][at.phase.round].play(at.own)

    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints:
        return scores[:, which] * (np.arange(len(scores)) == seat)[:, None]

    def final_score(self, game: Game, played: int = 0, score: int = 0) -> FinalScore:
        """Found by playing out every row, and never taken from a file or from a search."""
        known = _PLAYED_OUT.setdefault(self, {})
        if (played, score) not in known:
            plays = (best_rounds(self.game, worth)[played:] for worth in self.worths)
            rows, busts = zip(*(played_out(self.game, each, score) for each in plays), strict=True)
            distribution = trimmed(np.einsum("r,rs->s", self.weights, stacked(list(rows))))
            known[played, score] = FinalScore(distribution, float((self.weights * busts).sum()))
        return known[played, score]

    def to_tree(self) -> dict[str, Any]:
        """`distribution` and `bust` are for other programs, and are not read back."""
        data = {"game": self.game.to_tree(), "weights": self.weights, "worths": self.worths}
        return {**data, **self.final_score(self.game)._asdict()}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        weights, worths = (np.asarray(tree[key], float) for key in ("weights", "worths"))
        chances = weights.ndim == 1 and (weights >= 0).all() and abs(weights.sum() - 1) < 1e-9
        fits = worths.ndim == 2 and len(worths) == len(weights) and worths.shape[1] > 0
        return cls(tree["name"], Game(**tree["game"]), weights, worths)._require_sound(
            chances and fits and np.isfinite(worths).all()
        )


_PLAYED_OUT: WeakKeyDictionary[Plan, dict[tuple[int, int], FinalScore]] = WeakKeyDictionary()
_ROUNDS: WeakKeyDictionary[Plan, dict[int, list[BestPlays]]] = WeakKeyDictionary()


def stakes_by_score(game: Game, worth: Floats, count: int) -> LineStakes:
    """The stakes of a round from so many scores, if `worth` is that of each score after it."""
    rules, own = game.between, np.arange(count)
    bust, wipe = (
        worth.take(rules.settled(rules.first.phase, loss, own), mode="clip") for loss in LOSSES
    )
    return LineStakes(worth, bust, wipe, rules.least(own))


def best_rounds(game: Game, worth: Floats) -> list[BestPlays]:
    """The best play of each round, by backward induction from the worth of each final score."""
    choices = len(game.turn.situations) * min(len(worth), 1000) / 8
    needed = game.rounds * len(worth) * (choices + 8)
    limits.require_memory("A best reply", needed, "Use fewer rounds or lower cutoffs.")
    rounds: list[BestPlays] = []
    for played in reversed(range(game.rounds)):
        rounds.insert(
            0, game.turn.best_plays(stakes_by_score(game, worth, len(worth) if played else 1))
        )
        worth = rounds[0].values
    return rounds


def played_out(game: Game, rounds: list[BestPlays], score: int = 0) -> FinalScore:
    """Where these rounds take a player who begins with this score."""
    chances, busts = np.eye(1, score + 1, score)[0], 0.0
    for plays in rounds:
        banked, lost = plays.spread(chances)
        chances, busts = settled_scores(game, banked, lost), busts + float(lost.sum())
    return FinalScore(chances, busts / game.rounds)
