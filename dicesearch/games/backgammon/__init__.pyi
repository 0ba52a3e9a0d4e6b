# The public names. This is their only list: lazy_loader reads it at run time.

from .bearing_off import Bearoff as Bearoff
from .bearing_off import bearoff as bearoff
from .game import Game as Game
from .plays import Play as Play
from .plays import moves as moves
from .position import Position as Position
from .round_robin import match as match
from .tuning import tune as tune
