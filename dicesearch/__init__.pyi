# The public names. This is their only list: lazy_loader reads it at run time.

from .coaching.page import coach as coach
from .equilibria.methods import equilibrium as equilibrium
from .errors import InputError as InputError
from .errors import SolverError as SolverError
from .evaluate.arrays import distributions as distributions
from .evaluate.arrays import pairwise_values as pairwise_values
from .evaluate.profiles import Comparison as Comparison
from .evaluate.profiles import Profile as Profile
from .evaluate.profiles import compare as compare
from .evaluate.profiles import named_strategies as named_strategies
from .evaluate.profiles import show as show
from .game import Game as Game
from .games.darts.checkout import darts as darts
from .games.darts.estimate import estimate_sigma as estimate_sigma
from .games.dicetest.fairness import DiceTest as DiceTest
from .games.dicetest.fairness import dicetest as dicetest
from .games.scoring.heap import scoring as scoring
from .reading.parsing import strategy as strategy
from .report.card_files import card as card
from .report.exports import export as export
from .report.games import list_games as list_games
from .report.listing import list_runs as list_runs
from .report.page import write_report as write_report
from .report.policy_arrays import PolicyArrays as PolicyArrays
from .report.policy_arrays import policy_arrays as policy_arrays
from .runner.driver import Interrupted as Interrupted
from .runner.driver import resume as resume
from .runner.run import Run as Run
from .runner.runfile import load_run as load_run
from .search.balance.sweep import balance as balance
from .search.hillclimb.restarts import hillclimb as hillclimb
from .search.target import target as target
from .search.tournament.round_robin import tournament as tournament
from .strategies.base import Strategy as Strategy
from .table.advice import Advice as Advice
from .table.advice import advise as advise
from .table.simulation import Simulation as Simulation
from .table.simulation import simulate as simulate

__version__: str
