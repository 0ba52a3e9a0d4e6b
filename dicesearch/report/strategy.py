"""A strategy, in words and as a table to play from."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, padded
from dicesearch.phrases import counted
from dicesearch.report.blocks import Block, Card, Heading, Table
from dicesearch.report.wording import allowance, best_mean, situations_text
from dicesearch.runner.run import Run
from dicesearch.strategies.base import Strategy
from dicesearch.turn.interface import Play, Turn

CUTOFF_RULE = "Roll until the turn's total reaches the cutoff, then stop (total >= cutoff)."
_RARE = 1e-4
_LISTED = 16
_NAME = 20
_LONGEST_VECTOR = 201


def small(number: float | None) -> str:
    """An exploitability, in as many digits as it needs."""
    if number is None:
        return "not computed: it takes too long here; the target command finds it, if the game fits"
    return f"{number:.9f}" if number >= 1e-4 else f"{number:.2e}" if number else "0"


def cutoffs_text(turn: Turn, cutoffs: Sequence[int]) -> str:
    """Cutoffs as the command line takes them, in the shortest form."""
    return vector_text(cutoffs[:1] if len(set(cutoffs)) == 1 or turn.as_one(cutoffs) else cutoffs)


def vector_text(numbers: Sequence[int]) -> str:
    """A number for each situation, unless there are too many to read."""
    if len(numbers) <= _LONGEST_VECTOR:
        return ",".join(map(str, numbers))
    return f"{min(numbers)} to {max(numbers)}, by situation (--json lists all {len(numbers):,})"


def game_of(run: Run) -> Game:
    """The game of a run that is known to have one."""
    return Game(**run.settings["game"])


def card(game: Game, strategy: Strategy, title: str, beside: Strategy | None = None) -> Card:
    """Return how to play the strategy, with the cutoffs of another `beside` its own.

    Of one that looks at its position, this gives the first turn.
    """
    turn, ways = game.turn_of(0) if strategy.looks_at else game.turn, strategy.ways
    play = strategy.usual_play(game)
    rules = [*_stopping(turn, play, strategy, beside), *_choosing(game, turn, play, strategy)]
    rules += allowance(game, strategy.doubt)
    if not strategy.looks_at:
        return Card([Heading(title), *rules])
    lasts = bool(game.between.first.phase.busts or game.take_over or game.between.memories > 1)
    how = f"Later play depends on the {strategy.looks_at}{', and on what lasts' * lasts}."
    if len(ways) > 1:
        how = f"That is the likeliest of its {len(ways)} ways to play. {how}"
    return Card([Heading(f"{title}: the first turn"), *rules, how])


def differences(game: Game, strategy: Strategy, other: Strategy) -> list[str]:
    """Return a sentence on how one strategy's cutoffs differ from another's, if both have them."""
    own, theirs, turn = strategy.as_cutoffs, other.as_cutoffs, game.turn
    if not own or not theirs or own == theirs or len(own) > _LISTED:
        return []
    signs = np.sign(np.subtract(own, theirs))[: 1 if turn.as_one([own, theirs]) else None]
    if abs(signs.sum()) == len(signs):
        return [f"It always stops {'sooner' if signs[0] < 0 else 'later'} than {other.name}."]
    if not turn.situation_matters:
        return []
    clauses = [
        f"{word} with {situations_text(game, [turn.label(j) for j in places])}"
        for word, sign in (("sooner", -1), ("later", 1))
        if (places := np.flatnonzero(signs == sign).tolist())
    ]
    return [f"It stops {', and '.join(clauses)}."]


def _choosing(game: Game, turn: Turn, play: Play, strategy: Strategy) -> list[Block]:
    """What can be said in a line of its choices among throws and moves."""
    if len(throws := turn.throws(turn.opening)) > 1:
        return [f"Begin by throwing {throws[play.pick_throw(turn.opening, 0)]}."]
    if not turn.has_choices:
        return []
    if strategy.looks_at:
        return ["For what to do with a roll, use dicesearch advise --roll."]
    return [f"With each roll, take the move that gives the {best_mean(game)} under this rule."]


def shown_situations(turn: Turn, play: Play) -> list[int]:
    """All the situations; or, of very many, those that the play meets most."""
    if turn.few_situations:
        return list(range(len(turn.situations)))
    met = play.flows.reached.sum(axis=0)
    return np.argsort(-met, kind="stable")[: np.clip((met > 0).sum(), 1, _LISTED)].tolist()


def _stopping(turn: Turn, play: Play, strategy: Strategy, beside: Strategy | None) -> list[Block]:
    """When it stops: as cutoffs if they say it, and otherwise with the totals in between."""
    if not turn.may_stop(0, limits.CUTOFF):
        return []
    if counts := strategy.as_roll_counts:
        return _roll_counts(turn, counts)
    cutoffs = strategy.as_cutoffs
    if cutoffs and (turn.as_one(cutoffs) or (len(set(cutoffs)) == 1 and turn.shares_a_cutoff)):
        return [_one_cutoff(cutoffs[0])]
    if not cutoffs and has_one_rule(turn, play):
        return _one_rule(*_band(turn, play, 0))
    shown = shown_situations(turn, play)
    labels = [turn.label(situation) for situation in shown]
    others = [f"These are the commonest of {len(turn.situations):,} situations."]
    others *= not turn.few_situations
    if cutoffs:
        lines = {"cutoff": [cutoffs[j] for j in shown]}
        if beside and beside.as_cutoffs and beside.as_cutoffs != cutoffs:
            lines[f"({beside.name[:_NAME]})"] = [beside.as_cutoffs[j] for j in shown]
        return [*_cutoff_tables(turn, labels, lines), *others]
    rows = [_band(turn, play, situation) for situation in shown]
    if not any(between for _, _, between in rows):
        return [*_cutoff_tables(turn, labels, {"cutoff": [stop for _, stop, _ in rows]}), *others]
    header = [turn.situation_word, "roll below", "stop from", "in between, roll with this chance"]
    cells = [[label, *map(str, row)] for label, row in zip(labels, rows, strict=True)]
    how = "Roll on totals below the first number, and stop from the second."
    return [Table(header, cells, "rrrl"), how, *others]


def has_one_rule(turn: Turn, play: Play) -> bool:
    """Whether the situations play alike, and the play treats them alike wherever it meets them.

    Or else there are very many, and the total tells which it is in.
    """
    if turn.situation_matters:
        is_plain = not (turn.few_situations or turn.has_choices)
        return is_plain and bool((play.flows.reached > 0).sum(axis=1).max() <= 1)
    met = play.flows.reached[: len(play.roll)] > 0
    roll = play.roll[: len(met)]
    highest, lowest = np.where(met, roll, 0).max(axis=1), np.where(met, roll, 1).min(axis=1)
    return bool((highest - lowest < 1e-9).all())


def _one_rule(roll_below: int, stop_from: int, between: str) -> list[Block]:
    if not between:
        return [_one_cutoff(stop_from)]
    return [
        f"Roll while the turn's total is below {roll_below:,}, and stop from {stop_from:,}. In "
        f"between, roll with this chance: {between}."
    ]


def _band(turn: Turn, play: Play, situation: int) -> tuple[int, int, str]:
    """The total below which it always rolls, that from which it always stops, and the rest."""
    reached, roll = reached_and_roll(turn, play)
    totals = np.flatnonzero(reached[:, situation])
    chances = np.rint(100 * roll[totals, situation]).astype(int)
    percents = dict(zip((totals * turn.unit).tolist(), chances, strict=True))
    lowest = turn.lowest_cutoffs[situation] * turn.unit
    stop = max(
        (total + turn.unit for total, percent in percents.items() if percent), default=lowest
    )
    start = min((total for total, percent in percents.items() if percent < 100), default=stop)
    between = {total: percent for total, percent in percents.items() if start <= total < stop}
    return min(start, stop), stop, _percent_text(between)


def _roll_counts(turn: Turn, counts: tuple[int, ...]) -> list[Block]:
    if len(set(counts)) == 1:
        return [f"After the opening roll, make {counted(counts[0], 'more roll')}, then stop."]
    header = [turn.situation_word, *map(str, turn.situations)]
    how = "After the opening roll, make that many more rolls, then stop."
    return [Table(header, [["more rolls", *map(str, counts)]]), how]


def _one_cutoff(cutoff: int) -> str:
    return f"Roll until the turn's total is {cutoff:,} or more, then stop."


def _cutoff_tables(turn: Turn, labels: list[str], lines: dict[str, list[int]]) -> list[Block]:
    """Return the cutoffs of each line by situation. The first line is the strategy's own."""
    own = lines["cutoff"]
    rows = [[turn.situation_word, *labels], *([n, *map(str, line)] for n, line in lines.items())]
    if max(map(len, labels)) > 5:
        header, *cells = zip(*rows, strict=True)
        tables = [Table(header, cells)]
    else:
        starts = range(1, len(labels) + 1, _LISTED)
        pieces = [[[row[0], *row[start : start + _LISTED]] for row in rows] for start in starts]
        tables = [Table(piece[0], piece[1:]) for piece in pieces]
    at_once = turn.situation_word == "point" and any(
        map(str.__eq__, labels, map(str, own), strict=False)
    )
    return [*tables, CUTOFF_RULE + " A cutoff equal to the point means: stop at once." * at_once]


