"""Asks an entry that watches the scores, or chooses its moves, how it plays a whole turn.

There can be millions of questions, so they go in batches. A batch covers the totals that the
entry's earlier answers can lead to. Most positions get answers that another has had, and then the
next batch, or the finished rule, is known already.
"""

from collections.abc import Callable
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

from dicesearch.reading.entry_host.choices import Chooser, Picks
from dicesearch.reading.entry_host.faults import REMEMBERS, Fault, as_chance, chance_of
from dicesearch.reading.entry_host.parameters import Bound

Changes = tuple[tuple[int, int, float], ...]
"""A stopping rule, as (column, total, chance): from that total on, it rolls with that chance."""
EVERY_COLUMN, TAKING = -1, -2
_NO_PICKS: Picks = ()


class Setup(NamedTuple):
    """What the questions need to know of a game. Totals are in steps of `unit` points."""

    unit: int
    goal: int | None
    columns: list[list[int]]
    """For each total, these are the columns in which a turn can stand on it."""
    stride: int
    """A throw leads at most this much higher before the player is asked again."""
    menu: list[Any] | None
    """This is `choices.Chooser`'s list of what is on offer, if the entry chooses."""
    offers: int
    """So many totals can be on offer to take over, however few the player needs."""
    takes: bool
    """Whether the entry says when to take over."""


class _Batch:
    """The questions about the totals from `start` up to `stop`, after some `earlier` answers."""

    def __init__(self, asker: Asker, start: int, stop: int, earlier: Changes) -> None:
        self.stop, self.earlier = stop, earlier
        self.cells, self.values = asker.questions_about(start, stop)
        self.after: dict[tuple[Any, ...], _Batch | Changes] = {}


