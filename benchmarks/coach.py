"""How long the coach's page takes to answer a tap: python -m benchmarks.coach [GAME]..."""

import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import dicesearch as ds

_TAPS = 600
# Taps faces at random and takes the best choice. Each time includes the sweep and the layout.
_PLAY = """async (count) => {
  const times = [], all = (what) => [...document.querySelectorAll(what)];
  while (times.length < count) {
    if (coach.views?.game.state.position.over) coach.askForGame();
    const faces = all(".pad button:enabled");
    const face = faces[Math.floor(Math.random() * faces.length)];
    const key = face ?? all("#play .option, #play .main")[0];
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    key.click();
    document.body.offsetHeight;
    times.push(performance.now() - began);
  }
  return times;
}"""


def main(games: list[str]) -> None:
    """Print a Markdown table of each game's page."""
    print("| game | players | page | median tap | slowest tap |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for game, players in product(games, ["2", "8"]):
            path = ds.coach(out=Path(folder, f"{game}.html"), game=game, force=True)
            page = browser.new_page(viewport={"width": 360, "height": 640}, offline=True)
            page.goto(path.as_uri())
            page.get_by_label("Players").select_option(players)
            times, size = page.evaluate(_PLAY, _TAPS), path.stat().st_size / 1e6
            taps = f"{np.median(times):.0f} ms | {max(times):.0f} ms"
            print(f"| `{game}` | {players} | {size:.2f} MB | {taps} |")


if __name__ == "__main__":
    main(sys.argv[1:] or ["farkle", "pig", "notone", "zombie"])
