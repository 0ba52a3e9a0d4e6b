"""A tournament run."""

import numpy as np

from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.phrases import listed as listed_in_words
from dicesearch.report.blocks import Block, Detail, Facts, Heading, Lead, Panel, Table, short_names
from dicesearch.report.reviews import describe_reviews
from dicesearch.report.standings import cross_table, format_ranks, matrix_panel, standings_table
from dicesearch.report.strategy import card, game_of
from dicesearch.report.strategy_pictures import results_panel, strategy_panels
from dicesearch.report.wording import allowance, counting, result_text
from dicesearch.runner.run import Run, Tree, plain
from dicesearch.search.tournament.ranking import compute_ranks
from dicesearch.strategies.storing import from_tree

_LISTED, _CROSSED, _NAMED = 25, 14, 5
_IN_FULL = {"value": ".9f", "exploitability": ".9f", "against_best": ".9f", "sane": ""}
_RANKED_BY = {
    "value": "mean result against the others",
    "wins": "number of pairings won",
    "equilibrium": "result against the field's unbeatable mixture",
}


def describe(run: Run) -> list[Block]:
    """What the terminal and the page say of the run."""
    game, result = game_of(run), run.result
    title = Heading(f"A tournament of {result['entrants']:,}, in {game}")
    if (standings := result["standings"]) is None:
        return [title, "Not every pair has played yet."]
    listed = _LISTED if not result["reviews"] and not result["games"] else 300
    ranks = compute_ranks(standings, result["rank"])
    winners = np.flatnonzero(ranks == 1)
    blocks: list[Block] = [title, Lead(_winner(game, result, winners)), *_disqualified(result)]
    blocks += [_standings(game, standings[:listed], ranks), _legend(game, result, listed)]
    blocks += _describe_identical(standings, listed)
    if "strategy" in run.detail:
        whose = "the winner" if len(winners) == 1 else result["winner"]
        blocks.append(card(game, from_tree(run.detail["strategy"]), f"How {whose} plays"))
    blocks += _left_out(result) + describe_reviews(game, result["reviews"])
    if best := run.settings.get("best"):
        blocks += allowance(game, best.get("bound"))
    return [*blocks, _circle(result), Detail(_evidence(run, ranks, listed))]


def _describe_identical(standings: np.ndarray, row_count: int) -> list[Block]:
    """Return a sentence for each group of identical entrants among the first `row_count` rows."""
    if "identical_to" not in (standings.dtype.names or ()):  # A stored run may lack the column.
        return []
    duplicates = standings[standings["identical_to"] != b""]
    sentences = []
    for name in standings["name"][:row_count]:
        if copies := plain(duplicates["name"][duplicates["identical_to"] == name]):
            sentences.append(f"{_some([name.decode(), *copies])} play identically.")
    return [" ".join(sentences)] if sentences else []


def _circle(result: Tree) -> str:
    """Return whether the entrants can be put in an order in which none beats one above it."""
    if result["cycles"]:
        first, *others = result["cycles"][0]
        chain = ", which beats ".join([*others, first])
        return f"Results go round in a circle: {first} beats {chain}."
    level = result["standings"]["ties"].any()
    order = ", but some pairings are level" if level else ": the entrants stand in a clear order"
    return {
        True: f"No results go round in a circle{order}.",
        False: "Some results go round in a circle, as rock, paper and scissors do.",
        None: "Among a sample of 2,000 entrants, no results go round in a circle.",
    }[result["transitive"]]


def _evidence(run: Run, ranks: Ints, listed: int) -> list[Block]:
    standings = run.result["standings"]
    shown = plain(standings[:listed])
    known = {
        key: form for key, form in _IN_FULL.items() if any(r.get(key) is not None for r in shown)
    }
    blocks: list[Block] = [
        standings_table(shown, ranks, known),
        "The value is the mean result against the others. The exploitability is what the best "
        "reply gains over a fair share. An entrant is sane if it does not lose to STOP, which "
        "never rolls again.",
        Facts(_cycles(run)),
    ]
    if len(standings) <= _CROSSED:
        cross = cross_table(plain(run.detail["pictured"]), run.detail["values"])
        rows = [
            [
                cell.replace("0.", ".", 1) if c > 1 and cell.startswith("0.") else cell
                for c, cell in enumerate(row)
            ]
            for row in cross.rows
        ]
        blocks.append(
            Table(cross.header, rows, cross.align, "Each row's result against each column")
        )
    return blocks + _equilibrium(run)


def _record(row: Tree) -> str:
    return f"{row['wins']:,}-{row['losses']:,}" + f" with {row['ties']:,} level" * bool(row["ties"])


def _some(names: list[str]) -> str:
    more = [f"{len(names) - _NAMED + 1:,} more"] if len(names) > _NAMED else []
    return listed_in_words(names[: _NAMED - len(more)] + more)


def _winner(game: Game, result: Tree, winners: Ints) -> str:
    """Who won and by what measure; and why, if somebody else has the better record."""
    standings, rank, games = result["standings"], result["rank"], result["games"]
    first, by_wins = plain(standings[[0, standings["wins"].argmax()]])
    mean = result_text(game, first["value"])
    earns = f"wins {mean} of its games" if game.payoff == "win" else f"averages {mean} points"
    names, ranked = _some(plain(standings["name"][winners])), f"ranked by {_RANKED_BY[rank]}"
    if len(winners) == 1:
        text = f"The winner is {names}, {ranked}. It"
    elif games:
        text = f"There is no clear winner: luck could put any of {names} first. {first['name']}"
    else:
        text = f"First place is shared by {names}, {ranked}. {first['name']}"
    text += f" {earns}, and its record in pairings is {_record(first)}."
    if by_wins["wins"] > first["wins"]:
        why = "its wins are narrower" if rank == "value" else "the mixture beats it"
        text += f" {by_wins['name']} has the better record, {_record(by_wins)}, but {why}: "
        text += "--rank wins puts it first."
    return f"These results are simulated, with {games:,} games a pair. {text}" if games else text


