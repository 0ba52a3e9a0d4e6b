"""The search for the best rule of at most so many numbers."""

from functools import cached_property
from typing import Unpack

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.game import Game, GameLike
from dicesearch.reading.entries.answers import can_choose_to_stop
from dicesearch.runner import driver
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome
from dicesearch.runner.workers import Workers
from dicesearch.search.card.improving import (
    LEAST_GAIN,
    Improver,
    additions,
    each_of,
    fewest_numbers,
    first_guess,
)
from dicesearch.search.card.measuring import Measurer, plays_best
from dicesearch.search.card.sample import Sample, Trial
from dicesearch.solve import matchups
from dicesearch.solve.dice_search import DiceSearch, settings_for
from dicesearch.strategies.card.rule import Rule, Span, clauses_of
from dicesearch.strategies.card.strategy import ByCard
from dicesearch.strategies.storing import to_tree

USUAL_NUMBERS = 30
_SAMPLE_MOVES, _SAMPLE_MARKS = 6e8, 1.5e5
_SAMPLE_SIZES = 150, 5_000
_SPARE_NUMBERS = 4
"""A card grows so far past its size before it is cut back."""
_ROUGH, _FINISHING = 0.5, 3
"""The numbers are begun, and finished, on samples of their own that are so many times as large."""
_QUICK_SECONDS, _RUNG_SECONDS, _LAP_SECONDS = 0.04, 3.0, 5.0
_FEW_NUMBERS = 8
"""A shorter card than this goes by exact values where time allows: a sample blurs small gains."""
_MEASURED_SIZES = 3, 10


def search_for_card(
    game: GameLike, numbers: int | None, **options: Unpack[driver.RunOptions]
) -> Run:
    """Return the run. `report.card_files.card` is the public function, which also writes files."""
    game = Game.named(game)
    matchups.require_rivals(game)
    if not game.seats_matter or game.payoff != "win":
        raise InputError(
            "A card is for a race, or for rounds with visible scores, played to win. Here the best "
            f"cutoffs serve: try {game.command('hillclimb', '--from', 'EXP')}."
        )
    has_decisions = can_choose_to_stop(game) or game.turn.has_choices or game.take_over
    if not (has_decisions and clauses_of(game)):
        raise InputError(f"In {game} there is nothing to choose, so a card has nothing to say.")
    numbers = USUAL_NUMBERS if numbers is None else numbers
    numbers = limits.require_whole("--numbers", numbers, fewest_numbers(game), limits.CARD_NUMBERS)
    settings = settings_for(game, numbers=numbers, against_best=plays_best(game))
    return driver.start(CardSearch, settings, **options)


