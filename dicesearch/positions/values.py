"""A value function: what each position is worth, and so what each turn is played for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.positions.carried import CARRIED, Carried, find_carried_layout, kind_in
from dicesearch.positions.mixtures import MixtureOption, are_valid, list_mixed_cells, list_options
from dicesearch.positions.openings import get_outcome_space, get_turn_start
from dicesearch.positions.spaces import LOST, ByScores, Lines, Space
from dicesearch.rules.between_turns import (
    LOSSES,
    MAIN,
    OVER,
    BetweenTurns,
    Ends,
    Phase,
    Position,
    Scores,
    from_seat,
    with_score,
)
from dicesearch.rules.written import BANK
from dicesearch.turn.interface import BestPlay, MixedPlay, Play
from dicesearch.turn.stakes import LineStakes, Stakes


@lru_cache(maxsize=4096)
def table_name(phase: Phase, any_seat: bool) -> str:
    """Return the name of a phase's table: its own, or the one that it shares with other seats."""
    words = [f"round {phase.round + 1}" if phase.part == MAIN else phase.part]
    if phase.part != MAIN:
        words.append("opening" if phase.opens_tie_break else f"{1 + len(phase.waiting)} to play")
    words.append("any seat" if any_seat else f"seat {phase.seat + 1}")
    if phase.busts:
        words.append("busts " + " ".join(map(str, from_seat(phase.busts, phase.seat))))
    return ", ".join(words)


class ValueTable(NamedTuple):
    """`values[*cell, layer]`, for the positions of one phase as its turn begins.

    Where play can reach the edge of the space, `errors[spread]` bound what that does to the values
    of positions up to each spread. They are None if such a table came without them.
    """

    space: Space
    values: Floats
    errors: Floats | None = None