class Asker:
    """Collects the different `rules` by which an entry plays the positions that it is asked about.

    `labels` are the situations in which a player may stop: the columns of a stopping rule. `note`
    is told the arguments of a question that is about to be put by itself.
    """

    def __init__(
        self,
        play: Bound,
        chooser: Chooser | None,
        taker: Bound | None,
        labels: list[Any],
        memories: list[Any],
        setup: Setup,
        file: str,
        note: Callable[[Bound, list[Any]], None],
        backwards: bool = False,
    ) -> None:
        self.play, self.setup, self.file, self.note = play, setup, file, note
        self.order = -1 if backwards else 1
        self.chooser, self.taker, self.labels = chooser, taker, labels
        self.memories, self._taking = memories or [None], dict[tuple[Any, ...], Changes]()
        self.rules: dict[tuple[Changes, Picks], int] = {}
        self.questions = 0
        self._first: dict[tuple[int, int], _Batch] = {}
        self._whole: dict[tuple[int, int, int], _Batch] = {}
        self._reached, self.questions_about = 0, cache(self._questions_about)

    def _questions_about(self, start: int, stop: int) -> tuple[list[Any], dict[str, list[Any]]]:
        """Return each (total, column) in a range of totals, and what the entry is told of them."""
        by_total = list(enumerate(self.setup.columns[start:stop], start))
        if "situation" in self.play.facts:
            cells = [(total, column) for total, columns in by_total for column in columns]
        else:
            cells = [(total, EVERY_COLUMN) for total, columns in by_total if columns]
        totals = [total * self.setup.unit for total, _ in cells]
        return cells, {"total": totals, "situation": [self.labels[column] for _, column in cells]}

    def rule_at(self, position: list[int]) -> int:
        """Return the number of the rule at [least, need, stage, seat, *scores in seat order].

        The entry must roll on below the total `least`, and is not asked from `need` on.
        """
        (least, need, *_), known = position, self.known_at(position)
        changes, picks = self._stopping_rule(known, least, need), _NO_PICKS
        taking = self._taking_rule(self.taker, known, self.setup.offers) if self.taker else ()
        if self.chooser:
            top = max([least, *(total for _, total, _ in changes)]) + self.setup.stride
            totals = range(0, top * self.setup.unit, self.setup.unit)
            throws = _Throwing(changes + taking, least, self.setup.offers)
            picks, asked = self.chooser.picks(known, totals, throws)
            self.questions += asked
        return self.rules.setdefault((changes + taking, picks), len(self.rules))

    def known_at(self, position: list[int]) -> dict[str, Any]:
        """Return all that the entry may be told of a position, as `rule_at` takes them."""
        _, _, number, seat, *steps = position
        scores = tuple([score * self.setup.unit for score in steps])
        return {
            "my_score": scores[seat],
            "their_score": max(scores[:seat] + scores[seat + 1 :], default=0),
            "scores": scores,
            "seat": seat + 1,
            "round": number + 1,
            "goal": self.setup.goal,
            "busts": number // len(self.memories),
            "memory": self.memories[number % len(self.memories)],
        }

    def fingerprint(self, rule: tuple[Changes, Picks]) -> int:
        """Return a number for a rule that is the same in any process."""
        return hash((rule[0], self.chooser.fingerprint(rule[1]) if self.chooser else 0))

    def _stopping_rule(self, known: dict[str, Any], least: int, need: int) -> Changes:
        """Neighbours play alike, so all that the last position needed is first asked at once."""
        if (
            key := (least, min(need, self._reached + 1), min(need, self._reached))
        ) not in self._whole:
            self._whole[key] = _Batch(self, 0, key[2], ())
        answers, found = self._ask(whole := self._whole[key], known)
        if isinstance(found, tuple):
            self.questions += len(answers)
            return found
        changes = self._batch_by_batch(known, least, need)
        if answers and self._reached <= whole.stop:
            whole.after[answers] = changes
        return changes

    def _ask(self, batch: _Batch, known: dict[str, Any]) -> tuple[Any, _Batch | Changes | None]:
        """Return its answers, or none if it failed; and what follows, if they are no news."""
        count, values = len(batch.cells), batch.values
        columns = [
            values[fact][:: self.order] if fact in values else repeat(known[fact], count)
            for fact in self.play.facts
        ]
        try:
            answers = tuple(map(self.play.call, *columns, strict=False))[:: self.order]
            return (answers, batch.after.get(answers)) if len(answers) == count else ((), None)
        except Exception, SystemExit:
            return (), None

    def _batch_by_batch(self, known: dict[str, Any], least: int, need: int) -> Changes:
        if (least, need) not in self._first:
            stop = min(need, max(0, least - 1) + self.setup.stride + 1)
            self._first[least, need] = _Batch(self, 0, stop, ())
        batch: _Batch | Changes = self._first[least, need]
        while isinstance(batch, _Batch):
            count, self._reached = len(batch.cells), batch.stop
            answers, found = self._ask(batch, known)
            self.questions += count
            if found is None:
                chances = [as_chance(answer) for answer in answers]
                if len(chances) < count or None in chances:
                    self._find_fault(batch, known)
                found = batch.after[answers] = self._following(batch, chances, need)
            batch = found
        return batch

    def _taking_rule(self, taker: Bound, known: dict[str, Any], totals: int) -> Changes:
        """Return where it takes over, as changes in the columns from `TAKING` down."""
        seen = tuple(known[fact] for fact in taker.facts if fact not in ("total", "situation"))
        if (key := (totals, *map(repr, seen))) not in self._taking:
            changes: list[tuple[int, int, float]] = []
            for column, label in enumerate(self.labels):
                last = None
                for total in range(totals):
                    here = known | {"total": total * self.setup.unit, "situation": label}
                    self.note(taker, arguments := [here[fact] for fact in taker.facts])
                    if (answer := chance_of(taker.call, arguments, self.file)) not in (0, 1):
                        raise Fault(f"returned {answer} from take_over. Return True or False")
                    changes += [(TAKING - column, total, answer)] * (answer != last)
                    last = answer
            self._taking, self.questions = (
                {key: tuple(changes)},
                self.questions + totals * len(self.labels),
            )
        return self._taking[key]

    def _find_fault(self, batch: _Batch, known: dict[str, Any]) -> None:
        """Put a batch's questions one by one, to raise the fault with its place."""
        for place in range(len(batch.cells)):
            here = {**known, **{fact: values[place] for fact, values in batch.values.items()}}
            self.note(self.play, arguments := [here[fact] for fact in self.play.facts])
            chance_of(self.play.call, arguments, self.file)
        raise Fault(REMEMBERS)

    def _following(self, batch: _Batch, chances: list[Any], need: int) -> _Batch | Changes:
        """Return the batch that these answers call for, or the rule if they complete it."""
        changes, highest = list(batch.earlier), 0
        current = {column: chance for column, _, chance in changes}
        for (total, column), chance in zip(batch.cells, chances, strict=True):
            if chance != current.get(column, 0.0):
                changes.append((column, total if column in current else 0, chance))
            current[column] = chance
            highest = total if chance else highest
        if highest and (stop := min(need, highest + self.setup.stride + 1)) > batch.stop:
            return _Batch(self, batch.stop, stop, tuple(changes))
        changes += [(column, batch.stop, 0.0) for column, chance in current.items() if chance]
        return tuple(changes)


class _Throwing:
    """Says whether a rule ever throws from a column, at totals given in rising order.

    Whoever takes over must throw, even from where they would have stopped.
    """

    def __init__(self, changes: Changes, least: int, offers: int) -> None:
        self.waiting = sorted(changes, key=lambda change: -change[1])
        self.least, self.offers, self.current = least, offers, dict[int, float]()

    def __call__(self, total: int, column: int) -> bool:
        while self.waiting and self.waiting[-1][1] <= total:
            changed, _, self.current[changed] = self.waiting.pop()
        if total < self.offers and self.current.get(TAKING - column, True):
            return True
        return total < self.least or bool(self.current.get(column, self.current.get(EVERY_COLUMN)))
