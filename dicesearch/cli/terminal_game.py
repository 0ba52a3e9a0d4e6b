"""One game in the terminal: its turns, and what is said of them."""

import re
import secrets

import numpy as np

from dicesearch import limits
from dicesearch.cli.person import Moment, Person, Quit
from dicesearch.game import GameLike
from dicesearch.phrases import counted
from dicesearch.positions.openings import first_situation
from dicesearch.reading.parsing import StrategyLike, game_for, strategy
from dicesearch.report.blocks import Block, Heading, Lead, printable
from dicesearch.report.games import situation_text
from dicesearch.report.terminal import show
from dicesearch.report.wording import ESTIMATES, allowance
from dicesearch.rules.between_turns import LAST_TURNS, MAIN, OVER, Position, with_score
from dicesearch.rules.written import BANK, BUST, WIPE
from dicesearch.solvers.default_last_turns import get_turn_policy
from dicesearch.strategies.base import draw_ways
from dicesearch.table.coach import coach_for
from dicesearch.turn.interface import Move, Play, Roll


class _Computer:
    """Makes the choices that `Person` asks for, by one play."""

    def __init__(self, play: Play, coin: np.random.Generator) -> None:
        self.play, self.coin = play, coin

    def takes_over(self, now: Moment, offered: Moment) -> bool:
        return self.play.takes_over

    def throw(self, now: Moment) -> int:
        return self.play.pick_throw(now.situation, now.total)

    def move(self, now: Moment, roll: Roll) -> Move:
        return self.play.pick_move(now.total, roll)

    def rolls_on(self, now: Moment) -> bool:
        return bool(self.coin.random() < self.play.rolls(now.situation, now.total))


