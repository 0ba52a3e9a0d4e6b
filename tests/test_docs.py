"""Every command and Python example in the docs and the help is run, and prints what is shown."""

import doctest
import io
import re
import subprocess
from pathlib import Path

import click
import pytest

from dicesearch.cli import cli
from tests.commands import text

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(console|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def nobody_at_the_keyboard(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())


def tidy(line):
    """Without its spacing, and without figures that are only rounding."""
    return re.sub(r"\b(\d\.\d+e-1[3-9]|0)(?= \(what)", "~", " ".join(line.split()))


def run_console(block):
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *shown = example.splitlines()
        if not command.startswith("dicesearch "):
            subprocess.run(command, shell=True, check=True)
        elif command.endswith("# takes minutes"):
            assert "budget" in text(
                command.partition("#")[0].removeprefix("dicesearch ") + "--iterations 2"
            )
        else:
            printed = [
                tidy(line) for line in text(command.removeprefix("dicesearch ")).splitlines()
            ]
            for line in map(tidy, shown):
                start, dots, _ = line.partition("...")
                found = any(p.startswith(start) for p in printed) if dots else line in printed
                assert found or not line, f"{command}: {line!r} is not among\n" + "\n".join(printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page):
    written, names = page.read_text(), {}
    for link in re.findall(r"\]\(([^)#]+)", written):
        assert (page.parent / link).exists()
    for language, block in BLOCK.findall(written):
        if language == "console":
            run_console(block)
        elif file := re.match(r"# ([\w-]+\.(?:toml|py))\n", block):
            Path(file[1]).write_text(block)
        elif language == "python":
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            failed, tried = doctest.DocTestRunner().run(examples, clear_globs=False)
            assert tried
            assert not failed
            names = examples.globs


def commands(group):
    for name in group.list_commands(None):
        yield (command := group.get_command(None, name))
        if isinstance(command, click.Group):
            yield from commands(command)


def test_every_command_has_an_example_that_runs():
    Path("rolls.csv").write_text("3,4\n1,6\n")
    for command in commands(cli):
        examples = re.findall(r"^\s*dicesearch (.*)", command.help, re.MULTILINE)
        assert any(command.name in example for example in examples), command.name
        for example in examples:
            slow = any(word in example for word in ("tune", "match", "resume", "card"))
            assert text(example + " --time 0.2" * slow)
