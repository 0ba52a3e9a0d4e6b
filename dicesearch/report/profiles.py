"""What `strategies` and `show` say of given strategies."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, Context, Decimal

from dicesearch.evaluate.profiles import Profile
from dicesearch.phrases import listed
from dicesearch.report.blocks import Block, Detail, Facts, Heading, Lead, Table
from dicesearch.report.strategy import (
    CUTOFF_RULE,
    card,
    cutoffs_text,
    has_one_rule,
    histogram,
    small,
    vector_text,
)
from dicesearch.report.wording import counting, percent, result_text, weakness
from dicesearch.strategies.base import Strategy, played_for
from dicesearch.strategies.built_in import ABOUT, UNPUBLISHED


def describe_named(profiles: list[Profile]) -> list[Block]:
    """Return which named strategy is hardest to beat, and a table of them all."""
    game, turn = profiles[0].game, profiles[0].game.turn
    richest = max(profiles, key=lambda each: round(each.mean or 0, 9))
    what = "mean of a turn" if game.goal else "mean score"
    lead = f"{richest.name} has the highest {what}, {richest.mean:,.2f}."
    if known := [each for each in profiles if each.exploitability is not None]:
        safest = min(known, key=lambda each: each.exploitability or 0)
        lead += f" {safest.name} is the hardest of these to beat."
    rows = [
        [
            each.name,
            f"{each.mean:.2f}",
            percent(each.bust or 0, 1),
            *["" if each.exploitability is None else result_text(game, each.exploitability)]
            * bool(known),
            ABOUT.get(each.name, ""),
        ]
        for each in profiles
    ]
    header = ["name", "mean", "busts", *["gives away"] * bool(known), "about"]
    notes = ['"Gives away" is what the best reply gains over a fair share.'] * bool(known)
    notes.append("OPTIMAL names best play in any game, and NEAR_OPTIMAL good play for any table.")
    if game.classic:
        notes.append(f"{listed(UNPUBLISHED)} entered the 1987 contest but were never published.")
    exact = [
        [
            each.name,
            f"{each.mean:.3f}",
            f"{each.bust:.3f}",
            "" if each.exploitability is None else f"{each.exploitability:.4f}",
        ]
        for each in profiles
    ]
    by = f", by {turn.situation_word} from {turn.situations[0]} to {turn.situations[-1]}"
    by *= not turn.shares_a_cutoff
    return [
        Lead(lead),
        Table(header, rows, "lrr" + "r" * bool(known) + "l"),
        Table(["name", f"cutoffs{by}"], [[p.name, _shortest_form(p)] for p in profiles], "ll"),
        " ".join([CUTOFF_RULE, *notes]),
        Detail([Table(["name", "mean", "P(bust)", "exploitability"], exact)]),
    ]


def _shortest_form(profile: Profile) -> str:
    if profile.cutoffs is None:
        return (
            profile.roll_counts and f"rolls:{vector_text(profile.roll_counts)}"
        ) or "none say it"
    return cutoffs_text(profile.game.turn, profile.cutoffs)


def describe_profile(profile: Profile, strategy: Strategy) -> list[Block]:
    """Return how good a strategy is, how it plays, and what it scores."""
    game, about = profile.game, ABOUT.get(profile.name)
    facts = []
    if profile.mean is not None:
        what = "mean of a turn" if game.goal else "mean score"
        facts += [(what, f"{profile.mean:.10f}"), ("P(bust) in a turn", f"{profile.bust:.10f}")]
    if game.rivals:
        facts.append(("exploitability", small(profile.exploitability)))
    else:
        facts.append(("expected turns", f"{profile.expected_turns:.9f}"))
    blocks: list[Block] = [
        Heading(f"{profile.name}{f' ({about})' if about else ''}, in {game}"),
        Lead(" ".join(_summary(profile))),
    ]
    blocks.append(card(game, strategy, "How it plays"))
    blocks += [" ".join(said)] if (said := played_for(game, [strategy])) else []
    by_point = profile.points and not has_one_rule(game.turn, strategy.usual_play(game))
    detail: list[Block] = [Facts(facts), *(_by_point(profile) if by_point else [])]
    if profile.distribution is not None:
        blocks.append(histogram(profile.distribution))
    if profile.exact_exploitability:
        exact = [("proved at most", _rounded_up(profile.exact_exploitability))]
        for name in ("mean", "bust", "exploitability"):
            exact.append((f"exact {name}", fraction_text(getattr(profile, f"exact_{name}"))))
        blocks += ["In exact fractions, with a bound on the exploitability:", Facts(exact)]
    return [*blocks, Detail(detail)]


def _summary(profile: Profile) -> Iterator[str]:
    game = profile.game
    if not game.rivals:
        yield f"It reaches {game.goal:,} in {profile.expected_turns:.2f} turns on average."
    if profile.mean is not None:
        mean = f"{profile.mean:,.2f}{' a turn' * bool(game.goal)}"
        yield f"It scores {mean} on average, and {percent(profile.bust or 0)} of its turns bust."
    if game.rivals:
        yield weakness(game, profile.exploitability)
    if game.rivals and (profile.exploitability or 0) > 1e-6:
        yield from counting(game)


def _by_point(profile: Profile) -> list[Block]:
    assert profile.points
    numbers = profile.cutoffs or profile.roll_counts
    shown = {
        k: form
        for k, form in (("mean", ".4f"), ("survival", ".4f"), ("value", ".4f"))
        if k in profile.points[0]
    }
    rule = ["cutoff" if profile.cutoffs else "more rolls"] if numbers else []
    rows = [
        [
            str(row["point"]),
            *([str(numbers[j])] if numbers else []),
            *(format(row[k], f) for k, f in shown.items()),
        ]
        for j, row in enumerate(profile.points)
    ]
    note = "Survival is the chance of no bust"
    return [
        Table(["point", *rule, *shown], rows, "r"),
        note + "; the value is its result against itself" * ("value" in shown) + ".",
    ]


def _rounded_up(fraction: str) -> str:
    return f"{Context(6, ROUND_CEILING).divide(*map(Decimal, fraction.split('/'))):g}"


def fraction_text(text: str) -> str:
    """Return a fraction as it is, unless it is too long to read."""
    if len(text) <= 2000:
        return text
    return f"a fraction of {len(text) - 1:,} digits; --json prints it"
