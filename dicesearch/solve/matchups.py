"""A strategy against copies of a rival, in any game."""

import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dicesearch import limits
from dicesearch.errors import EndlessGameError, InputError, SolverError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, padded
from dicesearch.rules.between_turns import Seats
from dicesearch.solve import hidden
from dicesearch.solve.blind import factors, standings
from dicesearch.solve.termination import (
    require_finite_tie_breaks,
    require_first_score,
    require_termination,
)
from dicesearch.solvers.certificate import CertifiedSolver
from dicesearch.solvers.game_solver import GameSolver, solve_game
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.built_in import named
from dicesearch.turn.stakes import expected

LEVEL = 1e-12
"""Values closer than this count as equal."""

_PATIENCE_SECONDS = 30
_ENTRY_SECONDS = 3600
_UNSETTLED = 1e-9


@dataclass(frozen=True)
class Matchup:
    """Means over the seats, and `values` seat by seat. A tie is a shared first place."""

    win: float
    tie: float
    loss: float
    value: float
    values: list[float]


def require_rivals(game: Game) -> None:
    """Refuse solitaire."""
    if not game.rivals:
        raise InputError(
            f"This needs two players or more. For one, use {game.command('equilibrium')}."
        )


def is_blind(game: Game, *strategies: Strategy) -> bool:
    """Whether these players' final scores are independent, so that `hidden` settles all."""
    return not (game.goal or game.seat_dice or any(player.sees_rivals for player in strategies))


def _go_apart(game: Game) -> bool:
    """Whether the scores of players who ignore each other can be followed one by one."""
    return game.between.is_plain_race if game.goal else not game.seat_dice


def is_table(player: Strategy | None) -> bool:
    """Whether it watches the scores by a table of answers, as an entry does."""
    return bool(player and player.sees_rivals and not player.value_function)


def solving_seconds(game: Game, own: Strategy, rival: Strategy) -> float:
    """About how long `seat_values` takes on one core; infinity if it cannot be found."""
    has_own_ending = any(is_table(each) and each.decides_last_turns(game) for each in (own, rival))
    if has_own_ending and game.rivals > 1 and game.ties == "replay":
        return math.inf  # The tables of such tie-breaks do not hold all the scores.
    if not (own.sees_rivals or rival.sees_rivals) and _go_apart(game):
        return 0.1 * bool(game.goal and game.players > 2)
    memory, seconds = GameSolver(game, own, rival).estimate_cost()
    return math.inf if memory > limits.SOLVE_MEMORY_BYTES else seconds


def simulating(name: str, game: Game) -> str:
    """Return the sentence that offers to simulate an entry."""
    return (
        f"It can be simulated, with intervals: use {game.command('simulate', name, 'EXP')}, or "
        "give tournament --simulate 1000."
    )


def require_solvable(game: Game, players: Iterable[Strategy | None]) -> None:
    """Refuse an entry whose games are too large to solve, and offer to simulate them."""
    for player in filter(None, filter(is_table, players)):
        if solving_seconds(game, player, player) > _ENTRY_SECONDS:
            raise InputError(
                f"With {player.name} watching the scores, {game} has too many positions to solve. "
                + simulating(player.name, game)
            )
        return


def meet(game: Game, own: Strategy, rival: Strategy) -> Matchup:
    """The exact chances of `own`, in each seat, with `rival` in every other."""
    require_rivals(game)
    if is_blind(game, own, rival):
        mine, theirs = (hidden.final_distribution(game, s) for s in (own, rival))
        size, order = max(len(mine), len(theirs)), slice(None, None, game.between.sign)
        upto = np.cumsum(padded(theirs, size)[order])
        below, ordered = np.append(0, upto[:-1]), padded(mine, size)[order]
        win, top = (float(expected(ordered, chance**game.rivals)) for chance in (below, upto))
        values = [hidden.value(game, mine, theirs)] * game.players
        return Matchup(win, top - win, max(0.0, 1 - top), values[0], values)
    seats = _solved(game, own, rival, (game.ties, "lose", "top"))
    mean, win, top = np.mean(seats, axis=1).tolist()
    return Matchup(win, max(0.0, top - win), 1 - top, mean, seats[0].tolist())


