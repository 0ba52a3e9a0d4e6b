"""Darts: where a thrower of a given accuracy should aim, to finish soonest."""

RUN_KINDS = {"darts": ("checkout:Checkout", "report")}
