"""Hill-climbing, from one start or many."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Unpack

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, require_choice
from dicesearch.game import Game, GameLike
from dicesearch.kernels.arrays import Ints
from dicesearch.keywords import game_keywords
from dicesearch.reading.entries.tuning import Tunable
from dicesearch.reading.parsing import StrategyLike, game_for, strategy
from dicesearch.runner import driver
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome
from dicesearch.runner.workers import Workers
from dicesearch.search.hillclimb.climber import Climber, best_leg
from dicesearch.search.hillclimb.entry_climber import HIGHEST, EntryClimber
from dicesearch.solve import hidden, matchups
from dicesearch.solve.dice_search import DiceSearch, settings_for
from dicesearch.solvers.certificate import CertifiedSolver
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.playbook import Playbook
from dicesearch.strategies.storing import from_tree, to_tree

OBJECTIVES = ("previous", "against", "mean", "exploitability")
_USUAL_KICKS = 300
_PATIENCE_SECONDS = 60
_AT_ONCE = 32  # climbs under way at once, so that a budget ends with some finished


@game_keywords
def hillclimb(
    start: StrategyLike,
    game: GameLike = None,
    *,
    objective: str | None = None,
    against: StrategyLike | None = None,
    restarts: int = 0,
    kicks: int | None = None,
    tweaks: str = "both",
    tune: str | Iterable[str] | None = None,
    **options: Unpack[driver.RunOptions],
) -> Run:
    """Take the best tweak of one number, again and again, until none is better or a cycle closes.

    The numbers are cutoffs, and a tweak is one scoring step. Or they are those parameters of an
    entry that have whole numbers for defaults: all, or those named by `tune`.

    The objective is to beat the `previous` vector (the default), to
    beat the strategy `against` (the default when that is given), the highest `mean`, or the least
    `exploitability`. `restarts` adds climbs from random vectors around the start. At a local
    optimum, a climb is kicked away from its best vector up to `kicks` times. Climbs go 32 at a
    time, and an iteration is one step of each of those.
    """
    game = game_for(game, start, against)
    objective = objective or ("previous" if against is None else "against")
    require_choice("--objective", objective, OBJECTIVES)
    require_choice("--tweaks", tweaks, ("both", "up"))
    matchups.require_rivals(game)
    if (objective == "against") != (against is not None):
        raise InputError("--objective against and --against S go together.")
    origin, entry = strategy(start, game), _entry_of(start, game, tune)
    if not (entry or origin.as_cutoffs):
        raise InputError(
            f"A climb starts from cutoffs or from a Python entry, and {origin.name} is neither."
        )
    if objective == "mean" and origin.sees_rivals:
        raise InputError(
            f"{origin.name} watches the scores, so it has no mean of its own. Use another "
            "--objective."
        )
    restarts = limits.require_whole("--restarts", restarts, 0, limits.RESTARTS)
    if objective == "previous" and kicks:
        raise InputError("--kicks needs a fixed --objective: against, mean or exploitability.")
    if kicks is None:
        quick = hidden.quick_turn(game) and not (game.seats_matter or entry)
        kicks = _USUAL_KICKS if restarts and objective == "exploitability" and quick else 0
    if objective == "exploitability" and matchups.exploitability(game, origin) is None:
        raise InputError("In this game each exploitability is a long run. Use another --objective.")
    if not (entry or game.turn.few_situations):
        logging.getLogger(__name__).info(
            f"This game has {len(game.turn.situations):,} situations, too many for a cutoff each, "
            "so the climb moves one cutoff that they all share."
        )
    settings = settings_for(
        game,
        start=origin,
        objective=objective,
        against=None if against is None else strategy(against, game),
        restarts=restarts,
        kicks=limits.require_whole("--kicks", kicks, 0, 10**9),
        tweaks=tweaks,
        entry=entry and entry[0].to_tree() | {"names": [*entry[1]], "start": [*entry[1].values()]},
    )
    return driver.start(partial(Hillclimb, entry=entry and entry[0]), settings, **options)


def _entry_of(
    start: StrategyLike, game: Game, tune: str | Iterable[str] | None
) -> tuple[Tunable, dict[str, int]] | None:
    """Return the entry that a climb starts from, if it does, and the numbers to climb on."""
    if not (entry := Tunable.of(start, game)):
        if tune is not None:
            raise InputError(
                "--tune picks among the numbers of a Python entry. Give one to --from."
            )
        return None
    numbers = entry.picked(tune.replace(",", " ").split() if isinstance(tune, str) else tune)
    for name, number in numbers.items():
        limits.require_whole(f"The default of {name}", number, -HIGHEST, HIGHEST)
    return entry, numbers


class Hillclimb(DiceSearch):
    """The state holds the climbs under way, as `wave`, and a summary of the `earlier` ones."""

    kind = "hillclimb"
    unit = "steps"
    keeps_history = False

    def __init__(self, settings: Tree, seed: int, entry: Tunable | None = None) -> None:
        super().__init__(settings, seed)
        self.start, self._entry = from_tree(settings["start"]), entry

    def use_entry(self, entry: Any) -> None:
        if not self.settings["entry"]:
            super().use_entry(entry)
        self._entry = Tunable.stored(self.settings["entry"], self.game, entry)

    @cached_property
    def climber(self) -> Climber:
        """An entry's file is looked for only now, when its code must run."""
        settings, stored = self.settings, self.settings["entry"]
        against, up_only = (
            settings["against"] and from_tree(settings["against"]),
            settings["tweaks"] == "up",
        )
        how = self.game, settings["objective"], against, up_only, settings["kicks"], self.seed
        if not stored:
            return Climber(*how)
        entry = self._entry or Tunable.stored(stored, self.game)
        return EntryClimber(*how, entry, tuple(stored["names"]), self.start)

    @cached_property
    def _first_vector(self) -> Ints:
        if self.settings["entry"]:
            return np.array(self.settings["entry"]["start"], np.int32)
        start: Ints = self.start.steps(self.turn)
        if self.turn.as_one(self.start.cutoffs):
            return start[:1]
        if not self.turn.shares_a_cutoff:
            return start
        order = np.argsort(start)  # It is the cutoff under which half the start's choices fall.
        met = self.start.flows(self.turn).reached.sum(axis=0)[order].cumsum()
        return start[order][[np.searchsorted(met, met[-1] / 2)]]

    def begin(self) -> Tree:
        return {"wave": [], "began": 0, "earlier": [], "best": None, "safest": None}

    def _next_climbs(self, state: Tree) -> Tree:
        """Of the climbs that have ended, only the best keeps its path."""
        earlier = [*state["earlier"], *map(_summary, state["wave"])]
        numbers = range(len(earlier), min(len(earlier) + _AT_ONCE, self.settings["restarts"] + 1))
        return {
            "wave": [self.climber.begin(self._first_vector, number) for number in numbers],
            "began": state["iterations"],
            "earlier": earlier,
            "best": self._winner(state) if earlier else None,
            "safest": _safest(state),
        }

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        goal = state["iterations"] + limit
        if all(climb["status"] for climb in state["wave"]):
            state = self._next_climbs(state)
        climbs = {climb["number"]: climb for climb in state["wave"]}
        calls = [(c, goal - state["began"]) for c in climbs.values() if c["status"] is None]
        for climb in workers.map(self.climber.advance, calls, processes=not self.settings["entry"]):
            climbs[climb["number"]] = climb
        steps = max(climb["steps"] for climb in climbs.values())
        return {**state, "wave": list(climbs.values()), "iterations": state["began"] + steps}

    def status(self, state: Tree) -> str | None:
        ended = len(state["earlier"]) + sum(bool(climb["status"]) for climb in state["wave"])
        return self._winner(state)["status"] if ended > self.settings["restarts"] else None

    def gauges(self, state: Tree) -> dict[str, float]:
        safest = _safest(state)
        return {"least_exploitability": safest["exploitability"]} if safest else {}

    def _winner(self, state: Tree) -> Tree:
        """Beating the previous vector gives no scale, so exploitability ranks those climbs."""
        climbs = [climb for climb in (state["best"], *state["wave"]) if climb]
        if self.settings["objective"] != "previous":
            return max(climbs, key=lambda climb: best_leg(climb)["scores"][-1])
        return min(climbs, key=lambda climb: np.nan_to_num(climb["leg"]["exploitabilities"][-1]))

    def outcome(self, state: Tree) -> Outcome:
        game, climb, climber = self.game, self._winner(state), self.climber
        leg, over, name = best_leg(climb), bool(self.status(state)), "the end of the climb"
        path = leg["path"]
        if isinstance(climber, EntryClimber):
            end = replace(climber.entry.strategy(climber.numbers(path[-1]), over), name=name)
            values = [*map(climber.against_start, path)]
            moved = {
                f"parameter_{key}": each for key, each in zip(climber.names, path.T, strict=True)
            }
        else:
            end = self.vector(path[-1], name)
            values = [matchups.value(game, self.vector(each), self.start) for each in path]
            moved = {"cutoffs": (path := self._in_full(path))}
        repeats = np.flatnonzero((path[:-1] == path[-1]).all(axis=1))
        has_mean = game.goal or not end.sees_rivals
        # In a race the exploitability and best play are solves, so they wait for the climb's end.
        result = {
            "objective": climber.objective,
            "steps": climb["steps"],
            "cutoffs": None,
            "parameters": None,
            **self._named({"cutoffs": leg["path"][-1]}),
            "shared_cutoff": "cutoffs" in moved
            and (self.turn.as_one(path[-1]) or not self.turn.few_situations),
            "mean": hidden.mean(game, hidden.final_distribution(game, end)) if has_mean else None,
            "value_vs_start": values[-1],
            "start_vs_itself": matchups.value(game, self.start, self.start),
            "value_vs_opponent": float(leg["scores"][-1]) if climber.against else None,
            "exploitability": matchups.exploitability(game, end) if over or not game.goal else None,
            "against_best_play": _against_best_play(game, end) if over and game.goal else None,
            "least_exploitable": (safest := _safest(state)) and self._named(safest),
            "cycle": path[repeats[0] : -1] if len(repeats) else None,
            "climb": climb["number"],
            "climbs": [*map(self._named, (*state["earlier"], *map(_summary, state["wave"])))],
        }
        result["cutoffs"] = result["cutoffs"] and tuple(result["cutoffs"])
        history = {
            "iteration": np.arange(len(path)),
            **moved,
            "value_vs_start": np.array(values),
            "exploitability": leg["exploitabilities"],
        }
        if climber.against:
            history["value_vs_opponent"] = leg["scores"]
        return Outcome(result, {"strategy": to_tree(end)}, history)

    def _named(self, found: Tree) -> Tree:
        """Return it with its vector as people read it: `cutoffs` in points, or `parameters`."""
        vector, rest = found["cutoffs"], {k: v for k, v in found.items() if k != "cutoffs"}
        if isinstance(self.climber, EntryClimber):
            return rest | {"parameters": self.climber.numbers(vector)}
        return found | {"cutoffs": self._in_full(np.array(vector)).tolist()}

    def _in_full(self, vectors: Ints) -> Ints:
        """In points, and with a cutoff for each situation unless there are very many."""
        turn = self.turn
        return turn.unit * (turn.for_each_situation(vectors) if turn.few_situations else vectors)


def _against_best_play(game: Game, player: Strategy) -> Tree | None:
    """Its `value` against the equilibrium, and the `cost` beside playing that; None if too long."""
    solver = CertifiedSolver.build_from_state(game, None, game.between.first)
    if solver.estimate_seconds() > _PATIENCE_SECONDS:
        return None
    best = Playbook("", solver.solve_value_function())
    value = matchups.value(game, player, best)
    return {"value": value, "cost": matchups.fair_share(game, best) - value, "error": best.doubt}


def _safest(state: Tree) -> Tree | None:
    known = (each["safest"] for each in (state, *state["wave"]) if each["safest"])
    return min(known, key=lambda safest: safest["exploitability"], default=None)


def _summary(climb: Tree) -> Tree:
    leg = best_leg(climb)
    return {
        "status": climb["status"] or "budget",
        "steps": climb["steps"],
        "cutoffs": leg["path"][-1].tolist(),
        "exploitability": float(leg["exploitabilities"][-1]),
    }
