"""Plays a game of backgammon in the terminal: draws the board, and obeys what is typed."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from rich import box
from rich.text import Text

from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.games.backgammon import Game, Play
from dicesearch.games.backgammon.command.waiting import announcing_a_wait
from dicesearch.games.backgammon.report.board import Colours, draw
from dicesearch.games.backgammon.report.plays import hints_table
from dicesearch.report.blocks import Facts, printable, shell_word
from dicesearch.report.terminal import Terminal, show

_HELP = [
    ("24/18 13/11", "a whole play; or one die at a time; also bar/22, 6/off, 24/13, 13/9(2)"),
    ("hint", "the best plays, ranked and numbered"),
    ("2", "after a hint, make the play with that number; a move always has two points, as in 8/5"),
    ("undo", "back to the start of this turn"),
    ("board", "draw the board again"),
    ("save FILE", "keep the game, to go on with: dicesearch backgammon play --continue FILE"),
    ("quit", "leave"),
]
_COMMANDS = ("hint", "undo", "board", "save", "help", "quit")
_HINTS = 5
_WINS = {1: "wins 1 point", 2: "wins a gammon: 2 points", 3: "wins a backgammon: 3 points"}


class Table:
    """A game in progress at the terminal. `file` is the one that it may be saved over."""

    def __init__(self, game: Game, colours: Colours, file: str | None) -> None:
        self.game, self.colours, self.terminal = game, colours, Terminal()
        self.file = Path(file) if file else None
        self._listed: tuple[Game, list[Play]] | None = None

    def play(self) -> None:
        """Take turns until someone wins, the player quits or the input ends."""
        if None in self.game.players.values():
            self._say("Type a move like 24/18 13/11, or hint, undo, save FILE, help or quit.")
            self._say("Each side numbers the points for itself, and moves from 24 down to 1.")
        if sys.stdin and sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  (gives `input` line editing and history)
        try:
            self._turn()
            while not self.game.points:
                self.game = self.game.next_turn()
                self._turn()
        except EOFError:
            self._say("The game is left unfinished.")
            return
        self._board()
        self._announce(f"{_WINS[self.game.points]}.")

    def _turn(self) -> None:
        if self.game.dice and self.game.players[self.game.side]:
            with announcing_a_wait(f"{self.game.side} is thinking"):
                self.game = self.game.move()
        elif self.game.dice:
            self._board()
        while self.game.dice:
            try:
                self._obey(self._ask())
            except InputError as error:
                self._say(str(error))
        deed = f"plays {self.game.played}" if self.game.played else "cannot move"
        self._announce(f"rolls {self.game.roll[0]}-{self.game.roll[1]} and {deed}.")

    def _ask(self) -> str:
        prompt = f"{self.game.side} to play {'-'.join(map(str, self.game.dice))}> "
        try:
            line = input(prompt)
        except EOFError, RuntimeError:  # the latter when there is no stdin at all
            print()
            raise EOFError from None
        except UnicodeDecodeError:
            raise InputError("That is not text that this terminal can read.") from None
        if not sys.stdin.isatty():
            self._say(line)
        return line.strip()

    def _obey(self, line: str) -> None:
        if number := re.fullmatch(r"(?:hint\s*)?#?(\d{1,9})\.?", line.lower(), re.ASCII):
            self._take_hint(int(number[1]))
            return
        word, _, rest = line.partition(" ")
        match word.lower():
            case "":
                pass
            case "quit" | "exit" | "q":
                raise EOFError
            case "help" | "?":
                show([Facts(_HELP)])
            case "board":
                self._board()
            case "hint" | "h":
                self._hint()
            case "undo":
                if not self.game.played:
                    raise InputError("This is the start of your turn; there is nothing to undo.")
                self.game = self.game.undo()
                self._board()
            case "save":
                self._save(rest.strip())
            case other if other.isalpha() and other != "bar":
                offer = suggestion(other, _COMMANDS) or " Type help."
                raise InputError(f"{quoted(word)} is not a move or a command.{offer}")
            case _:
                with announcing_a_wait("Checking that move"):
                    self.game = self.game.move(line)
                if self.game.dice:
                    self._board()

    def _hint(self) -> None:
        with announcing_a_wait("Ranking the plays"):
            plays = self.game.hints()[:_HINTS]
        self._listed = self.game, plays
        how = "Best first. Type a play's number, such as 1, to make it; or type your own move."
        show([hints_table(plays), how])

    def _take_hint(self, number: int) -> None:
        """A lone number is never a move, and counts as a hint's only while that list is current."""
        move = "To move a checker, give both its points, as in 8/5."
        if self._listed is None or self._listed[0] is not self.game:
            raise InputError(f"{move} To choose a play by its number, type hint first.")
        plays = self._listed[1]
        if not 1 <= number <= len(plays):
            raise InputError(f"There is no hint {number}: the last is {len(plays)}. {move}")
        self.game = self.game.undo().move(plays[number - 1].notation)  # a hint is a whole play

    def _save(self, words: str) -> None:
        name = words.removesuffix("--force").strip().strip("'\"")
        if not (name or self.file) or "\0" in name:
            raise InputError("Name the file, as in: save game.json")
        path = Path(os.path.expanduser(name or str(self.file)))
        self.game.save(path, force=path == self.file or words.endswith("--force"))
        self.file = path
        self._say(f"Saved. To go on: dicesearch backgammon play --continue {shell_word(path)}")

    def _board(self) -> None:
        self.terminal.print()
        board = draw(self.game, self.colours, box.SQUARE.substitute(self.terminal.options))
        self.terminal.print(board, no_wrap=True, overflow="crop")

    def _announce(self, deed: str) -> None:
        side = self.game.side
        self.terminal.print(Text.assemble((side, f"bold {self.colours[side]}"), f" {deed}"))

    def _say(self, words: str) -> None:
        self.terminal.print(printable(words), soft_wrap=True)
