"""The rules between turns as data, so that the page's script needs no copy of them.

Twelve players have too many phases to list. So the list leaves out the busts in a row, which each
player counts alone. And once somebody has the goal, it numbers the players in their order of play,
and a step to such a phase says who they are.
"""

from dataclasses import replace

from dicesearch.game import Game
from dicesearch.rules.between_turns import (
    ENDINGS,
    LOSSES,
    MAIN,
    OVER,
    BetweenTurns,
    Phase,
    Seats,
    share,
)
from dicesearch.rules.lasting import Lasting
from dicesearch.runner.run import Tree


def rules_of(game: Game, counts: range) -> Tree:
    """Return the `AllRules` of `script/types.d.ts`, for each of these numbers of players."""
    rules = game.between
    streaks = [rules.phase(0, 0, [busts]) for busts in range(max(1, rules.penalty_busts))]
    return {
        **{name: getattr(game, name) for name in ("unit", "players", "rounds")},
        **{name: getattr(rules, name) for name in ("entry", "floor")},
        "goal": rules.goal or 0,
        "least": game.turn.steps(game.least),
        "visible": bool(game.visible),
        "margin": game.payoff == "margin",
        "canFall": rules.can_fall,
        "isExact": rules.is_exact,
        "lowWins": rules.low_wins,
        "bustPays": rules.bust_pays,
        "takeOver": rules.take_over,
        "lasting": rules.lasting and _lasting(rules.lasting),
        "losses": [_losses(rules, phase) for phase in streaks],
        "streaks": [[sum(rules.following(each, end).busts) for end in ENDINGS] for each in streaks],
        "shares": [
            [float(share(game.ties, leaders, earlier)) for earlier in range(leaders)]
            for leaders in range(1, counts.stop)
        ],
        "tables": [
            _table(replace(rules, start=(*rules.start, *[0] * count)[:count])) for count in counts
        ],
    }


def _lasting(lasting: Lasting) -> Tree:
    functions = {
        name: vars(each) | {"keys": each.keys.astype(float)}
        for name, each in lasting.functions.items()
    }
    return {"memories": lasting.memories, "mostTotal": lasting.most_total, **functions}


def _table(rules: BetweenTurns) -> Tree:
    """The phases for one number of players. Each is named by its place in the list."""
    everyone = tuple(range(rules.players))
    firsts = rules.first.phase, Phase(everyone[-1], 0, OVER, (), everyone)
    phases = [_in_outline(phase)[0] for phase in firsts]

    def step(following: Phase) -> Tree:
        outline, cast = _in_outline(following)
        if outline not in phases:
            phases.append(outline)
        return {"phase": phases.index(outline), "cast": None if following.opens_tie_break else cast}

    listed = []
    for phase in phases:  # The list grows as we go.
        contenders = () if phase.part == OVER else rules.contenders(phase)
        groups = [contenders[:count] for count in range(len(contenders) + 1)]
        endings = () if phase.part == OVER else ENDINGS
        steps = [[step(rules.following(phase, end, each)) for each in groups] for end in endings]
        losses = None if phase.part == MAIN else _losses(rules, phase)
        listed.append(phase._asdict() | {"contenders": contenders, "losses": losses, "next": steps})
    return {
        "players": rules.players,
        "start": rules.start,
        "busts": rules.first.phase.busts,
        "constantSum": rules.is_constant_sum(rules.ties),
        "seatsAlike": rules.seats_alike,
        "outlines": listed,
    }


def _in_outline(phase: Phase) -> tuple[Phase, Seats]:
    """A phase as it is listed, and its cast: the seat of each of its numbered players."""
    if phase.part == MAIN:
        return phase._replace(busts=()), ()
    cast = tuple(dict.fromkeys([*phase.played, phase.seat, *phase.waiting]))
    played, waiting = (tuple(map(cast.index, each)) for each in (phase.played, phase.waiting))
    return Phase(cast.index(phase.seat), 0, phase.part, (), played, waiting), cast


def _losses(rules: BetweenTurns, phase: Phase) -> list[Tree]:
    losses = (rules.loss(phase, loss) for loss in LOSSES)
    return [{"losesAll": loses_all, "costs": costs} for loses_all, costs in losses]
