"""This module serves a site to this machine alone."""

import errno
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness.errors import GolfError
from harness.notices import log

HOST = "127.0.0.1"
USUAL_PORT = 8018


class _Handler(SimpleHTTPRequestHandler):
    # A browser insists on these types, and the system's own table may lack them.
    extensions_map = {  # noqa: RUF012 (the base class declares it so)
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }

    def parse_request(self) -> bool:
        """Refuse a foreign name that was pointed at this machine, to read a private site."""
        if not super().parse_request():
            return False
        if self.headers.get("Host", HOST).partition(":")[0] in (HOST, "localhost"):
            return True
        self.send_error(HTTPStatus.FORBIDDEN, f"Open this site as {HOST} or localhost")
        return False

    def handle(self) -> None:
        with suppress(ConnectionError):  # The browser has left the page.
            super().handle()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def open_server(folder: Path, port: int | None = None) -> ThreadingHTTPServer:
    """Listen on a port. Without one, take the usual port, or any if that is in use."""
    handler = partial(_Handler, directory=str(folder.absolute()))
    if port is not None:
        try:
            return ThreadingHTTPServer((HOST, port), handler)
        except OSError as error:
            raise GolfError(f"--port {port}: {error.strerror}; choose another") from error
    try:
        return ThreadingHTTPServer((HOST, USUAL_PORT), handler)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
    log.warning(f"Port {USUAL_PORT} is in use. A browser keeps the drafts of each port apart.")
    return ThreadingHTTPServer((HOST, 0), handler)