def _disqualified(result: Tree) -> list[Block]:
    if not (rows := [(out["name"], out["reason"]) for out in result["disqualified"]]):
        return []
    heading, verb = Heading("Disqualified", "disqualified"), "is" if len(rows) == 1 else "are"
    lead = Lead(f"{_some([name for name, _ in rows])} {verb} disqualified.", heading)
    return [lead, heading, Facts(rows), Heading("The standings")]


def _standings(game: Game, standings: np.ndarray, ranks: Ints) -> Table:
    def result(value: float | None) -> str:
        return "" if value is None else result_text(game, value)

    rows = plain(standings)
    columns = {
        "games won" if game.payoff == "win" else "margin": [result(r["value"]) for r in rows]
    }
    if "interval" in rows[0]:
        columns["95% interval"] = [" to ".join(map(result, row["interval"])) for row in rows]
    for title, key in (("pairings won", "wins"), ("level", "ties"), ("lost", "losses")):
        columns[title] = [f"{row[key]:,}" for row in rows]
    for title, key in (("against best play", "against_best"), ("gives away", "exploitability")):
        if any(row.get(key) is not None for row in rows):
            columns[title] = [result(row[key]) for row in rows]
    cells = zip(format_ranks(ranks, len(rows)), rows, *columns.values(), strict=True)
    numbered = [[rank, row["name"], *rest] for rank, row, *rest in cells]
    return Table(["#", "name", *columns], numbered, "rl")


def _legend(game: Game, result: Tree, listed: int) -> str:
    text = "Each pair's result is exact, and a pairing is won by whoever does better in it."
    if result["games"]:
        text = f"Each pair played {result['games']:,} games. A pairing is level unless one side "
        text += "is ahead by more than its 95% interval. Entrants that share a rank are within "
        text += "luck of the best of them."
    if not np.isnan(result["standings"]["exploitability"]).all():
        text += ' "Gives away" is how much more than a fair share the best reply to it takes.'
    if result["entrants"] > listed:
        text += f" These are the first {listed}; the export command writes them all."
    return " ".join([text, *result["played_for"], *counting(game)])


def _left_out(result: Tree) -> list[Block]:
    blocks: list[Block] = []
    titles = {"skipped": "Skipped", "notes": "Played, but check"}
    for key, title in titles.items():
        if rows := [(out["name"], out["reason"]) for out in result[key]]:
            blocks += [Heading(title), Facts(rows)]
    return blocks


def _cycles(run: Run) -> list[tuple[str, str]]:
    verdict = {True: "yes", False: "no", None: "unknown: no cycle among a sample of 2,000"}
    shortest = [" > ".join([*cycle, cycle[0]]) for cycle in run.result["cycles"][:3]]
    listed = [("" if number else "shortest cycles", text) for number, text in enumerate(shortest)]
    return [("transitive", verdict[run.result["transitive"]]), *listed]


def _equilibrium(run: Run) -> list[Block]:
    standings, gap = run.result["standings"], run.result["equilibrium_gap"]
    order = np.lexsort((-standings["equilibrium_weight"], -standings["equilibrium_edge"].round(9)))
    mixture_columns = standings[["equilibrium_edge", "equilibrium_weight"]]
    ranks = compute_ranks(mixture_columns[order], "equilibrium")
    rows = [
        {
            "name": row["name"],
            "weight": row["equilibrium_weight"] or None,
            "edge": round(row["equilibrium_edge"], 9) + 0.0,
        }
        for row in plain(
            standings[
                order[: max(5, min(_LISTED, 2 + np.count_nonzero(standings["equilibrium_weight"])))]
            ]
        )
    ]
    return [
        Heading("The field's own equilibrium, which duplicates cannot sway"),
        standings_table(rows, ranks, {"weight": ".4f", "edge": ".6f"}),
        f"The edge is against this mixture. The most that any entrant gains on it is {gap:.2g}.",
    ]


def panels(run: Run) -> list[Panel]:
    """The pictures of the run."""
    if run.result["standings"] is None:
        return []
    game, values, names = (
        game_of(run),
        run.detail["values"],
        plain(run.detail["pictured"]),
    )
    sampled = f" ({len(names)} evenly spaced)" * (len(names) < run.result["entrants"])
    matrix = matrix_panel(names, (values - values.T) / 2, 0.0, f"the row's edge{sampled}")
    best = plain(run.result["standings"][:_LISTED])
    labels = short_names([row["name"] for row in best], 20)
    ranks = compute_ranks(run.result["standings"], run.result["rank"])[:_LISTED]
    firsts = np.flatnonzero(ranks == 1).tolist()
    bars = results_panel(
        game,
        f"{'Simulated' if run.result['games'] else 'Mean'} result against the others"
        + f": the first {_LISTED}" * (run.result["entrants"] > _LISTED),
        {f"{n}. {label}": row["value"] for n, label, row in zip(ranks, labels, best, strict=True)},
        float(run.result["standings"]["value"].mean()),
        "The dashes mark the average of the field.",
        firsts,
    )
    if "strategy" not in run.detail:
        return [bars, matrix]
    return [bars, matrix, *strategy_panels(game, from_tree(run.detail["strategy"]), {}, names[0])]
