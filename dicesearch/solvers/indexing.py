"""The value tables that a solve fills, grouped into stages in reverse topological order.

Play never returns to a stage that it has left, so a stage depends only on itself and on stages that
are solved before it. Each phase gets the smallest state space that rules and strategies allow.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.carried import CARRIED, build_carried_layout
from dicesearch.positions.hopeless import widest_lead
from dicesearch.positions.spaces import (
    ByGaps,
    ByLeaders,
    ByLeads,
    ByLowest,
    ByScores,
    Lines,
    Listed,
    Space,
)
from dicesearch.positions.values import table_name
from dicesearch.rules.between_turns import (
    LAST_TURNS,
    MAIN,
    TIE_BREAK,
    Phase,
    Position,
    from_seat,
)
from dicesearch.strategies.base import Strategy


class TableLayout(NamedTuple):
    """A value table: its name, one of the phases that share it, and its state space."""

    name: str
    phase: Phase
    space: Space

    @property
    def is_persistent(self) -> bool:
        """Whether it is a phase's second table, for the states with an offer or a memory."""
        return isinstance(self.space, Listed)

    def list_states(self, game: Game) -> tuple[Phase, Ints]:
        """Return a phase, and `scores[seat, cell]` that represent its cells.

        The table must be that of a race's main part, or of its last turns between two players.
        """
        (lines,) = self.list_lines(game, np.arange(self.space.line_count))
        scores = np.array(np.broadcast_arrays(*lines.with_own(lines.own[None])))
        scores = scores.reshape(game.players, -1)
        cells = np.broadcast_to(self.space.cells(lines.phase, scores), scores[0].shape)
        return lines.phase, scores[:, cells.argsort()]

    def list_lines(self, game: Game, indices: Ints) -> list[Lines]:
        """Return some of its lines. If seats have turns of their own, the mover keeps its seat."""
        groups = self.space.lines(self.phase, indices, game.players, game.between.goal or 0)
        if game.between.turns_alike:
            return groups
        return [lines.seated(self.phase.seat) for lines in groups]


Stage = tuple[TableLayout, ...]
"""Tables that may depend on each other. The persistent ones come last."""


