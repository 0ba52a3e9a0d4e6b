"""A round robin of games really played, for entries that cannot be evaluated exactly."""

from itertools import combinations, permutations

import numpy as np

from dicesearch.evaluate.field import Field
from dicesearch.evaluate.playing import play_games
from dicesearch.evaluate.reviews import Reviewer
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.reading.entries import EntryError
from dicesearch.reading.entries.live import LiveEntry
from dicesearch.runner.progress import Progress
from dicesearch.runner.run import Tree
from dicesearch.runner.workers import Workers
from dicesearch.search.tournament.duplicates import find_representatives
from dicesearch.search.tournament.entrants import Gathered, disqualification, require_field
from dicesearch.search.tournament.standings import Tournament
from dicesearch.solve.matchups import LEVEL
from dicesearch.strategies.base import Strategy

_SURE = 1.96
"""So many standard errors make a 95% interval."""


def played(
    field: Field, found: Gathered, games: int, seed: int, progress: Progress, best: Strategy | None
) -> Tree:
    """Play every pairing, and return the settings of the run that ranks them.

    This comes before the run, since it needs the entries' code, which a run never holds. So do
    their reviews against the `best` strategy, if there is one.
    """
    game, count = field.game, len(field)
    mirrored = game.players == 2 and game.ties != "lose"  # then one's gain is the other's loss
    whole = float(game.payoff == "win")
    values, errors = np.eye(count) * whole / game.players, np.zeros((count, count))
    pairs = list((combinations if mirrored else permutations)(range(count), 2))
    seeds = np.random.SeedSequence(seed).generate_state(len(pairs)).tolist()
    failed: dict[int, Tree] = {}
    for done, pair in enumerate(pairs):
        progress("pairings played", done, len(pairs), {})
        if not failed.keys().isdisjoint(pair):
            continue
        try:
            results = play_games(game, field[pair[0]], field[pair[1]], games, seeds[done])
        except EntryError as error:
            culprit = next(e for e in pair if _is_from(error, field[e]))
            failed[culprit] = disqualification(error, found.names[culprit])
            continue
        values[pair], errors[pair] = results.estimate
        if mirrored:
            values[pair[::-1]], errors[pair[::-1]] = whole - values[pair], errors[pair]
    reviews = {}
    for entry in (each for each in found.entries if best and each not in failed):
        try:
            reviews[entry] = best and Reviewer(game, best).review(field[entry])
        except EntryError as error:
            failed[entry] = disqualification(error, found.names[entry])
    kept = [entrant for entrant in range(count) if entrant not in failed]
    disqualified = [*found.disqualified, *failed.values()]
    require_field(len(kept), disqualified, found.skipped)
    _, first_indices, groups = np.unique(
        find_representatives(field)[kept], return_index=True, return_inverse=True
    )
    values, errors, copy_counts = _pool_identical(
        values[np.ix_(kept, kept)], errors[np.ix_(kept, kept)], groups
    )
    if mirrored:  # By symmetry, identical entrants get exactly equal shares.
        is_identical = groups[:, None] == groups
        values[is_identical] = whole / 2
        errors[is_identical] = 0
    edge_errors = errors if mirrored else np.hypot(errors, errors.T) / 2
    return {
        "names": np.array([found.names[entrant].encode(errors="replace") for entrant in kept]),
        "values": values,
        # A row repeats one pooled estimate for each copy of an opponent, so those errors add.
        "errors": errors * np.sqrt(copy_counts),
        "edge_errors": edge_errors,
        "representatives": first_indices[groups],
        "games": games,
        "entries": [kept.index(entry) for entry in reviews],
        "reviews": list(reviews.values()),
        "disqualified": disqualified,
        "skipped": found.skipped,
        "notes": found.notes,
        "played_for": found.played_for,
    }


def _pool_identical(values: Floats, errors: Floats, groups: Ints) -> tuple[Floats, Floats, Ints]:
    """Average the pairings between each two `groups` of identical entrants.

    Return the [row, column] values, their standard errors, and the number of the row's opponents
    in the column's group. The diagonal is no pairing, and is unchanged.
    """
    is_pairing = ~np.eye(len(groups), dtype=bool)
    blocks = (groups[:, None] * len(groups) + groups)[is_pairing]
    block_sizes = np.bincount(blocks)[blocks]
    values = values.copy()
    errors = errors.copy()
    values[is_pairing] = np.bincount(blocks, values[is_pairing])[blocks] / block_sizes
    errors[is_pairing] = np.sqrt(np.bincount(blocks, errors[is_pairing] ** 2)[blocks]) / block_sizes
    return values, errors, np.bincount(groups)[groups] - (groups[:, None] == groups)


def _is_from(error: EntryError, player: object) -> bool:
    return isinstance(player, LiveEntry) and player.answers.host.name == error.name


class Simulated(Tournament):
    """Its settings hold the results already. A pairing is won only by more than its interval."""

    kind = "tournament-simulated"

    def begin(self) -> Tree:
        return {"reviews": self.settings["reviews"]}

    def length(self, state: Tree) -> int:
        return 1

    @property
    def _bands(self) -> list[range]:
        return []

    def _play(self, state: Tree, bands: list[range], workers: Workers) -> Tree:
        return state

    def values(self, state: Tree, rows: Ints, columns: Ints) -> Floats:
        return self.settings["values"][np.ix_(rows, columns)]

    def _beats(self, values: Floats, entrants: Ints) -> np.ndarray:
        errors = self.settings["edge_errors"][np.ix_(entrants, entrants)]
        return (values - values.T) / 2 > _SURE * errors + LEVEL

    def _find_representatives(self) -> Ints:
        """A stored run may lack this setting, and holds no strategies to compare."""
        return self.settings.get("representatives", np.arange(len(self.settings["names"])))

    def _cutoff_column(self) -> Tree:
        return {}

    def _winners_strategy(self, winner: int) -> Tree:
        return {}

    def tally(self, state: Tree) -> Tree:
        values, others = self.settings["values"], len(self.settings["names"]) - 1
        beats = self._beats(values, np.arange(len(values)))
        value = (values.sum(axis=1) - values.diagonal()) / others
        stderr = np.sqrt(np.square(self.settings["errors"]).sum(axis=1)) / others
        return {
            "value": value,
            "stderr": stderr,
            "interval": value[:, None] + _SURE * stderr[:, None] * [-1, 1],
            "wins": beats.sum(axis=1),
            "losses": beats.sum(axis=0),
            "exploitability": np.full(len(values), np.nan),
        }
