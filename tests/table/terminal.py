"""A person at a real terminal."""

import sys

import pexpect


def sit(flags, choose):
    """Play through a real terminal; return all that was shown."""
    child = pexpect.spawn(
        sys.executable, ["-m", "dicesearch", "play", *flags.split()], encoding="utf-8", timeout=120
    )
    child.delaybeforesend, shown = None, ""
    while child.expect([r"\[q\]uit\? ", pexpect.EOF]) == 0:
        shown += child.before
        child.sendline(choose(shown))
    shown += child.before
    child.close()
    assert child.exitstatus == 0, shown
    return shown
