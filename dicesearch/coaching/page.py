"""Writes the coach's page."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import TypeGuard

from dicesearch import limits
from dicesearch.coaching import server
from dicesearch.coaching.contents import (
    contents,
    player_counts,
    race_values,
    require_room,
)
from dicesearch.coaching.packing import packed
from dicesearch.coaching.site import write_site
from dicesearch.equilibria.solved import solved_unless_slow
from dicesearch.errors import InputError
from dicesearch.game import Game, GameLike
from dicesearch.keywords import game_keywords
from dicesearch.reading.parsing import game_for, strategy
from dicesearch.report.blocks import printable
from dicesearch.report.games import rules_in_words
from dicesearch.report.wording import allowance
from dicesearch.rules.dice import Dice
from dicesearch.rules.game_files import built_in
from dicesearch.runner import runfile
from dicesearch.runner.files import claimed, replacing
from dicesearch.runner.run import Run, Tree
from dicesearch.strategies.base import Strategy
from dicesearch.strategies.near_optimal import duels_of
from dicesearch.table.coach import patience
from dicesearch.version import VERSION

_PATIENCE_SECONDS = 600
_LATER_RULES = {"penalty", "floor", "take_over", "overshoot", "bust_pays", "wins", "seat_dice"}
_LATER_RULES |= {"set", "hot_dice", "keep", "extend", "wild", "nothing"}
_MODULES = (
    "unpack sweep lasting referee outcomes corrections worth estimates stakes game computer "
    "upgrade saving words dom dice phrases chart records scoreboard typing views dialogs "
    "correcting phone main"
)
_LINKS = re.compile(r'^import [^;]*";\n|^export ', re.MULTILINE)


@game_keywords
def coach(
    run: Run | GameLike = None,
    out: str | os.PathLike[str] | None = None,
    game: GameLike = None,
    *,
    site: str | os.PathLike[str] | None = None,
    serve: bool = False,
    host: str | None = None,
    port: int | None = None,
    ready: Callable[[str], None] = server.invite,
    force: bool = False,
) -> Path:
    """Write a web page that coaches a real game, or plays one. It works offline, from the file.

    The game is solved first, unless `run` is its finished `equilibrium`. A game may stand in
    place of the run. By default the page is named after the game. With `site`, it is that folder's
    `index.html`, which a phone can install from any static host. With `serve`, no file is written:
    the page is served to the local network until Ctrl-C, and `ready` is told its address.
    """
    game, run = _game_and_run(run, game)
    if (out is not None) + (site is not None) + serve > 1:
        raise InputError("Give only one of --out, --site and --serve.")
    if serve:
        server.serve(lambda: _page(game, run), host, port, ready)
    if host is not None or port is not None:
        raise InputError("--host and --port are for --serve.")
    if site is not None:
        return write_site(Path(site), _title(game), lambda: _page(game, run, is_site=True), force)
    path = Path(out or f"{Path(game.name or 'coach').stem}.html")
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} must end in .html.")
    with claimed(path, replace=force):
        page = _page(game, run)
        with replacing(path) as file:
            file.write(page)
    return path


def _game_and_run(run: Run | GameLike, game: GameLike) -> tuple[Game, Run | None]:
    """Return the game that `coach` is asked for, and its run if that is given."""
    if _is_game(run):
        if game is not None:
            raise InputError("With rules as keywords, name the game so too: coach(game=...).")
        run, game = None, run
    if run is not None and not isinstance(run, Run):
        run = runfile.load_run(runfile.path_of(run))
    game = game_for(game, run)
    if game.players > limits.PAGE_PLAYERS:
        raise InputError(
            f"A page is for up to {limits.PAGE_PLAYERS} players. Ask "
            f"{game.command('advise', '--total', '0')}."
        )
    return game, run


def _is_game(given: object) -> TypeGuard[Game | str | os.PathLike[str]]:
    name = os.fspath(given) if isinstance(given, str | os.PathLike) else ""
    is_named = name.lower() in built_in() or Path(name).suffix.lower() in (".py", ".toml")
    return isinstance(given, Game) or is_named


def _contents(game: Game, run: Run | None) -> tuple[Tree, float]:
    """What the page holds, and how far its exact values may be off.

    That is best play for two, and for the game's own number if that is given, or quick and small.
    """

    def holding(*solved: tuple[Strategy, float]) -> tuple[Tree, float]:
        return contents(game, [best for best, _ in solved]), max(doubt for _, doubt in solved)

    if game.players <= 2 or not game.seats_matter:
        return holding(_best_play(game, run))

    def with_duels(*own: tuple[Strategy, float]) -> tuple[Tree, float]:
        duels = () if own and len(player_counts(game)) == 1 else duels_of(game)
        return holding(*(_best_play(duel, None) for duel in duels), *own)

    if run:
        return with_duels(_best_play(game, run))
    with suppress(InputError):  # It may prove too large.
        require_room(game, race_values(game))
        if quick := solved_unless_slow(game, patience(game), _PATIENCE_SECONDS):
            return with_duels(_best_play(game, quick))
    return with_duels()


def _best_play(game: Game, run: Run | None) -> tuple[Strategy, float]:
    """The strategy, and how far its values may be off."""
    require_room(game, race_values(game))
    run = run or solved_unless_slow(game, _PATIENCE_SECONDS, 3 * _PATIENCE_SECONDS)
    if run is None:
        raise InputError(
            f"Solving {game} takes over {limits.time_text(_PATIENCE_SECONDS)}. Run "
            f"{game.command('equilibrium')}, which can be stopped and resumed, and "
            "give its run file to `coach`."
        )
    if not run.kind.startswith("equilibrium"):
        raise InputError(f"The coach needs a run of `equilibrium`; {run.path} is of {run.kind}.")
    if run.status in ("running", "interrupted", "budget"):
        raise InputError(f"{run.path} is not finished. Resume it first.")
    best = strategy(run, game)
    if run.game != game:
        raise InputError(f"{run.path} solves {run.game}, not {game}. Leave out the game flags.")
    return best, max(best.doubt, run["exploitability"])


def _saving_key(game: Game) -> str:
    """Return the name under which browsers keep games with these rules, in every release.

    So a rule that is added to `Game` must count only in the games that use it.
    """
    usual = Game().to_json()
    rules = {
        rule: value
        for rule, value in game.to_json().items()
        if rule not in _LATER_RULES or value != usual[rule] or (rule == "floor" and game.penalty)
    }
    if game.compiled is None:
        rules["dice"] = Dice.as_written(game.dice).spelled(every_side=True)
    text = json.dumps(rules | {"name": None, "origin": None}, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _title(game: Game) -> str:
    title = game.title(["players"] if len(player_counts(game)) > 1 else [])
    return title[0].upper() + title[1:]


def _page(game: Game, run: Run | None, is_site: bool = False) -> bytes:
    """Return the page. That of a site also asks for the files that lie beside it."""
    from jinja2 import Environment, PackageLoader

    data, doubt = _contents(game, run)
    folder = files(__package__)
    sources = (folder / "script" / f"{name}.js" for name in _MODULES.split())
    # A page that is opened from a file cannot import, so the modules are joined into one.
    script = "\n".join(_LINKS.sub("", source.read_text("utf-8")) for source in sources)
    pages = Environment(loader=PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)
    pages.filters["printable"] = printable
    page = pages.get_template("page.jinja").render(
        title=_title(game),
        is_site=is_site,
        rules=rules_in_words(game, any_number=len(player_counts(game)) > 1),
        allowance=allowance(game, doubt),
        style=(folder / "style.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=packed(data),
        key=_saving_key(game),
        version=VERSION,
    )
    return page.encode()
