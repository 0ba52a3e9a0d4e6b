"""What the searches of the dice games share."""

from typing import Any

from dicesearch.game import Game
from dicesearch.runner.run import Tree
from dicesearch.runner.search import Search
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Cutoffs
from dicesearch.strategies.storing import to_tree
from dicesearch.turn.points.turn import PointTurn, fast_path


class DiceSearch(Search):
    """A search whose settings hold a `game`."""

    def __init__(self, settings: Tree, seed: int) -> None:
        super().__init__(settings, seed)
        self.game = Game(**settings["game"])
        self.turn = self.game.turn

    @property
    def points(self) -> PointTurn:
        """The turn, for a search that needs the fast path."""
        return fast_path(self.turn, "This method")

    def vector(self, steps: Any, name: str = "") -> Cutoffs:
        """The strategy with these cutoffs, which are in steps."""
        return Cutoffs.of(self.turn, steps, name)


def settings_for(game: Game, **others: Any) -> Tree:
    """Strategies are stored whole, so that a run resumes without the files that they came from."""
    stored = {k: to_tree(v) if isinstance(v, Strategy) else v for k, v in others.items()}
    return {"game": game.to_tree(), **stored}
