"""Many strategies at once, in one hidden round: round robins and equilibria."""
