"""A test of dice, in tables and plain words."""

from dicesearch.games.dicetest.fairness import GROSS_BIAS, DiceTest, Fit
from dicesearch.report.blocks import Block, Detail, Heading, Lead, Next, Table

_MOST_SUGGESTED = 10**7


def describe(test: DiceTest) -> list[Block]:
    """Return the verdict, and then a table for the faces and one for the sums."""
    blocks = _fit("face", test.faces)
    if test.sums:
        blocks += _fit("sum", test.sums)
    command = f"dicesearch dicetest --sides {len(test.faces.labels)} --per-roll 1"
    return [
        Heading(f"Dice tested: {test.dice:,}"),
        Lead(_verdict(test)),
        *blocks,
        Next(
            f"{command} --rolls {min(test.dice, _MOST_SUGGESTED)} --seed 1",
            "To see how uneven fair dice can look",
        ),
    ]


def _fit(name: str, fit: Fit) -> list[Block]:
    rows = [
        [label, f"{seen:,}", f"{expected:,.1f}", f"{seen / expected - 1:+.1%}"]
        for label, seen, expected in zip(fit.labels, fit.observed, fit.expected, strict=True)
    ]
    share = f"{float(f'{100 * fit.p_value:.2g}'):g}%" if fit.p_value >= 1e-6 else "under 0.0001%"
    return [
        Table([name, "came up", "fair average", "difference"], rows, "r"),
        f"Fair dice give {name}s at least this uneven in {share} of samples.",
        Detail(
            [
                f"Chi-square {fit.chi_square:,.2f} on {fit.degrees_of_freedom} degrees of freedom, "
                f"p = {fit.p_value:.6g}"
            ]
        ),
    ]


def _verdict(test: DiceTest) -> str:
    if test.verdict == "too-few":
        return (
            f"This sample is too small to tell. It takes about {test.dice_needed:,} dice to catch "
            f"even a face that comes up {GROSS_BIAS:.0%} too often."
        )
    if test.verdict == "no-evidence":
        return (
            "There is no sign that these dice are unfair. A face that came up "
            f"{100 * test.detectable_bias:.2g}% too often would probably have shown; "
            "a smaller bias needs more rolls."
        )
    if test.sums and test.p_value >= test.threshold:
        return (
            "These dice are probably not fair. The faces look even, but fair dice give sums this "
            f"uneven {_how_often(test.sums.p_value)}. The dice of a roll may affect each other, "
            "or the rolls may not be listed in the order thrown."
        )
    return (
        "These dice are probably not fair: fair dice give faces this uneven "
        f"{_how_often(test.p_value)}."
    )


def _how_often(chance: float) -> str:
    if chance < 1e-6:
        return "less than once in a million samples"
    return f"only about once in {float(f'{1 / chance:.2g}'):,.0f} samples"
