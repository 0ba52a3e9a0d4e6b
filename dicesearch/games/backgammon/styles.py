"""The features that computer players weigh, and each style's weights.

`balanced` was found by `tune`, and scaled so that a pip counts 1. The others lean away from it.
Features overlap, so one weight says little by itself: `shots` makes up for `pips_at_risk`.
"""

import numpy as np

# fmt: off
_TABLE = [
    # feature                step   balan.  aggres.  defens.   block.
    ("their_pips",            0.2,     1.0,     1.0,     1.0,     1.0),
    ("hit",                   1.8,     3.8,    16.0,     0.0,     3.8),
    ("more_hits",             2.4,    12.5,    20.0,    12.5,    12.5),
    ("shut_out",              3.6,    14.6,    20.0,    14.6,    14.6),
    ("targets",               0.9,    -0.9,     0.5,    -0.9,    -0.9),
    ("attackers",             0.6,     0.1,     0.8,     0.1,     0.1),
    ("blots",                 0.6,     2.0,     2.0,     0.0,     2.0),
    ("home_blots",            0.9,     0.4,     0.4,     0.4,     0.4),
    ("shots",                 3.0,     7.0,     7.0,    -6.0,     7.0),
    ("pips_at_risk",          0.2,    -2.0,    -1.5,    -2.4,    -2.0),
    ("shots_into_board",      9.0,   -41.6,   -30.0,   -55.0,   -41.6),
    ("shots_by_blots",        0.9,    -2.7,    -2.7,    -2.7,    -2.7),
    ("shots_by_lead",         4.2,    -5.3,    -5.3,    -5.3,    -5.3),
    ("home_points",           1.5,     5.9,     5.9,     5.9,     5.9),
    ("high_home_points",      1.5,     5.1,     5.1,     5.1,     5.1),
    ("three_point",           1.5,     2.0,     2.0,     2.0,     2.0),
    ("bar_points",            1.2,     1.2,     1.2,     1.2,     6.0),
    ("outer_points",          1.2,     1.1,     1.1,     1.1,     2.5),
    ("prime",                 4.8,    16.2,    16.2,    16.2,    90.0),
    ("blockade",              4.8,    32.8,    32.8,    32.8,    50.0),
    ("outer_blockade",        4.8,     7.9,     7.9,     7.9,    16.0),
    ("stragglers",            1.2,    -0.7,    -0.7,    -0.7,    -0.7),
    ("deep_stragglers",       0.9,    -4.1,    -4.1,    -4.1,    -4.1),
    ("anchor",                1.8,    -2.9,    -2.9,     0.0,    -2.9),
    ("high_anchor",           1.8,     4.7,     4.7,     7.0,     4.7),
    ("trapped",               4.8,   -12.5,   -12.5,   -12.5,   -12.5),
    ("landing_points",        1.2,     1.4,     1.4,     1.4,     1.4),
    ("builders",              0.6,     1.8,     1.8,     1.8,     1.8),
    ("dead_checkers",         0.9,    -3.7,    -3.7,    -3.7,    -6.0),
    ("stacks",                0.6,    -1.7,    -1.7,    -1.7,    -1.7),
    ("borne_off",             1.8,    -0.4,    -0.4,    -0.4,    -0.4),
    ("contact_by_lead",       6.0,   -15.4,   -15.4,   -15.4,   -15.4),
    ("race_by_lead",          4.8,    14.3,    14.3,    14.3,    14.3),
    ("points_to_clear",       1.2,    -0.3,    -0.3,    -0.3,    -0.3),
    ("odd_rear",              1.2,     0.1,     0.1,     0.1,     0.1),
]
# fmt: on

FEATURES = tuple(row[0] for row in _TABLE)
STEPS, *_WEIGHTS = np.array([row[1:] for row in _TABLE]).T.copy()
"""How far `tune` probes each weight: enough to change a similar share of plays for each."""
STYLES = dict(zip(("balanced", "aggressive", "defensive", "blocking"), _WEIGHTS, strict=True))
