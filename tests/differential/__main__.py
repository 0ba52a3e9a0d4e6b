"""Compares dicesearch with the reference on many generated games.

python -m tests.differential [FIRST_SEED] [GAME_COUNT] [CHECK ...]
"""

import contextlib
import logging
import os
import sys
import tempfile
import traceback
from collections import Counter

from tests.differential.checks import CHECK_NAMES
from tests.differential.hidden_checks import build_checker


def main(first_seed="0", game_count="2000", *check_names):
    logging.disable(logging.WARNING)
    os.environ["DICESEARCH_CACHE"] = "off"
    outcomes = Counter()
    for seed in range(int(first_seed), int(first_seed) + int(game_count)):
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            try:
                outcomes += build_checker(seed).run_checks(check_names or CHECK_NAMES)
            except Exception:
                outcomes["MISMATCH"] += 1
                print(f"MISMATCH with seed {seed}\n{traceback.format_exc()}", flush=True)
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:6,}  {outcome}")
    return int(outcomes["MISMATCH"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
