"""Real Chromium, which is found on the PATH or named by $CHROMIUM."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import dicesearch as ds

# The headless shell creates no browser window, so a page costs it under half the CPU time.
NAMES = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
QUIET = "background-networking", "component-update", "sync", "quic", "gpu"


@pytest.fixture(autouse=True)
def use_shared_solution_cache(shared_solution_cache):
    """`coach` always solves its game first."""


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not program and not os.environ.get("CI"):
        pytest.skip("there is no Chromium")
    with sync_playwright() as playwright:
        flags = [f"--disable-{each}" for each in QUIET]
        yield playwright.chromium.launch(executable_path=program or NAMES[0], args=flags)


@pytest.fixture
def opened(browser):
    """Opens a file on an offline phone. The page may neither fail nor ask for anything else."""
    context = browser.new_context(viewport={"width": 360, "height": 640}, offline=True)
    context.set_default_timeout(20_000)
    troubles = []

    def open_page(file, *, hurried=True):
        page, address = context.new_page(), Path(file).resolve().as_uri()
        if hurried:  # The pause after a tap, which makes a double tap count once, takes no time.
            page.add_init_script("{ const later = setTimeout; setTimeout = (then) => later(then) }")
        page.on("pageerror", troubles.append)
        page.on("console", lambda said: said.type == "error" and troubles.append(said.text))
        page.on("request", lambda asked: asked.url == address or troubles.append(asked.url))
        page.goto(address)
        page.wait_for_selector("#tools button")
        return page

    yield open_page
    context.close()
    assert not troubles


@pytest.fixture(scope="session")
def page_files():
    """The page of each game that `open_game` has written, so that each is solved once."""
    return {}


@pytest.fixture
def open_game(opened, page_files, tmp_path_factory):
    """Like `opened`, for a Game in place of a file."""

    def open_page(game, **options):
        key = game, game.name  # Equal games can differ in name, which the page shows.
        if key not in page_files:
            page_files[key] = ds.coach(game, tmp_path_factory.mktemp("page") / "page.html")
        return opened(page_files[key], **options)

    return open_page
