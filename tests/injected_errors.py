"""Injects errors into the game solver, for the tests of its certificate."""

from dataclasses import replace

from dicesearch.positions import hopeless, openings
from dicesearch.solvers import default_last_turns, game_solver, transitions
from dicesearch.solvers.stage_solver import StageSolver
from dicesearch.turn import general_turn, prepared


def clear_caches():
    """Forget all that was derived from a turn or from the rules."""
    general_turn.general_turn.cache_clear()
    hopeless.catches.cache_clear()
    openings._get_cached_space.cache_clear()
    default_last_turns.get_default_last_turns.cache_clear()
    transitions.build_stage_model.cache_clear()


def corrupt_reduced_turn(change):
    """Return the arguments of `setattr` that pass each reduced turn through `change`."""
    reduce_turn = prepared.reduce_turn
    return prepared, "reduce_turn", lambda *args, **keywords: change(reduce_turn(*args, **keywords))


def overstate_risk(model):
    """The backward kernel then stops rolling too early."""
    return replace(model, min_stoppable_loss_probability=0.95)


def corrupt_solved_tables(change, part):
    """Return the arguments of `setattr` that call `change(table)` on each table of one part of the
    game, once an equilibrium's stage is solved."""
    step = StageSolver.step

    def step_and_corrupt(self, progress, max_level_count):
        result = step(self, progress, max_level_count)
        is_equilibrium = len(self._policies) == 1
        if result.is_finished and is_equilibrium and self.model.stage[0].phase.part == part:
            for table in self.tables.values():
                change(table)
        return result

    return StageSolver, "step", step_and_corrupt


def corrupt_transitions(change):
    """Return the arguments of `setattr` that call `change(model)` on each new stage model. The
    solve and its best response then read the same wrong arrays."""
    build = transitions.build_stage_model.__wrapped__

    def build_and_corrupt(*args):
        model = build(*args)
        change(model)
        return model

    return game_solver, "build_stage_model", build_and_corrupt
