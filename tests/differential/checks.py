"""Compares each command with the reference, on one generated game with visible scores."""

import contextlib
import io
import math
import random
import re
from collections import Counter
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.report import runs, terminal
from dicesearch.runner import catalog
from tests.differential.generator import generate_entry
from tests.differential.reference_graph import (
    END,
    ENDED,
    MOVE,
    START,
    STOP_OR_ROLL,
    THROW,
    TURN_COUNT,
    GameGraph,
    GraphTooLargeError,
    Node,
    NoPureEquilibriumError,
    Solver,
)
from tests.differential.reference_players import (
    EntryPolicy,
    solve_equilibrium,
)
from tests.differential.reference_rules import MAIN, TIE_BREAK

CHECK_NAMES = "equilibrium", "compare", "target", "simulate", "advise", "card"
TOLERANCE = 1e-9
MIN_MARGIN, MAX_MARGIN = 6, 96
STALLING_VALUE = 2
"""With this payoff for a game that never ends, a player stalls wherever that is possible."""
MAX_TURN_COUNT = 1e7
SIMULATED_GAMES = 1_000
MAX_STANDARD_ERRORS = 5.5
ADVISED_STATES = 4
ENDLESS_MESSAGE = "for ever|never end|never score|no end"
NO_SOLVER_MESSAGE = "solved only for two|cannot be evaluated exactly|too many positions"
DISQUALIFIED_MESSAGE = "never|names only its throws|nobody decides when to stop"
PYTHON_GAME_NAMES = "may_stop", "memory", "begin", "remember", "settle"


def build_game(case):
    """Return the game. One Python game in eight goes through a file and its child process."""
    if not case.source:
        return ds.Game(**case.keywords)
    if case.seed % 8 == 0:
        Path("game.py").write_text(case.source)
        return ds.Game.named("game.py", **case.keywords)
    names = {}
    exec(case.source, names)
    optional = {name: names[name] for name in PYTHON_GAME_NAMES if name in names}
    required = names["start"], names["throws"], names["moves"]
    return ds.Game.from_functions(*required, rules=case.keywords, **optional)


def render_text(result):
    """Print a result as the command line does, and check that no figure is undefined."""
    if isinstance(result, ds.Run):
        blocks = runs.describe(result)
    else:
        blocks = resolve_name(catalog.RESULTS[type(result).__name__][0])(result)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        terminal.show(blocks, verbose=True)
    words = output.getvalue().replace("%", " ").split()
    assert words
    assert not {"nan", "inf", "None"} & {*words}, output.getvalue()
    return result


def is_endless(values):
    return values[ENDED] < 1 - 1e-7 or values[TURN_COUNT] > MAX_TURN_COUNT


