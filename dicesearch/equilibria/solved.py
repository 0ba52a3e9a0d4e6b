"""A game's best play, solved when it is first needed and kept in the cache."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import overload

from dicesearch import limits
from dicesearch.equilibria.methods import plan
from dicesearch.game import Game
from dicesearch.runner import cache, catalog
from dicesearch.runner.run import Run
from dicesearch.solvers.certificate import CertifiedSolver
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.near_optimal import NEAR_OPTIMAL, NearOptimal, duels_of
from dicesearch.strategies.storing import from_tree

_NOTICE_SECONDS = 2
_LONG_SECONDS = 120
_latest: dict[tuple[Path | None, str], Run] = {}
"""The last run that was solved or read, so that one command needs it only once, cache or not."""
log = logging.getLogger(__name__)


@overload
def solved_run(game: Game) -> Run: ...
@overload
def solved_run(game: Game, seconds: float) -> Run | None: ...
def solved_run(game: Game, seconds: float = math.inf) -> Run | None:
    """Return the run that `equilibrium` makes of this game, and leave nothing in `runs/`.

    It comes from the cache if it is there. None means that solving took more than `seconds`. If
    the cache could not take the run, its `path` names no file.
    """
    if found := cached_run(game):
        return found
    kind, settings = plan(game)
    search, began = catalog.algorithm(kind)(settings, 0), monotonic()
    if kind != "equilibrium-lp":
        _announce(game)
    if (state := search.last_state(seconds)) is None:
        return None
    outcome, name = search.outcome(state), _name(game)
    run = Run(
        path=Path(name),
        kind=kind,
        status=search.status(state),
        iterations=int(state["iterations"]),
        seconds=monotonic() - began,
        seed=0,
        settings=settings,
        budget={"iterations": None, "time": None, "checkpoint_every": None},
        history=outcome.history or {},
        state=state,
        result=outcome.result,
        detail=outcome.detail,
    )
    return _remembered(game, cache.keep(name, run))


def solved_unless_slow(game: Game, estimate: float, seconds: float) -> Run | None:
    """Return `solved_run(game, seconds)`; or only what the cache has, if solving is expected to
    take more than `estimate` seconds."""
    slow = game.seats_matter and solving_seconds(game) > estimate
    return cached_run(game) if slow else solved_run(game, seconds)


def optimal(game: Game, name: str) -> Strategy:
    """Return best play, under a name."""
    run = solved_run(game)
    if run.status != "converged":
        gain = run.result["exploitability"]
        log.warning(f"{name} falls short of the usual tolerance here: a reply may gain {gain:.2g}.")
    return from_tree({**run.detail["strategy"], "name": name})


def near_optimal(game: Game) -> Strategy:
    """Return play for a table of any size. For two, or where scores are not watched, it is best."""
    if game.players <= 2 or not game.seats_matter:
        return optimal(game, NEAR_OPTIMAL)
    return NearOptimal.of(
        game, [from_tree(solved_run(each).detail["strategy"]) for each in duels_of(game)]
    )


def cached_run(game: Game) -> Run | None:
    """Return the game's solved run if there is one already. This never solves."""
    name = _name(game)
    run = _latest.get((cache.folder(), name)) or cache.fetch(name)
    if run is None or "strategy" not in run.detail or run.game != game:
        return None
    # The same rules may have been solved under another name.
    rules, strategy = game.to_tree(), run.detail["strategy"]
    strategy = {**strategy, "game": rules} if "game" in strategy else strategy
    settings, detail = {**run.settings, "game": rules}, {**run.detail, "strategy": strategy}
    return _remembered(game, replace(run, settings=settings, detail=detail))


def solving_seconds(game: Game) -> float:
    """Return about how long one core takes to solve a game in which seats matter."""
    return CertifiedSolver.build(game).estimate_seconds()


def _name(game: Game) -> str:
    """Only the rules count, so a file that is moved keeps its solution and one changed does not."""
    return cache.name_for({**game.to_json(), "name": None, "origin": None})


def _remembered(game: Game, run: Run) -> Run:
    _latest.clear()
    _latest[cache.folder(), _name(game)] = run
    return run


def _announce(game: Game) -> None:
    seconds = solving_seconds(game) if game.seats_matter else None
    if seconds is None:
        log.info("Solving the game first.")
    elif _LONG_SECONDS < seconds < math.inf:
        log.info(
            "Solving the game first. This cannot be resumed, as the equilibrium command can be."
        )
    elif _NOTICE_SECONDS < seconds < math.inf:
        log.info(f"Solving the game first, in roughly {limits.time_text(round(seconds))}.")
