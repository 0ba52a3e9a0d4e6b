"""Matchups, games with hidden scores, and the forward pass. `solvers` has visible scores."""
