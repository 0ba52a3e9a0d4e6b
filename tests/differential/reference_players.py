"""Entries and cutoffs as policies on the explicit graph. Nothing here imports dicesearch.

What an entry does not decide is decided for it, as docs/strategies.md says.
"""

import math
from dataclasses import replace
from functools import cached_property

from tests.differential.reference_graph import (
    END,
    MOVE,
    START,
    STOP_OR_ROLL,
    GameGraph,
    Node,
    Solver,
)
from tests.differential.reference_rules import (
    BANK,
    BUST,
    LAST_TURNS,
    MAIN,
    TIE_BREAK,
    call_by_name,
    get_parameter_names,
)

WIPE_VALUE = -1e-9
"""For the mean, a wipe scores nothing, and is avoided where that costs nothing."""


def solve_equilibrium(graph):
    """Return the solver in which every seat plays optimally."""
    rules = graph.rules
    is_stalemate_lost = rules.player_count == 1 or rules.turns[0].settle or not rules.goal
    stalemate_value = 0 if is_stalemate_lost else 1 / rules.player_count
    return Solver(graph, [None] * rules.player_count, stalemate_value)


class MeanTurnGraph(GameGraph):
    """One turn, in which every seat's payoff is what it scores, up to `max_counted_total`."""

    def __init__(self, rules, margin, max_counted_total):
        super().__init__(rules, margin)
        self.max_counted_total = max_counted_total
        self.column_count = rules.player_count + 2
        self.turn_cost = 0

    def end_turn(self, state, ending, total, situation):
        return Node(END, state, ending, total)

    def get_terminal_values(self, node):
        rules = self.rules
        sign = -1 if rules.wins == "low" else 1
        if node.situation == BANK:
            is_counted = node.total >= rules.get_min_bank(node.state)
            value = sign * min(node.total, self.max_counted_total) if is_counted else 0
        else:
            value = sign * rules.bust_pays if node.situation == BUST else WIPE_VALUE
        return [value] * rules.player_count


class EntryPolicy:
    """The policy of an entry with this `source`."""

    def __init__(self, source, graph):
        self.graph = graph
        self.rules = graph.rules
        names = {}
        exec(source, names)
        self.play = names.get("play")
        self.choose = names.get("choose")
        self.take_over = names.get("take_over") if self.rules.take_over else None
        functions = filter(None, (self.play, self.choose, self.take_over))
        facts = {name for function in functions for name in get_parameter_names(function)}
        self.sees_own_score = bool(facts & {"my_score", "scores"})
        self.sees_other_score = bool(facts & {"their_score", "scores"})
        self._mean_solvers = {}

    def __call__(self, node, labels):
        if node.state.phase != MAIN and not self.sees_other_score:
            return self.play_last_turn(node, labels)
        return self.decide(node, labels) or self.get_mean_solver(node.state)(node, labels)

    def decide(self, node, labels):
        """Return the entry's own decision, or None if it has no function for this node."""
        if node.kind == STOP_OR_ROLL:
            is_stopped = node.total >= self.get_forced_stop_total(node.state)
            roll_probability = 0.0 if is_stopped else float(self.ask(self.play, node))
            return {"roll": roll_probability, "stop": 1 - roll_probability}
        if node.kind == START:
            if not self.take_over:
                return None
            situation, total = node.state.offer
            takes_over = self.ask(self.take_over, node._replace(situation=situation, total=total))
            return {"take over" if takes_over else "afresh": 1}
        if not self.choose:
            return None
        options = list(node.moves) if node.kind == MOVE else labels
        return {self.ask(self.choose, node, options=options, roll=node.roll): 1}

    def decide_stop(self, node, labels):
        return self.decide(node, labels) if node.kind == STOP_OR_ROLL else None

    def ask(self, function, node, **facts):
        state = node.state
        facts |= dict.fromkeys(("total", "turn_total"), node.total)
        facts |= dict.fromkeys(("situation", "point", "dice_left"), node.situation)
        facts |= {
            "my_score": state.own_score,
            "their_score": state.best_other_score,
            "scores": state.scores,
            "seat": state.seat + 1,
            "round": state.round_index + 1,
            "busts": state.busts[state.seat],
            "memory": state.memory,
            "goal": self.rules.goal,
        }
        return call_by_name(function, facts)

    def get_forced_stop_total(self, state):
        rules = self.rules
        if not rules.goal or state.phase != MAIN or (rules.can_pass_goal and self.sees_own_score):
            return math.inf
        return rules.goal - state.own_score

    def get_mean_solver(self, state):
        state = state._replace(offer=None)
        if state not in self._mean_solvers:
            rules = self.rules
            max_counted_total = rules.get_target_total(state) if rules.goal else math.inf
            graph = MeanTurnGraph(rules, self.graph.margin, max_counted_total)
            self._mean_solvers[state] = Solver(graph, [self.decide_stop] * rules.player_count)
        return self._mean_solvers[state]

    @cached_property
    def two_player_solvers(self):
        """For each seat, optimal play in the game for two. In a larger game, both have its dice."""
        rules = self.rules
        if rules.player_count == 2:
            return [solve_equilibrium(self.graph)] * 2
        games = [replace(rules, turns=[turn] * 2, start=None) for turn in rules.turns]
        return [solve_equilibrium(GameGraph(game, self.graph.margin)) for game in games]

    def play_last_turn(self, node, labels):
        """Play optimally, as if the leader were the only opponent."""
        state = node.state
        if self.rules.player_count > 2:
            opens_tie_break = state.phase == TIE_BREAK and not state.played
            state = state._replace(
                seat=1,
                scores=(state.best_other_score, state.own_score),
                phase=TIE_BREAK if opens_tie_break else LAST_TURNS,
                busts=(0, 0),
                played=() if opens_tie_break else (0,),
                waiting=(0,) if opens_tie_break else (),
            )
        return self.two_player_solvers[node.state.seat](node._replace(state=state), labels)


class OnePlayerRoundsGraph(GameGraph):
    """One player's rounds under hidden scores. `get_final_values(score)` gives the payoffs."""

    def __init__(self, rules, margin, get_final_values):
        super().__init__(replace(rules, turns=rules.turns[:1]), margin)
        self.get_final_values = get_final_values
        self.column_count = len(get_final_values(0)) + 2
        self.turn_cost = 0

    def get_terminal_values(self, node):
        return self.get_final_values(node.state.scores[0])

    def is_truncated(self, node):
        return node.kind not in (START, STOP_OR_ROLL, MOVE, END) and node.total > self.margin
