"""The strategies that play every turn alike, whatever the scores."""

import operator
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self, SupportsInt

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.positions.openings import start_policy
from dicesearch.positions.turn_table import TurnTable
from dicesearch.rules.between_turns import Phase, Position
from dicesearch.strategies.base import KINDS, FinalScore, Strategy, farthest_need
from dicesearch.turn.flows import Flows, stacked
from dicesearch.turn.interface import Label, MixedPlay, Play, Turn
from dicesearch.turn.points import exact
from dicesearch.turn.points.turn import PointTurn, fast_path

if TYPE_CHECKING:
    from dicesearch.turn.points.exact import Scores


@dataclass(frozen=True, eq=False)
class TurnStrategy(Strategy):
    """A strategy for one turn, used in every turn. In a race it stops on reaching the goal.

    `points` labels the situations that it was made for.
    """

    points: tuple[Label, ...]

    @abstractmethod
    def play(self, turn: Turn, least: int = 0, need: int | None = None) -> Play:
        """Its turn, when it may not stop below `least`, and stops on reaching `need`."""

    def flows(self, turn: Turn) -> Flows:
        """Where the probability goes in its turn."""
        return self.play(turn).flows

    def policy(self, turn: Turn) -> Policy:
        """The table of chances of rolling again that stops as it does."""
        return Policy(self.name, self.points, self.stopping_rule(turn))

    def stopping_rule(self, turn: Turn) -> Floats:
        """Its chance of rolling again at each [total, situation]."""
        return self.play(turn).roll

    def exact_scores(self, turn: PointTurn) -> Scores:
        """The scores of its turn, in rational arithmetic."""
        return exact.following(turn, self.play(turn).roll)

    def require_fit(self, game: Game) -> None:
        if self.points != game.turn.situations:
            raise InputError(
                f"{self.name} is for the situations {self.points[0]} to {self.points[-1]} of "
                "other rules. Give the --game, or the --dice and --bust, that it was made for."
            )

    def play_at(self, game: Game, at: Position, drawn: int = 0) -> Play:
        need = game.goal_steps - at.own if game.goal else None
        return start_policy(
            game, at, self.play(game.turn_of(at.seat), game.between.least(at.own), need)
        )

    def play_keys(self, game: Game, phase: Phase, scores: Ints) -> tuple[Any, ...]:
        far = farthest_need(game, len(self.stopping_rule(game.turn)))
        return (np.minimum(game.goal_steps - scores[phase.seat], far),)

    def usual_play(self, game: Game) -> Play:
        return self.play(game.turn)

    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints | None:
        """The goal can sway its moves, and the entry binds it only while it has no score."""
        if game.goal and (game.turn.has_choices or not game.between.is_plain_race):
            return scores[:, which] * (np.arange(len(scores)) == seat)[:, None]
        if game.entry or game.seat_dice:
            return scores[:, which].clip(0, (np.arange(len(scores)) == seat)[:, None])
        return None

    def turn_table(self, game: Game, last_turns: bool = False) -> TurnTable:
        rules, seats = game.between, []
        for turn in map(game.turn_of, range(game.players if rules.own_dice else 1)):
            if game.goal:
                leasts = rules.least(np.arange(rules.floor, game.goal_steps))
                seats.append(turn.follow_to_goal(self.stopping_rule(game.turn), leasts))
            else:
                leasts = dict.fromkeys([rules.least(0), rules.least(1)])
                seats.append(stacked([self.play(turn, least).flows.ended for least in leasts]))
        ended = np.concatenate([padded(each, max(s.shape[1] for s in seats)) for each in seats])
        return TurnTable(ended, np.arange(len(ended)).reshape(1, len(seats), -1, 1), rules.floor)

    def final_score(self, game: Game, played: int = 0, score: int = 0) -> FinalScore:
        if not game.one_turn or played:
            return super().final_score(game, played, score)
        flows = self.play(game.turn, game.between.entry).flows
        return FinalScore.of_turn(game, flows)


def _labels(tree: dict[str, Any]) -> tuple[Label, ...]:
    return tuple(each if isinstance(each, str) else operator.index(each) for each in tree["points"])


@dataclass(frozen=True, eq=False)
class Policy(TurnStrategy):
    """`roll[total, situation]` is the chance of rolling again, and 0 past the last row."""

    kind = "policy"
    roll: Floats = field(repr=False)

    def play(self, turn: Turn, least: int = 0, need: int | None = None) -> Play:
        return turn.follow(self.roll, least, need)

    def merged(self, turn: Turn) -> Policy:
        """Where all situations play alike: the one rule for them all that makes the same scores."""
        if turn.situation_matters:
            return self
        flows = self.flows(turn)
        rolled, stopped = (
            each.sum(axis=1, keepdims=True) * np.ones(len(self.points))
            for each in (flows.rolled, flows.stopped)
        )
        return replace(self, roll=turn.policy_of(replace(flows, rolled=rolled, stopped=stopped)))

    def to_tree(self) -> dict[str, Any]:
        return {"points": list(self.points), "roll": self.roll}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        points = _labels(tree)
        # JSON forgets an empty table's width.
        roll = np.asarray(tree["roll"], float) if len(tree["roll"]) else np.zeros((0, len(points)))
        fits = roll.shape[1:] == (len(points),) and len(roll) <= 2 * limits.CUTOFF
        return cls(tree["name"], points, roll)._require_sound(
            points and fits and ((roll >= 0) & (roll <= 1)).all()
        )


