"""A strategy that looks at its position, asked about grids of positions across the game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.positions.openings import find_possible_nodes, first_situation
from dicesearch.rules.between_turns import Position
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.built_in import named

TO_THE_GOAL = -1
"""Stands for a total that reaches the goal, in a race that is then won at once."""
_ROWS, _ROUNDS, _SITUATIONS, _OF_MANY = 10, 10, 12, 4


@dataclass(frozen=True)
class Grid:
    """`cells[row, column]` is the total to stop on, in points, or the number of the throw."""

    title: str
    row_name: str
    rows: Sequence[str]
    column_name: str
    columns: Sequence[str]
    cells: Ints


@dataclass(frozen=True)
class Sampler:
    """Asks a strategy how it plays the turn at chosen positions. Scores are counted in steps."""

    game: Game
    strategy: Strategy

    @property
    def assumes(self) -> str:
        """What the grids take for granted of all that lasts between turns, if anything does."""
        rules = self.game.between
        clauses = ["no bust counts toward a penalty"] * bool(rules.first.phase.busts)
        clauses += ["nothing is taken over"] * rules.take_over
        if rules.lasting and rules.memories > 1:
            clauses.append(f"the memory is the first, {rules.lasting.memories[0]}")
        return " and ".join(clauses)

    @cached_property
    def throws(self) -> list[str]:
        """The throws to choose from, in a game where that choice is all there is to a turn."""
        turn = self.game.turn
        return [] if turn.may_stop(0, limits.CUTOFF) else turn.throws(turn.opening)

    @cached_property
    def _goes_by_total(self) -> bool:
        """Whether, with the first memory, a turn's total tells which situation it is in."""
        rules = self.game.between
        if not rules.lasting:
            return False
        is_possible = find_possible_nodes(self.game, rules.first.phase)
        return bool(is_possible[1:-1].sum(axis=1).max(initial=0) <= 1)

    @cached_property
    def commonest(self) -> list[int]:
        """The situations, with those first that play for the highest mean meets most."""
        turn = self.game.turn
        if self.throws or not turn.situation_matters or self._goes_by_total:
            return [0]
        met = named("EXP", turn).flows(turn).stopped.sum(axis=0)
        return np.argsort(-met, kind="stable").tolist()

    @cached_property
    def situations(self) -> list[int]:
        """The situations to show: all of them, or the commonest of very many."""
        return sorted(self.commonest[: _SITUATIONS if self.game.turn.few_situations else _OF_MANY])

    def choices(self, at: Position) -> Ints:
        """Return the first total on which it stops in each situation, or its throw's number."""
        game, turn = self.game, self.game.turn
        play = self.strategy.play_at(game, at, int(self.strategy.ways.argmax()))
        play = play.drawn(np.random.default_rng(0))  # Where it mixes, this is one of its plays.
        if self.throws:
            return np.array([play.pick_throw(first_situation(game, at), 0)])
        roll = play.roll.max(axis=1, keepdims=True) if self._goes_by_total else play.roll
        if game.between.lasting:  # A total that cannot occur does not stop it.
            occurs = find_possible_nodes(game, at.phase)[: len(roll), : play.roll.shape[1]]
            occurs = occurs.max(axis=1, keepdims=True) if self._goes_by_total else occurs
            roll = np.where(occurs, roll, np.maximum.accumulate(roll[::-1])[::-1])
        lowest = [turn.lowest_cutoffs[j] for j in self.situations]
        own = map(game.turn_of(at.seat).own_situation, self.situations)
        stops = np.array(
            [
                low if j is None else low + np.argmin(np.append(roll[low:, j], 0))
                for j, low in zip(own, lowest, strict=True)
            ]
        )
        if game.goal and game.finish == "at-once":
            return np.where(at.own + stops >= game.goal_steps, TO_THE_GOAL, stops * turn.unit)
        return stops * turn.unit

    def position(self, number: int, seat: int, own: int, others: int) -> Position:
        """Return the position in which every other player has the same score."""
        scores = tuple(own if each == seat else others for each in range(self.game.players))
        return Position(self.game.between.phase(seat, number), scores)

    @cached_property
    def scores(self) -> list[int]:
        """The scores of the rows of a race's grid."""
        goal = self.game.goal_steps
        return list(range(0, goal, round_step(goal / _ROWS) if goal > 15 else 1))

    @cached_property
    def sheets(self) -> list[Grid]:
        """The grids, in the order of play."""
        if self.game.goal:
            return list(self._race())
        return list(self._one_round() if self.game.rounds == 1 else self._rounds())

    def _race(self) -> Iterator[Grid]:
        game, turn = self.game, self.game.turn
        labels = [str(score * turn.unit) for score in self.scores]
        if not game.rivals or not self.strategy.sees_rivals:
            places = [self.position(0, 0, own, 0) for own in self.scores]
            yield self._by_situation("", "your score", dict(zip(labels, places, strict=True)))
            return
        seats = range(1 if game.between.seats_alike else game.players)
        rival = "each rival's score" if game.rivals > 1 else "rival's score"
        for seat in seats:
            grid = np.array(
                [
                    [self.choices(self.position(0, seat, own, other)) for other in self.scores]
                    for own in self.scores
                ]
            )
            for place, j in enumerate(self.situations):
                names = [f"seat {seat + 1}"] * (len(seats) > 1)
                names += [f"{turn.situation_word}: {turn.label(j)}"] * (len(self.commonest) > 1)
                title = ", ".join(names)
                yield Grid(title, "your score", labels, rival, labels, grid[:, :, place])

    @cached_property
    def _mean_turn(self) -> float:
        scores = named("EXP", self.game.turn).flows(self.game.turn).distribution
        return float(np.arange(len(scores)) @ scores)

    def _one_round(self) -> Iterator[Grid]:
        game, step = self.game, round_step(self._mean_turn / 3)
        for seat in range(game.players):
            places = {
                str(best * game.unit): Position(
                    game.between.phase(seat), (best, *[0] * game.rivals)
                )
                for best in range(0, _ROWS * step + 1 if seat else 1, step)
            }
            yield self._by_situation(f"seat {seat + 1}", "best score so far", places)

    def _rounds(self) -> Iterator[Grid]:
        game, step = self.game, round_step(self._mean_turn * 0.8)
        late = range(max(0, game.rounds - _ROUNDS // 2), game.rounds)
        early = np.linspace(0, late[0], _ROUNDS // 2, endpoint=False).astype(int).tolist()
        for number in sorted({*early, *late}):
            usual, title = round(number * self._mean_turn), f"round {number + 1}"
            if not self.strategy.sees_rivals:
                width = round_step(max(usual, self._mean_turn) / 4)
                scores = range(0, 9 * width if number else 1, width)
                places = {str(s * game.unit): self.position(number, 0, s, 0) for s in scores}
                yield self._by_situation(title, "your score", places)
                continue
            base = 0 if game.between.goes_by_gaps else usual
            for seat in range(game.players):
                gaps = range(-4 * step * bool(number or seat), 4 * step * bool(number) + 1, step)
                places = {
                    f"{gap * game.unit:+}" if gap else "level": self.position(
                        number, seat, base + max(gap, 0), base + max(-gap, 0)
                    )
                    for gap in gaps
                }
                lower = f", the lower score {base * game.unit:,}" * bool(base)
                yield self._by_situation(f"{title}, seat {seat + 1}{lower}", "your lead", places)

    def _by_situation(self, title: str, row_name: str, places: dict[str, Position]) -> Grid:
        turn, cells = self.game.turn, np.array([self.choices(at) for at in places.values()])
        if len(self.commonest) == 1:
            columns, name = ["throw" if self.throws else "stop at"], ""
        else:
            columns, name = [turn.label(j) for j in self.situations], turn.situation_word
        return Grid(title, row_name, list(places), name, columns, cells)

    def text(self, cell: int) -> str:
        """Return a cell as it is printed."""
        if self.throws:
            return self.throws[cell]
        return "go" if cell == TO_THE_GOAL else str(cell)


def round_step(least: float) -> int:
    """Return the first of 1, 2, 5, 10, 20, 25, 50, 100, ... that is at least this much."""
    steps = (each * 10**power for power in range(9) for each in (1, 2, 2.5, 5))
    return int(next(step for step in steps if step >= least and step != 2.5))
