"""Who takes part in a tournament."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.phrases import listed
from dicesearch.reading.entries import EntryError, TooManyPositions
from dicesearch.reading.entries.tuning import Tunable
from dicesearch.reading.parsing import StrategyLike, read_quietly
from dicesearch.reading.spreadsheets import read_field
from dicesearch.runner.run import Tree
from dicesearch.search.tournament.submissions import submissions_in
from dicesearch.strategies.base import Strategy, played_for
from dicesearch.strategies.blind import Cutoffs
from dicesearch.strategies.built_in import names_for
from dicesearch.strategies.storing import to_tree
from dicesearch.turn.interface import Turn

Entrants = Iterable[StrategyLike] | Mapping[str, StrategyLike]


class _Entrant(NamedTuple):
    spec: StrategyLike
    name: str | None = None
    in_folder: bool = False
    tuned: tuple[Tunable, dict[str, int]] | None = None
    """An entry, with the numbers that it is entered with."""

    @property
    def is_file_of_code(self) -> bool:
        named = os.fspath(self.spec) if isinstance(self.spec, str | os.PathLike) else ""
        return named.lower().endswith(".py") or ".py:" in named.lower()


@dataclass
class Gathered:
    """A field: first the rows of `cutoffs`, in steps, and then the `others`.

    Where a turn has many situations and every vector has one cutoff for them all, the cutoffs have
    just one column. `entries` numbers the entrants that were code.
    """

    names: list[str]
    cutoffs: Ints
    others: list[Strategy]
    entries: list[int]
    disqualified: list[Tree]
    skipped: list[Tree]
    played_for: list[str]

    @property
    def notes(self) -> list[Tree]:
        """What the entries' authors may not have meant."""
        named = zip(self.names[len(self.cutoffs) :], self.others, strict=True)
        return [{"name": name, "reason": note} for name, other in named for note in other.notes]

    def to_tree(self) -> Tree:
        """Return the field as a run's settings hold it."""
        return {
            "names": np.array([name.encode(errors="replace") for name in self.names]),
            "cutoffs": self.cutoffs,
            "others": [to_tree(other) for other in self.others],
            "disqualified": self.disqualified,
            "skipped": self.skipped,
            "notes": self.notes,
            "played_for": self.played_for,
            "games": None,  # Nothing is simulated, and as yet no entry is to be reviewed.
            "entries": [],
        }


def gather(
    game: Game,
    specs: Entrants,
    file: str | os.PathLike[str] | None,
    random: int,
    seed: int,
    *,
    jobs: int = 1,
    live: bool = False,
    grid: Sequence[dict[str, int]] = (),
    progress: Callable[[int, int], None] = lambda done, count: None,
) -> Gathered:
    """Read every entrant. If `live`, an entry with too many positions is kept running instead.

    An entry that has the numbers of the `grid` is entered once with each of those.
    """
    turn, names, batches = game.turn, list[str](), list[Ints]()
    if isinstance(specs, Mapping):
        given = [_Entrant(spec, str(name)) for name, spec in specs.items()]
    else:
        given = [_Entrant(spec) for spec in specs]
    if not given and file is None and not random:
        given = [_Entrant(name) for name in names_for(turn)]
    if file is not None and (Path(file).is_dir() or Path(file).suffix.lower() == ".py"):
        given.append(_Entrant(file))
    elif file is not None:
        names, batch = read_field(Path(file), turn)
        batches.append(batch)
    given, skipped = _unfolded(given)
    given = _over_grid(given, game, grid) if grid else given
    players, coded, disqualified = [], [], []
    for entrant, found in zip(given, _read_all(given, game, live, jobs, progress), strict=True):
        if isinstance(found, dict):
            disqualified.append(found)
            continue
        players.append(found)
        coded += [found] * (entrant.is_file_of_code or callable(entrant.spec))
    require_field(len(names) + len(players) + random, disqualified, skipped)
    vectors = [player for player in players if isinstance(player, Cutoffs)]
    others = [player for player in players if not isinstance(player, Cutoffs)]
    batches += [vector.steps(turn)[None] for vector in vectors]
    batches.append(_drawn(game, random, seed))
    names += [vector.name for vector in vectors]
    names += [f"random-{number}" for number in range(1, random + 1)]
    entries = [number for number, other in enumerate(others, len(names)) if other in coded]
    names = list(_told_apart(names + [other.name for other in others]))
    cutoffs = _joined(batches, turn)
    named = names if len(cutoffs) <= 3 else ["every entrant with plain cutoffs"]
    lists = [Cutoffs.of(turn, row, name) for row, name in zip(cutoffs, named, strict=False)]
    said = played_for(game, [*others, *lists])
    return Gathered(names, cutoffs, others, entries, disqualified, skipped, said)


def require_field(count: int, disqualified: list[Tree], skipped: list[Tree]) -> None:
    """Refuse too few entrants or too many. If too few, say what became of the others."""
    if count < 2:
        lost = [f" {out['name']} is disqualified: {out['reason']}." for out in disqualified]
        lost += [f" {out['name']} is skipped: {out['reason']}." for out in skipped]
        raise InputError(
            f"A tournament needs two entrants or more, and has {count}.{''.join(lost[:10])}"
        )
    limits.require_whole("The number of entrants", count, 2, limits.ENTRANTS)


