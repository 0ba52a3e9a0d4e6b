"""The benchmarks. Each takes a size, `toy`, `usual` or `tenfold`, and yields its pairs."""

from collections.abc import Callable, Iterator

from benchmarks.harness import Pair
from benchmarks.pairs import fields, one_round, other_games, races, rounds

BENCHMARKS: list[Callable[[str], Iterator[Pair]]] = [
    fields.pairwise,
    fields.standings,
    fields.distributions,
    one_round.fractions,
    one_round.fictitious,
    one_round.equilibrium,
    rounds.long_game,
    races.pig,
    races.farkle,
    races.race_kernel,
    races.three_players,
    races.round_robins,
    races.climbs,
    races.penalties,
    other_games.bearoff,
    other_games.games,
]
