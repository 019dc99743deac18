"""Sites that are built by the real command, served as plain files, and played in Chromium."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest

PATIENCE_MS = 90_000
"""A page starts Python in seconds, but the machine may be busy with other tests."""


def require(*programs):
    """Return the path of the first that is installed. CI has them all, so there it must be."""
    for program in programs:
        if found := shutil.which(program):
            return found
    if os.environ.get("GOLF_TEST_EVERYTHING"):
        pytest.fail(f"the site's tests need {programs[0]}")
    pytest.skip(f"the site's tests need {programs[0]}")


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Serve a folder beneath a path and with no special headers, and yield its address."""
    handler = partial(_Quiet, directory=str(folder.parent))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.handle_error = lambda *_: None  # A page that closes drops its downloads.
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        server.shutdown()


class Site:
    def __init__(self, repo, folder, url):
        self.repo, self.folder, self.url = repo, folder, url

    def play_url(self, puzzle):
        return f"{self.url}play/{quote(puzzle)}/index.html"

    def read(self, path):
        return (self.folder / path).read_text(encoding="utf-8")


def open_file(page, source, name="entry.py"):
    """Give a puzzle's page a file, as a script may, and return its verdict and score."""
    data = source.encode() if isinstance(source, str) else source
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "", "buffer": data})
    return verdict(page)


def verdict(page, of="#result"):
    place = page.wait_for_selector(f"{of}[data-verdict]:not([data-verdict=running])")
    score = place.get_attribute("data-score")
    return place.get_attribute("data-verdict"), score and int(score)
