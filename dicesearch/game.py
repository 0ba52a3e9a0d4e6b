"""A game: the rules of a turn, and how turns add up to a win."""

import math
import os
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from dicesearch import limits
from dicesearch.errors import InputError, quoted, suggestion
from dicesearch.rules import wording
from dicesearch.rules.between_turns import BetweenTurns
from dicesearch.rules.bust import Bust
from dicesearch.rules.consistency import meaningless, require_within_limits
from dicesearch.rules.dice import Dice
from dicesearch.rules.explorer import TurnError
from dicesearch.rules.game_files import GameFile
from dicesearch.rules.own_words import OwnWords
from dicesearch.rules.playable import highest_total, require_finish, require_playable
from dicesearch.rules.python_game import compiled_here
from dicesearch.rules.scoring_tables import ScoringTable
from dicesearch.rules.set_aside import TableRules, set_aside_turn
from dicesearch.rules.summed import summed_turn
from dicesearch.rules.values import (
    FLAG_RULES,
    TABLE_RULES,
    changed,
    in_turn,
    is_summed,
    merge_scoring,
    penalty_of,
    scope_of,
    seat_dice_of,
    tidy_value,
)
from dicesearch.rules.written import WIPE, WrittenTurn
from dicesearch.shell import quote
from dicesearch.turn.interface import Turn
from dicesearch.turn.points.turn import point_turn

if TYPE_CHECKING:
    from dicesearch.turn.general_turn import GeneralTurn


class _Usual(str):
    """A default, as opposed to the same words given on purpose, which some games refuse."""


