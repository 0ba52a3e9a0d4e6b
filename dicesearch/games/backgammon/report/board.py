"""Draws the backgammon board in the terminal. X's home is always at the bottom right."""

from rich.box import Box
from rich.color import Color, ColorParseError
from rich.text import Text

from dicesearch.errors import InputError, quoted
from dicesearch.games.backgammon.game import SIDES, Game
from dicesearch.kernels.backgammon.board import BAR, OFF
from dicesearch.report.blocks import printable

Colours = dict[str, str]
_HEIGHT = 5
_WIDTHS = 18, 3, 18
_TOP, _BOTTOM = range(13, 25), range(12, 0, -1)


def read_colours(text: str) -> Colours:
    """Return each side's colour from text such as `white,red`."""
    names = [name.strip().lower() for name in text.split(",")]
    if len(names) != len(SIDES):
        raise InputError(f"Give two colours, X's and O's, like white,red; not {quoted(text)}.")
    for name in names:
        try:
            Color.parse(name)
        except ColorParseError, ValueError:
            raise InputError(
                f"{quoted(name)} is not a colour. Use names like white, red, bright_blue and "
                "gold1, or codes like #ff8800."
            ) from None
    return dict(zip(SIDES, names, strict=True))


def draw(game: Game, colours: Colours, box: Box) -> Text:
    """Return the board as coloured text, with the points numbered for the side on roll."""
    position = game.position if game.side == "X" else game.position.turned()
    counts = {"X": position.mine, "O": position.theirs}

    def checker(side: str, count: int, row: int) -> Text:
        """A stack too tall to draw ends in its size."""
        mark = str(count) if row == _HEIGHT - 1 and count > _HEIGHT else side
        return Text(f"{mark:>2} ", f"bold {colours[side]}") if count > row else Text("   ")

    def cell(point: int, row: int) -> Text:
        side, count = "X", counts["X"][point]
        if not count:
            side, count = "O", counts["O"][BAR - point]
        if count > row:
            return checker(side, count, row)
        return Text(" : " if point % 2 else " . ", "dim yellow" if point % 2 else "dim")

    def stacks(points: range, entering: str, row: int) -> Text:
        bar = checker(entering, counts[entering][BAR], row)
        return _line(box.mid_vertical, [cell(point, row) for point in points], bar)

    def numbers(points: range) -> Text:
        shown = (point if game.side == "X" else BAR - point for point in points)
        labels = [Text(f"{point:>2} ", colours[game.side]) for point in shown]
        return _line(" ", labels, Text("   "))

    def summary(side: str) -> Text:
        pips = position.pips[SIDES.index(side)]
        name = printable(game.players[side] or "person")
        facts = f" {name}: {pips} pips, {counts[side][OFF]} off"
        return Text.assemble("  ", (side, f"bold {colours[side]}"), facts)

    top = [stacks(_TOP, "X", row) for row in range(_HEIGHT)]
    bottom = [stacks(_BOTTOM, "O", row) for row in reversed(range(_HEIGHT))]
    top[0] += summary("O")
    bottom[-1] += summary("X")
    middle = _line(box.mid_vertical, [Text("   ")] * 12, Text("bar", "dim"))
    middle.append(f"  {game.position.id}", "dim")
    edges = Text(box.get_top(_WIDTHS)), Text(box.get_bottom(_WIDTHS))
    lines = [numbers(_TOP), edges[0], *top, middle, *bottom, edges[1], numbers(_BOTTOM)]
    for line in lines:
        line.rstrip()
    return Text("\n").join(lines)


def _line(wall: str, cells: list[Text], bar: Text) -> Text:
    return Text.assemble(wall, *cells[:6], wall, bar, wall, *cells[6:], wall)
