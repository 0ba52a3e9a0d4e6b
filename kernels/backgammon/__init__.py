"""Backgammon: the board, its moves, and whole games."""