def _percent_text(percents: Mapping[int, int]) -> str:
    words = []
    for percent, run in groupby(percents, key=percents.__getitem__):
        first, *others = run
        words.append(f"{percent}% on {first}{f'-{others[-1]}' if others else ''}")
    return ", ".join(words if len(words) <= _LISTED else [*words[:_LISTED], "... (export has all)"])


@lru_cache(maxsize=1)
def reached_and_roll(turn: Turn, play: Play) -> tuple[np.ndarray, Floats]:
    """Which [total, situation] are worth showing, and the chances of rolling there.

    If it `has_one_rule`, there is one situation for all.

    A play without choices shows those that it gets to, but for the rarest. A person may choose
    other moves than a play does, so one with choices shows all that can occur.
    """
    if turn.has_choices:
        reached = turn.reachable(len(play.roll) + 1)
    else:
        chances = play.flows.reached
        possible = turn.follow(np.ones(chances.shape)).flows.reached[: len(chances)]
        reached = chances > _RARE * padded(possible, len(chances), axis=0)
    roll = padded(play.roll, len(reached), axis=0)[: len(reached)]
    if has_one_rule(turn, play):
        roll = np.where(reached, roll, 0).max(axis=1, keepdims=True)
        reached = reached.max(axis=1, keepdims=True)
    return reached, roll


def histogram(distribution: Floats, bins: int = 12) -> Table:
    """Scores of 0, then equal bins to where the rest is under 1%."""
    top = max(1, int(np.searchsorted(np.cumsum(distribution), 0.99)))
    width = next(w * 10**e for e in range(9) for w in (1, 2, 5) if w * 10**e * bins >= top)
    rows = [("0", distribution[0])]
    for low in range(1, top + 1, width):
        rows.append(
            (
                f"{low}-{low + width - 1}" if width > 1 else str(low),
                distribution[low : low + width].sum(),
            )
        )
    if low + width < len(distribution):
        rows.append((f"{low + width}+", distribution[low + width :].sum()))
    most = max(chance for _, chance in rows)
    cells = [[label, f"{chance:.2%}", "#" * round(40 * chance / most)] for label, chance in rows]
    return Table(["score", "chance", ""], cells, "rrl")
