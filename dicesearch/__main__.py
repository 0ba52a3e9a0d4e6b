"""Runs the command line for `python -m dicesearch`."""

from dicesearch.cli import main

if __name__ == "__main__":
    main()
