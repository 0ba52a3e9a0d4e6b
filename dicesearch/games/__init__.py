"""Games that stand apart from the dice engine. Each is whole in its folder.

A game plugs in by its line in `GAMES`. From that name follow:

- its command, the function of the same name in its `command` module;
- its kinds of run, the `RUN_KINDS` in its `__init__.py`, if it has any. Each names the `Search`
  class and the report module, relative to the game's folder;
- how its other `RESULTS` display themselves, as `dicesearch/parts.py` lists those of the engine.

Both modules are loaded by `--help`, so they import nothing heavy at their top.
"""

GAMES = (
    "darts",
    "scoring",
    "backgammon",
    "dicetest",
)
