"""The command to try next. Each is made so that it runs as it is printed."""

import os
from pathlib import Path

from dicesearch import limits
from dicesearch.game import Game
from dicesearch.report.blocks import Next, shell_word
from dicesearch.report.file_names import typed, unused
from dicesearch.rules.game_files import built_in

_COACH = "For a page that coaches you at the table"


def suggest(why: str, *words: str | os.PathLike[str], game: Game | None = None) -> Next:
    """Return a suggestion to run dicesearch with these words, and with the game's flags."""
    typed = ["dicesearch", *map(shell_word, words), flags_of(game) if game else ""]
    return Next(" ".join(typed).strip(), why)


def flags_of(game: Game) -> str:
    """Return the flags that name a game, with a built-in one by its name."""
    if game.classic and game.name in built_in() and game == Game.named(game.name):
        return f"--game {game.name}"
    return game.flags()


def has_flags(game: Game) -> bool:
    """Say whether flags can name the game from here. A run may name a file that is gone."""
    if not game.flags().startswith("--game"):
        return not (game.digest or game.scoring)
    return game.name in built_in() or os.path.exists(game.name or "")


def solving(game: Game, why: str = "To find the strategy that no reply beats") -> list[Next]:
    """Return the suggestion to solve the game, if flags can name it and it may well fit."""
    fits = game.players <= 2 or (game.one_turn and not game.seats_matter)
    return [suggest(why, "equilibrium", game=game)] if fits and has_flags(game) else []


def coaching(run: Path) -> Next:
    """Return the suggestion to make a page for the table from a solved game."""
    return suggest(_COACH, "coach", typed(run), "-o", unused(Path("coach.html")))


def coaching_in(game: Game) -> list[Next]:
    """Return the suggestion to make such a page for a game, if it is played to win."""
    fits = game.players == 2 or (game.visible and 2 < game.players <= limits.PAGE_PLAYERS)
    if not fits or game.payoff != "win" or not has_flags(game):
        return []
    return [suggest(_COACH, "coach", "-o", unused(Path("coach.html")), game=game)]
