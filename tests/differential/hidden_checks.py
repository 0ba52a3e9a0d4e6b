"""The same comparisons under hidden scores, where the players' final scores are independent."""

import math
from functools import cached_property

import numpy as np
import pytest

import dicesearch as ds
from tests.differential.checks import (
    ADVISED_STATES,
    MAX_STANDARD_ERRORS,
    SIMULATED_GAMES,
    TOLERANCE,
    Checker,
    assert_within_sampling_error,
    render_text,
)
from tests.differential.generator import generate_case
from tests.differential.reference_graph import ENDED, Solver
from tests.differential.reference_players import EntryPolicy, OnePlayerRoundsGraph

MAX_HIDDEN_SCORE = 80


def build_checker(seed):
    case = generate_case(seed)
    return HiddenChecker(case) if case.is_hidden else Checker(case)


class HiddenChecker(Checker):
    def check_card(self):
        return "not applicable"

    def compute_distribution(self, source):
        """Return the probability of each final score, in units."""
        scores = np.arange(MAX_HIDDEN_SCORE) * self.rules.unit
        graph = OnePlayerRoundsGraph(self.rules, 30 * self.rules.unit, lambda s: scores == s)
        return Solver(graph, [EntryPolicy(source, graph)]).get_initial_values()[:ENDED]

    def compute_payoffs(self, distribution):
        """Return the payoff of each final score, if every opponent has this `distribution`."""
        if self.case.is_for_margin:
            scores = self.rules.unit * np.arange(MAX_HIDDEN_SCORE + 1)
            margins = scores - scores[: len(distribution)] @ distribution
            return -margins if self.rules.wins == "low" else margins
        opponent_count = len(self.seats) - 1
        payoffs = []
        for score in range(len(distribution) + 1):
            level = distribution[score : score + 1].sum()
            beaten = distribution[score + 1 :] if self.rules.wins == "low" else distribution[:score]
            tied_counts = range(1 if self.rules.ties == "lose" else len(self.seats))
            payoffs.append(
                sum(
                    math.comb(opponent_count, tied_count)
                    * level**tied_count
                    * beaten.sum() ** (opponent_count - tied_count)
                    / (tied_count + 1)
                    for tied_count in tied_counts
                )
            )
        return np.array(payoffs)

    def solve_best_response(self, distribution):
        payoffs, unit = self.compute_payoffs(distribution), self.rules.unit

        def get_final_values(score):
            # The last payoff is that of a score which beats every other.
            return [payoffs[score // unit if score // unit < len(payoffs) else -1]]

        margin = unit * (np.flatnonzero(distribution).max() + 6)
        return Solver(OnePlayerRoundsGraph(self.rules, margin, get_final_values), [None])

    @cached_property
    def pair_value(self):
        player, opponent = map(self.compute_distribution, self.entry_sources)
        return player @ self.compute_payoffs(opponent)[:-1]

    def check_equilibrium(self):
        run = render_text(ds.equilibrium(game=self.game))
        distribution = np.array(run["distribution"])[:: self.rules.unit]
        value = distribution @ self.compute_payoffs(distribution)[: len(distribution)]
        best_values = self.solve_best_response(distribution).get_initial_values()
        self.assert_close(run["values"], value)
        self.assert_close(run["exploitability"], best_values[0] - value)
        return "equal" if run.status == "converged" else "equal, and not converged"

    def check_compare(self):
        result = render_text(ds.compare(*self.entries, self.game))
        assert result.value == pytest.approx(self.pair_value, abs=TOLERANCE)
        return "equal"

    def check_target(self):
        run = render_text(ds.target(self.entries[1], self.game))
        distribution = self.compute_distribution(self.entry_sources[1])
        values = self.solve_best_response(distribution).get_initial_values()
        self.assert_close(run["best_value"], values[0])
        return "equal"

    def check_simulate(self):
        options = {"games": SIMULATED_GAMES, "seed": self.case.seed}
        result = render_text(ds.simulate(*self.entries, self.game, **options))
        if self.case.is_for_margin:
            error = abs(result.value - self.pair_value)
            assert error <= MAX_STANDARD_ERRORS * result.stderr + TOLERANCE
        else:
            assert_within_sampling_error(result.value, self.pair_value, SIMULATED_GAMES)
        return "equal"

    def check_advise(self):
        solver = self.solve_best_response(self.compute_distribution(self.entry_sources[1]))
        outcomes = set()
        for _ in range(ADVISED_STATES):
            node = self.draw_node()
            state = node.state
            question = self.build_question(node) | {"against": self.entries[1]}
            question |= {"scores": [state.own_score], "seat": 1}
            own_state = state._replace(seat=0, scores=(state.own_score,), busts=(0,))
            outcomes.add(self.compare_advice(question, solver, node._replace(state=own_state)))
        return "equal" if "equal" in outcomes else outcomes.pop()
