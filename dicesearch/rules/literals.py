"""Diagnoses literals in game files that were typed as in prose: 10,000, 10.000 or curly quotes."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from dicesearch.errors import quoted
from dicesearch.rules.explorer import TurnError

_GROUPED_NUMBER = r"(?<![\w.])-?[1-9]\d{{0,2}}(?:{separator}\d{{3}})+(?![\w.])"
_ANY_GROUPING = re.compile(_GROUPED_NUMBER.format(separator="[,.' \u2009\u2019]"), re.ASCII)
_DOT_GROUPING = re.compile(_GROUPED_NUMBER.format(separator=r"\."), re.ASCII)
_CURLY_QUOTE = re.compile("[\u2018-\u201f\u00ab\u00bb]")
_STRING_OR_COMMENT = re.compile(r"""(?<!\d)("[^"]*"|'[^']*')|#.*""")


def get_syntax_hint(line: str) -> str | None:
    """Return the cause of a syntax error in this line, if it is a literal typed as in prose."""
    code = _STRING_OR_COMMENT.sub('""', line)
    if number := _ANY_GROUPING.search(re.sub(r"\[[^]]*]", "[]", code)):
        return _describe_grouping(number[0])
    if _CURLY_QUOTE.search(code):
        return 'This line has curly quotes. Replace them with straight quotes (").'
    if number := _ANY_GROUPING.search(code):  # In a list, a comma more likely separates items.
        return _describe_grouping(number[0])
    return None


def reject_grouped_numbers(rules: Mapping[str, Any], source: str) -> None:
    """Raise TurnError if a value in `rules` is written with a thousands separator in `source`.

    The parser has already turned 10.000 into 10.0, so its spelling is looked up in `source`.
    """
    values = list(_iterate_values(rules))
    floats = {value for value in values if isinstance(value, float)}
    texts = {value.strip() for value in values if isinstance(value, str)}
    for line_number, line in enumerate(source.split("\n"), 1):
        code = _STRING_OR_COMMENT.sub('""', line)
        for literal in _DOT_GROUPING.findall(code):
            if literal.count(".") == 1 and float(literal) in floats:
                raise TurnError(_describe_grouping(literal), line_number)
        # Python reads the list [1,000] as [1, 0].
        if "start" in line and (match := re.search(r"\b[1-9]\d{0,2},000\b", code)):
            raise TurnError(_describe_grouping(match[0]), line_number)
        for string in _STRING_OR_COMMENT.findall(line):
            if (text := string[1:-1].strip()) in texts and _ANY_GROUPING.fullmatch(text):
                raise TurnError(_describe_grouping(text), line_number)


def _iterate_values(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _iterate_values(item)
    else:
        yield value


def _describe_grouping(literal: str) -> str:
    digits = re.sub(r"[^-0-9]", "", literal)
    return f"{quoted(literal)} seems to have a thousands separator. Write digits only: {digits}."
