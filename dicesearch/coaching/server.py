"""Serves one page, from memory, to the local network. No request can reach a file."""

import errno
import io
import ipaddress
import socket
import sys
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import NoReturn
from urllib.parse import urlsplit

from dicesearch import limits
from dicesearch.errors import InputError, quoted

PORT = 8642
"""A browser keeps its games by address and port, so the same one is used each time."""
_NOWHERE = "192.0.2.1", 9
"""An address that is reserved for documentation."""


def local_address() -> str:
    """Return this machine's address on its network, which must be a private one."""
    cure = "Join the phone's Wi-Fi, or give this machine's address there with --host."
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect(_NOWHERE)  # This only picks a route, and sends nothing.
            address = str(probe.getsockname()[0])
    except OSError:
        raise InputError(f"This machine is on no network. {cure}") from None
    if ipaddress.ip_address(address).is_global:
        raise InputError(f"This machine's address, {address}, is open to the internet. {cure}")
    return address


def serve(
    page: Callable[[], bytes], host: str | None, port: int | None, ready: Callable[[str], None]
) -> NoReturn:
    """Make the page, tell `ready` its address, and serve it until a KeyboardInterrupt."""
    with _Server(host, port) as server:
        server.page = page()
        ready("http://{}:{}/".format(*server.socket.getsockname()))
        while True:
            server.handle_request()


def invite(url: str) -> None:
    """Print the page's address, what has been opened, and a QR code."""
    import segno
    from rich.console import Console
    from rich.style import Style
    from rich.text import Text

    opened = urlsplit(url)
    print(
        f"The coach is at {url}\n"
        f"Port {opened.port} is open on {opened.hostname}. It gives out this one page, and nothing "
        "else.\nScan the code with a phone on the same network. Ctrl-C closes the port."
    )
    drawing = io.StringIO()
    segno.make_qr(url).terminal(drawing, compact=True)
    # The block characters are the light modules, so the terminal's own colours would invert the
    # code on a light theme. Themes do not redefine these two entries of the 256-colour palette.
    white_on_black = Style(color="color(231)", bgcolor="color(16)")
    console = Console(force_terminal=True, color_system="256", no_color=False)
    for row in drawing.getvalue().splitlines():
        console.print(Text(row, white_on_black), soft_wrap=True)
    sys.stdout.flush()


class _Server(ThreadingTCPServer):
    """It takes its port before the page is made, so that a refusal comes at once."""

    daemon_threads = True
    timeout = 0.5  # Windows heeds Ctrl-C only between waits.
    allow_reuse_address = not hasattr(socket, "SO_EXCLUSIVEADDRUSE")  # Windows would share it.
    page = b""

    def __init__(self, host: str | None, port: int | None) -> None:
        port = PORT if port is None else limits.require_whole("--port", port, 0, 65535)
        try:
            host = str(ipaddress.IPv4Address(host or local_address()))
            super().__init__((host, port), _Handler)
        except ipaddress.AddressValueError:
            raise InputError(
                f"--host is an address such as 192.168.1.5, not {quoted(host)}."
            ) from None
        except OSError as error:
            flag = "--host" if error.errno == errno.EADDRNOTAVAIL else "--port"
            raise InputError(
                f"Cannot open port {port} on {host}: {error.strerror}. Give another {flag}."
            ) from None

    def handle_error(self, request: object, client_address: object) -> None:
        """A phone that leaves in mid-answer is no fault."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def do_HEAD(self) -> None:
        self._is_page()

    def do_GET(self) -> None:
        if self._is_page():
            self.wfile.write(self.server.page)

    def _is_page(self) -> bool:
        """Send the headers, and say whether the page is to follow."""
        if self.path.partition("?")[0] not in ("/", "/index.html"):
            self.send_error(HTTPStatus.NOT_FOUND)
            return False
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(self.server.page)))
        self.end_headers()
        return True

    def version_string(self) -> str:
        return "dicesearch"

    def log_message(self, format: str, *args: object) -> None:
        """Strangers' requests are not echoed to the terminal."""
