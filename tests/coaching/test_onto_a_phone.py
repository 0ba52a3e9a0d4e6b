"""The installed site and the server. Nothing here binds to, or asks, anything but loopback."""

import http.client
import json
import re
import signal
import socket
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import pytest
import segno
from PIL import Image
from playwright.sync_api import expect

import dicesearch as ds
from dicesearch.coaching import server
from tests.coaching import games
from tests.coaching.taps import bank, begin, scores
from tests.commands import answer, refusal, spawn

PIG = "coach --game pig --goal 20"


@contextmanager
def hosted(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}"
        host.shutdown()


def test_a_site_installs_updates_and_works_offline_without_losing_a_game(browser):
    assert answer(f"{PIG} --site host/pig") == {"file": str(Path("host/pig/index.html"))}
    page = browser.new_context().new_page()
    with hosted(Path("host").resolve()) as address:
        page.goto(f"{address}/pig/")
        page.wait_for_function("() => navigator.serviceWorker.controller")
        manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
        assert not manifest["errors"]
        for icon in json.loads(manifest["data"])["icons"]:
            assert icon["sizes"] == "{}x{}".format(*Image.open(Path("host/pig", icon["src"])).size)
        bank(begin(page, "Ann"), 12)
        Path("newer.toml").write_text('dice = "d6"\nbust = "face:1"\ngoal = 20\n')
        answer("coach --game newer.toml --site host/pig")
        page.evaluate("() => { dispatchEvent(new Event('visibilitychange')) }")
        expect(page.locator("h1")).not_to_contain_text("Pig", timeout=20_000)
        expect(page.locator(".score")).to_have_text(["12", "0"])
    for path in ("", "index.html?from=home"):
        page.goto(f"{address}/pig/{path}")
        expect(page.locator("#play h2")).to_have_text("Player 2's turn")
        assert scores(page) == ["12", "0"] and "Pig" not in page.title()
    assert len(page.evaluate("caches.keys()")) == 1
    page.context.close()


def test_a_site_replaces_nobody_elses_page():
    Path("index.html").write_text("mine")
    assert "--force" in refusal(f"{PIG} --site .")
    assert [path.name for path in Path().iterdir()] == ["index.html"]
    assert Path("index.html").read_text() == "mine"
    assert "is not a folder" in refusal(f"{PIG} --site index.html")
    assert "only one of" in refusal(f"{PIG} --site a -o b.html")
    assert ds.coach(game="pig", goal=20, site=".", force=True).stat().st_size > 10_000


def test_the_server_gives_its_page_and_nothing_else_until_ctrl_c():
    Path("secret.txt").write_text("secret")
    default = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with spawn(f"{PIG} --serve --host 127.0.0.1 --port 0", preexec_fn=default) as serving:
        try:
            said = serving.stdout.readline()
            port = int(said.strip().rstrip("/").rpartition(":")[2])

            def asked(path, method="GET"):
                link = http.client.HTTPConnection("127.0.0.1", port, timeout=20)
                link.request(method, path)
                return (reply := link.getresponse()).status, reply.read()

            assert asked("/") == (200, ds.coach(game="pig", goal=20).read_bytes())
            for path in ("/secret.txt", "/../secret.txt", "/pig.html", "//" + "secret.txt"):
                assert asked(path)[0] == 404
            assert asked("/", "POST")[0] == 501
            assert "Give another --port" in refusal(f"{PIG} --serve --host 127.0.0.1 --port {port}")
        finally:
            serving.send_signal(signal.SIGINT)
        serving.wait(20)
        printed, errors = serving.stdout.read(), serving.stderr.read()
    assert (serving.returncode, "Traceback" in errors) == (130, False)
    assert f"Port {port} is open on 127.0.0.1" in printed and printed.count("█") > 100


def test_the_qr_code_sets_its_own_colours(capsys, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    url = "http://127.0.0.1:8642/"
    server.invite(url)
    rows = re.findall("\x1b\\[38;5;231;48;5;16m([ ▀▄█]+)\x1b\\[0m\n", capsys.readouterr().out)
    # The foreground is white and the background black, so a module is dark where no block is drawn.
    is_dark = [[cell not in light for cell in row] for row in rows for light in ("▀█", "▄█")]
    expected = [[*map(bool, row)] for row in segno.make_qr(url).matrix_iter()]
    assert is_dark[: len(expected)] == expected


def test_in_landscape_nothing_lies_under_the_side_insets(open_game):
    page = open_game(games.PIG)
    insets = {"left": 59, "right": 59, "bottom": 21}
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setSafeAreaInsetsOverride", {"insets": insets})
    begin(page)
    for width, height in ((568, 320), (852, 393)):
        page.set_viewport_size({"width": width, "height": height})
        boxes = page.evaluate(
            """[...document.querySelectorAll("#table, #side, #play button, #tools button")].map(
              (element) => element.getBoundingClientRect().toJSON())"""
        )
        assert min(box["left"] for box in boxes) >= insets["left"]
        assert max(box["right"] for box in boxes) <= width - insets["right"]
        bust = page.get_by_role("button", name="Bust").bounding_box()
        assert bust["y"] + bust["height"] <= page.locator("#tools").bounding_box()["y"]


@pytest.mark.parametrize(("address", "is_served"), [("192.168.1.5", True), ("8.8.8.8", False)])
def test_only_a_private_address_is_taken_unasked(address, is_served):
    with mock.patch.object(socket, "socket") as fake:
        fake().__enter__().getsockname.return_value = address, 1
        if is_served:
            assert server.local_address() == address
        else:
            assert "open to the internet" in refusal(f"{PIG} --serve")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--serve --host my-laptop", "an address such as"),
        ("--serve --host 127.0.0.1 --port 70000", "--port"),
        ("--serve --site here", "only one of"),
        ("--port 80", "are for --serve"),
    ],
)
def test_bad_flags(flags, cause):
    assert cause in refusal(f"{PIG} {flags}")
