"""Races among players who ignore each other's scores, which need no table of all the scores."""
