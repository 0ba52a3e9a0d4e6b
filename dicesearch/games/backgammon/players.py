"""Finds the weights of a computer player from its name, or from a run of `tune`."""

import os
from pathlib import Path
from typing import TypedDict

import numpy as np

from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.games.backgammon.styles import FEATURES, STYLES
from dicesearch.kernels.arrays import Floats
from dicesearch.runner import runfile
from dicesearch.runner.run import Run

Named = str | os.PathLike[str] | Run
"""A style, `random`, or a run of `tune`."""
NAMES = (*STYLES, "random")
TUNED = "backgammon-tune"
_LARGEST_WEIGHT = 1e6


class Player(TypedDict):
    """A computer player. One row of `weights` is drawn for each game; a style has only one."""

    name: str
    weights: Floats


def find_player(named: Named) -> Player:
    """Return the player that a style's name, `random` or a run of `tune` stands for."""
    if isinstance(named, str) and (name := named.strip().lower()) in NAMES:
        rows = list(STYLES.values()) if name == "random" else [STYLES[name]]
        return Player(name=name, weights=np.array(rows))
    if not isinstance(named, Run):
        if Path(named).suffix != ".h5" and not os.path.isfile(named):
            raise InputError(
                f"There is no player {quoted(named)}. Name one of {', '.join(NAMES)}, or a run "
                f"of `backgammon tune`.{suggestion(str(named), NAMES)}"
            )
        named = runfile.load_run(Path(named))
    if named.kind != TUNED:
        raise InputError(f"{named.path} is a {named.kind} run. Name a run of `backgammon tune`.")
    return Player(name=str(named.path), weights=require_weights([named.state["weights"]]))


def require_weights(rows: object) -> Floats:
    """Return rows of weights from a file as an array, checked because kernels check no bounds."""
    try:
        weights = np.array(rows, np.float64)
        if weights.shape[1:] == (len(FEATURES),) and abs(weights).max() <= _LARGEST_WEIGHT:
            return weights
    except ValueError, TypeError, OverflowError:
        pass
    raise InputError(f"A player's weights must be {len(FEATURES)} numbers of at most a million.")
