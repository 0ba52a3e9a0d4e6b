"""How much skill matters: best play against the highest mean, and against simple cutoffs."""

from contextlib import suppress

import numpy as np

from dicesearch import limits
from dicesearch.errors import EndlessGameError
from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.runner.deadline import seconds_left
from dicesearch.runner.run import Tree
from dicesearch.search.balance.play import ALONE, NoFigure
from dicesearch.search.hillclimb.climber import Climber
from dicesearch.solve import hidden, matchups
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.blind import Cutoffs
from dicesearch.strategies.built_in import named
from dicesearch.turn.points import batches
from dicesearch.turn.stakes import Stakes

_SECONDS = 1.5
"""How long cutoffs are tried against best play, by the solvers' estimates and not by the clock."""
_OVERHEAD_SECONDS = 1e-3
_MOST_SINGLE_CUTOFFS = 200
_BOLDEST = 3
_MULTIPLES = (1, 0.5, 0.75, 0.9, 1.1, 1.25, 1.5, 2)


def against_exp(game: Game, best: Strategy) -> Tree:
    """Best play's value with EXP in every other seat; in solitaire, the turns that EXP takes."""
    exp = named("EXP", game.turn)
    if game.rivals:
        return {"skill": matchups.value(game, best, exp)}
    return {"exp_turns": matchups.expected_turns(game, exp), "missing": {"skill": ALONE}}


def against_cutoffs(game: Game, best: Strategy, skill: float | None, seed: int) -> Tree:
    """The cutoffs against which best play gains least, as far as a short search finds them.

    `skill` is its value against EXP, which saves solving that again.
    """
    if not game.rivals:
        raise NoFigure(ALONE)
    exp, values = named("EXP", game.turn), dict[tuple[int, ...], float]()
    if exp.as_cutoffs and skill is not None:
        values[exp.as_cutoffs] = skill
    vectors, proved = _shortlist(game, best, seed)
    for vector in vectors:
        seconds_left()
        if (rival := Cutoffs.of(game.turn, vector)).cutoffs not in values:
            with suppress(EndlessGameError):
                values[rival.cutoffs] = matchups.value(game, best, rival)
    cutoffs = min(values, key=lambda each: round(values[each], 13))
    return {
        "skill_cutoffs": values[cutoffs],
        "cutoffs": list(cutoffs) if game.turn.situation_matters else [min(cutoffs)],
        "cutoffs_proved_best": proved,
    }


def _shortlist(game: Game, best: Strategy, seed: int) -> tuple[list[Ints], bool]:
    """Vectors to try against best play, and whether the best of all is sure to be among them.

    Meeting a player who watches the scores takes a solve. Where few solves are affordable, the
    vectors are chosen by how they do against EXP, which takes none.
    """
    turn, exp = game.turn, named("EXP", game.turn)
    duel = game.players == 2 and game.ties != "lose"
    if (points := hidden.quick_turn(game)) and duel and not best.sees_rivals:
        worth = hidden.worth_against(game, hidden.final_distribution(game, best))
        return [batches.best_cutoffs(points, Stakes.of(worth), not turn.situation_matters)], True
    vectors, complete = _candidates(game)
    affordable = _MOST_SINGLE_CUTOFFS
    if best.sees_rivals:
        seconds = matchups.solving_seconds(game, best, exp)
        seconds = max(seconds, _OVERHEAD_SECONDS * game.players**2 * game.rivals * game.rounds)
        affordable = max(1, min(affordable, int(_SECONDS / seconds)))
    if complete and len(vectors) <= affordable:
        return vectors, True
    if complete:  # Far bolder cutoffs than EXP's take thousands of turns, and are slow to follow.
        boldest = _BOLDEST * min(turn.highest_mean_cutoffs)
        vectors = [vector for vector in vectors if vector[0] <= boldest]
        if len(vectors) <= affordable:
            return vectors, False
    climb = 20 * len(vectors[0])  # about how many vectors a climb tries
    rival = best if not best.sees_rivals or affordable >= max(climb, len(vectors)) else exp
    vectors.sort(
        key=lambda vector: -matchups.score_candidate(game, Cutoffs.of(turn, vector), rival)
    )
    if turn.few_situations and not complete:
        vectors.insert(0, Climber(game, "against", rival, False, 0, seed).summit(vectors[0]))
    return vectors[:affordable], False


def _candidates(game: Game) -> tuple[list[Ints], bool]:
    """Every cutoff, in a race in which one says all; or else some multiples of EXP's cutoffs."""
    turn = game.turn
    lowest, usual = np.array(turn.lowest_cutoffs), np.array(turn.highest_mean_cutoffs)
    highest = max(game.goal_steps if game.goal else limits.CUTOFF, lowest.max())
    if not turn.situation_matters:
        lowest, usual = lowest.min(keepdims=True), usual.min(keepdims=True)
    if game.goal and len(usual) == 1:
        past_a_roll = np.flatnonzero(turn.reachable(highest).any(axis=1)) + 1
        cutoffs = np.union1d(past_a_roll[past_a_roll > lowest], lowest).astype(np.int32)
        if len(cutoffs) <= _MOST_SINGLE_CUTOFFS:
            return list(cutoffs[:, None]), True
    scaled = np.rint(np.outer(_MULTIPLES, usual)).clip(lowest, highest)
    return list(np.unique(scaled.astype(np.int32), axis=0)), False