@dataclass(frozen=True, kw_only=True)
class Game:
    """The rules, named as on the command line. The default is the contest game."""

    dice: str = _Usual("2d6")
    """What is thrown, in dice notation. It is `none` where Python functions state the turn."""
    bust: str = _Usual("repeat")
    """What ends a turn with nothing. A list of rules may be given; they are joined by `+`."""
    bust_loses: str = "turn"
    """A bust loses the `turn`'s total, or `all`: the banked score too."""
    rounds: int = 1
    """The highest score after so many turns each wins, unless there is a goal."""
    goal: int | None = None
    """The score that ends a race."""
    players: int = 2
    """How many play. One alone tries to reach the goal in the fewest turns."""
    visible: bool | None = None
    """Left out, scores are visible in a race and hidden otherwise."""
    ties: str = "split"
    """Joint leaders `split` the win or all `lose`; in a race, the `first` wins or they `replay`."""
    payoff: str = "win"
    """Players aim to `win`, or for the `margin`: their score less the others' mean."""
    wipe: str | None = None
    """Rules, spelled as for `bust`, that lose the banked score too. They go before a bust."""
    finish: str = "at-once"
    """A race ends `at-once`, after a `last-turn` for each other player, or after `even-turns`."""
    entry: int = 0
    """The least that a player with no score may bank."""
    least: int = 0
    """The least that anyone may bank."""
    start: tuple[int, ...] | None = None
    """The scores at the start of a race, in seat order. None if all are 0."""
    penalty: str | None = None
    """In a race, N:POINTS: a player's Nth bust in a row costs so many points."""
    floor: int = 0
    """The lowest score to which a penalty can take a player."""
    take_over: bool = False
    """In a race, whether the next player may go on with the banker's dice and total."""
    overshoot: str = "allowed"
    """A total that passes the goal is `allowed`, or is a `bust`."""
    bust_pays: int = 0
    """What a bust scores."""
    wins: str = "high"
    """Which score wins a game of rounds: the `high` one or the `low`."""
    seat_dice: str | None = None
    """The seats that have dice of their own, as in 2=d8;3=d10. A mapping may be given."""
    set: str | None = field(default=None, compare=False)
    """The changes to a Python game's parameters, as in green=6;red=2. A mapping may be given."""
    hot_dice: str = "free"
    """When all the dice have scored, a player is `free` to bank, or they `must-roll`."""
    keep: str = "any"
    """A player sets aside `any` of the dice that score, or `all` of them."""
    extend: bool = False
    """Whether a die that matches three of a kind, set aside earlier, scores as if thrown with
    them."""
    wild: int | None = None
    """The face that stands for any other."""
    nothing: int = 0
    """What a throw of all the dice scores if it has no combination. They then all come back."""
    scoring: ScoringTable | None = None
    """The scores of combinations, in a game of setting dice aside. A mapping may be given."""
    digest: str | None = field(default=None, repr=False)
    """The digest of `compiled`, by which games with Python turns are compared."""
    compiled: WrittenTurn | None = field(default=None, compare=False, repr=False)
    """The turn that Python functions stated. Its tree may be given."""
    name: str | None = field(default=None, compare=False)
    """The built-in game or the file that these rules came from, as `--game` takes it."""
    origin: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
    """That file's `title` and `rules`, so that changes to them can be named without the file."""
    source: Source | None = field(default=None, compare=False, repr=False)
    """Compiles a Python game again, for other parameters or another goal. It is never stored."""

    def __post_init__(self) -> None:
        for name, value in self._tidied().items():
            object.__setattr__(self, name, value)
        if reason := meaningless(self._fields()):
            raise InputError(reason)
        if self.digest and self.compiled is None:  # `to_json` leaves the arrays out.
            return
        if self.classic:
            point_turn(self.dice, self.bust)
        elif not self.written.gain.any():  # Then there is no unit to count the limits in.
            require_playable(self.written, 0)
        require_within_limits(self._fields(), self.unit, self.over)
        if not self.classic:
            for turn in self._seats_written:
                require_playable(turn, max(self.entry, self.least))
        if self.wins == "low":
            limits.require_whole(
                "The highest final score", self.rounds * self.highest_total, 0, limits.CUTOFF
            )
        if self.take_over and len({turn.situations for turn in self._seats_written}) > 1:
            raise InputError("With --take-over the dice pass on, so all seats need the same kinds.")
        if self.overshoot == "bust" and not self.written.lasting:
            require_finish(self._seats_written, self.between, self.unit)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"source": None}

    def _tidied(self) -> dict[str, Any]:
        """Every field in its one spelling."""
        rules = self._fields()
        if self.compiled is not None:
            if not isinstance(self.compiled, WrittenTurn):
                rules["compiled"] = WrittenTurn.from_tree(self.compiled)
            rules["digest"] = rules["compiled"].digest
        in_python = rules["digest"] is not None
        if in_python and not (isinstance(self.dice, _Usual) or self.dice == "none"):
            raise InputError(
                "A Python game says what is thrown in throws(), so it takes no --dice."
            )
        if in_python and self.scoring is not None:
            raise InputError("A Python game scores in moves(), so it takes no scoring table.")
        if isinstance(self.bust, _Usual) and (in_python or self.scoring is not None):
            rules["bust"] = "none"
        for rule in (*FLAG_RULES, "scoring"):
            rules[rule] = "none" if rule == "dice" and in_python else tidy_value(rule, rules)
        if self.visible is None:
            rules["visible"] = self.goal is not None
        if rules["players"] == 1:
            rules.update(finish="at-once", ties="split")
        if self.name is not None:
            rules["name"] = str(self.name)
        if self.origin is not None:
            rules["origin"] = _origin(**self.origin)
        return rules

    @classmethod
    def named(cls, name: GameLike = None, **changes: Any) -> Game:
        """A built-in game, a TOML or Python file, or another game, with some rules changed.

        A `scoring` mapping is merged into the game's table, and the score "none" removes a line.
        A sequence of pairs, such as another game's `scoring`, replaces the table.
        """
        changes = {rule: value for rule, value in changes.items() if value is not None}
        if "scoring" in changes or "compiled" in changes:  # No flag could name this change.
            changes = {"name": None, "origin": None, "source": None, **changes}
        if isinstance(name, Game):
            return name._with(merge_scoring(name._fields(), changes)) if changes else name
        if name is None:
            return cls(**changed({}, changes))
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"A game is a Game, a name or a file, not {quoted(name)}.")
        file = GameFile.named(os.fspath(name))
        rules = file.rules(changes)
        source = {"name": file.name, "origin": _origin(file.title, rules), "source": file.rules}
        try:
            return cls(**changed({**rules, **source}, merge_scoring(rules, changes)))
        except InputError as error:
            if file.is_built_in or (changes and not isinstance(error, TurnError)):
                raise
            raise InputError(f"{file.name}: {error}") from None

    def _with(self, changes: Mapping[str, Any]) -> Game:
        """The same game with these changes, compiled again if it must be."""
        rules, lasting = changed(self._fields(), changes), self.compiled and self.compiled.lasting
        resets = tidy_value("set", rules) != self.set
        if (
            self.source
            and self.digest
            and (resets or (lasting and not lasting.serves(scope_of(rules))))
        ):
            own = in_turn(wording.changes_in(self._fields(), _DEFAULTS), changes)
            stated = self.source(own)
            origin = self.origin and _origin(self.origin["title"], stated)
            return Game(
                **changed(
                    stated | {"name": self.name, "origin": origin, "source": self.source}, own
                )
            )
        if resets and self.digest:
            raise InputError("A run holds no code, so its parameters are fixed. Give --game too.")
        return Game(**rules)

    @classmethod
    def from_functions(
        cls,
        start: Hashable,
        throws: Callable[[Any], Any] | str | Mapping[Any, Any],
        moves: Callable[[Any, Any], Any],
        may_stop: Callable[[Any], Any] | None = None,
        rules: Mapping[str, Any] | None = None,
        *,
        name: str | None = None,
        about: str | None = None,
        describe_situation: Callable[[Any], str] | None = None,
        face_pictures: Mapping[str, str] | None = None,
        card_words: Mapping[str, str] | None = None,
        parameters: dict[str, float] | None = None,
        memory: Hashable = None,
        begin: Callable[..., Any] | None = None,
        remember: Callable[..., Any] | None = None,
        settle: Callable[..., Any] | None = None,
        **flags: Any,
    ) -> Game:
        """The game that a Python file with these names would state, compiled in this process.

        `throws` may be the dice themselves, if every situation throws the same. Rules such as
        `goal=50` may be keywords, except the scores at the `start`, which go in `rules`. Reports
        call the game by its `name`, and `about` stands for a file's docstring. The dict
        `parameters` is changed in place while the functions are asked, and then put back. A game
        is stored and sent to workers without its functions.
        """
        stated = {**(rules or {}), **flags}
        if unknown := sorted(stated.keys() - _FIELDS):
            hint = suggestion(unknown[0], FLAG_RULES) or f" The rules are {', '.join(FLAG_RULES)}."
            raise InputError(f"There is no rule {quoted(unknown[0])}.{hint}")
        names = {
            "start": start,
            "moves": moves,
            "may_stop": may_stop,
            "__doc__": about,
            "throws": throws if callable(throws) else lambda situation: throws,
            "describe_situation": describe_situation,
            "face_pictures": face_pictures,
            "card_words": card_words,
            "parameters": parameters,
            "begin": begin,
            "remember": remember,
            "settle": settle,
        }
        names = {key: each for key, each in names.items() if each is not None or key == "start"}

        def source(changes: Mapping[str, Any]) -> dict[str, Any]:
            return {"compiled": compiled_here(names | {"memory": memory}, changes)}

        stated = {rule: value for rule, value in stated.items() if value is not None}
        can_change = parameters or begin or remember or settle
        return cls(
            **changed(source(stated), stated), name=name, source=source if can_change else None
        )

    @property
    def turn(self) -> Turn:
        """One turn, as the solvers use it: on the fast path if the game is `classic`.

        Strategies go by its situations, even in a seat that has its own dice.
        """
        return point_turn(self.dice, self.bust) if self.classic else self.general_turn

    # Quoted because inspect.signature evaluates annotations, and GeneralTurn is imported lazily.
    @property
    def general_turn(self) -> "GeneralTurn":  # noqa: UP037
        """The same turn on the general sweeps, which serve every game."""
        return self._general(self.written)

    def turn_of(self, seat: int) -> Turn:
        """The turn with one seat's dice."""
        return self.general_turn_of(seat) if self.seat_dice else self.turn

    def general_turn_of(self, seat: int) -> "GeneralTurn":  # noqa: UP037
        """The same on the general sweeps."""
        return self._general(self.written_of(seat))

    def _general(self, written: WrittenTurn) -> GeneralTurn:
        from dicesearch.turn.general_turn import general_turn  # it loads numba
        from dicesearch.turn.prepared import MeanObjective

        max_low_total = self.highest_total if self.wins == "low" else None
        objective = MeanObjective(self.bust_pays // self.unit, max_low_total)
        shared = None if written is self.written else self.general_turn.situations
        return general_turn(written, self.unit, -(-self.least // self.unit), objective, shared)

    @property
    def written(self) -> WrittenTurn:
        """The turn by the rules as written. It is compiled once, and shared by equal turns."""
        return self._written(self.dice)

    def written_of(self, seat: int) -> WrittenTurn:
        """The same with one seat's dice."""
        return self._seats_written[seat]

    @cached_property
    def _seats_written(self) -> tuple[WrittenTurn, ...]:
        return tuple(self._written(self.dice_of(seat)) for seat in range(self.players))

    def dice_of(self, seat: int) -> str:
        """The dice that a seat throws."""
        return seat_dice_of(self.seat_dice).get(seat, self.dice)

    def _written(self, dice: str) -> WrittenTurn:
        if self.compiled is not None:
            turn = self.compiled
        elif self.digest:
            raise InputError("These rules come without their turn. Name the game's file or a run.")
        elif self.scoring:
            rules = TableRules(*(getattr(self, rule) for rule in TABLE_RULES))
            turn = set_aside_turn(dice, self.scoring, rules)
        else:
            turn = summed_turn(dice, self.bust, self.wipe)
        return turn if turn.over == self.over else _with_over(turn, self.over)

    @cached_property
    def highest_total(self) -> int:
        """The most that a turn can score, in steps. Where low wins, there must be such a total."""
        totals = (highest_total(turn, self.unit) for turn in {self.written, *self._seats_written})
        return max(*totals, self.bust_pays // self.unit)

    @property
    def own_words(self) -> OwnWords:
        """What a Python game says of itself. Equal turns may differ in that."""
        return self.compiled.words if self.compiled else OwnWords()

    @cached_property
    def classic(self) -> bool:
        """Whether only a roll's sum or faces can bust, and any total may be banked.

        The situation of such a turn never changes after its opening roll, which is what the
        fastest kernels need.
        """
        plain = not (self.wipe or self.entry or self.least) and self.over is None
        plain &= not (self.take_over or self.bust_pays or self.seat_dice)
        plain &= self.overshoot == "allowed" and self.wins == "high" and self.bust != "none"
        return is_summed(vars(self)) and plain and Dice.parse(self.dice).has_few_sides

    @cached_property
    def unit(self) -> int:
        """The step in which the solvers count points: 50 in Farkle, and 1 in a classic game."""
        if self.classic:
            return 1
        return math.gcd(
            self.bust_pays, *(turn.unit for turn in (self.written, *self._seats_written))
        )

    @property
    def over(self) -> int | None:
        """The highest total that a turn may reach without a bust, if there is one."""
        return _over(self.bust)

    @property
    def rivals(self) -> int:
        """How many others each player faces."""
        return self.players - 1

    @property
    def seats_matter(self) -> bool:
        """Whether a player gains by watching the scores. For the margin, nobody does."""
        return self.goal is not None or (bool(self.visible) and self.payoff == "win")

    @property
    def one_turn(self) -> bool:
        """Whether each player has just one turn."""
        return self.rounds == 1 and self.goal is None

    @cached_property
    def between(self) -> BetweenTurns:
        """The rules between turns, in scoring steps."""
        busts, points = penalty_of(self.penalty)

        def steps(points: int) -> int:
            return -(-points // self.unit)

        can_wipe = not self.classic and any((t.follows == WIPE).any() for t in self._seats_written)
        return BetweenTurns(
            start=tuple(map(steps, self.start or [0] * self.players)),
            rounds=self.rounds,
            goal=self.goal and steps(self.goal),
            finish=self.finish,
            ties=self.ties,
            entry=steps(self.entry),
            bust_loses_all=self.bust_loses == "all" and not self.one_turn,
            wipe_loses_all=can_wipe and not self.one_turn,
            penalty_busts=busts,
            penalty=min(steps(points), 2 * limits.GOAL),
            floor=steps(self.floor),
            least_bank=steps(self.least),
            over=self.over and self.over // self.unit,
            is_exact=self.overshoot == "bust",
            bust_pays=steps(self.bust_pays),
            low_wins=self.wins == "low",
            take_over=self.take_over,
            own_dice=self.seat_dice is not None,
            lasting=self.compiled.lasting if self.compiled else None,
        )

    @property
    def goal_steps(self) -> int:
        """The goal of a race, in scoring steps."""
        assert self.goal is not None
        return -(-self.goal // self.unit)

    @property
    def first_least(self) -> int:
        """The total, in steps, below which the rules make a player with no score roll on."""
        return self.turn.steps(max(self.entry, self.least))

    def _fields(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def to_json(self) -> dict[str, Any]:
        """The rules as JSON values, without the arrays of a Python turn."""
        rules = {name: value for name, value in self._fields().items() if name not in _IN_MEMORY}
        rules["start"] = self.start and list(self.start)
        rules["scoring"] = self.scoring and dict(self.scoring)
        rules["origin"] = self.origin and _origin(**self.origin)
        return rules

    def to_tree(self) -> dict[str, Any]:
        """What a run stores. `Game(**tree)` is this game again, and reads or executes no file."""
        arrays = {} if self.compiled is None else {"compiled": self.compiled.to_tree()}
        return {**self.to_json(), **arrays}

    def flags(self) -> str:
        """The command-line flags that name this game."""
        return wording.flags(self._fields(), _DEFAULTS, self.classic)

    def command(self, *words: str) -> str:
        """A command for this game, as a message suggests it."""
        return f"`{' '.join(['dicesearch', *map(quote, words), self.flags()]).strip()}`"

    def __str__(self) -> str:
        return self.title()

    def title(self, without: Collection[str] = ()) -> str:
        """The game's name and its unusual rules, apart from some that go `without` saying."""
        if self == Game():
            return "the contest game"
        return wording.title(self._fields(), _DEFAULTS, without)


GameLike = Game | str | os.PathLike[str] | None
"""A game, the name of a built-in one, or the path of a game file. None is the contest game."""

Source = Callable[[Mapping[str, Any]], dict[str, Any]]
"""Gives what a game's file or functions state, compiled to serve some changes."""
_IN_MEMORY = "compiled", "source"
_FIELDS = {each.name for each in fields(Game)}
_DEFAULTS = {each.name: each.default for each in fields(Game) if each.name in FLAG_RULES}


def _origin(title: object, rules: Mapping[str, Any]) -> dict[str, Any]:
    """A file's title and those of its rules that flags can change, as JSON values."""
    stated = {rule: rules[rule] for rule in FLAG_RULES if rule in rules}
    if stated.get("start"):
        stated["start"] = list(stated["start"])
    return {"title": str(title), "rules": stated}


@lru_cache(maxsize=64)
def _over(bust: str) -> int | None:
    return Bust.parse(bust).over


@lru_cache(maxsize=8)
def _with_over(turn: WrittenTurn, over: int | None) -> WrittenTurn:
    return replace(turn, over=over)
