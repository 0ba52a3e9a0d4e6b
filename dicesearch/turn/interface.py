"""All that the rest of the program knows of a turn.

    situation --throw--> roll --move--> (gain, next situation) | bank | bust | wipe

Between throws a player may stop, and bank the total of the gains. Totals and scores are counted
in steps of `Turn.unit` points, and situations by their number.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.rules.between_turns import Ends, Offer
from dicesearch.rules.written import BANK, WIPE, WrittenTurn
from dicesearch.turn.flows import Flows, list_indexed_outcomes
from dicesearch.turn.stakes import LineStakes, Stakes
from dicesearch.turn.start import TurnStart

NO_GOAL = 2**31
Label = int | str
_LONGEST_LISTED = 10_000_000


class Move(NamedTuple):
    """One thing to do with a roll. `follows` is a situation, or BANK, BUST or WIPE."""

    gain: int
    follows: int
    keep: str | None = None


class Roll(NamedTuple):
    """What the dice show, in words, and the moves that it offers. With no move, it is a bust."""

    shown: str
    moves: list[Move]
    number: int = -1
    """Its place among the rolls of the rules as written, where those were used."""


class Games(NamedTuple):
    """Simulated games in which the same seat is to play.

    `which` numbers them. `banked` and `states` hold that seat's score and the random state of
    every game. The turn leaves in `ended` the total that it banks, or BUST or WIPE. The player
    stops on reaching `goal`.
    """

    which: Ints
    banked: Ints
    states: Ints
    ended: Ints
    ended_in: Ints
    """The turn leaves here the source state in which it ends, unless it is a `PointTurn`."""
    goal: int = NO_GOAL
    offer: Offer | None = None
    """The situation, as written or -1, and the total that are on offer in each game."""


class Turn(ABC):
    """The rules of one turn, ready for the kernels."""

    unit: int
    """The common factor of all gains, in points."""

    @property
    @abstractmethod
    def situations(self) -> tuple[Label, ...]:
        """The labels of the situations in which a player may stop: the columns of a policy."""

    @property
    @abstractmethod
    def situation_word(self) -> str:
        """What a situation is called in this game, such as "point" or "dice to throw"."""

    @property
    @abstractmethod
    def situation_matters(self) -> bool:
        """Whether the situation says anything that the total does not."""

    @property
    @abstractmethod
    def opening(self) -> int:
        """The situation in which the turn begins, and the player must throw."""

    @property
    @abstractmethod
    def longest(self) -> int:
        """The largest gain of one move."""

    @property
    @abstractmethod
    def scale(self) -> int:
        """How high a total good play rolls for. Searches size their first tables by it."""

    @property
    @abstractmethod
    def lowest_cutoffs(self) -> tuple[int, ...]:
        """For each situation, the cutoff that means never to roll on."""

    @property
    @abstractmethod
    def highest_mean_cutoffs(self) -> tuple[int, ...]:
        """For each situation, the total from which rolling on does not raise the mean."""

    @property
    @abstractmethod
    def work(self) -> int:
        """About how many moves a sweep weighs at each total, for estimates of time."""

    @abstractmethod
    def seconds(self, totals: int) -> float:
        """About how long `best_plays` takes for each banked score, with so many totals to sweep."""

    @abstractmethod
    def reachable(self, top: int) -> NDArray[np.bool_]:
        """Whether a turn can stand on each [total, situation], for totals below `top`."""

    @abstractmethod
    def best_play(self, stakes: Stakes) -> BestPlay:
        """The best way to play for these stakes. Where both are as good, it stops."""

    @abstractmethod
    def best_plays(self, stakes: LineStakes) -> BestPlays:
        """The same for each of a line of turns."""

    @abstractmethod
    def follow(self, roll: Floats, least: int = 0, need: int | None = None) -> Play:
        """The play that rolls again with the chance `roll[total, situation]`, and 0 past its end.

        It rolls on below `least`, and stops on reaching `need`. Among throws and moves it takes
        those with the highest mean total, counting none above `need`.
        """

    @abstractmethod
    def follow_to_goal(self, roll: Floats, leasts: Ints) -> Floats:
        """How `follow` ends, as `Flows.ended` says, from each score up to the goal of a race.

        `leasts` has the least bank for each score. It is never higher for a higher score.
        """

    @abstractmethod
    def check_best_play(self, stakes: Stakes) -> float:
        """The value of `best_play`, found again by another kernel."""

    @abstractmethod
    def check_best_plays(self, stakes: LineStakes, stride: int) -> Floats:
        """Every `stride`-th value of `best_plays`, found again by another kernel."""

    @abstractmethod
    def policy_of(self, flows: Flows) -> Floats:
        """The chances of rolling again that give these flows."""

    @abstractmethod
    def throw(self, situation: int, throw: int, dice: np.random.Generator) -> Roll:
        """Really throw the dice, as the `throw`-th of the situation's throws."""

    @abstractmethod
    def situation_for(self, written: int, total: int) -> int:
        """The number here of a situation of the rules as written, when reached with this total."""

    @abstractmethod
    def label(self, situation: int) -> str:
        """What people call a situation."""

    @property
    def sums(self) -> list[int]:
        """If the situations are opening sums: every sum, also those that bust."""
        return []

    @property
    def in_short(self) -> str:
        """Its dice and its bust rule, if those say all."""
        return ""

    # The defaults below are those of a turn in which every roll adds its sum or busts.

    @property
    def can_wipe(self) -> bool:
        """Whether a roll can lose the banked score, even if a bust does not."""
        return False

    @property
    def has_choices(self) -> bool:
        """Whether a player ever chooses among throws or moves, and not only when to stop."""
        return False

    @property
    def few_situations(self) -> bool:
        """Whether there are few enough situations to search for a cutoff for each."""
        return True

    @property
    def shares_a_cutoff(self) -> bool:
        """Whether searches move one cutoff for all situations: they play alike, or are too many."""
        return not (self.situation_matters and self.few_situations)

    def for_each_situation(self, cutoffs: Ints) -> Ints:
        """Vectors of cutoffs in steps, spelled out in full if they have one for all situations."""
        return np.maximum(cutoffs, self.lowest_cutoffs) if cutoffs.shape[-1] == 1 else cutoffs

    def as_one(self, cutoffs: ArrayLike) -> bool:
        """Whether the situations play alike, and so do these cutoffs, or these vectors of them."""
        steps = -(-np.asarray(cutoffs) // self.unit)
        alike = not self.situation_matters
        return alike and bool((self.for_each_situation(steps[..., :1]) == steps).all())

    @property
    def highest_mean_rule(self) -> Floats | None:
        """When to roll for the highest mean, in the rare game where no cutoffs say it."""
        return None

    @property
    def usual_gain(self) -> int:
        """The size of a random change to a cutoff that is worth trying."""
        return self.longest

    @property
    def overrun(self) -> int:
        """How far past its cutoff a turn may be carried by rules that forbid stopping."""
        return 0

    def opening_of(self, written: Any) -> Any:
        """The number here of a situation of the rules as written, when a turn opens in it."""
        return self.opening

    def own_situation(self, shared: int) -> int | None:
        """With a seat's own dice: a situation that goes by one of the shared dice, if there is
        one."""
        return shared

    def throws(self, situation: int) -> list[str]:
        """The names of the throws that a player may choose from."""
        return [""]

    def may_stop(self, situation: int, total: int) -> bool:
        """Whether the turn's own rules let a player stop here."""
        return situation != self.opening

    def by_points(self, distribution: Floats) -> Floats | None:
        """A distribution by steps, spread out so that it is indexed by points, if that fits."""
        if len(distribution) * self.unit > _LONGEST_LISTED:
            return None
        spread = np.zeros((len(distribution) - 1) * self.unit + 1)
        spread[:: self.unit] = distribution
        return spread

    def steps(self, points: int) -> int:
        """The fewest steps that make at least this many points."""
        return -(-points // self.unit)


def roll_at(turn: Turn, written: WrittenTurn, roll: int, total: int) -> Roll:
    """One of the rolls of the rules as written, made on this total, in the turn's own terms."""
    moves = []
    for move in range(written.first_move[roll], written.first_move[roll + 1]):
        gain, follows = int(written.gain[move]) // turn.unit, int(written.follows[move])
        follows = turn.situation_for(follows, total + gain) if follows >= 0 else follows
        keep = written.keep_label[move]
        moves.append(Move(gain, follows, written.labels[keep] if keep >= 0 else None))
    return Roll(written.labels[written.roll_label[roll]], moves, roll)


class Play(ABC):
    """One way to play one turn."""

    @property
    @abstractmethod
    def roll(self) -> Floats:
        """The chance of rolling again at each [total, situation]; 0 past the last row."""

    @property
    @abstractmethod
    def flows(self) -> Flows:
        """Where the probability goes, exactly."""

    @abstractmethod
    def sample(self, games: Games) -> None:
        """Really play the turn once in each of these games."""

    @property
    def nbytes(self) -> int:
        """About how much memory it holds."""
        return 2_000 + 8 * self.roll.nbytes

    def drawn(self, coin: np.random.Generator) -> Play:
        """The play for one real turn, after any draw that comes before it."""
        return self

    def with_start(self, start: TurnStart, take_over_rule: Floats | None = None) -> Play:
        """Return the same fixed policy for a turn that begins so; see `TurnPolicy`."""
        raise NotImplementedError

    def list_outcomes(self, offers: Offer | None = None) -> tuple[Ends, Floats]:
        """Return the possible outcomes, and the probability of each [row, outcome].

        There is one row, or one for each of the `offers` in place of the turn's own. An outcome's
        total may be outside the turn's limits, which `BetweenTurns.left` applies.
        """
        assert offers is None
        distribution = self.flows.ended
        (indices,) = np.nonzero(distribution)
        return list_indexed_outcomes(indices), distribution[None, indices]

    @property
    def takes_over(self) -> bool:
        """Whether it goes on with the dice and the total that are on offer."""
        return False

    def rolls(self, situation: int, total: int) -> float:
        """The chance of rolling again here."""
        return float(self.roll[total, situation]) if total < len(self.roll) else 0.0

    def pick_throw(self, situation: int, total: int) -> int:
        """Which of the situation's throws it makes."""
        return 0

    def pick_move(self, total: int, roll: Roll) -> Move:
        """Which of the roll's moves it makes."""
        return roll.moves[0]


class BestPlay(Play):
    """The best play for some stakes, and its `value`. It may bank no total below `least`."""

    value: float
    least: int

    @abstractmethod
    def throw_values(self, situation: int, total: int) -> list[float]:
        """What each throw is worth from here, with best play afterwards."""

    @abstractmethod
    def totals_after(self, situation: int, total: int) -> Floats:
        """The chance of banking each total, after throwing from here and then playing best."""

    def totals_after_throw(self, situation: int, total: int, throw: int) -> Floats:
        """The same after one of the situation's throws, best or not."""
        return self.totals_after(situation, total)

    @abstractmethod
    def ending_value(self, ending: int, total: int, situation: int) -> float:
        """What it is worth to end the turn so. Below the least, banking scores nothing."""


class BestForStakes(BestPlay):
    """The best play of a turn with a fixed point."""

    stakes: Stakes

    @property
    def least(self) -> int:  # type: ignore[override]
        return self.stakes.least

    def ending_value(self, ending: int, total: int, situation: int) -> float:
        if ending != BANK:
            return self.stakes.wipe if ending == WIPE else self.stakes.bust
        worth = self.stakes.worth
        return float(worth[min(total, len(worth) - 1) if total >= self.least else 0])


class BestPlays(ABC):
    """The best play from each of many banked scores."""

    @property
    @abstractmethod
    def values(self) -> Floats:
        """The value of the turn, from each banked score."""

    @abstractmethod
    def play(self, banked: int) -> Play:
        """The play from one of the scores."""

    @abstractmethod
    def values_for(self, stakes: LineStakes) -> Floats:
        """What the same plays earn, as [layer, banked], by each layer of other stakes."""

    @abstractmethod
    def spread(self, chances: Floats) -> tuple[Floats, Floats]:
        """From the chance of each banked score: that of banking each score, and that of a bust and
        of a wipe from each, as [loss, banked]."""


@dataclass(frozen=True, eq=False)
class MixedPlay(Play):
    """Draw one of some plays, each with its weight, before the turn."""

    turn: Turn
    parts: list[tuple[float, Play]]

    @cached_property
    def roll(self) -> Floats:
        return self.turn.policy_of(self.flows)

    @cached_property
    def flows(self) -> Flows:
        return Flows.mixed((weight, part.flows) for weight, part in self.parts)

    def _part_numbers(self, uniform: Floats) -> Ints:
        bounds = np.cumsum([weight for weight, _ in self.parts])
        return np.searchsorted(bounds[:-1], uniform, "right")

    def sample(self, games: Games) -> None:
        from dicesearch.kernels.turn.sampling import draw_each

        numbers = self._part_numbers(draw_each(games.which, games.states))
        for number, (_, part) in enumerate(self.parts):
            part.sample(games._replace(which=games.which[numbers == number]))

    def with_start(self, start: TurnStart, take_over_rule: Floats | None = None) -> Play:
        parts = [(weight, part.with_start(start, take_over_rule)) for weight, part in self.parts]
        return MixedPlay(self.turn, parts)

    def list_outcomes(self, offers: Offer | None = None) -> tuple[Ends, Floats]:
        """An outcome is listed once for each part that can end in it."""
        listed = [(weight, *part.list_outcomes(offers)) for weight, part in self.parts]
        outcomes = Ends(*np.hstack([outcomes for _, outcomes, _ in listed]))
        return outcomes, np.hstack([weight * probabilities for weight, _, probabilities in listed])

    def drawn(self, coin: np.random.Generator) -> Play:
        return self.parts[self._part_numbers(coin.random(1))[0]][1].drawn(coin)
