"""What to do at one moment of a game: roll or stop, which throw, and what to keep."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game, GameLike
from dicesearch.kernels.arrays import Floats
from dicesearch.keywords import game_keywords
from dicesearch.positions.hopeless import bound_unasked_total
from dicesearch.positions.openings import first_situation
from dicesearch.reading.entries.positions import bound_entry_error
from dicesearch.reading.parsing import StrategyLike, game_for, strategy
from dicesearch.rules.between_turns import Position
from dicesearch.rules.dice import Dice
from dicesearch.rules.labels import faces_in
from dicesearch.rules.written import BANK, BUST, ENDING_WORDS, WIPE
from dicesearch.runner.display import Displays
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.near_optimal import NEAR_OPTIMAL
from dicesearch.strategies.watcher import Tabled
from dicesearch.table import question
from dicesearch.table.coach import Coach, coach_for
from dicesearch.turn.interface import Move, Roll

TAKE_OVER = "take over"
_MAX_COVERAGE_ERROR = 1e-2


@dataclass(frozen=True)
class Option:
    """One thing to do with a roll: set aside the faces `keep`, and `then` roll or stop.

    `follows` is the situation that the move leads to, or bank, bust or wipe if it ends the turn.
    `throw` is the best of several throws to go on with. With best play from there, the turn banks
    `mean` points on average, and is lost with the chance `bust`.
    """

    keep: list[int]
    gain: int
    then: str
    value: float
    follows: str
    throw: str | None = None
    mean: float = 0.0
    bust: float = 0.0
    kinds: dict[str, int] | None = None
    """With more than one kind of dice: how many of each are set aside."""


@dataclass(frozen=True)
class Outlook:
    """What the rest of a turn banks on average, in points, and the chance that it is lost."""

    mean: float
    bust: float


@dataclass(frozen=True)
class Advice(Displays):
    """The values are chances of winning, with best play afterwards.

    With `--payoff margin` they are expected margins, and in solitaire minus the turns to come.
    After a roll, they are those of the best `options` that roll and that stop. If the rules allow
    no stop, `stop_value` is that of scoring nothing.
    """

    action: str
    """`roll` or `stop`; or `bust` or `wipe`, if a roll leaves nothing else; or `take over`."""
    roll_value: float
    stop_value: float
    indifferent: bool
    against: str
    game: Game
    error: float | None = 0.0
    """A bound on the error of the values; None for estimates, and from a run stored without one."""
    may_stop: bool = True
    throws: dict[str, float] | None = None
    """Where there is a choice of throws: the value of each, best first."""
    options: list[Option] | None = field(default=None, repr=False)
    """After a roll: every legal choice, best first."""
    exact: bool = True
    """False where the values are estimates, because the table is too large to solve."""
    outlooks: dict[str, Outlook] | None = field(default=None, repr=False)
    """Between throws: that of `stop`, and of `roll` or of each of the `throws`."""
    chances: list[float] | None = None
    """With estimates: each seat's chance of winning after the best choice."""
    take_over_value: float | None = None
    """Given an offer: the value of taking it. `roll_value` is that of starting afresh."""
    seat: int = 1


