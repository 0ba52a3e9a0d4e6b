"""What every tournament does with its counts: the standings."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from dicesearch.evaluate.field import Field
from dicesearch.evaluate.reviews import Reviewer
from dicesearch.game import Game
from dicesearch.kernels.arrays import Floats, Ints
from dicesearch.runner.run import Streamed, Tree
from dicesearch.runner.search import Outcome
from dicesearch.runner.workers import Workers
from dicesearch.search.tournament.duplicates import find_representatives
from dicesearch.search.tournament.ranking import compute_ranks, field_equilibrium, shortest_cycles
from dicesearch.solve.dice_search import DiceSearch
from dicesearch.solve.matchups import LEVEL
from dicesearch.strategies.storing import from_tree, to_tree

SMALL_FIELD = 2_000
RANKINGS = "value", "wins", "equilibrium"
_PICTURED = 200


def field_of(settings: Tree) -> Field:
    """The entrants that a run's settings hold."""
    others = [from_tree(tree) for tree in settings["others"]]
    return Field(Game(**settings["game"]), settings["cutoffs"], others)


def cutoffs_in_points(field: Field) -> Ints:
    """Return the field's vectors as people read them. The field itself counts in steps."""
    unit = field.game.unit
    return field.cutoffs if unit == 1 else field.cutoffs.astype(np.int64) * unit


def _lists_cutoffs(field: Field) -> bool:
    """Say whether every entrant is a vector that is short enough to print."""
    return not field.others and (field.game.turn.few_situations or field.cutoffs.shape[1] == 1)


