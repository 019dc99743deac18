"""This mock of GitHub's API listens on the loopback address, and keeps a clock of its own."""

import base64
import json
import re
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

from harness.features.github.api import BOT, Api

TOKEN = "test-token"
REPOSITORY = "house/golf"
START = datetime(2020, 1, 1, tzinfo=UTC)


def form_body(puzzle, file):
    """Return an issue's text as GitHub writes it from the entry form."""
    if isinstance(file, str):
        file = file.encode()
    return f"### Puzzle\n\n{puzzle}\n\n### Entry\n\n```text\n{base64.b64encode(file).decode()}\n```"


class GitHub(HTTPServer):
    """Its public methods do what users do there. Each takes a second."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.now = START
        self.issues, self.comments, self.runs = {}, [], []
        self.started, self.calls = [], []
        self.pages = None
        self.mishaps = {}
        """These hold each method's next answers, as status and headers. No status hangs up."""
        url = f"http://127.0.0.1:{self.server_port}"
        self.client = Api(url, REPOSITORY, TOKEN)
        self.variables = {
            "GITHUB_API_URL": url,
            "GITHUB_SERVER_URL": "https://example.invalid",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "1",
            "GITHUB_TOKEN": TOKEN,
        }

    def open_issue(self, login, body):
        number, now = len(self.issues) + 1, self._tick()
        self.issues[number] = {
            "number": number,
            "state": "open",
            "user": {"login": login, "id": 1000 + number},
            "body": body,
            "labels": [],
            "created_at": now,
            "updated_at": now,
            "events": [],
            "edit": {"lastEditedAt": None, "editor": None},
        }
        return number

    def open_pull(self, login, sha, **fields):
        number = self.open_issue(login, None)
        # Every golfer's branch has one name, as those from GitHub's web editor have.
        head = {"sha": sha, "ref": "patch-1", "repo": {"id": 100 + number}}
        pull = {"head": head, "base": {"ref": "main"}, "draft": False, "pull_request": {}}
        self.issues[number] |= pull | fields
        self._start_run(number)
        return number

    def push(self, number, sha, starts_run=True):
        self.issues[number]["head"]["sha"] = sha
        self.issues[number]["updated_at"] = self._tick()
        if starts_run:
            self._start_run(number)

    def edit(self, number, login, body):
        now = self._tick()
        edit = {"lastEditedAt": now, "editor": {"login": login}}
        self.issues[number] |= {"body": body, "updated_at": now, "edit": edit}

    def label(self, number, login):
        issue, label, now = self.issues[number], {"name": "merge"}, self._tick()
        issue |= {"labels": [label], "updated_at": now}
        event = {"event": "labeled", "label": label, "actor": {"login": login}, "created_at": now}
        issue["events"].append(event)
        if "head" in issue:
            self._start_run(number)

    def comment(self, number, login, body):
        self.issues[number]["updated_at"] = self._tick()
        comment = {"id": len(self.comments), "user": {"login": login}, "body": body}
        self.comments.append(comment | {"issue_url": f"/issues/{number}"})

    def said(self, number):
        """Return the gate's one comment."""
        [body] = [c["body"] for c in self.comments_on(number) if c["user"]["login"] == BOT]
        return body

    def comments_on(self, number):
        return [each for each in self.comments if each["issue_url"] == f"/issues/{number}"]

    def _start_run(self, number):
        head = self.issues[number]["head"]
        run = {"head_sha": head["sha"], "head_branch": head["ref"], "head_repository": head["repo"]}
        self.runs.insert(0, run | {"created_at": self.issues[number]["updated_at"]})

    def _tick(self):
        self.now += timedelta(seconds=1)
        return f"{self.now:%Y-%m-%dT%H:%M:%SZ}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        path = url.path.removeprefix(f"/repos/{REPOSITORY}/")
        self.query = {key: values[0] for key, values in parse_qs(url.query).items()}
        self.server.calls.append((self.command, path))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, headers, value = 403, {}, None
        if self.headers["Authorization"] == f"Bearer {TOKEN}":
            status, value = self._work(path, body)
        # A mishap comes after the work is done, which is the worst moment for it.
        if self.server.mishaps.get(self.command):
            status, headers = self.server.mishaps[self.command].pop(0)
        if status is not None:
            self.send_response(status)
            for name, text in headers.items():
                self.send_header(name, text)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass

    def _work(self, path, body):
        hub = self.server
        number = int(next(iter(re.findall(r"\d+", path)), 0))
        is_open = [each for each in reversed(hub.issues.values()) if each["state"] == "open"]
        match self.command, re.sub(r"\d+", "N", path).split("/"):
            case "GET", ["pulls"]:
                return 200, self._page([each for each in is_open if "head" in each])
            case "GET", ["issues"]:
                return 200, self._page(is_open)
            case "GET", ["issues", "comments"]:
                return 200, self._page(hub.comments)
            case "GET", ["issues", "N", "comments"]:
                return 200, self._page(hub.comments_on(number))
            case "GET", ["issues", "N", "events"]:
                return 200, self._page(hub.issues[number]["events"])
            case "GET", ["actions", "runs"]:
                return 200, {"workflow_runs": self._page(hub.runs)}
            case "GET", ["pages"] if hub.pages:
                return 200, hub.pages
            case "POST", ["", "graphql"]:
                edit = hub.issues[body["variables"]["number"]]["edit"]
                return 200, {"data": {"repository": {"issue": edit}}}
            case "POST", ["issues", "N", "comments"]:
                hub.comment(number, BOT, body["body"])
            case "POST", ["actions", "workflows", file, "dispatches"] if body == {"ref": "main"}:
                hub.started.append(file)
            case "PATCH", ["issues", "comments", "N"]:
                hub.comments[number] |= body
            case "PATCH", ["issues", "N"]:
                hub.issues[number] |= body
            case _:
                return 404, {"message": "Not Found"}
        return 200, {}

    def _page(self, items):
        size = min(100, int(self.query.get("per_page", 30)))
        start = size * (int(self.query.get("page", 1)) - 1)
        return items[start : start + size]


@contextmanager
def mock_github():
    with GitHub() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
