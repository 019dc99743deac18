"""The few calls to GitHub's REST API that the comment needs, with the waits that it asks for."""

import time
from collections.abc import Callable, Iterator
from http.client import HTTPException
from itertools import count
from typing import TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import msgspec

from harness.errors import MachineError

T = TypeVar("T")

_PAGE_SIZE = 100
_TIMEOUT_SECONDS = 30
_ATTEMPTS = 5
_MOST_WAIT_SECONDS = 480
"""In all. The comment's job has ten minutes."""


class _Passing(Exception):
    """A failure that waiting may cure. With no time `asked`, the wait doubles from `first`."""

    def __init__(self, message: str, asked: float | None = None, first: float = 1) -> None:
        super().__init__(message)
        self.asked, self.first = asked, first


class Api:
    def __init__(self, url: str, repository: str, token: str) -> None:
        self._url, self._token = f"{url.rstrip('/')}/repos/{repository}", token
        self._waited = 0.0

    def items(self, path: str, shape: type[T], query: str = "") -> Iterator[T]:
        """Everything in a list, page after page."""
        for page in count(1):
            address = f"{path}?per_page={_PAGE_SIZE}&page={page}{query}"
            answer = self.retrying(self.call, "GET", address)
            try:
                found = [
                    msgspec.convert(item, shape)
                    for item in msgspec.json.decode(answer, type=list[object])
                ]
            except msgspec.DecodeError as error:
                raise MachineError(
                    f"GitHub's answer for {path} is not as expected: {error}"
                ) from error
            yield from found
            if len(found) < _PAGE_SIZE:
                return

    def retrying(self, step: Callable[..., T], *arguments: object) -> T:
        """Repeat a step while its calls meet rate limits or server errors.

        A call that failed may still have taken effect, so the step must be safe to repeat.
        """
        attempt = 0
        while True:
            try:
                return step(*arguments)
            except _Passing as failure:
                wait = failure.first * 2**attempt if failure.asked is None else failure.asked
                attempt, self._waited = attempt + 1, self._waited + wait
                if attempt == _ATTEMPTS or self._waited > _MOST_WAIT_SECONDS:
                    raise MachineError(
                        f"{failure}; run this job again in {wait:,.0f} s or more"
                    ) from failure
                time.sleep(wait)

    def call(self, method: str, path: str, body: object = None) -> bytes:
        """One attempt, for a step of `retrying`."""
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "golf-harness",
        }
        data = None if body is None else msgspec.json.encode(body)
        request = Request(f"{self._url}/{path}", data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            try:
                with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                    return bytes(response.read())
            except HTTPError as error:
                with error:
                    raise _refusal(f"{method} {path}", error) from error
        except (OSError, HTTPException) as error:
            raise _Passing(f"GitHub cannot be reached for {method} {path}: {error}") from error


def _refusal(call: str, error: HTTPError) -> Exception:
    after, reset = (error.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    is_spent = error.headers.get("x-ratelimit-remaining") == "0"
    waits = [float(after)] if after.isdecimal() else []
    if is_spent and reset.isdecimal():
        waits.append(max(0, float(reset) - time.time()) + 1)
    asked = max(waits, default=None)
    if error.code >= 500:
        return _Passing(f"GitHub failed on {call}: {error}", asked)
    # A 403 also means a missing permission; a secondary limit may show only in the message.
    if error.code == 429 or (
        error.code == 403 and (waits or is_spent or b"rate limit" in error.read().lower())
    ):
        return _Passing(f"GitHub's rate limit stops {call}", asked, first=60)
    hint = "; the job needs `pull-requests: write`" if error.code in (403, 404) else ""
    return MachineError(f"GitHub refused {call}: {error}{hint}")
