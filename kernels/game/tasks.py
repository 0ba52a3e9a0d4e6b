"""Runs the tasks of a schedule on any number of threads, with no serial phase between levels.

Each thread claims the next task as soon as all tasks before its first peer have finished. The
tasks do not depend on the number of threads, so neither do the values.
"""

from dicesearch.kernels.arrays import Ints
from dicesearch.kernels.atomics import compare_and_swap, increment_atomic, load_atomic, store_atomic
from dicesearch.kernels.game.components import solve_components
from dicesearch.kernels.game.model import FILL_OFFERS, Problem, Workspace
from dicesearch.kernels.game.offers import fill_offers
from dicesearch.kernels.jit import kernel
from dicesearch.kernels.turn.model import Width

NEXT_TASK, FINISHED_COUNT, STOP_TASK = 0, 8, 16
"""Indices into the counters, a cache line apart."""
COUNTER_SIZE = 24
_MAX_SPINS = 100_000


@kernel
def run_tasks(
    problem: Problem, counters: Ints, workspace: Workspace, has_offers: bool | None, width: Width
) -> bool:
    """Run tasks up to `counters[STOP_TASK]`. Returns True when none is left to claim, or False
    after a long wait for another thread, so that the caller can yield the processor.

    Where best responses cycle, STOP_TASK is lowered to the end of that level. `has_offers` is None
    for a game without offers, which spares compiling their code.
    """
    tasks = problem.schedule.tasks
    spin_count = 0
    while spin_count < _MAX_SPINS:
        index = load_atomic(counters, NEXT_TASK)
        finished_count = load_atomic(counters, FINISHED_COUNT)
        if index >= load_atomic(counters, STOP_TASK):
            return True
        spin_count += 1
        if finished_count < tasks[index].first_peer:
            continue
        if not compare_and_swap(counters, NEXT_TASK, index, index + 1):
            continue
        spin_count = 0
        if tasks[index].kind == FILL_OFFERS:
            if has_offers is not None:
                fill_offers(problem, index, workspace, width)
        elif solve_components(problem, index, workspace, width):
            store_atomic(counters, STOP_TASK, tasks[index].stop_peer)
        increment_atomic(counters, FINISHED_COUNT)
    return False
