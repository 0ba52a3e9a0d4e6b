"""The sweeps of one turn, and turns really played."""
