"""Brings the runs and exports of earlier format versions up to the present one, in memory."""

from dataclasses import replace
from typing import Any

import numpy as np

from dicesearch.runner.run import Run, Tree


def upgraded(run: Run, version: int) -> Run:
    """Return the run as the present version would have stored it."""
    steps = (
        _from_format_1,
        _from_format_2,
        _from_format_3,
        _from_format_4,
        _from_format_5,
        _from_format_6,
    )
    if version <= len(steps):  # Every step may need to read the game.
        settings, state, detail = map(_with_later_keys, (run.settings, run.state, run.detail))
        run = replace(run, settings=settings, state=state, detail=detail)
    for step in steps[version - 1 :]:
        run = step(run)
    return run


def upgrade_exported(tree: Any, export: Tree) -> Any:
    """Return the game or the strategy of a JSON export, as the present version stores it."""
    return _with_mixtures_by_table(_with_spaces(_with_later_keys(tree), export), None)


def _with_later_keys(tree: Any) -> Any:
    """Add the keys that Python turns and estimates gained after they were first stored."""
    if isinstance(tree, list) and tree and isinstance(tree[0], dict | list):
        return [*map(_with_later_keys, tree)]
    if not isinstance(tree, dict):
        return tree
    defaults: Tree = {}
    if "first_throw" in tree:
        defaults = {"values": np.zeros(0, np.uint8), "words": np.zeros(0, np.uint8)}
    elif tree.get("kind") == "near-optimal":
        defaults = {"other_duels": []}
    return defaults | {key: _with_later_keys(branch) for key, branch in tree.items()}


def _with_spaces(tree: Any, result: Tree) -> Any:
    """Return the tree with every playbook in it as format 3 has them, which is with `spaces`.

    Before that, only the `result` beside a playbook said how far its values may be off.
    """
    if isinstance(tree, list) and tree and isinstance(tree[0], dict | list):
        return [_with_spaces(branch, result) for branch in tree]
    if not isinstance(tree, dict):
        return tree
    if tree.get("kind") == "playbook" and "spaces" not in tree:
        from dicesearch.runner.migrations.playbooks import playbook

        return playbook(tree, result)
    return {key: _with_spaces(branch, result) for key, branch in tree.items()}


def _from_format_1(run: Run) -> Run:
    """The visible solvers counted their iterations as `done`: in a race, the sums swept."""
    if run.kind == "equilibrium-induction":
        return replace(run, state=_counted(run.state))
    if run.kind == "target":
        return replace(run, state={**run.state, "seats": list(map(_counted, run.state["seats"]))})
    return run


def _counted(state: Tree) -> Tree:
    counted = {("iterations" if key == "done" else key): value for key, value in state.items()}
    return {**counted, "swept": state["done"]} if "guesses" in state else counted


def _from_format_2(run: Run) -> Run:
    """Each shape of game had a solver of its own, with its own state and its own tables."""
    if "game" not in run.settings:
        return run
    from dicesearch.runner.migrations.solves import state_of

    settings = _with_spaces(run.settings, {})
    state, detail = (_with_spaces(each, run.result) for each in (run.state, run.detail))
    run = replace(run, settings=settings, state=state, detail=detail)
    return replace(run, state=state_of(run))


def _from_format_3(run: Run) -> Run:
    """Tournaments and targets lacked the keys of what had been added since they were made."""
    if run.kind == "target":
        return _with_in_result(run, "best_value", {"check": 0.0})
    if not run.kind.startswith("tournament"):
        return run
    added: Tree = {"rank": "value", "games": None, "skipped": [], "notes": [], "played_for": []}
    run = _with_in_result(run, "winner", added | {"reviews": []})
    return replace(run, settings=added | {"entries": []} | run.settings)


def _from_format_4(run: Run) -> Run:
    """Every climb was on cutoffs. A race with a penalty was solved by another method, so unfinished
    passes begin again."""
    if run.kind == "hillclimb":
        result = run.result and {"parameters": None} | run.result
        run = replace(run, settings={"entry": None} | run.settings, result=result)
    if not run.settings.get("game", {}).get("penalty"):
        return run
    return replace(run, state=_without_passes(run.state))


def _without_passes(tree: Any) -> Any:
    if isinstance(tree, list) and tree and isinstance(tree[0], dict):
        return [*map(_without_passes, tree)]
    if not isinstance(tree, dict):
        return tree
    if not {"progress", "solved", "tables"} <= tree.keys():
        return {key: _without_passes(branch) for key, branch in tree.items()}
    progress = {part: each for part, each in tree["progress"].items() if part != "main"}
    return tree | {"progress": progress, "guess": None}


def _from_format_5(run: Run) -> Run:
    """High offers shared a row even where a limit or an entry tells them apart. Values that were
    solved so are wrong, so an unfinished solve of that kind begins again."""
    rules, opponent = run.settings.get("game", {}), run.settings.get("opponent") or {}
    reads_offered_total = "over:" in rules.get("bust", "") or (
        isinstance(opponent, dict) and opponent.get("kind") in ("watcher", "pacer", "card")
    )
    if not (rules.get("take_over") and reads_offered_total):
        return run
    return replace(run, state=_restart_solve(run.state))


def _restart_solve(state: Tree) -> Tree:
    """Return the state without the progress of the `Solver` that is nested in it, if one is."""
    if not isinstance(solving := state.get("solving"), dict):
        return state
    if "tables" in solving:
        return {"iterations": state["iterations"], "solving": None}
    return state | {"solving": _restart_solve(solving)}


def _from_format_6(run: Run) -> Run:
    """One solver has replaced five, and stores mixtures by table. A linear programme keeps
    the upper bound on its guarantee, and not the strategy that gives it."""
    if "game" not in run.settings:
        return run
    from dicesearch.game import Game
    from dicesearch.runner.migrations.format_6 import convert_solves

    settings, state, detail = (
        _with_mixtures_by_table(tree, None) for tree in (run.settings, run.state, run.detail)
    )
    if run.kind == "equilibrium-lp" and "guarantee" in state:
        state["max_guarantee"] = state["guarantee"] + state["gain"]
    state = convert_solves(
        state, lambda: Game(**run.settings["game"]), is_equilibrium=run.kind != "target"
    )
    return replace(run, settings=settings, state=state, detail=detail)


def _with_mixtures_by_table(tree: Any, rules: Tree | None) -> Any:
    """A playbook within another strategy may have no game, and then has that one's `rules`."""
    if isinstance(tree, list) and tree and isinstance(tree[0], dict | list):
        return [_with_mixtures_by_table(branch, rules) for branch in tree]
    if not isinstance(tree, dict):
        return tree
    if "spaces" in tree and "mixed" in tree:
        from dicesearch.runner.migrations.format_6 import convert_playbook

        return convert_playbook(tree, tree["game"] or rules or {})
    if tree.get("kind") == "near-optimal":
        rules = tree["game"] | {"players": 2, "start": None, "seat_dice": None}
    return {key: _with_mixtures_by_table(branch, rules) for key, branch in tree.items()}


def _with_in_result(run: Run, sign: str, added: Tree) -> Run:
    """Add keys to the result, and to the state's copy of it, if it has the key `sign`."""
    if sign not in run.result:
        return run
    result = added | run.result
    return replace(run, result=result, state=run.state | {"result": result})
