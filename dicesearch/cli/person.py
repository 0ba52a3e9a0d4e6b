"""A person's choices in the terminal: the prompts, the hints, and the review of mistakes."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from dicesearch.errors import InputError
from dicesearch.phrases import counted
from dicesearch.report.blocks import Block, Facts, Heading, Table, printable
from dicesearch.report.games import rules_in_words, situation_text
from dicesearch.report.terminal import show
from dicesearch.report.wording import about, percent
from dicesearch.rules.between_turns import Position
from dicesearch.rules.labels import faces_in
from dicesearch.table.advice import between_throws, options_of
from dicesearch.table.coach import Coach
from dicesearch.turn.interface import Move, Roll

_ANSWERS = {"r": "roll", "y": "roll", "s": "stop", "n": "stop", "hold": "stop", "bank": "stop"}
_SLIP = 1e-7
_ESTIMATED_SLIP = 1e-3
"""Estimates cannot be trusted to tell choices apart that are closer than this."""
_HINTS = 4


class Quit(Exception):
    """The person leaves the game."""


class Moment(NamedTuple):
    """Who is choosing, and at what point of the game."""

    name: str
    round: int
    at: Position
    situation: int
    total: int


class Person:
    """Asks for each choice, and notes what it costs against the coach's best."""

    def __init__(self, coach: Coach, hints: bool) -> None:
        self.coach, self.game, self.hints = coach, coach.game, hints
        self.choices, self.mistakes = 0, list[tuple[float, list[str]]]()
        self.has_estimated = False

    def rules(self) -> list[Block]:
        """Return the rules of the game, as they are told before it and by `help`."""
        blocks = [Heading("The rules"), *rules_in_words(self.game)]
        words = " ".join(block for block in blocks if isinstance(block, str))
        if dice := re.search(r"\b(\d*)d(\d+)\b", words):
            many = "one die" if dice[1] in ("", "1") else f"{dice[1]} dice"
            blocks.append(f"{dice[0]} means {many} with {dice[2]} sides.")
        if self.game.turn.situation_word == "point" and self.game.turn.situation_matters:
            blocks.append("The sum that opens a turn is called its point.")
        return blocks

    def _keys(self) -> list[tuple[str, str]]:
        keys = [("r or s", "when asked: roll again and risk the turn's total, or stop and bank it")]
        if self.game.scoring:
            keys.append(
                ("1 5", "when asked what to keep: set aside the dice that show these faces")
            )
        elif self.game.turn.has_choices:
            keys.append(("2", "when asked for a number: make that choice"))
        return [
            *keys,
            ("h", "a hint: the best choice, and how the others compare"),
            ("help", "these rules and keys"),
            ("q", "quit, and see the review of your choices"),
        ]

    def rolls_on(self, now: Moment) -> bool:
        """Whether to roll again."""

        def values() -> dict[str, float]:
            advice = between_throws(self.coach, now.at, now.situation, now.total)
            return {"stop": advice.stop_value, "roll": advice.roll_value}

        answers = {**_ANSWERS, "roll": "roll", "stop": "stop"}
        cure = f"r, s or h: r rolls again, and s banks {now.total * self.game.turn.unit}"
        return self._choose(now, "[r]oll, [s]top,", cure, answers.get, values) == "roll"

    def takes_over(self, now: Moment, offered: Moment) -> bool:
        """Whether to go on with what is on offer, in place of a turn that starts afresh."""

        def values() -> dict[str, float]:
            moments = {"take over": offered, "start afresh": now}
            play = self.coach.answer(now.at, now.situation, now.total).play
            return {
                name: max(play.throw_values(at.situation, at.total)) for name, at in moments.items()
            }

        answers = {"t": "take over", "y": "take over", "a": "start afresh", "n": "start afresh"}
        answers |= {each: each for each in answers.values()}
        cure = "t, a or h: t takes over, and a starts afresh"
        return (
            self._choose(offered, "[t]ake over, start [a]fresh,", cure, answers.get, values)
            == "take over"
        )

    def throw(self, now: Moment) -> int:
        """Which of the situation's throws to make."""
        names = self.game.turn_of(now.at.seat).throws(now.situation)
        first = int(not names[0].startswith("0d"))
        if all(re.fullmatch(rf"{number}d\d+", name) for number, name in enumerate(names, first)):
            listed = [
                f"{n} {'die' if n == 1 else 'dice'}" for n in range(first, first + len(names))
            ]
            prompt = f"How many dice ({first} to {len(names) - 1 + first}),"
        else:
            first = 1
            listed = [f"{number} ({name})" for number, name in enumerate(names, 1)]
            prompt = "Its number,"
            print(printable(f"  You may throw: {', '.join(listed)}"))

        def values() -> dict[str, float]:
            play, _, offset, _ = self.coach.answer(now.at, now.situation, now.total)
            found = play.throw_values(now.situation, now.total)
            return {name: value + offset for name, value in zip(listed, found, strict=True)}

        cure = f"a number from {first} to {len(names) - 1 + first}"
        return listed.index(
            self._choose(now, prompt, cure, _by_number(listed, names, first), values)
        )

    def move(self, now: Moment, roll: Roll) -> Move:
        """Which of the roll's moves to make: by the faces to keep, or else by number."""
        turn, moves = self.game.turn, sorted(roll.moves, key=lambda move: move.gain)
        kept = [tuple(sorted(faces_in(move.keep or "") or ())) for move in moves]
        if by_faces := all(kept) and len(set(kept)) == len(kept):
            listed = [f"keep {move.keep}" for move in moves]
        else:
            listed = [f"{n} ({self._described(now, move)})" for n, move in enumerate(moves, 1)]
        offers = (
            f"{name} for {move.gain * turn.unit}" for name, move in zip(listed, moves, strict=True)
        )
        print(printable(f"  You may: {'; '.join(offers if by_faces else listed)}"))

        def values() -> dict[str, float]:
            found = (
                options_of(self.coach, now.at, now.situation, now.total, move) for move in moves
            )
            return dict(zip(listed, (max(o.value for o in ways) for ways, _ in found), strict=True))

        def named_by_faces(typed: str) -> str | None:
            names = dict(zip(kept, listed, strict=True))
            readings = (re.findall(pattern, typed, re.ASCII) for pattern in (r"\d{1,9}", r"\d"))
            return next(
                filter(None, (names.get(tuple(sorted(map(int, r)))) for r in readings)), None
            )

        if by_faces:
            cure = f"faces such as {' '.join(map(str, kept[-1]))}, from the choices above"
            chosen = self._choose(now, "Which faces to keep,", cure, named_by_faces, values)
        else:
            cure = f"a number from 1 to {len(listed)}"
            chosen = self._choose(now, "Its number,", cure, _by_number(listed), values)
        return moves[listed.index(chosen)]

    def _described(self, now: Moment, move: Move) -> str:
        turn, endings = self.game.turn, ("wipe", "bust", "bank")
        follows = (
            endings[move.follows]
            if move.follows < 0
            else situation_text(self.game, move.follows, now.at.seat)
        )
        return (
            f"keep {move.keep}, " * bool(move.keep)
            + f"gain {move.gain * turn.unit}, then {follows}"
        )

    def _choose(
        self,
        now: Moment,
        prompt: str,
        cure: str,
        read: Callable[[str], str | None],
        valued: Callable[[], dict[str, float]],
    ) -> str:
        """Ask until `read` makes a choice of the answer. `valued` gives each choice's worth."""
        try:
            values = valued()
            is_estimate = bool(self.coach.answer(now.at, now.situation, now.total).estimates)
        except InputError:  # too long to solve
            values, is_estimate = {}, False
        self.has_estimated |= is_estimate
        typed = "hint" if self.hints else _ask(prompt)
        while (chosen := read(typed)) is None:
            if typed in ("help", "?", "rules"):
                show([*self.rules(), Facts(self._keys())])
            elif typed in ("h", "hint"):
                print(printable(f"  {self._hint(values, is_estimate)}"))
            else:
                print(printable(f"  Type {cure}. For the rules, type help."))
            typed = _ask(prompt)
        if values:
            self.choices += 1
            best = max(values, key=values.__getitem__)
            if (cost := values[best] - values[chosen]) > (
                _ESTIMATED_SLIP if is_estimate else _SLIP
            ):
                self.mistakes.append((cost, [*self._where(now), chosen, best, self._cost(cost)]))
        return chosen

    def _hint(self, values: Mapping[str, float], is_estimate: bool) -> str:
        if not values:
            return "No hint: this position is not solved."
        ranked = sorted(values, key=lambda choice: -values[choice])
        if is_estimate:
            ways = (f"{about(values[each])} if you {_deed(each)}" for each in ranked[:_HINTS])
            return f"Hint: {ranked[0]} (by estimate, you win {'; '.join(ways)})"
        level = values[ranked[0]] - values[ranked[1]] <= self.coach.indifference
        # Figures get as many places as it takes to tell the best two apart.
        best, second = values[ranked[0]], values[ranked[1]]
        places = next(
            (n for n in range(1, 5) if self._figure(best, n) != self._figure(second, n)), 1
        )
        listed = "; ".join(
            f"{self._figure(values[each], places)} if you {_deed(each)}" for each in ranked[:_HINTS]
        )
        if not self.game.rivals:
            measure = "the turns still needed, on average, are"
        elif self.game.payoff == "margin":
            measure = "your final lead, on average, is"
        else:
            measure = "you win"
        return f"Hint: {'either' if level and len(values) == 2 else ranked[0]} ({measure} {listed})"

    def _figure(self, value: float, places: int) -> str:
        if not self.game.rivals:
            return f"{-value:.{places}f}"
        return f"{value:+.{places}f}" if self.game.payoff == "margin" else percent(value, places)

    def _where(self, now: Moment) -> list[str]:
        turn = self.game.turn
        situation = (
            [situation_text(self.game, now.situation, now.at.seat)]
            if turn.situation_matters
            else []
        )
        return [now.name, str(now.round), *situation, str(now.total * turn.unit)]

    def _cost(self, cost: float) -> str:
        if not self.game.rivals:
            return f"{cost:.3f} turns"
        if self.game.payoff == "margin":
            return f"{cost:.3f} points"
        return f"about {percent(cost, 1)}" if self.has_estimated else percent(cost)

    def review(self) -> list[Block]:
        """What the mistakes were, and what they cost."""
        choices, turn = counted(self.choices, "choice"), self.game.turn
        if not self.mistakes:
            return [f"Review: no mistakes in {choices}."] * bool(self.choices)
        situation = [turn.situation_word] * turn.situation_matters
        mistakes = counted(len(self.mistakes), "mistake")
        lost = self._cost(sum(cost for cost, _ in self.mistakes))
        chances = bool(self.game.rivals and self.game.payoff == "win")
        how = "how far it lowered the chance of winning" if chances else "what it lost on average"
        header = ["player", "round", *situation, "turn total", "chose", "best was", "cost"]
        costliest = sorted(self.mistakes, key=lambda mistake: -mistake[0])
        return [
            f"Review: {mistakes} in {choices}, which cost {lost} in all. A mistake's cost is "
            f"{how}, whatever the dice did next. The costliest come first.",
            Table(header, [row for _, row in costliest], "lr" + "l" * len(situation) + "rllr"),
        ]


def _deed(choice: str) -> str:
    """Return a choice as the end of a sentence that begins "if you"."""
    if not choice[0].isdigit():
        return choice
    return f"throw {choice}" if choice.endswith((" die", " dice")) else f"choose {choice}"


def _by_number(
    listed: list[str], names: Sequence[str] = (), first: int = 1
) -> Callable[[str], str | None]:
    """Return a reader of a choice's number, or else its text as listed, or its name."""
    numbers = [str(number) for number in range(first, first + len(listed))]
    return {
        spelling.lower(): choice
        for spellings in (names, listed, numbers)
        for spelling, choice in zip(spellings, listed, strict=False)
    }.get


def _ask(prompt: str) -> str:
    try:
        typed = input(f"  {prompt} [h]int or [q]uit? ").strip().lower()
    except EOFError:
        raise Quit from None
    if typed in ("q", "quit", "exit"):
        raise Quit
    return typed
