"""Every kind of strategy."""
