"""Ways to run the command line in a test."""

import contextlib
import io
import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from unittest import mock

import numpy as np

from dicesearch.cli import main

PROGRAM = [sys.executable, "-m", "dicesearch"]


@dataclass
class Finished:
    code: int
    out: str
    err: str


def call(command):
    """Run a command in this process, which is quicker than starting another."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["dicesearch", *shlex.split(command)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    return Finished(code, out.getvalue(), err.getvalue())


def text(command):
    finished = call(command)
    assert finished.code == 0, finished.err
    return finished.out


def answer(command):
    return json.loads(text(f"{command} --json"))


def refusal(command):
    """The message of a command that must be refused as bad input."""
    finished = call(command)
    assert (finished.code, finished.out) == (2, ""), finished
    return finished.err


def spawn(command, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*PROGRAM, *shlex.split(command)], **(pipes | options))


def assert_same_run(first, second):
    """Bit for bit, apart from where the runs are kept and how long they took."""
    for part in ("kind", "status", "iterations", "state", "history", "result", "detail"):
        np.testing.assert_equal(getattr(first, part), getattr(second, part), err_msg=part)