@dataclass(frozen=True)
class StateIndexer:
    """Chooses the state spaces for all that can follow `start`, given some fixed `strategies`.

    In rounds, scores have no bound, and the spaces end at a `window`. With `separates_seats`, each
    seat has tables of its own even if all seats are alike.
    """

    game: Game
    strategies: tuple[Strategy, ...]
    start: Position
    window: int = 0
    separates_seats: bool = False

    def list_stages(self, first_phases: Iterable[Phase]) -> list[Stage]:
        """Return the stages of these phases and of all that follow, the last stage first."""
        rules = self.game.between
        layouts: dict[str, TableLayout] = {}

        def visit_phase(phase: Phase) -> list[Phase]:
            """The first phase to need a table represents all that share it."""
            name = self.get_table_name(phase)
            if name in layouts and not self._last_turn_score_count:
                return []
            layouts.setdefault(name, TableLayout(name, phase, self.get_space(phase)))
            if phase.opens_tie_break and self._contender_count > 2:  # It serves the largest tie.
                phase = phase._replace(seat=0, waiting=tuple(range(1, self._contender_count)))
            return rules.successors(phase)

        rules.phases_from(first_phases, visit_phase)
        # Within a tie-break, each turn is solved after the one that follows it.
        ordered = sorted(
            layouts.values(),
            key=lambda layout: (layout.phase.opens_tie_break, len(layout.phase.waiting)),
        )
        ordered.sort(key=self._get_progress, reverse=True)
        groups = [list(group) for _, group in groupby(ordered, self._get_progress)]
        return [(*group, *self._list_persistent_tables(group)) for group in groups]

    def _list_persistent_tables(self, layouts: list[TableLayout]) -> Iterator[TableLayout]:
        reads_offered_total = self.game.over is not None or any(
            not strategy.value_function and (strategy.decides_taking_over or strategy.decides_moves)
            for strategy in self.strategies
        )
        for name, phase, space in layouts:
            if size := build_carried_layout(self.game, phase, space, reads_offered_total).size:
                yield TableLayout(name + CARRIED, phase, Listed((range(size),)))

    def _get_progress(self, layout: TableLayout) -> tuple[int, ...]:
        """Return a key that never decreases during play, so that recurring phases share it."""
        phase = layout.phase
        if phase.part == MAIN:
            return (0,) if self.game.goal else (0, phase.round, phase.seat)
        return (1, -len(phase.waiting)) if phase.part == LAST_TURNS else (2,)

    def get_table_name(self, phase: Phase) -> str:
        """Return the name of the table that serves a phase."""
        if phase.part == MAIN:
            return table_name(phase, self._shares_tables)
        return table_name(phase, self.game.between.turns_alike and not self._last_turn_score_count)

    @property
    def _shares_tables(self) -> bool:
        """Whether equal scores have equal values for every seat, and sharing saves memory."""
        rules = self.game.between
        if not (rules.goal and rules.seats_alike) or self.separates_seats:
            return False
        sizes = [rules.goal - min_score for min_score in self._min_scores]
        shared_size = max(sizes) ** len(sizes)
        separate_size = len(sizes) * ByScores(tuple(map(range, sizes))).size
        reads_seat = any(strategy.sees_seat for strategy in self.strategies)
        return shared_size <= separate_size and not reads_seat

    @property
    def _min_scores(self) -> tuple[int, ...]:
        """The lowest score that each seat can have in a race."""
        rules = self.game.between
        if rules.can_fall or self.start == rules.first:
            return (rules.floor,) * rules.players
        return self.start.scores

    @property
    def _contender_count(self) -> int:
        """How many players can still win."""
        phase = self.start.phase
        return self.game.players if phase.part == MAIN else len((*phase.played, *phase.waiting)) + 1

    @property
    def _last_turn_score_count(self) -> int:
        """How many scores from the goal on some strategy tells apart in its last turns."""
        return max((strategy.own_last_turns(self.game) for strategy in self.strategies), default=0)

    def get_space(self, phase: Phase) -> Space:
        """Return the state space of a phase."""
        if not self.game.goal:
            return self._get_round_space(phase)
        if phase.part != MAIN:
            return self._get_last_turn_space(phase)
        min_scores = self._min_scores
        if self._shares_tables:
            min_scores = (min(min_scores),) * self.game.players
        goal = self.game.goal_steps
        return ByScores(tuple(range(score, goal) for score in from_seat(min_scores, phase.seat)))

    def _get_round_space(self, phase: Phase) -> Space:
        game = self.game
        start = self.start
        score_dependent = [strategy for strategy in self.strategies if strategy.sees_rivals]
        if start.phase.round == game.rounds - 1 and (game.rounds == 1 or not score_dependent):
            waiting_axes = (range(score, score + 1) for score in start.scores[phase.seat :])
            low_wins = game.between.low_wins
            min_best = 0 if low_wins else max(start.scores[: start.seat], default=0)
            leader_counts = range(1, phase.seat + 1)
            best_scores = range(min_best, self.window + 1) if leader_counts else range(1)
            axes = leader_counts or range(1), *waiting_axes, best_scores
            return ByLowest(axes) if low_wins else ByLeaders(axes)
        if game.between.goes_by_gaps and all(strategy.goes_by_gaps for strategy in score_dependent):
            return ByGaps.within(self.window, game.players)
        return ByScores((range(self.window + 1),) * game.players)

    def _get_last_turn_space(self, phase: Phase) -> Space:
        game = self.game
        goal = game.goal_steps
        if score_count := self._last_turn_score_count:  # Then there are only two players.
            past_goal = range(goal, goal + score_count)
            below_goal = range(game.between.floor, goal)
            return ByScores((past_goal if phase.part == TIE_BREAK else below_goal, past_goal))
        if phase.opens_tie_break:
            return ByLeads((range(2, self._contender_count + 1), range(1)))
        # The scores of those who are still to play differ by less than `gap_bound`, or are known.
        turn_count = 1 + len(phase.waiting)
        gap_bound = 1
        if phase.part != TIE_BREAK and turn_count > 1:
            gap_bound = goal - min(self._min_scores)
        waiting_axes = *[range(1 - gap_bound, gap_bound)] * (turn_count - 1), range(1)
        if gap_bound > 1 and self.start.phase.part == LAST_TURNS:
            scores = [self.start.scores[seat] for seat in (phase.seat, *phase.waiting)]
            gaps = [score - scores[-1] for score in scores]
            gap_bound = 1 + max(gaps)
            waiting_axes = tuple(range(gap, gap + 1) for gap in gaps)
        leader_counts = range(1, self._contender_count - turn_count + 1)
        return ByLeads((leader_counts, *waiting_axes, range(widest_lead(game) + gap_bound)))
