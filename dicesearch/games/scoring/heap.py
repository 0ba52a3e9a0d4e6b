"""Scoring: take 1 to `take` stones from a heap in turn; whoever takes the last stone wins."""

from fractions import Fraction
from functools import partial
from typing import NamedTuple, Unpack

from dicesearch import limits
from dicesearch.bellman import Action, Problem, Solution, solve
from dicesearch.errors import InputError, SolverError, require_choice
from dicesearch.ratios import as_text
from dicesearch.runner import driver
from dicesearch.runner.run import Run, Tree
from dicesearch.runner.search import Outcome, Search
from dicesearch.runner.workers import Workers

PLAYERS = ("random", "finisher", "perfect")
STONES = 10_000
TAKE = 10**9
MOVES = 1_000_000
"""The heap times the largest take."""
_TOLERANCE = 1e-12


class Position(NamedTuple):
    """The stones that are left, and whether it is the turn of the player who moved first."""

    heap: int
    first_to_move: bool


def scoring(
    stones: int = 14, take: int = 5, player: str = "random", **options: Unpack[driver.RunOptions]
) -> Run:
    """Find the winning move, and the chance of a `player` who moves first against perfect play."""
    return driver.start(Scoring, {"stones": stones, "take": take, "player": player}, **options)


def choices(take: int, player: str, position: Position) -> dict[int | str, list[Position]]:
    """Return the mover's choices, each with the equally likely positions that it leads to."""
    heap, first = position
    after = {taken: Position(heap - taken, not first) for taken in range(1, min(take, heap) + 1)}
    if not first or player == "perfect":
        return {taken: [left] for taken, left in after.items()}
    if player == "finisher" and heap <= take:
        return {heap: [after[heap]]}
    return {"any": list(after.values())}


def rules(take: int, player: str, position: Position) -> dict[int | str, Action] | int:
    """Return a position's actions for the solver, or at the end 1 if the first player has won."""
    if position.heap == 0:
        return int(not position.first_to_move)
    return {
        name: Action(dict.fromkeys(after, 1 / len(after)))
        for name, after in choices(take, player, position).items()
    }


def closed_form(heap: int, take: int, player: str) -> Fraction:
    """Return the first player's chance by formula, as a check on the solver.

    Only leaving a multiple of take + 1 wins, and the opponent then leaves the widest choice.
    """
    rounds, spare = divmod(heap, take + 1)
    if player == "perfect" or not spare:
        return Fraction(spare > 0)
    last_choice = 1 if player == "finisher" else min(heap, take)
    return Fraction(1, take**rounds * last_choice)


class Scoring(Search):
    """The search behind `scoring`, which takes a single step."""

    kind = "scoring"
    unit = "solves"

    def __init__(self, settings: Tree, seed: int) -> None:
        super().__init__(settings, seed)
        self.stones = limits.require_whole("--stones", settings["stones"], 1, STONES)
        self.take = limits.require_whole("--take", settings["take"], 1, TAKE)
        self.player = settings["player"]
        require_choice("--player", self.player, PLAYERS)
        if (moves := self.stones * min(self.take, self.stones)) > MOVES:
            raise InputError(
                f"--stones times --take may be {MOVES:,} at most, not {moves:,}. Lower either."
            )

    def step(self, state: Tree, limit: int, workers: Workers) -> Tree:
        """Solve every heap up to the one asked about, and check each against the closed form."""
        starts = [Position(heap, True) for heap in range(1, self.stones + 1)]
        perfect = self._solve("perfect", starts)
        played = perfect if self.player == "perfect" else self._solve(self.player, starts)
        exact = self._exact_chances()
        for start in starts:
            if (
                exact[start] != closed_form(start.heap, self.take, self.player)
                or abs(played.value(start) - exact[start]) > _TOLERANCE
            ):
                raise SolverError(f"The rules and the closed form differ at {start.heap} stones.")
        moves = [perfect.action(start) if perfect.value(start) else None for start in starts]
        for start, move in zip(starts, moves, strict=True):
            if move != (start.heap % (self.take + 1) or None):
                raise SolverError(f"The solver's winning move is wrong at {start.heap} stones.")
        chance = exact[starts[-1]]
        return {
            "iterations": 1,
            "win": float(chance),
            "exact_win": as_text(chance),
            "residual": max(perfect.residual, played.residual),
            "winning_moves": moves,
            "wins": [float(exact[start]) for start in starts],
        }

    def status(self, state: Tree) -> str | None:
        """Return `converged` once there is a solution whose residual is within the tolerance."""
        return "converged" if state["iterations"] and state["residual"] <= _TOLERANCE else None

    def outcome(self, state: Tree) -> Outcome:
        """Return the winning move and the first player's chance, and both for smaller heaps."""
        answers = {key: state[key] for key in ("win", "exact_win", "residual")}
        return Outcome(
            {**self.settings, **answers, "best_move": state["winning_moves"][-1]},
            {key: state[key] for key in ("winning_moves", "wins")},
        )

    def _solve(self, player: str, starts: list[Position]) -> Solution:
        game = partial(rules, self.take, player)
        problem = Problem.from_rules(game, starts, maximise=lambda at: at.first_to_move)
        solution = solve(problem, tol=_TOLERANCE)
        if not solution.converged:
            raise SolverError(
                f"The solution fails its check, with a Bellman residual of {solution.residual:.3g}."
            )
        return solution

    def _exact_chances(self) -> dict[Position, Fraction]:
        """The same rules in fractions: a large heap's chance is far below the smallest float."""
        chances = {Position(0, True): Fraction(0), Position(0, False): Fraction(1)}

        def mean(after: list[Position]) -> Fraction:
            head, *rest = (chances[position] for position in after)
            return sum(filter(None, rest), head) / len(after) if rest else head

        for heap in range(1, self.stones + 1):
            for first, best in ((True, max), (False, min)):
                position = Position(heap, first)
                options = choices(self.take, self.player, position).values()
                chances[position] = best(map(mean, options))
        return chances
