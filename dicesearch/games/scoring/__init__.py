"""Scoring, the game of taking stones from a heap."""

RUN_KINDS = {"scoring": ("heap:Scoring", "report")}
