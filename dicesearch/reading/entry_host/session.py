"""One conversation with an entry. Each public method takes and returns JSON values."""

import random
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from dicesearch.child.channel import run_source
from dicesearch.reading.entry_host import faults, one_turn
from dicesearch.reading.entry_host.choices import Chooser
from dicesearch.reading.entry_host.faults import Fault
from dicesearch.reading.entry_host.parameters import (
    Bound,
    bind_choose,
    bind_play,
    bind_take_over,
    line_of,
)
from dicesearch.reading.entry_host.playing import Rules, TurnPlayer
from dicesearch.reading.entry_host.scores import Asker, Setup
from dicesearch.rules.situations import Situations

_RELOADS, _RELOAD_SECONDS = 500, 0.1
_CHANCE = re.compile(
    rb"random|secrets|uuid|\.rvs\b|\btime\.\w|from time\b|datetime|getpid|\bhash\("
)


_NEVER_ROLLS = Bound(lambda total: False, ["total"], ["total"])


class Outline(NamedTuple):
    """What loading an entry needs to know of a game."""

    withheld: dict[str, str]
    """These are the facts that it does not have, each with the reason."""
    has_scores: bool
    stops: bool
    throws: bool
    moves: bool
    """These three say whether a player ever chooses when to stop, what to throw, and which move."""
    situations: list[list[Any]]
    """Each situation as written has its label, and its value as `rules.situations` has it."""
    labels: list[list[Any]]
    """So have those in which a player may stop."""
    memories: list[list[Any]]
    """And so have a Python game's memories."""
    offers: bool
    """Whether a turn can be taken over."""


def _require_every_choice(outline: Outline) -> None:
    """Refuse an entry that has only `play`, where that cannot make the game's choices."""
    if outline.moves:
        what = "names only its throws" if outline.throws else faults.NEVER_ASKED
        raise Fault(f"{what}. Write choose(options), to pick what to do with each roll")
    if not outline.throws:
        raise Fault(faults.NEVER_ASKED)


