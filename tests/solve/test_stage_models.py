"""The solver's successor arrays and its schedule, against the scalar rules."""

import numpy as np
import pytest

import dicesearch as ds
from dicesearch.kernels.game.model import NO_INDEX, SOLVE_STATES
from dicesearch.rules.between_turns import OVER, Position
from dicesearch.solvers.game_solver import GameSolver, solve_game
from dicesearch.solvers.schedule import get_schedule
from dicesearch.solvers.transitions import count_levels
from tests.naive import assert_close

GAMES = {
    "two players": ("pig", {"goal": 7}),
    "three players": (
        "pig",
        {"goal": 4, "players": 3, "finish": "even-turns", "bust": ["face:1", "over:9"]},
    ),
    "tie-breaks": (
        "pig",
        {"goal": 5, "finish": "last-turn", "ties": "replay", "bust": ["face:1", "over:9"]},
    ),
    "wipes": ("two-dice-pig", {"goal": 7}),
    "a penalty": ("pig", {"goal": 4, "penalty": "2:2", "floor": -2}),
    "a memory": ("red-light", {"goal": 4, "set": "green=3;red=2"}),
}


def build_main_model(name):
    solver = GameSolver(ds.Game.named(GAMES[name][0], **GAMES[name][1]), None, None)
    return solver, solver.build_model(0, len(solver.list_stages()) - 1)


def list_successors(model, state):
    transitions = model.transitions
    line = transitions.lines[transitions.state_line[state]]
    setup = transitions.setups[transitions.state_setup[state]]
    space = model.spaces[setup["graph"]]
    steps = transitions.steps[setup["first_step"] :][: space.outcome_count]
    indices = np.minimum(setup["score_index"] + steps["gain"], line["row_length"] - 1)
    afterstates = line["first_afterstate"] + steps["row"] * line["row_length"] + indices
    return space.outcomes, transitions.successor[afterstates]


@pytest.mark.parametrize("name", GAMES)
def test_each_successor_has_the_value_that_the_rules_give(name):
    solver, model = build_main_model(name)
    solved = solver.solve()
    values = solver.get_values(solved)
    flat_values = np.zeros((model.value_count, model.game.players))
    for table in model.layouts:
        model.get_table(flat_values, table)[...] = solved["tables"][table]
    for block in model.blocks:
        scores = np.array([block.select_states(score) for score in block.state_scores]).T.tolist()
        for memory in range(model.game.between.memories):
            phase = block.phase._replace(memory=memory)
            for state, state_scores in zip(block.list_states(memory), scores, strict=True):
                outcomes, successors = list_successors(model, state)
                for *outcome, successor in zip(*outcomes, successors, strict=True):
                    after = model.game.between.after(Position(phase, tuple(state_scores)), *outcome)
                    assert (after.phase.part == OVER) == (successor >= model.first_payoff)
                    if after.phase.part != OVER:
                        assert flat_values[successor, 0] == values.read(*after, [phase.seat])[0]


@pytest.mark.parametrize("name", GAMES)
def test_each_successor_is_solved_earlier_or_together_or_is_guessed(name):
    _, model = build_main_model(name)
    schedule = get_schedule(model)
    arrays = schedule.arrays
    assert sorted(arrays.states) == list(np.flatnonzero(model.state_level != NO_INDEX))
    assert len(schedule.level_offsets) - 1 == count_levels(model.game, model.stage)
    for task in arrays.tasks[arrays.tasks["kind"] == SOLVE_STATES]:
        first_rank = arrays.tasks[task["first_peer"]]["start"]
        for rank in range(task["start"], task["stop"]):
            successors = list_successors(model, arrays.states[rank])[1]
            for successor in successors[successors < len(arrays.states)]:
                successor_rank = arrays.state_rank[successor]
                if arrays.component_start[successor_rank] == arrays.component_start[rank]:
                    assert arrays.is_cyclic[rank]
                    assert task["start"] <= successor_rank < task["stop"]
                elif successor_rank >= first_rank:
                    assert arrays.guess_index[successor] != NO_INDEX
                    assert arrays.guess_sublevel[arrays.guess_index[successor]] > task["sublevel"]


@pytest.mark.parametrize("opponent", [None, "4"])
def test_each_rule_for_ties_has_its_own_values(opponent):
    game = ds.Game.named("pig", goal=8, finish="last-turn", bust=["face:1", "over:9"])
    opponent = opponent and ds.strategy(opponent, game)
    split, lose, top = solve_game(game, None, opponent, ("split", "lose", "top")).start_values
    assert_close(split, solve_game(game, None, opponent).start_values[0], 1e-13)
    assert_close(split, (lose + top) / 2, 1e-13)
    assert (lose < split).all()
