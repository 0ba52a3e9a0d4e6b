"""What every kind of strategy can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.phrases import listed
from dicesearch.positions.spaces import ByGaps, Lines
from dicesearch.positions.turn_table import TurnTable
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import LOSSES, MAIN, Phase, Position, from_seat
from dicesearch.rules.values import FLAG_RULES
from dicesearch.turn.flows import BANKED, Flows, trimmed
from dicesearch.turn.interface import Games, Play

KINDS: dict[str, type[Strategy]] = {}
"""Every subclass that names a `kind` enters itself here, so that run files can restore it."""
_NAMED = 4


class FinalScore(NamedTuple):
    """The distribution of a player's final score, and the share of their turns that are lost."""

    distribution: Floats
    bust: float

    @classmethod
    def of_turn(cls, game: Game, flows: Flows) -> FinalScore:
        """Return those of a single turn that goes so."""
        pays = game.between.bust_pays
        scores = padded(flows.scores, pays + 1).copy()
        scores[0] += flows.wipe
        scores[pays] += flows.bust
        return cls(scores if pays else flows.distribution, flows.lost)


@dataclass(frozen=True, eq=False)
class Strategy(ABC):
    """Any way to play a whole game. `dicesearch.strategy` makes one.

    Its methods are internal: the solvers, the simulation and the reports know it through them.
    """

    name: str
    notes: tuple[str, ...] = field(default=(), kw_only=True, repr=False)
    """What its author may not have meant, noticed as it was read. They are not stored with it."""

    kind: ClassVar[str]
    """The word by which run files and `show` know the class."""
    looks_at: ClassVar[str | None] = None
    """What its play depends on beyond the turn itself, in words."""
    sees_rivals: ClassVar[bool] = False
    """Whether that includes the others' scores, so that the players' results are correlated."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @abstractmethod
    def require_fit(self, game: Game) -> None:
        """Raise an InputError unless it can be played in this game."""

    @abstractmethod
    def play_at(self, game: Game, at: Position, drawn: int = 0) -> Play:
        """How it plays the turn at this position, if it drew the way `drawn` before the game."""

    @abstractmethod
    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints | None:
        """`scores[:, which]` of some games, simplified as far as leaves its play the same.

        None means that it plays them all as it does the game's first turn.
        """

    @abstractmethod
    def to_tree(self) -> dict[str, Any]:
        """Its data beyond the kind and the name, as JSON values and arrays."""

    @classmethod
    @abstractmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        """The strategy that `to_tree` stored. Kernels check no bounds, so this must.

        It raises a ValueError, KeyError or TypeError if the data is unsound.
        """

    @property
    def ways(self) -> Floats:
        """The chances of the ways to play that it draws from before the game."""
        return np.ones(1)

    def usual_play(self, game: Game) -> Play:
        """The turn to show of it: the game's first, played in its likeliest way."""
        return self.play_at(game, game.between.first, int(self.ways.argmax()))

    def final_score(self, game: Game, played: int = 0, score: int = 0) -> FinalScore:
        """How it ends a game of rounds, if it has this score after so many; in a race, one turn.

        Only if not `sees_rivals`.
        """
        if game.goal:
            flows = self.usual_play(game).flows
            return FinalScore.of_turn(game, flows)
        table, chances, busts = self.turn_table(game), np.eye(1, score + 1, score)[0], 0.0
        width = table.ended.shape[1] - BANKED
        limits.require_whole(
            "The highest final score", game.rounds * (width - 1), 0, limits.FINAL_SCORE
        )
        for number in range(played, game.rounds):
            rows = table.rows_at(number, 0, np.arange(len(chances)), [0])
            banked, lost = np.zeros(len(chances) + width), chances * table.ended[rows, :BANKED].T
            for row in np.unique(rows[chances > 0]):
                low, high = np.flatnonzero(rows == row)[[0, -1]]
                these = (chances * (rows == row))[low : high + 1]
                banked[low : high + width] += np.convolve(these, table.ended[row, BANKED:])
            chances, busts = settled_scores(game, banked, lost), busts + lost.sum()
        return FinalScore(chances, float(busts / game.rounds))

    def turn_table(self, game: Game, last_turns: bool = False) -> TurnTable:
        """How its turn ends at each position of the game's main part, or of its own `last_turns`.

        Only if it has no `value_function` to play by.
        """
        raise NotImplementedError

    def turns_along(self, game: Game, lines: Lines) -> tuple[Floats, Ints]:
        """How its turns end along some lines: rows as a `TurnTable` has them, and the row of each
        [line, own score]. Only if it has no `value_function` to play by."""
        phase, table = lines.phase, turn_table_of(game, self, lines.phase.part != MAIN)
        others = from_seat(lines.scores, phase.seat)[1:]
        return table.ended, table.rows_at(phase.stage(), phase.seat, lines.own, others)

    def sample(self, game: Game, phase: Phase, games: Games, scores: Ints) -> bool:
        """Really play a turn in each of some games, if it has a quicker way than `play_at`. Say
        whether it has."""
        return False

    @property
    def goes_by_gaps(self) -> bool:
        """Whether in rounds it minds only the gaps between the scores."""
        book = self.value_function
        return bool(book) and all(
            type(t.space) is ByGaps for t in (book.tables.values() if book else ())
        )

    def play_keys(self, game: Game, phase: Phase, scores: Ints) -> tuple[Any, ...]:
        """Numbers for some positions `scores[seat, position]` of a race. Where two agree in all, it
        plays the same turn from the same opening. Only if it has no `value_function` to play by."""
        return tuple(scores)

    @property
    def sees_seat(self) -> bool:
        """Whether it plays the same scores differently in different seats."""
        return False

    def decides_past_goal(self, game: Game) -> bool:
        """Whether it is free to roll on after reaching the goal. If not, it is stopped there."""
        return False

    def decides_last_turns(self, game: Game) -> bool:
        """Whether it plays by itself once another has reached the goal, and is not played for."""
        return False

    @property
    def decides_moves(self) -> bool:
        """Whether it picks its own throws and moves, and does not take the highest mean."""
        return False

    @property
    def decides_taking_over(self) -> bool:
        """Whether it says when to take the last player's dice over."""
        return self.value_function is not None

    def own_last_turns(self, game: Game) -> int:
        """Between two: against how many scores from the goal on it minds more than the gap."""
        return 0

    @property
    def value_function(self) -> Values | None:
        """What each position is worth to it, if it plays by that."""
        return None

    @property
    def doubt(self) -> float:
        """How far the values that it plays by may be off, because their solve did not settle."""
        return self.value_function.bound if self.value_function else 0.0

    def is_equilibrium(self, game: Game) -> bool:
        """Whether it was solved as best play for every seat of this game, at every position."""
        return False

    @property
    def as_cutoffs(self) -> tuple[int, ...] | None:
        """Its cutoffs, in points, if it is a cutoff vector."""
        return None

    @property
    def as_roll_counts(self) -> tuple[int, ...] | None:
        """Its counts, if it rolls a fixed number of times."""
        return None

    def _require_sound(self, sound: object) -> Self:
        if not sound:
            raise ValueError(f"its {self.kind} data is out of range or has the wrong shape")
        return self


