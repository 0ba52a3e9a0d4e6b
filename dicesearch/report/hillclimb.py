"""A hill-climbing run."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dicesearch.game import Game
from dicesearch.phrases import counted, listed
from dicesearch.report import suggestions
from dicesearch.report.blocks import Block, Card, Detail, Facts, Heading, Lead, Next, Panel, Table
from dicesearch.report.file_names import typed, unused
from dicesearch.report.pictures import as_percent, shades
from dicesearch.report.runs import UNFINISHED
from dicesearch.report.strategy import card, cutoffs_text, differences, game_of, small
from dicesearch.report.strategy_pictures import strategy_panels
from dicesearch.report.wording import (
    allowance,
    counting,
    fair_share,
    outlook,
    result_word,
    situations_text,
    weakness,
    who_they_are,
)
from dicesearch.runner.run import Run
from dicesearch.strategies.base import played_for
from dicesearch.strategies.built_in import names_for
from dicesearch.strategies.storing import from_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_AIMS = {
    "previous": "each step beating the last",
    "mean": "toward the highest mean",
    "exploitability": "toward the hardest to beat",
}
_TWEAKS_LISTED, _SWINGS_LISTED = 24, 6


def describe(run: Run) -> list[Block]:
    """Return how the climb ended and how good its end is, then its cutoffs, then the evidence."""
    game, result = game_of(run), run.result
    start, end = from_tree(run.settings["start"]), from_tree(run.detail["strategy"])
    aim = _AIMS.get(result["objective"]) or f"against {run.settings['against']['name']}"
    circling = ": it goes round in a cycle" * (result["cycle"] is not None)
    others = [run.settings["against"]["name"]] if run.settings["against"] else []
    blocks: list[Block] = [
        Heading(f"A climb from {start.name}, {aim}, in {game}{circling}"),
        Lead(" ".join([_result(run, game), *differences(game, end, start)])),
        " ".join([*who_they_are(game, [start.name, *others]), _what_a_step_does(run, game)]),
        _numbers(run) if result["parameters"] else card(game, end, "Where it ended", beside=start),
        _ending(run, game),
        " ".join([*_strength(run, game), *played_for(game, [end]), *counting(game)]),
        Detail([Facts(_figures(run, game)), *_cycle_in_full(run, game)]),
    ]
    return [*blocks, *_next(run, game)]


def _what_a_step_does(run: Run, game: Game) -> str:
    way = "raises" if run.settings["tweaks"] == "up" else "raises or lowers"
    if entry := run.settings["entry"]:
        which = listed(entry["names"], "or")
        return (
            f"A step {way} {which}, by 1 or by as much as changes the play. It takes the change "
            "that does best, and repeats it while that gains."
        )
    return (
        f"A step {way} one cutoff, which is a total to stop on, just enough to change the play. It "
        "takes the change that does best."
    )


def _numbers(run: Run) -> Card:
    entry, found = run.settings["entry"], run.result["parameters"]
    rows = [
        [name, f"{n:,}", f"{found[name]:,}"]
        for name, n in zip(entry["names"], entry["start"], strict=True)
    ]
    return Card([Heading("Where it ended"), Table(["number", "start", "end"], rows)])


def _result(run: Run, game: Game) -> str:
    result, start = run.result, run.settings["start"]["name"]
    value, even = result["value_vs_start"], result["start_vs_itself"]
    ends = "is unfinished, and stands" if run.status in UNFINISHED else "ends"
    if result["cycle"] is not None:
        ends = "goes round in a cycle, and is stopped"
    text = f"The climb {ends} on a strategy with {outlook(game, value, even)} against {start}"
    if value < even - 1e-12:
        text += ", so it loses to its own start"
    if result["value_vs_opponent"] is not None:
        rival = run.settings["against"]["name"]
        text += f", and {outlook(game, result['value_vs_opponent'])} against {rival}"
    if result["objective"] == "mean":
        text += f". It scores {result['mean']:,.2f}{' a turn' * bool(game.goal)} on average"
    gain = result["exploitability"]
    if result["objective"] == "exploitability" and _is_duel(game) and gain is not None:
        text += f". Whoever it meets, it has at least {outlook(game, even - gain, even)}"
    return f"{text}."


def _is_duel(game: Game) -> bool:
    """Say whether what the best reply gains is just what the climber loses."""
    return game.players == 2 and fair_share(game) is not None


def _ending(run: Run, game: Game) -> str:
    """Return why the climb stopped, and what that means."""
    result, cycle = run.result, run.result["cycle"]
    steps = counted(result["steps"], "step")
    if cycle is not None:
        text = (
            f"After {steps} it was going round in a cycle of {len(cycle):,} strategies: each beats "
            "the one before, and the first beats the last, as in rock, paper, scissors. So beating "
            f"the last step does not lead to a best strategy. {_swings(run, game, cycle)}"
        )
    elif run.status == "local-optimum":
        text = f"It stopped after {steps} at a local optimum, where no one tweak does better."
    else:
        text = f"It was stopped early, after {steps}."
    climbs = len(result["climbs"])
    return text + f" This is the best of {climbs:,} climbs." * (climbs > 1)


def _swings(run: Run, game: Game, cycle: np.ndarray) -> str:
    ranges = zip(_labels(run, game, cycle), cycle.min(axis=0), cycle.max(axis=0), strict=False)
    moving = [label for label, low, high in ranges if low < high]
    if run.settings["entry"]:
        return f"What keeps changing is {listed(moving)}."
    if moving == ["all"] or len(moving) > _SWINGS_LISTED or not game.turn.situation_matters:
        return f"On the cycle, a cutoff swings by up to {np.ptp(cycle, axis=0).max():,}."
    return f"Only the cutoffs for {situations_text(game, moving, 'and')} keep changing."


def _strength(run: Run, game: Game) -> list[str]:
    result = run.result
    sentences = []
    if best := result.get("against_best_play"):
        these = "numbers" if result["parameters"] else "cutoffs"
        sentences.append(
            f"Against best play these {these} have {outlook(game, best['value'])}: their "
            f"simplicity costs {100 * best['cost']:.2f} wins in 100 games."
        )
        sentences += allowance(game, best.get("error"))
    if result["exploitability"] is not None:
        sentences.append(weakness(game, result["exploitability"], "this strategy"))
    if not (result["parameters"] or game.turn.few_situations):
        sentences.append(f"One cutoff is shared by all {len(game.turn.situations):,} situations.")
    return sentences


def _next(run: Run, game: Game) -> list[Next]:
    """Suggest the objective that finds a strong strategy, where each of its steps is quick."""
    if (entry := run.settings["entry"]) and entry["file"]:
        tuned = unused(Path(f"{Path(entry['file']).stem}-tuned.py"))
        return [
            suggestions.suggest(
                "To write the entry with these numbers",
                "export",
                typed(run.path),
                "-o",
                typed(tuned),
            )
        ]
    quick = (
        not entry and game.classic and game.one_turn and game.payoff == "win" and not game.visible
    )
    if not quick or run.result["objective"] == "exploitability":
        return suggestions.solving(game, "To find the best strategy of any kind")
    why = "To find a strong strategy, climb toward the one that gives least away"
    start = run.settings["start"]["name"]
    named = start in names_for(game.turn) and suggestions.has_flags(game)
    words = "hillclimb", "--from", start if named else run.path, "--objective", "exploitability"
    return [suggestions.suggest(why, *words, game=game if named else None)]


def _figures(run: Run, game: Game) -> list[tuple[str, str]]:
    result, start = run.result, run.settings["start"]["name"]
    edge = result["value_vs_start"] - result["start_vs_itself"]
    verdict = "it beats" if edge > 1e-12 else "it LOSES to" if edge < -1e-12 else "it is level with"
    facts = [("against the start", f"{result['value_vs_start']:.9f}  ({verdict} {start})")]
    if best := result.get("against_best_play"):
        facts.append(("against best play", f"{best['value']:.9f}"))
    if result["value_vs_opponent"] is not None:
        facts.append(("against the opponent", f"{result['value_vs_opponent']:.9f}"))
    if result["mean"] is not None:
        facts.append(("mean of a turn" if game.goal else "mean score", f"{result['mean']:.6f}"))
    facts.append(("exploitability", small(result["exploitability"])))
    if safest := result["least_exploitable"]:
        named = (f"{name}={number}" for name, number in safest.get("parameters", {}).items())
        by = " ".join(named) or cutoffs_text(game.turn, safest["cutoffs"])
        facts.append(("lowest at any step", f"{small(safest['exploitability'])}, by {by}"))
    if len(result["climbs"]) > 1:
        endings = Counter(climb["status"] for climb in result["climbs"])
        tally = ", ".join(f"{status}: {count}" for status, count in endings.most_common())
        facts.append(("best of", f"{len(result['climbs'])} climbs ({tally})"))
    return facts


def _labels(run: Run, game: Game, vectors: np.ndarray) -> list[str]:
    """Return what each column of some vectors is the cutoff for, or its number's name."""
    if entry := run.settings["entry"]:
        return list(entry["names"])
    situations = list(map(str, game.turn.situations))
    return ["all"] if vectors.shape[1] == 1 or game.turn.as_one(vectors) else situations


