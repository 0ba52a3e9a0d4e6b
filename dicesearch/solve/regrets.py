"""Follows a race of one given player among best players, to see where its turns cost it most."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.positions.carried import CARRIED
from dicesearch.positions.values import Values, table_name
from dicesearch.rules.between_turns import MAIN, Position
from dicesearch.solve.blind.alone import MOST_TURNS
from dicesearch.solve.forward import GameChain
from dicesearch.solvers.indexing import StateIndexer, TableLayout
from dicesearch.strategies.base import Strategy

_TAIL = 1e-12


class Regret(NamedTuple):
    """How many `times` in a game a player is `at` a position, and what its turn there costs."""

    at: Position
    times: float
    cost: float


class Regrets:
    """Measures players against the `best` values. A race that is too large raises a SolverError."""

    def __init__(self, game: Game, best: Values) -> None:
        self.game, self.best = game, best
        self._turns: dict[tuple[int, str], csr_array] = {}
        self._values: dict[TableLayout, Floats] = {}
        chain = self._chain(())
        for slot in chain.layouts.values():
            self._best_turns(chain, slot)

    def _chain(self, players: tuple[Strategy, ...]) -> GameChain:
        """The race; and its last turns too, if the player has its own way with them."""
        rules = self.game.between
        layout = StateIndexer(self.game, players, rules.first, separates_seats=True)
        slots = [slot for each in layout.list_stages([rules.first.phase]) for slot in each]
        plays_all = any(player.own_last_turns(self.game) for player in players)
        return GameChain(
            self.game, [slot for slot in slots if plays_all or slot.phase.part == MAIN]
        )

    def _best_turns(self, chain: GameChain, slot: TableLayout) -> csr_array:
        if (key := (chain.terminal_index, slot.name)) not in self._turns:
            self._turns[key] = chain.build_transitions(slot, self.best)
        return self._turns[key]

    def seats_matter(self, player: Strategy) -> bool:
        """Say whether the same scores are another position in another seat."""
        return player.sees_seat or not self.game.between.seats_alike

    def of(self, player: Strategy) -> Iterator[Regret]:
        """Yield the positions at which it loses most in all, taking each seat equally often."""
        game, chain = self.game, self._chain((player,))
        own = {name: chain.build_transitions(slot, player) for name, slot in chain.layouts.items()}

        def turns(seat: int, slot: TableLayout) -> csr_array:
            return own[slot.name] if slot.phase.seat == seat else self._best_turns(chain, slot)

        visits, slots = dict[str, Floats](), dict[str, TableLayout]()
        for seat in range(game.players):
            steps = chain.iterate_turns(
                chain.build_point_mass(game.between.first), partial(turns, seat), _TAIL
            )
            for chances in islice(steps, game.players * MOST_TURNS):
                for slot in (chain.layouts[name] for name in chances):
                    if slot.phase.seat == seat:
                        name = (
                            table_name(slot.phase, not self.seats_matter(player))
                            + CARRIED * slot.is_persistent
                        )
                        slots.setdefault(name, slot)
                        visits[name] = visits.get(name, 0) + chances[slot.name] / game.players
        costs = [self._costs(chain, slot, player) for slot in slots.values()]
        times, cost = np.concatenate([*visits.values()]), np.concatenate(costs)
        firsts = np.cumsum([0, *map(len, costs)])
        for place in np.argsort(-(times * cost).round(15), kind="stable"):
            number = int(np.searchsorted(firsts, place, "right")) - 1
            at = chain.get_state([*slots.values()][number], place - firsts[number])
            yield Regret(at, float(times[place]), float(cost[place]))

    def _costs(self, chain: GameChain, slot: TableLayout, player: Strategy) -> Floats:
        """What the turn from each cell loses beside the best one, with best play afterwards."""
        if slot not in self._values:
            self._values[slot] = chain.compute_turn_values(slot, self.best, self.best)
        return self._values[slot] - chain.compute_turn_values(slot, player, self.best)
