"""A seat's turn, as the page's script reads it."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dicesearch.game import Game
from dicesearch.kernels.arrays import Ints
from dicesearch.kernels.turn.model import ALL_MOVES, ReducedTurnModel
from dicesearch.runner.run import Tree
from dicesearch.turn.general_turn import GeneralTurn


def turns_of(game: Game, seats: int) -> Tree:
    """Return each different turn, and the number of each seat's."""
    own = [game.general_turn_of(seat if game.seat_dice else 0) for seat in range(seats)]
    turns = list(dict.fromkeys(own))
    return {
        "turns": [
            {"written": _written(game, each), "moves": _merged(game, each)} for each in turns
        ],
        "turnOf": [turns.index(each) for each in own],
    }


def _written(game: Game, general: GeneralTurn) -> Tree:
    """Every roll and move as a player sees them."""
    turn, numbering = general.written, general.numbering
    has_word = numbering.stoppable_count > 1 or game.between.lasting
    return {
        "situations": list(turn.situations),
        "descriptions": game.own_words.situations,
        "pictures": list(game.own_words.pictures.items()),
        "word": turn.situation_word if has_word else "",
        "labels": list(turn.labels),
        "start": turn.start,
        "column": numbering.column[: len(turn.situations)],
        "firstThrow": turn.first_throw,
        "throwLabel": turn.throw_label,
        "firstRoll": turn.first_roll,
        "chance": turn.chance,
        "rollLabel": turn.roll_label,
        "moveCount": np.diff(turn.first_move),
        "gain": turn.gain // game.unit,
        "follows": turn.follows,
        "keepLabel": turn.keep_label,
    }


def _merged(game: Game, turn: GeneralTurn) -> Tree:
    """The shorter arrays that the sweep reads, with no move dropped."""
    has_end_states = game.between.minds_situation
    model = turn.get_model(has_end_states)
    end_state = np.arange(model.state_count) if has_end_states else np.zeros(model.state_count, int)
    throw_offsets = model.throw_offsets[ALL_MOVES]
    roll_offsets = model.roll_offsets[: throw_offsets[-1] + 1]
    move_offsets = model.move_offsets[: roll_offsets[-1] + 1]
    order, component_offsets, is_cyclic = _find_components(model)
    return {
        "firstThrow": throw_offsets,
        "firstRoll": roll_offsets,
        "chance": model.roll_probability[: roll_offsets[-1]],
        "moveCount": np.diff(move_offsets),
        "place": model.move_target[: move_offsets[-1]],
        "risk": model.min_loss_probability,
        "order": order,
        "firstInGroup": component_offsets,
        "loops": is_cyclic,
        "exitOf": end_state,
        "exits": turn.numbering.source_state[: 1 + end_state[-1]],
        "stoppable": model.stoppable_count,
        "safest": model.min_stoppable_loss_probability,
        "longest": model.max_gain,
        "overrun": turn.max_forced_gain,
        "over": turn.max_total,
    }


def _find_components(model: ReducedTurnModel) -> tuple[Ints, Ints, Ints]:
    """Return all turn states, each after its successors without gain; the offsets of their
    strongly connected components in that order; and whether each component has a cycle."""
    state_count = model.state_count
    move_offsets = model.move_offsets[model.roll_offsets[model.throw_offsets[ALL_MOVES]]]
    targets = model.move_target[: move_offsets[-1]]
    sources = np.arange(state_count).repeat(np.diff(move_offsets))[targets < state_count]
    targets = targets[targets < state_count]
    edges = coo_array((np.ones(len(sources)), (sources, targets)), (state_count, state_count))
    component = connected_components(edges, connection="strong")[1]
    order = np.append(model.order, np.setdiff1d(np.arange(state_count), model.order))
    offsets = np.flatnonzero(np.diff(component[order], prepend=-1, append=-1))
    cyclic_components = component[sources[component[sources] == component[targets]]]
    is_cyclic = np.isin(component[order[offsets[:-1]]], cyclic_components)
    return order, offsets, is_cyclic.astype(np.uint8)
