"""A card on one side of a sheet, as a PDF file or as a web page."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dicesearch.errors import InputError
from dicesearch.report.blocks import printable
from dicesearch.report.card import claim, costliest, rule_of
from dicesearch.report.card_sheet import Step, Wording
from dicesearch.report.page import template
from dicesearch.report.pictures import blank_figure, saved
from dicesearch.report.strategy import game_of
from dicesearch.runner.run import Run

_PAGE, _MARGIN = (595.28, 841.89), 38
_HEIGHT = 792 - 2 * _MARGIN
"""In points. The page is A4, and what is on it fits the shorter Letter too."""
_SIZES = 13, 12, 11, 10
_LEADING = 1.3


class Sheet(NamedTuple):
    """All that is printed."""

    title: str
    claim: str
    steps: list[Step]
    footer: list[str]

    @classmethod
    def of(cls, run: Run) -> Sheet:
        """Return that of a finished run."""
        places = [
            f"At {where}: {better}. The card's turn loses {cost}."
            for where, better, cost in costliest(run)
        ]
        footer = ["Where the card costs most, with your score first:"] * bool(places) + places
        return cls(f"A card for {game_of(run)}", claim(run), Wording(rule_of(run)).steps(), footer)


@dataclass
class _Layout:
    """Sets a sheet in type of one `size`, from the top down. Lengths are in points."""

    size: int
    height: float = 0
    texts: list[tuple[float, float, str, dict[str, Any]]] = field(default_factory=list)
    boxes: list[tuple[float, float, float, float]] = field(default_factory=list)

    @classmethod
    def of(cls, sheet: Sheet, size: int) -> _Layout:
        layout = cls(size)
        layout.paragraph(sheet.title, "", size=size + 6)
        layout.paragraph("", sheet.claim)
        for number, step in enumerate(sheet.steps, 1):
            layout.paragraph(f"{number}. {step.title}.", step.text, indent=1.6 * size)
            layout.cells(step, 1.6 * size)
        layout.height += size / 2
        for line in sheet.footer:
            layout.paragraph("", line, size=_SIZES[-1], gap=0.1)
        return layout

    def _width(self, text: str, style: dict[str, Any]) -> float:
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import text_to_path

        return float(
            text_to_path.get_text_width_height_descent(text, FontProperties(**style), False)[0]
        )

    def _lines(self, bold: str, text: str, size: int, indent: float) -> Iterator[list[Any]]:
        line, left, room = list[Any](), 0.0, _PAGE[0] - 2 * _MARGIN
        for words, weight in ((bold, "bold"), (text, "normal")):
            style, run = {"size": size, "weight": weight}, ""
            for word in printable(words).split():
                if (run or line) and left + self._width(f"{run} {word}".strip(), style) > room:
                    yield [*line, (left, run, style)]
                    line, left, run = [], indent, ""
                run = f"{run} {word}".strip()
            if run:
                line.append((left, run, style))
                left += self._width(run, style) + size / 2
        yield line

    def paragraph(
        self, bold: str, text: str, size: int = 0, indent: float = 0, gap: float = 0.45
    ) -> None:
        size = size or self.size
        for line in self._lines(bold, text, size, indent):
            self.height += _LEADING * size
            self.texts += [(left, self.height, run, style) for left, run, style in line]
        self.height += gap * size

    def cells(self, step: Step, indent: float) -> None:
        if not step.cells:
            return
        plain, bold = ({"size": self.size, "weight": weight} for weight in ("normal", "bold"))
        line, heading = _LEADING * self.size, printable(step.heading)
        self.texts.append((indent, self.height + line, heading, plain))
        left = indent + self._width(heading, plain) + self.size / 2
        for head, number in step.cells:
            width = max(self._width(printable(head), plain), self._width(number, bold)) + self.size
            if left + width > _PAGE[0] - 2 * _MARGIN:
                left, self.height = indent, self.height + 2.4 * line
            self.boxes.append((left, self.height + 0.1 * line, width, 2.2 * line))
            for down, text, style in ((1, printable(head), plain), (2, number, bold)):
                self.texts.append(
                    (left + width / 2, self.height + down * line, text, style | {"ha": "center"})
                )
            left += width + 3
        self.height += 2.6 * line


def _fitted(sheet: Sheet) -> tuple[Sheet, _Layout]:
    """Return it in the largest type that fits. If none does, the footer gives way."""
    with blank_figure((1, 1)):
        for each in (sheet, sheet._replace(footer=[])):
            for size in _SIZES:
                if (layout := _Layout.of(each, size)).height <= _HEIGHT:
                    return each, layout
    raise InputError(
        "This card does not fit on one side of a sheet. Search again with fewer --numbers."
    )


def as_pdf(run: Run) -> bytes:
    """Return the bytes of the file."""
    _, layout = _fitted(Sheet.of(run))
    width, height = _PAGE
    with blank_figure((width / 72, height / 72)) as figure:
        from matplotlib.patches import Rectangle

        for left, down, text, style in layout.texts:
            figure.text((_MARGIN + left) / width, 1 - (_MARGIN + down) / height, text, **style)
        for left, down, wide, high in layout.boxes:
            corner = (_MARGIN + left) / width, 1 - (_MARGIN + down + high) / height
            figure.add_artist(
                Rectangle(corner, wide / width, high / height, fill=False, linewidth=0.6)
            )
    return saved(figure, "pdf")


def as_html(run: Run) -> bytes:
    """Return the bytes of the page. It prints in type no larger than fits in the PDF."""
    sheet, layout = _fitted(Sheet.of(run))
    return (
        template("card.jinja").render(sheet=sheet, size=max(_SIZES[-1], layout.size - 1)).encode()
    )
