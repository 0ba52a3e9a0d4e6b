"""From an entry's code to its strategy: what to ask it, and how its answers are confirmed."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import numpy as np

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.reading.entries.alike import policy_of
from dicesearch.reading.entries.answers import Answers, outline_of, setup_for
from dicesearch.reading.entries.hosts import EntryError, Here, Host, Process, source_in
from dicesearch.reading.entries.live import LiveEntry, TooManyPositions
from dicesearch.reading.entries.positions import Positions
from dicesearch.reading.entry_host.session import Outline
from dicesearch.reading.headings import noun_for
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.card.entry import rule_in
from dicesearch.strategies.card.strategy import ByCard
from dicesearch.strategies.watcher import Tabled, tabled
from dicesearch.turn.flows import BANKED

_FEW_SITUATIONS_SECONDS = 30
_FRESH_PROCESSES, _FRESH_SECONDS = 8, 5
_SAMPLE = 200
_STOP_AT_THE_GOAL = (
    "Reaching the goal does not end this game, so nothing stops it there. Return False once "
    "my_score + turn_total is enough"
)


def from_file(name: str, path: Path, function: str, game: Game) -> Strategy:
    """Return the strategy of the entry `function` in a Python file, which runs in other processes.

    One process asks for every answer, and a fresh one checks them. Code that mentions chance or
    the clock gets several fresh processes, each of which loads it many times.
    """
    source = source_in(name, path)
    if function == "play" and (rule := rule_in(source.replace("\r\n", "\n"), game)):
        return ByCard(name, rule)
    return Entry(game, lambda: Process(name, noun_for(game.turn), path, source), function).read()


def running(name: str, source: str, game: Game) -> LiveEntry:
    """Return the entry with this source, which is asked about each position as it comes."""
    with TemporaryDirectory() as folder:  # There are no modules beside it to import.
        path = Path(folder, "entry.py")
    entry = Entry(game, lambda: Process(name, noun_for(game.turn), path, source), "play")
    return entry.live(*entry.loaded())


def from_function(play: Callable[..., Any], game: Game) -> Strategy:
    """Return the strategy of a function in this process. Its `choose`, if any, is an attribute.

    It is asked again in other orders, which shows a count that it keeps. A number that it drew
    beforehand is taken as part of the function.
    """
    name = getattr(play, "__name__", "play")
    return Entry(game, lambda: Here(name, noun_for(game.turn), play), "play").read()


@dataclass
class Entry:
    """An entry that is to be read. If it is not to be `confirmed`, each question is put once."""

    game: Game
    new_host: Callable[[], Host]
    function: str
    confirmed: bool = True

    def loaded(self) -> tuple[Host, dict[str, Any]]:
        """Return a new host, and what `Session.load` says of the entry."""
        host, turn = self.new_host(), self.game.turn
        host.allow(_FEW_SITUATIONS_SECONDS if turn.few_situations else limits.ENTRY_SECONDS)
        return host, host.call("load", self.function, self._outline)

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self.game)

    def live(self, host: Host, found: dict[str, Any]) -> LiveEntry:
        """Return it as it runs in a host that has just `loaded` it."""
        game, positions = self.game, Positions(self.game, found["facts"])
        setup = setup_for(game, positions.highest_need, found["chooses"], found["takes"])
        host.allow(math.inf)
        notes = tuple(_notes(game, host.noun, found))
        return LiveEntry(host.name, Answers(host, setup), positions, notes=notes)

    def read(self) -> Strategy:
        """Return the strategy that holds all its answers."""
        game = self.game
        host, found = self.loaded()
        notes = tuple(_notes(game, host.noun, found))
        positions = Positions(game, found["facts"])
        with host:
            if (
                found["chooses"]
                or positions.count > 1
                or (not game.between.is_plain_race and game.goal)
            ):
                strategy, *check = self._by_position(host, positions, found)
            else:
                known: dict[str, Any] = {"unit": game.unit, "goal": game.goal}
                known.update(my_score=0, their_score=0, scores=[0], seat=1, round=1, busts=0)
                strategy, tables = policy_of(host, game, known)
                check = [("confirm_tables", known, tables)]
        deadline = monotonic() + _FRESH_SECONDS
        copies = _FRESH_PROCESSES if found["may_draw"] else 1
        for _ in range(copies * (self.confirmed and not isinstance(host, Here))):
            with self.loaded()[0] as fresh:
                for request in check:
                    fresh.call(*request)
            if monotonic() > deadline:
                break
        return replace(strategy, notes=notes)

    def _by_position(
        self, host: Host, positions: Positions, found: dict[str, Any]
    ) -> tuple[Any, ...]:
        """Return the strategy, and then the requests by which a fresh copy confirms it."""
        game = self.game
        setup = setup_for(game, positions.highest_need, found["chooses"], found["takes"])

        def live() -> LiveEntry:
            return self.live(*self.loaded())

        if why := _without_solver(positions):
            raise TooManyPositions(host.name, game, why, live)
        all_places, all_questions = positions.listed()
        is_reachable = positions.are_reachable(all_questions[:, 4:].T)
        places, questions = all_places[is_reachable], all_questions[is_reachable]
        sample = np.random.default_rng(0).permutation(len(places))[:_SAMPLE]
        host.allow(2 * limits.ENTRY_SECONDS)
        answers = Answers(host, setup)
        prints = _try_out(answers, questions[sample])
        if why := _too_many(answers, len(places), len(prints)):
            raise TooManyPositions(host.name, game, why, live)
        # A rule that is asked for nowhere stops at once. It is the last.
        which = np.full(positions.count, -1, np.int32)
        which[places] = answers.ask(questions)
        asked = questions[sample[: len(prints)]].tolist()
        if self.confirmed:
            host.call("confirm_rules", asked[::-1], prints[::-1], False)
        # Only advice can begin on scores that no play reaches, so the entry may fail on those.
        with suppress(EntryError):
            which[all_places[~is_reachable]] = answers.ask(all_questions[~is_reachable])
        answers.rules.append(([], [[0] * len(setup.menu)] if setup.menu else [], 0))
        rules = answers.turn_rules(range(len(answers.rules)))
        strategy = tabled(host.name, game, which.reshape(positions.shape) % len(rules), rules)
        if game.goal and not game.between.has_exits:
            _require_progress(host, game, strategy, questions)
        return strategy, ("prepare", setup), ("confirm_rules", asked, prints, True)


def _notes(game: Game, noun: str, found: dict[str, Any]) -> Iterator[str]:
    """Yield what the author may not have meant, though the entry can be played."""
    if found["guessed"] and not found["guessed"].startswith("_") and not game.one_turn:
        yield (
            f"{found['guessed']} is not a name that is filled in, so its two parameters are given "
            f"the {noun} and the turn's total. For its score, it must ask for my_score."
        )
    if "total" not in found["play"] and game.turn.may_stop(0, limits.CUTOFF):
        banked = " (my_score, or score, is what it has banked)" * ("my_score" in found["play"])
        yield f"it never sees the turn's total{banked}. For that, it must ask for turn_total."
    yield from found["unfilled"]
    if found["choosers"] and not found["chooses"]:
        yield f"its dice are chosen for it. To choose, rename {found['choosers'][0]} to choose."


def _without_solver(positions: Positions) -> str | None:
    """Return why an entry cannot be evaluated exactly, if that is known before it is asked."""
    game, sees_others = positions.game, max(positions.shape[1], *positions.shape[3:]) > 1
    if positions.plays_last_turns and game.rivals > 1:
        return "it plays its own last turns, and those are solved for only two players"
    if positions.plays_last_turns and game.between.has_exits:
        return (
            "it plays its own last turns, and with these rules those are solved by the gaps alone"
        )
    if positions.has_unbounded_ties:
        return (
            "it plays its own tie-breaks, and with these rules those can raise the scores for ever"
        )
    if positions.count > limits.ENTRY_POSITIONS:
        return (
            f"it can tell {_about(positions.count)} positions apart, which are too many to ask "
            f"about (the limit is {limits.ENTRY_POSITIONS:,})"
        )
    if sees_others and game.payoff == "margin":
        return "it watches the others in a game for the margin"
    if game.one_turn and len(positions.shape) > 4:
        return "it reads all `scores`, and one round for three or more is solved by the best alone"
    return None


def _about(count: float) -> str:
    return f"about {float(f'{count:.2g}'):,.0f}" if count < 1e15 else "countless"


def _try_out(answers: Answers, positions: Ints) -> list[int]:
    """Ask about some positions for a second at most, and return their rules' fingerprints."""
    which: list[int] = []
    for part in np.array_split(positions, 20):
        if answers.seconds < 1:
            which += answers.ask(part).tolist()
    return [answers.rules[number][2] for number in which]