class Tournament(DiceSearch):
    """An iteration plays one band of entrants, or reviews one entry. The last ranks them."""

    unit = "batches of pairings"
    keeps_history = False

    @cached_property
    def field(self) -> Field:
        """The entrants."""
        return field_of(self.settings)

    @property
    @abstractmethod
    def _bands(self) -> list[range]: ...

    @abstractmethod
    def _play(self, state: Tree, bands: list[range], workers: Workers) -> Tree: ...

    @abstractmethod
    def tally(self, state: Tree) -> Tree:
        """Each entrant's `value`, `wins`, `losses` and `exploitability`, and if it is `sane`."""

    def values(self, state: Tree, rows: Ints, columns: Ints) -> Floats:
        """[row, column]: each of these entrants' values against each of those."""
        return self.field.values(rows, columns)

    def length(self, state: Tree) -> int:
        return len(self._bands) + len(self.settings["entries"]) + 1

    @cached_property
    def _reviewer(self) -> Reviewer:
        return Reviewer(self.game, from_tree(self.settings["best"]))

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        done = state["iterations"]
        if bands := self._bands[done : done + limit]:
            return {**self._play(state, bands, workers), "iterations": done + len(bands)}
        reviews = state.get("reviews", [])
        if entries := self.settings["entries"][len(reviews) :][:limit]:
            calls = [(self._reviewer.prepared(), self.field[entry]) for entry in entries]
            reviews = [*reviews, *workers.map(Reviewer.review, calls)]
            return {**state, "reviews": reviews, "iterations": done + len(entries)}
        return {**state, **self._results(state), "iterations": done + 1}

    def status(self, state: Tree) -> str | None:
        return "converged" if "result" in state else None

    def outcome(self, state: Tree) -> Outcome:
        if "result" not in state:
            return Outcome({"entrants": len(self.settings["names"]), "standings": None})
        detail = dict(state["detail"])
        if self.settings["matrix"]:
            order = detail["order"]

            def bands() -> Iterator[Floats]:
                return (
                    self.values(state, order[r : r + 1024], order)
                    for r in range(0, len(order), 1024)
                )

            detail["matrix"] = Streamed((len(order), len(order)), bands)
        return Outcome(state["result"], detail)

    def _results(self, state: Tree) -> Tree:
        tally, names, rank = self.tally(state), self.settings["names"], self.settings["rank"]
        everyone = np.arange(count := len(names))
        # Identical entrants take one entrant's figures, so rounding errors cannot separate them.
        representatives = self._find_representatives()
        tally = {key: column[representatives] for key, column in tally.items()}

        def edges(entrant: int) -> Floats:
            one = everyone[entrant : entrant + 1]
            return (
                self.values(state, everyone, one)[:, 0] - self.values(state, one, everyone)[0]
            ) / 2

        first = int(np.nan_to_num(tally["exploitability"]).round(12).argmin())
        weights, ratings = field_equilibrium(edges, first)
        copy_counts = np.bincount(representatives)[representatives]
        weights = np.bincount(representatives, weights)[representatives] / copy_counts
        ratings = ratings[representatives]
        keys = [tally["wins"], tally["value"].round(12)]
        if rank == "wins":
            keys.append(tally["wins"] - tally["losses"] / count)
        elif rank == "equilibrium":
            keys += [weights.round(7), ratings.round(9)]
        order = np.lexsort([-key for key in keys])
        reviews = dict(zip(self.settings["entries"], state.get("reviews", []), strict=True))
        columns = {
            "name": names,
            **tally,
            "ties": count - 1 - tally["wins"] - tally["losses"],
            "equilibrium_weight": weights,
            "equilibrium_edge": ratings,
            **self._cutoff_column(),
            **_against_best(reviews, count),
            "rank": np.zeros(count, np.int32),
            "identical_to": np.where(representatives == everyone, b"", names[representatives]),
        }
        standings = np.empty(count, [(k, v.dtype, v.shape[1:]) for k, v in columns.items()])
        for name, column in columns.items():
            standings[name] = column[order]
        standings["rank"] = compute_ranks(standings, rank)
        sample = order[_spread(len(order), SMALL_FIELD)]
        among = self.values(state, sample, sample)
        cycles = shortest_cycles(self._beats(among, sample))
        pictured = _spread(len(sample), _PICTURED)
        result = {
            "entrants": count,
            "rank": rank,
            "winner": names[order[0]].decode(),
            "winners": [name.decode() for name in standings["name"][standings["rank"] == 1]],
            "standings": standings,
            "transitive": False if cycles else len(sample) == count or _is_ladder(tally) or None,
            "cycles": [[names[sample[place]].decode() for place in cycle] for cycle in cycles],
            "tolerance": LEVEL,
            "equilibrium_gap": max(0.0, float(ratings.max())),
            "disqualified": self.settings["disqualified"],
            "skipped": self.settings["skipped"],
            "notes": self.settings["notes"],
            "reviews": [
                {"name": names[entrant].decode(), **reviews[entrant]}
                for entrant in order[np.isin(order, list(reviews))].tolist()
            ],
            "played_for": self.settings["played_for"],
            "games": self.settings["games"],
        }
        detail = {
            "order": order,
            "pictured": names[sample[pictured]],
            "values": among[np.ix_(pictured, pictured)],
            **self._winners_strategy(int(order[0])),
        }
        return {"result": result, "detail": detail}

    def _beats(self, values: Floats, entrants: Ints) -> np.ndarray:
        """Whether each [row, column] is a win, given the values among these entrants."""
        return values - values.T > 2 * LEVEL

    def _find_representatives(self) -> Ints:
        return find_representatives(self.field)

    def _cutoff_column(self) -> Tree:
        return {"cutoffs": cutoffs_in_points(self.field)} if _lists_cutoffs(self.field) else {}

    def _winners_strategy(self, winner: int) -> Tree:
        return {"strategy": to_tree(self.field[winner])}


def _against_best(reviews: dict[int, Tree], count: int) -> Tree:
    """The column of each entry's value against best play, if any was reviewed exactly."""
    reviews = {entry: review for entry, review in reviews.items() if review.get("exact", True)}
    column = np.full(count, np.nan)
    column[list(reviews)] = [review["against_best"] for review in reviews.values()]
    return {"against_best": column} if reviews else {}


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _is_ladder(tally: Tree) -> bool:
    """Whether the records alone prove that everyone beats just those with fewer wins."""
    wins, ranked = tally["wins"], np.sort(tally["wins"])
    above = len(wins) - np.searchsorted(ranked, wins, "right")
    return bool((wins == np.searchsorted(ranked, wins)).all() and (tally["losses"] == above).all())