def disqualification(error: EntryError, name: str | None = None) -> Tree:
    """Return what a tournament says of an entry that failed."""
    return {"name": name or error.name, "reason": error.reason, "line": error.line}


def _read_all(
    entrants: list[_Entrant],
    game: Game,
    live: bool,
    jobs: int,
    progress: Callable[[int, int], None],
) -> Iterator[Strategy | Tree]:
    """Files of code have processes of their own, so several are asked at once."""
    pool = ThreadPoolExecutor(jobs)
    try:
        asked = [e.is_file_of_code and pool.submit(_read, e, game, live) for e in entrants]
        for done, (entrant, answer) in enumerate(zip(entrants, asked, strict=True)):
            if answer or callable(entrant.spec):
                progress(done, len(entrants))
            yield answer.result() if answer else _read(entrant, game, live)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _read(entrant: _Entrant, game: Game, live: bool) -> Strategy | Tree:
    """Return the entrant's strategy, or its disqualification."""
    try:
        if entrant.tuned:
            found = entrant.tuned[0].strategy(entrant.tuned[1])
        else:
            found = read_quietly(entrant.spec, game)
    except EntryError as error:
        return disqualification(error, entrant.name)
    except TooManyPositions as error:
        if not live:
            raise
        found = error.live()
    except InputError as error:
        if not entrant.in_folder:
            raise
        return {"name": str(entrant.spec), "reason": str(error).removesuffix("."), "line": None}
    return found if entrant.name is None else replace(found, name=entrant.name)


def _drawn(game: Game, count: int, seed: int) -> Ints:
    """Return random vectors, with cutoffs from well below those of good play to above them."""
    turn, dice = game.turn, np.random.default_rng(seed)
    if game.classic:
        width = len(turn.situations) if turn.situation_matters else 1
        top = turn.scale  # 250 for 2d6, which makes the range 20..250
        drawn = dice.integers(top * 2 // 25, top + 1, (count, width))
        return np.maximum(drawn, turn.lowest_cutoffs).astype(np.int32)
    best = np.array(turn.highest_mean_cutoffs)
    if not turn.few_situations:  # They share the mean of what that play banks.
        scores = Cutoffs.of(turn, best).flows(turn).scores
        mean = float(np.arange(len(scores)) @ scores / (scores.sum() or 1))
        best = np.array([max(1, round(mean))])
    drawn = dice.integers(-(-best // 4), 2 * best + 1, (count, len(best)))
    return np.minimum(drawn, limits.CUTOFF).astype(np.int32)


def _joined(batches: list[Ints], turn: Turn) -> Ints:
    """Return all the vectors in one array, which is no wider than it need be."""
    count, width = sum(map(len, batches)), len(turn.situations)
    if not turn.few_situations and all((batch == batch[:, :1]).all() for batch in batches):
        batches, width = [batch[:, :1] for batch in batches], 1
    what = f"A field of {count:,} vectors of {width:,} cutoffs"
    limits.require_memory(what, 16.0 * count * width, "Enter fewer.")  # A run holds some copies.
    return np.concatenate([np.broadcast_to(batch, (len(batch), width)) for batch in batches])


def _unfolded(given: list[_Entrant]) -> tuple[list[_Entrant], list[Tree]]:
    """Return the entrants with each folder's in its place, and the files that were skipped."""
    entrants, skipped = [], []
    for entrant in given:
        if not isinstance(entrant.spec, str | os.PathLike) or not os.path.isdir(entrant.spec):
            entrants.append(entrant)
            continue
        files, passed_over = submissions_in(Path(entrant.spec))
        if not files and not passed_over:
            raise InputError(f"The folder {entrant.spec} holds no .py, .csv, .json, .h5 files.")
        if entrant.name is not None and len(files) > 1:
            raise InputError(f"{quoted(entrant.name)} names a folder of {len(files)} entries.")
        entrants += [_Entrant(path, entrant.name, True) for path in files]
        skipped += [{"name": str(path), "reason": why} for path, why in passed_over.items()]
    return entrants, skipped


def _over_grid(given: list[_Entrant], game: Game, grid: Sequence[dict[str, int]]) -> list[_Entrant]:
    """Return the entrants, with one for each point of the grid in place of its entry."""
    entries = {
        n: e
        for n, each in enumerate(given)
        if not each.in_folder and (e := Tunable.of(each.spec, game))
    }
    if len(entries) > 1:
        entries = {
            n: entry for n, entry in entries.items() if grid[0].keys() <= entry.defaults.keys()
        }
    if len(entries) != 1:
        raise InputError(
            f"--vary needs just one entrant that is a Python entry with the numbers "
            f"{listed([*grid[0]])}, and there are {len(entries)}."
        )
    ((place, entry),) = entries.items()
    entry.picked(grid[0])
    names = (
        " ".join([given[place].name or entry.name, *(f"{k}={n}" for k, n in each.items())])
        for each in grid
    )
    tuned = (
        given[place]._replace(name=name, tuned=(entry, each))
        for name, each in zip(names, grid, strict=True)
    )
    return [*given[:place], *tuned, *given[place + 1 :]]


def _told_apart(names: list[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name[: limits.NAME] + (f" ({seen[name]})" if seen[name] > 1 else "")
