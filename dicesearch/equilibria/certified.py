"""What every method for hidden scores shares: its answer is checked before it is believed."""

from abc import abstractmethod
from typing import ClassVar

from dicesearch.kernels.arrays import Floats
from dicesearch.runner.run import Tree
from dicesearch.runner.search import Outcome
from dicesearch.solve import certify, hidden
from dicesearch.solve.dice_search import DiceSearch
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Policy
from dicesearch.strategies.storing import to_tree


class CertifiedSearch(DiceSearch):
    """Every figure comes from the strategy alone, and nothing is taken on the method's word."""

    method: ClassVar[str]
    _last: tuple[Tree, Outcome] | None = None

    @abstractmethod
    def ending(self, state: Tree) -> str | None:
        """The status by the method's own figures."""

    @abstractmethod
    def strategy(self, state: Tree) -> Strategy:
        """The best strategy so far."""

    def figures(self, state: Tree, distribution: Floats) -> Tree:
        """The keys of the result that only this method has."""
        return {}

    def error(self, result: Tree) -> float:
        """The figure of the result to which the tolerance applies."""
        return float(
            result["cutoff_exploitability" if result["space"] == "cutoffs" else "exploitability"]
        )

    def can_improve(self, state: Tree) -> bool:
        """Whether more steps may satisfy a certificate that the method's own figure has passed."""
        return False

    def status(self, state: Tree) -> str | None:
        if (ending := self.ending(state)) != "converged":
            return ending
        result = self.outcome(state).result
        scale = result["mean"] if self.game.payoff == "margin" else 1
        if certify.holds(self.error(result), self.settings["tol"], scale):
            return "converged"
        return None if self.can_improve(state) else "stalled"

    def outcome(self, state: Tree) -> Outcome:
        if self._last is None or self._last[0] is not state:
            self._last = state, self._certified(state)
        return self._last[1]

    def _certified(self, state: Tree) -> Outcome:
        game, found, space = self.game, self.strategy(state), self.settings["space"]
        found = found.merged(self.turn) if isinstance(found, Policy) else found
        distribution, bust = found.final_score(game)
        result = {
            "method": self.method,
            "space": space,
            "exploitability": certify.exploitability(game, distribution),
            "values": [hidden.value(game, distribution, distribution)] * game.players,
            "mean": hidden.mean(game, distribution),
            "bust": bust,
            "distribution": self.turn.by_points(distribution),
        }
        if space != "any":
            result["cutoff_exploitability"] = certify.cutoff_exploitability(game, distribution)
        return Outcome(
            {**result, **self.figures(state, distribution)}, {"strategy": to_tree(found)}
        )
