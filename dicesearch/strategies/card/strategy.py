"""A card as a strategy. It makes every choice itself."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from dicesearch.errors import InputError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints, padded
from dicesearch.positions.openings import start_policy
from dicesearch.positions.spaces import Lines
from dicesearch.positions.turn_table import TurnTable
from dicesearch.rules.between_turns import NO_LIMIT, TIE_BREAK, Offer, Phase, Position, with_score
from dicesearch.rules.written import BUST, WIPE
from dicesearch.strategies.base import Strategy, other_game
from dicesearch.strategies.card.rule import Moments, Rule, more_is_better
from dicesearch.turn.interface import Games, Play


@dataclass(frozen=True, eq=False)
class ByCard(Strategy):
    """It follows a `rule`. The modules that call kernels are imported on use."""

    kind = "card"
    looks_at = "scores"
    sees_rivals = True

    rule: Rule = field(repr=False)

    def require_fit(self, game: Game) -> None:
        if game != replace(self.rule.game, ties=game.ties):
            raise other_game(self.name, self.rule.game, game)

    @property
    def sees_seat(self) -> bool:
        return not (self.rule.game.goal and self.rule.game.between.seats_alike)

    @property
    def goes_by_gaps(self) -> bool:
        return True

    def decides_past_goal(self, game: Game) -> bool:
        return True

    def decides_last_turns(self, game: Game) -> bool:
        return True

    @property
    def decides_moves(self) -> bool:
        return True

    @property
    def decides_taking_over(self) -> bool:
        return True

    def view(self, game: Game, seat: int, scores: Ints, which: Ints) -> Ints:
        return scores[:, which]

    def play_keys(self, game: Game, phase: Phase, scores: Ints) -> tuple[Any, ...]:
        from dicesearch.strategies.card.turns import CardTurns, find_distinct_plans

        plans = CardTurns.from_scores(game, phase._replace(offer=None), scores).build_plans(
            self.rule
        )
        different, which = find_distinct_plans(plans)
        known = vars(self).setdefault("_plans", {})
        numbers = [known.setdefault(plan.tobytes(), len(known)) for plan in different]
        return (np.array(numbers)[which],)

    def play_at(self, game: Game, at: Position, drawn: int = 0) -> Play:
        rule, turn = self.rule, game.general_turn_of(at.seat)
        kinds = rule.kinds.of_written[rule.groups.shared_with(at.seat)]
        moments = Moments.at(game, *at)
        marks, least = rule.marks(moments)[0][kinds], game.between.least(at.own)
        columns = turn.numbering.source_state[: len(turn.situations)]
        roll = 1.0 * (np.arange(marks.max())[:, None] < marks[columns])
        least_taken = rule.least_taken(moments)[0][kinds][columns]
        totals = np.arange(1 + least_taken.max(initial=0, where=least_taken < NO_LIMIT))
        takes = 1.0 * (totals[:, None] >= least_taken)
        if game.classic:  # Its own turn has a column for each point.
            own = game.turn_of(at.seat)
            play = own.follow(np.broadcast_to(roll, (len(roll), len(own.situations))).copy(), least)
        else:
            play = turn.follow_choices(roll, *self._picks(game, at, kinds, marks), least)
        return start_policy(game, at, play, takes)

    def _picks(self, game: Game, at: Position, kinds: Ints, marks: Ints) -> tuple[Ints, Ints]:
        """What it throws and takes at each [total, situation], by the rules as written."""
        from dicesearch.kernels.turn.card_model import SMALL_THROW_PENALTY
        from dicesearch.strategies.card.turns import get_throw_sizes

        rule, turn = self.rule, game.general_turn_of(at.seat)
        written, count = turn.written, len(kinds)
        if not turn.has_choices:
            return np.zeros((1, count), np.int32), np.zeros(1, np.int32)
        offered = game.goal_steps - game.between.floor if game.take_over else 0
        top = (
            max(int(marks.max()), offered) + turn.max_forced_gain + 1
            if turn.model.stoppable_count or turn.max_forced_gain
            else 1
        )
        totals = np.arange(top)[:, None]
        owners = np.arange(count).repeat(np.diff(written.first_throw))
        if per_die := rule.only_steps("per die"):
            spare = per_die * get_throw_sizes(game, at.seat) - (marks[owners] - totals)
        else:
            spare = (
                get_throw_sizes(game, at.seat)
                - rule.by_kind("throw", 1)[kinds[owners]]
                + 0 * totals
            )
        throws = _first_best(
            -np.where(spare < 0, SMALL_THROW_PENALTY - spare, spare), written.first_throw
        )
        # A row has the throw, and then the move for each of that throw's rolls.
        if not rule.groups.chooses_moves:  # Then all who make one throw share a row.
            rows = np.zeros((throws.max() + 1, 1 + np.diff(written.first_roll).max()), np.int32)
            rows[:, 0] = np.arange(len(rows))
            return (1 + throws * rows.shape[1]).astype(np.int32), np.insert(rows, 0, 0)
        moves = self._moves(game, at, kinds, marks, totals)
        first_roll = written.first_roll[written.first_throw[:-1] + throws]
        lengths = 1 + np.maximum.reduceat(np.diff(written.first_roll), written.first_throw[:-1])
        owner, place = np.arange(count).repeat(lengths), np.concatenate([*map(np.arange, lengths)])
        rolls = (first_roll[:, owner] + place - 1).clip(0, moves.shape[1] - 1)
        rows = np.where(place, np.take_along_axis(moves, rolls, axis=1), throws[:, owner])
        starts = 1 + totals * len(owner) + np.flatnonzero(place == 0)
        return starts.astype(np.int32), np.append(0, rows).astype(np.int32)

    def _moves(self, game: Game, at: Position, kinds: Ints, marks: Ints, totals: Ints) -> Ints:
        """Which move it takes at each [total, roll]."""
        from dicesearch.kernels.turn.card_model import BONUS_DENOMINATOR
        from dicesearch.strategies.card.turns import get_state_ranks

        rule, written = self.rule, game.general_turn_of(at.seat).written
        sign, count = game.between.sign, len(kinds)
        after, follows = totals + written.gain // game.unit, written.follows
        goes_on, kind = follows >= 0, kinds[follows.clip(0)]
        goes_on = goes_on & ((after < marks[follows.clip(0)]) | ~written.may_stop[follows.clip(0)])
        bonus, share = (part[kind] for part in rule.bonuses(BONUS_DENOMINATOR))
        counts, span = (
            BONUS_DENOMINATOR * after + goes_on * (bonus - share * after),
            int(after.max()) + 1,
        )
        finishes = ~goes_on & (after >= Moments.at(game, *at).enough(game))
        lost = (follows == BUST) | (after > game.between.highest(at.own))
        worths = np.where(finishes, after + 2**42, sign * (counts * span + after))
        worths = np.where(lost, after - 2**42, worths)
        worths = np.where(follows == WIPE, after - 2**43, worths) * (count + 1)
        if more_is_better(game):
            rolls = np.arange(len(written.chance)).repeat(np.diff(written.first_move))
            _, alike = np.unique(np.stack([rolls, follows]), axis=1, return_inverse=True)
            np.maximum.at(highest := 0 * written.gain, alike.ravel(), written.gain)
            worths[:, written.gain < highest[alike.ravel()]] = -(2**62)
        return _first_best(
            worths + (follows >= 0) * get_state_ranks(game, at.seat)[follows.clip(0)],
            written.first_move,
        )

    def turn_table(self, game: Game, last_turns: bool = False) -> TurnTable:
        """That of a race's main part. Everywhere else it gives `turns_along`."""
        from dicesearch.strategies.card.turns import CardTurns

        rules, scores = game.between, np.arange(game.between.floor, game.goal_steps)
        own, best = (each.ravel() for each in np.meshgrid(scores, scores, indexing="ij"))
        tables, rows = list[Floats](), []
        for seat in range(game.players if self.sees_seat else 1):
            everybody = with_score([best] * game.players, seat, own)
            turns = CardTurns.from_scores(game, rules.phase(seat), everybody)
            ended, which = turns.compute_distributions(self.rule)
            rows.append(which + sum(map(len, tables)))
            tables.append(ended)
        ended = np.vstack(
            [padded(each, max(table.shape[1] for table in tables)) for each in tables]
        )
        return TurnTable(ended, np.reshape(rows, (1, -1, len(scores), len(scores))), rules.floor)

    def turns_along(self, game: Game, lines: Lines) -> tuple[Floats, Ints]:
        from dicesearch.strategies.card.turns import CardTurns

        if lines.phase.part == TIE_BREAK and game.players > 2:
            raise InputError(
                "A card's tie-breaks are solved only for two. It can be simulated, with intervals: "
                f"use {game.command('simulate', self.name, 'NEAR_OPTIMAL')}."
            )
        scores = np.broadcast_arrays(*lines.with_own(lines.own[None]), lines.lowest[:, None])[:-1]
        turns = CardTurns.from_scores(game, lines.phase, [*map(np.ravel, scores)])
        ended, which = turns.compute_distributions(self.rule)
        return ended, which.reshape(scores[0].shape)

    def sample(self, game: Game, phase: Phase, games: Games, scores: Ints) -> bool:
        from dicesearch.strategies.card.turns import CardTurns

        offer = games.offer and Offer(*(field[games.which] for field in games.offer))
        turns = CardTurns.from_scores(game, phase._replace(offer=offer), scores[:, games.which])
        turns.sample(self.rule, games)
        return True

    def to_tree(self) -> dict[str, Any]:
        return {"game": self.rule.game.to_tree(), "numbers": self.rule.to_tree()}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        return cls(tree["name"], Rule.from_tree(Game(**tree["game"]), dict(tree["numbers"])))


def _first_best(worths: np.ndarray, first: Ints) -> Ints:
    """Return, for each row and each run of columns from `first[n]` up to `first[n + 1]`, the place
    in that run of its first highest worth."""
    sizes, found = np.diff(first), np.zeros((len(worths), len(first) - 1), int)
    for size in np.unique(sizes[sizes > 1]):
        runs = np.flatnonzero(sizes == size)
        found[:, runs] = worths[:, first[runs, None] + np.arange(size)].argmax(axis=2)
    return found
