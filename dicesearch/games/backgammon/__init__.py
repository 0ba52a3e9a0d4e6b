"""Backgammon without the cube: its rules, computer players, and searches for better ones."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

RUN_KINDS = {
    "backgammon-match": ("round_robin:Match", "report.match"),
    "backgammon-tune": ("tuning:Tune", "report.tune"),
}
