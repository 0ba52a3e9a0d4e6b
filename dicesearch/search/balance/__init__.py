"""A designer's questions about a game: the seats, the length, the head start, and skill."""
