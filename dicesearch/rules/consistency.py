"""Whether a game's rules go together, and are within the limits."""

from types import SimpleNamespace

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.rules.bust import Bust
from dicesearch.rules.dice import Dice
from dicesearch.rules.values import RACE_TIES, Rules, is_summed, penalty_of, scope_of, seat_dice_of
from dicesearch.rules.written import BANK


def meaningless(rules: Rules) -> str | None:
    """Why these rules do not go together, if they do not."""
    game = SimpleNamespace(**rules)
    if not is_summed(rules) and (game.wipe or Bust.parse(game.bust).on_rolls):
        given = f"--wipe {game.wipe}" if game.wipe else f"--bust {game.bust}"
        how = "With a scoring table, a throw busts when nothing in it scores"
        if game.digest:
            how = "A Python game says in moves() what busts or wipes"
        return f"{how}, so {given} does not apply. Only --bust over:N does."
    lasting = game.compiled and game.compiled.lasting
    may_settle = lasting.functions.get("settle") if lasting else game.digest and not game.compiled
    if game.floor and not (game.penalty or may_settle):
        return "Only a --penalty can take a score below 0, so --floor needs one."
    if reason := _in_a_turn(game) or _between_turns(game) or (lasting and _in_python(game)):
        return str(reason)
    if game.goal is None:
        if game.players == 1:
            return "One player needs a --goal to race to."
        for flag, given_anyway in (
            (f"--finish {game.finish}", game.finish != "at-once"),
            (f"--ties {game.ties}", game.ties in RACE_TIES),
            ("--start", game.start is not None),
            ("--penalty", game.penalty is not None),
            ("--take-over", game.take_over),
            ("--overshoot bust", game.overshoot == "bust"),
        ):
            if given_anyway:
                return f"{flag} is for a race to a --goal, not for a game of so many rounds."
        return None
    if game.rounds != 1:
        return "A game ends after --rounds or at a --goal; give only one."
    if game.payoff != "win":
        return "A race to a goal is won or lost; it has no --payoff margin."
    if not game.visible and game.players > 1:
        return "Races to a goal are solved with --visible scores only."
    if game.entry > game.goal and game.start and game.finish != "at-once":
        return f"With --start and --finish {game.finish}, --entry must not be above the goal."
    if game.start and len(game.start) != game.players:
        return f"--start needs one score for each seat: {game.players}, not {len(game.start)}."
    if game.start and max(game.start) >= game.goal:
        return f"Each score of --start must be below the goal of {game.goal:,}."
    return None


def _in_a_turn(game: SimpleNamespace) -> str | None:
    for flag, is_given in (
        (f"--hot-dice {game.hot_dice}", game.hot_dice != "free"),
        (f"--keep {game.keep}", game.keep != "any"),
        ("--extend", game.extend),
        ("--wild", game.wild is not None),
        ("--nothing", game.nothing),
    ):
        if is_given and not game.scoring:
            return f"{flag} is for a game with a scoring table, such as --game farkle."
    if game.wild is not None and game.wild not in Dice.as_written(game.dice).numbers:
        return f"--wild names the face {game.wild}, which {game.dice} never shows."
    if game.set and not game.digest:
        return "--set is for a Python game that has parameters, such as --game red-light."
    if game.seat_dice and game.digest:
        return "A Python game takes no --seat-dice. Let its begin(seat) choose the dice."
    if (seat := 1 + max(seat_dice_of(game.seat_dice), default=0)) > game.players:
        return f"--seat-dice names seat {seat}, but the last is {game.players}."
    return None


def _between_turns(game: SimpleNamespace) -> str | None:
    if game.wins == "low" and game.goal:
        return "--wins low is for a game of so many --rounds. In a race, nobody would score."
    if game.seat_dice and not (game.goal or (game.visible and game.payoff == "win")):
        return (
            "--seat-dice needs --visible scores, played to win. With hidden scores or for the "
            "margin, the solvers take all players to be alike."
        )
    if game.take_over and game.players == 1:
        return "--take-over needs another player to take over from."
    if game.overshoot == "bust" and game.finish != "at-once":
        return (
            "With --overshoot bust nobody can pass the first to reach the goal, so it needs "
            "--finish at-once."
        )
    if game.take_over and game.compiled and (game.compiled.follows == BANK).any():
        return "In this game a move can bank, which leaves no dice to --take-over."
    return None


def _in_python(game: SimpleNamespace) -> str | None:
    lasting = game.compiled.lasting
    if not lasting.serves(scope_of(vars(game))):
        return (
            "This game's begin(), remember() and settle() were compiled for other rules, and a run "
            "holds no code. Give its file to --game."
        )
    if game.take_over:
        return "A game with begin(), remember() or settle() takes no --take-over: it has no solver."
    if lasting.reads_scores and game.finish != "at-once":
        return (
            "This game's rules read the scores, so it needs --finish at-once: last turns are "
            "solved by the gaps alone."
        )
    has_limit = game.overshoot == "bust" or Bust.parse(game.bust).over is not None
    if has_limit and lasting.reads("situation"):
        return (
            "This game's rules read the situation in which a turn ended, and a bust by too high a "
            "total has none. Leave out --overshoot and --bust over:N."
        )
    return None


def require_within_limits(rules: Rules, unit: int, over: int | None) -> None:
    """Tables have a row for each scoring step, so the limits count in those."""
    game = SimpleNamespace(**rules)
    steps = f" (in a game that scores in steps of {unit:,})" * (unit > 1)
    for what, points, lowest, most in (
        ("--goal", game.goal, 1, limits.GOAL),
        ("--entry", game.entry, 0, limits.GOAL),
        ("--least", game.least, 0, limits.GOAL),
        ("--bust-pays", game.bust_pays, 0, limits.GOAL),
        ("The N of --bust over:N", over, 1, limits.CUTOFF),
    ):
        if points is not None:
            limits.require_whole(what + steps, points, lowest, most * unit)
    limits.require_whole("--floor" + steps, game.floor, -limits.GOAL * unit, 0)
    for what, scores in (
        ("Each score of --start", game.start or ()),
        ("The points of --penalty", penalty_of(game.penalty)[1:]),
        ("--floor", [game.floor]),
        ("With --overshoot bust, --goal", [game.goal] * (game.overshoot == "bust")),
    ):
        if any(score % unit for score in scores):
            raise InputError(f"{what} must be a multiple of {unit:,}, as this game's scores are.")
