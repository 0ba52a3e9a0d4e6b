"""The states of format 2's solvers, as those of the one solver that has taken their place.

A race keeps every position that it had solved, and a game of rounds every whole turn. What has no
counterpart begins again: solitaire, a single round, and a reply in rounds.
"""

from typing import Any

import numpy as np

from dicesearch.game import Game
from dicesearch.positions.spaces import ByGaps, ByScores
from dicesearch.rules.between_turns import MAIN
from dicesearch.runner.migrations.playbooks import playbook, turn_name
from dicesearch.runner.run import Run, Tree


def state_of(run: Run) -> Tree:
    """Return the run's state, with any solver's state in it brought up to date."""
    state = run.state
    if run.kind == "equilibrium-induction":
        return _solver(run.settings["game"], state, run.detail.get("strategy"))
    if run.kind == "target" and "result" not in state:
        seats = state["seats"]
        solving = _solver(run.settings["game"], seats[0], None, is_reply=True) if seats else None
        solving = solving and solving | {"iterations": state["iterations"]}
        return {"iterations": state["iterations"], "solving": solving}
    if run.kind == "balance" and "solving" in state and Game(**run.settings["game"]).seats_matter:
        return state | {"solving": _solver(run.settings["game"], state["solving"], None)}
    return state


def _solver(rules: Tree, old: Tree, strategy: Tree | None, is_reply: bool = False) -> Tree:
    done = {"iterations": old["iterations"]}
    if (solution := old.get("solution")) and not is_reply:
        return done | {
            "solution": _solution(rules, solution, strategy),
            "window": old.get("window", 0),
        }
    game = Game(**rules)
    if game.goal and game.players > 2:
        return done | _race_of_many(game, rules, old)
    if game.goal and game.players == 2:
        return done | {"solving": _race_of_two(game, old, is_reply)}
    has_turns = old.get("after") is not None and not is_reply
    return done | {"solving": _rounds(game, old) if has_turns else None}


def _solution(rules: Tree, old: Tree, strategy: Tree | None) -> Tree:
    result = {"exploitability": old["residual"], "truncation": old["truncation"]}
    if strategy is None:
        book = {**old, "kind": "playbook", "name": "", "game": rules, "rival": None}
        if not rules.get("goal"):
            book["layout"] = "gaps" if len(old["tables"][0]) == 1 else "scores"
        strategy = playbook(book, result)
    return {key: old[key] for key in ("values", "residual", "truncation")} | {"strategy": strategy}


def _backward(**given: Any) -> Tree:
    blank: Tree = {"tables": {}, "progress": {}, "kept": {}, "mixed": None, "guess": None}
    return blank | {"iterations": 0, "window": 0, "solved": 0, "residual": 0.0} | given


def _passes(guess: Any) -> Tree:
    return {"guesses": [guess], "errors": [], "unsettled": []}


def _race_of_two(game: Game, old: Tree, is_reply: bool) -> Tree | None:
    """A race that was being checked takes its last step again, and is then checked afresh."""
    if not (is_reply or game.between.is_constant_sum(game.ties)):
        return None  # Its tables were only a first guess, which counted ties as wins.
    if found := old.get("strategy") or old.get("solution", {}).get("tables"):
        worth = np.array(found[: 1 if game.between.seats_alike and not is_reply else 2])
        swept, guess = 2 * game.goal_steps - 2, worth[..., 0].flatten()
    else:
        worth, swept, guess = old["worth"], old["swept"], old["guesses"][-1]
    progress = {
        "hero": 0,
        "swept": swept,
        "worth": worth,
        "passes": _passes(guess),
        "unsettled": 0.0,
    }
    progress |= {"moving": np.full((2, game.goal_steps), 0.5), "stop_bounds": np.zeros((0, 0, 0))}
    return _backward(progress={MAIN: progress})


def _race_of_many(game: Game, rules: Tree, old: Tree) -> Tree:
    """The last turns are solved again, since only some of their values were stored."""
    state: Tree = {"solving": None}
    if job := old.get("job"):
        # Each table was known by the seat that had just played.
        tables, zeros = (job[key][-1:] + job[key][:-1] for key in ("tables", "zeros"))
        named = {turn_name(game, seat, len(tables) == 1): each for seat, each in enumerate(tables)}
        guess = (
            np.concatenate([each.ravel() for each in zeros])
            if game.between.can_fall
            else np.zeros(0)
        )
        progress = {
            "side": old["side"],
            "solved": job["solved"],
            "mixed": job["mixed"],
            "gains": 0.0,
        }
        state["solving"] = _backward(
            tables=named, progress={MAIN: progress | {"passes": _passes(guess)}}
        )
    if old.get("strategy") and old["found"]:
        first, *replies = old["found"]
        solution = {
            **old["strategy"],
            "values": first,
            "residual": old["residual"],
            "truncation": 0.0,
        }
        state |= {
            "solution": _solution(rules, solution, None),
            "replies": replies,
            "misvalued": 0.0,
        }
    return state


def _rounds(game: Game, old: Tree) -> Tree:
    """`after` had the values at the start of the next turn, by seat, with the mover's axis last."""
    players, number, window, after = game.players, old["turn"] + 1, old["window"], old["after"]
    is_by_gaps = after.shape[1] == 1
    space = (
        ByGaps.within(window, players) if is_by_gaps else ByScores((range(window + 1),) * players)
    )
    mover, *others = np.ix_(*map(np.array, space.axes))
    index = [(each - others[0] + window).clip(0, 2 * window) for each in (*others[1:], mover)]
    values = np.moveaxis(after, 0, -1)[(0, *index) if is_by_gaps else (*others, mover)]
    values = values[..., [*((number - 1 + role) % players for role in range(players)), -1]].copy()
    values[space.spreads >= window, -1] = 1
    tables = [values[..., 0].copy(), *old["tables"][:-1]]
    bounds = [space.highest_by_spread(values[..., -1]), *(old.get("errors") or [[]] * len(tables))]
    kept = {
        turn_name(game, number + later): {"values": table, "errors": bound if len(bound) else None}
        for later, (table, bound) in enumerate(zip(tables, bounds, strict=False))
    }
    solved, residual = game.rounds * players - number, sum(old["residuals"])
    tables_now = {turn_name(game, number): values}
    return _backward(window=window, solved=solved, tables=tables_now, kept=kept, residual=residual)
