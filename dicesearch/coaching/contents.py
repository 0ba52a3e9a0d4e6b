"""What the page knows of a game: its rules as arrays, and what each turn is played for.

`script/types.d.ts` describes the same tree for the script.
"""

from itertools import product
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.coaching.carried import carried_table
from dicesearch.coaching.rounds import widened
from dicesearch.coaching.rules import rules_of
from dicesearch.coaching.turns import turns_of
from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, padded
from dicesearch.positions.carried import CARRIED
from dicesearch.positions.hopeless import level_total, tails
from dicesearch.positions.large_table import duel_dice
from dicesearch.positions.values import Values
from dicesearch.rules.between_turns import LAST_TURNS, MAIN, TIE_BREAK, Phase
from dicesearch.runner.run import Tree
from dicesearch.solve import hidden
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import TurnStrategy
from dicesearch.table.coach import HiddenCoach

MOST_VALUES = 10_000_000
MOST_MOVES = 2_000_000
_NO_CHANCE = 3e-7
_EXACT_VALUES = 30_000
"""Up to so many values are kept in double precision. Single precision is right to 6e-8."""


def race_values(game: Game) -> float:
    """Return how many values best play has in a race. That of rounds is not known beforehand."""
    rules = game.between
    phases = max(1, rules.penalty_busts) ** game.players * (
        1 if rules.seats_alike else game.players
    )
    return phases * float(game.goal_steps - rules.floor) ** game.players if game.goal else 0


def require_room(game: Game, values: float) -> None:
    """Refuse a game whose values or rules are too many for a page."""
    if values > MOST_VALUES:
        raise InputError(
            f"A page for {game} would hold {values:,.0f} values; the limit is {MOST_VALUES:,}. "
            + ("Without its run, it gets estimates." if game.players > 2 else "Shorten the game.")
        )
    if (moves := len(game.written.chance) + len(game.written.gain)) > MOST_MOVES:
        raise InputError(
            f"A turn of {game} has {moves:,} rolls and moves; the limit for a page is "
            f"{MOST_MOVES:,}. Ask {game.command('advise', '--total', '0')}."
        )


def player_counts(game: Game) -> range:
    """Return how many can play on the page. Hidden scores, or rules that go by seat, fix it."""
    lasting = game.between.lasting
    is_fixed = not game.between.turns_alike or (lasting and lasting.moves_rival)
    if game.rivals and game.visible and not is_fixed:
        return range(2, limits.PAGE_PLAYERS + 1)
    return range(game.players, game.players + 1)


def contents(game: Game, solved: list[Strategy]) -> Tree:
    """Return all that the script needs, given best play for some numbers of players.

    Other numbers get estimates from that for two. Scores and totals are in steps.
    """
    hopeless, counts = _hopeless(game), player_counts(game)
    books = [book for each in solved if (book := each.value_function)]
    duels = {book.game.seat_dice: n for n, book in enumerate(books) if book.game.players == 2}
    seats = range(counts[-1])
    values = {
        "books": [_visible(book, hopeless) for book in books],
        # The default fills only entries that are never read: a seat paired with itself, and
        # pages that make no estimates.
        "duelOf": [[duels.get(duel_dice(game, (a, b)), 0) for b in seats] for a in seats],
        "hopeless": hopeless,
    }
    values |= {} if game.seats_matter else _hidden(game, solved[0])
    return {"rules": rules_of(game, counts), "values": values, **turns_of(game, len(seats))}


def _hopeless(game: Game) -> int:
    """The gap that no play makes up in all its turns; in a race, in a last turn."""
    if game.between.low_wins:
        return game.rounds * game.highest_total + 1
    if game.between.has_exits:
        return level_total(game, True)
    if game.goal and not game.between.has_last_turns:
        return game.goal_steps - game.between.floor
    tail = tails(game, game.rounds, _NO_CHANCE)[-1]
    return max(
        len(tail), game.first_least, game.goal_steps - game.between.floor if game.goal else 0
    )


def _visible(book: Values, hopeless: int) -> Tree:
    book, reach = (book, {}) if book.game.goal else widened(book, hopeless, MOST_VALUES)
    plain = {name: table for name, table in book.tables.items() if CARRIED not in name}
    require_room(book.game, sum(table.values.size for table in plain.values()))
    size = sum(table.values.size for table in book.tables.values())
    kind = float if size <= _EXACT_VALUES else np.float32
    rules, seats = book.rules, range(book.game.players)
    phases = [phase for phase in rules.phases_from([rules.first.phase]) if phase.part == MAIN]
    phases += [
        Phase(seat, 0, part, (), played, tuple(seats[:waiting]))
        for part, played, waiting, seat in product(
            (LAST_TURNS, TIE_BREAK), ((), (0,)), seats, seats
        )
    ]
    served = {book.name_of(phase): phase for phase in phases}
    tables = [
        _table(values[..., 0], kind)
        | {
            "layout": space.layout,
            "lows": [axis.start for axis in space.axes],
            "reach": reach.get(name),
            "carried": carried_table(book, served[name], kind) if name in served else None,
        }
        for name, (space, values, _) in plain.items()
    ]
    number = {name: place for place, name in enumerate(plain)}
    return {
        "players": rules.players,
        "tables": tables,
        "tableOf": {_key(phase): number.get(book.name_of(phase)) for phase in phases},
        "firstValue": book.best_play(rules.first).value,
    }


def _key(phase: Phase) -> str:
    """All that decides a phase's table, as `script/worth.js` spells it."""
    if phase.part == MAIN:
        return f"{phase.round} {phase.seat} {','.join(map(str, phase.busts))}"
    return f"{phase.part} {phase.seat} {int(bool(phase.played))} {len(phase.waiting)}"


def _hidden(game: Game, best: Strategy) -> Tree:
    reach = hidden.highest_reach(game) * (game.payoff == "margin")
    worths = HiddenCoach(game, best).round_values(3 * reach)
    # A margin rises in a straight line from there on, and the page goes on with that line.
    worths = [worth[: 2 * reach or None] for worth in worths]
    require_room(game, sum(map(len, worths)))
    found: Tree = {"byRound": [_table(each) for each in worths]}
    if isinstance(best, TurnStrategy) and game.classic and game.turn.situation_matters:
        found["policy"] = _table(padded(best.stopping_rule(game.turn), 1, axis=0))
    return found


def _table(values: Floats, kind: Any = float) -> Tree:
    return {"shape": list(values.shape), "data": values.astype(kind)}
