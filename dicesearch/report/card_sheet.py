"""A card in words: the steps by which a player finds the mark, and what to do with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from dicesearch.game import Game
from dicesearch.phrases import counted, listed
from dicesearch.rules.labels import natural
from dicesearch.strategies.card.groups import Count
from dicesearch.strategies.card.rule import COUNT, NEAR_THE_GOAL, SEATS, Rule, more_is_better
from dicesearch.strategies.reach import links_of
from dicesearch.turn.interface import Label

_ORDINALS = "1st", "2nd", "3rd"


class Step(NamedTuple):
    """A bold `title`, some `text`, and perhaps `cells`: a number under each of some heads."""

    title: str
    text: str
    heading: str = ""
    cells: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Wording:
    """Puts a rule in the words of its game."""

    rule: Rule

    def word(self, name: object) -> str:
        """Return what the game calls a field, an item, its `points` or its `situation`."""
        usual = "dice left" if name == "dice to throw" else str(name).replace("_", " ")
        return self.rule.game.own_words.names.get(str(name), usual)

    def count(self, count: Count) -> str:
        """Return a count as a player would name it: shotguns, red dice among the brains."""
        fields = [
            self.word(f"number {f + 1}" if isinstance(f, int) else f or "situation")
            for f in count.fields
        ]
        return (
            f"{self.word(count.item)} among the {listed(fields)}"
            if count.how == "items"
            else fields[0]
        )

    @property
    def heading(self) -> str:
        """What tells the groups apart."""
        by = self.rule.groups.by
        return self.count(by) if by else self.word(self.rule.game.turn.situation_word)

    def points(self, number: Fraction | int) -> str:
        """Return a score, with the game's word for it if it has one."""
        word = self.rule.game.own_words.names.get("points")
        return f"{int(number):,} {word}" if word else f"{int(number):,}"

    def number(self, clause: str, number: Fraction | None) -> str:
        """Return one of the card's numbers as it is printed."""
        if number is None:
            return "none" if clause not in (*NEAR_THE_GOAL, "take") else "never"
        if clause == "throw":
            return _ORDINALS[int(number)] if number < 3 else f"no. {number + 1}"
        number *= self.rule.game.unit if clause.startswith(COUNT) else 1
        sign = "+" * (number > 0 and (clause.startswith(COUNT) or clause in ("bonus", *SEATS)))
        return sign + (f"{int(number):,}" if number.denominator == 1 else str(number))

    def _step(self, clause: str, title: str, text: str, blank: str = "") -> Iterator[Step]:
        """Yield a clause's step, if the card has it. `{}` in the text stands for its number."""
        if clause not in self.rule.numbers:
            return
        spans, labels = self.rule.spans(clause), self.rule.groups.labels
        if len(spans) == 1:
            yield Step(title, text.replace("{}", self.number(clause, spans[0].number)))
            return
        sharing: dict[Fraction | None, list[Label]] = {}
        for span in spans:
            sharing.setdefault(span.number, []).extend(labels[group] for group in span.groups)
        cells = [
            (groups_text(these), blank if n is None and blank else self.number(clause, n))
            for n, these in sharing.items()
        ]
        cells.sort(key=lambda cell: natural(cell[0]))
        yield Step(
            title,
            text.replace("{}", "this part" if "{} of" in text else "this much"),
            self.heading,
            cells,
        )

    def steps(self) -> list[Step]:
        """Return the whole card."""
        return [*self._usual_mark(), *self._limits(), *self._playing()]

    def _usual_mark(self) -> Iterator[Step]:
        game, has = self.rule.game, self.rule.numbers.__contains__
        rival = "your rival" if game.rivals == 1 else "your best rival"
        if game.rounds == 1 and not (game.goal or game.between.low_wins):
            return
        yield from self._step("mark", "Your mark", "Start from {}.")
        for clause in self.rule.kinds.counts:
            count = self.count(self.rule.groups.counts[int(clause.removeprefix(COUNT))])
            yield from self._step(clause, f"Count the {count}", "For each, change the mark by {}.")
        spread = "" if game.goal else ", divided by the rounds left (this one too)"
        both = "" if has("ahead") else " When ahead, take the same part off."
        yield from self._step(
            "behind", "Keep pace", f"Add {{}} of what you are behind {rival}{spread}.{both}"
        )
        text = f"Take off {{}} of your lead over {rival}{spread}."
        yield from self._step("ahead", "When ahead", text, "as behind" if has("behind") else "")
        for clause, who in zip(SEATS, ("If you do not sit last", "If you sit last"), strict=True):
            if (number := self.rule.only_steps(clause) * game.unit) and (
                has("behind") or has("ahead")
            ):
                more = f"{self.points(abs(number))} {'more' if number > 0 else 'less'}"
                yield Step(who, f"In keeping pace, count {rival}'s score as {more} than it is.")
        yield from self._step("chase", "As the game goes on", f"Add {{}} of {rival}'s score.")
        if self.rule.kinds.counts or any(map(has, ("behind", "ahead", "chase"))):
            nearest = "whole number" if game.unit == 1 else f"{game.unit:,}"
            yield Step("Round", f"Take the nearest {nearest}. A half goes up.")

    def _limits(self) -> Iterator[Step]:
        game, rules = self.rule.game, self.rule.game.between
        if "mark" not in self.rule.numbers:
            return
        if game.goal:
            goal, rival = (
                self.points(game.goal_steps * game.unit),
                "a rival" if game.rivals > 1 else "your rival",
            )
            yield Step(
                "Near the goal",
                "Your mark is never more than you need to finish."
                if "margin" in self.rule.numbers
                else f"Your mark is never more than you need to finish, on {goal}.",
            )
            sitting = " If you sit last, the goal is enough." * (game.finish == "even-turns")
            text = f"To finish, you need {goal} and a lead of {{}}.{sitting}"
            yield from self._step("margin", "The finish", text, "any")
            for clause, who in (
                ("either", "anyone has"),
                ("both", f"you and {rival} each have"),
                ("rival", f"{rival} has"),
                ("own", "you have"),
            ):
                text = f"Once {who} {{}} banked, your mark is all that you need to finish."
                yield from self._step(clause, "Go for it", text)
        text = (
            f"After {counted(rules.penalty_busts - 1, 'bust')} in a row, your mark is at most {{}}."
        )
        yield from self._step("careful", "Avoid the penalty", text, "as it is")
        if not rules.low_wins and (rules.has_last_turns or not game.goal):
            yield from self._last_turn()
        least = [
            f"With no score yet, your mark is at least {self.points(rules.entry * game.unit)}."
        ] * (rules.entry * game.unit > game.least)
        if game.least > game.unit or rules.entry:
            always = max(1, game.turn.steps(game.least)) * game.unit
            least.append(f"It is always at least {self.points(always)}.")
        elif self.rule.groups.stopping and _can_stop_without_gain(game):
            least.append("Never bank a total of 0.")
        yield from [Step("The least", " ".join(least))] * bool(least)

    def _last_turn(self) -> Iterator[Step]:
        game = self.rule.game
        when = "In the last round" if not game.goal else "Once a rival has reached the goal"
        text = f"{when}, " if game.goal or game.rounds > 1 else ""
        text += "your mark is just what takes you into the lead."
        yield Step("The last turn", text[0].upper() + text[1:])
        spans, labels = self.rule.spans("level"), self.rule.groups.labels
        if level := [labels[g] for span in spans if span.number is not None for g in span.groups]:
            where = f", with {self.heading} {groups_text(level)}" * (len(spans) > 1)
            yield Step("A tie", f"If nobody has a turn after that one{where}, a tie is enough.")
        if game.finish != "last-turn" or game.rivals > 1:
            others = (
                "the next player is short of the goal"
                if game.finish == "last-turn"
                else "you do not sit last"
            )
            if not game.goal:
                yield from self._step(
                    "margin",
                    "With others to follow",
                    f"If {others}, make that a lead of {{}}.",
                    "any",
                )
            elif "margin" in self.rule.numbers:
                yield Step(
                    "With others to follow",
                    f"If {others}, aim instead for the lead that you need to finish.",
                )

    def _playing(self) -> Iterator[Step]:
        game, groups, has = self.rule.game, self.rule.groups, self.rule.numbers.__contains__
        yield from self._step(
            "take", "Taking over", "Take the dice over if they come with {} or more."
        )
        yield from [Step("Taking over", "Always start afresh.")] * (
            game.take_over and not has("take")
        )
        unless = ", except in your last turn" * game.between.has_last_turns
        text = f"Once you have {{}} banked, take nothing over{unless}."
        yield from self._step("afresh", "Starting afresh", text)
        short = "that you are short of your mark" if groups.is_entered.any() else "of your mark"
        text = f"Throw one die for every {{}} {short}, rounding up; or the most that you may."
        yield from self._step("per die", "What to throw", text)
        yield from self._throws()
        if groups.chooses_moves:
            yield from self._moves()
        if groups.stopping:
            own = f", which goes by the {self.heading}" * (len(self.rule.spans("mark")) > 1)
            word = game.own_words.names.get("points")
            total = f"{word} this turn are" if word else "total this turn is"
            yield Step("Roll or bank", f"Roll while your {total} below your mark{own}. Then bank.")

    def _throws(self) -> Iterator[Step]:
        written, first = self.rule.game.written, self.rule.game.written.first_throw
        lists = {
            ", ".join(written.labels[label] for label in written.throw_label[low:high])
            for low, high in pairwise(first)
            if high - low > 1
        }
        which = (
            f": {lists.pop()}" if len(lists) == 1 else ", as the rules list them; or else the last"
        )
        for step in self._step("throw", "What to throw", f"Take the {{}} of the throws{which}."):
            yield step._replace(text=step.text.replace("the this part", "this one"))

    def _moves(self) -> Iterator[Step]:
        game, has = self.rule.game, self.rule.numbers.__contains__
        most = "least" if game.between.low_wins else "most"
        are_numbers = all(label.isdigit() for label in game.written.situations)
        word = self.word(game.turn.situation_word)
        more = "more dice" if word.startswith("dice") else f"the higher {word}"
        then = f"that leaves {more}" if are_numbers else "that comes last by name"
        finishing = ""
        if not game.between.low_wins:
            aims = ["reach the goal"] * bool(game.goal)
            aims += ["take the lead in your last turn"] * (
                game.between.has_last_turns or not game.goal
            )
            finishing = f"First comes the highest keep that you would bank to {' or '.join(aims)}. "
        if not (has("share") or has("bonus")):
            text = f"{finishing}Else keep what scores {most}. Of equals, take the one {then}."
            yield Step("What to keep", text if finishing else text.replace("Else k", "K"))
            return
        alike = f"Of keeps with the same {word}, mind only the highest. " * more_is_better(game)
        yield Step(
            "What to keep",
            f"{finishing}{alike}A keep counts as the total that it gives you, plus a bonus if "
            f"you would roll on from there. Take the one that counts {most}. Of equals, take the "
            f"one that scores {most}, and then the one {then}.",
        )
        text = (
            "It is {} of what that total is short of its mark in step 1. Past that, it is a loss."
        )
        yield from self._step("share", "The bonus", text)
        also = "Add" if has("share") else "It is"
        yield from self._step("bonus", "The bonus", f"{also} {{}}.")


def groups_text(labels: Sequence[Label]) -> str:
    """Return some groups as a cell's head: 1-3, or 2, 12."""
    ordered = sorted(labels, key=lambda label: natural(str(label)))
    runs: list[list[Label]] = []
    for label in ordered:
        if runs and isinstance(label, int) and runs[-1][-1] == label - 1:
            runs[-1].append(label)
        else:
            runs.append([label])
    return ", ".join(f"{r[0]}-{r[-1]}" if len(r) > 2 else ", ".join(map(str, r)) for r in runs)


def _can_stop_without_gain(game: Game) -> bool:
    """Whether a move that gains nothing leads to a turn state that allows stopping."""
    links = links_of(game.general_turn)
    return bool(((links.gain == 0) & (links.target < links.stoppable)).any())
