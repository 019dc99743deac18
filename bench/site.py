"""This benchmark measures the site in Chromium: its first visit, its verdicts, and its build."""

import gzip
import json
import shutil
import statistics
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, Page, Response, sync_playwright

from bench.measure import PROJECT, Finding, at_most, golf, run, side_by_side

_FIRST_ENTRY = PROJECT / "solutions/wordenticons/house.fold.py"
_WRONG = b"print(0)"
_MOST_KB = 300
_PATIENCE_MS = 120_000

# A page's own clock leaves out the time that Playwright takes to talk to it.
_JUDGE = """
async (bytes) => {
  const result = document.querySelector("#result");
  const files = new DataTransfer();
  files.items.add(new File([new Uint8Array(bytes)], "entry.py"));
  const input = document.querySelector("input[type=file]");
  input.files = files.files;
  const since = performance.now();
  await new Promise((resolve) => {
    const look = () => result.dataset.verdict === "running" || resolve();
    new MutationObserver(look).observe(result, { attributeFilter: ["data-verdict"] });
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });
  return [result.dataset.verdict, (performance.now() - since) / 1000, performance.now() / 1000];
}
"""
_START_PYODIDE = """
async () => {
  await (await import("./pyodide.mjs")).loadPyodide();
  return performance.now() / 1000;
}
"""


def findings(workspace: Path) -> Iterator[Finding]:
    course, public = workspace / "course", workspace / "public"
    for folder in "cases", "solutions":
        shutil.copytree(PROJECT / folder, course / folder)
    run(golf(course, "site", "-o", str(public / "site")), workspace)
    [pyodide] = workspace.glob("cache/site/*/node_modules/pyodide")
    shutil.copytree(pyodide, public / "bare")
    with _served(public) as address, _chromium() as browser:
        yield _before_python(browser, address)
        yield _first_verdict(browser, address)
        yield from _later_verdicts(browser, address, course, workspace)
    yield _building(workspace)


def _before_python(browser: Browser, address: str) -> Finding:
    sizes = []
    for path in "index.html", "play/wordenticons/index.html":
        with _visit(browser) as page:
            responses: list[Response] = []
            page.route("**/python/**", lambda route: route.abort())
            page.on("response", responses.append)
            page.goto(f"{address}/site/{path}", wait_until="networkidle")
            sizes.append(sum(len(gzip.compress(each.body())) for each in responses) / 1000)
            if path.startswith("play"):
                page.wait_for_selector(".cm-editor")
    measured = "{:.0f} KB for the board, {:.0f} KB for a puzzle".format(*sizes)
    work = "all that a page loads but Python, compressed"
    return Finding(work, "", measured, f"under {_MOST_KB} KB", max(sizes) < _MOST_KB)


def _first_verdict(browser: Browser, address: str) -> Finding:
    def first_visit() -> float:
        with _visit(browser) as page:
            page.goto(f"{address}/site/play/wordenticons/index.html")
            verdict, _, since_arrival = page.evaluate(_JUDGE, list(_FIRST_ENTRY.read_bytes()))
        _insist(verdict == "pass", f"{_FIRST_ENTRY} got {verdict} in the page")
        return float(since_arrival)

    def bare_start() -> float:
        with _visit(browser) as page:
            page.goto(f"{address}/bare/")
            return float(page.evaluate(_START_PYODIDE))

    ours, bare = side_by_side(first_visit, bare_start, rounds=3)
    return at_most("the first verdict of a first visit", "a bare Pyodide's start", ours, bare, 1.5)


def _later_verdicts(
    browser: Browser, address: str, course: Path, workspace: Path
) -> Iterator[Finding]:
    def in_the_page(page: Page, source: bytes, passes: bool) -> float:
        verdict, seconds, _ = page.evaluate(_JUDGE, list(source))
        _insist((verdict == "pass") == passes, f"{source!r} got {verdict} in the page")
        return float(seconds)

    def by_the_command(file: Path) -> float:
        return run(golf(course, "check", "--no-cache", str(file)), workspace).seconds

    passing, failing = {}, {}
    for folder in sorted((course / "solutions").iterdir()):
        files = sorted(folder.glob("*.py"))
        with _visit(browser) as page:
            page.goto(f"{address}/site/play/{folder.name}/index.html")
            in_the_page(page, files[0].read_bytes(), passes=True)
            for file in files:
                ours = in_the_page(page, file.read_bytes(), passes=True)
                theirs = by_the_command(file)
                passing[f"{folder.name}/{file.name}"] = ours / theirs
            failing[folder.name] = in_the_page(page, _WRONG, passes=False) / theirs
    yield _spread("a later verdict on each house entry", passing, 2)
    yield _spread("a later verdict that fails its first case", failing, 0.25)


def _spread(work: str, ratios: dict[str, float], most: float) -> Finding:
    worst = max(ratios, key=ratios.__getitem__)
    within = sum(1 for ratio in ratios.values() if ratio <= most)
    measured = (
        f"median {statistics.median(ratios.values()):.2f}×, worst {ratios[worst]:.2f}× ({worst}); "
        f"{within} of {len(ratios)} within reach"
    )
    against = "`golf check --no-cache` on a house entry"
    return Finding(work, against, measured, f"at most {most:g}×", within == len(ratios))


def _building(workspace: Path) -> Finding:
    def build(puzzles: int) -> float:
        root = workspace / f"puzzles-{puzzles}"
        for number in range(puzzles):
            folder = root / "cases" / f"puzzle-{number}"
            folder.mkdir(parents=True)
            (folder / "README.md").write_text(f"# Puzzle {number}\n\nAdd *{number}*.\n")
            (folder / "cases.json").write_text(json.dumps([{"args": [0], "returns": number}]))
            entry = root / "solutions" / folder.name / "house.py"
            entry.parent.mkdir(parents=True)
            entry.write_text(f"lambda n:n+{number}")
        return run(golf(root, "site"), workspace).seconds

    return at_most("judging and building 400 puzzles", "40", build(400), build(40), 10)


@contextmanager
def _chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    _insist(program is not None, "this benchmark needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def _visit(browser: Browser) -> Iterator[Page]:
    """Open a page that has nothing in its cache."""
    with browser.new_context() as context:
        context.set_default_timeout(_PATIENCE_MS)
        yield context.new_page()


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def _served(folder: Path) -> Iterator[str]:
    handler = partial(_QuietHandler, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def _insist(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)
