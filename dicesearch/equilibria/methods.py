"""The equilibrium of any game, by the method that suits it."""

from typing import Unpack

from dicesearch.errors import InputError, require_choice
from dicesearch.game import Game, GameLike
from dicesearch.keywords import game_keywords
from dicesearch.runner import catalog, driver
from dicesearch.runner.run import Run, Tree
from dicesearch.solve.dice_search import settings_for
from dicesearch.solve.hidden import quick_turn
from dicesearch.solvers.game_solver import get_default_tolerance
from dicesearch.turn.points.turn import fast_path

_QUICK_PROGRAMME = 40_000


@game_keywords
def equilibrium(
    game: GameLike = None,
    *,
    method: str = "auto",
    space: str = "any",
    tol: float | None = None,
    safest: bool = False,
    averaging: str = "accelerated",
    **options: Unpack[driver.RunOptions],
) -> Run:
    """The strategy on which no reply gains more than `tol`.

    `method` is `auto`, `fictitious`, `double-oracle` or `lp`. `space` is `any` stopping rule,
    mixtures of `cutoffs`, or one `pure` cutoff vector. When ties lose, `safest` asks instead for
    the best guaranteed chance of an outright win. `averaging` is for fictitious play.
    """
    budgeted = options.get("iterations") is not None or options.get("time") is not None
    kind, settings = plan(Game.named(game), method, space, tol, safest, averaging, budgeted)
    return driver.start(catalog.algorithm(kind), settings, **options)


def plan(
    game: Game,
    method: str = "auto",
    space: str = "any",
    tol: float | None = None,
    safest: bool = False,
    averaging: str = "accelerated",
    budgeted: bool = False,
) -> tuple[str, Tree]:
    """The kind of run, and its settings."""
    require_choice("--method", method, ("auto", "fictitious", "double-oracle", "lp"))
    require_choice("--space", space, ("any", "cutoffs", "pure"))
    require_choice("--averaging", averaging, ("accelerated", "classic"))
    if averaging == "classic" and method != "fictitious":
        raise InputError("--averaging is for --method fictitious.")
    chosen = _method(game, method, space, safest)
    if tol is None:
        if chosen == "induction":
            tol = get_default_tolerance(game)
        elif method == "fictitious" and not budgeted:
            tol = 1e-5
        else:
            tol = 1e-12 if game.one_turn and game.payoff == "win" else 1e-8
    tol = driver.require_tolerance(tol)
    settings = settings_for(game, space=space, tol=tol, safest=safest, averaging=averaging)
    if chosen == "lp" and method == "auto" and not safest:
        settings["fallback"] = True
    return f"equilibrium-{chosen}", settings


def _method(game: Game, method: str, space: str, safest: bool) -> str:
    for asked, what in (
        (safest, "--safest"),
        (space != "any", f"--space {space}"),
        (method == "lp", "--method lp"),
    ):
        if asked and not game.seats_matter:
            fast_path(game.turn, what)
    duel = quick_turn(game) and game.players == 2 and game.payoff == "win" and not game.seats_matter
    if safest:
        if game.ties != "lose":
            raise InputError(
                "--safest needs --ties lose: with ties split, the equilibrium is safest."
            )
        if not duel or space != "any" or method not in ("auto", "lp"):
            raise InputError(
                "--safest is solved for two players and one hidden round, by --method lp."
            )
        return "lp"
    if game.seats_matter:
        if method != "auto" or space != "any":
            raise InputError(
                "With visible scores the game is solved exactly by backward induction, over all "
                "stopping rules. Leave out --method and --space."
            )
        return "induction"
    zero_sum = duel and game.ties == "split"
    if space == "pure":
        if not zero_sum:
            raise InputError(
                "--space pure is solved for two players and one round, with ties split. Try "
                f"{game.command('hillclimb', '--from', 'EXP', '--objective', 'exploitability')}."
            )
        if method in ("fictitious", "double-oracle"):
            raise InputError(f"{method} mixes strategies. With --space pure, leave out --method.")
        return "pure"
    if space == "cutoffs" and not game.one_turn:
        raise InputError(
            "Over several rounds, the best cutoff reply has no exact solver. Use --space any."
        )
    if method == "lp" and not zero_sum:
        raise InputError(
            "--method lp is for two players and one round, played to win with ties split. "
            "Use --method double-oracle."
        )
    if method == "fictitious":
        return "fictitious" if quick_turn(game) and game.payoff == "win" else "fictitious-pool"
    if method == "auto" and zero_sum:
        from dicesearch.equilibria.linear import entries

        return "lp" if entries(game.turn) <= _QUICK_PROGRAMME else "double-oracle"
    return "lp" if method == "lp" else "double-oracle"