def _too_many(answers: Answers, positions: int, tried: int) -> str | None:
    """Return why so many positions are too many, going by the answers about some of them."""
    questions, seconds = (x * positions / tried for x in (answers.questions, answers.seconds))
    if positions == tried:
        return None
    if questions > limits.ENTRY_QUESTIONS:
        cost = f"{_about(questions)} questions (the limit is {limits.ENTRY_QUESTIONS:,})"
    elif answers.seconds >= 1 and seconds > limits.ENTRY_SECONDS:
        cost = f"it about {limits.time_text(seconds)} (the limit is {limits.ENTRY_SECONDS} s)"
    else:
        return None
    return f"its {positions:,} positions are too many to ask about, as they would take {cost}"


def _require_progress(host: Host, game: Game, strategy: Tabled, questions: Ints) -> None:
    """Refuse an entry that can never score from some position, where a race would never end.

    It may throw a last turn away, but not a tie-break that it opens.
    """
    needs, seats, by_seat = questions[:, 1], questions[:, 3], questions[:, 4:].T
    scores = np.take_along_axis(by_seat, (seats + np.c_[: game.players]) % game.players, axis=0)
    last = scores.max(axis=0) >= game.goal_steps
    checks = [(~last, strategy.turn_table(game), strategy.decides_past_goal(game))]
    if last.any() and game.ties == "replay":
        opens = last & ((scores[0] == scores[1]) | (not strategy.decides_past_goal(game)))
        scores[0, opens] = scores[1, opens]
        checks.append((opens, strategy.turn_table(game, last_turns=True), True))
    for these, table, is_free in checks:
        rows = table.rows_at(questions[these, 2], seats[these], scores[0, these], scores[1:, these])
        scoring = table.ended[:, BANKED + 1 :] > 0
        never = (scoring.sum(axis=1)[rows] == 0) & (not game.bust_pays)
        if is_free and scoring.size and game.turn.may_stop(0, limits.CUTOFF):
            # It was made to stop only on a total that no play gets to.
            never |= 1 + scoring.argmax(axis=1)[rows] >= needs[these]
        if never.any():
            points = ", ".join(map(str, game.unit * scores[:, these][:, never.argmax()]))
            cure = _STOP_AT_THE_GOAL if is_free else "Stop sooner"
            raise host.error(f"can never score when the scores are {points}. {cure}")
