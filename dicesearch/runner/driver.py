"""The one driver: budgets, progress, checkpoints and signals for every search."""

import logging
import math
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic, strftime
from typing import Any, TypedDict, Unpack
from uuid import uuid4

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.kernels.threads import using_threads
from dicesearch.runner import catalog, deadline, runfile
from dicesearch.runner.files import HeldOpen, claimed
from dicesearch.runner.history import next_stop, recorded
from dicesearch.runner.progress import Progress, watched
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome, Search
from dicesearch.runner.signals import SIGNAL_GRACE, Signals
from dicesearch.runner.workers import Workers

_STEP_SECONDS = 0.2
_CHECKPOINT_SECONDS = 10.0
_FIRST_RESULT_SECONDS = 2.5
_GRACE_SECONDS = 1.0
"""However little time is left, a step has this long."""
log = logging.getLogger(__name__)


class ResumeOptions(TypedDict, total=False):
    """What `resume` takes, named as on the command line."""

    iterations: int | None
    time: float | None
    checkpoint_every: float | None
    jobs: int | None
    scheduler: str | None
    progress: Progress | None


class RunOptions(ResumeOptions, total=False):
    """What every search takes, named as on the command line."""

    out: str | os.PathLike[str] | None
    force: bool
    seed: int


class Interrupted(KeyboardInterrupt):
    """A signal stopped the search, and `run` is saved."""

    def __init__(self, run: Run, signal: int) -> None:
        super().__init__(f"saved to {run.path}")
        self.run, self.signal = run, signal


def start(
    algorithm: Callable[[Tree, int], Search], settings: Tree, **options: Unpack[RunOptions]
) -> Run:
    """Run a new search until it is over or its budget is spent."""
    _check(options, RunOptions)
    seed = limits.require_seed(options.get("seed", 0))
    search = algorithm(settings, seed)
    name = f"{search.kind}-{strftime('%Y%m%d-%H%M%S')}-{uuid4().hex[:4]}.h5"
    path = Path(options.get("out") or Path("runs", name))
    budget = {
        "iterations": options.get("iterations"),
        "time": options.get("time"),
        "checkpoint_every": options.get("checkpoint_every"),
    }
    state = search.first_state()
    run = Run(path, search.kind, "running", 0, 0.0, seed, settings, budget, {}, state, {}, {})
    with claimed(path, replace=options.get("force", False)):
        return _Driver(search, run, options).drive()


def check_start(options: RunOptions) -> None:
    """Refuse now what `start` would, for a search that has slow work to do before it starts."""
    _check(options, RunOptions)
    if (out := options.get("out")) and os.path.exists(out):
        with claimed(Path(out), replace=options.get("force", False)):
            pass


def resume(
    run: Run | str | os.PathLike[str],
    *,
    tol: float | None = None,
    entry: Any = None,
    **options: Unpack[ResumeOptions],
) -> Run:
    """Go on with a run, exactly as if it had never stopped.

    `iterations` is the run's new total, and `time` counts from now. Giving either replaces the old
    budget. `tol` replaces the tolerance, so that a converged run can go further. A climb on an
    entry's numbers runs that entry again: give it as `entry` if it is a function, or has moved.
    """
    _check(options, ResumeOptions)
    path = runfile.path_of(run)
    if not path.is_file():
        raise InputError(f"There is no run file {path}. `dicesearch runs` lists them.")
    with claimed(path, replace=True):
        saved = runfile.load_run(path)
        if tol is not None:
            if "tol" not in saved.settings:
                raise InputError(f"A {saved.kind} run has no tolerance; leave out --tol.")
            saved = replace(saved, settings={**saved.settings, "tol": require_tolerance(tol)})
        search = catalog.algorithm(saved.kind)(saved.settings, saved.seed)
        if entry is not None:
            search.use_entry(entry)
        saved = replace(saved, budget=_new_budget(saved, options, tol is not None))
        driver = _Driver(search, saved, options)
        if driver.ending() == saved.status:
            spent = "The run's budget is spent; give more --iterations, or --time."
            over = "The run is over" + "; a lower --tol takes it further" * (
                "tol" in saved.settings
            )
            log.info(spent if saved.status == "budget" else f"{over}.")
            return saved
        return driver.drive()


def finish(search: Search, seconds: float = math.inf) -> Outcome | None:
    """Run a short search to its end, with no file; None if it takes too long."""
    state = search.last_state(seconds)
    return None if state is None else search.outcome(state)


def require_tolerance(tol: float) -> float:
    """The tolerance, checked."""
    if not 0 <= tol < math.inf:
        raise InputError(f"--tol must be 0 or a positive number, not {tol}.")
    return float(tol)


def _check(options: ResumeOptions, known: type) -> None:
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if options.get("iterations") is not None:
        options["iterations"] = limits.require_whole(
            "--iterations", options["iterations"], 1, 10**15
        )
    for flag, seconds in (
        ("--time", options.get("time")),
        ("--checkpoint-every", options.get("checkpoint_every")),
    ):
        if seconds is not None and not 0 <= seconds < math.inf:
            raise InputError(f"{flag} must be a number of seconds, not {seconds}.")


def _new_budget(run: Run, options: ResumeOptions, new_tolerance: bool) -> Tree:
    budget = dict(run.budget)
    iterations, time = options.get("iterations"), options.get("time")
    if iterations is not None and iterations < run.iterations:
        raise InputError(
            f"--iterations is the run's new total, and it has done {run.iterations:,} already."
        )
    if iterations is not None or time is not None or (new_tolerance and run.status == "budget"):
        budget.update(iterations=iterations, time=time)
    if options.get("checkpoint_every") is not None:
        budget["checkpoint_every"] = options["checkpoint_every"]
    return budget


