"""The policy of an entry that plays every turn alike."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.reading.entries.hosts import Host
from dicesearch.reading.entry_host.one_turn import Map
from dicesearch.reading.policy_tables import policy_from
from dicesearch.strategies.blind import Policy
from dicesearch.strategies.reach import links_of
from dicesearch.turn.interface import Turn

_NEGLIGIBLE = 1e-18


def policy_of(host: Host, game: Game, known: dict[str, Any]) -> tuple[Policy, list[Any]]:
    """Return an entry's policy, and its answers, which cover all but a negligible share of turns.

    The questions go by the chances of random moves. The entry's own moves may carry it further,
    and then it is asked again, down to a smaller chance.
    """
    turn, least = game.turn, game.first_least
    turn_map = _map_of(turn, least)
    for power in (1, 4, 16):
        tables = host.call("tabulate", known, turn_map._replace(negligible=_NEGLIGIBLE**power))
        answers = {
            (total, j): roll
            for j, totals, rolls in tables
            for total, roll in zip(totals, rolls, strict=True)
        }
        policy = policy_from(host.name, answers, turn)
        if not turn.has_choices:
            return policy, tables
        stopped = policy.play(turn, least).flows.stopped
        unasked = (at for at in map(tuple, np.argwhere(stopped).tolist()) if at not in answers)
        if sum(stopped[at] for at in unasked) < _NEGLIGIBLE:
            return policy, tables
    raise host.error("never stops rolling. Return False from some total on")


def _map_of(turn: Turn, least: int) -> Map:
    links = links_of(turn)
    every: list[Any] = list(
        zip(links.gain.tolist(), links.target.tolist(), links.chance.tolist(), strict=True)
    )
    bounds = np.searchsorted(links.source, np.arange(len(links.banks) + 1)).tolist()
    steps = [every[start:stop] for start, stop in pairwise(bounds)]
    # Where no move changes the situation, the entry must come to a stop in each by itself.
    apart = ((links.source == links.target) | (links.source == turn.opening)).all()
    parts = defaultdict(list)
    for step in steps[turn.opening]:
        parts[step[1] if apart else 0].append(step)
    banks, ranks = links.banks.tolist(), np.argsort(links.order).tolist()
    totals = least, links.over, limits.CUTOFF
    return Map([*parts.values()], steps, banks, ranks, links.stoppable, *totals, _NEGLIGIBLE)
