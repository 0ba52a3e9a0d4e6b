"""A folder for any static host, from which a phone installs the page and then needs no network."""

import hashlib
import io
import json
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from dicesearch.errors import InputError
from dicesearch.runner.files import claimed, replacing, write_file

_WORKER, _MANIFEST = "coach-worker.js", "coach.webmanifest"
_ICONS = {size: f"coach-icon-{size}.png" for size in (180, 192, 512)}
_OUR_MARK = b'<meta name="generator" content="dicesearch'
_GREEN, _IVORY = "#0b6b47", "#f6f4ee"


def write_site(folder: Path, title: str, page: Callable[[], bytes], force: bool) -> Path:
    """Write the site, and return its page. One that we wrote earlier is replaced unasked."""
    index = folder / "index.html"
    with claimed(index, replace=True):
        if not force and index.exists() and _OUR_MARK not in index.read_bytes():
            raise InputError(f"{index} is not a coach's page. Name another folder, or add --force.")
        html = page()
        others = {name: _icon(size) for size, name in _ICONS.items()}
        others[_MANIFEST] = _manifest(title)
        for name, data in others.items():
            write_file(folder / name, data, replace=True)
        with replacing(index) as file:
            file.write(html)
        # A phone takes a changed worker as the sign to fetch the rest again, so it comes last.
        write_file(folder / _WORKER, _worker(html, list(others)), replace=True)
    return index


def _manifest(title: str) -> bytes:
    icons = [
        {"src": name, "sizes": f"{size}x{size}", "type": "image/png", "purpose": "any maskable"}
        for size, name in _ICONS.items()
    ]
    names = {"name": f"{title}: coach", "short_name": title.partition(" (")[0]}
    looks = {"display": "standalone", "background_color": _IVORY, "theme_color": _IVORY}
    return json.dumps({**names, "start_url": "./", **looks, "icons": icons}, indent=1).encode()


def _worker(page: bytes, others: list[str]) -> bytes:
    site = {"version": hashlib.sha256(page).hexdigest()[:16], "files": ["./", *others]}
    source = (files(__package__) / "worker.js").read_text("utf-8")
    return f"const SITE = {json.dumps(site)};\n{source}".encode()


def _icon(size: int) -> bytes:
    """A die that shows a five, well inside the circle to which a phone may cut it."""
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (1000, 1000), _GREEN)
    pen, saved = ImageDraw.Draw(picture), io.BytesIO()
    pen.rounded_rectangle((230, 230, 770, 770), 100, _IVORY)
    for x, y in ((360, 360), (640, 360), (500, 500), (360, 640), (640, 640)):
        pen.ellipse((x - 55, y - 55, x + 55, y + 55), _GREEN)
    picture.resize((size, size), Image.Resampling.LANCZOS).save(saved, "PNG")
    return saved.getvalue()
