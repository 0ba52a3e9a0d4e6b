"""What every search shares: the driver, its workers and signals, and the run file."""
