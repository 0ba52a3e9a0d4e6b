"""Parses a scoring key that is a combination's name, as `Combination.in_words` prints it."""

import re

from dicesearch.errors import InputError
from dicesearch.phrases import NUMBER_WORDS
from dicesearch.rules.combinations import Combination
from dicesearch.rules.dice import Dice

_COUNTS = {word: count for count, word in enumerate(NUMBER_WORDS) if count}
_COUNT = rf"({'|'.join(_COUNTS)}|[1-9]\d?)"
_SINGLE_SETS = {"any die": [1], "a pair": [2], "a full house": [3, 2]}
_SET_SIZES = {"different faces": 1, "pairs": 2, "triples": 3}


def parse_scoring_key(key: object, dice: Dice) -> Combination:
    """Parse a name such as "three pairs", or a pattern such as 111 or aabbcc."""
    name = re.sub(r"[\s_-]+", " ", str(key).strip().lower())
    if combination := _parse_name(name):
        return combination
    try:
        return Combination.parse(key, dice)
    except InputError as error:
        if not re.search("[a-z]", name):
            raise
        raise InputError(
            f'{error} Or use a name that `dicesearch games farkle` prints, such as "three pairs".'
        ) from None


def _parse_name(name: str) -> Combination | None:
    faces: list[int] = []
    set_sizes: list[int] = []
    for part in re.split(r"(?<!straight), | and ", name):
        if part in _SINGLE_SETS:
            set_sizes += _SINGLE_SETS[part]
        elif match := re.fullmatch(r"a straight,? (\d{1,9}) to (\d{1,9})", part):
            straight = range(int(match[1]), int(match[2]) + 1)
            if not 2 < len(straight) < 100:
                return None
            faces += straight
        elif match := re.fullmatch(rf"{_COUNT} (\d{{1,9}})s|(one) (\d{{1,9}})", part):
            faces += [int(match[2] or match[4])] * _parse_count(match[1] or match[3])
        elif match := re.fullmatch(rf"{_COUNT} of a kind", part):
            set_sizes.append(_parse_count(match[1]))
        elif match := re.fullmatch(rf"{_COUNT} ({'|'.join(_SET_SIZES)})", part):
            set_sizes += [_SET_SIZES[match[2]]] * _parse_count(match[1])
        elif match := re.fullmatch(rf"{_COUNT} sets of {_COUNT}", part):
            set_sizes += [_parse_count(match[2])] * _parse_count(match[1])
        else:
            return None
    return Combination(tuple(sorted(faces)), tuple(sorted(set_sizes, reverse=True)))


def _parse_count(word: str) -> int:
    return _COUNTS.get(word) or int(word)
