"""Plain, slow readings of a written turn, which share nothing with the solvers."""

from itertools import pairwise

import numpy as np

from dicesearch.rules.written import BANK, BUST, WIPE


def as_dicts(turn):
    """{situation: {throw: {roll: (chance, [(gain, what follows, faces kept), ...])}}}"""
    names = dict(enumerate(turn.situations)) | {BANK: "bank", BUST: "bust", WIPE: "wipe"}
    moves = [
        (int(gain), names[after], turn.labels[kept] if kept >= 0 else None)
        for gain, after, kept in zip(turn.gain, turn.follows, turn.keep_label, strict=True)
    ]
    rolls = [
        (turn.labels[turn.roll_label[roll]], (turn.chance[roll], moves[low:high]))
        for roll, (low, high) in enumerate(pairwise(turn.first_move))
    ]
    throws = [
        (turn.labels[turn.throw_label[throw]], dict(rolls[low:high]))
        for throw, (low, high) in enumerate(pairwise(turn.first_roll))
    ]
    spans = zip(turn.situations, pairwise(turn.first_throw), strict=True)
    return {situation: dict(throws[low:high]) for situation, (low, high) in spans}


def highest_mean(turn, top):
    """By value iteration on each total, downwards. From `top` on, stopping is taken to be best."""
    steps, top = turn.gain // turn.unit, top // turn.unit
    totals = np.arange(top + steps.max() + 1) * float(turn.unit)
    if turn.over is not None:
        totals[totals > turn.over] = 0
    # The worth of arriving at [total, what follows]. The last columns are WIPE, BUST and BANK.
    worth = np.repeat(totals[:, None], len(turn.situations) + 3, axis=1)
    worth[:, [WIPE, BUST]] = 0
    has_moves = np.diff(turn.first_move) > 0
    for total in reversed(range(top)):
        while True:
            rolls = np.zeros(len(turn.chance))
            moves = worth[total + steps, turn.follows]
            rolls[has_moves] = np.maximum.reduceat(moves, turn.first_move[:-1][has_moves])
            throws = np.add.reduceat(rolls * turn.chance, turn.first_roll[:-1])
            rolling = np.maximum.reduceat(throws, turn.first_throw[:-1])
            better = np.maximum(rolling, totals[total] * turn.may_stop)
            change, worth[total, :-3] = np.abs(better - worth[total, :-3]).max(), better
            if change < 1e-12:
                break
    return rolling[turn.start]
