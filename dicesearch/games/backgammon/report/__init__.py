"""How backgammon is shown: the board, lists of plays, and the runs of `match` and `tune`."""
