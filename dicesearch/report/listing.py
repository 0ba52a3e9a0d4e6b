"""The runs in a folder."""

import os
from pathlib import Path

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.phrases import counted
from dicesearch.report.blocks import Block, Detail, Lead, Next, Table
from dicesearch.report.runs import UNFINISHED, reporting
from dicesearch.report.suggestions import flags_of, suggest
from dicesearch.runner import runfile
from dicesearch.runner.locks import in_use
from dicesearch.runner.run import Tree


def list_runs(folder: str | os.PathLike[str] = "runs") -> list[Tree]:
    """Each run's file, kind, status and progress, oldest first."""
    if not Path(folder).is_dir() and Path(folder) != Path("runs"):
        raise InputError(f"There is no folder {folder}.")
    paths = [path for path in Path(folder).glob("*.h5") if path.is_file()]
    return [_entry(path) for path in sorted(paths, key=lambda path: path.stat().st_mtime)]


def _entry(path: Path) -> Tree:
    try:
        meta = runfile.glance(path)
    except InputError as error:
        return {"run": str(path), "status": "unreadable", "error": str(error)}
    entry = {key: meta.get(key) for key in ("kind", "status", "iterations", "seconds")}
    if in_use(path):
        entry["status"] = "running"
    elif entry["status"] == "running":
        entry["status"] = "interrupted"
    rules = meta["settings"].get("game")
    entry["game"] = rules and {rule: value for rule, value in rules.items() if rule != "compiled"}
    return {"run": str(path), **entry, "exploitability": meta["result"].get("exploitability")}


def describe(runs: list[Tree]) -> list[Block]:
    """Return how many runs a folder holds, a table of them, and what to do with the newest."""
    if not runs:
        return [Lead("No runs yet."), suggest("To start one", "hillclimb", "--from", "EXP")]
    readable = [run for run in runs if "error" not in run]
    rows = [
        [
            run["run"],
            run["kind"],
            run["status"],
            f"{run['iterations']:,}",
            limits.time_text(round(run["seconds"], 2)),
            "" if run["exploitability"] is None else f"{run['exploitability']:.3g}",
            flags_of(Game(**run["game"])) if run["game"] else "",
        ]
        for run in readable
    ]
    header = ["run", "kind", "status", "iterations", "time", "exploitability", "game"]
    unfinished = [run for run in readable if run["status"] in UNFINISHED]
    return [
        Lead(f"{counted(len(runs), 'run')}, with {len(unfinished) or 'none'} unfinished."),
        Table(["run", "status", "game"], [[row[0], row[2], row[6]] for row in rows], "lll"),
        *(run["error"] for run in runs if "error" in run),
        Detail([Table(header, rows, "lllrrrl")]),
        *_next(readable),
    ]


def _next(runs: list[Tree]) -> list[Next]:
    """Suggest going on with the newest run that was stopped, or else a page of the newest."""
    for run in reversed(runs):
        if run["status"] in ("budget", "interrupted"):
            more = ["--iterations", str(max(1000, 2 * run["iterations"]))]
            words = ["resume", run["run"], *more * (run["status"] == "budget")]
            return [suggest("To go on with the newest that was stopped", *words)]
    return [reporting(Path(run["run"])) for run in runs[-1:]]