@dataclass(frozen=True, eq=False)
class Values:
    """A playbook's tables have one layer, for role 0. While a game is being solved they have one
    for each of the rules for `ties` and each role; and in rounds a last one, for the chance that
    play reaches the edge of a table.

    `bound` is how far the check of their solve leaves any value in doubt, apart from the `errors`.
    """

    game: Game
    tables: dict[str, ValueTable]
    ties: tuple[str, ...]
    has_edge: bool = False
    mixtures: Mapping[str, Floats] = field(default_factory=dict)
    """By table; see `positions.mixtures`."""
    bound: float = 0.0

    @property
    def rules(self) -> BetweenTurns:
        """The game's rules between turns."""
        return self.game.between

    def name_of(self, phase: Phase) -> str:
        """Return the name of the table that serves a phase."""
        own = table_name(phase.plain, False)
        return own if own in self.tables else table_name(phase.plain, True)

    def has(self, phase: Phase) -> bool:
        """Say whether it has values for a phase."""
        return phase.part == OVER or self.name_of(phase) in self.tables

    def table(self, phase: Phase) -> ValueTable:
        """Return that table."""
        return self.tables[self.name_of(phase)]

    def get_carried_layout(self, phase: Phase) -> Carried:
        """Return the layout of a phase's second table, which is empty if it carries nothing."""
        table = self.tables.get(self.name_of(phase) + CARRIED)
        size = len(table.values) if table else 0
        return find_carried_layout(self.game, phase, self.table(phase).space, size)

    def read(self, phase: Phase, scores: Scores, seats: Sequence[int]) -> Floats:
        """Return what some positions are worth to these seats, as [layer, *position]."""
        layers: list[Any] = []
        if phase.part == OVER:
            for ties in self.ties:
                layers += self.rules.payoffs(phase, scores, seats, ties)
            layers = [each * (self.game.rivals > 0) for each in layers] + [0.0] * self.has_edge
        else:
            space, values, _ = self.table(phase)
            cells, carried = (
                space.cells(phase, scores),
                self.tables.get(self.name_of(phase) + CARRIED),
            )
            flat, first, places = values.reshape(-1), cells * values.shape[-1], None
            if carried and np.any(kind_in(phase)):
                places = self.get_carried_layout(phase).places(cells, phase)
            roles = space.roles(phase, scores, seats)
            for number in range(len(self.ties)):
                for role in roles:
                    layer = number * self.game.players + role
                    worth = flat.take(first + layer, mode="clip")
                    if carried and places is not None:
                        beside = carried.values.reshape(-1).take(
                            places * values.shape[-1] + layer, mode="clip"
                        )
                        worth = np.where(places < 0, worth, beside)
                    is_certain = isinstance(role, int) and role != LOST
                    layers.append(worth if is_certain else worth * (role != LOST))
            if self.has_edge:
                layers.append(flat.take(first + (values.shape[-1] - 1)))
        found = np.empty((len(layers), *np.broadcast(*scores, 0).shape))
        for number, layer in enumerate(layers):
            found[number] = layer
        return found

    def after(self, phase: Phase, ending: int, scores: Scores, seats: Sequence[int]) -> Floats:
        """Return the same for a turn that has ended so, and has left these scores and
        the memory of `phase`."""
        branches = [
            (following._replace(memory=phase.memory), mask)
            for following, mask in self.rules.branches(phase, ending, scores)
        ]
        if len(branches) == 1:
            return self.read(branches[0][0], scores, seats)
        layers = len(self.ties) * len(seats) + self.has_edge
        found = np.empty((layers, *np.broadcast(*scores, 0).shape))
        for following, where in branches:
            if where.ndim == 1:  # Then it goes by the mover's score alone.
                part = with_score(scores, phase.seat, scores[phase.seat][where])
                found[..., where] = self.read(following, part, seats)
            else:
                np.copyto(found, self.read(following, scores, seats), where=where)
        return found

    def worths(self, phase: Phase, scores: Scores, ends: Ends, seat: int) -> Floats:
        """Return what some ends of the turns at some positions are worth to a seat."""
        found = np.empty(np.broadcast(*scores, *ends).shape)
        for following, left, these in self.rules.outcomes(phase, scores, ends):
            found[np.broadcast_to(these, found.shape)] = self.read(following, left, [seat])[0]
        return found

    def tops(self, lines: Lines) -> Ints:
        """Return, for each line, the score from which on banking more is worth no more."""
        rules, phase = self.rules, lines.phase
        leading = rules.following(phase, BANK, rules.contenders(phase)[-1:])
        others = [score for seat, score in enumerate(lines.scores) if seat != phase.seat]
        tops = reduce(np.maximum, others, rules.floor) + 1
        if phase.part == MAIN and rules.goal:
            tops = rules.goal
        if leading.part != OVER:
            tops = np.maximum(tops, self.edge(leading, lines.scores))
        # Where low wins, a bust may be worth more than any total, so all must be listed.
        every = rules.low_wins and self.game.highest_total + 1
        return np.maximum(np.ravel(tops), lines.lowest + lines.lengths - 1 + every)

    def edge(self, phase: Phase, scores: Scores) -> Any:
        """Return the score from which on the player who has just moved is past the tables."""
        return self.table(phase).space.top(phase, scores)

    def along(self, lines: Lines, seats: Sequence[int]) -> list[LineStakes]:
        """Return what the endings of each line's turns are worth to these seats, by layer."""
        rules, phase, own, tops = self.rules, lines.phase, lines.own, self.tops(lines)
        scores = [np.reshape(score, (-1, 1)) for score in lines.scores] if len(tops) > 1 else None
        lines = lines._replace(scores=scores or [np.ravel(score)[0] for score in lines.scores])

        def worths(ending: int, ends: Ints) -> Floats:
            found = self.after(phase, ending, lines.with_own(ends), seats)
            return found.reshape(len(found), -1, len(ends))

        bank, least = worths(BANK, np.arange(own[0], tops.max() + 1)), rules.least(own)
        bust, wipe = (
            bank
            if rules.is_scoreless(phase, loss)
            else worths(loss, rules.settled(phase, loss, own))
            for loss in LOSSES
        )
        found = []
        spans = np.array([lines.lowest, lines.lowest + lines.lengths, tops + 1]) - own[0]
        for line, (first, stop, end) in enumerate(spans.T.tolist()):
            losses = bust[:, line, first:stop], wipe[:, line, first:stop]
            found.append(LineStakes(bank[:, line, first:end], *losses, least[first:stop]))
        return found

    def guide(self, lines: Lines) -> list[LineStakes]:
        """Return what the mover plays for along each line."""
        return [stakes.layer(0) for stakes in self.along(lines, [lines.phase.seat])]

    def stakes(self, at: Position) -> Stakes:
        """Return what the turn at this position is played for."""
        return self.guide(Lines(at.phase, at.scores, np.array([at.own]), np.ones(1, int)))[0].at(0)

    def best_play(self, at: Position, game: Game | None = None) -> BestPlay:
        """Return the best way to play the turn at this position, of its own game or another."""
        game = game or self.game
        if get_outcome_space(game, at.phase) is None:
            return game.turn_of(at.seat).best_play(self.stakes(at))
        from dicesearch.turn.policy import TurnPolicy  # it loads numba

        objective = partial(self.worths, *at, seat=at.seat)
        return TurnPolicy(game.general_turn_of(at.seat), get_turn_start(game, *at), objective)

    def race_rows(self, mover: int, seat: int, lowest: int, beyond: int) -> Floats:
        """Between two: what it is worth to a seat if the mover banks, as [other score, own score].

        The mover's scores run from `lowest` up to `beyond`, and the other's are all below the goal.
        """
        others = np.arange(self.rules.floor, self.game.goal_steps)[:, None]
        scores = with_score([others] * 2, mover, np.arange(lowest, beyond))
        return self.after(self.rules.phase(mover), BANK, scores, [seat])[0]

    def is_mixed(self, phase: Phase, scores: Ints) -> NDArray[np.bool_]:
        """Return in which of the states `scores[seat, state]` the mover draws its turn policy."""
        if not self.mixtures or (mixtures := self.mixtures.get(self.name_of(phase))) is None:
            return np.zeros(scores.shape[1], bool)
        cells = np.broadcast_to(self.table(phase).space.cells(phase, scores), scores[0].shape)
        return np.isin(cells, list_mixed_cells(mixtures, phase.memory))

    def play(self, at: Position) -> Play:
        """Return how the turn at this position is played."""
        if at.phase.offer or not self.is_mixed(at.phase, np.array(at.scores)[:, None])[0]:
            return self.best_play(at)
        cell = self.table(at.phase).space.cells(*at)
        options = list_options(self.mixtures[self.name_of(at.phase)], cell, at.phase.memory)
        parts = [(option.probability, self._solve_option(at, option)) for option in options]
        return MixedPlay(self.game.turn_of(at.seat), parts)

    def _solve_option(self, at: Position, option: MixtureOption) -> Play:
        if get_outcome_space(self.game, at.phase):
            from dicesearch.turn.policy import TurnPolicy  # it loads numba

            def compute_terminal_values(outcomes: Ends) -> Floats:
                values = self.worths(*at, outcomes, at.seat)
                return option.override_values(outcomes, values, self.rules.minds_situation)

            turn = self.game.general_turn_of(at.seat)
            return TurnPolicy(turn, get_turn_start(self.game, *at), compute_terminal_values)
        stakes = self.stakes(at)
        totals = np.arange(len(stakes.worth))
        outcomes = Ends(np.append(LOSSES, BANK + 0 * totals), np.append([0, 0], totals), 0)
        values = np.append([stakes.bust, stakes.wipe], stakes.worth)
        values = option.override_values(outcomes, values, False)
        return self.game.turn_of(at.seat).best_play(
            Stakes(values[2:], values[0], values[1], stakes.least)
        )

    def holds(self, at: Position) -> bool:
        """Say whether there are tables for this turn. A solve may have begun later in the game."""
        if not all(map(self.has, self.rules.successors(at.phase))):
            return False
        phase, scores = self.rules.after(at, BANK)
        if phase.part == OVER or not (self.rules.goal or phase.played):
            return True
        return phase.opens_tie_break or self.table(phase).space.holds(phase, scores)

    def errors(self, phase: Phase, scores: Scores) -> Floats | None:
        """Return a bound on the error of each value after a turn that has left these scores.

        It is 1 where the tables do not reach, and None if they came without any `errors`. The
        `bound` comes on top.
        """
        following = self.rules.following(phase, BANK)
        if self.rules.goal or following.part == OVER:
            return np.zeros(np.broadcast(*scores, 0).shape)
        space, _, errors = self.table(following)
        spreads = space.spread(space.coordinates(following, scores))
        if errors is None and np.max(spreads) < space.window:
            return None
        known = np.zeros(space.window) if errors is None else errors[: space.window]
        return np.append(known, 1.0).take(spreads, mode="clip")

    def error(self, at: Position, totals: Floats) -> float | None:
        """Return the same for a turn that banks each total with these chances."""
        likely = np.arange(1 + np.flatnonzero(totals > 1e-18).max(initial=0))
        errors = self.errors(at.phase, with_score(at.scores, at.seat, at.own + likely))
        if errors is None:
            return None
        return float(totals[likely] @ errors + max(0, 1 - totals.sum()) * errors[0])

    def is_sound(self) -> bool:
        """Say whether stored tables serve the whole game, and hold only what they may."""
        rules, scores = self.rules, self.rules.start
        for phase in rules.phases_from(rules.successors(rules.first.phase)):
            space, values, errors = self.table(phase)
            fits = values.size and len(space.coordinates(phase, scores)) == len(space.axes)
            if rules.goal and phase.part == MAIN:
                fits = fits and space == ByScores((range(rules.floor, rules.goal),) * len(scores))
            if fits and (size := self.get_carried_layout(phase).size):
                fits = self.tables[self.name_of(phase) + CARRIED].space.shape == (size,)
            if not fits or (errors is not None and errors.ndim != 1):
                return False
        ends = [(table.values.min(), table.values.max()) for table in self.tables.values()]
        if not np.isfinite(ends).all():
            return False
        return bool(0 <= self.bound < np.inf and all(map(are_valid, self.mixtures.values())))
