"""Decision problems whose positions repeat."""
