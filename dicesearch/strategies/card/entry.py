"""A card, written as a Python entry that makes the same choices."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import compress

from dicesearch.game import Game
from dicesearch.rules.labels import natural
from dicesearch.strategies.card.rule import (
    COUNT,
    GOING_FOR_IT,
    SEATS,
    Rule,
    clauses_of,
    more_is_better,
)

_NEVER = 'float("inf")'
_FOOT = (
    "# While this file is unedited, dicesearch plays it from these numbers, which is quicker.\n# "
)


def source_of(rule: Rule) -> str:
    """Return the text of the entry's file."""
    writer = _Writer(rule)
    parts = [[*writer.mark()], [*writer.play()], [*writer.choose()], [*writer.take_over()]]
    functions = "\n\n\n".join("\n".join(part) for part in parts if part)
    tables = "".join(f"{name} = {table}\n" for name, table in writer.tables.items())
    imports = [
        f"from {module} import {name}\n"
        for module, name in (
            ("fractions", "Fraction"),
            ("functools", "lru_cache"),
            ("math", "floor"),
        )
        if f"{name}(" in functions + tables
    ]
    head = "\n".join(filter(None, [_about(rule.game), "".join(imports), tables]))
    numbers = json.dumps(rule.to_tree(), sort_keys=True)
    return re.sub(" +\n", "\n", f"{head}\n\n{functions}\n\n\n{_FOOT}{numbers}\n")


def rule_in(source: str, game: Game) -> Rule | None:
    """Return the card whose entry has just this text, if there is one."""
    if not source.startswith(_about(game)):
        return None
    try:
        rule = Rule.from_tree(game, dict(json.loads(source.rpartition(_FOOT)[2])))
    except ValueError, TypeError:
        return None
    return rule if source_of(rule) == source else None


def _about(game: Game) -> str:
    return repr(f"A card for {game}, as an entry. Made by dicesearch.") + "\n"


def _literal(number: Fraction) -> str:
    return str(number) if number.denominator == 1 else f'Fraction("{number}")'


