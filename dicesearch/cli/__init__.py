"""The command line. Commands only parse, call and print.

They import what they need when they run: numba alone takes longer to load than `--help` may.
"""

import atexit
import errno
import gc
import os
import signal
import sys
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any, NoReturn

import click

from dicesearch.cli.output import notice, show_notices
from dicesearch.errors import InputError, SolverError
from dicesearch.runner import catalog
from dicesearch.version import VERSION

SECTIONS: dict[str, list[str]] = {
    "Search": [
        "searches:hillclimb",
        "searches:target",
        "searches:equilibrium",
        "searches:tournament",
    ],
    "Look at strategies": [
        "inspect:strategies",
        "inspect:show",
        "inspect:compare",
        "inspect:simulate",
    ],
    "Look at games": ["games:games", "balance:balance"],
    "Work with runs": ["runs:resume", "runs:runs", "runs:report", "runs:export"],
    "At the table": ["coach:coach", "searches:card", "table:advise", "table:play"],
    "Other games": catalog.COMMANDS,
}
"""The commands, as `--help` groups them. A module without a dot in its name is in this folder."""
_COMMANDS = {name.partition(":")[2]: name for names in SECTIONS.values() for name in names}


def _command(name: str) -> Any:
    return resolve_name(name if "." in name else f"{__name__}.{name}")


class _Sections(click.Group):
    """A group that imports a command when it is asked for, and lists them in sections."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(_COMMANDS[cmd_name]) if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = [_command(name) for name in names]
            with formatter.section(title):
                formatter.write_dl([(c.name.ljust(11), c.get_short_help_str(66)) for c in commands])


@click.group(cls=_Sections, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="dicesearch")
def cli() -> None:
    """Exact, certified strategy search for press-your-luck dice games.

    \b
    Examples:
      dicesearch hillclimb --from EXP
      dicesearch target META_PROBABILITY_2
      dicesearch equilibrium
    """


def _set_encodings() -> None:
    """Never fail on a character. On Windows, files and pipes get UTF-8, as the console shows."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure") and not stream.closed:
            unset = os.name == "nt" and "PYTHONIOENCODING" not in os.environ
            with suppress(OSError):  # A stream that has been read from cannot be changed.
                stream.reconfigure(encoding="utf-8" if unset else None, errors="backslashreplace")


def main() -> NoReturn:
    """Run the command line, and exit with 0, 2 for bad input, 1 for failure or 128 + a signal."""
    # Loading numba makes a great many objects, none of them garbage. Looking through them while
    # they load, and again on the way out, would be a third of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # joblib's helper process tidies up after a signal; it need not announce that.
    sys.warnoptions.append("ignore:resource_tracker")
    show_notices()
    _set_encodings()
    try:
        code = cli.main(prog_name="dicesearch", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        code = error.exit_code
    except click.Abort, KeyboardInterrupt:
        code = 128 + signal.SIGINT
    except (InputError, SolverError) as error:
        notice(f"Error: {error}")
        code = 2 if isinstance(error, InputError) else 1
    except MemoryError:
        notice("Error: there is not enough memory for this. Try a smaller game or field.")
        code = 1
    except SystemError as error:
        if not isinstance(error.__cause__, KeyboardInterrupt):  # Ctrl-C inside a kernel
            raise
        code = 128 + signal.SIGINT
    except OSError as error:
        closed = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
        if not (closed or isinstance(error, BrokenPipeError)):
            notice(f"Error: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    if isinstance(code, int) and code > 128:
        os._exit(code)  # an abandoned step may still be running, and would hold up the exit
    sys.exit(code)
