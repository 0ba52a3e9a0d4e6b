"""What `compare` and `simulate` say of one strategy against another."""

from typing import TYPE_CHECKING

from dicesearch.evaluate.profiles import Comparison
from dicesearch.game import Game
from dicesearch.phrases import counted
from dicesearch.report.blocks import Block, Detail, Facts, Heading, Lead, Panel
from dicesearch.report.lengths import lengths_panel, lengths_table
from dicesearch.report.profiles import fraction_text
from dicesearch.report.wording import (
    counting,
    fair_share,
    outlook,
    percent,
    result_text,
    result_word,
)

if TYPE_CHECKING:
    from dicesearch.table.simulation import Simulation


def _value_label(game: Game) -> str:
    if game.payoff == "margin":
        return "the expected margin"
    return "P(win)" if game.ties == "lose" or game.goal else "P(win), with ties shared"


def _meeting(first: str, second: str, game: Game) -> Heading:
    return Heading(f"{first} against {f'{game.rivals} x ' * (game.rivals > 1)}{second}, in {game}")


def describe_comparison(found: Comparison) -> list[Block]:
    """Return the first strategy's chance, its wins, ties and losses, and its chance by seat."""
    game = found.game
    shares = {"wins outright": found.win, "ties": found.tie, "loses": found.loss}
    rows = [(label, percent(share)) for label, share in shares.items()]
    if game.seats_matter:
        rows += [(f"in seat {n}", result_text(game, v)) for n, v in enumerate(found.values, 1)]
    if found.exact_value:
        rows.append(("as an exact fraction", fraction_text(found.exact_value)))
    chance = outlook(game, found.value, fair_share(game))
    return [
        _meeting(found.first, found.second, game),
        Lead(f"{found.first} has {chance} against {found.second}."),
        Facts(rows),
        " ".join(["These figures are exact.", *found.played_for, *counting(game)]),
        Detail([_comparison_in_full(found)]),
    ]


def _comparison_in_full(found: Comparison) -> Facts:
    facts = [(name, f"{getattr(found, name):.12f}") for name in ("win", "tie", "loss")]
    facts.append(("value", f"{found.value:.12f}  = {_value_label(found.game)}"))
    if found.game.seats_matter:
        facts += [
            (f"  in seat {seat}", f"{value:.12f}") for seat, value in enumerate(found.values, 1)
        ]
    return Facts(facts)


def describe_simulation(found: Simulation) -> list[Block]:
    """Return how the games went, beside the exact result, and how long they took."""
    game, mean = found.game, result_text(found.game, found.value)
    did = f"won {mean} of" if game.payoff == "win" else f"averaged a margin of {mean} points in"
    lead = f"{found.first} {did} {counted(found.games, 'game')} against {found.second}."
    if found.exact is not None:
        lead += f" Its exact {result_word(game)} is {result_text(game, found.exact)}."
    low, high = (result_text(game, end) for end in found.interval)
    luck = f"Allowing for luck, the games put it between {low} and {high} (a 95% interval)."
    blocks: list[Block] = [_meeting(found.first, found.second, game), Lead(lead)]
    blocks.append(" ".join([luck, *found.played_for, *counting(game)]))
    if game.goal and found.lengths:  # A game of rounds has only one length.
        blocks.append(f"A game lasted {found.turns:.2f} turns on average, counting every player's.")
        blocks.append(lengths_table(found.lengths))
    return [*blocks, Detail([_simulation_in_full(found)])]


def _simulation_in_full(found: Simulation) -> Facts:
    facts = [
        ("games", f"{found.games:,}, seed {found.seed}"),
        ("estimate", f"{found.value:.6f}, standard error {found.stderr:.6f}"),
        ("95% interval", "{:.6f} to {:.6f}".format(*found.interval)),
    ]
    if found.exact is not None:
        off = abs(found.value - found.exact) / found.stderr if found.stderr else 0.0
        facts.append(("exact value", f"{found.exact:.6f}, {off:.1f} standard errors away"))
    seats = zip(found.values, found.stderrs, found.exact_values, strict=False)
    for seat, (value, stderr, exact) in enumerate(seats, 1):
        if found.game.seats_matter and value is not None:
            facts.append((f"  in seat {seat}", f"{exact:.6f}; played {value:.6f} ± {stderr:.6f}"))
    if found.game.goal and found.lengths:
        length = f"{found.turns:.3f} turns in all, standard error {found.turns_stderr:.3f}"
        facts.append(("mean length", length))
    return Facts(facts)


def simulation_panels(found: Simulation) -> list[Panel]:
    """The picture of how long the games of a race took."""
    return [lengths_panel(found.lengths)] if found.game.goal and found.lengths else []
