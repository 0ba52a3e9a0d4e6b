"""A whole game as an explicit graph with a node for every decision, and its solution.

Each node has a vector of values, one for each *column*. With P the transition matrix of the
actions that are taken, the values solve V = rewards + P V. A node without a fixed policy takes the
action with the highest value in its owner's column. Nothing here imports dicesearch.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import splu

from tests.differential.reference_rules import BANK, BUST, ENDINGS, OVER, WIPE, GameState

START, STOP_OR_ROLL, THROW, MOVE, END = "start", "stop or roll", "throw", "move", "end"
ENDED, TURN_COUNT = -2, -1
"""The last two columns: the probability that the game ends, and its expected number of turns."""

MAX_NODES = 200_000
MAX_ITERATIONS = 25
SWEEPS_PER_ITERATION = 25
ENDLESS_TURN_COUNT = 1e6
"""What it costs a player alone never to finish."""
TIE_TOLERANCE = 1e-12


class NoPureEquilibriumError(Exception):
    """Best responses cycle, so the game needs a mixed strategy."""


class GraphTooLargeError(Exception):
    """The graph has more than MAX_NODES nodes."""


class Node(NamedTuple):
    """A decision. At a MOVE node, `situation` and `total` are those from before the `roll`."""

    kind: str
    state: GameState
    situation: object = None
    total: int = 0
    roll: object = None
    moves: tuple = ()


class GameGraph:
    """The decisions of a game. Its columns are each seat's payoff, then whether each seat wins
    outright, then whether it is among the leaders, and then the two that every graph has.

    A throw from `margin` points past the total that takes the lead is cut off: it always busts.
    """

    def __init__(self, rules, margin):
        self.rules = rules
        self.margin = margin
        self.has_truncated = False
        self.column_count = 3 * rules.player_count + 2
        self.turn_cost = int(rules.player_count == 1)

    def get_terminal_values(self, node):
        rules, seats = self.rules, range(self.rules.player_count)
        leaders = rules.get_leaders(node.state)
        payoffs = [rules.get_payoff(node.state, seat) - self.turn_cost for seat in seats]
        return [*payoffs, *(leaders == [seat] for seat in seats), *(s in leaders for s in seats)]

    def get_start_node(self, state):
        return Node(END if state.phase == OVER else START, state)

    def end_turn(self, state, ending, total, situation):
        return self.get_start_node(self.rules.end_turn(state, ending, total, situation))

    def is_truncated(self, node):
        if node.kind != THROW:
            return False
        return node.total > max(0, self.rules.get_target_total(node.state)) + self.margin

    def list_actions(self, node):
        """Return [(label, [(probability, next node)])]. Among equal actions, the first is taken."""
        rules = self.rules
        kind, state, situation, total, _, moves = node
        if kind == START:
            fresh = state._replace(offer=None)
            actions = [("afresh", [(1, Node(THROW, fresh, rules.get_opening(state)))])]
            if state.offer:
                actions.append(("take over", [(1, Node(THROW, fresh, *state.offer))]))
            return actions
        if kind == STOP_OR_ROLL:
            return [
                ("stop", [(1, self.end_turn(state, BANK, total, situation))]),
                ("roll", [(1, node._replace(kind=THROW))]),
            ]
        if kind == MOVE:
            by_gain = sorted(moves, key=lambda move: -move.gain)
            return [(move, [(1, self.make_move(node, move))]) for move in by_gain]
        if self.is_truncated(node):
            self.has_truncated = True
            return [(None, [(1, self.end_turn(state, BUST, 0, situation))])]
        return [
            (name, [(p, self.apply_roll(node, roll, moves)) for p, roll, moves in rolls])
            for name, rolls in rules.list_throws(state.seat, situation).items()
        ]

    def apply_roll(self, node, roll, moves):
        if not moves:
            return self.end_turn(node.state, BUST, 0, node.situation)
        if len(moves) == 1:
            return self.make_move(node, moves[0])
        return node._replace(kind=MOVE, roll=roll, moves=tuple(moves))

    def make_move(self, node, move):
        rules, state = self.rules, node.state
        total = node.total + move.gain
        if total > rules.get_max_total(state) and move.follows != WIPE:
            return self.end_turn(state, BUST, 0, node.situation)
        if move.follows in ENDINGS:
            return self.end_turn(state, move.follows, total, node.situation)
        may_stop = rules.turns[state.seat].may_stop(move.follows)
        kind = STOP_OR_ROLL if may_stop and total >= rules.get_min_bank(state) else THROW
        return Node(kind, state, move.follows, total)


class Solver:
    """Solves whatever part of a graph is asked about.

    `policies[seat]` is None for a seat that plays optimally. Otherwise it is called with a node and
    its action labels, and returns {label: probability}, or None to leave that node to be optimized.
    A game that never ends keeps the payoff `stalemate_value`, from which the iteration starts.
    """

    def __init__(self, graph, policies, stalemate_value=0.0):
        self.graph = graph
        self.policies = policies
        self.stalemate_value = stalemate_value
        self._values = {}
        self._choices = {}

    def get_values(self, node):
        if node not in self._values:
            self._solve_from(node)
        return self._values[node]

    def get_initial_values(self):
        return self.get_values(self.graph.get_start_node(self.graph.rules.initial_state))

    def get_action_values(self, node):
        """Return {action label: values}."""
        return {
            label: sum(p * self.get_values(successor) for p, successor in transitions)
            for label, transitions in self.graph.list_actions(node)
        }

    def __call__(self, node, labels):
        """Act as the policy that this solver has found."""
        self.get_values(node)
        return {self._choices[node]: 1}

    def _list_allowed_actions(self, node):
        actions = self.graph.list_actions(node)
        policy = self.policies[node.state.seat]
        if len(actions) == 1 or policy is None:
            return actions
        weights = policy(node, [label for label, _ in actions])
        if weights is None:
            return actions
        by_label = dict(actions)
        mixture = [
            (weight * probability, successor)
            for label, weight in weights.items()
            if weight
            for probability, successor in by_label[label]
        ]
        return [(max(weights, key=weights.get), mixture)]

    def _solve_from(self, root):
        graph = self.graph
        nodes, indices = [root], {root: 0}
        labels, action_offsets, entries, constants = [], [0], [], {}
        for node_index, node in enumerate(nodes):  # The list grows during the loop.
            if node in self._values:
                constants[node_index] = self._values[node]
            elif node.kind == END:
                constants[node_index] = [*graph.get_terminal_values(node), 1, 0]
            is_constant = node_index in constants
            for label, transitions in [(None, [])] * is_constant or self._list_allowed_actions(
                node
            ):
                for probability, successor in transitions:
                    if successor not in indices:
                        indices[successor] = len(nodes)
                        nodes.append(successor)
                    entries.append((len(labels), indices[successor], probability))
                labels.append(label)
            action_offsets.append(len(labels))
            if len(nodes) > MAX_NODES:
                raise GraphTooLargeError
        rewards = np.zeros((len(nodes), graph.column_count))
        rewards[:, TURN_COUNT] = [node.kind == START for node in nodes]
        rewards[:, 0] -= graph.turn_cost * rewards[:, TURN_COUNT]
        is_constant = np.zeros(len(nodes), bool)
        for node_index, values in constants.items():
            rewards[node_index] = values
            is_constant[node_index] = True
        rows, columns, probabilities = np.reshape(entries, (-1, 3)).T
        transitions = sparse.csr_array(
            (probabilities, (rows.astype(int), columns.astype(int))), (len(labels), len(nodes))
        )
        owners = np.array([node.state.seat for node in nodes])
        values, chosen = self._iterate(
            transitions, np.array(action_offsets), owners, rewards, is_constant
        )
        for node_index, node in enumerate(nodes):
            if node not in self._values:
                self._values[node] = values[node_index]
                self._choices[node] = labels[chosen[node_index]]

    def _iterate(self, transitions, action_offsets, owners, rewards, is_constant):
        """Alternate value iteration and exact evaluation, until the greedy policy repeats."""
        action_nodes = np.arange(len(owners)).repeat(np.diff(action_offsets))
        action_indices = np.arange(len(action_nodes))
        seat_count = owners.max() + 1

        def choose_actions(action_values):
            own_values = action_values[action_indices, owners[action_nodes]]
            best = np.maximum.reduceat(own_values, action_offsets[:-1])[action_nodes]
            is_best = own_values >= best - TIE_TOLERANCE * (np.abs(best) + 0.01)
            candidates = np.where(is_best, action_indices, len(action_indices))
            return np.minimum.reduceat(candidates, action_offsets[:-1])

        values = rewards.copy()
        values[~is_constant, :seat_count] = self.stalemate_value
        has_choices = len(action_nodes) > len(owners)
        for _ in range(MAX_ITERATIONS):
            payoffs = values[:, :seat_count]
            chosen = action_offsets[:-1]
            for _ in range(SWEEPS_PER_ITERATION if has_choices else 0):
                action_values = transitions @ payoffs
                chosen = choose_actions(action_values)
                payoffs = rewards[:, :seat_count] + action_values[chosen]
            if self.graph.turn_cost:
                payoffs = np.full_like(payoffs, -ENDLESS_TURN_COUNT)
            values = evaluate_chain(transitions[chosen], rewards, is_constant, payoffs)
            if (choose_actions(transitions @ values[:, :seat_count]) == chosen).all():
                return values, chosen
        raise NoPureEquilibriumError


def evaluate_chain(transitions, rewards, is_constant, stalemate_payoffs):
    """Solve V = rewards + transitions V. Nodes that reach no constant node keep their payoffs."""
    node_count = len(rewards)
    edges = transitions.tocoo()
    sources = np.append(edges.col, np.full(is_constant.sum(), node_count))
    targets = np.append(edges.row, np.flatnonzero(is_constant))
    reversed_graph = sparse.csr_array(
        (np.ones(len(sources)), (sources, targets)), (node_count + 1, node_count + 1)
    )
    can_end = np.zeros(node_count + 1, bool)
    can_end[breadth_first_order(reversed_graph, node_count, return_predecessors=False)] = True
    can_end = can_end[:node_count]
    right_side = rewards * can_end[:, None]
    right_side[~can_end, : stalemate_payoffs.shape[1]] = stalemate_payoffs[~can_end]
    system = sparse.eye_array(node_count) - sparse.diags_array(1.0 * can_end) @ transitions
    return splu(system.tocsc()).solve(right_side)