class CardSearch(DiceSearch):
    """The state has a `stage` and the `rule` so far, which first grows and is then cut back.

    A step of growing tries every way to add a number, and takes the best few. `gains` are what
    each way gave when it was last tried, so that hopeless ones can be left out. A step of cutting
    drops the number that is missed least. The cards on the way down are the `ladder`.
    """

    kind = "card"
    unit = "steps"
    keeps_history = False
    no_result = {"value": None, "numbers": None, "file": None}  # noqa: RUF012

    @cached_property
    def measurer(self) -> Measurer:
        """Finds what a card is really worth."""
        return Measurer(self.game, self.settings["against_best"])

    def _sample(self, rule: Rule, factor: float) -> Sample:
        turn = self.game.general_turn
        most = _SAMPLE_MOVES / (turn.work * self.turn.scale), _SAMPLE_MARKS / len(turn.situations)
        size = np.clip(min(most), *_SAMPLE_SIZES)
        seed = self.seed % 2**32 + int(factor * 10**6)
        return Sample.of(rule, self.measurer.rival, int(factor * size), seed)

    @cached_property
    def _first_rule(self) -> Rule:
        """The first guess, once its numbers are climbed on."""
        guess = first_guess(self.game)
        tried = self._sample(guess, _ROUGH).tried
        return Improver(tried).climbed(tried(guess), stride=8).rule

    @cached_property
    def sample(self) -> Sample:
        """The positions by which numbers are added."""
        return self._sample(self._first_rule, 1)

    def _exactly(self, rule: Rule, like: Trial | None = None) -> Trial:
        """Judge a card by its exact value."""
        return Trial(rule, [], [], self.measurer.value(rule))

    @property
    def _is_quick(self) -> bool:
        return self.measurer.seconds <= _QUICK_SECONDS

    def begin(self) -> Tree:
        return {"stage": "begin", "rule": None, "ladder": [], "gains": {}, "figures": None}

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        stage = {
            "begin": self._begun,
            "grow": self._grown,
            "cut": self._cut,
            "finish": self._finished,
            "measure": self._measured,
        }[state["stage"]]
        rule = self._first_rule if state["rule"] is None else self._rule(state["rule"])
        return state | stage(state, rule) | {"iterations": state["iterations"] + 1}

    def _rule(self, tree: Tree) -> Rule:
        return Rule.from_tree(self.game, tree)

    @property
    def _longest(self) -> int:
        """The ladder reaches the usual size, even if a shorter card is wanted."""
        return int(max(self.settings["numbers"], USUAL_NUMBERS))

    def _begun(self, state: Tree, rule: Rule) -> Tree:
        trial = Improver(self.sample.tried).climbed(self.sample.tried(rule), laps=2)
        return {"stage": "grow", "rule": trial.rule.to_tree()}

    def _grown(self, state: Tree, rule: Rule) -> Tree:
        improver, trial = Improver(self.sample.tried), self.sample.tried(rule)
        room = min(self._longest + _SPARE_NUMBERS, rule.size + 1 + rule.size // 3)
        if rule.size >= room:
            return self._ready_to_cut(rule)
        gains, changed = dict(state["gains"]), set()
        enough = max(gains.values(), default=0) / 8
        spans = [span for span in additions(rule) if gains.get(_key(span), np.inf) >= enough]
        found = each_of(lambda span: improver.added(trial, span, finest=2)[0].score, spans)
        gains |= {_key(span): score - trial.score for span, score in zip(spans, found, strict=True)}
        spans.sort(key=lambda span: -gains[_key(span)])
        least = max([LEAST_GAIN, *(gains[_key(span)] / 4 for span in spans)])
        for span in (span for span in spans if gains[_key(span)] >= least):
            if (
                trial.rule.size >= room
                or span.clause in changed
                or span not in additions(trial.rule)
            ):
                continue
            larger = improver.climbed(improver.added(trial, span)[0], span.clause, laps=1)
            if larger.score - trial.score >= least and larger.rule.size <= room:
                trial, gains[_key(span)] = larger, 0
                changed.add(span.clause)
        if not changed:  # Before it ends, those that were left out are tried again.
            return (
                {"gains": {}} if len(spans) < len([*additions(rule)]) else self._ready_to_cut(rule)
            )
        rule = improver.climbed(trial, laps=2 if rule.size > 6 else 6).rule
        keys = {*map(_key, additions(rule))}
        return {"rule": rule.to_tree(), "gains": {k: v for k, v in gains.items() if k in keys}}

    def _ready_to_cut(self, rule: Rule) -> Tree:
        if self._is_quick:
            improver = Improver(self._exactly)
            trial = improver.climbed(self._exactly(rule), laps=4)
            for span in additions(rule) if rule.size < _FEW_NUMBERS else ():
                if span in additions(trial.rule):
                    larger = improver.climbed(improver.added(trial, span)[0], laps=2)
                    trial = larger if larger.score - trial.score >= LEAST_GAIN else trial
            rule = trial.rule
        return {"stage": "cut", "rule": rule.to_tree()}

    def _cut(self, state: Tree, rule: Rule) -> Tree:
        rung: Tree = {
            "rule": rule.to_tree(),
            "clause": None,
            "groups": [],
            "gain": None,
            "value": None,
        }
        if rule.size <= fewest_numbers(self.game):
            ladder = self._up_to_best([rung, *state["ladder"]], self._longest)
            best = self._up_to_best(ladder, self.settings["numbers"])[-1]
            return {"stage": "finish", "rule": best["rule"], "ladder": ladder}
        improver = Improver(self._exactly if self._is_quick else self.sample.tried)
        trial = improver.judge(rule, None)
        shorter, span = improver.shortened(trial)
        if trial.score - shorter.score > 3 * LEAST_GAIN:
            shorter = improver.climbed(improver.recast(shorter), laps=1 if rule.size > 8 else 4)
        rung |= {
            "clause": span.clause,
            "groups": list(span.groups),
            "gain": trial.score - shorter.score,
        }
        return {"rule": shorter.rule.to_tree(), "ladder": [rung, *state["ladder"]]}

    def _up_to_best(self, ladder: list[Tree], most: int) -> list[Tree]:
        """Return it without the cards that are too long, or whose last numbers do not pay."""
        sizes = np.array([self._rule(rung["rule"]).size for rung in ladder])
        worths = np.cumsum([rung["gain"] or 0 for rung in ladder]) - LEAST_GAIN * sizes
        return ladder[: 1 + np.where(sizes <= most, worths, -np.inf).argmax()]

    def _finished(self, state: Tree, rule: Rule) -> Tree:
        is_short = rule.size < _FEW_NUMBERS and self.measurer.seconds * rule.size <= _LAP_SECONDS
        judge = (
            self._exactly if self._is_quick or is_short else self._sample(rule, _FINISHING).tried
        )
        improver = Improver(judge)
        trial = improver.rounded(improver.climbed(judge(rule, None), laps=2))
        return {"stage": "measure", "rule": trial.rule.to_tree()}

    def _measured(self, state: Tree, rule: Rule) -> Tree:
        measurer = self.measurer
        measurer.check_entry(rule, self.sample)
        figures = measurer.figures(rule, self.seed) | {
            "mistakes": measurer.mistakes(rule, self.sample)
        }
        rules = [self._rule(rung["rule"]) for rung in state["ladder"]]
        some = {
            max((n for n, each in enumerate(rules) if each.size <= size), default=0)
            for size in _MEASURED_SIZES
        }
        ladder = [
            rung | {"value": measurer.value(rules[number])}
            if measurer.seconds <= (_RUNG_SECONDS if number in some else _QUICK_SECONDS)
            else rung
            for number, rung in enumerate(state["ladder"])
        ]
        return {"stage": "over", "figures": figures, "ladder": ladder}

    def status(self, state: Tree) -> str | None:
        return "local-optimum" if state["stage"] == "over" else None

    def gauges(self, state: Tree) -> dict[str, float]:
        return {} if state["rule"] is None else {"numbers": self._rule(state["rule"]).size}

    def outcome(self, state: Tree) -> Outcome:
        if state["rule"] is None:
            return Outcome(dict(self.no_result))
        rule, labels = self._rule(state["rule"]), self._rule(state["rule"]).groups.labels
        ladder = [
            {
                "numbers": self._rule(rung["rule"]).size,
                "clause": rung["clause"],
                "groups": [labels[group] for group in rung["groups"]],
                **{key: rung[key] for key in ("gain", "value")},
            }
            for rung in state["ladder"]
        ]
        clauses = [
            {
                "clause": s.clause,
                "groups": [labels[group] for group in s.groups],
                "number": str(s.number),
            }
            for s in rule.printed
        ]
        result = self.no_result | (state["figures"] or {}) | {"numbers": rule.size}
        result |= {"against": "OPTIMAL" if self.settings["against_best"] else "NEAR_OPTIMAL"}
        detail = {"strategy": to_tree(ByCard("the card", rule))}
        return Outcome(result | {"clauses": clauses, "ladder": ladder}, detail)


def _key(span: Span) -> str:
    return f"{span.clause} {span.groups[0]} {span.groups[-1]}"