class Checker:
    """Each `check_*` method returns the word for what it verified, or fails an assertion."""

    def __init__(self, case):
        self.case = case
        self.rules = case.rules
        self.seats = range(self.rules.player_count)
        self.rng = random.Random(f"checks {case.seed}")
        self.entry_sources = [generate_entry(case, self.rng) for _ in range(2)]
        self.tolerance = TOLERANCE if self.rules.goal else 2e-6
        self.fixed_graph = GameGraph(self.rules, self.rules.unit * MAX_MARGIN)
        self.build_reference(MIN_MARGIN)

    def build_reference(self, margin):
        self.margin = margin
        self.adopted_run = None
        self.graph = GameGraph(self.rules, self.rules.unit * margin)
        self.equilibrium = solve_equilibrium(self.graph)
        self.policies = [EntryPolicy(source, self.graph) for source in self.entry_sources]
        vars(self).pop("pair_values", None)

    def run_check(self, name):
        """Run one check. A mismatch counts only if neither the reference's margin nor a second
        equilibrium explains it."""
        while True:
            self.rng = random.Random(f"{name} {self.case.seed}")
            try:
                return getattr(self, f"check_{name}")()
            except MismatchError:
                uses_equilibrium = name in ("equilibrium", "advise", "card")
                if uses_equilibrium and self.can_adopt_equilibrium:
                    self.adopt_equilibrium()
                elif self.graph.has_truncated and self.margin < MAX_MARGIN:
                    self.build_reference(2 * self.margin)
                else:
                    raise

    @property
    def can_adopt_equilibrium(self):
        """Values are unique only in a zero-sum game for two."""
        is_unique = len(self.seats) == 1 or (len(self.seats) == 2 and self.rules.ties != "lose")
        return not (is_unique or self.case.is_hidden or self.adopted_run)

    def adopt_equilibrium(self):
        """Read the equilibrium of dicesearch through `advise`, and check it in the reference."""
        run = self.adopted_run = ds.equilibrium(game=self.game)
        strategy = ds.strategy(run, self.game)
        own_equilibrium = self.equilibrium

        @cache
        def get_advised_action(node):
            advice = ds.advise(self.game, against=strategy, **self.build_question(node))
            if node.kind == MOVE:
                return next(move for move in node.moves if move.gain == advice.options[0].gain)
            if node.kind == THROW:
                return next(iter(advice.throws))
            return "afresh" if node.kind == START and advice.action == "roll" else advice.action

        def follow_advice(node, labels):
            if node.state.phase != MAIN:
                return own_equilibrium(node, labels)
            return {get_advised_action(node): 1}

        self.equilibrium = Solver(self.graph, [follow_advice] * len(self.seats))
        best_values = self.evaluate_seats(None, follow_advice).diagonal()
        gains = best_values - self.equilibrium.get_initial_values()[: len(self.seats)]
        if gains.max() > self.tolerance:
            # `advise` cannot express a mixed strategy, but a run stores where it mixes.
            assert len(run.detail["strategy"]["mixed"]), f"a seat gains {gains.max()}"
            raise NoPureEquilibriumError

    def run_checks(self, names):
        """Return how often each check had each outcome."""
        try:
            self.game = build_game(self.case)
        except ds.InputError as error:
            return Counter([f"game: {self.check_game_refusal(str(error))}"])
        outcomes = Counter()
        for name in names:
            try:
                outcome = self.run_check(name)
            except NoPureEquilibriumError:
                outcome = "needs mixing, so the reference has no value"
            except GraphTooLargeError:
                outcome = "too large for the reference"
            except DisqualifiedEntryError:
                outcome = "entry disqualified"
            except BaseException as error:
                error.add_note(self.describe_case(name))
                raise
            outcomes[f"{name}: {outcome}"] += 1
        return outcomes

    def describe_case(self, check_name):
        header = f"{check_name} in case {self.case.seed}: {self.case.keywords}"
        return "\n".join([header, self.case.source or "", *self.entry_sources])

    def can_get_stuck(self):
        """Whether some play leads to a state from which no play ends the game."""
        random_play = [lambda node, labels: dict.fromkeys(labels, 1 / len(labels))]
        return is_endless(Solver(self.graph, random_play * len(self.seats)).get_initial_values())

    def has_stuck_score(self):
        """Whether a player alone cannot finish from some score, even one that no play reaches."""
        rules = self.rules
        states = (
            rules.initial_state._replace(scores=(score,))
            for score in range(rules.floor, rules.goal, rules.unit)
        )
        return any(is_endless(self.equilibrium.get_values(Node(START, each))) for each in states)

    def check_game_refusal(self, message):
        """A game may be refused only if it can get stuck, or if no turn scores."""
        description = message, self.describe_case("game")
        assert "no turn can score" in message or "for ever" in message, description
        assert "no turn can score" in message or self.can_get_stuck(), description
        return "refused as endless"

    @cached_property
    def entries(self):
        """The two entries as strategies, or as functions if only simulation can take them."""
        return [self.load_entry(index) for index in range(2)]

    def load_entry(self, index):
        """One entry in eight goes through a file and its child process."""
        names = {}
        exec(self.entry_sources[index], names)
        entry = names["play"]
        vars(entry).update({name: names[name] for name in ("choose", "take_over") if name in names})
        if self.case.seed % 8 == 1:
            entry = f"entry{index}.py"
            Path(entry).write_text(self.entry_sources[index])
        try:
            return ds.strategy(entry, self.game)
        except ds.InputError as error:
            if "cannot be evaluated exactly" in str(error):
                has_unbounded_ties = self.rules.ties == "replay" and "tie-breaks" in str(error)
                assert len(self.seats) == 3 or self.has_last_turns_with_state or has_unbounded_ties
                return entry
            assert re.search(DISQUALIFIED_MESSAGE, str(error)), error
            raise DisqualifiedEntryError(str(error)) from None

    @property
    def has_last_turns_with_state(self):
        has_state = self.rules.take_over or "hook" in self.case.rule_names
        return self.rules.finish != "at-once" and has_state

    @property
    def has_no_solver(self):
        """Whether docs/games.md says that this game gets no exact solution."""
        rules = self.rules
        has_tie_breaks = rules.finish != "at-once" and rules.ties == "replay"
        return rules.player_count == 3 and (
            self.has_last_turns_with_state
            or (has_tie_breaks and "seat_dice" in self.case.rule_names)
        )

    def check_refusal(self, command, message):
        with pytest.raises(ds.InputError, match=message):
            command()
        return "refused as endless" if message == ENDLESS_MESSAGE else "refused, as documented"

    def solve_seats(self, player, opponent, stalemate_value=0):
        """Return the reference's solver for `player` in each seat, with `opponent` elsewhere."""
        graph = self.fixed_graph if player and self.equilibrium not in (player, opponent) else None
        return [
            Solver(
                graph or self.graph,
                [player if s == seat else opponent for s in self.seats],
                stalemate_value,
            )
            for seat in self.seats
        ]

    def evaluate_seats(self, player, opponent):
        return np.array([each.get_initial_values() for each in self.solve_seats(player, opponent)])

    def assert_close(self, actual, expected, tolerance=0.0):
        tolerances = {"rtol": TOLERANCE, "atol": self.tolerance + tolerance}
        if not np.allclose(actual, expected, **tolerances):
            raise MismatchError(f"dicesearch gives {actual}, and the reference {expected}")

    def check_equilibrium(self):
        def solve():
            return render_text(ds.equilibrium(game=self.game))

        if self.has_no_solver:
            return self.check_refusal(solve, NO_SOLVER_MESSAGE)
        values = self.equilibrium.get_initial_values()
        if is_endless(values) or (len(self.seats) == 1 and self.has_stuck_score()):
            return self.check_refusal(solve, ENDLESS_MESSAGE)
        run = solve()
        self.assert_close(run["values"], np.abs(values[: len(self.seats)]))
        if run.status == "stalled" and len(self.seats) == 3:
            return "equal, and stalled"  # docs/games.md: best responses can circle elsewhere.
        assert run.status == "converged"
        return "equal"

    @cached_property
    def pair_values(self):
        return self.evaluate_seats(*self.policies)

    def check_compare(self):
        if len(self.seats) == 1:
            return "not applicable"

        def compare():
            return render_text(ds.compare(*entries, self.game))

        entries = self.entries
        if self.has_no_solver or not all(isinstance(each, ds.Strategy) for each in entries):
            return self.check_refusal(compare, NO_SOLVER_MESSAGE)
        values = self.pair_values
        if any(map(is_endless, values)):
            return self.check_refusal(compare, ENDLESS_MESSAGE)
        result = compare()
        payoffs, wins, leads = (
            values[:, start:].diagonal() for start in np.arange(3) * len(self.seats)
        )
        self.assert_close(result.values, payoffs)
        if self.rules.ties != "first":
            self.assert_close([result.win, result.loss], [wins.mean(), 1 - leads.mean()])
        return "equal"

    def check_target(self):
        if len(self.seats) == 1:
            return "not applicable"

        def target():
            return render_text(ds.target(opponent, self.game))

        opponent = self.entries[1]
        if self.has_no_solver or not isinstance(opponent, ds.Strategy):
            return self.check_refusal(target, NO_SOLVER_MESSAGE)
        values = self.evaluate_seats(None, self.policies[1])
        if any(map(is_endless, values)):
            return self.check_refusal(target, ENDLESS_MESSAGE)
        try:
            run = target()
        except ds.InputError:
            # A best response to an opponent who cannot finish may find every choice equally good.
            stalling = self.solve_seats(None, self.policies[1], stalemate_value=STALLING_VALUE)
            if not any(is_endless(each.get_initial_values()) for each in stalling):
                raise
            return self.check_refusal(target, ENDLESS_MESSAGE)
        assert run.status == "converged"
        self.assert_close(run["best_values"], values.diagonal())
        return "equal"

    def check_simulate(self):
        if len(self.seats) == 1:
            return "not applicable"

        def simulate():
            options = {"games": SIMULATED_GAMES, "seed": self.case.seed}
            return render_text(ds.simulate(*entries, self.game, **options))

        entries = self.entries
        is_played_for = not all(policy.sees_other_score for policy in self.policies)
        if self.has_no_solver and "(seat)" in (self.case.source or "") and is_played_for:
            return self.check_refusal(simulate, "the rules differ by seat")
        values = self.pair_values
        if any(map(is_endless, values)):
            return self.check_refusal(simulate, ENDLESS_MESSAGE)
        if values[:, TURN_COUNT].max() > 300:
            return "too long to simulate"
        result = simulate()
        assert_within_sampling_error(result.value, values.diagonal().mean(), SIMULATED_GAMES)
        turn_error = abs(result.turns - values[:, TURN_COUNT].mean())
        # A last turn that is played for an entry can be indifferent to a replayed tie.
        has_unique_length = not (is_played_for and self.rules.ties == "replay")
        assert (
            not has_unique_length
            or turn_error <= MAX_STANDARD_ERRORS * result.turns_stderr + 0.02 * result.turns
        )
        if result.exact is not None:
            self.assert_close(result.exact_values, values.diagonal())
        return "equal"

    def check_card(self):
        if len(self.seats) == 1:
            return "not applicable"

        def search():
            return render_text(ds.card(self.game, file="card.py", seed=self.case.seed, force=True))

        if self.has_no_solver:
            return "not applicable"
        if is_endless(self.equilibrium.get_initial_values()):
            return self.check_refusal(search, ENDLESS_MESSAGE)
        try:
            run = search()
        except ds.InputError as error:
            if re.search(ENDLESS_MESSAGE, str(error)):
                # A card can get stuck, or be paid for busting. Best play against it can then be
                # indifferent between finishing and not.
                rules = self.rules
                assert rules.overshoot == "bust" or rules.turns[0].settle or rules.bust_pays
                return "refused as endless"
            if "nothing to choose" not in str(error):
                raise
            assert max(self.rules.entry, self.rules.least) >= self.rules.goal
            return "not applicable"
        card_policy = EntryPolicy(Path("card.py").read_text(), self.graph)
        card_policy.sees_own_score = card_policy.sees_other_score = True
        values = self.evaluate_seats(card_policy, self.equilibrium)
        if run["exact"]:
            self.assert_close(run["values"], values.diagonal())
        else:
            assert_within_sampling_error(run["value"], values.diagonal().mean(), run["games"])
        return "equal"

    def check_advise(self):
        outcomes = set()
        for index in range(ADVISED_STATES):
            is_against_entry = index % 2 and len(self.seats) > 1
            outcomes.add(self.check_advice_at(self.draw_node(), is_against_entry))
        return "equal" if "equal" in outcomes else outcomes.pop()

    def draw_node(self):
        """Return a decision after a few random turns, from arbitrary scores and busts."""
        rng, rules = self.rng, self.rules
        state = rules.initial_state
        if rules.goal:
            state = state._replace(
                seat=rng.choice(self.seats),
                scores=tuple(
                    rng.randrange(rules.floor, rules.goal, rules.unit) for _ in self.seats
                ),
                busts=tuple(rng.randrange(max(1, rules.penalty[0])) for _ in self.seats),
            )
        node = self.graph.get_start_node(state)
        visited = []
        for _ in range(12):
            if node.kind == END or self.graph.is_truncated(node):
                break
            # The scores alone do not tell the order of play in a tie-break.
            if node.kind != THROW and node.state.phase != TIE_BREAK:
                visited.append(node)
            _, transitions = rng.choice(self.graph.list_actions(node))
            node = rng.choice([*transitions, *transitions[:-1]])[1]
        return rng.choice(visited)

    def build_question(self, node):
        """Return the keywords of `advise` for a node."""
        state = node.state
        question = {"scores": state.scores, "seat": state.seat + 1, "total": node.total}
        question |= {"round": state.round_index + 1, "memory": state.memory}
        if self.rules.penalty[0]:
            question["busts"] = state.busts
        if state.offer:
            question["offer"] = state.offer
        if node.kind != START and self.case.situation_name:
            question["situation"] = node.situation
        if node.kind == MOVE:
            question["roll"] = node.roll
        return question

    def check_advice_at(self, node, is_against_entry):
        state = node.state
        question = self.build_question(node) | {"against": self.adopted_run}
        solver = self.equilibrium
        if is_against_entry:
            question["against"] = self.entries[1]
            if not isinstance(self.entries[1], ds.Strategy):
                return self.check_refusal(lambda: ds.advise(self.game, **question), "simulated")
            if self.is_unreachable_past_entry(state):
                return self.check_refusal(lambda: ds.advise(self.game, **question), "no answers")
            solver = self.solve_seats(None, self.policies[1])[state.seat]
        if len(self.seats) == 1 and self.has_stuck_score():
            return self.check_refusal(lambda: ds.advise(self.game, **question), ENDLESS_MESSAGE)
        if self.has_no_solver and state.phase == MAIN:
            return "not applicable"
        try:
            return self.compare_advice(question, solver, node)
        except BaseException as error:
            error.add_note(f"advise({question})")
            raise

    def is_unreachable_past_entry(self, state):
        """Whether an opponent has a score, in a race that the first bank wins."""
        rules = self.rules
        if not rules.goal or rules.finish != "at-once" or rules.entry < rules.goal:
            return False
        has_other_way = any(rules.start or ()) or rules.bust_pays or rules.turns[0].settle
        return state.best_other_score > 0 and not has_other_way

    def compare_advice(self, question, solver, node):
        def advise():
            return render_text(ds.advise(self.game, **question))

        seat = node.state.seat
        opening = self.rules.get_opening(node.state)
        if node.kind == STOP_OR_ROLL and (node.situation, node.total) == (opening, 0):
            return "not applicable"  # That question means a turn that has not begun.
        action_values = solver.get_action_values(node)
        try:
            advice = advise()
        except ds.InputError:
            stalling = (
                Solver(solver.graph, solver.policies, STALLING_VALUE)
                if any(solver.policies)
                else solver
            )
            roots = [
                each.get_values(root)
                for each in (solver, stalling)
                for root in (Node(START, node.state), Node(START, each.graph.rules.initial_state))
            ]
            if not any(map(is_endless, roots)) and not self.has_no_solver:
                raise
            return self.check_refusal(advise, f"{ENDLESS_MESSAGE}|{NO_SOLVER_MESSAGE}|differ")
        assert not is_endless(solver.get_values(node))
        if not advice.exact:
            assert self.has_no_solver
            return "estimated"
        if node.kind == MOVE:
            actual = {
                move: max(
                    option.value
                    for option in advice.options
                    if option.gain == move.gain and option.follows in (str(move.follows), "bust")
                )
                for move in action_values
            }
        else:
            actual = {"stop": advice.stop_value, "take over": advice.take_over_value}
            actual |= dict.fromkeys(("roll", "afresh"), advice.roll_value)
        values = np.array(list(action_values.values()))
        actual = [actual[label] for label in action_values]
        self.assert_close(actual, values[:, seat], advice.error)
        return "equal"


class MismatchError(AssertionError):
    """A value differs from the reference's."""


class DisqualifiedEntryError(Exception):
    """docs/contests.md refuses an entry that can never score from some state."""


def assert_within_sampling_error(actual, expected, game_count):
    """A payoff lies in [0, 1], so its variance is at most that of a coin with the same mean."""
    standard_error = math.sqrt(max(expected * (1 - expected), 0) / game_count)
    assert abs(actual - expected) <= MAX_STANDARD_ERRORS * standard_error + 4 / game_count