def _cycle_in_full(run: Run, game: Game) -> list[Block]:
    if (cycle := run.result["cycle"]) is None:
        return []
    entry, labels = run.settings["entry"], _labels(run, game, cycle)
    word, numbers = ("", "numbers") if entry else (game.turn.situation_word, "cutoffs")
    cycle = cycle[:, : len(labels)]
    ranges = [["lowest", *map(str, cycle.min(axis=0))], ["highest", *map(str, cycle.max(axis=0))]]
    moves = np.roll(cycle, -1, axis=0) - cycle
    tweaks = []
    for (j, up), steps in groupby(np.argwhere(moves), key=lambda at: (at[1], moves[*at] > 0)):
        distance = abs(sum(moves[*at] for at in steps))
        which = labels[j] if entry else situations_text(game, [labels[j]])
        tweaks.append(f"{which} {'up' if up else 'down'} {distance}")
    more = f", and {len(tweaks) - _TWEAKS_LISTED} more" * (len(tweaks) > _TWEAKS_LISTED)
    return [
        Table([word, *labels], ranges, title=f"The {numbers} on the cycle"),
        f"Once round, the {numbers} move so: {', '.join(tweaks[:_TWEAKS_LISTED])}{more}.",
    ]


def panels(run: Run) -> list[Panel]:
    """Return what the climb gained, how its cutoffs moved, and the pictures of its end."""
    game, history, cycle = game_of(run), run.history, run.result["cycle"]
    steps, start = history["iteration"], from_tree(run.settings["start"])
    label = "step since the last kick" if run.settings["kicks"] else "step"
    even, entry = run.result["start_vs_itself"], run.settings["entry"]
    noun = "number" if entry else "cutoff"
    vectors = (
        np.array([history[f"parameter_{name}"] for name in entry["names"]]).T
        if entry
        else history["cutoffs"]
    )

    def finish(axes: Axes, ylabel: str) -> None:
        if cycle is not None:
            first = steps[-1] - len(cycle)
            axes.axvspan(first, steps[-1], color="0.9", label="the cycle", zorder=0)
        axes.locator_params(axis="x", integer=True)
        axes.set(xlabel=label, ylabel=ylabel)

    def curve(title: str, results: np.ndarray, caption: str) -> Panel:
        def draw(axes: Axes) -> None:
            axes.plot(steps, results, linewidth=2, marker="o" * (len(steps) < 30))
            axes.axhline(even, color="0.3", linewidth=0.8, linestyle="--", label="an even game")
            if game.payoff == "win":
                as_percent(axes.yaxis)
            finish(axes, result_word(game))
            axes.legend()

        return Panel(title, draw, caption)

    def path(axes: Axes) -> None:
        points = _labels(run, game, vectors)
        every = 1 + len(points) // 14
        for j, (point, colour) in enumerate(zip(points, shades(len(points)), strict=True)):
            name = None if j % every else point
            axes.plot(steps, vectors[:, j], "-" if j % 2 else "--", c=colour, label=name)
        finish(axes, noun)
        if len(points) > 1 or entry:
            word = None if entry else game.turn.situation_word
            axes.legend(title=word, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=9)

    caption = f"Each step against {start.name}. Higher is better; below the dashes it loses."
    found = [curve("Against its start", history["value_vs_start"], caption)]
    if "value_vs_opponent" in history:
        rival = run.settings["against"]["name"]
        caption = f"Each step against {rival}, which is what the climb improves."
        found.insert(0, curve(f"Against {rival}", history["value_vs_opponent"], caption))
    if _is_duel(game) and np.isfinite(history["exploitability"]).all():
        caption = "Each step against the reply that is made to beat it. Higher is better."
        found.append(curve("Against its worst enemy", even - history["exploitability"], caption))
    end = from_tree(run.detail["strategy"])
    return [
        *found,
        Panel("The climb's path", path, f"Each {noun}, step by step."),
        *strategy_panels(game, end, {start.name: start}, "the end"),
    ]
