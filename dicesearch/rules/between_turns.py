"""The rules between turns: what an ending does to the scores, who moves next, and who wins.

    Position = (phase, scores)        after(position, ending, total, situation) -> the next position

The solver, the referee and the advice all follow these. The coach's script has a tested copy.
Scores and totals are in scoring steps, and rounds and seats count from 0. Wherever scores are
taken, they may be arrays that broadcast, so that many positions are dealt with at once.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations, takewhile
from typing import Any, NamedTuple

import numpy as np

from dicesearch.kernels.arrays import Floats
from dicesearch.rules.lasting import Lasting
from dicesearch.rules.written import BANK, BUST, WIPE

NO_LIMIT = 2**30
ENDINGS = BANK, BUST, WIPE
LOSSES = BUST, WIPE
MAIN, LAST_TURNS, TIE_BREAK, OVER = "main", "last turns", "tie-break", "over"
"""The parts of a game, in order. Only a race has the middle two."""

Seats = tuple[int, ...]
Scores = Sequence[Any] | np.ndarray
"""For each seat, a score or an array of scores."""


class Offer(NamedTuple):
    """What the last player has banked, and the next may take over: a situation and a total."""

    situation: Any
    total: Any


class Ends(NamedTuple):
    """Some ways for a turn to end: how, on which total, and in which situation as written."""

    ending: Any
    total: Any
    situation: Any


class Phase(NamedTuple):
    """Who is to play, and all else that lasts between turns, apart from the scores."""

    seat: int
    round: int = 0
    part: str = MAIN
    busts: tuple[int, ...] = ()
    """Under a penalty: each seat's busts in a row."""
    played: Seats = ()
    """Those who have had their last turn and may yet win, in the order in which they had it."""
    waiting: Seats = ()
    """Those whose last turn follows the mover's."""
    memory: Any = 0
    """The number of a Python game's memory."""
    offer: Offer | None = None
    """This and the memory are *carried* by a phase: like scores, they may be arrays."""

    @property
    def plain(self) -> Phase:
        """The same phase with nothing carried, as `following` gives them."""
        return Phase(*self[:6])

    def stage(self, memories: int = 1) -> Any:
        """Return one number for the round, or in a race for the memory and the mover's busts."""
        return self.round + self.memory + memories * (self.busts[self.seat] if self.busts else 0)

    @property
    def opens_tie_break(self) -> bool:
        """Whether this is the first turn of the extra round that settles a tie."""
        return self.part == TIE_BREAK and not self.played


class Position(NamedTuple):
    """Where a game stands between two turns. The `scores` are in seat order."""

    phase: Phase
    scores: tuple[int, ...]

    @property
    def seat(self) -> int:
        """The seat that is to play."""
        return self.phase.seat

    @property
    def own(self) -> int:
        """The score of the player who is to play."""
        return self.scores[self.phase.seat]

    @property
    def others(self) -> tuple[int, ...]:
        """The other scores, in the order in which those players follow."""
        return from_seat(self.scores, self.phase.seat)[1:]


class Loss(NamedTuple):
    """What a bust or a wipe does to the banked score, besides losing the turn's total."""

    loses_all: bool = False
    costs: int = 0
    """It is below 0 where a bust pays."""


class Left(NamedTuple):
    """What a turn leaves. The `ending` is a bust if the total was too high."""

    ending: Any
    scores: Scores
    memory: Any
    offer: Offer | None


def from_seat(by_seat: Scores, seat: int) -> tuple[Any, ...]:
    """Return one item for each player, in the order of play from this seat on."""
    return (*by_seat[seat:], *by_seat[:seat])


def with_score(scores: Scores, seat: int, score: Any) -> tuple[Any, ...]:
    """Return the scores with one seat's replaced."""
    return (*scores[:seat], score, *scores[seat + 1 :])


def share(ties: str, leaders: Any, earlier: Any = 0) -> Any:
    """Return what one of some joint `leaders` gets, if so many of them got there `earlier`.

    Besides the rules for --ties there is `top`, by which a tie counts as a win.
    """
    if ties == "first":
        return 1.0 * (earlier == 0)
    if ties in ("split", "replay"):
        return 1.0 / np.maximum(leaders, 1)
    return 1.0 * ((leaders <= 1) | (ties == "top"))


