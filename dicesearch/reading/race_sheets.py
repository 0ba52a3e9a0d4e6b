"""Reads the policy of a race of two, from a table with a row for each pair of scores and situation.

The thresholds say when to stop. Chances of winning, where the table has them, say more: they are a
value function, from which the choices among throws and moves follow. So a table whose thresholds
follow from its chances is a playbook again, and any other is a rule for when to stop.
"""

import logging
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.reading.headings import CUTOFF, Headings, unguarded
from dicesearch.rules.between_turns import Position, from_seat
from dicesearch.rules.written import BANK
from dicesearch.solvers.default_last_turns import add_optimal_last_turns
from dicesearch.strategies import race_policy
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.playbook import Playbook
from dicesearch.strategies.turn_rules import TurnRules
from dicesearch.strategies.watcher import tabled
from dicesearch.textfiles import Row, Sheet, only_column

# Regular expressions for the `label` of a column.
_NEEDED = {
    "my_score": "my_score",
    "their_score": "(their|opponent)_score",
    "stop_from": CUTOFF,
}
_OPTIONAL = ("win_chance", "roll_again", "seat", "first_throw", "end_chance")
_UNREAD = r"notes?|comments?|remarks?|index|no|unnamed_\d+|"
_SPAN = r"(\d{1,15})(?:\s*(?:\.\.|\N{HORIZONTAL ELLIPSIS})\s*(\d{1,15}))?"
_ROUNDED = 1e-8
"""A spreadsheet may save only nine digits, which can tip a decision that is this close."""
log = logging.getLogger(__name__)


def race_header(sheet: Sheet) -> Row | None:
    """Return the header of a table of thresholds by score, or None if the sheet is not one."""
    scores = f"{_NEEDED['my_score']}|{_NEEDED['their_score']}"
    return next((row for row in sheet.head if row.columns(scores) and row.columns(CUTOFF)), None)


def read_race(sheet: Sheet, header: Row, game: Game) -> Strategy:
    """Return the strategy that plays as the table says."""
    if not race_policy.is_race_of_two(game):
        raise InputError(
            f"{sheet.path} is a table for a race of two players, and {game} is not one. A table "
            "does not hold its game, so name that too, as in --game pig."
        )
    table = _Table.read(sheet, header, game)
    roll, playbook = table.roll(), table.playbook()
    if playbook and table.follows_from(playbook, roll):
        return playbook
    if "first_throw" in table.columns:
        raise InputError(
            f"{sheet.path}: first_throw cannot be played without the column end_chance, from which "
            "the throws follow. Keep both, or delete both for the throws with the highest mean."
        )
    if playbook:
        log.info(f"{sheet.path} plays by its thresholds, which do not follow from its chances.")
    elif game.turn.has_choices:
        log.info(f"{sheet.path} has no end_chance, so it takes the moves with the highest mean.")
    return _stop_rule(str(sheet.path), game, roll)