def value(game: Game, own: Strategy, rival: Strategy) -> float:
    """`meet(...).value` alone, which is quicker where ties need not be told from wins."""
    if is_blind(game, own, rival):
        return meet(game, own, rival).value
    found = _blind(game, own, rival, game.ties, tuple(range(game.players)))
    return float(np.mean(seat_values(game, own, rival))) if found is None else found


def score_candidate(game: Game, candidate: Strategy, rival: Strategy) -> float:
    """Return `value` for a search, in which a candidate whose race may never end ranks last."""
    try:
        return value(game, candidate, rival)
    except EndlessGameError:
        return 0.0


def seat_values(game: Game, own: Strategy, rival: Strategy) -> list[float]:
    """`meet(...).values` alone."""
    if is_blind(game, own, rival):
        return meet(game, own, rival).values
    return list(_solved(game, own, rival, (game.ties,))[0].tolist())


def expected_turns(game: Game, player: Strategy) -> float:
    """How many turns one player alone takes to reach the goal, on average."""
    return -float(_solved(game, player, player, (game.ties,))[0, 0])


def _solved(game: Game, own: Strategy, rival: Strategy, ties: tuple[str, ...]) -> Floats:
    """The values [ties, seat]. Where no game can end level, all ways to count ties are its own."""
    if game.goal and not (game.between.has_last_turns and game.ties in ("split", "lose")):
        ties = (game.ties,) * len(ties)
    require_first_score(game, own, rival)
    if (seconds := solving_seconds(game, own, rival)) > _PATIENCE_SECONDS:
        require_solvable(game, [own, rival])
        GameSolver(game, own, rival).begin()  # refuses what is too large to solve at all
        logging.getLogger(__name__).info(f"This takes about {limits.time_text(seconds)} to solve.")
    if not game.goal:
        return np.asarray(solve_game(game, own, rival, ties).start_values)
    found = {
        each: [_blind(game, own, rival, each, (seat,)) for seat in range(game.players)]
        for each in {*ties}
    }
    for each in (each for each in found if None in found[each]):
        require_termination(game, own, rival)
        solution = solve_game(game, own, rival, (each,))
        values = np.asarray(solution.start_values)
        if solution.residual > _UNSETTLED * max(1, np.abs(values).max()):
            raise SolverError(f"These values do not settle. {simulating(own.name or 'EXP', game)}")
        found[each] = values[0]
    return np.array([found[each] for each in ties])


def _blind(game: Game, own: Strategy, rival: Strategy, ties: str, seats: Seats) -> float | None:
    """The mean value of a race in these seats, if that needs no table of all the scores."""
    if own.sees_rivals or rival.sees_rivals or not (game.goal and game.rivals and _go_apart(game)):
        return None
    require_finite_tie_breaks(game, own, rival)
    method = factors if factors.has_factors(game) else standings
    return method.value(game, own, rival, ties, seats)


def fair_share(game: Game, strategy: Strategy) -> float:
    """What a strategy gets against itself, on average over the seats."""
    if game.payoff == "margin":
        return 0.0
    return value(game, strategy, strategy) if game.ties == "lose" else 1 / game.players


def is_sane(game: Game, strategy: Strategy, against_stop: float) -> bool:
    """Whether it does not lose to STOP: it does as well against STOP as STOP does against it."""
    if game.players == 2 and game.ties != "lose":  # then what one gains, the other loses
        return against_stop >= fair_share(game, strategy) - LEVEL
    return against_stop >= value(game, named("STOP", game.turn), strategy) - 2 * LEVEL


def exploitability(
    game: Game, strategy: Strategy, patience: float = _PATIENCE_SECONDS
) -> float | None:
    """What the best response gains over the fair share; None if that outlasts `patience`."""
    if not game.seats_matter:
        return hidden.exploitability(game, hidden.final_distribution(game, strategy))
    if CertifiedSolver.build(game, strategy).estimate_seconds() > patience:
        return None
    best = np.asarray(solve_game(game, None, strategy).start_values).mean()
    return max(0.0, float(best) - fair_share(game, strategy))
