"""The rules of a dice game, as data: its dice, what busts, and how the game is won."""