@game_keywords
def advise(
    game: GameLike = None,
    *,
    total: int = 0,
    point: int | None = None,
    situation: int | str | None = None,
    roll: str | Sequence[int] | None = None,
    round: int = 1,
    seat: int | None = None,
    scores: Sequence[int] = (),
    busts: Sequence[int] = (),
    memory: Hashable | None = None,
    offer: str | tuple[int | str, int] | None = None,
    players: int | None = None,
    against: StrategyLike | None = None,
) -> Advice:
    """What to do on this turn's `total`, against the equilibrium or the strategy `against`.

    Between throws, give the `situation` (in Farkle, the dice to throw) or NOTONE's `point`, unless
    the game has only one or the turn has not opened. After a throw, give its `roll`, and the total
    from before it. Rounds and seats count from 1. `scores` are the banked scores in seat order;
    with hidden scores your own is enough. Under a penalty, `busts` are each seat's in a row. A
    Python game's `memory` is that with which the turn began. An `offer` is the situation and the
    total that may be taken over. More than two scores make a larger table, unless the `players` are
    given.
    """
    game = game_for(game, against)
    if players is None and game.players == 2 < len(scores):
        game = Game.named(game, players=len(scores))
    if point is not None and situation is not None:
        raise InputError("--point and --situation say the same thing; give only one.")
    named, flag = (situation, "--situation") if point is None else (point, "--point")
    at = question.carried(game, question.position(game, round, seat, scores, busts), memory, offer)
    if offer is not None and (total or roll is not None or named is not None):
        raise InputError(
            "--offer is for before the turn's first throw. Once you have taken over, leave it out, "
            "and count its total in --total."
        )
    total = question.in_steps(game, "--total", total, limits.CUTOFF)
    if roll is None:
        here, thrown = question.situation(game, at, named, total, flag), None
    else:
        here, thrown = question.rolled(game, at, named, total, roll)
    opponent = None if against is None else strategy(against, game)
    gains = [move.gain for move in thrown.moves] if thrown else []
    max_total = min(total + max(gains, default=0), int(game.between.highest(at.own)))
    coverage_error = _bound_coverage_error(game, opponent, at, max_total)
    coach = coach_for(game, opponent)
    if thrown is None:
        advice = between_throws(
            coach, at, here, total, not total and here == first_situation(game, at)
        )
        advice = _with_offer(
            coach, at, replace(advice, outlooks=_outlooks(coach, at, here, total, advice))
        )
    else:
        advice = after_roll(coach, at, here, total, thrown)
    if estimates := coach.answer(at, here, total).estimates:
        values = {"roll": advice.roll_value, TAKE_OVER: advice.take_over_value or 0.0}
        best = values.get(advice.action, advice.stop_value)
        found = estimates.chances(at, best)
        return replace(advice, exact=False, against=NEAR_OPTIMAL, chances=found)
    return advice if advice.error is None else replace(advice, error=advice.error + coverage_error)


def _bound_coverage_error(game: Game, opponent: Strategy | None, at: Position, total: int) -> float:
    """Bound the probability that play from here leaves the tables of a Python function's answers.

    Those tables were filled for play from the start, and a question can lie far from that.
    """
    errors = {"the game's functions between turns": bound_unasked_total(game, total)}
    if isinstance(opponent, Tabled) and game.visible:
        errors[opponent.name] = bound_entry_error(game, opponent, at, total)
    for name, error in errors.items():
        if error > _MAX_COVERAGE_ERROR:
            raise InputError(
                f"No play is likely to get to these scores with a total of {total * game.unit:,}, "
                f"so there are no answers from {name} for what follows. Check --scores and --total."
            )
    return sum(errors.values())


def _with_offer(coach: Coach, at: Position, afresh: Advice) -> Advice:
    """The advice for a turn that starts afresh, and beside it that for taking over."""
    if not at.phase.offer:
        return afresh
    written, total = at.phase.offer
    situation = coach.game.turn_of(at.seat).situation_for(written, total)
    play = coach.answer(at, situation, total).play
    value, outlook = (
        max(play.throw_values(situation, total)),
        _outlook(coach.game, play.totals_after(situation, total)),
    )
    return replace(
        afresh,
        action=TAKE_OVER if play.takes_over else afresh.action,
        take_over_value=value,
        outlooks={**(afresh.outlooks or {}), TAKE_OVER: outlook},
    )


def _outlook(game: Game, totals: Floats) -> Outlook:
    """That of a turn which banks each total with these chances."""
    mean, lost = (
        game.unit * float(totals @ np.arange(len(totals))),
        max(0.0, 1 - float(totals.sum())),
    )
    return Outlook(mean + lost * game.bust_pays, lost)


def _outlooks(
    coach: Coach, at: Position, situation: int, total: int, advice: Advice
) -> dict[str, Outlook]:
    game, play = coach.game, coach.answer(at, situation, total).play
    found = {"stop": Outlook(total * game.unit, 0.0)} if advice.may_stop else {}
    if not advice.throws:
        return found | {"roll": _outlook(game, play.totals_after(situation, total))}
    for throw, name in enumerate(game.turn_of(at.seat).throws(situation)):
        found[name] = _outlook(game, play.totals_after_throw(situation, total, throw))
    return found


