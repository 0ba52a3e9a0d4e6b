"""What `advise` says, and how the value of a choice is put."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from dicesearch.game import Game
from dicesearch.report import suggestions
from dicesearch.report.blocks import Block, Detail, Lead, Table
from dicesearch.report.wording import (
    ESTIMATES,
    about,
    allowance,
    outlook,
    percent,
    result_text,
    result_word,
    whole_percents,
)

if TYPE_CHECKING:
    from dicesearch.table.advice import Advice, Option, Outlook


class _Choice(NamedTuple):
    """The cells that name a choice; and its figures, unless the rules do not allow it."""

    cells: list[str]
    value: float | None
    outlook: Option | Outlook | None = None


_Choices = tuple[str, list[str], list[_Choice]]
"""The best choice in a sentence, the header of those cells, and every choice."""
_ENDINGS = {"bank": "the turn ends", "bust": "bust", "wipe": "lose the banked score"}


def option_text(game: Game, value: float) -> str:
    """The value of a choice, in the terms of this game."""
    if not game.rivals:
        return f"{-value:.4f} more turns"
    return f"margin {value:+.4f}" if game.payoff == "margin" else f"{value:.4%} to win"


def describe_advice(advice: Advice) -> list[Block]:
    """Return the best choice and its chance in a sentence, and then every choice."""
    game = advice.game
    verdict, header, choices = (_between_throws if advice.options is None else _after_roll)(advice)
    best = max(choice.value for choice in choices if choice.value is not None)

    def table(text: Callable[[Game, float], str]) -> Table:
        rows = [
            [*cells, "not allowed here" if value is None else text(game, value), *_outlook(turn)]
            for cells, value, turn in choices
        ]
        heading = result_word(game) if game.rivals else "turns to come"
        align = "".join("r" if each == "gain" else "l" for each in header)
        return Table([*header, heading, "turn busts", "mean points"], rows, align)

    rival = f", against {advice.against}" * bool(game.rivals)
    if advice.chances:
        shares = zip(whole_percents(advice.chances), advice.chances, strict=True)
        seats = ", ".join(f"{n}%" if 0 < n < 100 else about(chance) for n, chance in shares)
        return [
            Lead(f"{verdict} Your estimated chance of winning is then {about(best)}."),
            *[table(lambda _, value: about(value))] * (len(choices) > 1),
            f"{ESTIMATES} By seat, they are {seats}.",
            f"With good play afterwards{rival}, in {game}.",
            *suggestions.coaching_in(game),
        ]
    blocks: list[Block] = [Lead(f"{verdict} {_prospect(game, best)}")]
    blocks += [table(_brief)] * (len(choices) > 1)
    if advice.error is None:
        blocks.append("The accuracy is unknown: solve the game again, for a run that bounds it.")
    blocks += allowance(game, advice.error)
    blocks += [f"With best play afterwards{rival}, in {game}.", Detail([table(option_text)])]
    return blocks + suggestions.coaching_in(game)


def _outlook(turn: Option | Outlook | None) -> list[str]:
    if turn is None:
        return ["", ""]
    return [percent(turn.bust, 0), f"{turn.mean:,.{int(turn.mean < 100 and turn.mean % 1 > 0)}f}"]


def _brief(game: Game, value: float) -> str:
    return result_text(game, value) if game.rivals else f"{-value:.2f}"


def _prospect(game: Game, value: float) -> str:
    if not game.rivals:
        return f"You then need {-value:.2f} more turns on average."
    return f"You then have {outlook(game, value)}."


def _between_throws(advice: Advice) -> _Choices:
    throws = advice.throws or {}
    outlooks = advice.outlooks or {}
    choices = [_Choice([f"throw {name}"], v, outlooks.get(name)) for name, v in throws.items()]
    choices = choices or [_Choice(["roll"], advice.roll_value, outlooks.get("roll"))]
    stopping = advice.stop_value if advice.may_stop else None
    choices.append(_Choice(["stop"], stopping, outlooks.get("stop")))
    if (taking := advice.take_over_value) is not None:
        afresh = [
            _Choice([f"start afresh{', and ' + each.cells[0] if throws else ''}"], *each[1:])
            for each in choices[:-1]
        ]
        verdict = "Take over." if advice.action == "take over" else "Start afresh."
        return verdict, ["choice"], [_Choice(["take over"], taking, outlooks["take over"]), *afresh]
    if advice.indifferent:
        verdict = "Roll or stop: they are equally good."
    elif throws and advice.action == "roll":
        verdict = f"Throw {next(iter(throws))}."
    else:
        verdict = f"{advice.action.capitalize()}."
    return verdict, ["choice"], choices


def _after_roll(advice: Advice) -> _Choices:
    game, options = advice.game, advice.options
    if (not options or advice.action in _ENDINGS) and len(options or ()) < 2:
        verdict = "Bust." if advice.action == "bust" else "Bust, and the banked score is lost."
        return verdict, ["choice"], [_Choice(["none"], advice.stop_value)]
    assert options
    best, keeps = options[0], any(option.keep for option in options)
    taking = f"Keep {_faces(best)} for {best.gain:,}" if best.keep else f"Take {best.gain:,}"
    choices = [
        _Choice(
            [*[_faces(each)] * keeps, f"{each.gain:,}", _then(game, advice.seat, each)],
            each.value,
            each,
        )
        for each in options
    ]
    return (
        f"{taking}, then {_then(game, advice.seat, best)}.",
        [*["keep"] * keeps, "gain", "then"],
        choices,
    )


def _faces(option: Option) -> str:
    kinds = ", ".join(f"{count} {name}" for name, count in (option.kinds or {}).items())
    if len(option.kinds or ()) == 1:
        kinds = kinds.partition(" ")[2]
    return " ".join(map(str, option.keep)) + f" ({kinds})" * bool(kinds)


def _then(game: Game, seat: int, option: Option) -> str:
    if option.follows in _ENDINGS:
        return _ENDINGS[option.follows]
    turn = game.turn_of(seat - 1)
    if option.then == "stop":
        return "stop"
    where = f" ({turn.situation_word}: {option.follows})" * (
        turn.situation_matters and turn.has_choices
    )
    return (f"throw {option.throw}" if option.throw else "roll") + where
