"""Finite, undiscounted decision problems and two-player games whose positions repeat.

>>> problem = Problem.from_table(
...     {"start": {"roll": Action({"six": 1 / 6, "start": 5 / 6}, reward=1)}, "six": 0},
...     maximise=False,
... )
>>> solve(problem).value("start")
6.0
"""

from dicesearch.bellman.problem import Action, Problem
from dicesearch.bellman.solver import Solution, solve

__all__ = ["Action", "Problem", "Solution", "solve"]
