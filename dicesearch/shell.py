"""Spells words as they must be typed in this system's shell, for the commands that we suggest."""

import os
import re
import shlex


def quote(word: str, windows: bool = os.name == "nt") -> str:
    """Return one word of a command line. On Windows it suits both cmd and PowerShell."""
    if not windows:
        return shlex.quote(word)
    if re.fullmatch(r"[\w\\/:.+-]+", word):
        return word
    # Backslashes are doubled only where a quotation mark follows them.
    return '"' + re.sub(r'(\\*)("|\Z)', lambda at: 2 * at[1] + '\\"' * len(at[2]), word) + '"'
