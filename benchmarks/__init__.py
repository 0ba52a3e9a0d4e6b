"""Each hot path beside a peer that does the same work. Run them with `make bench`."""