def between_throws(
    coach: Coach, at: Position, situation: int, total: int, opens: bool = False
) -> Advice:
    """Whether to roll or stop, and which throw to make. Where the turn `opens`, one must throw."""
    turn, (play, error, offset, _) = coach.game.turn_of(at.seat), coach.answer(at, situation, total)
    values = [value + offset for value in play.throw_values(situation, total)]
    throws = dict(sorted(zip(turn.throws(situation), values, strict=True), key=lambda t: -t[1]))
    may_stop = turn.may_stop(situation, total) and total >= play.least and not opens
    rolling, stopping = max(values), play.ending_value(BANK, total * may_stop, situation) + offset
    return Advice(
        "stop" if may_stop and stopping >= rolling else "roll",
        rolling,
        stopping,
        may_stop and abs(rolling - stopping) <= coach.indifference,
        coach.rival_name,
        coach.game,
        error,
        may_stop,
        throws if len(values) > 1 else None,
        seat=at.seat + 1,
    )


def options_of(
    coach: Coach, at: Position, situation: int, total: int, move: Move
) -> tuple[list[Option], float | None]:
    """The ways to go on after one move, and a bound on the error of their values."""
    turn, after = coach.game.turn_of(at.seat), total + move.gain
    keep, gain = sorted(faces_in(move.keep or "") or []), move.gain * turn.unit
    follows = (
        BUST
        if after > coach.game.between.highest(at.own) and move.follows != WIPE
        else move.follows
    )
    kinds = _kinds(coach.game, at.seat, situation, move)
    if follows < 0:
        play, error, offset, _ = coach.answer(at, situation, after if follows == BANK else total)
        value = play.ending_value(follows, after, situation)
        banked = after * turn.unit * (follows == BANK and after >= play.least)
        ending = ENDING_WORDS[follows], None, banked or coach.game.bust_pays * (follows == BUST)
        return [
            Option(keep, gain, "stop", value + offset, *ending, float(follows != BANK), kinds)
        ], error
    advice, label = between_throws(coach, at, follows, after), turn.label(follows)
    stop = Option(keep, gain, "stop", advice.stop_value, label, mean=after * turn.unit, kinds=kinds)
    rolling = _outlook(
        coach.game, coach.answer(at, follows, after).play.totals_after(follows, after)
    )
    throw = next(iter(advice.throws or ()), None)
    roll = Option(
        keep, gain, "roll", advice.roll_value, label, throw, rolling.mean, rolling.bust, kinds
    )
    return [stop] * advice.may_stop + [roll], advice.error


def _kinds(game: Game, seat: int, situation: int, move: Move) -> dict[str, int] | None:
    """With a scoring table and mixed dice: how many of each kind a move sets aside."""
    if not game.scoring or not move.keep:
        return None
    turn, names = game.turn_of(seat), Dice.as_written(game.dice_of(seat)).names
    before, after = (
        faces_in(turn.label(each).split()[0]) or [] for each in (situation, move.follows)
    )
    if sum(before) == len(faces_in(move.keep) or []):
        after = [0] * len(after)
    taken = zip(names, np.subtract(before, after).tolist(), strict=True)
    return {name: count for name, count in taken if count} if len(names) > 1 else None


def after_roll(coach: Coach, at: Position, situation: int, total: int, roll: Roll) -> Advice:
    """Every legal choice with this roll, which was thrown from this situation and total."""
    moves = sorted(roll.moves, key=lambda move: -move.gain) or [Move(0, BUST)]
    found = [options_of(coach, at, situation, total, move) for move in moves]
    options = sorted((each for listed, _ in found for each in listed), key=lambda o: -o.value)
    errors, best = [error for _, error in found], options[0]
    values = {option.then: option.value for option in reversed(options)}
    play, _, offset, _ = coach.answer(at, situation, total)
    return Advice(
        best.follows if best.follows in ("bust", "wipe") else best.then,
        values.get("roll", best.value),
        values.get("stop", play.ending_value(BANK, 0, situation) + offset),
        len(options) > 1 and best.value - options[1].value <= coach.indifference,
        coach.rival_name,
        coach.game,
        None if None in errors else max(filter(None, errors), default=0.0),
        "stop" in values,
        options=options if roll.moves else [],
        seat=at.seat + 1,
    )
