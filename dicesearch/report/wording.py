"""Figures in plain words: chances as percentages, and what they mean in a sentence."""

from collections.abc import Sequence

from dicesearch.game import Game
from dicesearch.phrases import listed
from dicesearch.strategies.built_in import ABOUT

ESTIMATES = "These chances are estimates: the table is too large to solve."


def percent(chance: float, places: int = 2) -> str:
    """Return a chance as a percentage, with more places if it would look like 0 or 100."""
    while places < 6 and 0 < min(abs(chance), abs(1 - chance)) < 0.5 * 10.0 ** -(places + 2):
        places += 1
    text = f"{chance:.{places}%}"
    return f"{round(chance):.0%}" if float(text[:-1]) in (0, 100) else text


def about(chance: float) -> str:
    """Return an estimated chance, which has earned no more than whole percents."""
    return "under 1%" if 0 < chance < 0.01 else "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def whole_percents(chances: Sequence[float]) -> list[int]:
    """Return percentages that add up as the chances do. The largest remainders are rounded up."""
    percents = [int(100 * chance) for chance in chances]
    by_remainder = sorted(range(len(chances)), key=lambda n: percents[n] - 100 * chances[n])
    for place in by_remainder[: round(100 * sum(chances)) - sum(percents)]:
        percents[place] += 1
    return percents


def result_text(game: Game, value: float, places: int = 2) -> str:
    """Return a value as the game counts it: a chance of winning, or a margin in points."""
    return percent(value, places) if game.payoff == "win" else f"{value + 0.0:+,.{places}f}"


def best_mean(game: Game) -> str:
    """Return what EXP plays for."""
    return "lowest mean" if game.wins == "low" else "highest mean"


def result_word(game: Game) -> str:
    """Return what a value is in this game, to head a column or an axis."""
    return "chance of winning" if game.payoff == "win" else "expected margin"


def result_beside(game: Game, value: float, even: float) -> str:
    """Return a value with as many places as tell it from `even`, the result between equals."""
    apart = (n for n in range(2, 8) if result_text(game, value, n) != result_text(game, even, n))
    return result_text(game, value, next(apart, 2))


def outlook(game: Game, value: float, even: float | None = None) -> str:
    """Return what a player has: "a 53.87% chance of winning", or an expected margin."""
    text = result_text(game, value) if even is None else result_beside(game, value, even)
    if game.payoff == "margin":
        return f"an expected margin of {text} points"
    vowel = text.startswith(("8", "11.", "18."))
    return f"{'an' if vowel else 'a'} {text} chance of winning"


def fair_share(game: Game) -> float | None:
    """Return the result between equals. Where ties lose it depends on their play, and is None."""
    if game.payoff == "margin":
        return 0.0
    return None if game.ties == "lose" else 1 / game.players


def who_they_are(game: Game, names: Sequence[str]) -> list[str]:
    """Return a sentence for each of these strategies that is built in, to say what it is."""
    known = {name: f"is a built-in strategy ({about})" for name, about in ABOUT.items()} | {
        "EXP": f"plays each turn for the {best_mean(game)} score, and not to win",
        "STOP": "banks as soon as it may",
        "OPTIMAL": "is best play, which no strategy beats",
        "NEAR_OPTIMAL": "is play for any table, made from the best play of two",
    }
    return [f"{name} {known[name]}." for name in dict.fromkeys(names) if name in known]


def counting(game: Game) -> list[str]:
    """Return the sentences, if any are needed, that say how a result is counted."""
    notes = []
    if game.payoff == "margin":
        notes.append("The margin is a player's score less the others' mean.")
    elif game.ties == "split" and (not game.goal or game.finish != "at-once"):
        notes.append("A tie counts as half a win." if game.players == 2 else "Ties are shared.")
    if game.rivals > 1:
        notes.append("The opponent sits in every other seat.")
    return notes + ["Results are averaged over the seats."] * game.seats_matter


def weakness(game: Game, gain: float | None, it: str = "it") -> str:
    """Return a sentence that says what a strategy's exploitability means."""
    if gain is None:
        return (
            "How well it can be beaten takes too long to find here; the target command finds it, "
            "if the game fits."
        )
    if gain < 1e-6:
        return f"Checked: no other way to play gains even {_trifle(game, gain)} on {it}."
    if not game.rivals:
        return f"Other play could save up to {gain:.2g} turns."
    if game.payoff == "margin":
        return f"The best reply to {it} gains {gain:.3g} points a game. That is its exploitability."
    excess = f"{100 * gain:.2f}" if gain >= 1e-4 else f"{100 * gain:.7f}".rstrip("0")
    if (fair := fair_share(game)) is None:
        return (
            f"The best reply to {it} wins {excess} more games in 100 than it does against itself. "
            "That is its exploitability."
        )
    return (
        f"The best reply to {it} has {outlook(game, fair + gain, fair)}. That excess over a fair "
        f"share, {excess} games in 100, is its exploitability."
    )


def _trifle(game: Game, gain: float) -> str:
    many = "billion" if gain < 1e-9 else "million"
    if not game.rivals:
        return f"a {many}th of a turn"
    return f"one game in a {many}" if game.payoff == "win" else f"a {many}th of a point"


def situations_text(game: Game, labels: Sequence[str], last: str = "or") -> str:
    """Return some situations as a sentence names them: "point 5 or 6", "1 or 2 dice to throw"."""
    word, some = game.turn.situation_word, listed(labels, last)
    return f"{some} {word}" if word.startswith("dice") else f"{word} {some}"


def by_seat(values: Sequence[float]) -> str:
    """Return each seat's chance in a clause: "seat 1 wins 53.06% of games and seat 2 46.94%"."""
    first, *later = (percent(value) for value in values)
    others = [f"seat {seat} {value}" for seat, value in enumerate(later, 2)]
    return listed([f"seat 1 wins {first} of games", *others])


def allowance(game: Game, bound: float | None) -> list[str]:
    """Return the sentence that owns up to the error of some values, unless it is a trifle."""
    if not bound or bound < 1e-6:
        return []
    size = percent(bound, 3) if game.rivals and game.payoff == "win" else f"{bound:.2g}"
    return [f"Best play could not be solved exactly here, so allow {size} either way."]