class _Driver:
    def __init__(self, search: Search, run: Run, options: ResumeOptions) -> None:
        self.search, self.run, self.progress = search, run, options.get("progress")
        self.workers = Workers(limits.require_jobs(options.get("jobs")), options.get("scheduler"))
        self.signals = Signals()
        self.began, self.earlier_seconds = monotonic(), run.seconds
        self.worked = self.out_of_time = False

    def drive(self) -> Run:
        with self.signals.noted(), using_threads(self.workers.jobs), watched(self.progress) as tell:
            self.progress = tell
            self.signals.wait_for(self.workers.connect)
            # A search may yet refuse its input, so an old file stands until a step has been taken.
            new = not self.run.path.exists()
            try:
                if new:
                    runfile.write(self.run)
                self._loop()
            except InputError:
                if new and not self.worked:
                    self.run.path.unlink(missing_ok=True)
                raise
            finally:
                if not self.signals.caught:
                    self.workers.close()
        if self.signals.caught:
            raise Interrupted(self.run, self.signals.caught)
        return self.run

    def ending(self) -> str | None:
        iterations, time = self.run.budget["iterations"], self.run.budget["time"]
        late = time is not None and self.worked and monotonic() - self.began >= time
        spent = late or self.out_of_time or (iterations and self.run.iterations >= iterations)
        return self.search.status(self.run.state) or ("budget" if spent else None)

    def _loop(self) -> None:
        every = self.run.budget["checkpoint_every"]
        due = monotonic() + (_CHECKPOINT_SECONDS if every is None else every)
        stride = 1
        while not (self.signals.caught or self.ending()):
            if self.worked and monotonic() >= due:
                began = monotonic()
                self._save("running")
                # By default a large state is saved less often, so that saving costs 5% at most.
                pause = max(_CHECKPOINT_SECONDS, 20 * (monotonic() - began))
                due = monotonic() + (pause if every is None else every)
            try:
                stride = self._step(stride)
            except Exception:
                if self.worked:
                    self._save("interrupted")
                raise
        self._save(self.ending() or "interrupted")

    def _step(self, stride: int) -> int:
        """Take one step; return the stride that should make the next one brief."""
        search, done, most = self.search, self.run.iterations, self.run.budget["iterations"]
        limit = min(stride, most - done) if most else stride
        if search.keeps_history:
            limit = min(limit, next_stop(done) - done)
        began = monotonic()
        state = self.signals.wait_for(partial(self._within_time, limit))
        if state is None:
            return stride
        took, self.worked = monotonic() - began, True
        now, gauges = int(state["iterations"]), search.gauges(state)
        history = recorded(self.run.history, now, gauges if search.keeps_history else {})
        self.run = replace(self.run, state=state, iterations=now, history=history)
        if self.progress:
            ends = [end for end in (most, search.length(state)) if end]
            self.progress(search.unit, now, min(ends, default=None), gauges)
        if took < _STEP_SECONDS:
            return max(stride, 2 * (now - done))
        # Fewer iterations than workers would leave cores idle.
        fewest = 1 if search.keeps_history else self.workers.count
        return max(fewest, int(limit * 2 * _STEP_SECONDS / max(took, 2 * _STEP_SECONDS)))

    def _within_time(self, limit: int) -> Tree | None:
        """The next state; None if the step finds that it would outlast `--time`."""
        time = self.run.budget["time"]
        ends = math.inf if time is None else max(self.began + time, monotonic() + _GRACE_SECONDS)
        try:
            with deadline.ending_at(ends):
                state = self.search.step(self.run.state, limit, self.workers)
        except deadline.OutOfTime:
            log.info("The time ran out within a step, which is dropped. Resume with more --time.")
            self.out_of_time = True
            return None
        self.search.status(state)  # a certificate is worked out here, where a signal can end it
        return state

    def _save(self, status: str) -> None:
        run = self.run
        outcome = None
        if self.out_of_time and not (self.worked or run.iterations):
            outcome = Outcome(dict(self.search.no_result))
        elif self.worked or run.iterations or status not in ("running", "interrupted"):
            # If a signal cuts this short, the last checkpoint's result stands.
            grace = _FIRST_RESULT_SECONDS if self.worked and not run.result else SIGNAL_GRACE
            outcome = self.signals.wait_for(partial(self.search.outcome, run.state), grace)
        self.run = replace(
            run,
            status=status if outcome or status == "running" else "interrupted",
            seconds=self.earlier_seconds + monotonic() - self.began,
            result=outcome.result if outcome else run.result,
            detail=outcome.detail if outcome else run.detail,
            history=outcome.history if outcome and outcome.history else run.history,
        )
        try:
            runfile.write(self.run)
        except HeldOpen as error:
            self._save_later_or_elsewhere(error)

    def _save_later_or_elsewhere(self, error: HeldOpen) -> None:
        """On Windows, a program that is only reading the run keeps it from being replaced."""
        if self.run.status == "running":
            log.info(f"{error} The search goes on, and will try again at the next checkpoint.")
            return
        path = self.run.path
        self.run = replace(self.run, path=path.with_stem(f"{path.stem}-{uuid4().hex[:4]}"))
        with claimed(self.run.path, replace=False):
            runfile.write(self.run)
        log.warning(f"{error} The run is saved as {self.run.path} instead.")
