"""A round robin."""

import os
from collections.abc import Mapping
from typing import Unpack

from dicesearch import limits
from dicesearch.equilibria.solved import near_optimal, solved_unless_slow
from dicesearch.errors import InputError, require_choice
from dicesearch.evaluate.field import Field
from dicesearch.game import Game, GameLike
from dicesearch.kernels.threads import thread_count
from dicesearch.keywords import game_keywords
from dicesearch.reading.parsing import game_for
from dicesearch.runner import driver
from dicesearch.runner.progress import watched
from dicesearch.runner.run import Run, Tree
from dicesearch.search.balance.variants import Vary, grid_of
from dicesearch.search.tournament.entrants import Entrants, Gathered, gather
from dicesearch.search.tournament.large import Large
from dicesearch.search.tournament.racing import Racing
from dicesearch.search.tournament.simulated import Simulated, played
from dicesearch.search.tournament.small import Small
from dicesearch.search.tournament.standings import RANKINGS, SMALL_FIELD
from dicesearch.solve import matchups
from dicesearch.solve.dice_search import settings_for
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.near_optimal import duel_of

_SMALL_RACE = 50
_WATCHFUL_FIELD = 300
_RACING_FIELD = 100_000
_STORED_MATRIX = 20_000
_BEST_PLAY_SECONDS = 60


@game_keywords
def tournament(
    entrants: Entrants = (),
    game: GameLike = None,
    *,
    file: str | os.PathLike[str] | None = None,
    random: int = 0,
    matrix: bool = False,
    rank: str = "value",
    simulate: int | None = None,
    vary: Vary = (),
    **options: Unpack[driver.RunOptions],
) -> Run:
    """Everyone against everyone. With no entrants at all, the named strategies play.

    `entrants` may be a dict from names to strategies, and an entrant may be a folder of entries.
    `file` is a table of named cutoff vectors; `random` adds that many random ones. `matrix` stores
    every pair's value. `rank` orders the standings by mean `value`, by `wins`, or by the field's
    `equilibrium`. With `simulate`, each pair really plays that many games, which serves entries
    that cannot be evaluated exactly. `vary` enters an entry over a grid of its own numbers, as
    in `"hold=18..24:2"` or `{"hold": [20, 25]}`. The run's strategy is the winner's.
    """
    if not isinstance(entrants, Mapping):
        entrants = [entrants] if isinstance(entrants, str | os.PathLike) else list(entrants)
    game = game_for(game, *(entrants.values() if isinstance(entrants, Mapping) else entrants))
    matchups.require_rivals(game)
    require_choice("--rank", rank, RANKINGS)
    random = limits.require_whole("--random", random, 0, limits.ENTRANTS)
    if simulate is not None:
        simulate = limits.require_whole("--simulate", simulate, 10, limits.GAMES)
    seed = limits.require_seed(options.get("seed", 0))
    jobs = limits.require_jobs(options.get("jobs")) or thread_count()
    grid = grid_of(vary)
    _require_at_most(len(grid), _WATCHFUL_FIELD, "for an entry's grid")
    driver.check_start(options)
    with watched(options.get("progress")) as tell:
        found = gather(
            *(game, entrants, file, random, seed),
            jobs=jobs,
            live=bool(simulate),
            grid=grid,
            progress=lambda done, count: tell("entrants read", done, count, {}),
        )
        field = Field(game, found.cutoffs, found.others)
        if simulate:
            _require_at_most(len(field), _WATCHFUL_FIELD, "with --simulate")
            reviewed = _near_optimal(game) if found.entries else None
            results = played(field, found, simulate, seed, tell, reviewed)
    if simulate:
        settings = settings_for(game, matrix=matrix, rank=rank, **results)
        return driver.start(Simulated, settings, **options)
    most = limits.ENTRANTS if field.tabular else SMALL_FIELD if field.blind else _WATCHFUL_FIELD
    if field.races_blind:
        most = _RACING_FIELD if game.finish == "at-once" else SMALL_FIELD
    _require_at_most(len(field), most, "for this game and these strategies")
    if matrix:
        _require_at_most(len(field), _STORED_MATRIX, "with --matrix")
    matchups.require_solvable(game, found.others)
    settings = settings_for(
        game, matrix=matrix, rank=rank, **found.to_tree() | _review(game, found)
    )
    if field.races_blind and len(field) > _SMALL_RACE:
        return driver.start(Racing, settings, **options)
    return driver.start(Large if len(field) > SMALL_FIELD else Small, settings, **options)


def _require_at_most(count: int, most: int, when: str) -> None:
    if count > most:
        raise InputError(f"The field has {count:,} entrants; the limit is {most:,} {when}.")


def _review(game: Game, found: Gathered) -> Tree:
    """Entries are measured against best play, or against NEAR_OPTIMAL if that is slow to solve."""
    if not found.entries:
        return {}
    run = solved_unless_slow(game, _BEST_PLAY_SECONDS, _BEST_PLAY_SECONDS)
    best = run.detail["strategy"] if run else _near_optimal(game)
    return {"best": best, "entries": found.entries} if best else {}


def _near_optimal(game: Game) -> Strategy | None:
    """That for a table of three or more, unless even the game for two is slow to solve."""
    if game.players <= 2 or not game.seats_matter:
        return None
    duel = solved_unless_slow(duel_of(game), _BEST_PLAY_SECONDS, _BEST_PLAY_SECONDS)
    return near_optimal(game) if duel else None
