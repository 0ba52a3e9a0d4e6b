"""One turn of a dice game, behind the one interface in `interface`."""
