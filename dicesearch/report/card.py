"""The run that has searched for a card."""

from typing import TYPE_CHECKING

from dicesearch.phrases import counted
from dicesearch.report import suggestions
from dicesearch.report.blocks import Block, Card, Detail, Facts, Heading, Lead, Panel, Table
from dicesearch.report.card_sheet import Step, Wording, groups_text
from dicesearch.report.file_names import typed, unused
from dicesearch.report.reviews import mistake_cells
from dicesearch.report.strategy import game_of
from dicesearch.report.wording import counting, fair_share, outlook, percent
from dicesearch.runner.run import Run, Tree
from dicesearch.strategies.card.rule import COUNT, Rule
from dicesearch.strategies.storing import from_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CLAUSES = {
    None: "the plainest card",
    "mark": "another mark",
    "behind": "keep pace",
    "ahead": "when ahead",
    "early seat": "not sitting last",
    "last seat": "sitting last",
    "chase": "as the game goes on",
    "either": "go for it, by either score",
    "both": "go for it, by both scores",
    "rival": "go for it, by the rival's score",
    "own": "go for it, by your score",
    "margin": "the lead to finish on",
    "level": "stop on a tie",
    "careful": "avoid the penalty",
    "take": "taking over",
    "afresh": "starting afresh near the goal",
    "share": "what to keep",
    "bonus": "what to keep",
    "throw": "what to throw",
}


def rule_of(run: Run) -> Rule:
    """Return the card of a run that has one."""
    rule: Rule = from_tree(run.detail["strategy"]).rule
    return rule


def _rival(run: Run) -> str:
    return "best play" if run.result["against"] == "OPTIMAL" else "near-best play (NEAR_OPTIMAL)"


def claim(run: Run) -> str:
    """Return what following the card is worth, in a sentence or two."""
    game, result = game_of(run), run.result
    size = counted(result["numbers"], "number")
    if result["value"] is None:
        return f"So far the card has {size}. It has not been measured yet."
    rival = _rival(run)
    even = fair_share(game)
    fair = f" A fair share is {percent(even, 1)}." if game.rivals > 1 and even else ""
    if result["exact"]:
        chance = outlook(game, result["value"])
        return f"With its {size}, this card has {chance} against {rival}.{fair}"
    low, high = (percent(end, 1) for end in result["interval"])
    return (
        f"With its {size}, this card won {percent(result['value'], 1)} of {result['games']:,} "
        f"simulated games against {rival} (95% interval: {low} to {high}).{fair}"
    )


def costliest(run: Run) -> list[list[str]]:
    """Return where following the card costs most: each place, what is better, and the cost."""
    is_exact = run.result["against"] == "OPTIMAL"
    game, mistakes = game_of(run), run.result.get("mistakes", [])
    word = game.turn.situation_word
    cells = (mistake_cells(game, each, is_exact) for each in mistakes)
    return [
        [where.replace(word, Wording(rule_of(run)).word(word)), *rest] for where, *rest in cells
    ]


def _blocks(number: int, step: Step) -> list[Block]:
    text = f"{number}. {step.title}. {step.text}"
    if not step.cells:
        return [text]
    heads, numbers = zip(*step.cells, strict=True)
    return [text, Table([step.heading, *heads], [["", *numbers]])]


def describe(run: Run) -> list[Block]:
    """Return what the card is worth, the card, what each number bought, and where it loses."""
    game, result = game_of(run), run.result
    blocks: list[Block] = [Heading(f"A card for {game}")]
    if "strategy" not in run.detail:
        return [*blocks, "The search has no card yet."]
    wording = Wording(rule_of(run))
    steps = [block for each in enumerate(wording.steps(), 1) for block in _blocks(*each)]
    blocks += [Lead(claim(run)), Card([Heading("The card"), *steps])]
    rows = [_rung(wording, rung) for rung in result["ladder"]]
    has_chances = any(row[-1] for row in rows)
    heads = ["numbers", "added", "wins in 100", *["chance of winning"] * has_chances]
    chances = "The chances are exact, for the cards before their numbers are finished. "
    blocks += [
        Heading("What each number buys"),
        Table(heads, [row[: len(heads)] for row in rows], "rl"),
        f"The gains are estimates. {chances * has_chances}Give --numbers for another of these "
        "cards.",
    ]
    if mistakes := costliest(run):
        blocks += [
            Heading("Where it costs most"),
            Table(["where", f"{_rival(run)} would", "the turn loses"], mistakes, "ll"),
            "Your score is first. Of the positions in a sample of games, these cost most.",
        ]
    if result["value"] is None:
        return blocks
    seats = [(f"seat {seat}", f"{value:.9f}") for seat, value in enumerate(result["values"], 1)]
    blocks += [
        " ".join(counting(game)),
        Detail([Facts([("value", f"{result['value']:.12f}"), *seats])]),
    ]
    if result["file"]:
        return [*blocks, f"Wrote {result['file']}"]
    sheet = unused(run.path.with_suffix(".pdf"))
    return [
        *blocks,
        suggestions.suggest("To print it", "export", typed(run.path), "-o", typed(sheet)),
    ]


def _rung(wording: Wording, rung: Tree) -> list[str]:
    clause, groups = rung["clause"], wording.rule.groups
    if clause and clause.startswith(COUNT):
        added = f"count the {wording.count(groups.counts[int(clause.removeprefix(COUNT))])}"
    else:
        added = _CLAUSES[clause]
    if clause and len(rung["groups"]) < sum(
        len(span.groups) for span in wording.rule.spans(clause)
    ):
        added += f" ({wording.heading}: {groups_text(rung['groups'])})"
    gain = "" if rung["gain"] is None else f"{100 * rung['gain']:+.2f}"
    return [
        str(rung["numbers"]),
        added,
        gain,
        "" if rung["value"] is None else percent(rung["value"]),
    ]


def panels(run: Run) -> list[Panel]:
    """Return the picture of what each number buys."""
    rungs = run.result.get("ladder", [])[1:]

    def draw(axes: Axes) -> None:
        axes.bar(
            [rung["numbers"] for rung in rungs], [100 * rung["gain"] for rung in rungs], log=True
        )
        axes.locator_params(axis="x", integer=True)
        axes.set(xlabel="numbers on the card", ylabel="wins in 100 games, estimated")

    caption = "Each bar is what one more number gained. The scale is logarithmic."
    return [Panel("What each number buys", draw, caption)] * bool(rungs)