class TerminalGame:
    """People and the computer play one game. It ends with a review of the people's mistakes."""

    def __init__(
        self,
        game: GameLike,
        against: StrategyLike | None,
        people: int,
        seat: int,
        hints: bool,
        seed: int | None,
    ) -> None:
        self.game = game = game_for(game, against)
        first = limits.require_whole("--seat", seat, 1, game.players) - 1
        people = limits.require_whole("--people", people, 0, game.players)
        self.seed = secrets.randbelow(10**6) if seed is None else limits.require_seed(seed)
        self.coach = coach_for(game, None if against is None else strategy(against, game))
        self.person, self.at, self.round = Person(self.coach, hints), game.between.first, 0
        # The computer's coin is apart from the dice, so that a seed gives the same rolls to anyone.
        self.dice, self.coin = np.random.default_rng(self.seed).spawn(2)
        self.people = {(first + person) % game.players for person in range(people)}
        rival = self.coach.rival
        self.drawn = draw_ways(rival, self.coin, game.players) if rival else [0] * game.players
        self.names = [self._name(place) for place in range(game.players)]
        self.unseen: list[str] = []

    def _name(self, seat: int) -> str:
        if seat in self.people:
            return "You" if len(self.people) == 1 else f"Player {seat + 1}"
        return "Computer" if len(self.people) == self.game.rivals else f"Computer {seat + 1}"

    def play(self) -> None:
        """Play until the game ends or somebody quits."""
        style = self.coach.rival_name
        if style == "the equilibrium":
            style = "as well as can be (the equilibrium)"
        if computers := len(self.people) < self.game.players:
            game, first = self.game, self.game.between.first
            self.computers_play(first)  # any refusal comes before the game
            if (
                not self.coach.rival
                and self.coach.answer(first, first_situation(game, first), 0).estimates
            ):
                style = "well, by estimates (NEAR_OPTIMAL)"
        opponent = f" The computer plays {style}."
        opening: list[Block] = [f"Playing {self.game}. Seed {self.seed}.{opponent * computers}"]
        if self.people:
            keys = "At any prompt, type h for a hint, help for the rules and keys, or q to quit."
            opening += [*self.person.rules(), keys]
        show(opening)
        try:
            while self.at.phase.part != OVER:
                self._turn()
            ending = self._result(self.round)
        except Quit:
            ending = "The game was left unfinished."
        if self.unseen:
            print()
            show([Heading("What was played unseen")])
            for line in self.unseen:
                _say(line)
        print()
        review = [*self.person.review(), *[ESTIMATES] * self.person.has_estimated]
        show([Lead(ending), *review, *allowance(self.game, self.coach.doubt)])

    def _result(self, rounds: int) -> str:
        if not self.game.rivals:
            return f"The goal is reached, in {counted(rounds, 'turn')}."
        ties, seats = self.game.ties.replace("lose", "top"), range(self.game.players)
        shares = self.game.between.payoffs(*self.at, seats, ties)
        leaders = [name for name, share in zip(self.names, shares, strict=True) if share]
        if len(leaders) > 1:
            nobody = ", so nobody wins" * (self.game.ties == "lose")
            verdict = f"{' and '.join(leaders)} tie{nobody}"
        else:
            verdict = "You win" if leaders == ["You"] else f"{leaders[0]} wins"
        return f"{verdict}. Final scores: {self._standings(None)}."

    def _standings(self, seen_by: int | None) -> str:
        points = [int(score) * self.game.unit for score in self.at.scores]
        return ", ".join(
            f"{name} {points[seat] if self.game.visible or seen_by in (None, seat) else '?'}"
            for seat, name in enumerate(self.names)
        )

    def computers_play(self, at: Position) -> Play:
        """How the computer plays the turn at this position."""
        if rival := self.coach.rival:
            return get_turn_policy(self.game, rival, at, self.drawn[at.seat]).drawn(self.coin)
        return self.coach.answer(at, first_situation(self.game, at), 0).play

    def _turn(self) -> None:
        game, at, seat, part = self.game, self.at, self.at.seat, self.at.phase.part
        self.round += part == MAIN and not seat
        secret = seat not in self.people and not game.visible and bool(self.people)
        seen = f"Scores: {self._standings(seat)}."
        if secret:
            seen = "It plays unseen. You will see its rolls when the game is over."
        title = f"Round {self.round}" + f" of {game.rounds}" * (game.goal is None)
        title = {MAIN: title, LAST_TURNS: "Last turn"}.get(part, "Tie-break")
        print(f"\n{title}: {self.names[seat]}. {seen}")
        if secret:
            self.unseen.append(f"{title}: {self.names[seat]}.")
        player: Person | _Computer = self.person
        if seat not in self.people:
            player = _Computer(self.computers_play(at), self.coin)
        now = self._opening(
            player, Moment(self.names[seat], self.round, at, first_situation(game, at), 0)
        )
        ending, total, situation = self._throws(player, now, secret)
        written = (
            int(game.general_turn_of(seat).numbering.source_state[situation])
            if game.between.minds_situation
            else 0
        )
        self.at = game.between.after(at, ending, total, written)
        usual = with_score(at.scores, seat, game.between.settled(at.phase, ending, at.own, total))
        if self.at.scores != usual:
            _say(f"  the rules then make the scores {self._standings(seat)}")

    def _opening(self, player: Person | _Computer, now: Moment) -> Moment:
        """Say how the turn opens, and return that; or what is taken over, if the player wants
        to."""
        if self.game.between.lasting and len(self.game.written.openings) > 1:
            _say(f"  {situation_text(self.game, now.situation)}")
        if not (offer := now.at.phase.offer):
            return now
        offered = now._replace(
            situation=self.game.turn_of(now.at.seat).situation_for(*offer), total=offer.total
        )
        _say(f"  on offer: a turn total of {offer.total * self.game.unit}{self._where(offered)}")
        takes = player.takes_over(now, offered)
        _say("  took over" if takes else "  started afresh")
        return offered if takes else now

    def _throws(
        self, player: Person | _Computer, now: Moment, secret: bool
    ) -> tuple[int, int, int]:
        """Play until the turn ends. Returns how, as BANK, BUST or WIPE; what it scores; and in
        which situation."""
        turn, tell = self.game.turn_of(now.at.seat), self.unseen.append if secret else _say
        rules, rival = self.game.between, None if player is self.person else self.coach.rival
        least = max(rules.least(now.at.own), turn.steps(self.game.least))
        # The goal ends the turn of one who cannot see it, and of anyone whom it wins the game.
        stops = not (
            rival.decides_past_goal(self.game)
            if rival
            else rules.last_turns_after(now.at.seat) or rules.settles
        )
        goal = rules.goal if rules.goal and stops and now.at.phase.part == MAIN else np.inf
        while True:
            throws = turn.throws(now.situation)
            throw = player.throw(now) if len(throws) > 1 else 0
            roll = turn.throw(now.situation, throw, self.dice)
            shown = re.sub(r",(?=[^\d\s])", ", ", roll.shown)
            said = f"  {f'threw {throws[throw]} and ' * (len(throws) > 1)}rolled {shown}"
            move = roll.moves[0] if roll.moves else Move(0, BUST)
            if len(roll.moves) > 1:
                tell(said)
                move = player.move(now, roll)
                said = f"  kept {move.keep}" if move.keep else f"  took {move.gain * turn.unit}"
            elif move.keep:
                said += f" and kept {move.keep}"
            risked, thrown_from = now.total * turn.unit, now.situation
            now = now._replace(situation=move.follows, total=now.total + move.gain)
            if move.follows == WIPE:
                tell(f"{said}: bust!{self._loss(WIPE, risked)}")
                return WIPE, 0, thrown_from
            if move.follows == BUST or now.total > rules.highest(now.at.own):
                why = "too high, so " * (move.follows != BUST)
                tell(f"{said}: {why}bust!{self._loss(BUST, risked)}")
                return BUST, 0, thrown_from
            points = now.total * turn.unit
            if move.follows == BANK:
                tell(f"{said}: scores {points if now.total >= least else 0}")
                return BANK, now.total * (now.total >= least), thrown_from
            tell(f"{said}: turn total {points}{self._where(now)}")
            if now.total < least:
                tell(f"  must roll on, until {least * turn.unit}: less cannot be banked")
            elif turn.may_stop(now.situation, now.total) and (
                now.at.own + now.total >= goal or not player.rolls_on(now)
            ):
                tell(f"  stopped on {points}")
                return BANK, now.total, now.situation

    def _where(self, now: Moment) -> str:
        turn = self.game.turn_of(now.at.seat)
        if not turn.situation_matters:
            return ""
        label = turn.label(now.situation)
        if (spelled := situation_text(self.game, now.situation, now.at.seat)) != label:
            return f" ({spelled})"
        if turn.situation_word == "point" and self.game.bust == "repeat":
            return f" (another {label} busts)"
        return f" ({turn.situation_word}: {label})"

    def _loss(self, ending: int, risked: int) -> str:
        rules = self.game.between
        loses_all, costs = rules.loss(self.at.phase, ending)
        lost = (
            " The banked score is lost too."
            if loses_all
            else f" The turn's {risked} is lost." * bool(risked)
        )
        what = "The penalty is" if costs > 0 else "A bust scores"
        return lost + f" {what} {abs(costs) * self.game.unit:,}." * bool(costs)


def _say(line: str) -> None:
    print(printable(line))
