"""The documented rules, one state at a time. Nothing here imports dicesearch.

Scores and totals are in points. Seats and rounds count from 0.
"""

import inspect
import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

BANK, BUST, WIPE = ENDINGS = "bank", "bust", "wipe"
MAIN, LAST_TURNS, TIE_BREAK, OVER = "main", "last turns", "tie-break", "over"


class Move(NamedTuple):
    gain: int
    follows: object


def call_by_name(function, facts):
    return function(**{name: facts[name] for name in get_parameter_names(function)})


@cache
def get_parameter_names(function):
    return tuple(inspect.signature(function).parameters)


def list_rolls(dice_count, weights):
    """Return {sorted faces: probability} for `dice_count` dice with these face `weights`."""
    probabilities = Counter()
    for faces in itertools.product(weights, repeat=dice_count):
        weight = math.prod(weights[face] for face in faces)
        probabilities[tuple(sorted(faces))] += weight / sum(weights.values()) ** dice_count
    return probabilities


class TurnRules:
    """A turn. `list_throws` returns {throw name: [(probability, roll, moves)]}."""

    memory = begin = remember = settle = None

    def may_stop(self, situation):
        return True


@dataclass
class SummedTurn(TurnRules):
    """Every roll adds its sum, unless a rule in `bust` or `wipe` applies."""

    dice_count: int
    weights: dict
    bust: tuple
    wipe: tuple = ()
    start = "any"

    def list_throws(self, situation):
        rolls = list_rolls(self.dice_count, self.weights).items()
        return {"": [(p, roll, self.list_moves(situation, roll)) for roll, p in rolls]}

    def list_moves(self, point, roll):
        def applies(rule):
            kind, _, number = rule.partition(":")
            if kind == "repeat":
                return sum(roll) == point
            return int(number) in roll if kind == "face" else sum(roll) == int(number)

        if any(map(applies, self.wipe)):
            return [Move(0, WIPE)]
        if any(map(applies, self.bust)):
            return []
        opens_point = "repeat" in self.bust and point == self.start
        return [Move(sum(roll), sum(roll) if opens_point else point)]


@dataclass
class SetAsideTurn(TurnRules):
    """Farkle's turn. `scoring` maps a sorted tuple of faces to its points."""

    dice_count: int
    weights: dict
    scoring: dict
    must_roll_hot_dice: bool = False
    keeps_all: bool = False

    @property
    def start(self):
        return self.dice_count

    def may_stop(self, dice_left):
        return not (self.must_roll_hot_dice and dice_left == self.dice_count)

    def list_throws(self, dice_left):
        rolls = list_rolls(dice_left, self.weights).items()
        return {"": [(p, roll, self.list_moves(roll)) for roll, p in rolls]}

    def list_moves(self, roll):
        sizes = range(1, len(roll) + 1)
        keeps = {keep for size in sizes for keep in itertools.combinations(roll, size)}
        keeps = [keep for keep in keeps if self.score_keep(keep) > 0]
        if self.keeps_all and keeps:
            keeps = [max(keeps, key=len)]
        return sorted(
            {Move(self.score_keep(keep), len(roll) - len(keep) or self.start) for keep in keeps}
        )

    def score_keep(self, faces):
        """Return the best division of `faces` into combinations, or -inf if there is none."""
        if not faces:
            return 0
        scores = [
            points + self.score_keep(tuple((Counter(faces) - Counter(combination)).elements()))
            for combination, points in self.scoring.items()
            if Counter(combination) <= Counter(faces)
        ]
        return max(scores, default=-math.inf)


class PythonTurn(TurnRules):
    """A Python game whose `throws` returns a list of (name, {roll: weight})."""

    def __init__(self, source):
        names = {}
        exec(source, names)
        for name in ("start", "throws", "moves", "may_stop"):
            setattr(self, name, names[name])
        for name in ("memory", "begin", "remember", "settle"):
            setattr(self, name, names.get(name))

    def list_throws(self, situation):
        return {
            name: [
                (
                    weight / sum(weights.values()),
                    roll,
                    [Move(*move) for move in self.moves(situation, roll)],
                )
                for roll, weight in weights.items()
            ]
            for name, weights in self.throws(situation)
        }