@dataclass(frozen=True)
class BetweenTurns:
    """A game's rules between turns, as `Game.between` gives them. With no `goal`, it has rounds."""

    start: tuple[int, ...]
    rounds: int
    goal: int | None
    finish: str
    ties: str
    entry: int
    bust_loses_all: bool
    wipe_loses_all: bool
    penalty_busts: int
    penalty: int
    floor: int
    least_bank: int
    over: int | None
    """The highest total that does not bust, by the turn's own rules."""
    is_exact: bool
    """Whether the goal must be reached exactly."""
    bust_pays: int
    low_wins: bool
    take_over: bool
    own_dice: bool
    lasting: Lasting | None

    @property
    def players(self) -> int:
        """How many play."""
        return len(self.start)

    @property
    def first(self) -> Position:
        """The position in which the game begins."""
        return Position(self.phase(0), self.start)

    def phase(self, seat: int, round: int = 0, busts: Sequence[int] = ()) -> Phase:
        """Return a phase of the game's main part."""
        if self.goal is None and round == self.rounds - 1:
            return Phase(
                seat, round, MAIN, (), tuple(range(seat)), tuple(range(seat + 1, self.players))
            )
        counted = tuple(busts or [0] * self.players) if self.penalty_busts > 1 else ()
        return Phase(seat, round, MAIN, counted)

    # What a turn does to the mover's score

    def least(self, own: Any) -> Any:
        """Return the least that a player with this score may bank, beyond the turn's own rules."""
        return self.entry * (own <= 0)

    def highest(self, own: Any) -> Any:
        """Return the highest total that does not bust a player with this score."""
        over = NO_LIMIT if self.over is None else self.over
        return np.minimum(over, self.goal - own) if self.is_exact else over + 0 * own

    def loss(self, phase: Phase, ending: int) -> Loss:
        """Return what a bust or a wipe costs. Once somebody has the goal, it is only the turn."""
        pays = self.bust_pays * (ending == BUST)
        if phase.part != MAIN:
            return Loss(False, -pays)
        is_penalized = 1 + (phase.busts[phase.seat] if phase.busts else 0) == self.penalty_busts
        loses_all = self.wipe_loses_all if ending == WIPE else self.bust_loses_all
        return Loss(loses_all, self.penalty * is_penalized - pays)

    def settled(self, phase: Phase, ending: int, own: Any, total: Any = 0) -> Any:
        """Return the mover's score after a turn that ends so, before any `settle`."""
        if ending == BANK:
            return own + total
        loses_all, costs = self.loss(phase, ending)
        own = np.minimum(own, 0) if loses_all else own
        after = np.maximum(own - costs, self.floor) if costs else own
        return np.where(after > self.goal, own, after) if self.is_exact else after

    def opening_at(self, phase: Phase, scores: Scores, start: int) -> Any:
        """Return the situation, as written, in which the turn opens if nothing is taken over.

        Unless a Python game says, that is the turn's own `start`.
        """
        begin = self.lasting and self.lasting.functions.get("begin")
        return begin.given(self._facts(phase, scores), start) if begin else start

    def _facts(self, phase: Phase, scores: Scores) -> dict[str, Any]:
        own, *others = from_seat(scores, phase.seat)
        best = reduce(np.maximum, others) if others else 0
        return {"memory": phase.memory, "seat": phase.seat, "my_score": own, "their_score": best}

    def left(self, phase: Phase, scores: Scores, ends: Ends) -> Left:
        """Return all that some turns leave. A total below the least scores nothing."""
        seat, own, lasting = phase.seat, scores[phase.seat], self.lasting
        ending = np.where(
            (ends.ending == BANK) & (ends.total > self.highest(own)), BUST, ends.ending
        )
        counts = (ending == BANK) & (ends.total >= np.maximum(self.least(own), self.least_bank))
        total = ends.total * counts
        new = self.settled(phase, BANK, own, total)
        for loss in LOSSES:
            if self.loss(phase, loss) != Loss():  # Otherwise it leaves the score, as `new` does.
                new = np.where(ending == loss, self.settled(phase, loss, own), new)
        offer = Offer(np.where(counts, ends.situation, -1), total) if self.take_over else None
        left = Left(ending, with_score(scores, seat, new), phase.memory, offer)
        if not lasting:
            return left
        beyond = np.maximum(0, total - lasting.most_total)
        facts = self._facts(phase, with_score(scores, seat, new - beyond))
        facts |= {"ending": ending, "total": total - beyond, "situation": ends.situation}
        if remember := lasting.functions.get("remember"):
            left = left._replace(memory=remember.given(facts, phase.memory))
        if settle := lasting.functions.get("settle"):
            scores = with_score(scores, seat, settle.given(facts, new))
            if lasting.moves_rival:
                scores = with_score(scores, 1 - seat, settle.given(facts, scores[1 - seat], 1))
            left = left._replace(scores=scores)
        return left

    def is_scoreless(self, phase: Phase, ending: int) -> bool:
        """Say whether this ending is just the same as banking nothing."""
        same_phase = self.following(phase, ending) == self.following(phase, BANK)
        return same_phase and self.loss(phase, ending) == Loss()

    # Who moves next

    def contenders(self, phase: Phase) -> Seats:
        """Return the seats whose scores after this turn decide what follows it."""
        if phase.part == MAIN:
            return (phase.seat,) if self.goal else ()
        return (*phase.played, phase.seat) if self.ties == "replay" and not phase.waiting else ()

    def following(self, phase: Phase, ending: int, leaders: Seats = ()) -> Phase:
        """Return the next phase. The `leaders` are those of the `contenders` who have the best
        score among them, if it is the goal or more."""
        seat, part = phase.seat, phase.part
        played, waiting = (*phase.played, seat), phase.waiting
        if part == MAIN and leaders:
            part, waiting = LAST_TURNS, self.last_turns_after(seat)
        elif part == MAIN and (self.goal or phase.round < self.rounds - 1 or waiting):
            busts = list(phase.busts)
            if busts:
                busts[seat] = 0 if ending == BANK else (busts[seat] + 1) % self.penalty_busts
            is_new_round = seat == self.players - 1 and self.goal is None
            return self.phase((seat + 1) % self.players, phase.round + is_new_round, busts)
        if waiting:
            return Phase(waiting[0], 0, part, (), played, waiting[1:])
        if len(leaders) > 1:
            return Phase(leaders[0], 0, TIE_BREAK, (), (), leaders[1:])
        return Phase(seat, phase.round, OVER, (), played)

    def last_turns_after(self, seat: int) -> Seats:
        """Return who has a turn left, once this seat has reached the goal."""
        others = from_seat(range(self.players), seat)[1:]
        count = {"at-once": 0, "last-turn": len(others), "even-turns": len(others) - seat}
        return others[: count[self.finish]]

    def branches(self, phase: Phase, ending: int, scores: Scores) -> Iterator[tuple[Phase, Any]]:
        """Yield each phase that follows a turn that has left these scores, and where it does."""
        contenders = self.contenders(phase)
        if self.lasting and self.lasting.moves_rival:
            yield from self._either_may_win(phase, ending, scores)
            return
        cannot_rise = ending != BANK and not (self.bust_pays or self.settles)
        if not contenders or (phase.part == MAIN and cannot_rise):
            yield self.following(phase, ending), np.True_
            return
        best = reduce(np.maximum, (scores[seat] for seat in contenders), self.goal or 0)
        who = sum((scores[seat] == best) << place for place, seat in enumerate(contenders))
        for bits in np.flatnonzero(np.bincount(np.ravel(who))).tolist():
            leaders = tuple(seat for place, seat in enumerate(contenders) if bits >> place & 1)
            yield self.following(phase, ending, leaders), np.equal(who, bits)

    def _either_may_win(self, phase: Phase, ending: int, scores: Scores) -> Iterator[Any]:
        """The `branches` of a turn that can give the rival the goal. The mover's counts first."""
        seat, rival = phase.seat, 1 - phase.seat
        who = np.where(
            scores[seat] >= self.goal, seat, np.where(scores[rival] >= self.goal, rival, -1)
        )
        for winner in np.unique(who).tolist():
            over = Phase(seat, 0, OVER, (), (winner,))
            yield self.following(phase, ending) if winner < 0 else over, who == winner

    def outcomes(
        self, phase: Phase, scores: Scores, ends: Ends
    ) -> Iterator[tuple[Phase, Scores, Any]]:
        """Yield each phase that some turns lead to, the scores there, and a mask of those turns.

        The scores, and what the phase carries, have one entry for each of those turns.
        """
        left = self.left(phase, scores, ends)
        shape = np.broadcast(left.ending, left.memory, *left.scores, *ends).shape
        for ending in ENDINGS:
            if not (ended := np.broadcast_to(left.ending == ending, shape)).any():
                continue
            for following, where in self.branches(phase, ending, left.scores):
                if not (these := ended & where).any():
                    continue
                parts = left.memory, *(left.offer or ()), *left.scores
                memory, *rest = (np.broadcast_to(part, shape)[these] for part in parts)
                if following.part != OVER:
                    offered = left.offer and not following.opens_tie_break
                    following = following._replace(
                        memory=memory, offer=Offer(*rest[:2]) if offered else None
                    )
                yield following, rest[-self.players :], these

    def successors(self, phase: Phase) -> list[Phase]:
        """Return every phase that can follow."""
        seats = self.contenders(phase)
        groups = [each for size in range(len(seats) + 1) for each in combinations(seats, size)]
        banked = [self.following(phase, BANK, leaders) for leaders in groups]
        return list(dict.fromkeys([*banked, *(self.following(phase, loss) for loss in LOSSES)]))

    def phases_from(
        self, firsts: Iterable[Phase], goes_on: Callable[[Phase], Iterable[Phase]] | None = None
    ) -> list[Phase]:
        """Return these phases and all that can be played after them, in the order of first meeting.

        `goes_on` may stand in for `successors`, to leave out some of the ways on.
        """
        phases = [phase for phase in dict.fromkeys(firsts) if phase.part != OVER]
        known = set(phases)
        for phase in phases:  # The list grows as we go.
            for following in (goes_on or self.successors)(phase):
                if following.part != OVER and following not in known:
                    known.add(following)
                    phases.append(following)
        return phases

    def after(self, at: Position, ending: int, total: int = 0, situation: int = 0) -> Position:
        """Return the position after a turn that ends so."""
        ((phase, scores, _),) = self.outcomes(*at, Ends(ending, total, situation))
        offer = phase.offer and Offer(*(each.item() for each in phase.offer))
        phase = phase._replace(
            memory=np.ravel(phase.memory).item(),
            offer=offer if offer and offer.situation >= 0 else None,
        )
        return Position(phase, tuple(score.item() for score in scores))

    # Who wins

    def payoffs(self, over: Phase, scores: Scores, seats: Sequence[int], ties: str) -> list[Floats]:
        """Return what each of these seats takes from a finished game, by a rule for ties."""
        better = np.minimum if self.low_wins else np.maximum
        best = reduce(better, (scores[seat] for seat in over.played))
        leads = [scores[seat] == best for seat in over.played]
        earlier = [0]
        for each in leads:
            earlier.append(earlier[-1] + each)
        places = (over.played.index(seat) if seat in over.played else None for seat in seats)
        return [
            0.0 * best if place is None else leads[place] * share(ties, earlier[-1], earlier[place])
            for place in places
        ]

    @property
    def sign(self) -> int:
        """What one more step of score does to a margin."""
        return -1 if self.low_wins else 1

    @property
    def turn_cost(self) -> int:
        """One player alone cannot lose, and plays for the fewest turns: each costs 1."""
        return int(self.players == 1)

    def as_duel(self, phase: Phase, seat: int, rival: int) -> tuple[Phase, Seats]:
        """Return the phase that two players would be in by themselves, and their seats in its
        order. At least one of them must have a turn to come. An offer is between the last two to
        move."""
        duel, pair = self._plain_duel(phase, seat, rival)
        neighbours = {seat, rival} == {phase.seat, (phase.seat - 1) % self.players}
        return duel._replace(memory=phase.memory, offer=phase.offer if neighbours else None), pair

    def _plain_duel(self, phase: Phase, seat: int, rival: int) -> tuple[Phase, Seats]:
        if phase.part != MAIN:
            order = (*phase.played, phase.seat, *phase.waiting)
            pair = tuple(sorted((seat, rival), key=order.index))
            if pair[0] in phase.played:
                return Phase(1, 0, phase.part, (), (0,)), pair
            return Phase(0, 0, phase.part, (), (), (1,)), pair
        pair = min(seat, rival), max(seat, rival)
        laps, mover = divmod(sum(each < phase.seat for each in pair), 2)
        busts = [phase.busts[each] for each in pair] if phase.busts else []
        duel = replace(self, start=(0, 0))
        return duel.phase(mover, phase.round + laps * (self.goal is None), busts), pair

    # From what a person sees

    def phase_of(
        self, seat: int, scores: Sequence[int], round: int = 0, busts: Sequence[int] = ()
    ) -> Phase | None:
        """Return the phase in which this seat is to play, or None if it can have no turn left.

        Scores cannot tell the order of a tie-break, which is taken to be that of the seats.
        """
        own, goal = scores[seat], self.goal
        if goal is None or max(scores) < goal:
            return self.phase(seat, round, busts)
        others = from_seat(range(self.players), seat)[1:]
        if own < goal:
            waiting = tuple(takewhile(lambda other: scores[other] < goal, others))
            leader, *_ = others[len(waiting) :]
            order = (leader, *self.last_turns_after(leader))
            if seat not in order or any(
                scores[each] >= goal for each in order[order.index(seat) :]
            ):
                return None
            place = order.index(seat)
            return Phase(seat, 0, LAST_TURNS, (), order[:place], order[place + 1 :])
        is_out_of_order = max(scores[seat:]) > own
        if self.ties != "replay" or (is_out_of_order and self.finish != "last-turn"):
            return None
        later = others if is_out_of_order else range(seat + 1, self.players)
        waiting = tuple(other for other in later if scores[other] == own)
        played = tuple(other for other in others if scores[other] >= own and other not in waiting)
        return Phase(seat, 0, TIE_BREAK, (), played, waiting) if played or waiting else None

    # What follows from the rules

    @property
    def seats_alike(self) -> bool:
        """Whether a position of a race is worth the same to whichever seat is to play in it."""
        last_turns = {len(self.last_turns_after(seat)) for seat in range(self.players)}
        return len(last_turns) == 1 and self.turns_alike

    @property
    def turns_alike(self) -> bool:
        """Whether every seat has the same turn."""
        return not (self.own_dice or (self.lasting and self.lasting.reads("seat")))

    @property
    def memories(self) -> int:
        """How many memories there are. Most games have just one, which never changes."""
        return len(self.lasting.memories) if self.lasting else 1

    @property
    def settles(self) -> bool:
        """Whether a Python game has the last word on the scores."""
        return bool(self.lasting and "settle" in self.lasting.functions)

    @cached_property
    def can_undo_goal(self) -> bool:
        """Whether `settle` can leave a player who has just banked the goal below it."""
        if not (self.goal and self.lasting and self.settles):
            return False
        settle = self.lasting.functions["settle"]
        is_undone = settle.answers[:, 0] < self.goal
        if "ending" in settle.names:
            is_undone &= settle.get_arguments("ending") == BANK
        if "my_score" in settle.names:
            scores = settle.get_arguments("my_score")
            is_undone &= scores == self.goal if self.is_exact else scores >= self.goal
        return bool(is_undone.any())

    @property
    def has_exits(self) -> bool:
        """Whether a turn's start or its terminal values depend on more than the score it leaves."""
        return self.take_over or self.is_exact or self.lasting is not None

    @property
    def minds_situation(self) -> bool:
        """Whether what a turn leaves depends on the situation in which it ends."""
        return self.take_over or bool(self.lasting and self.lasting.reads("situation"))

    @property
    def is_plain_race(self) -> bool:
        """Whether all have the same turn, and only banking raises a score, by just its total."""
        return not (self.has_exits or self.bust_pays or self.own_dice)

    @property
    def may_never_end(self) -> bool:
        """Whether only solving the game shows if best play ends it."""
        return self.settles or (self.is_exact and self.lasting is not None)

    @property
    def has_last_turns(self) -> bool:
        """Whether any turn can follow the one that reaches the goal."""
        return bool(self.last_turns_after(0))

    @property
    def can_fall(self) -> bool:
        """Whether a turn can lower the banked score."""
        by_losses = self.bust_loses_all or self.wipe_loses_all or self.penalty > 0
        return by_losses or bool(self.lasting and self.lasting.can_lower)

    @property
    def goes_by_gaps(self) -> bool:
        """Whether a turn goes the same from any score, so that in rounds only gaps matter."""
        return not (self.can_fall or self.entry)

    def is_constant_sum(self, ties: str) -> bool:
        """Say whether the players' payoffs always add up to 1, by this rule for ties."""
        can_tie = self.goal is None or self.has_last_turns
        return self.players > 1 and (ties not in ("lose", "top") or not can_tie)
