"""The other side of each pair. A peer is written from the rules, and calls none of our solvers."""
