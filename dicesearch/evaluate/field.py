"""The entrants of a tournament, and their values against each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.solve import hidden, matchups
from dicesearch.solve.blind.factors import Factors, factors_of, has_factors
from dicesearch.solve.matchups import is_blind
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Cutoffs
from dicesearch.strategies.built_in import named
from dicesearch.turn.flows import stacked
from dicesearch.turn.points import batches, pairwise
from dicesearch.turn.points.turn import PointTurn, fast_path
from dicesearch.turn.stakes import Stakes, expected


@dataclass(frozen=True)
class Field:
    """Entrants are numbered: first the rows of `cutoffs`, then the `others`."""

    game: Game
    cutoffs: Ints
    others: list[Strategy]

    def __len__(self) -> int:
        return len(self.cutoffs) + len(self.others)

    def __getitem__(self, entrant: int) -> Strategy:
        if entrant >= len(self.cutoffs):
            return self.others[entrant - len(self.cutoffs)]
        return Cutoffs.of(self.game.turn, self.cutoffs[entrant])

    @cached_property
    def blind(self) -> bool:
        """Whether every pair's result follows from their distributions of final scores."""
        return is_blind(self.game, *self.others)

    @property
    def races_blind(self) -> bool:
        """Whether they race, and every pair's result is a product of their `Factors`."""
        unlike = (each.sees_rivals or each.decides_past_goal(self.game) for each in self.others)
        return has_factors(self.game) and not any(unlike)

    @cached_property
    def _factors(self) -> Factors | Strategy:
        return factors_of(self.game, [self[entrant] for entrant in range(len(self))])

    @property
    def tabular(self) -> bool:
        """Whether cutoff vectors meet through the pairwise kernels."""
        game = self.game
        duel = game.players == 2 and game.payoff == "win"
        return self.blind and duel and hidden.quick_turn(game) is not None

    @property
    def points(self) -> PointTurn:
        """The turn of a tabular field."""
        return fast_path(self.game.turn, "A field this large")

    @cached_property
    def _finals(self) -> Floats:
        return stacked([hidden.final_distribution(self.game, self[e]) for e in range(len(self))])

    def values(self, rows: Ints, columns: Ints) -> Floats:
        """[row, column]: the row's value with the column's strategy in every other seat."""
        game = self.game
        if self.races_blind and isinstance(factors := self._factors, Factors):
            return factors.take(rows).values(factors.take(columns))
        if not self.blind:
            return np.array(
                [[matchups.value(game, self[r], self[c]) for c in columns] for r in rows]
            )
        if not self.tabular:
            size = self._finals.shape[1]
            worths = [hidden.worth_against(game, self._finals[c])[:size] for c in columns]
            return np.einsum("rs,cs->rc", self._finals[rows], worths)
        tie, own, theirs = (
            0.5 * (game.ties == "split"),
            rows < len(self.cutoffs),
            columns < len(self.cutoffs),
        )
        own &= len(rows) > 1  # tables for every column would not pay for one row
        vectors = pairwise.matrix(
            self.points, self.cutoffs[rows[own]], self.cutoffs[columns[theirs]], tie
        )
        if own.all() and theirs.all():
            return vectors
        values = np.empty((len(rows), len(columns)))
        values[np.ix_(own, theirs)] = vectors
        for c in np.flatnonzero(~theirs):
            values[:, c] = self.against(rows, self.final(columns[c]))
        for r in np.flatnonzero(~own):  # one wins what the other neither wins nor ties
            final = np.append(self.final(rows[r]), 0)
            values[r] = 1 - self.earn(columns, np.cumsum(final) - tie * final)
        return values

    def final(self, entrant: int) -> Floats:
        """The entrant's distribution of final scores."""
        return hidden.final_distribution(self.game, self[entrant])

    def against(self, rows: Ints, rival: Floats) -> Floats:
        """For a tabular field: the values against a rival with this distribution."""
        return self.earn(rows, hidden.worth_against(self.game, rival))

    def earn(self, rows: Ints, worth: Floats) -> Floats:
        """For a tabular field: what each of these entrants makes of this worth of scores."""
        own, earned = rows < len(self.cutoffs), np.empty(len(rows))
        earned[own] = batches.values(self.points, self.cutoffs[rows[own]], Stakes.of(worth))
        earned[~own] = [expected(self.final(row), worth) for row in rows[~own]]
        return earned

    @cached_property
    def _stop(self) -> Strategy:
        return named("STOP", self.game.turn)

    @property
    def is_mirrored(self) -> bool:
        """Whether each pair takes a solve, and what one of them gains the other loses."""
        game = self.game
        is_duel = game.players == 2 and game.payoff == "win" and game.ties != "lose"
        return is_duel and not (self.blind or self.races_blind)

    def assess(self, entrant: int, patience: float) -> tuple[float, bool]:
        """Its exploitability, or NaN if that takes too long; and whether it is sane."""
        game, player = self.game, self[entrant]
        exploitability = matchups.exploitability(game, player, patience)
        against_stop = matchups.value(game, player, self._stop)
        sane = matchups.is_sane(game, player, against_stop)
        return np.nan if exploitability is None else exploitability, sane