def _stop_rule(name: str, game: Game, roll: NDArray[np.bool_]) -> Strategy:
    """Return the strategy that rolls where `roll[seat, own, other, total, situation]` says."""
    turn, rules = game.turn, roll.reshape(-1, *roll.shape[3:])
    bits = np.packbits(rules.reshape(len(rules), -1), axis=1)
    _, firsts, which = np.unique(
        bits.view(f"V{bits.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    # The fast path tells Pig's opening rolls apart, though they play alike.
    places = {label: j for j, label in enumerate(game.general_turn.situations)}
    columns = [places[label] if len(places) > 1 else 0 for label in turn.situations]
    distinct = TurnRules.of([rules[first][:, columns].astype(float) for first in firsts])
    return tabled(name, game, which.reshape(1, *roll.shape[:3]), distinct)


@dataclass
class _Table:
    """What the rows say, in steps. The arrays begin with the axes [seat, own, other]."""

    sheet: Sheet
    game: Game
    columns: dict[str, int]
    lines: Ints  # [..., situation] the row that says it, or 0
    stop_from: Ints  # [..., situation]
    chances: Floats  # [...] from the column `valued`; NaN where it is blank
    throws: Ints  # [...] or -1
    spans: list[tuple[tuple[int, ...], int, int]]  # a place, and totals from and up to

    @classmethod
    def read(cls, sheet: Sheet, header: Row, game: Game) -> _Table:
        """Read every row, and refuse a table that lacks one."""
        heads, goal = Headings(game.general_turn), game.goal_steps
        columns = _columns(header, heads, game)
        shape = (1 + ("seat" in columns), goal, goal, len(heads.labels))
        race_policy.require_room(game, 32)
        lines, stop_from = np.zeros((2, *shape), np.int32)
        chances, throws = np.full(shape[:3], np.nan), np.full(shape[:3], -1)
        table = cls(sheet, game, columns, lines, stop_from, chances, throws, [])
        for row in sheet.under(header, [columns[name] for name in _NEEDED]):
            table._add(row, heads)
        if not lines.all():
            seat, own, other, j = np.unravel_index(lines.argmin(), shape)
            where = f", {heads.name(int(j))}" * (shape[3] > 1)
            where += f", seat {seat + 1}" * (shape[0] > 1)
            raise InputError(
                f"{sheet.path} has no row for my_score {own * game.unit}, their_score "
                f"{other * game.unit}{where}. It needs all the scores below the goal of "
                f"{game.goal:,}; is it for another game or --goal?"
            )
        if (blank := np.isnan(chances)).any() and not blank.all():
            raise InputError(
                f"{sheet.path}, line {lines[blank].min()}: {table.valued} is blank. Fill it in, or "
                "delete the column."
            )
        sheet.announce(f"the columns {header.listing(sorted(columns.values()))}", header.line)
        return table

    @cached_property
    def unit(self) -> int:
        """The game's scoring step, which every row needs."""
        return self.game.unit

    @cached_property
    def valued(self) -> str | None:
        """The column that gives the value function. Moves are chosen only by end_chance."""
        names = ["end_chance"] + ["win_chance"] * (not self.game.general_turn.has_choices)
        return next(filter(self.columns.__contains__, names), None)

    def _add(self, row: Row, heads: Headings) -> None:
        columns, turn = self.columns, heads.turn
        seat = row.whole(columns["seat"]) if "seat" in columns else 1
        if seat not in (1, 2):
            raise row.error(f"a seat is 1 or 2, not {seat}.")
        at = seat - 1, self._score(row, "my_score"), self._score(row, "their_score")
        named = "situation" in columns and (len(heads.labels) > 1 or row.text(columns["situation"]))
        place = *at, heads.place(row, columns["situation"]) if named else 0
        if earlier := self.lines[place]:
            raise row.error(f"line {earlier} is for the same scores and situation. Keep one.")
        stop_from = self._total(row, row.whole(columns["stop_from"]))
        self.lines[place], self.stop_from[place] = row.line, turn.steps(stop_from)
        if "roll_again" in columns and (text := row.text(columns["roll_again"])):
            self._add_spans(row, place, text)
        if (valued := self.valued) and row.text(columns[valued]):
            if not -_ROUNDED <= (chance := row.number(columns[valued])) <= 1 + _ROUNDED:
                raise row.error(f"{valued} is from 0 to 1, not {chance:g}.")
            if abs(self.chances[at] - chance) > 0:
                raise row.error(f"another row gives these scores a different {valued}.")
            self.chances[at] = chance
        if "first_throw" in columns:
            throws = [throw.lower() for throw in turn.throws(turn.opening)]
            if (throw := unguarded(row.text(columns["first_throw"])).lower()) not in throws:
                raise row.error(f"a turn cannot begin with the throw {quoted(throw)}.")
            if self.throws[at] not in (-1, throws.index(throw)):
                raise row.error("another row gives these scores a different first_throw.")
            self.throws[at] = throws.index(throw)

    def _score(self, row: Row, name: str) -> int:
        points, unit, goal = row.whole(self.columns[name]), self.unit, self.game.goal or 0
        if points % unit or not 0 <= points < goal:
            steps = f" in steps of {unit:,}" * (unit > 1)
            raise row.error(
                f"{name} is {points}, but here scores go from 0 to below {goal:,}{steps}. Is the "
                "table for another game or --goal?"
            )
        return points // unit

    def _total(self, row: Row, points: int) -> int:
        highest = limits.CUTOFF * self.unit
        if not 0 <= points <= highest:
            raise row.error(f"a total must be from 0 to {highest:,}, not {points}.")
        return points

    def _add_spans(self, row: Row, place: tuple[int, ...], text: str) -> None:
        spans = [(int(a), int(b or a)) for a, b in re.findall(_SPAN, text, re.ASCII)]
        if re.sub(_SPAN, "", text, flags=re.ASCII).strip() or any(a > b for a, b in spans):
            raise row.error(f"roll_again lists totals as in 34..41 60..99, not {quoted(text)}.")
        unit = self.unit
        for low, high in spans:
            first, beyond = -(-low // unit), self._total(row, high) // unit + 1
            if first <= self.stop_from[place] < beyond:
                raise row.error(
                    f"stop_from says to stop on {self.stop_from[place] * unit}, and roll_again to "
                    f"roll on {low}..{high}. Change one, or clear roll_again."
                )
            self.spans.append((place, first, beyond))

    def roll(self) -> NDArray[np.bool_]:
        """Return whether it rolls at each [seat, own, other, total, situation]."""
        game, turn, goal = self.game, self.game.general_turn, self.game.goal_steps
        entry = game.between.entry
        top = max(int(self.stop_from.max()), turn.least, entry, *(span[2] for span in self.spans))
        at_once = game.finish == "at-once"
        totals = np.arange((min(top, max(goal, turn.least, entry)) if at_once else top) + 1)
        race_policy.require_room(game, len(totals) * len(self.lines))
        roll = totals[:, None] < self.stop_from[:, :, :, None]
        for (seat, own, other, situation), first, beyond in self.spans:
            roll[seat, own, other, first:beyond, situation] = True
        if at_once:
            roll &= (np.arange(goal)[:, None] + totals < goal)[:, None, :, None]
        if turn.model.stoppable_count:
            roll[:, :, :, 0] |= ~turn.reachable(1)[0]
        else:
            roll[:] = False
        roll[:, :, :, : turn.least] = roll[:, 0, :, :entry] = True
        return roll

    def playbook(self) -> Playbook | None:
        """Return the strategy that plays for the table's chances of winning, if it has them."""
        game = self.game
        if np.isnan(self.chances).any():
            return None
        # A turn's end is worth what the other seat's next turn is not.
        below = self.chances.mT if self.valued == "end_chance" else 1 - self.chances[::-1]
        # Anybody may have written these chances, so they are not taken for an equilibrium's.
        return Playbook(
            str(self.sheet.path), add_optimal_last_turns(game, list(below)), "its own table"
        )

    def follows_from(self, playbook: Playbook, roll: NDArray[np.bool_]) -> bool:
        """Say whether the playbook decides as the table does.

        In a game with choices the two cannot both be obeyed if it does not, so that is refused.
        """
        close = 0
        for seat, stated in enumerate(roll):
            found = race_policy.decisions_for(self.game, playbook.values, seat)
            totals = max(stated.shape[2], found.roll.shape[2])
            differs = padded(stated, totals, axis=2) != padded(found.roll, totals, axis=2)
            thrown = (self.throws[seat] >= 0) & (self.throws[seat] != found.throw)
            for own, other in np.argwhere(differs.any(axis=(2, 3)) | thrown).tolist():
                if not self.game.general_turn.has_choices:
                    return False
                self._require_close(playbook, (seat, own, other), differs[own, other])
                close += 1
        if close:
            log.info(
                f"{self.sheet.path}: at {close:,} positions it goes by end_chance, where that and "
                f"the other columns differ by less than {_ROUNDED:g} in the chance of winning."
            )
        return True

    def _require_close(
        self, playbook: Playbook, at: tuple[int, int, int], differs: NDArray[np.bool_]
    ) -> None:
        """Refuse a position's differences, by [total, situation], unless rounding explains them."""
        turn, (seat, own, other) = self.game.general_turn, at
        play = turn.best_play(
            playbook.values.stakes(
                Position(self.game.between.phase(seat), from_seat([own, other], seat))
            )
        )

        def refusal(situation: int, what: str, cure: str) -> InputError:
            return InputError(
                f"{self.sheet.path}, line {self.lines[(*at, situation)]}: {what} does not follow "
                f"from end_chance, by which throws and moves are chosen. If you changed it, {cure} "
                "If not, the chances were rounded, or the table is for other rules."
            )

        values = play.throw_values(turn.opening, 0)
        if self.throws[at] >= 0 and max(values) - values[self.throws[at]] > _ROUNDED:
            raise refusal(0, "first_throw", "change it back: a table cannot choose throws.")
        for total, situation in np.argwhere(differs).tolist() if turn.model.stoppable_count else ():
            if (
                abs(
                    max(play.throw_values(situation, total))
                    - play.ending_value(BANK, total, situation)
                )
                > _ROUNDED
            ):
                raise refusal(
                    situation,
                    f"the choice on a total of {total * turn.unit}",
                    "delete the column end_chance: the table then stops as you say, and takes the "
                    "moves with the highest mean.",
                )


def _columns(header: Row, heads: Headings, game: Game) -> dict[str, int]:
    """Return the column of each name. One that we do not know might have changed the play."""
    patterns = {**_NEEDED, "situation": heads.pattern, **{name: name for name in _OPTIONAL}}
    found = {name: header.columns(pattern) for name, pattern in patterns.items()}
    columns = {name: only_column(header, name, each) for name, each in found.items() if each}
    for name in [*_NEEDED] + ["situation"] * (len(heads.labels) > 1):
        if name not in columns:
            raise header.error(f"a table for a race needs a column {name}.")
    if "seat" in columns and not race_policy.seats_apart(game):
        raise header.error("a column of seats is only for a race with --finish even-turns.")
    if strays := {*range(len(header.cells))} - {*columns.values(), *header.columns(_UNREAD)}:
        raise header.error(
            f"{header.listing([min(strays)])} is none of the columns {', '.join(patterns)}. "
            "Delete it, or head it `notes`."
        )
    return columns
