"""One turn, solved by the backward kernel."""

import numpy as np

from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.kernels.turn import single_turn
from dicesearch.kernels.turn.choices import ExplicitChoices
from dicesearch.kernels.turn.model import ALL_MOVES, TurnBatch, TurnGraph, TurnTable
from dicesearch.rules.between_turns import NO_LIMIT

OPTIMAL_STOPPING = np.empty((0, 0))
BEST_THROW = -1
NO_OCCUPANCY = np.empty((2, 0, 0))


class TurnSolution:
    """The optimal throws and moves for some terminal values, with optimal or fixed stopping.

    Parameters
    ----------
    terminal_values : [outcome]
        They must say what a total below `min_bank` or above `max_total` is worth.
    stopping_rule : [total, stoppable turn_state]
        The probability of rolling again. With no columns, the player stops optimally.
    stop_total
        A total from which the player must stop, wherever that is allowed.
    horizon
        It defaults to the graph's. A lower one needs a graph that lists every node.
    last_start_total
        The highest total from which throws will be evaluated or started.

    Attributes
    ----------
    values : [total, column]
        Relative to the value of outcome 0. Only nodes that the player can reach are filled in.
    stop_total
        The player stops from this total on, wherever that is allowed.
    """

    def __init__(
        self,
        graph: TurnGraph,
        terminal_values: Floats,
        stopping_rule: Floats = OPTIMAL_STOPPING,
        *,
        min_bank: int = 0,
        max_total: int = NO_LIMIT,
        stop_total: int = NO_LIMIT,
        horizon: int | None = None,
        last_start_total: int = 0,
    ) -> None:
        model = graph.model
        horizon = graph.horizon if horizon is None else horizon
        terminal_values = np.ascontiguousarray(terminal_values, float)
        assert len(terminal_values) >= graph.outcome_offsets[horizon + 1]
        limits = np.array([min_bank, max_total, stop_total], float)
        self.graph = graph
        self.horizon = horizon
        self.last_start_total = last_start_total
        self.stopping_rule = np.ascontiguousarray(stopping_rule, float)
        self.batch = TurnBatch(terminal_values, limits, horizon, last_start_total)
        self.values = np.zeros((horizon + model.max_gain + 2, model.column_count))
        self.table = TurnTable(self.values.ravel(), np.zeros(horizon + 1, np.uint8))
        self.stop_total = single_turn.solve_single_turn(
            graph, self.batch, self.stopping_rule, self.table
        )

    def get_throw_values(self, total: int, state: int) -> Floats:
        """Return the value of each throw of a node, with this policy afterwards."""
        return self.get_relative_throw_values(total, state) + self.batch.terminal_values[0]

    def get_relative_throw_values(self, total: int, state: int) -> Floats:
        """Return the same relative to the value of outcome 0, as the kernels compare them."""
        model = self.graph.model
        throw_offsets = model.throw_offsets[ALL_MOVES]
        throw_values = np.empty(throw_offsets[state + 1] - throw_offsets[state])
        total = int(min(total, self.horizon))
        single_turn.compute_throw_values(model, self.table.values, total, int(state), throw_values)
        return throw_values

    def compute_roll_values(self, totals: Ints, states: Ints) -> Floats:
        """Return the value of the best throw of each node, relative to the value of outcome 0."""
        totals = np.minimum(totals, self.horizon, dtype=np.int64)
        states = np.ascontiguousarray(states, np.int64)
        roll_values = np.empty(len(totals))
        single_turn.compute_roll_values(self.graph.model, self.table, totals, states, roll_values)
        return roll_values

    def compute_distributions(self, starts: Ints, occupancy: Floats = NO_OCCUPANCY) -> Floats:
        """Return the probability of each [start, outcome].

        A row of `starts` is a total, a turn state, and a throw's index or BEST_THROW. The expected
        counts of rolling on and of stopping are added to `occupancy[2, total, stoppable state]`.
        """
        table = self.table
        if occupancy.size:
            table = table._replace(variants=table.variants % 2)
        starts = np.array(starts, np.int64).reshape(-1, 3)
        outcome_count = self.graph.outcome_offsets[self.batch.horizon + 1]
        distributions = np.zeros((len(starts), outcome_count))
        mass = np.zeros(self.values.size)
        single_turn.compute_single_distributions(
            self.graph,
            self.batch,
            self.stopping_rule,
            table,
            starts,
            mass,
            distributions,
            occupancy,
            None,
        )
        return distributions


def compute_chosen_distributions(
    graph: TurnGraph,
    choices: ExplicitChoices,
    stopping_rule: Floats,
    starts: Ints,
    occupancy: Floats,
    *,
    min_bank: int,
    max_total: int,
    horizon: int,
) -> Floats:
    """Return what `TurnSolution.compute_distributions` does, for explicit throws and moves.

    The model of `graph` must be unmerged. Raises IndexError if `choices` do not fit it.
    """
    batch = TurnBatch(np.empty(0), np.array([min_bank, max_total, NO_LIMIT], float), horizon, 0)
    table = TurnTable(np.empty(0), np.empty(0, np.uint8))
    mass = np.zeros((horizon + graph.model.max_gain + 2) * graph.model.column_count)
    distributions = np.zeros((len(starts), graph.outcome_offsets[horizon + 1]))
    single_turn.compute_single_distributions(
        graph, batch, stopping_rule, table, starts, mass, distributions, occupancy, choices
    )
    return distributions
