"""The test of whether real dice are fair."""

RESULTS = {"DiceTest": ("report:describe",)}
