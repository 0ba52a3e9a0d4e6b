"""One hidden round as a game tree for OpenSpiel, in Gambit's .efg format."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import pyspiel

from dicesearch import Game

Roll = Callable[[int, int], float]


def hidden_round(game: Game, top: int) -> tuple[Any, Callable[[Roll], Any]]:
    """The game, with turns that stop by `top`; and a way to make a policy of `roll(point, total)`.

    OpenSpiel needs perfect recall, so a player's information is their own rolls so far.
    """
    turn, throws = game.turn, count(1)
    numbers: list[dict[tuple[int, ...], int]] = [{}, {}]

    def throw(player: int, rolls: tuple[int, ...], first_score: int) -> Iterator[str]:
        ways = turn.gains[turn.points.index(rolls[0])] if rolls else turn.openings
        branches: dict[Any, int] = {**ways, "bust": turn.outcomes - sum(ways.values())}
        branches = {name: n for name, n in branches.items() if n}
        listed = " ".join(f'"{name}" {n}/{turn.outcomes}' for name, n in branches.items())
        yield f'c "" {next(throws)} "" {{ {listed} }} 0'
        for name in branches:
            if name == "bust":
                yield from finish(player, 0, first_score)
            else:
                yield from choose(player, (*rolls, name), first_score)

    def choose(player: int, rolls: tuple[int, ...], first_score: int) -> Iterator[str]:
        if sum(rolls) < top:
            number = numbers[player].setdefault(rolls, len(numbers[player]) + 1)
            yield f'p "" {player + 1} {number} "{"+".join(map(str, rolls))}" {{ "stop" "roll" }} 0'
        yield from finish(player, sum(rolls), first_score)
        if sum(rolls) < top:
            yield from throw(player, rolls, first_score)

    def finish(player: int, score: int, first_score: int) -> Iterator[str]:
        if player == 0:
            yield from throw(1, (), score)
        else:
            edge = ((first_score > score) - (first_score < score)) / 2
            yield f't "" {int(2 * edge) + 2} "" {{ {edge} {-edge} }}'

    theirs = pyspiel.load_efg_game("\n".join(['EFG 2 R "" { "A" "B" } ""', *throw(0, (), 0), ""]))

    def policy_of(roll: Roll) -> Any:
        table = {}
        uniform = pyspiel.CFRPlusSolver(theirs).tabular_average_policy()
        for name, ((stop, _), (again, _)) in uniform.policy_table().items():
            rolls = [int(thrown) for thrown in name.rpartition("-")[2].split("+")]
            chance = float(roll(rolls[0], sum(rolls)))
            table[name] = [(stop, 1 - chance), (again, chance)]
        return pyspiel.TabularPolicy(table)

    return theirs, policy_of
