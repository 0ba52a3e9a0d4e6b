"""The solver of games with visible scores, and its certificate."""
