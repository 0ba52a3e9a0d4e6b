"""Small games whose pages several tests share, through the `open_game` fixture."""

import dicesearch as ds

RED_LIGHT = ds.Game.named("red-light", goal=12, set={"green": 6, "red": 2})
HOG_BRAWL = ds.Game.named("hog-brawl", goal=20)
TAKE_OVER = ds.Game.named("farkle-simple", dice="3d6", goal=2500, take_over=True)
PENALTY = ds.Game.named("pig", goal=20, penalty="3:5", floor=-8)
PIG = ds.Game.named("pig", goal=20)
