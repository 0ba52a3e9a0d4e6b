"""Runs a command silently, and prints its seconds and its peak resident bytes.

This is a small process of its own, because a child's peak starts from its parent's.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(seconds, peak if sys.platform == "darwin" else 1024 * peak)
    sys.exit(code)
