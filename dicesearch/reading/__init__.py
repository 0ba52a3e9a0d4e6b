"""From the names, tables and Python entries that people give, to strategies."""
