"""Exact, certified and fast strategy search for press-your-luck dice games.

>>> import dicesearch as ds
>>> round(ds.compare("EXP", "STOP").value, 6)
0.417103

The public API is the names that `__init__.pyi` lists, with those of `dicesearch.bellman` and of
each package in `dicesearch.games` that has such a list. Each is imported when it is first used.
"""

import os

import lazy_loader

from dicesearch import parts  # noqa: F401  (it fills in the catalog)
from dicesearch.version import VERSION as __version__

if not os.path.isdir(os.path.join(__path__[0], "kernels")):  # a checkout without its symlink
    __path__.append(os.path.dirname(__path__[0]))

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [*__all__, "__version__"]