@dataclass(frozen=True, eq=False)
class Cutoffs(TurnStrategy):
    """Stop as soon as total >= the situation's cutoff. Cutoffs are in the game's own points."""

    kind = "cutoffs"
    cutoffs: tuple[int, ...]

    @classmethod
    def of(cls, turn: Turn, steps: Iterable[SupportsInt], name: str = "") -> Cutoffs:
        """From legal cutoffs in steps: one for each situation, or one for all.

        `built_in.cutoffs` takes points, and checks them.
        """
        each = turn.for_each_situation(np.array([int(step) for step in steps]))
        return cls(name, turn.situations, tuple((each * turn.unit).tolist()))

    def steps(self, turn: Turn) -> Ints:
        """The cutoffs, in steps."""
        return (-(-np.array(self.cutoffs) // turn.unit)).astype(np.int32)

    def play(self, turn: Turn, least: int = 0, need: int | None = None) -> Play:
        return turn.follow(self.stopping_rule(turn), least, need)

    def stopping_rule(self, turn: Turn) -> Floats:
        steps = self.steps(turn)
        top = turn.steps(max(self.cutoffs))
        limits.require_memory("These cutoffs", 32.0 * top * len(steps), "Lower them.")
        return (np.arange(top)[:, None] < steps).astype(float)

    def require_fit(self, game: Game) -> None:
        super().require_fit(game)
        turn = game.turn
        for lowest, cutoff in zip(turn.lowest_cutoffs, self.cutoffs, strict=True):
            if not lowest <= turn.steps(cutoff) <= limits.CUTOFF:
                raise InputError(
                    f"{self.name} holds no strategy for this game: a cutoff is {cutoff}."
                )

    @property
    def as_cutoffs(self) -> tuple[int, ...]:
        return self.cutoffs

    def to_tree(self) -> dict[str, Any]:
        return {"points": list(self.points), "cutoffs": list(self.cutoffs)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        found = cls(tree["name"], _labels(tree), tuple(map(operator.index, tree["cutoffs"])))
        return found._require_sound(0 < len(found.cutoffs) == len(found.points))


@dataclass(frozen=True, eq=False)
class RollCounts(TurnStrategy):
    """Roll the point's count of times after the opening roll."""

    kind = "rolls"
    counts: tuple[int, ...]

    def play(self, turn: Turn, least: int = 0, need: int | None = None) -> Play:
        from dicesearch.turn.points.plays import Counting

        return Counting(fast_path(turn, "rolls:N"), self.counts, need)

    def play_keys(self, game: Game, phase: Phase, scores: Ints) -> tuple[Any, ...]:
        return (scores[phase.seat],)

    def exact_scores(self, turn: PointTurn) -> Scores:
        return exact.counting(turn, self.counts)

    @property
    def as_roll_counts(self) -> tuple[int, ...]:
        return self.counts

    def to_tree(self) -> dict[str, Any]:
        return {"points": list(self.points), "counts": list(self.counts)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        points, counts = (tuple(map(operator.index, tree[key])) for key in ("points", "counts"))
        most = min(limits.ROLL_COUNT, limits.CUTOFF // max(points))
        return cls(tree["name"], points, counts)._require_sound(
            len(counts) == len(points) and all(0 <= count <= most for count in counts)
        )


@dataclass(frozen=True, eq=False)
class Mixture(TurnStrategy):
    """Draw one of the parts, each with its weight, before each turn."""

    kind = "mixture"
    parts: tuple[tuple[Fraction, TurnStrategy], ...]

    def play(self, turn: Turn, least: int = 0, need: int | None = None) -> Play:
        return MixedPlay(turn, [(float(w), part.play(turn, least, need)) for w, part in self.parts])

    def exact_scores(self, turn: PointTurn) -> Scores:
        return exact.mixed([(weight, part.exact_scores(turn)) for weight, part in self.parts])

    def play_keys(self, game: Game, phase: Phase, scores: Ints) -> tuple[Any, ...]:
        return tuple(key for _, part in self.parts for key in part.play_keys(game, phase, scores))

    def turn_table(self, game: Game, last_turns: bool = False) -> TurnTable:
        tables = [part.turn_table(game) for _, part in self.parts]
        size = max(table.ended.shape[1] for table in tables)
        weighted = zip(self.parts, tables, strict=True)
        ended = sum(float(weight) * padded(table.ended, size) for (weight, _), table in weighted)
        return tables[0]._replace(ended=np.asarray(ended))

    def require_fit(self, game: Game) -> None:
        for _, part in self.parts:
            part.require_fit(game)

    def to_tree(self) -> dict[str, Any]:
        parts = [
            [str(weight), {"kind": part.kind, "name": part.name, **part.to_tree()}]
            for weight, part in self.parts
        ]
        return {"points": list(self.points), "parts": parts}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        points = _labels(tree)
        parts: Any = [
            (Fraction(w), KINDS[part["kind"]].from_tree(part)) for w, part in tree["parts"]
        ]
        return cls(tree["name"], points, tuple(parts))._require_sound(
            sum(weight for weight, _ in parts) == 1
            and all(w >= 0 and getattr(part, "points", ()) == points for w, part in parts)
        )
