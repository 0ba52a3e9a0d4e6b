"""Makes a card better: by climbing on its numbers, by adding or dropping one, and by rounding."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.threads import in_parallel
from dicesearch.runner.deadline import seconds_left
from dicesearch.search.card.sample import Trial
from dicesearch.strategies.card.rule import (
    COUNT,
    GOING_FOR_IT,
    NEAR_THE_GOAL,
    SEATS,
    Rule,
    Span,
    clauses_of,
    numbers_for,
)

NEEDED = "mark", "per die", "throw"
"""A card has these clauses, for all their groups, wherever they mean anything."""
_NOISE = 1e-10
LEAST_GAIN, _TRIFLE = 3e-5, 1e-5
"""A number must add so much to the chance of winning; and a less round one, so much."""
_MOST_LAPS, _RETUNED = 12, 4
_MOST_COUNTS = 4
"""A player is asked to count no more things than this, beside what tells the groups apart."""
_FAMILIES = {"mark", "share", "bonus"}, {*GOING_FOR_IT}, {"behind", "ahead"}


def fewest_numbers(game: Game) -> int:
    """Return the size of the plainest card."""
    return max(1, sum(clause in NEEDED for clause in clauses_of(game)))


def first_guess(game: Game) -> Rule:
    """Return the card to start from. Each group has a mark and a share that go by its risk.

    A keep's bonus and the mark only gain together, so adding one number at a time misses both.
    """
    rule, gain = Rule(game, {}), game.turn.usual_gain * game.unit
    risks = rule.groups.risks
    marks = gain * np.sqrt(risks.mean() / risks)
    usual = {"mark": marks, "share": risks, "per die": gain / 2 + 0 * risks, "throw": 0 * risks}
    for clause, groups in clauses_of(game).items():
        for group in groups if clause in usual else ():
            numbers = numbers_for(game, clause)
            place = min(bisect_left(numbers, usual[clause][group]), len(numbers) - 1)
            rule = rule.with_span(Span(clause, (group,), numbers[place]))
    return rule


def additions(rule: Rule) -> Iterator[Span]:
    """Yield each way to give it one more number: the groups to get that, with their present one."""
    for clause in clauses_of(rule.game):
        if clause in SEATS and not {"behind", "ahead"} & {*rule.numbers}:
            continue
        if clause.startswith(COUNT) and len({clause, *rule.kinds.counts}) > _MOST_COUNTS:
            continue
        for span in rule.spans(clause):
            groups, is_blank = span.groups, span.number is None
            ends = [groups[:cut] for cut in range(1, len(groups) + is_blank)]
            ends += [groups[cut:] for cut in range(1, len(groups))]
            yield from (span._replace(groups=each) for each in ends)


@dataclass(frozen=True)
class Improver:
    """`judge(rule, like)` tries a rule out, and may be quicker for being given a like trial."""

    judge: Callable[[Rule, Trial | None], Trial]

    def _with(self, trial: Trial, span: Span) -> Trial:
        seconds_left()
        return self.judge(trial.rule.with_span(span), trial)

    def tuned(self, trial: Trial, span: Span, stride: int, finest: int = 1) -> tuple[Trial, Span]:
        """Return the best number for a span that shortening strides find, which may be its own."""
        numbers, best = numbers_for(trial.rule.game, span.clause), trial
        place = _usual_place(span, numbers) if span.number is None else numbers.index(span.number)
        if span.number is None:
            best, stride = (
                self._with(trial, span._replace(number=numbers[place])),
                max(1, len(numbers) // 5),
            )
        tried, most = {place}, best.rule.size + (span not in best.rule.spans(span.clause))
        while stride >= finest:
            for further in (place + stride, place - stride):
                if (further := min(max(further, 0), len(numbers) - 1)) in tried:
                    continue
                tried.add(further)
                found = self._with(best, span._replace(number=numbers[further]))
                if found.score > best.score + _NOISE and found.rule.size <= most:
                    best, place = found, further
                    break
            else:
                stride = min(stride - 1, (stride + 1) // 2)
        return best, span._replace(number=numbers[place])

    def added(self, trial: Trial, span: Span, finest: int = 1) -> tuple[Trial, Span]:
        """Return the card with one of its `additions`."""
        return self.tuned(
            trial, span, 8, finest if len(numbers_for(trial.rule.game, span.clause)) > 20 else 1
        )

    def climbed(
        self, trial: Trial, clause: str | None = None, stride: int = 2, laps: int = _MOST_LAPS
    ) -> Trial:
        """Return the card after tuning each of its numbers in turn, or one clause's, while it
        gains."""
        for _ in range(laps):
            before = trial
            for span in before.rule.printed:
                if clause in (None, span.clause) and span in trial.rule.spans(span.clause):
                    trial = self.tuned(trial, span, stride)[0]
            if trial.score < before.score + _TRIFLE / 10:
                break
        return trial

    def shortened(self, trial: Trial) -> tuple[Trial, Span]:
        """Return the card without the number that it misses least, and which that was."""
        ways = [
            (span, number) for span in trial.rule.printed for number in _without(trial.rule, span)
        ]
        found = each_of(lambda way: self._with(trial, way[0]._replace(number=way[1])), ways)
        likely = sorted(range(len(ways)), key=lambda way: -found[way].score)[:_RETUNED]

        def retuned(way: int) -> tuple[Trial, Span]:
            span, shorter = ways[way][0], found[way]
            for other in shorter.rule.printed:
                is_near = other.clause == span.clause or any(
                    {other.clause, span.clause} <= each for each in _FAMILIES
                )
                is_there = other in shorter.rule.spans(other.clause)
                if is_near and is_there and {*other.groups} & {*span.groups}:
                    shorter = self.tuned(shorter, other, 4)[0]
            return shorter, span

        return max(each_of(retuned, likely), key=lambda each: each[0].score)

    def recast(self, trial: Trial) -> Trial:
        """Return the card after trying each number for going for it on each of the other scores."""
        for span in [span for span in trial.rule.printed if span.clause in GOING_FOR_IT]:
            without = trial.rule.with_span(span._replace(number=None))
            for other in (span._replace(clause=clause) for clause in GOING_FOR_IT):
                if other.clause != span.clause and other.clause not in trial.rule.numbers:
                    found = self.tuned(self.judge(without.with_span(other), trial), other, 8)[0]
                    trial = found if found.score > trial.score + _NOISE else trial
        return trial

    def rounded(self, trial: Trial) -> Trial:
        """Return the card with fewer or rounder numbers, wherever that costs a trifle."""
        for span in [*trial.rule.printed]:
            for number in (
                _plainer(trial.rule, span) if span in trial.rule.spans(span.clause) else ()
            ):
                found = self._with(trial, span._replace(number=number))
                saved = trial.rule.size - found.rule.size
                if found.score > trial.score - (saved * LEAST_GAIN or _TRIFLE):
                    trial = found
                    break
        return trial


def each_of[Found](function: Callable[[Any], Found], items: Sequence[Any]) -> list[Found]:
    """Return what the function gives for each item, on all the threads."""
    found: dict[int, Found] = {}
    in_parallel(lambda place, _: found.update({place: function(items[place])}), len(items), 1)
    return [found[place] for place in range(len(items))]


def _usual_place(span: Span, numbers: list[Fraction]) -> int:
    """Return where to begin the search for a new number."""
    share = dict.fromkeys(NEAR_THE_GOAL, 0.8) | {"behind": 0.3, "ahead": 0.3, "chase": 0.1}
    is_signed = span.clause.startswith(COUNT) or span.clause in (*SEATS, "bonus")
    return int(len(numbers) * share.get(span.clause, 0.5 if is_signed else 0.4))


def _without(rule: Rule, span: Span) -> Iterator[Fraction | None]:
    """Yield what may stand in a number's place to save it: none, or a neighbour's."""
    spans = rule.spans(span.clause)
    place = spans.index(span)
    yield from [None] * (span.clause not in NEEDED)
    beside = (each.number for each in spans[max(0, place - 1) : place + 2] if each != span)
    yield from (each for each in beside if each is not None)


def _plainer(rule: Rule, span: Span) -> Iterator[Fraction | None]:
    """Yield those, and then the rounder numbers nearby."""
    yield from _without(rule, span)
    number = span.number
    assert number is not None
    numbers = numbers_for(rule.game, span.clause)
    place = numbers.index(number)
    near = [n for n in numbers[max(0, place - 3) : place + 4] if _roundness(n) > _roundness(number)]
    yield from sorted(near, key=lambda n: (-_roundness(n), abs(n - number)))[:3]


def _roundness(number: Fraction) -> int:
    """Return more for a number that is easier to keep in mind."""
    if number.denominator > 1:
        return (abs(number.numerator) == 1) * (1 + (number.denominator in (2, 4, 5, 10, 20, 50)))
    digits = str(abs(number)).rstrip("0")
    return 2 if len(digits) == 1 else int(digits.endswith("5"))
