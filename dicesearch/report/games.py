"""The built-in games, and any game's rules in words."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from dicesearch.phrases import counted, listed
from dicesearch.report.blocks import Block, Facts, Heading, Lead, Next, Table, shell_word
from dicesearch.rules.bust import Bust
from dicesearch.rules.combinations import Combination
from dicesearch.rules.dice import Dice
from dicesearch.rules.game_files import GameFile, built_in
from dicesearch.rules.values import penalty_of, seat_dice_of

if TYPE_CHECKING:
    from dicesearch.game import Game

_FINISHES = {
    "at-once": "The first to bank {:,} wins at once.",
    "last-turn": "When someone banks {:,}, each other player has one more turn.",
    "even-turns": "When someone banks {:,}, the round is played out.",
}
_KEEPS = {
    "any": "any dice that make combinations of the table, at least one",
    "all": "all the dice that make combinations of the table",
}
_TIES = {
    "split": "Tied leaders share the win.",
    "lose": "Tied leaders all lose.",
    "first": "Of tied leaders, whoever reached that score first wins.",
    "replay": "Tied leaders play another round.",
}


@dataclass(frozen=True)
class ListedGame:
    """A built-in game. `name` is what `--game` and `Game.named` take, and `text` is its file."""

    name: str
    title: str
    summary: str
    file: str
    text: str

    def __repr__(self) -> str:
        return f"<{self.name}: {self.summary}>"


def list_games() -> list[ListedGame]:
    """The built-in games, in the order of their names. None of their files is executed."""
    files = map(GameFile.named, built_in())
    return [ListedGame(f.name, f.title, f.about[0], str(f.path), f.text) for f in files]


def explain_game(name: str | os.PathLike[str]) -> dict[str, Any]:
    """A built-in game or a game file: its rules in words and as data, its size, and its file."""
    from dicesearch.game import Game  # It loads numba, which a mere list does not need.

    game, file = Game.named(name), GameFile.named(os.fspath(name))
    turn = game.written
    return {
        "name": file.name,
        "title": file.title,
        "about": file.about,
        "rules": [" ".join(_turn_in_words(game)), " ".join(_winning_in_words(game))],
        "game": game.to_json(),
        "situations": len(turn.situations),
        "rolls": len(turn.chance),
        "moves": len(turn.gain),
        "unit": game.unit,
        "first_situation": turn.situations[turn.start],
        "parameters": game.own_words.parameters,
        "between_turns": [*turn.lasting.functions] if turn.lasting else [],
        "memories": game.between.memories,
        "file": str(file.path),
        "text": file.text,
    }


def describe_games(games: list[ListedGame]) -> list[Block]:
    """The list of games, as a table."""
    rows = [[game.name, game.title, game.summary] for game in games]
    return [
        Lead(f"There are {len(games)} built-in games. Give one's name to --game in any command."),
        Table(["--game", "title", "about"], rows, "lll"),
        Next("dicesearch games farkle", "For one game's rules, and its file to copy"),
    ]


def describe_game(found: dict[str, Any]) -> list[Block]:
    """What `explain_game` found, apart from the text of the file."""
    game = found["game"]
    turn, winning = found["rules"]
    blocks: list[Block] = [Heading(found["title"]), *(found["about"] if game["digest"] else [])]
    blocks += [turn] * bool(turn)
    if game["scoring"]:
        rows = [[key, *_scoring_row(game["dice"], key, n)] for key, n in game["scoring"].items()]
        blocks.append(Table(["key", "dice", "score"], rows, "ll"))
    size = ", ".join(counted(found[f"{noun}s"], noun) for noun in ("situation", "roll", "move"))
    facts = [("a turn has", size), ("scoring step", f"{found['unit']:,}"), ("file", found["file"])]
    if found["between_turns"]:
        remembers = f", with {found['memories']:,} memories" * (found["memories"] > 1)
        facts.insert(1, ("between turns", ", ".join(found["between_turns"]) + remembers))
    if parameters := found["parameters"]:
        facts.insert(0, ("parameters", ", ".join(f"{name}={n}" for name, n in parameters.items())))
    return [*blocks, winning, Facts(facts)]


def after_game(name: str) -> list[Block]:
    """Return the command to try once a game has been explained."""
    return [Next(f"dicesearch equilibrium --game {shell_word(name)}", "To find its best play")]


def rules_in_words(game: Game, any_number: bool = False) -> list[Block]:
    """Return a game's rules as paragraphs, with its table of scores if it has one.

    No file of the user's is read, so the game of a stored run can be described anywhere. With
    `any_number`, it does not say how many play.
    """
    blocks: list[Block] = [*_own_words(game)]
    if turn := " ".join(_turn_in_words(game)):
        named = " The opening sum is called the point." * Bust.parse(game.bust).repeat
        blocks.append(turn + named + " A bust scores nothing for the turn." * (not game.bust_pays))
    if game.scoring:
        rows = [_scoring_row(game.dice, key, score) for key, score in game.scoring]
        blocks.append(Table(["dice", "score"], rows, is_grid=True))
    return [*blocks, " ".join(_winning_in_words(game, any_number))]


def _scoring_row(dice: str, key: str, score: int) -> list[str]:
    return [Combination.parse(key, Dice.as_written(dice)).in_words(), f"{score:,}"]


def situation_text(game: Game, situation: int, seat: int = 0) -> str:
    """Return a situation in the game's own words; or else its label, made easier to read."""
    if not game.classic and (described := game.written_of(seat).words.situations):
        return described[game.general_turn_of(seat).numbering.source_state[situation]]
    return readable(game.turn_of(seat).label(situation))


