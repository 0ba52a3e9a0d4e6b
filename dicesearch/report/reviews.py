"""What a tournament tells each entry's author: how it does against best play, and its mistakes."""

import re

from dicesearch.game import Game
from dicesearch.phrases import counted
from dicesearch.report.blocks import Block, Heading, Table
from dicesearch.report.wording import ESTIMATES, result_text
from dicesearch.runner.run import Tree
from dicesearch.turn.interface import Label

_SHOWN = 3


def describe_reviews(game: Game, reviews: list[Tree]) -> list[Block]:
    """Return one table with each entry's costliest mistakes, if any are known."""
    rows, is_exact = [], all(review.get("exact", True) for review in reviews)
    for review in reviews:
        against = result_text(game, review["against_best"])
        if not is_exact:
            against = f"{review['against_best']:.0%} ± {1.96 * review['stderr']:.0%}"
        mistakes = [
            mistake_cells(game, each, is_exact) for each in (review["mistakes"] or [])[:_SHOWN]
        ]
        for place, mistake in enumerate(mistakes or [["", "", ""]]):
            rows.append([*(["", ""] if place else [review["name"], against]), *mistake])
    if all(review["mistakes"] is None for review in reviews):
        return []
    rival = "best play" if is_exact else "NEAR_OPTIMAL"
    how = "the chance of winning" if game.payoff == "win" else "the points"
    places = "that cost most in a typical game, counting how often they come up"
    return [
        Heading("Where each entry loses most"),
        Table(["entry", f"against {rival}", "where", "it should", "it loses there"], rows, "lrll"),
        "Scores are the entry's own first. These are the places "
        f"{places if is_exact else 'that cost most in a sample of games'}. The loss is {how} given "
        "away each time.",
        *[ESTIMATES] * (not is_exact),
    ]


def mistake_cells(game: Game, mistake: Tree, is_exact: bool) -> list[str]:
    """Return where a mistake is made, what is better, and what it costs."""
    where = [f"seat {mistake['seat']}"] * bool(mistake["seat"])
    if mistake.get("round"):
        where.append(f"round {mistake['round']}")
    if mistake["scores"]:
        where.append(" to ".join(f"{score:,}" for score in mistake["scores"]))
    if mistake.get("busts"):
        where.append(f"{counted(mistake['busts'], 'bust')} in a row")
    if mistake.get("memory"):
        where.append(f"memory {mistake['memory']}")
    if mistake["situation"] is not None:
        where.append(_situation(game, mistake["situation"]))
    if mistake["total"] is not None:
        where.append(f"total {mistake['total']:,}")
    if mistake.get("roll"):
        where.append(f"rolled {mistake['roll'].replace(',', ' ')}")
    return [
        ", ".join(where),
        mistake["should"].replace(",", " "),
        result_text(game, mistake["cost"], 3 if is_exact else 1),
    ]


def _situation(game: Game, label: Label) -> str:
    """Return a situation in the game's own words, if it has any."""
    labels, described = game.written.situations, game.own_words.situations
    if described and str(label) in labels:
        return re.sub(r"[][]", "", described[labels.index(str(label))])
    return f"{game.turn.situation_word} {label}"