class Session:
    """Holds an entry: its `functions`, or else the source of its `file`, which `read` gives."""

    def __init__(self, file: str = "", functions: dict[str, Any] | None = None) -> None:
        self.file, self._functions = file, functions
        self.line: int | None = None
        """This is where `play` is defined, for a fault that has no line of its own."""
        self.on_question: Callable[[], None] = lambda: None
        """It is called before each question that is put by itself."""
        self._asked: tuple[Bound, list[Any]] | None = None

    def place(self) -> dict[str, Any] | None:
        """Return the question that is being put by itself, if any: its facts, names and values."""
        if not (asked := self._asked):
            return None
        values = [repr(value) for value in asked[1]]
        return {"facts": asked[0].facts, "names": asked[0].names, "values": values}

    def read(self, source: str) -> None:
        """Take the file's text, which the asker has decoded."""
        self._source = source

    def load(self, name: str, game: list[Any]) -> dict[str, Any]:
        """Find the function of this name, and any `choose`. Return the facts that they ask for.

        `game` is an `Outline`.
        """
        self._asked, self._loading, outline = None, (name, game), Outline(*game)
        found = self._functions or run_source(self._source, self.file, "dicesearch_entry")
        maker = Situations()
        self._situations = [maker.made(*each) for each in outline.situations]
        self._labels = [maker.made(*each) for each in outline.labels]
        self._memories = [maker.made(*each) for each in outline.memories]
        taker = found.get("take_over") if outline.offers else None
        self._taker = bind_take_over(taker, outline.withheld) if callable(taker) else None
        may_choose = outline.throws or outline.moves
        play: Any
        choose: Any
        play, choose = found.get(name), found.get("choose") if may_choose else None
        play, choose = (each if callable(each) else None for each in (play, choose))
        if not play and (outline.stops or not choose or name != "play"):
            raise faults.missing(name, found, self.file, outline.stops)
        self.line = line_of(play or choose)
        bound = [
            play and bind_play(play, outline.withheld, outline.has_scores, outline.stops),
            choose and bind_choose(choose, outline.withheld),
        ]
        own, self._choose = (each and each._replace(call=maker.asking(each.call)) for each in bound)
        self._play = own if outline.stops else _NEVER_ROLLS
        self._thrower = own if outline.throws and not outline.stops else None
        if not (outline.stops or choose or (self._taker and not outline.throws)):
            _require_every_choice(outline)
        choosers = [k for k, v in found.items() if k.lower().startswith("choose") and callable(v)]
        asked = [each for each in (own, self._choose, self._taker) if each]
        return {
            "play": own.facts if own else [],
            "facts": [fact for each in asked for fact in each.facts],
            "chooses": bool(self._choose or self._thrower),
            "takes": bool(self._taker),
            "guessed": self._play.names[0] if self._play.by_place else None,
            "unfilled": [note for each in asked for note in each.unfilled],
            "numbers": [number for each in asked for number in each.numbers],
            "choosers": choosers * may_choose,
            "may_draw": self._may_draw(),
        }

    def _note(self, function: Bound, arguments: list[Any]) -> None:
        self._asked = function, arguments
        self.on_question()

    def _one_turn(self, known: dict[str, Any]) -> one_turn.Play:
        """Return `play` by number, when all that it is told but for the turn is `known`."""

        def play(situation: int, total: int) -> float:
            known["situation"], known["total"] = self._labels[situation], total * known["unit"]
            self._note(self._play, arguments := [known[fact] for fact in self._play.facts])
            return faults.chance_of(self._play.call, arguments, self.file)

        return play

    def tabulate(self, known: dict[str, Any], turn: list[Any]) -> list[Any]:
        """Return the answers of an entry that plays every turn alike, as `one_turn.listed`."""
        return one_turn.listed(one_turn.tabulate(self._one_turn(known), one_turn.Map(*turn)))

    def confirm_tables(self, known: dict[str, Any], listed: list[Any]) -> None:
        """Check that this fresh copy gives the answers that another gave."""
        tables = {j: dict(zip(*rolls, strict=True)) for j, *rolls in listed}
        turning = one_turn.turning_points(tables)
        rest = [(situation, total) for situation, rolls in tables.items() for total in rolls]

        def check(questions: list[tuple[int, int]], deadline: float) -> None:
            one_turn.check(self._one_turn(known), tables, questions, deadline, faults.DRAWS)

        check(turning + rest[::-1], monotonic() + one_turn.RECHECK_SECONDS)
        self._check_reloads(lambda deadline: check(turning, deadline))

    def prepare(self, setup: list[Any]) -> None:
        """Get ready to ask about positions of the game that `scores.Setup` describes."""
        self._setup = Setup(*setup)
        self._asker, self._sent = self._new_asker(), 0

    def _new_asker(self, backwards: bool = False) -> Asker:
        asking, chooser = (self.file, self._note), None
        if menu := self._setup.menu:
            chooser = Chooser(self._choose, self._thrower, self._situations, menu, *asking)
        named = self._labels, self._memories
        return Asker(self._play, chooser, self._taker, *named, self._setup, *asking, backwards)

    def ask(self, positions: list[list[int]]) -> dict[str, Any]:
        """Return `which` rule it plays by at each position, and the `rules` and `rows` that are
        new. A rule is its changes, its picks and its fingerprint."""
        asker, started = self._asker, monotonic()
        known, questions = len(asker.rules), asker.questions
        which = [self._rule_at(asker, position) for position in positions]
        new = list(islice(reversed(asker.rules), len(asker.rules) - known))[::-1]
        rows = asker.chooser.rows[self._sent :] if asker.chooser else []
        self._sent += len(rows)
        return {
            "which": which,
            "rules": [(*rule, asker.fingerprint(rule)) for rule in new],
            "rows": rows,
            "questions": asker.questions - questions,
            "seconds": monotonic() - started,
        }

    def learn_turn(self, turn: list[Any]) -> None:
        """After `prepare`: get ready to play real turns, of the game that `playing.Rules` has."""
        self._player = TurnPlayer(self._asker, Rules(*turn), self._situations)

    def play_turns(self, turns: list[list[int]], seed: int) -> list[tuple[int, int, int]]:
        """Return how each of some turns ends, as `TurnPlayer.play` has them."""
        self._asked, dice = None, random.Random(seed)
        return [self._player.play(turn, dice) for turn in turns]

    def _rule_at(self, asker: Asker, position: list[int]) -> int:
        self._asked = None
        return asker.rule_at(position)

    def confirm_rules(self, positions: list[list[int]], prints: list[int], fresh: bool) -> None:
        """Check that it plays these positions by the rules with these fingerprints, when it is
        asked in another order; or that a `fresh` copy does."""

        def check(deadline: float) -> None:
            asker = self._new_asker(backwards=True)
            for count, (position, wanted) in enumerate(zip(positions, prints, strict=True)):
                if count >= 2 and monotonic() > deadline:
                    return
                number = self._rule_at(asker, position)
                if asker.fingerprint(list(asker.rules)[number]) != wanted:
                    self._asked = None
                    raise Fault(faults.DRAWS if fresh else faults.REMEMBERS)

        check(monotonic() + one_turn.RECHECK_SECONDS)
        if fresh:
            self._check_reloads(lambda _: check(0))

    def _may_draw(self) -> bool:
        """Say whether the entry's code mentions chance or the clock, and so is checked harder."""
        if self._functions or _CHANCE.search(self._source.encode(errors="replace")):
            return not self._functions
        for file in _own_modules(Path(self.file).parent).values():
            with suppress(OSError):
                if _CHANCE.search(file.read_bytes()):
                    return True
        return False

    def _check_reloads(self, check: Callable[[float], None]) -> None:
        """Load such an entry many times, since a draw among a few values often repeats by chance.

        Each load gets new seeds and another time of day.
        """
        path, clock = Path(self.file), time.time
        own, deadline = _own_modules(path.parent), monotonic() + _RELOAD_SECONDS
        for _ in range(_RELOADS if self._may_draw() else 0):
            if monotonic() > deadline:
                return
            for name in own:
                if own[name].parent == path.parent:  # a package may not bear being loaded twice
                    sys.modules.pop(name, None)
            random.seed()
            if "numpy.random" in sys.modules:
                sys.modules["numpy.random"].seed()
            shift = random.uniform(0, 1e6)
            time.time = lambda shift=shift: clock() + shift  # type: ignore[misc]
            try:
                self.load(*self._loading)
            except Exception:
                return  # it need not load twice in one process; the fresh processes still check it
            check(deadline)


def _own_modules(folder: Path) -> dict[str, Path]:
    """Return the files of the modules that the entry has imported from its own folder."""
    found = {}
    for name, module in list(sys.modules.items()):
        if name.startswith("dicesearch"):  # The entry may lie in a checkout.
            continue
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        top = folder / name.partition(".")[0]
        if file.suffix == ".py" and (file.with_suffix("") == top or top in file.parents):
            found[name] = file
    return found
