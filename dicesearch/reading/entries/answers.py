"""Gathers an entry's answers about positions into the `Rules` of a strategy."""

import json
from array import array
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.reading.entries.hosts import Host
from dicesearch.reading.entries.positions import wins_on_entering, withheld_facts
from dicesearch.reading.entry_host.scores import Setup
from dicesearch.reading.entry_host.session import Outline
from dicesearch.rules.labels import faces_in
from dicesearch.rules.written import ENDING_WORDS
from dicesearch.strategies.turn_rules import TurnRules

if TYPE_CHECKING:
    from dicesearch.turn.general_turn import GeneralTurn

_BATCH = 20_000


def outline_of(game: Game) -> Outline:
    """Return what the host needs to load an entry."""
    written, turn, lasting = game.written, game.turn, game.between.lasting
    labels = [int(s) if s.isascii() and s.isdigit() else s for s in written.situations]
    stored = game.compiled and game.compiled.values
    try:
        listed = json.loads(stored) if stored else labels
        values = dict(zip(written.situations, listed, strict=True))
    except ValueError, TypeError, RecursionError:
        raise InputError("This game's stored situations are damaged. Name its file.") from None
    throws, moves = (
        bool(np.diff(first).max() > 1) for first in (written.first_throw, written.first_move)
    )
    return Outline(
        *(withheld_facts(game), not game.one_turn, can_choose_to_stop(game), throws, moves),
        situations=[list(each) for each in zip(labels, listed, strict=True)],
        labels=[[label, values.get(str(label), label)] for label in turn.situations],
        memories=[list(each) for each in zip(lasting.memories, lasting.values, strict=True)]
        if lasting
        else [],
        offers=game.take_over,
    )


def can_choose_to_stop(game: Game) -> bool:
    """Whether a player is ever free to stop or to roll on."""
    turn = game.turn
    if not (game.goal and game.finish == "at-once") or game.between.can_undo_goal:
        return turn.may_stop(0, limits.CUTOFF)
    least = game.first_least if wins_on_entering(game) else turn.steps(game.least)
    return bool(turn.reachable(game.goal_steps - game.between.floor)[least:].any())


def setup_for(game: Game, top: int, chooses: bool, takes: bool) -> Setup:
    """Return what the host needs to ask about totals below `top`."""
    turn = game.turn
    columns = [np.flatnonzero(row).tolist() for row in turn.reachable(top)]
    carried = game.general_turn.max_forced_gain if not game.classic else 0
    menu = _menu(game) if chooses else None
    longest = max(game.turn_of(seat).longest for seat in range(game.players))
    if game.take_over or game.seat_dice:  # Then a turn can stand on other totals.
        columns = [list(range(len(turn.situations)))] * top
    stride = top if game.take_over else longest + carried
    return Setup(turn.unit, game.goal, columns, stride, menu, top * game.take_over, takes)


def _menu(game: Game) -> list[Any]:
    """Return every situation's throws, rolls and moves, as `choices.Chooser` takes them."""
    written, numbering = game.written, game.general_turn.numbering
    shown = cache(lambda label: faces_in(written.labels[label]) or written.labels[label])

    def grouped(items: list[Any], first: Ints) -> list[list[Any]]:
        return [items[start:stop] for start, stop in pairwise(first.tolist())]

    def move(number: int) -> list[Any]:
        follows, keep = int(written.follows[number]), written.keep_label[number]
        kept = shown(keep) if keep >= 0 else None
        return [int(written.gain[number]), ENDING_WORDS.get(follows, follows), kept]

    def offers(first: int, stop: int) -> list[Any]:
        """A throw's rolls, unless none of them leaves anything to choose."""
        bounds = written.first_move[first : stop + 1]
        listed = zip(written.roll_label[first:stop], pairwise(bounds.tolist()), strict=True)
        has_choice = np.diff(bounds).max() > 1
        return (
            [[shown(label), [*map(move, range(*own))]] for label, own in listed]
            if has_choice
            else []
        )

    rolls = [offers(*each) for each in pairwise(written.first_roll.tolist())]
    throws = [[written.labels[a], b] for a, b in zip(written.throw_label, rolls, strict=True)]
    openings = {*written.openings}
    columns = [
        column if column < numbering.stoppable_count and number not in openings else None
        for number, column in enumerate(numbering.column[: len(written.situations)].tolist())
    ]
    return list(zip(columns, grouped(throws, written.first_throw), strict=True))


class Answers:
    """All that a host has said. The `rules` are its changes, picks and fingerprint, by number."""

    def __init__(self, host: Host, setup: Setup) -> None:
        self.host, self.setup = host, setup
        self.forget()

    def forget(self) -> None:
        """Begin again, on both sides."""
        self.rules: list[Any] = []
        self.rows = array("i")
        self.questions, self.seconds, self.size = 0, 0.0, 0
        self.host.call("prepare", self.setup)
        self._knows_turn = False

    def play_turns(self, turn: GeneralTurn, turns: Ints, seed: int) -> Ints:
        """Have the entry really play some turns; see `entry_host.playing`."""
        if not self._knows_turn:
            rules, self._knows_turn = turn.rules, True
            upto = turn.sampler_model.cumulative_probability
            first = rules.may_stop, rules.first_throw, rules.first_roll, upto, rules.first_move
            self.host.call(
                "learn_turn", [each.tolist() for each in (*first, rules.gain, rules.follows)]
            )
        batches = np.array_split(turns, -(-len(turns) // _BATCH))
        played = (self.host.call("play_turns", b.tolist(), seed + n) for n, b in enumerate(batches))
        return np.vstack([*played])

    def ask(self, positions: Ints) -> Ints:
        """Return the number of the rule at each of these positions."""
        which: list[int] = []
        for start in range(0, len(positions), _BATCH):
            said = self.host.call("ask", positions[start : start + _BATCH].tolist())
            which += said["which"]
            self.rules += said["rules"]
            self.rows.extend(said["rows"])
            self.questions += said["questions"]
            self.seconds += said["seconds"]
            self.size += len(said["rows"]) + sum(
                3 * len(changes) + sum(map(len, picks)) for changes, picks, _ in said["rules"]
            )
        return np.array(which, np.int32)

    def turn_rules(self, numbers: range) -> TurnRules:
        """Return some of the rules as arrays."""
        rules = [self.rules[number] for number in numbers]
        changes = [change for rule in rules for change in rule[0]]
        picks = [starts for rule in rules for starts in rule[1]]
        return TurnRules(
            np.array([0, *accumulate(len(rule[0]) for rule in rules)]),
            np.array(changes, float).reshape(-1, 3),
            np.array([0, *accumulate(len(rule[1]) for rule in rules)]),
            np.array(picks, np.int32).reshape(len(picks), len(self.setup.menu or ())),
            np.array(self.rows, np.int32),
        )
