"""Play for a table of any size, made from best play for two."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, Self

from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.large_table import Estimates, duel_dice
from dicesearch.strategies.playbook import Playbook

NEAR_OPTIMAL = "NEAR_OPTIMAL"


def duels_of(game: Game) -> list[Game]:
    """Return the same game for two, from scores of 0: once for each pair of seats' dice."""
    if game.players > 2 and (lasting := game.between.lasting) and lasting.reads("seat"):
        hint = f"Try {game.command('simulate', 'EXP', 'STOP')}."
        if game.between.has_last_turns:  # Those strategies' last turns need the game for two.
            hint = "Give --finish at-once, or --players 2."
        raise InputError(
            f"In {game} the rules differ by seat, so no game for two stands for it, and there are "
            f"no estimates. {hint}"
        )
    dice = dict.fromkeys(
        duel_dice(game, pair) for pair in permutations(range(max(2, game.players)), 2)
    )
    return [replace(game, players=2, start=None, seat_dice=each) for each in dice]


def duel_of(game: Game) -> Game:
    """Return the game for its first two seats, from scores of 0."""
    return duels_of(game)[0]


@dataclass(frozen=True, eq=False)
class NearOptimal(Playbook):
    """A playbook whose values are estimates. Its play is definite, and is measured as any is."""

    kind = "near-optimal"

    values: Estimates

    @classmethod
    def of(cls, game: Game, duels: list[Playbook], name: str = NEAR_OPTIMAL) -> Self:
        """Return the strategy for a game, given best play in its `duels_of`."""
        return cls(
            name, Estimates(game, {}, (game.ties,), duels=tuple(each.values for each in duels))
        )

    def is_equilibrium(self, game: Game) -> bool:
        return False

    @property
    def sees_seat(self) -> bool:
        return not (self.game.goal and self.game.between.seats_alike)

    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints:
        return scores[:, which]

    def to_tree(self) -> dict[str, Any]:
        """The duels' games are left out, since they follow from the other."""
        duel, *others = (
            Playbook("", each).to_tree() | {"game": None} for each in self.values.duels
        )
        return {"game": self.game.to_tree(), "duel": duel, "other_duels": others}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        game = Game(**tree["game"])
        pairs = zip([tree["duel"], *tree["other_duels"]], duels_of(game), strict=True)
        duels = [
            Playbook.from_tree(each | {"name": "", "game": duel.to_tree()}) for each, duel in pairs
        ]
        return cls.of(game, duels, tree["name"])._require_sound(game.players > 2)
