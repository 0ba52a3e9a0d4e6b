"""An equilibrium run."""

from pathlib import Path
from typing import TYPE_CHECKING

from dicesearch.game import Game
from dicesearch.report import suggestions
from dicesearch.report.blocks import Block, Detail, Facts, Heading, Lead, Panel
from dicesearch.report.file_names import unused
from dicesearch.report.strategy import card, game_of, small
from dicesearch.report.strategy_pictures import strategy_panels
from dicesearch.report.wording import best_mean, by_seat, counting, outlook, percent, weakness
from dicesearch.runner.run import Run
from dicesearch.strategies.built_in import named
from dicesearch.strategies.storing import from_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_METHODS = {
    "fictitious": "fictitious play",
    "double-oracle": "double oracle",
    "lp": "a linear programme",
    "branch-and-bound": "branch and bound",
    "induction": "backward induction",
}
_TITLES = {
    "any": "Best play",
    "cutoffs": "The best mixture of cutoffs",
    "pure": "The cutoffs that are hardest to beat",
}


def describe(run: Run) -> list[Block]:
    """Return who wins how often, how to play, and how that was checked."""
    game, result = game_of(run), run.result
    title = "The safest strategy" if run.settings["safest"] else _TITLES[run.settings["space"]]
    title = title if game.rivals else "The fewest turns"
    if run.status != "converged":
        search = "A stalled" if run.status == "stalled" else "An unfinished"
        title = f"{search} search for {title[0].lower()}{title[1:]}"
    blocks: list[Block] = [Heading(f"{title} in {game}")]
    if result["values"] is None:
        return [*blocks, "The solve has no result yet."]
    strategy = from_tree(run.detail["strategy"])
    blocks += [Lead(_answer(run, game)), card(game, strategy, "How to play"), _check(run, game)]
    facts = _seat_facts(run, game) if game.seats_matter else _hidden_facts(run, game)
    method = _METHODS[result["method"]] if game.rivals else "policy iteration"
    blocks.append(Detail([Facts([*facts, ("method", method)])]))
    best = run.settings["space"] == "any" and not run.settings["safest"]
    if game.seats_matter and game.rivals and game.payoff == "win" and suggestions.has_flags(game):
        command = suggestions.suggest("", "card", "-o", unused(Path("card.pdf")), game=game).command
        blocks.append(f"For a rule that a person can follow, and what it costs: {command}")
    if best and game.players == 2 and game.payoff == "win":
        blocks.append(suggestions.coaching(run.path))
    return blocks


def _answer(run: Run, game: Game) -> str:
    result, play = run.result, "best play" if run.status == "converged" else "the play found"
    if not game.rivals:
        turns = f"{result['expected_turns']:.2f} turns"
        return f"{play.capitalize()} reaches {game.goal:,} in {turns} on average."
    if game.seats_matter:
        return f"With {play}, {by_seat(result['values'])}."
    if "guarantee" in result:
        return f"This strategy has at least {outlook(game, result['guarantee'])}, whoever it meets."
    if game.payoff == "margin":
        return (
            f"Play for the {best_mean(game)} score. This strategy averages {result['mean']:,.2f}."
        )
    if game.players == 2 and game.ties != "lose":
        if result["exploitability"] < 1e-7:
            return "Nothing beats this strategy: its chance of winning is always at least 50%."
        worst = outlook(game, 0.5 - result["exploitability"], 0.5)
        return f"This strategy has at least {worst}, whoever it meets."
    return f"If all play this way, each has {outlook(game, result['values'][0])}."


def _check(run: Run, game: Game) -> str:
    """Return in words what the certificate says."""
    result, sentences = run.result, []
    if "mean" in result:
        sentences.append(
            f"It scores {result['mean']:,.2f} on average, and {percent(result['bust'])} of its "
            "turns bust."
        )
    if "guarantee" in result:
        short = max(result["exploitability"], 1e-9)
        sentences.append(f"Checked: no other guarantee is higher by more than {short:.2g}.")
    else:
        sentences.append(weakness(game, result["exploitability"]))
    if "lower_bound" in result and run.status == "converged":
        sentences.append("It is proved that no other cutoffs give less away.")
    if run.status != "converged":
        sentences.append(f"It has not converged to the tolerance of {run.settings['tol']:g}.")
    if game.players == 2 and not game.seats_matter:
        sentences += counting(game)
    return " ".join(sentences)


def _hidden_facts(run: Run, game: Game) -> list[tuple[str, str]]:
    result, gain = run.result, small(run.result["exploitability"])
    if "guarantee" in result:
        facts = [
            ("guaranteed P(win)", f"{result['guarantee']:.12f}"),
            ("short of the best by", f"at most {gain}"),
        ]
    else:
        facts = [("exploitability", f"{gain}  (what the exact best reply gains)")]
    if "cutoff_exploitability" in result:
        facts.append(("  by cutoffs alone", small(result["cutoff_exploitability"])))
    if "lower_bound" in result:
        facts.append(("  no vector is below", f"{result['lower_bound']:.9f}  (proved)"))
    if game.ties == "lose" and "guarantee" not in result:
        facts.append(("each player's P(win)", f"{result['values'][0]:.9f}"))
    return [
        *facts,
        ("mean score", f"{result['mean']:.6f}"),
        ("P(bust) in a turn", f"{result['bust']:.7f}"),
    ]


def _seat_facts(run: Run, game: Game) -> list[tuple[str, str]]:
    result = run.result
    if game.rivals:
        facts = [
            (f"seat {seat} wins", f"{value:.12f}") for seat, value in enumerate(result["values"], 1)
        ]
    else:
        facts = [("expected turns", f"{result['expected_turns']:.12f}")]
    facts.append(
        ("best-reply check", f"{small(result['exploitability'])}  (what a best response can gain)")
    )
    if not game.goal or game.finish != "at-once":
        facts.append(
            (
                "truncation",
                f"{small(result['truncation'])}  (the chance that play outgrows the tables)",
            )
        )
    return facts


def panels(run: Run) -> list[Panel]:
    """The pictures of the run."""
    if "strategy" not in run.detail:
        return []
    game = game_of(run)
    others = {"EXP": named("EXP", game.turn)}
    found = strategy_panels(game, from_tree(run.detail["strategy"]), others, "this strategy")
    return [*found, _convergence(run)] if len(run.history.get("iteration", ())) > 1 else found


def _convergence(run: Run) -> Panel:
    def draw(axes: Axes) -> None:
        history = run.history
        axes.loglog(
            history["iteration"], history["exploitability"].clip(1e-16), label="exploitability"
        )
        if "lower_bound" in history:
            axes.loglog(
                history["iteration"], history["lower_bound"], "--", label="proved lower bound"
            )
            axes.legend()
        within = " by cutoffs" * (run.settings["space"] == "cutoffs")
        axes.set(xlabel="iteration", ylabel=f"exploitability{within}")
        axes.grid(alpha=0.3)

    return Panel(
        "Convergence", draw, "What the best reply gains over a fair share. Lower is better."
    )