class GameState(NamedTuple):
    """The state between two turns. After the game, `played` lists those who can have won."""

    seat: int
    scores: tuple
    phase: str = MAIN
    round_index: int = 0
    busts: tuple = ()
    memory: object = None
    offer: tuple | None = None
    played: tuple = ()
    waiting: tuple = ()

    @property
    def own_score(self):
        return self.scores[self.seat]

    @property
    def best_other_score(self):
        return max(self.scores[: self.seat] + self.scores[self.seat + 1 :], default=0)


@dataclass(eq=False)
class Rules:
    """A game. `turns` has one `TurnRules` for each seat, and `unit` divides every gain."""

    turns: list
    unit: int = 1
    goal: int | None = None
    rounds: int = 1
    finish: str = "at-once"
    ties: str = "split"
    entry: int = 0
    least: int = 0
    start: tuple | None = None
    penalty: tuple = (0, 0)
    floor: int = 0
    take_over: bool = False
    overshoot: str = "allowed"
    over: float = math.inf
    bust_pays: int = 0
    bust_loses: str = "turn"
    wins: str = "high"
    _throws: dict = field(default_factory=lambda: defaultdict(dict), init=False, repr=False)

    @property
    def player_count(self):
        return len(self.turns)

    @property
    def initial_state(self):
        zeros = (0,) * self.player_count
        return GameState(0, self.start or zeros, busts=zeros, memory=self.turns[0].memory)

    def list_throws(self, seat, situation):
        if situation not in self._throws[seat]:
            self._throws[seat][situation] = self.turns[seat].list_throws(situation)
        return self._throws[seat][situation]

    def get_opening(self, state):
        turn = self.turns[state.seat]
        return call_by_name(turn.begin, get_hook_facts(state)) if turn.begin else turn.start

    def get_min_bank(self, state):
        return max(self.least, self.entry if state.own_score <= 0 else 0)

    def get_max_total(self, state):
        if self.overshoot == "bust":
            return min(self.over, self.goal - state.own_score)
        return self.over

    @cached_property
    def can_pass_goal(self):
        """Whether play can go on after a player has banked the goal."""
        settle = self.turns[0].settle
        if not settle:
            return self.finish != "at-once"
        excesses = range(1 if self.overshoot == "bust" else 3)
        for excess, other_score in itertools.product(excesses, range(0, self.goal, self.unit)):
            scores = self.goal + excess * self.unit, *[other_score] * (self.player_count - 1)
            state = self.initial_state._replace(scores=scores)
            facts = get_hook_facts(state) | {"ending": BANK, "total": self.unit, "situation": None}
            settled = call_by_name(settle, facts)
            if (settled[0] if isinstance(settled, tuple) else settled) < self.goal:
                return True
        return False

    def get_target_total(self, state):
        """Return the total that reaches the goal, or that takes the lead."""
        return max(self.goal or 0, state.best_other_score + self.unit) - state.own_score

    def end_turn(self, state, ending, total, situation):
        """Return the state after a turn that ends in `situation`, having banked `total`."""
        has_banked = ending == BANK and total >= self.get_min_bank(state)
        total = total if has_banked else 0
        scores = list(state.scores)
        busts = list(state.busts)
        if ending == BANK:
            scores[state.seat] += total
            busts[state.seat] = 0
        else:
            scores[state.seat], busts[state.seat] = self.apply_loss(state, ending)
        turn = self.turns[state.seat]
        facts = get_hook_facts(state._replace(scores=tuple(scores)))
        facts |= {"ending": ending, "total": total, "situation": situation}
        memory = call_by_name(turn.remember, facts) if turn.remember else state.memory
        if turn.settle:
            settled = call_by_name(turn.settle, facts)
            if isinstance(settled, tuple):
                scores[state.seat], scores[1 - state.seat] = settled
            else:
                scores[state.seat] = settled
        offer = (situation, total) if self.take_over and has_banked else None
        state = state._replace(scores=tuple(scores), busts=tuple(busts), memory=memory, offer=offer)
        return self.advance_race(state) if self.goal else self.advance_round(state)

    def apply_loss(self, state, ending):
        """Return the mover's score and count of busts after a bust or a wipe."""
        score = state.own_score
        change = self.bust_pays if ending == BUST else 0
        if state.phase != MAIN:
            return score + change, 0
        if ending == WIPE or self.bust_loses == "all":
            score = min(score, 0)
        penalty_count, penalty_points = self.penalty
        bust_count = state.busts[state.seat] + 1 if penalty_count else 0
        if penalty_count and bust_count == penalty_count:
            change -= penalty_points
            bust_count = 0
        if self.overshoot == "bust" and score + change > self.goal:
            return score, bust_count
        return max(score + change, self.floor), bust_count

    def advance_round(self, state):
        round_index, seat = divmod(
            state.round_index * self.player_count + state.seat + 1, self.player_count
        )
        if round_index == self.rounds:
            return GameState(0, state.scores, OVER, played=tuple(range(self.player_count)))
        return state._replace(seat=seat, round_index=round_index)

    def advance_race(self, state):
        seat, count = state.seat, self.player_count
        others = tuple((seat + step) % count for step in range(1, count))
        if state.phase == MAIN:
            if state.own_score < self.goal:
                if winners := tuple(other for other in others if state.scores[other] >= self.goal):
                    return GameState(0, state.scores, OVER, played=winners)
                return state._replace(seat=(seat + 1) % count)
            waiting = {
                "at-once": (),
                "last-turn": others,
                "even-turns": tuple(range(seat + 1, count)),
            }[self.finish]
            state = state._replace(phase=LAST_TURNS, waiting=waiting, busts=(0,) * count)
        played = (*state.played, seat)
        if state.waiting:
            return state._replace(seat=state.waiting[0], played=played, waiting=state.waiting[1:])
        best_score = max(state.scores[each] for each in played)
        leaders = tuple(each for each in played if state.scores[each] == best_score)
        if len(leaders) == 1 or self.ties != "replay":
            return GameState(0, state.scores, OVER, played=played)
        return state._replace(
            seat=leaders[0],
            scores=self.reduce_tied_scores(state.scores, best_score),
            phase=TIE_BREAK,
            offer=None,
            played=(),
            waiting=leaders[1:],
        )

    def reduce_tied_scores(self, scores, tied_score):
        """Keep the graph of replayed ties finite.

        From `goal + 2 * unit` on, generated entries read only gaps and the parity of a score in
        units. So a tie is moved down by an even number of units, and stays above that bound.
        """
        bound = self.goal + 2 * self.unit
        if tied_score > bound:
            reduced_score = bound + (tied_score - bound) % (2 * self.unit)
        else:
            reduced_score = tied_score
        return tuple(reduced_score if score == tied_score else 0 for score in scores)

    def get_leaders(self, final_state):
        choose_best = min if self.wins == "low" else max
        best_score = choose_best(final_state.scores[seat] for seat in final_state.played)
        return [seat for seat in final_state.played if final_state.scores[seat] == best_score]

    def get_payoff(self, final_state, seat):
        leaders = self.get_leaders(final_state)
        if seat not in leaders:
            return 0.0
        if self.ties == "first":
            return float(seat == leaders[0])
        if self.ties == "lose":
            return float(len(leaders) == 1)
        return 1 / len(leaders)


def get_hook_facts(state):
    return {
        "memory": state.memory,
        "seat": state.seat + 1,
        "my_score": state.own_score,
        "their_score": state.best_other_score,
    }
