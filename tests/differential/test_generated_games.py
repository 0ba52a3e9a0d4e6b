"""A seeded sample of the comparison that `python -m tests.differential` runs on 2,000 games."""

import ast
from pathlib import Path

import pytest

from tests.differential.checks import CHECK_NAMES
from tests.differential.hidden_checks import build_checker

SAMPLE_SEEDS = range(1, 17)
CARD_SEEDS = 3, 5
REGRESSION_CHECKS = [
    (34, "equilibrium"),  # an offer with a total of 0
    (37, "compare"),  # values of exactly 1 in a race where scores can fall
    (134, "compare"),  # offers decided for an entry that chooses its own moves
    (323, "target"),  # a bust that is worth more than any total at the edge of a table
    (452, "equilibrium"),  # Anderson's method stagnates
    (458, "equilibrium"),  # Anderson's method points away from the fixed point
    (504, "target"),  # the same, with no limit on the total
    (530, "target"),  # a penalty for a bust that only a limit causes
    (581, "simulate"),  # an entry that is asked throw by throw, and stopped at the goal
    (813, "compare"),  # an entry that names busts, where every bust is penalized
    (1531, "simulate"),  # a simulated entry with seat dice, which is stopped at the goal
    (1504, "card"),  # a first card that never finishes against itself
    (196, "simulate"),  # a game that has no exact solver
]


@pytest.mark.parametrize("seed", SAMPLE_SEEDS)
def test_every_command_agrees_with_the_reference(seed):
    names = [name for name in CHECK_NAMES if name != "card" or seed in CARD_SEEDS]
    outcomes = build_checker(seed).run_checks(names)
    assert any(outcome.endswith(("equal", "refused as endless")) for outcome in outcomes)


@pytest.mark.parametrize(("seed", "name"), REGRESSION_CHECKS)
def test_rare_combination_agrees_with_the_reference(seed, name):
    assert build_checker(seed).run_checks([name]) == {f"{name}: equal": 1}


def test_the_reference_imports_no_product_code():
    directory = Path(__file__).parent
    for path in [*directory.glob("reference_*.py"), directory / "generator.py"]:
        imports = [
            ast.unparse(node)
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        assert imports
        assert not [line for line in imports if "dicesearch" in line or "checks" in line]
