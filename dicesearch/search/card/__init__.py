"""The search for a card."""