@dataclass(frozen=True)
class _Writer:
    rule: Rule

    @cached_property
    def tables(self) -> dict[str, str]:
        """The tables that the functions so far have looked numbers up in."""
        return {}

    def number(self, clause: str, otherwise: object = 0) -> str:
        """Return the expression for a clause's number in the `group` at hand."""
        if not (spans := [span for span in self.rule.spans(clause) if span.number is not None]):
            return str(otherwise)
        labels, name = self.rule.groups.labels, clause.upper().replace(" ", "_")
        if not self.varies(clause):
            self.tables[name] = _literal(spans[0].number or Fraction())
            return name
        key = (lambda label: label) if self.are_numbers else str
        cells = {key(labels[g]): span.number or Fraction() for span in spans for g in span.groups}
        order = sorted(cells, key=lambda label: natural(str(label)))
        self.tables[name] = "{" + ", ".join(f"{k!r}: {_literal(cells[k])}" for k in order) + "}"
        return f"{name}.get(group, {otherwise})"

    def has(self, *clauses: str) -> bool:
        return any(clause in self.rule.numbers for clause in clauses)

    @property
    def group(self) -> str:
        """The expression for the group of a `situation`."""
        groups = self.rule.groups
        if groups.by:
            return groups.by.source
        return "situation" if self.are_numbers else "str(situation)"

    @property
    def are_numbers(self) -> bool:
        """Whether the groups that it has numbers for are named by numbers."""
        labels, game = self.rule.groups.labels, self.rule.game
        return all(
            isinstance(labels[g], int)
            for c in self.rule.numbers
            for g in clauses_of(game)[c]
            if self.varies(c)
        )

    @cached_property
    def minds_group(self) -> bool:
        return any(map(self.varies, self.rule.numbers))

    def varies(self, clause: str) -> bool:
        """Say whether a clause has no one number for all the groups that it is asked about."""
        groups = self.rule.groups
        is_partial = clauses_of(self.rule.game)[clause] != groups.having(groups.is_entered)
        return len(self.rule.spans(clause)) > 1 or (clause in ("share", "bonus") and is_partial)

    @cached_property
    def counts(self) -> dict[str, str]:
        """For each clause that counts something: the expression for that in a `situation`."""
        known = self.rule.groups.counts
        return {
            clause: known[int(clause.removeprefix(COUNT))].source
            for clause in self.rule.kinds.counts
        }

    @cached_property
    def facts(self) -> list[str]:
        """What the mark goes by, beside the situation."""
        game, rules = self.rule.game, self.rule.game.between
        if rules.low_wins:
            return ["my_score"] * bool(rules.entry)
        watches = self.has("behind", "ahead", "chase", "either", "both", "rival")
        follows_on = game.finish == "last-turn" and game.rivals > 1
        return [
            "my_score",
            *["their_score"] * (watches or rules.has_last_turns or not game.goal),
            *["scores"] * follows_on,
            *["seat"] * (follows_on or game.finish == "even-turns" or not game.goal),
            *["round"] * (game.rounds > 1),
            *["busts"] * self.has("careful"),
        ]

    @property
    def minds_situation(self) -> bool:
        return self.minds_group or bool(self.counts)

    def marking(self) -> str:
        """Return the call that gives the mark in a `situation`."""
        given = [*[self.group] * self.minds_group, *self.counts.values(), *self.facts]
        return f"mark({', '.join(given)})"

    def mark(self) -> Iterator[str]:
        if not self.has("mark"):
            return
        game, counts = self.rule.game, [clause.replace(" ", "_") for clause in self.counts]
        least: object = max(game.unit, game.turn.steps(game.least) * game.unit)
        if game.between.entry * game.unit > game.least:
            least = f"{game.between.entry * game.unit} if my_score <= 0 else {least}"
        yield "@lru_cache(4096)"
        yield f"def mark({', '.join([*['group'] * self.minds_group, *counts, *self.facts])}):"
        yield '    """The total to roll for."""'
        yield f"    least = {least}"
        yield from (f"    {line}" for line in (*self._last_turn(), *self._usual_turn()))
        yield "    return max(aim, least)"

    def _lead(self, followed: str) -> str:
        margin, level = (self.number(each, self.rule.game.unit) for each in ("margin", "level"))
        either = margin if margin == level else f"({margin} if {followed} else {level})"
        lead = {"True": margin, "False": level}.get(followed, either)
        return f"their_score - my_score + {lead}"

    @property
    def is_last(self) -> str | None:
        """The expression for whether this is the player's last turn, if it ever is."""
        game = self.rule.game
        if game.between.low_wins or (game.goal and not game.between.has_last_turns):
            return None
        if game.goal:
            return f"their_score >= {game.goal_steps * game.unit}"
        return f"round == {game.rounds}" if game.rounds > 1 else "True"

    def _last_turn(self) -> Iterator[str]:
        if not self.is_last:
            return
        game = self.rule.game
        followed = f"seat < {game.players}"
        if game.finish == "last-turn":
            goal = game.goal_steps * game.unit
            followed = f"scores[seat % {game.players}] < {goal}" if game.rivals > 1 else "False"
        yield f"if {self.is_last}:  # the last turn"
        yield f"    return max({self._lead(followed)}, least)"

    def _usual_turn(self) -> Iterator[str]:
        game, unit, added = self.rule.game, self.rule.game.unit, []
        if self.has("behind", "ahead"):
            early, last = (self.number(clause) for clause in SEATS)
            seated = f" + ({last} if seat == {game.players} else {early})" * self.has(*SEATS)
            yield f"behind = their_score - my_score{seated}"
            part = self.number("behind")
            if self.has("ahead"):
                yield f"part = {self.number('ahead', part)} if behind < 0 else {part}"
            left = f" / Fraction({game.rounds + 1} - round)" * (not game.goal)
            added.append(f"{'part' if self.has('ahead') else part} * behind{left}")
        added += [f"{self.number('chase')} * their_score"] * self.has("chase")
        for clause in self.counts:
            added.append(
                f"{self.number(clause)} * {clause.replace(' ', '_')}{f' * {unit}' * (unit > 1)}"
            )
        yield f"aim = {self.number('mark')}"
        if added:
            yield f"added = {' + '.join(added)}"
            exact = "added" if unit == 1 else f"Fraction(added) / {unit}"
            yield f'aim += floor({exact} + Fraction("1/2")){f" * {unit}" * (unit > 1)}'
        if game.goal:
            yield from self._near_the_goal()
        if self.has("careful"):
            yield f"if busts == {game.between.penalty_busts - 1}:"
            yield f"    aim = min(aim, {self.number('careful', 'aim')})"

    def _near_the_goal(self) -> Iterator[str]:
        game = self.rule.game
        finish = f"{game.goal_steps * game.unit} - my_score"
        if self.has("margin"):
            followed = "True" if game.finish == "last-turn" else f"seat < {game.players}"
            finish = f"max({finish}, {self._lead(followed)})"
        yield f"finish = {finish}"
        pair = "(my_score, their_score)"
        scores = dict(
            zip(GOING_FOR_IT, (f"max{pair}", f"min{pair}", "their_score", "my_score"), strict=True)
        )
        goes = [
            f"{score} >= {self.number(c, _NEVER)}" for c, score in scores.items() if self.has(c)
        ]
        if goes:
            yield f"if {' or '.join(goes)}:  # go for it"
            yield "    aim = finish"
        yield "aim = min(aim, finish)"

    def play(self) -> Iterator[str]:
        if self.rule.groups.stopping:
            names = ["turn_total", *["situation"] * self.minds_situation, *self.facts]
            yield f"def play({', '.join(names)}):"
            yield f"    return turn_total < {self.marking()}"

    def choose(self) -> Iterator[str]:
        groups = self.rule.groups
        if not (groups.throwing or groups.chooses_moves):
            return
        aims = self.has("per die") or groups.chooses_moves
        names = [
            *["turn_total"] * bool(aims and groups.is_entered.any()),
            *["situation"] * bool(groups.throwing and self.minds_situation),
            *(self.facts if aims else ()),
        ]
        yield f"def choose({', '.join(['options', *names])}):"
        total = "turn_total" if "turn_total" in names else "0"
        if groups.throwing and groups.chooses_moves:
            yield "    if isinstance(options[0], str):  # what to throw"
        indent = " " * (8 if groups.chooses_moves else 4)
        yield from (indent + line for line in (self._throw(total) if groups.throwing else ()))
        yield from ("    " + line for line in (self._move(total) if groups.chooses_moves else ()))

    def _grouping(self) -> list[str]:
        return [f"group = {self.group}"] * self.minds_group

    def _throw(self, total: str) -> Iterator[str]:
        if not self.has("per die"):
            yield from self._grouping()
            yield f"return options[min({self.number('throw')}, len(options) - 1)]"
            return
        yield f"short = {self.marking()} - {total}".removesuffix(" - 0")
        yield ""
        yield "def miss(throw):"
        yield '    terms = throw.lower().split("+")'
        yield '    dice = sum(int(term.split("d")[0].strip() or 1) for term in terms)'
        yield f"    spare = {self.number('per die')} * dice - short"
        yield "    return spare < 0, abs(spare)"
        yield ""
        yield "return min(options, key=miss)"

    def _move(self, total: str) -> Iterator[str]:
        game, rules = self.rule.game, self.rule.game.between
        limits = [str(rules.over * game.unit)] if rules.over is not None else []
        limits += [f"{game.goal_steps * game.unit} - my_score"] if rules.is_exact else []
        too_high = "".join(f" or total > {limit}" for limit in limits)
        are_numbers = all(each.isascii() and each.isdigit() for each in game.written.situations)
        sign, none, rank = (
            "-" * rules.low_wins,
            *(("-1", "situation") if are_numbers else ('""', "str(situation)")),
        )
        yield "def worth(move):"
        yield f"    situation, total = move.follows, {total} + move.gain".replace(" 0 + ", " ")
        yield f'    rank = {none} if situation in ("bank", "bust", "wipe") else {rank}'
        yield f'    if situation in ("bust", "wipe"){too_high}:'
        yield '        return -2 if situation == "wipe" else -1, total, rank'
        yield from (f"    {line}" for line in self._worth(sign))
        yield ""
        if more_is_better(game) and self.has("share", "bonus"):
            yield "highest = {str(m.follows): m for m in sorted(options, key=lambda m: m.gain)}"
            yield "return max(highest.values(), key=worth)"
        else:
            yield "return max(options, key=worth)"

    def _worth(self, sign: str) -> Iterator[str]:
        game, groups = self.rule.game, self.rule.groups
        rolls_on = ['situation != "bank"']
        if groups.stopping:
            forced = groups.is_entered & ~game.written.may_stop
            if must := "str(situation) in MUST_THROW or " * bool(forced.any()):
                self.tables["MUST_THROW"] = repr(tuple(compress(game.written.situations, forced)))
            rolls_on.append(f"({must}total < {self.marking()})")
        yield f"if {' and '.join(rolls_on)}:  # it rolls on"
        yield from (f"    {line}" for line in self._grouping())
        counts = ["total", *[self.number("bonus")] * self.has("bonus")]
        counts += [f"{self.number('share')} * ({self.number('mark')} - total)"] * self.has("share")
        yield f"    return 0, {sign}({' + '.join(counts)}), {sign}total, rank"
        enough = f"{game.goal_steps * game.unit} - my_score" if game.goal else _NEVER
        if self.is_last:
            enough = f"(their_score - my_score + {game.unit} if {self.is_last} else {enough})"
        if enough != _NEVER:
            yield f"if total >= {enough}:  # it finishes"
            yield "    return 1, total, total, rank"
        yield f"return 0, {sign}total, {sign}total, rank"

    def take_over(self) -> Iterator[str]:
        game, declines = self.rule.game, self.has("afresh")
        if not game.take_over:
            return
        has_last_turns = game.between.has_last_turns
        scores = ", my_score" + ", their_score" * has_last_turns
        yield f"def take_over(situation, total{scores * declines}):"
        yield from (f"    {line}" for line in self._grouping())
        if declines:
            going = f" and max(my_score, their_score) < {game.goal_steps * game.unit}"
            yield f"    if my_score >= {self.number('afresh', _NEVER)}{going * has_last_turns}:"
            yield "        return False"
        yield f"    return total >= {self.number('take', _NEVER)}"