def readable(label: str) -> str:
    """Return `dice=3,spare=-` as `dice 3, spare none`, and any other label as it is."""
    if not re.fullmatch(r"\w+=[^,=]+(,\w+=[^,=]+)*", label):
        return label
    parts = (part.split("=") for part in label.split(","))
    return ", ".join(f"{name} {'none' if value == '-' else value}" for name, value in parts)


def _own_words(game: Game) -> list[str]:
    """Return how a Python game describes its turn, since no words can be made from its code."""
    if not game.digest:
        return []
    if game.name not in built_in():
        unsaid = f"A turn follows the Python rules of {game.name or 'this game'}."
        return game.own_words.about or [unsaid]
    changed = [f"Where they differ, the rules below hold, since this is {game}."]
    file = GameFile.named(game.name)
    return file.about[1:] + changed * str(game).endswith(")")


def _turn_in_words(game: Game) -> list[str]:
    """The sentences that can be made from data. A Python game's own words say the rest."""
    bust, wipe = Bust.parse(game.bust), Bust.parse(game.wipe or "none")
    sentences, dice = [], _dice_in_words(game.dice)
    if game.scoring:
        sentences += [
            f"Throw {dice}. Set aside {_KEEPS[game.keep]}, and add their best score to the turn's "
            "total. Then bank the total, or throw the dice that are left. When all are set aside, "
            f"all come back{', and must be thrown' * (game.hot_dice == 'must-roll')}. A throw with "
            "no combination busts.",
            *_beside_the_table(game),
        ]
    elif not game.digest:
        sentences += [
            f"Throw {dice} and add the sum to the turn's total. Then bank it, or throw again."
        ]
    for seat, own in seat_dice_of(game.seat_dice).items():
        sentences += [f"Seat {seat + 1} throws {_dice_in_words(own)} instead."]
    if bust.rules:
        sentences += [f"The turn busts on {_causes(bust)}."]
    if game.bust_loses == "all":
        sentences += ["A bust loses the banked score too."]
    if wipe.rules:
        sentences += [f"The banked score is wiped out, with the turn, on {_causes(wipe)}."]
    if game.bust_pays:
        sentences += [f"A bust scores {game.bust_pays:,}."]
    if game.penalty:
        busts, points = penalty_of(game.penalty)
        which = "Each bust costs" if busts == 1 else f"{busts} busts in a row cost"
        again = ", and the count starts again, as it does on banking" * (busts > 1)
        sentences += [f"{which} {points:,} points{again}. No score falls below {game.floor:,}."]
    if game.entry:
        sentences += [f"A player with no score may bank no less than {game.entry:,}."]
    if game.least:
        sentences += [f"Nobody may bank less than {game.least:,}."]
    if game.take_over:
        sentences += [
            "After a bank, the next player may start afresh, or take over: throw on from where the "
            "banker stopped, with that total as their own. The banker keeps the points."
        ]
    return sentences


def _beside_the_table(game: Game) -> Iterator[str]:
    if game.nothing:
        yield f"But with all the dice, such a throw scores {game.nothing:,}, and all come back."
    if game.wild is not None:
        yield f"A {game.wild} is wild: it stands for any face."
    if game.extend:
        yield (
            "A die that matches three of a kind, set aside since the dice last came back, scores "
            "as if it had been thrown with them."
        )


def _dice_in_words(notation: str) -> str:
    """Ordinary dice are simply counted, and loaded ones get their chances. Others keep their
    notation."""
    if ordinary := re.fullmatch(r"(\d*)d6", notation):
        return f"{ordinary[1]} dice" if ordinary[1] else "a die"
    if notation == "none" or not any(
        ":" in str(die) or die.name for die in Dice.as_written(notation).kinds
    ):
        return notation
    dice, parts = Dice.as_written(notation), []
    for (die, count), name in zip(dice.kinds.items(), dice.names, strict=True):
        chances = (
            f"{face}: {100 * n / sum(die.weights):.3g}%"
            for face, n in zip(die.faces, die.weights, strict=True)
        )
        shown = (
            f" ({', '.join(chances)})" if len({*die.weights}) > 1 and len(die.faces) <= 20 else ""
        )
        shown = shown or f" ({replace(die, name='')})" * (name != str(die))
        parts.append(f"{count} {name} {'die' if count == 1 else 'dice'}{shown}")
    return listed(parts) + f", plus {dice.plus}" * bool(dice.plus)


def _causes(rules: Bust) -> str:
    sums, faces = (" or ".join(map(str, sorted(numbers))) for numbers in (rules.sums, rules.faces))
    causes = ["a repeat of the opening sum"] * rules.repeat
    causes += [f"a sum of {sums}"] * bool(sums) + [f"any die that shows {faces}"] * bool(faces)
    return ", or ".join(causes + ([] if rules.over is None else [f"a total above {rules.over:,}"]))


def _winning_in_words(game: Game, any_number: bool = False) -> list[str]:
    start = [f"The scores start at {' to '.join(map(str, game.start))}."] if game.start else []
    if not game.rivals:
        return [f"One player tries to bank {game.goal:,} in the fewest turns.", *start]
    seen = "see" if game.visible else "do not see"
    who = "The" if any_number else game.players
    sentences = [f"{who} players take turns, and {seen} each other's scores.", *start]
    if game.goal:
        sentences += [_FINISHES[game.finish].format(game.goal)]
        if game.overshoot == "bust":
            sentences += ["The goal must be reached exactly: a move that passes it busts."]
        if game.finish == "at-once":
            return sentences
    after = "" if game.goal else f" after {counted(game.rounds, 'round')}"
    if game.payoff == "margin":
        if game.wins == "low":
            return [*sentences, f"Each plays for the others' mean score{after}, less their own."]
        return [*sentences, f"Each plays for their score{after}, less the others' mean."]
    return [*sentences, f"The {game.wins}est score{after} wins.", _TIES[game.ties]]
