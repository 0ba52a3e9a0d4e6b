"""The decisions within one turn at which a play differs from the best, and what each costs."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats
from dicesearch.positions.openings import first_situation
from dicesearch.rules.between_turns import Position
from dicesearch.rules.written import BANK, BUST, WIPE
from dicesearch.runner.run import Tree
from dicesearch.turn.interface import BestPlay, Move, Play, Turn, roll_at

NOTHING = 1e-12
_STOPS, _THROWS = 2_000, 4
"""So many of a turn's commonest moments are looked at. Each throw has many rolls to look at."""


def _decision(turn: Turn, column: int, total: int, times: float, cost: float, **what: str) -> Tree:
    named = turn.situation_matters and column < len(turn.situations)
    place = {"total": total * turn.unit, "situation": turn.situations[column] if named else None}
    return {**place, "roll": None, **what, "times": times, "cost": cost, "loss": times * cost}


def _commonest(chances: Floats, count: int) -> Iterator[tuple[int, int]]:
    places = np.argsort(-chances, axis=None, kind="stable")[:count].tolist()
    return (divmod(at, chances.shape[1]) for at in places if chances.flat[at] > NOTHING)


def wrong_stops(game: Game, at: Position, play: Play, best: BestPlay) -> Iterator[Tree]:
    """Yield where it rolls and should stop, or stops and should roll."""
    turn, both = game.turn_of(at.seat), np.array([play.flows.rolled, play.flows.stopped])
    rolled, stopped = both if turn.situation_matters else both.sum(axis=2, keepdims=True)
    reached = rolled + stopped
    reached[: best.least] = 0
    for total, column in _commonest(reached, _STOPS):
        edge = max(best.throw_values(column, total)) - best.ending_value(BANK, total, column)
        times = float((stopped if edge > 0 else rolled)[total, column])
        if times * abs(edge) > NOTHING:
            should = "roll" if edge > 0 else "stop"
            yield _decision(turn, column, total, times, abs(edge), should=should)


def wrong_choices(game: Game, at: Position, play: Play, best: BestPlay) -> Iterator[Tree]:
    """Yield where it makes the wrong throw, or takes the wrong move with a roll."""
    if not game.turn.has_choices:
        return
    turn, rolled, highest = (
        game.general_turn_of(at.seat),
        play.flows.rolled,
        game.between.highest(at.own),
    )
    written = turn.written

    @cache
    def worth(total: int, thrown_from: int, move: Move) -> float:
        total, follows = total + move.gain, move.follows
        if follows < 0 or total > highest:
            ending = BUST if total > highest and follows != WIPE else follows
            return best.ending_value(ending, total, thrown_from)
        stops = turn.may_stop(follows, total) and total >= best.least
        return max(
            best.throw_values(follows, total) + [best.ending_value(BANK, total, follows)] * stops
        )

    moments = [(*place, float(rolled[place])) for place in _commonest(rolled, _THROWS)]
    for total, column, times in [
        *[(0, first_situation(game, at), 1.0)] * (not play.takes_over),
        *moments,
    ]:
        values, throw = best.throw_values(column, total), play.pick_throw(column, total)
        if (cost := max(values) - values[throw]) > NOTHING:
            should = f"throw {turn.throws(column)[int(np.argmax(values))]}"
            yield _decision(turn, column, total, times, cost, should=should)
        throw += written.first_throw[turn.numbering.source_state[column]]
        for number in range(*written.first_roll[throw : throw + 2]):
            if written.first_move[number + 1] - written.first_move[number] < 2:
                continue
            roll = roll_at(turn, written, number, total)
            right = max(roll.moves, key=lambda move: (worth(total, column, move), move.gain))
            if (
                cost := worth(total, column, right)
                - worth(total, column, play.pick_move(total, roll))
            ) > NOTHING:
                should = f"keep {right.keep}" if right.keep else f"take {right.gain * turn.unit}"
                often = times * float(written.chance[number])
                yield _decision(turn, column, total, often, cost, should=should, roll=roll.shown)


def wrong_offer(game: Game, at: Position, play: Play, best: BestPlay) -> Iterator[Tree]:
    """Yield whether it should take over and does not, or the reverse."""
    if at.phase.offer and play.takes_over != best.takes_over:
        turn, (written, total) = game.turn_of(at.seat), at.phase.offer
        column, should = (
            turn.situation_for(written, total),
            "take over" if best.takes_over else "start afresh",
        )
        taking, afresh = (
            max(best.throw_values(*each))
            for each in ((column, total), (first_situation(game, at), 0))
        )
        yield _decision(turn, column, total, 1.0, abs(taking - afresh), should=should)
