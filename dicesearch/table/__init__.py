"""For people at the table: advice at a position, and the referee of a game."""
