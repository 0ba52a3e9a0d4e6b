"""From what a person says of a game in progress to the position and situation that it means."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from dicesearch import limits
from dicesearch.errors import InputError, quoted
from dicesearch.game import Game
from dicesearch.positions.openings import find_possible_nodes, first_situation
from dicesearch.rules.between_turns import Offer, Position
from dicesearch.rules.labels import label_of, words_in
from dicesearch.rules.written import find_label
from dicesearch.turn.interface import Roll, Turn, roll_at

log = logging.getLogger(__name__)


def in_steps(game: Game, what: str, points: int, most_steps: int, lowest: int = 0) -> int:
    """A score or total that a person gives in points, checked."""
    points = limits.require_whole(what, points, lowest, most_steps * game.unit)
    if points % game.unit:
        raise InputError(
            f"{what} must be a multiple of {game.unit:,} in this game, not {points:,}."
        )
    return points // game.unit


def position(
    game: Game, round: int, seat: int | None, scores: Sequence[int], busts: Sequence[int] = ()
) -> Position:
    """The position, from a round and a seat that count from 1, and scores in points."""
    number = 0 if game.goal else limits.require_whole("--round", round, 1, game.rounds) - 1
    rules = game.between
    ends_at_goal = game.goal and not rules.has_last_turns
    highest = game.goal_steps - 1 if ends_at_goal else limits.FINAL_SCORE
    banked = [in_steps(game, "A score", score, highest, game.floor) for score in scores]
    if seat is None:
        by_turns = len(rules.last_turns_after(0)) != len(rules.last_turns_after(game.rivals))
        if (by_turns or (game.visible and game.goal is None)) and (number or any(banked)):
            raise InputError("Give --seat: it matters who is still to play in this round.")
        if not rules.turns_alike:
            log.info("The seats differ, and this is for seat 1. For another, give --seat.")
        seat = 1
    place = limits.require_whole("--seat", seat, 1, game.players) - 1
    if len(banked) > 1 and not game.visible:
        log.info(f"The scores are hidden, so only that of seat {seat} counts.")
    if len(banked) == 1 and not game.visible:
        banked = [banked[0] * (other == place) for other in range(game.players)]
    banked = banked or list(game.between.first.scores)
    if len(banked) != game.players:
        raise InputError(f"--scores needs {game.players} scores, in seat order; got {len(banked)}.")
    if not game.goal and not number and any(banked[place:]):
        raise InputError(
            f"In round 1, seat {seat} and those after it have banked nothing yet. "
            "Check --round, --seat and the order of --scores."
        )
    if busts and not game.penalty:
        raise InputError("--busts is for a game with a --penalty.")
    if busts and len(busts) != game.players:
        raise InputError(f"--busts needs {game.players} counts, in seat order; got {len(busts)}.")
    counts = [
        limits.require_whole("A count of --busts", n, 0, rules.penalty_busts - 1) for n in busts
    ]
    if (phase := rules.phase_of(place, banked, number, counts)) is None:
        raise InputError(
            f"With these scores seat {seat} has no turn left. Check --seat and the order of "
            "--scores."
        )
    return Position(phase, tuple(banked))


def carried(game: Game, at: Position, memory: object | None, offer: object | None) -> Position:
    """The same position with a Python game's `memory`, and an `offer` such as 3:450 or (3, 450)."""
    lasting, phase = game.between.lasting, at.phase
    if memory is not None:
        if not lasting or "remember" not in lasting.functions:
            raise InputError("--memory is for a Python game that remembers, such as red-light.")
        named = (dict(zip(map(_bare, lasting.memories), lasting.memories, strict=True))).get(
            _bare(label_of(memory)), memory
        )
        phase = phase._replace(memory=find_label(named, lasting.memories, "memory"))
    if offer is not None:
        if not game.take_over:
            raise InputError("--offer is for a game with --take-over.")
        text = ":".join(map(label_of, offer)) if isinstance(offer, tuple | list) else str(offer)
        named, _, points = text.rpartition(":")
        turn = game.general_turn_of(at.seat)
        if not re.fullmatch(r"\s*\d{1,12}\s*", points) or (turn.situation_matters and not named):
            raise InputError(
                f"Write --offer as the {turn.situation_word} and the total that were banked, as in "
                f"{turn.label(0)}:{10 * game.unit}; not {quoted(text)}."
            )
        written = turn.written.find_situation(named or turn.label(0))
        total = in_steps(game, "The total of --offer", int(points), limits.CUTOFF)
        if not turn.may_stop(turn.situation_for(written, total), total):
            raise InputError(
                f"Nobody can have banked {int(points):,} in {turn.written.place(written)}."
            )
        phase = phase._replace(offer=Offer(written, total))
    return Position(phase, at.scores)


