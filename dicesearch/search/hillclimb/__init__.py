"""Hill-climbing through cutoff vectors."""
