"""Asks a Python game's `begin`, `remember` and `settle` all that a game can ask of them.

Each is asked once for each combination of the parameters that it names. Only the endings that a
turn can reach from its memory are asked about, so a function need not guard against others.
"""

import inspect
import math
from annotationlib import Format
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from dicesearch import limits
from dicesearch.child.channel import last_line
from dicesearch.errors import quoted, suggestion
from dicesearch.kernels.arrays import Ints
from dicesearch.rules.explorer import Explorer, TurnError
from dicesearch.rules.labels import label_of, told_apart
from dicesearch.rules.lasting import BEFORE, FACTS, UNCHANGED, Answers, Lasting, Scope
from dicesearch.rules.own_words import OwnWords
from dicesearch.rules.reach import chances_to_gain, listed_totals, reach
from dicesearch.rules.situations import as_data
from dicesearch.rules.written import BANK, BUST, ENDING_WORDS, WrittenTurn

_ASKED_TWICE = 500
Facts = dict[str, Ints]
"""Some questions, as a column for each fact."""


class _Function(NamedTuple):
    name: str
    call: Callable[..., Any]
    names: tuple[str, ...]
    said: dict[tuple[int, ...], Any]
    """Its answers, as it gave them, by question."""

    @classmethod
    def of(cls, name: str, call: Callable[..., Any]) -> _Function:
        known, names = BEFORE if name == "begin" else FACTS, []
        for each in inspect.signature(call, annotation_format=Format.STRING).parameters.values():
            if each.name in known:
                names.append(each.name)
            elif each.default is each.empty:
                raise TurnError(
                    f"{name}() has a parameter {each.name}, which is not filled in."
                    f"{suggestion(each.name, known)} Its names are {', '.join(known)}.",
                    getattr(getattr(call, "__code__", None), "co_firstlineno", None),
                )
        return cls(name, call, tuple(names), {})