def _bare(label: str) -> str:
    """A label without the names of its fields, so that 20,3 may stand for green=20,red=3."""
    return ",".join(words_in(re.sub(r"\w+\s*=", "", label)))


def situation(game: Game, at: Position, named: object | None, total: int, flag: str) -> int:
    """The situation between two throws, as named by `flag` or else as the total implies."""
    turn, written = game.turn_of(at.seat), game.written_of(at.seat)
    if named is None:
        if not total:
            return first_situation(game, at)
        if (found := _implied(game, at, total)) is None:
            if turn.opening > 1 and (turn.situation_matters or not game.classic):
                raise _which_situation(turn)
            found = int(turn.reachable(total + 1)[total].argmax())
    elif game.classic and (flag == "--point" or turn.situation_matters):
        points = list(map(str, turn.situations))
        if str(named).strip() not in points:
            raise InputError(f"{flag} must be one of {', '.join(points)}, not {named}.")
        found = points.index(str(named).strip())
    else:
        found = _numbered(game, at, written.find_situation(named), total)
    _check_total(game, at, found, total)
    return found


def _implied(game: Game, at: Position, total: int) -> int | None:
    """In a game with functions between turns: the only situation that has this total, if one
    has."""
    if not game.between.lasting:
        return None
    is_possible = find_possible_nodes(game, at.phase)
    candidates = np.flatnonzero(is_possible[min(total, len(is_possible) - 1)])
    return int(candidates[0]) if len(candidates) == 1 else None


def rolled(
    game: Game, at: Position, named: object | None, total: int, roll: object
) -> tuple[int, Roll]:
    """The situation before a throw, and the roll that came of it."""
    turn, written = game.turn_of(at.seat), game.written_of(at.seat)
    known: int | None = None
    if named is not None and (turn.situation_matters or not game.classic):
        known = written.find_situation(named)
    elif not total:
        known = int(game.between.opening_at(*at, written.start))
        if not game.between.lasting and (written.gain[written.follows >= 0] == 0).any():
            with suppress(InputError):  # A move may have gained nothing, and the roll may tell.
                known = written.find_roll(None, roll)[0]
    elif (implied := _implied(game, at, total)) is not None:
        known = int(game.general_turn.numbering.source_state[implied])
    elif written.situation_word == "point":
        raise _which_situation(turn)
    known, number = written.find_roll(known, roll)
    found = _numbered(game, at, known, total)
    _check_total(game, at, found, total)
    return found, roll_at(turn, written, number, total)


def _numbered(game: Game, at: Position, written: int, total: int) -> int:
    opens = written == game.between.opening_at(*at, game.written_of(at.seat).start) and not total
    return (
        first_situation(game, at) if opens else game.turn_of(at.seat).situation_for(written, total)
    )


def _which_situation(turn: Turn) -> InputError:
    if (word := turn.situation_word) == "point":
        return InputError("Give --point, the sum of the turn's opening roll.")
    meaning = f" (the {word})" * (word != "situation")
    return InputError(f"Give --situation{meaning}, such as {turn.label(0)}.")


def _check_total(game: Game, at: Position, situation: int, total: int) -> None:
    turn, highest = game.turn_of(at.seat), int(game.between.highest(at.own))
    listed = turn.few_situations and situation < len(turn.situations) and not game.take_over
    if situation == turn.opening and total:
        raise InputError("Before the turn's first throw, --total must be 0.")
    if total > highest:
        raise InputError(
            f"A total above {highest * game.unit:,} has busted already. Check --total."
        )
    if game.between.lasting:
        is_possible = find_possible_nodes(game, at.phase)
        if not is_possible[min(total, len(is_possible) - 1), situation]:
            raise InputError(
                f"This turn cannot get to {turn.label(situation)} on a total of "
                f"{total * game.unit:,}. Check --total, --situation and any --memory."
            )
    elif situation == turn.opening:
        return
    elif game.classic and total < (lowest := turn.lowest_cutoffs[situation]):
        raise InputError(f"The total includes the opening roll, so it cannot be below {lowest}.")
    elif listed and not turn.reachable(total + 1)[total, situation]:
        points = total * turn.unit
        log.info(f"These dice do not get to a total of {points} that way. Check --total.")
