"""A targeting run."""

from dicesearch.game import Game
from dicesearch.report import suggestions
from dicesearch.report.blocks import Block, Detail, Facts, Heading, Lead, Panel, Table
from dicesearch.report.strategy import card, cutoffs_text, differences, game_of
from dicesearch.report.strategy_pictures import results_panel, strategy_panels
from dicesearch.report.wording import (
    counting,
    outlook,
    result_beside,
    result_text,
    result_word,
    who_they_are,
)
from dicesearch.runner.run import Run, Tree
from dicesearch.strategies.base import played_for
from dicesearch.strategies.storing import from_tree


def describe(run: Run) -> list[Block]:
    """Return how well the best reply does, how it plays, and how simpler replies compare."""
    game, result = game_of(run), run.result
    best, opponent = from_tree(run.detail["strategy"]), from_tree(run.settings["opponent"])
    chance = outlook(game, result["best_value"], result["fair_share"])
    answer = f"The best reply to {opponent.name} has {chance}."
    if result["best_value"] < result["fair_share"] + 1e-9:
        answer = f"Nothing beats {opponent.name}: even the best reply has only {chance}."
    known = who_they_are(game, [opponent.name, *_worst_enemy(result)])
    blocks: list[Block] = [
        Heading(f"Targeting {opponent.name}, in {game}"),
        Lead(" ".join([answer, *differences(game, best, opponent)])),
        *[" ".join(known)] * bool(known),
        card(game, best, "The best reply", beside=opponent),
        _replies(game, result),
        " ".join([*_verdict(game, result), *played_for(game, [opponent]), *counting(game)]),
    ]
    if run.status == "stalled":
        blocks.append(
            "The best reply is not certified: a second method differs from it by "
            f"{result['check']:.2g}, and play outgrows the tables with a chance of "
            f"{result['truncation']:.2g}."
        )
    return [*blocks, Detail(_figures(game, result)), *suggestions.solving(game)]


def _names(game: Game, result: Tree) -> dict[str, str]:
    """Return what to call each of the replies that were tried."""
    return {
        "plus_one": f"add {game.unit} to each of its cutoffs",
        "cutoffs": "the best cutoffs" + " found" * (not result["cutoffs_proved_best"]),
        "any": "the best rule of any kind",
    }


def _replies(game: Game, result: Tree) -> Table:
    names = _names(game, result)
    rows = [
        [names[key], result_beside(game, answer["value"], result["fair_share"])]
        for key, answer in result["answers"].items()
    ]
    return Table(["reply", result_word(game)], rows)


def _verdict(game: Game, result: Tree) -> list[str]:
    sentences = []
    if result["plus_one_worked"] is not None:
        enough = "is enough to" if result["plus_one_worked"] else "does not"
        sentences.append(f"Adding {game.unit} to each cutoff {enough} beat it.")
    if result["best_value"] - result["value"] < 1e-12:
        sentences.append("No rule does better than plain cutoffs.")
    elif (cutoffs := result["answers"]["cutoffs"]["cutoffs"]) is not None:
        shown = cutoffs_text(game.turn, cutoffs)
        sentences.append(f"{_names(game, result)['cutoffs'].capitalize()} are {shown}.")
    others = result["answers"]["any"]["against"]
    for worst in _worst_enemy(result):
        sentences.append(
            f"The reply is made for this one opponent: against {worst} its {result_word(game)} is "
            f"only {result_beside(game, others[worst], result['fair_share'])}."
        )
    return sentences


def _worst_enemy(result: Tree) -> list[str]:
    """Return the named strategy that beats the best reply most, if several met it and one does."""
    others = result["answers"]["any"]["against"]
    worst = min(others, key=others.get, default="")
    return [worst] if len(others) > 2 and others[worst] < result["fair_share"] else []


def _figures(game: Game, result: Tree) -> list[Block]:
    answers = result["answers"]
    found = "best cutoffs" if result["cutoffs_proved_best"] else "good cutoffs"
    labels = {"plus_one": f"add {game.unit}", "cutoffs": found, "any": "best rule"}
    sanity = {True: "yes", False: "no", None: ""}
    rows = [
        [result_word(game), *(f"{answer['value']:.9f}" for answer in answers.values())],
        ["sane (does not lose to STOP)", *(sanity[answer["sane"]] for answer in answers.values())],
    ]
    for name in answers["cutoffs"]["against"]:
        values = (answer["against"].get(name) for answer in answers.values())
        rows.append([f"against {name}", *("" if v is None else f"{v:.6f}" for v in values)])
    facts = [
        (labels[k], cutoffs_text(game.turn, a["cutoffs"]))
        for k, a in answers.items()
        if a["cutoffs"]
    ]
    if game.seats_matter:
        seats = enumerate(result["best_values"], 1)
        facts += [(f"best rule, seat {seat}", f"{value:.9f}") for seat, value in seats]
    gap = max(0.0, result["best_value"] - result["value"])
    facts.append(("best rule less cutoffs", f"{gap:.3g}"))
    return [Table(["", *(labels[key] for key in answers)], rows), Facts(facts)]


def panels(run: Run) -> list[Panel]:
    """Return how the best reply does against its target and others, and how it plays."""
    game, result, opponent = game_of(run), run.result, from_tree(run.settings["opponent"])
    others = result["answers"]["any"]["against"]
    results = {opponent.name: result["best_value"]}
    results |= {n: others[n] for n in sorted(others, key=others.get)[::-1] if n not in results}
    caption = (
        f"The first bar is the opponent that it was made for. The dashes mark an even game, "
        f"{result_text(game, result['fair_share'], 0)}."
    )
    return [
        results_panel(game, "The best reply, against each", results, result["fair_share"], caption),
        *strategy_panels(
            game, from_tree(run.detail["strategy"]), {opponent.name: opponent}, "the best reply"
        ),
    ]