class LastingExplorer:
    """Explores the turn from each situation that `begin` opens it in."""

    def __init__(
        self,
        turn: Explorer,
        functions: Mapping[str, Callable[..., Any]],
        memory: Hashable,
        scope: Scope,
    ) -> None:
        self.turn, self.scope, self.first_memory = turn, scope, memory
        self.functions = {name: _Function.of(name, call) for name, call in functions.items()}
        self.unit = 1
        self._forget()

    def _forget(self) -> None:
        self.memories: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._links = cache(lambda situation: self.turn.levels.links(situation, self.unit))
        self._top = cache(self._most_total)
        self._openings: dict[tuple[int, ...], int] = {}
        self._considered = 0
        for function in self.functions.values():
            function.said.clear()

    def run(self, words: OwnWords) -> WrittenTurn:
        """Return the turn, with what lasts. A fault raises TurnError."""
        with self.turn.blaming():
            self._opened(
                {name: np.zeros(1, int) for name in BEFORE}, self._memory(self.first_memory)
            )
            while True:  # A later opening can have gains that make the scoring step smaller.
                self.unit = self._found_unit()
                self._forget()
                self._memory(self.first_memory)
                for memory, _ in enumerate(self.memories):  # The list grows as we go.
                    self._ask_about(memory)
                if self.unit == self._found_unit():
                    break
            for function in self.functions.values():
                self._ask_again(function)
            found = {name: self._tabled(each) for name, each in self.functions.items()}
        top = self._top(self.turn.size)
        turn, renumbered = self.turn.finish(words=words)
        for name, (questions, answers) in found.items():
            if "situation" in (names := self.functions[name].names):
                column = questions[:, names.index("situation")]
                column[:] = renumbered[column]
            if name == "begin":
                answers[:] = renumbered[answers]
        functions = {name: Answers.of(self.functions[name].names, *found[name]) for name in found}
        labels = tuple(told_apart(map(label_of, self.memories)))
        lasting = Lasting(functions, labels, [*map(as_data, self.memories)], self.scope, top)
        return replace(turn, lasting=lasting)

    def _found_unit(self) -> int:
        return math.gcd(int(np.gcd.reduce(self.turn.levels.gain)), self.scope.bust_pays) or 1

    @property
    def _scores(self) -> Ints:
        """Every score that a turn can begin on."""
        return np.arange(self.scope.floor // self.unit, -(-self.scope.goal // self.unit))

    def _reads(self, *facts: str) -> bool:
        return any(fact in each.names for each in self.functions.values() for fact in facts)

    def _most_total(self, size: tuple[int, int]) -> int:
        """The total that stands for all higher ones, while the turn has this size."""
        after = (self.functions[name].names for name in self.functions.keys() - {"begin"})
        if not any({"total", "my_score"} & {*names} for names in after):
            return 1
        tail = chances_to_gain(self.turn.levels, self.unit, self.scope.max_total // self.unit)
        # Advice can begin on any total, however unlikely, so a turn without a bound gets more.
        return max(len(tail), 2 * len(self._scores)) if tail[-1] else len(tail)

    def _ask_about(self, memory: int) -> None:
        if len(self._scores) > 2 * limits.GOAL:
            raise TurnError(
                f"The goal is {len(self._scores):,} scoring steps of {self.unit:,} away; the limit "
                f"is {limits.GOAL:,}."
            )
        axes = {"seat": np.arange(self.scope.players), "my_score": self._scores}
        axes["their_score"] = self._scores if self.scope.players > 1 else np.zeros(1, int)
        grid = np.meshgrid(
            *(axis[: None if self._reads(name) else 1] for name, axis in axes.items())
        )
        before = {name: column.ravel() for name, column in zip(axes, grid, strict=True)}
        openings = self._opened(before, memory)
        for opening in np.unique(openings).tolist():
            these = {name: column[openings == opening] for name, column in before.items()}
            these["memory"] = np.full(len(these["seat"]), memory)
            for name in ("remember", "settle"):
                if function := self.functions.get(name):
                    for questions in self._after(function.names, these, opening):
                        for question in self._ask(function, questions):
                            if name == "remember":
                                self._memory(function.said[question])

    def _opened(self, before: Facts, memory: int) -> Ints:
        """Return the situation in which each of some turns opens, once it has been explored."""
        if not (begin := self.functions.get("begin")):
            return np.full(len(before["seat"]), self.turn.explore_from(self.turn.start))
        questions = _rows(begin.names, before | {"memory": 0 * before["seat"] + memory})
        for question in self._ask(begin, questions):
            self._asking(begin, question)
            self._openings[question] = self.turn.explore_from(begin.said[question])
        return np.array([self._openings[tuple(each)] for each in questions.tolist()])

    def _after(self, names: tuple[str, ...], before: Facts, opening: int) -> Iterator[Ints]:
        """Yield the questions that the turns from this opening can end in."""
        top = self._top(self.turn.size)
        ends = reach(self._links, self.turn.levels.may_stop, {opening: 1}, top).ends
        if self.scope.max_total:  # Too high a total busts, even if no roll does.
            ends.setdefault((BUST, opening), 1)
        by_kind: dict[bool, list[tuple[int, int, int]]] = {True: [], False: []}
        for (ending, situation), totals in ends.items():
            banked = (
                listed_totals(totals | self.scope.has_least).tolist() if ending == BANK else [0]
            )
            by_kind[ending == BANK] += [(ending, total, situation) for total in banked]
        for banks, listed in by_kind.items():
            how = dict(zip(FACTS[len(BEFORE) :], np.array(listed).reshape(-1, 3).T, strict=True))
            told = (*names, *["total"] * ("my_score" in names))
            parts = [_distinct(each, told) for each in (before, how)]
            if not banks and "my_score" in names:  # A loss can leave any score.
                pays = self.scope.bust_pays // self.unit
                scores = np.arange(self._scores[0], self._scores[-1] + pays + 1)
                parts = [_distinct(before, {*told} - {"my_score"}), parts[1], {"my_score": scores}]
            facts = self._product(parts)
            if "my_score" in names:
                facts["my_score"] = facts["my_score"] + facts["total"]
            yield _rows(names, facts)

    def _product(self, parts: list[Facts]) -> Facts:
        """Every combination of one row from each part. A later part's facts go first."""
        sizes = [len(next(iter(part.values()))) for part in parts]
        self._considered += math.prod(sizes)
        if self._considered > limits.GAME_QUESTIONS:
            raise TurnError(
                f"The game is too large: remember() and settle() would be asked over "
                f"{self._considered:,} times, and the limit is {limits.GAME_QUESTIONS:,}. Lower "
                "the goal, or let them name fewer parameters."
            )
        rows = np.indices(sizes).reshape(len(parts), -1)
        pairs = zip(parts, rows, strict=True)
        return {name: column[these] for part, these in pairs for name, column in part.items()}

    def _ask(self, function: _Function, questions: Ints) -> Iterator[tuple[int, ...]]:
        """Put those of the questions that are new, and yield each."""
        for question in map(tuple, questions.tolist()):
            if question not in function.said:
                function.said[question] = function.call(**self._asking(function, question))
                yield question

    def _asking(self, function: _Function, question: tuple[int, ...]) -> dict[str, Any]:
        """Return a question's arguments, and note them for any fault."""
        arguments = {
            n: self._value(n, each) for n, each in zip(function.names, question, strict=True)
        }
        self.turn.note(f"{function.name}()", arguments)
        return arguments

    def _value(self, fact: str, number: int) -> Any:
        match fact:
            case "memory":
                return self.memories[number]
            case "situation":
                return self.turn.situations[number]
            case "ending":
                return ENDING_WORDS[number]
        return number + 1 if fact == "seat" else number * self.unit

    def _fault(self, name: str, cause: str, cure: str) -> TurnError:
        """A fault in the answer to the latest question, at the line that gave it."""
        function, arguments = self.functions.get(name), self.turn.arguments or {}
        file = self.turn.file
        line = function and file and last_line(lambda: function.call(**arguments), (), file)
        return TurnError(f"{name}() {cause}{self.turn.where}. {cure}", line or None)

    def _memory(self, memory: Any) -> int:
        try:
            if memory in self._numbers:
                return self._numbers[memory]
        except TypeError:
            cure = "A memory must be hashable: use a tuple in place of a list."
            if not self.memories:
                raise TurnError(f"memory is {quoted(memory)}. {cure}") from None
            raise self._fault("remember", f"returned {quoted(memory)}", cure) from None
        count, label = len(self.memories) + 1, label_of(memory)
        positions = count * len(self._scores) ** min(2, self.scope.players)
        is_large = count > 1 and positions > limits.GAME_POSITIONS
        if count > limits.MEMORIES or is_large or len(label) > limits.LABEL:
            raise self._fault(
                "remember",
                f"returned {quoted(label)}, the last of {count:,} different memories",
                f"That makes {positions:,} positions; the limits are {limits.MEMORIES:,} memories "
                f"of {limits.LABEL:,} characters, and {limits.GAME_POSITIONS:,} positions. Are the "
                "memories endless? Keep in one only what later turns need, or lower the goal.",
            )
        self.memories.append(memory)
        return self._numbers.setdefault(memory, count - 1)

    def _ask_again(self, function: _Function) -> None:
        questions = list(function.said)
        spread = questions[:: max(1, len(questions) // _ASKED_TWICE)]
        for question in [*reversed(spread), *questions[:_ASKED_TWICE]]:
            if function.call(**self._asking(function, question)) != function.said[question]:
                cure = "It may depend only on its arguments: leave all chance to throws()."
                raise self._fault(function.name, "changed its answer when asked again", cure)

    def _tabled(self, function: _Function) -> tuple[Ints, Ints]:
        """Return its questions and its answers, as numbers."""
        said = function.said
        if function.name == "settle":
            answers = [self._settled(function, *each) for each in said.items()]
        elif function.name == "remember":
            answers = [[self._numbers[memory]] for memory in said.values()]
        else:
            answers = [[self._openings[question]] for question in said]
        return np.array(list(said), int).reshape(len(said), -1), np.array(answers)

    def _settled(self, settle: _Function, question: tuple[int, ...], answer: Any) -> list[int]:
        self.turn.calls += 1
        scores: Any = answer if isinstance(answer, tuple | list) else [answer]
        if not 1 <= len(scores) <= 2 or not all(map(_is_number, scores)):
            cure = "Return the mover's new score, or the pair of the mover's and the rival's."
        elif len(scores) == 2 != self.scope.players:
            cure = f"Only with two players can it set the rival's score, not {self.scope.players}."
        elif min(scores) < self.scope.floor:
            cure = f"No score may be below the floor of {self.scope.floor:,}; see --floor."
        elif any(score % self.unit for score in scores):
            cure = f"Every score must be a multiple of {self.unit:,}, as this game's gains are."
        else:
            return [*(min(int(score // self.unit), 2**30) for score in scores), UNCHANGED][:2]
        self._asking(settle, question)
        raise self._fault("settle", f"returned {quoted(answer)}", cure)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _rows(names: tuple[str, ...], facts: Facts) -> Ints:
    """Return the questions as [question, name]."""
    count = len(next(iter(facts.values())))
    return np.array([facts[name] for name in names], int).reshape(len(names), count).T


def _distinct(facts: Facts, names: Any) -> Facts:
    """Return one row for each combination of the named facts."""
    rows = _rows(tuple(name for name in facts if name in names), facts)
    kept = np.unique(rows, axis=0, return_index=True)[1] if rows.size else slice(1)
    return {name: column[kept] for name, column in facts.items()}
