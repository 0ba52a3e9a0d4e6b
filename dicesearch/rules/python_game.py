"""From the names that a Python game defines to its arrays, for a file and for functions alike."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, NoReturn

from dicesearch.errors import quoted, suggestion
from dicesearch.phrases import listed
from dicesearch.rules.explorer import Explorer, TurnError
from dicesearch.rules.lasting import FUNCTIONS, Scope
from dicesearch.rules.lasting_explorer import LastingExplorer
from dicesearch.rules.own_words import OwnWords, numbers_in
from dicesearch.rules.values import scope_of, settings_of
from dicesearch.rules.written import WrittenTurn

_NEEDED = {
    "start": "start, the first situation",
    "throws": "the function throws(situation)",
    "moves": "the function moves(situation, roll)",
}
_OPTIONAL = {
    "may_stop": "may_stop(situation) as a function, if at all",
    "describe_situation": "describe_situation(situation) as a function, if at all",
}


def explorer_of(names: Mapping[str, Any], file: str | None = None) -> Explorer:
    """Return the explorer of the turn that these names state, if they state one."""
    forms = _NEEDED | _OPTIONAL
    for name, form in forms.items():
        missing = name not in names and name in _NEEDED
        missing &= not (name == "start" and callable(names.get("begin")))
        if missing or (name != "start" and not callable(names.get(name, print))):
            others = [other for other in names if other not in forms and other != "rules"]
            near = get_close_matches(name, others, n=1) if missing else []
            raise TurnError(f"It must define {form}." + "".join(f" It defines {n}." for n in near))
    start, may_stop, describe = map(names.get, ("start", *_OPTIONAL))
    return Explorer(start, names["throws"], names["moves"], may_stop, describe, file)


def compiled(
    names: Mapping[str, Any], explorer: Explorer, scope: Callable[[], Scope]
) -> WrittenTurn:
    """Return the turn. Only a game with functions between turns needs the `scope`."""
    if not isinstance(pictures := names.get("face_pictures", {}), Mapping):
        raise TurnError('face_pictures must be a dict, such as {"skull": "X"}.')
    if not isinstance(card_words := names.get("card_words", {}), Mapping):
        raise TurnError('card_words must be a dict, such as {"points": "brains"}.')
    words = OwnWords.of(names.get("__doc__"), pictures, names.get("parameters"), card_words)
    if functions := {name: names[name] for name in FUNCTIONS if callable(names.get(name))}:
        return LastingExplorer(explorer, functions, names.get("memory"), scope()).run(words)
    return explorer.run(words=words)


def require_parameters(parameters: Any, settings: Mapping[str, float]) -> None:
    """Refuse to set a parameter that the game does not have."""
    known = numbers_in(parameters)
    for name in settings.keys() - known.keys():
        cure = f"Its parameters are {', '.join(known)}." if known else "It has none."
        raise TurnError(f"It has no parameter {quoted(name)}.{suggestion(name, known)} {cure}")


def require_unchanged(parameters: Any, settings: Mapping[str, float]) -> None:
    """Raise TurnError if the game's functions overwrote one of the `settings` while compiling."""
    for name, value in settings.items():
        if numbers_in(parameters).get(name) != value:
            raise TurnError(
                f"Its functions change the parameter {quoted(name)}, so it cannot be set. "
                "They may only read parameters."
            )


class _Unusable:
    """Stands in for a parameter's value, and raises TypeError on any use."""

    def _raise_error(self, *arguments: object) -> NoReturn:
        raise TypeError("the parameter is used")

    __eq__ = __hash__ = __bool__ = __repr__ = _raise_error


def probe_settings(
    settings: Mapping[str, float], compile_game: Callable[[Mapping[str, Any]], object]
) -> dict[str, object]:
    """Compile once for each setting, with an unusable value in its place.

    Return the results of the compilations that succeed. A game that uses the value fails early.
    """
    results = {}
    for name in settings:
        with suppress(Exception):
            results[name] = compile_game({**settings, name: _Unusable()})
    return results


def check_settings_used(
    settings: Mapping[str, float], probe_results: Mapping[str, object], result: object
) -> str | None:
    """Raise TurnError if the game uses none of the `settings`; return a warning if only some.

    One setting may legitimately switch off the use of another, hence only the warning.
    """
    unused = [name for name, probe_result in probe_results.items() if probe_result == result]
    if not unused:
        return None
    message = (
        f"Setting {listed(unused)} has no effect: the game never uses that value of its "
        f'parameters dict. Read it as parameters["{unused[0]}"] where it is needed, and not from '
        "a constant, a copy or a cache."
    )
    if len(unused) == len(settings):
        raise TurnError(message)
    return message


def compiled_here(names: Mapping[str, Any], rules: Mapping[str, Any]) -> WrittenTurn:
    """Return the turn of some functions in this process, where a hang is not caught."""
    parameters, settings = names.get("parameters", {}), settings_of(rules.get("set"))
    require_parameters(parameters, settings)

    def compile_with(overrides: Mapping[str, Any]) -> WrittenTurn:
        parameters.update(overrides)
        return compiled(names, explorer_of(names), lambda: scope_of(rules))

    original_values = {name: parameters[name] for name in settings}
    try:
        # Probing comes first: memoized functions would not read the dict a second time.
        probe_results = probe_settings(settings, compile_with)
        turn = compile_with(settings)
        require_unchanged(parameters, settings)
    finally:
        parameters.update(original_values)
    if warning := check_settings_used(settings, probe_results, turn):
        logging.getLogger("dicesearch").warning(warning)
    return turn
