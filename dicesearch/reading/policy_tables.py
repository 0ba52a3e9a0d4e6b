"""Reads a policy from a table with a row for each situation and total."""

import logging
from collections.abc import Iterable

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.reading.headings import TOTAL, Headings
from dicesearch.strategies.blind import Policy
from dicesearch.strategies.reach import reached
from dicesearch.textfiles import Row, Sheet, read_table
from dicesearch.turn.interface import Turn

# Regular expressions for the `label` of a column.
_ROLL = r"roll(_probability)?|probability"
_POSITION = r"round|seat|banked|(my|their|opponent)_score"
_ANSWERS = {"true": 1.0, "yes": 1.0, "roll": 1.0, "false": 0.0, "no": 0.0, "stop": 0.0}

Answers = dict[tuple[int, int], float]
"""The chance of rolling again, by total in steps and by situation."""


def read_policy(sheet: Sheet, heads: Headings, least: int) -> Policy | None:
    """Return the policy in a sheet, or None if the sheet has no policy's header.

    The rules may make it roll on below `least` steps, so it needs rows for where that leads.
    """
    table = read_table(sheet, {heads.noun: [heads.pattern], "total": [TOTAL], "roll": [_ROLL]})
    if not table:
        return None
    header = next(row for row in sheet.head if row.columns(_ROLL) and row.columns(TOTAL))
    if extra := header.columns(_POSITION):
        raise InputError(
            f"{sheet.path} is a table for several rounds or scores "
            f"(it has {header.listing(extra)}); use its .json or .h5 instead."
        )
    answers = _answers(header, *table, heads)
    policy = policy_from(str(sheet.path), answers, heads.turn)
    _require_complete(policy, answers, heads, least)
    return policy


def policy_from(name: str, answers: Answers, turn: Turn) -> Policy:
    """Return the policy that gives these answers, and stops everywhere else."""
    rolling = {place: roll for place, roll in answers.items() if roll}
    shape = max((total + 1 for total, _ in rolling), default=0), len(turn.situations)
    limits.require_memory(name, 32.0 * shape[0] * shape[1], "Make it stop on lower totals.")
    table = np.zeros(shape)
    for place, roll in rolling.items():
        table[place] = roll
    return Policy(name, turn.situations, table)


def _answers(header: Row, columns: dict[str, int], rows: Iterable[Row], heads: Headings) -> Answers:
    turn, answers = heads.turn, Answers()
    in_percent, highest = "%" in header.text(columns["roll"]), limits.CUTOFF * turn.unit
    for row in rows:
        j, total = heads.place(row, columns[heads.noun]), row.whole(columns["total"])
        cell = row.text(columns["roll"]).lower()
        if (roll := _ANSWERS.get(cell)) is None:
            roll = row.number(columns["roll"]) / (100 if in_percent and "%" not in cell else 1)
        if not 0 <= roll <= 1:
            raise row.error(
                f"a probability is from 0 to 1, not {roll:g}. Write percentages with %."
            )
        if not 0 <= total < highest + turn.longest * turn.unit * (roll == 0):
            raise row.error(f"a total must be from 0 to {highest:,}, not {total}.")
        if total % turn.unit:
            raise row.error(
                f"totals are in points, and in this game each is a multiple of {turn.unit:,}; "
                f"{total} is not."
            )
        if answers.setdefault((total // turn.unit, j), roll) != roll:
            raise row.error(f"{heads.name(j)}, total {total} has another probability above.")
    return answers


def _require_complete(policy: Policy, answers: Answers, heads: Headings, least: int) -> None:
    """Refuse a table with a gap before a situation's last row, or with no row for a situation."""
    turn = heads.turn
    unlisted, last = reached(turn, policy.roll, least), np.full(len(heads.labels), -1)
    for total, j in answers:
        last[j] = max(last[j], total)
        if total < len(unlisted):
            unlisted[total, j] = False
    for total, j in np.argwhere(unlisted[:least]).tolist():
        unlisted[total, j] = turn.may_stop(j, total)  # A player with no choice needs no row.
    first = unlisted.argmax(axis=0)
    for j in np.flatnonzero(unlisted.any(axis=0) & ((first < last) | (last < 0))).tolist():
        total = first[j] * turn.unit
        raise InputError(f"{policy.name} has no row for {heads.name(j)}, total {total}.")
    if unlisted.any():
        notice = f"{policy.name}: it stops on totals past a {heads.noun}'s last row."
        logging.getLogger(__name__).info(notice)
