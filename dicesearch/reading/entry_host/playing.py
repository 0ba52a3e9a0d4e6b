"""Really plays an entry's turns, and so asks it only about what comes up."""

from bisect import bisect
from random import Random
from typing import Any, NamedTuple

from dicesearch.reading.entry_host.faults import chance_of
from dicesearch.reading.entry_host.parameters import Bound
from dicesearch.reading.entry_host.scores import Asker

_BANK, _BUST = -1, -2
_MOST_THROWS = 1_000_000


class Rules(NamedTuple):
    """The lists of `kernels.turn.written.Rules`, with each roll's chance or an earlier one's."""

    may_stop: list[bool]
    first_throw: list[int]
    first_roll: list[int]
    upto: list[float]
    first_move: list[int]
    gain: list[int]
    follows: list[int]


class TurnPlayer(NamedTuple):
    """Puts the `asker`'s questions one at a time. The `situations` are as the entry sees them."""

    asker: Asker
    rules: Rules
    situations: list[Any]

    def _says(self, function: Bound, known: dict[str, Any], dice: Random) -> bool:
        self.asker.note(function, arguments := [known[fact] for fact in function.facts])
        return dice.random() < chance_of(function.call, arguments, self.asker.file)

    def play(self, turn: list[int], dice: Random) -> tuple[int, int, int]:
        """Return the ending, the total and the situation of a turn.

        It is given as its opening, the highest total that does not bust, the situation on offer or
        -1 and that offer's total; and then the position as `Asker.rule_at` takes it.
        """
        (situation, over, offer, offered, *position), asker, rules = turn, self.asker, self.rules
        (least, need, *_), known, total = position, asker.known_at(position), 0
        if offer >= 0 and asker.taker:
            known.update(situation=self.situations[offer], total=offered * asker.setup.unit)
            if self._says(asker.taker, known, dice):
                situation, total = offer, offered
        for thrown in range(_MOST_THROWS):
            known.update(situation=self.situations[situation], total=total * asker.setup.unit)
            is_free = thrown and rules.may_stop[situation] and total >= least
            if total > over or (
                is_free and (total >= need or not self._says(asker.play, known, dice))
            ):
                return _BANK, total, situation
            throw = asker.chooser.throw_in(situation, known) if asker.chooser else 0
            number = rules.first_throw[situation] + throw
            low, high = rules.first_roll[number : number + 2]
            roll = bisect(rules.upto, dice.random(), low, high - 1)
            move, stop = rules.first_move[roll], rules.first_move[roll + 1]
            if move == stop:
                break
            if asker.chooser and stop - move > 1:
                move += asker.chooser.move_with(situation, throw, roll - low, known)
            total += rules.gain[move]
            if rules.follows[move] < 0:
                return rules.follows[move], total, situation
            situation = rules.follows[move]
        return _BUST, total, situation
