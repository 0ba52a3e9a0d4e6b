"""`balance`: the figures of one game, or of each of its variants."""

import warnings
from functools import cached_property
from typing import Unpack

from dicesearch.errors import InputError, SolverError
from dicesearch.game import Game, GameLike
from dicesearch.keywords import game_keywords
from dicesearch.runner import driver
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome
from dicesearch.runner.workers import Workers
from dicesearch.search.balance.one_game import FIGURES, Balance
from dicesearch.search.balance.variants import Vary, game_with, read_vary, variants
from dicesearch.solve.dice_search import DiceSearch, settings_for

_BULKY = ("lengths", "cutoffs")
"""The figures that the rows of a sweep leave out."""


@game_keywords
def balance(
    game: GameLike = None, *, vary: Vary | None = None, **options: Unpack[driver.RunOptions]
) -> Run:
    """Find each seat's chance, a game's length, the fairest start, and how much skill matters.

    Every figure is that of best play. One that the game does not have is None, and `missing` says
    why. `vary` sweeps one or two rules or scoring entries, as in `{"goal": range(50, 151, 10)}` or
    `"dice=d6,d8"`. The run then has `rows`, one for each variant.
    """
    game = Game.named(game)
    if vary is None or not (axes := read_vary(game, vary)):
        return driver.start(Balance, settings_for(game), **options)
    settings = settings_for(game, axes=axes)
    if game.between.lasting or game.own_words.parameters:  # A run holds no code to compile later.
        driver.check_start(options)
        settings["compiled"] = [_compiled(game, axes, variant) for variant in variants(axes)]
    return driver.start(VariedRules, settings, **options)


def _compiled(game: Game, axes: list[Tree], variant: Tree) -> Tree | str:
    """A variant's whole game, or why it has none."""
    try:
        return game_with(game, axes, variant).to_tree()
    except InputError as refusal:
        return str(refusal)


class VariedRules(DiceSearch):
    """An iteration is one variant, from its solve to its figures. The state holds the `rows`."""

    kind = "balance-sweep"
    unit = "variants"
    keeps_history = False

    @cached_property
    def variants(self) -> list[Tree]:
        """The values of each variant, in the order of the rows."""
        return variants(self.settings["axes"])

    def begin(self) -> Tree:
        """A sweep is refused only if every one of its variants would be."""
        refusals = []
        for variant in self.variants:
            try:
                _search(self.settings, self.seed, variant).begin()
            except InputError as refusal:
                refusals.append(refusal)
            else:
                return {"rows": []}
        raise InputError(f"No variant can be solved. The first: {refusals[0]}")

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        # More at a time would keep the cores busier, but lose more when the run is stopped.
        these = self.variants[state["iterations"] :][: min(limit, 2 * workers.count)]
        tasks = [(self.settings, self.seed, variant) for variant in these]
        with warnings.catch_warnings():
            # joblib replaces a worker that a large variant has made grow. Nothing is lost by that.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            rows = state["rows"] + workers.map(_row, tasks, processes=True)
        return {"rows": rows, "iterations": len(rows)}

    def status(self, state: Tree) -> str | None:
        if len(state["rows"]) < len(self.variants):
            return None
        stalled = any(row["status"] == "stalled" for row in state["rows"])
        return "stalled" if stalled else "converged"

    def length(self, state: Tree) -> int:
        return len(self.variants)

    def outcome(self, state: Tree) -> Outcome:
        varied = [axis["name"] for axis in self.settings["axes"]]
        return Outcome({"varied": varied, "variants": len(self.variants), "rows": state["rows"]})


def _search(settings: Tree, seed: int, variant: Tree) -> Balance:
    if "compiled" not in settings:
        game = game_with(Game(**settings["game"]), settings["axes"], variant)
    elif isinstance(tree := settings["compiled"][variants(settings["axes"]).index(variant)], str):
        raise InputError(tree)
    else:
        game = Game(**tree)
    return Balance(settings_for(game), seed)


def _row(settings: Tree, seed: int, variant: Tree) -> Tree:
    """One variant's figures; or else the `error` with which it was refused."""
    try:
        search = _search(settings, seed, variant)
        state = search.last_state()
        assert state is not None
        found = {**search.outcome(state).result, "status": search.status(state), "error": None}
    except (InputError, SolverError) as error:
        blank: Tree = {**dict.fromkeys(FIGURES), "missing": {}}
        found = {**blank, "status": "refused", "error": str(error)}
    return {**variant, **{key: figure for key, figure in found.items() if key not in _BULKY}}
