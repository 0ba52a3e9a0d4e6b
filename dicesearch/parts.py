"""The top of the program: it tells the layers below of the parts that they must find at run time.

A run that is opened needs its own algorithm and report, a result its way to display itself, and the
command line the commands of the other games. All are named, not imported, so that a command loads
only what it uses.
"""

from importlib import import_module

from dicesearch.games import GAMES
from dicesearch.runner import catalog

_RUN_KINDS: catalog.Names = {
    "hillclimb": ("search.hillclimb.restarts:Hillclimb", "report.hillclimb"),
    "card": ("search.card.search:CardSearch", "report.card"),
    "target": ("search.target:Target", "report.target"),
    "tournament": ("search.tournament.small:Small", "report.tournament"),
    "tournament-large": ("search.tournament.large:Large", "report.tournament"),
    "tournament-race": ("search.tournament.racing:Racing", "report.tournament"),
    "tournament-simulated": ("search.tournament.simulated:Simulated", "report.tournament"),
    "equilibrium-fictitious": ("equilibria.fictitious:OneTurn", "report.equilibrium"),
    "equilibrium-fictitious-pool": ("equilibria.fictitious:Pooled", "report.equilibrium"),
    "equilibrium-double-oracle": ("equilibria.double_oracle:DoubleOracle", "report.equilibrium"),
    "equilibrium-lp": ("equilibria.linear:LinearProgramme", "report.equilibrium"),
    "equilibrium-pure": ("equilibria.pure:Pure", "report.equilibrium"),
    "equilibrium-induction": ("equilibria.backward:Induction", "report.equilibrium"),
    "balance": ("search.balance.one_game:Balance", "report.balance"),
    "balance-sweep": ("search.balance.sweep:VariedRules", "report.balance_sweep"),
}
"""Each kind's `Search` class and report module."""

_RESULTS: catalog.Names = {
    "Profile": ("report.notebook:describe_profile", "report.notebook:profile_panels"),
    "Comparison": ("report.meetings:describe_comparison",),
    "Simulation": ("report.meetings:describe_simulation", "report.meetings:simulation_panels"),
    "Advice": ("report.advice:describe_advice",),
    "PolicyArrays": ("report.policy_arrays:describe", "report.policy_arrays:panels"),
}
"""For each result that is not a run: the function that gives its words, and any for pictures."""


def _enter(package: str, kinds: catalog.Names, results: catalog.Names) -> None:
    for known, offered in ((catalog.KINDS, kinds), (catalog.RESULTS, results)):
        known |= {key: tuple(f"{package}.{name}" for name in each) for key, each in offered.items()}


_enter("dicesearch", _RUN_KINDS, _RESULTS)
catalog.NOTEBOOK.append("dicesearch.report.notebook:")
for _game in GAMES:
    _offers = vars(import_module(_package := f"dicesearch.games.{_game}"))
    _enter(_package, _offers.get("RUN_KINDS", {}), _offers.get("RESULTS", {}))
    catalog.COMMANDS.append(f"{_package}.command:{_game}")