@lru_cache(maxsize=8)
def turn_table_of(game: Game, player: Strategy, last_turns: bool = False) -> TurnTable:
    """Return `player.turn_table`, which is kept from one step of a solve to the next."""
    table = player.turn_table(game, last_turns)
    return table._replace(ended=np.ascontiguousarray(table.ended))


def settled_scores(game: Game, banked: Floats, lost: Floats) -> Floats:
    """The chance of each score after a round, from that of banking it and of each [loss, score]."""
    rules, scores = game.between, np.arange(lost.shape[1])
    banked = padded(banked, len(scores) + rules.bust_pays)
    for loss, chances in zip(LOSSES, lost, strict=True):
        banked = banked + np.bincount(
            rules.settled(rules.first.phase, loss, scores), chances, len(banked)
        )
    return trimmed(banked)


def other_game(name: str, made: Game, given: Game) -> InputError:
    """The refusal of a strategy that was `made` for one game, and is `given` another."""
    theirs, ours = made.to_json(), given.to_json()
    differing = [
        rule
        for rule in FLAG_RULES
        if isinstance(theirs[rule], str | int) and theirs[rule] != ours[rule]
    ]

    def flags(rules: dict[str, Any]) -> str:
        return " ".join(_flag(rule, rules[rule]) for rule in differing)

    cause = (
        f"was made for {flags(theirs)}, not {flags(ours)}" if differing else "is for other rules"
    )
    return InputError(
        f"{name} {cause}. Give no game flags, and the game is taken from the file; or give: "
        f"{made.flags() or '--game contest'}"
    )


def _flag(rule: str, value: object) -> str:
    if rule == "visible":
        return "--visible" if value else "--hidden"
    flag = "--" + rule.replace("_", "-")
    return f"no {flag}" if value is None else f"{flag} {value}"


def draw_ways(player: Strategy, chance: np.random.Generator, count: int) -> Ints:
    """For each of `count` games, which way to play the strategy draws before it."""
    ways = player.ways
    if len(ways) == 1:
        return np.zeros(count, int)
    return chance.choice(len(ways), count, p=ways / ways.sum())


def farthest_need(game: Game, top: Any) -> Any:
    """Return the distance from the goal beyond which a rule that stops from `top` on plays alike.

    The goal matters only to a turn that can get there. Short of it, it can still sway moves.
    """
    turns = map(game.turn_of, range(game.players))
    carried = max((turn.overrun + turn.longest) * turn.has_choices for turn in turns)
    offered = game.goal_steps - game.between.floor if game.take_over else 0
    return np.maximum(top, game.first_least) + 1 + carried + offered


def goes_past_goal(game: Game) -> bool:
    """Say whether banking the goal may not be the end of it, so that more can be worth rolling
    for."""
    return game.finish != "at-once" or game.between.can_undo_goal


def played_for(game: Game, players: Iterable[Strategy]) -> list[str]:
    """Return sentences that say what is decided for those who cannot decide it themselves."""
    players, sentences = list(players), []
    best = "lowest" if game.wins == "low" else "highest"
    perfectly = "perfectly" if game.rivals == 1 else "to beat the leader"
    for applies, decides, sentence in (
        (
            goes_past_goal(game) and game.turn.may_stop(0, limits.CUTOFF),
            lambda player: player.decides_past_goal(game),
            "Not seeing its own score, {} is made to stop on reaching the goal.",
        ),
        (
            game.finish != "at-once",
            lambda player: player.decides_last_turns(game),
            f"A last turn is played {perfectly} for {{}}, which has no rule for one.",
        ),
        (
            game.turn.has_choices,
            lambda player: player.decides_moves,
            f"The throws and moves with the {best} mean are chosen for {{}}.",
        ),
        (
            game.take_over,
            lambda player: player.decides_taking_over,
            "Dice are taken over for {} when that raises the turn's mean.",
        ),
    ):
        names = list(dict.fromkeys(each.name for each in players if not decides(each)))
        if applies and names:
            if len(names) > _NAMED:
                names[_NAMED - 1 :] = [f"{len(names) - _NAMED + 1:,} more"]
            sentences.append(sentence.format(f"each of {listed(names)}" if names[1:] else names[0]))
    return sentences
