"""A whole game in WebKit and in Firefox, where their WebDriver programs are installed."""

import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

import dicesearch as ds
from tests.coaching.test_onto_a_phone import hosted

DRIVERS = {
    "webkit": (["xvfb-run", "-a", "WebKitWebDriver"], {}),
    "firefox": (["geckodriver"], {"moz:firefoxOptions": {"args": ["-headless"]}}),
}
# Two people and two computers play to the end, by taps. It returns the first advice, and the end.
PLAY = """const done = arguments[0], all = (what) => [...document.querySelectorAll(what)];
const later = setTimeout.bind(window), pause = () => new Promise((then) => later(then));
window.setTimeout = (then) => later(then);
(async () => {
  while (!window.coach) await pause();
  all("[aria-label^='Computer in seat']").slice(2).forEach((box) => box.click());
  all("#play .main")[0].click();
  for (const face of "112345") all(`.pad [data-key='${face}']`)[0].click();
  const advice = all(".option")[0].innerText;
  while (!coach.views.game.state.position.over) {
    await pause();
    const keys = all(".pad button:enabled");
    (keys[Math.floor(Math.random() * keys.length)] ?? all(".option")[0])?.click();
  }
  return [advice, all("#play h2")[0].innerText, all(".score").map((each) => each.innerText)];
})().then(done, (error) => done(String(error)));"""
SCORES = """const done = arguments[0], look = () => window.coach
  ? done([...document.querySelectorAll(".score")].map((each) => each.innerText)) : setTimeout(look);
look();"""


@pytest.mark.parametrize("name", DRIVERS)
def test_a_whole_game_of_farkle(name):
    command, options = DRIVERS[name]
    if not all(shutil.which(word) for word in command if word[0] != "-"):
        pytest.skip(f"there is no {command[-1]}")
    ds.coach(game="farkle", players=4, site="site")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    driver = subprocess.Popen([*command, f"--port={port}"], start_new_session=True)

    def told(path, **body):
        link = http.client.HTTPConnection("127.0.0.1", port, timeout=200)
        link.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        return json.load(link.getresponse())["value"]

    try:
        for _ in range(100):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        wanted = {"alwaysMatch": {**options, "timeouts": {"script": 180_000}}}
        session = f"/session/{told('/session', capabilities=wanted)['sessionId']}"
        with hosted(Path("site").resolve()) as address:
            told(f"{session}/url", url=address)
            advice, end, scores = told(f"{session}/execute/async", script=PLAY, args=[])
            told(f"{session}/refresh")
            assert told(f"{session}/execute/async", script=SCORES, args=[]) == scores
    finally:
        os.killpg(driver.pid, signal.SIGTERM)
        driver.wait()
    best = ds.advise("farkle", players=4, roll="1,1,2,3,4,5").options[0]
    assert f"averages {best.mean:,.0f}" in advice and f"{best.value:.0%}" in advice
    assert "wins!" in end or "tie" in end
    assert max(int(score.replace(",", "")) for score in scores) >= 10_000
