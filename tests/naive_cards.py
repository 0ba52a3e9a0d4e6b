"""A card's turn, by plain recursion over the rules as written."""

from collections import Counter
from fractions import Fraction
from functools import cache

from dicesearch.rules.dice_names import dice_in
from dicesearch.rules.written import BANK, BUST, WIPE
from dicesearch.strategies.card.rule import Moments


def endings(rule, at):
    """The chance of a BUST, of a WIPE and of each total banked, in steps."""
    game, written, groups = rule.game, rule.game.written, rule.groups
    moments = Moments.at(game, *at)
    marks, enough = rule.marks(moments)[0][rule.kinds.of_written], moments.enough(game)[0]

    def number(clause, situation):
        return rule.numbers.get(clause, [None] * 99)[groups.of_written[situation]] or Fraction()

    def rolls_on(situation, total):
        return situation >= 0 and (not written.may_stop[situation] or total < marks[situation])

    def worth(move):
        after, total = move
        if after in (BUST, WIPE):
            return -1 - (after == WIPE), total
        name = written.situations[after] if after >= 0 else ""
        rank, counts = (after >= 0, int(name) if name.isdigit() else name), total * game.unit
        if rolls_on(after, total):
            short = number("mark", after) - counts
            counts += number("bonus", after) + number("share", after) * short
        elif total >= enough:
            return 1, total, rank
        return 0, game.between.sign * counts, game.between.sign * total, rank

    def throw_in(situation, total):
        throws = range(*written.first_throw[situation : situation + 2])
        if "per die" not in rule.numbers:
            return throws[min(int(number("throw", situation)), len(throws) - 1)]
        wanted = (marks[situation] - total) * game.unit / rule.numbers["per die"][0]
        dice = {throw: dice_in(written.labels[written.throw_label[throw]]) for throw in throws}
        enough = [throw for throw in throws if dice[throw] >= wanted]
        return min(enough, key=dice.get) if enough else max(throws, key=dice.get)

    @cache
    def thrown(situation, total):
        found, throw = Counter(), throw_in(situation, total)
        for roll in range(*written.first_roll[throw : throw + 2]):
            moves = range(*written.first_move[roll : roll + 2])
            moves = [(written.follows[m], total + written.gain[m] // game.unit) for m in moves]
            moves = dict(sorted(moves)).items() if game.between.sign > 0 else moves
            after, reached = max(moves, key=worth, default=(BUST, 0))
            if rolls_on(after, reached):
                ends = thrown(after, reached)
            elif after == BANK or after >= 0:
                ends = {reached * (reached >= game.between.least(at.own)): 1}
            else:
                ends = {after: 1}
            for end, chance in ends.items():
                found[end] += written.chance[roll] * chance
        return found

    return thrown(written.start, 0)
